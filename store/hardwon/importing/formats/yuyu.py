"""yuyuyyyyyyyyyyyy/dsh-project-memory: a file for each finding, every project in one folder."""

from collections import defaultdict
from collections.abc import Iterator

from hardwon.errors import HardwonError
from hardwon.importing.formats.items import (
    Incoming,
    Item,
    Json,
    Source,
    Unreadable,
    converted,
    derived_id,
    expect,
    label,
    optional,
    rest,
    seconds,
    versioned,
)
from hardwon.model.record import LIVE, REPLACED, STRUCTURED

_SAME = (
    *("problem", "symptoms", "failed_attempts", "root_cause", "conclusion", "changes", "verification"),
    *("constraints", "tags"),
)
_TRANSLATED = ("related_files", "related_symbols", "created_at", "revised_at", "session_id", "cwd")


def read(source: Source) -> Iterator[Item]:
    """The plugin's `index` folder is derived, and can be wrong, so only `records` is read."""
    records: dict[str, Json] = {}
    for file in sorted(source.path.glob("records/*.json")):
        try:
            raw = expect(dict, versioned(source.load(file)).get("record"), "record")
            for old in optional(list, raw, "supersedes"):
                expect(str, old, "each of supersedes")
            optional(str, raw, "superseded_by")
            records[expect(str, raw.get("id"), "id")] = raw
        except HardwonError as error:
            yield Unreadable(file.name, str(error))
    successors = _successors(records)
    replaced = defaultdict(list)
    for old, new in successors.items():
        replaced[new].append(old)
    for name, raw in records.items():
        yield converted(name, raw, _finding, successors.get(name), replaced[name])


def _successors(records: dict[str, Json]) -> dict[str, str]:
    """The plugin hides whatever any record of the project lists in `supersedes`, without marking it."""
    links = [(old, name) for name, raw in records.items() for old in raw.get("supersedes") or ()]
    links += [(name, raw["superseded_by"]) for name, raw in records.items() if raw.get("superseded_by")]
    return {
        old: new
        for old, new in links
        if old != new
        and {old, new} <= records.keys()
        and records[old].get("project") == records[new].get("project")
    }


def _finding(raw: Json, successor: str | None, replaces: list[str]) -> Incoming:
    document = {name: raw.get(name) for name in _SAME}
    extra = rest(raw, *_SAME, *STRUCTURED, *_TRANSLATED)
    for name, shape in STRUCTURED.items():
        items = optional(list, raw, name)
        document[name] = [
            {key: item[key] for key in shape._fields if key in item} if isinstance(item, dict) else item
            for item in items
        ]
        if document[name] != items:
            extra[name] = items
    status, reason = label(raw.get("status")) or raw.get("status"), ""
    if successor and status in LIVE:
        status = "superseded"
    elif not successor and status in REPLACED:
        status, reason = "invalidated", f"It was {status}, and its replacement is gone."
    if label(raw.get("conclusion")) == "verified" and not optional(str, raw, "verification").strip():
        document["conclusion"] = "inferred"
    document |= {
        "id": derived_id("yuyu", raw["id"]),
        "status": status,
        "superseded_by": successor and derived_id("yuyu", successor),
        "supersedes": [derived_id("yuyu", old) for old in replaces],
        "files": raw.get("related_files"),
        "symbols": raw.get("related_symbols"),
        "created_at": seconds(raw.get("created_at")),
        "updated_at": seconds(raw.get("revised_at")),
        "origin": {"session": raw.get("session_id")},
        "change": {"reason": reason},
        "extra": extra,
    }
    project = optional(str, raw, "project_path") or optional(str, raw, "cwd") or raw.get("project")
    return Incoming(raw["id"], document, expect(str, project, "project"))
