"""What a summary's wording says of a passage: whether it is a statement, and of which kind."""

import re
from typing import NamedTuple

from hardwon.text.terms import has_cjk


class Section(NamedTuple):
    """The kind and weight of a statement that gives no cue of its own."""

    kind: str
    weight: int


def _any_case(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


# The first match wins. None is a section that only quotes the conversation.
_SECTIONS = [
    (_any_case(r"user messages|用户消息"), None),
    (_any_case(r"error|pitfall|gotcha|failed|known issue|blocker|错误|踩坑"), Section("pitfall", 3)),
    (_any_case(r"primary request|intent|\bgoals?\b|objective|目标"), Section("task", 3)),
    (_any_case(r"pending|current work|next|remain|to-?do|待办|下一步"), Section("task", 2)),
    (_any_case(r"question|待确认"), Section("question", 2)),
    (_any_case(r"context|critical|constraint|preference|important|约束|关键"), Section("fact", 4)),
    (_any_case(r"progress|completed|status|summary|进展"), Section("fact", 2)),
    (_any_case(r"decision|决定|决策"), Section("decision", 3)),
    (_any_case(r"concept|files|problem solving|reference|文件"), Section("fact", 2)),
]
_CLAUSE = r"(?:^|[:;.\"“—]\s*)"
_ORDER = _any_case(
    rf"{_CLAUSE}(?:never|always|do not|don't)\s+(?!\w+[^es]s\b|\w+[^e]ed\b|been\b|the\b)\w|^(?:hard )?(?:constraint|rule)s?:"
    r"|\buser (?:said|asked|insists?|insisted|requires?) (?:that we |us )?(?:to )?(?:never|always|not to)\b"
    r"|严禁|禁止|不得|永远不要|绝不"
)
_KINDS = [
    ("constraint", _any_case(r"\b(?:must|shall)\b(?! have (?:been|\w+ed))|\b(?:is|are) (?:forbidden|prohibited|not allowed)|必须")),
    ("preference", _any_case(r"\bprefer(?:s|red|ence)?\b|would rather|偏好|更喜欢")),
    ("question", _any_case(r"open question|\b(?:unclear|undecided|tbd)\b|\?$|？$|待定")),
    ("decision", _any_case(r"\b(?:decided|decision|chose|chosen|agreed|opted|settled on)\b|决定|选用")),
    ("pitfall", _any_case(
        r"\b(?:fail(?:s|ed)|broke|breaks|crash(?:es|ed)|hangs|hung|deadlocks?|regression|flaky)\b"
        r"|\b(?:did|does) ?n[o']t (?:work|help)|失败|报错|崩溃"
    )),
]  # fmt: skip
_FILLER = _any_case(
    r"^[(\[_*]*(?:none|n/a|nothing|no (?:\w+ ){0,3}(?:errors?|tasks?|jobs?|steps?|issues?|changes|blockers?)\b"
    r"|there (?:is|are|were|was) no (?:\w+ ){0,3}(?:errors?|tasks?|steps?)|无|暂无)(?!\s+of\b)(?:[^`]{0,60})$"
)
_NARRATION = _any_case(
    r"^(?:let me|let's|i(?:'ll|'m|'d| will| am| need| should| was| have been| can now)\b|now,? |here(?:'s| is| are)\b"
    r"|(?:ok(?:ay)?|sure|great|alright|done)[,.!]|looking at|below is|in summary|to summari[sz]e"
    r"|(?:this|the) (?:conversation|summary|session (?:is|was|began|started)|checkpoint|context (?:was|has))\b"
    r"|the assistant\b|(?:immediately )?(?:before|prior to) this summary|please continue|continue (?:the|from|with)\b"
    r"|(?:the )?user (?:then )?(?:thanked|greeted|said (?:ok|thanks)|confirmed\W*$)|让我|好的|以下是|接下来我)"
)
#: An injected record begins with its id, and a summary that mentions it keeps the brackets.
_OURS = re.compile(
    r"\[[a-z](?=[a-z]*\d|[^aeiou\]]{9}\])[a-z\d]{9}\]|\[[a-z\d]{10}\] [\w ]+ · |hardwon-memory|(?i:recalled from project memory)"
)
_CONCRETE = _any_case(
    r"`|\d|\w[./_]\w|(?-i:[a-z][A-Z])|\b(?:because|so that|instead of|caused by|only|needs?|requires?|uses?)\b|因为|需要"
)


def section(heading: str) -> Section | None:
    return next((found for words, found in _SECTIONS if words.search(heading)), Section("fact", 2))


def names_section(label: str) -> bool:
    return len(label) <= 70 and any(words.search(label) for words, _ in _SECTIONS)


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
    cued = (name for name, words in _KINDS if words.search(plain))
    return next((name for name in cued if default != "task" or name != "pitfall"), default)
