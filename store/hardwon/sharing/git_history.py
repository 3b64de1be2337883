"""What git's history says of shared files: it alone tells a reverted file from one on an older branch."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from hardwon.project import git
from hardwon.sharing.folder import name_of

#: A plain patch for every commit, whatever the user's or the repository's settings say.
_LOG = (
    *("log", "--full-history", "-m", "--patch", "--root", "--unified=0", "--format="),
    *("--text", "--no-renames", "--no-ext-diff", "--no-textconv", "--no-color", "--no-show-signature"),
)
_VERSION = re.compile(r"^[+-]versions = \"([0-9a-f]{6})\b", re.MULTILINE)
_DELETION = re.compile(r"^--- .*/(\w+)\.toml\n\+\+\+ /dev/null$", re.MULTILINE)


class GitHistory(NamedTuple):
    """All empty if git cannot tell. An older file then counts as a discarded edit, and reaches Review."""

    #: The versions that were ever committed on the checked-out branch, and on any local branch.
    here: frozenset[str]
    anywhere: frozenset[str]
    #: The ids whose files a commit of the checked-out branch deleted.
    deleted: frozenset[str]


def read(worktree: Path, older: Sequence[str], missing: Sequence[str]) -> GitHistory:
    """Ask about the records whose files are `older` than they are, and those whose files are `missing`."""
    here = _log(worktree, "HEAD", [*older, *missing])
    branches = _log(worktree, "--branches", older) if older else ""
    return GitHistory(
        frozenset(_VERSION.findall(here)),
        frozenset(_VERSION.findall(here + branches)),
        frozenset(_DELETION.findall(here)),
    )


def _log(worktree: Path, commits: str, ids: Sequence[str]) -> str:
    return git.run(worktree, *_LOG, commits, "--", *map(name_of, ids)) or ""
