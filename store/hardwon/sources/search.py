"""Finding passages and symbols by their words."""

import re
from collections.abc import Collection, Iterable, Sequence
from itertools import islice, zip_longest

from hardwon.db.source_index import SourceIndex, name_key
from hardwon.db.words import literal_text
from hardwon.db.workspace import Workspace
from hardwon.errors import HardwonError
from hardwon.model.record import KINDS, STATUSES, Filter
from hardwon.model.sources import (
    DOCUMENT_KINDS,
    DOCUMENT_STATUSES,
    SYMBOL_KINDS,
    Entry,
    SourceFilter,
    SourceHit,
)
from hardwon.sources.cited_code import is_named, name_parts
from hardwon.text.safe import shorten, well_formed
from hardwon.text.terms import literal_form, spans, terms

_FILTER = re.compile(r'(?<!\S)(status|kind|path):(?!:)(?:"([^"]+)"|(\S+))', re.IGNORECASE)
_KNOWN = {"status": DOCUMENT_STATUSES, "kind": DOCUMENT_KINDS + SYMBOL_KINDS}
_TEST_CODE = re.compile(r"(?:^|[/_.])(?:tests?|spec|__tests__)[/_.]|Tests?\.")
_QUERY_CHARS = 2000
_MOST_TERMS = 32
_RERANKED = 24
_SNIPPET_CHARS = 240
# What is in force comes before its history, and code before its tests, when they match alike.
_SECONDARY = 0.7
_PARTIAL = 0.5


def split_query(query: str, *, deprecated: bool = False) -> tuple[str, SourceFilter]:
    """The words of a query, and its `status:`, `kind:` and `path:` filters. Commas separate choices."""
    query = well_formed(query[:_QUERY_CHARS]).replace("\0", " ")
    chosen: dict[str, list[str]] = {"status": [], "kind": [], "path": []}
    for name, quoted, bare in _FILTER.findall(query):
        chosen[name.lower()] += [quoted] if quoted else filter(None, bare.lower().split(","))
    paths = tuple(path.replace("\\", "/").removeprefix("./") for path in chosen["path"])
    only = SourceFilter(tuple(chosen["status"]), tuple(chosen["kind"]), paths, deprecated)
    return _FILTER.sub(" ", query).strip(), only


def for_records(query: str, where: Filter) -> tuple[str, Filter]:
    """A query's filters applied to records. `status:404` is no filter, but text that a record may hold."""
    text, only = split_query(query)
    known = {*STATUSES, *KINDS, *_KNOWN["status"], *_KNOWN["kind"]}
    if only == SourceFilter() or not known.issuperset((*only.statuses, *only.kinds)):
        return query, where
    file = only.paths[0].strip("*") if only.paths else where.file
    return text, where._replace(
        statuses=only.statuses or where.statuses, kinds=only.kinds or where.kinds, file=file
    )


def is_quoted(workspace: Workspace, query: str) -> bool:
    """Whether a live record holds the whole query as text, as "the probe uses path:/healthz" does."""
    part = literal_form(well_formed(query[:_QUERY_CHARS])).strip(" ")
    for store in workspace.stores:
        docs = list(islice(store.words.containing([part], _RERANKED), _RERANKED))
        if any(record.live and part in literal_text(record) for record in store.numbered(docs).values()):
            return True
    return False


def check_filter(only: SourceFilter) -> None:
    """Refuse a status or kind that no document or symbol can have."""
    for name, values in (("status", only.statuses), ("kind", only.kinds)):
        if unknown := [value for value in values if value not in _KNOWN[name]]:
            choices = ", ".join(_KNOWN[name])
            raise HardwonError(f"No document or symbol has the {name} {unknown[0]!r}. Use one of: {choices}.")


def find(
    index: SourceIndex,
    queries: Sequence[str],
    types: Sequence[str],
    only: SourceFilter,
    limit: int,
    *,
    typing: bool = False,
) -> list[SourceHit]:
    """The best entries for any of the queries. Those that hold every word come first.

    The types take turns, so that neither crowds the other out. While a person is `typing`, the last word
    also matches words that begin with it. An empty query lists what the filter allows.
    """
    rankings = []
    for type_ in types:
        scores: dict[Entry, float] = {}
        for position, query in enumerate(queries):
            for entry, score in _rank(index, query, type_, only, limit, typing).items():
                scores[entry] = max(scores.get(entry, 0.0), score * (_SECONDARY if position else 1))
        rankings.append(sorted(scores.items(), key=lambda pair: -pair[1]))
    wanted = set(terms(" ".join(queries)))
    # Documents open each turn, unless the query is the very name of a symbol.
    if queries[0] and any(_is_called(entry, queries[0]) for entry, _ in rankings[-1][:1]):
        rankings.reverse()
    groups = zip_longest(*rankings) if queries[0] else rankings
    turns = sorted((pair for group in groups for pair in group if pair), key=lambda pair: pair[1] <= _PARTIAL)
    return [SourceHit(entry, round(score, 3), *_best_line(entry, wanted)) for entry, score in turns[:limit]]


