"""Whether the other words of a prompt are known to leave a rule alone.

There are too many ways to take a rule back to list them, so these list the few things that surely do not.
"""

import re

from hardwon.text.orders import ONWARDS, OPENERS, OPENING, VERBS
from hardwon.text.patterns import any_case, words
from hardwon.text.terms import has_cjk

#: A question, or a statement with a subject of its own.
OTHER_MATTER = any_case(
    r"(?:why|what|how|where|is|are|does|did)\b.*\?",
    r"(?:the|my|our|there)(?: [\w./-]+){0,3} (?:is|are|was|were|has|fails|keeps|\w+n't) ",
)
#: The words may be about the rule, or about who has a say in it.
_ABOUT_THE_RULE = any_case(
    words("it, that, this, these, those, them, above, previous, last, first, i, me, we, us, you"),
    words("rules?, idea, instructions?, message, prompt, team, sentence, line, decision, plan"),
    "[这這那][条條句]|[规規][则則]|上面|[刚剛]才",
)
_REPORTED = any_case(words("sa(?:y|ys|id), told, tells?, wrote, wants?, thinks?, used to, if"), "[说說]|如果")
_CHINESE_TASK = (
    r"(?:先|[现現]在|然[后後]|[顺順]便|接下[来來]|[请請])*"
    r"(?:[帮幫给給]我|把|修|看|[写寫]|跑|改|加|[继繼][续續])"
)
_REASON = any_case(
    r"(?:because|since|otherwise|so|as)\b|因[为為]|否[则則]|i (?:hate|dislike|prefer)\b",
    r"(?:it|they)(?:'s|'re| is| are) (?:much |too )?(?:\w+e[dr]|slow|flaky|unsafe)\b",
    r"(?:it (?!was|is|has|does|depends|seems|sounds)\w+s|they (?!were|are|said|told|want|think)\w+) \w",
)
_PART_OF_THE_ORDER = any_case(
    words("not?, never, don'?t, always, ever, and, or, nor, instead, rather, even, including, such as, like"),
    words(f"please, thanks, when(?:ever)?, before, after, with(?:out)?, {ONWARDS}"),
    r"e\.g\.|i\.e\.",
)


def is_reason(clause: str) -> bool:
    return bool(re.match(_REASON, clause))


def is_other_work(clause: str) -> bool:
    """Whether it is a task, a question or a report with a subject of its own."""
    text = re.sub(r"(?i)^(?:(?:now|then|next|first|meanwhile|anyway),? )+", "", re.sub(OPENERS, "", clause))
    if has_cjk(text[:1]):
        return bool(re.match(_CHINESE_TASK, text)) and not re.search(_ABOUT_THE_RULE, text)
    if (order := re.match(OPENING, text)) and order["verb"].lower() in VERBS:
        if order["verb"].lower() in ("wait", "ask", "confirm") or not re.search(r"\w", order["rest"]):
            return False
        # In "fix this test", the pointing word has a noun of its own.
        rest = re.sub(r"(?i)\bth(?:is|ese) (?!(?:in|to|on|for|as|one|out|down)\b)(?=\w)", "", order["rest"])
        return not re.search(_ABOUT_THE_RULE, rest)
    return bool(re.match(OTHER_MATTER, text)) and not re.search(_ABOUT_THE_RULE, text)


def leads_up(clause: str) -> bool:
    """Whether a clause before a rule is other work or the rule's occasion: "you broke the build again"."""
    occasion = re.match(r"(?i)(?:you|that|this|it|the|i|we|why)\b", clause) or has_cjk(clause[:1])
    return bool(occasion or is_other_work(clause)) and not re.search(_REPORTED, clause)


def has_aside(rule: str) -> bool:
    """Whether anything after a comma, a dash or a bracket is not its list, alternative or reason."""
    order = re.match(OPENING, re.sub(r"`[^`]*`", "code", rule))
    if not order or has_cjk(rule):
        return False
    parts = re.split(r"[,;] | [-–—]+ | \(|—|\.{3} ?", order["rest"])[1:]
    for place, part in enumerate(parts):
        if is_reason(part):
            return False
        listed = len(part.split()) <= 6 and re.search(r"\b(?:and|or|etc)\b", " ".join(parts[place:]))
        if not (listed or re.match(_PART_OF_THE_ORDER, part) or is_other_work(part)):
            return True
    return False
