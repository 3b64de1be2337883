"""Whether two near copies say different things: another number, another name, or the opposite.

In doubt they disagree. That costs a person a look, whereas a duplicate may be merged away unread.
"""

import re
from collections.abc import Collection, Iterator
from itertools import pairwise

from rapidfuzz.distance import OSA

from hardwon.model.record import Record
from hardwon.text.safe import shorten
from hardwon.text.terms import has_cjk, terms

_CLAIM_CHARS = 2000
_WORD = re.compile(r"-{0,2}[^\W\u3040-\u9fff](?:[^\W\u3040-\u9fff]|[./-](?=\w)|[+#])*")
_NUMBER = re.compile(
    r"(?<![A-Za-z\d_])v?(\d+(?:[.:]\d+)*)|([零一二两三四五六七八九十百千]+)(?=[次秒天条倍位])"
)
_NEGATED = re.compile(
    r"(?:(?<![\w-])(?:not|no|never|cannot|without|avoids?|neither|dont|instead of|rather than)(?![\w-])"
    r"|n['’]t\b|不|没|勿|禁止|无法|(?<![分区特类级识性个])别|ない|ません)([^,;.:\n，；。]*)"
)
_COUNTS = "zero one two three four five six seven eight nine ten eleven twelve"
_SPELLED = {word: str(n) for n, word in enumerate(_COUNTS.split())} | {"once": "1", "twice": "2"}
_OPPOSITES = """
    before/after enable/disable enabled/disabled enables/disables true/false on/off allowed/forbidden
    allow/deny allow/forbid include/exclude includes/excludes required/optional increase/decrease
    raise/lower first/last min/max minimum/maximum above/below more/less accepts/rejects passes/fails
    works/fails add/remove keep/delete start/stop sync/async synchronous/asynchronous safe/unsafe
    public/private read/write ascending/descending always/sometimes inside/outside 之前/之后 开启/关闭 启用/禁用
"""
_OPPOSITE_PAIRS = [pair.split("/") for pair in _OPPOSITES.split()]
#: What follows one of these is a thing, not a way of putting it.
_BEFORE_A_NAME = re.compile(
    r"the|an?|our|us(e[sd]?|ing)|prefers?|runs?|with|via|[io]n|to|from|by|for|at|as|is|are|be|every|\d+"
)
_UNITS = {"s": "second", "sec": "second", "ms": "millisecond", "min": "minut", "h": "hour", "hr": "hour"}
_MEASURES = {*_UNITS.values(), "day", "week", "month", "year", "kb", "mb", "gb", "tb"}


def disagreement(one: Record, other: Record) -> str:
    """The difference in a few words, `one`'s side first, or "" if they agree."""
    claims = zip(_claims(one), _claims(other), strict=True)
    for ours, theirs in ((a[:_CLAIM_CHARS], b[:_CLAIM_CHARS]) for a, b in claims if a and b and a != b):
        for find in (_numbers_differ, _names_differ, _negation_differs):
            if difference := find(ours, theirs):
                return difference
    causes = set(terms(one.root_cause)), set(terms(other.root_cause))
    if all(causes) and len(causes[0] & causes[1]) * 4 < min(map(len, causes)):
        return "they name different causes"
    outcomes = {attempt.action.casefold(): attempt.outcome for attempt in one.attempts}
    for attempt in other.attempts:
        if {outcomes.get(attempt.action.casefold()), attempt.outcome} == {"failed", "succeeded"}:
            return f"“{shorten(attempt.action, 40)}” failed in one and succeeded in the other"
    return ""


def _claims(record: Record) -> tuple[str, ...]:
    """Symptoms and proofs are left out: their numbers and names differ from one sighting to the next."""
    return record.title, record.root_cause, "\n".join(record.constraints)


def _against(ours: Collection[str], theirs: Collection[str]) -> str:
    sides = [shorten(", ".join(sorted(side)), 30) for side in (ours, theirs)]
    return " against ".join(sides) if ours and theirs else ""


def _numbers_differ(ours: str, theirs: str) -> str:
    (a, a_units), (b, b_units) = _numbers(ours), _numbers(theirs)
    if set(a) == set(b) and a != b and terms(_NUMBER.sub("", ours)) == terms(_NUMBER.sub("", theirs)):
        return _against([" then ".join(a)], [" then ".join(b)])
    return _against({*a} - {*b}, {*b} - {*a}) or _against(a_units - b_units, b_units - a_units)


