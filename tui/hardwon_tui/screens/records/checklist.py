"""An empty project's checklist, and the dialogs that take its steps."""

from collections.abc import Awaitable, Callable, Sequence

from textual.content import Content

from hardwon.agents.first_steps import Step, first_steps
from hardwon.agents.install import Setup
from hardwon.model.project import Relative
from hardwon.text.phrases import counted
from hardwon.text.redaction import redact
from hardwon_tui.base import BaseScreen
from hardwon_tui.calls import call, in_thread, with_progress
from hardwon_tui.dialogs.common import Confirm, Reader
from hardwon_tui.flows.exchange import import_records
from hardwon_tui.widgets.diff import unified_diff
from hardwon_tui.widgets.sheet import BLANK, Block, Heading, Row, Sheet
from hardwon_tui.widgets.text import BAD, GOOD, KEY, MUTED, UNSURE, line, plain

#: Tells the person what a step is doing.
Say = Callable[[str], None]
_MARKS = {"done": ("✓", GOOD), "open": ("○", "bold"), "nothing": ("–", MUTED), "problem": ("✗", BAD)}


class Checklist:
    """Fills a sheet. A step that is declined goes to the back, so that it does not block the others."""

    def __init__(self, screen: BaseScreen, sheet: Sheet) -> None:
        self._screen, self._sheet = screen, sheet
        self._steps: Sequence[Step] = ()
        self._relatives: Sequence[Relative] = ()
        self._tried: list[str] = []
        #: What the step that is being taken does now, or "".
        self._doing = ""

    @property
    def next_step(self) -> str:
        """The name of the step that the key takes, or ""."""
        waiting = [step.name for step in self._steps if step.state == "open" and not self._doing]
        return min(
            waiting, key=lambda name: self._tried.index(name) if name in self._tried else -1, default=""
        )

    def reload(self, *, empty: bool) -> None:
        """Once the project has records, it stays only while a step is left."""
        memory = self._screen.memory

        def show(found: tuple[list[Step], list[Relative]]) -> None:
            self._steps, self._relatives = found
            self._sheet.display = empty or any(step.state == "open" for step in self._steps)
            self._draw()

        call(self._screen, lambda: (first_steps(memory), memory.projects.relatives()), show, group="steps")

    async def take_step(self, then: Callable[[], None]) -> None:
        if not (name := self.next_step):
            return
        self._tried = [*(tried for tried in self._tried if tried != name), name]
        self._say("Working…")
        try:
            await _STEPS[name][1](self._screen, self._say)
        finally:
            # Nothing is offered until the steps have been looked at again.
            self._doing, self._steps = "", ()
            self._screen.app.changed()
            then()

    def _say(self, doing: str) -> None:
        self._doing = doing
        self._draw()

    def _draw(self) -> None:
        blocks: list[Block] = [Heading("FIRST STEPS")]
        for name, state, detail in self._steps:
            mark, style = _MARKS[state]
            blocks.append(Row(line(f"{mark} {name}", style), plain(detail, MUTED), 13))
        if self._doing:
            blocks += [BLANK, plain(self._doing, MUTED)]
        elif self.next_step:
            blocks += [BLANK, Content.assemble("Press ", ("0", KEY), f" to {_STEPS[self.next_step][0]}.")]
        for relative in self._relatives[:2]:
            blocks += [BLANK, plain(relative.describe(), UNSURE)]
        self._sheet.show(blocks)
        self._screen.refresh_bindings()


async def _connect(screen: BaseScreen, say: Say) -> None:
    setup = await in_thread(lambda: Setup([], None, connect=True))
    blocks: list[Block] = [plain(refusal, BAD) for refusal in setup.refusals]
    if not setup.changes:
        await screen.app.push_screen_wait(Reader("Nothing was connected", blocks))
        return
    effect = (
        "Agents will use Hardwon's tools without asking, in all your projects. `hardwon uninstall` undoes it."
    )
    blocks.append(plain(effect))
    for change in setup.changes:
        blocks += [Heading("CHANGE" if change.before else "CREATE"), plain(str(change.path), "bold")]
        blocks += unified_diff(redact(change.diff()))
    question = Confirm(f"Change {counted(len(setup.changes), 'file')}?", blocks, "Connect")
    if await screen.app.push_screen_wait(question.add_class("-wide")):
        say("Connecting, and fetching the embedding model…")
        await screen.app.push_screen_wait(Reader("Connected", map(plain, await in_thread(setup.apply))))


async def _learn(screen: BaseScreen, say: Say) -> None:
    memory = screen.memory
    learning = await in_thread(memory.past.survey)
    read = [
        f"{counted(found.transcripts, f'{found.title} transcript')} in {found.folder}"
        for found in learning.unread
    ]
    kept = "prompts, commands" if memory.settings.current().log_prompts else "commands"
    blocks: list[Block] = [
        plain("Hardwon will read, and not change:"),
        *(Row("·", plain(source)) for source in read + ["this project's git log"] * learning.has_commits),
        BLANK,
        plain(f"It keeps {kept}, error lines, edited paths and closing messages, redacted.", MUTED),
    ]
    if await screen.app.push_screen_wait(Confirm("Learn from the past?", blocks, "Learn", safe=True)):
        say("Learning…")
        learned = await with_progress(learning.run, lambda done, total: say(f"Learning… {done / total:.0%}"))
        summary = (
            f"Read {counted(learned.transcripts, 'transcript')} and {counted(learned.commits, 'commit')}."
        )
        screen.app.announce(" ".join((summary, *learned.problems)))
        say("Looking for leads…")
        await in_thread(memory.curation.draft_leads)


async def _import(screen: BaseScreen, say: Say) -> None:
    await import_records(screen, ask=False)


async def _index(screen: BaseScreen, say: Say) -> None:
    sources = screen.memory.sources
    say("Indexing…")
    report = await with_progress(
        lambda advance: sources.index(summarise=False, progress=lambda done, total, _: advance(done, total)),
        lambda done, total: say(f"Indexing… {done:,} of {total:,} files"),
    )
    if report.indexed:
        screen.app.announce(f"Indexed {counted(report.indexed, 'file')}. Press 4 to search them.")


_STEPS: dict[str, tuple[str, Callable[[BaseScreen, Say], Awaitable[None]]]] = {
    "connected": ("connect your agents", _connect),
    "learned": ("learn from the past", _learn),
    "imported": ("preview the import", _import),
    "indexed": ("index this project", _index),
}
