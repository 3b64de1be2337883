"""Which project root a folder belongs to. The hook asks on every event, so this reads next to nothing."""

import os
import zlib
from pathlib import Path
from typing import NamedTuple

from hardwon.errors import HardwonError
from hardwon.project import git

MARKERS = (
    ".hardwon",
    ".hg",
    ".svn",
    "pyproject.toml",
    "setup.py",
    "requirements.txt",
    "package.json",
    "go.mod",
    "Cargo.toml",
    "pom.xml",
    "build.gradle",
    "Gemfile",
    "composer.json",
)


class Location(NamedTuple):
    worktree: Path
    #: The main checkout where there is one, so that a folder keeps its memory through `git init`.
    #: Otherwise the git directory, or the plain folder.
    root: Path
    #: The git directory that all worktrees share; None outside git.
    git_dir: Path | None = None


class Traits(NamedTuple):
    """What a project is recognised by when its path is not enough. An empty value was not known."""

    #: None in what 0.1.0 noted, which is only `folder` and one root commit.
    in_git: bool | None = None
    #: The `disk_identity` of the root, and of the git directory.
    folder: str = ""
    git_dir: str = ""
    #: When `git init` or `git clone` ran, in nanoseconds. A move to another disk keeps it.
    #: For 0.1.0, when it made its note.
    created: int = 0
    remote: str = ""
    shallow: bool = False
    root_commits: tuple[str, ...] = ()
    #: The states that it was seen in, oldest first: commits, or outside git checksums of its files.
    heads: tuple[str, ...] = ()


def location_of(cwd: str | os.PathLike[str]) -> Location:
    try:
        start = Path(cwd).expanduser().resolve()
    except (OSError, ValueError, RuntimeError) as error:
        raise HardwonError(f"Cannot open a project at {cwd!r}: {error}.") from error
    if not os.path.isdir(start):
        raise HardwonError(f"Cannot open a project at {start}: it is not a folder.")
    for folder in (start, *start.parents):
        if found := git.directories(folder):
            own, common = found
            if folder != start and is_too_wide(folder):
                # A repository of dotfiles holds the folders that it tracks, and not every project below it.
                plain = _marked_folder(start)
                if not git.tracks_folder(folder, own, plain.relative_to(folder).as_posix()):
                    return Location(plain, plain)
            return Location(folder, common.parent if common.name == ".git" else common, common)
    plain = _marked_folder(start)
    return Location(plain, plain)


def locate(cwd: str | os.PathLike[str]) -> tuple[Path, Path]:
    """The worktree that holds `cwd`, and the root of its project."""
    return location_of(cwd)[:2]


def is_too_wide(folder: Path) -> bool:
    """Whether this real path is the home or a temporary folder, or holds one."""
    temporary = {os.environ.get(name) or "/tmp" for name in ("TMPDIR", "TEMP")}
    wide = (Path(os.path.realpath(path)) for path in (os.path.expanduser("~"), *temporary))
    return folder == folder.parent or any(
        is_same_folder(folder, Path(*path.parts[: len(folder.parts)])) for path in wide
    )


def is_same_folder(one: Path, other: Path) -> bool:
    """Whether two real paths are equal, or differ only in case on a disk that ignores it."""
    if one == other or str(one).casefold() != str(other).casefold():
        return one == other
    return os.path.isdir(one) and os.path.isdir(other) and one.samefile(other)


def has_marker(folder: Path) -> bool:
    return any(os.path.exists(f"{folder}/{marker}") for marker in MARKERS)


def stamp(location: Location) -> str:
    """One `stat` that differs whenever the root may hold something else: a new repository has a new config."""
    try:
        status = os.stat(f"{location.git_dir}/config" if location.git_dir else location.root)
    except FileNotFoundError:
        status = os.stat(location.git_dir or location.root)
    return f"{status.st_ino}:{status.st_ctime_ns}:{status.st_mtime_ns}:{status.st_size}"


def path_key(folder: Path) -> str:
    """A file name that stands for a folder. Checksums, because loading hashlib would slow the hook."""
    path = os.fsencode(os.path.normcase(folder))
    return f"{zlib.crc32(path):08x}{zlib.crc32(path[::-1]):08x}{zlib.adler32(path):08x}"


def _marked_folder(start: Path) -> Path:
    """The nearest folder with a marker, or else `start`. One in a home folder must not pool all below it."""
    marked = next(filter(has_marker, (start, *start.parents)), start)
    return start if marked == start or is_too_wide(marked) else marked
