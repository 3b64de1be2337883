"""Which stores there are at a path, or in the usual places."""

import os
import re
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from hardwon.errors import HardwonError
from hardwon.importing.formats import (
    atoms,
    exports,
    insights,
    jelee,
    knowledge_graph,
    markdown,
    task_groups,
    yuyu,
)
from hardwon.importing.formats.items import Item, Json, Source, json_lines
from hardwon.importing.retiring import resolved
from hardwon.project.harness_files import HarnessFiles, declared
from hardwon.project.identity import is_too_wide
from hardwon.sharing.folder import FOLDER
from hardwon.sources import walk

_YUYU = "yuyuyyyyyyyyyyyy/dsh-project-memory"
_INSIGHTS = "00080000/dsh-project-memory"
_JELEE = "Jelee0145/dsh-mem"
_ATOMS = "iv3rins/dsh-memory"
_EXPORT = "Hardwon export"
_GRAPH = "MCP knowledge graph"
_SERENA = ".serena/memories"
_BANK = "memory-bank"
_PROJECT_MARKER = ".project_root"
_GLOBAL_INSIGHTS = ".config/dsh-project-memory/global.json"
#: The rule files of tools that Hardwon is not installed into.
_OTHER_RULE_FILES = (
    *(".cursor/rules/**/*.mdc", ".cursorrules", ".windsurfrules", ".windsurf/rules/**/*.md"),
    *(".clinerules", ".clinerules/**/*.md"),
    *(".github/copilot-instructions.md", ".github/instructions/**/*.instructions.md"),
)
_OPENING_BYTES = 1 << 20
_PARTS_OF_STORES = (
    *("mem-*.json", "experience.json", "insights.json", "tasks.json", "atoms.jsonl", "current.json"),
    *("MEMORY.md", "memory_summary.md"),
)


class Discovered(NamedTuple):
    sources: list[Source]
    #: Whether a Markdown file would be among them if it existed. None if no folder was searched.
    would_find: Callable[[Path], bool] | None = None


def usual(worktree: Path) -> Discovered:
    """The stores in a project and in the harnesses' homes."""
    homes = [source for files in declared().values() for source in _in_harness(files.home(), files)]
    homes += _moved_stores(worktree, of_user=True)
    return _discovered(
        [*homes, *_in_user_home(Path.home()), *_in_project(worktree, nested=True)], [worktree, *_homes()]
    )


def at(path: Path) -> Discovered:
    """The stores at a file, a store's folder, a project, a harness's home or a user's home."""
    path = Path(os.path.abspath(path.expanduser()))
    if path.is_file():
        return Discovered([_file(path)])
    if not path.is_dir():
        raise HardwonError(f"Cannot import {path}: there is no such file or folder.")
    found = _in_folder(path)
    for child in () if found else sorted(filter(os.path.isdir, path.iterdir())):
        # In a folder of repositories, each keeps its own memory.
        owner = str(child) if (child / ".git").exists() else ""
        found += [source._replace(project=source.project or owner) for source in _in_folder(child)]
    if not found and not _has(path, ".git"):
        found = _markdown_folder(path)
    if not found:
        raise HardwonError(
            f"There is nothing to import in {path}. Name a store, a project, a harness's home, "
            "a folder of lessons or an export."
        )
    return _discovered(found, [path])


def _file(path: Path) -> Source:
    for folder in path.parents[:2] if any(map(path.match, _PARTS_OF_STORES)) else ():
        if store := next(_store(folder), None):
            return store
    for folder in path.parents if path.suffix == ".md" else ():
        if folder.name == _BANK or folder.match(_SERENA):
            for store in _store(folder):
                return store
    if path.name == "atoms.jsonl":
        return Source(_ATOMS, path, atoms.read_atoms)
    for files in declared().values():
        if path.is_relative_to(home := files.home()):
            for source in _in_harness(home, files):
                if source.path == path:
                    return source
    if (ruled := _rule_folder(path)) is not None:
        top = markdown.repository_of(path)
        nested = ruled.relative_to(top).as_posix() if top and top in ruled.parents else ""
        return Source("rules", path, markdown.read_rules, folder=nested)
    if path.suffix.lower() == ".mdc":
        return Source("rules", path, markdown.read_rules)
    if path.suffix.lower() in (".md", ".markdown"):
        return Source("Markdown", path, markdown.read_file)
    return _by_content(path)


