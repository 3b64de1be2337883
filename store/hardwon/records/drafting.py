"""Turns what a writer typed into a valid, redacted record."""

import os
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any

from hardwon.errors import HardwonError
from hardwon.model.fields import ALIASES, BY_NAME, CONCLUSIONS, FIELDS, FINDING, Field
from hardwon.model.record import Record
from hardwon.model.redactions import Redaction, report
from hardwon.text.paths import as_on_disk, cite
from hardwon.text.redaction import find_secrets, marked
from hardwon.text.safe import well_formed, without_injections

FIELD_CHARS = 20_000
RECORD_BYTES = 256 * 1024

_FINDING_ONLY = tuple(field.name for field in FIELDS if field.only == FINDING)
_NOTE_ONLY = tuple(field.name for field in FIELDS if not field.applies_to(FINDING))


def draft(base: Record, values: Mapping[str, Any], worktree: Path, *, by_person: bool = False) -> Record:
    """`base` with these fields changed, or a refusal that names the field. None empties a field.

    `unredacted` only adds to the values that `base` keeps. A value is kept for as long as the text holds it.
    """
    given = {_writable(name, by_person): (name, value) for name, value in values.items()}
    wanted = given.pop("unredacted", ("", None))[1]
    kept = [_tidy("unredacted", text) for text in _listed("unredacted", wanted)] if wanted else []
    reader = _Reader(worktree, [*base.unredacted, *kept])
    changed = {
        name: Record._field_defaults[name] if value is None else reader.field(BY_NAME[name], label, value)
        for name, (label, value) in given.items()
    }
    record = base._replace(**changed)
    if spared := dict.fromkeys((*base.unredacted, *reader.spared)):
        said = "\n".join(record.texts())
        record = record._replace(unredacted=tuple(value for value in spared if value in said))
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
        if stray := [name for name in _NOTE_ONLY if getattr(record, name)]:
            raise HardwonError(f"Only a note has {stray[0]}. A finding has a problem and a root_cause.")
    elif not record.text:
        raise HardwonError("A note needs some text.")
    elif stray := [name for name in _FINDING_ONLY if getattr(record, name)]:
        raise HardwonError(
            f"A {record.kind} note has no {stray[0]}: it has only text. Record a finding instead."
        )
    if record.guard != "off" and all(trigger.error for trigger in record.triggers):
        likely = record.likely_guards()
        raise HardwonError(
            "A guard needs a command or path trigger, which says what to deny"
            + (": an error comes only after the call has run." if record.triggers else ".")
            + (f" Its text suggests “{likely[0].describe()}”." if likely else "")
        )
    if len("".join(record.texts()).encode()) > RECORD_BYTES:
        raise _too_large()
    if not without_injections(record.title).strip():
        raise HardwonError("That only repeats what memory injected, so it is not stored.")


def clean_text(name: str, value: Any) -> str:
    """One string as it may be stored: within the limit, trimmed and redacted. The writer is told of that."""
    return _redacted(name, _tidy(name, value), (), [])


def distinct(field: Field, entries: Iterable[Any]) -> tuple[Any, ...]:
    """A list's entries without blanks and repeats. Tags that differ only in case are repeats."""
    first: dict[Any, Any] = {}
    for entry in filter(None, entries):
        first.setdefault(entry.casefold() if field.name == "tags" else entry, entry)
    return tuple(first.values())


def _writable(typed_name: str, by_person: bool) -> str:
    field = BY_NAME.get(ALIASES.get(typed_name, typed_name))
    if field is None:
        hint = (
            "Use correct, forget or restore"
            if typed_name == "status"
            else f"Choose from {', '.join(BY_NAME)}"
        )
        raise HardwonError(f"{typed_name!r} is not a field that can be written. {hint}.")
    if field.person_only and not by_person:
        raise HardwonError(f"Only a person can set {field.name}.")
    return field.name


def _tidy(name: str, value: Any) -> str:
    if not isinstance(value, str):
        raise HardwonError(f"{name} must be text, not {type(value).__name__}.")
    if len(value) > FIELD_CHARS:
        raise HardwonError(
            f"{name} has {len(value):,} characters, and the limit is {FIELD_CHARS:,}. Shorten it."
        )
    return well_formed(value).replace("\r\n", "\n").lstrip("\ufeff").strip()


def _redacted(name: str, text: str, keep: Collection[str], spared: list[str]) -> str:
    """A secret that lies within one of the texts in `keep` stays, and is added to `spared`."""
    if not text or not (found := find_secrets(text)):
        return text
    values = {secret: text[secret.start : secret.end] for secret in found}
    spared += [value for value in values.values() if any(value in kept for kept in keep)]
    removed = [secret for secret in found if values[secret] not in spared]
    report([Redaction(name, secret.kind, values[secret]) for secret in removed])
    return marked(text, removed)


