"""A session as one story: what the agent did, joined with what memory told it."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from hardwon.model.audit import AuditEntry
from hardwon.model.history import Entry
from hardwon.model.recall import Recall
from hardwon.model.record import NOTHING
from hardwon.model.triggers import Trigger, suggested

#: The kind of moment that a recall is, by its event, and that any other entry of the trail is, by its action.
_RECALLS = {"baseline": "start", "tool": "search", "subagent": "prompt", "failure": "output"}
_ACTIONS = {
    "call-stopped": "stopped",
    "explicit-read": "opened",
    "compaction": "summary",
    "agent-asked": "asked",
}


class Moment(NamedTuple):
    """An entry of the history, one of the audit trail, or the two that tell of the same thing."""

    past: Entry | None = None
    logged: AuditEntry | None = None
    #: By id, the titles of the records that were sent, opened or written, or that stopped the call.
    titles: Mapping[str, str] = NOTHING
    #: It is `quiet`, and follows no failure.
    routine: bool = False

    @property
    def key(self) -> str:
        return f"h{self.past.id}" if self.past else self._logged.id

    @property
    def time(self) -> float:
        return (self.past or self._logged).time

    @property
    def session(self) -> str:
        """A subagent's moments are part of its parent's session."""
        return self.past.session if self.past else parent_session(self._logged.session)

    @property
    def by_subagent(self) -> bool:
        return bool(self.past.subagent) if self.past else self.session != self._logged.session

    @property
    def recall(self) -> Recall | None:
        return self.logged and self.logged.recall

    @property
    def kind(self) -> str:
        """A kind of the history's, or start, output, stopped, opened, written, asked, search or other."""
        if self.past:
            return self.past.kind
        if self.recall:
            return _RECALLS.get(self.recall.notes.event, self.recall.notes.event)
        action = self._logged.action
        guess = "written" if action.startswith("record-") else "search" if "search" in action else "other"
        return _ACTIONS.get(action, guess)

    @property
    def text(self) -> str:
        return (self.past.text or "\n".join(self.past.files)) if self.past else self._logged.text

    @property
    def failed(self) -> bool:
        return bool(self.past and self.past.failed)

    @property
    def errors(self) -> tuple[str, ...]:
        return self.past.errors if self.past else ()

    @property
    def quiet(self) -> bool:
        """A command or an edit that went well and brought nothing up."""
        return self.kind in ("command", "edit") and not (self.logged or self.failed or self.errors)

    def triggers(self) -> list[Trigger]:
        """Those that would match this moment, likeliest first."""
        if self.past:
            command = self.past.text if self.kind == "command" else self.past.call
            seen = {"output": "\n".join(self.errors), "command": command, "edit": "\n".join(self.past.files)}
        else:
            event = self._logged.detail.get("event", self.kind)
            seen = {event: self.text} if event in ("command", "edit", "output") else {}
        return [trigger for event, text in seen.items() if text for trigger in suggested(event, text)]

    def draft(self) -> dict[str, Any]:
        """The fields that a note about this moment starts with."""
        triggers = tuple(self.triggers()[:1])
        if self.errors:
            text = f"`{self.text}` gives: {self.errors[0]}\n"
            return {"kind": "pitfall", "text": text, "triggers": triggers}
        if self.kind in ("command", "edit", "output", "stopped"):
            return {"kind": "pitfall", "triggers": triggers}
        if self.kind == "rejection":
            return {"kind": "constraint", "text": self.text, "triggers": triggers}
        if self.kind in ("prompt", "closing", "summary", "commit"):
            return {"text": self.text, "files": self.past.files[:10] if self.past else ()}
        return {}

    def to_json(self) -> dict[str, Any]:
        """`audit_id` is what `hardwon replay` takes."""
        told = {
            name: getattr(self, name) for name in ("time", "kind", "text", "failed", "errors", "by_subagent")
        }
        return told | {
            "records": dict(self.titles),
            "listed": self.recall.listed if self.recall else (),
            "audit_id": self.logged and self.logged.id,
        }

    @property
    def _logged(self) -> AuditEntry:
        assert self.logged
        return self.logged


def parent_session(key: str) -> str:
    """The trail names a subagent `harness/session/subagent`."""
    return "/".join(key.split("/")[:2])
