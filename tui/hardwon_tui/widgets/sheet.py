"""A scrolling page of headings and labelled paragraphs. Its text can be selected and its links followed."""

from collections.abc import Iterable, Iterator
from typing import ClassVar, NamedTuple

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.geometry import Size
from textual.message import Message
from textual.style import Style
from textual.widget import Widget

from hardwon_tui.places import Place
from hardwon_tui.widgets.text import FAINT, MUTED, line


class Heading(NamedTuple):
    title: str
    note: Content | str = ""
    style: str = "$text-primary"


class Row(NamedTuple):
    """Text that wraps beside a label `indent` cells wide, or as wide as it needs."""

    label: Content | str
    text: Content
    indent: int = 0


Block = Heading | Row | Content
BLANK = Content("")


class Sheet(VerticalScroll):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("j,down", "scroll_down", "down", show=False, tooltip="Scroll down"),
        Binding("k,up", "scroll_up", "up", show=False, tooltip="Scroll up"),
        Binding("g,home", "scroll_home", "top", show=False, tooltip="Go to the top"),
        Binding("G,end", "scroll_end", "end", show=False, tooltip="Go to the end"),
    ]
    DEFAULT_CSS = """
    Sheet { padding-left: 1; scrollbar-gutter: stable; scrollbar-size-horizontal: 0; }
    Sheet > _Page { height: auto; margin-right: 1; text-wrap: nowrap; text-overflow: clip; }
    """

    class Followed(Message):
        def __init__(self, place: Place) -> None:
            super().__init__()
            self.place = place

    def __init__(self, blocks: Iterable[Block] = (), *, id: str | None = None) -> None:
        super().__init__(id=id)
        self._page = _Page(list(blocks))

    def compose(self) -> ComposeResult:
        yield self._page

    def show(self, blocks: Iterable[Block], *, keep_scroll: bool = False) -> None:
        self._page.show(list(blocks))
        if not keep_scroll:
            self.scroll_home(animate=False, immediate=True)

    @property
    def text(self) -> str:
        """Everything on the page, unwrapped."""
        return as_text(self._page.blocks)

    def links(self) -> dict[Place, str]:
        """Where each link leads, and its text."""
        texts = [b.text if isinstance(b, Row) else b for b in self._page.blocks if not isinstance(b, Heading)]
        return {
            Place(*style.meta["place"]): text.plain[start:end]
            for text in texts
            for start, end, style in text.spans
            if isinstance(style, Style) and "place" in style.meta
        }

    def on_click(self, event: events.Click) -> None:
        if place := event.style.meta.get("place"):
            self.post_message(self.Followed(Place(*place)))


class _Page(Widget):
    def __init__(self, blocks: list[Block]) -> None:
        super().__init__()
        self.blocks = blocks
        self._lines: dict[int, list[Content]] = {}

    def show(self, blocks: list[Block]) -> None:
        self.blocks, self._lines = blocks, {}
        self.refresh(layout=True)

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._wrapped(width))

    def render(self) -> Content:
        return Content("\n").join(self._wrapped(self.size.width))

    def _wrapped(self, width: int) -> list[Content]:
        if width not in self._lines:
            self._lines = {width: list(_lay_out(self.blocks, max(width, 8)))}
        return self._lines[width]


def as_text(blocks: Iterable[Block]) -> str:
    lines = (" ".join(map(str, block[:2])) if isinstance(block, tuple) else block.plain for block in blocks)
    return "\n".join(text.rstrip() for text in lines)


def _lay_out(blocks: list[Block], width: int) -> Iterator[Content]:
    for number, block in enumerate(blocks):
        if isinstance(block, Heading):
            if number:
                yield BLANK
            note = line(block.note, MUTED) if isinstance(block.note, str) else block.note
            title = Content.assemble(line(block.title, f"bold {block.style}"), " ", note, " " if note else "")
            rule = Content.styled("─" * (width - title.cell_length), FAINT)
            yield (title + rule).truncate(width, ellipsis=True)
        elif isinstance(block, Row):
            label = line(block.label, MUTED) if isinstance(block.label, str) else block.label
            indent = min(max(block.indent, label.cell_length + bool(label)), width // 2)
            for text in block.text.wrap(width - indent):
                yield label.truncate(indent, pad=True) + text
                label = BLANK
        else:
            yield from block.wrap(width)
