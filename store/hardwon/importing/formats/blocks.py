"""Reads Markdown as a flat run of blocks: headings, tags, paragraphs, bullets, rows and code."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from textwrap import dedent
from typing import NamedTuple

from markdown_it import MarkdownIt

_TAG = re.compile(r"<(/?)([^\W\d][\w:.-]*)(\s[^<>]*)?>")
_LAYOUT_TAGS = ("details", "div", "p", "section", "center")
_HTML_HEADING = re.compile(r"<h([1-6])[^<>]*>(.*)</h\1>")
_TITLE = re.compile(
    r"(?:[^\w\s*<]+ )?(\*\*|__)((?:(?!\1).)+)\1[:：]?|(?:<details[^<>]*>)?<summary>.*</summary>"
)
ENDS_IN_COLON = re.compile(r"[:：][*_]*\Z")
MARKER = re.compile(r"\s*(?:[-*+]|\d+[.)])\s")
_COMMENT = re.compile(r"(?s)<!--.*?(?:-->|\Z)")
_REFERENCE = re.compile(r"\[[^\]\n]*\]\([^)\n]*\)|@\S*[./]\S+")
_CHECKBOX = re.compile(r"^\[[ xX]\] +")
_CELL_BORDER = re.compile(r"(?<!\\)\|")


class Block(NamedTuple):
    #: `heading`, `open` or `close` (a tag), `break`, `title`, `prose`, `example` (prose with its code), `code`,
    #: `item`, `link` or `omitted`.
    kind: str
    line: int
    text: str
    level: int = 0
    #: A tag's name, an example's prose, or what an omitted block is.
    detail: str = ""


def read_blocks(text: str) -> Iterator[Block]:
    # Pasted text has no-break spaces, after which Markdown sees neither a bullet nor a heading.
    lines = [line.rstrip() for line in text.replace("\xa0", " ").split("\n")]
    parser = MarkdownIt("commonmark").enable("table").disable(["inline", "reference"])
    tokens = parser.parse("\n".join(_masked(lines)))
    for position, token in enumerate(tokens):
        bullet = token.type == "list_item_open" and token.level == 1 and token.markup in "-*+"
        if not token.map or (token.level and not bullet) or token.type == "bullet_list_open":
            continue
        line, source = token.map[0] + 1, dedent("\n".join(lines[slice(*token.map)])).strip()
        if token.type == "heading_open":
            title = tokens[position + 1].content if token.markup[0] == "#" else source.rpartition("\n")[0]
            yield Block("heading", line, " ".join(title.split()), int(token.tag[1]))
        elif token.type == "hr":
            yield _divider(line, source)
        elif token.type == "table_open":
            yield from _rows(line, source)
        elif token.type in ("fence", "code_block"):
            yield Block("code", line, source)
        elif bullet:
            first, _, nested = _CHECKBOX.sub("", source[1:].strip()).partition("\n")
            yield _content("item", line, f"{first}\n{dedent(nested)}".strip())
        elif token.type == "ordered_list_open":
            yield Block("item", line, source)
        elif token.type == "html_block":
            yield Block("omitted", line, " ".join(_COMMENT.findall(source)), detail="a comment")
            if rest := _COMMENT.sub("", source).strip():
                yield _content("prose", line, rest)
        else:
            yield _content("prose", line, source)


def _masked(lines: Sequence[str]) -> Iterator[str]:
    """The lines for the parser, with a thematic break in place of each tag, and of each label inside a list.

    Markdown would take all that a tag holds for HTML, and such a label for the end of the bullet above it.
    """
    closed = {tag[2] for line in lines if (tag := _TAG.fullmatch(line.strip())) and tag[1]}
    in_list = False
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        text = line.lstrip()
        indent, tag = line.removesuffix(text), _TAG.fullmatch(text)
        label = not indent and not MARKER.match(line) and not line.startswith(("#", "```", "~~~", "<!--"))
        label = label and (not following or bool(MARKER.match(following))) and is_label(line)
        if (
            (tag and tag[2] in closed)
            or _HTML_HEADING.fullmatch(text)
            or (in_list and label and "-->" not in line)
        ):
            yield f"{indent}___"
        else:
            yield f"{indent}x{text[1:]}" if text.startswith("<") and not text.startswith("<!--") else line
        in_list = bool(text) and (in_list or bool(MARKER.match(line)))


def is_label(text: str) -> bool:
    return bool(ENDS_IN_COLON.search(text) or _TITLE.fullmatch(text))


def _divider(line: int, source: str) -> Block:
    if heading := _HTML_HEADING.fullmatch(source):
        return Block("heading", line, heading[2].strip(), int(heading[1]))
    if tag := _TAG.fullmatch(source):
        name = "" if tag[2] in _LAYOUT_TAGS else source[1:-1]
        return Block("close" if tag[1] else "open", line, name, detail=tag[2])
    return _content("prose", line, source) if source.strip("-*_ \t") else Block("break", line, "")


def _content(kind: str, line: int, text: str) -> Block:
    if not text or all(_REFERENCE.fullmatch(part) for part in text.split("\n")):
        return Block("link", line, text)
    titled = kind == "prose" and _TITLE.fullmatch(text) and not text.rstrip("*_").endswith((".", "。", "!"))
    return Block("title" if titled else kind, line, text)


def _rows(line: int, table: str) -> Iterator[Block]:
    """Each cell goes after the heading of its column, which may be all that tells a "do" from a "don't"."""
    header, _, *rows = (
        [cell.strip() for cell in _CELL_BORDER.split(row.strip().removeprefix("|"))]
        for row in table.split("\n")
    )
    for number, row in enumerate(rows, line + 2):
        cells = [f"{name}: {cell}" if name else cell for name, cell in zip_longest(header, row) if cell]
        yield _content("item", number, "; ".join(cells))
    columns = zip_longest(header, *rows)
    if unused := [name for name, *cells in columns if name and not any(cells)]:
        yield Block("omitted", line, " | ".join(unused), detail="an empty column")
