"""How the state, the baseline and the project's figures look."""

from collections.abc import Iterator, Mapping
from itertools import zip_longest

from textual.content import Content

from hardwon.model.continuity import Activity, Baseline, Compaction, Overview, SessionNote, Vital, Week
from hardwon.model.record import Record
from hardwon.model.state import TITLES, Item, State
from hardwon_tui.places import Place
from hardwon_tui.widgets.record_view import badge
from hardwon_tui.widgets.sheet import BLANK, Block, Heading, Row
from hardwon_tui.widgets.text import (
    BAD,
    GOOD,
    MUTED,
    UNSURE,
    ago,
    dotted,
    hint,
    line,
    link,
    moment,
    plain,
    spread,
)

NO_HISTORY = plain("Every hand-off and revision is kept here.", MUTED)
NO_COMPACTIONS = plain("None yet. When an agent's context is compacted, it is logged here.", MUTED)

_BULLETS = {
    "blockers": ("✗", BAD),
    "decisions": ("•", "$text-secondary"),
    "invariants": ("!", "$text-accent"),
    "touched": ("·", MUTED),
    "open_questions": ("?", UNSURE),
}
_WEEK = {"recurring": BAD, "history": BAD, "stopped": UNSURE}
_LEVELS = {"ok": ("✓", GOOD), "off": ("–", MUTED), "problem": ("✗", BAD)}
#: Kinds and statuses stand side by side, in the narrowest pane.
_COLUMN_CELLS, _NAME_CELLS = 23, 12


def week_blocks(week: Week) -> Iterator[Block]:
    """It heads the state, so that a narrow terminal shows both."""
    if lines := week.lines():
        yield Heading("THIS WEEK", hint("o", "opens an error") if week.errors else "")
        for label, text, error in lines:
            shown = (
                link(text, Place("records" if error.covered else "review", error.id)) if error else line(text)
            )
            yield Row(plain(label, _WEEK.get(label, MUTED)), shown, 11)
        yield Heading("TASK")


def state_blocks(state: State, remark: str, earlier: State | None) -> Iterator[Block]:
    """With `earlier`, what was added and removed since is marked."""
    if remark:
        yield from (Row(plain("!", UNSURE), plain(remark, UNSURE)), BLANK)
    if state.empty and not earlier:
        yield plain("No task is saved yet.", "bold")
        yield plain(
            "A new or compacted session opens with what is saved here, by you or by the agent.", MUTED
        )
        yield from (BLANK, hint("e", "write down the task"), hint("h", "hand off"), hint(",", "settings"))
    task, progress = state.task, state.progress
    if any(task):
        yield plain(task.title or "(no title)", "bold")
        if details := dotted(*(line(part, MUTED) for part in (task.id, task.status, task.phase))):
            yield details
    if progress.summary:
        verified = progress.verified_by in ("test", "manual")
        note = plain(f"✓ {progress.verification}", GOOD) if verified else progress.verification
        yield Heading("HAND-OFF" if state.source == "handoff" else "PROGRESS", note)
        yield plain(progress.summary)
    for name, items in state.lists().items():
        before = earlier.lists()[name] if earlier else items
        gone = [item for item in before if item not in items]
        if items or gone:
            yield Heading(TITLES[name].upper())
        for number, item in enumerate(items, 1):
            bullet = _BULLETS.get(name, (f"{number}.", MUTED)) if item in before else ("+", GOOD)
            yield Row(plain(*bullet), _item(item), 3)
        yield from (Row(plain("-", BAD), plain(item.describe(), f"strike {MUTED}"), 3) for item in gone)
    if state.other_tasks:
        yield Heading(TITLES["other_tasks"].upper())
        yield from (Row(plain("·", MUTED), plain(other.describe()), 3) for other in state.other_tasks)


def revision_row(state: State, width: int, now: float) -> Content:
    kind = (
        plain("hand-off ", "$text-accent") if state.source == "handoff" else plain(f"{state.source:9}", MUTED)
    )
    left = Content.assemble(plain(f"{state.revision:>3} ", MUTED), kind, line(state.gist()))
    return spread(left, line(ago(state.updated_at, now), MUTED), width)


