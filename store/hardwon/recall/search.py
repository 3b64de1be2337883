"""Search and listing. Records that hold the query literally come first, and then the ranking of a recall."""

import re
from collections.abc import Callable, Sequence
from enum import IntEnum
from heapq import merge
from itertools import islice

from hardwon.db.store import Store
from hardwon.db.words import all_text, literal_text
from hardwon.db.workspace import Workspace
from hardwon.errors import HardwonError
from hardwon.model.recall import Hit, Notes, Query
from hardwon.model.record import COUNTS, SORTS, Filter, Record
from hardwon.recall.candidates import sift
from hardwon.recall.embeddings import upkeep
from hardwon.recall.query import make_query
from hardwon.recall.ranking import Ranker, Ranking, stores_in
from hardwon.text.safe import well_formed
from hardwon.text.terms import literal_form, literal_mark

#: More than any store holds, and small enough for SQLite and `islice`.
_MOST = 1 << 30
#: Of a longer query, only this much is looked for literally.
_LITERAL_CHARS = 4000
#: A query of more words than this is a description, and a record need not hold them all.
_KEYWORDS = 6
#: How many literal matches are read beyond those asked for, to choose among. The index does not know case
#: or what a sign is joined to, so a query with capitals or signs needs more.
_SPARE, _SPARE_IF_EXACT = 20, 200


class _Match(IntEnum):
    """How a record holds a query."""

    NOT_LITERALLY = 0
    EACH_WORD = 1
    INSIDE_A_WORD = 2
    WHOLE_WORDS = 3
    #: In its case and as no part of a longer name: `Go` and not `go`, `--no-cache` and not `--no-cache-dir`.
    AS_TYPED = 4


class _Literal:
    """A query as plain text."""

    def __init__(self, query: str) -> None:
        typed = well_formed(query[:_LITERAL_CHARS]).strip()
        quoted = re.fullmatch(r"""(["'`])(.*\S.*)\1""", typed, re.DOTALL)
        self.text = quoted[2].strip() if quoted else typed
        words = self.text.split()
        self._whole = literal_form(self.text)
        self._part = self._whole.strip(" ")
        self._words = [*map(literal_form, words)] if 1 < len(words) <= _KEYWORDS and not quoted else []
        # Lower-case words say nothing of how they are written, so their matches are left to the ranking.
        self._exact = not re.fullmatch(r"[^\W_]+", "".join(words)) or self.text != self.text.lower()
        self._as_typed = r"\s+".join(map(re.escape, words))

    def match(self, record: Record, held: str) -> _Match:
        """`held` is the record's `literal_text`."""
        if self._whole in held:
            return _Match.AS_TYPED if not self._exact or self._is_as_typed(record) else _Match.WHOLE_WORDS
        if self._part in held:
            return _Match.INSIDE_A_WORD
        each = self._words and all(word in held for word in self._words)
        return _Match.EACH_WORD if each else _Match.NOT_LITERALLY

    def in_title(self, record: Record) -> bool:
        return self._part in literal_form(record.title)

    def docs(self, store: Store, where: Filter, limit: int, *, scattered: bool) -> list[int]:
        """Records that may hold it, with the better kinds of match among them.

        With `scattered`, also those that only hold each of its words.
        """
        most = limit + (_SPARE_IF_EXACT if self._exact else _SPARE)
        if scattered := scattered and bool(self._words):
            # Any kind of match has these, so where they are rare one look finds all.
            first, *inner, last = self._words
            docs = _containing(store, [first.lstrip(), *inner, last.rstrip()], where, limit + _SPARE)
            if len(docs) < limit + _SPARE:
                return docs
        docs = _containing(store, [self._part], where, most)
        if len(docs) == most:
            return list(dict.fromkeys(_containing(store, [self._whole], where, most) + docs))[:most]
        if scattered and len(docs) < limit:
            docs += _containing(store, self._words, where, limit + _SPARE)
        return docs

    def _is_as_typed(self, record: Record) -> bool:
        pattern = rf"(?<![\w-]){self._as_typed}(?![\w+#]|[-'’]\w)"
        return re.search(pattern, "\n".join(all_text(record)), re.ASCII) is not None


def search(
    workspace: Workspace, text: str, limit: int, where: Filter, *, log: bool, meaning: bool = True
) -> list[Hit]:
    """Best first. The last word may be unfinished, an id finds its record, and no text lists the newest."""
    query = make_query(text, (), (), workspace.worktree)
    hits = find(workspace, text, limit, where, meaning=meaning, query=query)
    if meaning:
        upkeep.fill_in_background(workspace)
    if log:
        logged = query.prompt if workspace.settings.log_prompts else ""
        workspace.log("explicit-search", [hit.id for hit in hits[:50]], logged)
    return hits


def check_limit(limit: int) -> None:
    if type(limit) is not int or limit < 1:
        raise HardwonError(f"limit must be a whole number from 1 up, not {repr(limit)[:40]}.")


