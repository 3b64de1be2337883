"""Which entries of the audit trail are listed, and the dialogs that choose."""

from typing import NamedTuple

from hardwon import Memory
from hardwon.model.record import EVERYTHING
from hardwon_tui.base import BaseScreen
from hardwon_tui.calls import in_thread
from hardwon_tui.dialogs.common import Option, Picker
from hardwon_tui.dialogs.record_picker import RecordPicker


class TrailFilter(NamedTuple):
    """An empty field allows everything."""

    action: str = "recall"
    session: str = ""
    record: str = ""
    text: str = ""

    def numbers(self, memory: Memory) -> list[int]:
        return memory.audit_ids(self.action, session=self.session, record=self.record, text=self.text)

    @property
    def name(self) -> str:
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
    return None if value is None else where._replace(**{field: value})
