"""The steps behind each record key. Each takes the chosen records, and returns whether it changed them."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext

from textual.content import Content

from hardwon.errors import Conflict
from hardwon.model.record import Record
from hardwon.text.phrases import counted
from hardwon.text.safe import printable
from hardwon_tui.base import BaseScreen
from hardwon_tui.calls import in_thread
from hardwon_tui.dialogs.common import Confirm, Prompt, Reader
from hardwon_tui.dialogs.history import History
from hardwon_tui.dialogs.preview import approved
from hardwon_tui.dialogs.record_picker import RecordPicker
from hardwon_tui.flows.exchange import share as share
from hardwon_tui.flows.guards import guard as guard
from hardwon_tui.flows.projects import move as move
from hardwon_tui.widgets.record_view import record_blocks, record_listing
from hardwon_tui.widgets.sheet import BLANK, Block, Heading, as_text
from hardwon_tui.widgets.text import BAD, MUTED, plain

Step = Callable[[Record], object]


async def edit(screen: BaseScreen, records: list[Record]) -> bool:
    from hardwon_tui.forms import edit_flow, tasks

    return await edit_flow.in_form(screen, tasks.editing(screen, records))


async def edit_outside(screen: BaseScreen, records: list[Record]) -> bool:
    from hardwon_tui.forms import edit_flow, tasks

    return await edit_flow.in_editor(screen, tasks.editing(screen, records))


async def correct(screen: BaseScreen, records: list[Record]) -> bool:
    from hardwon_tui.forms import edit_flow, tasks

    return await edit_flow.in_form(screen, tasks.correcting(screen, records))


async def confirm(screen: BaseScreen, records: list[Record]) -> bool:
    def step(record: Record) -> None:
        if record.status == "pending":
            screen.memory.accept(record.id)
        else:
            screen.memory.correct(
                record.id, "confirmed", "Checked in the app", expect_revision=record.revision
            )

    records = _applicable(records, _is_open)
    verb = "accepted" if all(record.status == "pending" for record in records) else "confirmed"
    return await _apply(screen, ("Confirm", verb.title(), verb), records, step)


async def invalidate(screen: BaseScreen, records: list[Record]) -> bool:
    records = _applicable(records, lambda record: _is_open(record) and record.status != "invalidated")
    if not await _confirmed(screen, "Invalidate", records):
        return False
    question = Content("\n").join(
        [
            *record_listing(records[:1] if len(records) == 1 else []),
            plain("What shows that it is wrong?", MUTED),
        ]
    )
    reason = await screen.app.push_screen_wait(
        Prompt(f"Invalidate {_named(records)}", question, "", "a reason, or just enter")
    )

    if reason is None:
        return False

    def step(record: Record) -> None:
        why = reason or "Marked wrong in the app"
        screen.memory.correct(record.id, "invalidated", why, expect_revision=record.revision)

    write = await approved(
        screen,
        f"Invalidate {_named(records)}?",
        _batched(screen, "invalidated", records, step),
        retiring=_single(records),
        verb="invalidated",
    )
    if write:
        await screen.write(write, f"Invalidated {_named(records)}.")
    return bool(write)


async def supersede(screen: BaseScreen, records: list[Record]) -> bool:
    memory, ids = screen.memory, [record.id for record in records]
    picker = RecordPicker(memory, f"Supersede {_named(records)} with", without=ids, like=records[0].title)
    successor = await screen.app.push_screen_wait(picker)
    if successor is None or not await _confirmed(screen, "Supersede", records):
        return False

    write = await approved(
        screen,
        f"Supersede {_named(records)}?",
        lambda: memory.supersede(ids, successor),
        retiring=_single(records),
        sparing=[successor],
        verb="superseded",
    )
    if write:
        await screen.write(write, f"Superseded {_named(records)} with {successor}.")
    return bool(write)


async def forget(screen: BaseScreen, records: list[Record]) -> bool:
    records = _applicable(records, lambda record: record.status != "forgotten")
    return await _apply(
        screen, ("Forget", "Forgot", "forgotten"), records, lambda record: screen.memory.forget(record.id)
    )


async def restore(screen: BaseScreen, records: list[Record]) -> bool:
    if len(records) == 1 and records[0].live:
        return await history(screen, records)
    records = _applicable(records, lambda record: not record.live)
    return await _apply(
        screen, ("Restore", "Restored", "restored"), records, lambda record: screen.memory.restore(record.id)
    )


async def erase(screen: BaseScreen, records: list[Record]) -> bool:
    ids = [record.id for record in records]
    quoting = await in_thread(lambda: screen.memory.quoting(*ids))
    warning = (
        "The text leaves the store, its history, the task state, the audit trail and the backups. "
        "This cannot be undone."
    )
    body: list[Block] = [*record_listing(records), BLANK, plain(warning)]
    if shared := await in_thread(lambda: screen.memory.exchange.erase_warning(ids)):
        body += [BLANK, plain(shared, BAD)]
    if quoting:
        body += [Heading("THESE QUOTE IT, AND STAY"), *record_listing(quoting)]
    if not await screen.app.push_screen_wait(Confirm(f"Erase {_named(records)} for good?", body, "Erase")):
        return False
    if await in_thread(lambda: screen.memory.get_many(ids)) != records:
        raise Conflict("That changed after it was shown, so nothing was erased. Look at it again.")
    await screen.write(lambda: screen.memory.erase(*ids))
    screen.app.announce(f"Erased {_named(records)}.")
    if unfinished := await in_thread(screen.memory.unfinished_erase):
        await screen.app.push_screen_wait(Reader("The erase is not finished", [plain(unfinished, BAD)]))
    return True


async def history(screen: BaseScreen, records: list[Record]) -> bool:
    memory, record = screen.memory, records[0]
    revisions = await in_thread(lambda: memory.history(record.id))
    if revision := await screen.app.push_screen_wait(History(revisions, memory.now())):
        await screen.write(
            lambda: memory.restore(record.id, revision), f"Restored {record.id} to revision {revision}."
        )
    return bool(revision)


async def copy_id(screen: BaseScreen, records: list[Record]) -> bool:
    return _copy(screen, " ".join(record.id for record in records), f"the id of {_named(records)}")


async def copy_text(screen: BaseScreen, records: list[Record]) -> bool:
    text = await in_thread(lambda: "\n\n".join(as_text(record_blocks(record)) for record in records))
    return _copy(screen, text, f"the text of {_named(records)}")


def _copy(screen: BaseScreen, text: str, what: str) -> bool:
    screen.app.copy_to_clipboard(printable(text))
    screen.app.announce(f"Sent {what} to the terminal's clipboard.")
    return False


def _is_open(record: Record) -> bool:
    return not record.superseded_by and record.status != "forgotten"


def _applicable(records: list[Record], applies: Callable[[Record], bool]) -> list[Record]:
    """The records that a step applies to. If there are none, the first, so that the store's refusal is shown."""
    return list(filter(applies, records)) or records[:1]


