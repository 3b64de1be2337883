"""Keeps erased text out of the history: out of what it holds, and out of what it learns later."""

from typing import Self

from hardwon.db import registry
from hardwon.db.store import Store
from hardwon.db.workspace import Workspace
from hardwon.model.audit import ERASED
from hardwon.model.history import Entry
from hardwon.model.record import Record
from hardwon.records import tombstones
from hardwon.records.scrubbing import Scrubber
from hardwon.text.sentences import sentences


class ErasedText:
    """The traces of every record that was erased from a project or from the global store."""

    def __init__(self, workspace: Workspace) -> None:
        self._stores = workspace.stores
        self._scrubbers: dict[str, tuple[Scrubber, float]] = {}
        self._with_tombstones: list[Store] = []

    def __bool__(self) -> bool:
        return bool(self._scrubbers or self._with_tombstones)

    def current(self) -> Self:
        self._scrubbers = {
            traces["salt"]: self._scrubbers.get(traces["salt"]) or (Scrubber(traces), traces["time"])
            for store in self._stores
            for traces in store.table(registry.ERASED_TRACES)
        }
        self._with_tombstones = [store for store in self._stores if tombstones.salts(store)]
        return self

    def taken_from(self, entry: Entry) -> Entry:
        """Passages and secrets always go. A single word may be used again after the erase."""
        for scrubber, erased_at in self._scrubbers.values():
            entry = scrubbed(entry, scrubber, words="rare" if entry.time <= erased_at else "")
        return (
            entry
            if entry.kind in ("command", "edit")
            else entry._replace(text=self._without_notes(entry.text))
        )

    def _without_notes(self, text: str) -> str:
        """Format 1 and an export keep only tombstones, which know a note by all of its text."""
        for store in self._with_tombstones:
            pieces = {text, *text.splitlines(), *sentences(text)}
            for note in tombstones.erased_among(
                store, [Record(text=piece) for piece in pieces if piece.strip()]
            ):
                text = text.replace(note.text, ERASED)
        return text


def scrubbed(entry: Entry, scrubber: Scrubber, words: str = "rare") -> Entry:
    def scrub(text: str) -> str:
        return text and scrubber.text(text, words=words)

    errors, files = (scrub("\n".join(lines)) for lines in (entry.errors, entry.files))
    return entry._replace(
        text=scrub(entry.text),
        call=scrub(entry.call),
        reverts=scrub(entry.reverts),
        errors=tuple(errors.split("\n")) if errors else (),
        files=tuple(files.split("\n")) if files else (),
    )
