"""Scores the stores' records for a query. Recall, search, replay and "why not" all rank here."""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from hardwon.db.store import Store
from hardwon.db.workspace import Workspace
from hardwon.model.recall import Candidate, Notes, Query, Scored
from hardwon.model.record import RECALLABLE, Filter, Record
from hardwon.model.settings import Settings
from hardwon.recall import excerpts
from hardwon.recall.bm25 import BM25
from hardwon.recall.candidates import CandidatePool, Passage
from hardwon.recall.embeddings.query_vector import QueryEncoder
from hardwon.recall.query import parse
from hardwon.recall.scoring import Evidence, Scorer, Signals, tie_breakers

#: How many records a recall judges and logs.
JUDGED = 10
#: Everything is a little like everything else, so a search hit that shares no word needs this much meaning.
_WORTH_LISTING = 0.65


class Ranking(NamedTuple):
    #: Best first.
    scored: list[Scored]
    #: The index terms that could match.
    terms: frozenset[str]
    notes: Notes


class Ranker:
    """One query, parsed and embedded once.

    A recall also ranks the best few inactive records, to show why they lost. A `search` keeps to `where`.
    `notes` say how to run, and those of a logged recall spare embedding its prompt again.
    """

    def __init__(
        self,
        workspace: Workspace,
        query: Query,
        settings: Settings,
        notes: Notes,
        *,
        where: Filter = RECALLABLE,
        search: bool = False,
        typing: str = "",
    ) -> None:
        self.workspace, self.query, self.settings = workspace, query, settings
        #: By id, for each record that a recall has scored.
        self.evidence: dict[str, Evidence] = {}
        self._where, self._search, self._typing = where, search, typing
        self._found: dict[tuple[int, frozenset[str]], list[tuple[Record, Signals]]] = {}
        self._stores = [store for store in stores_in(workspace, where) if store.words.totals()[0]]
        wanted = not notes.without_model and settings.weights.get("meaning", 1) > 0
        self._encoder = QueryEncoder(settings.model, self._stores, notes, wanted=wanted)
        self._encoder.reuse(query.prompt, notes)
        pasted = excerpts.passages(query.prompt)
        self._whole = self._prepare(query.prompt, 4 if search else 5)
        self._passages = [self._whole, *map(self._prepare, pasted)]
        sentences = [] if pasted or search else excerpts.sentences(query.prompt)
        self._sentences = [self._prepare(text, said=self._whole.scorer.bm25.query_idf) for text in sentences]

    @property
    def vector(self) -> bytes:
        """The prompt's embedding; empty if it has none."""
        return self._whole.vector.vector if self._whole.vector else b""

    def finds_the_same(self, settings: Settings) -> bool:
        """Whether these may replace its `settings`. They then rank the records that it has looked up already."""
        return _sought(settings) == _sought(self.settings)

    def rank(self, limit: int = JUDGED, also: Collection[str] = ()) -> Ranking:
        """The best `limit` records, and those named in `also` whatever they score."""
        if (key := (limit, frozenset(also))) not in self._found:
            self._found[key] = list(self._look_up(limit, also))
        weights = self.settings.weights
        scored = best_first([Scored(r, _candidate(r, signals, weights)) for r, signals in self._found[key]])
        dropped = {one.record.id for one in [s for s in scored if self._search or s.record.live][limit:]}
        kept = [one for one in scored if one.record.id not in dropped or one.record.id in also]
        return Ranking(kept, frozenset(self._whole.scorer.bm25.idf), self._encoder.notes)

    def including(self, ranking: Ranking, ids: Collection[str]) -> Ranking:
        """The ranking with these records in it too."""
        if not (missing := set(ids).difference(one.record.id for one in ranking.scored)):
            return ranking
        return ranking._replace(scored=best_first(ranking.scored + self.rank(0, missing).scored))

    def _look_up(self, limit: int, also: Collection[str]) -> Iterator[tuple[Record, Signals]]:
        now, kinds = self.workspace.clock(), self._where.kinds
        for store in self._stores:
            forced = store.doc_ids(also) if also else []
            pool = CandidatePool(store, self._where, forced, limit, self._search)
            for passage in self._passages:
                pool.look_up(passage)
            for sentence in self._sentences:
                pool.reconsider(sentence)
            best = pool.best()
            for doc, record in store.numbered(best).items():
                if kinds and record.kind not in kinds:
                    continue
                estimate, scorer = best[doc]
                signals = scorer.signals(estimate, record)
                if doc in forced or _matches(signals, _WORTH_LISTING if self._search else 0.0):
                    if not self._search:
                        self.evidence[record.id] = scorer.evidence(estimate, record, signals)
                    tie_breakers(record, now, signals)
                    yield record, signals

    def _prepare(self, text: str, shortest_typo: int | None = None, said: float = 0.0) -> Passage:
        parsed = parse(self.query._replace(prompt=text), self.settings.synonyms)
        indexes = [store.words for store in self._stores]
        bm25 = BM25(parsed, indexes, typing=self._typing, shortest_typo=shortest_typo)
        # To a recall, "ok, go on" has no terms and so no meaning. A search is never small talk.
        vector = self._encoder.encode(text) if (len(text) > 2 if self._search else parsed.words) else None
        small_talk = vector.small_talk if vector and not self._search else 0.0
        return Passage(Scorer(bm25, small_talk, said, passage=text != self.query.prompt), vector)


def stores_in(workspace: Workspace, where: Filter) -> list[Store]:
    return [store for store in workspace.stores if where.scope in ("", store.scope)]


def best_first(scored: list[Scored]) -> list[Scored]:
    return sorted(scored, key=lambda one: (-one.candidate.score, -one.record.updated_at))


def _sought(settings: Settings) -> tuple[object, ...]:
    """The settings that decide which records are found. The others weigh them, or choose among them."""
    return settings.model, settings.synonyms, settings.weights.get("meaning", 1) > 0


def _matches(signals: Signals, least_meaning: float) -> bool:
    return any(name != "meaning" or points >= least_meaning for name, points in signals.points.items())


def _candidate(record: Record, signals: Signals, weights: Mapping[str, float]) -> Candidate:
    points = {name: round(value * weights.get(name, 1), 4) for name, value in signals.points.items()}
    return Candidate.of(record)._replace(score=sum(points.values()), signals=points, matched=signals.matched)
