"""Previews a change before it is saved: its effect on past recalls, and the copies of a retired record."""

from collections.abc import Callable, Collection, Iterator
from typing import ClassVar, TypeVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import Static

from hardwon import Memory
from hardwon.model.record import Record
from hardwon.model.review import Preview, Reach, Resemblance
from hardwon.text.phrases import counted
from hardwon_tui.base import BaseScreen
from hardwon_tui.calls import call, in_thread
from hardwon_tui.dialogs.common import Dialog
from hardwon_tui.widgets.sheet import Block, Heading, Row, Sheet
from hardwon_tui.widgets.text import BAD, GOOD, MUTED, UNSURE, ago, line, plain, spread
from hardwon_tui.widgets.virtual_list import VirtualList

T = TypeVar("T")
_NO_REACH = Reach((), ())
_SESSIONS_LISTED = 5
_UNSAVED = "(new)"


async def approved(
    screen: BaseScreen,
    title: str,
    write: Callable[[], T],
    *,
    retiring: Record | None = None,
    sparing: Collection[str] = (),
    verb: str = "corrected",
) -> Callable[[], T] | None:
    """Preview a write's effect on past recalls. Returns the write to run, or None if the person cancels.

    No dialog opens if there is no effect. If `write` retires a record, its copies, except those in `sparing`,
    are offered too, and the returned write retires the chosen ones in the same undo step, called `verb`.
    """
    curation = screen.memory.curation

    def including(copies: Collection[str]) -> Callable[[], T]:
        if not (retiring and copies):
            return write
        return lambda: curation.with_copies(retiring.id, list(copies), write, verb)

    def previewed(change: Callable[[], T]) -> Preview:
        """A record that the change would add gets its real id only when it is saved, so none is shown."""
        preview = curation.preview(change)
        stored = {record.id for record in screen.memory.get_many(list(preview.titles))}
        names = {key: key if key in stored else _UNSAVED for key in preview.titles}
        return preview._replace(
            shifts=tuple(s._replace(gained=tuple(names[key] for key in s.gained)) for s in preview.shifts),
            titles={names[key]: title for key, title in preview.titles.items()},
        )

    reach = await in_thread(lambda: curation.reach(retiring.id)) if retiring else _NO_REACH
    reach = reach._replace(copies=tuple(copy for copy in reach.copies if copy.record.id not in sparing))
    preview = await in_thread(lambda: previewed(write))
    if not preview.shifts and not any(reach):
        return write
    dialog = PreviewDialog(screen.memory, title, preview, reach, lambda ids: previewed(including(ids)))
    copies = await screen.app.push_screen_wait(dialog)
    return None if copies is None else including(copies)


def preview_blocks(preview: Preview, now: float, most: int | None = None) -> Iterator[Block]:
    yield plain(preview.summary, "bold" if preview.shifts else MUTED)
    for shift in preview.shifts[:most]:
        yield Row(ago(shift.time, now), line(shift.prompt).truncate(140, ellipsis=True), 10)
        for label, style, ids in (
            ("- loses", BAD, shift.lost),
            ("+ gains", GOOD, shift.gained),
            ("~ rewords", UNSURE, shift.reworded),
        ):
            for record_id in ids:
                title = line(preview.titles[record_id]).truncate(42, ellipsis=True)
                yield Row(plain(f"{'':10}{label}", style), line(record_id, MUTED) + " " + title, 20)
    if most and len(preview.shifts) > most:
        yield plain(f"and {len(preview.shifts) - most} more", MUTED)


class PreviewDialog(Dialog[list[str]]):
    """Answers with the ids of the copies to retire as well, which may be none."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter,y,ctrl+s", "save", "save", priority=True),
        Binding("n", "cancel", show=False),
        Binding("tab", "app.focus_next", "next"),
    ]
    FOOTER = ("enter", "space", "asterisk")

    def __init__(
        self,
        memory: Memory,
        title: str,
        preview: Preview,
        reach: Reach = _NO_REACH,
        with_copies: Callable[[Collection[str]], Preview] | None = None,
    ) -> None:
        super().__init__(title, classes="-wide")
        self._now, self._reach, self._with_copies = memory.now(), reach, with_copies
        self._copies: VirtualList[str, Resemblance] = VirtualList(self._copy_row, markable=True)
        self._sheet = Sheet(self._blocks(preview))

    def compose_body(self) -> ComposeResult:
        if self._reach.copies:
            others = counted(len(self._reach.copies), "other record")
            yield Static(
                plain(f"{others} may make the same claim. Mark any to retire in this step."), id="offer"
            )
            yield self._copies
        yield self._sheet

    def on_mount(self) -> None:
        copies = {copy.record.id: copy for copy in self._reach.copies}
        if copies:
            self._copies.styles.height = min(len(copies), 6)
            self._copies.show(list(copies), copies)
        self.set_class(bool(copies), "-copies")
        self.set_focus(self._copies if copies else self._sheet)

    @on(VirtualList.Marked)
    def preview_again(self) -> None:
        if with_copies := self._with_copies:
            marked = set(self._copies.marks)
            call(
                self,
                lambda: with_copies(marked),
                lambda p: self._sheet.show(self._blocks(p)),
                group="preview",
            )

    def action_save(self) -> None:
        self.answer([key for key in self._copies.keys if key in self._copies.marks])

    def _copy_row(self, copy: Resemblance, width: int) -> Content:
        fate = line("retire", BAD) if copy.record.id in self._copies.marks else line("  keep", MUTED)
        likeness = (
            line("disagrees", UNSURE) if copy.difference else line(f"{copy.similarity:.0%} alike", MUTED)
        )
        return spread(
            line(copy.record.id, MUTED) + " " + line(copy.record.title), likeness + "  " + fate, width
        )

    def _blocks(self, preview: Preview) -> Iterator[Block]:
        if sessions := self._reach.sessions:
            yield Heading(
                f"GIVEN TO {counted(len(sessions), 'session').upper()}", "each is told at its next prompt"
            )
            for session, time, _ in sessions[:_SESSIONS_LISTED]:
                yield Row(ago(time, self._now), line(session), 10)
            if rest := sessions[_SESSIONS_LISTED:]:
                yield Row("earlier", plain(", ".join(delivery.session for delivery in rest), MUTED), 10)
        if any(self._reach):
            yield Heading("PAST RECALLS")
        yield from preview_blocks(preview, self._now)
