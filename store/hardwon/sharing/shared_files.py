"""A shared record's file: TOML, a field a line, so that it reads well in a diff.

Each file lists the versions that led to it. That tells a teammate's later edit from an old branch's copy, and
both from an edit made at the same time as ours. The line changes on every write, so git never merges two such
edits into a record that nobody wrote.
"""

import json
import os
import re
import tomllib
from collections.abc import Sequence
from datetime import UTC, datetime
from hashlib import blake2b
from pathlib import Path
from typing import Any, NamedTuple

from hardwon.errors import HardwonError
from hardwon.model.record import FINDING, Record
from hardwon.project.home import refusing_os_errors, write_whole
from hardwon.records.validation import CONTENT, admit, content_digest, is_id
from hardwon.sharing.folder import name_of
from hardwon.sources import anchors, files
from hardwon.text.safe import printable

#: Format 2 adds `anchors`. A file without them is written as format 1, which teammates' older versions read.
_FORMATS = (1, 2)
_HEADING = "# A record of this project's memory, for Hardwon. Edit it freely, but leave `versions` alone.\n"
_FILE_BYTES = 2 * 1024 * 1024
#: Somebody further behind than this sees a conflict in place of a change.
LINEAGE = 16
_MARKER = re.compile(r"([<|=>])\1{6}(?: .*)?")


class Version(NamedTuple):
    record: Record
    #: Its own version and those before it, newest first.
    lineage: tuple[str, ...]
    #: Somebody erased the record, and the file has only its id.
    erased: bool = False
    #: The state of the cited code when its author wrote or confirmed it. None if the file does not say.
    anchors: Any = None

    @property
    def head(self) -> str:
        return self.lineage[0] if self.lineage else ""

    @property
    def digest(self) -> str:
        return content_digest(self.record)

    @property
    def mark(self) -> str:
        """Tells it from every other version, those edited by hand included."""
        return f"{self.head} {self.digest}"

    @property
    def edited_by_hand(self) -> bool:
        return self.head != following(self.record, self.lineage[1:]).head

    def said_of(self, record: Record) -> Record:
        """What it says of our record. All that an erased one's file can ask of others is to forget it."""
        return record._replace(status="forgotten") if self.erased else self.record

    def anchors_for(self, record: Record, worktree: Path) -> dict[str, Any]:
        """The anchors to store, so that a record that is stale for its author is stale here too."""
        if not (record.files or record.symbols):
            return {}
        return anchors.from_shared(worktree, record.files, record.symbols, self.anchors)


def anchors_of(record: Record) -> list[dict[str, str]]:
    """As a file holds them."""
    return anchors.to_shared(record.anchors)


def following(record: Record, earlier: Sequence[str]) -> Version:
    """The record as the version after those `earlier`."""
    earlier = earlier[: LINEAGE - 1]
    head = blake2b(" ".join([content_digest(record), *earlier]).encode(), digest_size=3).hexdigest()
    return Version(record, (head, *earlier), anchors=anchors_of(record) or None)


def location(worktree: Path, record_id: str) -> Path:
    """Refuses a path with a link in it: a repository could point one anywhere."""
    path = worktree / name_of(record_id)
    for part in (path, path.parent, path.parent.parent):
        if os.path.islink(part) or (
            part != path and os.name == "nt" and not files.inside(worktree, str(part))
        ):
            raise HardwonError(
                f"{part.relative_to(worktree).as_posix()} is a link, and links are not followed"
            )
    return path


def read(worktree: Path, record_id: str) -> list[Version]:
    """Nothing if there is no file, and both sides if git left merge markers in it."""
    path = location(worktree, record_id)
    if not os.path.exists(path):
        return []
    if not is_id(record_id):
        raise HardwonError("its name is not a record's id; add records with `hardwon share`")
    text = files.decode(files.read_bytes(path, _FILE_BYTES))
    sides = _sides(text)
    try:
        return [_version(side, record_id, worktree) for side in sides]
    except HardwonError as error:
        if len(sides) == 1:
            raise
        raise HardwonError(f"it has merge markers, and one side cannot be read: {error}") from error


