"""The code that a cited name stands for in one file, and a hash of it that ignores formatting and comments."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from hardwon.errors import HardwonError
from hardwon.sources import files
from hardwon.sources.grammars import language_of
from hardwon.sources.symbols import Symbol, is_docstring, parse_symbols
from hardwon.text.redaction import redact

if TYPE_CHECKING:
    from ast_grep_py import SgNode

# The hook may have to parse a cited file again, and this much takes a quarter of its second.
_MOST_BYTES = 2 * 1024 * 1024
_SEPARATORS = re.compile(r"::|->|[.:/\\]|(?<=\w)#")
# The tree already says what these group and separate, and formatters add and drop them freely.
_PUNCTUATION = {",", ";", "(", ")", '"', "'", "string_end", "line_continuation", "empty_statement"}
_STRINGS = {"string", "encapsed_string"}
_STRING_PARTS = {"string_content", "string_fragment", "escape_sequence", "string_start", *_PUNCTUATION}
_NUMBERS = {"integer", "float", "number"}


def name_parts(cited: str) -> list[str]:
    """`Cart::add(item)`, `Cart#add`, `(*Cart).add` and `def Cart.add` as ["Cart", "add"]."""
    bare = re.sub(r"^\(\*?(\w+)\)", r"\1", cited.strip("` ")).partition("(")[0].split()
    return [part for part in _SEPARATORS.split(bare[-1]) if part] if bare else []


def is_named(cited: list[str], path: str, qualified_name: str) -> bool:
    """Whether the parts of a citation name this symbol. They may begin with its module or file."""
    own = qualified_name.split(".")
    if len(cited) <= len(own):
        return bool(cited) and own[-len(cited) :] == cited
    module = cited[: -len(own)]
    return cited[-len(own) :] == own and (module[-1] in re.split(r"[/.]", path) or module == ["crate"])


class CodeFile:
    """A parsed file. Overloads, and a property with its setter, count as one symbol."""

    def __init__(self, text: str, language: str) -> None:
        self._lines = text.split("\n")
        self._symbols: dict[str, list[Symbol]] = {}
        self._fingerprints: dict[str, str] = {}
        for symbol in parse_symbols(text, language):
            self._symbols.setdefault(symbol.qualified_name, []).append(symbol)

    def __contains__(self, qualified_name: str) -> bool:
        return qualified_name in self._symbols

    def named(self, cited: str, path: str) -> list[str]:
        """The qualified names that a citation means. An exact name is not also taken as a short one."""
        parts = name_parts(cited)
        if (exact := ".".join(parts)) in self._symbols:
            return [exact]
        return [name for name in self._symbols if is_named(parts, path, name)]

    def fingerprint(self, qualified_name: str) -> str:
        if qualified_name not in self._fingerprints:
            self._fingerprints[qualified_name] = fingerprint(s.node for s in self._symbols[qualified_name])
        return self._fingerprints[qualified_name]

    def text(self, qualified_name: str) -> str:
        """Its source, redacted."""
        spans = (self._lines[s.node.range().start.line : s.end_line] for s in self._symbols[qualified_name])
        return redact(textwrap.dedent("\n".join(line for span in spans for line in span)))


def read_code(worktree: Path, path: str) -> bytes | None:
    try:
        target = files.inside(worktree, path)
        return files.read_bytes(target, _MOST_BYTES) if target else None
    except HardwonError:
        return None


def parse_file(worktree: Path, path: str) -> CodeFile | None:
    """None if it cannot be read or parsed."""
    data = read_code(worktree, path)
    return None if data is None else parse_code(path, data)


@lru_cache(maxsize=8)
def parse_code(path: str, data: bytes) -> CodeFile | None:
    """None if it cannot be parsed. Records tend to cite the same few files, so the last ones are kept."""
    try:
        text = files.decode_code(data)
        language = language_of(path, text)
        return CodeFile(text, language) if language else None
    except HardwonError:
        return None


def fingerprint(nodes: Iterable[SgNode]) -> str:
    """Equal for code that differs only in layout, comments, quotes, or redundant brackets and commas."""
    return files.digest("\0".join(token for node in nodes for token in _tokens(node)).encode())


def _tokens(root: SgNode) -> Iterator[str]:
    # A stack, because a long chain of `+` or `elif` nests deeper than Python recurses.
    pending: list[SgNode | str] = [root]
    while pending:
        node = pending.pop()
        if isinstance(node, str):
            yield node
            continue
        kind, children = node.kind(), node.children()
        if kind in _STRINGS and all(child.kind() in _STRING_PARTS for child in children):
            yield _plain_string(node.text())
        elif kind == "string_start":
            yield node.text().rstrip("\"'").lower()
        elif kind in ("jsx_text", "preproc_arg"):
            yield " ".join(node.text().replace("\\\n", " ").split())
        elif not children or _has_text_of_its_own(node, children):
            yield node.text().lower() if kind in _NUMBERS else node.text()
        else:
            kept = [child for child in children if not _is_noise(child, kind)]
            # A node around one child adds nothing, except that `(x,)` is not `(x)`.
            pending.extend(kept if len(kept) == 1 and kind != "tuple" else [")", *reversed(kept), "("])


def _is_noise(node: SgNode, parent_kind: str) -> bool:
    kind = node.kind()
    return kind in _PUNCTUATION or kind.endswith("comment") or (parent_kind == "block" and is_docstring(node))


def _has_text_of_its_own(node: SgNode, children: list[SgNode]) -> bool:
    """Some literals have nodes only for their quotes or escapes, and none for the text between."""
    kind = node.kind()
    if not any(word in kind for word in ("string", "literal", "heredoc", "format_specifier")):
        return False
    covered = "".join(child.text() for child in children)
    return kind == "string_content" or "".join(covered.split()) != "".join(node.text().split())


def _plain_string(literal: str) -> str:
    quoted = literal.lstrip("rRbBuUfF")
    prefix = literal[: len(literal) - len(quoted)].lower().replace("u", "")
    quote = 3 if quoted[:3] in ('"""', "'''") else 1
    return prefix + '"' + quoted[quote:-quote].replace("\\'", "'").replace('\\"', '"')
