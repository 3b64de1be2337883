"""The one record type: a structured finding, or a short note."""

import zlib
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from hardwon.model.fields import BY_NAME, FIELDS, IDENTIFYING, PROSE, Field
from hardwon.model.fields import FINDING as FINDING
from hardwon.model.fields import KINDS as KINDS
from hardwon.model.fields import NOTE_KINDS as NOTE_KINDS
from hardwon.model.fields import SCOPES as SCOPES
from hardwon.model.fields import Attempt as Attempt
from hardwon.model.fields import Fact as Fact
from hardwon.model.fields import Hypothesis as Hypothesis
from hardwon.model.triggers import Trigger, suggested_by

LIVE = ("active", "confirmed")
REPLACED = ("superseded", "corrected")
INACTIVE = (*REPLACED, "invalidated", "forgotten")
STATUSES = (*LIVE, "pending", *INACTIVE)
#: The fields that differ between any two revisions, and say nothing of what changed.
BOOKKEEPING = ("revision", "updated_at", "change", "seen")

#: The `origin.source` of a constraint that was taken from the user's own words.
USER_RULE = "the user's prompt"
#: The type of the entries of each field that has parts.
STRUCTURED: dict[str, Any] = {field.name: field.entry_type for field in FIELDS if field.parts}

_TYPED = tuple(field for field in FIELDS if field.shown and not field.choices)
_ALL_PROSE = tuple(field for group in PROSE for field in group)
_CITED = tuple(field for field in FIELDS if field.search == "cited")
#: The parts that say how an entry turned out.
_VERDICTS = sorted((field.name, part.name) for field in FIELDS for part in field.parts if part.choices)

#: Not a mapping proxy, which could not be pickled for another process.
NOTHING: Mapping[str, Any] = {}


class Actor(NamedTuple):
    """Who is writing: a `person` or an `agent`, or a `harvest`, `import` or `sync` on their behalf."""

    kind: str = "person"
    session: str = ""


PERSON = Actor()


class Origin(NamedTuple):
    """Where a record came from. `source` names the file, summary or store that it was taken from."""

    actor: str = "person"
    session: str = ""
    commit: str = ""
    source: str = ""


class Change(NamedTuple):
    """Who made a revision, and why."""

    verb: str = "created"
    actor: str = "person"
    session: str = ""
    reason: str = ""


