"""Finds what may be a rule in a user's words. The net is wider than for a rule that stands, since someone judges it."""

import re
from collections.abc import Iterator

from hardwon.continuity.intake import may_hold_rule
from hardwon.continuity.rule_wording import lasting_rules, with_alternative
from hardwon.model.leads import Clue
from hardwon.model.triggers import Trigger, suggested_by
from hardwon.recall.everyday import EVERYDAY, subjects
from hardwon.text.orders import FOR_NOW, LOOSE_END, ONWARDS, OPENERS, Force, judge
from hardwon.text.own_words import own_words
from hardwon.text.patterns import any_case, one_of, words
from hardwon.text.terms import terms

#: A clue's strength: it is worded as a rule; it hints that it lasts; it was the reason for a rejection.
WORDED, HINTED, OBJECTED = 4, 3, 1

_TYPED_CHARS, _SENTENCE_CHARS, _MOST = 1500, 400, 3
_RULE_FILE = r"(?i:(?:agents|claude|gemini)\.md)"
#: "Don't forget" and "never skip" ask for what follows.
_DOUBLE_NEGATIVE = r"(?i)\b(?:never|not|don'?t) (?:ever )?(?:forget|skip|omit|miss)\b|(?:不要|[别別])忘"
_NEGATION = (
    r"\b(?:never|not|no|dont|\w+n't|avoid|stop|instead of|rather than)\b|不要|不[用许許准準]|禁止|[别別]"
)
#: The rest of a clause, up to what it asks for instead or makes a condition.
_REST = (
    r"(?:`[^`]*`|(?![,;:.!?](?:\s|$)|[，；。]| [-–—]+ |—"
    r"| (?:without|unless|except|until|but|and|or else|because|since|so|before|after)\b)[^`])*"
)
_BANNED = (
    r"(?i)(?:`[^`]*`|\S+)(?= (?:(?:should|must) (?:never|not) be|is (?:forbidden|banned|not allowed))\b)"
)
#: When a rule applies: "whenever you edit `schema.sql`". It ends with the first thing that it names.
_OCCASION = (
    r"(?i)\b(?:when(?:ever)?|before|after|(?:every|each|next) time) (?:you |we )?"
    r"(?:(?:edit|chang|touch|run|modif)\w* (?:the )?)?(?:`[^`]*`|\S*[./]\w\S*)"
)
#: People forbid these by their name alone.
_INSTALLERS = r"(?<![\w`./-])(?:npm|npx|pnpm|yarn|bun|pip|uv|poetry|conda)(?![\w`/-]|\.\w)"
#: The words after one of these are on another side of a rule than those before it.
_TURN = rf"{_NEGATION}|\b(?:over|before|after|without|unless)\b"
#: It should be kept, or has been said before.
_LASTS = any_case(
    rf"\b{ONWARDS}\b",
    r"(?<!\bi )(?<!can )(?<!'t )(?<!to )(?<!you )\bremember\b(?! (?:when|how|what|why|if)\b)",
    words("so (?:that )?you remember, (?:can|could|will) you remember"),
    words("(?:don'?t|do not|never) forget, (?:keep|bear) in mind, note (?:this|that down), make a note"),
    r"\bnext time\b|\bin (?:the )?future(?:,| (?:please|you|we|use|don))|\b(?:every|each) time (?:you|we)\b",
    r"\b(?:should|must|(?:you|need|want|sure) to|please|you|we|we'll|and|but) (?:always|never)"
    r" (?!\w+ed\b|had|got|did|saw|wrote|ran|made)\w",
    words("i (?:already |just )?told you, (?:as|like) i (?:said|told you), how many times, you keep \\w+ing"),
    words(
        "(?:our|the|team|project) (?:convention|policy|house style) is, by convention, i (?:always )?prefer"
    ),
    rf"\b(?:add|put|update|note|write|record|save)\b.{{0,40}}\b(?:{_RULE_FILE}|(?:your|to) memory)"
    r".{0,20}\b(?:so|that|make sure|to (?:say|always|never|not))\b",
    one_of("[记記]住, [别別]忘, 不要忘, 下次, 以[后後], 每次都要, 一律, [说說][过過]"),
)
#: It says how to work, and not only what to do next.
_MANNER = any_case(
    words(
        "don'?t, do not, never, always, avoid, (?<!to )stop \\w+ing, prefer, instead, rather than, make sure, ensure"
    ),
    words("use, only, without, must, no need, too (?:slow|long|verbose|big), before \\w+ing"),
    r", not \w",
    one_of("不要, [别別], 不用, 改用, [请請]用, 必[须須], [记記]得"),
)
_ORDER = any_case(
    r"(?:please |we |you should )?"
    + words("use, don'?t, do not, never, always, avoid, prefer, make sure, only use, stop, run, keep"),
    one_of("不要, [别別], 改用, [请請]?用, 必[须須], [记記]得"),
)
_QUESTION = any_case(
    r"[?？]\W*$|^(?:why|what|how|where|is|are|does|did|do (?:we|you))\b|\bi (?:don'?t|do not) (?!want)"
)
#: Words that a repetition adds or drops.
_FILLER = (
    "please pls again told said remember forget always never ever don dont sure instead rather here also"
)


