"""Cited paths, whichever slash and however much of the path was typed."""

import os
import posixpath
from pathlib import Path


def cite(path: str, worktree: Path) -> str:
    """A path with forward slashes, relative to the worktree if it lies inside it."""
    cited = posixpath.normpath(path.strip().replace("\\", "/"))
    root = worktree.as_posix().rstrip("/") + "/"
    if not cited.startswith(root) and Path(cited).is_absolute() and not cited.startswith("//"):
        try:
            real = Path(cited).resolve().as_posix()  # The harness may know the worktree by a link.
        except (OSError, ValueError, RuntimeError):
            return cited
        cited = real if real.startswith(root) else cited
    return cited.removeprefix(root)


def names_inside(path: str, worktree: Path) -> list[str]:
    """A file's paths from the top of the worktree: as written, and with links followed. Empty if it is outside."""
    real = path if "\0" in path else os.path.realpath(os.path.join(worktree, path))
    names = dict.fromkeys((cite(path, worktree), cite(real, worktree)))
    slash = "/" if path.endswith("/") else ""  # It tells a glob that this is a folder.
    return [name + slash for name in names if is_inside(name)]


def is_inside(cited: str) -> bool:
    return not (cited.startswith(("/", "../")) or cited[1:2] == ":")


def base_name(path: str) -> str:
    return path.rpartition("/")[2]


def same_file(one: str, other: str) -> bool:
    """Whether one cited path is the other, or its tail."""
    short, long = sorted((one.casefold(), other.casefold()), key=len)
    return long == short or long.endswith("/" + short)
