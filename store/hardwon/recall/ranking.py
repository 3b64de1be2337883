"""Scores the stores' records for a query. Recall, search, replay and "why not" all rank here."""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from hardwon.db.workspace import Workspace
from hardwon.model.recall import Candidate, Query
from hardwon.model.record import NOTHING, RECALLABLE, Filter, Record
from hardwon.model.settings import Settings
from hardwon.recall import excerpts, expectations
from hardwon.recall.bm25 import Wording
from hardwon.recall.embeddings.query_vector import Reader
from hardwon.recall.field import Field, Text
from hardwon.recall.query import take_apart
from hardwon.recall.scoring import Scorer, Signals, tie_breakers
from hardwon.recall.selection import unscored

#: How many records a recall judges and logs.
JUDGED = 10
#: Everything is a little like everything else, so a search hit that shares no word needs this much meaning.
_WORTH_LISTING = 0.65


class Scored(NamedTuple):
    record: Record
    candidate: Candidate


class Ranking(NamedTuple):
    #: Best first.
    scored: list[Scored]
    #: The index terms that could match.
    terms: frozenset[str]
    #: `meaning`, the model, with the prompt's `vector`; or `words_only`, why no model took part.
    notes: Mapping[str, Any] = NOTHING


def rank(
    workspace: Workspace,
    query: Query,
    settings: Settings,
    *,
    limit: int = JUDGED,
    also: Collection[str] = (),
    where: Filter = RECALLABLE,
    search: bool = False,
    typing: str = "",
    meaning: bool = True,
    logged: Mapping[str, Any] = NOTHING,
) -> Ranking:
    """The best `limit` records, and those named in `also` whatever they score.

    A recall also ranks the best few inactive records, to show why they lost. A `search` keeps to `where`.
    A `limit` of 0 looks for no others.
    Without `meaning` the model is not loaded. `logged` notes of the same query spare embedding it again.
    """
    stores = [store for store in workspace.stores if where.scope in ("", store.scope)]
    stores = [store for store in stores if store.words.totals()[0]]
    reader = Reader(settings.model, stores, wanted=meaning and settings.weights.get("meaning", 1) > 0)
    reader.recollect(query.prompt, logged)
    indexes = [store.words for store in stores]

    def prepare(text: str, shortest_typo: int | None = None, said: float = 0.0) -> Text:
        wanted = take_apart(query._replace(prompt=text), settings.synonyms)
        wording = Wording(wanted, indexes, typing=typing, shortest_typo=shortest_typo)
        # To a recall, "ok, go on" has no terms and so no meaning. A search is never small talk.
        reading = reader.read(text) if (len(text) > 2 if search else wanted.words) else None
        small_talk = reading.small_talk if reading and not search else 0.0
        return Text(Scorer(wording, small_talk, said, passage=text != query.prompt), reading)

    passages = excerpts.passages(query.prompt)
    texts = [prepare(query.prompt, 4 if search else 5), *map(prepare, passages)]
    parts = [] if passages or search else excerpts.sentences(query.prompt)
    sentences = [prepare(text, said=texts[0].scorer.wording.asked) for text in parts]

    vector = texts[0].reading.vector if texts[0].reading else b""
    nudges = {} if search else expectations.matching(workspace, query, vector)
    now, scored = workspace.clock(), []
    for store in stores:
        asked = store.doc_ids([*also, *nudges]) if also or nudges else []
        field = Field(store, where, asked, limit, search)
        for text in texts:
            field.look_up(text)
        for sentence in sentences:
            field.reconsider(sentence)
        best = field.best()
        for doc, record in store.numbered(best).items():
            estimate, scorer = best[doc]
            signals = scorer.signals(estimate, record)
            if where.kinds and record.kind not in where.kinds:
                continue
            if doc in asked or _matches(signals, _WORTH_LISTING if search else 0.0):
                tie_breakers(record, now, signals)
                scored.append(Scored(record, _candidate(record, signals, settings)))
    if nudges:
        nudged = expectations.apply([one.candidate for one in scored], nudges, settings)
        scored = [Scored(one.record, candidate) for one, candidate in zip(scored, nudged, strict=True)]
    scored.sort(key=lambda one: (-one.candidate.score, -one.record.updated_at))
    counted = [one.record.id for one in scored if search or one.record.live][limit:]
    dropped = set(counted).difference(also, nudges)
    kept = [one for one in scored if one.record.id not in dropped]
    return Ranking(kept, frozenset(texts[0].scorer.wording.worth), reader.notes)


def _matches(signals: Signals, least_meaning: float) -> bool:
    return any(name != "meaning" or points >= least_meaning for name, points in signals.points.items())


def _candidate(record: Record, signals: Signals, settings: Settings) -> Candidate:
    points = {name: round(value * settings.weights.get(name, 1), 4) for name, value in signals.points.items()}
    return unscored(record)._replace(score=sum(points.values()), signals=points, matched=signals.matched)
