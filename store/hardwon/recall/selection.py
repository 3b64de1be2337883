"""Gives each candidate its verdict, and builds the text within the budgets."""

from collections.abc import Sequence

from hardwon.db.workspace import Workspace
from hardwon.model.recall import SENT, Candidate, Notes, Scored
from hardwon.model.record import FINDING, LIVE, Record
from hardwon.model.settings import Settings
from hardwon.recall import rendering
from hardwon.recall.sessions import Session, Shown

#: Harnesses cut or drop an injection of 10,000 bytes.
_MOST_BYTES = 9500
_NOTICES = 3


class Selection:
    """One injection as it fills up. What goes in is marked as shown in the session."""

    def __init__(self, workspace: Workspace, settings: Settings, session: Session) -> None:
        self.workspace, self.settings, self.session = workspace, settings, session
        self.candidates: dict[str, Candidate] = {}
        frame = rendering.OPENING + rendering.CLOSING
        self.room, self._bytes = settings.total_chars - len(frame), _MOST_BYTES - len(frame)
        self._parts: list[tuple[str, str]] = []

    def parts(self) -> tuple[tuple[str, str], ...]:
        return (("", rendering.OPENING), *self._parts, ("", rendering.CLOSING)) if self._parts else ()

    def say(self, text: str, record_id: str = "") -> bool:
        """Add text if it fits. `record_id` is the record that it quotes."""
        size = len(text.encode())
        if len(text) > self.room or size > self._bytes:
            return False
        self.room, self._bytes = self.room - len(text), self._bytes - size
        self._parts.append((record_id, text))
        return True

    def send(self, record: Record, text: str, *, whole: bool) -> bool:
        sent = self.say(text, record.id)
        if sent:
            self.session.shown[record.id] = Shown(record.digest(), whole, self.session.prompts)
        return sent

    def as_it_stands(self, record: Record) -> tuple[Record, bool]:
        """The record to render, with its citations followed to where they moved, and whether it is stale."""
        if not record.anchors:
            return record, False
        from hardwon.sources.staleness import as_it_stands  # Most events send nothing.

        return as_it_stands(self.workspace.worktree, record)

    def has_already(self, record: Record, *, whole: bool) -> bool:
        # A digest is slow, and a new session has been shown nothing.
        shown = record.id in self.session.shown and self.session.has(record.id, record.digest(), whole=whole)
        return shown or self.is_withheld(record)

    def is_withheld(self, record: Record) -> bool:
        """Whether it is a rule of another branch, or the session's harness reads it from a file by itself."""
        if record.origin.actor == "sync" and (record.standing or record.kind == "constraint"):
            from hardwon.db.provenance import is_from_another_checkout  # Few records came through git.

            return is_from_another_checkout(self.workspace, record)
        if not record.extra:
            return False
        from hardwon.project.harness_files import already_loaded  # Few records were imported.

        return already_loaded(record, self.workspace.actor.session.partition("/")[0], self.workspace.worktree)

    def withdraw(self) -> None:
        """Tell the session, once, about records that it was given and that have since been retired."""
        if not self.session.shown:
            return
        statuses: dict[str, str] = {}
        for store in self.workspace.stores:
            statuses |= store.catalog.statuses(self.session.shown)
        retired = [i for i in self.session.shown if statuses.get(i, "erased") not in LIVE]
        for record_id in retired[:_NOTICES]:
            record = self.workspace.find(record_id)
            latest = record.current(self.workspace.find) if record else None
            successor = latest if latest and latest.live else None
            notice = rendering.withdrawal(record_id, statuses.get(record_id, "erased"), successor)
            if self.say(notice, successor.id if successor else ""):
                del self.session.shown[record_id]

    def choose(self, ranking: Sequence[Scored], notes: Notes) -> None:
        places = self.settings.max_records
        best = next((r.id for r, _ in ranking if r.live and r.id not in self.candidates), "")
        for record, candidate in ranking:
            earlier = self.candidates.get(record.id)
            if earlier and earlier.verdict == "injected":
                self.candidates[record.id] = candidate._replace(
                    verdict="injected", standing=True, stale=earlier.stale
                )
                continue
            listed = self.session.lists(record)
            picked = candidate.signals.get("router", 0) > 0
            sure_only = notes.needs_sure_match(best=record.id == best) and not picked
            judged = self._judge(record, candidate._replace(listed=listed), places, sure_only=sure_only)
            if earlier and judged.verdict == "below-threshold":
                judged = judged._replace(verdict=earlier.verdict, standing=True)
            self.candidates.pop(record.id, None)
            self.candidates[record.id] = judged
            places -= judged.verdict in SENT

    def limit(self) -> int:
        """The most characters for the next record. The last place may be smaller than the others, but never a stump."""
        return max(min(self.settings.record_chars, self.room), self.settings.record_chars * 2 // 3)

    def _judge(self, record: Record, candidate: Candidate, places: int, *, sure_only: bool) -> Candidate:
        settings = self.settings
        if not record.live:
            return candidate._replace(verdict="inactive")
        if candidate.relevance < settings.threshold:
            return candidate._replace(verdict="below-threshold")
        whole = candidate.relevance >= settings.sure_threshold
        if self.has_already(record, whole=whole):
            return candidate._replace(verdict="already-shown")
        if sure_only and not whole:
            return candidate._replace(verdict="below-threshold")
        if places <= 0:
            return candidate._replace(verdict="outranked")
        shown, stale = self.as_it_stands(record)
        whole = whole or (record.kind != FINDING and len(record.text) <= rendering.SHORT_NOTE_CHARS)
        if whole:
            text = rendering.whole(shown, self.limit(), stale=stale, answer_only=candidate.listed)
        else:
            text = rendering.brief(shown, stale=stale)
        sent = self.send(record, text, whole=whole)
        return candidate._replace(
            verdict="over-budget" if not sent else "injected" if whole else "brief", stale=stale
        )
