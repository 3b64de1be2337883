"""Notes from Markdown: the rules in AGENTS.md or CLAUDE.md, and the memory that a harness keeps itself."""

import re
from collections.abc import Iterator
from pathlib import Path
from textwrap import dedent
from typing import Any, NamedTuple

from markdown_it import MarkdownIt

from hardwon.errors import HardwonError
from hardwon.exporting import MARKDOWN_MARK
from hardwon.importing.formats.items import Incoming, Item, Remark, Source, derived_id, guarded
from hardwon.sources.catalogue import load_fields, read_card
from hardwon.text.terms import normalised

#: The parser's tokens take forty times the text's memory, and a harness shows its agent far less than this.
_MOST_BYTES = 5 * 1024 * 1024
_AGAINST = r"\b(?:never|not|don['’]?ts?|avoid|forbidden|prohibited)\b|禁止|不要|不得|不能|避免"
_RULE = re.compile(
    rf"(?i){_AGAINST}|\b(?:must|always|only|should|shall|required?)\b|^(?:use|no)\b|必须|总是|只能"
)
#: Under such a heading a bullet means the opposite of what it says.
_INVERTING = re.compile(rf"(?i){_AGAINST}|\b(?:anti-?patterns?|bad|wrong|mistakes|deprecated)\b|❌")
_LINK_LINE = re.compile(r"\[[^\]\n]*\]\([^)\n]*\)(?:\s*[-–—:].*)?|@\S+")
_CHECKBOX = re.compile(r"^\[[ xX]\] +")
_CODEX_SECTIONS = {
    "user profile": "fact",
    "user preferences": "preference",
    "general tips": "fact",
    "reusable knowledge": "fact",
    "learnings": "fact",
    "failures and how to do differently": "pitfall",
}


class _Passage(NamedTuple):
    line: int
    headings: tuple[str, ...]
    text: str
    listed: bool


def read_rules(source: Source, scope: str = "project") -> Iterator[Item]:
    """They do not stand, because the harness already shows its agent the whole file."""
    text = source.text(source.path, _MOST_BYTES)
    if text.startswith(MARKDOWN_MARK):
        raise HardwonError("a Markdown export is for reading; import a .json or .jsonl export")
    for passage in _passages(text):
        if passage.listed:
            kind = "constraint" if _RULE.search(passage.text) else "fact"
            yield _note(source.path, passage, kind=kind, scope=scope)


def read_global_rules(source: Source) -> Iterator[Item]:
    return read_rules(source, "global")


def read_claude(source: Source) -> Iterator[Item]:
    for file in sorted(source.path.rglob("*.md")):
        yield from guarded(file.name, _claude_file(source, file))


def _claude_file(source: Source, file: Path) -> Iterator[Item]:
    """A file with front matter is one fact. Any other is a page of notes, or the index of links."""
    text = source.text(file, _MOST_BYTES)
    lines, opening = text.split("\n"), _front_matter_lines(text)
    if not opening:
        yield from (_note(file, passage) for passage in _passages(text))
        return
    head, body = "\n".join(lines[1 : opening - 1]), "\n".join(lines[opening:]).strip()
    try:
        fields = load_fields(head, toml=False)
    except ValueError:  # A model wrote it, and an unquoted colon is common. The body is the fact.
        fields = {"front_matter": head}
    metadata = fields.get("metadata")
    label = str((metadata if isinstance(metadata, dict) else fields).get("type") or "")
    description = str(fields.get("description") or "")
    if normalised(description) not in normalised(body):
        body = f"{description}\n\n{body}"
    name = file.relative_to(source.path).as_posix()
    document = {
        "id": derived_id("claude", source.path.parent.name, name),
        "kind": "preference" if label in ("user", "feedback") else "fact",
        "text": body,
        "tags": [label],
        "created_at": file.stat().st_mtime,
        "extra": {str(key): str(value) for key, value in fields.items() if key != "description"},
    }
    yield Incoming(name, document)


