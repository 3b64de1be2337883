"""The gate for documents from outside: whatever passes is a valid, redacted record.

A writer's fields pass the same checks as in any write. jsonschema is not used: it could not replace those
checks, would slow every imported record, and is too slow to load in a hook that reads a shared file.
"""

import json
import re
from collections.abc import Mapping
from functools import lru_cache
from hashlib import blake2b
from pathlib import Path
from types import UnionType
from typing import Any, TypeVar

from hardwon.errors import HardwonError
from hardwon.model.fields import ALIASES, BY_NAME, FIELDS, LIFE_CYCLE
from hardwon.model.record import FINDING, STATUSES, Change, Origin, Record
from hardwon.records.drafting import RECORD_BYTES, clean_text, draft
from hardwon.text.redaction import redact_all
from hardwon.text.safe import well_formed

Part = TypeVar("Part", Origin, Change)

_ID = re.compile(r"[a-z][a-z0-9]{9}")
_ACTORS = ("person", "agent", "harvest", "import", "sync")
#: The year 3000. Later times cannot be shown on every system.
_LAST_TIME = 32_503_680_000
#: What a record says, as opposed to who wrote it, when, and how it has fared here.
CONTENT = tuple(field.name for field in (*FIELDS, *LIFE_CYCLE) if field.shared)
#: Thousands of records name the same actor, session and commit.
_clean_label = lru_cache(maxsize=64)(clean_text)


def admit(document: Mapping[str, Any], worktree: Path) -> Record:
    """The record that a document in the shape of `Record.to_document` describes. Unknown keys go to `extra`."""
    written: dict[str, Any] = {}
    kept: dict[str, Any] = {}
    unknown: dict[str, Any] = {}
    for name, value in document.items():
        if value is None:
            continue
        if name in BY_NAME or name in ALIASES:
            written[name] = value
        elif name in Record._fields:
            kept[name] = _bookkeeping(name, value)
        else:
            unknown[name] = value
    written.setdefault("kind", FINDING if written.get("problem") else "fact")
    if unknown:
        kept["extra"] = {**kept.get("extra", {}), **plain_values("extra", unknown)}
    # A person chose to import or share it, so what they set is kept.
    return draft(Record(**kept), written, worktree, by_person=True)


def is_id(value: Any) -> bool:
    return isinstance(value, str) and bool(_ID.fullmatch(value))


def content(record: Record) -> tuple[Any, ...]:
    return tuple(getattr(record, name) for name in CONTENT)


def content_digest(record: Record) -> str:
    """The same on every machine for records that say the same, and unchanged by fields added later."""
    said = {name: value for name, value in zip(CONTENT, content(record), strict=True) if value}
    if record.guard == "off":
        del said["guard"]
    return blake2b(json.dumps(said, sort_keys=True).encode(), digest_size=12).hexdigest()


def plain_values(name: str, value: Any) -> Any:
    """An object of any shape as it may be stored: real JSON, bounded and redacted."""
    if not isinstance(value, Mapping):
        raise HardwonError(f"{name} must be an object, not {type(value).__name__}.")
    try:
        text = json.dumps(value, ensure_ascii=False, allow_nan=False)
        if len(text) > RECORD_BYTES:
            raise HardwonError(f"{name} is over the limit of {RECORD_BYTES // 1024} KB.")
        return redact_all(json.loads(well_formed(text)))
    except (TypeError, ValueError, RecursionError) as error:
        raise HardwonError(f"{name} cannot be stored: {error}.") from error


def _bookkeeping(name: str, value: Any) -> Any:
    match name:
        case "origin":
            return _part(name, Origin, value)
        case "change":
            return _part(name, Change, value)
        case "extra":
            return plain_values(name, value)
        case "anchors":
            value = plain_values(name, value)
            valid, wanted = all(map(_is_anchor, value.values())), "as Hardwon writes them"
        case "id" | "superseded_by":
            valid, wanted = is_id(value), "a record's id, ten lower-case letters and digits"
        case "supersedes":
            valid, wanted = isinstance(value, list) and all(map(is_id, value)), "a list of ids"
            value = tuple(value) if valid else value
        case "status":
            valid, wanted = value in STATUSES, f"one of {', '.join(STATUSES)}"
        case "revision" | "seen":
            valid, wanted = type(value) is int and 0 < value < 2**53, "a whole number from 1"
        case "created_at" | "updated_at":
            valid, wanted = type(value) in (int, float) and 0 <= value < _LAST_TIME, "seconds since 1970"
        case _:
            valid, wanted = isinstance(value, bool), "true or false"
    if not valid:
        raise HardwonError(f"{name} must be {wanted}, not {repr(value)[:40]}.")
    return value


def _part(name: str, shape: type[Part], value: Any) -> Part:
    if not isinstance(value, Mapping):
        raise HardwonError(f"{name} must be an object with {', '.join(shape._fields)}.")
    given = {key: text for key in shape._fields if (text := value.get(key)) is not None}
    clean = _clean_label if all(type(text) is str for text in given.values()) else clean_text
    part = shape(**{key: text if text == "" else clean(key, text) for key, text in given.items()})
    if part.actor not in _ACTORS:
        raise HardwonError(f"{name}: actor must be one of {', '.join(_ACTORS)}.")
    return part


def _is_anchor(anchor: Any) -> bool:
    if not shaped(anchor, cited=bool):
        return False
    if anchor.keys() == {"cited"}:
        return True
    symbols = anchor.get("symbols", {})
    return (
        shaped(anchor, stamp=str, size=int, digest=str)
        and isinstance(symbols, dict)
        and all(shaped(state, fingerprint=str, text=str) for state in symbols.values())
    )


def shaped(value: Any, /, **types: type | UnionType) -> bool:
    return isinstance(value, dict) and all(isinstance(value.get(key), kind) for key, kind in types.items())
