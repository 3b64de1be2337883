"""Rotating copies of a store, for a repair to fall back on."""

import os
import time
from contextlib import closing, suppress
from pathlib import Path

import apsw

from hardwon.db.store import Store
from hardwon.project.home import delete, make_private, move, refusing_os_errors

#: The seconds between two backups by a process that stays open.
LEAST_INTERVAL = 60
_LONGEST_INTERVAL = 86_400
_BYTES_A_SECOND_OF_INTERVAL = 2000
#: Copying a store below this size takes a few milliseconds.
_SMALL_BYTES = 4_000_000
_ABANDONED_SECONDS = 600


def existing(folder: Path) -> list[Path]:
    """Newest first. Each is named after the number of writes that it holds."""
    return sorted((folder / "backups").glob("[0-9]*.db"), reverse=True)


def damaged(folder: Path) -> list[Path]:
    """The copies that SQLite cannot read whole."""
    return [copy for copy in existing(folder) if not _is_sound(copy)]


def is_small(store: Store) -> bool:
    return store.database.size() < _SMALL_BYTES


def delay(store: Store, *, closing: bool) -> float | None:
    """The seconds until a backup is due, or None if the newest has every write. Larger stores wait longer."""
    newest, writes = existing(store.folder)[:1], store.writes()
    if not writes or (newest and newest[0].name == _name(writes)):
        return None
    if not newest or (closing and is_small(store)):
        return 0
    interval = store.database.size() / _BYTES_A_SECOND_OF_INTERVAL
    return max(min(max(interval, LEAST_INTERVAL), _LONGEST_INTERVAL) - abs(_age(newest[0])), 0)


def take(store: Store, keep: int) -> None:
    folder = store.folder / "backups"
    draft = folder / f".{os.urandom(4).hex()}"
    with refusing_os_errors(f"back up {store.database.path}"):
        name = _name(store.writes())
        make_private(folder)
        try:
            draft.touch(mode=0o600)
            store.database.rows("VACUUM INTO ?", (str(draft),))
            # An erase removes the draft, which may hold the text, and takes a backup of its own.
            with suppress(FileNotFoundError):
                move(draft, folder / name)
        finally:
            delete(draft)
        abandoned = [old for old in folder.glob(".*") if _age(old) > _ABANDONED_SECONDS]
        for old in (*existing(store.folder)[keep:], *abandoned):
            delete(old)


def renew(store: Store) -> None:
    """Replace every copy, and any damaged original that a repair set aside, with one of today's store."""
    import shutil  # Not on the hook's path.

    folder, had_backups = store.folder / "backups", bool(existing(store.folder))
    # Drafts first, so that none that is being written can take its place among the copies afterwards.
    for pattern in (".*", "*"):
        for copy in folder.glob(pattern):
            delete(copy)
    if had_backups:
        take(store, 1)
    with suppress(FileNotFoundError):
        shutil.rmtree(store.folder / "damaged")


def _is_sound(copy: Path) -> bool:
    try:
        with closing(apsw.Connection(str(copy), flags=apsw.SQLITE_OPEN_READONLY)) as connection:
            return bool(connection.pragma("user_version") and connection.pragma("quick_check", 1) == "ok")
    except (apsw.Error, UnicodeDecodeError):
        return not copy.exists()  # Another process may have rotated it out.


def _age(path: Path) -> float:
    try:
        return time.time() - path.stat().st_mtime
    except FileNotFoundError:  # Another process has just rotated it out.
        return 0


def _name(writes: int) -> str:
    return f"{writes:012}.db"
