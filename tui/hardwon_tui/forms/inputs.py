"""The form's inputs. Each has a `value`, which is exactly what it was given until a person changes it."""

from collections.abc import Iterator, Sequence
from typing import Any, ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import HorizontalGroup, VerticalGroup
from textual.content import Content
from textual.message import Message
from textual.style import Style
from textual.widget import Widget
from textual.widgets import Label, Static, TextArea

from hardwon.model.fields import Field, Part, spelt
from hardwon.text.safe import printable
from hardwon_tui.widgets.text import KEY, MUTED, plain

#: A longer list would take seconds to open, so it is edited in the editor.
MOST_ITEMS = 40


class Text(TextArea):
    """Grows with its text. Enter, and an arrow at its edge, go to the next field."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "app.focus_next", "next", priority=True),
        Binding("ctrl+j,shift+enter", "new_line", "new line"),
    ]

    def __init__(self, value: str, hint: str = "") -> None:
        super().__init__(printable(value), compact=True, placeholder=hint, highlight_cursor_line=False)
        self._given, self._shown = value, self.text
        self.cursor_blink = False

    @property
    def value(self) -> str:
        return self._given if self.text == self._shown else self.text

    def update_node_styles(self, animate: bool = True) -> None:
        if self.is_attached:  # Mounting styles it anyway, and a text area is slow to style.
            super().update_node_styles(animate)

    def on_mount(self) -> None:
        self.move_cursor(self.document.end)

    def action_new_line(self) -> None:
        self.insert("\n")

    def action_cursor_up(self, select: bool = False) -> None:
        if not select and self.navigator.is_first_wrapped_line(self.cursor_location):
            self.screen.focus_previous()
        else:
            super().action_cursor_up(select)

    def action_cursor_down(self, select: bool = False) -> None:
        if not select and self.navigator.is_last_wrapped_line(self.cursor_location):
            self.screen.focus_next()
        else:
            super().action_cursor_down(select)


class Choice(Widget, can_focus=True):
    """One of a few values. A `brief` one shows only the value chosen."""

    ALLOW_SELECT = False
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("space,right", "turn(1)", "choose", key_display="← →"),
        Binding("left", "turn(-1)", show=False),
        Binding("enter,down", "app.focus_next", "next"),
        Binding("up", "app.focus_previous", show=False),
    ]

    class Changed(Message):
        def __init__(self, choice: "Choice") -> None:
            super().__init__()
            self.choice = choice

    def __init__(self, value: Any, choices: Sequence[Any], hint: str = "", *, brief: bool = False) -> None:
        super().__init__()
        self.value, self._hint, self._brief = value, hint, brief
        self._choices = list(choices) if value in choices else [value, *choices]

    def render(self) -> Content:
        if self._brief:
            return Content.assemble(("‹ ", MUTED), plain(spelt(self.value) or "unknown"), (" ›", MUTED))
        words = [
            Content.styled(
                f"[{spelt(choice)}]" if choice == self.value else f"\xa0{spelt(choice)}\xa0",
                KEY if choice == self.value else MUTED,
            ).stylize(Style.from_meta({"choice": number}))
            for number, choice in enumerate(self._choices)
        ]
        return Content("").join(words) + plain(self._hint and f"  {self._hint}", f"italic {MUTED}")

    def choose(self, value: Any) -> None:
        self.value = value
        self.refresh()
        self.post_message(self.Changed(self))

    def action_turn(self, step: int) -> None:
        self.choose(self._choices[(self._choices.index(self.value) + step) % len(self._choices)])

    def on_click(self, event: events.Click) -> None:
        if self._brief:
            self.action_turn(1)
        elif "choice" in event.style.meta:
            self.choose(self._choices[event.style.meta["choice"]])


class Item(HorizontalGroup):
    """One entry of a list: a text, or the parts of a structured item."""

    def __init__(self, field: Field, value: Any = None) -> None:
        self._structured, self._one_part = bool(field.parts), field.one_part
        parts = field.parts or (Part("", field.hint),)
        if field.one_part:  # A text, and a choice of the part that it is.
            parts = (Part("text", field.hint), Part("part", choices=tuple(part.name for part in parts)))
            value = next(({"part": name, "text": text} for name, text in (value or {}).items() if text), None)
        given = (
            (value if field.parts else {"": value})
            if value
            else {p.name: "".join(p.choices[:1]) for p in parts}
        )
        self._inputs = {
            part.name: Choice(given[part.name], part.choices, brief=True)
            if part.choices
            else Text(given.get(part.name, ""), part.hint)
            for part in parts
        }
        self._inputs[parts[0].name].add_class("-main")
        super().__init__(*self._inputs.values(), classes="" if value else "-blank")

    def render(self) -> Content:
        """Without it, a wrapped entry would look like two."""
        return Content.styled("+" if self.has_class("-blank") else "•", MUTED)

    @property
    def value(self) -> Any:
        """None while nothing is typed in it."""
        if not any(part.value.strip() for part in self._inputs.values() if isinstance(part, Text)):
            return None
        parts = {name: part.value for name, part in self._inputs.items()}
        if self._one_part:
            return {parts["part"]: parts["text"]}
        return parts if self._structured else parts[""]


class Items(VerticalGroup):
    """A list that always ends in a blank entry. Emptying an entry removes it."""

    def __init__(self, field: Field, values: list[Any]) -> None:
        super().__init__()
        self._field, self._given = field, values

    def compose(self) -> ComposeResult:
        if len(self._given) > MOST_ITEMS:
            yield Static(
                plain(f"{len(self._given):,} entries. Press ctrl+o to edit them in your editor.", MUTED)
            )
        else:
            yield from (Item(self._field, value) for value in (*self._given, None))

    @property
    def value(self) -> list[Any]:
        items = self.query_children(Item)
        return [item.value for item in items if item.value] if items else self._given

    def on_text_area_changed(self) -> None:
        last = self.query_children(Item).last()
        if last.value:
            last.remove_class("-blank")
            self.mount(Item(self._field))


class Labelled(HorizontalGroup):
    """An input with its label. The row draws the label itself: each widget slows the form's opening."""

    def __init__(self, label: str, box: Widget, id: str | None = None) -> None:
        super().__init__(box, id=id)
        self._label = label

    def render(self) -> Content:
        return plain(self._label)


def rows_for(field: Field, box: Widget, remark: str = "") -> Iterator[Widget]:
    if field.section:
        yield Label(field.section, classes="section")
    yield Labelled(field.label + remark, box)


def input_for(field: Field, value: Any) -> Text | Choice | Items:
    if field.choices:
        return Choice(value, field.choices, field.hint)
    return Items(field, value) if isinstance(value, list) else Text(value, field.hint)
