"""Finding where a file or a definition went. Every search gives up at a deadline."""

import posixpath
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from hardwon.project import git
from hardwon.sources import files, walk
from hardwon.sources.cited_code import read_code
from hardwon.sources.grammars import LANGUAGES, language_of

_MOST_RENAMES = 20
_SAME_FILE = 0.5  # the share of lines that git, too, asks of a rename

#: What git printed, by its arguments. It holds for as long as the worktree stays as it is.
Answers = dict[tuple[str, ...], str]


class Tracer:
    """Searches of one worktree that share `seconds` between them."""

    def __init__(self, worktree: Path, seconds: float, answers: Answers | None = None) -> None:
        self._answers = {} if answers is None else answers
        self._worktree = worktree
        self._deadline = time.monotonic() + seconds
        self._in_git = (worktree / ".git").exists()

    def follow(self, path: str, size: int | None, content: str | None) -> str | None:
        """The present name of a missing file that had this size and content digest, if it was renamed."""
        for _ in range(_MOST_RENAMES):
            renamed = self._renamed_in_git(path)
            if renamed is None:
                return self._moved_outside_git(path, size, content)
            target = files.inside(self._worktree, renamed)
            if target and target.exists():
                return renamed
            path = renamed
        return None

    def code_naming(self, names: Sequence[str]) -> list[str]:
        """The code files in which any of the names occurs as a word."""
        if self._in_git:
            patterns = [argument for name in names for argument in ("-e", name)]
            code = [f"*{suffix}" for suffix in LANGUAGES]
            found = self._git("grep", "-lzIwF", "--no-color", "--untracked", *patterns, "--", *code)
            return [path for path in found.split("\0") if path and not walk.exclusion(path)]
        word = re.compile(rb"(?<!\w)(?:%b)(?!\w)" % b"|".join(re.escape(name.encode()) for name in names))
        return [path for path in self._walk() if language_of(path) and word.search(self._read(path))]

    @property
    def out_of_time(self) -> bool:
        return time.monotonic() >= self._deadline

    def _git(self, *arguments: str) -> str:
        if arguments not in self._answers and self._in_git and not self.out_of_time:
            printed = git.run(self._worktree, *arguments, timeout=self._deadline - time.monotonic())
            if printed is not None or not self.out_of_time:
                self._answers[arguments] = printed or ""
        return self._answers.get(arguments, "")

    def _walk(self) -> Iterator[str]:
        if walk.is_too_wide(self._worktree):
            return
        for path in walk.list_files(self._worktree):
            if self.out_of_time:
                return
            yield path

    def _read(self, path: str) -> bytes:
        return read_code(self._worktree, path) or b""

    def _renamed_in_git(self, path: str) -> str | None:
        listing = ("-M", "-z", "--name-status", "--diff-filter=R")
        if staged := _new_name(self._git("diff-index", "--cached", *listing, "HEAD"), path):
            return staged
        # Files tend to move together, so the commit that moved another may have moved this one.
        for arguments, changes in self._answers.items():
            moved = _new_name(changes, path) if arguments[0] == "diff-tree" else None
            if moved and (self._worktree / moved).exists():
                return moved
        # With a path given, git shows a rename as a deletion; the whole commit says where it went.
        commit = self._git("--literal-pathspecs", "rev-list", "-1", "HEAD", "--", path).strip()
        changes = commit and self._git("diff-tree", "-r", "-m", "--no-commit-id", *listing, commit)
        return _new_name(changes, path)

    def _moved_outside_git(self, path: str, size: int | None, content: str | None) -> str | None:
        """A plain `mv`: a file that git has not committed, with the old content or most of its lines."""
        if self._in_git:
            untracked = self._git("ls-files", "-z", "--others", "--exclude-standard")
            added = self._git("diff-index", "--cached", "-z", "--name-only", "--diff-filter=A", "HEAD")
            candidates = [new for new in (untracked + added).split("\0") if new and not walk.exclusion(new)]
        else:
            candidates = list(self._walk())
        name = posixpath.basename(path)
        candidates.sort(key=lambda new: posixpath.basename(new) != name)
        for new in candidates if size else ():
            with suppress(OSError):
                if (self._worktree / new).stat().st_size == size and files.digest(self._read(new)) == content:
                    return new
        old_lines = _lines(self._git("cat-file", "blob", f"HEAD:{path}").encode(errors="replace"))
        for new in candidates if old_lines else ():
            if self.out_of_time:
                break
            if posixpath.splitext(new)[1] == posixpath.splitext(path)[1]:
                new_lines = _lines(self._read(new))
                if len(old_lines & new_lines) > _SAME_FILE * max(len(old_lines), len(new_lines)):
                    return new
        return None


def _lines(data: bytes) -> set[bytes]:
    return {line.strip() for line in data.splitlines()} - {b""}


def _new_name(renames: str, path: str) -> str | None:
    """Look `path` up in git's `status, old, new` triples. A folder goes where all of its files went."""
    fields = renames.split("\0")
    moves = dict(zip(fields[1::3], fields[2::3], strict=False))
    if path in moves:
        return moves[path]
    below = {old[len(path) :]: new for old, new in moves.items() if old.startswith(path + "/")}
    folders = {new.removesuffix(rest) for rest, new in below.items() if new.endswith(rest)}
    return folders.pop() if len(folders) == 1 else None
