"""Finds the rules in a prompt, and tells those that the user plainly meant to last from likely ones.

A sentence is cut into clauses, and each clause is judged by its mood and by whom it addresses. The rest of the
prompt can only lower that judgement. A rule that stands goes into every later session, so one in doubt waits.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hardwon.continuity.rule_context import OTHER_MATTER, has_aside, is_other_work, is_reason, leads_up
from hardwon.text.acknowledgements import is_acknowledgement
from hardwon.text.orders import (
    BEHAVIOUR,
    FOR_NOW,
    ONWARDS,
    OPENERS,
    OPENING,
    REMINDER,
    RULE_LABEL,
    TAKEN_BACK,
    VERBS,
    Force,
    force_of,
    judge,
    qualifies,
)
from hardwon.text.own_words import own_words
from hardwon.text.patterns import any_case, one_of, words
from hardwon.text.terms import has_cjk, terms

_MOST_RULES = 5
#: In a longer prompt, a rule is too easily part of a specification.
_MOST_SENTENCES = 8


class Rule(NamedTuple):
    text: str
    #: False for a likely rule, which waits in Review.
    stands: bool


#: The sentence before this one was the rule.
_KEEP_TO_THAT = any_case(
    r"(?:please )?(?:(?:keep|stick) to|remember|note|(?:don'?t|do not) forget) (?:that|this|it)"
    rf"(?: please| {ONWARDS}| (?:for )?next time| in (?:the )?future)?\W*$",
    r"(?:请|請)?[记記]住(?:这|這)?一?[点點]?\W*$",
)
_NOT_TO_BE_KEPT = any_case(
    r"\b(?:don'?t|do not|no need to) (?:remember|save|store|record|keep|note) (?:this|that|it)\b",
    words("off the record, not a rule, hypothetically, pretend, imagine, suppose"),
    one_of("(?:不用|不要|别|別)[记記](?![录錄])"),
)
#: A script casts the model in a role. A person does not.
_ROLE = any_case(
    r"you(?:'re| are) (?:an?|the|now)\b|act as\b|your (?:task|job|role)\b|你是|你的任[务務]",
    r"you (?!(?:must|should|can|have|need|are|were|always|never|keep|forgot|broke|did\w*|\w+ed)\b)\w+ ",
)
_FORBIDS = any_case(words("never, not, don'?t, avoid, stop"), one_of("不要, [别別], 禁止"))
_INSTEAD = any_case(r"^(?:just |please )?(?:use|prefer|stick (?:to|with))\b|\binstead\W*$|^instead,|^改用")
_BREAK = (
    r"(?i)`[^`]*`|\"[^\"]*\"|“[^”]*”|\([^)]*\)"
    r"|(?P<at>(?:[,;]| [-–—]+) (?:(?:and|but|then|so|also|now) )*| (?:and|but|then) (?:then |also |now )?|[，；]\s*)"
)
_CHINESE_NEW_CLAUSE = "另外|以[后後]|今[后後]|永[远遠]|[从從]?[现現]在|然[后後]|[顺順]便|[帮幫]我|先把|算了"
_CHINESE_SAME_CLAUSE = (
    "不要|不[用许許准準能是]|[别別]|禁止|而|因[为為]|否[则則]|以免|免得|[这這][样樣]|也|[并並]|且|或|包括|比如|例如|尤其|即使|哪怕"
    "|你?[就都再]|一律|[统統]一|必[须須]|改用|只[用能]|(?:可以|好|行)[吗嗎]"
)


def lasting_rules(prompt: str) -> list[Rule]:
    """The clauses that lay down a rule, redacted and in the user's words."""
    own = own_words(prompt.replace("’", "'"), lambda text: judge(text)[1] > Force.PROHIBITION)
    said = [sentence for sentence in own.sentences if not is_acknowledgement(sentence) or qualifies(sentence)]
    clauses = list(_judged_clauses(said))
    if not any(force for _, force in clauses) or re.search(_NOT_TO_BE_KEPT, " ".join(said)):
        return []
    if not clauses[0][1] and re.match(_ROLE, said[0]):
        return []
    rules: dict[str, Rule] = {}
    for place, (text, force) in enumerate(clauses):
        before, after = clauses[:place], clauses[place + 1 :]
        if force and (rule := _in_context(text, force, before, after, own.whole)):
            told = with_alternative(rule.text, after[0][0]) if after and not after[0][1] else rule.text
            rules.setdefault(told, Rule(told, rule.stands and len(said) <= _MOST_SENTENCES))
    return list(rules.values())[:_MOST_RULES]


def with_alternative(rule: str, following: str) -> str:
    """A rule that forbids something, with the words after it if those say what to do instead."""
    instead = re.search(_INSTEAD, following) or (re.match(r"(?i)run `", following) and " run" in rule)
    belongs = instead and re.search(_FORBIDS, rule) and following not in rule
    return _joined(rule, following) if belongs and not re.search(FOR_NOW, following) else rule


_Clauses = Sequence[tuple[str, Force]]


