"""Gives each candidate its verdict, and builds the text within the budgets."""

from collections.abc import Sequence

from hardwon.db.workspace import Workspace
from hardwon.model.recall import Candidate, Scored, brief_bar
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

    def is_stale(self, record: Record) -> bool:
        if not record.anchors:
            return False
        from hardwon.sources.staleness import drift

        return any(found.stale for found in drift(self.workspace.worktree, record.anchors))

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

    def choose(self, ranking: Sequence[Scored]) -> None:
        places = self.settings.max_records
        best = max((candidate.relevance for record, candidate in ranking if record.live), default=0.0)
        for record, candidate in ranking:
            earlier = self.candidates.get(record.id)
            if earlier and earlier.verdict == "injected":
                self.candidates[record.id] = candidate._replace(
                    verdict="injected", standing=True, stale=earlier.stale
                )
                continue
            judged = self._judge(record, candidate, places, best)
            if earlier and judged.verdict == "below-threshold":
                judged = judged._replace(verdict=earlier.verdict, standing=True)
            self.candidates.pop(record.id, None)
            self.candidates[record.id] = judged
            places -= judged.verdict in ("injected", "brief")

    def _judge(self, record: Record, candidate: Candidate, places: int, best: float) -> Candidate:
        settings = self.settings
        if not record.live:
            return candidate._replace(verdict="inactive")
        if candidate.relevance < settings.threshold:
            return candidate._replace(verdict="below-threshold")
        whole = candidate.relevance >= settings.sure_threshold
        if self.session.has(record.id, record.digest(), whole=whole):
            return candidate._replace(verdict="already-shown")
        holds_its_own = whole or "router" in candidate.signals
        if places <= 0 or not (holds_its_own or candidate.relevance >= brief_bar(best, settings.threshold)):
            return candidate._replace(verdict="outranked")
        stale = self.is_stale(record)
        # The last place may be a little smaller than the others, but never a stump.
        limit = max(min(settings.record_chars, self.room), settings.record_chars * 2 // 3)
        small = record.kind != FINDING and len(record.text) < rendering.BRIEF_CHARS
        text = rendering.whole(record, limit, stale=stale) if whole or small else ""
        whole = whole or 0 < len(text) <= rendering.BRIEF_CHARS
        sent = self.send(record, text if whole else rendering.brief(record, stale=stale), whole=whole)
        return candidate._replace(
            verdict="over-budget" if not sent else "injected" if whole else "brief", stale=stale
        )
