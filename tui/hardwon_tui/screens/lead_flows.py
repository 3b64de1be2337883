"""Editing a lead's draft before it is accepted."""

from hardwon.model.review import ReviewItem
from hardwon_tui.base import BaseScreen
from hardwon_tui.calls import in_thread
from hardwon_tui.forms.fields import Values


async def edit(screen: BaseScreen, item: ReviewItem, *, outside: bool) -> None:
    from hardwon_tui.forms import edit_flow
    from hardwon_tui.forms.record_form import Task

    curation = screen.memory.curation
    start = (await in_thread(lambda: curation.evidence(item))).record

    async def save(values: Values, _: str) -> bool:
        await screen.write(
            lambda: curation.accept_lead(item.record_id, **values),
            lambda record: f"Accepted the lead as {record.id}.",
        )
        return True

    await (edit_flow.in_editor if outside else edit_flow.in_form)(screen, Task("Accept a lead", start, save))
