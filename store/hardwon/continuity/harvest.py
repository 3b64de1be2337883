"""Turns a compaction summary into notes, and logs what came of it."""

import re

from hardwon.continuity import compactions
from hardwon.continuity.summaries import Statement, statements
from hardwon.db.workspace import Workspace
from hardwon.errors import HardwonError, Retired
from hardwon.model.continuity import Compaction
from hardwon.model.record import Actor, Record
from hardwon.project import faults
from hardwon.records import adding
from hardwon.records.drafting import draft
from hardwon.text.redaction import redact
from hardwon.text.safe import one_line, shorten, well_formed
from hardwon.text.terms import normalised
from hardwon.writing import writer_for

_MOST_NOTES = 80
#: No harness's summary comes near this.
_MOST_CHARS = 100_000
_INJECTIONS_CHECKED = 100


def harvest(
    workspace: Workspace, harness: str, summary: str, session: str = "", compaction_id: str = ""
) -> Compaction:
    """Store a summary's statements as notes that wait for review. A failed write is logged, not raised."""
    workspace = workspace.acting_as(Actor("harvest", session))
    compaction_id = shorten(one_line(compaction_id), 80)
    for earlier in compactions.read(workspace, 20, session) if compaction_id else ():
        if earlier.compaction_id == compaction_id and earlier.reason != "store-write-failed":
            return earlier
    outcome = Compaction(workspace.clock(), session, harness, compaction_id, len(summary))
    if not workspace.settings.harvest:
        outcome = outcome._replace(reason="extraction-disabled")
    elif not summary.strip():
        outcome = outcome._replace(reason="empty-summary")
    # Redacted first, because a secret may span lines that become different notes.
    elif not (found := statements(redact(well_formed(summary[:_MOST_CHARS])), workspace.worktree)):
        outcome = outcome._replace(reason="no-extractable-statements")
    else:
        try:
            outcome = _store(workspace, found, outcome)
        except HardwonError as error:
            faults.note("harvesting a summary", error, workspace.home)
            outcome = outcome._replace(reason="store-write-failed", skipped=len(found))
    compactions.log(workspace, outcome)
    return outcome


def _store(workspace: Workspace, found: list[Statement], outcome: Compaction) -> Compaction:
    writer, injected = writer_for(workspace), _injected(workspace, outcome.session)
    source = " ".join(filter(None, (outcome.harness, "compaction", outcome.compaction_id)))
    added: list[str] = []
    reinforced: list[str] = []
    with writer.action("harvested", batch=True):
        for statement in sorted(found, key=lambda statement: -statement.weight):
            values = {name: getattr(statement, name) for name in ("text", "kind", "weight", "files")}
            note = draft(Record(), values | {"standing": statement.kind == "constraint"}, workspace.worktree)
            try:
                twins = adding.same_text(writer, note)
                if twins or (len(added) < _MOST_NOTES and not _echoes(workspace, note, injected)):
                    heading = f", under {statement.heading}" if statement.heading else ""
                    stored = adding.add(writer, note, source=source + heading)
                    (reinforced if stored.id in {twin.id for twin in twins} else added).append(stored.id)
            except Retired:
                continue
    return outcome._replace(
        added=len(added),
        reinforced=len(reinforced),
        skipped=len(found) - len(added) - len(reinforced),
        reason="" if added else "no-new-knowledge",
        records=(*added, *reinforced),
    )


def _injected(workspace: Workspace, session: str) -> str:
    """What we told this session. A summary repeats it without our fence, and it must not come back as news."""
    numbers = workspace.trail.numbers("recall", session, limit=_INJECTIONS_CHECKED) if session else []
    texts = (entry.recall.text for entry in workspace.trail.read(numbers) if entry.recall)
    return normalised(" ".join(texts))


def _echoes(workspace: Workspace, note: Record, injected: str) -> bool:
    """Whether it repeats what we said, or retells a record that it names by its id."""
    return normalised(note.text) in injected or bool(workspace.get_many(re.findall(r"\b\w{10}\b", note.text)))
