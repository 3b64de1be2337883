"""How sessions, their moments and hits in the history look: as rows, and in full."""

from collections.abc import Iterator

from textual.content import Content

from hardwon.model.history import HistoryHit, PastSession
from hardwon.model.recall import Recall
from hardwon.model.timeline import Moment
from hardwon.text.phrases import counted
from hardwon_tui.places import Place
from hardwon_tui.replay.moments import session_counts, told
from hardwon_tui.widgets import text
from hardwon_tui.widgets.ranking_table import ROLES
from hardwon_tui.widgets.sheet import BLANK, Block, Heading, Row
from hardwon_tui.widgets.text import (
    BAD,
    GOOD,
    KEY,
    MUTED,
    ago,
    dotted,
    hint,
    line,
    link,
    plain,
    spread,
)

NO_SESSIONS = Content.assemble(
    ("No sessions yet.\n", "bold"),
    ("Run ", MUTED),
    ("hardwon learn", KEY),
    (" to read this project's past sessions and commits. New ones show up here by themselves.", MUTED),
)
#: In a narrower row the prompt needs the room, so sessions and the records sent are not named.
_WIDE = 90
_PREVIEWED = 200


def moment_row(moment: Moment, width: int) -> Content:
    (label, role), said, results, sent = told(moment)
    clock = plain(f"{text.moment(moment.time)[-5:]} ", MUTED)
    left = clock + line(label, ROLES.get(role, "")).truncate(8, pad=True) + " " + "↳ " * moment.by_subagent
    body = line(said, "bold" if moment.kind == "prompt" else MUTED if moment.routine else "")
    if results and (width >= _WIDE or not (sent and moment.kind == "prompt")):
        result, result_role = results[0]
        room = width - left.cell_length - len(sent) - 4
        body = body.truncate(max(room * 3 // 5, room - len(result)), ellipsis=True)
        body += plain(" → ", MUTED) + line(result, ROLES[result_role])
    return spread(left + body, plain(sent, GOOD), width)


def session_row(session: PastSession, width: int, now: float) -> Content:
    left = plain(ago(session.ended, now).rjust(8) + " ", MUTED)
    left += line(session.first_prompt) or plain("(no prompt)", MUTED)
    failed = plain(f"{session.failures:,} failed  " * bool(session.failures), BAD)
    return spread(left, failed + _cited(session.key, width), width)


def hit_row(hit: HistoryHit, width: int, now: float) -> Content:
    label, role = told(Moment(hit.entry)).label
    left = plain(ago(hit.entry.time, now).rjust(8) + " ", MUTED) + plain(f"{label:8}", ROLES.get(role, ""))
    often = plain(f"in {hit.sessions:,} sessions  " * (hit.sessions > 1), MUTED)
    source = _cited(hit.entry.commit[:10] or hit.entry.session, width)
    return spread(left + line(hit.excerpt), often + source, width)


def title(moment: Moment) -> Content:
    source = moment.past.source if moment.past else moment.session
    return dotted(told(moment).label[0].capitalize(), text.moment(moment.time), source)


def session_blocks(session: PastSession, story: list[Moment], width: int) -> Iterator[Block]:
    """How it begins."""
    yield dotted(plain(session_counts(session), MUTED), hint("enter", "opens it"))
    yield BLANK
    yield from [moment_row(moment, width) for moment in story if not moment.routine][:_PREVIEWED]


def moment_blocks(moment: Moment, today: list[Recall], denied: str) -> Iterator[Block]:
    """A moment of the history. `today` is what it would bring up if it happened again."""
    assert moment.past
    past = moment.past
    if past.call:
        yield Row("Call", plain(past.call), 9)
    if past.text:
        yield plain("$ " * (past.kind == "command"), MUTED) + plain(past.text)
    if past.errors:
        yield from (
            Heading("ERRORS", "it failed" if past.failed else "it exited with 0"),
            plain("\n".join(past.errors), BAD),
        )
    if past.files:
        yield from [Heading("FILES", counted(len(past.files), "file"))] if past.text else []
        yield from (Row("", link(file, Place("sources", path=file))) for file in past.files)
    if today:
        brought = {c.id: c.title for recall in today for c in recall.candidates if c.id in recall.injected}
        yield Heading("TODAY IT WOULD BRING UP", denied)
        yield from (Row("", link(i, Place("records", i)) + " " + line(name)) for i, name in brought.items())
        yield from [] if brought else [plain("Nothing.", MUTED)]
    offers = [hint("a", "add a record from this")]
    offers += [hint("ctrl+a", "give a record a trigger for it")] if moment.triggers() else []
    yield from (BLANK, dotted(*offers))


def _cited(source: str, width: int) -> Content:
    """A column of one width, so that what stands before it lines up."""
    shown, cells = (source, 20) if width >= _WIDE else (source.partition("/")[0], 11)
    return line(shown, MUTED).truncate(cells, ellipsis=True, pad=True)
