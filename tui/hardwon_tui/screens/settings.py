"""The settings editor: each value, where it comes from, and a check before it is saved."""

from typing import Any, ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import Input, Static

from hardwon.errors import HardwonError
from hardwon.model.settings import Setting, Settings
from hardwon_tui.base import BaseScreen
from hardwon_tui.calls import call, flow
from hardwon_tui.dialogs.common import STEERING, Dialog, Prompt
from hardwon_tui.flows.settings import save_settings
from hardwon_tui.widgets.line_input import LineInput
from hardwon_tui.widgets.text import BAD, KEY, MUTED, line, plain
from hardwon_tui.widgets.virtual_list import VirtualList

_NAME_CELLS = 22
_LEVELS = {"project": "this project", "user": "every project"}


class SettingsEditor(Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "change", "change", priority=True),
        *STEERING,
        Binding("ctrl+d", "unset", "reset", priority=True),
        Binding("tab", "other_level", "project or user", priority=True),
        Binding("escape", "cancel", "close"),
    ]
    FOOTER = ("enter", "ctrl+d", "tab")

    def __init__(self, host: BaseScreen) -> None:
        super().__init__("Settings", classes="-large")
        self._host, self._memory, self._level = host, host.memory, "project"
        self._settings: dict[str, Setting] = {}
        self.box = LineInput(placeholder="type to narrow")
        self.rows: VirtualList[str, Setting] = VirtualList(_row)
        self.rows.can_focus = False

    def compose_body(self) -> ComposeResult:
        yield from (self.box, self.rows, Static(id="about"))

    def on_mount(self) -> None:
        self._show_level()
        self._read()

    @on(Input.Changed)
    def narrow(self) -> None:
        typed = self.box.value.casefold().split()
        names = [
            name for name, s in self._settings.items() if all(w in f"{name} {s.help}".lower() for w in typed)
        ]
        names.sort(key=lambda name: not all(word in name for word in typed))
        self.rows.show(
            names, self._settings, empty=plain("No setting matches.", MUTED), keep_cursor=not typed
        )
        self.describe()

    @on(VirtualList.Highlighted)
    def describe(self) -> None:
        about = Content("")
        if setting := self.rows.value:
            default = _typed(Settings._field_defaults[setting.name]) or "empty"
            about = plain(setting.help) + plain(f"\nThe default is {default}.", MUTED)
        self.query_one("#about", Static).update(about)

    def action_steer(self, rows: int) -> None:
        self.rows.action_move(rows)

    def action_other_level(self) -> None:
        self._level = next(level for level in _LEVELS if level != self._level)
        self._show_level()

    @on(VirtualList.Chosen)
    def action_change(self) -> None:
        if setting := self.rows.value:
            flow(self, lambda: self._change(setting))

    def action_unset(self) -> None:
        if (setting := self.rows.value) and setting.source != "default":
            flow(self, lambda: self._save(setting, None, setting.source))

    async def _change(self, setting: Setting) -> None:
        if isinstance(setting.value, bool):
            await self._save(setting, not setting.value, self._level)
            return
        typed: str | None = _typed(setting.value)
        question, title = plain(setting.help), f"{setting.name}, for {_LEVELS[self._level]}"
        while (typed := await self.app.push_screen_wait(Prompt(title, question, typed or ""))) is not None:
            try:
                value = self._memory.settings.parse(setting.name, typed)
            except HardwonError as error:
                question = plain(setting.help) + plain(f"\n✗ {error}", BAD)
            else:
                await self._save(setting, value, self._level)
                return

    async def _save(self, setting: Setting, value: Any, level: str) -> None:
        """None removes the value that `level` gives."""
        if await save_settings(self._host, {setting.name: value}, level):
            self._read()

    def _read(self) -> None:
        def show(settings: list[Setting]) -> None:
            self._settings, current = {setting.name: setting for setting in settings}, self.rows.current
            self.narrow()
            if current:
                self.rows.select(current)

        call(self, self._memory.settings.describe, show, group="settings")

    def _show_level(self) -> None:
        self.query_one("#frame").border_title = line(f"Settings · changes are for {_LEVELS[self._level]}")


def _row(setting: Setting, width: int) -> Content:
    style = MUTED if setting.source == "default" else KEY
    label = plain(f"{setting.name:{_NAME_CELLS}}") + plain(f"{setting.source:9}", style)
    return (label + line(_typed(setting.value), "bold" * (style == KEY))).truncate(width, ellipsis=True)


def _typed(value: Any) -> str:
    """A setting's value as text to edit."""
    import tomlkit

    if isinstance(value, str):
        return value
    if hasattr(value, "items"):
        table = tomlkit.inline_table()
        table.update(value)
        return table.as_string()
    return str(tomlkit.item(value).as_string())
