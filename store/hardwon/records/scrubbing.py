"""Takes an erased record out of logged events, and leaves a marker where it was."""

from collections.abc import Mapping, Sequence
from typing import Any

from hardwon.db.tables import Table
from hardwon.db.trail import Trail, mentioned
from hardwon.model.audit import ERASED
from hardwon.text.redaction import map_strings
from hardwon.text.terms import spans, terms

#: The keys under which logged documents keep free text. The rest are ids and names of ours.
_FREE_TEXT = ("prompt", "text", "files", "symbols", "title", "reason", "command")
_BRANCH = ("key", "branch")
_PAGE = 500


class Scrubber:
    def __init__(self, jobs: Sequence[Mapping[str, Any]]) -> None:
        self.ids = {record_id for job in jobs for record_id in job["ids"]}
        # Words that no remaining record holds. A prompt that has one was talking about the erased text.
        self._words = {word for job in jobs for word in job["words"]}
        self._passages = sorted({part for job in jobs for part in job["passages"]}, key=len, reverse=True)
        self._tokens = {token for job in jobs for token in job["tokens"]}
        # Most text holds no beginning of any such word, and need not be stemmed to be sure of it.
        self._beginnings = {word[: max(len(word) - 2, 3)] for word in self._words}

    def clean_trail(self, trail: Trail, after: int) -> int:
        """Clean the entries after a number, a page to a commit, and return the last number."""
        numbers = [number for number in reversed(trail.numbers()) if number > after]
        for start in range(0, len(numbers), _PAGE):
            cleaned = [
                (old, self._entry(old)) for old in trail.entries.numbered(numbers[start : start + _PAGE])
            ]
            with trail.database.transaction():
                for old, new in cleaned:
                    if new != old and trail.entries.contains(doc_id=old.doc_id):
                        trail.entries.put(new, old.doc_id)
        with trail.database.transaction():
            for name in trail.documents.tables() - {"entries", "usage"}:
                self.clean_table(trail.table(name), _FREE_TEXT)
        return numbers[-1] if numbers else after

    def clean_table(self, table: Table, keys: Sequence[str] = ()) -> bool:
        """Remove the documents about an erased record, and clean the prompts in the others."""
        changed = False
        for old in table:
            if old.get("record_id") in self.ids:
                changed = bool(table.remove(doc_ids=[old.doc_id]))
            elif (new := self.clean_document(old, keys)) != old:
                changed = bool(table.put(new, old.doc_id))
        return changed

    def clean_state(self, revisions: Table) -> bool:
        """The task state is people's own writing, so only whole passages that it quotes are taken out."""
        changed = False
        for old in revisions:
            new = map_strings(dict(old), lambda key, text: text if key in _BRANCH else self._unquoted(text))
            if new != old:
                changed = bool(revisions.put(new, old.doc_id))
        return changed

    def clean_document(self, document: Mapping[str, Any], keys: Sequence[str] = ()) -> Any:
        """Without `keys`, only a document that keeps a prompt is cleaned: the others are people's own writing."""
        keys = keys or (_FREE_TEXT if "prompt" in document else ())
        new = map_strings(dict(document), lambda key, text: self._text(text) if key in keys else text)
        if new.get("prompt") != document.get("prompt"):
            new.pop("vector", None)
        return new

    def _entry(self, entry: Mapping[str, Any]) -> dict[str, Any]:
        new = dict(entry)
        said = [
            entry.get("prompt", ""),
            entry.get("text", ""),
            *entry.get("files", ()),
            *entry.get("symbols", ()),
            *(text for record_id, text in entry.get("parts", ())[1:-1] if not record_id),
        ]
        if (
            self.ids.isdisjoint(mentioned(entry))
            and not entry.get("detail")
            and all(self._text(s) == s for s in said if s)
        ):
            return new
        for key in ("prompt", "text", "files", "symbols", "detail", "notes"):
            if entry.get(key):
                new |= self.clean_document({key: entry[key]}, _FREE_TEXT)
        if "candidates" in entry:
            new["candidates"] = [self._candidate(candidate) for candidate in entry["candidates"]]
            new["parts"] = [
                [i, f"[{i}] {ERASED}\n" if i in self.ids else text if i else self._unquoted(text)]
                for i, text in entry["parts"]
            ]
            if new["prompt"] != entry["prompt"]:  # Its vector could be turned back into words.
                new["notes"] = {key: note for key, note in new["notes"].items() if key != "vector"}
        elif (
            entry["action"].startswith("record-")
            and entry["text"]
            and self.ids.intersection(entry["records"])
        ):
            new["text"] = ERASED
        return new

    def _candidate(self, candidate: Mapping[str, Any]) -> Mapping[str, Any]:
        if candidate["id"] in self.ids:
            return {**candidate, "title": ERASED, "status": "erased", "matched": {}}
        matched = {name: [self._text(word) for word in words] for name, words in candidate["matched"].items()}
        return {**candidate, "matched": matched}

    def _unquoted(self, text: str) -> str:
        for passage in self._passages:
            text = text.replace(passage, ERASED)
        return text

    def _text(self, text: str) -> str:
        text = self._unquoted(text)
        for token in self._tokens:
            text = text.replace(token, ERASED)
        if text.isascii() and len(self._beginnings) < 200:
            lowered = text.lower().replace("_", "")
            if not any(beginning in lowered for beginning in self._beginnings):
                return text
        if self._words.isdisjoint(terms(text)):
            return text
        return ERASED.join(self._words_out(piece) for piece in text.split(ERASED))

    def _words_out(self, text: str) -> str:
        pieces: list[str] = []
        position = 0
        for start, end in sorted(spans(text, self._words)):
            if start > position or not pieces:
                pieces += [text[position:start], ERASED]
            position = max(position, end)
        return "".join(pieces) + text[position:]
