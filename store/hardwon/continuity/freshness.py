"""Whether git has moved on since the state was saved."""

from hardwon.db import states
from hardwon.db.workspace import Workspace
from hardwon.model.state import Freshness, GitFacts, State


def judge(workspace: Workspace, state: State, now: GitFacts) -> Freshness:
    """Starts no git process."""
    if not state.revision and now.worktree:
        # An import has no worktree, and could have been made for any.
        others = (s for s in states.every_current(workspace) if s.git.worktree in ("", now.worktree))
        if left := next((other for other in others if not other.empty), None):
            whose = "an earlier branch of this name" if left.branch == now.branch else left.branch
            message = f"This branch has no state yet. The last one saved here is that of {whose}."
            return Freshness("branch-changed", message)
    saved = state.git
    if not (saved.branch or saved.head) or not (now.branch or now.head):
        return Freshness("unknown")
    moved = f"Git has moved on: this was saved on {saved.describe()}, and is now {now.describe()}."
    if saved.branch != now.branch and not _was_renamed(workspace, state, now.branch):
        return Freshness("branch-changed", moved)
    # An imported commit may be abbreviated.
    same = now.head.startswith(saved.head) if saved.head else not now.head
    return Freshness("fresh") if same else Freshness("advanced", moved)


def _was_renamed(workspace: Workspace, state: State, branch: str) -> bool:
    """Whether this branch is the one that the state was saved on, under a new name."""
    return bool(branch) and state.branch not in ("", branch) and state == states.current(workspace, branch)
