"""Jelee0145/dsh-mem: one list of notes, each global or labelled with a project."""

from collections.abc import Iterator

from hardwon.importing.formats.items import (
    Incoming,
    Item,
    Json,
    Source,
    converted,
    dates,
    derived_id,
    expect,
    optional,
    rest,
    versioned,
)


def read(source: Source) -> Iterator[Item]:
    store = versioned(source.load(source.path))
    for number, raw in enumerate(expect(list, store.get("entries"), "entries"), 1):
        yield converted(f"entry {number}", raw, _note)


def _note(raw: Json) -> Incoming:
    name, project = expect(str, raw.get("id"), "id"), optional(str, raw, "project").strip()
    document = {
        # Every machine has an m-1, and two running copies of the plugin can each issue the same number.
        "id": derived_id("jelee", name, raw.get("createdAt"), project.casefold()),
        "kind": "fact",
        "scope": "project" if project else "global",
        "text": expect(str, raw.get("content"), "content"),
        "tags": raw.get("tags"),
        "extra": rest(raw, "content", "tags", "createdAt", "updatedAt"),
        **dates(raw),
    }
    return Incoming(name, document, project)
