"""What a recall decided, and why."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from hardwon.model.record import NOTHING, Record

#: The named contributions that add up to a score, in the order that they are shown.
SIGNALS = (
    "file",
    "symbol",
    "tag",
    "words:problem",
    "words:details",
    "words:tried",
    "meaning",
    "fuzzy",
    "expected",
    "router",
    "weight",
    "age",
)
#: These order records, and never lift one over a threshold.
TIE_BREAKERS = ("weight", "age")
SENT = ("injected", "brief")
VERDICTS = (*SENT, "below-threshold", "outranked", "over-budget", "already-shown", "inactive")


def brief_bar(best: float, threshold: float) -> float:
    """The relevance that a brief needs beside the `best`. Far behind a winner, a likely match is seldom right."""
    return 0.6 * best * threshold


class Query(NamedTuple):
    """The redacted, bounded part of a prompt, with the files and symbols at hand."""

    prompt: str
    files: tuple[str, ...] = ()
    symbols: tuple[str, ...] = ()


class Candidate(NamedTuple):
    """A record as one recall judged it. `score` is the sum of `signals`."""

    id: str
    revision: int
    title: str
    status: str
    score: float
    signals: Mapping[str, float]
    #: For each signal, the words, paths or tags that earned it.
    matched: Mapping[str, list[str]]
    verdict: str = ""
    #: Chosen as a standing constraint, whatever its score.
    standing: bool = False
    stale: bool = False

    @property
    def relevance(self) -> float:
        """The part of the score that is held against the thresholds."""
        return self.score - sum(self.signals.get(name, 0.0) for name in TIE_BREAKERS)


class Recall(NamedTuple):
    """One recall. `id` is empty when it was not logged."""

    id: str
    time: float
    session: str
    query: Query
    #: The settings that it ran under.
    settings: Mapping[str, Any]
    #: Standing constraints, then the rest by score.
    candidates: tuple[Candidate, ...]
    #: The text in pieces, each with the id of the record that it quotes, or "".
    parts: tuple[tuple[str, str], ...]
    milliseconds: float = 0.0
    #: Remarks on how it ran. `method` reads those about the embedding model.
    notes: Mapping[str, Any] = NOTHING

    @property
    def prompt(self) -> str:
        return self.query.prompt

    @property
    def text(self) -> str:
        return "".join(text for _, text in self.parts)

    @property
    def injected(self) -> tuple[str, ...]:
        return tuple(candidate.id for candidate in self.candidates if candidate.verdict in SENT)

    @property
    def repeatable(self) -> bool:
        """Whether it can be run again: its prompt was kept, and it came from a ranking."""
        return bool(self.query.prompt) and self.notes.get("trigger") not in ("baseline", "command")

    @property
    def method(self) -> str:
        """Whether the embedding model took part, and if not, why, as a phrase."""
        if model := self.notes.get("meaning"):
            return f"by words and meaning ({model})"
        reason = self.notes.get("words_only")
        return f"by words alone: {reason}" if reason else "by words alone"

    def reason(self, candidate: Candidate) -> str:
        """Why a candidate got its verdict, in a sentence."""
        threshold, sure = self.settings["threshold"], self.settings["sure_threshold"]
        match candidate.verdict:
            case "injected" if candidate.standing:
                return "A standing constraint: it goes in whatever the prompt."
            case "brief" if self.notes.get("trigger") == "command":
                return "The command repeats an attempt that this record lists as failed."
            case "injected" | "brief" if candidate.signals.get("expected", 0) > 0:
                return "A person said that it should be recalled for a prompt like this."
            case "below-threshold" if candidate.signals.get("expected", 0) < 0:
                return "A person said that it should not be recalled for a prompt like this."
            case "injected" if candidate.relevance >= sure:
                return f"A sure match: {candidate.relevance:.2f} reaches {sure:.2f}."
            case "injected":
                return f"A likely match ({candidate.relevance:.2f}), and short enough to go in whole."
            case "brief":
                return f"A likely match: {candidate.relevance:.2f}, where {sure:.2f} sends the whole record."
            case "below-threshold":
                return f"{threshold - candidate.relevance:.2f} short of the threshold, {threshold:.2f}."
            case "outranked" if last := self._last_winner():
                behind = f"{last.score - candidate.score:.2f} behind {last.id}"
                return f"Relevant, but all {self.settings['max_records']} places were taken, {behind}."
            case "outranked":
                best = self._best()
                return f"Only a likely match, and {best.score - candidate.score:.2f} behind {best.id}."
            case "over-budget" if candidate.standing:
                return "The standing constraints' share of the budget was full."
            case "over-budget":
                return f"Relevant, but it did not fit in {self.settings['total_chars']:,} characters."
            case "already-shown":
                return "This session already has it, unchanged."
            case _:
                return f"It is {candidate.status}, so it is never recalled."

    def shortfall(self, candidate: Candidate) -> float:
        """How many more points a candidate needed, if it lost on points."""
        if candidate.verdict not in ("below-threshold", "outranked"):
            return 0.0
        threshold, last = self.settings["threshold"], self._last_winner()
        needed = min(brief_bar(self._best().relevance, threshold), self.settings["sure_threshold"])
        behind = last.score - candidate.score if last else 0.0
        return float(max(max(needed, threshold) - candidate.relevance, behind, 0.0))

    def _best(self) -> Candidate:
        return max((c for c in self.candidates if c.verdict != "inactive"), key=lambda c: c.relevance)

    def _last_winner(self) -> Candidate | None:
        """None unless all places were taken."""
        winners = [c for c in self.candidates if c.verdict in SENT and not c.standing]
        return winners[-1] if len(winners) >= self.settings["max_records"] else None

    def to_document(self) -> dict[str, Any]:
        return {
            **self.query._asdict(),
            "time": self.time,
            "session": self.session,
            "settings": dict(self.settings),
            "candidates": [candidate._asdict() for candidate in self.candidates],
            "parts": self.parts,
            "milliseconds": self.milliseconds,
            "notes": dict(self.notes),
        }

    @classmethod
    def from_document(cls, recall_id: str, document: Mapping[str, Any]) -> "Recall":
        return cls(
            recall_id,
            document["time"],
            document["session"],
            Query(document["prompt"], tuple(document["files"]), tuple(document["symbols"])),
            document["settings"],
            tuple(Candidate(**candidate) for candidate in document["candidates"]),
            tuple((record_id, text) for record_id, text in document["parts"]),
            document["milliseconds"],
            document["notes"],
        )


class Replay(NamedTuple):
    """A recall as it was logged, and the same query against today's store."""

    then: Recall
    now: Recall

    @property
    def differs(self) -> bool:
        return self.then.injected != self.now.injected


class Hit(NamedTuple):
    """A search result. `terms` are the index terms that matched, for highlighting."""

    id: str
    score: float
    record: Record
    terms: frozenset[str] = frozenset()


class ModelStatus(NamedTuple):
    """Whether recall goes by meaning. `folder` is empty when the model is not on this machine."""

    model: str
    #: Why it is not in use; empty if it is.
    obstacle: str
    folder: str
    records: int
    without_vector: int

    @property
    def in_use(self) -> bool:
        return not self.obstacle

    @property
    def summary(self) -> str:
        if self.obstacle:
            return f"Recall goes by words alone: {self.obstacle}."
        embedded = f"{self.records - self.without_vector:,} of {self.records:,} records embedded"
        return f"Recall goes by words and meaning, with {self.model}; {embedded}."
