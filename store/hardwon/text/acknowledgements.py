"""Recognises a prompt that only answers the agent: agreement, thanks, "go on", or the choice of an option."""

import re

_MOST_CHARS = 100
#: An acknowledgement has one of these...
_ASSENT = frozenset(
    """
    ack acknowledged agree agreed ahead alright amazing approve approved awesome brilliant carry cheers
    confirm confirmed continue cool correct do done exactly excellent fair fine go going good got gotcha great
    hello hey hi indeed k kk lgtm love nah neat nice no nope noted np ok okay option options perfect proceed
    resume right roger sense sgtm ship sorry sounds super sure sweet thank thanks thx try ty understood
    wonderful work worked works y ya yea yeah yep yes yup
    danke gracias ja merci oui si sí weiter да спасибо
    """.split()  # noqa: SIM905
)
#: ...and besides, only words that name no subject.
_FILLER = frozenset(
    """
    again ah all and approach both but call catch enough everything first for give i idea is it its
    job just keep last let lets like ll look looks lot m makes many me much next now of oh on one plan please
    pls re really s second seems so that thats the them then these third this those to too us very was way we
    well with you your
    """.split()  # noqa: SIM905
)
_CJK_ASSENT = (
    "没问题|沒問題|就这样|就這樣|知道|明白|了解|收到|可以|继续|繼續|谢谢|謝謝|多谢|感谢|感謝|辛苦|不错|不錯|同意|确认|確認"
    "|开始|開始|没错|沒錯|搞定|方案|ありがとう(?:ございます)?|お願いします|続けて(?:ください)?|はい|감사합니다|계속"
    "|[好行对對是嗯棒네]"
)
_CJK_FILLER = "非常|[的了吧啊呀哦啦请請你您很太那就做]"


def is_acknowledgement(prompt: str) -> bool:
    """Whether the prompt names no subject of its own, so that there is nothing to recall for."""
    if not prompt or len(prompt) > _MOST_CHARS:
        return False
    text = prompt.lower()
    if not text.isascii():
        text = re.sub(_CJK_FILLER, " ", re.sub(_CJK_ASSENT, " ok ", text))
    # One digit or letter picks an option. A longer number may be an error's code.
    words = {word for word in re.findall(r"\w[\w/#]*", text) if not re.fullmatch("[0-9a-d]", word)}
    return words - _FILLER <= _ASSENT and (not words or not _ASSENT.isdisjoint(words))