def write(worktree: Path, version: Version) -> None:
    record = version.record
    fields: dict[str, Any] = {"format": 2 if version.anchors else 1, "id": record.id}
    if version.erased:
        fields["status"] = "erased"
    else:
        document = record.to_document()
        if record.kind == FINDING and record.weight == Record().weight:
            del document["weight"]
        fields["created"] = datetime.fromtimestamp(int(record.created_at), UTC)
        fields |= {name: document[name] for name in ("kind", "status", *CONTENT) if document.get(name)}
        if version.anchors:
            fields["anchors"] = version.anchors
    fields["versions"] = " ".join(version.lineage)
    path = location(worktree, record.id)
    with refusing_os_errors(f"write {path}"):
        path.parent.mkdir(parents=True, exist_ok=True)
        lines = (f"{name} = {_value(value)}\n" for name, value in fields.items())
        write_whole(path, _HEADING + "".join(lines), mode=0o666)


def blank(worktree: Path, record_id: str) -> None:
    """Leave only the id in an erased record's file, which asks teammates to forget it."""
    try:
        versions = read(worktree, record_id)
    except HardwonError:  # Unreadable, but the text is in it.
        versions = [Version(Record(), ())]
    if versions and not os.path.islink(worktree / name_of(record_id)):
        tombstone = following(Record(record_id, status="forgotten"), versions[0].lineage)
        write(worktree, tombstone._replace(erased=True))


def _sides(text: str) -> list[str]:
    """The text, or both versions of it if it has merge markers."""
    ours: list[str] = []
    theirs: list[str] = []
    receivers = {"<": [ours], "|": [], "=": [theirs], ">": [ours, theirs]}
    state, marked = ">", False
    for line in text.split("\n"):
        if _MARKER.fullmatch(line) and (line[0] == "<" or state != ">"):
            state, marked = line[0], True
        else:
            for side in receivers[state]:
                side.append(line)
    if state != ">":
        raise HardwonError("it has merge markers that are never closed")
    return ["\n".join(ours), "\n".join(theirs)] if marked else [text]


def _version(text: str, record_id: str, worktree: Path) -> Version:
    try:
        fields = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise HardwonError(f"not valid TOML: {error}") from error
    if fields.pop("format", 1) not in _FORMATS:
        raise HardwonError("its format is unknown; if a newer Hardwon wrote it, upgrade to read it")
    if fields.pop("id", record_id) != record_id:
        raise HardwonError("its id is not its file's name")
    versions, created = fields.pop("versions", ""), fields.pop("created", None)
    lineage = tuple(re.findall(r"\b[0-9a-f]{6}\b", str(versions))[:LINEAGE])
    if fields.get("status") == "erased":
        return Version(Record(record_id, status="forgotten"), lineage, erased=True)
    anchored = fields.pop("anchors", None)
    if unknown := [name for name in fields if name not in CONTENT]:
        raise HardwonError(f"a shared record has no field {unknown[0][:40]!r}; it has {', '.join(CONTENT)}")
    if fields.get("status") == "pending":
        raise HardwonError("a shared record cannot be pending")
    if isinstance(created, datetime):
        fields["created_at"] = max(created.replace(tzinfo=created.tzinfo or UTC).timestamp(), 0)
    return Version(admit({**fields, "id": record_id}, worktree), lineage, anchors=anchored)


def _value(value: Any) -> str:
    if isinstance(value, list):
        return "[\n" + "".join(f"  {_inline(item)},\n" for item in value) + "]"
    if isinstance(value, str) and "\n" in value:
        return '"""\n' + "\n".join(map(_line, value.split("\n"))) + '"""'
    return _inline(value)


def _inline(value: Any) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {_inline(part)}" for key, part in value.items()) + " }"
    if isinstance(value, datetime):
        return value.strftime("%Y-%m-%dT%H:%M:%SZ")
    return f'"{_escaped(value)}"' if isinstance(value, str) else json.dumps(value)


def _line(text: str) -> str:
    """A line of text must not pass for a merge marker."""
    return _code(text[0]) + _escaped(text[1:]) if _MARKER.match(text) else _escaped(text)


def _escaped(text: str) -> str:
    """JSON's escapes are TOML's too. What would be invisible in a review is spelled out as well."""
    text = json.dumps(text, ensure_ascii=False)[1:-1]
    return text if text.isprintable() else "".join(c if printable(c) == c else _code(c) for c in text)


def _code(character: str) -> str:
    return f"\\u{ord(character):04X}" if character <= "\uffff" else f"\\U{ord(character):08X}"
