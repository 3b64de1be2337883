"""Builds a sound file out of what can still be read of a damaged one, and of its newest backup."""

import json
import os
import re
import shutil
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import apsw

from hardwon.db import backups
from hardwon.db.store import Store
from hardwon.db.tables import Documents
from hardwon.db.trail import Trail
from hardwon.errors import HardwonError
from hardwon.model.audit import AuditEntry
from hardwon.model.record import Record
from hardwon.project.home import make_private

_SIDES = ("", "-wal", "-shm")
#: In a page, a record's row is its id and then its document.
_ROW = re.compile(rb'\{"id":"(\w+)","kind":')

Tables = dict[str, dict[int, dict[str, Any]]]


def rebuild_store(path: Path, scope: str) -> tuple[int, int, Path]:
    """Replace a damaged store. Returns its records, how many came only from a backup, and the original."""
    original = _set_aside(path)
    sources = [_readable(original), *map(_readable, backups.existing(path.parent)[:1])]
    revisions: dict[str, dict[int, Record]] = {}
    from_original = 0
    for tables, carved in zip(sources, (_carved(original), ()), strict=False):
        for document in (*tables.pop("records", {}).values(), *tables.pop("history", {}).values(), *carved):
            with suppress(KeyError, TypeError):
                record = Record.from_document(document)
                revisions.setdefault(record.id, {}).setdefault(record.revision, record)
        from_original = from_original or (len(revisions) if tables is sources[0] else 0)
    with TemporaryDirectory(dir=original.parent) as scratch:
        store = Store(Path(scratch) / path.name, scope)
        with closing(store.database):
            store.database.create()
            with store.transaction():
                # Backups are named by this count, so it must not start again.
                last = [int(backup.stem) for backup in backups.existing(path.parent)]
                store.database.rows("UPDATE totals SET changes = ?1, writes = ?1", (max(last, default=0),))
                for versions in revisions.values():
                    with store.transaction():
                        for number in sorted(versions):
                            store.put(versions[number])
                for tables in sources:
                    _fill(store.documents, {name: rows for name, rows in tables.items() if name != "actions"})
        _install(store.database.path, path)
    return len(revisions), len(revisions) - from_original, original


def rebuild_trail(path: Path) -> tuple[int, Path]:
    """Replace a damaged audit trail. Returns how many entries were saved, and the original."""
    original = _set_aside(path)
    tables, saved = _readable(original), 0
    with TemporaryDirectory(dir=original.parent) as scratch:
        trail = Trail(Path(scratch) / path.name)
        with closing(trail.database):
            with trail.database.transaction():
                for number, entry in tables.pop("entries", {}).items():
                    with suppress(KeyError, TypeError, ValueError):
                        AuditEntry.from_document(number, entry)
                        trail.put(number, entry)
                        saved += 1
                _fill(trail.documents, tables)
            trail.database.scrub()
        _install(trail.database.path, path)
    return saved, original


def _fill(documents: Documents, tables: Tables) -> None:
    """Add the documents whose keys a table lacks."""
    for name, rows in tables.items():
        table = documents.table(name)
        known = {document.get("key") for document in table}
        with suppress(HardwonError):
            table.insert_multiple(
                document for document in rows.values() if document.get("key") not in known or not known
            )


def _set_aside(path: Path) -> Path:
    """A copy, made before anything opens the file again."""
    copy = path.parent / "damaged" / f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}-{path.name}"
    make_private(copy.parent)
    for side in _SIDES[:2]:
        with suppress(FileNotFoundError):
            shutil.copy(f"{path}{side}", f"{copy}{side}")
    return copy


def _install(sound: Path, path: Path) -> None:
    for side in _SIDES[1:]:
        Path(f"{path}{side}").unlink(missing_ok=True)
    sound.replace(path)


def _readable(path: Path) -> Tables:
    tables: Tables = {}
    with (
        suppress(apsw.Error, UnicodeDecodeError),
        closing(apsw.Connection(str(path), flags=apsw.SQLITE_OPEN_READONLY)) as connection,
    ):
        connection.execute(
            "PRAGMA writable_schema = ON"
        )  # Makes SQLite put up with a file that was cut short.
        listed = "SELECT name FROM sqlite_schema WHERE type = 'table' AND name GLOB 'tiny_*'"
        for (name,) in connection.execute(listed).fetchall():
            tables[str(name)[5:]] = dict(_rows(connection, str(name)))
    return tables


def _rows(connection: apsw.Connection, table: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """Every row that can be reached, stepping over bad pages one id at a time."""
    last, failures = 0, 0
    while failures < 5000:
        try:
            for number, text in connection.execute(
                f"SELECT id, CAST(doc AS BLOB) FROM {table} WHERE id > ?", (last,)
            ):
                last, failures = max(last, int(str(number))), 0
                with suppress(ValueError, TypeError):
                    if isinstance(text, bytes) and isinstance(document := json.loads(text), dict):
                        yield last, document
            return
        except apsw.Error:
            last, failures = last + 1, failures + 1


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
