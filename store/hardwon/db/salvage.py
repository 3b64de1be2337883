"""Builds a sound file out of what can still be read of a damaged one, and of its backups."""

import json
import os
import re
import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import apsw

from hardwon.db import backups, registry, schema, states
from hardwon.db.history import COLUMNS, HistoryFile, Row
from hardwon.db.store import Store
from hardwon.db.tables import Table
from hardwon.db.trail import Trail
from hardwon.model.audit import AuditEntry
from hardwon.model.history import KINDS
from hardwon.model.record import Record
from hardwon.project.home import delete, make_private, move, require_closed

_SIDES = ("", "-wal", "-shm")
#: In a page, a record's row is its id and then its document.
_ROW = re.compile(rb'\{"id":"(\w+)","kind":')
_MOST_BAD_ROWS_IN_A_ROW = 5000

Document = dict[str, Any]


class _Remains(NamedTuple):
    """What could be read of a file."""

    #: 0 if even that could not.
    version: int
    #: By table and document id.
    rows: dict[str, dict[int, Document]]
    #: The tables of which a part, or all, could not be read.
    broken: set[str]


def rebuild_store(path: Path, scope: str, moved: Callable[[Record], bool]) -> tuple[int, int, Path]:
    """Replace a damaged store. Returns its records, how many came only from a backup, and the original.

    `moved` says whether a record has since gone to another store.
    """
    original, copies = _set_aside(path), backups.existing(path.parent)
    sources = [_read(original)]
    for copy in copies:
        sources.append(_read(copy))
        if not sources[-1].broken:
            break
    revisions: dict[str, dict[int, Record]] = {}
    _collect(revisions, sources[:1], _carved(original))
    in_original = set(revisions)
    _collect(revisions, sources[1:], iter(()))
    # A backup, or a free page, may still hold a record that was erased.
    buried = {row.get("key") for source in sources for row in source.rows[registry.TOMBSTONES].values()}
    kept = {
        record_id: [versions[number] for number in sorted(versions)]
        for record_id, versions in revisions.items()
        if record_id not in buried and not moved(versions[max(versions)])
    }
    with TemporaryDirectory(dir=original.parent) as scratch:
        store = Store(Path(scratch) / path.name, scope)
        with closing(store.database):
            store.database.create()
            with store.transaction():
                # Backups are named by this count, so it must not start again.
                last = max((int(copy.stem) for copy in copies), default=0)
                store.database.rows("UPDATE totals SET changes = ?1, writes = ?1 + 1", (last,))
                for history in kept.values():
                    with store.transaction():
                        for revision in history:
                            store.put(revision)
                for spec in registry.in_file(registry.STORE_FILE):
                    _fill(store.table(spec.name), sources)
                states.mend(store)
            if any(source.version == 1 for source in sources):
                with store.transaction():
                    schema.convert_format_1(store.documents)
                    schema.rebuild_indexes(store.database, keep_vectors=False)
            total = len(store.records)
        _install(store.database.path, path)
    return total, min(len(kept.keys() - in_original), total), original


def rebuild_trail(path: Path) -> tuple[int, Path]:
    """Replace a damaged audit trail. Returns how many entries were saved, and the original."""
    original = _set_aside(path)
    remains, saved = _read(original), 0
    with TemporaryDirectory(dir=original.parent) as scratch:
        trail = Trail(Path(scratch) / path.name)
        with closing(trail.database):
            with trail.database.transaction():
                for number, entry in remains.rows[registry.ENTRIES].items():
                    with suppress(KeyError, TypeError, ValueError):  # It is counted as not saved.
                        AuditEntry.from_document(number, entry)
                        trail.put(number, entry)
                        saved += 1
                for spec in registry.in_file(registry.TRAIL_FILE):
                    _fill(trail.table(spec.name), [remains])
            trail.database.scrub()
        _install(trail.database.path, path)
    return saved, original


def rebuild_history(path: Path) -> tuple[int, Path]:
    """Replace a damaged history. Returns how many entries were saved, and the original."""
    original, rows = _set_aside(path), []
    with suppress(apsw.Error, UnicodeDecodeError), _despite_damage(original) as connection:
        for found in _reachable(connection, "entries", COLUMNS):
            with suppress(ValueError, TypeError, AttributeError):  # It is counted as not saved.
                row = Row.read(found[1:])
                if row.entry.kind in KINDS and row.entry.all_text and row.entry.time > 0:
                    rows.append(row)
    with TemporaryDirectory(dir=original.parent) as scratch:
        with closing(HistoryFile(Path(scratch) / path.name)) as past:
            with past.database.transaction():
                past.insert(rows)
            past.database.scrub()
        _install(past.database.path, path)
    return len(rows), original


