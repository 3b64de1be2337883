"""Tells a lasting rule from a question, a one-off instruction and pasted text.

A rule that is invented goes into every later session, so whatever is in doubt is left out.
"""

import re
from collections.abc import Iterator

from hardwon.continuity.sentences import sentences
from hardwon.text.redaction import redact
from hardwon.text.safe import well_formed, without_injections
from hardwon.text.terms import has_cjk

#: People type less than this. A longer prompt has something pasted in it, which cannot be told from the rest.
_TYPED_CHARS, _TYPED_LINES = 1500, 15
_RULE_CHARS = 300
_MOST_RULES = 5

_VERBS = """
    add alter amend annotate answer apply ask assume avoid back base branch build bump bypass cache call catch change
    check cherry-pick clean close comment commit compare compile compute confirm convert copy create declare
    define delete depend deploy disable do document downgrade drop edit enable ensure escape explain export expose
    fetch fix follow force force-push format generate give go handle hard-code hardcode ignore import include indent
    inline install introduce invoke keep label leave let link lint list load lock log make mark mention merge migrate
    mock modify move mutate name open overwrite pass patch pin place prefer prefix print publish pull push put query
    quote raise read rebase refactor regenerate reformat release rely remove rename replace reply report require reset
    respond restart retry return reuse revert review rewrite round run sanitise sanitize save send set share ship show
    sign skip sort specify spell squash start stash stick stop store suppress swallow sync tag talk tell test throw
    touch treat trust update upgrade upload use validate verify wait work wrap write
    """.split()  # noqa: SIM905
_VERB = rf"(?:\w+ly |ever,? |just |first )?(?:{'|'.join(_VERBS)}|git|rm|sudo)(?![\w-])"
_LASTING = (
    r"(?:from (?:now|here|this point) (?:on(?:wards?| out)?|forward)|(?:going|moving) forward|in (?:the )?future|henceforth"
    r"|as a (?:general |standing )?rule|(?:new |general |standing |project |house |team )?rule(?: of thumb)?:"
    r"|(?:anywhere )?in this (?:repo(?:sitory)?|project|codebase))"
)
_BINDS = r"(?:you|we) (?:must|should|are to|have to|need to)"
_ALWAYS = (
    r"(?:never(?:,? ever)?,?|always|(?:do not|don't) ever|under no circumstances(?: should you| may you)?)"
)
_WHEN = r"(?:(?:when(?:ever)?|before|after|if|for|in|on) [^,]{3,80}, )?"
_MODAL = r"(?!(?:i|it|this|that|these|those|they|he|she|there)\b)[^,:;]{2,60}? (?:must|should)"


