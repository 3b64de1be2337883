"""Whether two near copies say different things: another number, name, notation or outcome, or the opposite.

In doubt they disagree. That costs a person a look, whereas a duplicate may be merged away unread.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise, product, takewhile
from operator import eq

from hardwon.curation.notation import against, notation_differs
from hardwon.model.fields import FIELDS
from hardwon.model.record import Record
from hardwon.text.safe import shorten
from hardwon.text.terms import has_cjk, stems, terms

#: Names and negations are compared over this many characters, from where two texts first differ.
_CLAIM_CHARS = 2000
_CONTEXT_CHARS = 200
_MOST_ENTRIES = 25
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
    before/after enable/disable true/false on/off allow/deny allow/forbid allow/block include/exclude
    required/optional increase/decrease raise/lower first/last min/max minimum/maximum above/below more/less
    accept/reject pass/fail work/fail succeed/fail add/remove keep/delete start/stop sync/async public/private
    read/write ascending/descending always/sometimes inside/outside open/close show/hide online/offline
    and/or if/unless from/to least/most over/under up/down in/out all/some all/any must/may until/since
    plus/minus add/subtract multiply/divide positive/negative greater/less more/fewer higher/lower larger/smaller
    longer/shorter faster/slower newer/older newest/oldest earlier/later ahead/behind left/right upper/lower
    uppercase/lowercase inclusive/exclusive import/export push/pull upload/download encode/decode input/output
    之前/之后 开启/关闭 启用/禁用 大于/小于 增加/减少 至少/至多 成功/失败
"""
_NEGATING_PREFIXES = ("un", "in", "im", "dis", "non", "de", "a")
_OPPOSITE_PAIRS = [stems(pair.split("/")) for pair in _OPPOSITES.split()]
#: What follows one of these is a thing, not a way of putting it.
_BEFORE_A_NAME = re.compile(
    r"the|an?|our|us(e[sd]?|ing)|prefers?|runs?|with|via|[io]n|to|from|by|for|at|as|is|are|be|every|\d+"
)
_UNITS = {"s": "second", "sec": "second", "ms": "millisecond", "min": "minut", "h": "hour", "hr": "hour"}
_MEASURES = {*_UNITS.values(), "day", "week", "month", "year", "kb", "mb", "gb", "tb"}


def disagreement(one: Record, other: Record) -> str:
    """The difference in a few words, `one`'s side first, or "" if they agree."""
    return next(filter(None, _differences(one, other)), "")


def _differences(one: Record, other: Record) -> Iterator[str]:
    yield _claims_differ(one.title, other.title)
    for field in FIELDS:
        if not field.identifies or field.search == "title":
            continue
        ours, theirs = (field.texts(getattr(record, field.name)) for record in (one, other))
        own, others = _unshared(ours, theirs)
        if field.claim:
            yield _claims_differ("\n".join(own), "\n".join(others))
            yield "the same entries in another order" if ours != theirs and not (own or others) else ""
        else:  # The numbers and names in a symptom or a proof differ from one sighting to the next.
            for a, b in _counterparts(own, others):
                yield notation_differs(a, b) or _negation_differs(a[:_CLAIM_CHARS], b[:_CLAIM_CHARS])
    causes = set(terms(one.root_cause)), set(terms(other.root_cause))
    if all(causes) and len(causes[0] & causes[1]) * 4 < min(map(len, causes)):
        yield "they name different causes"
    verdicts = _verdicts(one), _verdicts(other)
    unsettled = [[text for text in a if a[text] != b.get(text)] for a, b in (verdicts, verdicts[::-1])]
    for a, b in _counterparts(*unsettled):
        if verdicts[0][a] != verdicts[1][b]:
            yield f"“{shorten(a, 40)}”: {against(verdicts[0][a], verdicts[1][b])}"


def _verdicts(record: Record) -> dict[str, set[str]]:
    """How each attempt and hypothesis turned out."""
    judged = [(attempt.action, attempt.outcome or "no outcome") for attempt in record.attempts]
    judged += [(guess.statement, guess.status or "open") for guess in record.hypotheses]
    judged += [(action, "failed") for action in record.failed_attempts]
    judged += [(change, "succeeded") for change in record.changes]
    verdicts: dict[str, set[str]] = {}
    for text, verdict in judged:
        verdicts.setdefault(text, set()).add(verdict)
    return verdicts


def _unshared(ours: Sequence[str], theirs: Sequence[str]) -> tuple[list[str], list[str]]:
    shared = {*ours} & {*theirs} | {""}
    return [text for text in ours if text not in shared], [text for text in theirs if text not in shared]


