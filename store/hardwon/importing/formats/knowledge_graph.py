"""The knowledge graph of the Model Context Protocol's reference memory server: a line an entity or relation."""

from collections.abc import Iterator

from hardwon.importing.formats.items import (
    Incoming,
    Item,
    Json,
    Source,
    converted,
    derived_id,
    expect,
    optional,
    rest,
)

TYPES = ("entity", "relation")


def read(source: Source) -> Iterator[Item]:
    for name, raw in source.lines(source.path):
        observations = raw.get("observations") if isinstance(raw, dict) else None
        said = observations if isinstance(observations, list) else []
        for observation in [one for one in said if not isinstance(one, str) or one.strip()] or [""]:
            yield converted(name, raw, _note, name, observation)


def _note(raw: Json, name: str, observation: object) -> Incoming:
    if raw.get("type") == "relation":
        used = ("from", "relationType", "to")
        text = " ".join(expect(str, raw.get(key), key) for key in used)
    else:
        used = ("name", "entityType", "observations")
        text, kind = expect(str, raw.get("name"), "name"), optional(str, raw, "entityType")
        text += f" ({kind})" if kind else ""
        if optional(list, raw, "observations") and observation != "":
            text += f": {expect(str, observation, 'each of observations')}"
    return Incoming(name, {"id": derived_id("graph", text), "text": text, "extra": rest(raw, "type", *used)})
