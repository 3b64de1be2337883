"""Judges one clause, in English or Chinese: is it an order to the agent, and does it say that it lasts?"""

import re
from enum import IntEnum

from hardwon.text.patterns import any_case, one_of, words
from hardwon.text.terms import has_cjk

_RULE_CHARS = 300


class Force(IntEnum):
    """How plainly a clause says that it lasts."""

    NONE = 0
    #: A bare "don't" about something in hand. It is a likely rule only if the prompt says nothing else.
    FAINT = 1
    #: A bare "don't" about a kind of thing. It stands if the prompt says nothing else.
    PROHIBITION = 2
    LIKELY = 3
    #: "Always" or "never". It stands if the prompt says nothing else, and is otherwise a likely rule.
    HABIT = 4
    #: "From now on".
    OUTRIGHT = 5


#: English has no mark for the imperative, so an order is known by its verb: not "never mind" or "always fails".
VERBS = frozenset(
    """
    accept access add address alias allow alter amend annotate answer apply approve ask assume attach avoid
    await back base be block branch build bump bundle bypass cache call capitalize cast catch chain change check
    cherry-pick choose clean clear clone close combine comment commit compare compile compute concatenate
    configure confirm connect consult convert copy cover create debug declare decode define delete depend
    deploy disable do document double-check downcast downgrade drop duplicate edit email enable encode encrypt
    ensure erase escape eval evaluate execute explain export expose extend extract fabricate fake fetch find
    finish fix flush follow force force-push fork format generate git give go guess handle hard-code hardcode
    hash hide ignore implement import include indent initialise initialize inject inline insert inspect
    install introduce invent invoke keep kill label launch leak leave let link lint list load lock log look
    make mark mention merge mess migrate mix mock modify move mutate name nest normalise normalize notify omit
    open override overwrite parse pass paste patch persist pick pin place post prefer prefix preserve print
    proceed publish pull purge push put query quote raise read rebase recommend record redact refactor
    reference reformat regenerate register reinstall release rely remove rename reorder replace reply report
    represent request require reset resolve respond restart restore restructure retry return reuse revert
    review revoke rewrite rm rotate round run sanitise sanitize save say scan search seed send serialize set
    shadow share ship show sign silence skip sort speak specify spell split squash stage start stash stick
    stop store subclass submit sudo suggest suppress swallow switch sync tag talk tell test throw touch treat
    trigger trim truncate trust try turn type-annotate type-check uninstall unwrap update upgrade upload use
    validate vendor verify wait warn weaken wipe work wrap write
    """.split()  # noqa: SIM905
)
#: These ask for a way of working, and seldom for a piece of work.
_HABITUAL = ("use", "prefer", "avoid", "keep", "ask")
#: What a program does. An order with one of these may be a requirement, or a complaint without its subject.
BEHAVIOUR = words(
    """return, raise, throw, show, display, render, print, retry, round, sort, log, send, load, open, start, stop,
    connect, block, drop, exit, accept, reset, restart, trigger, hide"""
)
_TROUBLE = any_case(
    words(
        "bug, crash\\w*, segfault, hangs?, time ?outs?, fail(?:s|ed|ing), broken, wrong, slow(?:ly)?, stuck"
    ),
    words("(?:an|the|this|same) (?:error|exception), run (?:into|out of), give up, forever"),
)

