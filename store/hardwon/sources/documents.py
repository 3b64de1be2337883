"""Documents as sections that know their lines: Markdown and reStructuredText by heading, PDF by page."""

import posixpath
import re
import threading
from collections import Counter
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from hardwon.errors import HardwonError
from hardwon.sources.catalogue import Card, card_from_path, read_card
from hardwon.sources.files import decode
from hardwon.sources.grammars import suffix_of

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

MARKDOWN = (".md", ".markdown", ".mdx")
_SUFFIXES = {*MARKDOWN, ".rst", ".txt", ".pdf"}
_BARE_NAMES = {"readme", "changelog", "changes", "news", "contributing", "install", "todo", "notes"}
_NOT_PROSE = re.compile(r"cmakelists\.txt|robots\.txt|(.*-)?(requirements|constraints).*\.txt")
_ADORNMENT = re.compile(r"""([=\-~^"'`#*+_:.])\1+[ \t]*""")
_DUMP_LINES, _DUMP_SAMPLE = 200, 2000
# Five words in a row that are no identifiers, or a clause of a script that has no spaces.
_PROSE = re.compile(r"(?<!\S)[A-Z]?(?:[^\W\d_A-Z]+,? ){4}[^\W\d_A-Z]+\b|[^\x00-\u08ff\u2000-\u2bff\s]{10}")
_LOG_LINE = re.compile(r".{0,20}\d\d:\d\d:\d\d")
_NAMES = re.compile(r"\w[\w.` ]*")
_ASSEMBLY_HEADER = re.compile(r"\s*===.{0,300}, Version=\d+\.\d+\.\d+\.\d+")  # How .NET names an assembly.
_WINDOW_LINES = 5000
_PDFIUM = threading.Lock()  # PDFium crashes when two threads call it at once


class Section(NamedTuple):
    """From one heading up to the next of any level. What precedes the first heading has level 0."""

    headings: tuple[str, ...]  # outermost first
    level: int
    line: int
    text: str
    page: int = 0


class Document(NamedTuple):
    card: Card
    sections: tuple[Section, ...]


class _Heading(NamedTuple):
    row: int  # from 0
    level: int
    title: str


def is_document(path: str) -> bool:
    name = posixpath.basename(path).lower()
    return (suffix_of(name) in _SUFFIXES and not _NOT_PROSE.fullmatch(name)) or name in _BARE_NAMES


def is_dump(text: str) -> bool:
    """Whether plain text is a program's output: many lines, hardly any a sentence, most of a few shapes.

    Reflection dumps, symbol tables, logs and lists of data would crowd the documents out of a search.
    """
    lines = [line[:300] for line in text.split("\n") if line.strip()]
    if len(lines) < _DUMP_LINES:
        return _ASSEMBLY_HEADER.match(text) is not None
    lines = lines[:: len(lines) // _DUMP_SAMPLE + 1 | 1]
    prose = sum(bool(_PROSE.search(line)) and not _LOG_LINE.match(line) for line in lines)
    shapes = Counter(_NAMES.sub("w", line.strip())[:6] for line in lines)
    return prose < 0.02 * len(lines) and sum(n for _, n in shapes.most_common(12)) > 0.8 * len(lines)


def parse_document(path: str, data: bytes) -> Document:
    """The whole of a document, not yet redacted. Refuses, with the reason, one that cannot be read."""
    suffix = suffix_of(path)
    if suffix == ".pdf":
        card, sections = _pdf(path, data)
    else:
        text = decode(data)
        card, lines = read_card(path, text), text.split("\n")
        find_headings = _markdown_headings if suffix in MARKDOWN else _underlined_headings
        skipped = card.front_matter_lines
        sections = tuple(_sections(lines, list(find_headings([""] * skipped + lines[skipped:]))))
    first_heading = next(
        (section.headings[0] for section in sections if section.headings and section.level == 1), ""
    )
    return Document(card._replace(title=card.title or first_heading or posixpath.basename(path)), sections)


def _sections(lines: list[str], headings: list[_Heading]) -> Iterator[Section]:
    trail: list[_Heading] = []
    starts = [_Heading(0, 0, ""), *headings]
    for heading, end in zip(starts, [*(heading.row for heading in headings), len(lines)], strict=True):
        trail = [*(above for above in trail if 0 < above.level < heading.level), heading]
        if text := "\n".join(lines[heading.row : end]).rstrip():
            yield Section(
                tuple(step.title for step in trail if step.title), heading.level, heading.row + 1, text
            )


@cache
def _markdown() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").enable("table").disable(["inline", "text_join"])


def _markdown_headings(lines: list[str]) -> Iterator[_Heading]:
    """A window of lines at a time, because the parser's tokens take forty times the text's memory."""
    start, size = 0, _WINDOW_LINES
    while start < len(lines):
        tokens = _markdown().parse("\n".join(lines[start : start + size]))
        blocks = [(token.map[0], at) for at, token in enumerate(tokens) if token.level == 0 and token.map]
        # The window's last block may go on beyond it, so the next window begins with that block.
        step = blocks.pop()[0] if blocks and start + size < len(lines) else size
        for row, at in blocks:
            if tokens[at].type == "heading_open":
                yield _Heading(start + row, int(tokens[at].tag[1]), " ".join(tokens[at + 1].content.split()))
        start, size = start + step, _WINDOW_LINES if step else 2 * size


def _underlined_headings(lines: list[str]) -> Iterator[_Heading]:
    """As in reStructuredText, a style of underline takes its level from the order of first use."""
    styles: dict[tuple[str, bool], int] = {}
    for row in range(len(lines) - 1):
        title, underline = lines[row].strip(), lines[row + 1].rstrip()
        if not title or not _ADORNMENT.fullmatch(underline) or _ADORNMENT.fullmatch(title):
            continue
        overlined = row > 0 and lines[row - 1].rstrip() == underline
        start = row - overlined
        opens_block = start == 0 or not lines[start - 1].strip() or _ADORNMENT.fullmatch(lines[start - 1])
        if (
            opens_block
            and len(underline) >= min(len(title), 4)
            and (overlined or not lines[row][0].isspace())
        ):
            yield _Heading(start, styles.setdefault((underline[0], overlined), len(styles) + 1), title)


def _pdf(path: str, data: bytes) -> tuple[Card, tuple[Section, ...]]:
    import pypdfium2

    try:
        with _PDFIUM, pypdfium2.PdfDocument(data) as pdf:
            title = pdf.get_metadata_value("Title").strip()
            pages = []
            for page in pdf:
                pages.append(page.get_textpage().get_text_bounded())
                page.close()
    except pypdfium2.PdfiumError as error:
        locked = error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY)
        raise HardwonError(
            "an encrypted PDF that needs a password" if locked else "a damaged PDF, or no PDF"
        ) from error
    # PDFium marks a hyphen at the end of a line with U+0002, having joined the two halves.
    texts = ["\n".join(page.replace("\x02", "").splitlines()).rstrip() for page in pages]
    if not any(texts):
        raise HardwonError("a PDF without text, probably a scan")
    blank = [str(number) for number, text in enumerate(texts, 1) if not text]
    warnings = (f"no text on page {', '.join(blank)}",) if blank else ()
    sections = tuple(Section((), 0, 1, text, number) for number, text in enumerate(texts, 1) if text)
    return card_from_path(path)._replace(title=title, warnings=warnings), sections