def _counterparts(ours: Sequence[str], theirs: Sequence[str]) -> Iterator[tuple[str, str]]:
    """The pairs of entries that have most of their words in common."""
    sides = (
        [(text, set(re.findall(r"[^\W\d]+", text.lower()))) for text in texts[:_MOST_ENTRIES]]
        for texts in (ours, theirs)
    )
    for (a, a_words), (b, b_words) in product(*sides):
        if 3 * len(a_words & b_words) >= len(a_words) + len(b_words):
            yield a, b


def _claims_differ(ours: str, theirs: str) -> str:
    if not ours or not theirs or ours == theirs:
        return ""
    start = 0
    if max(len(ours), len(theirs)) > _CLAIM_CHARS:
        alike = sum(takewhile(bool, map(eq, ours, theirs)))
        start = max(alike - _CONTEXT_CHARS, 0)
    a, b = (text[start : start + _CLAIM_CHARS] for text in (ours, theirs))
    found = _numbers_differ(a, b) or _names_differ(a, b) or _negation_differs(a, b)
    if not found and not _same_ending(ours, theirs, start + _CLAIM_CHARS):
        found = "long texts that differ in several places"
    return found or notation_differs(ours, theirs)


def _same_ending(ours: str, theirs: str, read: int) -> bool:
    """Whether all that follows the first `read` characters of either text is the end of both."""
    rest = max(len(ours), len(theirs)) - read
    return rest <= 0 or ours[-rest:] == theirs[-rest:]


def _numbers_differ(ours: str, theirs: str) -> str:
    (a, a_units), (b, b_units) = _numbers(ours), _numbers(theirs)
    if set(a) == set(b) and a != b and terms(_NUMBER.sub("", ours)) == terms(_NUMBER.sub("", theirs)):
        return against([" then ".join(a)], [" then ".join(b)])
    return against({*a} - {*b}, {*b} - {*a}) or against(a_units - b_units, b_units - a_units)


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
    return "" if lone and _is_typo(*only_a, *only_b) else against(names_a, names_b)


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
    labels = re.findall(r"\b(?:from|[io]n|into|via) (?=\w+ ([\w-]+))", text)
    return word in labels and not word.endswith(("s", "ed", "ing", "ly"))


def _is_typo(one: str, other: str) -> bool:
    from rapidfuzz.distance import OSA  # Slow to import, and most writes have no near copy.

    return one.isalpha() and other.isalpha() and len(one) > 4 and OSA.distance(one, other) == 1


def _negation_differs(ours: str, theirs: str) -> str:
    ours, theirs = ours.lower(), theirs.lower()
    denied_a, denied_b = _NEGATED.findall(ours), _NEGATED.findall(theirs)
    if bool(denied_a) == bool(denied_b) and (opposites := _opposites(ours, theirs)):
        return opposites
    scope_a, scope_b = set(terms(" ".join(denied_a))), set(terms(" ".join(denied_b)))
    # Each denies something that the other affirms. With no denial of its own, a side has nothing to prove.
    sides = ((denied_a, scope_a - scope_b, theirs), (denied_b, scope_b - scope_a, ours))
    contradicted = [
        len(scope.intersection(terms(text))) * 2 > len(scope) or not (scope or (denied_a and denied_b))
        for denied, scope, text in sides
        if denied
    ]
    return "one denies what the other says" if contradicted and all(contradicted) else ""


def _opposites(ours: str, theirs: str) -> str:
    """A word that one text has more often, where the other has its opposite more often."""
    found = [re.findall(r"[a-z]+", text) for text in (ours, theirs)]
    a, b = (Counter(stems(words)) for words in found)
    spelling = {stem: word for words in found for stem, word in zip(stems(words), words, strict=True)}

    def surplus(stem: str) -> int:
        return a.get(stem, 0) - b.get(stem, 0) if stem.isascii() else ours.count(stem) - theirs.count(stem)

    uneven = [stem for stem in spelling if len(stem) > 3 and a[stem] != b[stem]]
    prefixed = [[stem, prefix + stem] for stem in uneven for prefix in _NEGATING_PREFIXES]
    for pair in (*_OPPOSITE_PAIRS, *prefixed):
        if surplus(pair[0]) * surplus(pair[1]) < 0:
            mine, other = pair if surplus(pair[0]) > 0 else pair[::-1]
            return against([spelling.get(mine, mine)], [spelling.get(other, other)])
    return ""
