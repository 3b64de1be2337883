"""The one declaration of a record's fields.

Validation, search, erase, export, shared files, differences, merging, the tools, the form, the editor, the
detail pane and the command line all follow it. To add a field, declare it here and give `Record` its default.
"""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from hardwon.model.triggers import Trigger, problem_with

FINDING = "finding"
NOTE = "note"
NOTE_KINDS = ("fact", "decision", "constraint", "preference", "pitfall", "task", "question", "summary")
KINDS = (FINDING, *NOTE_KINDS)
CONCLUSIONS = ("fact", "inferred", "verified", "decision")
SCOPES = ("project", "global")
GUARDS = {
    "off": "it comes with the call's result",
    "stop": "a session's first match is denied",
    "block": "every match is denied",
}


class Fact(NamedTuple):
    statement: str
    source: str = ""


class Hypothesis(NamedTuple):
    statement: str
    status: str = "open"


class Attempt(NamedTuple):
    action: str
    outcome: str = ""
    why: str = ""


class Part(NamedTuple):
    """One piece of a structured entry: a text, or one of `choices`."""

    name: str
    hint: str = ""
    choices: tuple[str, ...] = ()


class Field(NamedTuple):
    """A value that a writer gives: a text, one of `choices`, or with `many` a list of entries."""

    name: str
    label: str
    #: `FINDING`, `NOTE`, or empty for both.
    only: str = ""
    #: For a person, in the form, the editor and `--help`.
    hint: str = ""
    choices: tuple[Any, ...] = ()
    #: The pieces of each entry, in the order of `entry_type`. The first is required, unless `one_part`.
    parts: tuple[Part, ...] = ()
    #: The heading that goes before this field and those after it.
    section: str = ""
    many: bool = False
    entry_type: Any = None
    #: Each entry has exactly one of its parts.
    one_part: bool = False
    #: The most entries, or 0 for no limit of its own.
    most: int = 0
    #: Takes a cleaned value that is not empty, and returns what is wrong with it, or "".
    check: Callable[[Any], str] | None = None
    #: Where search finds its text: `title`, `details` or `tried`, which are its prose, or `cited`.
    search: str = ""
    #: Its prose is part of what makes two records the same text. Leave it off for a field that only helps to
    #: find a record. Lists without it are joined when the same text is written again.
    identifies: bool = False
    #: Near copies that differ in a number, a name or a negation here contradict each other.
    claim: bool = False
    person_only: bool = False
    #: It goes into a shared file.
    shared: bool = True
    #: The form, the editor and the views of a record show it.
    shown: bool = True
    #: The word for one entry, which names its option on the command line.
    singular: str = ""
    short_option: str = ""
    #: Its other name, which `memory_record` and `memory_correct` use.
    alias: str = ""
    #: For an agent, in the tools' schemas. Every model request carries it.
    agent_hint: str = ""

    def applies_to(self, kind: str) -> bool:
        return self.only in ("", FINDING if kind == FINDING else NOTE)

    def texts(self, value: Any) -> list[str]:
        """The free text in a value, without choices and blanks."""
        if parts := self.parts:
            return [
                text for entry in value for at, text in enumerate(entry) if text and not parts[at].choices
            ]
        return list(value) if self.many else [value] if value and not self.choices else []

    def to_json(self, entry: Any) -> dict[str, str]:
        """A structured entry as an object."""
        return {name: part for name, part in entry._asdict().items() if part or not self.one_part}

    def describe(self, entry: Any) -> str:
        """An entry on one line."""
        if self.one_part:
            return "".join(f"{name}: {text}" for name, text in self.to_json(entry).items())
        return " · ".join(filter(None, entry)) if self.parts else spelt(entry)

    def lines(self, value: Any) -> tuple[str, ...]:
        """A value for reading, an entry a line."""
        return tuple(filter(None, map(self.describe, value if self.many else [value])))


def _prose(name: str, label: str, search: str, hint: str = "", only: str = FINDING, **more: Any) -> Field:
    return Field(name, label, only, hint, search=search, identifies=True, **more)


