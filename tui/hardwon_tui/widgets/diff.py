"""Differences, as blocks for a `Sheet`. Lines are marked with + and - as well as by colour."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from textual.content import Content

from hardwon.model.record import Record
from hardwon.model.review import differences
from hardwon_tui.widgets.sheet import Block, Row
from hardwon_tui.widgets.text import BAD, GOOD, MUTED, plain

_SIGNS = {"+": GOOD, "-": BAD, "@": "$text-secondary"}
#: Matching words takes quadratic time, so longer texts are shown without it.
_MOST_WORDS = 2000


def record_diff(old: Record, new: Record) -> list[Block]:
    """The fields that differ. Empty if none does."""
    blocks: list[Block] = []
    for name, before, after in differences(old, new):
        gone, come = [t for t in before if t not in after], [t for t in after if t not in before]
        blocks.append(plain(name.replace("_", " ") + ("" if gone or come else ": reordered"), MUTED))
        if len(gone) == len(come) == 1:
            blocks += text_diff(gone[0], come[0])
        else:
            blocks += [_signed("-", plain(text, BAD)) for text in gone]
            blocks += [_signed("+", plain(text, GOOD)) for text in come]
    return blocks


def text_diff(old: str, new: str) -> list[Block]:
    """Both texts, with the words that differ picked out."""
    texts = [plain(old, BAD), plain(new, GOOD)]
    words = [re.findall(r"\w+|\s+|.", text.plain) for text in texts]
    if max(map(len, words)) <= _MOST_WORDS:
        matcher = SequenceMatcher(None, words[0], words[1], autojunk=len(words[1]) > 400)
        for change, *ends in matcher.get_opcodes() if matcher.ratio() > 0.5 else ():
            for side, tint in enumerate(("$error", "$success") if change != "equal" else ()):
                start, end = (len("".join(words[side][:at])) for at in ends[2 * side : 2 * side + 2])
                texts[side] = texts[side].stylize(f"bold on {tint} 20%", start, end)
    return [_signed("-", texts[0]), _signed("+", texts[1])]


def unified_diff(diff: str) -> Iterator[Block]:
    """Text in the format of `diff -u`, coloured."""
    for text in diff.splitlines():
        sign, style = text[:1], _SIGNS.get(text[:1], "")
        yield plain(text, style) if sign == "@" else Row(plain(sign, style), plain(text[1:], style))


def _signed(sign: str, text: Content) -> Row:
    return Row(Content.styled(sign, _SIGNS[sign]), text)