def _in_context(text: str, force: Force, before: _Clauses, after: _Clauses, whole: bool) -> Rule | None:
    """What is left of a rule once the rest of the prompt has been heard."""
    earlier, later = ([other for other, force in side if not force] for side in (before, after))
    for_now = any(re.search(FOR_NOW, other) for other in (*earlier, *later))
    if any(re.search(TAKEN_BACK, other) for other, _ in after):
        return None
    if after and not after[0][1] and qualifies(after[0][0]):
        return Rule(_joined(text, after[0][0]), stands=False) if force >= Force.LIKELY else None
    understood = not has_aside(text)
    if after and not after[0][1] and re.match(r"(?i)(?:it|they|because|otherwise)\b|因为", after[0][0]):
        understood = understood and is_reason(after[0][0])
        after, later = after[1:], later[1:]  # The reason, in a sentence of its own.
    alone = whole and not (before or after or for_now)
    if force == Force.OUTRIGHT:
        # Whatever comes back to the rule's words may be narrowing it.
        subject = set(terms(re.sub(any_case(ONWARDS), "", text)))
        revisited = any(qualifies(other) or subject.intersection(terms(other)) for other in later)
        revisited = revisited or any(
            re.match(r"(?i)except|unless|apart|other than", other) for other in earlier
        )
        understood = understood and all(map(is_other_work, later)) and all(map(leads_up, earlier))
        return Rule(text, stands=whole and understood and not (revisited or for_now))
    if alone:
        return Rule(text, stands=understood and force in (Force.PROHIBITION, Force.HABIT))
    # After "write a parser", "never raise on bad input" is about that parser.
    requirement = earlier and re.match(rf"(?i)the |(?:always|never) {BEHAVIOUR}|.*(?:返回|显示)", text)
    return Rule(text, stands=False) if force >= Force.LIKELY and not (for_now or requirement) else None


def _joined(text: str, more: str) -> str:
    return f"{text} {more}" if text.endswith((".", "!", "。")) else f"{text}, {more}"


def _judged_clauses(said: Sequence[str]) -> Iterator[tuple[str, Force]]:
    """Each clause, with what it takes from a heading above it or from a "keep to that" after it."""
    heading = ""
    for place, sentence in enumerate(said):
        bare = re.sub(OPENERS, "", sentence)
        if re.fullmatch(any_case(f"{ONWARDS}:", RULE_LABEL), bare):
            # After a task, "Rules:" are that task's.
            heading = "" if place and re.fullmatch(any_case(RULE_LABEL), bare) else "from now on "
        elif place and re.match(_KEEP_TO_THAT, bare):
            continue
        elif place and qualifies(sentence) and not judge(sentence)[1] and len(_clauses(bare)) == 1:
            yield sentence, Force.NONE  # With the "but" or "no" that opens it.
        elif any(re.match(_KEEP_TO_THAT, re.sub(OPENERS, "", then)) for then in said[place + 1 : place + 2]):
            text, force = judge(sentence)
            yield (text, force) if force > Force.LIKELY else (bare, Force.LIKELY)
        else:
            for clause in _clauses(bare):
                text, force = judge(clause)
                yield text, max(force, force_of(heading + text)) if heading and text else force


def _clauses(sentence: str) -> list[str]:
    """A clause ends where another order begins. A reason, a list and an alternative stay with theirs."""
    clauses, start = [], 0
    for found in re.finditer(_BREAK, sentence):
        if found["at"] and _ends(sentence[start : found.start()], found["at"], sentence[found.end() :]):
            clauses.append(sentence[start : found.start()])
            start = found.end()
    return [*clauses, sentence[start:]]


def _ends(clause: str, joint: str, rest: str) -> bool:
    """Whether the clause ends at this comma or conjunction."""
    if joint[0] in "，；" or has_cjk(rest[:1]):
        if judge(clause)[1] >= Force.HABIT and not re.search("[时時候前后後话話]$", clause):
            return not re.match(_CHINESE_SAME_CLAUSE, rest)
        return len(clause) > 4 and bool(re.match(_CHINESE_NEW_CLAUSE, rest))
    # With a stand-in for what follows, a clause that is only an opening ("when you commit") has no rest.
    this, then = re.match(OPENING, clause + ", x"), re.match(OPENING, rest)
    if not this or not then or (this["rest"] in ("", ", x") and not this["always"]) or _is_list(this, then):
        return False
    if re.match(TAKEN_BACK, rest) or re.match(REMINDER, rest) or then["onwards"] or then["next"]:
        return not re.fullmatch(rf"(?i){ONWARDS}\W*", rest)
    if judge(clause)[1] == Force.NONE:
        subordinate = re.search(r"(?i)\b(?:says?|said|so|why|if)\b", clause + joint)
        return judge(rest)[1] >= Force.LIKELY and not subordinate
    if joint[0] != " " and re.match(OTHER_MATTER, rest) and not qualifies(joint + rest):
        return True
    another_order = then["verb"].lower() in VERBS or then["asks"] or ";" in joint
    if "but" in joint or then["we"] or not another_order:
        return False
    # "Never use var, use const" and "never edit a migration and push it" are one rule each.
    same_verb = then["verb"].lower() == this["verb"].lower()
    belongs = same_verb or re.match(r"(?i)[^,;]*\b(?:instead|it|them)\b", rest)
    return "then" in joint or "now" in joint or not belongs


def _is_list(this: re.Match[str], then: re.Match[str]) -> bool:
    """As in "never commit, push or merge without asking": a verb that shares its object with the next."""
    lone = not re.search(r"\w", this["rest"].removesuffix(", x")) and "-" not in this["verb"]
    return lone or bool(re.match(r" (?:or|and) |,|\W*$", then["rest"]) and not then["always"])
