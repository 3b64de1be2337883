"""Facts about a git checkout. The common ones are read from files, because the hook cannot wait for git."""

import os
import re
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple


class Head(NamedTuple):
    """`branch` is empty when detached; `commit` is empty before the first commit and outside git."""

    branch: str = ""
    commit: str = ""


class Move(NamedTuple):
    """An entry of a reflog."""

    commit: str
    time: int
    message: str


def run(worktree: Path, *args: str, timeout: float = 4.0) -> str | None:
    """What git printed, or None if it failed, took too long or is not installed."""
    import subprocess

    # A git hook that started us may have pointed these at some other repository.
    steering = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")
    env = {name: value for name, value in os.environ.items() if name not in steering}
    env["GIT_NO_LAZY_FETCH"] = "1"  # A partial clone would fetch what it lacks from the network.
    command = ["git", "--no-optional-locks", "-c", "core.fsmonitor=false", "-c", "core.quotepath=off", *args]
    try:
        done = subprocess.run(
            command, cwd=worktree, env=env, stdin=subprocess.DEVNULL, capture_output=True, timeout=timeout
        )
    except (OSError, ValueError, subprocess.TimeoutExpired):
        return None
    return done.stdout.decode("utf-8", "replace") if done.returncode == 0 else None


def directories(worktree: Path) -> tuple[Path, Path] | None:
    """The worktree's own git directory and the one that all worktrees share, if it is the top of a checkout."""
    # Every event asks this of each ancestor, and a Path is slow to make.
    if not os.path.exists(f"{worktree}/.git"):
        return None
    own = worktree / ".git"
    if os.path.isfile(own):
        own = (worktree / _first_line(worktree, ".git").removeprefix("gitdir:").strip()).resolve()
    if not os.path.isfile(f"{own}/HEAD"):
        return None
    common = _first_line(own, "commondir")
    return own, (own / common).resolve() if common else own


def checkout_of(path: str, worktree: Path) -> Path:
    """The worktree of this one's repository that holds an absolute path; this one if no other does."""
    for folder in Path(path).parents:
        if folder == worktree:
            break
        if theirs := directories(folder):
            ours = directories(worktree)
            return folder if ours and ours[1].resolve() == theirs[1].resolve() else worktree
    return worktree


def head(worktree: Path) -> Head:
    found = directories(worktree)
    if found is None:
        return Head()
    own, common = found
    line = _first_line(own, "HEAD")
    if not line.startswith("ref: "):
        return Head("", line)
    ref = line.removeprefix("ref: ")
    if ref.endswith("/.invalid"):  # Refs are in a reftable, which only git can read.
        asked = (run(worktree, *args) for args in (["branch", "--show-current"], ["rev-parse", "HEAD"]))
        return Head(*((answer or "").strip() for answer in asked))
    commit = _first_line(common, ref)
    if not commit:
        before, listed, _ = _read(common, "packed-refs").partition(f" {ref}\n")
        commit = before.rpartition("\n")[2] if listed else ""
    return Head(ref.removeprefix("refs/heads/"), commit)


def root_commit(worktree: Path, timeout: float) -> str:
    """The first commit of the checked-out history, or "" if git cannot tell in time."""
    if not head(worktree).commit:
        return ""
    return (
        run(worktree, "rev-list", "--max-parents=0", "--first-parent", "HEAD", timeout=timeout) or ""
    ).strip()


def has_commits(worktree: Path, commits: Collection[str]) -> set[str] | None:
    """Those of the commits that the repository holds, or None if git cannot tell."""
    # Without `--missing`, a partial clone would ask its remote for them.
    listed = run(worktree, "rev-list", "--no-walk", "--ignore-missing", "--missing=allow-any", *commits, "--")
    return None if listed is None else set(listed.split())


def logged_commits(git_dir: Path, commits: Collection[str]) -> set[str]:
    """Those of the commits that the reflog or the packed refs name. Works where git refuses to run."""
    named = _read(git_dir, "logs/HEAD") + _read(git_dir, "packed-refs")
    return {commit for commit in commits if commit in named}


def began_elsewhere(git_dir: Path) -> bool:
    """Whether its first commit came by a clone or a pull. Without a reflog, whether it has a remote."""
    first = _first_line(git_dir, "logs/HEAD")
    return "\tcommit (initial)" not in first if first else bool(remote(git_dir))


def branch_log(worktree: Path, branch: str) -> list[Move]:
    """A branch's reflog, oldest first. Git carries it through a rename, and deletes it with the branch."""
    found = directories(worktree)
    log = _read(found[1], f"logs/refs/heads/{branch}") if found and ".." not in branch else ""
    entries = re.findall(r"(?m)^\w+ (\w+) [^\t\n]* (\d+) [+-]\d+\t(.*)$", log)
    return [Move(commit, int(time), message) for commit, time, message in entries]


def has_unpushed_commits(worktree: Path) -> bool:
    return bool((run(worktree, "rev-list", "-1", "HEAD", "--not", "--remotes", "--") or "").strip())


def remote(git_dir: Path) -> str:
    """Where `origin`, or else the first remote, leads: `host/path`, `file:path`, or "" if there is none.

    The SSH and HTTPS addresses of a repository give the same answer, which holds no credentials.
    """
    section = r'^[ \t]*\[remote "(.*)"\].*\n(?:(?![ \t]*\[).*\n)*?[ \t]*url[ \t]*=[ \t]*(.*)'
    urls = dict(re.findall(section, _read(git_dir, "config"), re.MULTILINE | re.IGNORECASE))
    url = (urls.get("origin") or next(iter(urls.values()), "")).strip().strip('"')
    address = re.fullmatch(r"\w[\w+.-]*://(?:.*@)?([^/:]+)(?::\d*)?/([^?#]*).*", url) or re.fullmatch(
        r"(?:[^/]*@)?([^/:]{2,}):(?!//)(.*)", url
    )
    if address:
        where = f"{address[1]}/{address[2].lstrip('/')}".lower()
    else:
        where = url and "file:" + url.rpartition("@")[2].removeprefix("file://")
    return where.rstrip("/").removesuffix(".git").rstrip("/")


def tracks_folder(worktree: Path, git_dir: Path, folder: str) -> bool:
    """Whether git's index holds a file below this worktree-relative folder. `git_dir` is the worktree's own."""
    try:
        index = (git_dir / "index").read_bytes()
    except OSError:
        return False
    if index[:8] != b"DIRC\0\0\0\2" or any(git_dir.glob("sharedindex.*")):  # Only git can read the others.
        return bool(run(worktree, "--literal-pathspecs", "ls-files", "--", folder))
    # An entry's path follows 16 bits of flags, of which the last 12 are its length.
    paths = re.finditer(re.escape(os.fsencode(folder)) + b"/[^\0]+", index)
    return any(int.from_bytes(index[p.start() - 2 : p.start()]) & 0xFFF == len(p[0]) for p in paths)


def _first_line(folder: Path, name: str) -> str:
    return _read(folder, name).partition("\n")[0].strip()


def _read(folder: Path, name: str) -> str:
    try:
        with open(f"{folder}/{name}", "rb") as file:
            return file.read().decode("utf-8", "surrogateescape")
    except OSError:
        return ""
