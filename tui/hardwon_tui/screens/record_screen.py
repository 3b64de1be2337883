"""What a person can do to a record, with the same keys on every screen that shows one."""

from collections.abc import Awaitable, Callable, Sequence
from typing import ClassVar

from textual.binding import Binding, BindingType

from hardwon.model.record import Record
from hardwon_tui.calls import flow, in_thread
from hardwon_tui.dialogs.question import Answer, Question
from hardwon_tui.places import Place
from hardwon_tui.screens import answers, menus
from hardwon_tui.screens.main_screen import MainScreen
from hardwon_tui.widgets.record_view import record_listing

#: The keys for: it is right, it needs fixing, it should go.
ANSWERS = ("c", "equals_sign", "delete")


class RecordScreen(MainScreen):
    """A main screen with a record under its cursor. A subclass says which, in `chosen_ids`."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("c", "record('confirm')", "right", tooltip="It is right: confirm it, or accept a held write"),
        Binding("equals_sign", "ask('fix')", "needs fixing", tooltip="It needs fixing: say what"),
        Binding("delete,backspace", "ask('go')", "should go", tooltip="It should go: say why"),
        Binding("e", "record('edit')", "edit", tooltip="Edit in a form"),
        Binding("E", "record('edit_outside')", "editor", tooltip="Edit in $VISUAL or $EDITOR"),
        Binding("C", "record('correct')", "correct", tooltip="Correct: replace it with what is true"),
        Binding("N", "record('guard')", "guard", tooltip="Guard: say no to the calls that it names"),
        Binding("i", "record('invalidate')", "invalidate", tooltip="Invalidate: it is wrong"),
        Binding("s", "record('supersede')", "supersede", tooltip="Supersede it with another record"),
        Binding("d", "record('forget')", "forget", tooltip="Forget: never recalled, but can be restored"),
        Binding("r", "record('restore')", "restore", tooltip="Restore a forgotten or retired record"),
        Binding("D", "record('erase')", "erase", tooltip="Erase its text for good"),
        Binding("H", "record('history')", "history", tooltip="History: compare and restore revisions"),
        Binding("S", "record('share')", "share", tooltip="Share through git, or stop sharing"),
        Binding("M", "record('move')", "move", tooltip="Move to another project, or to global"),
        Binding("w", "why", "why", tooltip="Why: the recalls that it took part in"),
        Binding("y", "record('copy_id')", "copy id", tooltip="Copy its id"),
        Binding("Y", "record('copy_text')", "copy", tooltip="Copy its text"),
    ]

    def chosen_ids(self) -> Sequence[str]:
        """The marked records, or else the one under the cursor, or none."""
        raise NotImplementedError

    def has_chosen(self) -> bool:
        """Whether the record keys have anything to act on. The footer asks this for each key."""
        return bool(self.chosen_ids())

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action not in ("record", "ask", "why") or self.has_chosen()

    def acted(self, verb: str, ids: Sequence[str]) -> None:
        """Called after an action changed these records, before the screen reloads."""

    def action_record(self, verb: str) -> None:
        from hardwon_tui.flows import records as record_flows

        steps: Callable[[RecordScreen, list[Record]], Awaitable[bool]] = getattr(record_flows, verb)
        ids = self.chosen_ids()

        async def run() -> None:
            records = await in_thread(lambda: self.memory.get_many(ids))
            if not records:
                self.app.announce("There is no record under the cursor.")
            elif await steps(self, records):
                self.acted(verb, ids)

        flow(self, run)

    def answers_for(self, verdict: str, records: Sequence[Record]) -> list[Answer]:
        return answers.for_records(verdict, records) if records else []

    def action_ask(self, verdict: str) -> None:
        """Ask what picks between the ways to fix or drop a record, if there are several, and take that way."""
        ids = self.chosen_ids()

        async def run() -> None:
            records = await in_thread(lambda: self.memory.get_many(ids))
            if not (offered := self.answers_for(verdict, records)):
                self.app.announce("There is no record under the cursor.")
                return
            question = Question(answers.QUESTIONS[verdict], record_listing(records), offered)
            key = await self.app.push_screen_wait(question) if offered[1:] else offered[0].key
            if key and self.chosen_ids() != ids:
                self.app.announce("The list changed meanwhile, so nothing was done.")
            elif key:
                await self.app.run_action(menus.bindings_of(type(self))[key].action, self)

        flow(self, run)

    def action_why(self) -> None:
        if ids := self.chosen_ids():
            self.app.go(Place("recalls", ids[0]))
