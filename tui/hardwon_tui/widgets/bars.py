"""The line above every main screen, and the line of keys below it."""

from collections.abc import Mapping, Sequence

from textual import events
from textual.content import Content
from textual.style import Style
from textual.widget import Widget

from hardwon.text.phrases import counted
from hardwon_tui.places import SCREENS
from hardwon_tui.widgets.panes import SearchBox
from hardwon_tui.widgets.text import BAD, KEY, MUTED, dotted, hint, line, spread


class _Bar(Widget):
    """A line of text whose parts run an action when clicked."""

    ALLOW_SELECT = False
    DEFAULT_CSS = "_Bar { height: 1; padding: 0 1; text-wrap: nowrap; }"

    async def on_click(self, event: events.Click) -> None:
        if action := event.style.meta.get("action"):
            await self.app.run_action(action, self.screen)
        elif key := event.style.meta.get("key"):
            self.app.simulate_key(key)


class TabBar(_Bar):
    def __init__(self, current: str) -> None:
        super().__init__()
        self._current, self._project, self._status = current, "", ""
        self._badges: Mapping[str, int] = {}

    def show(self, project: str, status: str, badges: Mapping[str, int]) -> None:
        self._project, self._status, self._badges = project, status, badges
        self.refresh()

    def render(self) -> Content:
        tabs = Content("").join(self._tab(number, name) for number, name in enumerate(SCREENS, 1))
        room = self.size.width - tabs.cell_length - 1
        project = line(self._project, "bold").stylize(
            Style.from_meta({"action": "projects('switch_project')"})
        )
        parts = [project, *(line(part, MUTED) for part in self._status.split(" · "))]
        if faults := self._badges.get("faults"):
            parts.insert(
                0,
                line(f"! {counted(faults, 'fault')}", f"bold {BAD}").stylize(
                    Style.from_meta({"action": "faults"})
                ),
            )
        while parts[1:] and dotted(*parts).cell_length > room:
            parts.pop()
        return spread(tabs, dotted(*parts).truncate(max(room, 0), ellipsis=True), self.size.width)

    def _tab(self, number: int, name: str) -> Content:
        count = self._badges.get(name)
        badge = f"({count:,}) " if count else ""
        if name == self._current:
            tab = Content.styled(f" {number} {name.title()} {badge}", "bold reverse $primary on $background")
        else:
            tab = Content.assemble(
                (f" {number} ", KEY), (f"{name.title()} ", MUTED), (badge, "$text-warning")
            )
        return tab.stylize(Style.from_meta({"action": f"tab('{name}')"}))


class KeyBar(_Bar):
    """Shows as many of the active `keys` as fit. The `pinned` ones are always shown."""

    def __init__(self, keys: Sequence[str], pinned: Sequence[str] = ()) -> None:
        super().__init__()
        self._keys, self._pinned = keys, pinned

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self.refresh())

    def render(self) -> Content:
        active = {key: found.binding for key, found in self.screen.active_bindings.items() if found.enabled}

        def hints(keys: Sequence[str]) -> list[Content]:
            return [
                hint(self.app.get_key_display(active[key]), active[key].description).stylize(
                    Style.from_meta({"key": key})
                )
                for key in keys
                if key in active and active[key].description
            ]

        gap = Content("  ")
        searching = isinstance(self.screen.focused, SearchBox)
        keys, pinned = (("enter", "escape", "down"), ("f1",)) if searching else (self._keys, self._pinned)
        left, right = hints(keys), gap.join(hints(pinned))
        while left and gap.join(left).cell_length + right.cell_length + 2 * bool(right) > self.size.width:
            left.pop()
        return spread(gap.join(left), right, self.size.width)
