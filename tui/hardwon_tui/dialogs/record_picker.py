"""A dialog that finds one record by search."""

from collections.abc import Callable, Collection
from typing import TypeVar

from hardwon import Memory
from hardwon.model.recall import Hit
from hardwon.model.record import RECALLABLE, Filter
from hardwon_tui.calls import call
from hardwon_tui.dialogs.common import Option, Picker
from hardwon_tui.widgets.record_view import standing_of
from hardwon_tui.widgets.text import MUTED, plain

T = TypeVar("T")
R = TypeVar("R")
_LISTED = 50


class SearchingPicker(Picker[T]):
    """A picker whose rows come from a search in another thread."""

    _searching = _picking = False

    def action_pick(self) -> None:
        """Enter means the best match for what was typed, so it waits for a search that is under way."""
        self.on_input_changed()
        self._picking = self._searching
        if not self._searching:
            super().action_pick()

    def search(self, job: Callable[[], R], show: Callable[[R], None]) -> None:
        def finish(found: R) -> None:
            show(found)
            self._searching = False
            if self._picking:
                self.action_pick()

        self._searching, self._picking = True, False
        call(self, job, finish, group="search")


class RecordPicker(SearchingPicker[str]):
    """Answers a record's id. Until something is typed, it lists those most `like` a text, then the newest."""

    def __init__(
        self,
        memory: Memory,
        title: str,
        where: Filter = RECALLABLE,
        without: Collection[str] = (),
        like: str = "",
    ) -> None:
        super().__init__(title, {})
        self.add_class("-wide")
        self.box.placeholder = "search by words or id"
        self._memory, self._where, self._without, self._like = memory, where, without, like

    def narrow(self, typed: str) -> None:
        texts = dict.fromkeys([typed] if typed.strip() else [self._like, ""])
        search, where = self._memory.search, self._where
        self.search(
            lambda: [hit for text in texts for hit in search(text, _LISTED, where=where, log=False)],
            self._show,
        )

    def _show(self, hits: list[Hit]) -> None:
        options = {
            hit.id: Option(hit.record.title, f"{standing_of(hit.record)}  {hit.id}")
            for hit in hits
            if hit.id not in self._without
        }
        self.choices.show(list(options), options, empty=plain("No record matches.", MUTED), keep_cursor=False)
