"""The bordered boxes that a main screen is made of, and the search box that heads some of them."""

from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.content import Content
from textual.widget import Widget

from hardwon_tui.widgets.line_input import LineInput
from hardwon_tui.widgets.text import line
from hardwon_tui.widgets.virtual_list import VirtualList


class Pane(Vertical):
    """Its border is bright while it holds the focus. Narrow or zoomed, a screen shows only that pane."""

    def __init__(self, *children: Widget, title: str = "", id: str | None = None) -> None:
        super().__init__(*children, id=id)
        self._labels: dict[str, Content] = {}
        self.label(title)

    def label(self, title: Content | str | None = None, note: Content | str | None = None) -> None:
        """Set the text in the top border, the bottom one, or both."""
        for name, given in (("border_title", title), ("border_subtitle", note)):
            text = line(given) if isinstance(given, str) else given
            # Setting one draws the whole pane again, even if the text is the same.
            if text is not None and not text.is_same(self._labels.get(name, Content(""))):
                self._labels[name] = text
                setattr(self, name, text)

    def stops(self) -> list[Widget]:
        """What `tab` stops at. A search box has its own key."""
        return [
            widget
            for widget in self.query("*")
            if widget.focusable
            and not isinstance(widget, SearchBox)
            and all(node.display for node in widget.ancestors_with_self if self in node.ancestors)
        ]


class SearchBox(LineInput):
    """Steers the list in its pane while a person types. Enter goes to the list; escape clears first."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down", "steer(1)", "move", show=False, key_display="↑ ↓"),
        Binding("up", "steer(-1)", "previous", show=False),
        Binding("enter", "leave", "to the list", tooltip="Keep the search and go to the list"),
        Binding("escape", "cancel", "clear", tooltip="Clear the search and go to the list"),
    ]

    def __init__(self, placeholder: str = "/ search", *, id: str | None = None) -> None:
        super().__init__(placeholder=placeholder, id=id)

    def action_steer(self, rows: int) -> None:
        self.query_ancestor(Pane).query(VirtualList).first().action_move(rows)

    def action_leave(self) -> None:
        self.screen.set_focus(self.query_ancestor(Pane).stops()[0])

    def action_cancel(self) -> None:
        self.clear()
        self.action_leave()
