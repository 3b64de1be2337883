"""Keeps a paste whole. At an escape code inside one, Textual's parser turns the text into key presses."""

from collections.abc import Iterable

from textual._xterm_parser import BRACKETED_PASTE_END, BRACKETED_PASTE_START, XTermParser
from textual.message import Message

from hardwon.text.safe import without_colours

_feed = XTermParser.feed


def keep_whole() -> None:
    """Every driver makes its own parser, so the class is changed."""
    XTermParser.feed = _feed_without_escapes  # type: ignore[method-assign, assignment]


def _feed_without_escapes(parser: XTermParser, data: str) -> Iterable[Message]:
    """Hold a paste back until its end has come, and pass it on without escape codes."""
    if not data:
        yield from _feed(parser, data)
    rest = vars(parser).pop("unfinished_paste", "") + data
    while rest:
        keys, start, rest = rest.partition(BRACKETED_PASTE_START)
        pasted, end, rest = rest.partition(BRACKETED_PASTE_END)
        if end:
            keys += start + without_colours(pasted).replace("\x1b", "\ufffd") + end
        elif start:
            vars(parser)["unfinished_paste"] = start + pasted
        if keys:
            yield from _feed(parser, keys)