def _by_content(path: Path) -> Source:
    """How a file begins says more than its name, since `export --format` writes either kind under any name."""
    with path.open("rb") as file:
        start = file.read(_OPENING_BYTES).removeprefix(BOM_UTF8).lstrip()
    opening = start[:200]
    if exports.BACKUP_OPENING.match(opening):
        return Source(_EXPORT, path, exports.read_json)
    first = _first_objects(start)
    if any(raw.get("type") in knowledge_graph.TYPES and "text" not in raw for raw in first):
        return Source(_GRAPH, path, knowledge_graph.read)
    if any(raw.keys() & {"text", "problem"} for raw in first):
        return Source(_EXPORT, path, exports.read_json if opening.startswith(b"[") else exports.read_lines)
    if b'"nextId"' in opening or (b'"entries"' in opening and b'"version"' in start):
        return Source(_JELEE, path, jelee.read)
    if b'"migratedAt"' in opening or path.name == "global.json":
        return Source(_INSIGHTS, path, insights.read_global)
    suffix = path.suffix.lower()
    if any(isinstance(raw.get("records"), dict) for raw in first):
        return Source(_EXPORT, path, exports.read_json)
    if first or not (re.match(rb"\{|\[\s*[]{]", opening) or suffix in (".json", ".jsonl", ".ndjson")):
        return Source("unknown format", path, _refuse_unknown)
    # JSON that is damaged, or too long to judge by its start. The reader says what is wrong with it.
    lines = suffix in (".jsonl", ".ndjson") or exports.LINES_OPENING.match(opening)
    return Source(_EXPORT, path, exports.read_lines if lines else exports.read_json)


def _first_objects(start: bytes) -> list[Json]:
    """The objects that the start of a file holds, as one JSON value or as JSON Lines."""
    whole = next((value for _, value in json_lines("", [start])), None)
    if isinstance(whole, HardwonError):
        whole = [value for _, value in json_lines("", start.splitlines()[:100])] if start[:1] != b"[" else []
    return [value for value in (whole if isinstance(whole, list) else [whole]) if isinstance(value, dict)]


def _refuse_unknown(source: Source) -> Iterator[Item]:
    raise HardwonError(
        "Hardwon does not know its format. It reads Markdown, its own exports, the stores of four dsh plugins, "
        'and JSON Lines such as {"text": "Use pnpm"}'
    )


def _in_folder(folder: Path) -> list[Source]:
    """A repository is never taken for a store or a home: its files could then write to other projects."""
    own = folder == Path.home() or any(map(folder.is_relative_to, _homes()))
    if own or not _has(folder, ".git", ".dsh-memory", ".dsh-project-memory"):
        for look in (_store, _in_any_harness, _in_user_home):
            if found := list(look(folder)):
                return found
    return [
        *_in_project(folder, nested=_has(folder, ".git", *_rule_patterns())),
        *_store(folder / FOLDER),
        *_moved_stores(folder, of_user=False),
    ]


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
    elif folder.match(f"{_SERENA}/global") and _has(folder, "**/*.md"):
        yield Source("Serena memory", folder, markdown.read_serena)
    elif folder.match(_SERENA) and _has(folder, "**/*.md"):
        if _has(folder, "global"):  # The topic is reserved, so this is the user's own folder.
            yield from _store(folder / "global")
        else:
            yield Source("Serena memory", folder, markdown.read_serena, folder.parent.parent)
    elif folder.name == _BANK and _has(folder, "project[bB]rief.md", "activeContext.md"):
        yield Source("Cline memory bank", folder, markdown.read_memory_bank, folder.parent)
    elif _has(folder, "memory_summary.md", "raw_memories.md") or (
        folder.name == "memories" and _has(folder, "MEMORY.md")
    ):
        yield Source("Codex memory", folder, task_groups.read)
    elif folder.name == "memory" and _has(folder, "memory.json"):
        yield Source(_JELEE, folder / "memory.json", jelee.read)
    elif (folder.name == "memory" and _has(folder, "*.md")) or (
        _has(folder, "MEMORY.md") and not _has(folder, ".git", *_rule_patterns())
    ):
        owner = "Gemini CLI" if _has(folder.parent, _PROJECT_MARKER) else "Claude Code"
        yield Source(f"{owner} memory", folder, markdown.read_lessons)
    elif folder.name == "dsh-project-memory" and _has(folder, "global.json"):
        yield Source(_INSIGHTS, folder / "global.json", insights.read_global)
    elif folder.match(FOLDER) and folder.is_dir():
        yield Source("shared records", folder, exports.read_shared, folder.parent.parent)


