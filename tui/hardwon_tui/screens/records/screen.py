"""Browse, search and change records."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import Input, Static

from hardwon import HardwonError
from hardwon.model.record import EVERYTHING, Record
from hardwon_tui.calls import call, flow, in_thread
from hardwon_tui.dialogs.common import Option, Picker, Prompt
from hardwon_tui.places import Place
from hardwon_tui.screens.record_screen import ANSWERS, RecordScreen
from hardwon_tui.screens.records.details import Details, details_blocks
from hardwon_tui.screens.records.listing import (
    ORDERS,
    UNFORGOTTEN,
    Listing,
    View,
    filter_options,
    read_details,
    read_listing,
    read_rows,
    read_status,
)
from hardwon_tui.screens.records.welcome import no_match, no_records, what_records_hold
from hardwon_tui.widgets.panes import Pane, SearchBox
from hardwon_tui.widgets.record_view import record_label, record_row
from hardwon_tui.widgets.sheet import Sheet
from hardwon_tui.widgets.text import BAD, MUTED, dotted, hint, line, plain
from hardwon_tui.widgets.virtual_list import VirtualList

if TYPE_CHECKING:
    from hardwon_tui.screens.records.checklist import Checklist


class RecordsScreen(RecordScreen):
    NAME = "records"
    ABOUT = (
        "What agents believe about this project. A finding keeps what was observed, inferred, tried and "
        "concluded apart; a note is one statement. Only active and confirmed records are recalled."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("a", "add", "add", tooltip="Add a record"),
        Binding("f", "filter", "filter", tooltip="Filter by status, kind, scope, file or tag"),
        Binding("greater_than_sign", "order", "order", tooltip="Change the order"),
        Binding("0", "next_step", "next step", tooltip="Take a new project's next step"),
    ]
    FOOTER = ("0", "slash", *ANSWERS, "a", "u", "f", "w", "N", "space", "colon")

    def __init__(self) -> None:
        super().__init__()
        self.view = View()
        self.listing: Listing | None = None
        self.box, self.sheet, self.chips = SearchBox(), Sheet(), Static(id="chips")
        self.rows: VirtualList[str, Record] = VirtualList(
            self._row, partial(read_rows, self.memory), markable=True
        )
        self.steps = Sheet(id="steps")
        self.steps.can_focus = False
        self._checklist: Checklist | None = None
        self.left = Pane(self.box, self.chips, self.steps, self.rows, title="Records", id="list")
        self.right = Pane(self.sheet, id="detail")
        self._listed_at = -1
        self._details: tuple[Details, frozenset[str]] | None = None
        #: The record that the cursor should go to, once it is listed.
        self._wanted = ""

    def compose_panes(self) -> ComposeResult:
        yield self.left
        yield self.right

    def chosen_ids(self) -> list[str]:
        return self.rows.chosen

    def has_chosen(self) -> bool:
        return bool(self.rows.keys)

    def acted(self, verb: str, ids: Sequence[str]) -> None:
        self.rows.set_marks(set())
        if verb == "correct":
            call(self, lambda: self.memory.get(ids[0]), lambda old: self._find(old.superseded_by or old.id))

    def reload(self) -> None:
        if self._listed_at == self.app.stamp.records:
            self._read_details()
            return
        self._listed_at = self.app.stamp.records
        self._look(self.view)

    def reveal(self, place: Place) -> None:
        if place.tag:
            self._look(View(where=UNFORGOTTEN._replace(tag=place.tag.casefold()), order=self.view.order))
            self.focus_pane(self.rows)
        else:
            self._find(place.record)
            self.focus_pane(self.sheet if self.one_pane else self.rows)

    def _find(self, record_id: str) -> None:
        self._wanted = record_id
        self._look(self.view)

    def step_back(self) -> bool:
        if self.view.text:
            self._look(View(where=self.view.where, order=self.view.order))
        elif self.view.narrowed_by():
            self._look(View(order=self.view.order))
        else:
            return False
        return True

    def _look(self, view: View) -> None:
        self.view = view
        if self.box.value != view.text:
            self.box.value = view.text
        call(
            self,
            lambda: read_listing(self.memory, view),
            self._show_listing,
            group="listing",
            refused=self._show_refusal,
        )

    def _show_listing(self, listing: Listing) -> None:
        view, before, self.listing = listing.view, self.listing, listing
        narrowed = view.narrowed_by()
        bare = not (listing.ids or listing.unlisted or view.text.strip() or narrowed)
        empty = no_records(self.memory.project.name) if bare else no_match(view.text, narrowed)
        self._check_steps()
        # A new search starts at its best match. Leaving one, or filtering, stays on the record if it is listed.
        old = before.view if before else view
        restart = view.order != old.order or (view.text and view.text != old.text)
        lost = view[:2] != old[:2] and self.rows.current not in listing.ids
        self.rows.show(listing.ids, listing.records, empty=empty, keep_cursor=not (restart or lost))
        order = [f"by {ORDERS[view.order]}"] if view.order[0] else []
        if narrowed or order or self.chips.display:
            chips = (line(chip, "$text-accent") for chip in narrowed + order)
            self.chips.update(dotted(*chips, hint("esc", "clears") if narrowed else ""))
            self.chips.display = bool(narrowed or order)
        if not view.text:
            call(
                self,
                lambda: read_status(self.memory),
                self.show_status,
                group="status",
                refused=lambda _: self.show_status(""),
            )
        self._go_to_wanted()
        self._show_position()
        if listing.first and not self.rows.cursor:
            self._show_details(listing.first)
        self._read_details()

    def on_screen_resume(self) -> None:
        self._check_steps()  # Indexing and connecting write nothing that the app would notice.

    def _check_steps(self) -> None:
        empty = bool(self.listing and self.listing.new_project)
        if empty and not self._checklist:
            from hardwon_tui.screens.records.checklist import Checklist  # It loads every harness.

            self._checklist = Checklist(self, self.steps)
        if self._checklist and not self.view.text and (empty or self.steps.display):
            self._checklist.reload(empty=empty)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "next_step":
            return bool(self._checklist and self._checklist.next_step)
        return super().check_action(action, parameters)

    def action_next_step(self) -> None:
        if self._checklist:
            flow(self, partial(self._checklist.take_step, then=self._check_steps))

    def _go_to_wanted(self) -> None:
        if not self._wanted or self.rows.select(self._wanted):
            self._wanted = ""
            return
        usual, everything = View(order=self.view.order), View(where=EVERYTHING, order=self.view.order)
        if self.view == everything:
            self.app.announce(f"There is no record {self._wanted}. It may have been erased.")
            self._wanted = ""
        self._look(everything if self.view == usual else usual)

    def _show_refusal(self, error: HardwonError) -> None:
        self._listed_at = -1
        self.rows.show([], empty=plain(f"✗ {error}", BAD))

    def _row(self, record: Record, width: int) -> Content:
        return record_row(record, width, self.listing.terms if self.listing else ())

    @on(VirtualList.Marked)
    def _show_position(self) -> None:
        rows, more = self.rows, "+" if self.listing and self.listing.partial else ""
        marked = line(f"{len(rows.marks):,} marked", "bold $text-primary") if rows.marks else ""
        self.left.label(
            note=dotted(marked, f"{rows.cursor + 1:,} of {len(rows.keys):,}{more}" if rows.keys else "")
        )

    @on(VirtualList.Highlighted)
    def follow_cursor(self) -> None:
        self._show_position()
        self._read_details()
        listing = self.listing
        if (
            listing
            and listing.partial
            and listing.view == self.view
            and self.rows.cursor == len(listing.ids) - 1
        ):
            self._look(self.view._replace(matches=self.view.matches * 4))

    @on(VirtualList.Chosen)
    def open_record(self) -> None:
        self.focus_pane(self.sheet)

    @on(Input.Changed)
    def search(self) -> None:
        if self.box.value != self.view.text:
            self._look(View(self.box.value, self.view.where, self.view.order))

    def _read_details(self) -> None:
        record_id = self.rows.current
        call(
            self,
            lambda: read_details(self.memory, record_id) if record_id else None,
            self._show_details,
            group="details",
            refused=lambda error: self._show_details(None, plain(str(error), MUTED)),
        )

    def _show_details(self, details: Details | None, instead: Content | None = None) -> None:
        before, terms = self._details, self.listing.terms if self.listing else frozenset()
        self._details = details and (details, terms)
        if details is None:
            self.right.label("")
            self.sheet.show([instead] if instead else what_records_hold())
        elif self._details != before:
            record = details.revisions[-1]
            self.right.label(record_label(record))
            same = before is not None and before[0].revisions[-1].id == record.id
            self.sheet.show(details_blocks(details, self.memory.now(), terms), keep_scroll=same)

    def action_add(self) -> None:
        from hardwon_tui.forms import edit_flow, tasks

        task = tasks.adding(self, lambda record: self._find(record.id))
        flow(self, lambda: edit_flow.in_form(self, task))

    def action_filter(self) -> None:
        flow(self, self._choose_filter)

    async def _choose_filter(self) -> None:
        where = self.view.where
        options = await in_thread(lambda: filter_options(self.memory, where))
        if not (chosen := await self.app.push_screen_wait(Picker("Filter", options))):
            return
        field, value = chosen
        if value is None:
            value = await self.app.push_screen_wait(Prompt("Filter by file", "Any part of a cited path:"))
        elif getattr(where, field) == value:
            value = getattr(UNFORGOTTEN, field)
        if value is not None:
            self._look(self.view._replace(where=where._replace(**{field: value})))

    def action_order(self) -> None:
        picker = Picker("Order by", {order: Option(name) for order, name in ORDERS.items()}, self.view.order)
        self.app.push_screen(
            picker, lambda order: self._look(self.view._replace(order=order)) if order else None
        )
