"""The details shown for a record: its fields, its chain of replacements, its recalls and its history."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from textual.content import Content

from hardwon.model.audit import AuditEntry
from hardwon.model.exchange import Authorship
from hardwon.model.outcomes import Outcome
from hardwon.model.recall import SENT
from hardwon.model.record import Record
from hardwon.model.sources import Drift
from hardwon.model.timeline import parent_session
from hardwon.text.phrases import counted
from hardwon.text.safe import shorten
from hardwon_tui.dialogs.history import revision_line
from hardwon_tui.places import Place
from hardwon_tui.widgets.diff import record_diff
from hardwon_tui.widgets.record_view import INDENT, badge, record_blocks
from hardwon_tui.widgets.sheet import Block, Heading, Row
from hardwon_tui.widgets.text import GOOD, MUTED, UNSURE, ago, dotted, line, link, moment, plain

#: How many revisions and recalls the page lists. A key leads to the rest.
RECENT = 5


class Details(NamedTuple):
    #: Oldest first, so the last is the record as it stands.
    revisions: Sequence[Record]
    chain: Sequence[Record]
    recalls: Sequence[AuditEntry]
    outcome: Outcome
    drift: Sequence[Drift]
    shared: Authorship | None


def details_blocks(details: Details, now: float, terms: Collection[str] = ()) -> list[Block]:
    record = details.revisions[-1]
    title, *body = record_blocks(record, terms)
    drift = [
        Row(Content.styled("! stale", UNSURE) if change.stale else "moved", plain(change.describe()))
        for change in details.drift
    ]
    shared = [plain(details.shared.describe(), MUTED)] if details.shared else []
    return [title, *drift, *shared, *body, *_chain(details), *_recalls(details, now), *_history(details, now)]


def _chain(details: Details) -> Iterator[Block]:
    if len(details.chain) > 1:
        yield Heading("CHAIN", "oldest first")
        for other in details.chain:
            title, this = shorten(other.title, 120), other.id == details.revisions[-1].id
            text = line("this record", "bold") if this else link(title, Place("records", other.id))
            yield Row(badge(other.status), text, INDENT + 2)


def _recalls(details: Details, now: float) -> Iterator[Block]:
    record, usage = details.revisions[-1], details.outcome.usage
    if lines := details.outcome.lines():
        yield Heading("OUTCOMES")
        yield from (Row(label, plain(text), INDENT + 2) for label, text in lines)
    yield Heading("RECALLS", f"last sent {ago(usage.last, now)}" if usage.times else "never sent")
    for entry in details.recalls:
        judged = entry.recall.candidates if entry.recall else ()
        verdict = next((candidate.verdict for candidate in judged if candidate.id == record.id), "injected")
        unsaid = "a session's start" if entry.action == "recall-baseline" else entry.action
        prompt = link(shorten(entry.text, 80) or unsaid, Place("recalls", record.id, entry.id))
        outcome = line(verdict.replace("-", " "), GOOD if verdict in SENT else MUTED)
        yield Row(ago(entry.time, now), dotted(prompt, outcome), INDENT)


def _history(details: Details, now: float) -> Iterator[Block]:
    revisions = details.revisions
    yield Heading(
        "HISTORY", counted(len(revisions), "revision") + ("; H shows all" if len(revisions) > RECENT else "")
    )
    for index in range(len(revisions))[: -RECENT - 1 : -1]:
        yield revision_line(revisions[index], now)
        if index:
            yield from map(_indented, record_diff(revisions[index - 1], revisions[index]))
    record, origin = revisions[-1], revisions[-1].origin
    facts = (
        moment(record.created_at),
        origin.commit and f"commit {origin.commit[:8]}",
        origin.source and f"from {origin.source}",
        f"written {record.seen} times" if record.seen > 1 else "",
    )
    session = link(f"session {origin.session}", Place("recalls", session=parent_session(origin.session)))
    yield Row(" ", dotted(*(line(fact, MUTED) for fact in facts), session if origin.session else ""))


def _indented(block: Block) -> Block:
    if isinstance(block, Row) and isinstance(block.label, Content):
        return Row(block.label.pad_left(2), block.text)
    return Row(" ", block) if isinstance(block, Content) else block
