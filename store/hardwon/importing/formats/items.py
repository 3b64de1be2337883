"""What readers yield, and the little that they have in common."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from hashlib import shake_128
from pathlib import Path
from typing import Any, NamedTuple

from hardwon.errors import HardwonError
from hardwon.records.adding import new_id
from hardwon.sources import files

Json = Mapping[str, Any]
_SHAPES: dict[type, str] = {dict: "an object", list: "a list", str: "text"}
_LINE_BYTES = files.MAX_FILE_BYTES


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


class Total(NamedTuple):
    """How many records will follow, where a source says so."""

    records: int


Item = Incoming | Row | Unreadable | Remark | Total


class Source(NamedTuple):
    format: str
    path: Path
    read: Callable[["Source"], Iterable[Item]]
    #: The repository that it lies in. No link is followed out of it.
    within: Path | None = None
    #: The project of all its records, unless that is the one being imported into.
    project: str = ""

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
    """A generator's items, and then the cause if it stops short, so that a bad file costs only itself."""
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


def rest(raw: Json, *used: str) -> dict[str, Any]:
    return {key: value for key, value in raw.items() if key not in used}


def derived_id(*key: object) -> str:
    """The same id for the same record every time, which is what makes a second import change nothing."""
    return new_id(shake_128(json.dumps(key).encode()).digest)


def seconds(value: Any) -> float | None:
    """A time given in JavaScript's milliseconds or as ISO text."""
    if value is None:
        return None
    try:
        if isinstance(value, str):
            time = datetime.fromisoformat(value)
            return (time if time.tzinfo else time.replace(tzinfo=UTC)).timestamp()
        return float(value / 1000)
    except (TypeError, ValueError, OverflowError) as error:
        raise HardwonError(f"{repr(value)[:40]} is not a date") from error


def dates(raw: Json) -> dict[str, float | None]:
    return {"created_at": seconds(raw.get("createdAt")), "updated_at": seconds(raw.get("updatedAt"))}
