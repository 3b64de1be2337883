"""What a person expects of recall, and why a record fell short of it."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from hardwon.model.recall import SENT, Candidate, Query, Recall
from hardwon.model.record import NOTHING, Record


class Expectation(NamedTuple):
    """A person's word that a record should, or should not, be recalled for a prompt."""

    id: str
    record_id: str
    recalled: bool
    query: Query
    time: float

    @classmethod
    def from_document(cls, document: Mapping[str, Any]) -> "Expectation":
        query = Query(document["prompt"], tuple(document["files"]), tuple(document["symbols"]))
        return cls(document["key"], document["record_id"], document["recalled"], query, document["time"])


class Outcome(NamedTuple):
    """An expectation, run against today's store in a new session."""

    expectation: Expectation
    #: The record as judged. For a record that should be recalled and was replaced, its replacement.
    candidate: Candidate | None
    holds: bool
    reason: str


class Lift(NamedTuple):
    """A change that was tried on the recall and rolled back, with the result."""

    #: `edit`, `restore`, `expect` or `setting`.
    kind: str
    description: str
    after: Candidate
    #: The record's fields for an `edit`, or the settings for a `setting`.
    values: Mapping[str, Any] = NOTHING

    @property
    def enough(self) -> bool:
        return self.after.verdict in (*SENT, "listed")


class WhyNot(NamedTuple):
    """How any one record fares against a recall's query."""

    record: Record
    #: The recall, run again today.
    recall: Recall
    now: Candidate
    reason: str
    #: What the log says about it, in a sentence. Empty for a recall that was never logged.
    then: str
    #: The points that it lacks to reach the threshold and a free place.
    shortfall: float
    #: The prompt's words that it does not have.
    missing: tuple[str, ...]
    #: Those that are enough come first.
    lifts: tuple[Lift, ...]
