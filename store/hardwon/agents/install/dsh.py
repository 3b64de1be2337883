"""DeepSeek Harness: one row in the patch file that every profile reads.

The row is spliced into the text at the places the parser names. Writing the whole document back
would re-indent it and drop any comment that follows our row.
"""

from __future__ import annotations

import json
import sys
import textwrap
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from hardwon.agents.install.files import Change, Settings, edited, parsed
from hardwon.agents.install.harness import SERVER, Connection, Harness
from hardwon.project.home import harness_home

PLUGIN = Path(__file__).parents[1] / "dsh_plugin.mjs"

# -P keeps the project's own files off the module path.
_CHILD = ["-P", "-m", "hardwon.agents.dsh_child"]


def _folder() -> Path:
    return harness_home("dsh")


def _patch_file() -> Path:
    return _folder() / "cordis.patch.yml"


def _changes(project: Path | None, connect: bool) -> list[Change]:
    def edit(text: str) -> str:
        current = _our_entry(text)
        wanted = _wanted(current, project, connect)
        if wanted == current:
            return text
        text = _without_ours(text)
        if wanted:
            return _with_row(text, wanted)
        # dsh wants a list, also in a file that is left with only comments.
        return text + "[]\n" if _rows(text) is None and (text.strip() or _patch_file().is_symlink()) else text

    return [edited(_patch_file(), edit)]


def _wanted(current: Settings | None, project: Path | None, connect: bool) -> Settings | None:
    """dsh has no settings in a project, so the child is told which projects to serve; none means all."""
    projects = _projects(current)
    if project is None:
        return _entry([]) if connect else None
    if current and not projects:
        return _entry([]) if connect else current
    chosen = sorted({*projects, str(project)} if connect else set(projects) - {str(project)})
    return _entry(chosen) if chosen else None


def _entry(projects: list[str]) -> Settings:
    return {
        "id": SERVER,
        "name": str(PLUGIN),
        "config": {"command": sys.executable, "args": [*_CHILD, *projects]},
    }


def _projects(entry: Settings | None) -> list[str]:
    return list(entry.get("config", {}).get("args", [])[len(_CHILD) :]) if entry else []


def _rows(text: str) -> Any:
    try:
        root = YAML().compose(text)
    except YAMLError as error:
        raise ValueError(" ".join(str(error).split())) from error
    if root is not None and not isinstance(root, SequenceNode):
        raise ValueError("it holds no list of rows")
    return root


def _field(node: Node, name: str) -> Any:
    pairs = node.value if isinstance(node, MappingNode) else ()
    return next((value for key, value in pairs if key.value == name), None)


def _find_ours(text: str) -> tuple[Any, Any, Any] | None:
    """Our entry, the node to remove for it, and the list that this node stands in."""
    rows = _rows(text)
    for row in rows.value if rows else ():
        entries = _field(row, "insert")
        for entry in entries.value if isinstance(entries, SequenceNode) else ():
            if getattr(_field(entry, "id"), "value", None) == SERVER:
                return (entry, row, rows) if len(entries.value) == 1 else (entry, entry, entries)
    return None


def _our_entry(text: str) -> Settings | None:
    found = _find_ours(text)
    entry: Settings | None = _plain(found[0]) if found else None
    return entry


def _plain(node: Node) -> Any:
    if isinstance(node, MappingNode):
        return {key.value: _plain(value) for key, value in node.value}
    return [_plain(item) for item in node.value] if isinstance(node, SequenceNode) else node.value


def _end(node: Any) -> int:
    """Where a node's own text ends. A block's end mark lies after the comments that follow it."""
    while not isinstance(node, ScalarNode) and not node.flow_style:
        node = node.value[-1][1] if isinstance(node, MappingNode) else node.value[-1]
    return int(node.end_mark.index)


def _without_ours(text: str) -> str:
    if not (found := _find_ours(text)):
        return text
    _, node, siblings = found
    start, end = node.start_mark.index, _end(node)
    if not siblings.flow_style:
        line_start = text.rfind("\n", 0, text.rindex("-", 0, start)) + 1
        return text[:line_start] + text[end:].partition("\n")[2]
    if node is not siblings.value[-1]:
        end = text.index(",", end) + 1
    elif len(siblings.value) > 1:
        start = _end(siblings.value[-2])
    return text[:start] + text[end:]


def _with_row(text: str, entry: Settings) -> str:
    def quoted(value: object) -> str:
        return json.dumps(value, ensure_ascii=False)

    rows = _rows(text)
    if rows and rows.flow_style:
        start = rows.start_mark.index
        if rows.value:
            return f"{text[: start + 1]}{quoted({'insert': [entry]})},{text[start + 1 :]}"
        text, rows = text[:start] + text[rows.end_mark.index :].removeprefix("\n"), None
    config = entry["config"]
    row = (
        f"- insert:\n    - id: {SERVER}\n      name: {quoted(entry['name'])}\n      config:\n"
        f"        command: {quoted(config['command'])}\n        args: {quoted(config['args'])}\n"
    )
    separator = "\n" if text and not text.endswith("\n") else ""
    return text + separator + textwrap.indent(row, " " * (rows.start_mark.column if rows else 0))


def _connection(project: Path | None) -> Connection | None:
    found = parsed(_patch_file(), _our_entry)
    projects = _projects(found)
    if not found or (str(project) not in projects if project else projects):
        return None
    config = found.get("config", {})
    missing = (
        [] if Path(found.get("name", "")).is_file() else ["its plugin has moved: run `hardwon install dsh`"]
    )
    return Connection(
        child=(config.get("command", ""), *config.get("args", [])[: len(_CHILD)]), problems=(*missing,)
    )


def _steps_left(project: Path | None) -> list[str]:
    return []


HARNESS = Harness("dsh", "DeepSeek Harness", "dsh", _folder, _changes, _connection, _steps_left)
