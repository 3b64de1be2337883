"""Sliders for the settings that decide a ranking."""

from collections.abc import Mapping
from typing import Any, ClassVar, NamedTuple

from textual import events
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.message import Message

from hardwon.model.settings import Settings
from hardwon_tui.replay.drawing import SCORING, Line, label
from hardwon_tui.widgets.ranking_table import painted
from hardwon_tui.widgets.virtual_list import VirtualList

_NAME, _VALUE, _GUTTER = 15, 7, 2


class Knob(NamedTuple):
    """A setting, or a signal's weight."""

    name: str
    low: float
    high: float
    step: float


_KNOBS = (
    Knob("threshold", 0, 4, 0.05),
    Knob("sure_threshold", 0, 4, 0.05),
    Knob("max_records", 1, 10, 1),
    Knob("total_chars", 400, 9000, 200),
    *(Knob(signal, 0, 3, 0.1) for signal in SCORING),
    Knob("index_tokens", 0, 2400, 100),
)


class Knobs(VirtualList[str, Knob]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left,h", "turn(-1)", "less"),
        Binding("right,l", "turn(1)", "more"),
        Binding("backspace,0", "reset", "reset"),
    ]

    class Turned(Message):
        """`changes` is different."""

    def __init__(self, saved: Settings, turned: Mapping[str, Any]) -> None:
        super().__init__(self._draw_knob)
        self._saved, self._turned = saved, dict(turned)

    def on_mount(self) -> None:
        self.show([knob.name for knob in _KNOBS], {knob.name: knob for knob in _KNOBS})

    @property
    def changes(self) -> dict[str, Any]:
        """The settings that differ from the saved ones."""
        turned = {name: value for name, value in self._turned.items() if value != self._saved_value(name)}
        weights = {name: turned.pop(name) for name in SCORING if name in turned}
        return turned | ({"weights": {**self._saved.weights, **weights}} if weights else {})

    def start_from(self, saved: Settings) -> None:
        self._saved, self._turned = saved, {}
        self._tell()

    def turn_to(self, values: Mapping[str, Any]) -> None:
        self._turned |= values
        self._tell()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "choose" and super().check_action(action, parameters)

    def action_turn(self, steps: int) -> None:
        if knob := self.value:
            self._set(knob, self._value(knob) + steps * knob.step)

    def action_reset(self) -> None:
        self._turned.pop(self.current or "", None)
        self._tell()

    def on_click(self, event: events.Click) -> None:
        offset, cells = (
            event.get_content_offset(self),
            self._track(self.scrollable_content_region.width - _GUTTER),
        )
        if offset and (row := offset.y + self.scroll_offset.y) < len(_KNOBS):
            knob, cell = _KNOBS[row], offset.x - _GUTTER - _NAME
            if 0 <= cell < cells:
                steps = round((knob.high - knob.low) * cell / max(cells - 1, 1) / knob.step)
                self._set(knob, knob.low + steps * knob.step)

    def _set(self, knob: Knob, value: float) -> None:
        saved = self._saved_value(knob.name)  # It may lie beyond the slider's ends.
        self._turned[knob.name] = round(max(min(value, max(knob.high, saved)), min(knob.low, saved)), 2)
        self._tell()

    def _tell(self) -> None:
        self.refresh()
        self.post_message(self.Turned())

    def _saved_value(self, name: str) -> float:
        value: float = self._saved.weights.get(name, 1) if name in SCORING else getattr(self._saved, name)
        return value

    def _value(self, knob: Knob) -> float:
        value: float = self._turned.get(knob.name, self._saved_value(knob.name))
        return value

    def _track(self, width: int) -> int:
        return max(width - _NAME - _VALUE, 0)

    def _draw_knob(self, knob: Knob, width: int) -> Content:
        value, cells, weight = self._value(knob), self._track(width), knob.name in SCORING
        at = round(min(max((value - knob.low) / (knob.high - knob.low), 0), 1) * (cells - 1))
        shown = f"×{value:.1f}" if weight else f"{value:,}" if knob.step >= 1 else f"{value:.2f}"
        moved, role = value != self._saved_value(knob.name), knob.name if weight else ""
        spans: Line = [(label(knob.name).ljust(_NAME), role)]
        spans += [("━" * at + "●", role), ("─" * (cells - 1 - at), "muted")] if cells else []
        spans.append((shown.rjust(_VALUE - 1) + "*" * moved, "warning" if moved else ""))
        return painted(spans, self.app.current_theme.dark)
