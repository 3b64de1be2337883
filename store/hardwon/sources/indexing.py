"""Bringing the index up to date with the files: on request, or as they change."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from hardwon.db.source_index import FileState, SourceIndex
from hardwon.errors import HardwonError
from hardwon.model.sources import Entry, IndexReport, Problem
from hardwon.sources import files, walk
from hardwon.sources.documents import is_document
from hardwon.sources.entries import extract, may_hold_entries
from hardwon.sources.grammars import language_of
from hardwon.sources.symbols import NoParser
from hardwon.text.safe import well_formed

#: Called before each file with how many are done, how many there are, and its path.
Progress = Callable[[int, int, str], None]
_Parsed = tuple[FileState, Sequence[Entry] | None]

# Files are parsed outside the write lock and committed in batches, so that memory stays flat,
# searches go on meanwhile, and an interrupted run keeps what it did.
_ENTRIES_PER_COMMIT = 4000
_WORTH_COMPACTING = 100
# Past this many, as on a switch of branch, looking at everything is as quick and needs no long command.
_MOST_PATHS = 100


def index_paths(
    index: SourceIndex,
    worktree: Path,
    under: Sequence[str] = (),
    *,
    reindex: bool = False,
    progress: Progress | None = None,
) -> IndexReport:
    """Index what is at or below `under` (default: everything), and drop what is no longer there."""
    paths = sorted(filter(may_hold_entries, walk.list_files(worktree, under)))
    known = index.states()
    wanted = set(paths)
    gone = [p for p in known if p not in wanted and any(walk.is_under(p, place) for place in under or [""])]
    index.update([], gone)
    report = _update(index, worktree, paths, known, reindex, progress)
    if report.indexed >= max(_WORTH_COMPACTING, len(known) // 10):
        index.compact()
    return report._replace(removed=report.removed + sum(bool(known[path].type) for path in gone))


def refresh(index: SourceIndex, worktree: Path, paths: Iterable[str]) -> bool:
    """Read again those of the paths that are indexed and have changed. Returns whether any had."""
    known = index.states(paths)
    report = _update(index, worktree, list(known), known, False, None)
    return bool(report.indexed or report.removed)


def index_files(index: SourceIndex, worktree: Path, paths: Iterable[str]) -> None:
    """Index single files, as when an agent reads them. Git is asked only about those that are new."""
    wanted = {path for path in paths if may_hold_entries(path) and not walk.exclusion(path)}
    known = index.states(wanted)
    new = [path for path in wanted if path not in known and (worktree / path).is_file()]
    allowed = list(walk.list_files(worktree, new)) if new else []
    _update(index, worktree, [*known, *allowed], known, False, None)


def _update(
    index: SourceIndex,
    worktree: Path,
    paths: Sequence[str],
    known: Mapping[str, FileState],
    reindex: bool,
    progress: Progress | None,
) -> IndexReport:
    batch: list[_Parsed] = []
    gone, failures = [], []
    indexed = unchanged = emptied = pending = 0
    for done, path in enumerate(paths):
        if progress:
            progress(done, len(paths), path)
        if "\ufffd" in well_formed(path) and (path != well_formed(path) or not (worktree / path).exists()):
            failures.append(Problem(well_formed(path), "its name is not UTF-8"))
            continue
        old = None if reindex else known.get(path)
        parsed: _Parsed | None = (old, None) if old else None
        if not old or not files.unchanged(os.path.join(worktree, path), old.stamp):
            parsed = _read(worktree, path, old)
        if parsed is None:
            gone += [path] if path in known else []
            continue
        state, entries = parsed
        if state != old:
            batch.append(parsed)
            pending += 1 + len(entries or ())
        if state.type:
            unchanged += entries is None
            indexed += entries is not None
        elif path in known and known[path].type:
            emptied += 1
        if state.problem:
            failures.append(Problem(path, state.problem))
        if pending >= _ENTRIES_PER_COMMIT:
            index.update(batch)
            batch, pending = [], 0
    index.update(batch, gone)
    return IndexReport(indexed, unchanged, len(gone) + emptied, tuple(failures))


def _read(worktree: Path, path: str, old: FileState | None) -> _Parsed | None:
    """The file's state and its entries, which are None if its content is as before. None if it is gone."""
    target = files.inside(worktree, path)
    try:
        # Taken before reading, so that a write in between shows as a change next time.
        stamp = files.stamp(os.stat(worktree / path))
    except OSError:
        return None
    digest = ""
    try:
        if target is None:
            raise HardwonError("a link that leads out of the project")
        if target != worktree / path:
            return FileState(path, stamp, ""), ()  # What a link leads to is indexed under its own name.
        data = files.read_bytes(target)
        digest = files.digest(data)
        if old and old.digest == digest:
            return old._replace(stamp=stamp), None
        type_, title, problem, entries = extract(path, data)
    except NoParser as error:  # Left unstamped, so that it is read again once there is one.
        return FileState(path, "", "", problem=str(error)), ()
    except HardwonError as error:
        expected = is_document(path) or language_of(path)
        return FileState(path, stamp, digest, problem=str(error) if expected else ""), ()
    return FileState(path, stamp, digest, type_, title, problem), entries


def changes(worktree: Path, stop: threading.Event) -> Iterator[list[str]]:
    """Batches of worktree-relative paths to look at again, until `stop` is set. `[""]` means everything.

    The first batch is everything, and comes once the watch is in place, so that no change falls between.
    An empty batch comes twice a second while nothing happens.
    """
    import watchfiles

    def relative(path: str) -> str:
        return Path(os.path.relpath(path, worktree)).as_posix()

    def matters(_: watchfiles.Change, path: str) -> bool:
        return not walk.exclusion(relative(path).replace(".gitignore", "gitignore"))

    batches = watchfiles.watch(
        worktree,
        watch_filter=matters,
        stop_event=stop,
        debounce=500,
        rust_timeout=500,
        yield_on_timeout=True,
        ignore_permission_denied=True,
    )
    try:
        for number, batch in enumerate(batches):
            paths = sorted({relative(path) for _, path in batch})
            sweeping = len(paths) > _MOST_PATHS or any(path.endswith(".gitignore") for path in paths)
            yield [""] if number == 0 or sweeping else paths
    except (OSError, RuntimeError) as error:
        raise HardwonError(f"Cannot watch {worktree}: {error}.") from error
