"""Explicit search and listing: the ranking of a recall, with no threshold and no budget."""

from heapq import merge
from itertools import islice

from hardwon.db.workspace import Workspace
from hardwon.errors import HardwonError
from hardwon.model.recall import Hit, Notes
from hardwon.model.record import SORTS, Filter, Record
from hardwon.recall.embeddings import upkeep
from hardwon.recall.query import make_query
from hardwon.recall.ranking import Ranker
from hardwon.text.safe import well_formed

#: More than any store holds, and small enough for SQLite and `islice`.
_MOST = 1 << 30


def search(
    workspace: Workspace, text: str, limit: int, where: Filter, *, log: bool, meaning: bool = True
) -> list[Hit]:
    """Best first. The last word may be unfinished, an id finds its record, and no text lists the newest."""
    if type(limit) is not int or limit < 1:
        raise HardwonError(f"limit must be a whole number from 1 up, not {repr(limit)[:40]}.")
    limit = min(limit, _MOST)
    settings, query = workspace.settings, make_query(text, (), (), workspace.worktree)
    with workspace.snapshot():
        if not text.strip():
            ids = browse(workspace, where, "updated", True, limit)
            records = workspace.get_many(ids)
            hits = [Hit(record_id, 0.0, records[record_id]) for record_id in ids]
        else:
            last = "".join(query.prompt.split()[-1:]).casefold()
            typing = last if last.isalnum() and not text[-1].isspace() else ""
            notes = Notes(without_model=not meaning)
            ranker = Ranker(workspace, query, settings, notes, where=_safe(where), search=True, typing=typing)
            ranking = ranker.rank(limit)
            hits = [
                Hit(record.id, candidate.score, record, ranking.terms) for record, candidate in ranking.scored
            ]
            if (named := workspace.find(query.prompt.lower())) and _passes(workspace, named, where):
                others = [hit for hit in hits if hit.id != named.id]
                hits = [Hit(named.id, others[0].score + 1 if others else 1.0, named), *others][:limit]
    if meaning:
        upkeep.fill_in_background(workspace)
    if log:
        workspace.log(
            "explicit-search", [hit.id for hit in hits[:50]], query.prompt if settings.log_prompts else ""
        )
    return hits


def browse(workspace: Workspace, where: Filter, sort: str, descending: bool, limit: int | None) -> list[str]:
    """The ids of the records that pass a filter, in order."""
    if sort not in SORTS:
        raise HardwonError(f"sort must be one of {', '.join(SORTS)}, not {sort!r}.")
    stores = [store for store in workspace.stores if where.scope in ("", store.scope)]
    most = -1 if limit is None else min(limit, _MOST)
    lists = [
        rows for store in stores if (rows := store.catalog.ordered(_safe(where), sort, descending, most))
    ]
    merged = lists[0] if len(lists) == 1 else merge(*lists, key=lambda row: row[0], reverse=descending)
    return [record_id for _, record_id in islice(merged, None if limit is None else most)]


def _passes(workspace: Workspace, record: Record, where: Filter) -> bool:
    store = workspace.store_for(record.scope)
    return where.scope in ("", record.scope) and bool(
        store.catalog.passing(store.doc_ids([record.id]), _safe(where))
    )


def _safe(where: Filter) -> Filter:
    return where._replace(tag=well_formed(where.tag), file=well_formed(where.file))
