"""Search the repository's documents and symbols together with the records."""

from functools import partial
from pathlib import Path
from typing import ClassVar, NamedTuple

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.content import Content
from textual.widgets import Input

from hardwon.errors import HardwonError
from hardwon.model.record import Record
from hardwon.model.sources import Entry, IndexReport, IndexTotals, SourceHit
from hardwon.text.phrases import counted
from hardwon.text.terms import terms
from hardwon_tui.calls import call, flow, in_thread, start, with_progress
from hardwon_tui.dialogs.common import Option, Picker, Reader
from hardwon_tui.places import Place
from hardwon_tui.screens.main_screen import MainScreen
from hardwon_tui.widgets.panes import Pane, SearchBox
from hardwon_tui.widgets.record_view import record_blocks, record_label, record_row
from hardwon_tui.widgets.sheet import Block, Sheet
from hardwon_tui.widgets.source_view import link_blocks, preview_blocks, source_row
from hardwon_tui.widgets.text import MUTED, dotted, line, plain
from hardwon_tui.widgets.virtual_list import VirtualList

Found = SourceHit | Record
_TYPES = {"all": "Everything", "doc": "Documents", "symbol": "Symbols", "record": "Records"}
_HITS, _LISTED, _RECORDS_AMONG_ALL = 60, 1000, 5


class _Search(NamedTuple):
    query: str = ""
    type: str = "all"
    #: The row to put the cursor on.
    key: str = ""
    #: An entry that a link led to. It is listed even if the query misses it.
    target: Entry | None = None


