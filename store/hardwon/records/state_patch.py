"""Applies what a tool or a person wrote to a task state: valid, redacted and within the limits."""

import json
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any, TypeVar

from hardwon.errors import HardwonError
from hardwon.model.state import LISTS, REMOVABLE, VERIFIERS, WRITABLE, Item, Progress, State, Task, camel
from hardwon.records.drafting import RECORD_BYTES, clean_text
from hardwon.text.paths import cite
from hardwon.text.sameness import canonical
from hardwon.text.terms import normalised

Part = TypeVar("Part", Task, Progress)
_MOST_ITEMS = 2000


def patched(
    state: State, patch: Mapping[str, Any], worktree: Path, *, replace: Collection[str] = ()
) -> State:
    """`task` and `progress` merge by key, and None clears. Lists gain entries, except those to `replace`.

    `remove`, a list of `{field, match}`, comes first, so that one patch can swap an entry.
    """
    values = _named("the state", patch, (*WRITABLE, "remove"))
    for removal in _listed("remove", values.pop("remove", None)):
        state = _without(state, removal)
    changed: dict[str, Any] = {}
    for name, value in values.items():
        if name in LISTS:
            items = [_item(name, raw, worktree) for raw in _listed(name, value)]
            changed[name] = _joined(name, () if name in replace else getattr(state, name), items)
        else:
            changed[name] = _merged(name, getattr(state, name), value)
    state = state._replace(**changed)
    if state.progress.verified_by not in ("", *VERIFIERS):
        raise HardwonError(f"verifiedBy must be one of {', '.join(VERIFIERS)}.")
    if len(json.dumps(state.content(), ensure_ascii=False).encode()) > RECORD_BYTES:
        raise HardwonError(
            f"The state would pass the limit of {RECORD_BYTES // 1024} KB. Remove old entries."
        )
    return state


def _named(label: str, given: Any, names: tuple[str, ...]) -> dict[str, Any]:
    """The values by our names, whether they came as `openQuestions` or as `open_questions`."""
    spellings = {spelling: name for name in names for spelling in (name, camel(name))}
    if not isinstance(given, Mapping):
        raise HardwonError(f"Expected an object with {', '.join(map(camel, names))} for {label}.")
    if unknown := [key for key in given if key not in spellings]:
        raise HardwonError(
            f"{repr(unknown[0])[:40]} is not part of {label}. Use {', '.join(map(camel, names))}."
        )
    return {spellings[key]: value for key, value in given.items()}


def _listed(name: str, value: Any) -> list[Any]:
    items = [] if value is None else list(value) if isinstance(value, list | tuple) else [value]
    if len(items) > _MOST_ITEMS:
        raise HardwonError(f"{camel(name)} has {len(items):,} entries, and the limit is {_MOST_ITEMS:,}.")
    return items


def _merged(name: str, old: Part, value: Any) -> Part:
    if value is None:
        return type(old)()
    given = {old._fields[0]: value} if isinstance(value, str) else _named(name, value, old._fields)
    return old._replace(**{key: _text(f"{name}.{camel(key)}", part) for key, part in given.items()})


def _item(name: str, raw: Any, worktree: Path) -> Item:
    keys, label = LISTS[name], camel(name)
    given = {keys[0]: raw} if isinstance(raw, str) else _named(f"an entry of {label}", raw, keys)
    item = Item(*(" ".join(_text(f"{label}.{key}", given.get(key)).split()) for key in keys))
    if not item.text and not isinstance(raw, str):
        raise HardwonError(f"An entry of {label} has no {keys[0]}.")
    return item._replace(text=cite(item.text, worktree)) if name == "touched" and item.text else item


def _joined(name: str, old: tuple[Item, ...], new: list[Item]) -> tuple[Item, ...]:
    """An entry that is already there keeps its place, and takes any new note or id."""
    key: Callable[[str], str] = str if name == "touched" else canonical  # Two paths may differ only in case.
    items = list(old)
    places = {key(item.text): place for place, item in enumerate(old)} if new else {}
    for item in new:
        if not item.text:
            continue
        place = places.setdefault(key(item.text), len(items))
        if place == len(items):
            items.append(item)
        known = items[place]
        items[place] = Item(known.text, item.note or known.note, item.id or known.id)
    return tuple(items)


def _without(state: State, removal: Any) -> State:
    given = _named("an entry of remove", removal, ("field", "match"))
    name = next((name for name in REMOVABLE if given.get("field") in (name, camel(name))), None)
    match = normalised(_text("remove.match", given.get("match")))
    if name is None or not match:
        raise HardwonError(f"remove takes a match, and a field out of {', '.join(map(camel, REMOVABLE))}.")
    kept = tuple(item for item in getattr(state, name) if match not in normalised(item.describe()))
    changed: dict[str, Any] = {name: kept}
    return state._replace(**changed)


def _text(label: str, value: Any) -> str:
    return "" if value is None else clean_text(label, value)
