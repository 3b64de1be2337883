"""Tells a lasting rule from a question, a complaint and a one-off instruction.

A rule that is invented goes into every later session, so whatever is in doubt is left out.
"""

import re

from hardwon.continuity.own_words import own_sentences
from hardwon.continuity.patterns import any_case, one_of, words
from hardwon.continuity.rule_hints import VERBS

_RULE_CHARS = 300
_MOST_RULES = 5

_VERB = rf"(?:\w+ly |ever,? |just |first )?(?:{'|'.join(VERBS)})(?![\w-])"
_ONWARDS = one_of("from (?:now|here|this point) (?:on(?:wards?| out)?|forward), (?:going|moving) forward")
_LASTING = one_of(
    f"""{_ONWARDS}, in (?:the )?future, henceforth, as a (?:general |standing )?rule,
    (?:new |general |standing |project |house |team )?rule(?: of thumb)?:,
    (?:anywhere )?in this (?:repo(?:sitory)?|project|codebase)"""
)
_WHO = r"(?:(?:please|let's|i want you to|(?:you|we) (?:must|should|are to|have to|need to)) )?"
_ALWAYS = r"(?:never(?:,? ever)?,?|always|(?:do not|don't) ever|under no circumstances(?: should you)?)"
_LIMIT = rf"(?:{_ALWAYS}|only|do not|don't|not)"
_WHEN = r"(?:(?:when(?:ever)?|before|after|if|for|in|on) [^,]{3,80}, )?"
_THING = rf"(?!{words('i, it, this, that, these, those, they, he, she, there')})[^,:;]{{2,60}}?"

_ORDER = any_case(
    rf"{_WHEN}{_WHO}{_ALWAYS} {_VERB}",  # never edit the price table
    rf"{_LASTING},? {_WHEN}{_WHO}(?:we(?:'ll| will)? )?(?:{_LIMIT} )?{_VERB}",  # from now on use pnpm
    rf"{_LASTING},? (?:no \w|{_THING} (?:must|should) \w)",  # from now on, times should be UTC
    rf"{_WHO}(?:we )?{_LIMIT} {_VERB}.* (?:{_LASTING}|ever(?: again)?|under any circumstances)\W*$",
    rf"{_WHO}(?:{_VERB}|no more ).* {_ONWARDS}\W*$",  # use tabs from now on
    rf"{_THING} must (?:never|always) \w",  # prices must always be whole cents
)
_NOT_LASTING = any_case(
    words("yet, for now, right now, just now, today, tonight, tomorrow, later, until, temporarily"),
    words(
        "for the (?:moment|time being|rest of), maybe, perhaps, might, probably, i think, i guess, kidding"
    ),
    words("this, that, these, the current")
    + " "
    + words(
        """time, once, task, ticket, pr, session, chat, conversation, change, run, fix, one, tests?, function,
        method, file, script, branch, demo, refactor, migration, week, sprint, loop, endpoint, field"""
    ),
    r"\bbefore\W*$|\brun (?:into|out of)\b|\bgive up\W*$",  # never run into this before
    r"\b(?:is|was|seems|sounds) (?:a |an |the |what |bad|wrong|too )",  # always use tabs is bad advice
    rf"(?:never|always|ever|on,?) (?:don't )?{_VERB} (?:it|this|that|them|so)(?: again| like that| \w+ way)?\W*$",
    rf"^in this \w+,? {_WHO}(?!use|prefer|avoid|keep|do not){_VERB}",  # in this repo, add a README
)
#: The reason that follows a rule may say anything.
_REASON = re.compile(r",? (?:because|since) |[,;] (?:it|they|that)\b| [-–—]+ ")

