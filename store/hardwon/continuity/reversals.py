"""Whether one rule goes against another, by comparing what each asks for and what each forbids."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from hardwon.text.patterns import any_case, one_of, words
from hardwon.text.terms import terms

Reversal = Literal["", "possible", "certain"]

_FRAME = any_case(
    words(
        "from now on, (?:going|moving) forward, in (?:the )?future, as a rule, rules?, always, ever, again"
    ),
    words(
        "in this (?:repo(?:sitory)?|project|codebase), anymore, only, must, should, instead(?! of), directly"
    ),
    one_of("[从從][现現]在(?:起|开始), 以[后後], 今[后後], 永[远遠], 一律, 统一, 必须, 都, 再, [请請]"),
)
_NEGATION = any_case(
    words("never, not, don'?t, no(?: more| longer)?, avoid, stop, instead of, rather than"),
    one_of("不要, 不[许許准準用], 禁止, 严禁, [别別]"),
)
#: These verbs say nothing that the choice after them does not.
_CHOOSING = any_case(words("use, using, prefer, switch to, stick (?:to|with), go with"), "[改使]?用")
#: Nor do these say what a rule is about.
_LIGHT_VERBS = words(
    "add, write, make, put, create, include, leave, keep, run, do, change, edit, touch, code, files?"
)
_CIRCUMSTANCE = words("before, after, when(?:ever)?, in, on, to, for, from") + "[^,;]*"
_REASON = r"(?i),? (?:because|since) .*|[,;.] (?:it|they|that)\b.*|因为.*"
#: To choose one of a group is to give up the others.
_ALTERNATIVES = (
    "npm yarn pnpm bun",
    "pip uv poetry pipenv conda pdm",
    "tabs spaces",
    "single double",
    "rebase merge squash",
    "pytest unittest",
    "jest vitest mocha",
    "english chinese german french spanish japanese 中文 英文",
    "british american",
)


class _Demand(NamedTuple):
    wanted: frozenset[str]
    forbidden: frozenset[str]
    #: Whether it picks one thing among others: "use pnpm".
    chooses: bool
    #: What it is about, without where and when: "comments" in "never write comments in tests".
    topic: frozenset[str]


def reversal(rule: str, earlier: str) -> Reversal:
    """`certain` if nothing is left of the earlier rule. `possible` if a person should compare the two."""
    new, old = _demand(rule), _demand(earlier)
    if new[:2] == old[:2]:
        return ""
    added, dropped = new.wanted - old.wanted, old.wanted - new.wanted
    rivals = any(added & group and dropped & group for group in _groups())
    if (
        (old.wanted and old.wanted == new.forbidden)
        or (old.forbidden and old.forbidden == new.wanted and not old.wanted)
        or (rivals and len(added) == len(dropped) == 1)
    ):
        return "certain"
    # The same words around another name or number: "keep lines under 80", "keep lines under 120".
    shared = len(new.wanted & old.wanted)
    swapped = len(added) == len(dropped) == 1 and (shared >= 2 or (new.chooses and old.chooses))
    crossed = _overlap(new.wanted, old.forbidden) or _overlap(new.forbidden, old.wanted)
    disputed = (new.wanted & old.forbidden) | (new.forbidden & old.wanted)
    return "possible" if rivals or swapped or crossed or disputed & new.topic & old.topic else ""


def is_written_in(rule: str, text: str) -> bool:
    """Whether a line of the text asks for what the rule asks for, in much the same words."""
    demand = _demand(rule)
    return any(
        all(
            len(ours & theirs) >= 0.6 * len(ours)
            for ours, theirs in zip(demand[:2], _demand(line)[:2], strict=True)
        )
        for line in text.splitlines()
        if demand.wanted | demand.forbidden
    )


def _overlap(one: frozenset[str], other: frozenset[str]) -> bool:
    """Whether most of the shorter is in the longer."""
    return len(one & other) > 0.6 * min(len(one), len(other))


@lru_cache(maxsize=4096)
def _demand(rule: str) -> _Demand:
    text = re.sub(_FRAME, " ", re.sub(_REASON, "", rule.lower().replace("’", "'")))
    wanted: set[str] = set()
    forbidden: set[str] = set()
    for clause in re.split(r"[;，；]|, (?=use|prefer|but)", text):
        asked, *denied = re.split(_NEGATION, clause)
        wanted.update(_terms(asked))
        forbidden.update(_terms(" ".join(denied)))
    topic = frozenset(terms(re.sub(_LIGHT_VERBS, " ", re.sub(_CIRCUMSTANCE, " ", text))))
    return _Demand(frozenset(wanted), frozenset(forbidden - wanted), bool(re.search(_CHOOSING, text)), topic)


def _terms(text: str) -> list[str]:
    """The index leaves out single digits and these small words, on which a rule may turn."""
    return terms(re.sub(_CHOOSING, " ", text)) + re.findall(r"\b(?:\d|before|after)\b", text)


@lru_cache(maxsize=1)
def _groups() -> list[frozenset[str]]:
    return [frozenset(terms(group)) for group in _ALTERNATIVES]
