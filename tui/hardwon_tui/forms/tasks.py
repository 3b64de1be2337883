"""What saving a draft does: add a record, revise one, replace one, or accept a lead."""

from collections.abc import Callable, Sequence

from hardwon.errors import Conflict, HardwonError
from hardwon.model.record import FINDING, Record
from hardwon_tui.base import BaseScreen
from hardwon_tui.calls import in_thread
from hardwon_tui.dialogs.common import Confirm
from hardwon_tui.dialogs.preview import approved
from hardwon_tui.forms.drafts import Task, Values, differences
from hardwon_tui.widgets.diff import record_diff
from hardwon_tui.widgets.sheet import BLANK
from hardwon_tui.widgets.text import plain


def adding(screen: BaseScreen, added: Callable[[Record], object]) -> Task:
    memory = screen.memory

    def told(record: Record) -> str:
        return (
            f"Added {record.id}."
            if record.revision == 1
            else f"{record.id} says that already, and was reinforced."
        )

    async def save(values: Values, reason: str) -> bool:
        store: Callable[..., Record] = memory.record if values["kind"] == FINDING else memory.remember
        # The form's defaults must not overwrite those of a record that this only reinforces.
        needed = ["problem", "conclusion"] if values["kind"] == FINDING else ["text"]
        needed += ["standing"] if values["kind"] == "constraint" else []
        typed = differences(Record(kind="fact"), values) | {name: values[name] for name in needed}
        added(await screen.write(lambda: store(**typed), told))
        return True

    return Task("Add a record", Record(kind="fact"), save)


def editing(screen: BaseScreen, records: Sequence[Record]) -> Task:
    start = _only(records)

    async def save(values: Values, reason: str) -> bool:
        if not (changes := differences(start, values)):
            screen.app.announce("Nothing changed.")
            return True
        if (revision := await _agreed_revision(screen, start)) is None:
            return False

        def write() -> Record:
            return screen.memory.edit(start.id, revision, reason=reason, **changes)

        if agreed := await approved(screen, f"Save {start.id}?", write):
            await screen.write(agreed, lambda record: f"Saved {record.id} as revision {record.revision}.")
        return bool(agreed)

    return Task(f"Edit {start.id}", start, save, "why it changes (optional)")


def correcting(screen: BaseScreen, records: Sequence[Record]) -> Task:
    start = _only(records)
    if start.superseded_by:
        raise Conflict(f"{start.id} was already replaced by {start.superseded_by}. Correct that one instead.")

    async def save(values: Values, reason: str) -> bool:
        if not differences(start, values):
            raise HardwonError("The correction says the same as the record. Change what was wrong.")
        if (revision := await _agreed_revision(screen, start)) is None:
            return False

        def write() -> str | None:
            done = screen.memory.correct(
                start.id, "corrected", reason, replacement=values, expect_revision=revision
            )
            return done.revised.superseded_by

        if agreed := await approved(screen, f"Correct {start.id}?", write, retiring=start):
            await screen.write(agreed, lambda successor: f"Corrected {start.id}: {successor} replaces it.")
        return bool(agreed)

    return Task(f"Correct {start.id}: write what is true instead", start, save, "what showed it to be wrong")


def accepting(screen: BaseScreen, lead_id: str, draft: Record) -> Task:
    async def save(values: Values, reason: str) -> bool:
        await screen.write(
            lambda: screen.memory.curation.accept_lead(lead_id, **values),
            lambda record: f"Accepted the lead as {record.id}.",
        )
        return True

    return Task("Accept a lead", draft, save)


def _only(records: Sequence[Record]) -> Record:
    if len(records) > 1:
        raise HardwonError("Records are edited one at a time. Press esc to clear the marks.")
    return records[0]


async def _agreed_revision(screen: BaseScreen, start: Record) -> int | None:
    """The revision to write on top of. If another writer came between, the person sees what they did."""
    now = await in_thread(lambda: screen.memory.get(start.id))
    if theirs := record_diff(start, now):
        intro = plain(f"It was {now.change.verb} by {now.change.actor} while you were writing:")
        outro = plain("If you save, your version of the fields that you changed takes their place.")
        question = Confirm(
            f"{start.id} has changed", [intro, BLANK, *theirs, BLANK, outro], "Save mine", no="Back"
        )
        if not await screen.app.push_screen_wait(question):
            return None
    return now.revision
