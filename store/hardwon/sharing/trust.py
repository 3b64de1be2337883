"""Whether what arrives from a repository takes effect without review. Only a person, here, can say so."""

from hardwon.db.workspace import Workspace
from hardwon.project import git

TABLE = "share_trust"
_KEY = "trusted"
_GIT_WAIT = 5.0


def is_trusted(workspace: Workspace) -> bool:
    """Trust is in one history, so another repository cloned to the same folder does not inherit it."""
    granted = workspace.local.table(TABLE).latest(_KEY)
    if granted is None:
        return False
    return not granted["root_commit"] or granted["root_commit"] == _root_commit(workspace)


def set_trust(workspace: Workspace, trusted: bool) -> None:
    table = workspace.local.table(TABLE)
    document = {"key": _KEY, "root_commit": _root_commit(workspace)}
    with workspace.local.transaction():
        table.discard(_KEY)
        if trusted:
            table.put(document)
    workspace.log("repository-trusted" if trusted else "repository-distrusted")


def _root_commit(workspace: Workspace) -> str:
    return git.root_commit(workspace.worktree, _GIT_WAIT)