ONWARDS = one_of(
    """from (?:now|here|today|this point) (?:on(?:wards?| out)?|forward), (?:going|moving) forward(?! with),
    henceforth, as a (?:general |standing )?rule, (?:in|for) (?:all|every) (?:future )?sessions?,
    (?:in|for) future sessions, for future reference"""
)
_FUTURE = "in (?:the )?future"
_HERE = one_of("(?:anywhere )?in this (?:repo(?:sitory)?|project|codebase)")
RULE_LABEL = r"(?:(?:some|a|my|our|new|general|ground|standing|project|house|team) )*rules?(?: of thumb)?:"
_EVER = one_of("never ever, (?:do not|don'?t) ever, under no circumstances(?: should you)?")
#: The parts of a clause that come before its verb, each of them optional.
OPENING = any_case(
    rf"(?:(?:(?P<onwards>{ONWARDS})|(?P<label>{RULE_LABEL})|(?P<future>{_FUTURE})|(?P<here>{_HERE}))[,:]? )?"
    r"(?:(?P<next>(?:for )?next time)(?: (?:you|we|i)\b[^,]{2,80},|[,:])? )?"
    r"(?P<when>(?:when(?:ever)?|(?:every|each|any) time|before|after|if|for|in|on"
    r"|with|within|inside|under(?! no)) [^,]{3,80}, )?"
    r"(?:please |let's |(?P<asks>(?:can|could|would|will) you (?:please )?)|make sure (?:to|you) |be sure to "
    r"|i(?: want|'d like| need) you to |(?:you|we) (?:must|should|are to|have to|need to) "
    r"|(?P<we>we(?:'ll| will)? ))*"
    rf"(?:(?:(?P<ever>{_EVER})|(?P<always>never|always)"
    r"|(?P<dont>do not|don'?t|(?:(?<=must )|(?<=should ))not))(?:, ever)?,? )?"
    r"(?:(?!apply|rely|reply)\w+ly |just |first |only )?(?P<verb>[\w-]+)(?P<rest>.*)"
)
OPENERS = any_case(
    r"^(?:[-*•]\s+|"
    + one_of(
        """also, and, but, so, oh, ok(?:ay)?, no(?=[^ ]), nah, yes, yeah, thanks, great, good, hey, btw,
        by the way, note(?=:), important, reminder, one more thing, pls"""
    )
    + r"[,:!]?\s+|(?:另外|还有|還有|对了|對了|请?[记記]住|注意|好的)[，,：:！]?\s*)+"
)
#: What follows is something that the agent should have known.
REMINDER = any_case(
    r"(?:please )?(?:remember(?: also)?|(?:don'?t|do not|never) forget|(?:keep|bear) in mind)"
    r"(?: that| this(?=:)|(?P<to> to))?[,:]? ",
    r".*\b(?:agents|claude|gemini)\.md\b[^.?]{0,30}?(?: that|:) ",
)
#: A reminder of a thing or of a place in a file, which says nothing of how to work: "don't forget the comma".
LOOSE_END = any_case(
    r"(?:please )?(?:remember|(?:don'?t|do not) forget) (?:(?P<place>.*\b(?:on|at|in) lines? \d)"
    r"|(?:about )?(?:the|an?|my|your) (?!.*"
    + words(
        """is, are, has, have, must, should, can, cannot, only, always, never, not, \\w+n't, when(?:ever)?,
        before, after, every, each, next time, future, \\w\\w+[^\\Wsu]s (?!(?:on|in|at|for|of|too)\\b)\\w+"""
    )
    + "))"
)
_STOP = r"(?i:(?:please )?stop (?!\w*thing)\w+ing (?!it\b|and\b)\w)"
_STATED = any_case(
    r"(?!(?:i|it|this|that|these|those|they|he|she|there|why|what|how)\b)[^,:;]{2,60}? "
    r"(?:must|should) (?:never|always) \w",
    r"i(?:'d| would)? (?:always |generally )?prefer (?:that |if |it when )?(?:you|.* (?:over|rather than)) ",
    _STOP,
    r"no [^,]{3,60}, ever\W*$",
    r"(?:our|the) (?:convention|rule|policy) (?:here )?is ",
)
FOR_NOW = any_case(
    words(
        "yet, for now, right now, just now, today(?! on), tonight, tomorrow, until, temporarily, while (?:i|we)"
    ),
    words("for the (?:moment|time being|rest of|next), at the moment, during (?:this|the), just once"),
    words("this, these, the current")
    + " "
    + words(
        "time, once, task, ticket, issue, pr, session, chat, conversation, run, demo, week, sprint, release"
    ),
    one_of("[暂暫][时時且], 先[别別不], [这這本]次, 今天(?!起), 目前, [这這][个個](?:任务|任務|会话)"),
)
_HEDGE = any_case(
    words("maybe, perhaps, might, probably, i think, i guess, ideally, usually, (?:if|where|when) possible"),
    words("whatever, (?:he|she|they) (?:said|says?), apparently, supposedly"),
    one_of("可能, 也许, 或许, 大概, 尽量, 盡量"),
)
#: The rule leans on the conversation for its meaning, which a later session will not have.
_POINTING = any_case(
    r"\b(?:this|these|those)\b(?! (?:repo|project|codebase|point|machine))",
    r"\b(?:do|use|like|with|in|on|to|for|of|about) that\b|\bthat (?:way|one|again|file|approach)\b",
    words(
        r"the (?:ones?|first|second|third|last|latter|former|other|same|above|previous)(?! (?:line|\w+ as))"
    ),
    r"\bthe (?:\w+ ){1,2}ones?\b(?!-)",
    words(r"(?:option|approach|plan) (?:\d|[a-d]), what (?:you|i|we), (?:you|i|we) just, above, there\W*$"),
    one_of(
        "[这這那][样樣么麼种種], [这這那][个個](?!项目|仓库|專案), 第[一二三][个個种種], [刚剛]才, 上面, 方案 ?[a-d1-9]"
    ),
)
_PRONOUN_OBJECT = r"(?i) (?:it|that|them|so|any(?:thing| of)|everything|one)\b"
TAKEN_BACK = any_case(
    words(
        "(?:scratch|strike|ignore|disregard|forget|cancel) (?:that|this|it|what i|i said), never ?mind, nvm"
    ),
    words("kidding, joking, jk, on second thoughts?, take (?:that|it) back, changed my mind"),
    r"\b(?:actually|wait|hmm+|oh)\W+(?:no|wait|don'?t)\b|\bno,? wait\b",
    one_of("算了, [当當]我[没沒][说說], [开開]玩笑, 不对[，,], 收回"),
)
_QUALIFIES = any_case(
    words(
        "except, exception, unless, but, (?:al)?though, however, (?:apart|aside) from, other than, actually, i mean"
    ),
    words("only (?:if|when|for|in|on|appl\\w+), (?:is|are|'s) (?:fine|ok|okay|allowed), at least, mostly"),
    r"^(?:well|or|hmm+|wait|not|oops|no(?=[,.!])|nope|nah)\b",
    one_of("除了, 除非, 除外, 但是?, 不[过過], 例外"),
)

