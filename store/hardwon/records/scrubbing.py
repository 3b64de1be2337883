"""Takes an erased record's traces out of texts and documents, and leaves a marker where they were.

The traces are held as salted hashes, so that an erase which has to wait keeps no text on disk.
"""

import os
import re
import string
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cache, lru_cache
from hashlib import blake2b
from itertools import chain, compress, count, filterfalse
from typing import Any

from hardwon.db.trail import Wording
from hardwon.model.audit import ERASED
from hardwon.records.traces import Traces, is_rare
from hardwon.text.redaction import map_strings
from hardwon.text.terms import spans, terms

Document = Mapping[str, Any]
#: Phrases are compared token by token, so case, spacing and punctuation do not matter. In scripts without
#: spaces each letter is a token.
_TOKEN = re.compile(r"[0-9A-Za-zÀ-ÖØ-öø-ɏͰ-ԯ]+|[^\W_]")
#: A secret this long is also found inside a longer token, as in `-pSECRET`.
_EMBEDDED_CHARS = 10
_TEXTS_CACHED = 20_000
_SIGNS = string.punctuation.replace("_", "").encode()
_SIGNS_TO_SPACES = bytes.maketrans(_SIGNS, b" " * len(_SIGNS))
#: The keys whose values are looked up or compared, and must stay as they are.
_IDENTIFIERS = frozenset(
    "key id record_id records supersedes superseded_by branch head commit worktree session sessionId".split()  # noqa: SIM905
)
#: The keys under which a log keeps what was typed or touched.
_LOGGED = frozenset(("prompt", "text", "heading", "files", "symbols", "title", "reason", "command"))


def hashed(traces: Traces, ids: Iterable[str]) -> dict[str, Any]:
    """What a `Scrubber` needs, as JSON values."""
    salt = os.urandom(16).hex()
    phrases, embedded = [], []
    for phrase in traces.passages | traces.secrets:
        if tokens := [token.casefold() for token in _TOKEN.findall(phrase)]:
            anchor = max(tokens, key=len)
            phrases.append((_hash(salt, anchor), tokens.index(anchor), len(tokens), _hash(salt, *tokens)))
            if phrase in traces.secrets and len(tokens) == 1 and len(anchor) >= _EMBEDDED_CHARS:
                embedded.append((len(anchor), _hash(salt, anchor)))
    words = [_hash(salt, word) for word in traces.words]
    return {"ids": list(ids), "salt": salt, "phrases": phrases, "embedded": embedded, "own": sorted(words)}