#: In the order in which a record is read.
FIELDS = (
    Field("kind", "Kind", choices=KINDS),
    _prose("text", "Text", "title", "one statement that an agent should know", NOTE),
    _prose(
        "problem",
        "Problem",
        "title",
        "what went wrong, in a sentence",
        agent_hint="One sentence, in the words someone would search for.",
    ),
    _prose(
        "symptoms",
        "Symptoms",
        "details",
        "what was seen, such as an error message",
        section="OBSERVED",
        many=True,
        singular="symptom",
        agent_hint="Exact error text and behaviour.",
    ),
    _prose(
        "facts",
        "Facts",
        "details",
        many=True,
        entry_type=Fact,
        parts=(Part("statement", "what is known"), Part("source", "its source")),
        singular="fact",
        agent_hint="What you observed, and where.",
    ),
    _prose(
        "hypotheses",
        "Hypotheses",
        "details",
        section="INFERRED",
        many=True,
        entry_type=Hypothesis,
        parts=(Part("statement", "a guess"), Part("status", choices=("open", "rejected", "confirmed"))),
        singular="hypothesis",
    ),
    _prose(
        "attempts",
        "Attempts",
        "tried",
        section="TRIED",
        many=True,
        entry_type=Attempt,
        parts=(
            Part("action", "what was tried"),
            Part("outcome", choices=("failed", "partial", "succeeded")),
            Part("why", "the reason"),
        ),
        singular="attempt",
    ),
    _prose(
        "failed_attempts",
        "Failed",
        "tried",
        "what not to try again",
        many=True,
        singular="failed",
        agent_hint="What not to retry, and why. Put commands in backticks.",
    ),
    Field(
        "conclusion",
        "Conclusion",
        FINDING,
        choices=CONCLUSIONS,
        section="CONCLUDED",
        agent_hint="How well it is known. verified needs a verification.",
    ),
    _prose("root_cause", "Cause", "details", "why it happened", claim=True),
    _prose(
        "changes",
        "Changes",
        "details",
        "what was changed",
        many=True,
        claim=True,
        singular="change",
        agent_hint="What fixed it.",
    ),
    _prose(
        "verification",
        "Proof",
        "details",
        "how it was checked; verified needs this",
        agent_hint="The check that you ran, and its result.",
    ),
    _prose(
        "constraints",
        "Constraints",
        "tried",
        "what must hold from now on",
        many=True,
        claim=True,
        singular="constraint",
        agent_hint="What must stay true.",
    ),
    Field(
        "when",
        "When",
        hint="finishes “you will need this when”",
        section="RECALLED BY",
        many=True,
        most=3,
        search="details",
        singular="when",
        agent_hint='Always give 1 to 3 short phrases that finish "you will need this when", in the words of '
        "a user who does not know the answer yet.",
    ),
    Field(
        "triggers",
        "Triggers",
        hint="a command, an edited path or an error that brings it up",
        many=True,
        most=20,
        entry_type=Trigger,
        parts=(
            Part("command", "its words in order, such as git push --force"),
            Part("path", "a glob, as in .gitignore"),
            Part("error", "text in a command's output"),
        ),
        one_part=True,
        check=problem_with,
        singular="trigger",
        agent_hint="When to show it unasked. Each has one key: command (words of the risky command), "
        "path (glob of files being edited) or error (exact output text).",
    ),
    Field(
        "guard",
        "Guard",
        hint="deny a matching call once, or always",
        choices=tuple(GUARDS),
        person_only=True,
    ),
    Field(
        "files",
        "Files",
        hint="a path in the project",
        many=True,
        search="cited",
        singular="file",
        short_option="-f",
        alias="related_files",
        agent_hint="Paths from the project's root.",
    ),
    Field(
        "symbols",
        "Symbols",
        hint="a function, class or other name",
        many=True,
        search="cited",
        singular="symbol",
        alias="related_symbols",
    ),
    Field("tags", "Tags", hint="a topic", many=True, search="cited", singular="tag", short_option="-t"),
    Field(
        "standing",
        "Standing",
        NOTE,
        "yes: told in every session",
        choices=(False, True),
        agent_hint="Show it to every session.",
    ),
    Field("weight", "Weight", hint="orders records that match alike", choices=(1, 2, 3, 4, 5)),
    Field(
        "scope", "Scope", choices=SCOPES, shared=False, agent_hint="global is for all of the user's projects."
    ),
    Field(
        "unredacted",
        "Kept",
        hint="a value to store as typed, though it looks like a secret",
        many=True,
        person_only=True,
        shown=False,
        singular="keep",
    ),
)
BY_NAME = {field.name: field for field in FIELDS}
ALIASES = {field.alias: field.name for field in FIELDS if field.alias}
SHOWN = tuple(field for field in FIELDS if field.shown)
IDENTIFYING = tuple(field for field in FIELDS if field.identifies)

#: A record's place in the life cycle. Hardwon sets it, and it is compared and shared along with the fields.
LIFE_CYCLE = (
    Field("status", "Status"),
    Field("supersedes", "Supersedes", many=True),
    Field("superseded_by", "Superseded by"),
)

#: The field that each parameter of a correction sets. `new_problem` also gives a note's new text.
CORRECTION_PARAMETERS = {
    f"new_{field.name}" if field.identifies else field.alias or field.name: field
    for field in FIELDS
    if field.name != "text" and not field.choices
}

#: The fields of `title`, `details` and `tried`. Stored hashes depend on this order: plain texts come first.
PROSE = tuple(
    tuple(sorted((field for field in FIELDS if field.search == group), key=lambda field: bool(field.parts)))
    for group in ("title", "details", "tried")
)


def sections() -> Iterator[tuple[str, tuple[Field, ...]]]:
    """Each heading, with the fields that are shown under it."""
    starts = [place for place, field in enumerate(SHOWN) if field.section]
    for start, end in zip(starts, [*starts[1:], None], strict=True):
        yield SHOWN[start].section, SHOWN[start:end]


def spelt(value: object) -> str:
    """A choice or a text as a person reads and types it."""
    return ("yes" if value else "no") if isinstance(value, bool) else str(value or "")
