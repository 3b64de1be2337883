"""Which project a folder belongs to, judged from the file system alone."""

import os
import sys
import zlib
from pathlib import Path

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


def locate(cwd: str | os.PathLike[str]) -> tuple[Path, Path]:
    """The worktree that holds `cwd`, and the root that identifies its project.

    The root stands for git's common directory. It is the main checkout where there is one, so a folder
    keeps its memory through `git init`.
    """
    try:
        start = Path(cwd).expanduser().resolve()
    except (OSError, ValueError, RuntimeError) as error:
        raise HardwonError(f"Cannot open a project at {cwd!r}: {error}.") from error
    if not os.path.isdir(start):
        raise HardwonError(f"Cannot open a project at {start}: it is not a folder.")
    for folder in (start, *start.parents):
        if found := git.directories(folder):
            common = found[1]
            return folder, common.parent if common.name == ".git" else common
    # A stray marker in a home, temporary or root folder must not pool everything beneath it.
    temporary = [os.environ.get(name) or "/tmp" for name in ("TMPDIR", "TEMP")]
    shared = {os.path.realpath(path) for path in (os.path.expanduser("~"), *temporary)}
    for folder in (start, *start.parents)[:-1]:
        if str(folder) in shared:
            break
        if any(os.path.exists(f"{folder}/{marker}") for marker in MARKERS):
            return folder, folder
    return start, start


def path_key(folder: Path) -> str:
    """A file name that stands for a folder. Checksums, because loading hashlib would slow the hook."""
    path = os.fsencode(os.path.normcase(folder))
    return f"{zlib.crc32(path):08x}{zlib.crc32(path[::-1]):08x}{zlib.adler32(path):08x}"


def folder_identity(folder: Path) -> str:
    """What stays the same when a folder is renamed, or "" if the system cannot tell.

    An inode is handed out again as soon as its folder is deleted, so it counts only with the time of birth.
    """
    status = folder.stat()
    if sys.platform == "linux":
        import subprocess

        try:  # Python has no statx.
            command = ["stat", "--printf=%w", "--", str(folder)]
            env = {"PATH": os.defpath, "TZ": "UTC"}
            born = subprocess.run(command, capture_output=True, text=True, timeout=1, env=env).stdout
        except (OSError, subprocess.TimeoutExpired):
            return ""
    else:
        born = str(getattr(status, "st_birthtime", status.st_ctime))
    return f"{status.st_ino} {born}" if born[:1].isdigit() else ""
