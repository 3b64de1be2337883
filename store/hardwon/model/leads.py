"""A lead: something in past sessions or commits that may deserve a record."""

from typing import Any, NamedTuple

from hardwon.model.fields import SHOWN
from hardwon.model.history import citation
from hardwon.model.record import Record

#: Every lead's id begins with this, and no record's does.
PREFIX = "lead-"
#: How many wait in Review at a time.
IN_REVIEW = 20
#: Each kind, and what a lead of that kind is.
KINDS = {
    "error": "an error that recurs",
    "rule": "something that you said",
    "revert": "a reverted commit",
    "cause": "a cause that an agent named",
    "note": "a summary's note",
}


class Clue(NamedTuple):
    """One sign of a lead in one text. Clues with the same key are the same lead."""

    #: A lead's kind, or `lint` for an error that is a linter's rule.
    kind: str
    #: What it is about, in a form that other wordings of it share.
    about: str
    #: The line or the sentences in which it was found.
    text: str
    #: Orders the leads that came up equally often. Below 0, it withdraws the lead.
    strength: int
    #: In how many sessions it has to come up.
    least: int = 1
    #: For an error, the part of its line that stays the same. For a revert, what happened, as a heading.
    pattern: str = ""

    @property
    def key(self) -> str:
        from hashlib import blake2b  # The hook reads every failed command, and most have no clue.

        said = f"{self.kind} {self.about}".encode(errors="replace")
        return PREFIX + blake2b(said, digest_size=5).hexdigest()


class Sighting(NamedTuple):
    """One piece of a lead's evidence. It has a session or a commit."""

    time: float
    session: str
    commit: str
    #: The error line, or the words that were said or written.
    text: str
    #: The command that failed or was rejected.
    command: str = ""
    #: The commands with which the session then got round the error.
    worked: tuple[str, ...] = ()

    @property
    def source(self) -> str:
        return citation(self.session, self.commit)

    @property
    def parts(self) -> list[tuple[str, str]]:
        """What happened, in order, each piece with its label."""
        parts = [("Call", self.command), ("Said", self.text), *(("Then", text) for text in self.worked)]
        return [(label, text) for label, text in parts if text]


class Lead(NamedTuple):
    """Its id follows from what it is about, so it is the same after relearning and on another machine."""

    id: str
    kind: str
    #: In how many sessions it came up, and when last.
    sessions: int
    last_seen: float
    #: The latest few, newest first.
    evidence: tuple[Sighting, ...]
    #: The record that accepting it would store.
    draft: Record
    #: Whether a language model wrote the draft.
    by_model: bool = False
    #: The record that already says this, if any. Then it waits for no decision.
    record_id: str = ""

    @property
    def title(self) -> str:
        return self.draft.title

    @property
    def why(self) -> str:
        return KINDS[self.kind] + (f", in {self.sessions:,} sessions" if self.sessions > 1 else "")

    def to_json(self) -> dict[str, Any]:
        document = self.draft.to_document()
        return {
            "id": self.id,
            "kind": self.kind,
            "title": self.title,
            "sessions": self.sessions,
            "last_seen": self.last_seen,
            "evidence": [{**seen._asdict(), "worked": list(seen.worked)} for seen in self.evidence],
            "draft": {field.name: document[field.name] for field in SHOWN if document.get(field.name)},
            "by_model": self.by_model,
        }
