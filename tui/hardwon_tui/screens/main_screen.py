"""What the five main screens share: tabs, keys, panes, live refresh, undo."""

from typing import ClassVar

from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.widget import Widget
from textual.widgets import Static

from hardwon_tui.base import BaseScreen, Stamp
from hardwon_tui.calls import call, flow
from hardwon_tui.dialogs.common import Option, Picker
from hardwon_tui.places import SCREENS, Place
from hardwon_tui.screens import menus
from hardwon_tui.widgets.bars import KeyBar, TabBar
from hardwon_tui.widgets.panes import Pane, SearchBox
from hardwon_tui.widgets.sheet import Sheet
from hardwon_tui.widgets.text import hint, plain
from hardwon_tui.widgets.virtual_list import VirtualList

#: Under this many columns, one pane shows at a time.
WIDE = 100
_VISITING = hint("esc", "goes back to the list of all projects")
_OFF = "Memory is off in this project: agents store and hear nothing. Z resumes."


class MainScreen(BaseScreen):
    """A subclass gives `compose_panes` and `reload`, and may give `reveal` and `step_back`.

    A binding's description is its word in the footer, and its tooltip is its line in help and the palette.
    """

    BINDINGS: ClassVar[list[BindingType]] = [
        *(
            Binding(str(number), f"tab('{name}')", name, tooltip=f"Go to {name.title()}")
            for number, name in enumerate(SCREENS, 1)
        ),
        Binding("slash", "search", "search", tooltip="Search"),
        Binding("tab", "next_stop(1)", "next pane", tooltip="Next pane"),
        Binding("shift+tab", "next_stop(-1)", "previous pane", tooltip="Previous pane"),
        Binding("z", "zoom", "zoom", tooltip="Zoom the pane in or out"),
        Binding("o", "open_link", "open link", tooltip="Open a linked record, recall, file or tag"),
        Binding("escape", "back", "back", tooltip="Go back"),
        Binding("u", "undo", "undo", tooltip="Undo the last change"),
        Binding("ctrl+r", "redo", "redo", tooltip="Redo what was undone"),
        Binding("t", "playground", "try", tooltip="Playground: try a prompt and move the weights"),
        Binding("comma", "settings", "settings", tooltip="Edit the settings"),
        Binding(
            "I", "exchange('import_records')", "import", tooltip="Import from another store or an export"
        ),
        Binding("ctrl+x", "exchange('export_records')", "export", tooltip="Export to a file"),
        Binding("ctrl+g", "exchange('show_shared')", "shared", tooltip="List what is shared through git"),
        Binding("T", "exchange('trust')", "trust", tooltip="Trust this repository's shared records, or stop"),
        Binding(
            "exclamation_mark", "faults", "faults", tooltip="Faults that hooks kept out of an agent's way"
        ),
        Binding("p", "projects('switch_project')", "project", tooltip="Switch project"),
        Binding("ctrl+f", "projects('all_projects')", "everywhere", tooltip="Search and review all projects"),
        Binding("Z", "projects('turn')", "off", tooltip="Turn memory off in this project, or on"),
        Binding("ctrl+t", "choose_theme", "theme", tooltip="Change the theme"),
        Binding("colon,ctrl+p", "palette", "commands", tooltip="Open the command palette"),
        Binding("question_mark,f1", "help", "help", tooltip="Show help"),
        Binding("q", "app.quit", "quit", tooltip="Quit"),
    ]
    AUTO_FOCUS = ""
    #: The keys for the footer, most useful first.
    FOOTER: ClassVar[tuple[str, ...]] = ("slash", "u")

    def __init__(self) -> None:
        super().__init__()
        self.zoomed = False
        self._status = ""
        self._pane: Pane | None = None
        self._stamp: Stamp | None = None

    def compose_panes(self) -> ComposeResult:
        """`Pane`s, side by side, or in containers of any shape."""
        raise NotImplementedError

    def reload(self) -> None:
        """Read the store again and keep the cursor. Called when first shown and after any process's change."""

    def step_back(self) -> bool:
        """Let `escape` drop a search or a filter. False if there was none."""
        return False

    def compose(self) -> ComposeResult:
        yield TabBar(self.NAME)
        with Horizontal(id="panes"):
            yield from self.compose_panes()
        yield Static(id="trouble")
        yield Static(id="caption")
        yield KeyBar(self.FOOTER, ("question_mark", "q"))

    def on_mount(self) -> None:
        if self.focused is None:
            self.focus_pane(self.query(Pane).first())

    def on_screen_resume(self) -> None:
        self.catch_up()

    def catch_up(self) -> None:
        """Reload if anything changed while this screen was not looking."""
        self.show_status(self._status)
        if self._stamp != self.app.stamp:
            self._stamp = self.app.stamp
            self.reload()

    def show_status(self, status: str) -> None:
        """A few words for the header, beside the project's name."""
        self._status = status
        self.query_one(TabBar).show(self.memory.project.name, status, self.app.badges)
        trouble = plain(self.app.trouble and f"✗ {self.app.trouble}")
        caption = _VISITING if self.app.back_to_all_projects else self.app.caption
        caption = plain(_OFF) if self.memory.project.is_off else caption
        for name, content in (("#caption", caption), ("#trouble", trouble)):
            banner = self.query_one(name, Static)
            if banner.display or content:
                banner.update(content)
                banner.display = bool(content)

    @property
    def one_pane(self) -> bool:
        return self.zoomed or self.app.size.width < WIDE

    def focus_pane(self, target: Widget) -> None:
        """Focus a pane, or a widget in one, even if it is out of sight."""
        pane = target if isinstance(target, Pane) else target.query_ancestor(Pane)
        self._pane = pane
        self._arrange_panes()
        self.set_focus(next(iter(pane.stops()), None) if target is pane else target)

    def on_resize(self) -> None:
        self._arrange_panes()

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        if self.focused and (panes := [node for node in self.focused.ancestors if isinstance(node, Pane)]):
            self._pane = panes[0]
            self._arrange_panes()

    def _arrange_panes(self) -> None:
        if self._pane is None:
            return
        path, everything = self._pane.ancestors_with_self, self.query_one("#panes")
        for pane in self.query(Pane):
            for node in pane.ancestors_with_self[: pane.ancestors_with_self.index(everything)]:
                node.set_class(self.one_pane and node in path, "-alone")
                node.set_class(self.one_pane and node not in path, "-away")

    def action_next_stop(self, step: int) -> None:
        panes = [pane for pane in self.query(Pane) if pane.display or pane.has_class("-away")]
        stops = [stop for pane in panes for stop in pane.stops()]
        if self.focused in stops:
            self.focus_pane(stops[(stops.index(self.focused) + step) % len(stops)])
        elif self._pane:
            self.focus_pane(self._pane)

    def action_zoom(self) -> None:
        self.zoomed = not self.zoomed
        self._arrange_panes()

    def action_search(self) -> None:
        if boxes := self.query(SearchBox):
            self.focus_pane(boxes.first())

    def action_back(self) -> None:
        first = self.query(Pane).first()
        marked = [rows for rows in self.query(VirtualList) if rows.marks]
        if self.zoomed:
            self.action_zoom()
        elif self._pane is not first and not self.app.back_to_all_projects:
            self.focus_pane(first)
        elif marked:
            marked[0].set_marks(set())
        elif not self.step_back():
            self.app.go_back()

    def action_tab(self, name: str) -> None:
        self.app.go(Place(name))

    @on(Sheet.Followed)
    def follow_link(self, event: Sheet.Followed) -> None:
        self.app.go(event.place)

    def action_open_link(self) -> None:
        links = {place: text for sheet in self.query(Sheet) for place, text in sheet.links().items()}
        if not links:
            self.app.announce("Nothing here links anywhere.")
            return
        options = {place: Option(text, place.screen.title()) for place, text in links.items()}
        self.app.push_screen(Picker("Open", options), lambda place: self.app.go(place) if place else None)

    def action_undo(self) -> None:
        call(
            self,
            lambda: self.app.undo_stack.undo(self.memory),
            lambda what: self._stepped(f"Undone: {what}. Press ctrl+r to redo."),
        )

    def action_redo(self) -> None:
        call(
            self,
            lambda: self.app.undo_stack.redo(self.memory),
            lambda what: self._stepped(f"Redone: {what}. Press u to undo."),
        )

    def _stepped(self, told: str) -> None:
        self.app.changed()
        self.app.announce(told)

    def action_settings(self) -> None:
        from hardwon_tui.screens.settings import SettingsEditor

        self.app.push_screen(SettingsEditor(self))

    def action_playground(self) -> None:
        from hardwon_tui.screens.playground import Playground

        self.app.push_screen(Playground(self))

    def action_exchange(self, name: str) -> None:
        from hardwon_tui.flows import exchange

        flow(self, lambda: getattr(exchange, name)(self))

    def action_faults(self) -> None:
        flow(self, lambda: menus.show_faults(self.app))

    def action_projects(self, name: str) -> None:
        from hardwon_tui.flows import projects

        app = self.app  # This screen ends when the project changes.
        flow(app, lambda: getattr(projects, name)(app))

    def action_choose_theme(self) -> None:
        flow(self, lambda: menus.choose_theme(self.app))

    def action_palette(self) -> None:
        flow(self.app, lambda: menus.palette(self))

    def action_help(self) -> None:
        self.app.push_screen(menus.help_for(self))