def _in_project(folder: Path, *, nested: bool) -> Iterator[Source]:
    for name in (".dsh-project-memory", ".dsh-memory"):
        if (folder / name).is_dir():
            yield from _store(folder / name)
    for store in (folder / _BANK, folder / "docs" / _BANK, folder / _SERENA):
        # A repository's files never make global notes.
        yield from (found._replace(within=folder) for found in _store(store) if found.within)
    if (graph := folder / "memory.jsonl").is_file() and _by_content(graph).format == _GRAPH:
        yield Source(_GRAPH, graph, knowledge_graph.read, folder)
    subfolders: set[str] = set()
    if nested and not is_too_wide(resolved(folder)):
        for name in walk.list_files(folder):
            while (name := name.rpartition("/")[0]) and name not in subfolders:
                subfolders.add(name)
    patterns = {pattern: pattern.partition("/")[0] for pattern in _rule_patterns()}
    for subfolder in ("", *sorted(subfolders)):
        for pattern, start in patterns.items():
            found = (
                (folder / subfolder).glob(pattern) if os.path.lexists(f"{folder}/{subfolder}/{start}") else ()
            )
            for file in sorted(file for file in found if not file.is_dir()):
                yield Source("rules", file, markdown.read_rules, folder, folder=subfolder)


def _moved_stores(worktree: Path, *, of_user: bool) -> Iterator[Source]:
    for files in declared().values():
        if store := files.moved_store(worktree, of_user=of_user):
            yield Source("Claude Code memory", store, markdown.read_lessons)


def _in_user_home(folder: Path) -> Iterator[Source]:
    if (folder / _GLOBAL_INSIGHTS).is_file():
        yield Source(_INSIGHTS, folder / _GLOBAL_INSIGHTS, insights.read_global)
    yield from _store(folder / _SERENA / "global")
    for files in declared().values():
        yield from _in_harness(folder / files.folder, files)


def _in_any_harness(folder: Path) -> Iterator[Source]:
    for files in declared().values():
        yield from _in_harness(folder, files)


def _in_harness(folder: Path, files: HarnessFiles) -> Iterator[Source]:
    """A folder other than the harness's own home counts as a copy of it only if it holds a store."""
    found = []
    for pattern, layout in files.stores.items():
        for store in sorted(folder.glob(pattern)):
            project = _project_of(store.parent) if "*" in pattern else ""
            stores = [
                s for s in _store(store) if s.read is not markdown.read_lessons or layout == "memory folder"
            ]
            found += [source._replace(project=project) for source in stores]
    yield from found
    for pattern in files.user_rules if found or folder == files.home() else ():
        for file in sorted(filter(os.path.isfile, folder.glob(pattern))):
            yield Source("rules", file, markdown.read_user_rules)


def _project_of(folder: Path) -> str:
    """A harness's folder for one project is named after it. Gemini CLI also writes down the path."""
    marker = folder / _PROJECT_MARKER
    return marker.read_text("utf-8", "replace").strip() if marker.is_file() else folder.name


def _markdown_folder(folder: Path) -> list[Source]:
    """A folder of rule files, or else of lessons. A project's documentation is for `hardwon index`."""
    if folder.name.lower() in ("doc", "docs", "documentation"):
        return []
    files = sorted(
        file for pattern in ("*.md*", "*/*.md*") for file in folder.glob(pattern) if file.is_file()
    )
    if rules := [
        source
        for file in files
        if file.suffix in (".md", ".mdc") and (source := _file(file)).format == "rules"
    ]:
        return rules
    lessons = Source("lessons", folder, markdown.read_lessons, markdown.repository_of(folder))
    return [lessons] if any(file.suffix == ".md" for file in files) else []


def _homes() -> list[Path]:
    return [files.home() for files in declared().values()]


def _rule_patterns() -> list[str]:
    patterns = [*(pattern for files in declared().values() for pattern in files.rules), *_OTHER_RULE_FILES]
    return sorted(set(patterns), key=lambda pattern: ("/" in pattern, pattern.count("."), pattern))


def _rule_folder(file: Path) -> Path | None:
    """The folder whose rules a file of this name and place holds, or None if it is no rule file."""
    for pattern in reversed(_rule_patterns()):
        holder, deep, name = pattern.partition("/**/")
        for path in file.parents if deep and file.match(name) else [] if deep else [file]:
            if path.match(holder):
                return path.parents[holder.count("/")]
    return None


def _has(folder: Path, *patterns: str) -> bool:
    return any(next(folder.glob(pattern), None) for pattern in patterns)


def _discovered(sources: list[Source], searched: list[Path]) -> Discovered:
    """Each source once: CLAUDE.md is often a link to AGENTS.md."""
    first: dict[Path, Source] = {}
    for source in sources:
        first.setdefault(resolved(source.path), source)
    searched, stores = list(map(resolved, searched)), [*map(resolved, _homes()), *first]

    def would_find(file: Path) -> bool:
        known = _rule_folder(file) is not None or any(map(file.is_relative_to, stores))
        return known and any(map(file.is_relative_to, searched))

    return Discovered(list(first.values()), would_find)
