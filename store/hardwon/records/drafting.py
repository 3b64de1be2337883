"""Turns what a writer typed into a valid, redacted record."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from hardwon.errors import HardwonError
from hardwon.model.record import (
    CONCLUSIONS,
    FINDING,
    HYPOTHESIS_STATUSES,
    KINDS,
    OUTCOMES,
    SCOPES,
    STRUCTURED,
    Record,
)
from hardwon.text.paths import cite
from hardwon.text.redaction import redact
from hardwon.text.safe import well_formed, without_injections

FIELD_CHARS = 20_000
RECORD_BYTES = 256 * 1024

_TEXTS = ("text", "problem", "root_cause", "verification")
_LISTS = ("symptoms", "failed_attempts", "changes", "constraints", "files", "symbols", "tags")
_CHOICES = {"kind": KINDS, "scope": SCOPES, "conclusion": ("", *CONCLUSIONS)}
_ITEM_CHOICES = {"status": ("", *HYPOTHESIS_STATUSES), "outcome": ("", *OUTCOMES)}
_ALIASES = {"related_files": "files", "related_symbols": "symbols"}
_FINDING_ONLY = (*_TEXTS[1:], *_LISTS[:4], *STRUCTURED)
EDITABLE = (*_CHOICES, *_TEXTS, *_LISTS, *STRUCTURED, "weight", "standing")


def draft(base: Record, values: Mapping[str, Any], worktree: Path) -> Record:
    """`base` with these fields changed, or a refusal that names the field. None empties a field."""
    reader = _Reader(worktree)
    changed = {}
    for typed_name, value in values.items():
        name = _ALIASES.get(typed_name, typed_name)
        if name not in EDITABLE:
            hint = (
                "Use correct, forget or restore" if name == "status" else f"Choose from {', '.join(EDITABLE)}"
            )
            raise HardwonError(f"{typed_name!r} is not a field that can be written. {hint}.")
        changed[name] = (
            Record._field_defaults[name] if value is None else reader.field(typed_name, name, value)
        )
    record = base._replace(**changed)
    check(record)
    return record


def check(record: Record) -> None:
    """Refuse a record whose fields do not go together, or that is too large."""
    if record.kind == FINDING:
        if not record.problem:
            raise HardwonError("A finding needs a problem: say in a sentence what went wrong.")
        if not record.conclusion:
            raise HardwonError(f"A finding needs a conclusion, one of {', '.join(CONCLUSIONS)}.")
        if record.conclusion == "verified" and not record.verification:
            raise HardwonError(
                "A verified finding needs a verification. Say how it was checked, or use inferred."
            )
        if record.text or record.standing:
            raise HardwonError(
                "Only a note has text or can be standing. A finding has a problem and a root_cause."
            )
    elif not record.text:
        raise HardwonError("A note needs some text.")
    elif stray := [name for name in (*_FINDING_ONLY, "conclusion") if getattr(record, name)]:
        raise HardwonError(
            f"A {record.kind} note has no {stray[0]}: it has only text. Record a finding instead."
        )
    if len("".join((record.prose(), *record.files, *record.symbols, *record.tags)).encode()) > RECORD_BYTES:
        raise _too_large()
    if not without_injections(record.title).strip():
        raise HardwonError("That only repeats what memory injected, so it is not stored.")


def clean_text(name: str, value: Any) -> str:
    """One string as it may be stored: within the limit, trimmed and redacted."""
    if not isinstance(value, str):
        raise HardwonError(f"{name} must be text, not {type(value).__name__}.")
    if len(value) > FIELD_CHARS:
        raise HardwonError(
            f"{name} has {len(value):,} characters, and the limit is {FIELD_CHARS:,}. Shorten it."
        )
    return redact(well_formed(value).replace("\r\n", "\n").lstrip("\ufeff").strip()) if value else ""


class _Reader:
    def __init__(self, worktree: Path) -> None:
        self._worktree = worktree
        self._size = 0

    def field(self, label: str, name: str, value: Any) -> Any:
        if name in _TEXTS:
            return self._text(label, value)
        if name in _CHOICES:
            return _choice(label, value, _CHOICES[name])
        if name == "weight":
            if type(value) is not int or not 1 <= value <= 5:
                raise HardwonError(f"weight must be a whole number from 1 to 5, not {repr(value)[:40]}.")
            return value
        if name == "standing":
            if not isinstance(value, bool):
                raise HardwonError(f"standing must be true or false, not {repr(value)[:40]}.")
            return value
        items = [value] if isinstance(value, str | Mapping) else value
        if not isinstance(items, Iterable):
            raise HardwonError(f"{label} must be a list, not {type(value).__name__}.")
        if name in STRUCTURED:
            return tuple(item for raw in items if (item := self._item(label, STRUCTURED[name], raw)))
        texts = [self._text(label, str(item) if isinstance(item, Path) else item) for item in items]
        if name == "files":
            texts = [cite(text, self._worktree) for text in texts if text]
        return distinct(texts) if name == "tags" else tuple(dict.fromkeys(filter(None, texts)))

    def _item(self, label: str, shape: Any, raw: Any) -> Any:
        main = shape._fields[0]
        parts = {main: raw} if isinstance(raw, str) else raw._asdict() if isinstance(raw, shape) else raw
        if not isinstance(parts, Mapping) or main not in parts or not set(parts) <= set(shape._fields):
            raise HardwonError(
                f"Each of {label} is text, or has {main} and may have {', '.join(shape._fields[1:])}."
            )
        values = {
            key: _choice(f"{label}: {key}", part, _ITEM_CHOICES[key])
            if key in _ITEM_CHOICES
            else self._text(f"{label}: {key}", part)
            for key, part in parts.items()
            if part is not None
        }
        if not values.get(main) and any(values.get(key) for key in ("source", "why")):
            raise HardwonError(f"One of {label} has no {main}.")
        return shape(**values) if values.get(main) else None

    def _text(self, label: str, value: Any) -> str:
        text = clean_text(label, value)
        self._size += len(text) or 1
        if self._size > RECORD_BYTES:
            raise _too_large()
        return text


def distinct(labels: list[str]) -> tuple[str, ...]:
    """Without blanks, and without repeats that differ only in case."""
    first: dict[str, str] = {}
    for label in filter(None, labels):
        first.setdefault(label.casefold(), label)
    return tuple(first.values())


def _choice(label: str, value: Any, allowed: tuple[str, ...]) -> str:
    chosen = value.strip().lower() if isinstance(value, str) else None
    if chosen is None or chosen not in allowed:
        raise HardwonError(
            f"{label} must be one of {', '.join(filter(None, allowed))}, not {repr(value)[:40]}."
        )
    return chosen


def _too_large() -> HardwonError:
    return HardwonError(f"The record is over the limit of {RECORD_BYTES // 1024} KB. Shorten it or split it.")
