"""`memory.sources`: the documents and symbols of the worktree that the memory was opened in."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from hardwon.db.workspace import Workspace
from hardwon.errors import HardwonError, StoreDamaged
from hardwon.model.record import RECALLABLE, Filter, Record
from hardwon.model.sources import (
    SOURCE_TYPES,
    ArchitectureReport,
    DocsReport,
    Drift,
    Entry,
    Excerpt,
    IndexReport,
    IndexTotals,
    Links,
    Preview,
    Proposal,
    SourceHit,
    SourceSearch,
)
from hardwon.project import faults
from hardwon.project.identity import is_too_wide
from hardwon.sources import enrichment, excerpts, files, indexing, links, search, walk
from hardwon.sources.docs_check import check_documents
from hardwon.sources.entries import may_hold_entries
from hardwon.sources.index_home import IndexHome
from hardwon.sources.indexing import Progress
from hardwon.sources.proposals import propose
from hardwon.sources.staleness import drift
from hardwon.text.paths import cite
from hardwon.text.redaction import redact
from hardwon.text.safe import printable

_MOST_REFRESHES = 5
_TRACING_SECONDS = 2.0
_REBUILT = "The index was damaged, and was built again from the files."


class _Stopped(Exception):
    """The watch ended in the middle of a long run."""


class Repository:
    """Paths may be absolute or relative to the worktree; none may lead out of it."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.worktree = Path(os.path.realpath(workspace.worktree))

    @property
    def _home(self) -> IndexHome:
        return self._workspace.keep(IndexHome)

    @property
    def too_wide(self) -> bool:
        """Whether the worktree is a home or root folder, which is never indexed as a whole."""
        return is_too_wide(self.worktree)

    def has_files(self) -> bool:
        """Whether any file of the worktree may be a document or code."""
        return any(map(may_hold_entries, walk.list_files(self.worktree)))

    def index(
        self,
        path: str | Path = "",
        *,
        reindex: bool = False,
        summarise: bool = True,
        progress: Progress | None = None,
    ) -> IndexReport:
        """Bring a folder or one file (default: the whole worktree) up to date.

        A file that cannot be read is listed in the report and does not stop the run.
        """
        report = self._index([self._indexable(path)], reindex, progress)
        if summarise and self._workspace.settings.llm_summaries:
            notes = enrichment.summarise(self._home.index, self._workspace.settings, progress)
            report = report._replace(notes=report.notes + notes)
        return report

    def notice(self, paths: Iterable[str]) -> None:
        """Index files that an agent read or edited, if the settings allow it. Never raises."""
        with faults.noting("indexing on read", self._workspace.home):
            if self._workspace.settings.index_on_read and not self.too_wide:
                self._index_files(paths)

    def search(
        self, query: str, *, type: str = "all", limit: int = 8, deprecated: bool = False, typing: bool = False
    ) -> SourceSearch:
        """Passages and symbols, each checked against its file first. An empty query lists them.

        The query may hold `status:`, `kind:` and `path:` filters. While a person is `typing`, the last
        word may be unfinished, a filter may be too, no language model is asked, and nothing is logged.
        """
        if type not in SOURCE_TYPES:
            raise HardwonError(f"There is no source type {type!r}. Use one of: {', '.join(SOURCE_TYPES)}.")
        if limit < 1:
            raise HardwonError("The limit must be at least 1.")
        text, only = search.split_query(query, deprecated=deprecated)
        if type != "all" and not typing:  # Beside records, a filter may be meant for those.
            search.check_filter(only)
        settings = self._workspace.settings
        expanding = settings.llm_expansion and text and not typing
        others, notes = enrichment.expand(settings, text) if expanding else ([], ())
        types = ("doc", "symbol") if type == "all" else (type,)

        def fresh_hits() -> list[SourceHit]:
            index = self._home.index
            for _ in range(_MOST_REFRESHES):
                hits = search.find(index, [text, *others], types, only, limit, typing=typing)
                if not indexing.refresh(index, self.worktree, {hit.entry.path for hit in hits}):
                    return hits
            self._index([""] if not self.too_wide else list(index.states()))  # Much has changed.
            return search.find(index, [text, *others], types, only, limit, typing=typing)

        try:
            hits = fresh_hits()
        except StoreDamaged:
            self._home.discard_index()
            self._index([] if self.too_wide else [""])
            hits, notes = fresh_hits(), (*notes, _REBUILT)
        if self._home.index.finished_at() is None:
            notes += ("The project was never indexed as a whole: run `hardwon index`, or call index_repo.",)
        if not typing:
            logged = redact(printable(query[:2000])) if settings.log_prompts else ""
            self._workspace.log("source-search", text=logged, detail={"hits": [hit.citation for hit in hits]})
        return SourceSearch(tuple(hits), notes)

    def for_records(self, query: str, where: Filter = RECALLABLE) -> tuple[str, Filter]:
        """A query's words, and `where` narrowed by its filters: what `Memory.search` takes."""
        text, narrowed = search.for_records(query, where)
        # A lone `kind:decision` is a filter whatever the records say.
        doubtful = text != query and (text or narrowed.file != where.file)
        return (query, where) if doubtful and search.is_quoted(self._workspace, query) else (text, narrowed)

    def links(self, entry: Entry, limit: int = 20) -> Links:
        """The symbols that a passage names or the passages that name a symbol, and the records citing it."""
        find = links.symbols_named_in if entry.type == "doc" else links.passages_naming
        records = links.records_citing(self._workspace.local, entry, limit)
        entries = self._fresh(lambda: find(self._home.index, entry, limit))
        return Links(tuple(entries), tuple(record.id for record in records))

    def drift(self, record: Record) -> tuple[Drift, ...]:
        """What moved, went or changed in this worktree among the files and symbols that a record cites."""
        return drift(self.worktree, record.anchors, seconds=_TRACING_SECONDS)

    def cited_by(self, record: Record, *, path: str = "", symbol: str = "") -> list[Entry]:
        """What a record's files and symbols, or the one given, lead to now. Its files are indexed first."""
        anchors = {cited: anchor for cited, anchor in record.anchors.items() if path in ("", cited)}
        moved = [
            found.moved_to
            for found in drift(self.worktree, anchors, seconds=_TRACING_SECONDS)
            if found.moved_to
        ]
        cited = [*([path] if path else record.files), *moved]
        self._index_files([*cited, *anchors])
        record = record._replace(
            files=tuple(cited), symbols=(symbol,) if symbol else () if path else record.symbols
        )
        entries = self._fresh(lambda: links.cited_by(self._home.index, record))
        if symbol:
            return [entry for entry in entries if links.cites(record, entry) and entry.type == "symbol"]
        # A cited file with nothing to index, such as a configuration file, can still be looked at.
        others = {place for place in map(self._relative, cited) if place} - {entry.path for entry in entries}
        showable = (p for p in sorted(others) if (self.worktree / p).is_file() and not walk.is_secret(p))
        return [*entries, *(Entry("doc", place, 1, 1, place, "file", "") for place in showable)]

    def at(self, citation: str) -> list[Entry]:
        """The entries that hold a citation's line or page, the innermost first."""
        path, line, page = excerpts.split_citation(citation)
        entries = self._fresh(lambda: self._home.index.in_file(path))
        holding = [e for e in entries if e.page == page and (page or e.line <= line <= e.end_line)]
        return (holding if page else holding[::-1]) or entries[:1]

    def read(self, path: str, heading: str = "", *, max_chars: int = 8000, offset: int = 0) -> Excerpt:
        """A document, or one section of it. `path` may be a citation, which picks the section."""
        if max_chars < 1 or offset < 0:
            raise HardwonError("Ask for at least 1 character, from an offset of 0 or more.")
        path, line, page = excerpts.split_citation(path.strip())
        return excerpts.read_excerpt(
            self.worktree,
            self._existing(path),
            heading=heading,
            line=line,
            page=page,
            max_chars=max_chars,
            offset=offset,
        )

    def preview(self, entry: Entry, line: int | None = None) -> Preview:
        return excerpts.preview(self.worktree, entry, line or entry.line)

    def totals(self) -> IndexTotals:
        try:
            totals = self._home.index.totals()
        except StoreDamaged as error:
            faults.note("reading the source index", error, self._workspace.home)
            self._home.discard_index()
            totals = IndexTotals()
        return totals._replace(watched=bool(self._home.watched))

    def watch(self, stop: threading.Event, path: str | Path = "") -> Iterator[IndexReport]:
        """Index, then index each change until `stop` is set, giving a report for each round."""
        place = self._indexable(path)
        return self._watch(stop, lambda: [place])

    def set_watch(self, watched: bool, path: str | Path = "") -> None:
        """Remember whether resident processes keep a place fresh, starting with this one."""
        if watched:
            self._home.remember_watch([*self._home.watched, self._indexable(path)])
            self.resume_watch()
        else:
            place = self._existing(path)
            self._home.remember_watch([kept for kept in self._home.watched if not walk.is_under(kept, place)])

    def resume_watch(self) -> None:
        """Run the remembered watch, if there is one, in the background until the memory is closed."""
        home = self._home

        def run(stop: threading.Event) -> None:
            with faults.noting("watching the sources", self._workspace.home):
                for _ in self._watch(stop, lambda: home.watched):
                    pass

        if home.watched:
            home.start_watcher(run)

    def check_docs(self) -> DocsReport:
        self._indexable("")
        return check_documents(self.worktree)

    def check_architecture(
        self, folders: Sequence[str | Path] = (), rules: Path | None = None
    ) -> ArchitectureReport:
        from hardwon.sources.architecture import check_architecture

        return check_architecture(self.worktree, [self._existing(folder) for folder in folders], rules)

    def propose(
        self, title: str, *, target: str = "", summary: str = "", details: str = "", write: bool = False
    ) -> Proposal:
        """Draft a proposal for the documents, and with `write` create it as a new file."""
        settings = self._workspace.settings
        return propose(
            self.worktree,
            title,
            target=target,
            summary=summary,
            details=details,
            write=write,
            folder=settings.proposals_folder,
            protected=settings.protected_paths,
        )

    def _relative(self, path: str | Path) -> str | None:
        target = files.inside(self.worktree, cite(str(path) or ".", self.worktree))
        return "/".join(target.relative_to(self.worktree).parts) if target else None

    def _existing(self, path: str | Path) -> str:
        place = self._relative(path)
        if place is None:
            raise HardwonError(f"{path} is outside the project at {self.worktree}.")
        if not os.path.exists(self.worktree / place):
            raise HardwonError(f"There is no {path} in {self.worktree}.")
        return place

    def _indexable(self, path: str | Path) -> str:
        place = self._existing(path)
        target = self.worktree / place
        if is_too_wide(target):
            raise HardwonError(
                f"{target} is a home, root or temporary folder. Name a project's folder instead."
            )
        if target.is_dir():
            reason = walk.folder_exclusion(place.split("/"))
        else:
            reason = (
                walk.exclusion(place)
                or (not may_hold_entries(place) and "neither a document nor code that Hardwon can parse")
                or None
            )
        if place and not reason and next(walk.list_files(self.worktree, [place]), None) is None:
            reason = "empty, or ignored by .gitignore" if target.is_dir() else "ignored by .gitignore"
        if reason:
            raise HardwonError(f"Cannot index {place}: it is {reason}.")
        return place

    def _index(
        self, places: Sequence[str], reindex: bool = False, progress: Progress | None = None
    ) -> IndexReport:
        index, whole = self._home.index, "" in places
        if not places:
            return IndexReport()
        try:
            report = indexing.index_paths(
                index, self.worktree, () if whole else places, reindex=reindex, progress=progress
            )
        except StoreDamaged:
            self._home.discard_index()
            report = indexing.index_paths(index, self.worktree, () if whole else places, progress=progress)
            report = report._replace(notes=(_REBUILT,))
        if whole:
            index.finish_run(self._workspace.clock())
        return report

    def _index_files(self, paths: Iterable[str]) -> None:
        indexing.index_files(self._home.index, self.worktree, filter(None, map(self._relative, paths)))

    def _fresh(self, find: Callable[[], list[Entry]]) -> list[Entry]:
        for _ in range(_MOST_REFRESHES):
            entries = find()
            if not indexing.refresh(self._home.index, self.worktree, {entry.path for entry in entries}):
                break
        return entries

    def _watch(self, stop: threading.Event, places: Callable[[], list[str]]) -> Iterator[IndexReport]:
        def check_stop(*_: object) -> None:
            if stop.is_set():
                raise _Stopped

        with suppress(_Stopped):
            for changed in indexing.changes(self.worktree, stop):
                if not (watched := places()):
                    return
                if self._workspace.project.is_off:
                    continue
                # Of a change and a watched place that overlap, the deeper is the part to look at.
                pairs = [sorted((path, place), key=len) for path in changed for place in watched]
                if overlap := [deeper for outer, deeper in pairs if walk.is_under(deeper, outer)]:
                    yield self._index(overlap, progress=check_stop)
