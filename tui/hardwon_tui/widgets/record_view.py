"""How a record looks: as a row of a list, and in full."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from textual.content import Content

from hardwon.model.record import FINDING, Record
from hardwon_tui.places import Place
from hardwon_tui.widgets.sheet import Block, Heading, Row
from hardwon_tui.widgets.text import BAD, GOOD, MUTED, UNSURE, dotted, line, link, plain, spread

INDENT = 12
_ROOM_FOR_ID = 64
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


def badge(word: str) -> Content:
    """A status, kind, conclusion or outcome, with its glyph and colour."""
    glyph, style = _LOOKS.get(word, _PLAIN_LOOK)
    return line(f"{glyph} {word}", style)


def standing_of(record: Record) -> str:
    """The one word that says most about a record."""
    if not record.live:
        return record.status
    return record.conclusion if record.kind == FINDING else record.kind


def record_row(record: Record, width: int, terms: Collection[str] = ()) -> Content:
    glyph, style = _LOOKS.get(standing_of(record), _PLAIN_LOOK)
    title = line(record.title, "" if record.live or record.status == "pending" else MUTED, terms)
    marks = Content.assemble(
        ("global " if record.scope == "global" else "", MUTED),
        ("confirmed", GOOD) if record.status == "confirmed" else (standing_of(record), style),
    )
    name = (f"{record.id} " if width >= _ROOM_FOR_ID else "", MUTED)
    return spread(Content.assemble(name, (f"{glyph} ", style), title), marks, width)


def record_listing(records: Sequence[Record]) -> list[Content]:
    """For a question about these records: the first few, and how many more."""
    rest = [plain(f"and {len(records) - _LISTED:,} more", MUTED)] if len(records) > _LISTED else []
    return [record_row(record, 65) for record in records[:_LISTED]] + rest


def record_label(record: Record) -> Content:
    """For the border of a pane."""
    return dotted(record.id, record.kind, record.status, f"revision {record.revision}")


def record_blocks(record: Record, terms: Collection[str] = ()) -> list[Block]:
    """What was seen, guessed, tried and concluded, always apart and in that order, then what it cites."""

    def rows(label: Content | str, texts: Iterable[str]) -> list[Block]:
        return [Row(label, plain(text, "", terms), INDENT) for text in texts if text]

    def noted(label: Content | str, text: str, note: str) -> Row:
        return Row(label, plain(text, "", terms) + plain(note and f"\n{note}", MUTED, terms), INDENT)

    title = plain(record.title, "bold" if len(record.title) < 300 else "", terms)
    blocks: list[Block] = [title, *_cautions(record)]
    observed = rows("Symptom", record.symptoms)
    observed += [noted("Fact", text, source and f"source: {source}") for text, source in record.facts]
    inferred: list[Block] = [noted(badge(status or "open"), text, "") for text, status in record.hypotheses]
    tried: list[Block] = [noted(badge(how or "tried"), action, why) for action, how, why in record.attempts]
    tried += rows(badge("failed"), record.failed_attempts)
    concluded = rows("Cause", [record.root_cause]) + rows("Change", record.changes)
    concluded += rows("Proof", [record.verification]) + rows("Constraint", record.constraints)
    if record.kind == FINDING and not concluded:
        concluded = [plain("No cause is recorded.", MUTED)]
    for heading, section in (
        (Heading("OBSERVED", style="$text-secondary"), observed),
        (Heading("INFERRED", style=UNSURE), inferred),
        (Heading("TRIED", style="$text-accent"), tried),
        (Heading("CONCLUDED", badge(record.conclusion), GOOD), concluded),
        (Heading("RECALLED BY"), list(_cited(record))),
    ):
        if section:
            blocks += [heading, *section]
    return blocks


def _cautions(record: Record) -> Iterator[Block]:
    if record.status == "pending":
        yield dotted(badge("pending"), line("an agent's write, not recalled until it is accepted", MUTED))
    elif record.superseded_by:
        successor = link(record.superseded_by, Place("records", record.superseded_by))
        yield Content.assemble(badge(record.status), (" by ", MUTED), successor, (" · never recalled", MUTED))
    elif not record.live:
        yield dotted(badge(record.status), line("never recalled", MUTED))
    if not record.live and record.change.verb == record.status and record.change.reason:
        yield Row("Because", plain(record.change.reason))


def _cited(record: Record) -> Iterator[Block]:
    for label, links in (
        ("Files", [link(path, Place("sources", record.id, path=path)) for path in record.files]),
        ("Symbols", [link(name, Place("sources", record.id, symbol=name)) for name in record.symbols]),
        ("Tags", [link(f"#{tag}", Place("records", tag=tag)) for tag in record.tags]),
    ):
        if links:
            yield Row(label, Content("  ").join(links), INDENT)
    if record.standing or record.wants_standing:
        when = "In every session, whatever the prompt" if record.standing else "Once a person confirms it"
        yield Row("Standing", Content(when), INDENT)
    if record.scope == "global":
        yield Row("Scope", Content("Every project"), INDENT)
    if record.weight != Record().weight:
        yield Row("Weight", Content(f"{record.weight} of 5"), INDENT)
