"""The dialogs of importing, exporting, sharing and trusting a repository."""

from collections.abc import Iterator
from os.path import expanduser
from pathlib import Path

from hardwon.model.exchange import SHARED_STATES, TRUST_WARNING, ImportReport, SourceReport, tally
from hardwon.model.record import Record
from hardwon.text.phrases import counted
from hardwon_tui.base import BaseScreen
from hardwon_tui.calls import in_thread
from hardwon_tui.dialogs.common import Confirm, Option, Picker, Prompt, Reader
from hardwon_tui.widgets.record_view import record_listing
from hardwon_tui.widgets.sheet import BLANK, Block, Heading, Row
from hardwon_tui.widgets.text import BAD, GOOD, MUTED, UNSURE, line, plain

_SHOWN = 30
_STYLES = {"unreadable": BAD, "conflict": BAD, "skipped": UNSURE, "waiting": UNSURE, "absent": MUTED}
_STYLES |= {"retired": UNSURE, "left out": MUTED}


async def import_records(screen: BaseScreen, *, ask: bool = True) -> None:
    """Preview an import and run it, into this project only, so that one undo takes back all of it."""
    app, exchange = screen.app, screen.memory.exchange
    path: str | None = None
    if ask and (any((await in_thread(screen.memory.counts)).values()) or not await in_thread(exchange.found)):
        question = "A store, a project, a harness's home or an export. Leave it empty for the usual places."
        if (path := await app.push_screen_wait(Prompt("Import from", question))) is None:
            return
    source, mapped = _in_project(screen, path) if path else None, list[str]()

    def run(dry_run: bool) -> ImportReport:
        return exchange.import_from(source, from_projects=mapped, dry_run=dry_run, elsewhere=False)

    app.announce("Reading…")
    report = await in_thread(lambda: run(True))
    unplaced = {p.name: p.records for s in report.sources for p in s.projects if p.into is None}
    if path and unplaced and not report.changes:
        options = {name: Option(name, counted(count, "record")) for name, count in unplaced.items()}
        if not (chosen := await app.push_screen_wait(Picker("Which of these is this project?", options))):
            return
        mapped.append(chosen)
        report = await in_thread(lambda: run(True))
    blocks = [block for part in report.sources for block in _source_blocks(part)]
    if not report.changes:
        await app.push_screen_wait(Reader("Nothing to import", blocks or [plain("No store was found.")]))
        return
    question_box = Confirm(f"Import? {report.summary()}", blocks, "Import", safe=True)
    question_box.add_class("-wide")
    if await app.push_screen_wait(question_box):
        app.announce("Importing…")
        await screen.write(lambda: run(False), lambda done: f"Imported: {done.summary()}.")


async def export_records(screen: BaseScreen) -> None:
    question = "A file that ends in .json (a full backup), .jsonl or .md."
    default = f"~/{screen.memory.project.name}-memory.json"
    if not (typed := await screen.app.push_screen_wait(Prompt("Export to", question, default))):
        return
    file = _in_project(screen, typed)
    if file.is_file() and not await screen.app.push_screen_wait(
        Confirm("Replace the file?", f"{file} exists.", "Replace")
    ):
        return
    screen.app.announce("Exporting…")
    done = await in_thread(lambda: screen.memory.exchange.export(file))
    screen.app.announce(f"Wrote {counted(done.records, 'record')} to {done.path}.")


async def share(screen: BaseScreen, records: list[Record]) -> bool:
    """Share the records, or stop if all of them are shared already."""
    app, exchange, ids = screen.app, screen.memory.exchange, [record.id for record in records]
    named, listing = counted(len(ids), "record"), [*record_listing(records), BLANK]
    if await in_thread(lambda: exchange.are_in_step(ids)):
        kept = "Their files leave .hardwon. You keep the records, as do git history and whoever pulled them."
        if not await app.push_screen_wait(Confirm(f"Stop sharing {named}?", [*listing, plain(kept)], "Stop")):
            return False
        await in_thread(lambda: exchange.stop_sharing(*ids))
        told = f"Stopped sharing {named}."
    else:
        effect = "Each gets a file in .hardwon, and later changes go there too. Nothing is committed for you."
        body = [*listing, plain(effect)]
        if not await app.push_screen_wait(Confirm(f"Share {named}?", body, "Share", safe=True)):
            return False
        await in_thread(lambda: exchange.share(*ids))
        ignored = await in_thread(exchange.ignored_by_git)
        told = f"Shared {named}. " + (
            "But git ignores .hardwon." if ignored else "Commit .hardwon to pass it on."
        )
    app.changed()
    app.announce(told)
    return True


async def show_shared(screen: BaseScreen) -> None:
    standings = await in_thread(screen.memory.exchange.standings)
    blocks: list[Block] = []
    for state, meaning in reversed(SHARED_STATES.items()):
        if chosen := [shared for shared in standings if shared.state == state]:
            blocks += [
                Heading(state.upper(), f"{len(chosen):,}", _STYLES.get(state, GOOD)),
                plain(meaning, MUTED),
            ]
            blocks += [
                Row(line(shared.id, MUTED), line(shared.cause or shared.title), 12) for shared in chosen
            ]
    screen.app.changed()
    nothing = plain("Nothing is shared. Press S on a record to write it to the repository.")
    await screen.app.push_screen_wait(Reader("Shared through git", blocks or [nothing]))


async def trust(screen: BaseScreen) -> None:
    """Trust the repository, or stop trusting it."""
    exchange, name = screen.memory.exchange, screen.memory.project.name
    if trusted := await in_thread(exchange.trusted):
        dialog = Confirm(f"Stop trusting {name}?", "What arrives will wait in Review.", "Stop", safe=True)
    else:
        dialog = Confirm(f"Trust {name}?", f"{TRUST_WARNING} What has arrived takes effect now.", "Trust")
    if await screen.app.push_screen_wait(dialog):
        await in_thread(lambda: exchange.trust(not trusted))
        screen.app.changed()
        screen.app.announce(
            f"What arrives in {name} {'waits in Review' if trusted else 'takes effect at once'}."
        )


def _in_project(screen: BaseScreen, typed: str) -> Path:
    """A typed path, from the top of the project and without the quotes that a terminal adds to a dropped file."""
    return screen.memory.project.worktree / expanduser(typed.strip("'\""))


def _source_blocks(source: SourceReport) -> Iterator[Block]:
    yield Heading(source.format, tally(source.outcomes))
    yield plain(str(source.path), MUTED)
    items = source.notable()
    for item in items[:_SHOWN]:
        yield Row(line(item.outcome, _STYLES.get(item.outcome, GOOD)), line(item.describe()), 12)
    if len(items) > _SHOWN:
        yield Row("", line("and more", MUTED), 12)
    for table, count in source.others.items():
        yield Row(line("taken", GOOD), line(f"{table} ({count:,})"), 12)
    for name, count, into in source.projects:
        if into is None:
            yield Row(
                line("skipped", UNSURE), line(f"{counted(count, 'record')} of another project, {name}"), 12
            )
    yield from (plain(remark, MUTED) for remark in source.remarks)
