"""The functions, classes, methods and types of a source file, from its syntax tree."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from hardwon.errors import HardwonError
from hardwon.sources.definitions import Definition, define
from hardwon.sources.grammars import DEFINITIONS, comment_nodes

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_HOLDS_METHODS = {"class", "struct", "interface", "enum", "scope"}
# Nodes that add a decorator, `export` or `template <...>` to the one definition inside them.
_WRAPPERS = {
    "decorated_definition",
    "template_declaration",
    "export_statement",
    "lexical_declaration",
    "variable_declaration",
    "type_declaration",
}
_COMMENT_MARKS = re.compile(r"^[ \t]*(?:/[/*]+!?|\*+(?!/)|#+)[ \t]?|\*+/$", re.MULTILINE)
_DECORATION = re.compile(r"(?:\s*+(?:#\[|@)[^\n]*+)*+\s*")
# Without the preprocessor, `class SHOP_EXPORT Cart {` reads as a function called Cart.
_EXPORT_MACRO = re.compile(r"\b(class|struct) +[A-Z][A-Z\d_]{2,}(?= +(?!final\b)\w+(?: final)?\s*[:{])")
# Kotlin's grammar takes some annotated definitions for expressions, and finds them once this is blanked.
_FILE_LEVEL_ANNOTATION = re.compile(r"^@\w+(?:\(.*\))?$", re.MULTILINE)
_BRACKET_PADDING = re.compile(r"(?<=[(\[]) |,? (?=[)\]])")
PIECE_CHARS = 4 * 1024 * 1024
# Best first: an unindented word after an empty line, any unindented word, an empty line, any line.
_CUTS = (r"\n\n(?=[\w@#/])", r"\n(?=\w)", r"\n\n", r"\n")
NO_PARSER = "parsing code needs ast-grep-py, which has no wheel for this system and Python"


class NoParser(HardwonError):
    """ast-grep-py is not installed, which is no fault of the file."""


class Symbol(NamedTuple):
    name: str
    kind: str
    parent: str  # the dotted names of what encloses it
    line: int  # where its name stands, from 1
    end_line: int
    signature: str
    doc: str  # its docstring, or the comment above it
    node: SgNode  # all of it, decorators included

    @property
    def qualified_name(self) -> str:
        return f"{self.parent}.{self.name}" if self.parent else self.name


class _Scope(NamedTuple):
    end: int
    names: list[str]
    kind: str
    local: bool


class _Span(NamedTuple):
    start: int
    end: int


def find_nodes(text: str, language: str, kinds: Sequence[str]) -> list[SgNode]:
    """Every node of these kinds, in the order of the file. A syntax error hides only what it breaks."""
    try:
        from ast_grep_py import SgRoot
    except ImportError:
        raise NoParser(NO_PARSER) from None
    found = SgRoot(text, language).root().find_all(any=[{"kind": kind} for kind in kinds])
    return [node for node in found if node.is_named()]


def parse_symbols(text: str, language: str) -> list[Symbol]:
    """The symbols that `text` defines, in the order of the file."""
    kinds = DEFINITIONS[language]
    if language == "cpp":
        text = _EXPORT_MACRO.sub(lambda found: found[1].ljust(len(found[0])), text)
    wanted = [*kinds, *comment_nodes(language)]
    nodes = find_nodes(text, language, wanted)
    if language == "kotlin" and _FILE_LEVEL_ANNOTATION.search(text):
        bare = _FILE_LEVEL_ANNOTATION.sub(lambda found: " " * len(found[0]), text)
        nodes = max(nodes, find_nodes(bare, language, wanted), key=len)
    comments = [_span(node) for node in nodes if node.kind() not in kinds]
    scopes = [_Scope(len(text) + 1, [], "module", False)]
    symbols = []
    for node in nodes:
        if (listed := kinds.get(node.kind())) is None:
            continue
        start, end = _span(node)
        while scopes[-1].end <= start:
            scopes.pop()
        scope = scopes[-1]
        if (definition := define(node, listed, language, local=scope.local)) is None:
            continue
        names = [*scope.names, *definition.names]
        kind = definition.kind
        if kind not in ("constant", "type"):
            scopes.append(_Scope(end, names, kind, scope.local or kind == "function"))
        if kind == "scope":
            continue
        in_mixin = language == "ruby" and bool(scope.names)
        if kind == "function" and (scope.kind in _HOLDS_METHODS or len(definition.names) > 1 or in_mixin):
            kind = "method"
        whole = _with_wrappers(node, kinds)
        symbols.append(
            Symbol(
                name=names[-1],
                kind=kind,
                parent=".".join(names[:-1]),
                line=definition.name.range().start.line + 1,
                end_line=_last_line(node),
                signature=_signature(text, node if language == "python" else whole, definition, comments),
                doc=_docstring(definition.body) or _comment_above(text, _span(whole).start, comments),
                node=whole,
            )
        )
    return symbols


def is_docstring(node: SgNode) -> bool:
    first = node.child(0) if node.kind() == "expression_statement" else None
    return first is not None and first.kind() == "string" and first.next() is None


def _span(node: SgNode) -> _Span:
    extent = node.range()
    return _Span(extent.start.index, extent.end.index)


def _last_line(node: SgNode) -> int:
    end = node.range().end
    return end.line + 1 if end.column else end.line


def _with_wrappers(node: SgNode, kinds: dict[str, str]) -> SgNode:
    while (parent := node.parent()) and parent.kind() in _WRAPPERS:
        if any(sibling and sibling.kind() in (",", "(", *kinds) for sibling in (node.prev(), node.next())):
            break
        node = parent
    return node


def _signature(text: str, node: SgNode, definition: Definition, comments: list[_Span]) -> str:
    """The definition up to its body, on one line and without comments."""
    start, end = _span(node)
    if definition.body:
        end = _span(definition.body).start
    elif definition.kind in ("constant", "macro") and (line_end := text.find("\n", start, end)) >= 0:
        end = line_end
    pieces = []
    for comment in comments[bisect_left(comments, (start, 0)) : bisect_left(comments, (end, 0))]:
        pieces.append(text[start : comment.start])
        start = comment.end
    signature = " ".join(" ".join([*pieces, text[start:end]]).split())
    return _BRACKET_PADDING.sub("", signature).removesuffix("; end").removesuffix(" end").rstrip(" :;=\\")


def _docstring(body: SgNode | None) -> str:
    first = body.child(0) if body and body.kind() == "block" else None
    return first.text().lstrip("rRuU").strip("\"'").strip() if first and is_docstring(first) else ""


def _comment_above(text: str, start: int, comments: list[_Span]) -> str:
    """The comments that stand on lines of their own directly above `start`, without their marks."""
    lines: list[str] = []
    for position in range(bisect_left(comments, (start, 0)) - 1, -1, -1):
        comment = comments[position]
        if start - comment.end > 500:
            break
        gap = text[comment.end - 1 : start]  # some grammars count the line break as part of the comment
        before = text[text.rfind("\n", 0, comment.start) + 1 : comment.start]
        if before.strip() or re.search(r"\n\s*\n", gap) or not _DECORATION.fullmatch(gap, 1):
            break
        lines.append(_COMMENT_MARKS.sub("", text[comment.start : comment.end].strip()))
        start = comment.start
    return "\n".join(reversed(lines)).strip()


class Piece(NamedTuple):
    lines_before: int
    text: str
    #: It begins inside a block, so what encloses its first definitions is not in it.
    torn: bool


def pieces(text: str) -> Iterator[Piece]:
    """A file in pieces to parse, because a syntax tree takes some fifty times its text's memory.

    Nearly every file is one piece. The others are cut between top-level definitions where possible.
    """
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
