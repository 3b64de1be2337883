"""What a prompt asks about: its terms, and the files, symbols and tags that it names."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from hardwon.errors import HardwonError
from hardwon.model.recall import Query
from hardwon.text.paths import cite
from hardwon.text.redaction import redact
from hardwon.text.safe import well_formed, without_injections
from hardwon.text.terms import file_mark, symbol_mark, terms

PROMPT_CHARS = 4000
CONTEXT_ITEMS = 20
_CODE_WORD = re.compile(r"[\w./\\-]+\(?|`\w+`")


class Wanted(NamedTuple):
    """A query taken apart for the index."""

    #: Each term, with the word that was typed.
    words: dict[str, str]
    #: Each mark that the prompt could mean, with what was typed.
    named: dict[str, str]
    #: Each mark of the files and symbols at hand, with the path or name.
    at_hand: dict[str, str]


def make_query(prompt: str, files: Iterable[str], symbols: Iterable[str], worktree: Path) -> Query:
    if not isinstance(prompt, str):
        raise HardwonError(f"A prompt is text, not {type(prompt).__name__}.")
    text = redact(well_formed(_bounded(without_injections(prompt)))).strip()
    return Query(text, tuple(cite(path, worktree) for path in _context(files)), _context(symbols))


def take_apart(query: Query) -> Wanted:
    words: dict[str, str] = {}
    named: dict[str, str] = {}
    for chunk in dict.fromkeys(query.prompt.split()):
        for term in terms(chunk):
            words.setdefault(
                term, term if len(chunk) > 30 or not chunk.isascii() else chunk.strip(".,:;!?\"'`()")
            )
        if not chunk[1:].islower() or not chunk.isalpha():
            named |= _code_marks(chunk)
    sequence = terms(query.prompt)
    named |= {f"#{term}": word for term, word in words.items()}
    named |= {f"#{one}_{two}": f"{one} {two}" for one, two in pairwise(sequence[:200])}
    at_hand = {file_mark(path): path for path in query.files} | {symbol_mark(s): s for s in query.symbols}
    return Wanted(words, named, at_hand)


def _code_marks(chunk: str) -> dict[str, str]:
    """A plain word is not taken for a symbol: it has to be written as code."""
    marks = {}
    for word in _CODE_WORD.findall(chunk):
        path = word.rstrip(".(").replace("\\", "/")
        if "." in path or "/" in path or path.endswith("file"):
            marks[file_mark(path)] = path
        if "/" not in path and (word[-1] in "(`" or not (path.isalpha() and path[1:].islower())):
            marks |= {symbol_mark(part): part for part in path.strip("`").split(".") if len(part) > 2}
    return marks


def _context(items: Iterable[str]) -> tuple[str, ...]:
    listed: Sequence[object] = [items] if isinstance(items, str | Path) else list(items or ())
    return tuple(
        dict.fromkeys(redact(well_formed(str(item)[:500])) for item in listed[:CONTEXT_ITEMS] if item)
    )


def _bounded(prompt: str) -> str:
    """The start and the end of a long prompt, cut between words so that no part of a secret is left over."""
    if len(prompt) <= PROMPT_CHARS:
        return prompt
    head, tail = redact(prompt[: 2 * PROMPT_CHARS]), redact(prompt[-2 * PROMPT_CHARS :])
    return head[: PROMPT_CHARS // 2] + "\n" + tail[-PROMPT_CHARS // 2 :]
