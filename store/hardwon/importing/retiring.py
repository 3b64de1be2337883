"""Retires the records that were imported from a Markdown file and are no longer in it."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

from hardwon.db.workspace import Workspace
from hardwon.model import file_ties
from hardwon.model.exchange import ImportedItem
from hardwon.model.file_ties import FileTies, checksum
from hardwon.model.project import Project
from hardwon.model.record import FINDING, Change, Record
from hardwon.records.writer import Writer


class Contents:
    """What the Markdown files of one import hold now. Paths have their links resolved."""

    def __init__(self, would_find: Callable[[Path], bool] | None) -> None:
        """`would_find` says whether the import would have read a file, had it existed."""
        self.would_find = would_find
        #: Thousands of records name the same file.
        self.resolved = cache(resolved)
        self.checksums: defaultdict[Path, set[int]] = defaultdict(set)
        #: The files that were read to their end, each with the path of its source.
        self.files: dict[Path, Path] = {}
        #: The sources that were read without a failure.
        self.sources: set[Path] = set()
        #: The checksums of texts whose project was not found. An earlier `--from-project` may have placed them.
        self.unplaced: set[int] = set()


def resolved(path: str | Path) -> Path:
    return Path(os.path.realpath(path))


def tie_name(file: Path, worktree: Path, scope: str) -> str:
    """From the top of the project where it can be, so that the tie holds in every checkout."""
    file, top = resolved(file), resolved(worktree)
    return (file.relative_to(top) if scope == "project" and file.is_relative_to(top) else file).as_posix()


def is_untied_import(record: Record) -> bool:
    """Whether 0.1.0 imported it from Markdown. It kept only the path of the file or the memory folder."""
    source = Path(record.origin.source)
    if record.origin.actor != "import" or record.kind == FINDING or FileTies.of(record):
        return False
    named = source.suffix.lower() in (".md", ".markdown") or source.name in ("memory", "memories")
    return named or (source.is_absolute() and not source.suffix and os.path.isfile(source / "MEMORY.md"))


def was_rewritten(writer: Writer, record: Record) -> bool:
    """Whether its text is not the one that an import last gave it."""
    if (ties := FileTies.of(record)) and ties.files:
        return checksum(record.text) not in ties.files.values()
    imported = [past for past in writer.workspace.history(record) if past.change.verb == "imported"]
    return not imported or imported[-1].text != record.text


def is_retired_by_import(record: Record) -> bool:
    """Whether it was retired for leaving its file, and so may come back with it."""
    ties = FileTies.of(record)
    return (
        record.status == "invalidated"
        and ties is not None
        and ties.made
        and not (ties.files or record.vouched)
    )


def from_files(workspace: Workspace, contents: Contents) -> Iterator[str]:
    """The ids of the live records that may have left their Markdown files. It needs no lock."""
    for store in workspace.stores if contents.files or contents.would_find else ():
        documents = [
            *store.records.with_value("$.origin.actor", "import"),
            *store.records.with_value(file_ties.SOURCE_PATH, file_ties.OTHER),
        ]
        for record in map(store.read, {document.doc_id: document for document in documents}.values()):
            ties = FileTies.of(record)
            if record.live and (
                _left(workspace.project, contents, ties) if ties else is_untied_import(record)
            ):
                yield record.id


def retire_if_missing(
    writer: Writer, contents: Contents, record_id: str
) -> Iterator[tuple[Path, ImportedItem]]:
    """Inside an action, after the import's records. Yields the record's source, and what became of it."""
    if (record := writer.workspace.find(record_id)) and record.live:
        if ties := FileTies.of(record):
            if left := _left(writer.workspace.project, contents, ties):
                name, source = next(iter(left.items()))
                yield source, _untie(writer, record, ties.without(*left), name)
        elif is_untied_import(record):
            yield from _check_untied(writer, contents, record)


def _left(project: Project, contents: Contents, ties: FileTies) -> dict[str, Path]:
    """The files that no longer hold a record's text, each with the path of its source."""
    left = {}
    for name, imported in ties.files.items():
        file = contents.resolved(project.worktree / name)
        if file in contents.files:
            missing = imported not in contents.checksums[file]
        else:  # A file that git ignores, such as CLAUDE.local.md, may be in the main checkout alone.
            missing = _is_deleted(contents, file) and not os.path.lexists(project.root / name)
        if missing:
            left[name] = contents.files.get(file, file)
    return left


def _check_untied(writer: Writer, contents: Contents, record: Record) -> Iterator[tuple[Path, ImportedItem]]:
    """Had its file still held it in this form, the import would have tied it by now."""
    source = resolved(record.origin.source.replace("\0", ""))
    if source not in contents.sources and not os.path.exists(source) and record.scope == "project":
        # The project has moved since, or that was another of its checkouts.
        top = resolved(writer.workspace.worktree)
        moved = (top.joinpath(*source.parts[-depth:]) for depth in (3, 2, 1))
        source = next((path for path in moved if path in contents.sources), source)
    if record.scope == "project" and checksum(record.text) in contents.unplaced:
        return
    if contents.files.get(source, source) in contents.sources or _is_deleted(contents, source):
        yield (
            source,
            _untie(writer, record, FileTies({}, made=True), source.name if source.suffix else "its file"),
        )


def _is_deleted(contents: Contents, file: Path) -> bool:
    """A file that is missing from a place that was searched. One that is only out of reach is not deleted."""
    if os.path.lexists(file) or not (contents.would_find and contents.would_find(file)):
        return False
    return os.access(next(filter(os.path.isdir, file.parents)), os.R_OK | os.X_OK)


def _untie(writer: Writer, record: Record, ties: FileTies, name: str) -> ImportedItem:
    """A record that a person vouched for or anyone rewrote is no longer the file's, and stays."""
    reason = f"It is no longer in {name} in this form."
    orphaned = ties.made and not ties.files
    retire = orphaned and not (record.vouched or was_rewritten(writer, record))
    old = writer.get(record.id)
    new = ties.on(old)._replace(
        revision=old.revision + 1,
        status="invalidated" if retire else old.status,
        change=Change("invalidated" if retire else "imported", "import", reason=reason),
    )
    writer.install(old, new)
    if not retire:
        reason += " It was changed or confirmed here, so it stays." if orphaned else " It has another source."
    return ImportedItem("retired" if retire else "updated", name, old.title, reason, old.id, scope=old.scope)