def _numbers(text: str) -> tuple[list[str], set[str]]:
    """The numbers in order, and those that have a unit, with it."""
    text = re.sub(r"[a-z]+", lambda word: _SPELLED.get(word[0], word[0]), text.lower())
    text = re.sub(r"(?<=\d)[,_](?=\d{3}\b)", "", text)
    measured = set()
    for number, word in re.findall(r"(\d[\d.]*)[ -]?([a-z]+)", text):
        stem = (terms(word) or [word])[0]
        if (unit := _UNITS.get(stem, stem)) in _MEASURES:
            measured.add(f"{number} {unit.replace('minut', 'minute')}")
    return [digits or spelled for digits, spelled in _NUMBER.findall(text)], measured


def _names_differ(ours: str, theirs: str) -> str:
    a, b = _WORD.findall(ours), _WORD.findall(theirs)
    only_a, only_b = _lacking(a, b), _lacking(b, a)
    # Where a single word is all that differs, its place is enough to make it a name.
    lone = len(only_a) == len(only_b) == 1
    names_a = {*_names(ours, a, only_a, by_place=lone)}
    names_b = {*_names(theirs, b, only_b, by_place=lone)}
    return "" if lone and _is_typo(*only_a, *only_b) else _against(names_a, names_b)


def _lacking(words: list[str], others: list[str]) -> set[str]:
    """The words that say something that the others do not."""
    known = set(terms(" ".join(others)))
    plain = {word for word in words if not word[0].isdigit() and word.lower() not in _SPELLED}
    return {word for word in plain.difference(others) if len(word) == 1 and word not in "aAIst"} | {
        word for word in plain if not known.issuperset(terms(word)) and not _NEGATED.match(word.lower())
    }


def _names(text: str, words: list[str], among: set[str], *, by_place: bool) -> Iterator[str]:
    for before, word in pairwise(["", *words]):
        if word in among and (
            not re.fullmatch(r"[^\W\d_][a-z]*(-[a-z]+)*", word)
            or (before and word[0].isupper() and f"{before} {word}" in text)
            or f"`{word}`" in text
            or has_cjk(text)
            or (by_place and (_BEFORE_A_NAME.fullmatch(before.lower()) or _is_subject(word, words)))
            or (by_place and _is_label(word, text))
        ):
            yield word


def _is_subject(word: str, words: list[str]) -> bool:
    return word == words[0] and len(words) > 1 and words[1].endswith("s") and words[1] != "this"


def _is_label(word: str, text: str) -> bool:
    """As in "on branch main". A verb or an adverb could stand there too, and shows in its ending."""
    placed = re.search(rf"\b(?:from|[io]n|into|via) \w+ {re.escape(word)}\b", text)
    return bool(placed) and not word.endswith(("s", "ed", "ing", "ly"))


def _is_typo(one: str, other: str) -> bool:
    return one.isalpha() and other.isalpha() and len(one) > 4 and OSA.distance(one, other) == 1


def _negation_differs(ours: str, theirs: str) -> str:
    ours, theirs = ours.lower(), theirs.lower()
    words_a, words_b = set(re.findall(r"\w+", ours)), set(re.findall(r"\w+", theirs))

    def only_in(word: str, first: bool) -> bool:
        found = (word in words_a, word in words_b) if word.isascii() else (word in ours, word in theirs)
        return found == (first, not first)

    denied_a, denied_b = _NEGATED.findall(ours), _NEGATED.findall(theirs)
    for pair in _OPPOSITE_PAIRS if bool(denied_a) == bool(denied_b) else ():
        for a, b in (pair, pair[::-1]):
            if only_in(a, True) and only_in(b, False):
                return _against([a], [b])
    scope_a, scope_b = set(terms(" ".join(denied_a))), set(terms(" ".join(denied_b)))
    # Each denies something that the other affirms. With no denial of its own, a side has nothing to prove.
    sides = ((denied_a, scope_a - scope_b, theirs), (denied_b, scope_b - scope_a, ours))
    contradicted = [
        len(scope.intersection(terms(text))) * 2 > len(scope) or not (scope or (denied_a and denied_b))
        for denied, scope, text in sides
        if denied
    ]
    return "one denies what the other says" if contradicted and all(contradicted) else ""
