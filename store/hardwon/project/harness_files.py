"""Where a harness keeps its files, and which of them it shows its agent by itself."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from hardwon.model.record import Record

_INCLUDE = r"(?s)```.*?```|`[^`\n]*`|(?<!\S)@(\S*[^\s.,;:)])"
_INCLUDE_DEPTH = 5
_READ_BYTES = 256 * 1024


class HarnessFiles(NamedTuple):
    """Declared by each module of `agents/harnesses`. Patterns are globs with forward slashes."""

    #: The environment variable that moves its home.
    variable: str
    #: The name of its home in the user's home.
    folder: str
    #: The variable names the folder that holds `folder`, and not the home itself.
    variable_names_parent: bool = False
    #: The rule files that it loads, from the top of a project.
    rules: tuple[str, ...] = ()
    #: Those that it also loads from a subfolder, once its agent works on a file there. In doubt, none.
    nested_rules: tuple[str, ...] = ()
    #: The rule files that it loads for every project, from its home.
    user_rules: tuple[str, ...] = ()
    #: Rule files that it passes over if one of these others is beside them.
    overridden_by: Mapping[str, tuple[str, ...]] = {}
    #: It also loads the files that a rule file names as `@path`.
    follows_includes: bool = False
    #: Folders of memory in its home, each with its layout: `memory folder`, `task groups` or `plugin`.
    stores: Mapping[str, str] = {}
    #: The files of those folders that it loads at a session's start, from its home.
    loaded_memory: tuple[str, ...] = ()
    #: The key of its settings that moves its memory folder.
    store_setting: str = ""

    def home(self) -> Path:
        if not (chosen := os.environ.get(self.variable)):
            return Path.home() / self.folder
        return Path(chosen, self.folder if self.variable_names_parent else "").expanduser()

    def moved_store(self, worktree: Path, *, of_user: bool = True) -> Path | None:
        """The memory folder that the project's settings name, or else the user's, if it has an index."""
        project = [worktree / self.folder / name for name in ("settings.local.json", "settings.json")]
        user = [self.home() / "settings.json"] if of_user else []
        for file in project + user if self.store_setting else ():
            if named := _setting(file, self.store_setting):
                folder = Path(os.path.expanduser(named))
                return folder if folder.is_absolute() and os.path.isfile(folder / "MEMORY.md") else None
        return None

    def loads(self, file: Path, worktree: Path, subfolders: Iterable[Path] = ()) -> bool:
        """Whether a session at the top of this checkout has the file, after working in those subfolders."""
        target, home = os.path.realpath(file), self.home()
        if not os.path.isfile(target):
            return False
        if any(
            file.match(pattern) and file.is_relative_to(os.path.realpath(home))
            for pattern in self.loaded_memory
        ):
            return True
        files = [*self._rule_files(worktree, self.rules), *self._rule_files(home, self.user_rules)]
        files += [found for folder in subfolders for found in self._rule_files(folder, self.nested_rules)]
        if file.name == "MEMORY.md" and (store := self.moved_store(worktree)):
            files.append(store / file.name)
        seen: set[str] = set()
        for _ in range(_INCLUDE_DEPTH + 1):
            fresh = set(map(os.path.realpath, files)) - seen
            if target in fresh or not self.follows_includes:
                return target in fresh
            seen |= fresh
            files = [included for path in fresh for included in _included(path)]
        return False

    def _rule_files(self, folder: Path, patterns: tuple[str, ...]) -> Iterator[Path]:
        for pattern in patterns:
            if not any(os.path.isfile(folder / other) for other in self.overridden_by.get(pattern, ())):
                yield from folder.glob(pattern) if "*" in pattern else [folder / pattern]


def already_loaded(record: "Record", harness: str, worktree: Path, *, at_edit: bool = False) -> bool:
    """Whether the harness shows its agent this record's text by itself, from a file that it was imported from.

    `at_edit`, it also has the rules that are scoped to the edited file by a glob or, in some harnesses, a subfolder.
    """
    from hardwon.model.file_ties import FileTies, checksum  # Every run of the hook imports this module.

    ties = FileTies.of(record)
    if ties is None or (files := declared().get(harness)) is None:
        return False
    text = checksum(record.text)
    names = [name for name, imported in ties.files.items() if imported == text]
    if at_edit:
        return any(
            files.loads(worktree / name, worktree, [worktree / top for top in Path(name).parents[:-1]])
            for name in names
        )
    return any(files.loads(worktree / name, worktree) for name in names if name not in ties.deferred)


def _setting(file: Path, key: str) -> str:
    """A harness passes over a settings file that is missing or damaged, and so does this."""
    try:
        value = json.loads(file.read_bytes())[key] if file.is_file() else ""
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        return ""
    return value if isinstance(value, str) and "\0" not in value else ""


def _included(path: str) -> list[Path]:
    """The files that a rule file names as `@path`, outside code. One that cannot be read names none."""
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return []
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        names = re.findall(_INCLUDE, file.read(_READ_BYTES))
    return [Path(path).parent / os.path.expanduser(name) for name in names if name and "\0" not in name]


def declared() -> Mapping[str, HarnessFiles]:
    """By harness name. Harnesses are plug-ins that lie above this layer, so they are looked up by name."""
    files: Mapping[str, HarnessFiles] = import_module("hardwon.agents.harnesses").declared_files()
    return files
