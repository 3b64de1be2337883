"""iv3rins/dsh-memory: short statements called atoms, their life cycle in a second file, and task state."""

from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path

from hardwon.errors import HardwonError
from hardwon.importing.formats.items import (
    Incoming,
    Item,
    Json,
    Remark,
    Row,
    Source,
    Unreadable,
    converted,
    dates,
    derived_id,
    expect,
    guarded,
    iso_time,
    label,
    note_kind,
    optional,
    rest,
)
from hardwon.text.safe import well_formed

_TRANSLATED = ("kind", "text", "tags", "files", "weight", "standing", "seen", "createdAt", "updatedAt")
_RETIRED = ("superseded", "expired", "retired")
_LEFT = {
    "settings": "Its settings are not applied: no file in a repository configures Hardwon.",
    "arch.json": "Its architecture rules stay in arch.json, where Hardwon's check reads them.",
    "index.json": "Its catalogue of documents is not copied: `hardwon index` builds one.",
}


def read(source: Source) -> Iterator[Item]:
    roots: list[str] = []
    yield from guarded("state/current.json", _state(source, roots))
    yield from guarded("memory/atoms.jsonl", _atoms(source, source.path / "memory/atoms.jsonl", roots))
    yield from (Remark(text) for name, text in _LEFT.items() if (source.path / name).exists())


def read_atoms(source: Source) -> Iterator[Item]:
    """An atoms.jsonl that was copied out of its store."""
    return _atoms(source, source.path, [])


def _state(source: Source, roots: list[str]) -> Iterator[Item]:
    file = source.path / "state/current.json"
    if file.exists():
        state = expect(dict, source.load(file), "it")
        roots.append(optional(str, optional(dict, state, "git"), "worktree"))
        yield Row(
            f"state at revision {state.get('rev')}",
            "state",
            {**state, "updatedAt": iso_time(state.get("updatedAt"))},
        )


def _atoms(source: Source, file: Path, roots: list[str]) -> Iterator[Item]:
    sidecar = file.with_name("lifecycle.json")
    life: Json = {}
    try:
        if sidecar.exists():
            life = optional(dict, expect(dict, source.load(sidecar), "it"), "atoms")
    except HardwonError as error:
        yield Unreadable("memory/lifecycle.json", f"{error}; atoms that it retired come in as active")
    atoms: dict[str, Incoming] = {}
    for name, raw in source.lines(file) if file.exists() else ():
        item = converted(name, raw, _note, life, roots)
        if isinstance(item, Incoming):
            atoms[item.name] = item  # The last line for an atom wins.
        else:
            yield item
    yield from atoms.values()


def _note(raw: Json, life: Json, roots: list[str]) -> Incoming:
    kind = note_kind(raw.get("kind"))
    text = " ".join(well_formed(expect(str, raw.get("text"), "text")).split())
    # The plugin computes an atom's id anew, whatever `id` says, and knows a kind only in lower case.
    hashed = kind if raw.get("kind") == kind else "fact"
    name = sha256(f"{hashed}\0{text.lower()}".encode()).hexdigest()[:16]
    cycle = optional(dict, life, name)
    status, reason = "active", ""
    if raw.get("forgotten"):
        status = "forgotten"
    elif label(cycle.get("status")) in _RETIRED:
        status, reason = "invalidated", f"dsh-memory had marked it {cycle['status']}."
    document = {
        "id": derived_id("atom", name),
        "kind": kind,
        "text": text,
        "status": status,
        "tags": raw.get("tags"),
        "files": raw.get("files"),
        "weight": raw.get("weight", 2),
        "standing": raw.get("standing", kind == "constraint"),
        "seen": raw.get("seen"),
        "origin": {"session": optional(dict, raw, "source").get("sessionId")},
        "change": {"reason": reason},
        "extra": rest(raw, *_TRANSLATED) | ({"lifecycle": cycle} if cycle else {}),
        **dates(raw),
    }
    return Incoming(name, document, roots=roots)
