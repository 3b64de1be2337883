"""Our own exports and shared files. An export as we wrote it is read a line at a time."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from hardwon.db import registry, session_notes
from hardwon.errors import HardwonError
from hardwon.exporting import FORMAT, HEADER
from hardwon.importing.formats.items import (
    Incoming,
    Item,
    Json,
    Remark,
    Row,
    Source,
    Total,
    Unreadable,
    bounded_lines,
    converted,
    derived_id,
    expect,
    json_lines,
    label,
    line_text,
    optional,
    parse,
    rest,
    seconds,
)
from hardwon.sharing import shared_files
from hardwon.sources import files
from hardwon.text.sameness import canonical

#: Yields table, key and document for the tables that its argument accepts.
Rows = Callable[[Callable[[str], bool]], Iterator[tuple[str, str, Any]]]

BACKUP_OPENING = re.compile(rb'\{\s*"(?:%b|records)"\s*:\s*\{' % HEADER.encode())
LINES_OPENING = re.compile(rb'\{ ?"(?:id|kind|text|problem)" ?:')
_TABLE = re.compile(rb'"(\w+)": \{')
_ROW = re.compile(rb'"(\d+)": (.*?),?')
#: The most that is read at once, when another program has laid the file out its own way.
_WHOLE_BYTES = 512 * 1024 * 1024


def read_json(source: Source) -> Iterator[Item]:
    with source.path.open("rb") as file:
        first, second = (file.readline(4096).strip() for _ in range(2))
    if (opening := _TABLE.fullmatch(first.partition(b"{")[2])) and _ROW.fullmatch(second):
        yield from _tables(partial(_streamed, source.path, opening[1].decode()))
        return
    whole = parse(files.decode(files.read_bytes(source.path, _WHOLE_BYTES)))
    if isinstance(whole, list):
        yield from (converted(f"item {number}", raw, _record) for number, raw in enumerate(whole, 1))
    elif isinstance(whole, dict) and isinstance(whole.get("records"), dict):
        yield from _tables(partial(_loaded, whole))
    else:
        raise HardwonError("it has no table called records, so it is not a Hardwon export")


def read_lines(source: Source) -> Iterator[Item]:
    lines = json_lines(source.path.name, bounded_lines(source.path))
    return _without_harvest((converted(name, raw, _record) for name, raw in lines), set)


def read_shared(source: Source) -> Iterator[Item]:
    assert source.within
    for file in sorted(source.path.glob("*.toml")):
        try:
            versions = shared_files.read(source.within, file.stem)
            if len(versions) > 1:
                raise HardwonError("it has merge markers")
            if versions and not versions[0].erased:
                document = rest(versions[0].record.to_document(), "origin", "change")
                yield Incoming(file.name, document | {"updated_at": file.stat().st_mtime})
        except HardwonError as error:
            yield Unreadable(file.name, str(error))


def _record(raw: Json, history: list[Any] | None = None) -> Incoming:
    """One without an id was written by a person or a script, and is taken like any other source's."""
    document = rest(raw, "history")
    if "id" in raw:
        earlier = optional(list, raw, "history") if history is None else history
        return Incoming(expect(str, raw["id"], "id"), document, history=earlier)
    title = optional(str, raw, "problem") or optional(str, raw, "text")
    document.setdefault("standing", label(raw.get("kind")) == "constraint")
    document |= {name: seconds(raw.get(name)) for name in ("created_at", "updated_at")}
    if "status" in raw:
        document["status"] = label(raw["status"]) or raw["status"]
    key = [canonical(title), raw.get("root_cause"), label(raw.get("scope")) or "project"]
    return Incoming("a record without an id", document | {"id": derived_id("typed", *key)})


