"""Splits prose into sentences, keeping code spans and common abbreviations whole."""

import re

_BREAK = re.compile(
    r"`[^`\n]*`|\b(?:e\.g|i\.e|vs|cf|approx)\.|(?P<end>(?<![.!?])[.!?]+[\"”)]?(?=\s|$)|[。！？]+[”」）]?)",
    re.IGNORECASE,
)


def sentences(text: str) -> list[str]:
    ends = [match.end() for match in _BREAK.finditer(text) if match["end"]]
    pieces = (text[start:end].strip() for start, end in zip([0, *ends], [*ends, len(text)], strict=True))
    return [piece for piece in pieces if piece]
