"""Which stores there are at a path, or in the usual places."""

import os
from codecs import BOM_UTF8
from collections.abc import Iterator
from pathlib import Path

from hardwon.errors import HardwonError
from hardwon.importing.formats import atoms, exports, insights, jelee, markdown, yuyu
from hardwon.importing.formats.items import Source
from hardwon.project.home import harness_home
from hardwon.sharing import sync

_YUYU = "yuyuyyyyyyyyyyyy/dsh-project-memory"
_INSIGHTS = "00080000/dsh-project-memory"
_JELEE = "Jelee0145/dsh-mem"
_ATOMS = "iv3rins/dsh-memory"
_EXPORT = "Hardwon export"
_GLOBAL_INSIGHTS = ".config/dsh-project-memory/global.json"
_RULE_FILES = (
    "AGENTS.md",
    "CLAUDE.md",
    "CLAUDE.local.md",
    ".claude/CLAUDE.md",
    ".claude/rules/*.md",
    "GEMINI.md",
)
_PARTS_OF_STORES = (
    *("mem-*.json", "experience.json", "insights.json", "tasks.json", "atoms.jsonl", "current.json"),
    *("MEMORY.md", "memory_summary.md"),
)
_HARNESSES = ("dsh", "claude-code", "codex")


def usual(worktree: Path) -> list[Source]:
    """The stores in a project and in the harnesses' homes."""
    homes = [source for name in _HARNESSES for source in _in_harness(harness_home(name))]
    return _once([*homes, *_in_user_home(Path.home()), *_in_project(worktree)])


def at(path: Path) -> list[Source]:
    """The stores at a file, a store's folder, a project, a harness's home or a user's home."""
    path = Path(os.path.abspath(path.expanduser()))
    if path.is_file():
        return [_file(path)]
    if not path.is_dir():
        raise HardwonError(f"Cannot import {path}: there is no such file or folder.")
    found = _in_folder(path)
    for child in () if found else sorted(filter(os.path.isdir, path.iterdir())):
        # In a folder of repositories, each keeps its own memory.
        owner = str(child) if (child / ".git").exists() else ""
        found += [source._replace(project=source.project or owner) for source in _in_folder(child)]
    if not found:
        raise HardwonError(
            f"There is nothing to import in {path}. Name a store, a project, a harness's home or an export."
        )
    return _once(found)


def _file(path: Path) -> Source:
    for folder in path.parents[:2] if any(map(path.match, _PARTS_OF_STORES)) else ():
        if store := next(_store(folder), None):
            return store
    if path.name == "atoms.jsonl":
        return Source(_ATOMS, path, atoms.read_atoms)
    if path.suffix.lower() in (".md", ".markdown"):
        return Source("rules", path, markdown.read_rules)
    with path.open("rb") as file:
        opening = file.read(200).removeprefix(BOM_UTF8).lstrip()
    if exports.BACKUP_OPENING.match(opening):
        return Source(_EXPORT, path, exports.read_json)
    if exports.LINES_OPENING.match(opening):
        return Source(_EXPORT, path, exports.read_lines)
    if b'"nextId"' in opening or b'"entries"' in opening:
        return Source(_JELEE, path, jelee.read)
    if b'"migratedAt"' in opening or path.name == "global.json":
        return Source(_INSIGHTS, path, insights.read_global)
    lines = path.suffix.lower() in (".jsonl", ".ndjson")
    return Source(_EXPORT, path, exports.read_lines if lines else exports.read_json)


def _in_folder(folder: Path) -> list[Source]:
    """A repository is never taken for a store or a home: its files could then write to other projects."""
    own = folder == Path.home() or any(folder.is_relative_to(harness_home(name)) for name in _HARNESSES)
    if own or not _has(folder, ".git", ".dsh-memory", ".dsh-project-memory"):
        for look in (_store, _in_harness, _in_user_home):
            if found := list(look(folder)):
                return found
    return [*_in_project(folder), *_store(folder / sync.FOLDER)]


def _store(folder: Path) -> Iterator[Source]:
    """The store that this very folder is."""
    if _has(folder, "records/mem-*.json"):
        yield Source(_YUYU, folder, yuyu.read)
    elif folder.name == "records" and _has(folder, "mem-*.json"):
        yield Source(_YUYU, folder.parent, yuyu.read)
    elif folder.name == ".dsh-project-memory" or _has(folder, "experience.json", "insights.json"):
        yield Source(_INSIGHTS, folder, insights.read, folder.parent)
    elif folder.name == ".dsh-memory" or _has(folder, "memory/atoms.jsonl"):
        yield Source(_ATOMS, folder, atoms.read, folder.parent)
    elif _has(folder, "memory_summary.md", "raw_memories.md") or (
        folder.name == "memories" and _has(folder, "MEMORY.md")
    ):
        yield Source("Codex memory", folder, markdown.read_codex)
    elif folder.name == "memory" and _has(folder, "memory.json"):
        yield Source(_JELEE, folder / "memory.json", jelee.read)
    elif (folder.name == "memory" and _has(folder, "*.md")) or (
        _has(folder, "MEMORY.md") and not _has(folder, ".git", *_RULE_FILES)
    ):
        yield Source("Claude Code memory", folder, markdown.read_claude)
    elif folder.name == "dsh-project-memory" and _has(folder, "global.json"):
        yield Source(_INSIGHTS, folder / "global.json", insights.read_global)
    elif folder.match(sync.FOLDER) and folder.is_dir():
        yield Source("shared records", folder, exports.read_shared, folder.parent.parent)


def _in_project(folder: Path) -> Iterator[Source]:
    for name in (".dsh-project-memory", ".dsh-memory"):
        if (folder / name).is_dir():
            yield from _store(folder / name)
    for file in (file for pattern in _RULE_FILES for file in sorted(folder.glob(pattern))):
        yield Source("rules", file, markdown.read_rules, folder)


def _in_user_home(folder: Path) -> Iterator[Source]:
    if (folder / _GLOBAL_INSIGHTS).is_file():
        yield Source(_INSIGHTS, folder / _GLOBAL_INSIGHTS, insights.read_global)
    for name in (".dsh", ".claude", ".codex"):
        yield from _in_harness(folder / name)


def _in_harness(folder: Path) -> Iterator[Source]:
    own = folder in map(harness_home, _HARNESSES)
    found = [*_store(folder / "storages/dsh_project_memory"), *_store(folder / "memories")]
    if (folder / "memory/memory.json").is_file():
        found += _store(folder / "memory")
    for memory in sorted(folder.glob("projects/*/memory")):
        found += [source._replace(project=memory.parent.name) for source in _store(memory)]
    for name in ("AGENTS.md", "CLAUDE.md") if found or own else ():
        if (folder / name).is_file():
            found.append(Source("rules", folder / name, markdown.read_global_rules))
    yield from found


def _has(folder: Path, *patterns: str) -> bool:
    return any(next(folder.glob(pattern), None) for pattern in patterns)


def _once(sources: list[Source]) -> list[Source]:
    """CLAUDE.md is often a link to AGENTS.md."""
    first: dict[str, Source] = {}
    for source in sources:
        first.setdefault(os.path.realpath(source.path), source)
    return list(first.values())
