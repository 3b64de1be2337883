"""Notes from Markdown: rule files such as AGENTS.md, lesson files, and a harness's folder of memory."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from hardwon.errors import HardwonError
from hardwon.exporting import MARKDOWN_MARK
from hardwon.importing.formats import globs
from hardwon.importing.formats.items import (
    FileRead,
    Incoming,
    Item,
    Json,
    LeftOut,
    Place,
    Source,
    derived_id,
    guarded,
    label,
    note_kind,
)
from hardwon.importing.formats.passages import NEGATION, Passage, passages, split_front_matter
from hardwon.records.drafting import FIELD_CHARS
from hardwon.sources.catalogue import load_fields
from hardwon.text.sameness import canonical
from hardwon.text.terms import normalised

#: The parser's tokens take forty times the text's memory, and a harness shows its agent far less than this.
_MOST_BYTES = 5 * 1024 * 1024
#: How much of a memory folder's index the harness loads.
_INDEX_LINES = 200
_OBLIGATION = re.compile(r"(?i)\b(?:must|always|only|should|shall|required?)\b|^use\b|必须|总是|只能")
_PROHIBITION = re.compile(
    r"(?i)\b(?:never|not|don['’]?ts?|avoid|forbidden|prohibited)\b|^no\b|禁止|不要|不得|不能|避免"
)
#: The last word of the name or title of a file that lists rules or notes.
_COLLECTION = re.compile(
    r"(?i)(?:^|[\W_])(?:rules|conventions|guide(?:lines)?|instructions|standards|style|contributing|notes|memory)\W*$"
)
_TITLE = re.compile(r"\A(?:<!--.*?-->\s*)?# +([^\n]+)", re.DOTALL)
_INDEX_ENTRY = re.compile(r"\[[^\]\n]*\]\(([^)\n]*\.md)\)\s*[-–—:].*")


def read_rules(source: Source, scope: str = "project") -> Iterator[Item]:
    """A note for each passage. None stands, because a harness that reads the file shows all of it."""
    file = source.path
    front_matter, body = split_front_matter(read_text(source, file))
    fields = _fields(front_matter)
    scoped = _strings(fields.get("paths") or fields.get("globs") or fields.get("applyto"))
    always = label(str(fields.get("alwaysapply"))) == "true"
    paths = [] if always else globs.listed(scoped)
    # Cursor and Copilot load a rule file that names no files only when it is asked for.
    on_request = not (always or scoped) and file.name.endswith((".mdc", ".instructions.md"))
    triggers = globs.triggers(paths, source.folder)
    above = [f"In {source.folder}/"] if source.folder else []
    above += [f"For {', '.join(paths)}"] if paths else []
    if not _TITLE.match(body.lstrip()):
        named = file.stem if NEGATION.search(file.stem.replace("_", " ")) else ""
        above += _strings(fields.get("title") or fields.get("description") or named)
    yield from _left_out(file.name, front_matter)
    for passage in passages(body):
        item = passage_note(file, passage, above, scope=scope, kind=_kind(passage), triggers=triggers)
        yield _deferred(item) if paths or on_request else item
    yield FileRead(file)


def read_user_rules(source: Source) -> Iterator[Item]:
    return read_rules(source, "global")


def read_file(source: Source) -> Iterator[Item]:
    """A file that no harness knows by name: one lesson if it has a title of its own, or else a list of rules."""
    front_matter, body = split_front_matter(read_text(source, source.path))
    titles = _titles(_fields(front_matter), body.strip())
    if titles and not any(map(_COLLECTION.search, (source.path.stem, titles[0]))):
        return _lesson(source, source.path, source.path.name)
    return read_rules(source)


def read_lessons(source: Source) -> Iterator[Item]:
    """A folder with a lesson in each file, and perhaps an index, MEMORY.md, that holds notes of its own."""
    for file in sorted(source.path.rglob("*.md")):
        name = file.relative_to(source.path).as_posix()
        items = _index(source, file) if name == "MEMORY.md" else _lesson(source, file, name)
        yield from guarded(name, items)


def read_memory_bank(source: Source) -> Iterator[Item]:
    """Cline's: a note for each passage. Those that say where the work stands are summaries."""
    for file in sorted(source.path.rglob("*.md")):
        yield from guarded(file.name, _bank_file(source, file))


def read_serena(source: Source) -> Iterator[Item]:
    """A lesson in each file. Serena's agent knows a memory by its name, so that is the title if it has none."""
    scope = "global" if source.path.name == "global" else "project"
    for file in sorted(source.path.rglob("*.md")):
        name = file.relative_to(source.path).as_posix()
        title = re.sub(r"[_-]+", " ", name.removesuffix(".md"))
        yield from guarded(name, _lesson(source, file, name, title, scope))


def repository_of(path: Path) -> Path | None:
    return next((folder for folder in path.parents if (folder / ".git").exists()), None)


def read_text(source: Source, file: Path) -> str:
    text = source.text(file, _MOST_BYTES)
    if text.startswith(MARKDOWN_MARK):
        raise HardwonError("a Markdown export is for reading; import a .json or .jsonl export")
    return text