def _collect(
    revisions: dict[str, dict[int, Record]], sources: Sequence[_Remains], carved: Iterator[Document]
) -> None:
    """Add the revisions that are not there yet."""
    tables = [source.rows[name] for source in sources for name in (registry.RECORDS, registry.HISTORY)]
    for document in (*(document for rows in tables for document in rows.values()), *carved):
        with suppress(KeyError, TypeError):  # Another source may have it whole.
            record = Record.from_document(document)
            revisions.setdefault(record.id, {}).setdefault(record.revision, record)


def _fill(table: Table, sources: Sequence[_Remains]) -> None:
    """Fill a table as its fate says. Documents keep their ids, by which others may refer to them."""
    spec = registry.TABLES[table.name]
    if spec.salvage in ("skip", "custom"):
        return
    rows: dict[int, Document] = {}
    for source in sources:
        known = set() if spec.salvage == "union" else set(map(spec.identify, rows.values()))
        rows = {n: row for n, row in source.rows[spec.name].items() if spec.identify(row) not in known} | rows
        # What a table that was read whole lacks was deleted, and must not come back.
        if spec.salvage == "readable" or (spec.salvage == "fill" and spec.name not in source.broken):
            break
    for number, row in sorted(rows.items()):
        table.put(row, number)


def _set_aside(path: Path) -> Path:
    """A copy, made before anything opens the file again."""
    require_closed(path)
    copy = path.parent / "damaged" / f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}-{path.name}"
    make_private(copy.parent)
    for side in _SIDES[:2]:
        with suppress(FileNotFoundError):
            shutil.copy(f"{path}{side}", f"{copy}{side}")
    return copy


def _install(sound: Path, path: Path) -> None:
    require_closed(path)  # Or the file could lose its log, and stay.
    for side in _SIDES[1:]:
        delete(Path(f"{path}{side}"))
    move(sound, path)


def _read(path: Path) -> _Remains:
    remains = _Remains(0, {name: {} for name in registry.TABLES}, set(registry.TABLES))
    with (
        suppress(apsw.Error, UnicodeDecodeError),  # The tables that were not reached stay `broken`.
        _despite_damage(path) as connection,
    ):
        remains = remains._replace(version=connection.pragma("user_version"))
        present = {name for (name,) in connection.execute("SELECT name FROM sqlite_schema").fetchall()}
        for name, rows in remains.rows.items() if remains.version else ():
            if f"tiny_{name}" not in present or _read_rows(connection, f"tiny_{name}", rows):
                remains.broken.remove(name)
    return remains


@contextmanager
def _despite_damage(path: Path) -> Iterator[apsw.Connection]:
    with closing(apsw.Connection(str(path), flags=apsw.SQLITE_OPEN_READONLY)) as connection:
        connection.pragma("writable_schema", True)  # Makes SQLite put up with a file that was cut short.
        yield connection


def _read_rows(connection: apsw.Connection, table: str, rows: dict[int, Document]) -> bool:
    """Add every document that can be reached. True if that was all."""
    whole = True
    for found in _reachable(connection, table, "CAST(doc AS BLOB)"):
        with suppress(ValueError, TypeError):
            number, text = found
            if isinstance(document := json.loads(text), dict):
                rows[number] = document
                continue
        whole = False
    return whole


def _reachable(connection: apsw.Connection, table: str, columns: str) -> Iterator[tuple[Any, ...]]:
    """Each row's id and columns, stepping over bad pages one id at a time. An empty row stands for each step."""
    last = failures = 0
    while failures < _MOST_BAD_ROWS_IN_A_ROW:
        try:
            for row in connection.execute(f"SELECT id, {columns} FROM {table} WHERE id > ?", (last,)):
                last, failures = max(last, int(str(row[0]))), 0
                yield row
            return
        except (apsw.Error, UnicodeDecodeError):
            last, failures = last + 1, failures + 1
            yield ()


def _carved(path: Path) -> Iterator[dict[str, Any]]:
    """Records found in the raw bytes, for when SQLite can make nothing of the file. Each fits in one page."""
    decoder = json.JSONDecoder()
    for side in _SIDES[:2]:
        with suppress(FileNotFoundError):
            data = Path(f"{path}{side}").read_bytes()
            for row in (row for row in _ROW.finditer(data) if data.endswith(row[1], 0, row.start())):
                with suppress(ValueError):
                    text = data[row.start() : row.start() + 4096].decode("utf-8", "surrogateescape")
                    document, end = decoder.raw_decode(text)
                    text[:end].encode()  # Refuses bytes that were overwritten.
                    yield document
