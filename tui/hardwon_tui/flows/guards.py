"""Gives a record a guard or a trigger."""

from collections.abc import Sequence

from hardwon import HardwonError
from hardwon.model.record import Record
from hardwon.model.triggers import Trigger
from hardwon_tui.base import BaseScreen
from hardwon_tui.dialogs.trial import GuardDialog


async def guard(screen: BaseScreen, records: list[Record]) -> bool:
    if len(records) > 1:
        raise HardwonError("Guards are set one at a time. Press esc to clear the marks.")
    record = records[0]
    if not record.live:
        raise HardwonError(f"{record.id} is {record.status}, so it would deny nothing.")
    offers = _offers(record, record.likely_guards())
    if not all(trigger.error for trigger in record.triggers):
        offers.insert(0, "")  # It has one to deny by already.
    return await _ask(screen, record, "stop" if record.guard == "off" else record.guard, offers)


async def add_trigger(screen: BaseScreen, record: Record, suggested: Sequence[Trigger]) -> bool:
    return await _ask(screen, record, record.guard, _offers(record, suggested))


def _offers(record: Record, triggers: Sequence[Trigger]) -> list[str]:
    return [trigger.describe() for trigger in triggers if trigger not in record.triggers]


async def _ask(screen: BaseScreen, record: Record, level: str, offers: Sequence[str]) -> bool:
    fields = await screen.app.push_screen_wait(GuardDialog(screen.memory, record, level, offers))
    if not fields:
        return False
    if record._replace(**fields) == record:
        screen.app.announce("Nothing changed.")
        return False
    if fields["guard"] == record.guard:
        told = f"Added a trigger to {record.id}."
    elif fields["guard"] == "off":
        told = f"Lifted the guard of {record.id}."
    else:
        told = f"{record.id} now {fields['guard']}s matching calls."
    await screen.write(lambda: screen.memory.edit(record.id, record.revision, **fields), told)
    return True
