"""How records have fared: how often each was used, and whether its error came back."""

import threading
from collections.abc import Iterator, Mapping
from itertools import pairwise

from hardwon.db.outlines import Outline
from hardwon.db.workspace import Workspace
from hardwon.model.audit import Usage
from hardwon.model.outcomes import Outcome, Share
from hardwon.model.record import Record
from hardwon.model.triggers import searchable

#: An error keeps coming back if this many sessions hit it, and its share has not fallen below this part of before.
_COMEBACKS, _FALLEN_TO = 3, 0.5


class _Errors:
    """The error lines of each session that ran commands. They are read again when the history changes."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._lock, self._stamp = workspace, threading.Lock(), -1
        self._started: dict[str, float] = {}
        self._lines: dict[str, str] = {}
        self._hits: dict[str, set[str]] = {}

    def shares(self, record: Record, time: float) -> tuple[Share, Share]:
        """How many sessions hit one of the record's errors: of those that began before `time`, and of the rest."""
        with self._lock:
            self._refresh()
            hit = set().union(*(self._hitting(each.needle()) for each in record.triggers if each.error))
            before = {key for key, started in self._started.items() if started < time}
            since = self._started.keys() - before
        return Share(len(hit & before), len(before)), Share(len(hit & since), len(since))

    def _hitting(self, needle: str) -> set[str]:
        if needle not in self._hits:
            self._hits[needle] = {key for key, lines in self._lines.items() if needle in lines}
        return self._hits[needle]

    def _refresh(self) -> None:
        past = self._workspace.past
        if (stamp := past.stamp()) != self._stamp:
            lines: dict[str, set[str]] = {}
            for entry in past.entries("command", with_errors=True):
                lines.setdefault(entry.session, set()).update(entry.errors)
            self._lines = {key: "\n".join(map(searchable, own)) for key, own in lines.items()}
            self._started = past.session_starts()
            self._hits, self._stamp = {}, stamp


def of(workspace: Workspace, record: Record) -> Outcome:
    usage = workspace.trail.usage([record.id], unsent=True).get(record.id, Usage())
    if not any(trigger.error for trigger in record.triggers):
        return Outcome(usage)
    return Outcome(usage, *workspace.keep(_Errors).shares(record, record.created_at))


def worth_a_look(workspace: Workspace, live: Mapping[str, Outline]) -> Iterator[tuple[str, str, str]]:
    """The id, Review's reason and the cause, for each record that is `ignored` or `noisy`."""
    for store in workspace.stores:
        for record in store.numbered(store.triggers.holders("error")).values():
            before, since = workspace.keep(_Errors).shares(record, _last_reworked(workspace, record))
            if (
                record.id in live
                and since.hit >= _COMEBACKS
                and since.fraction >= before.fraction * _FALLEN_TO
            ):
                yield record.id, "ignored", f"its error came back in {since.describe()}"
    for record_id, usage in workspace.trail.usage().items():
        outline = live.get(record_id)
        if outline and usage.noisy and outline.status == "active" and not outline.standing:
            yield record_id, "noisy", f"pushed {usage.pushed:,} times, and never opened or confirmed"


def _last_reworked(workspace: Workspace, record: Record) -> float:
    """When it last got new words, triggers or a guard. Each is a fresh try at keeping its error away."""
    revisions = workspace.history(record) if record.revision > 1 else []
    times = [
        new.updated_at
        for old, new in pairwise(revisions)
        if (old.prose(), old.triggers, old.guard) != (new.prose(), new.triggers, new.guard)
    ]
    return max(times, default=record.created_at)
