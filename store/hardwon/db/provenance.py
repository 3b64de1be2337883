"""Which of a record's revisions came from a trusted repository without anybody here having looked at them."""

import os

from hardwon.db.registry import REVIEWED
from hardwon.db.workspace import Workspace
from hardwon.model.record import USER_RULE, Record

#: The verb of a revision that takes back what was taken on trust.
REVERTED = "reverted"


def taken_on_trust(workspace: Workspace, record: Record) -> tuple[bool, Record | None]:
    """Whether a shared file's unreviewed word is in the record, and the revision from before that, if any."""
    seen = workspace.local.table(REVIEWED).latest(f"{record.id} seen")
    looked_at = seen["revision"] if seen else 0
    history = workspace.history(record)
    first = None
    for place in reversed(range(len(history))):
        past = history[place]
        if past.unreviewed:
            return first is not None, None
        if past.revision <= looked_at or _approves(past):
            break
        if past.change.actor == "sync":
            first = place
    return first is not None, history[first - 1] if first else None


def is_from_another_checkout(workspace: Workspace, record: Record) -> bool:
    """Whether it is here only on trust in a file that this worktree, on this branch, does not have."""
    return (
        record.origin.actor == "sync"
        and not os.path.exists(workspace.worktree / record.origin.source)
        and taken_on_trust(workspace, record) == (True, None)
    )


def _approves(revision: Record) -> bool:
    change = revision.change
    if change.actor in ("person", "import"):
        return change.verb != "linked"
    return change.verb == REVERTED or (change.verb, change.reason) == ("reinforced", USER_RULE)
