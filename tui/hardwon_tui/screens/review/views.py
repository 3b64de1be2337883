"""How an item in Review looks: as a row, and with its evidence."""

from collections.abc import Iterator

from textual.content import Content

from hardwon.model.leads import Lead
from hardwon.model.record import Record
from hardwon.model.review import DONE, Evidence, ReviewItem
from hardwon.text.safe import shorten
from hardwon_tui.places import Place
from hardwon_tui.widgets.diff import record_diff, unified_diff
from hardwon_tui.widgets.record_view import record_blocks
from hardwon_tui.widgets.sheet import Block, Heading, Row
from hardwon_tui.widgets.text import BAD, GOOD, MUTED, UNSURE, ago, dotted, hint, line, link, plain, spread

_LOOKS = {
    "conflict": ("≠", BAD),
    "stale": ("!", UNSURE),
    "changed": ("~", "$text-accent"),
    "new": ("+", GOOD),
    "ignored": ("↻", BAD),
    "noisy": ("≈", UNSURE),
    "lead": ("»", "$text-primary"),
    "duplicate": ("=", "$text-secondary"),
    "unverified": ("?", UNSURE),
    "unused": ("·", MUTED),
}
_RIGHT, _FIX, _GO = ("c", "right"), ("=", "needs fixing"), ("del", "should go")
#: The keys that usually settle an item, where they say more than those three.
_CHOICES = {
    "conflict": (("K", "this one is right"), ("O", "the other is"), ("x", "both are"), _FIX),
    "duplicate": (("m", "merge"), ("K", "keep this one"), ("O", "keep the other"), ("x", "they differ")),
    "stale": (("c", "still right"), _FIX, _GO),
    "changed": (_RIGHT, _FIX, _GO, ("R", "revert")),
    "ignored": (("N", "guard it"), _FIX, _GO, ("x", "leave it")),
    "lead": (("c", "right: make it a record"), _FIX, _GO),
}


def reason_badge(reason: str) -> Content:
    glyph, style = _LOOKS[reason]
    return line(f"{glyph} {reason}", style)


def item_row(item: ReviewItem, width: int) -> Content:
    glyph, style = _LOOKS[item.reason]
    title = spread(
        line(glyph, f"bold {style}") + " " + line(item.title), line("held" * item.held, UNSURE), width
    )
    why = "  " + dotted(line(item.reason, style), line(item.why, MUTED))
    return title + "\n" + why.truncate(width, ellipsis=True)


def opening_blocks(evidence: Evidence, outlook: str) -> Iterator[Block]:
    """Why the item is here, the keys that settle it, and a line kept free for the `outlook`."""
    item, record = evidence.item, evidence.record
    yield Row(reason_badge(item.reason), plain(item.why, "bold"))
    if item.retires and item.held:
        yield plain("The record stays in effect until you agree that it should go.", MUTED)
    elif item.held or evidence.lead:
        then = " Then it goes into every session." if record.standing else ""
        yield plain(f"Agents are told nothing of this until you accept it.{then}", MUTED)
    elif record.wants_standing:
        yield plain("Once you confirm it, it goes into every session.", MUTED)
    # No-break spaces keep each key beside its words when the line wraps.
    hints = (hint(key, does) for key, does in _choices(evidence))
    yield Content("   ").join(Content(h.plain.replace(" ", "\xa0"), list(h.spans)) for h in hints)
    yield plain(outlook, MUTED)