class Record(NamedTuple):
    """One revision of a record. Times are seconds since the epoch. `model/fields.py` declares the fields."""

    id: str = ""
    kind: str = FINDING
    scope: str = "project"
    status: str = "active"
    revision: int = 1
    created_at: float = 0.0
    updated_at: float = 0.0
    origin: Origin = Origin()
    change: Change = Change()
    # A note.
    text: str = ""
    weight: int = 3
    standing: bool = False
    # A finding.
    problem: str = ""
    conclusion: str = ""
    symptoms: tuple[str, ...] = ()
    facts: tuple[Fact, ...] = ()
    hypotheses: tuple[Hypothesis, ...] = ()
    attempts: tuple[Attempt, ...] = ()
    failed_attempts: tuple[str, ...] = ()
    root_cause: str = ""
    changes: tuple[str, ...] = ()
    verification: str = ""
    constraints: tuple[str, ...] = ()
    # Both.
    when: tuple[str, ...] = ()
    triggers: tuple[Trigger, ...] = ()
    guard: str = "off"
    files: tuple[str, ...] = ()
    symbols: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    #: Values that look like secrets, and that a person chose to store as typed.
    unredacted: tuple[str, ...] = ()
    supersedes: tuple[str, ...] = ()
    superseded_by: str | None = None
    #: How many times the same text was written.
    seen: int = 1
    #: A person wrote, edited or confirmed it.
    vouched: bool = False
    #: It will stand once a person confirms it.
    wants_standing: bool = False
    #: Forgotten only because its creation was undone, so the same text may be written again.
    undone: bool = False
    #: The state of the cited files and symbols when it was written or last confirmed.
    anchors: Mapping[str, Any] = NOTHING
    #: What an import brought that has no field here.
    extra: Mapping[str, Any] = NOTHING

    def __hash__(self) -> int:
        return hash((self.id, self.revision))

    @property
    def title(self) -> str:
        return self.problem or self.text

    @property
    def live(self) -> bool:
        """Whether it can be recalled."""
        return self.status in LIVE

    @property
    def guarded(self) -> bool:
        """Whether it denies the calls that its triggers match."""
        return self.guard != "off" and self.live

    def likely_guards(self) -> list[Trigger]:
        """The commands and paths that its text seems to warn of, likeliest first."""
        return suggested_by(
            [*(f"Never {failure}" for failure in self.failures), *self.texts(_ALL_PROSE)], self.files
        )

    def guard_terms(self) -> tuple[object, ...]:
        """What it denies, where and why. Only a person may change these."""
        said = self.texts(IDENTIFYING) if self.guarded else None
        return (self.guard, frozenset(self.triggers), self.scope, said) if said else ()

    @property
    def guessed(self) -> bool:
        """Whether a pattern picked it out of a summary or a prompt, and nobody has accepted it yet."""
        return self.status == "pending" and (
            self.origin.actor == "harvest" or self.origin.source == USER_RULE
        )

    @property
    def unreviewed(self) -> bool:
        """Whether it only mirrors a shared file that nobody here has accepted, so it must affect nothing else."""
        if self.origin.actor != "sync":
            return False
        set_aside = self.change.actor == "sync" and self.change.verb in ("arrived", "withdrawn")
        return self.status == "pending" or (self.status == "forgotten" and set_aside)

    @property
    def related_files(self) -> tuple[str, ...]:
        return self.files

    @property
    def related_symbols(self) -> tuple[str, ...]:
        return self.symbols

    @property
    def failures(self) -> tuple[str, ...]:
        """Everything that was tried and failed, with the reason where one was given."""
        tried = (
            f"{a.action} ({a.why})" if a.why else a.action for a in self.attempts if a.outcome == "failed"
        )
        return tuple(dict.fromkeys((*tried, *self.failed_attempts)))

    def current(self, find: Callable[[str], "Record | None"]) -> "Record":
        """The last record in its chain of replacements that `find` knows, which may be itself or inactive."""
        record, passed = self, {self.id}
        while (next_id := record.superseded_by) and next_id not in passed and (successor := find(next_id)):
            record = successor
            passed.add(next_id)
        return record

    def texts(self, fields: Iterable[Field] = _TYPED) -> list[str]:
        """The texts of these fields, without blanks. By default, every text that a writer typed into it."""
        found: list[str] = []
        for field in fields:
            if value := getattr(self, field.name):
                found += field.texts(value)
        return found

    def field_groups(self) -> tuple[list[str], list[str], list[str]]:
        """All of its prose: what it is about, the details, and what was tried or ruled out."""
        title, details, tried = map(self.texts, PROSE)
        return title, details, tried

    def prose(self) -> str:
        return "\n".join(self.texts(_ALL_PROSE))

    def cited(self) -> list[str]:
        """The text that is searched but is not prose: files, symbols and tags."""
        return self.texts(_CITED)

    def digest(self) -> int:
        """A number that changes when what the record tells an agent changes. It is stored."""
        told = [self.kind, self.conclusion, self.prose(), *self.cited()]
        told += [getattr(entry, part) for name, part in _VERDICTS for entry in getattr(self, name)]
        return zlib.crc32("\0".join(told).encode())

    def same_as(self, other: "Record") -> bool:
        """Whether two revisions differ only in their number, time and author."""
        return other == self._replace(
            revision=other.revision, updated_at=other.updated_at, change=other.change
        )

    def to_document(self, *, full: bool = False) -> dict[str, Any]:
        """Plain JSON values. Fields that are empty are left out unless `full`."""
        document: dict[str, Any] = {
            name: value
            for name, value in zip(self._fields, self, strict=True)
            if full or name == "standing" or (value and (name, value) != ("guard", "off"))
        }
        document["origin"], document["change"] = self.origin._asdict(), self.change._asdict()
        for name, value in document.items():
            if type(value) is tuple:
                document[name] = list(map(BY_NAME[name].to_json, value) if name in STRUCTURED else value)
            elif name in ("anchors", "extra"):
                document[name] = dict(value)
        return document

    @classmethod
    def from_document(cls, document: Mapping[str, Any]) -> "Record":
        """The reverse of `to_document`. It trusts its input: documents from outside go through `records`."""
        values: dict[str, Any] = {
            name: tuple(value) if type(value) is list else value for name, value in document.items()
        }
        values["origin"], values["change"] = Origin(**values["origin"]), Change(**values["change"])
        for name, shape in STRUCTURED.items():
            if name in values:
                values[name] = tuple(shape(**item) for item in values[name])
        return cls(**values)


class Correction(NamedTuple):
    revised: Record
    replacement: Record | None = None


class Filter(NamedTuple):
    """Which records to list or search. An empty field allows everything."""

    statuses: tuple[str, ...] = LIVE
    kinds: tuple[str, ...] = ()
    tag: str = ""
    #: Any part of a cited path.
    file: str = ""
    scope: str = ""


RECALLABLE = Filter()
EVERYTHING = Filter(statuses=())
#: What is counted for each record, in `Usage`.
COUNTS = ("listed", "pushed", "triggered", "opened", "enforced")
SORTS = ("updated", "created", "title", "status", "kind", *COUNTS)
