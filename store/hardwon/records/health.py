"""Looks a project's files over, and repairs them. Neither needs a store that opens."""

import os
from collections.abc import Callable
from contextlib import closing, suppress

from hardwon.db import integrity, salvage
from hardwon.db.sqlite import DEFAULT_WAIT
from hardwon.db.store import Store
from hardwon.db.workspace import Workspace
from hardwon.errors import HardwonError, StoreDamaged
from hardwon.model.health import Check
from hardwon.project.home import default_home, refusing_os_errors
from hardwon.project.places import Places
from hardwon.records import erasing
from hardwon.text.phrases import counted


def examine(cwd: str | os.PathLike[str]) -> list[Check]:
    try:
        workspace = _open(cwd, wait=2.0)
    except HardwonError as error:
        return [Check("project", False, str(error))]

    def records(store: Store) -> str:
        count = integrity.check_store(store)
        unfinished = "; an erase was interrupted, and finishes at the next open" * len(
            store.table("erasures")
        )
        return f"{counted(count, 'record')} in {store.database.path}{unfinished}"

    def trail() -> str:
        integrity.check_file(workspace.trail.database)
        return f"{len(workspace.trail.entries):,} entries"

    def settings() -> str:
        return f"{sum(s.source != 'default' for s in workspace.settings_files.describe())} changed from the defaults"

    with closing(workspace):
        return [
            _check("project store", lambda: records(workspace.local)),
            _check("global store", lambda: records(workspace.global_store)),
            _check("audit trail", trail),
            _check("settings", settings),
        ]


def repair(cwd: str | os.PathLike[str]) -> list[str]:
    """Rebuild the derived indexes and salvage damaged files, keeping the originals. Says what was done."""
    with closing(_open(cwd)) as workspace, refusing_os_errors("repair the store"):
        done = [_repair_store(store) for store in workspace.stores]
        trail = workspace.trail.database
        try:
            integrity.check_file(trail)
        except StoreDamaged:
            trail.close()
            saved, original = salvage.rebuild_trail(trail.path)
            done.append(
                f"Saved {saved:,} entries of the audit trail. The damaged file is kept as {original}."
            )
        erasing.finish(workspace)
        return done


def _repair_store(store: Store) -> str:
    with suppress(StoreDamaged):
        integrity.check_file(store.database)
        return f"Rebuilt the {store.scope} store's indexes from its {integrity.reindex(store):,} records."
    store.database.close()
    total, from_backup, original = salvage.rebuild_store(store.database.path, store.scope)
    kept = f" The damaged file is kept as {original}." if original.exists() else ""
    return (
        f"Rebuilt the {store.scope} store with {total:,} records, {from_backup:,} of them from a backup. "
        f"Changes made after the last backup may be missing.{kept}"
    )


def _open(cwd: str | os.PathLike[str], wait: float = DEFAULT_WAIT) -> Workspace:
    home = default_home()
    return Workspace(home, Places(home, wait).project_at(cwd), wait=wait)


def _check(name: str, look: Callable[[], str]) -> Check:
    try:
        return Check(name, True, look())
    except HardwonError as error:
        return Check(name, False, str(error))
