"""Looks a project's files over, and repairs them. Neither needs a store that opens."""

import os
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

from hardwon.db import backups, integrity, registry, salvage
from hardwon.db.history import HistoryFile
from hardwon.db.sqlite import DEFAULT_WAIT
from hardwon.db.store import Store
from hardwon.db.trail import Trail
from hardwon.db.workspace import Workspace
from hardwon.errors import HardwonError, StoreDamaged
from hardwon.model.health import Check
from hardwon.model.project import IS_OFF
from hardwon.model.record import Record
from hardwon.project.home import default_home, delete, refusing_os_errors
from hardwon.project.places import Places
from hardwon.records import erasing
from hardwon.text.phrases import counted

#: Every page and document of the trail is checked, but only a repair decodes all entries: that takes seconds.
_ENTRIES_DECODED = 2000
_PART_DONE = "an import or an undo is under way, or was interrupted and is only partly done"


def examine(cwd: str | os.PathLike[str]) -> list[Check]:
    try:
        workspace = _open(cwd, wait=2.0)
    except HardwonError as error:
        return [Check("project", False, str(error))]

    def records(store: Store) -> str:
        return f"{counted(integrity.check_store(store), 'record')} in {store.database.path}"

    def trail() -> str:
        return f"{integrity.check_trail(workspace.trail, _ENTRIES_DECODED):,} entries"

    def history() -> str:
        count = workspace.past.check()
        return f"{count:,} entries" if count else "empty; `hardwon learn` reads past sessions and commits"

    def settings() -> str:
        return f"{sum(s.source != 'default' for s in workspace.settings_files.describe())} changed from the defaults"

    with closing(workspace):
        checks = [
            _check("project store", lambda: records(workspace.local)),
            _check("global store", lambda: records(workspace.global_store)),
            _check("audit trail", trail),
            _check("history", history),
            _check("settings", settings),
        ]
        if workspace.project.is_off:
            checks.insert(0, Check("memory", True, IS_OFF))
        for copy in (copy for store in workspace.stores for copy in backups.damaged(store.folder)):
            checks.append(Check("backup", False, f"{copy} is damaged. Run `hardwon doctor --repair`."))
        with suppress(HardwonError):  # The store's own check has reported it.
            if workspace.local.table(registry.ACTIONS).having("$.series"):
                checks.append(Check("undo log", True, _PART_DONE))
            if cause := erasing.unfinished(workspace):
                checks.append(Check("erase", False, cause))
        return checks


def repair(cwd: str | os.PathLike[str]) -> list[str]:
    """Rebuild the derived indexes and salvage damaged files, keeping the originals. Says what was done."""
    with closing(_open(cwd)) as workspace, refusing_os_errors("repair the store"):
        local, global_store = workspace.stores
        done = [_repair_store(local, global_store), _repair_store(global_store, local)]
        done += _repair_trail(workspace.trail) + _repair_history(workspace.past)
        done += [line for store in workspace.stores for line in _repair_backups(store)]
        if erasing.pending(workspace):
            erasing.finish(workspace)
            done += [
                line for path in erasing.files_left(workspace) for line in _repair_file(path, global_store)
            ]
            erasing.finish(workspace)
            done.append(
                erasing.unfinished(workspace) or "Finished an erase, which also deletes damaged originals."
            )
        return done


def _repair_file(path: Path, global_store: Store) -> list[str]:
    """Another project's file, which holds up the erase of a global record."""
    trail, past, store = Trail(path), HistoryFile(path), Store(path, "project")
    with closing(trail.database), closing(past), closing(store.database):
        try:
            match path.name:
                case registry.TRAIL_FILE:
                    done = _repair_trail(trail)
                case registry.HISTORY_FILE:
                    done = _repair_history(past)
                case _:
                    done = [_repair_store(store, global_store)]
        except HardwonError as error:
            done = [str(error)]
    return [f"{path.parent.name}: {line}" for line in done]


def _repair_backups(store: Store) -> list[str]:
    if not (damaged := backups.damaged(store.folder)):
        return []
    keep = len(backups.existing(store.folder))
    for copy in damaged:
        delete(copy)
    backups.take(store, keep)
    return [f"Replaced {counted(len(damaged), 'damaged backup')} of the {store.scope} store with a new one."]


def _repair_history(past: HistoryFile) -> list[str]:
    with suppress(StoreDamaged):
        past.check()
        return []
    past.close()
    saved, original = salvage.rebuild_history(past.database.path)
    return [
        f"Saved {saved:,} entries of the history; `hardwon learn` reads the transcripts that remain again. "
        f"The damaged file is kept as {original}."
    ]


def _repair_trail(trail: Trail) -> list[str]:
    with suppress(StoreDamaged):
        integrity.check_trail(trail)
        return []
    trail.database.close()
    saved, original = salvage.rebuild_trail(trail.database.path)
    return [f"Saved {saved:,} entries of the audit trail. The damaged file is kept as {original}."]


def _repair_store(store: Store, other: Store) -> str:
    """`other` is the store that a record goes to when its scope changes."""

    def moved(record: Record) -> bool:
        with suppress(HardwonError):  # With both damaged, a spare copy is better than none.
            there = other.get(record.id)
            return bool(there and there.revision > record.revision)
        return False

    with suppress(StoreDamaged):
        integrity.check_file(store.database)
        return f"Rebuilt the {store.scope} store's indexes from its {integrity.reindex(store):,} records."
    store.database.close()
    total, from_backup, original = salvage.rebuild_store(store.database.path, store.scope, moved)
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