_CHINESE_VERB = "(?:直接|手动|擅自|再)?" + one_of(
    """使用, 用, 修改, 改, 动, 碰, 提交, 推送, 删, 写, 加, 跑, 运行, 执行, 引入, 调用, 把, 将, 在, 往, 向, 给, 对,
    先, 保持, 保留, 遵, 硬编码, 合并, 打印, 记录, 走, 通过, 放, 回, 更新, 检查, [ ]?[a-z`]"""
)
_CHINESE_ONWARDS = one_of("从现在(?:起|开始), 从今(?:以后|往后|天起), 以后, 今后, 往后") + "[，,]?"
_CHINESE_MUST = one_of("都, 一律, 统一, 请, 不要, 不许, 不准, 禁止, 必须, 务必, 记得, 只[用能许], 改用")
_CHINESE_ALWAYS = one_of(
    """永远都?(?:不要|别|不许|不准), 绝对(?:不要|不许|不准|不能), 绝不(?:要|允许|能), 严禁, 一律, 始终要,
    任何(?:时候|情况下)都(?:不要|不能|不许|要|必须)"""
)
_CHINESE_ORDER = any_case(
    f"{_CHINESE_ONWARDS}(?:[^，,。]{{0,20}}?{_CHINESE_MUST}|[^，,。]{{0,4}}?(?:别|要|使?用))",  # 以后都用 pnpm
    f"[^，,。：:说“]{{0,14}}?{_CHINESE_ALWAYS}{_CHINESE_VERB}",  # 永远不要修改价格表
    f"请?(?:禁止|始终|永远|总是先|请总是){_CHINESE_VERB}",
    "每次[^，,。]{1,20}[前后时][，,]?(?:都要|都必须|必须|务必|都请)",
    "在?(?:这个|本)(?:项目|仓库)[里中]?[，,]?(?:一律|统一|禁止|不要|不许|只用|只能|必须)",
)
_CHINESE_NOT_LASTING = any_case(
    one_of("暂时, 暂且, 先别, 先不, 这次, 本次, 今天(?!起), 目前, 这个(?:函数|任务|文件|方法|接口)"),
    one_of("再说, 可能, 也许, 或许, 大概, 有空, 有时间, 有机会, 我会, 我再, 都会, 用得[上到]"),
    one_of("是不是, 要不要, 能不能, 会不会, 为什么, 怎么, 如何, [吗呢么吧][。！!]?$"),
    one_of("报错, 失败, 太, 才行, 用户"),  # a complaint, or what the product should do
)

_OPENER = one_of(
    """please, pls, also, and, but, so, oh, ok(?:ay)?, no(?! more), yes, thanks, great, good, hey, btw, by the way,
    remember(?: that| to)?, note, important, reminder, one more thing, make sure (?:to|you), be sure to,
    i(?: want|'d like) you to"""
)
_OPENERS = any_case(rf"^(?:[-*•]\s+|{_OPENER}[,:!]?\s+|(?:另外|还有|对了|请?记住|注意|好的)[，,：:！]?\s*)+")
_CLAUSE_BREAK = any_case(
    rf"(?:[,;] (?:and|but) |; | [-–—]+ )(?=(?:please )?(?:{_ALWAYS}|{_ONWARDS})\b)",
    "[，；](?=另外|以后|今后|永远|从现在)",
)
#: After "write a parser", "never raise on bad input" is about that parser.
_BUILDING = any_case(
    "(?:can you |could you )?" + words("write, implement, create, build, add, make, design, generate"),
    "(?:请|帮我)*(?:写|实现|做|创建|新增|加)",
)
_BEHAVIOUR = any_case(
    words("return, raise, throw, show, print, retry, round, sort, log, send, must"), "返回|抛|显示"
)


def lasting_rules(prompt: str) -> list[str]:
    """The sentences that lay down a rule, in the user's words."""
    rules, building = [], False
    for sentence in own_sentences(prompt, lambda text: _is_rule(_bare(text))):
        for clause in map(_bare, _CLAUSE_BREAK.split(sentence)):
            if _is_rule(clause) and not (building and _BEHAVIOUR.search(clause)):
                rules.append(clause)
            else:
                building = building or bool(_BUILDING.match(clause))
    return list(dict.fromkeys(rules))[:_MOST_RULES]


def _bare(clause: str) -> str:
    return _OPENERS.sub("", clause.replace("’", "'")).strip("* ")


def _is_rule(text: str) -> bool:
    asks = re.search("[?？]", re.sub("`[^`]*`", "", text))
    if asks or len(text) > _RULE_CHARS or text.endswith((":", "：")):
        return False
    if _CHINESE_ORDER.match(text):
        return len(text) >= 6 and not _CHINESE_NOT_LASTING.search(text)
    order = _REASON.split(text)[0]
    return len(order.split()) >= 3 and bool(_ORDER.match(order)) and not _NOT_LASTING.search(order)
