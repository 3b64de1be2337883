"""The differences between two texts that index terms cannot see: signs, operators, the spelling of code, order."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable

from hardwon.text.safe import shorten
from hardwon.text.sameness import words
from hardwon.text.terms import STOP_WORDS, stems

_CJK = "\u3040-\u9fff"
_SIGNS = (
    r"-+*/%=<>!&|^~?$@#\\±×÷¬£¥°¹²³\u2070-\u208e\u20a0-\u20cf\u2190-\u22ff"
    r"\u25a0-\u27bf\u2a00-\u2bff\U0001f300-\U0001faff"
)
_SIGN = re.compile(f"[{_SIGNS}]")
_TOKEN = re.compile(rf"[^\W{_CJK}{_SIGNS}]+|[{_CJK}]|[{_SIGNS}]+|(?<!\S)\.+(?!\S)|[,;]")
#: Hyphens, dashes, emphasis and the marks that end a sentence.
_PUNCTUATION = re.compile(
    r"(?<=[^\W\d])-(?=\w)|(?<=[^\W\d]{2}) --? (?=[^\W\d]{2})|(?<=\w)[!?]+(?!\S)"
    r"|(?<![\w/*])\*\*(?=\w)|(?<=\w)\*\*(?![\w/*])|(?<=\d),(?=\d{3}\b)"
)
_AROUND_A_WORD = re.compile(r"^[(“‘]+|(?<![.(])[”’,;:.)]{1,4}$|(?<=\d),(?=\d{3}\b)")
#: Each opens a phrase that can move within its sentence, and takes its meaning along.
_PHRASE_OPENERS = frozenset(
    "in on at to from for by with without as into via before after when while if unless until during".split()  # noqa: SIM905
)
#: Where these stand says nothing that the other checks miss.
_UNPLACED = frozenset(
    "the an a is are be was were been do does not never always must should can we you it".split()  # noqa: SIM905
)
_PASSIVE = re.compile(
    r"(?i)\b(?:is|are|be|was|were|been) (?:\w+ly |not |never )?(\w+(?:ed|en|lt|nt|un))\b( by\b)?"
)


def notation_differs(ours: str, theirs: str) -> str:
    """The difference in a few words, or "". It takes linear time."""
    a, b = _tokens(ours), _tokens(theirs)
    return _signs_differ(a, b) or _code_differs(ours, theirs) or _order_differs(ours, theirs, a, b)


def against(ours: Collection[str], theirs: Collection[str]) -> str:
    """Both sides in a line, or "" unless each has something."""
    sides = [shorten(", ".join(sorted(side)), 30) for side in (ours, theirs)]
    return " against ".join(sides) if ours and theirs else ""


def _tokens(text: str) -> list[str]:
    """Word stems, signs and commas. Stop words stay."""
    text = " ".join(spelling for spelling, _ in words(text.replace("`", "")))
    text = re.sub(r"[–−](?=\d)", "-", text)
    text = _PUNCTUATION.sub(lambda mark: "" if mark[0] == "," else " ", text)
    found = _TOKEN.findall(text.lower())
    stemmed = zip(found, stems(found), strict=True)
    return [word if word in _UNPLACED or word in _PHRASE_OPENERS else stem for word, stem in stemmed]


def _is_word(token: str) -> bool:
    return not (token[0] in ".,;" or _SIGN.match(token))


def _signs_differ(a: list[str], b: list[str]) -> str:
    """Only signs beside a word that both texts have: a copy may add a remark with signs of its own."""
    shared = {token for token in {*a} & {*b} if _is_word(token)} - _UNPLACED

    def signs(tokens: list[str]) -> Counter[str]:
        placed = zip(["", *tokens], tokens, [*tokens[1:], ""], strict=False)
        return Counter(
            token
            for before, token, after in placed
            if not _is_word(token) and token not in (",", ";") and {before, after} & shared
        )

    ours, theirs = signs(a), signs(b)
    return "" if ours == theirs else against(ours - theirs or ["no sign"], theirs - ours or ["no sign"])


def _code_differs(ours: str, theirs: str) -> str:
    """The same letters and digits, where either text has them as code, in another case or with other marks."""
    (a, a_code), (b, b_code) = _spellings(ours), _spellings(theirs)
    for letters in (letters for letters in a if letters in b):
        own, others = a[letters] - b[letters], b[letters] - a[letters]
        if own and others and (a_code & own.keys() or b_code & others.keys()):
            return against(own, others)
    return ""


def _spellings(text: str) -> tuple[dict[str, Counter[str]], set[str]]:
    """The words by their letters and digits, and those of them that are code."""
    found: defaultdict[str, Counter[str]] = defaultdict(Counter)
    in_code = set()
    for piece, code in words(text):
        for word in piece.strip("`").split():
            word = _AROUND_A_WORD.sub("", word) if code else word.strip("“‘”’(),;:.*!?。")
            if letters := "".join(filter(str.isalnum, word)).lower():
                found[letters][word] += 1
                in_code |= {word} if code else set()
    return found, in_code


def _order_differs(ours: str, theirs: str, a: list[str], b: list[str]) -> str:
    """Whether the words that both texts have play other parts. A whole phrase may move, as "in the database"."""
    passives = [_PASSIVE.search(text) for text in (ours, theirs)]
    if any(passives) and not all(passives):
        passive = next(filter(None, passives))
        verb = stems([passive[1].lower()])[0]
        if passive[2] and verb in a and verb in b:
            return "one is in the passive"
        # "Never edit the table" is "The table is never edited", so the verb is left out.
        a, b = ([token for token in tokens if token != verb] for tokens in (a, b))
    ours_counted, theirs_counted = Counter(a), Counter(b)
    shared = (ours_counted.keys() & theirs_counted.keys()) - {",", ";"}
    # A single letter is a name, unless it is an article that only one text has.
    shared -= _UNPLACED - ({"a"} if "b" in shared else set())
    uneven = {token for token in shared if ours_counted[token] != theirs_counted[token]}
    shared -= uneven & STOP_WORDS
    a, b = _once(a, uneven), _once(b, uneven)
    if [token for token in a if token in shared] == [token for token in b if token in shared]:
        return ""
    return "" if _phrases(a, shared) == _phrases(b, shared) else "the same words in another order"


def _once(tokens: Iterable[str], repeated: set[str]) -> list[str]:
    """The tokens, with only the first of each in `repeated`."""
    seen: set[str] = set()
    kept = []
    for token in tokens:
        if token not in seen:
            kept.append(token)
        if token in repeated:
            seen.add(token)
    return kept


def _phrases(tokens: list[str], shared: Collection[str]) -> dict[str, list[str]]:
    """The shared words, in order, by the word that opens their phrase."""
    phrases: defaultdict[str, list[str]] = defaultdict(list)
    opener = ""
    for token in tokens:
        if token in _PHRASE_OPENERS or token in (",", ";"):
            opener = token.strip(",;")
        elif token in shared:
            phrases[opener].append(token)
    return phrases
