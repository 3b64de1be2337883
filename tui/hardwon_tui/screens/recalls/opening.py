"""Reads what the lower pane shows for the row under the cursor."""

from collections.abc import Sequence
from typing import NamedTuple

from textual.content import Content

from hardwon import Memory
from hardwon.model.audit import AuditEntry
from hardwon.model.history import HistoryHit, PastSession
from hardwon.model.recall import Recall
from hardwon.model.timeline import Moment
from hardwon_tui.replay.rows import denial
from hardwon_tui.screens.recalls import entries, story
from hardwon_tui.widgets import text
from hardwon_tui.widgets.sheet import Block


class Opened(NamedTuple):
    """It has a `recall` or `blocks`."""

    title: Content
    session: str
    moment: Moment | None = None
    recall: Recall | None = None
    #: The recall's query run today, if it was logged and can be.
    now: Recall | None = None
    blocks: Sequence[Block] = ()

    @property
    def entry(self) -> AuditEntry | None:
        return self.moment and self.moment.logged


def read(memory: Memory, row: int | Moment | PastSession | HistoryHit, width: int) -> Opened | None:
    """A number is that of an entry of the trail, which may be gone."""
    if isinstance(row, PastSession):
        blocks = story.session_blocks(row, memory.timeline.story(row.key), width)
        return Opened(text.dotted("Session", text.moment(row.started), row.key), row.key, blocks=list(blocks))
    if isinstance(row, int):
        return next((_logged(memory, Moment(logged=e), e) for e in memory.audit_entries([row])), None)
    moment = Moment(row.entry) if isinstance(row, HistoryHit) else row
    if moment.logged:
        return _logged(memory, moment, moment.logged)
    if moment.kind == "prompt":
        title = text.dotted(story.title(moment), "as it would rank today")
        return Opened(title, moment.session, moment, memory.rehearse(moment.text))
    events = {moment.kind: moment.text, "output": "\n".join(moment.errors)}
    today = [
        memory.rehearse(seen, event=event)
        for event, seen in events.items()
        if seen and moment.kind in ("command", "edit")
    ]
    denied = next((denial(run, memory.get_many(run.injected)) for run in today), "")
    return Opened(
        story.title(moment), moment.session, moment, blocks=list(story.moment_blocks(moment, today, denied))
    )


def _logged(memory: Memory, moment: Moment, entry: AuditEntry) -> Opened:
    opened = Opened(entries.title(entry), moment.session, moment, entry.recall)
    if entry.recall:
        return opened._replace(now=memory.replay(entry.id).now if entry.recall.comparable else None)
    return opened._replace(blocks=entries.entry_blocks(entry, memory.get_many(entry.records)))