_REASON = (
    r"(?i),? (?:because|since|otherwise|as (?=it |they ))|(?:[,;:]| [-–—]+) (?=(?:it|they|that|too|i)\b)"
)

_CHINESE_ONWARDS = one_of(
    "[从從][现現]在(?:起|[开開]始), [从從]今(?:以[后後]|往[后後]|天起), 以[后後], 今[后後], 往[后後]"
)
_CHINESE_MUST = one_of(
    "都(?![会會]), 一律, [统統]一, [请請], 不要, 不[许許准準], 禁止, 必[须須], [务務]必, [记記]得, 只[用能许], 改用"
)
_CHINESE_VERB = "(?:直接|手[动動]|擅自|再)?" + one_of(
    """使?用, 修?改, [动動], 碰, 提交, 推送, [删刪], [写寫], 加, 跑, [运運执執]行, 引入, [调調]用, 把, [将將],
    在, 往, 向, [给給], 保[持留], 遵, 合[并併], 打印, [检檢]查, [ ]?[a-z`]"""
)
_CHINESE_NO_ORDER = one_of(
    """再[说說], 有空, 有[时時][间間], 有机会, 我[会會再], 用得[上到], 是不是, 要不要, [会會]不[会會], [为為]什[么麼],
    怎[么麼], 如何, 报错, 失[败敗], 才行, 太.+了, [没沒]反[应應], [吗嗎呢么][。！!？?]?$"""
)
_CHINESE_TOPIC = "[^，,。：:说說“]{0,14}?"
#: The first that matches gives a clause its force.
_CHINESE_FORMS = {
    Force.OUTRIGHT: any_case(
        f"{_CHINESE_ONWARDS}[，,]?(?:[^，,。]{{0,20}}?{_CHINESE_MUST}|[^，,。]{{0,4}}?[别別要用])",
        f"{_CHINESE_TOPIC}永[远遠]都?(?:不要|[别別]|不[许許准準])",
        f"{_CHINESE_TOPIC}任何(?:时候|情况下)都(?:不[要能许]|要|必须)",
    ),
    Force.HABIT: any_case(
        f"(?:[绝絕][对對]?不(?:要|许|准|能|允许)|[严嚴]禁|[请請]?(?:禁止|始[终終]要?|总是先)){_CHINESE_VERB}",
        "每次[^，,。]{1,20}(?:前[，,]?都要|[前后後时時][，,]?(?:都?必[须須]|[务務]必|都[请請]))",
        "在?(?:[这這][个個]|本)(?:项目|仓库|專案)[里裡中]?[，,]?(?:一律|[统統]一|禁止|不[要许]|只[用能]|必[须須])",
    ),
    Force.LIKELY: f"(?:{_CHINESE_ONWARDS}|下次).*[你就先要]|{_CHINESE_TOPIC}(?:一律|严禁)|(?:[别別]|不要)再",
    Force.FAINT: "[请請]?(?:不要|[别別](?![的人])|不[许許准準])",
}
_CHINESE_PLEASE = r"[，,]?(?:可以|好|行)[吗嗎][？?]?$"


def qualifies(text: str) -> bool:
    """Whether the words make an exception to a rule, or take it back."""
    return bool(re.search(_QUALIFIES, text) or re.search(TAKEN_BACK, text))


