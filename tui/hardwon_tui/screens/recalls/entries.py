"""How entries of the audit trail read: in the list, above a ranking, and as the text that went in."""

from typing import NamedTuple

from textual.content import Content

from hardwon.model.audit import AuditEntry
from hardwon.model.recall import Recall
from hardwon.model.record import Record
from hardwon.text.phrases import counted
from hardwon_tui.places import Place
from hardwon_tui.replay.rows import outcome, remarks, tally
from hardwon_tui.widgets.ranking_text import budget_used, injected_text
from hardwon_tui.widgets.record_view import record_blocks
from hardwon_tui.widgets.sheet import Block, Heading, Row
from hardwon_tui.widgets.text import (
    GOOD,
    KEY,
    MUTED,
    UNSURE,
    ago,
    dotted,
    line,
    link,
    moment,
    plain,
    spread,
)

NO_RECALLS = Content.assemble(
    ("No recalls yet.\n", "bold"),
    ("Each prompt to a connected agent shows up here. Press ", MUTED),
    ("t", KEY),
    (" to try a prompt now, ", MUTED),
    ("B", KEY),
    (" for past sessions, or ", MUTED),
    ("l", KEY),
    (" to see writes and searches too.", MUTED),
)
_EVENTS = {
    "baseline": "the session's baseline",
    "command": "at a command",
    "edit": "at an edit",
    "output": "at a command's output",
    "failure": "after a failure",
    "subagent": "for a subagent",
    "tool": "asked for by a tool",
}

#: What goes before the text of an event that is not a prompt.
_SIGNS = {"command": "$ ", "edit": "edit ", "output": "output "}


class Listed(NamedTuple):
    entry: AuditEntry
    #: Of the one record that a write changed.
    title: str = ""


def entry_row(listed: Listed, width: int, now: float, *, differs: bool) -> Content:
    """`differs` is whether other records would go in today."""
    entry, recall = listed.entry, listed.entry.recall
    when = plain(ago(entry.time, now).rjust(8) + " ", MUTED)
    if recall is None:
        what = line(f"{entry.detail.get('verb', entry.action)} ", "$text-secondary")
        about = entry.records[0] if len(entry.records) == 1 else counted(_count(entry), "record")
        told = dotted(listed.title, entry.text)
        return spread(when + what + " " + told, line(about * bool(entry.records), MUTED), width)
    had = any(c.verdict == "already-shown" for c in recall.candidates)
    result = plain(
        tally(recall) or ("text" if recall.parts else "had it" if had else "none"),
        GOOD if recall.parts else MUTED,
    )
    session = line(entry.session, MUTED).truncate(22, ellipsis=True) if width >= 96 else Content("")
    notes = [plain("Δ now", UNSURE) if differs else Content(""), session, result]
    return spread(when + _prompt(recall), Content("  ").join(note for note in notes if note), width)


def title(entry: AuditEntry) -> Content:
    name = f"Recall {entry.id}" if entry.recall else f"Entry {entry.id} · {entry.action}"
    event = _EVENTS.get(entry.recall.notes.event, "") if entry.recall else ""
    return dotted(name, moment(entry.time), entry.session, event)


def summary(recall: Recall) -> Content:
    """The prompt, and under it what the recall had to go on."""
    at_hand = ", ".join((*recall.query.files, *recall.query.symbols)[:3])
    more = len(recall.query.files) + len(recall.query.symbols) - 3
    facts = dotted(
        outcome(recall),
        f"at hand: {at_hand}{f' +{more}' * (more > 0)}" * bool(at_hand),
        f"threshold {recall.settings['threshold']:.2f}" if recall.repeatable else "",
        f"{recall.milliseconds:.0f} ms",
        *remarks(recall),
    )
    return Content.assemble(("❯ ", KEY), _prompt(recall).stylize("bold"), "\n  ", facts.stylize(MUTED))


def in_full(then: Recall, now: Recall | None) -> list[Block]:
    blocks: list[Block] = [Heading("PROMPT"), plain(then.prompt) if then.prompt else _prompt(then)]
    at_hand = (*then.query.files, *then.query.symbols)
    blocks += [Row("At hand", plain(", ".join(at_hand)))] if at_hand else []
    blocks += [line(remark, MUTED) for remark in remarks(then)]
    blocks += [Heading("INJECTED THEN", budget_used(then)), *injected_text(then)]
    if now and now.text != then.text:
        blocks += [Heading("WOULD BE INJECTED NOW", budget_used(now)), *injected_text(now)]
    return blocks


def entry_blocks(entry: AuditEntry, records: list[Record]) -> list[Block]:
    """A write or a search, with links to its records."""
    fields = {
        "by": entry.actor,
        "query" if "search" in entry.action else "call" if "call" in entry.action else "reason": entry.text,
        **entry.detail,
    }
    blocks: list[Block] = [
        Row(name.replace("_", " ").capitalize(), plain(str(value)), 15)
        for name, value in fields.items()
        if value and name != "count"
    ]
    if entry.records:
        titles = {record.id: line(record.title) for record in records}
        blocks.append(Heading("RECORDS", counted(_count(entry), "record")))
        blocks += [
            Row("", link(i, Place("records", i)) + " " + titles[i])
            if i in titles
            else line(f"{i} erased", MUTED)
            for i in entry.records
        ]
    if len(entry.records) == len(records) == 1:
        blocks += [Heading("THE RECORD TODAY", records[0].status), *record_blocks(records[0])]
    return blocks


def _prompt(recall: Recall) -> Content:
    if recall.prompt:
        return plain(_SIGNS.get(recall.notes.event, ""), MUTED) + line(recall.prompt)
    if not recall.notes.prompt_logged:
        return plain("(the prompt was not logged)", MUTED)
    return plain(f"({_EVENTS.get(recall.notes.event, 'no prompt')})", MUTED)


def _count(entry: AuditEntry) -> int:
    return int(entry.detail.get("count", len(entry.records)))
