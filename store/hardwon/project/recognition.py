"""Whether the repository or folder at hand is one that was seen before.

The evidence, strongest first: it is the very same folder on disk; it has the same history and remote; it is a
copy of one that has gone. Anything less keeps two projects apart. This is off the hook's common path.
"""

import os
import sys
import time
import zlib
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice
from pathlib import Path

from hardwon.project import git
from hardwon.project.identity import Location, Traits, has_marker, location_of

#: Seconds that git gets to walk to the root commit: while the hook may be waiting, and otherwise.
_HURRIED_WAIT, _PATIENT_WAIT = 0.4, 5.0
_COMMITS_KEPT = 8
_SAMPLED_ENTRIES, _SAMPLED_BYTES = 100, 4096
_AT_FDCWD, _STATX_BTIME, _STATX_BYTES, _STATX_BTIME_OFFSET = -100, 0x800, 256, 80


def repository_id(worktree: Path) -> str | None:
    """What to tie trust to, or None if nothing tells this repository from the next one in its place.

    It is the root commit. Where git cannot give that, it is the identity of the git directory or folder.
    """
    checkout = Checkout(location_of(worktree))
    commit = "" if checkout.traits.shallow else git.root_commit(worktree, _PATIENT_WAIT)
    return commit or checkout.on_disk or None


def is_repository(worktree: Path, repository_id: str) -> bool:
    """Whether `repository_id` was given for this repository. False if that cannot be verified."""
    return bool(repository_id) and (
        repository_id == Checkout(location_of(worktree)).on_disk
        or repository_id == git.root_commit(worktree, _PATIENT_WAIT)
    )


class Checkout:
    """A location as it is now. Git is asked each question once, and only if the answer is needed."""

    def __init__(self, location: Location) -> None:
        self.location = location
        self._held: dict[tuple[str, ...], set[str] | None] = {}

    @cached_property
    def folder(self) -> str:
        return disk_identity(self.location.root)

    @cached_property
    def head(self) -> str:
        if self.location.git_dir:
            return git.head(self.location.worktree).commit
        return _sample(self.location.root) if has_marker(self.location.root) else ""

    @cached_property
    def traits(self) -> Traits:
        """Those that files can tell, so without the root commit."""
        git_dir, heads = self.location.git_dir, (self.head,) if self.head else ()
        if git_dir is None:
            return Traits(in_git=False, folder=self.folder, heads=heads)
        created = 0
        with suppress(FileNotFoundError):
            created = (git_dir / "description").stat().st_mtime_ns  # Git writes it once.
        return Traits(
            in_git=True,
            folder=self.folder,
            git_dir=disk_identity(git_dir),
            created=created,
            remote=git.remote(git_dir),
            shallow=(git_dir / "shallow").exists(),
            heads=heads,
        )

    @property
    def on_disk(self) -> str:
        """What no other git directory or plain folder ever has, or "" if the file system cannot tell."""
        return on_disk(self.traits)

    def added_to(self, known: Traits) -> Traits:
        """Its traits, with the commits that it was known by before."""
        if known.in_git is False and self.location.git_dir:
            known = Traits()
        root = self._root_commit if self.head not in known.heads or not known.root_commits else ""
        return self.traits._replace(
            root_commits=_appended(known.root_commits, root), heads=_appended(known.heads, self.head)
        )

    def is_same_on_disk(self, known: Traits) -> bool:
        """Whether it is the very folder or git directory that was seen, wherever that was."""
        if not known.in_git:
            if not _has_birth(self.folder) or known.folder != self.folder or self._was_refilled(known):
                return False
            # Since 0.1.0 noted a root commit, the folder may have been emptied for another repository.
            newer = known.root_commits and self.traits.created > known.created
            return not (newer and not self.traits.shallow and self._holds(known.root_commits) is False)
        if not self.on_disk or self.on_disk != on_disk(known):
            return False
        # A build server may point one checkout at another remote, and fetch another history into it.
        repointed = known.remote and self.traits.remote not in ("", known.remote)
        return not (repointed and known.root_commits and self._root_commit not in ("", *known.root_commits))

    def continuity(self, known: Traits) -> int:
        """How surely it continues what was at its path before, as a new clone or copy does. 0 if in doubt."""
        now = self.traits
        if known.in_git is None:
            # 0.1.0 went by the path, which stands where it noted nothing that can be checked.
            held = self._holds(known.root_commits)
            return int(not known.root_commits or held or (not known.folder and held is None))
        if not known.in_git and known.folder == now.folder:  # Without a time of birth, an inode must do.
            return int(not self._was_refilled(known))
        if known.in_git != now.in_git:
            return 0
        remotes = {known.remote, now.remote}
        if len(remotes - {""}) == 2:
            return 0
        if self.head in known.heads:
            return 3
        if not now.in_git:
            return 0
        hosted_on_one_side = "" in remotes and any(r and not r.startswith("file:") for r in remotes)
        if self._holds(known.heads[-1:]) and not hosted_on_one_side:
            return 2
        if "" in remotes or git.has_unpushed_commits(self.location.worktree):
            return 0  # Each has commits that the other lacks, as two projects made from one template have.
        comparable = known.root_commits and self.head and not (known.shallow or now.shallow)
        return int(not comparable or self._holds(known.root_commits + known.heads) is not False)

    def is_moved_copy(self, known: Traits, last_used: int) -> bool:
        """Whether it is what a move to another disk makes of a project that was last used at that time.

        A clone was created at another time, and a copy that was made earlier has lived beside its original.
        """
        now = self.traits
        return (
            bool(known.created and known.heads)
            and (known.created, known.remote) == (now.created, now.remote)
            and (birth(self.location.git_dir or self.location.root) or time.time_ns()) >= last_used
            and bool(self._holds(known.heads[-1:]))
        )

    def _was_refilled(self, known: Traits) -> bool:
        """Whether a plain folder now holds a history from elsewhere, and not the files that it was known by."""
        git_dir = self.location.git_dir
        if known.in_git is not False or not git_dir or not self.head or not git.began_elsewhere(git_dir):
            return False
        return _sample(self.location.root) not in known.heads

    @cached_property
    def _root_commit(self) -> str:
        return git.root_commit(self.location.worktree, _HURRIED_WAIT) if self.location.git_dir else ""

    def _holds(self, commits: tuple[str, ...]) -> bool | None:
        """Whether the repository has any of the commits. None if git cannot tell."""
        if not commits or not self.location.git_dir:
            return False
        if self.head in commits or git.logged_commits(self.location.git_dir, commits):
            return True
        if commits not in self._held:
            self._held[commits] = git.has_commits(self.location.worktree, commits)
        held = self._held[commits]
        return None if held is None else bool(held)