def read_codex(source: Source) -> Iterator[Item]:
    """The two files that Codex consolidates. Each group of tasks in MEMORY.md says which folder it is for."""
    for name in ("memory_summary.md", "MEMORY.md"):
        if (source.path / name).exists():
            yield from guarded(name, _codex_file(source, source.path / name))
    if (source.path / "raw_memories.md").exists() or (source.path / "rollout_summaries").exists():
        yield Remark("Its raw memories and rollout summaries are not copied: MEMORY.md is made from them.")


def _codex_file(source: Source, file: Path) -> Iterator[Item]:
    folders: dict[tuple[str, ...], str] = {}
    for passage in _passages(source.text(file, _MOST_BYTES)):
        group, headings = passage.headings[:1], [heading.casefold() for heading in passage.headings]
        if found := re.search(r"(?m)^applies_to:.*?cwd=(.+?)(?:;|, | and cwd=|$)", passage.text):
            folders[group] = found[1].strip(" `")
            continue
        kind = _CODEX_SECTIONS.get(headings[-1]) if headings else None
        structured = any(heading.startswith(("task group", "what's in memory")) for heading in headings)
        if kind or (passage.listed and not structured):
            project = folders.get(group, "")
            project = project if re.search(r"[\\/]", project) else ""  # Such as "any" or "unknown".
            passage = passage._replace(text=re.sub(r"(?: ?\[Task \d+\])+", "", passage.text))
            note = _note(
                file, passage, kind=kind or "fact", scope="project" if project else "global", tags=[]
            )
            yield note._replace(project=project)


def _note(file: Path, passage: _Passage, **fields: Any) -> Incoming:
    document = {
        "id": derived_id("passage", normalised(passage.text), fields.get("scope", "project")),
        "kind": "fact",
        "text": passage.text,
        "tags": [heading.casefold() for heading in passage.headings[1:][-1:] if len(heading) <= 40],
        "created_at": file.stat().st_mtime,
        **fields,
    }
    return Incoming(f"{file.name} line {passage.line}", document)


def _front_matter_lines(text: str) -> int:
    return read_card("", text).front_matter_lines


def _passages(text: str) -> Iterator[_Passage]:
    """Each paragraph, each bullet with what is nested in it, and each numbered list as a whole."""
    # Pasted text has no-break spaces, after which Markdown sees neither a bullet nor a heading.
    lines = [line.rstrip() for line in text.replace("\xa0", " ").split("\n")]
    skipped = _front_matter_lines(text)
    lines[:skipped] = [""] * skipped
    tokens = MarkdownIt("commonmark").enable("table").disable("inline").parse("\n".join(lines))
    trail: dict[int, str] = {}
    lead = ""
    for position, token in enumerate(tokens):
        bullet = token.type == "list_item_open" and token.level == 1 and token.markup in "-*+"
        if not token.map or (token.level and not bullet) or token.type == "bullet_list_open":
            continue
        block = "\n".join(lines[slice(*token.map)]).strip()
        headings = tuple(trail.values())
        if token.type == "heading_open":
            level, title = int(token.tag[1]), tokens[position + 1].content
            trail = {above: name for above, name in trail.items() if above < level} | {level: title}
            lead = ""
        elif token.type == "paragraph_open":
            following = tokens[position + 3].type if position + 3 < len(tokens) else ""
            label = block.endswith((":", "：", ":**")) or re.fullmatch(r"\*\*[^*\n]+\*\*", block)
            lead = block if label and following.endswith("list_open") else ""
            if not lead:
                yield _Passage(token.map[0] + 1, headings, block, False)
        elif bullet or token.type == "ordered_list_open":
            if bullet:
                first, _, nested = _CHECKBOX.sub("", block[1:].strip()).partition("\n")
                block = f"{first}\n{dedent(nested)}".strip()
            if block and not _LINK_LINE.fullmatch(block):
                heading = headings[-1] if headings else ""
                context = lead or (f"{heading}:" if heading and not bullet else "")
                if _INVERTING.search(heading) and heading not in context:
                    context = f"{heading.rstrip(':')}: {context}"
                joined = f"{context.strip()}{' ' if bullet else chr(10)}{block}".strip()
                yield _Passage(token.map[0] + 1, headings, joined, True)
        else:
            lead = ""
