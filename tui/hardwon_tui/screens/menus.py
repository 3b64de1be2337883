"""Help, the command palette, and the pickers of theme and project."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from textual.binding import Binding
from textual.content import Content
from textual.dom import DOMNode
from textual.keys import format_key

from hardwon import Memory
from hardwon_tui.calls import in_thread
from hardwon_tui.screens.dialogs import Option, Picker, Reader
from hardwon_tui.widgets.sheet import Block, Heading, Row
from hardwon_tui.widgets.text import KEY, counted, plain
from hardwon_tui.widgets.virtual_list import VirtualList

if TYPE_CHECKING:
    from hardwon_tui.app import HardwonApp
    from hardwon_tui.screens.base import MainScreen

_SHARED = {"MainScreen": "EVERYWHERE", "RecordScreen": "ON A RECORD", "VirtualList": "IN A LIST"}


def keys_of(owner: type[DOMNode]) -> list[tuple[str, str]]:
    """The keys that a class itself binds and explains, and what each does."""
    return [
        (" ".join(format_key(key) for key in binding.key.split(",")), binding.tooltip)
        for binding in vars(owner).get("BINDINGS", ())
        if isinstance(binding, Binding) and binding.tooltip
    ]


def help_for(screen: "MainScreen") -> Reader:
    widgets = [type(widget) for widget in screen.query("#panes *") if type(widget).__module__ != "builtins"]
    own = [
        kind
        for kind in dict.fromkeys(widgets)
        if not kind.__module__.startswith(("textual", "hardwon_tui.widgets.s"))
    ]
    sections: dict[str, dict[tuple[str, str], None]] = {}
    for owner in (type(screen), *own, *type(screen).__mro__[1:], VirtualList):
        if owner.__module__.startswith("hardwon_tui") and owner.__name__ != "SearchBox":
            title = _SHARED.get(owner.__name__, screen.NAME.upper())
            sections.setdefault(title, {}).update(dict.fromkeys(keys_of(owner)))
    blocks: list[Block] = [plain(screen.ABOUT)]
    for title, keys in sections.items():
        blocks += _key_rows(title, keys)
    return Reader(f"Help: {screen.NAME.title()}", blocks)


def _key_rows(title: str, keys: Iterable[tuple[str, str]]) -> list[Block]:
    rows: list[Block] = [Row(Content.styled(key, KEY), plain(does), 12) for key, does in keys]
    return [Heading(title), *rows] if rows else []


async def palette(screen: "MainScreen") -> None:
    """Offer every action that applies now, with its key, and run the one chosen."""
    app, focused = screen.app, screen.focused
    if focused and focused.check_consume_key("a", "a"):
        screen.set_focus(None)  # An input hides the keys that it would take as text.
    options: dict[tuple[str, DOMNode], Option] = {}
    for node, binding, enabled, _ in reversed(screen.active_bindings.values()):
        if enabled and binding.tooltip and (binding.show or node is screen) and binding.action != "palette":
            options[binding.action, node] = Option(
                binding.tooltip, Content.styled(app.get_key_display(binding), KEY)
            )
    screen.set_focus(focused)
    order = [
        does for owner in type(screen).__mro__ if issubclass(owner, DOMNode) for _, does in keys_of(owner)
    ]
    ranks = {does: rank for rank, does in enumerate(order)}
    options = dict(sorted(options.items(), key=lambda item: ranks.get(item[1].label, len(ranks))))
    if chosen := await app.push_screen_wait(Picker("Commands", options)):
        await app.run_action(*chosen)


async def choose_theme(app: "HardwonApp") -> None:
    """Each theme shows as the cursor passes it. The one chosen is kept for every project."""
    before = app.theme
    themes = sorted(app.available_themes.values(), key=lambda t: (not t.name.startswith("hardwon"), t.name))
    options = {theme.name: Option(theme.name, "dark" if theme.dark else "light") for theme in themes}
    chosen = await app.push_screen_wait(
        Picker("Theme", options, before, lambda name: setattr(app, "theme", name))
    )
    app.theme = chosen or before
    if chosen:
        await in_thread(lambda: app.memory.settings.set("theme", chosen, "user"))


async def switch_project(app: "HardwonApp") -> None:
    memory = app.memory
    projects = await in_thread(lambda: {p: memory.projects.size(p) for p in memory.projects.all()})
    options = {
        project.root: Option(
            f"{project.name}  {project.root.parent}",
            "cannot be read" if size is None else counted(size, "record"),
        )
        for project, size in sorted(projects.items(), key=lambda item: item[0].name.casefold())
    }
    root = await app.push_screen_wait(Picker("Switch project", options, memory.project.root))
    if root and root != memory.project.root:
        home, clock = memory.workspace.home, memory.workspace.clock
        await app.switch_to(await in_thread(lambda: Memory.open(root, home=home, clock=clock)))
