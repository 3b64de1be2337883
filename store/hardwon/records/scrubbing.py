"""Takes an erased record out of logged events, and leaves a marker where it was."""

from collections.abc import Mapping, Sequence
from typing import Any

from hardwon.db.tables import Table
from hardwon.db.trail import Trail
from hardwon.model.audit import ERASED
from hardwon.text.redaction import map_strings
from hardwon.text.terms import spans, terms

#: The keys under which logged documents keep free text. The rest are ids and names of ours.
_FREE_TEXT = ("prompt", "text", "files", "symbols", "title", "reason", "command", "terms")
_PAGE = 500


class Scrubber:
    def __init__(self, jobs: Sequence[Mapping[str, Any]]) -> None:
        self.ids = {record_id for job in jobs for record_id in job["ids"]}
        # Words that no remaining record holds. A prompt that has one was talking about the erased text.
        self._words = {word for job in jobs for word in job["words"]}
        self._phrases = sorted({phrase for job in jobs for phrase in job["phrases"]}, key=len, reverse=True)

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

    def clean_table(self, table: Table, keys: Sequence[str] = ("prompt", "terms")) -> bool:
        """Remove the documents about an erased record, and clean the prompts in the others."""
        changed = False
        for old in table:
            if old.get("record_id") in self.ids:
                changed = bool(table.remove(doc_ids=[old.doc_id]))
            elif (new := self.clean_document(old, keys)) != old:
                changed = bool(table.put(new, old.doc_id))
        return changed

    def clean_document(self, document: Mapping[str, Any], keys: Sequence[str] = ("prompt", "terms")) -> Any:
        return map_strings(dict(document), lambda key, text: self._text(text) if key in keys else text)

    def _entry(self, entry: Mapping[str, Any]) -> dict[str, Any]:
        new = dict(entry)
        for key in ("prompt", "text", "files", "symbols", "detail", "notes"):
            if entry.get(key):
                new |= self.clean_document({key: entry[key]}, _FREE_TEXT)
        if "candidates" in entry:
            new["candidates"] = [self._candidate(candidate) for candidate in entry["candidates"]]
            new["parts"] = [[i, f"[{i}] {ERASED}\n" if i in self.ids else text] for i, text in entry["parts"]]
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

    def _text(self, text: str) -> str:
        for phrase in self._phrases:
            text = text.replace(phrase, ERASED)
        if self._words.isdisjoint(terms(text)):
            return text
        return ERASED.join(self._words_out(piece) for piece in text.split(ERASED))

    def _words_out(self, text: str) -> str:
        pieces, position = [], 0
        for start, end in sorted(spans(text, self._words)):
            if start > position or not pieces:
                pieces += [text[position:start], ERASED]
            position = max(position, end)
        return "".join(pieces) + text[position:]