def _any_case(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


_OPENER = _any_case(
    r"^(?:[-*•]\s+|\d+[.)]\s+|(?:please|pls|also|and|but|so|oh|ok(?:ay)?|no|yes|thanks|great|good|hey|btw|by the way"
    r"|remember(?: that| to)?|note|important|reminder|one more thing|make sure (?:to|you)|be sure to|i want you to)\b[,:!]?\s+"
    r"|(?:另外|还有|对了|记住|请记住|注意|好的)[，,：:！]?\s*)+"
)
_ORDER = _any_case(
    rf"{_WHEN}(?:please )?(?:{_BINDS} )?{_ALWAYS} {_VERB}",
    rf"{_LASTING},? {_WHEN}(?:please |let's |i want you to |{_BINDS} |we(?:'ll| will)? )?(?:{_ALWAYS} |only |do not |don't |not )?{_VERB}",
    rf"{_LASTING},? no (?:more )?\w",
    rf"{_LASTING},? {_MODAL} \w",
    rf"(?:let's |{_BINDS} |we )?(?:{_ALWAYS} |only |do not |don't ){_VERB}.* (?:{_LASTING}|ever again|under any circumstances)\W*$",
    rf"(?:let's )?{_VERB}.* (?:from (?:now|here) on|going forward)\W*$",
)
_REQUIREMENT = _any_case(
    r"(?!(?:i|it|this|that|these|those|they|there)\b)[^,:;]{2,60}? must (?:never|always) \w"
)
#: "In this repo" says where, and a task can be there too: "in this repo, add a README".
_PLACED_TASK = _any_case(
    rf"in this \w+,? (?:please |let's |(?:we|you) (?:need|have) to )?(?!use|prefer|avoid|keep|do not){_VERB}"
)
_NOT_LASTING = _any_case(
    r"\b(?:yet|for now|right now|just now|today|tonight|tomorrow|until|temporarily|for the (?:moment|time being|rest of)"
    r"|maybe|perhaps|might|probably|i (?:think|guess|wonder)|kidding|lol)\b",
    r"\b(?:this|that|these|the current) (?:time|once|task|ticket|pr|session|chat|conversation|change|run|fix|one|tests?|function"
    r"|method|file|script|branch|demo|refactor|migration|week|sprint|loop|endpoint|field)\b",
    r"\b(?:before|into (?:this|that|it))\W*$|\bnever mind\b|\b(?:is|was|seems|sounds) (?:a |an |the |what |bad|wrong|too )",
    rf"(?:never|always|ever|on,?) (?:don't |do not )?{_VERB} (?:it|this|that|them|so)(?: again| like that| this way| that way| first)?\W*$",
)
_BUILDING = _any_case(
    r"^(?:can you |could you |please )?(?:write|implement|create|build|add|make|design|generate)\b",
    "^(?:请|帮我)*(?:写|实现|做|创建|新增|加)",
)
_BEHAVIOUR = _any_case(
    r"\b(?:return|raise|throw|show|print|retry|round|sort|mutate|log|send|must)\b|返回|抛|显示|用户"
)

_CHINESE_VERB = "(?:直接|手动|擅自|再)?(?:使用|用|修改|改|动|碰|提交|推送|删|写|加|跑|运行|执行|引入|调用|把|将|在|往|向|给|对|先|保持|保留|遵|硬编码|合并|打印|记录|走|通过|放|回|更新|检查| ?[a-z`])"
_CHINESE_ORDER = _any_case(
    r"(?:从现在(?:起|开始)|从今(?:以后|往后|天起)|以后|今后|往后)[，,]?[^，,。]{0,20}?(?:都|一律|统一|请|不要|别|不许|不准|禁止|必须|务必|记得|只|要|改用|使用|用)",
    rf"[^，,。]{{0,14}}?(?:永远(?:都)?(?:不要|别|不许|不准)|绝对(?:不要|不许|不准|不能)|绝不(?:要|允许|能)|严禁|任何(?:时候|情况下)都(?:不要|不能|不许|要|必须)|一律|始终要){_CHINESE_VERB}",
    rf"请?(?:禁止|始终|永远|总是先|请总是){_CHINESE_VERB}",
    r"每次[^，,。]{1,20}[前后时][，,]?(?:都要|都必须|必须|务必|都请)",
    r"在?(?:这个|本)(?:项目|仓库)[里中]?[，,]?(?:一律|统一|禁止|不要|不许|只用|只能|必须)",
)
_CHINESE_NOT_LASTING = re.compile(
    "暂时|暂且|先别|先不|这次|本次|今天(?!起)|目前|再说|可能|也许|或许|大概|是不是|要不要|能不能|为什么|怎么|如何|有空|有时间|有机会"
    "|这个(?:函数|任务|文件|方法|接口)|[吗呢么吧][。！!]?$|我会|我再|会不会|都会|用得[上到]|报错|失败|太|才行|用户"
)

_QUOTED = re.compile(
    r"(?ms)^[ \t]*(```|~~~).*?(?:^[ \t]*\1|\Z)|<([\w-]+)[^<>\n]*>.*?</\2>|\"\"\".*?\"\"\"|^[ \t]*>[^\n]*|^(?: {4}|\t)[^\n]*"
)
_OPEN_QUOTE = re.compile(r"[\"“「]")
#: From here on, the words are somebody else's.
_INTRODUCES = _any_case(
    r"\b(?:translate|summari[sz]e|proofread|rephrase|reword|paraphrase|says?|said|wrote|reads|states|pasted?|quote[sd]?|copied"
    r"|here(?:'s| is| are)(?! (?:a |my |our |some |the )?(?:\w+ )?rules?\b)|the following|below|slogan|lyrics|poem|tweet)\b",
    "翻译|总结|润色|如下|下面|以下|写着|写道|他说|她说|文档说|粘贴",
)
_ANNOUNCES_RULES = _any_case(
    r"\b(?:rules?|remember|important|from now on|going forward|note|one more thing|reminder)\b|规则|规矩|记住|注意|以后"
)
_POINTS_BACK = _any_case(
    r"\b(?:the|text|lines?|rules?) above\b|\bwhat (?:does|do) (?:this|that|these|it) mean|\b(?:translate|summari[sz]e|proofread|rephrase|explain) (?:this|that|it)\b",
    r"\b(?:is|are) (?:this|that|these) (?:\w+ )?(?:good|right|true|correct|advice)|do you agree|上面|以上|什么意思|这[段句]话",
)
_MACHINE_MADE = re.compile(
    r"^(?:#{1,6} |//|/\*|\$ |@@|diff |Traceback|\[?\d{4}-\d\d|\[?(?:ERROR|WARN\w*|INFO)\b|(?:From|Subject|error|warning): |\S+:\d+)"
)
_CLAUSES = re.compile(
    r"(?:[,;] (?:and |but )|; | [-–—]+ )(?=(?:please )?(?:never|always|don't ever|from now on|going forward)\b)|[，；](?=另外|以后|今后|永远|从现在)",
    re.IGNORECASE,
)


def lasting_rules(prompt: str) -> list[str]:
    """The sentences that lay down a rule, in the user's words."""
    if len(prompt) > 50 * _TYPED_CHARS:
        return []
    text = _QUOTED.sub("", without_injections(prompt).replace("\r\n", "\n").lstrip("\ufeff"))
    lines = [line.strip() for line in text.split("\n") if line.strip()]
    if len(text) > _TYPED_CHARS or len(lines) > _TYPED_LINES or _POINTS_BACK.search(text):
        return []
    rules, building = [], False
    for sentence in _own_sentences(redact(well_formed("\n".join(lines))).split("\n")):
        for clause in _CLAUSES.split(sentence):
            rule = _OPENER.sub("", clause).strip("* ")
            # After "write a parser", "never raise on bad input" is about that parser.
            if _is_rule(rule.replace("’", "'")) and not (building and _BEHAVIOUR.search(rule)):
                rules.append(rule)
            building = building or bool(_BUILDING.match(rule))
    return list(dict.fromkeys(rules))[:_MOST_RULES]


def _own_sentences(lines: list[str]) -> Iterator[str]:
    """The sentences up to where pasted text begins. Those inside quotation marks are left out."""
    quoting = False
    for line in lines:
        if _MACHINE_MADE.match(line):
            return
        for sentence in sentences(re.sub(r"^\d+[.)]\s+", "", line)):
            prose = re.sub(r"`[^`]*`", "", sentence)
            if not quoting and not _OPEN_QUOTE.match(sentence):
                yield sentence
            quoting ^= sum(map(prose.count, '"“”「」')) % 2 == 1
            introduces = _INTRODUCES.search(prose) or (
                re.search(r"[:：](?:\s|$)|：", prose) and not _ANNOUNCES_RULES.search(prose)
            )
            if introduces and not _ORDER.match(_OPENER.sub("", sentence)):
                return


def _is_rule(text: str) -> bool:
    if (
        len(text) > _RULE_CHARS
        or text.endswith((":", "："))
        or "?" in re.sub(r"`[^`]*`", "", text)
        or "？" in text
    ):
        return False
    if has_cjk(text) and _CHINESE_ORDER.match(text):
        return len(text) >= 6 and not _CHINESE_NOT_LASTING.search(text)
    # The reason that follows a rule may say anything.
    order = re.split(r",? (?:because|since) |[,;] (?:it|they|that)\b| [-–—]+ ", text)[0]
    if len(order.split()) < 3 or _NOT_LASTING.search(order) or _PLACED_TASK.match(order):
        return False
    return bool(_ORDER.match(order) or _REQUIREMENT.match(order))
