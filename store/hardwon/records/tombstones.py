"""Salted hashes of erased records, by which their text is refused ever after."""

import json
import os
from collections.abc import Sequence
from hashlib import blake2b

from hardwon.db import registry
from hardwon.db.catalog import fingerprint
from hardwon.db.store import Store
from hardwon.model.fields import IDENTIFYING
from hardwon.model.record import Record
from hardwon.text.sameness import canonical

_SALT = "salt"


def text_key(record: Record) -> bytes:
    """Equal for records with the same text: the same words in the same fields, with the same outcomes.

    A note equals a finding that has only a problem. Tombstones hash the key, so it must never change.
    """
    said = {
        field.search if field.search == "title" else field.name: [
            [canonical(part) for part in entry] if field.parts else canonical(entry)
            for entry in (value if field.many else [value])
        ]
        for field in IDENTIFYING
        if (value := getattr(record, field.name))
    }
    return blake2b(json.dumps(said, sort_keys=True).encode(), digest_size=16).digest()


def salts(store: Store) -> list[str]:
    """There are none until something is erased. An imported backup brings its own."""
    return [salt["value"] for salt in store.table(registry.TOMBSTONES).find(_SALT)]


def was_erased(store: Store, record: Record) -> bool:
    """Whether this id or this text has a tombstone."""
    return bool(erased_among(store, [record]))


def erased_among(store: Store, records: Sequence[Record]) -> list[Record]:
    if not (known := salts(store)):
        return []
    by_key = {record.id: record for record in records}
    for record in records:
        # The tombstones of format 1 hash the fingerprint.
        for key in (text_key(record), fingerprint(record)):
            by_key |= {_salted(salt, key): record for salt in known}
    return [by_key[found["key"]] for found in store.table(registry.TOMBSTONES).find_each(by_key)]


def bury(store: Store, revisions: list[Record]) -> None:
    """Leave a tombstone for the id, and a salted hash of the text of each revision."""
    tombstones = store.table(registry.TOMBSTONES)
    salt = tombstones.latest(_SALT) or {"key": _SALT, "value": os.urandom(16).hex()}
    tombstones.put(salt)
    for key in {revisions[0].id, *(_salted(salt["value"], text_key(revision)) for revision in revisions)}:
        tombstones.put({"key": key})


def _salted(salt: str, key: bytes) -> str:
    return blake2b(key, salt=bytes.fromhex(salt), digest_size=16).hexdigest()
