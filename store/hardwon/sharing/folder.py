"""The folder of shared files in each checkout, and what was in it when it was last read.

The hook asks `may_have_news` at every session start and command, so this module imports no writer.
"""

import os
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any

from hardwon.db.registry import SHARE_FOLDERS, SHARE_SCANS
from hardwon.db.workspace import Workspace
from hardwon.project import git

FOLDER = ".hardwon/records"
#: The stamp of a folder that does not exist.
ABSENT = "absent"


def name_of(record_id: str) -> str:
    return f"{FOLDER}/{record_id}.toml"


def may_have_news(workspace: Workspace) -> bool:
    """Whether git may have changed a shared file since all were last read. An edit in place is missed."""
    checkouts = workspace.local.table(SHARE_FOLDERS).all()
    last = next((row for row in checkouts if row["key"] == checkout_key(workspace)), None)
    if any("path" in row and not os.path.isdir(row["path"]) for row in checkouts):
        return True
    if last is None:
        return os.path.isdir(workspace.worktree / FOLDER)
    # git replaces a file instead of writing into it, which shows in the folder's own stamp.
    if "path" not in last or not last["stamp"] or last["stamp"] != folder_stamp(workspace):
        return True
    return bool(last["head"]) and last["head"] != head(workspace)


def problems(workspace: Workspace) -> dict[str, str]:
    """By id, why a file could not be used when it was last read."""
    return dict(last_scan(workspace)["problems"]) if os.path.isdir(workspace.worktree / FOLDER) else {}


def checkout_key(workspace: Workspace) -> str:
    return ascii(str(workspace.worktree))


def head(workspace: Workspace) -> str:
    return ascii(tuple(git.head(workspace.worktree)))


def folder_stamp(workspace: Workspace) -> str:
    """Empty while the folder is too freshly changed for a stamp to be relied on."""
    path = workspace.worktree / FOLDER
    return _stamp(os.stat(path)) if os.path.isdir(path) else ABSENT


def file_stamps(workspace: Workspace) -> dict[str, str]:
    """By file name, without its suffix."""
    path = workspace.worktree / FOLDER
    return {
        entry.name.removesuffix(".toml"): _stamp(entry.stat(follow_symlinks=False))
        for entry in (os.scandir(path) if os.path.isdir(path) else ())
        if entry.name.endswith(".toml") and entry.name.isprintable()
    }


def other_checkouts(workspace: Workspace) -> list[Path]:
    """The project's other worktrees and linked clones in which shared files have been read."""
    rows = workspace.local.table(SHARE_FOLDERS).all()
    return [Path(row["path"]) for row in rows if "path" in row and row["key"] != checkout_key(workspace)]


def drop_removed_checkouts(workspace: Workspace) -> bool:
    """Forget the worktrees that no longer exist, and say if there were any."""
    folders = workspace.local.table(SHARE_FOLDERS)
    removed = [row["key"] for row in folders.all() if "path" in row and not os.path.isdir(row["path"])]
    if removed:
        with workspace.local.transaction():
            for key in removed:
                folders.discard(key)
                workspace.local.table(SHARE_SCANS).discard(key)
    return bool(removed)


def last_look(workspace: Workspace) -> Mapping[str, Any] | None:
    """This checkout's `path`, its folder's `stamp` when all of it was last read, and HEAD if that matters."""
    return workspace.local.table(SHARE_FOLDERS).latest(checkout_key(workspace))


def last_scan(workspace: Workspace) -> dict[str, Any]:
    """For this checkout, by id: each file's `stamps` when it was read, and any `problems` with it.

    `behind` lists the records whose file is older or missing here. `erasing` lists those whose file is to be
    blanked.
    """
    key = checkout_key(workspace)
    empty = {"key": key, "stamps": {}, "problems": {}, "behind": [], "erasing": []}
    return empty | (workspace.local.table(SHARE_SCANS).latest(key) or {})


def note_scan(
    workspace: Workspace,
    causes: Mapping[str, str],
    stamps: Mapping[str, str],
    behind: Iterable[str],
    *,
    left: Collection[str],
    stamp: str,
    at: str,
) -> None:
    """Note that the files in `causes` were read, and that those `left` are still to be. `stamp` is the folder's.

    A commit can turn an older or missing file into a reverted one without touching it, so while any is
    `behind`, the checkout is read again when HEAD moves from where it was `at`.
    """
    with workspace.local.transaction():
        scan = last_scan(workspace)
        for name, cause in causes.items():
            scan["stamps"].pop(name, None)
            scan["problems"].pop(name, None)
            if name in stamps:
                scan["stamps"][name] = stamps[name]
            if cause:
                scan["problems"][name] = cause
        scan["stamps"] |= dict.fromkeys(left, "")
        scan["behind"] = sorted({*behind, *(name for name in scan["behind"] if name not in causes)})
        workspace.local.table(SHARE_SCANS).put(scan)
        path = os.fsencode(workspace.worktree).decode("utf-8", "replace")
        workspace.local.table(SHARE_FOLDERS).put(
            {
                "key": scan["key"],
                "path": path,
                "stamp": "" if left else stamp,
                "head": at if scan["behind"] else "",
            }
        )


def read_again(workspace: Workspace, checkout: str, names: Iterable[str]) -> None:
    """Have these files read at the next look at a checkout, whether or not they have changed."""
    scans, folders = workspace.local.table(SHARE_SCANS), workspace.local.table(SHARE_FOLDERS)
    with workspace.local.transaction():
        if (scan := scans.latest(checkout)) and (folder := folders.latest(checkout)):
            scans.put({**scan, "stamps": scan["stamps"] | dict.fromkeys(names, "")})
            folders.put({**folder, "stamp": ""})


def read_again_elsewhere(workspace: Workspace, names: Collection[str]) -> None:
    for row in workspace.local.table(SHARE_FOLDERS).all():
        if row["key"] != checkout_key(workspace):
            read_again(workspace, row["key"], names)


def note_erasing(workspace: Workspace, ids: Collection[str]) -> None:
    """Have every checkout blank these files at its next look, if the records are gone by then."""
    scans = workspace.local.table(SHARE_SCANS)
    with workspace.local.transaction():
        for scan in {scan["key"]: scan for scan in (*scans.all(), last_scan(workspace))}.values():
            scans.put({**scan, "erasing": sorted({*scan.get("erasing", ()), *ids})})
            read_again(workspace, scan["key"], ids)


def note_blanked(workspace: Workspace, record_id: str) -> None:
    with workspace.local.transaction():
        scan = last_scan(workspace)
        left = [name for name in scan["erasing"] if name != record_id]
        workspace.local.table(SHARE_SCANS).put(scan | {"erasing": left})


def _stamp(status: os.stat_result) -> str:
    from hardwon.sources.files import stamp  # Most repositories share nothing, and never get here.

    return stamp(status)
