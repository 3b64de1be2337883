"""What happened: entries of the audit trail, faults of the hook, and undone actions."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from hardwon.model.recall import Recall

#: Stands where an erased record's text was.
ERASED = "[erased]"
#: The action of the entry for a call that a guard denied.
CALL_STOPPED = "call-stopped"
_OFTEN_PUSHED = 10


class AuditEntry(NamedTuple):
    id: str
    time: float
    action: str
    actor: str
    session: str
    #: The records that were written, found or injected.
    records: tuple[str, ...]
    #: The prompt or query, or the reason for a write.
    text: str
    detail: Mapping[str, Any]
    recall: Recall | None

    @classmethod
    def from_document(cls, number: int, document: Mapping[str, Any]) -> "AuditEntry":
        recall = Recall.from_document(str(number), document) if "candidates" in document else None
        return cls(
            str(number),
            document["time"],
            document["action"],
            document["actor"],
            document["session"],
            tuple(document["records"]),
            recall.prompt if recall else document["text"],
            document.get("detail", {}),
            recall,
        )


class Usage(NamedTuple):
    """How often a record was sent to an agent, and when last. It outlives the bounded trail."""

    times: int = 0
    last: float = 0.0
    #: How often an agent chose to read it, and how often one of its triggers matched.
    opened: int = 0
    triggered: int = 0
    #: How many calls its guard denied.
    enforced: int = 0
    #: How many indexes had a line for it. These are no part of `times`.
    listed: int = 0
    #: In how many past sessions what it says came up, as far as the history shows.
    learned: int = 0

    @property
    def pushed(self) -> int:
        """How often a prompt, or standing, brought it up."""
        return self.times - self.opened - self.triggered - self.enforced

    @property
    def noisy(self) -> bool:
        """Whether it is often pushed, and nothing shows that an agent needed it."""
        return self.pushed >= _OFTEN_PUSHED and self.pushed == self.times


class Fault(NamedTuple):
    """A failure that was kept out of an agent's way."""

    time: float
    where: str
    cause: str


class Action(NamedTuple):
    """What an undo or a redo acted on."""

    verb: str
    records: tuple[str, ...]
