"""What a prompt asks about: its terms, and the files, symbols and tags that it names."""

import re
from collections.abc import Collection, Container, Iterable, Sequence
from itertools import islice, pairwise
from pathlib import Path
from typing import NamedTuple

from hardwon.errors import HardwonError
from hardwon.model.recall import Query
from hardwon.recall.everyday import EVERYDAY, subjects
from hardwon.recall.excerpts import bounded
from hardwon.text.paths import cite
from hardwon.text.redaction import redact
from hardwon.text.safe import well_formed, without_injections
from hardwon.text.terms import chunk_terms, file_mark, symbol_mark, terms

CONTEXT_ITEMS = 20
#: A tag of two words is looked for among this many of a prompt's terms.
_TAG_PAIRS = 40
_LATEST = 3
_FEW_SUBJECTS = 2
_THE_FILE = r"\b(?:this|that|these|the) (?:files?|module|bug|failing|broken)\b|[这那][个些]?(?:文件|模块)"
_THIS = r"\b(?:this|these|here)\b|这"
_TROUBLE = (
    r"fail|brok|break|wrong|bug|error|crash|fix|slow|refactor|rewrite|n't work|not work|错|失败|修|重构"
)
_WORD = re.compile(r"\w+")
_CODE_WORD = re.compile(r"[\w./\\-]+\(?|`\w+`")


class ParsedQuery(NamedTuple):
    """The terms and marks of a query, as the word index holds them."""

    #: Each term, with the word that was typed.
    words: dict[str, str]
    #: Each term that a synonym brings, with the two phrases.
    synonyms: dict[str, str]
    #: Each mark that the prompt could mean, with what was typed.
    named: dict[str, str]
    #: Each mark of the files and symbols at hand, with the path or name.
    at_hand: dict[str, str]
    #: The marks of the latest of those, if the prompt is about them: "why is this failing?"
    pointed_at: frozenset[str]


def make_query(prompt: str, files: Iterable[str], symbols: Iterable[str], worktree: Path) -> Query:
    if not isinstance(prompt, str):
        raise HardwonError(f"A prompt is text, not {type(prompt).__name__}.")
    text = redact(well_formed(bounded(without_injections(prompt)))).strip()
    return Query(text, tuple(cite(path, worktree) for path in _context(files)), _context(symbols))


def parse(query: Query, synonyms: Sequence[Sequence[str]] = ()) -> ParsedQuery:
    words: dict[str, str] = {}
    named: dict[str, str] = {}
    for chunk in dict.fromkeys(query.prompt.split()):
        plain = chunk.isalpha() and chunk[1:].islower()
        # Accents may be marks of their own, which only the whole chunk's terms take into account.
        for typed in [chunk] if plain or not chunk.isascii() else _WORD.findall(chunk):
            for term in chunk_terms(typed):
                if term not in words:
                    words[term] = typed if typed.isascii() else term
        if not plain or chunk.endswith("file"):
            named |= _code_marks(chunk)
    for term, typed in words.items():
        if typed.istitle() and term not in EVERYDAY:
            named.setdefault(symbol_mark(typed), typed)
    named |= {f"#{term}": word for term, word in words.items()}
    named |= {f"#{one}_{two}": f"{one} {two}" for one, two in pairwise(islice(words, _TAG_PAIRS))}
    at_hand = {file_mark(path): path for path in query.files} | {symbol_mark(s): s for s in query.symbols}
    latest = [*map(file_mark, query.files[:_LATEST]), *map(symbol_mark, query.symbols[:_LATEST])]
    pointed_at = frozenset(latest if latest and _points(query.prompt, words) else ())
    return ParsedQuery(words, _synonyms(query.prompt, words, synonyms), named, at_hand, pointed_at)


def _points(prompt: str, words: Collection[str]) -> bool:
    """Whether a prompt is about a file or a fault, and leaves it to the context to say which."""
    if subjects(words) > _FEW_SUBJECTS:
        return False
    said = prompt[:300].lower()
    return bool(re.search(_THE_FILE, said) or (re.search(_THIS, said) and re.search(_TROUBLE, said)))


def _synonyms(prompt: str, words: Container[str], groups: Sequence[Sequence[str]]) -> dict[str, str]:
    brought: dict[str, str] = {}
    said = f" {' '.join(terms(prompt))} " if groups else ""
    for group in groups:
        if typed := next((phrase for phrase in group if f" {' '.join(terms(phrase)) or '-'} " in said), ""):
            for phrase in group:
                brought |= {term: f"{typed}={phrase}" for term in terms(phrase) if term not in words}
    return brought


def _code_marks(chunk: str) -> dict[str, str]:
    """A lower-case word is not taken for a symbol: it has to be written as code."""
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
