"""Shorthands that keep patterns made of word lists readable.

They give strings, which `re` compiles on first use: compiling them all takes longer than a recall.
"""


def one_of(phrases: str) -> str:
    """A group that matches any of the phrases, which are separated by commas and may be patterns."""
    return f"(?:{'|'.join(phrase.strip() for phrase in phrases.split(','))})"


def words(phrases: str) -> str:
    return rf"\b{one_of(phrases)}\b"


def any_case(*alternatives: str) -> str:
    return f"(?i:{'|'.join(alternatives)})"
