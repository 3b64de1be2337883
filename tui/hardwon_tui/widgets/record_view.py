"""How a record looks: as a row of a list, and in full."""

from collections.abc import Collection, Iterator, Sequence

from textual.content import Content

from hardwon.model.fields import GUARDS, Field, sections
from hardwon.model.record import FINDING, Record
from hardwon_tui.places import Place
from hardwon_tui.widgets.sheet import Block, Heading, Row
from hardwon_tui.widgets.text import BAD, GOOD, MUTED, UNSURE, dotted, line, link, plain, spread

INDENT = 12
#: In a narrower row the title needs the room.
_ROOM_FOR_ID = 88
_LISTED = 8
_PLAIN_LOOK = ("•", "$text-secondary")
_LOOKS = {
    **dict.fromkeys(("confirmed", "verified", "succeeded"), ("✓", GOOD)),
    **dict.fromkeys(("invalidated", "rejected", "failed"), ("✗", BAD)),
    **dict.fromkeys(("inferred", "open", "question"), ("?", UNSURE)),
    **dict.fromkeys(("superseded", "corrected"), ("→", MUTED)),
    "constraint": ("■", "$text-accent"),
    "pitfall": ("!", "$text-accent"),
    "decision": ("◆", "$text-secondary"),
    "preference": ("◇", "$text-secondary"),
    "task": ("□", "$text-secondary"),
    "summary": ("≡", "$text-secondary"),
    "partial": ("~", UNSURE),
    "pending": ("…", UNSURE),
    "forgotten": ("×", MUTED),
}
_HELD = {"import": "imported", "sync": "from the repository"}
_HEADING_STYLES = {"OBSERVED": "$text-secondary", "INFERRED": UNSURE, "TRIED": "$text-accent"}


def badge(word: str) -> Content:
    """A status, kind, conclusion or outcome, with its glyph and colour."""
    glyph, style = _LOOKS.get(word, _PLAIN_LOOK)
    return line(f"{glyph} {word}", style)


def standing_of(record: Record) -> str:
    """The one word that says most about a record."""
    if not record.live:
        return record.status
    return record.conclusion if record.kind == FINDING else record.kind


def record_row(record: Record, width: int, terms: Collection[str] = (), *, with_id: bool = False) -> Content:
    glyph, style = _LOOKS.get(standing_of(record), _PLAIN_LOOK)
    title = line(record.title, "" if record.live or record.status == "pending" else MUTED, terms)
    marks = Content.assemble(
        ("global " if record.scope == "global" else "", MUTED),
        (f"{record.guard}s " if record.guarded else "", BAD),
        ("confirmed", GOOD) if record.status == "confirmed" else (standing_of(record), style),
    )
    name = (f"{record.id} " if with_id or width >= _ROOM_FOR_ID else "", MUTED)
    return spread(Content.assemble(name, (f"{glyph} ", style), title), marks, width)


def record_listing(records: Sequence[Record]) -> list[Content]:
    """For a question about these records: the first few, and how many more."""
    rest = [plain(f"and {len(records) - _LISTED:,} more", MUTED)] if len(records) > _LISTED else []
    return [record_row(record, 65, with_id=True) for record in records[:_LISTED]] + rest


def record_label(record: Record) -> Content:
    """For the border of a pane."""
    return dotted(record.id, record.kind, record.status, f"revision {record.revision}")


def record_blocks(record: Record, terms: Collection[str] = ()) -> list[Block]:
    """What was seen, guessed, tried and concluded, always apart and in that order, then what it cites."""
    title = plain(record.title, "bold" if len(record.title) < 300 else "", terms)
    blocks: list[Block] = [title, *_cautions(record)]
    for name, fields in sections():
        rows = [row for field in fields for row in _rows(record, field, terms)]
        if name == "CONCLUDED" and record.kind == FINDING:
            blocks.append(Heading(name, badge(record.conclusion), GOOD))
            blocks += rows or [plain("No cause is recorded.", MUTED)]
        elif rows:
            style = _HEADING_STYLES.get(name)
            blocks += [Heading(name, style=style) if style else Heading(name), *rows]
    return blocks


def _rows(record: Record, field: Field, terms: Collection[str]) -> list[Block]:
    """Nothing for a field that is at its default. Most fields get a row for each entry, under their label."""
    value = getattr(record, field.name)
    label: Content | str = field.singular.capitalize() or field.label
    if field.name == "standing" and (value or record.wants_standing):
        when = "In every session, whatever the prompt" if value else "Once a person confirms it"
        return [Row(label, Content(when), INDENT)]
    if value == Record._field_defaults[field.name] or field.name == "conclusion":
        return []
    if links := _links(record, field.name):
        return [Row(field.label, Content("  ").join(links), INDENT)]
    if field.parts and not field.one_part:
        return [_entry_row(field, entry, terms) for entry in value]
    spelt = {"scope": "Every project", "weight": f"{value} of 5"}
    if field.name == "guard":
        spelt["guard"] = f"{value}: {GUARDS[value]}"
    texts = (spelt[field.name],) if field.name in spelt else field.lines(value)
    label = badge("failed") if field.name == "failed_attempts" else label
    return [Row(label, plain(text, "", terms), INDENT) for text in texts]


def _entry_row(field: Field, entry: tuple[str, ...], terms: Collection[str]) -> Row:
    """Its verdict is the label, and its other parts are notes beneath it."""
    label: Content | str = field.singular.capitalize()
    text = plain(entry[0], "", terms)
    for part, value in zip(field.parts[1:], entry[1:], strict=True):
        if part.choices:
            label = badge(value or field.entry_type._field_defaults[part.name] or "tried")
        elif value:
            text += plain(f"\n{value}" if part.name == "why" else f"\n{part.name}: {value}", MUTED, terms)
    return Row(label, text, INDENT)


def _cautions(record: Record) -> Iterator[Block]:
    if record.status == "pending":
        origin = (
            "picked out of a prompt or summary"
            if record.guessed
            else _HELD.get(record.change.actor, "an agent's write")
        )
        yield dotted(badge("pending"), line(f"{origin}, not recalled until it is accepted", MUTED))
    elif record.superseded_by:
        successor = link(record.superseded_by, Place("records", record.superseded_by))
        yield Content.assemble(badge(record.status), (" by ", MUTED), successor, (" · never recalled", MUTED))
    elif not record.live:
        yield dotted(badge(record.status), line("never recalled", MUTED))
    if not record.live and record.change.verb == record.status and record.change.reason:
        yield Row("Because", plain(record.change.reason))


def _links(record: Record, name: str) -> list[Content]:
    match name:
        case "files":
            return [link(path, Place("sources", record.id, path=path)) for path in record.files]
        case "symbols":
            return [link(symbol, Place("sources", record.id, symbol=symbol)) for symbol in record.symbols]
        case "tags":
            return [link(f"#{tag}", Place("records", tag=tag)) for tag in record.tags]
    return []
