"""Stored text reaches the screen only through here: never as markup, and never with control characters."""

from collections.abc import Collection
from datetime import datetime

from textual.content import Content, Span
from textual.style import Style

from hardwon.text.safe import one_line, printable
from hardwon.text.terms import spans
from hardwon_tui.places import Place

MUTED = "$foreground 62%"
FAINT = "$foreground 25%"
KEY = "bold $text-primary"
GOOD, BAD, UNSURE = "$text-success", "$text-error", "$text-warning"
MATCH = "bold underline $text-primary"
#: More than any terminal shows on one line.
_LINE_CHARS = 600


def plain(text: str, style: str = "", terms: Collection[str] = ()) -> Content:
    """Any number of lines. The words that give any of `terms` are highlighted."""
    text = printable(text).expandtabs(4)
    styles = [Span(0, len(text), style)] if style else []
    if terms:
        styles += [Span(start, end, MATCH) for start, end in spans(text, terms)]
    return Content(text, styles)


def line(text: str, style: str = "", terms: Collection[str] = ()) -> Content:
    """The start of the text, on one line."""
    return plain(one_line(text[:_LINE_CHARS]), style, terms)


def link(text: str, place: Place) -> Content:
    """In a `Sheet`, a click or the `o` key follows it."""
    return line(text, "$text-secondary").stylize(Style.from_meta({"place": tuple(place)}))


def hint(key: str, does: str) -> Content:
    return Content.assemble((key, KEY), " ", plain(does, MUTED))


def dotted(*parts: Content | str) -> Content:
    """The parts that are not empty, with dots between."""
    return Content.styled(" · ", MUTED).join(line(p) if isinstance(p, str) else p for p in parts if p)


def spread(left: Content, right: Content, width: int) -> Content:
    """Exactly `width` cells, with `right` at the right edge. `left` is truncated to fit."""
    room = width - right.cell_length - bool(right)
    if room < 1:
        return left.truncate(max(width, 0), ellipsis=True, pad=True)
    return left.truncate(room, ellipsis=True, pad=True) + (" " if right else "") + right


def moment(time: float) -> str:
    """In the local time zone."""
    try:
        return datetime.fromtimestamp(time).strftime("%Y-%m-%d %H:%M")
    except (OSError, OverflowError, ValueError):  # An import may bring any number.
        return "an unknown time"


def ago(time: float, now: float) -> str:
    """`just now`, `5m ago`, `3h ago`, `12d ago`, `2y ago`."""
    for unit, seconds in (("y", 365 * 86400), ("d", 86400), ("h", 3600), ("m", 60)):
        if now - time >= seconds:
            return f"{int((now - time) // seconds)}{unit} ago"
    return "just now"