def chart_labels(activity: Activity, now: float) -> dict[str, Content]:
    span = ago(activity.since, now).removesuffix(" ago")
    counts = f"{len(activity.milliseconds)} in {span}, {activity.injected} injected"
    return {
        name: Content.assemble((title, "bold $text-primary"), " ", line(note, MUTED))
        for name, title, note in (("activity", "RECALLS", counts), ("latency", "LATENCY", activity.latency()))
    }


def overview_blocks(overview: Overview, checks: list[Vital]) -> Iterator[Block]:
    yield Heading("HEALTH")
    for check in checks:
        mark, style = _LEVELS[check.level]
        yield Row(
            plain(f"{mark} ", style) + plain(check.name),
            plain(check.detail, BAD if style == BAD else MUTED),
            9,
        )
    if overview.standing.left_out:
        yield Row(plain("! ", UNSURE) + plain("rules"), plain(overview.standing.describe(), UNSURE), 9)
    yield Heading("RECORDS", f"{overview.standing.total:,} standing" if overview.standing.total else "")
    if not overview.statuses:
        yield plain("None yet.", MUTED)
    for kind, status in zip_longest(_bars(overview.kinds), _bars(overview.statuses), fillvalue=BLANK):
        yield kind.truncate(_COLUMN_CELLS, pad=True) + status


def compaction_row(compaction: Compaction, width: int, now: float) -> Content:
    failed = compaction.reason == "store-write-failed"
    outcome = line(compaction.describe(), BAD if failed else MUTED if compaction.reason else "")
    return spread(dotted(compaction.harness, outcome), line(ago(compaction.time, now), MUTED), width)


def compaction_blocks(
    compaction: Compaction, records: list[Record], session_notes: list[SessionNote]
) -> Iterator[Block]:
    yield Row("When", plain(moment(compaction.time)), 9)
    yield Row("Session", plain(compaction.session or compaction.harness), 9)
    yield Row("Summary", plain(f"{compaction.summary_chars:,} characters"), 9)
    yield Row("Gave", plain(compaction.describe()), 9)
    if records:
        yield Heading("FOR REVIEW", "no effect until you accept them")
    for record in records:
        label = plain(f"{record.id} ", MUTED) + badge(record.kind if record.live else record.status)
        yield Row(label, plain(record.title), 26)
    if notes := [note for note in session_notes if compaction.gave(note)]:
        yield Heading("NOTES", "only this session is told them")
    yield from (Row(plain("·", MUTED), plain(note.text), 2) for note in notes)


def baseline_blocks(baseline: Baseline, budget: int) -> Iterator[Block]:
    if not baseline.text:
        yield plain("A new session would be told nothing: there is no task state or record yet.")
        return
    yield Heading("AS THE AGENT GETS IT", f"about {baseline.tokens:,} of {budget:,} tokens")
    yield plain(baseline.text)
    rules = [f"{baseline.standing_left_out:,} standing constraints"] * bool(baseline.standing_left_out)
    if omitted := [*rules, *baseline.omitted]:
        yield from (Heading("LEFT OUT", "baseline_tokens sets the budget", UNSURE), plain(", ".join(omitted)))


def _item(item: Item) -> Content:
    return Content.assemble(
        plain(item.id and f"{item.id} ", MUTED),
        plain(item.text),
        plain(item.note and f" ({item.note})", MUTED),
    )


def _bars(counts: Mapping[str, int]) -> Iterator[Content]:
    most = max(counts.values(), default=1)
    digits = len(f"{most:,}")
    cells = _COLUMN_CELLS - _NAME_CELLS - digits - 3
    for name, count in sorted(counts.items(), key=lambda pair: -pair[1]):
        bar = plain("━" * max(round(cells * count / most), 1), "$primary")
        yield plain(f"{name:{_NAME_CELLS}}", MUTED) + plain(f"{count:>{digits},} ") + bar