def _rank(
    index: SourceIndex, text: str, type_: str, only: SourceFilter, limit: int, typing: bool
) -> dict[Entry, float]:
    """Scores up to 1: above `_PARTIAL` for entries that hold every word, and no more for the others."""
    if not text:
        return dict.fromkeys(index.listing(type_, only, limit), 1.0)
    words = list(dict.fromkeys(terms(text)))[:_MOST_TERMS]

    def scored(*, every: bool, unfinished: bool) -> dict[Entry, float]:
        found = index.matching(type_, words, only, limit + _RERANKED, every=every, unfinished=unfinished)
        scores = {entry: score * _prior(entry) * (1 + _name_overlap(entry, words)) for entry, score in found}
        best = max(scores.values(), default=1.0)
        return {entry: score / best for entry, score in scores.items()}

    whole = scored(every=True, unfinished=typing)
    if not whole and not typing and len(words) == 1:
        whole = scored(every=True, unfinished=True)
    if type_ == "symbol":
        for entry, closeness in _exactly_named(index, text, only):
            whole[entry] = 1 + closeness * _prior(entry) + whole.get(entry, 0.0) / 10
    partial = scored(every=False, unfinished=typing) if len(words) > 1 and len(whole) < limit else {}
    best = max(whole.values(), default=1.0)
    return {entry: _PARTIAL * score for entry, score in partial.items()} | {
        entry: _PARTIAL + (1 - _PARTIAL) * score / best for entry, score in whole.items()
    }


def _is_called(entry: Entry, text: str) -> bool:
    name, typed = (re.sub(r"[\W_]", "", each).lower() for each in (entry.name, text.partition("(")[0]))
    return (
        entry.type == "symbol" and typed.endswith(name) and typed in re.sub(r"[\W_]", "", entry.title).lower()
    )


def _exactly_named(index: SourceIndex, text: str, only: SourceFilter) -> Iterable[tuple[Entry, float]]:
    """A query that is a name finds that name first, even one that is a stop word, such as `get`.

    `scroll to widget` is the name `scroll_to_widget`, and `scrollToWidget`.
    """
    words = text.partition("(")[0].split()
    spellings = [text] if len(words) == 1 else ["_".join(words), "".join(words)] if len(words) < 8 else []
    for parts in filter(None, map(name_parts, spellings)):
        lowered = [part.lower() for part in parts]
        for entry in index.named([name_key(parts[-1])], only):
            if is_named(lowered, entry.path.lower(), entry.title.lower()):
                closeness = 1 + (entry.name == parts[-1]) + (entry.title.lower() == ".".join(lowered))
                yield entry, closeness / 3


def _name_overlap(entry: Entry, words: Collection[str]) -> float:
    """The Dice overlap of its name or heading with the query. BM25 alone holds a long docstring against a symbol."""
    own = set(terms(entry.name))
    return 2 * len(own.intersection(words)) / (len(own) + len(words) or 1)


def _prior(entry: Entry) -> float:
    primary = (
        entry.status in ("current", "accepted") if entry.type == "doc" else not _TEST_CODE.search(entry.path)
    )
    return 1.0 if primary else _SECONDARY


def _best_line(entry: Entry, wanted: Collection[str]) -> tuple[int, str]:
    """The first line that holds the most of the terms, and the text from there."""
    if entry.type == "symbol":
        return entry.line, entry.text
    lines = entry.text.split("\n")
    best, most = 0, 0
    for row, line in enumerate(lines if wanted else ()):
        count = len({term for term in terms(line) if term in wanted})
        if count > most:
            best, most = row, count
            if count == len(wanted):
                break
    text = "\n".join(lines[best:])
    if len(lines[best]) > _SNIPPET_CHARS:
        start = next(spans(lines[best], wanted), (0, 0))[0]
        text = "…" + text[start - _SNIPPET_CHARS // 4 :] if start > _SNIPPET_CHARS // 2 else text
    return entry.line + best, shorten(" ".join(text[: 4 * _SNIPPET_CHARS].split()), _SNIPPET_CHARS)