def judge(clause: str) -> tuple[str, Force]:
    """The clause without what merely opens it, and its force."""
    text = re.sub(OPENERS, "", clause.replace("**", "") if "`" not in clause else clause).strip("* ")
    if not (reminder := re.match(REMINDER, text)):
        return text, force_of(text)
    if re.match(LOOSE_END, text):
        return text, Force.NONE
    told = text[reminder.end() :]
    if (force := force_of(told)) > Force.LIKELY and not re.search(r"(?i)\.md\b", reminder[0]):
        return told, force
    doubtful = re.search(FOR_NOW, told) or "?" in told or len(told.split()) < 3 or len(told) > _RULE_CHARS
    return text if reminder["to"] else told, Force.NONE if doubtful else Force.LIKELY


def force_of(text: str) -> Force:
    plain = re.sub(r"`[^`]*`", "code", text)
    order, *reason = re.split(_REASON, plain, maxsplit=1)
    if len(text) > _RULE_CHARS or text.endswith((":", "：")):
        return Force.NONE
    chinese = has_cjk(re.sub(r"\"[^\"]*\"|“[^”]*”", "", order)[:12])
    force = _chinese_force(order) if chinese else _english_force(order, "".join(reason))
    if not force or re.search(FOR_NOW, order):
        return Force.NONE
    if re.search(_POINTING, order):
        return Force.LIKELY if force == Force.OUTRIGHT else Force.NONE
    if re.search(_HEDGE, plain) or qualifies(plain) or re.search(FOR_NOW, plain):
        return Force.LIKELY if force >= Force.LIKELY else Force.NONE
    return force


def _chinese_force(order: str) -> Force:
    request = re.sub(_CHINESE_PLEASE, "", order)
    if len(request) < 6 or re.search(f"[?？]|{_CHINESE_NO_ORDER}", request):
        return Force.NONE
    force = next((force for force, form in _CHINESE_FORMS.items() if re.match(form, request)), Force.NONE)
    # What the product's users must do is a requirement.
    return (
        force
        if request == order and not re.search("用[户戶](?!数据|資料)", order)
        else min(force, Force.LIKELY)
    )


def _english_force(order: str, reason: str) -> Force:
    parts = re.match(OPENING, order)
    if not parts or ("?" in order + reason and not parts["asks"]):
        return Force.NONE
    verb, rest, when = parts["verb"].lower(), parts["rest"], parts["when"] or ""
    # "Always use tabs is bad advice" and "never type is inferred" are statements.
    main = re.split(r"(?i)\b(?:that|which|if|when|unless|before|after|whe\w+|what|sure|so)\b|[,(]", rest)[0]
    main = "" if verb in ("assume", "ensure", "verify", "confirm") else main
    if (
        verb not in VERBS
        or re.match(_STOP, order)
        or re.search(r"(?i) (?:is|was|are|seems|sounds|doesn't|does|should) ", main)
    ):
        return _statement_force(order, parts)
    ending = re.search(
        rf"(?i)\b(?:(?P<onwards>{ONWARDS}|ever(?: again)?|under any circumstances)|{_HERE})\W*$", rest
    )
    limited = parts["ever"] or parts["always"] or parts["dont"]
    if parts["onwards"] or parts["ever"]:
        force = Force.OUTRIGHT
    elif (ending and ending["onwards"]) or " from now on " in rest:
        force = Force.OUTRIGHT if _lasts_as_a_whole(verb, rest, bool(limited)) else Force.LIKELY
    elif (
        parts["always"]
        or parts["label"]
        or re.match(r"(?i)(?:whenever|\w+ time) (?:you|i (?:say|ask))\b", when)
    ):
        force = Force.HABIT
    elif parts["here"] or ending:  # "In this repo, add a README" is a task.
        force = Force.HABIT if limited or parts["we"] or verb in _HABITUAL else Force.NONE
    elif parts["future"]:  # "In the future, add refunds" is a plan.
        force = Force.HABIT if limited or verb in _HABITUAL else Force.LIKELY
    elif parts["next"] or re.search(rf"(?i)\bnext time\b|\b{_FUTURE}\W*$", rest):
        force = Force.LIKELY
    else:
        return _prohibition_force(parts, reason) if parts["dont"] and not parts["we"] else Force.NONE
    if re.match(_PRONOUN_OBJECT, rest) and not when and not parts["next"]:
        return Force.LIKELY if len(rest.split()) > 4 or force == Force.OUTRIGHT else Force.NONE
    if force != Force.HABIT:
        return min(force, Force.LIKELY) if parts["asks"] else force
    # "Always run out of memory" and "never seen it before" are complaints that lack their subject.
    if re.search(_TROUBLE, order + reason * bool(parts["we"])) or re.search(r"(?i)\bbefore\W*$", rest):
        return Force.NONE
    # "Always allow" and "never ask again" are the labels of buttons.
    if _lacks_subject(parts) or re.fullmatch(r"(?i)always \w+\W*|\w+ \w+ again\W*", order):
        return Force.LIKELY
    about_the_program = (when and not re.search(r"(?i)\b(?:you|we|i)\b|ing\b", when)) or (
        (parts["always"] or "").lower() == "always" and re.match(BEHAVIOUR, verb)
    )
    described = parts["we"] and not (parts["here"] or ending)
    return Force.LIKELY if parts["asks"] or about_the_program or described else force