def evidence_blocks(evidence: Evidence, now: float) -> Iterator[Block]:
    item, record, other, changes, drifts, lead, shared = evidence
    if lead:
        yield from _lead_blocks(lead, now)
        return
    if shared:
        yield plain(shared.describe(), MUTED)
    if other and item.other_id:
        yield Heading("DIFFERENCES", "- the other  + this one")
        yield from record_diff(other._replace(status=record.status, supersedes=record.supersedes), record)
        yield from () if changes else [plain("None.", MUTED)]
    elif other and item.held:
        yield Heading(
            "WHAT WOULD CHANGE", "- ours  + theirs" if item.reason == "conflict" else _by(other, now)
        )
        yield from [*record_diff(record, other), *_because(other)]
    elif other:
        yield Heading("SINCE YOU LAST LOOKED", f"revision {other.revision} to {record.revision}")
        yield from [*record_diff(other, record), *_because(record)]
    for drift in drifts:
        yield Heading("THE CODE", drift.describe(), UNSURE if drift.stale else MUTED)
        # The first lines name the two sides and give line numbers within the symbol, which tell nothing.
        yield from unified_diff("\n".join(drift.diff.splitlines()[3:]))
    yield Heading("THIS ONE" if item.other_id else "THE RECORD", _by(record, now))
    yield from record_blocks(record)
    if record.origin.source:
        yield Row("From", plain(record.origin.source), 12)
    if record.supersedes:
        yield Row("Replaces", Content("  ").join(link(i, Place("records", i)) for i in record.supersedes), 12)
    if other and item.other_id:
        yield Heading("THE OTHER", _by(other, now))
        yield from [link(other.id, Place("records", other.id)), *record_blocks(other)]


def decided(item: ReviewItem, decision: str) -> str:
    """What to say once it is done."""
    if decision in ("keep", "keep-other"):
        kept, retired = (item.record_id, item.other_id)[:: 1 if decision == "keep" else -1]
        return f"Kept {kept}, which supersedes {retired}."
    if item.retires and decision in ("accept", "reject"):
        return f"{item.record_id} is {'retired' if decision == 'accept' else 'in effect'}."
    if decision == "confirm" and item.other_id and not item.held:
        return f"Confirmed {item.record_id}. K retires the other of the pair, and x keeps both."
    if decision == "confirm" and item.reason == "ignored":
        return f"Confirmed {item.record_id}. Agents still ignore it: N guards it, and x dismisses this."
    return f"{DONE[decision].capitalize()} {'the lead' if item.reason == 'lead' else item.record_id}."


def _lead_blocks(lead: Lead, now: float) -> Iterator[Block]:
    yield Heading("THE DRAFT", "by your language model" if lead.by_model else "from the evidence")
    yield from record_blocks(lead.draft)
    for seen in lead.evidence:
        yield Heading("SEEN", dotted(line(ago(seen.time, now), MUTED), line(seen.source, MUTED)))
        yield from (Row(label, plain(shorten(text, 600)), 6) for label, text in seen.parts)
        if seen.session:
            yield Row("", link(f"the timeline of {seen.session}", Place("recalls", session=seen.session)), 6)
    if lead.sessions > len(lead.evidence):
        yield plain(f"\nand in {lead.sessions - len(lead.evidence):,} more", MUTED)


def _choices(evidence: Evidence) -> tuple[tuple[str, str], ...]:
    item, waiting = evidence.item, evidence.other or evidence.record
    if item.retires and not item.held:
        return ("c", "right: bring it back"), _FIX, ("del", "should stay gone")
    if not item.held:
        return _CHOICES.get(item.reason, (_RIGHT, _FIX, _GO))
    if item.other_id:
        return ("A", "replace the other"), ("R", "keep the other"), ("e", "edit")
    if item.reason == "conflict":
        return ("A", "take theirs"), ("R", "keep ours"), ("e", "edit ours")
    trust = [("T", "trust this repository")] if waiting.change.actor == "sync" else []
    if item.retires:
        return ("c", "right: keep it"), _FIX, ("del", "should go, as proposed"), *trust
    if evidence.other:
        return ("c", "right: make the change"), ("=", "edit the record"), ("del", "drop the change"), *trust
    return _RIGHT, _FIX, _GO, *trust


def _by(record: Record, now: float) -> Content:
    change = record.change
    parts = (f"{change.verb} by {change.actor}", ago(record.updated_at, now), change.session)
    return dotted(*(line(part, MUTED) for part in parts))


def _because(record: Record) -> list[Block]:
    return [Row("Because", plain(record.change.reason))] if record.change.reason else []
