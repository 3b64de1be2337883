"""A list that draws only the rows in view, so that its length costs nothing."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, ClassVar, Generic, TypeVar

from textual import events
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.geometry import Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.style import Style
from textual.visual import Visual

from hardwon_tui.calls import call
from hardwon_tui.widgets.text import KEY, MUTED

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")
_GUTTER = 2
_KEPT_VALUES = 2000


class VirtualList(ScrollView, Generic[K, V], can_focus=True):
    """Rows are known by their keys. `draw(value, width)` gives a row's `row_height` lines.

    Values come with `show`, or from `fetch(keys)`, which runs in a thread as rows come into view.
    """

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("j,down", "move(1)", "down", show=False, tooltip="Next row"),
        Binding("k,up", "move(-1)", "up", show=False, tooltip="Previous row"),
        Binding("pagedown", "page(1)", "page down", show=False, tooltip="Next page"),
        Binding("pageup", "page(-1)", "page up", show=False, tooltip="Previous page"),
        Binding("g,home", "first", "first", show=False, tooltip="First row"),
        Binding("G,end", "last", "last", show=False, tooltip="Last row"),
        Binding("enter", "choose", "open", tooltip="Open the row"),
        Binding("space", "mark", "mark", tooltip="Mark the row, to act on many at once"),
        Binding("asterisk", "mark_all", "mark all", tooltip="Mark every row, or none"),
    ]
    COMPONENT_CLASSES: ClassVar[set[str]] = {"virtual-list--cursor"}
    DEFAULT_CSS = """
    VirtualList {
        height: 1fr;
        overflow-x: hidden;
        scrollbar-gutter: stable;
        text-wrap: nowrap;
        text-overflow: ellipsis;
        & > .virtual-list--cursor { background: $foreground 8%; }
        &:focus > .virtual-list--cursor { background: $primary 20%; }
    }
    """

    class _Event(Message):
        def __init__(self, sender: "VirtualList[Any, Any]") -> None:
            super().__init__()
            self.list, self.key = sender, sender.current

        @property
        def control(self) -> "VirtualList[Any, Any]":
            return self.list

    class Highlighted(_Event):
        """The cursor is on another row. `key` is None when the list became empty."""

    class Chosen(_Event):
        """Enter, or a double click."""

    class Marked(_Event):
        """The marks changed."""

    def __init__(
        self,
        draw: Callable[[V, int], Content],
        fetch: Callable[[Sequence[K]], Mapping[K, V]] | None = None,
        *,
        row_height: int = 1,
        markable: bool = False,
        id: str | None = None,
    ) -> None:
        super().__init__(id=id)
        self._draw, self._fetch, self._height, self._markable = draw, fetch, row_height, markable
        self.keys: Sequence[K] = ()
        self.values: dict[K, V] = {}
        self.marks: set[K] = set()
        self.cursor = 0
        self._empty = Content("")
        self._fresh: set[K] = set()
        self._asked: set[K] = set()

    @property
    def current(self) -> K | None:
        return self.keys[self.cursor] if self.keys else None

    @property
    def value(self) -> V | None:
        """The value under the cursor, if it has been read."""
        return self.values.get(self.keys[self.cursor]) if self.keys else None

    @property
    def chosen(self) -> list[K]:
        """The marked keys in list order, or else the one under the cursor."""
        if self.marks:
            return [key for key in self.keys if key in self.marks]
        return list(self.keys[self.cursor : self.cursor + 1])

    @property
    def in_view(self) -> Sequence[K]:
        first = self.scroll_offset.y // self._height
        return self.keys[first : first + self.size.height // self._height + 1]

    def show(
        self,
        keys: Sequence[K],
        values: Mapping[K, V] | None = None,
        *,
        empty: Content | None = None,
        keep_cursor: bool = True,
    ) -> None:
        """Replace the rows. The cursor stays on its key, and on its line of the screen; else at its position."""
        before, position = self.current, self.cursor
        wheeled_away = not 0 <= position * self._height - self.scroll_offset.y < max(self.size.height, 1)
        if bool(keys) != bool(self.keys):
            self.call_later(self.refresh_bindings)
        self.keys = keys
        # Old values are drawn until fresh ones arrive, so that a refresh does not flicker.
        self.values = {**(self.values if self._fetch else {}), **(values or {})}
        self._fresh, self._asked = set(values or ()), set()
        self._empty = self._empty if empty is None else empty
        if not keep_cursor:
            self.cursor, top = 0, 0
        elif before in keys:
            self.cursor = keys.index(before)
            top = self.scroll_offset.y and self.scroll_offset.y + (self.cursor - position) * self._height
        else:
            self.cursor, top = max(min(position, len(keys) - 1), 0), self.scroll_offset.y
        self.virtual_size = Size(0, len(keys) * self._height)
        if keep_cursor and wheeled_away and self.size.height:
            self.scroll_target_y = self.scroll_y = max(top, 0)
        else:
            self._keep_in_view(top)
        self.refresh()
        if self.marks:
            self.set_marks(self.marks.intersection(keys))
        if self.current != before:
            self.post_message(self.Highlighted(self))

    def move_to(self, index: int) -> None:
        index = max(min(index, len(self.keys) - 1), 0)
        if index != self.cursor:
            for row in (self.cursor, index):
                self.refresh_lines(row * self._height, self._height)
            self.cursor = index
            self.post_message(self.Highlighted(self))
        self._keep_in_view(self.scroll_offset.y)

    def select(self, key: K) -> bool:
        """Put the cursor on a key. False if it is not listed."""
        if found := key in self.keys:
            self.move_to(self.keys.index(key))
        return found

    def set_marks(self, marks: set[K]) -> None:
        self.marks = marks
        self.refresh()
        self.post_message(self.Marked(self))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action in ("mark", "mark_all"):
            return self._markable and bool(self.keys)
        return action != "choose" or bool(self.keys)

    def action_move(self, rows: int) -> None:
        self.move_to(self.cursor + rows)

    def action_page(self, pages: int) -> None:
        self.action_move(pages * max(self.size.height // self._height - 1, 1))

    def action_first(self) -> None:
        self.move_to(0)

    def action_last(self) -> None:
        self.move_to(len(self.keys))

    def action_choose(self) -> None:
        self.post_message(self.Chosen(self))

    def action_mark(self) -> None:
        self.set_marks(self.marks ^ {self.keys[self.cursor]})
        self.action_move(1)

    def action_mark_all(self) -> None:
        self.set_marks(set() if len(self.marks) == len(self.keys) else set(self.keys))

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset is None or (index := (offset.y + self.scroll_offset.y) // self._height) >= len(self.keys):
            return
        self.move_to(index)
        if self._markable and (event.ctrl or offset.x < _GUTTER):
            self.set_marks(self.marks ^ {self.keys[index]})
        elif event.chain == 2:
            self.action_choose()

    def on_resize(self) -> None:
        self._keep_in_view(self.scroll_offset.y)

    def render_line(self, y: int) -> Strip:
        width, style = self.scrollable_content_region.width, self.visual_style
        index, part = divmod(y + self.scroll_offset.y, self._height)
        if width <= _GUTTER or (self.keys and index >= len(self.keys)):
            return Strip.blank(width, style.rich_style)
        if not self.keys:
            lines = self._empty.wrap(max(min(width - 4, 64), 1))
            y -= max((self.size.height - len(lines)) // 3, 0)
            margin = (width - max(text.cell_length for text in lines)) // 2
            return self._strip(
                lines[y].pad_left(margin) if 0 <= y < len(lines) else Content(""), width, style
            )
        key, here = self.keys[index], index == self.cursor
        if key not in self._fresh and key not in self._asked:
            self._fetch_around(index)
        row = (
            self._draw(self.values[key], width - _GUTTER)
            if key in self.values
            else Content.styled("…", MUTED)
        )
        lines = row.split(allow_blank=True)
        gutter = Content.styled(
            ("▌" if here else " ") + ("●" if key in self.marks and not part else " "), KEY
        )
        if here:
            style = self.get_visual_style("virtual-list--cursor")
        return self._strip(gutter + lines[part] if part < len(lines) else gutter, width, style)

    def _strip(self, text: Content, width: int, style: Style) -> Strip:
        return Visual.to_strips(self, text, width, 1, style, apply_selection=False, pad=True)[0]

    def _keep_in_view(self, top: int) -> None:
        start = self.cursor * self._height
        if height := self.size.height:
            top = min(max(top, start + self._height - height), start, self.virtual_size.height - height)
        # Set directly: `scroll_to` refuses until the scrollbar for the new length has been laid out.
        self.scroll_target_y = self.scroll_y = max(top, 0)

    def _fetch_around(self, index: int) -> None:
        if not (fetch := self._fetch):
            return
        rows = self.size.height // self._height + 1
        near = self.keys[max(index - rows, 0) : index + 2 * rows]
        wanted = [key for key in near if key not in self._fresh]
        self._asked = asked = set(wanted)

        def arrived(values: Mapping[K, V]) -> None:
            if asked is self._asked:
                if len(self.values) > _KEPT_VALUES:
                    self.values = {key: self.values[key] for key in near if key in self.values}
                    self._fresh.intersection_update(near)
                self.values.update(values)
                self._fresh.update(wanted)
                self.refresh()

        call(self, lambda: fetch(wanted), arrived, group="rows")
