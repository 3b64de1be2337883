"""Tells what a person typed from what they pasted or quoted."""

import re
from collections.abc import Callable
from typing import NamedTuple

from hardwon.text.patterns import any_case, one_of, words
from hardwon.text.redaction import redact
from hardwon.text.safe import well_formed, without_injections
from hardwon.text.sentences import sentences

#: People type less than this. A longer prompt has something pasted in it, which cannot be told from the rest.
_TYPED_CHARS, _TYPED_LINES = 1500, 15

_SET_APART = any_case(
    r"(?m:^)[ \t]*(```|~~~)(?s:.*?)(?:(?m:^)[ \t]*\1|\Z)",  # a code fence
    r'"""(?s:.*?)(?:"""|\Z)',
    r"(?m:^)[ \t]*<[\w-]+[ >](?s:.*)",  # a tag, and all that follows it
    r"(?m:^)(?:[ \t]*>| {4}|\t).*",  # a quoted or indented line
)
#: No message to an agent has a line that begins like this.
_FOREIGN_LINE = any_case(
    r"#{1,6} |//|/\*|\$ |@@|diff |traceback|\[?\d{4}-\d\d|\S+:\d+",
    r"(?-i:\[?(?:ERROR|WARN\w*|INFO)\b)|(?:from|subject|error|warning): ",
    r"\[[a-z][^]]*]|⎿|(?:\S+ ){0,3}hook\b.*:",  # a program's label, or another hook's message
    r"(?:hi|hello|hey|dear) (?:team|all|everyone|folks)\b|各位|大家好",
)
#: From here on, the words are somebody else's.
_INTRODUCES = any_case(
    words("translate, summari[sz]e, proofread, rephrase, reword, paraphrase, the following, below"),
    words("says?, said, wrote, reads, states, pasted?, quote[sd]?, copied, slogan, lyrics, poem, tweet"),
    r"\bhere(?:'s| is| are)\b(?! (?:a |my |our |some |the )?(?:\w+ )?rules?\b)",
    one_of("翻译, 总结, 润色, 如下, 下面, 以下, 写着, 写道, 他说, 她说, 文档说, 粘贴"),
)
#: After these, a colon leads to the person's own rules.
_ANNOUNCES = any_case(
    words("rules?, remember, important, now on, forward, future, next time, note, one more thing, reminder"),
    words("conventions?, in mind, forget, btw, also, fyi, ps, heads.up"),
    one_of("规则, 規則, 规矩, 记住, 記住, 注意, 以[后後]"),
)
#: "Review this draft": the lines below are the draft.
_POINTS_DOWN = any_case(
    words(
        "review, read, check, look at, improve, rewrite, shorten, format, think of, think about, thoughts on"
    )
    + r"(?: \S+){0,3} "
    + words("this, these, draft, guide, doc, text, email, message")
)
#: "What does this mean?": what came before was pasted.
_POINTS_BACK = any_case(
    words("(?:the|text|lines?|rules?) above, what (?:does|do) (?:this|that|these|it) mean, do you agree"),
    words("(?:translate|summari[sz]e|proofread|rephrase|explain) (?:this|that|it)"),
    words(r"(?:is|are) (?:this|that|these) (?:\w+ )?(?:good|right|true|correct|advice)"),
    one_of("上面, 以上, 什么意思, 这[段句]话"),
)


class OwnWords(NamedTuple):
    sentences: list[str]
    #: Whether they are the whole prompt, apart from code fences and quotations.
    whole: bool


def own_words(prompt: str, is_order: Callable[[str], bool]) -> OwnWords:
    """The redacted sentences up to where pasted text begins, without those inside quotation marks.

    An order introduces nothing, whatever its words: "always check this file first".
    """
    text = without_injections(prompt).replace("\r\n", "\n").lstrip("\ufeff")
    text = re.sub(_SET_APART, "", text).strip()
    whole = len(text) <= _TYPED_CHARS and len(re.findall(r"\n\s*", text)) < _TYPED_LINES
    typed = text if whole else text.partition("\n")[0]
    if len(typed) > _TYPED_CHARS or re.search(_POINTS_BACK, typed + "\n" + text[-_TYPED_CHARS:]):
        return OwnWords([], whole=False)
    found: list[str] = []
    quoting = False
    for line in filter(None, map(str.strip, redact(well_formed(typed)).split("\n"))):
        if re.match(_FOREIGN_LINE, line):
            return OwnWords(found, whole=False)
        for sentence in sentences(re.sub(r"^\d+[.)]\s+", "", line)):
            prose = re.sub(r"`[^`]*`", "", sentence)
            if not quoting and not sentence.startswith(('"', "“", "「")):
                found.append(sentence)
            quoting ^= sum(map(prose.count, '"“”「」')) % 2 == 1
            if _introduces(prose) and not is_order(sentence):
                if prose.endswith((":", "：")) or re.search(_INTRODUCES, prose):
                    return OwnWords(found, whole=False)
                whole = False  # A colon inside a line introduces the rest of that line.
                break
        if re.search(_POINTS_DOWN, line) and not is_order(line):
            return OwnWords(found, whole=False)
    return OwnWords(found, whole)


def _introduces(prose: str) -> bool:
    colon = re.search(r":(?:\s|$)|：", prose)
    return bool(re.search(_INTRODUCES, prose) or (colon and not re.search(_ANNOUNCES, prose)))
