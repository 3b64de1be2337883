"""Rotating copies of a store, for a repair to fall back on."""

import os
import time
from pathlib import Path

from hardwon.db.store import Store
from hardwon.project.home import make_private, refusing_os_errors

_DAY = 86_400
#: Copying a store below this size takes a few milliseconds.
_SMALL = 4_000_000


def existing(folder: Path) -> list[Path]:
    """Newest first. Each is named after the number of changes that it holds."""
    return sorted((folder / "backups").glob("[0-9]*.db"), reverse=True)


def due(store: Store, *, closing: bool) -> bool:
    """A store is copied at most daily if large, and more often the cheaper that is."""
    newest = existing(store.folder)[:1]
    changes = store.catalog.changes()
    if not newest:
        return changes > 0
    size = store.database.size()
    wait = 0 if closing and size < _SMALL else min(max(size / 2000, 60), _DAY)
    return newest[0].name != _name(changes) and time.time() - newest[0].stat().st_mtime >= wait


def take(store: Store, keep: int) -> None:
    folder = store.folder / "backups"
    draft = folder / f".{os.urandom(4).hex()}"
    with refusing_os_errors(f"back up {store.database.path}"):
        make_private(folder)
        try:
            name = _name(store.catalog.changes())
            draft.touch(mode=0o600)
            store.database.rows("VACUUM INTO ?", (str(draft),))
            draft.replace(folder / name)
        finally:
            draft.unlink(missing_ok=True)
        abandoned = [old for old in folder.glob(".*") if time.time() - old.stat().st_mtime > 600]
        for old in (*existing(store.folder)[keep:], *abandoned):
            old.unlink(missing_ok=True)


def renew(store: Store) -> None:
    """Replace every copy, and any damaged original that a repair set aside, with one of today's store."""
    import shutil

    had_backups = bool(existing(store.folder))
    for copies in (store.folder / "backups", store.folder / "damaged"):
        if copies.exists():
            shutil.rmtree(copies)
    if had_backups:
        take(store, 1)


def _name(changes: int) -> str:
    return f"{changes:012}.db"
