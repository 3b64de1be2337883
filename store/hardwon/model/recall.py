"""What a recall decided, and why."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from hardwon.model.record import Record
from hardwon.text.safe import shorten

#: The named contributions that add up to a prompt's score, in the order that they are shown.
PROMPT_SIGNALS = (
    *("file", "symbol", "tag", "words:problem", "words:details", "words:tried", "meaning", "fuzzy"),
    *("expected", "router", "when", "rivals", "identifier", "routine"),
)
#: What earns a record its line in the index.
INDEX_SIGNALS = ("kind", "opened", "recurs", "branch", "recent")
#: These order records, and never lift one over a threshold.
TIE_BREAKERS = ("weight", "age")
SIGNALS = (*PROMPT_SIGNALS, "trigger", *INDEX_SIGNALS, *TIE_BREAKERS)

SENT = ("injected", "brief")
VERDICTS = (*SENT, "listed", "below-threshold", "outranked", "over-budget", "already-shown", "inactive")
#: The events at which triggers are matched, and nothing is ranked.
TRIGGER_EVENTS = ("command", "edit", "output")
REHEARSED_EVENTS = ("prompt", "baseline", *TRIGGER_EVENTS)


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
    #: The session had its line in the index and no more, so only a sure match is pushed.
    listed: bool = False

    @classmethod
    def of(cls, record: Record) -> "Candidate":
        """The record, not yet scored."""
        return cls(record.id, record.revision, shorten(record.title, 120), record.status, 0.0, {}, {})

    def to_document(self) -> dict[str, Any]:
        """Without the flags that are off, which keeps the audit trail smaller."""
        return {name: value for name, value in self._asdict().items() if value is not False}

    def with_signal(self, name: str, points: float, matched: str) -> "Candidate":
        signals = {**self.signals, name: round(points, 4)}
        return self._replace(
            score=sum(signals.values()), signals=signals, matched={**self.matched, name: [matched]}
        )

    @property
    def relevance(self) -> float:
        """The part of the score that is held against the thresholds."""
        return self.score - sum(self.signals.get(name, 0.0) for name in TIE_BREAKERS)


class Scored(NamedTuple):
    record: Record
    candidate: Candidate


class RouterChoice(NamedTuple):
    """What the language model made of the candidates. `outcome` is `chose`, `abstained` or `failed`."""

    strategy: str
    offered: Sequence[str]
    outcome: str
    #: Ids, best first: needed in full, and worth one line.
    hot: Sequence[str] = ()
    cold: Sequence[str] = ()
    reason: str = ""


class Notes(NamedTuple):
    """How a recall ran. A replay runs it the same way."""

    #: What caused it: `prompt`, `subagent`, `tool`, `baseline` or one of `TRIGGER_EVENTS`.
    event: str = "prompt"
    #: If any, only records of these kinds were wanted.
    kinds: Sequence[str] = ()
    without_model: bool = False
    prompt_logged: bool = True
    #: The embedding model that took part, the exact build of it, and the prompt's vector in base 64.
    meaning: str = ""
    space: str = ""
    vector: str = ""
    #: Why no embedding model took part.
    words_only: str = ""
    router: RouterChoice | None = None
    standing_left_out: int = 0
    #: How much of the store the session's index listed: `all`, `part`, or nothing if it had no index.
    indexed: str = ""
    #: The session had sent a prompt before this one.
    follow_up: bool = False
    #: Of a baseline: how many records its index had no room for.
    unlisted: int = 0
    #: Of a baseline: the sections that are in it, those that did not fit, and the ids that the session had.
    sections: Sequence[str] = ()
    omitted: Sequence[str] = ()
    already_shown: Sequence[str] = ()

    def needs_sure_match(self, *, best: bool) -> bool:
        """Whether a record that the index left out goes in only on a sure match. The `best` matches best.

        Five in six likely matches are beside the point, and a store that outgrows its index has one for most
        prompts. One is let in for the first prompt, which states the task that the index was chosen without.
        """
        return self.indexed == "part" and self.event != "tool" and (self.follow_up or not best)

    def to_document(self) -> dict[str, Any]:
        """Without the values that are defaults. The trail calls the event `trigger`."""
        document = {
            name: value for name, value in self._asdict().items() if value != self._field_defaults[name]
        }
        document.pop("event", None)
        return {"trigger": self.event} | document | ({"router": self.router._asdict()} if self.router else {})

    @classmethod
    def from_document(cls, document: Mapping[str, Any]) -> "Notes":
        values = {name: value for name, value in document.items() if name in cls._fields}
        if router := values.get("router"):
            values["router"] = RouterChoice(**router)
        return cls(**values | {"event": document.get("trigger", "prompt")})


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
    notes: Notes = Notes()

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
    def listed(self) -> tuple[str, ...]:
        """The records that have a line in a baseline's index."""
        return tuple(candidate.id for candidate in self.candidates if candidate.verdict == "listed")

    @property
    def comparable(self) -> bool:
        """Whether a replay can run it against today's store."""
        return self.notes.event == "baseline" or bool(self.query.prompt)

    @property
    def repeatable(self) -> bool:
        """Whether it ranked records for a prompt that was kept."""
        return bool(self.query.prompt) and self.notes.event not in ("baseline", *TRIGGER_EVENTS)

    @property
    def method(self) -> str:
        """Whether the embedding model took part, and if not, why, as a phrase."""
        if model := self.notes.meaning:
            return f"by words and meaning ({model})"
        reason = self.notes.words_only
        return f"by words alone: {reason}" if reason else "by words alone"

    def reason(self, candidate: Candidate) -> str:
        """Why a candidate got its verdict, in a sentence."""
        threshold, sure = self.settings["threshold"], self.settings["sure_threshold"]
        match candidate.verdict:
            case "injected" if candidate.standing:
                return "A standing constraint: it goes in whatever the prompt."
            case "injected" | "brief" if self.notes.event in TRIGGER_EVENTS:
                return f"Triggered: {' '.join(candidate.matched.get('trigger', ['a failed attempt is repeated']))}."
            case "below-threshold" if self.notes.event in TRIGGER_EVENTS:
                return "None of its triggers, failed attempts or quoted errors matches."
            case "listed" if self.notes.unlisted:
                return f"Listed: it is among the {len(self.listed)} most likely to be needed."
            case "listed":
                return "Listed: the index has room for every record."
            case "over-budget" if self.notes.event == "baseline" and not candidate.standing:
                return f"Not listed: the index is full, and its last line is {self.shortfall(candidate):.2f} ahead."
            case "below-threshold" if "routine" in candidate.signals:
                return "The prompt is a routine request, which brings up no bug or pitfall."
            case "injected" | "brief" if candidate.signals.get("expected", 0) > 0:
                return "A person said that it should be recalled for a prompt like this."
            case "below-threshold" if candidate.signals.get("expected", 0) < 0:
                return "A person said that it should not be recalled for a prompt like this."
            case "already-shown" if candidate.listed:
                return f"The session's index lists it, so only a sure match, from {sure:.2f}, is pushed."
            case "injected" if candidate.relevance >= sure:
                return f"A sure match: {candidate.relevance:.2f} reaches {sure:.2f}."
            case "injected":
                return f"A likely match ({candidate.relevance:.2f}), and short enough to go in whole."
            case "brief":
                return f"A likely match: {candidate.relevance:.2f}, where {sure:.2f} sends the whole record."
            case "below-threshold" if candidate.listed:
                short = sure - candidate.relevance
                return f"The session's index lists it, and it is {short:.2f} short of a sure match."
            case "below-threshold" if self.needs_sure_match(candidate):
                return (
                    f"{sure - candidate.relevance:.2f} short of a sure match, {sure:.2f}. In a store too large "
                    "for the index, only the first prompt's best match goes in on less."
                )
            case "below-threshold":
                return f"{threshold - candidate.relevance:.2f} short of the threshold, {threshold:.2f}."
            case "outranked" if last := self._last_winner():
                behind = f"{last.score - candidate.score:.2f} behind {last.id}"
                return f"Relevant, but all {self.settings['max_records']} places were taken, {behind}."
            case "outranked":  # Logged by 0.1.0.
                return "Only a likely match, and well behind the best."
            case "over-budget" if candidate.standing:
                return "The standing constraints' share of the budget was full."
            case "over-budget":
                return f"Relevant, but it did not fit in {self.settings['total_chars']:,} characters."
            case "already-shown" if self.notes.event == "baseline":
                return "The agent has it already: from earlier in the session, or from a file that it loads itself."
            case "already-shown":
                return "The agent has it already, unchanged."
            case _:
                return f"It is {candidate.status}, so it is never recalled."

    def shortfall(self, candidate: Candidate) -> float:
        """How many more points a candidate needed, if it lost on points."""
        if candidate.verdict == "over-budget" and (
            lines := [c for c in self.candidates if c.verdict == "listed"]
        ):
            return max(min(line.score for line in lines) - candidate.score, 0.0)
        if candidate.verdict not in ("below-threshold", "outranked") and not candidate.listed:
            return 0.0
        needed = self.settings["sure_threshold" if self.needs_sure_match(candidate) else "threshold"]
        last = self._last_winner()
        return float(max(needed - candidate.relevance, last.score - candidate.score if last else 0.0, 0.0))

    def needs_sure_match(self, candidate: Candidate) -> bool:
        best = next((c.id for c in self.candidates if c.verdict != "inactive" and not c.standing), "")
        return candidate.listed or self.notes.needs_sure_match(best=candidate.id == best)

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
            "candidates": [candidate.to_document() for candidate in self.candidates],
            "parts": self.parts,
            "milliseconds": self.milliseconds,
            "notes": self.notes.to_document(),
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
            Notes.from_document(document["notes"]),
        )


class Replay(NamedTuple):
    """A recall as it was logged, and the same query against today's store."""

    then: Recall
    now: Recall

    @property
    def differs(self) -> bool:
        return (self.then.injected, set(self.then.listed)) != (self.now.injected, set(self.now.listed))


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
