"""Turns text into the terms that the word indexes hold."""

import re
import threading
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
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
#: The letters and signs of Thai, Lao, Burmese and Khmer, which also put no space between words.
_SOUTHEAST_ASIAN = "\u0e01-\u0e3a\u0e40-\u0e4e\u0e81-\u0ece\u1000-\u103f\u1050-\u108f\u1780-\u17d3"
#: In those, a letter with the vowels written before or after it and its signs. No word ends inside one.
_CLUSTER = r"[\u0e40-\u0e44\u0ec0-\u0ec4]?.(?:[\u1039\u17d2].|[\W\u0e30-\u0e33\u0e45\u0eb0-\u0eb3])*"
#: What writers may as well leave out: accents, Hebrew and Arabic vowel points, and joiners.
_OPTIONAL = (
    "[\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7\u0640\u064b-\u065f\u0670\u200c\u200d]"
)
_WORD = re.compile(r"\w+")
_NO_SIGNS = b"abcdefghijklmnopqrstuvwxyz0123456789 "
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
    """Stems without stop words, identifiers both whole and split, and bigrams where a script has no spaces.

    They come in order, with repeats.
    """
    return list(chain.from_iterable(map(_recent.__getitem__, text.split())))


def chunk_terms(chunk: str) -> tuple[str, ...]:
    """The terms of text that has no space in it."""
    return _recent[chunk]


def spans(text: str, wanted: Collection[str]) -> Iterator[tuple[int, int]]:
    """Where the words that give any of the `wanted` terms lie in the text, and any `literal_mark`'s text."""
    for start, end in _word_spans(text):
        word = text[start:end]
        found = [term for term in terms(word) if term in wanted]
        if found and not word.isascii() and re.search(f"[{_CJK}{_SOUTHEAST_ASIAN}]", word):
            for term in found:
                for part in re.finditer(re.escape(term), word, re.IGNORECASE):
                    yield start + part.start(), start + part.end()
        elif found:
            yield start, end
    for literal in [term[1:] for term in wanted if term.startswith('"')]:
        pattern = r"\s+".join(map(re.escape, literal.split()))
        whole = list(re.finditer(rf"(?<!\w){pattern}(?!\w)", text, re.IGNORECASE))
        yield from (match.span() for match in whole or re.finditer(pattern, text, re.IGNORECASE))


def literal_form(text: str) -> str:
    """The text as literal search compares it: folded, with a space at each end and on both sides of each sign.

    One text is a part of another if its form, stripped, is a part of the other's. If it is so with the outer
    spaces too, it begins and ends where words do. Each CJK character counts as a word.
    """
    folded = _folded(text)
    if not folded.isascii():
        return f" {re.sub('[^a-z0-9 ]', lambda match: _set_apart(match[0]), folded)} "
    for sign in set(folded.encode().translate(None, _NO_SIGNS).decode()):
        folded = folded.replace(sign, _set_apart(sign))
    return f" {folded} "


def normalised(text: str) -> str:
    """The form in which two texts count as the same: case, width, spacing and a final stop do not matter."""
    return _folded(text).rstrip(".。!")


def file_mark(path: str) -> str:
    """Marks are terms for what a record cites. Their first character keeps them apart from words."""
    return _mark("/", base_name(path))


def symbol_mark(symbol: str) -> str:
    """`Cart.total()` and `total` give one mark."""
    return _mark("@", (_words(symbol.partition("(")[0]) or [""])[-1])


def tag_mark(tag: str) -> str:
    return _mark("#", "_".join(terms(tag.lower().replace("_", " "))) or tag)


def literal_mark(text: str) -> str:
    """Stands among a search's terms for the text as it was typed, so that `spans` finds it. No index holds it."""
    return f'"{text}'


def _folded(text: str) -> str:
    """Without differences of case and width, and with single spaces."""
    if not text.isascii():
        import unicodedata

        text = unicodedata.normalize("NFKC", text)
    text = text.casefold().replace("\n", " ")
    # Most texts need no splitting. Of all white space, only the space is printable.
    return text.strip() if text.isprintable() and "  " not in text else " ".join(text.split())


def _mark(sign: str, name: str) -> str:
    return sign + "_".join(_words(name.casefold()))[:LONGEST_TERM]


def _words(text: str) -> list[str]:
    return _WORD.findall(text) if text.isascii() else [text[start:end] for start, end in _word_spans(text)]


def _word_spans(text: str) -> Iterator[tuple[int, int]]:
    if not text.isascii():  # To `re`, a vowel sign ends a word, so a letter takes its place.
        text = re.sub(r"[^\w\0-\x7f]", lambda match: "a" if _combines(match[0]) else " ", text)
    return (word.span() for word in _WORD.finditer(text))


def _combines(character: str) -> bool:
    """Whether it is a combining mark that spells a word, unlike those that style an emoji or a symbol."""
    import unicodedata

    styles = (
        "\u20d0" <= character <= "\u20ff" or "\ufe00" <= character <= "\ufe2f" or character >= "\U000e0000"
    )
    return not styles and unicodedata.category(character)[0] == "M"


@lru_cache(maxsize=1 << 14)
def _set_apart(character: str) -> str:
    if not character.isascii() and not has_cjk(character) and (character.isalnum() or _combines(character)):
        return character
    plain = {"‘": "'", "’": "'", "“": '"', "”": '"', "\0": "\ufffd"}  # SQLite's text ends at a NUL.
    return f" {plain.get(character, character)} "


def _bigrams(units: Sequence[str]) -> list[str]:
    return ["".join(units[at : at + 2]) for at in range(max(len(units) - 1, 1))]


def _chunk_terms(chunk: str) -> tuple[str, ...]:
    if chunk.isascii() and chunk.isalpha() and chunk.islower():  # Most are.
        return (stem(chunk),) if 1 < len(chunk) <= LONGEST_TERM and chunk not in STOP_WORDS else ()
    found: list[str] = []
    if not chunk.isascii():
        import unicodedata

        plain = re.sub(_OPTIONAL, "", unicodedata.normalize("NFKD", chunk))
        chunk = unicodedata.normalize("NFC", plain)
        for run in re.findall(f"[{_CJK}]+", chunk):
            found += _bigrams(run)
        found = [pair for pair in found if pair not in STOP_WORDS]
        chunk = re.sub(f"[{_CJK}]+", " ", chunk)
        if any("\u0e01" <= character <= "\u17d3" for character in chunk):
            # The vowel "am" is typed as one character, which NFKD splits and NFC does not join again.
            chunk = chunk.replace("\u0e4d\u0e32", "\u0e33").replace("\u0ecd\u0eb2", "\u0eb3")
            for run in re.findall(f"[{_SOUTHEAST_ASIAN}]+", chunk):
                found += _bigrams(re.findall(_CLUSTER, run))
            chunk = re.sub(f"[{_SOUTHEAST_ASIAN}]+", " ", chunk)
    for word in _words(chunk):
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
