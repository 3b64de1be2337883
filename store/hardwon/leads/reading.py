"""Reads the history's new entries for clues, so that no entry is read twice."""

from collections.abc import Sequence

from hardwon.db.clues import ClueIndex
from hardwon.db.workspace import Workspace
from hardwon.leads import errors
from hardwon.model.history import Entry
from hardwon.model.leads import Clue

KINDS = ("command", "prompt", "rejection", "closing", "summary", "commit")
_PAGE = 500


def clues_in(entry: Entry) -> list[Clue]:
    if entry.kind == "command":
        return errors.in_errors(entry.text, entry.errors, failed=entry.failed) if entry.errors else []
    from hardwon.leads import accounts, sayings  # The hook reads only commands.

    match entry.kind:
        case "prompt" | "rejection" if entry.typed:
            return sayings.in_words(entry.text, rejecting=entry.kind == "rejection")
        case "closing" if not entry.subagent:
            return accounts.in_closing(entry.text)
        case "summary":
            return accounts.in_summary(entry.text)
        case "commit":
            return accounts.in_commit(entry.text)
    return []


def read_page(workspace: Workspace, kind: str) -> bool:
    """Read the next entries of a kind, and return whether there may be more."""
    index = ClueIndex(workspace.past.database)
    ids, through = index.unread(kind, _PAGE)
    if through:
        found = [(entry.id, clue) for entry in workspace.past.get(ids) for clue in clues_in(entry)]
        index.add(kind, through, found)
    return len(ids) == _PAGE


def catch_up(workspace: Workspace, kinds: Sequence[str]) -> None:
    for kind in kinds:
        while read_page(workspace, kind):
            pass
