"""The `expected` signal: what people said should, or should not, be recalled for a prompt like this one."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from hardwon.db import registry
from hardwon.db.vectors import cosines, from_text
from hardwon.db.workspace import Workspace
from hardwon.model.recall import Candidate, Notes, Query, Scored
from hardwon.recall.ranking import Ranker, Ranking, best_first
from hardwon.text.safe import shorten
from hardwon.text.terms import normalised, terms

if TYPE_CHECKING:
    from hardwon.model.expectations import Expectation

TABLE = registry.EXPECTATIONS
#: For each bucket of terms, the expectations whose prompts have one, as `id:count of buckets`. It only grows.
_BUCKETS = registry.EXPECTATION_BUCKETS
_SAMPLED = 24
_COMPARED = 16
#: The share of their terms that two prompts need in common: when one only adds words, and when words were swapped.
_EXTENDED, _REWORDED = 0.5, 0.7
#: The cosine, as a share of the way from chance to identity, at which two prompts ask the same.
_SAME_MEANING = 0.8
_MARGIN = 0.01


class Nudge(NamedTuple):
    recalled: bool
    #: The prompt that it was said of.
    prompt: str


def _matching(workspace: Workspace, query: Query, vector: bytes = b"") -> dict[str, Nudge]:
    """By record id, the closest expectation about this prompt or a rewording. `vector` is the prompt's."""
    index = workspace.local.table(_BUCKETS)
    if not index.newest(1):
        return {}
    asked = set(terms(query.prompt))
    own = _buckets(asked)
    shared = Counter(entry for row in index.find_each(own) for entry in row["entries"].split())
    overlap = {entry: n / (len(own) + int(entry.partition(":")[2]) - n) for entry, n in shared.items()}
    nearest = sorted(overlap, key=overlap.__getitem__, reverse=True)
    wanted = [e for place, e in enumerate(nearest) if place < _COMPARED or overlap[e] >= _EXTENDED]
    documents = workspace.local.table(TABLE).find_each(entry.partition(":")[0] for entry in wanted)
    alike = _alike_in_meaning(workspace, vector, documents)
    close = []
    for document in documents:
        kept = set(terms(document["prompt"]))
        share = len(asked & kept) / len(asked | kept)
        nested = (asked <= kept or kept <= asked) and len(asked & kept) > 1
        if share >= (_EXTENDED if nested else _REWORDED) or document["key"] in alike:
            close.append((share, document["time"], document))
    return {
        subject(workspace, document["record_id"], document["recalled"]): Nudge(
            document["recalled"], shorten(document["prompt"], 80)
        )
        for *_, document in sorted(close, key=lambda found: found[:2])
    }


def stage(ranker: Ranker, ranking: Ranking, live: bool) -> Ranking:
    """Add the `expected` signal, which puts a record first or takes all of its points away."""
    if not (nudges := _matching(ranker.workspace, ranker.query, ranker.vector)):
        return ranking
    settings, scored = ranker.settings, ranker.including(ranking, nudges).scored
    others = [candidate.score for record, candidate in scored if record.id not in nudges and record.live]
    first = max(settings.threshold, settings.sure_threshold, *others) + _MARGIN

    def nudged(candidate: Candidate) -> Candidate:
        if not (nudge := nudges.get(candidate.id)):
            return candidate
        gap = max(first - candidate.relevance, _MARGIN) if nudge.recalled else -candidate.relevance - _MARGIN
        return candidate.with_signal("expected", gap * settings.weights.get("expected", 1), nudge.prompt)

    return ranking._replace(scored=best_first([Scored(record, nudged(c)) for record, c in scored]))


def keep(
    workspace: Workspace,
    put: Callable[[str, str, Mapping[str, Any]], None],
    expectation: "Expectation",
    notes: Notes | None = None,
) -> "Expectation":
    """Store an expectation with a redacted query through a writer's `put`, inside its action.

    `notes` are those of the recall, which may hold the prompt's vector. It is returned with its id.
    """
    _, record_id, recalled, query, time = expectation
    key = key_of(query, record_id)
    document = {"prompt": query.prompt, "files": list(query.files), "symbols": list(query.symbols)}
    embedded = {"vector": notes.vector, "space": notes.space} if notes and notes.vector else {}
    put(TABLE, key, {**document, **embedded, "record_id": record_id, "recalled": recalled, "time": time})
    # Outside the undo log: an entry whose expectation is gone finds nothing, and serves a redo.
    index, own = workspace.local.table(_BUCKETS), _buckets(set(terms(query.prompt)))
    listed = {row["key"]: row["entries"].split() for row in index.find_each(own)}
    for bucket in own:
        if (entry := f"{key}:{len(own)}") not in (entries := listed.get(bucket, [])):
            index.put({"key": bucket, "entries": " ".join([*entries, entry])})
    return expectation._replace(id=key)


def key_of(query: Query, record_id: str) -> str:
    from hashlib import blake2b

    return "x" + blake2b(f"{record_id} {normalised(query.prompt)}".encode(), digest_size=5).hexdigest()


def subject(workspace: Workspace, record_id: str, recalled: bool) -> str:
    """Whom an expectation is about today. A replacement inherits "should", and never "should not"."""
    record = workspace.find(record_id) if recalled else None
    return record.current(workspace.find).id if record else record_id


def _buckets(words: Collection[str]) -> list[str]:
    """A sample that similar prompts agree on. A bucket is too coarse to give an erased word away."""
    from zlib import crc32

    lowest = sorted(crc32(word.encode()) for word in words)[:_SAMPLED]
    return list({f"{number & 0xFFF:x}" for number in lowest})


def _alike_in_meaning(
    workspace: Workspace, vector: bytes, documents: Sequence[Mapping[str, Any]]
) -> set[str]:
    space = workspace.local.vectors.space() if vector and documents else None
    kept = [d for d in documents if space and d.get("vector") and d.get("space") == space.model]
    if not space or not kept:
        return set()
    least = space.chance + _SAME_MEANING * (1 - space.chance)
    found = cosines(vector, [from_text(document["vector"]) for document in kept])
    return {document["key"] for document, cosine in zip(kept, found, strict=True) if cosine >= least}
