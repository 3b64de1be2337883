"""New records. The same text again reinforces; retired text is refused."""

import os
import re
from collections.abc import Callable, Collection
from hashlib import blake2b

from hardwon.db.catalog import fingerprint
from hardwon.db.store import Store
from hardwon.db.workspace import Workspace
from hardwon.errors import HardwonError, Retired
from hardwon.model.record import Origin, Record
from hardwon.project import git
from hardwon.records.drafting import check, distinct
from hardwon.records.writer import Writer

_LETTERS = "abcdefghjkmnpqrstvwxyz"
_SYMBOLS = _LETTERS + "0123456789"
_SALT = "salt"


def new_id(entropy: Callable[[int], bytes]) -> str:
    """Ten characters, about 49 random bits. It begins with a letter, so that it is never read as a number."""
    first, *rest = entropy(10)
    return _LETTERS[first % len(_LETTERS)] + "".join([_SYMBOLS[byte % 32] for byte in rest])


def add(writer: Writer, record: Record, *, source: str = "", replaces: Collection[str] = ()) -> Record:
    """Store a drafted record, or reinforce the live one with the same text.

    A correction's replacement names what it `replaces`, and may then repeat retired text.
    """
    workspace, actor = writer.workspace, writer.actor
    # Reading the cited code may start git, so it comes before the lock.
    record = record._replace(anchors=anchors(workspace, record, thorough=not writer.in_batch))
    with writer.action("added"):
        _refuse_echo(workspace, record)
        record = under_authority(writer, record)
        twins = [twin for twin in same_text(writer, record) if twin.id not in replaces]
        for twin in twins:
            if twin.live or twin.status == "pending":
                return _reinforce(writer, twin, record)
        for twin in twins:
            if not twin.undone and not (replaces and (twin.status != "forgotten" or actor.kind == "person")):
                raise retired(twin)
        record = record._replace(
            id=new_id(workspace.entropy),
            origin=Origin(actor.kind, actor.session, writer.once(_commit), source),
        )
        return writer.save(None, record, "created")


def same_text(writer: Writer, record: Record) -> list[Record]:
    """The other records of its scope with the same normalised text. Text that was erased is refused."""
    store = writer.store(record.scope)
    if was_erased(store, record):
        raise Retired("That text was erased from this memory for good, so it is not stored again.")
    docs = store.catalog.with_text_of(record)
    return [twin for twin in store.numbered(docs).values() if twin.id != record.id] if docs else []


def retired(twin: Record) -> Retired:
    instead = f"It was replaced by {twin.superseded_by}" if twin.superseded_by else "A person can restore it"
    return Retired(f"The same text is record {twin.id}, which is {twin.status}. {instead}.")


def was_erased(store: Store, record: Record) -> bool:
    """Whether this id or this text has a tombstone."""
    tombstones = store.table("tombstones")
    salts = [salt["value"] for salt in tombstones.find(_SALT)]  # An imported backup brings its own.
    return bool(salts and tombstones.find_each([record.id, *(_salted(salt, record) for salt in salts)]))


def bury(store: Store, revisions: list[Record]) -> None:
    """Leave a tombstone for the id, and a salted hash of the text of each revision."""
    tombstones = store.table("tombstones")
    salt = tombstones.latest(_SALT) or {"key": _SALT, "value": os.urandom(16).hex()}
    tombstones.put(salt)
    for key in {revisions[0].id, *(_salted(salt["value"], revision) for revision in revisions)}:
        tombstones.put({"key": key})


def under_authority(writer: Writer, record: Record, old: Record | None = None) -> Record:
    """A person vouches for what they write. Harvested notes and agents' global ones wait for that to stand."""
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
    """A record, having been written once more as `again`."""
    merged = twin._replace(
        seen=twin.seen + 1,
        tags=distinct([*twin.tags, *again.tags]),
        files=tuple(dict.fromkeys(twin.files + again.files)),
        symbols=tuple(dict.fromkeys(twin.symbols + again.symbols)),
        standing=twin.standing or (again.standing and bool(twin.text)),
        vouched=twin.vouched or again.vouched,
        status="active" if twin.status == "pending" and again.vouched else twin.status,
    )
    check(merged)
    return merged


def _reinforce(writer: Writer, twin: Record, again: Record) -> Record:
    if writer.barrier(twin) or (writer.holding and twin.live):
        return twin
    merged = combined(twin, again)
    if (merged.files, merged.symbols) != (twin.files, twin.symbols):
        merged = merged._replace(anchors=anchors(writer.workspace, merged))
    return writer.save(twin, merged, "reinforced")


def _refuse_echo(workspace: Workspace, record: Record) -> None:
    """A record's own block, copied out of an injection, begins with its id."""
    heading = record.title.startswith("[") and re.match(r"\[(\w{10})\] [\w ]+ · ", record.title)
    if heading and workspace.find(heading[1]):
        raise HardwonError(f"That only repeats record {heading[1]} as it was injected, so it is not stored.")


def _commit(workspace: Workspace) -> str:
    return git.head(workspace.worktree).commit


def _salted(salt: str, record: Record) -> str:
    return blake2b(fingerprint(record), salt=bytes.fromhex(salt), digest_size=16).hexdigest()
