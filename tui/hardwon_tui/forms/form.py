"""What every form does: it stays open until the store has taken the draft, and asks before dropping one."""

from typing import ClassVar, TypeVar

from textual import events
from textual.binding import Binding, BindingType
from textual.widgets import Static

from hardwon.errors import HardwonError
from hardwon_tui.base import BaseApp
from hardwon_tui.calls import flow
from hardwon_tui.dialogs.common import Confirm, Dialog
from hardwon_tui.widgets.text import plain

T = TypeVar("T")


class Form(Dialog[T]):
    """A subclass gives `edited` and `save`, and ends its body with `Static(id="refusal")`."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+s", "save", "save", priority=True, tooltip="Save"),
        Binding("escape", "cancel", "cancel", tooltip="Cancel, asking first if there are edits"),
    ]
    saving = False

    app: BaseApp

    def on_mount(self) -> None:
        self.app.drafts.append(self.edited)

    def on_screen_resume(self, event: events.ScreenResume) -> None:
        # The inputs were styled as they were mounted, and doing it again is a quarter of the opening.
        event.refresh_styles = False

    def on_unmount(self) -> None:
        self.app.drafts.remove(self.edited)

    def edited(self) -> bool:
        raise NotImplementedError

    async def save(self) -> T | None:
        """The answer to close with, or None to stay open. A refusal is shown beside the draft."""
        raise NotImplementedError

    def refused(self, cause: str) -> None:
        refusal = self.query_one("#refusal", Static)
        refusal.update(plain(f"✗ Not saved. {cause}"))
        refusal.display = True

    def action_save(self) -> None:
        if not self.saving:
            self.saving = True
            self.query_one("#refusal").display = False
            flow(self, self._try_to_save)

    def action_cancel(self) -> None:
        if self.saving:
            return
        if self.edited():
            flow(self, self._discard)
        else:
            self.answer(None)

    async def _try_to_save(self) -> None:
        try:
            if answer := await self.save():
                self.answer(answer)
        except HardwonError as error:
            self.refused(str(error))
        finally:
            self.saving = False

    async def _discard(self) -> None:
        question = Confirm("Discard the draft?", "What you typed is not saved.", "Discard")
        if await self.app.push_screen_wait(question):
            self.answer(None)