class Scrubber:
    def __init__(self, job: Document) -> None:
        self.ids, self._salt = set(job["ids"]), job["salt"]
        #: By the hash of a phrase's longest token, that token's place and the phrase's length.
        self._anchors: dict[str, set[tuple[int, int]]] = {}
        for anchor, place, length, _ in job["phrases"]:
            self._anchors.setdefault(anchor, set()).add((place, length))
        self._phrases, self._words = {phrase[-1] for phrase in job["phrases"]}, set(job["own"])
        self._embedded = {digest for _, digest in job["embedded"]}
        self._embedded_lengths = {length for length, _ in job["embedded"]}
        # Logs repeat their words, titles and injected blocks, and most hold nothing of the record.
        self._hash = cache(lambda token: _hash(self._salt, token))
        self._is_telling, self._own_words = cache(self._may_be_quoted), cache(self._own_words_in)
        self._suspect = cache(lambda chunk: any(map(self._is_telling, self._tokens(chunk))))
        self._tokens = cache(lambda chunk: [token.casefold() for token in _TOKEN.findall(chunk)])
        self._harmless: set[str] = set()
        self._has_trace = lru_cache(_TEXTS_CACHED)(self.holds_trace)
        self.quotes = lru_cache(_TEXTS_CACHED)(lambda text: list(self._find_quotes(text, text.split())))

    def text(self, text: str, *, words: str = "", spared: Collection[str] = ()) -> str:
        """Without passages and secrets, bar those `spared`, and without the record's `rare` or `all` own words."""
        quotes = self.quotes(text)
        own = set(chain.from_iterable(map(self._own_words, text.split()))) if words else ()
        if not (quotes or own):
            return text
        found = [(start, end) for start, end, digest in quotes if digest not in spared]
        if own:
            markers = {marker.start() + 1 for marker in re.finditer(re.escape(ERASED), text)}
            wanted = own if words == "all" else set(filter(is_rare, own))
            found += [span for span in spans(text, wanted) if span[0] not in markers] if wanted else []
        pieces: list[str] = []
        position = 0
        for start, end in sorted(found):
            if start > position or not pieces:
                pieces += [text[position:start], ERASED]
            position = max(position, end)
        return "".join(pieces) + text[position:]

    def document(self, document: Document, *, words: str = "", spared: Collection[str] = ()) -> Any:
        """With each text scrubbed. `words` applies to what was logged, and not to what people wrote to keep."""

        def scrub(key: str, text: str) -> str:
            if key in _IDENTIFIERS:
                return text
            return self.text(text, words=words if key in _LOGGED else "", spared=spared)

        new = map_strings(dict(document), scrub)
        if new.get("prompt") != document.get("prompt"):
            new.pop("vector", None)  # It could be turned back into words.
        return new

    def may_change(self, wording: Wording) -> bool:
        """False only if `entry` would leave that entry as it is, which this tells several times as fast."""
        return not self.ids.isdisjoint(wording.records) or any(map(self._has_trace, wording.texts))

    def entry(self, entry: Document) -> Document:
        """An entry of the audit trail. A prompt that found the record was about it, so it loses every own word."""
        candidates = entry.get("candidates", ())
        found = self.ids.intersection(entry["records"]) - {c["id"] for c in candidates if c.get("standing")}
        typed = {
            key: entry[key] for key in ("prompt", "text", "files", "symbols", "detail") if entry.get(key)
        }
        new = {**entry, **self.document(typed, words="all" if found else "rare")}
        if "candidates" in entry:
            changed = any(new[key] != value for key, value in typed.items())
            lost = set(terms(entry["prompt"])) - set(terms(new["prompt"])) if changed else None
            new["candidates"] = [self._candidate(candidate, lost) for candidate in candidates]
            new["parts"] = [
                [i, f"[{i}] {ERASED}\n" if i in self.ids else self.text(text)] for i, text in entry["parts"]
            ]
            notes = {key: note for key, note in entry["notes"].items() if key != "vector"}
            kept = entry["notes"] if new["prompt"] == entry["prompt"] else {}
            new["notes"] = {**kept, **self.document(notes, words="rare")}
        elif found and entry["action"].startswith("record-") and entry["text"]:
            new["text"] = ERASED
        return new

    def _candidate(self, candidate: Document, lost: set[str] | None) -> Document:
        """`lost` are the terms that were taken out of the prompt, or None if nothing that was asked has changed."""
        if candidate["id"] in self.ids:
            return {**candidate, "title": ERASED, "status": "erased", "matched": {}}
        # What matched is part of what was asked, except that an expectation is named by its own prompt.
        if lost is None and "expected" not in candidate["matched"] and not self.quotes(candidate["title"]):
            return candidate
        matched = {
            signal: [
                ERASED
                if lost and not lost.isdisjoint((word, *terms(word)))
                else self.text(word, words="rare")
                for word in words
            ]
            for signal, words in candidate["matched"].items()
        }
        return {**candidate, "title": self.text(candidate["title"]), "matched": matched}

    def holds_trace(self, text: str) -> bool:
        """Whether the text has a passage, a secret or a rare word of the record."""
        # No token or term runs across a sign, and without the signs far fewer chunks differ.
        chunks = text.encode(errors="replace").translate(_SIGNS_TO_SPACES).decode().split()
        doubtful = set(filterfalse(self._harmless.__contains__, chunks))
        if any(is_rare(word) for chunk in doubtful for word in self._own_words(chunk)):
            return True
        self._harmless.update(filterfalse(self._suspect, doubtful))
        return not doubtful <= self._harmless and any(self._find_quotes(text, chunks))

    def _find_quotes(self, text: str, chunks: list[str]) -> Iterator[tuple[int, int, str]]:
        """The start, end and hash of each passage and secret in a text, which comes split into `chunks` too."""
        if not any(map(self._suspect, chunks)):
            return
        tokens = list(chain.from_iterable(map(self._tokens, chunks)))
        for index in compress(count(), map(self._is_telling, tokens)):
            for place, length in self._anchors.get(self._hash(tokens[index]), ()):
                start, end = index - place, index - place + length
                if start >= 0 and end <= len(tokens):
                    digest = _hash(self._salt, *tokens[start:end])
                    if digest in self._phrases:
                        yield _places(text)[start][0], _places(text)[end - 1][1], digest
            for start, end, digest in self._secrets_inside(tokens[index]):
                yield _places(text)[index][0] + start, _places(text)[index][0] + end, digest

    def _secrets_inside(self, token: str) -> Iterator[tuple[int, int, str]]:
        for length in self._embedded_lengths:
            for start in range(len(token) - length + 1):
                if (digest := _hash(self._salt, token[start : start + length])) in self._embedded:
                    yield start, start + length, digest

    def _may_be_quoted(self, token: str) -> bool:
        return self._hash(token) in self._anchors or any(self._secrets_inside(token))

    def _own_words_in(self, chunk: str) -> list[str]:
        return [term for term in terms(chunk) if self._hash(term) in self._words]


@lru_cache(maxsize=1)
def _places(text: str) -> list[tuple[int, int]]:
    """Where each token starts and ends."""
    return [match.span() for match in _TOKEN.finditer(text)]


def _hash(salt: str, *tokens: str) -> str:
    return blake2b(" ".join((salt, *tokens)).encode(), digest_size=8).hexdigest()
