"""Notices what git, an editor or a write of ours did to shared records. Cheap when nothing changed."""

import os
import time
from collections.abc import Sequence
from typing import Any

from hardwon.db.workspace import Workspace
from hardwon.errors import HardwonError
from hardwon.project import faults
from hardwon.records.writer import Writer

FOLDER = ".hardwon/records"
#: For each shared record, how it stands with its file.
SHARES = "shares"
#: For each worktree, the stamp of each file when it was last read, and the files that could not be.
_SCANS = "share_scans"
#: For each worktree, the stamp of the folder when all of it was last read.
_FOLDERS = "share_folders"
_FILES_A_COMMIT = 50


def notice(writer: Writer, *, seconds: float = 10.0, quick: bool = False) -> bool:
    """Take in what changed in the repository's files, and say if any had. Nothing is raised.

    What `seconds` leaves undone, the next call does. A `quick` look sees whatever git does, and misses a
    file edited in place.
    """
    try:
        return catch_up(writer, seconds=seconds, quick=quick)
    except (HardwonError, OSError) as error:
        faults.note("reading shared records", error, writer.workspace.home)
        return False


def publish(writer: Writer, ids: Sequence[str]) -> None:
    """After a commit, bring the files of the shared records among these up to date. Nothing is raised."""
    workspace = writer.workspace
    try:
        if chosen := shared(workspace, ids):
            causes = _settle(writer, chosen)
            # Another worktree may have the file where this one has none. A failed write is tried again.
            for checkout in [folder["key"] for folder in workspace.local.table(_FOLDERS)]:
                if checkout != checkout_key(workspace) or any(causes.values()):
                    _read_again(workspace, checkout, chosen)
    except (HardwonError, OSError) as error:
        faults.note("writing shared records", error, workspace.home)


def catch_up(
    writer: Writer, *, seconds: float = float("inf"), quick: bool = False, everything: bool = False
) -> bool:
    workspace = writer.workspace
    deadline, folder = time.monotonic() + seconds, workspace.worktree / FOLDER
    if not os.path.isdir(folder):
        return False
    from hardwon.sources.files import stamp

    # git replaces a file instead of writing into it, which shows in the folder's own stamp.
    whole, last = stamp(os.stat(folder)), workspace.local.table(_FOLDERS).latest(checkout_key(workspace))
    settled = bool(last and last["stamp"] == whole)
    if quick and settled and whole:
        return False
    known = _scan(workspace)["stamps"]
    stamps = {
        entry.name[:-5]: stamp(entry.stat(follow_symlinks=False))
        for entry in os.scandir(folder)
        if entry.name.endswith(".toml") and entry.name.isprintable()
    }
    changed = [name for name, now in stamps.items() if everything or not now or now != known.get(name)]
    changed += known.keys() - stamps.keys()
    causes = _settle(writer, sorted(changed), deadline) if changed else {}
    if causes or not settled:
        _note_read(workspace, causes, stamps, whole if len(causes) == len(changed) else "")
    return bool(changed)


def shared(workspace: Workspace, ids: Sequence[str]) -> list[str]:
    typed = (
        record_id.strip().lower() for record_id in ids if isinstance(record_id, str) and record_id.isascii()
    )
    return [share["key"] for share in workspace.local.table(SHARES).find_each(typed)]


def name_of(record_id: str) -> str:
    return f"{FOLDER}/{record_id}.toml"


def problems(workspace: Workspace) -> dict[str, str]:
    """By id, why a file could not be used when it was last read."""
    return dict(_scan(workspace)["problems"]) if os.path.isdir(workspace.worktree / FOLDER) else {}


def _settle(writer: Writer, names: Sequence[str], deadline: float = float("inf")) -> dict[str, str]:
    """Reconcile records with their files. For each that there was time for: why its file is of no use, or ""."""
    from hardwon.sharing.reconciler import Reconciler

    reconciler = Reconciler(writer)
    causes: dict[str, str] = {}
    for start in range(0, len(names), _FILES_A_COMMIT):
        causes |= reconciler.reconcile_each(names[start : start + _FILES_A_COMMIT])
        if time.monotonic() > deadline:
            break
    return causes


def _note_read(workspace: Workspace, causes: dict[str, str], stamps: dict[str, str], folder: str) -> None:
    """`folder` is the folder's stamp once every file in it has been read, and otherwise empty."""
    key = checkout_key(workspace)
    with workspace.local.transaction():
        scan = _scan(workspace)
        for name, cause in causes.items():
            scan["stamps"].pop(name, None)
            scan["problems"].pop(name, None)
            if name in stamps:
                scan["stamps"][name] = stamps[name]
            if cause:
                scan["problems"][name] = cause
        workspace.local.table(_SCANS).put(scan)
        workspace.local.table(_FOLDERS).put({"key": key, "stamp": folder})


def _read_again(workspace: Workspace, checkout: str, names: Sequence[str]) -> None:
    scans = workspace.local.table(_SCANS)
    with workspace.local.transaction():
        if scan := scans.latest(checkout):
            scans.put({**scan, "stamps": scan["stamps"] | dict.fromkeys(names, "")})
            workspace.local.table(_FOLDERS).put({"key": checkout, "stamp": ""})


def _scan(workspace: Workspace) -> dict[str, Any]:
    key = checkout_key(workspace)
    return workspace.local.table(_SCANS).latest(key) or {"key": key, "stamps": {}, "problems": {}}


def checkout_key(workspace: Workspace) -> str:
    return ascii(str(workspace.worktree))
