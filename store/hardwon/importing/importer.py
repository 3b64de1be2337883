"""Runs an import: reads each source once, sends each record to its project, and reports on all of it."""

import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from itertools import chain
from pathlib import Path

from hardwon.db.workspace import Workspace
from hardwon.errors import HardwonError
from hardwon.importing import steps
from hardwon.importing.destinations import Destination, Destinations
from hardwon.importing.discovery import Discovered
from hardwon.importing.formats.items import (
    FileRead,
    Incoming,
    Item,
    LeftOut,
    Remark,
    Row,
    Source,
    Total,
    Unreadable,
    expect,
)
from hardwon.importing.merging import Merger
from hardwon.importing.report import SourceTally
from hardwon.importing.restoring import Restorer
from hardwon.importing.retiring import Contents, from_files, resolved, retire_if_missing
from hardwon.model.exchange import OUTCOMES, Found, ImportedItem, ImportReport
from hardwon.model.file_ties import checksum
from hardwon.model.record import Change, Record
from hardwon.project.home import refusing_os_errors
from hardwon.project.places import Places
from hardwon.records.validation import admit
from hardwon.records.writer import Writer
from hardwon.text.redaction import redact
from hardwon.text.safe import well_formed

Routed = tuple[Incoming | Row, Destination]


class Import:
    def __init__(
        self,
        writer: Writer,
        mapped: Sequence[str] = (),
        *,
        dry_run: bool = False,
        elsewhere: bool = True,
        progress: Callable[[int, int], None] = lambda done, total: None,
    ) -> None:
        """Without `elsewhere`, records of other projects are skipped even if those are on this machine."""
        self._writer, self._workspace = writer, writer.workspace
        self._mapped, self._destinations = mapped, Destinations(writer.workspace, mapped)
        self._dry_run, self._elsewhere, self._progress = dry_run, elsewhere, progress
        self._done = self._total = 0
        self._contents = Contents(None)
        self._other_projects: dict[Path, dict[SourceTally, list[Routed]]] = defaultdict(
            lambda: defaultdict(list)
        )

    def run(self, discovered: Discovered) -> ImportReport:
        """One undo for each project. A dry run does the same and rolls it back."""
        if self._mapped:
            Import(self._writer, self._mapped, elsewhere=self._elsewhere)._refuse_unused_mapping(discovered)
        self._contents = Contents(discovered.would_find)
        tallies = [SourceTally(source) for source in discovered.sources]
        self._take(self._writer, {tally: self._routed(tally) for tally in tallies}, tallies)
        for worktree, parts in self._other_projects.items():
            tallies += self._take_into_other_project(worktree, parts)
        outcomes = {outcome: sum(tally.outcomes[outcome] for tally in tallies) for outcome in OUTCOMES}
        return ImportReport(self._dry_run, outcomes, tuple(tally.report() for tally in tallies))

    def survey(self, discovered: Discovered) -> list[Found]:
        """The sources that hold records for this project, without taking the lock."""
        found = []
        for source in discovered.sources:
            records = sum(isinstance(item, Incoming) for item, _ in self._routed(SourceTally(source)))
            found += [Found(source.format, source.path, records)] if records else []
        return found

    def _routed(self, tally: SourceTally) -> Iterator[Routed]:
        """The items for this project. Those for others are set aside, so that one store is locked at a time."""
        source, failed, read_files = resolved(tally.source.path), False, False
        for item in _read(tally.source):
            match item:
                case Unreadable(name, cause):
                    tally.unreadable(name, cause)
                    failed = True
                case LeftOut():
                    tally.leave_out(item)
                case FileRead(file):
                    self._contents.files[resolved(file)], read_files = source, True
                case Remark(text):
                    tally.remarks.append(text)
                case Total(records):
                    self._total = self._done + records
                case _:
                    yield from self._route(tally, item)
        if read_files and not failed:
            self._contents.sources.add(source)

    def _route(self, tally: SourceTally, item: Incoming | Row) -> Iterator[Routed]:
        own = item.project if isinstance(item, Incoming) else ""
        project = well_formed(own or tally.source.project)
        destination = self._destinations.find(project)
        if destination and not self._elsewhere and destination.worktree != self._workspace.worktree:
            destination = None
        if isinstance(item, Incoming):
            if item.place:
                text = redact(well_formed(item.document["text"]).strip())
                self._contents.checksums[self._contents.resolved(item.place.file)].add(checksum(text))
                if destination is None:
                    self._contents.unplaced.update(map(checksum, [text, *item.place.earlier_texts]))
            tally.count_for_project(project, destination.worktree if destination else None)
        if destination and destination.worktree == self._workspace.worktree:
            yield item, destination
        elif destination:
            self._other_projects[destination.worktree][tally].append((item, destination))
        else:
            tally.skip(item, f"It belongs to another project, {project}.", project)

    def _take(
        self, writer: Writer, parts: Mapping[SourceTally, Iterable[Routed]], tallies: list[SourceTally]
    ) -> None:
        """Write one project's items, and retire what has left its file. A deleted file is added to the `tallies`."""
        writes = chain(
            chain.from_iterable(self._writes(writer, tally, routed) for tally, routed in parts.items()),
            self._retirements(writer, tallies),
        )
        run = steps.rehearse if self._dry_run else steps.commit
        run(writer, writes, lambda: self._progress(self._done, self._total))

    def _writes(self, writer: Writer, tally: SourceTally, routed: Iterable[Routed]) -> Iterator[steps.Write]:
        merger, restorer = Merger(writer), Restorer(writer, dry_run=self._dry_run)
        for item, destination in routed:
            if isinstance(item, Row):
                restorer.prepare(item.table)
                yield partial(_take_row, restorer, merger, tally, item)
                continue
            self._done += 1
            try:
                admitted = self._admitted(item, destination, tally.source)
            except HardwonError as error:
                tally.unreadable(item.name, error)
            else:
                yield partial(_take_record, merger, tally, item, *admitted)

    def _retirements(self, writer: Writer, tallies: list[SourceTally]) -> Iterator[steps.Write]:
        by_path = {resolved(tally.source.path): tally for tally in tallies}

        def retire(record_id: str) -> None:
            for source, item in retire_if_missing(writer, self._contents, record_id):
                if source not in by_path:
                    by_path[source] = SourceTally(Source("deleted", source, lambda _: ()))
                    tallies.append(by_path[source])
                by_path[source].count(item)

        for record_id in from_files(writer.workspace, self._contents):
            yield partial(retire, record_id)

    def _take_into_other_project(
        self, worktree: Path, parts: Mapping[SourceTally, list[Routed]]
    ) -> list[SourceTally]:
        """Returns the tallies of its deleted files. This project has committed, so a refusal is only reported."""
        trials = {tally: SourceTally(tally.source) for tally in parts}
        with_deleted = list(trials.values())
        try:
            with self._opened(worktree) as writer:
                self._take(writer, {trials[tally]: routed for tally, routed in parts.items()}, with_deleted)
        except HardwonError as error:
            for tally, routed in parts.items():
                for item, _ in routed:
                    tally.skip(item, str(error))
            return []
        for tally, trial in trials.items():
            tally.add(trial)
        return with_deleted[len(trials) :]

    def _admitted(
        self, item: Incoming, destination: Destination, source: Source
    ) -> tuple[Record, list[Record] | None]:
        worktree, now = destination.worktree, self._workspace.clock()
        record = admit(item.document, worktree)
        created = record.created_at or record.updated_at or now
        record = record._replace(created_at=created, updated_at=record.updated_at or created)
        if item.history is not None:
            history = [admit(expect(dict, past, "each revision"), worktree) for past in item.history]
            if [(past.id, past.revision) for past in history] != [
                (record.id, revision) for revision in range(1, min(record.revision, len(history) + 2))
            ]:
                return record._replace(revision=1), []  # Its history was lost on the way.
            return record, history
        roots = [*item.roots, *self._destinations.mapped]
        return record._replace(
            revision=1,
            files=tuple(dict.fromkeys(destination.rebase(path, roots) for path in record.files)),
            origin=record.origin._replace(actor="import", source=well_formed(str(source.path))),
            change=Change(steps.VERB, "import", reason=record.change.reason),
        ), None

    def _refuse_unused_mapping(self, discovered: Discovered) -> None:
        """Read the sources until each mapped name has turned up, before anything is written."""
        tallies = [SourceTally(source) for source in discovered.sources]
        for _ in chain.from_iterable(map(self._routed, tallies)):
            if not self._destinations.unused:
                return
        unplaced_names = {name for tally in tallies for name, into in tally.projects if into is None}
        if unplaced_names and self._destinations.unused:
            raise HardwonError(
                f"No project in the source is called {min(self._destinations.unused)}. "
                f"It has {', '.join(sorted(unplaced_names)[:20])}."
            )

    @contextmanager
    def _opened(self, worktree: Path) -> Iterator[Writer]:
        with ExitStack() as stack:
            ours, home = self._workspace, self._workspace.home
            if self._dry_run and not self._destinations.is_known(worktree):  # Opening it would register it.
                home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            project = Places(home).project_at(worktree)
            theirs = Workspace(home, project, wait=ours.wait, clock=ours.clock, entropy=ours.entropy)
            stack.enter_context(closing(theirs))
            yield self._writer.on(theirs)


def _read(source: Source) -> Iterator[Item]:
    try:
        with refusing_os_errors("read it"):
            yield from source.read(source)
    except HardwonError as error:
        yield Unreadable(source.path.name, str(error))


def _take_record(
    merger: Merger, tally: SourceTally, item: Incoming, record: Record, history: list[Record] | None
) -> None:
    outcome, record_id, reason = merger.merge(record, history, item.place)
    if record.guard != "off" and outcome in ("taken", "updated", "merged"):
        reason = merger.guard_remark(record_id) or reason
    # The report must not bring erased text back to the screen.
    title = record.title if record_id else ""
    tally.count(ImportedItem(outcome, item.name, title, reason, record_id, "", record.status, record.scope))


def _take_row(restorer: Restorer, merger: Merger, tally: SourceTally, row: Row) -> None:
    restorer.holds_erased_text = merger.met_erased_text
    try:
        if restorer.restore(row.table, row.document):
            tally.others[row.table] += 1
    except HardwonError as error:
        tally.unreadable(row.name, error)
