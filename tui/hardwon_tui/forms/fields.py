"""The fields that a person can write, in the order that both the form and the editor show them."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from hardwon.model.record import CONCLUSIONS, FINDING, HYPOTHESIS_STATUSES, KINDS, OUTCOMES, SCOPES, Record

Values = Mapping[str, Any]


class Part(NamedTuple):
    """One piece of a structured item."""

    name: str
    hint: str = ""
    choices: tuple[str, ...] = ()


class Field(NamedTuple):
    name: str
    label: str
    #: `finding`, `note`, or empty for both.
    only: str = ""
    hint: str = ""
    choices: tuple[Any, ...] = ()
    parts: tuple[Part, ...] = ()
    #: The heading that goes before it.
    section: str = ""

    def applies_to(self, kind: str) -> bool:
        return self.only in ("", FINDING if kind == FINDING else "note")


FIELDS = (
    Field("kind", "Kind", choices=KINDS),
    Field("text", "Text", "note", "one statement that an agent should know"),
    Field("problem", "Problem", FINDING, "what went wrong, in a sentence"),
    Field("symptoms", "Symptoms", FINDING, "what was seen, such as an error message", section="OBSERVED"),
    Field(
        "facts", "Facts", FINDING, parts=(Part("statement", "what is known"), Part("source", "its source"))
    ),
    Field(
        "hypotheses",
        "Hypotheses",
        FINDING,
        parts=(Part("statement", "a guess"), Part("status", choices=HYPOTHESIS_STATUSES)),
        section="INFERRED",
    ),
    Field(
        "attempts",
        "Attempts",
        FINDING,
        parts=(
            Part("action", "what was tried"),
            Part("outcome", choices=OUTCOMES),
            Part("why", "the reason"),
        ),
        section="TRIED",
    ),
    Field("failed_attempts", "Failed", FINDING, "what not to try again"),
    Field("conclusion", "Conclusion", FINDING, choices=CONCLUSIONS, section="CONCLUDED"),
    Field("root_cause", "Cause", FINDING, "why it happened"),
    Field("changes", "Changes", FINDING, "what was changed"),
    Field("verification", "Proof", FINDING, "how it was checked; verified needs this"),
    Field("constraints", "Constraints", FINDING, "what must hold from now on"),
    Field("files", "Files", hint="a path in the project", section="RECALLED BY"),
    Field("symbols", "Symbols", hint="a function, class or other name"),
    Field("tags", "Tags", hint="a topic"),
    Field("standing", "Standing", "note", "yes: told in every session", choices=(False, True)),
    Field("weight", "Weight", hint="orders records that match alike", choices=(1, 2, 3, 4, 5)),
    Field("scope", "Scope", choices=SCOPES),
)


def values_of(record: Record) -> dict[str, Any]:
    """Every field, as JSON values."""
    document = record.to_document(full=True)
    return {field.name: document[field.name] for field in FIELDS}


def spelt(choice: object) -> str:
    return ("yes" if choice else "no") if isinstance(choice, bool) else str(choice)
