"""Very large source files in pieces, because a syntax tree takes some fifty times its text's memory."""

import re
from collections.abc import Iterator
from typing import NamedTuple

PIECE_CHARS = 4 * 1024 * 1024
# Best first: an unindented word after an empty line, any unindented word, an empty line, any line.
_CUTS = (r"\n\n(?=[\w@#/])", r"\n(?=\w)", r"\n\n", r"\n")


class Piece(NamedTuple):
    lines_before: int
    text: str
    #: It begins inside a block, so what encloses its first definitions is not in it.
    torn: bool


def pieces(text: str) -> Iterator[Piece]:
    """Nearly every file is one piece. The others are cut between top-level definitions where possible."""
    start = lines = 0
    while start < len(text):
        end = _cut(text, start + PIECE_CHARS // 2, start + PIECE_CHARS)
        yield Piece(lines, text[start:end], start > 0 and text[start].isspace())
        start, lines = end, lines + text.count("\n", start, end)


def _cut(text: str, earliest: int, latest: int) -> int:
    if latest >= len(text):
        return len(text)
    found = (re.compile(cut).search(text, earliest, latest) for cut in _CUTS)
    return next((match.end() for match in found if match), latest)
