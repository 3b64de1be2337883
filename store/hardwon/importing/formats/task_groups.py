"""Codex's memory: a summary about the user, and groups of tasks that each say which folders they are for."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from hardwon.importing.formats.items import FileRead, Incoming, Item, Remark, Source, guarded
from hardwon.importing.formats.markdown import passage_note, read_text
from hardwon.importing.formats.passages import Passage, passages

#: The headings that Codex gives every group. A note's kind says the same, so its text leaves them out.
_SECTIONS = {
    "user profile": "fact",
    "user preferences": "preference",
    "general tips": "fact",
    "reusable knowledge": "fact",
    "learnings": "fact",
    "failures and how to do differently": "pitfall",
}
_APPLIES_TO = re.compile(r"(?im)^[-*\s]*applies[_ ]to\W*?:\**(.*?)(?:[;,]?\s*reuse_rule.*)?$")
_HEADER = re.compile(r"(?im)^[-*\s]*(?:scope|applies[_ ]to)\W*?:")
_PATH = re.compile(r"(?<![^\s=])(?:~|[A-Za-z]:|\\|)[\\/].*")
_EVERYWHERE = ("any", "all", "global")


def read(source: Source) -> Iterator[Item]:
    for name in ("memory_summary.md", "MEMORY.md"):
        if (source.path / name).exists():
            yield from guarded(name, _file(source, source.path / name))
    if (source.path / "raw_memories.md").exists() or (source.path / "rollout_summaries").exists():
        yield Remark("Its raw memories and rollout summaries are not copied: its notes are made from them.")


def _file(source: Source, file: Path) -> Iterator[Item]:
    text = read_text(source, file)
    # Two groups may have the same title, so each is told by the line of its heading.
    starts = [number for number, line in enumerate(text.split("\n"), 1) if line.startswith("# Task Group")]
    in_order = sorted(passages(text), key=lambda passage: passage.line)
    for in_group, found in groupby(in_order, lambda passage: bisect_right(starts, passage.line)):
        group = list(found)
        header = "\n".join(text for passage in group for text in (*passage.lead_ins, passage.text))
        title = next((passage.headings[0] for passage in group if passage.headings), "") if in_group else ""
        projects = _projects(header, title)
        for passage in group:
            yield from _notes(file, passage, projects, title)
    yield FileRead(file)


def _projects(header: str, title: str) -> list[str]:
    """Folders, patterns or labels. A note is global, which "" stands for, only where nothing narrows it."""
    found = _APPLIES_TO.search(header)
    where = re.sub(r"cwd\s*=\s*|[`\"]", "", found[1]).strip() if found else ""
    if where.lower() in _EVERYWHERE:
        return [""]
    pieces = re.split(r"[;,|]\s+|\s+(?:and|or|plus)\s+|\s+\(", where)
    paths = [path[0].strip() for piece in pieces if (path := _PATH.search(piece))]
    return list(dict.fromkeys(paths)) or [where or title]


def _notes(file: Path, passage: Passage, projects: list[str], group: str) -> Iterator[Item]:
    headings = [heading.casefold() for heading in passage.headings]
    section = next((at for at, heading in enumerate(headings) if heading in _SECTIONS), None)
    indexed = group or "what's in memory" in headings
    if not passage.omitted and section is None and (indexed or re.fullmatch(r"v\d+", passage.text)):
        passage = passage._replace(omitted="Codex's index of its sessions")
    passage = passage._replace(
        text=re.sub(r"(?: ?\[Task \d+\])+", "", passage.text),
        headings=passage.headings if section is None else passage.headings[section + 1 :],
        lead_ins=tuple(text for text in passage.lead_ins if not _HEADER.search(text)),
    )
    kind = "fact" if section is None else _SECTIONS[headings[section]]
    scope, extra = "project" if projects[0] else "global", {"task_group": group} if group else {}
    note = passage_note(file, passage, kind=kind, scope=scope, tags=[], extra=extra)
    yield from [note._replace(project=name) for name in projects] if isinstance(note, Incoming) else [note]
