"""What a summary's wording says of a passage: whether it is a statement, and of which kind."""

import re
from typing import NamedTuple

from hardwon.continuity.patterns import any_case, one_of, words
from hardwon.text.safe import FENCE
from hardwon.text.terms import has_cjk


class Section(NamedTuple):
    """The kind and weight of a statement that gives no cue of its own."""

    kind: str
    weight: int


# The first match wins. None is a section that only quotes the conversation.
_SECTIONS = [
    (any_case(r"user messages|用户消息"), None),
    (any_case(r"error|pitfall|gotcha|failed|known issue|blocker|错误|踩坑"), Section("pitfall", 3)),
    (any_case(r"primary request|intent|\bgoals?\b|objective|目标"), Section("task", 3)),
    (any_case(r"pending|current work|next|remain|to-?do|待办|下一步"), Section("task", 2)),
    (any_case(r"question|待确认"), Section("question", 2)),
    (any_case(r"context|critical|constraint|preference|important|约束|关键"), Section("fact", 4)),
    (any_case(r"progress|completed|status|summary|进展"), Section("fact", 2)),
    (any_case(r"decision|决定|决策"), Section("decision", 3)),
    (any_case(r"concept|files|problem solving|reference|文件"), Section("fact", 2)),
]
_ORDER = any_case(
    # Not "never fires" or "always failed", which report.
    r"(?:^|[:;.\"“—]\s*)(?:never|always|do not|don't)\s+(?!\w+[^s]s\b|\w+[^e]ed\b|been\b|the\b)\w",
    r"^(?:hard )?(?:constraint|rule)s?:",
    r"\buser (?:said|asked|insists?|insisted|requires?) (?:that we |us )?(?:to )?(?:never|always|not to)\b",
    one_of("严禁, 禁止, 不得, 永远不要, 绝不"),
)
_KINDS = {
    "constraint": any_case(
        words(r"must(?! have (?:been|\w+ed)), shall, (?:is|are) (?:forbidden|prohibited|not allowed)"), "必须"
    ),
    "preference": any_case(words("prefer(?:s|red|ence)?, would rather"), "偏好|更喜欢"),
    "question": any_case(words("open questions?, unclear, undecided, tbd"), "[?？]$|待定"),
    "decision": any_case(words("decided, decision, chose, chosen, agreed, opted, settled on"), "决定|选用"),
    "pitfall": any_case(
        words("fails, failed, broke, breaks, crashe[sd], hangs, hung, deadlocks?, flaky"),
        words("(?:did|does) ?n[o']t (?:work|help)"),
        "失败|报错|崩溃",
    ),
}
_FILLER = any_case(
    r"[(\[_*]*"
    + one_of(
        r"""none\b(?! of| is| means), n/a\b, nothing (?:yet|pending|else|of note), 暂无, 无\W*$,
        (?:there (?:is|are|were|was) )?no (?:\w+ )?(?:\w+ )?(?:errors?|tasks?|jobs?|steps?|issues?|blockers?)\b"""
    )
    + "[^`]{0,60}$"
)
_NARRATION = any_case(
    words("let me, let's, i'll, i'm, i'd, i (?:will|am|need|should|was|have been|can now), now, looking at"),
    words("here(?:'s| is| are), below is, in summary, to summari[sz]e, the assistant"),
    words(
        "(?:this|the) (?:conversation|summary|checkpoint|session (?:is|was|began|started)|context (?:was|has))"
    ),
    words("(?:immediately )?(?:before|prior to) this summary, please continue, continue (?:the|from|with)"),
    words("(?:the )?user (?:then )?(?:thanked|greeted|said (?:ok|thanks))"),
    r"(?:ok(?:ay)?|sure|great|alright|done)[,.!]",
    one_of("让我, 好的, 以下是, 接下来我"),
)
_OURS = any_case(r"\[\w{10}\] [\w ]+ · ", FENCE, "recalled from project memory")
_CONCRETE = any_case(
    r"`|\d|\w[./_]\w|(?-i:[a-z][A-Z])",
    words("because, so that, instead of, caused by, only, needs?, requires?, uses?"),
    "因为|需要",
)


def section(heading: str) -> Section | None:
    return next((found for cue, found in _SECTIONS if cue.search(heading)), Section("fact", 2))


def names_section(label: str) -> bool:
    return len(label) <= 70 and any(cue.search(label) for cue, _ in _SECTIONS)


def is_filler(text: str) -> bool:
    """A placeholder, or a lead-in to code that is not kept."""
    return text.endswith((":", "：")) or bool(_FILLER.match(text))


def is_statement(text: str, *, listed: bool) -> bool:
    """Prose is mostly narration, so a sentence outside a list also needs a cue or a concrete detail."""
    long_enough = len(text) >= 8 if has_cjk(text) else len(text.split()) >= (3 if _ORDER.search(text) else 4)
    if not long_enough or is_filler(text) or _NARRATION.match(text) or _OURS.search(text):
        return False
    return listed or kind(text, "") != "" or bool(_CONCRETE.search(text))


def kind(text: str, default: str) -> str:
    """An error's wording ("must be a string") and a task's are not rules, unless they are put as an order."""
    plain = re.sub(r"`[^`]*`", "code", text)
    if _ORDER.search(plain):
        return "constraint"
    if default == "pitfall":
        return default
    cued = (name for name, cue in _KINDS.items() if cue.search(plain))
    return next((name for name in cued if default != "task" or name != "pitfall"), default)
