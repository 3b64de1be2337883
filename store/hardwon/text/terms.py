"""Turns text into the terms that the word indexes hold."""

import re
import threading
from collections.abc import Collection, Iterator
from itertools import chain

import snowballstemmer

from hardwon.text.paths import base_name

STOP_WORDS = frozenset(
    """
    a about above after again ahead all also am an and any are aren as at be because been before being below
    between both but by can cannot carry continue cool could couldn did didn do does doesn doing don done down
    during each few fine for from further get go going good got great had hadn has hasn have haven having he
    her here hers him his how i if in into is isn it its itself just let lets lgtm ll looks me might more most
    much must my nice no nope nor not now of off ok okay on once only or other our ours out over own perfect
    please proceed re really same she should shouldn so some sounds still such sure than thank thanks that the
    their theirs them then there these they this those through to too under until up us ve very was wasn we
    were weren what when where which while who whom why will with won would wouldn yeah yep yes you your yours
    好 好的 嗯 行 对 是 是的 继续 谢谢 可以 收到 明白 什么 怎么 一下 一个 这个 那个 我们 帮我
    """.split()  # noqa: SIM905
)
LONGEST_TERM = 48
_CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0002ffff"
_WORD = re.compile(r"\w+")
_stemmer = snowballstemmer.stemmer("english")
_stemmer.maxCacheSize = 0  # We cache whole chunks, and its own cache costs more than stemming does.
_stemming = threading.Lock()  # A stemmer keeps state between calls.


def stem(word: str) -> str:
    with _stemming:
        return str(_stemmer.stemWord(word))


def stems(words: list[str]) -> list[str]:
    with _stemming:
        return list(_stemmer.stemWords(words))


def has_cjk(text: str) -> bool:
    return not text.isascii() and re.search(f"[{_CJK}]+", text) is not None


def terms(text: str) -> list[str]:
    """Stems without stop words, identifiers both whole and split, and CJK bigrams; in order, with repeats."""
    return list(chain.from_iterable(map(_recent.__getitem__, text.split())))


def chunk_terms(chunk: str) -> tuple[str, ...]:
    """The terms of text that has no space in it."""
    return _recent[chunk]


def spans(text: str, wanted: Collection[str]) -> Iterator[tuple[int, int]]:
    """Where the words that give any of the `wanted` terms lie in the text."""
    for word in _WORD.finditer(text):
        found = [term for term in terms(word[0]) if term in wanted]
        if found and has_cjk(word[0]):
            for term in found:
                for part in re.finditer(re.escape(term), word[0], re.IGNORECASE):
                    yield word.start() + part.start(), word.start() + part.end()
        elif found:
            yield word.span()


def normalised(text: str) -> str:
    """The form in which two texts count as the same: case, width, spacing and a final stop do not matter."""
    if not text.isascii():
        import unicodedata

        text = unicodedata.normalize("NFKC", text)
    return " ".join(text.casefold().split()).rstrip(".。!")


def file_mark(path: str) -> str:
    """Marks are terms for what a record cites. Their first character keeps them apart from words."""
    return _mark("/", base_name(path))


def symbol_mark(symbol: str) -> str:
    """`Cart.total()` and `total` give one mark."""
    return _mark("@", (_WORD.findall(symbol.partition("(")[0]) or [""])[-1])


def tag_mark(tag: str) -> str:
    return _mark("#", "_".join(terms(tag.lower().replace("_", " "))) or tag)


def _mark(sign: str, name: str) -> str:
    return sign + "_".join(_WORD.findall(name.casefold()))[:LONGEST_TERM]


def _chunk_terms(chunk: str) -> tuple[str, ...]:
    found: list[str] = []
    if not chunk.isascii():
        import unicodedata

        plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", chunk))
        chunk = unicodedata.normalize("NFC", plain)
        for run in re.findall(f"[{_CJK}]+", chunk):
            found += [run[i : i + 2] for i in range(max(len(run) - 1, 1))]
        found = [pair for pair in found if pair not in STOP_WORDS]
        chunk = re.sub(f"[{_CJK}]+", " ", chunk)
    for word in _WORD.findall(chunk):
        if len(word) > LONGEST_TERM:
            continue
        simple = "_" not in word and (word[1:].islower() or word.isupper() or word.isdigit())
        parts = [word] if simple else _identifier_parts(word)
        if len(parts) > 1:
            parts.append("".join(parts))
        found += [stem(p) for p in map(str.casefold, parts) if len(p) > 1 and p not in STOP_WORDS]
    return tuple(found)


def _identifier_parts(word: str) -> list[str]:
    return [part for part in re.split(r"_+|(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", word) if part]


class _Recent(dict[str, tuple[str, ...]]):
    """The terms of short chunks. Unlike with `lru_cache`, a hit needs no test of the length and moves nothing."""

    def __missing__(self, chunk: str) -> tuple[str, ...]:
        found = _chunk_terms(chunk)
        if len(self) >= 1 << 17:
            self.clear()
        if len(chunk) < 64:
            self[chunk] = found
        return found


_recent = _Recent()
