"""Two records become one: the kept one takes what is chosen of the other, which it then supersedes."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any

from hardwon.curation.disagreement import disagreement
from hardwon.db.workspace import Workspace
from hardwon.errors import HardwonError
from hardwon.model.fields import BY_NAME, GUARDS
from hardwon.model.record import FINDING, Fact, Record
from hardwon.model.review import MergeField, ReviewItem, differences
from hardwon.records import revising
from hardwon.records.writer import Writer


def better_first(one: Record, other: Record) -> tuple[Record, Record]:
    """The one to keep unless a person says otherwise: the wider, fuller, better checked or older."""

    def merit(record: Record) -> tuple[object, ...]:
        checked = record.status == "confirmed", record.conclusion == "verified", record.vouched
        return record.scope == "global", record.kind == FINDING, *checked, -record.created_at

    return (other, one) if merit(other) > merit(one) else (one, other)


def uncontested(workspace: Workspace, items: Sequence[ReviewItem]) -> list[ReviewItem]:
    """The duplicates that may be merged unread: none from a cluster in which two records disagree.

    "Retries 3 times" and "retries 5 times" are each a copy of "retries", and would both give way to it.
    """
    clusters: dict[str, frozenset[str]] = {}
    for item in items:
        pair = (item.record_id, item.other_id or item.record_id)
        joined = frozenset(pair).union(*(clusters.get(record_id, ()) for record_id in pair))
        clusters.update(dict.fromkeys(joined, joined))
    contested = {
        cluster
        for cluster in set(clusters.values())
        if len(cluster) > 2
        and any(disagreement(*pair) for pair in combinations(workspace.get_many(cluster).values(), 2))
    }
    return [item for item in items if clusters[item.record_id] not in contested]


def fields(kept: Record, other: Record) -> list[MergeField]:
    """Lists are joined, and the rest is kept unless only the other has it."""
    if kept.id == other.id:
        raise HardwonError(f"Merging takes two records, and both of these are {kept.id}.")
    other = _shaped_like(kept, other)
    found = []
    for name, ours_shown, theirs_shown in differences(kept, other):
        if name not in BY_NAME or name == "scope":
            continue
        ours, theirs = getattr(kept, name), getattr(other, name)
        sides: tuple[str, ...] = ("both", "kept", "other")
        field = BY_NAME[name]
        if field.most and len({*ours, *theirs}) > field.most:
            sides = sides[1:]
        elif not field.many:
            stronger = not ours or (name == "weight" and theirs > ours)
            if name == "guard":
                stronger = list(GUARDS).index(theirs) > list(GUARDS).index(ours)
            first = ("other", "kept") if stronger else ("kept", "other")
            sides = (*first, "both") if not field.choices and ours and theirs else first
        found.append(MergeField(name, ours_shown, theirs_shown, sides))
    return found


def merge(writer: Writer, kept_id: str, other_id: str, take: Mapping[str, str]) -> Record:
    with writer.action("merged"):
        kept, other = writer.get(kept_id), writer.get(other_id)
        for record in (kept, other):
            if not record.live:
                raise HardwonError(f"{record.id} is {record.status}, and only active records are merged.")
        values = _values(kept, other, take)
        if other.unredacted and writer.actor.kind == "person":
            values["unredacted"] = other.unredacted
        # The other goes first, so that the kept one may take its very words.
        revising.supersede(writer, [other.id], kept.id, f"merged into {kept.id}")
        return revising.edit(writer, kept.id, values, reason=f"merged with {other.id}")


def _shaped_like(kept: Record, other: Record) -> Record:
    """A note becomes one of a finding's facts or constraints."""
    if (kept.kind == FINDING) == (other.kind == FINDING):
        return other
    if other.kind == FINDING:
        raise HardwonError(f"A note has no room for the finding {other.id}. Keep the finding instead.")
    if other.standing:
        raise HardwonError(f"{other.id} goes into every session, which a finding cannot. Keep both, or one.")
    lists = {name: getattr(other, name) for name, field in BY_NAME.items() if field.many and not field.only}
    cited = kept._replace(**lists, guard=other.guard)
    if other.kind == "constraint":
        return cited._replace(constraints=(other.text,))
    return cited._replace(facts=(Fact(other.text),))


def _values(kept: Record, other: Record, take: Mapping[str, str]) -> dict[str, Any]:
    offered = {field.field: field.sides for field in fields(kept, other)}
    for name, side in take.items():
        if name not in offered:
            differing = f"They differ in {', '.join(offered)}" if offered else "They differ in none"
            raise HardwonError(f"{name!r} is not a field to choose between these two. {differing}.")
        if side not in offered[name]:
            raise HardwonError(f"For {name}, take one of {', '.join(offered[name])}, not {side!r}.")
    values, other = {}, _shaped_like(kept, other)
    for name, sides in offered.items():
        ours, theirs, side = getattr(kept, name), getattr(other, name), take.get(name, sides[0])
        if side == "other":
            values[name] = theirs
        elif side == "both":
            values[name] = tuple(dict.fromkeys(ours + theirs)) if BY_NAME[name].many else f"{ours}\n{theirs}"
    return values
