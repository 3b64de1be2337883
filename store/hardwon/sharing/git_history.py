"""What git's history says of shared files: it alone tells a reverted file from one on an older branch."""

import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from hardwon.db.registry import SHARES
from hardwon.db.workspace import Workspace
from hardwon.model.exchange import Authorship, Commit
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


def authorship(workspace: Workspace, record_id: str) -> Authorship | None:
    """None for a record that is not shared, which starts no git."""
    if not (share := workspace.local.table(SHARES).latest(record_id)):
        return None
    worktree, name = workspace.worktree, name_of(share["key"])
    return _authorship(worktree, name, git.head(worktree).commit)._replace(
        uncommitted=bool(git.run(worktree, "status", "--porcelain", "--untracked-files=all", "--", name))
    )


@lru_cache(256)
def _authorship(worktree: Path, name: str, commit: str) -> Authorship:
    """It walks the whole history, and the app asks again whenever it redraws."""
    options = ("--no-show-signature", "--no-follow", "--encoding=UTF-8", "--format=%H%x00%aN%x00%as")
    printed = git.run(worktree, "log", *options, "HEAD", "--", name) if commit else None
    commits = [Commit(*line.split("\0")) for line in (printed or "").split("\n") if line.count("\0") == 2]
    return Authorship(commits[-1], commits[0]) if commits else Authorship()


def _log(worktree: Path, commits: str, ids: Sequence[str]) -> str:
    return git.run(worktree, *_LOG, commits, "--", *map(name_of, ids)) or ""
