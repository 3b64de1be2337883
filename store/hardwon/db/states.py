"""The task state's two tables: every revision ever written, and which one each branch is at.

Undo moves only the pointer, so a revision's number is never given to other content.
"""

from collections.abc import Iterable, Mapping
from typing import Any

from hardwon.db.workspace import Workspace
from hardwon.model.state import GitFacts, State
from hardwon.project import git
from hardwon.text.safe import well_formed

CURRENT, REVISIONS = "states", "state_revisions"


def checkout(workspace: Workspace) -> tuple[str, GitFacts]:
    """The branch whose state this worktree uses, and the git facts that can be had without starting git."""
    directories = git.directories(workspace.worktree)
    if directories is None:
        return "", GitFacts()
    own, head = directories[0], git.head(workspace.worktree)
    facts = GitFacts(well_formed(head.branch), head.commit, None, well_formed(str(workspace.worktree)))
    if facts.branch:
        return facts.branch, facts
    # A rebase detaches HEAD, but the work is still that branch's. No branch has a colon in its name.
    for note in own.glob("rebase-*/head-name"):
        if (ref := note.read_text("utf-8", "replace").strip()).startswith("refs/heads/"):
            return ref.removeprefix("refs/heads/"), facts
    return well_formed(f"detached:{own.name}"), facts


def current(workspace: Workspace, branch: str) -> State:
    """A branch's state. What was saved before `git init` belongs to the first branch that writes."""
    pointers = workspace.local.table(CURRENT)
    pointer = pointers.latest(branch) or pointers.latest("")
    return _pointed_at(workspace, [pointer])[0] if pointer else State(branch)


def every_current(workspace: Workspace) -> list[State]:
    """The state of each branch that has one, the latest written first."""
    states = _pointed_at(workspace, workspace.local.table(CURRENT).all())
    return sorted(states, key=lambda state: -state.updated_at)


def history(workspace: Workspace, branch: str, limit: int | None = None) -> list[State]:
    """Every revision, newest first, those that were undone included."""
    revisions = workspace.local.table(REVISIONS)
    return _read(workspace, (revisions.find(branch) or revisions.find(""))[::-1][:limit])


def every_revision(workspace: Workspace) -> list[State]:
    return _read(workspace, workspace.local.table(REVISIONS))


def _pointed_at(workspace: Workspace, pointers: Iterable[Mapping[str, Any]]) -> list[State]:
    numbers = [pointer["document"] for pointer in pointers]
    return _read(workspace, workspace.local.table(REVISIONS).numbered(numbers))


def _read(workspace: Workspace, documents: Iterable[Mapping[str, Any]]) -> list[State]:
    try:
        return [State.from_document(document) for document in documents]
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise workspace.local.database.damaged(f"the task state has a bad field: {error}") from error
