"""`Memory.timeline`: joins the history with the audit trail, so that a session reads as one story."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Sequence

from hardwon.db import trail_sessions
from hardwon.db.workspace import Workspace
from hardwon.errors import HardwonError, NotFound
from hardwon.model.audit import AuditEntry
from hardwon.model.continuity import BYTES_A_TOKEN
from hardwon.model.history import Entry, PastSession
from hardwon.model.timeline import Moment, parent_session
from hardwon.text.safe import well_formed

#: The kind of history entry that tells of the same thing as a recall, by the recall's event.
_SAME = {"prompt": "prompt", "subagent": "prompt", "command": "command", "output": "command", "edit": "edit"}
#: How far apart the two may be: a command's trigger is logged as it starts, and the command as it ends.
_APART_SECONDS = 900
#: The same, for a recall whose text was not logged.
_APART_UNLOGGED = 5
_COMPARED_CHARS = 60
_RECALLS_COSTED = 5_000


class Timeline:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def sessions(self) -> list[PastSession]:
        """Every session that the history or the trail knows, the latest first."""
        found = {session.key: session for session in self._workspace.past.sessions()}
        for logged in sorted(trail_sessions.sessions(self._workspace.trail)):
            known = found.get(key := parent_session(logged.key), logged._replace(key=key))
            found[key] = known._replace(
                started=min(known.started, logged.started),
                ended=max(known.ended, logged.ended),
                first_prompt=known.first_prompt or logged.first_prompt,
            )
        return sorted(found.values(), key=lambda session: -session.ended)

    def find(self, typed: str) -> str:
        """The key of the one session that has this text in it. `last` stands for the latest."""
        keys = [session.key for session in self.sessions()]
        found = [typed] if typed in keys else keys[:1] if typed == "last" else [k for k in keys if typed in k]
        if not found:
            raise NotFound(f"There is no session {typed[:80]!r}. `hardwon timeline` lists them.")
        if len(found) > 1:
            raise HardwonError(f"{typed[:80]!r} could be {len(found):,} sessions: {', '.join(found[:3])}.")
        return found[0]

    def story(self, session: str) -> list[Moment]:
        """A session's moments, oldest first, with those of its subagents."""
        if not (session := well_formed(session)):
            return []
        trail, past = self._workspace.trail, self._workspace.past.entries(session=session)
        moments = _joined(past, trail.read(trail_sessions.numbers(trail, session))[::-1])
        return _marked(self.titled(sorted(moments, key=lambda moment: moment.time)))

    def titled(self, moments: Sequence[Moment]) -> list[Moment]:
        """With their records' titles. A record that was erased has none."""
        ids = {record_id for moment in moments if moment.logged for record_id in moment.logged.records}
        titles = {record.id: record.title for record in self._workspace.get_many(ids).values()}
        return [
            moment._replace(titles={i: titles[i] for i in moment.logged.records if i in titles})
            if moment.logged
            else moment
            for moment in moments
        ]

    def tokens_sent(self, since: float) -> list[int]:
        """About how many tokens baselines, pushes and triggers have added to each session, fewest first."""
        sizes: Counter[str] = Counter()
        for key, size in trail_sessions.bytes_sent(self._workspace.trail, since, _RECALLS_COSTED).items():
            sizes[parent_session(key)] += size
        return sorted(-(-size // BYTES_A_TOKEN) for size in sizes.values())


def _joined(past: Sequence[Entry], logged: Iterable[AuditEntry]) -> list[Moment]:
    """Each recall goes with the nearest entry of the history that has its text and no recall yet."""
    moments, alone, times = [Moment(entry) for entry in past], [], [entry.time for entry in past]
    for entry in logged:
        kind = _SAME.get(entry.recall.notes.event) if entry.recall else None
        start = _squeezed(entry.text.partition("\n")[0])[:_COMPARED_CHARS]
        apart = (_APART_SECONDS if start else _APART_UNLOGGED) if kind else 0
        near = range(bisect_left(times, entry.time - apart), bisect_left(times, entry.time + apart))
        free = [at for at in near if past[at].kind == kind and not moments[at].logged]
        free.sort(key=lambda at: abs(times[at] - entry.time))
        if (at := next((at for at in free if start in _squeezed(past[at].all_text)), None)) is None:
            alone.append(Moment(logged=entry))
        else:
            moments[at] = Moment(past[at], entry)
    return [*alone, *moments]


def _squeezed(text: str) -> str:
    return " ".join(text.split())


def _marked(moments: list[Moment]) -> list[Moment]:
    """The command after a failed one is never routine: it may be what worked."""
    marked, after_failure = [], False
    for moment in moments:
        marked.append(
            moment._replace(routine=moment.quiet and not (after_failure and moment.kind == "command"))
        )
        if moment.kind == "command":
            after_failure = moment.failed
    return marked