def in_words(text: str, *, rejecting: bool = False) -> list[Clue]:
    """The clues in a prompt, or in the reason given for rejecting a call. Their text is redacted."""
    found: dict[str, Clue] = {}
    for clue in _clues(re.sub(r"(?s)^(?:\s*<([\w-]+)>.*?</\1>)+", "", text), rejecting):
        if clue.about and not any(
            known.text in clue.text or clue.text in known.text for known in found.values()
        ):
            found.setdefault(clue.about, clue)
    return sorted(found.values(), key=lambda clue: -clue.strength)[:_MOST]


def triggers_in(rule: str) -> list[Trigger]:
    """The step that a rule comes before, or else the command or path that it forbids. Never what it asks for."""
    if step := re.search(r"(?i)\bbefore (?:\w+ )?(commit|push)", rule):
        return [Trigger(command=f"git {step[1].lower()}")]
    rule = re.sub(_DOUBLE_NEGATIVE, "", rule.replace("’", "'"))
    forbidden = [found[0] for found in re.finditer(f"(?i)(?:{_NEGATION}){_REST}", rule)]
    for part in (*forbidden, *re.findall(_BANNED, rule), *re.findall(_OCCASION, rule)):
        named = suggested_by([part]) or [Trigger(command=name) for name in re.findall(_INSTALLERS, part)]
        if named := [found for found in named if not re.fullmatch(_RULE_FILE, found.path)]:
            return named[:1]
    return []


def _clues(text: str, rejecting: bool) -> Iterator[Clue]:
    for rule in lasting_rules(text) if may_hold_rule(text) else ():
        yield Clue("rule", _about(rule.text), rule.text, WORDED)
    if not re.search(_MANNER, text[:_TYPED_CHARS]) and not re.search(_LASTS, text[:_TYPED_CHARS]):
        return
    said = own_words(
        text.replace("’", "'"), lambda sentence: judge(sentence)[1] > Force.PROHIBITION
    ).sentences
    for place, sentence in enumerate(said):
        prose = re.sub(r"`[^`]*`", "code", bare := re.sub(OPENERS, "", sentence))
        if len(sentence) > _SENTENCE_CHARS or re.search(FOR_NOW, prose):
            continue
        if (reminder := re.match(LOOSE_END, prose)) and reminder["place"]:
            continue
        asks = re.search(_QUESTION, prose) and not re.match(r"(?i)(?:can|could|would) (?:you|we)\b", prose)
        bare = with_alternative(bare, "".join(said[place + 1 : place + 2]))
        if re.search(_LASTS, prose) and (not asks or "remember" in prose):
            if re.search(r"(?i)\b(?:remember|note|forget|add) (?:this|that|it)\b(?! \w+ (?:is|are))", prose):
                bare = " ".join(said[max(place - 2, 0) : place + 3])[: 2 * _SENTENCE_CHARS]  # What "this" is.
            yield Clue("rule", _about(bare), bare, HINTED)
        elif re.search(_MANNER, prose) and not asks and subjects(terms(bare)):
            if rejecting:
                yield Clue("rule", _about(bare), bare, OBJECTED)
            elif not re.search(r"(?i)\b(?:this|these|those|that one|option)\b", prose):
                # A resumed session may repeat its prompts, so twice is enough only for a plain order.
                yield Clue("rule", _about(bare), bare, 0, least=2 if re.match(_ORDER, prose) else 3)


def _about(sentence: str) -> str:
    """Its telling words in no order, each with the side that it is on.

    "Use pnpm, not npm" shares them with "don't use npm, use pnpm", and not with "use npm, not pnpm".
    """
    found, filler = set(), set(terms(_FILLER))
    for clause in re.split(r"[,;:.!]\s|[，；。]", re.sub(_DOUBLE_NEGATIVE, "", sentence.lower())):
        side = ""
        for place, part in enumerate(re.split(f"({_TURN})", clause)):
            if place % 2:
                side += "not " if part == "over" or re.fullmatch(_NEGATION, part) else f"{part} "
            else:  # The index leaves out these small words, on which a rule may turn.
                said = {*terms(part), *re.findall(r"\b(?:\d|off)\b", part)} - filler
                found |= {(side, term) for term in said}
    telling = {(side, term) for side, term in found if term not in EVERYDAY}
    return ", ".join(sorted(side + term for side, term in (telling if len(telling) > 1 else found)))
