"""The compaction log, which is part of the audit trail."""

from hardwon.db.workspace import Workspace
from hardwon.model.continuity import Compaction

_ACTION = "compaction"


def log(workspace: Workspace, outcome: Compaction) -> None:
    detail = {name: getattr(outcome, name) for name in Compaction._fields[2:-1]}
    workspace.log(_ACTION, outcome.records, outcome.describe(), detail)


def read(workspace: Workspace, limit: int, session: str = "") -> list[Compaction]:
    """Newest first."""
    entries = workspace.trail.read(workspace.trail.numbers(_ACTION, session, limit=limit))
    return [Compaction.from_entry(entry) for entry in entries if entry.action == _ACTION]
