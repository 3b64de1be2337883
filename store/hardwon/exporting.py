"""Writes a memory out, a record at a time, as it stood at one moment."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from hardwon.db import registry
from hardwon.db.store import Store
from hardwon.db.workspace import Workspace
from hardwon.errors import HardwonError
from hardwon.model.exchange import EXPORT_FORMATS, Exported
from hardwon.model.fields import LIFE_CYCLE, sections
from hardwon.model.record import Record
from hardwon.project.home import refusing_os_errors, write_whole
from hardwon.records import state
from hardwon.text.safe import one_line, printable, shorten

FORMAT = 1
#: The table that says what the file is.
HEADER = "hardwon"
MARKDOWN_MARK = "<!-- Exported from Hardwon. -->"
_SUFFIXES = {
    ".json": "json",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".md": "markdown",
    ".markdown": "markdown",
}
#: A vector belongs to one model, and is made again when it is needed.
_DERIVED = ("vector", "space")
_LISTED = (*(field for _, fields in sections() for field in fields if not field.choices), *LIFE_CYCLE[1:])

# ASCII alone, because TinyDB opens its file in the locale's encoding.
_encode = json.JSONEncoder(check_circular=False).encode


def export(
    workspace: Workspace,
    path: Path,
    format: str,
    *,
    audit: bool,
    with_global: bool,
    progress: Callable[[int, int], None],
) -> Exported:
    """The file appears whole or not at all, readable by its owner alone."""
    format = format or _SUFFIXES.get(path.suffix.lower(), "")
    if format not in EXPORT_FORMATS:
        raise HardwonError(
            f"Cannot tell how to write {path.name}. End it in .json, .jsonl or .md, or choose a format "
            f"from {', '.join(EXPORT_FORMATS)}."
        )
    if audit and format != "json":
        raise HardwonError("Only a .json export can hold the audit trail.")
    if not path.parent.is_dir() or (path.exists() and not path.is_file()):
        cause = "it is not a file" if path.exists() else "its folder does not exist"
        raise HardwonError(f"Cannot export to {path}: {cause}.")
    stores = workspace.stores if with_global else (workspace.local,)
    with workspace.snapshot(), workspace.trail.database.snapshot(), refusing_os_errors(f"write {path}"):
        counts = [store.catalog.counts() for store in stores]
        total = sum(count.total() for count in counts)

        def records() -> Iterator[tuple[Store, Mapping[str, Any]]]:
            documents = ((store, document) for store in stores for document in store.records)
            for done, pair in enumerate(documents):
                if not done % 500:
                    progress(done, total)
                yield pair

        if format == "json":
            text = _tinydb(_tables(workspace, stores, total, records(), audit=audit))
        elif format == "jsonl":
            text = (_encode(_with_history(*pair)) + "\n" for pair in records())
        else:
            text = _markdown(workspace, (store.read(document) for store, document in records()))
            total -= sum(n for count in counts for (_, status), n in count.items() if status == "forgotten")
        write_whole(path.resolve(), text)
    workspace.log("exported", detail={"format": format, "count": total})
    return Exported(path, format, total)


def _tables(
    workspace: Workspace,
    stores: Sequence[Store],
    total: int,
    records: Iterable[tuple[Store, Mapping[str, Any]]],
    *,
    audit: bool,
) -> Iterator[tuple[str, Iterable[Mapping[str, Any]]]]:
    revised: list[tuple[Store, str]] = []

    def current() -> Iterator[Mapping[str, Any]]:
        for store, document in records:
            if document["revision"] > 1:
                revised.append((store, document["id"]))
            yield document

    yield HEADER, [{"format": FORMAT, "project": workspace.project.name, "records": total}]
    yield registry.RECORDS, current()
    yield registry.HISTORY, (past for store, record_id in revised for past in store.history.find(record_id))
    yield registry.TABLES[registry.STATE_REVISIONS].exported_as, state.exported(workspace)
    for spec in registry.in_file(registry.STORE_FILE):
        if spec.export == "rows":
            # What waits because of a shared file is offered again by that file.
            rows = (row for row in workspace.local.table(spec.name) if "offer" not in row)
            yield (
                spec.name,
                ({key: value for key, value in row.items() if key not in _DERIVED} for row in rows),
            )
    buried = ({**row, "scope": store.scope} for store in stores for row in store.table(registry.TOMBSTONES))
    yield registry.TOMBSTONES, buried
    if audit:
        yield registry.TABLES[registry.ENTRIES].exported_as, workspace.trail.entries


def _tinydb(tables: Iterable[tuple[str, Iterable[Mapping[str, Any]]]]) -> Iterator[str]:
    """TinyDB's own JSON, with a document a line so that it can be read back a line at a time."""
    for position, (name, documents) in enumerate(tables):
        yield f'\n}},\n"{name}": {{' if position else f'{{"{name}": {{'
        for number, document in enumerate(documents, 1):
            yield f'{"," * (number > 1)}\n"{number}": {_encode(document)}'
    yield "\n}}\n"


def _with_history(store: Store, document: Mapping[str, Any]) -> Mapping[str, Any]:
    return (
        {**document, "history": store.history.find(document["id"])} if document["revision"] > 1 else document
    )


def _markdown(workspace: Workspace, records: Iterable[Record]) -> Iterator[str]:
    yield f"{MARKDOWN_MARK}\n# What {_plain(one_line(workspace.project.name))} remembers\n"
    for record in records:
        if record.status == "forgotten":
            continue
        heading = shorten(one_line(record.title.partition("\n")[0]), 100)
        day = datetime.fromtimestamp(record.updated_at, UTC).astimezone().date().isoformat()
        traits = [record.kind, record.conclusion, record.status, "standing" * record.standing]
        traits += ["global" * (record.scope == "global"), day]
        yield f"\n## {_plain(heading)}\n\n`{record.id}` · {' · '.join(filter(None, traits))}\n"
        if heading != record.title:
            yield f"\n{_plain(record.title)}\n"
        for field in _LISTED:
            if lines := field.lines(getattr(record, field.name)):
                yield f"\n**{field.name.replace('_', ' ').capitalize()}**\n\n"
                yield "".join(f"- {_plain(line, '  ')}\n" for line in lines)


def _plain(text: str, indent: str = "") -> str:
    """Text that Markdown shows as it is: no link, image, tag or heading of its own."""
    text = re.sub(r"[\\`*\[\]<>&|~#]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", printable(text))
    lines = [
        re.sub(r"^[-+=]|(?<=\d)[.)](?= )", r"\\\g<0>", line.strip(), count=1) for line in text.split("\n")
    ]
    return f"\\\n{indent}".join(filter(None, lines))
