"""A hash of what code says, blind to what a formatter or a comment changes."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from hardwon.sources.files import digest
from hardwon.sources.symbols import is_docstring

if TYPE_CHECKING:
    from ast_grep_py import SgNode

# The tree already says what these group and separate, and formatters add and drop them freely.
_PUNCTUATION = {",", ";", "(", ")", '"', "'", "string_end", "line_continuation", "empty_statement"}
_STRINGS = {"string", "encapsed_string"}
_STRING_PARTS = {"string_content", "string_fragment", "escape_sequence", "string_start", *_PUNCTUATION}
_NUMBERS = {"integer", "float", "number"}


def fingerprint(nodes: Iterable[SgNode]) -> str:
    """Equal for code that differs only in layout, comments, quotes, or redundant brackets and commas."""
    return digest("\0".join(token for node in nodes for token in _tokens(node)).encode())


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