def _lasts_as_a_whole(verb: str, rest: str, limited: bool) -> bool:
    """Whether a late "from now on" is the order's own, unlike that of "make it say use pnpm from now on"."""
    what, *after = re.split(rf"(?i){ONWARDS}", rest, maxsplit=1)
    if after and not re.match(r"\W*$|,? (?:instead|not|rather|please|when|before|after|for|in)\b", after[0]):
        return False
    embedded = re.search(r"(?i)\b(?:that|say\w*|about|we|us(?:e|ing))\b|[:\"“]", what)
    one_thing = re.match(r"(?i) (?:an?|the) (?!.*\b(?:each|every|before|after|when)\b)", what)
    return not embedded and (limited or not one_thing or verb in (*_HABITUAL, "run", "skip"))


def _prohibition_force(parts: re.Match[str], reason: str) -> Force:
    """A bare "don't" is about the moment, unless it names a kind of thing or gives a reason that will hold."""
    rest = parts["rest"]
    passing = re.search(r"(?i)\b(?:i(?! hate| dislike| prefer)|already|now|still)\b", reason)
    if (
        parts["asks"]
        or parts["when"]
        or passing
        or not re.search(r"\w", rest)
        or re.match(_PRONOUN_OBJECT, rest)
    ):
        return Force.NONE
    if _lacks_subject(parts) or parts["verb"].lower() == "be":
        return Force.NONE
    in_hand = re.search(r"(?i)\b(?:the|any|here|more|just)\b|\d|\w\.\w|[,;]", rest)
    general = re.match(r"(?i)(?:it|they|that) \w+(?<!'s)", reason.strip()) or not in_hand
    return Force.PROHIBITION if general else Force.FAINT


def _lacks_subject(parts: re.Match[str]) -> bool:
    """As in "don't work on Safari": without an object, these verbs mostly tell what a program does."""
    verbs = "work, compile, build, load, run, start, pass, show, sync, update, open, connect, finish, resolve"
    adverbial = r"(?: (?:on|in|with|for|at|up|after|when|under|anymore|\w+ly)\b|\W*$)"
    return bool(re.match(f"(?i){one_of(verbs)}{adverbial}", parts["verb"] + parts["rest"]))


def _statement_force(order: str, parts: re.Match[str]) -> Force:
    """A clause that is no order of a form we know: "map links should always point at the tile host"."""
    said = order[parts.start("verb") :]
    if re.search(_TROUBLE, order) or len(order.split()) < 3 or "?" in order:
        return Force.NONE
    if parts["next"]:
        return Force.LIKELY if re.match(r"(?i)(?:you|we|remember|don'?t)\b", said) else Force.NONE
    if parts["onwards"] or parts["label"] or re.search(rf"(?i) {ONWARDS}\W*$|, from now on ", order):
        if re.match(r"(?i)no \w|(?!i |it |th(?:is|at|ey) )[^,:;]{2,60}? (?:must|should) \w", said):
            return Force.HABIT
        foretold = re.match(r"(?i)i(?:'ll| will|'m)\b|it\b", said)
        return Force.NONE if foretold else Force.LIKELY
    # A verb that the list lacks: "never monkeypatch the clock".
    unlisted = parts["verb"].lower() not in VERBS and not re.fullmatch(
        r"(?i)\w+(?:[^s]s|ed|en|ing)|mind|the|an?|on|in|at|be|is|get|got|see|saw|have|had|hit|want|\w*ought|heard|did|was",
        parts["verb"],
    )
    if (parts["always"] or parts["ever"]) and unlisted:
        return Force.LIKELY
    return Force.LIKELY if re.match(_STATED, order) else Force.NONE
