"""What became of an anchored file and its symbols, and where they went. Every search has a deadline."""

import posixpath
import re
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from hardwon.model.sources import Drift
from hardwon.project import git
from hardwon.project.identity import is_too_wide
from hardwon.sources import files, walk
from hardwon.sources.cited_code import parse_file, read_code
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
        self._directories = git.directories(worktree)

    def is_not_checked_out(self, path: str) -> bool:
        """Whether a missing file is only left out here, by a sparse checkout or in a submodule never fetched."""
        if self._directories is None:
            return False
        if (self._directories[0] / "info" / "sparse-checkout").exists():
            listed = self._git("--literal-pathspecs", "ls-files", "-t", "--", path)
            # Without git's answer, a missing file proves nothing in such a checkout.
            if listed.startswith("S ") or self.out_of_time or not self._git_works:
                return True
        modules = self._read(".gitmodules").decode(errors="replace")
        return any(
            walk.is_under(path, folder) and not (self._worktree / folder / ".git").exists()
            for folder in re.findall(r'^\s*path\s*=\s*"?(.+?)"?\s*$', modules, re.MULTILINE)
        )

    def follow(self, path: str, size: int | None, content: str | None) -> str | None:
        """The present name of a missing file that had this size and content digest, if it was renamed."""
        for _ in range(_MOST_RENAMES):
            renamed = self._renamed_in_git(path)
            if renamed is None:
                return self._moved_outside_git(path, size, content)
            target = files.inside(self._worktree, renamed)
            if target and (target.exists() or self.is_not_checked_out(renamed)):
                return renamed
            path = renamed
        return None

    def code_naming(self, names: Sequence[str]) -> list[str]:
        """The code files in which any of the names occurs as a word."""
        if self._git_works:
            patterns = [argument for name in names for argument in ("-e", name)]
            code = [f"*{suffix}" for suffix in LANGUAGES]
            found = self._git("grep", "-lzIwF", "--no-color", "--untracked", *patterns, "--", *code)
            return [path for path in found.split("\0") if path and not walk.exclusion(path)]
        word = re.compile(rb"(?<!\w)(?:%b)(?!\w)" % b"|".join(re.escape(name.encode()) for name in names))
        return [path for path in self._walk() if language_of(path) and word.search(self._read(path))]

    @property
    def out_of_time(self) -> bool:
        return time.monotonic() >= self._deadline

    @cached_property
    def _git_works(self) -> bool:
        """False outside git, and where git refuses a folder that another user owns."""
        return bool(self._git("rev-parse", "--git-dir") or (self._directories and self.out_of_time))

    def _git(self, *arguments: str) -> str:
        if arguments not in self._answers and self._directories and not self.out_of_time:
            printed = git.run(self._worktree, *arguments, timeout=self._deadline - time.monotonic())
            if printed is not None or not self.out_of_time:
                self._answers[arguments] = printed or ""
        return self._answers.get(arguments, "")

    def _walk(self) -> Iterator[str]:
        if is_too_wide(self._worktree):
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
        if self._git_works:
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


def file_drift(worktree: Path, path: str, anchor: Mapping[str, Any], tracer: Tracer) -> Iterator[Drift]:
    """What became of an anchored file that is no longer as it was, and of its symbols."""
    exists = (worktree / path).exists()
    if not exists and tracer.is_not_checked_out(path):
        return
    now = path if exists else tracer.follow(path.rstrip("/"), anchor.get("size"), anchor.get("digest"))
    moved_to = None if now == path else now
    if now is None and anchor["cited"]:
        yield Drift(path, None, "gone")
    elif moved_to:
        yield Drift(path, None, "moved", moved_to)
    if "symbols" not in anchor:
        return
    code = parse_file(worktree, now) if now else None
    if now and code is None:
        return  # it is there but cannot be read, so nothing is known
    for name, state in anchor["symbols"].items():
        if code is None or name not in code:
            yield _missing_symbol(worktree, path, name, state, tracer)
        elif code.fingerprint(name) != state["fingerprint"]:
            yield Drift(path, name, "changed", moved_to, _diff(name, state, code.text(name)))


def _missing_symbol(worktree: Path, path: str, name: str, state: Mapping[str, Any], tracer: Tracer) -> Drift:
    """Moved, if the very same code now stands in another file. A namesake alone proves nothing."""
    for other in tracer.code_naming([name.rpartition(".")[2]]):
        if tracer.out_of_time:
            break
        code = parse_file(worktree, other)
        if code and name in code and code.fingerprint(name) == state["fingerprint"]:
            return Drift(path, name, "moved", other)
    return Drift(path, name, "gone", diff=_diff(name, state, ""))


def _diff(name: str, state: Mapping[str, Any], text: str) -> str:
    from difflib import unified_diff

    if not state["text"]:
        return ""
    then, now = state["text"].splitlines(), text.splitlines()
    cut = state.get("cut", False)
    now = now[: len(then)] if cut else now
    lines = list(unified_diff(then, now, f"{name}, as recorded", f"{name}, now", lineterm=""))
    if cut:
        lines.append(f"(Only its first {len(then)} lines were kept for comparison.)")
    return "\n".join(lines)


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
