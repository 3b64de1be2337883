"""Help, the command palette, the list of faults, and the theme picker."""

import time

from textual.binding import Binding
from textual.content import Content
from textual.dom import DOMNode
from textual.keys import format_key

from hardwon_tui.base import BaseApp, BaseScreen
from hardwon_tui.calls import in_thread
from hardwon_tui.dialogs.common import Option, Picker, Reader
from hardwon_tui.widgets.sheet import BLANK, Block, Heading, Row
from hardwon_tui.widgets.text import KEY, MUTED, moment, plain
from hardwon_tui.widgets.virtual_list import VirtualList

_SHARED = {"MainScreen": "Everywhere", "RecordScreen": "On a record", "VirtualList": "In a list"}


def keys_of(owner: type[DOMNode]) -> list[tuple[str, str]]:
    """The keys that a class itself binds and explains, and what each does."""
    return [
        (" ".join(format_key(key) for key in binding.key.split(",")), binding.tooltip)
        for binding in vars(owner).get("BINDINGS", ())
        if isinstance(binding, Binding) and binding.tooltip
    ]


def key_sections(screen: type[BaseScreen]) -> dict[str, list[tuple[str, str]]]:
    """A screen's keys under their headings, its own first."""
    sections: dict[str, list[tuple[str, str]]] = {}
    taken: set[str] = set()
    for owner in (*screen.__mro__, VirtualList):
        if issubclass(owner, DOMNode) and owner.__module__.startswith("hardwon_tui"):
            keys = [(key, does) for key, does in keys_of(owner) if key not in taken]
            taken.update(key for key, _ in keys)
            sections.setdefault(_SHARED.get(owner.__name__, screen.NAME.title()), []).extend(keys)
    return sections


def bindings_of(screen: type[BaseScreen]) -> dict[str, Binding]:
    """What each key does on a screen, whatever has the focus."""
    return {
        key: binding
        for owner in (VirtualList, *reversed(screen.__mro__))
        for binding in vars(owner).get("BINDINGS", ())
        if isinstance(binding, Binding) and binding.tooltip
        for key in binding.key.split(",")
    }


def first_keys(screen: BaseScreen) -> list[tuple[str, str]]:
    """The ten keys that matter: the first of the screen's footer, and those for getting around."""
    bound = bindings_of(type(screen))
    own = [key for key in screen.FOOTER if key in bound]
    own.sort(key=lambda key: not screen.check_action(bound[key].action, ()))
    keys = list(dict.fromkeys((*own[:6], "tab", "escape", "u", "colon", "q")))[:9]
    return [*((format_key(key), bound[key].tooltip) for key in keys), ("1 to 5", "Go to another screen")]


def help_for(screen: BaseScreen) -> Reader:
    def rows(keys: list[tuple[str, str]]) -> list[Block]:
        return [Row(Content.styled(key, KEY), plain(does), 12) for key, does in keys]

    blocks = [Heading("THE TEN KEYS THAT MATTER", "all the others are below"), *rows(first_keys(screen))]
    blocks += [BLANK, plain(screen.ABOUT)]
    for title, keys in key_sections(type(screen)).items():
        blocks += [Heading(title.upper()), *rows(keys)] if keys else []
    return Reader(f"Help: {screen.NAME.title()}", blocks)


async def palette(screen: BaseScreen) -> None:
    """Offer every action that applies now, with its key, and run the one chosen."""
    app, focused = screen.app, screen.focused
    if focused and focused.check_consume_key("a", "a"):
        screen.set_focus(None)  # An input hides the keys that it would take as text.
    active = {
        found.binding.tooltip: found
        for found in reversed(screen.active_bindings.values())
        if found.enabled
        and found.binding.action != "palette"
        and (found.binding.show or found.node is screen)
    }
    screen.set_focus(focused)
    options = {
        (active[does].binding.action, active[does].node): Option(does, Content.styled(key, KEY))
        for keys in key_sections(type(screen)).values()
        for key, does in keys
        if does in active
    }
    if chosen := await app.push_screen_wait(Picker("Commands", options)):
        await app.run_action(*chosen)


async def show_faults(app: BaseApp) -> None:
    faults = await in_thread(app.memory.faults)
    app.faults_seen_at = time.time()
    app.show_badge("faults", 0)
    intro = "A hook that fails says nothing to the agent, and leaves the cause here. `hardwon doctor` checks more."
    rows: list[Block] = [
        Row(moment(when), plain(f"{where}: ", "bold") + plain(cause), 18) for when, where, cause in faults
    ]
    await app.push_screen_wait(Reader("Faults", [plain(intro, MUTED), BLANK, *(rows or [plain("None.")])]))


async def choose_theme(app: BaseApp) -> None:
    """Each theme shows as the cursor passes it. The one chosen is kept for every project."""
    before = app.theme
    themes = sorted(app.available_themes.values(), key=lambda t: (not t.name.startswith("hardwon"), t.name))
    # ANSI colours cannot be blended, and the cursor and the muted text are blends.
    options = {t.name: Option(t.name, "dark" if t.dark else "light") for t in themes if not t.ansi}
    chosen = await app.push_screen_wait(
        Picker("Theme", options, before, lambda name: setattr(app, "theme", name))
    )
    app.theme = chosen or before
    if chosen:
        await in_thread(lambda: app.memory.settings.set("theme", chosen, "user"))
