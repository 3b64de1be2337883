"""Scores the stores' records for a query. Recall, search, replay and "why not" all rank here."""

from collections.abc import Collection
from typing import NamedTuple

from hardwon.db.workspace import Workspace
from hardwon.model.recall import Candidate, Query
from hardwon.model.record import RECALLABLE, Filter, Record
from hardwon.model.settings import Settings
from hardwon.recall import candidates, expectations
from hardwon.recall.query import take_apart
from hardwon.recall.scoring import Scorer, Signals, tie_breakers
from hardwon.text.safe import shorten

#: How many records a recall judges and logs.
JUDGED = 10


class Scored(NamedTuple):
    record: Record
    candidate: Candidate


class Ranking(NamedTuple):
    #: Best first.
    scored: list[Scored]
    #: The index terms that could match.
    terms: frozenset[str]


def rank(
    workspace: Workspace,
    query: Query,
    settings: Settings,
    *,
    limit: int = JUDGED,
    also: Collection[str] = (),
    search: Filter | None = None,
    typing: str = "",
) -> Ranking:
    """The best `limit` records, and those named in `also` whatever they score.

    A recall also ranks the best few inactive records, to show why they lost. A `search` keeps to its filter.
    """
    stores = [store for store in workspace.stores if not search or search.scope in ("", store.scope)]
    stores = [store for store in stores if store.words.totals()[0]]
    wanted = take_apart(query)
    scorer = Scorer(
        wanted, [store.words for store in stores], typing=typing, shortest_typo=4 if search else 5
    )
    nudges = {} if search else expectations.nudges(workspace, query, settings)
    now, postings = workspace.clock(), candidates.POSTINGS * (4 if search else 1)
    scored = []
    for store in stores:
        passing, failing = candidates.shortlist(
            store,
            scorer,
            max(3 * limit, 30) if limit < 30 else limit + 60,
            search or RECALLABLE,
            postings=postings,
        )
        asked = store.doc_ids([*also, *nudges]) if also or nudges else []
        inactive = [] if search else failing[:3]
        profiles = {
            row >> candidates.LENGTH_BITS: p
            for row, p in store.words.profiles_of({*passing, *inactive, *asked}).items()
        }
        signals = {doc: scorer.words(profile) for doc, profile in profiles.items()}
        rough = {
            doc: sum(signals[doc].points.values())
            + 0.6 * sum(scorer.worth.get(m, 0) for m in profiles[doc].marks)
            for doc in passing
        }
        best = sorted(passing, key=lambda doc: -rough[doc])[: limit + 2]
        for doc, record in store.numbered({*best, *inactive, *asked}).items():
            scorer.cited(record, signals[doc])
            if record.id in nudges:
                signals[doc].add("expected", *nudges[record.id])
            if signals[doc].points or doc in asked:
                tie_breakers(record, now, signals[doc])
                scored.append(Scored(record, _candidate(record, signals[doc], settings)))
    scored.sort(key=lambda one: (-one.candidate.score, -one.record.updated_at))
    counted = [one.record.id for one in scored if search or one.record.live][limit:]
    dropped = set(counted).difference(also, nudges)
    return Ranking([one for one in scored if one.record.id not in dropped], frozenset(scorer.worth))


def unscored(record: Record) -> Candidate:
    return Candidate(record.id, record.revision, shorten(record.title, 120), record.status, 0.0, {}, {})


def _candidate(record: Record, signals: Signals, settings: Settings) -> Candidate:
    points = {name: round(value * settings.weights.get(name, 1), 4) for name, value in signals.points.items()}
    matched = {name: words[:8] for name, words in signals.matched.items()}
    return unscored(record)._replace(score=sum(points.values()), signals=points, matched=matched)
