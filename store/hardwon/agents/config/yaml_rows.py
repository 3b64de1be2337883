"""Puts our row into a YAML list of patch rows, or takes it out.

The row is spliced into the text at the places the parser names. Writing the whole document back
would re-indent it and drop any comment that follows our row.
"""

import json
import textwrap
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from hardwon.agents.config.entries import SERVER
from hardwon.agents.config.files import Settings


def rows(text: str) -> list[Any] | None:
    """Every row, with scalars as the strings that were written; None if the text holds no list."""
    root = _rows(text)
    return None if root is None else list(_plain(root))


def _rows(text: str) -> Any:
    try:
        root = YAML().compose(text)
    except YAMLError as error:
        raise ValueError(" ".join(str(error).split())) from error
    if root is not None and not isinstance(root, SequenceNode):
        raise ValueError("it holds no list of rows")
    return root


def _field(node: Node | None, name: str) -> Any:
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


def our_entry(text: str) -> Settings | None:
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


def without_ours(text: str) -> str:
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


def renewed(text: str, entry: Settings) -> str:
    """`text` with these values in our entry, which keeps what the user added; "" if it has no place for one."""
    ours = (_find_ours(text) or [None])[0]
    config = _field(ours, "config")
    places = [(_field(config, key), wanted) for key, wanted in entry["config"].items()]
    places.append((_field(ours, "name"), entry["name"]))
    if any(node is None or not node.value for node, _ in places):
        return ""
    for node, wanted in sorted(places, key=lambda place: -place[0].start_mark.index):
        if _plain(node) != wanted:
            # A list of dashes may stand level with its key, and one in brackets may not.
            indent = "  " if isinstance(node, SequenceNode) and not node.flow_style else ""
            text = text[: node.start_mark.index] + indent + _quoted(wanted) + text[_end(node) :]
    return text


def with_row(text: str, entry: Settings) -> str:
    rows = _rows(text)
    if rows and rows.flow_style:
        start = rows.start_mark.index
        if rows.value:
            return f"{text[: start + 1]}{_quoted({'insert': [entry]})},{text[start + 1 :]}"
        text, rows = text[:start] + text[rows.end_mark.index :].removeprefix("\n"), None
    config = entry["config"]
    row = (
        f"- insert:\n    - id: {SERVER}\n      name: {_quoted(entry['name'])}\n      config:\n"
        f"        command: {_quoted(config['command'])}\n        args: {_quoted(config['args'])}\n"
    )
    separator = "\n" if text and not text.endswith("\n") else ""
    return text + separator + textwrap.indent(row, " " * (rows.start_mark.column if rows else 0))


def _quoted(value: object) -> str:
    """JSON is YAML too."""
    return json.dumps(value, ensure_ascii=False)
