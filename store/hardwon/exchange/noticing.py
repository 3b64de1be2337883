"""Notices what git, an editor or a write of ours did to shared records. Cheap when nothing changed."""

import os
import time
from collections.abc import Sequence
from typing import Any

from hardwon.db.workspace import Workspace
from hardwon.errors import HardwonError
from hardwon.project import faults

FOLDER = ".hardwon/records"
#: For each shared record, how it stands with its file.
SHARES = "shares"
#: For each worktree, the stamp of each file when it was last read, and the files that could not be.
SCANS = "share_scans"
_FILES_A_COMMIT = 50


def notice(workspace: Workspace, *, seconds: float = 10.0, quick: bool = False) -> bool:
    """Take in what changed in the repository's files, and say if any had. Nothing is raised.

    What `seconds` leaves undone, the next call does. A `quick` look sees whatever git does, and misses a
    file edited in place.
    """
    try:
        return os.path.isdir(workspace.worktree / FOLDER) and catch_up(
            workspace, seconds=seconds, quick=quick
        )
    except (HardwonError, OSError) as error:
        faults.note("reading shared records", error, workspace.home)
        return False


def publish(workspace: Workspace, ids: Sequence[str]) -> None:
    """After a commit, bring the files of the shared records among these up to date. Nothing is raised."""
    try:
        if chosen := shared(workspace, ids):
            _settle(workspace, chosen, float("inf"), written=True)
    except (HardwonError, OSError) as error:
        faults.note("writing shared records", error, workspace.home)


def catch_up(
    workspace: Workspace, *, seconds: float = float("inf"), quick: bool = False, everything: bool = False
) -> bool:
    from hardwon.sources.files import stamp

    deadline, folder = time.monotonic() + seconds, workspace.worktree / FOLDER
    scans, key = workspace.local.table(SCANS), checkout_key(workspace)
    exists = os.path.isdir(folder)
    # git replaces a file instead of writing into it, which shows in the folder's own stamp.
    whole = stamp(os.stat(folder)) if exists else ""
    last = scans.latest(f"{key} folder")
    settled = last["stamp"] if last else ""
    if quick and whole and whole == settled:
        return False
    known = _scan(workspace)["stamps"]
    stamps = {
        entry.name[:-5]: stamp(entry.stat(follow_symlinks=False))
        for entry in (os.scandir(folder) if exists else ())
        if entry.name.endswith(".toml") and entry.name.isprintable()
    }
    changed = [name for name, now in stamps.items() if everything or not now or now != known.get(name)]
    changed += known.keys() - stamps.keys()
    finished = not changed or _settle(workspace, sorted(changed), deadline, stamps)
    if finished and whole != settled and exists:
        scans.put({"key": f"{key} folder", "stamp": whole})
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


def _settle(
    workspace: Workspace,
    names: Sequence[str],
    deadline: float,
    stamps: dict[str, str] | None = None,
    *,
    written: bool = False,
) -> bool:
    """Reconcile records with their files, and return whether there was time for all."""
    from hardwon.exchange.reconciling import Reconciler

    reconciler = Reconciler(workspace)
    causes: dict[str, str] = {}
    for start in range(0, len(names), _FILES_A_COMMIT):
        causes |= reconciler.reconcile_each(names[start : start + _FILES_A_COMMIT])
        if time.monotonic() > deadline:
            break
    scans = workspace.local.table(SCANS)
    with workspace.local.transaction():
        scan = _scan(workspace)
        for name, cause in causes.items():
            for part, value in (("stamps", (stamps or {}).get(name)), ("problems", cause or None)):
                scan[part].pop(name, None)
                scan[part] |= {} if value is None else {name: value}
        scans.put(scan)
        # The file may be in another worktree alone. Without its stamp, that one reads it again.
        for other in scans.all() if written else ():
            if "stamps" in other:
                other["stamps"] |= dict.fromkeys(names, "")
            elif other["key"] != f"{checkout_key(workspace)} folder":
                other["stamp"] = ""
            scans.put(other, other.doc_id)
    return len(causes) == len(names)


def _scan(workspace: Workspace) -> dict[str, Any]:
    key = checkout_key(workspace)
    return workspace.local.table(SCANS).latest(key) or {"key": key, "stamps": {}, "problems": {}}


def checkout_key(workspace: Workspace) -> str:
    return ascii(str(workspace.worktree))
