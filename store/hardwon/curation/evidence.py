"""What stands behind an item in Review."""

from hardwon.curation.drifting import drifts_of
from hardwon.curation.review import dismissal_key
from hardwon.curation.unseen import unseen
from hardwon.db import registry
from hardwon.db.workspace import Workspace
from hardwon.leads.ranking import Leads
from hardwon.model.record import Record
from hardwon.model.review import Evidence, ReviewItem, differences
from hardwon.records import holding


def evidence(workspace: Workspace, item: ReviewItem) -> Evidence:
    if item.reason == "lead":
        lead = Leads(workspace).get(item.record_id)
        return Evidence(item, lead.draft, lead=lead)
    record = workspace.get(item.record_id)
    if item.other_id:
        other = workspace.get(item.other_id)
        changes = differences(other._replace(status=record.status, supersedes=record.supersedes), record)
        return Evidence(item, record, other, changes)
    if item.reason == "stale":
        return Evidence(item, record, drifts=drifts_of(workspace.worktree, record))
    if item.held and (proposal := workspace.local.table(registry.PROPOSALS).latest(record.id)):
        proposed = holding.proposed(workspace, record, proposal)[0]
        return Evidence(item, record, proposed, differences(record, proposed))
    if item.reason == "changed" and (seen := last_seen(workspace, record)):
        return Evidence(item, record, seen, differences(seen, record))
    return Evidence(item, record)


def last_seen(workspace: Workspace, record: Record) -> Record | None:
    """The revision that a person saw before others changed the record."""
    dismissal = workspace.local.table(registry.REVIEWED).latest(dismissal_key(record.id, "changed"))
    found = unseen(workspace.history(record), dismissal["revision"] if dismissal else 0)
    return found.seen if found else None
