"""Tells the words that any text may hold from names and other rare words."""

from functools import cache
from pathlib import Path

from hardwon.text.terms import STOP_WORDS, stem


def is_common(word: str) -> bool:
    """Whether a word, or a term made from it, is everyday English or programming vocabulary."""
    word = word.casefold()
    return word in _stems() or word in STOP_WORDS or stem(word) in _stems()


@cache
def _stems() -> frozenset[str]:
    lines = Path(__file__).with_suffix(".txt").read_text("ascii").splitlines()
    return frozenset(word for line in lines if not line.startswith("#") for word in line.split())
