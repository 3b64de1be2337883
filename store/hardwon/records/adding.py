"""New records. The same text again reinforces; retired text is refused."""

from collections.abc import Callable, Collection, Mapping
from typing import Any

from hardwon.db.workspace import Workspace
from hardwon.errors import HardwonError, Retired
from hardwon.model.fields import FIELDS, FINDING, IDENTIFYING, NOTE_KINDS
from hardwon.model.record import Origin, Record
from hardwon.project import git
from hardwon.records.drafting import check, distinct, draft
from hardwon.records.echoes import refuse_echo
from hardwon.records.tombstones import text_key, was_erased
from hardwon.records.writer import Writer

_LETTERS = "abcdefghjkmnpqrstvwxyz"
_SYMBOLS = _LETTERS + "0123456789"


def new_id(entropy: Callable[[int], bytes]) -> str:
    """Ten characters, about 49 random bits. It begins with a letter, so that it is never read as a number."""
    first, *rest = entropy(10)
    return _LETTERS[first % len(_LETTERS)] + "".join([_SYMBOLS[byte % 32] for byte in rest])


def drafted(writer: Writer, values: Mapping[str, Any], base: Record | None = None) -> Record:
    """The record that these fields make, with the rights of the writer's actor."""
    return draft(base or Record(), values, writer.workspace.worktree, by_person=writer.actor.kind == "person")


def add_finding(writer: Writer, values: Mapping[str, Any]) -> Record:
    return add(writer, drafted(writer, values), stated=_stated(values))


def add_note(writer: Writer, values: Mapping[str, Any]) -> Record:
    """It is a fact unless `kind` says otherwise. A constraint stands by default."""
    if (kind := values.get("kind")) is not None and kind not in NOTE_KINDS:
        raise HardwonError(f"kind must be one of {', '.join(NOTE_KINDS)}, not {repr(kind)[:40]}.")
    standing = kind == "constraint" if values.get("standing") is None else values["standing"]
    note = drafted(writer, {**values, "kind": kind or "fact", "standing": standing})
    return add(writer, note, stated=_stated(values))


def add(
    writer: Writer,
    record: Record,
    *,
    source: str = "",
    replaces: Collection[str] = (),
    stated: Collection[str] = (),
) -> Record:
    """Store a drafted record, or reinforce the live one with the same text.

    A correction's replacement names what it `replaces`, and may then repeat retired text. `stated` names the
    fields that the writer gave, as opposed to defaults: a reinforced record takes those choices.
    """
    workspace, actor = writer.workspace, writer.actor
    # Reading the cited code may start git, so it comes before the lock.
    record = record._replace(anchors=anchors(workspace, record, thorough=not writer.in_batch))
    with writer.action("added"):
        record = under_authority(writer, record)
        twins = [twin for twin in same_text(writer, record) if twin.id not in replaces]
        for twin in twins:
            if twin.live or twin.status == "pending":
                return _reinforce(writer, twin, record, stated, source)
        refuse_echo(workspace, record)
        for twin in twins:
            if not twin.undone and not (replaces and (twin.status != "forgotten" or actor.kind == "person")):
                raise retired(twin)
        record = record._replace(
            id=new_id(workspace.entropy),
            origin=Origin(actor.kind, actor.session, writer.once(_commit), source),
        )
        return writer.save(None, record, "created")


def same_text(writer: Writer, record: Record) -> list[Record]:
    """The other records of its scope with the same text. Text that was erased is refused."""
    store = writer.store(record.scope)
    if was_erased(store, record):
        raise Retired("That text was erased from this memory for good, so it is not stored again.")
    docs = store.catalog.with_text_of(record)
    others = [other for other in store.numbered(docs).values() if other.id != record.id] if docs else []
    return [other for other in others if has_same_text(other, record)]


def has_same_text(one: Record, other: Record) -> bool:
    typed_alike = all(getattr(one, field.name) == getattr(other, field.name) for field in IDENTIFYING)
    return typed_alike or text_key(one) == text_key(other)


def retired(twin: Record) -> Retired:
    instead = f"It was replaced by {twin.superseded_by}" if twin.superseded_by else "A person can restore it"
    return Retired(f"The same text is record {twin.id}, which is {twin.status}. {instead}.")


def under_authority(writer: Writer, record: Record, old: Record | None = None) -> Record:
    """A person vouches for what they write. Until one does, a harvested note or an agent's global one cannot stand."""
    kind = writer.actor.kind
    if kind == "person":
        return record._replace(vouched=True)
    waits = kind == "harvest" or (
        kind == "agent" and (record.scope == "global" or record.origin.actor == "harvest")
    )
    if waits and record.standing and not (old and old.standing and old.scope == record.scope):
        return record._replace(standing=False, wants_standing=True)
    return record


def anchors(workspace: Workspace, record: Record, *, thorough: bool = True) -> dict[str, object]:
    if record.scope == "global" or not (record.files or record.symbols):
        return {}
    from hardwon.sources.anchors import capture

    return capture(workspace.worktree, record.files, record.symbols, search=thorough)


def combined(twin: Record, again: Record) -> Record:
    """A record, having been written once more as `again`. Lists that are no part of its text are joined."""
    lists: dict[str, Any] = {}
    for field in FIELDS:
        if field.many and not field.identifies and field.applies_to(twin.kind):
            joined = distinct(field, getattr(twin, field.name) + getattr(again, field.name))
            lists[field.name] = joined[-field.most :]  # At a limit, the newest entries stay.
    merged = twin._replace(
        seen=twin.seen + 1,
        standing=twin.standing or (again.standing and bool(twin.text)),
        guard=twin.guard if again.guard == "off" else again.guard,
        vouched=twin.vouched or again.vouched,
        status="active" if twin.status == "pending" and again.vouched else twin.status,
        **lists,
    )
    check(merged)
    return merged


def _reinforce(writer: Writer, twin: Record, again: Record, stated: Collection[str], source: str) -> Record:
    if writer.barrier(twin) or (writer.holding and twin.live):
        return twin
    merged = combined(twin, again)._replace(**_restated(twin, again, stated))
    if twin.guessed and again.live and not writer.holding:  # Writing it on purpose makes it a record.
        kind = twin.kind if again.kind == FINDING else again.kind
        merged = merged._replace(status="active", kind=kind, standing=again.standing, wants_standing=False)
    if again.wants_standing and not merged.standing:
        merged = merged._replace(wants_standing=True)
    if (merged.files, merged.symbols) != (twin.files, twin.symbols):
        merged = merged._replace(anchors=anchors(writer.workspace, merged))
    return writer.save(twin, merged, "reinforced", source)


def _restated(twin: Record, again: Record, stated: Collection[str]) -> dict[str, Any]:
    """The choices that `twin` takes from `again`. What a person chose, others can only raise."""
    taken = {
        field.name: getattr(again, field.name)
        for field in FIELDS
        if field.name in stated
        and field.choices
        and field.applies_to(twin.kind)
        and field.applies_to(again.kind)
    }
    if FINDING in (twin.kind, again.kind):
        taken.pop("kind", None)
    if again.conclusion == "inferred":  # Guessing it again takes nothing from what is known.
        taken.pop("conclusion", None)
    if again.wants_standing:
        taken.pop("standing", None)
    if twin.vouched and not again.vouched:
        return {
            name: new for name, new in taken.items() if isinstance(new, int) and new > getattr(twin, name)
        }
    return taken


def _stated(values: Mapping[str, Any]) -> list[str]:
    return [name for name, value in values.items() if value is not None]


def _commit(workspace: Workspace) -> str:
    return git.head(workspace.worktree).commit
