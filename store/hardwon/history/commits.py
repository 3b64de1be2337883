"""The checked-out branch's commits as entries."""

import re
from collections.abc import Iterator
from pathlib import Path

from hardwon.errors import HardwonError
from hardwon.model.history import Entry
from hardwon.project import git

_MOST, _SECONDS = 20_000, 120.0
_REVERTS = (
    r"(?im)\brevert(?:s|ed|ing)?:? (?:commit )?([0-9a-f]{7,64})\b",
    r"(?i)\Arevert(?:\([^)\n]*\))?!?:? +(?:\"(.*)\"|(.+))",
)


def tip(worktree: Path) -> str:
    """What has to change for there to be more commits, or "" if there are none. Starts no process."""
    found, commit = git.directories(worktree), git.head(worktree).commit
    return f"{commit} shallow" if found and commit and (found[1] / "shallow").exists() else commit


def since(worktree: Path, earlier_tip: str) -> Iterator[Entry]:
    """Newest first, the commits that an earlier tip lacked, and reverts of any age. Merges are left out."""
    known = [f"^{earlier_tip}"] if earlier_tip.isalnum() else []
    # Listing files is the slow part of a log, and only a revert's are of use.
    candidates = _log(worktree, "--name-only", "--no-renames", "-i", "--grep=revert", *known)
    reverts = {entry.commit: entry for entry in candidates if entry.reverts}
    yield from (reverts.pop(entry.commit, entry) for entry in _log(worktree, *known))
    yield from reverts.values()


def _log(worktree: Path, *options: str) -> Iterator[Entry]:
    fixed = ("--no-merges", "--no-show-signature", "--encoding=UTF-8", "--ignore-missing", f"-{_MOST}")
    layout = "--format=%x00%H %ct%n%B%x00"  # A cherry-pick keeps the author's time.
    printed = git.run(worktree, "log", *fixed, layout, *options, "HEAD", "--", timeout=_SECONDS)
    if printed is None:
        raise HardwonError(f"Cannot read the commits of {worktree}: `git log` failed there.")
    parts = printed.split("\0")
    for described, listed in zip(parts[1::2], parts[2::2], strict=True):
        head, _, message = described.partition("\n")
        commit, _, time = head.partition(" ")
        files = tuple(filter(None, listed.split("\n")))
        yield Entry(
            "commit", message, time=int(time or 0), files=files, commit=commit, reverts=_reverted(message)
        )


def _reverted(message: str) -> str:
    found = next(filter(None, (re.search(pattern, message) for pattern in _REVERTS)), None)
    return next(filter(None, found.groups()), "") if found else ""