class _Reader:
    """Reads the fields of one draft, and refuses as soon as they are too large together."""

    def __init__(self, worktree: Path, keep: Collection[str]) -> None:
        self._worktree, self._keep = worktree, keep
        self._size = 0
        self.spared: list[str] = []

    def field(self, field: Field, label: str, value: Any) -> Any:
        read: Any
        if field.many:
            read = self._entries(field, label, _listed(label, value))
        elif field.choices:
            may_be_empty = Record._field_defaults[field.name] == ""
            read = _choice(label, value, ("", *field.choices) if may_be_empty else field.choices)
        else:
            read = self._text(label, value)
        if read and field.check and (fault := field.check(read)):
            raise HardwonError(f"{label}: {fault}")
        return read

    def _entries(self, field: Field, label: str, given: Iterable[Any]) -> tuple[Any, ...]:
        if field.parts:
            entries = tuple(entry for raw in given if (entry := self._entry(field, label, raw)))
        else:
            texts = [self._text(label, str(item) if isinstance(item, Path) else item) for item in given]
            if field.name == "files":
                texts = [as_on_disk(cite(text, self._worktree), self._worktree) for text in texts if text]
            entries = distinct(field, texts)
        if field.most and len(entries) > field.most:
            raise HardwonError(f"{label} has {len(entries)} entries, and the limit is {field.most}.")
        return entries

    def _entry(self, field: Field, label: str, raw: Any) -> Any:
        """None for a blank entry."""
        names = [part.name for part in field.parts]
        given = raw._asdict() if isinstance(raw, field.entry_type) else raw
        if isinstance(raw, str) and field.one_part and raw:  # As `Field.describe` writes it.
            name, _, text = raw.partition(":")
            given = {name.strip().lower(): text} if text else raw
        elif isinstance(raw, str):
            given = {names[0]: raw}
        known = isinstance(given, Mapping) and given.keys() <= set(names)
        if not known or not (field.one_part or names[0] in given):
            raise _misshapen(field, label)
        values = {
            name: _choice(f"{label}: {name}", given[name], ("", *choices))
            if choices
            else self._text(f"{label}: {name}", given[name])
            for name, _, choices in field.parts
            if given.get(name) is not None
        }
        filled = [part.name for part in field.parts if not part.choices and values.get(part.name)]
        if field.one_part and len(filled) > 1:
            raise _misshapen(field, label)
        if filled and not field.one_part and filled[0] != names[0]:
            raise HardwonError(f"One of {label} has no {names[0]}.")
        if values.get("path"):
            values["path"] = _from_the_root(values["path"], self._worktree)
        return field.entry_type(**{names[0]: "", **values}) if filled else None

    def _text(self, label: str, value: Any) -> str:
        text = _redacted(label, _tidy(label, value), self._keep, self.spared)
        self._size += len(text) or 1
        if self._size > RECORD_BYTES:
            raise _too_large()
        return text


def _from_the_root(glob: str, worktree: Path) -> str:
    """A trigger's glob. A leading slash stands for the project's root, unless the rest shows it to be a full path."""
    if not Path(glob).is_absolute():
        return glob
    if not Path(inside := cite(glob, worktree)).is_absolute():
        return f"/{inside}"
    start = Path(glob).parts[:3]
    if len(start) == 3 and os.path.isdir(Path(*start)) and not os.path.exists(worktree.joinpath(*start[1:])):
        raise HardwonError(
            f"The trigger's path {glob[:80]} is outside the project, where no trigger applies."
        )
    return glob


def _listed(label: str, value: Any) -> Iterable[Any]:
    entries = [value] if isinstance(value, str | Mapping) else value
    if not isinstance(entries, Iterable):
        raise HardwonError(f"{label} must be a list, not {type(value).__name__}.")
    return entries


def _choice(label: str, value: Any, allowed: tuple[Any, ...]) -> Any:
    chosen = value.strip().lower() if isinstance(value, str) else value
    if type(chosen) is not type(allowed[0]) or chosen not in allowed:
        listed = ", ".join(str(choice).lower() for choice in allowed if choice != "")
        raise HardwonError(f"{label} must be one of {listed}, not {repr(value)[:40]}.")
    return chosen


def _misshapen(field: Field, label: str) -> HardwonError:
    first, *others = (part.name for part in field.parts)
    if field.one_part:
        return HardwonError(
            f"Each of {label} has exactly one of {', '.join([first, *others])}, as in “{first}: TEXT”."
        )
    return HardwonError(f"Each of {label} is text, or has {first} and may have {', '.join(others)}.")


def _too_large() -> HardwonError:
    return HardwonError(f"The record is over the limit of {RECORD_BYTES // 1024} KB. Shorten it or split it.")