def passage_note(
    file: Path, passage: Passage, above: Iterable[str] = (), **fields: Any
) -> Incoming | LeftOut:
    """`above` is what governs the whole file."""
    name = f"{file.name} line {passage.line}"
    if passage.omitted:
        return LeftOut(name, passage.text, passage.omitted)
    headings = [heading for heading in passage.headings if not re.fullmatch(r"[\w.]+\.md", heading)]
    text = passage._replace(headings=(*above, *headings)).in_context()
    document = {
        "id": derived_id("passage", canonical(text), fields.get("scope", "project")),
        "kind": "fact",
        "text": text,
        "tags": [heading.casefold() for heading in passage.headings[1:][-1:] if len(heading) <= 40],
        "created_at": file.stat().st_mtime,
        **fields,
    }
    return Incoming(name, document, place=Place(file, passage.bare_texts()))


def _kind(passage: Passage) -> str:
    texts = (passage.text.partition("```")[0], *passage.headings, *passage.lead_ins[-1:])
    rule = any(_OBLIGATION.search(text) or _PROHIBITION.search(text) for text in texts)
    return "constraint" if rule else "fact"


def _left_out(name: str, front_matter: str) -> list[LeftOut]:
    return [LeftOut(f"{name} line 1", front_matter, "front matter")] if front_matter else []


def _deferred(item: Incoming | LeftOut) -> Item:
    if isinstance(item, Incoming) and item.place:
        return item._replace(place=item.place._replace(deferred=True))
    return item


def _index(source: Source, file: Path) -> Iterator[Item]:
    front_matter, body = split_front_matter(read_text(source, file))
    yield from _left_out(file.name, front_matter)
    for passage in passages(body):
        if _INDEX_ENTRY.fullmatch(passage.text):
            passage = passage._replace(omitted="an entry of the index")
        item = passage_note(file, passage)
        yield _deferred(item) if passage.line > _INDEX_LINES else item
    yield FileRead(file)


def _bank_file(source: Source, file: Path) -> Iterator[Item]:
    front_matter, body = split_front_matter(read_text(source, file))
    yield from _left_out(file.name, front_matter)
    passing = file.stem.lower() in ("activecontext", "progress")
    for passage in passages(body):
        yield passage_note(file, passage, kind="summary" if passing else _kind(passage))
    yield FileRead(file)


def _lesson(source: Source, file: Path, name: str, title: str = "", scope: str = "project") -> Iterator[Item]:
    """One record that begins with its title, so that no line of it goes out alone."""
    front_matter, numbered = split_front_matter(read_text(source, file))
    fields, body = _fields(front_matter), numbered.strip()
    titles = _titles(fields, body) or _strings(body and title)
    if heading := _TITLE.match(body):
        body = f"{heading[1]}\n{body[: heading.start(1) - 2].rstrip('# ')}{body[heading.end() :]}"
    missing = [title for title in titles if normalised(title) not in normalised(body)]
    text = re.sub(r"\A([^\n]*)\n{3,}", r"\1\n\n", "\n\n".join([*missing, body]).strip())
    if len(text) > FIELD_CHARS:  # Too long for one record, so each part goes under the title.
        yield from _left_out(name, front_matter)
        yield from (passage_note(file, passage, missing, scope=scope) for passage in passages(numbered))
    elif text:
        metadata = fields.get("metadata")
        kind = label((metadata if isinstance(metadata, dict) else fields).get("type"))
        document = {
            "id": _lesson_id(source, file, name),
            "kind": "preference" if kind in ("user", "feedback") else note_kind(kind),
            "text": text,
            "scope": scope,
            "tags": [kind, *_strings(fields.get("tags"))],
            "created_at": file.stat().st_mtime,
            "extra": {str(key): str(value) for key, value in fields.items() if key != "description"},
        }
        parts = [text for passage in passages(numbered) for text in passage.bare_texts()]
        yield Incoming(name, document, place=Place(file, parts, whole=True))
    elif front_matter:
        yield LeftOut(name, front_matter, "only front matter")
    yield FileRead(file)


def _lesson_id(source: Source, file: Path, name: str) -> str:
    """From the file's place, so that an edited lesson is a new revision of its record."""
    if source.path.name == "memory":
        return derived_id("claude", source.path.parent.name, name)
    top = repository_of(file)
    return derived_id("lesson", (file.relative_to(top) if top else file).as_posix())


def _titles(fields: Json, body: str) -> list[str]:
    heading = _TITLE.match(body)
    named = [*_strings(fields.get("title")), *_strings(fields.get("description"))]
    return list(dict.fromkeys([*named, *([heading[1]] if heading else [])]))


def _fields(front_matter: str) -> Json:
    if not front_matter:
        return {}
    fence, *lines, _ = front_matter.split("\n")
    try:
        return load_fields("\n".join(lines), toml=fence.startswith("+"))
    except ValueError:
        # Cursor's globs have no quotes, and a model often leaves them off a text with a colon.
        pairs = re.findall(r"(?m)^([\w-]+):[ \t]*(.+)", front_matter)
        return {
            "front_matter": "\n".join(lines),
            **{key.lower(): value.strip("\"' ") for key, value in pairs},
        }


def _strings(value: object) -> list[str]:
    values = value if isinstance(value, list) else [value]
    return [text.strip() for text in values if isinstance(text, str) and text.strip()]
