"""Splits prose into sentences, keeping code spans and common abbreviations whole."""

import re

_BREAK = (
    r"(?i)`[^`\n]*`|\b(?:e\.g|i\.e|vs|cf|approx)\."
    r"|(?P<end>(?<![.!?])[.!?]+[\"”)]?(?=\s|$)|[。！？]+[”」）]?|\n)"
)


def sentences(text: str) -> list[str]:
    """Each with its closing punctuation and without surrounding space. The end of a line also ends one."""
    ends = [match.end() for match in re.finditer(_BREAK, text) if match["end"]]
    pieces = (text[start:end].strip() for start, end in zip([0, *ends], [*ends, len(text)], strict=True))
    return [piece for piece in pieces if piece]
