"""What the readers of each format yield, and the helpers that they share."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from hashlib import shake_128
from pathlib import Path
from typing import Any, NamedTuple

from hardwon.errors import HardwonError
from hardwon.model.record import NOTE_KINDS
from hardwon.records.adding import new_id
from hardwon.sources import files

Json = Mapping[str, Any]
_SHAPES: dict[type, str] = {dict: "an object", list: "a list", str: "text"}
#: As seconds this is the year 5138, and as milliseconds 1973.
_LATEST_SECONDS = 1e11
_LINE_BYTES = files.MAX_FILE_BYTES


class Place(NamedTuple):
    """Where a record stands in a Markdown file, which stays the authority on it."""

    file: Path
    #: What an earlier import may have stored instead. If that was erased or forgotten, so is this.
    earlier_texts: Sequence[str] = ()
    #: The record is the whole file, and `earlier_texts` are its parts.
    whole: bool = False
    #: A harness that loads the file does not load this part at a session's start.
    deferred: bool = False


class Incoming(NamedTuple):
    """A record, in the shape of `Record.to_document`."""

    name: str
    document: Json
    #: The folder or label of its project, in a store that holds several.
    project: str = ""
    #: Where its project lay, so that absolute paths can be made relative.
    roots: Sequence[str] = ()
    #: It comes from an export, and is restored as it stands, after these earlier revisions.
    history: Sequence[Any] | None = None
    place: Place | None = None


class Row(NamedTuple):
    """A document for one of the other tables of an export. `state` has the shape of dsh-memory's."""

    name: str
    table: str
    document: Json


class Unreadable(NamedTuple):
    name: str
    cause: str


class Remark(NamedTuple):
    text: str


class LeftOut(NamedTuple):
    """A part of a file that makes no record."""

    name: str
    text: str
    reason: str


class FileRead(NamedTuple):
    """All the records of this file have been yielded, so any others that it once held have left it."""

    file: Path


class Total(NamedTuple):
    """How many records will follow, where a source says so."""

    records: int


Item = Incoming | Row | Unreadable | Remark | LeftOut | FileRead | Total


class Source(NamedTuple):
    format: str
    path: Path
    read: Callable[["Source"], Iterable[Item]]
    #: The repository that it lies in. No link is followed out of it.
    within: Path | None = None
    #: The project of all its records, unless that is the one being imported into.
    project: str = ""
    #: The subfolder of the project that a nested rule file is for.
    folder: str = ""

    def text(self, file: Path, limit: int = files.MAX_FILE_BYTES) -> str:
        return files.decode(self._bytes(file, limit))

    def load(self, file: Path) -> Any:
        return parse(self.text(file))

    def lines(self, file: Path) -> Iterator[tuple[str, Any]]:
        return json_lines(file.name, self._bytes(file).splitlines())

    def _bytes(self, file: Path, limit: int = files.MAX_FILE_BYTES) -> bytes:
        if self.within and not files.inside(self.within, str(file)):
            raise HardwonError(f"a link that leads out of {self.within}")
        return files.read_bytes(file, limit)


def parse(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise HardwonError(f"not valid JSON ({error})") from error


def bounded_lines(file: Path) -> Iterator[bytes]:
    """The lines of a file of any size. Of one that is over the limit, only enough to tell that it is."""
    with file.open("rb") as stream:
        while line := stream.readline(_LINE_BYTES + 1):
            skipped = line if len(line) > _LINE_BYTES else b""
            while skipped and not skipped.endswith(b"\n"):
                skipped = stream.readline(1 << 20)
            yield line


def line_text(line: bytes) -> str:
    if len(line) > _LINE_BYTES:
        raise HardwonError(f"too long: the limit for a line is {_LINE_BYTES >> 20} MB")
    return files.decode(line).strip()


def json_lines(name: str, lines: Iterable[bytes]) -> Iterator[tuple[str, Any]]:
    """Each line's name and value, or in place of the value the refusal that says why there is none."""
    for number, line in enumerate(lines, 1):
        try:
            if text := line_text(line):
                yield f"{name} line {number}", parse(text)
        except HardwonError as error:
            yield f"{name} line {number}", error


def guarded(name: str, items: Iterable[Item]) -> Iterator[Item]:
    """The items, and then an `Unreadable` if reading them fails, so that other files are still read."""
    try:
        yield from items
    except HardwonError as error:
        yield Unreadable(name, str(error))


def converted(name: str, raw: Any, convert: Callable[..., Item], *args: Any) -> Item:
    """`convert(raw, *args)`, or why that cannot be done."""
    try:
        if isinstance(raw, HardwonError):
            raise raw
        return convert(expect(dict, raw, "it"), *args)
    except HardwonError as error:
        return Unreadable(name, str(error))


def expect(kind: type, value: Any, name: str) -> Any:
    if not isinstance(value, kind):
        raise HardwonError(f"{name} is missing" if value is None else f"{name} should be {_SHAPES[kind]}")
    return value


def optional(kind: type, raw: Json, key: str) -> Any:
    """A field of this type, which is empty if it is absent or null."""
    return kind() if raw.get(key) is None else expect(kind, raw[key], key)


def versioned(value: Any) -> Json:
    """A plugin's object in the only version of its format."""
    raw: Json = expect(dict, value, "it")
    if raw.get("version") != 1:
        raise HardwonError(f"its version is {repr(raw.get('version'))[:20]}, and only 1 is known")
    return raw


def rest(raw: Json, *used: str) -> dict[str, Any]:
    return {key: value for key, value in raw.items() if key not in used}


def derived_id(*key: object) -> str:
    """The same id for the same record every time, which is what makes a second import change nothing."""
    return new_id(shake_128(json.dumps(key).encode()).digest)


def label(value: Any) -> str:
    """A kind, type or status as it is compared: whatever its case and the space round it."""
    return value.strip().lower() if isinstance(value, str) else ""


def note_kind(value: Any) -> str:
    return label(value) if label(value) in NOTE_KINDS else "fact"


def seconds(value: Any) -> float | None:
    """A time given as ISO text, or since 1970 in seconds, milliseconds, microseconds or nanoseconds."""
    if value is None:
        return None
    try:
        if isinstance(value, str) and not re.fullmatch(r"\d{9,}(?:\.\d+)?", value.strip()):
            time = datetime.fromisoformat(value.strip())
            return (time if time.tzinfo else time.replace(tzinfo=UTC)).timestamp()
        number = float(value)
        return next(number / unit for unit in (1, 1e3, 1e6, 1e9) if number / unit < _LATEST_SECONDS)
    except (TypeError, ValueError, OverflowError, StopIteration) as error:
        raise HardwonError(f"{repr(value)[:40]} is not a date") from error


def iso_time(value: Any) -> Any:
    """A time since 1970 as ISO text, which is what a task state has. Anything else is left as it is."""
    time = seconds(value) if type(value) in (int, float) and value > 0 else None
    return datetime.fromtimestamp(time, UTC).isoformat() if time else value


def dates(raw: Json) -> dict[str, float | None]:
    return {"created_at": seconds(raw.get("createdAt")), "updated_at": seconds(raw.get("updatedAt"))}
