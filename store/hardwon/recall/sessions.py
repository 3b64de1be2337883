"""What a session was shown and what it touched. It is kept in the audit file."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from hardwon.db.trail import Trail
from hardwon.model.record import Record
from hardwon.recall.query import CONTEXT_ITEMS

#: How many recent sessions are remembered.
_KEPT = 2000


class Shown(NamedTuple):
    digest: int
    whole: bool
    #: How many prompts the session had sent by then.
    prompt: int
    #: It was only a line of the index.
    listed: bool = False


class Session:
    def __init__(self, document: dict[str, Any] | None = None) -> None:
        document = document or {}
        self.prompts: int = document.get("prompts", 0)
        self.shown = {record_id: Shown(*shown) for record_id, shown in document.get("shown", {}).items()}
        #: Newest first.
        self.files: list[str] = document.get("files", [])
        self.symbols: list[str] = document.get("symbols", [])
        #: Anything else that was said once and holds until compaction.
        self.said: dict[str, Any] = document.get("said", {})

    @property
    def index(self) -> str:
        """How much of the store its index listed: `all`, `part`, or nothing if it has no index."""
        return str(self.said.get("index", ""))

    def has(self, record_id: str, digest: int, *, whole: bool) -> bool:
        """Whether it was given this version. A brief or a line of the index does not stand for the whole."""
        shown = self.shown.get(record_id)
        return shown is not None and shown.digest == digest and (shown.whole or not whole)

    def lists(self, record: Record) -> bool:
        """Whether it has this version's line in the index, and no more."""
        shown = self.shown.get(record.id)
        return shown is not None and shown.listed and shown.digest == record.digest()

    def touch(self, files: Iterable[str], symbols: Iterable[str]) -> None:
        self.files = list(dict.fromkeys([*files, *self.files]))[:CONTEXT_ITEMS]
        self.symbols = list(dict.fromkeys([*symbols, *self.symbols]))[:CONTEXT_ITEMS]

    def compacted(self) -> None:
        self.shown, self.said = {}, {}

    def expire(self, after_prompts: int) -> None:
        self.shown = {
            key: shown for key, shown in self.shown.items() if self.prompts - shown.prompt < after_prompts
        }


def read(trail: Trail, key: str) -> Session:
    return Session(trail.sessions.latest(key) if key else None)


@contextmanager
def editing(trail: Trail, key: str) -> Iterator[Session]:
    """A session under the audit file's lock, saved on the way out. Without a key nothing is kept."""
    with trail.database.transaction():
        old = trail.sessions.latest(key) if key else None
        session = Session(old)
        yield session
        if key:
            number = trail.sessions.put({"key": key, **vars(session)}, old.doc_id if old else None)
            if not old:
                trail.sessions.drop_through(number - _KEPT)