class SourcesScreen(MainScreen):
    NAME = "sources"
    ABOUT = (
        "The project's documents and symbols, and the records that cite them. "
        "Narrow a search with path:docs/, kind:class or status:deprecated."
    )
    FOOTER = ("slash", "o", "E", "f", "y", "U")
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("E", "edit", "editor", tooltip="Open the file at this line in $VISUAL or $EDITOR"),
        Binding("e", "edit", "edit"),
        Binding("f", "filter", "filter", tooltip="Show only documents, symbols or records"),
        Binding("y", "copy", "copy", tooltip="Copy the citation"),
        Binding(
            "U", "index(True)", "update index", tooltip="Update the index, and list the files that failed"
        ),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._search = _Search()
        self._earlier: list[_Search] = []
        self._terms: frozenset[str] = frozenset()
        self._indexing = False
        self.box = SearchBox("/ search documents, symbols and records")
        self.rows: VirtualList[str, Found] = VirtualList(self._draw, row_height=2)
        self.preview, self.links = Sheet(), Sheet()

    def compose_panes(self) -> ComposeResult:
        yield Pane(self.box, self.rows, title="Sources", id="found")
        with Vertical(id="detail"):
            yield Pane(self.preview, id="preview")
            yield Pane(self.links, title="Links", id="links")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action not in ("edit", "copy", "open_link") or bool(self.rows.keys)

    def on_screen_resume(self) -> None:
        self.action_index(False)

    def reload(self) -> None:
        self._find(self._search, keep_cursor=True)

    def reveal(self, place: Place) -> None:
        """List the file that holds the place, with the cursor on it."""

        def locate() -> list[Entry]:
            if not place.record:
                return self.memory.sources.at(place.path)
            record = self.memory.get(place.record)
            return self.memory.sources.cited_by(record, path=place.path, symbol=place.symbol)

        def arrive(entries: list[Entry]) -> None:
            if not entries:
                self.app.announce(f"{place.symbol or place.path} was not found in this worktree.")
                self._go(_Search(place.symbol or Path(place.path).stem))
                return
            self._go(_Search(f'path:"{entries[0].path}"', key=_key(entries[0]), target=entries[0]))
            # The first layout hides the other panes, and a widget that is being hidden gives up the focus.
            self.call_after_refresh(self.focus_pane, self.preview if self.one_pane else self.rows)

        # From another screen, `escape` goes back there; from this one, to the search before.
        self._earlier = (
            [] if place.record else [*self._earlier, self._search._replace(key=self.rows.current or "")]
        )
        call(self, locate, arrive, group="reveal")

    def step_back(self) -> bool:
        if self._earlier:
            self._go(self._earlier.pop())
        elif self._search.target is None and self._search[:2] != _Search()[:2]:
            self._go(_Search())
        else:
            return False
        return True

    def _go(self, search: _Search) -> None:
        with self.box.prevent(Input.Changed):
            self.box.value = search.query
        self._find(search)

    @on(Input.Changed)
    def search_as_typed(self, event: Input.Changed) -> None:
        self._find(_Search(event.value, self._search.type))

    def _find(self, search: _Search, *, keep_cursor: bool = False) -> None:
        self._search = search
        sources = self.memory.sources

        def find() -> tuple[str, list[Found]]:
            words, where = sources.for_records(search.query)
            found: list[Found] = []
            if search.type == "record" or (search.type == "all" and words.strip()):
                limit = _HITS if search.type == "record" else _RECORDS_AMONG_ALL
                found += [hit.record for hit in self.memory.search(words, limit, where=where, log=False)]
            if search.type != "record":
                limit = _HITS if words.strip() else _LISTED
                found += sources.search(search.query, type=search.type, limit=limit, typing=True).hits
            return words, found

        call(self, find, lambda answer: self._show(*answer, keep_cursor), group="search")

    def _show(self, words: str, found: list[Found], keep_cursor: bool) -> None:
        search, before = self._search, self.rows.current
        rows = {_key(item.entry) if isinstance(item, SourceHit) else item.id: item for item in found}
        if search.target and not any(key.startswith(f"{search.target.path}\0") for key in rows):
            rows[_key(search.target)] = SourceHit(search.target, 1.0, search.target.line, "")
        self._terms = frozenset(terms(words))
        self.rows.show(list(rows), rows, empty=self._why_empty(), keep_cursor=keep_cursor)
        if search.key:
            self.rows.select(search.key)
            self._search = search._replace(key="")
        title = "Sources" if search.type == "all" else f"Sources: {_TYPES[search.type].lower()}"
        cut = len(rows) >= (_HITS if words.strip() else _LISTED)
        self.query_one("#found", Pane).label(title, f"{len(rows):,}{'+' if cut else ''}" if rows else "")
        if self.rows.current == before:
            self._show_detail(keep_scroll=keep_cursor)

    def _why_empty(self) -> Content:
        if self._indexing:
            return plain("Indexing…", MUTED)
        if self._search.query.strip() or self._search.type != "all":
            return plain("Nothing matches. Press f to choose what is searched, or esc to clear.", MUTED)
        if self.memory.sources.too_wide:
            return plain("A home or root folder is not indexed. Start Hardwon in a project.", MUTED)
        return plain("This project has no documents or code that Hardwon can read.", MUTED)

    def _draw(self, found: Found, width: int) -> Content:
        if isinstance(found, SourceHit):
            return source_row(found, width, self._terms)
        return (
            record_row(found, width, self._terms)
            + "\n"
            + dotted(*(line(p, MUTED) for p in ("record", *found.files)))
        )

    @on(VirtualList.Highlighted)
    def follow_cursor(self) -> None:
        self._show_detail()

    def _show_detail(self, *, keep_scroll: bool = False) -> None:
        found, wanted, sources = self.rows.value, self._terms, self.memory.sources

        def read() -> tuple[Content | str, list[Block], list[Block]]:
            if found is None:
                return "", [], []
            if isinstance(found, Record):
                return (
                    record_label(found),
                    record_blocks(found, wanted),
                    link_blocks(sources.cited_by(found), ()),
                )
            entries, record_ids = sources.links(found.entry)
            try:
                lines = preview_blocks(found, sources.preview(found.entry, found.line), wanted)
            except HardwonError as error:
                lines = [plain(str(error), MUTED)]
            return found.citation, lines, link_blocks(entries, self.memory.get_many(record_ids))

        def show(detail: tuple[Content | str, list[Block], list[Block]]) -> None:
            self.query_one("#preview", Pane).label(detail[0])
            self.preview.show(detail[1], keep_scroll=keep_scroll)
            self.links.show(detail[2], keep_scroll=keep_scroll)

        call(self, read, show, group="detail")

    @on(VirtualList.Chosen)
    def open_row(self) -> None:
        if isinstance(self.rows.value, Record):
            self.app.go(Place("records", self.rows.value.id))
        else:
            self.focus_pane(self.preview)

    def action_filter(self) -> None:
        async def choose() -> None:
            options = {name: Option(label) for name, label in _TYPES.items()}
            if chosen := await self.app.push_screen_wait(Picker("Show", options, self._search.type)):
                self._find(_Search(self._search.query, chosen))

        flow(self, choose)

    def action_copy(self) -> None:
        if found := self.rows.value:
            text = found.citation if isinstance(found, SourceHit) else found.id
            self.app.copy_to_clipboard(text)
            self.app.announce(f"Sent {text} to the clipboard.")

    def action_edit(self) -> None:
        found = self.rows.value
        if not isinstance(found, SourceHit) or found.entry.page:
            self.app.announce("Only a text file can be opened in the editor.")
            return

        async def edit() -> None:
            from hardwon_tui.editor import open_file

            open_file(self.app, self.memory.sources.worktree / found.entry.path, found.line)
            self.action_index(False)

        flow(self, edit)

    def action_index(self, asked: bool) -> None:
        if not self._indexing and (asked or not self.memory.sources.too_wide):
            self._indexing = True
            start(self, partial(self._index, asked), "index")

    def _show_progress(self, done: int, total: int) -> None:
        self.query_one("#found", Pane).label(note=f"indexing {done:,} of {total:,} files")

    async def _index(self, asked: bool) -> None:
        sources = self.memory.sources
        try:
            report = await with_progress(
                lambda advance: sources.index(
                    summarise=asked, progress=lambda done, of, _: advance(done, of)
                ),
                self._show_progress,
            )
            totals = await in_thread(sources.totals)
        except HardwonError as error:
            report, totals, asked = IndexReport(notes=(str(error),)), IndexTotals(), False
        self._indexing = False
        failed = f" · {totals.failures:,} failed" if totals.failures else ""
        self.show_status(
            f"{counted(totals.documents, 'document')} · {counted(totals.symbols, 'symbol')}{failed}"
        )
        self.reload()
        if asked and report.failures:
            failures: list[Block] = [plain(failure.describe()) for failure in report.failures]
            self.app.push_screen(Reader(report.describe(), failures))
        if told := [report.describe()] * (asked and not report.failures) + list(report.notes):
            self.app.announce(" ".join(told))


def _key(entry: Entry) -> str:
    return f"{entry.path}\0{entry.page}\0{entry.line}\0{entry.title}\0{entry.text[:40]}"