def on_disk(traits: Traits) -> str:
    if traits.in_git:
        return f"{traits.git_dir} {traits.created}" if traits.created or _has_birth(traits.git_dir) else ""
    return traits.folder if _has_birth(traits.folder) else ""


def disk_identity(folder: Path) -> str:
    """What stays the same when a folder is renamed: its inode, and its time of birth if that is known.

    An inode alone proves little, since it is handed out again as soon as its folder is deleted.
    """
    status = folder.stat()
    if sys.platform != "linux":
        return f"{status.st_ino} {getattr(status, 'st_birthtime', status.st_ctime)}"
    seconds, nanoseconds = divmod(birth(folder), 10**9)
    born = (
        time.strftime(f" %Y-%m-%d %H:%M:%S.{nanoseconds:09} +0000", time.gmtime(seconds)) if seconds else ""
    )
    return f"{status.st_ino}{born}"


def _has_birth(identity: str) -> bool:
    return " " in identity


def birth(folder: Path) -> int:
    """When it was made, in nanoseconds since 1970, or 0 if the file system does not say."""
    if sys.platform != "linux":
        status = folder.stat()
        return int(getattr(status, "st_birthtime", status.st_ctime) * 1e9)
    import ctypes
    import struct

    statx = getattr(ctypes.CDLL(None), "statx", None)  # Python has no call for it.
    answer = ctypes.create_string_buffer(_STATX_BYTES)
    if not statx or statx(_AT_FDCWD, os.fsencode(folder), 0, _STATX_BTIME, answer):
        return 0
    (known,) = struct.unpack_from("I", answer.raw)
    seconds, nanoseconds = struct.unpack_from("qI", answer.raw, _STATX_BTIME_OFFSET)
    return int(seconds * 10**9 + nanoseconds) if known & _STATX_BTIME else 0


def _sample(root: Path) -> str:
    """A checksum of the topmost files' names, times and beginnings, or "" if they are all empty."""
    checksum = size = 0
    for path in islice(_breadth_first(root), _SAMPLED_ENTRIES):
        checksum = zlib.crc32(os.fsencode(path.relative_to(root)), checksum)
        with suppress(OSError):  # The name alone stands for a file that cannot be read.
            if path.is_file():
                with path.open("rb") as file:
                    status = os.fstat(file.fileno())
                    checksum = zlib.crc32(b"%d" % status.st_mtime_ns + file.read(_SAMPLED_BYTES), checksum)
                size += status.st_size
    return f"{checksum:08x}-{size}" if size else ""


def _breadth_first(root: Path) -> Iterator[Path]:
    folders = deque([root])
    while folders:
        with suppress(OSError):
            for path in sorted(folders.popleft().iterdir()):
                if not path.name.startswith((".", "__")) and not path.is_symlink():
                    yield path
                    folders += [path] if path.is_dir() else []


def _appended(commits: tuple[str, ...], latest: str) -> tuple[str, ...]:
    """Bounded. The first is kept, since a container starts from the same state again and again."""
    if not latest or commits[-1:] == (latest,):
        return commits
    return (
        *commits[:1],
        *[commit for commit in commits[1:] if commit != latest][2 - _COMMITS_KEPT :],
        latest,
    )