def _tables(rows: Rows) -> Iterator[Item]:
    _, _, header = next(rows(HEADER.__eq__), ("", "", {}))
    header = expect(dict, header, "its header")
    if header.get("format", FORMAT) != FORMAT:
        raise HardwonError(f"its format is not {FORMAT}; if a newer Hardwon wrote it, upgrade to import it")
    if type(header.get("records")) is int:
        yield Total(header["records"])

    def judged() -> set[Any]:
        tables = (registry.REVIEWED, registry.EXPECTATIONS, registry.PROPOSALS)
        return {str(raw.get("record_id")) for _, _, raw in rows(tables.__contains__) if isinstance(raw, dict)}

    yield from _without_harvest(_records(rows), judged)
    for table, key, raw in rows(lambda table: table not in (HEADER, registry.RECORDS, registry.HISTORY)):
        name = f"{table} {key}".strip()
        yield converted(name, raw, partial(Row, name, table))


def _records(rows: Rows) -> Iterator[Item]:
    # History is in the order of the records, so reading the two in step holds little in memory.
    history, held = rows(registry.HISTORY.__eq__), defaultdict[str, list[Any]](list)
    for _, key, raw in rows(registry.RECORDS.__eq__):
        earlier = []
        if isinstance(raw, dict) and isinstance(raw.get("id"), str) and type(raw.get("revision")) is int:
            earlier = held[raw["id"]]
            while len(earlier) < raw["revision"] - 1 and (row := next(history, None)):
                if isinstance(row[2], dict) and isinstance(row[2].get("id"), str):
                    held[row[2]["id"]].append(row[2])
                else:
                    yield Unreadable(f"history {row[1]}", "it is not a revision of a record")
            del held[raw["id"]]
        yield converted(f"records {key}", raw, _record, earlier)


def _without_harvest(items: Iterable[Item], judged: Callable[[], set[str]]) -> Iterator[Item]:
    """0.1.0 kept a summary's notes as records. They become session notes, as they do when a store is migrated.

    `judged` gives the ids of the records that a person has dealt with in some other table.
    """
    harvested = []
    for item in items:
        if isinstance(item, Incoming) and item.history is not None and _is_harvested(item.document):
            harvested.append(item)
        else:
            yield item
    if not harvested:
        return
    history = [past for item in harvested for past in item.history or ()]
    try:
        notes, waiting, gone = session_notes.from_records([i.document for i in harvested], history, judged())
    except (KeyError, TypeError, AttributeError):
        yield from (
            Unreadable(item.name, "it is not a harvested note as Hardwon wrote them") for item in harvested
        )
        return
    for item in harvested:
        if item.name in waiting:
            yield item._replace(document={**item.document, "status": "pending"})
        elif item.name not in gone:
            yield item
    yield from (Row("a harvested note", registry.SESSION_NOTES, note) for note in notes)
    if gone:
        yield Remark(f"{len(gone):,} harvested notes are kept for their own sessions, and not as records.")


def _is_harvested(document: Json) -> bool:
    change = document.get("change")
    return (
        document.get("status") == "active" and isinstance(change, dict) and change.get("actor") == "harvest"
    )


def _loaded(whole: Json, wanted: Callable[[str], bool]) -> Iterator[tuple[str, str, Any]]:
    for table in filter(wanted, whole):
        for key, document in expect(dict, whole[table], table).items():
            yield table, key, document


def _streamed(path: Path, first_table: str, wanted: Callable[[str], bool]) -> Iterator[tuple[str, str, Any]]:
    table, reading, last = first_table, wanted(first_table), b""
    for number, line in islice(enumerate(bounded_lines(path), 1), 1, None):
        last = line.strip() or last
        if opening := _TABLE.fullmatch(last):
            table = opening[1].decode()
            reading = wanted(table)
        elif reading and not line.isspace() and last not in (b"},", b"}}"):
            try:
                key, _, text = line_text(line).removesuffix(",").partition(": ")
                yield table, key.strip('"'), parse(text)
            except HardwonError as error:
                yield table, f"on line {number}", error
    if last != b"}}" and wanted("the file"):
        yield "the file", "", HardwonError("it is cut short, and what came after the cut is missing")