def merit(text: str) -> Callable[[Hit], tuple[float, ...]]:
    """A key that puts the hits of several projects in one order, as `find` does those of one."""
    literal, typed = _Literal(text), text.strip().lower()
    return lambda hit: (
        hit.id == typed,
        literal.match(hit.record, literal_text(hit.record)) if typed else 0,
        hit.score,
        hit.record.updated_at,
    )


def find(
    workspace: Workspace,
    text: str,
    limit: int,
    where: Filter,
    *,
    meaning: bool = True,
    query: Query | None = None,
) -> list[Hit]:
    """A search that logs nothing and starts no process. `query` is the text's, if the caller has made it."""
    check_limit(limit)
    limit, where = min(limit, _MOST), _safe(where)
    settings, query = workspace.settings, query or make_query(text, (), (), workspace.worktree)
    with workspace.snapshot():
        if not text.strip():
            ids = browse(workspace, where, "updated", True, limit)
            records = workspace.get_many(ids)
            return [Hit(record_id, 0.0, records[record_id]) for record_id in ids]
        last = "".join(query.prompt.split()[-1:]).casefold()
        typing = last if last.isalnum() and not text[-1].isspace() else ""
        notes = Notes(without_model=not meaning)
        ranking = Ranker(workspace, query, settings, notes, where=where, search=True, typing=typing).rank(
            limit
        )
        hits = _literal_first(workspace, _Literal(text), ranking, where, limit)
        if (named := workspace.find(query.prompt.lower())) and _passes(workspace, named, where):
            others = [hit for hit in hits if hit.id != named.id]
            hits = [Hit(named.id, others[0].score + 1 if others else 1.0, named), *others][:limit]
    return hits


def browse(workspace: Workspace, where: Filter, sort: str, descending: bool, limit: int | None) -> list[str]:
    """The ids of the records that pass a filter, in order."""
    if sort not in SORTS:
        raise HardwonError(f"sort must be one of {', '.join(SORTS)}, not {sort!r}.")
    if sort in COUNTS:
        counts = {key: getattr(usage, sort) for key, usage in workspace.trail.usage(unsent=True).items()}
        newest = browse(workspace, where, "updated", True, None)
        return sorted(newest, key=lambda key: counts.get(key, 0), reverse=descending)[:limit]
    stores = stores_in(workspace, where)
    most = -1 if limit is None else min(limit, _MOST)
    lists = [
        rows for store in stores if (rows := store.catalog.ordered(_safe(where), sort, descending, most))
    ]
    merged = lists[0] if len(lists) == 1 else merge(*lists, key=lambda row: row[0], reverse=descending)
    return [record_id for _, record_id in islice(merged, None if limit is None else most)]


def _literal_first(
    workspace: Workspace, literal: _Literal, ranking: Ranking, where: Filter, limit: int
) -> list[Hit]:
    """The ranked hits and the literal matches, by kind of match and then by rank."""
    hits = {record.id: Hit(record.id, candidate.score, record) for record, candidate in ranking.scored}
    stores = stores_in(workspace, where)
    matches: dict[str, _Match] = {}
    for store in stores:
        matches |= {
            i: literal.match(hits[i].record, held) for i, held in store.words.literal_texts(hits).items()
        }
    if sum(match == _Match.AS_TYPED for match in matches.values()) < limit:
        scattered = sum(map(bool, matches.values())) < limit
        for store in stores:
            found = store.numbered(literal.docs(store, where, limit, scattered=scattered))
            more = {record.id: record for record in found.values() if record.id not in hits}
            for i, held in store.words.literal_texts(more).items():
                if match := literal.match(more[i], held):
                    hits[i], matches[i] = Hit(i, 0.0, more[i]), match

    def order(hit: Hit) -> tuple[_Match, float, bool, float]:
        return matches[hit.id], hit.score, literal.in_title(hit.record), hit.record.updated_at

    terms = ranking.terms | {literal_mark(literal.text)}
    worst_first: list[Hit] = []
    for hit in sorted(hits.values(), key=order, reverse=True)[:limit][::-1]:
        # A score is raised only as far as it takes for the scores to follow the order.
        least = worst_first[-1].score if worst_first else 0.01
        worst_first.append(hit._replace(score=max(hit.score, least), terms=terms))
    return worst_first[::-1]


def _containing(store: Store, parts: Sequence[str], where: Filter, most: int) -> list[int]:
    return sift(store, store.words.containing(parts, most), most, where)[0]


def _passes(workspace: Workspace, record: Record, where: Filter) -> bool:
    store = workspace.store_for(record.scope)
    return where.scope in ("", record.scope) and bool(
        store.catalog.passing(store.doc_ids([record.id]), where)
    )


def _safe(where: Filter) -> Filter:
    return where._replace(tag=well_formed(where.tag), file=well_formed(where.file))
