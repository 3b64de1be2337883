"""How a passage or a symbol looks: as a row, as highlighted lines, and as its links."""

from collections.abc import Collection, Sequence

from textual.content import Content
from textual.highlight import highlight

from hardwon.model.record import Record
from hardwon.model.sources import Entry, Preview, SourceHit
from hardwon.text.safe import printable
from hardwon.text.terms import spans
from hardwon_tui.places import Place
from hardwon_tui.widgets.sheet import Block, Row
from hardwon_tui.widgets.text import KEY, MATCH, MUTED, UNSURE, line, link, plain, spread

_CONTEXT_LINES = 3


def source_row(hit: SourceHit, width: int, terms: Collection[str]) -> Content:
    """Two lines: what it is, and where."""
    entry = hit.entry
    unsettled = entry.status not in ("", "current", "accepted")
    word = line(entry.status, UNSURE) if unsettled else line(entry.kind, "$text-secondary")
    # The end of a trail of headings, or of a path, says the most.
    title = line(_tail(entry.title, width - word.cell_length - 1), "", terms)
    return spread(title, word, width) + "\n" + line(_tail(hit.citation, width), MUTED)


def preview_blocks(hit: SourceHit, preview: Preview, terms: Collection[str]) -> list[Block]:
    """Numbered lines from just above the cited one, which is marked."""
    texts = printable(preview.text).expandtabs(4).split("\n")
    # Highlighting starts with the entry: the lines above it may be the end of a string or a comment.
    above = max(hit.entry.line - preview.first_line, 0)
    code = highlight("\n".join(texts[above:]), language=preview.language)
    lines = [*(plain(text, MUTED) for text in texts[:above]), *code.split(allow_blank=True)]
    digits = len(str(preview.first_line + len(lines)))
    blocks: list[Block] = []
    for number, text in enumerate(lines, preview.first_line):
        if number < hit.line - _CONTEXT_LINES:
            continue
        for start, end in spans(text.plain, terms) if terms and number <= hit.entry.end_line else ():
            text = text.stylize(MATCH, start, end)
        cited = number == hit.line
        label = Content.styled(f"{'▶' if cited else ' '}{number:>{digits}}", KEY if cited else MUTED)
        blocks.append(Row(label, text))
    return blocks


def link_blocks(entries: Sequence[Entry], records: Sequence[Record]) -> list[Block]:
    rows: list[Block] = [
        Row("record", link(f"{record.id} {record.title}", Place("records", record.id)), 10)
        for record in records
    ]
    for entry in entries:
        target = link(entry.title, Place("sources", path=entry.citation))
        rows.append(Row(entry.kind, target + " " + line(entry.citation, MUTED), 10))
    return rows or [plain("Nothing links here.", MUTED)]


def _tail(text: str, cells: int) -> str:
    return text if len(text) <= cells else "…" + text[len(text) - cells + 1 :]
