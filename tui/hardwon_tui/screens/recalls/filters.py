"""What the upper pane lists, and the dialogs that choose."""

from typing import Any, Literal, NamedTuple

from hardwon import Memory
from hardwon.model.history import HistoryHit, PastSession
from hardwon.model.record import EVERYTHING
from hardwon.model.timeline import Moment
from hardwon_tui.base import BaseScreen
from hardwon_tui.calls import in_thread
from hardwon_tui.dialogs.common import Option, Picker
from hardwon_tui.dialogs.record_picker import RecordPicker

Past = Moment | PastSession | HistoryHit
_HITS = 100


class TrailFilter(NamedTuple):
    """An empty field allows everything."""

    action: str = "recall"
    session: str = ""
    record: str = ""
    text: str = ""
    #: In a `story`, an `action` leaves out the routine moments. The `past` is sessions, or hits for the `text`.
    view: Literal["trail", "story", "past"] = "trail"

    def numbers(self, memory: Memory) -> list[int]:
        return memory.audit_ids(self.action, session=self.session, record=self.record, text=self.text)

    def rows(self, memory: Memory) -> dict[str, Past]:
        """Of a story or the past."""
        if self.view == "story":
            return {m.key: m for m in memory.timeline.story(self.session) if self._allows(m)}
        if self.text.strip():
            return {Moment(hit.entry).key: hit for hit in memory.past.search(self.text, _HITS)}
        return {session.key: session for session in memory.timeline.sessions()}

    def _allows(self, moment: Moment) -> bool:
        if not (words := self.text.casefold().split()):
            return not (self.action and moment.routine)
        said = " ".join((moment.text, *moment.errors, *moment.titles.values())).casefold()
        return all(word in said for word in words)

    @property
    def name(self) -> str:
        if self.view == "story":
            return f"Timeline · {self.session}" + " · every step" * (not self.action)
        if self.view == "past":
            return "History" if self.text.strip() else "Sessions"
        kind = {"recall": "Recalls", "": "Audit trail"}.get(self.action, self.action)
        return " · ".join(filter(None, (kind, self.session, self.record and f"with {self.record}")))


async def choose(screen: BaseScreen, where: TrailFilter) -> TrailFilter | None:
    ask = screen.app.push_screen_wait
    fields = {name: Option(name.capitalize(), getattr(where, name) or "any") for name in where._fields[:3]}
    field = await ask(Picker("Filter by", fields | {"": Option("Clear the filters")}))
    if not field:
        return None if field is None else TrailFilter()
    if field == "record":
        value = await ask(RecordPicker(screen.memory, "Entries with this record", where=EVERYTHING))
    else:
        found = await in_thread(
            lambda: screen.memory.audit_values("action" if field == "action" else "session")
        )
        groups = {"recall": Option("any recall"), "record": Option("any write")} if field == "action" else {}
        options = {"": Option(f"any {field}"), **groups, **{value: Option(value) for value in found}}
        value = await ask(Picker(field.capitalize(), options, getattr(where, field)))
    changed: dict[str, Any] = {field: value}
    return None if value is None else where._replace(**changed)