def _single(records: Sequence[Record]) -> Record | None:
    return records[0] if len(records) == 1 else None


def _named(records: Sequence[Record]) -> str:
    return records[0].id if len(records) == 1 else counted(len(records), "record")


async def _confirmed(screen: BaseScreen, verb: str, records: Sequence[Record]) -> bool:
    """Ask before changing several records. A change to one is not asked about, since it can be undone."""
    if len(records) == 1:
        return True
    question = Confirm(f"{verb} {_named(records)}?", record_listing(records), verb)
    if agreed := bool(await screen.app.push_screen_wait(question)):
        screen.app.announce(f"Working on {_named(records)}…")
    return agreed


def _batched(screen: BaseScreen, verb: str, records: Sequence[Record], step: Step) -> Callable[[], None]:
    """A write that takes a step for each record, as one commit and one undo."""

    def write() -> None:
        with screen.memory.batch(verb) if len(records) > 1 else nullcontext():
            for record in records:
                step(record)

    return write


async def _apply(
    screen: BaseScreen, words: tuple[str, str, str], records: Sequence[Record], step: Step
) -> bool:
    order, past, verb = words
    if agreed := await _confirmed(screen, order, records):
        await screen.write(_batched(screen, verb, records, step), f"{past} {_named(records)}.")
    return agreed
