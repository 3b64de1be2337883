"""What carries work across sessions: the baseline, compactions, and a project at a glance."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from hardwon.model.audit import AuditEntry
from hardwon.model.recall import Recall
from hardwon.text.phrases import counted

#: The event of a recall that is a baseline.
BASELINE = "baseline"
BYTES_A_TOKEN = 4
#: Why a compaction gave no new note.
SKIP_REASONS = {
    "extraction-disabled": "harvesting is switched off",
    "empty-summary": "the harness gave no summary",
    "no-extractable-statements": "nothing in it reads as a note",
    "no-new-knowledge": "all of it was known or forgotten",
    "store-write-failed": "the store could not be written, so it is tried again later",
}


class Baseline(NamedTuple):
    """The text that opens a session, with the sections that are in it and those that did not fit."""

    recall: Recall

    @property
    def text(self) -> str:
        return self.recall.text

    @property
    def tokens(self) -> int:
        return tokens(self.text)

    @property
    def kept(self) -> list[str]:
        return list(self.recall.notes.sections)

    @property
    def omitted(self) -> list[str]:
        return list(self.recall.notes.omitted)

    @property
    def standing_left_out(self) -> int:
        return self.recall.notes.standing_left_out

    def to_document(self) -> dict[str, Any]:
        return {"text": self.text, "tokens": self.tokens, "kept": self.kept, "dropped": self.omitted}


def tokens(text: str) -> int:
    """An estimate. Counting bytes keeps it honest for Chinese, where a character is most of a token."""
    return -(-len(text.encode()) // BYTES_A_TOKEN)


class Compaction(NamedTuple):
    """What one summary gave. `reason` is one of `SKIP_REASONS` when no note was added."""

    time: float
    session: str
    harness: str
    compaction_id: str
    summary_chars: int
    #: The notes that the session did not have, and those that it had from an earlier summary.
    added: int = 0
    reinforced: int = 0
    #: Statements that a record holds or once held, that echoed an injection, or that were past the limit.
    skipped: int = 0
    reason: str = ""
    #: The notes that were put in Review, and their number.
    records: tuple[str, ...] = ()
    proposed: int = 0

    @classmethod
    def from_entry(cls, entry: AuditEntry) -> "Compaction":
        return cls(session=entry.session, records=entry.records, **{"time": entry.time, **entry.detail})

    def gave(self, note: "SessionNote") -> bool:
        """Whether a note of its session came from this summary. Format 1 stamped each note a moment later."""
        return 0 <= note.time - self.time < 1

    def describe(self) -> str:
        counts = {
            "new": self.added,
            "seen again": self.reinforced,
            "skipped": self.skipped,
            "for Review": self.proposed,
        }
        told = ", ".join(f"{count} {label}" for label, count in counts.items() if count)
        return ": ".join(filter(None, (SKIP_REASONS.get(self.reason), told)))


class SessionNote(NamedTuple):
    """A statement of a compaction summary. Only the session that it came from is ever told it."""

    text: str
    heading: str
    #: When the first summary that held it was written.
    time: float
    #: The session's latest summary still holds it.
    current: bool


class Activity(NamedTuple):
    """The latest recalls."""

    #: How many there were in each equal slice of the time from `since` to now, oldest first.
    counts: tuple[int, ...] = ()
    #: How long each took, oldest first.
    milliseconds: tuple[float, ...] = ()
    #: How many handed the agent anything.
    injected: int = 0
    since: float = 0.0

    def percentile(self, share: float) -> float:
        ordered = sorted(self.milliseconds)
        return ordered[min(int(len(ordered) * share), len(ordered) - 1)] if ordered else 0.0

    def latency(self) -> str:
        return f"median {self.percentile(0.5):.1f} ms, p95 {self.percentile(0.95):.1f} ms"

    def describe(self) -> str:
        if not self.milliseconds:
            return "none yet"
        return f"{self.injected} of the last {len(self.milliseconds)} injected; {self.latency()}"


class Standing(NamedTuple):
    """How many constraints stand, and how many of them a recall has no room for."""

    total: int
    left_out: int

    def describe(self) -> str:
        if not self.left_out:
            return f"{self.total:,}" if self.total else ""
        return (
            f"{self.total:,}, of which a recall leaves out {self.left_out:,} for space (see standing_share)"
        )


class Vital(NamedTuple):
    """How one part is doing: `ok`, `off` if it is not in use, or `problem`."""

    name: str
    level: str
    detail: str


class Recurring(NamedTuple):
    """An error that several sessions hit. `id` is that of the record that covers it, or else of its lead."""

    id: str
    error: str
    sessions: int
    covered: bool


class Week(NamedTuple):
    """What matters of the last seven days."""

    errors: tuple[Recurring, ...] = ()
    #: The calls that guards stopped, and the latest of them.
    stopped: int = 0
    last_stopped: str = ""
    leads: int = 0
    #: The sessions that memory told anything, and the median and the most tokens that it added to one.
    sessions: int = 0
    median_tokens: int = 0
    most_tokens: int = 0
    #: Why the history could not be read.
    problem: str = ""

    def lines(self) -> list[tuple[str, str, Recurring | None]]:
        """Each with its label, and the error that it is about. Empty if nothing happened."""
        lines: list[tuple[str, str, Recurring | None]] = [
            ("recurring", f"{e.error} ({e.sessions:,} sessions{', has a record' * e.covered})", e)
            for e in self.errors
        ]
        cost = f"about {self.median_tokens:,} tokens a session"
        spread = f" (median of {self.sessions:,}, at most {self.most_tokens:,})" * (self.sessions > 1)
        latest = f", the latest: {self.last_stopped}" * bool(self.last_stopped)
        others = (
            ("history", self.problem, self.problem),
            ("stopped", counted(self.stopped, "call") + latest, self.stopped),
            ("leads", f"{self.leads:,} waiting in Review", self.leads),
            ("cost", cost + spread, self.sessions),
        )
        return lines + [(label, text, None) for label, text, any_ in others if any_]


def listed(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts.items())


class Overview(NamedTuple):
    kinds: Mapping[str, int]
    statuses: Mapping[str, int]
    standing: Standing
    activity: Activity
    compactions: tuple[Compaction, ...]
