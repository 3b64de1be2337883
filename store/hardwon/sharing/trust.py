"""Whether what arrives from a repository takes effect without review. Only a person, here, can say so."""

from hardwon.db.registry import SHARE_TRUST
from hardwon.db.workspace import Workspace
from hardwon.errors import HardwonError
from hardwon.project import recognition

_KEY = "trusted"


def is_trusted(workspace: Workspace) -> bool:
    """Trust is in one repository, so another in the same folder does not inherit it. It may start git."""
    granted = workspace.local.table(SHARE_TRUST).latest(_KEY)
    return granted is not None and recognition.is_repository(workspace.worktree, granted["root_commit"])


def set_trust(workspace: Workspace, trusted: bool) -> None:
    table = workspace.local.table(SHARE_TRUST)
    repository = recognition.repository_id(workspace.worktree) if trusted else None
    if trusted and not repository:
        raise HardwonError(
            f"Cannot trust {workspace.worktree}: nothing tells it from another repository in the same place. "
            "See that `git log` works there, then try again."
        )
    with workspace.local.transaction():
        table.discard(_KEY)
        if trusted:
            table.put({"key": _KEY, "root_commit": repository})
    workspace.log("repository-trusted" if trusted else "repository-distrusted")
