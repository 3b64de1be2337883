"""Cited paths, whichever slash and however much of the path was typed."""

import os
import posixpath
import sys
from contextlib import suppress
from pathlib import Path

#: Where, by default, names that differ only in case are one file.
CASELESS_SYSTEMS = ("darwin", "win32")


def cite(path: str, worktree: Path) -> str:
    """A path with forward slashes, relative to the worktree if it lies inside it."""
    cited = posixpath.normpath(path.strip().replace("\\", "/"))
    root = worktree.as_posix().rstrip("/") + "/"
    if not cited.startswith(root) and Path(cited).is_absolute() and not cited.startswith("//"):
        with suppress(OSError, ValueError, RuntimeError):
            # The harness may know the worktree by a link, or, as macOS allows, in another case.
            real, depth = Path(cited).resolve().parts, len(worktree.parts)
            top = Path(*real[:depth])
            if len(real) > depth and (top == worktree or top.samefile(worktree)):
                return "/".join(real[depth:])
    return cited.removeprefix(root)


def as_on_disk(cited: str, worktree: Path) -> str:
    """A cited path in the case of the file that it opens, which is how git and other systems know it."""
    if sys.platform not in CASELESS_SYSTEMS or not is_inside(cited) or not os.path.exists(worktree / cited):
        return cited
    spelled: list[str] = []
    try:
        for part in cited.split("/"):
            names = os.listdir(worktree.joinpath(*spelled))
            alike = (name for name in names if _caseless(name) == _caseless(part))
            spelled.append(part if part in names else next(alike, part))
    except OSError:  # A folder may let its files be opened and not listed.
        return cited
    return "/".join(spelled)


def _caseless(name: str) -> str:
    import unicodedata  # Not on the hook's path.

    return unicodedata.normalize("NFD", name).casefold()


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
