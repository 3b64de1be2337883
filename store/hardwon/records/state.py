"""Writes the task state. Each change is a revision, and one undo."""

from collections.abc import Mapping
from typing import Any

from hardwon.db import states
from hardwon.db.workspace import Workspace
from hardwon.errors import Conflict, HardwonError, NotFound
from hardwon.model.state import CONTENT, GitFacts, State, camel, iso
from hardwon.project import git
from hardwon.records.drafting import clean_text
from hardwon.records.state_patch import patched
from hardwon.records.writer import Writer


def update(
    writer: Writer,
    patch: Mapping[str, Any],
    base_rev: int | None = None,
    *,
    replace: bool = False,
    source: str = "update",
) -> State:
    """Patch the checked-out branch's state. A patch that changes nothing makes no revision, bar a hand-off."""
    if not patch:
        raise HardwonError(f"Nothing to change. Give one of {', '.join(map(camel, CONTENT))} or remove.")
    workspace = writer.workspace
    branch, facts = states.checkout(workspace)
    if facts.head:
        facts = facts._replace(dirty=is_dirty(workspace))
    with writer.action("handed off" if source == "handoff" else "changed the task state"):
        old = states.current(workspace, branch)
        if base_rev is not None and base_rev != old.revision:
            raise Conflict(
                f"The state is at revision {old.revision}, not {base_rev}: it changed after you read it, so "
                "nothing was written. Read it again, then make your change."
            )
        new = patched(old, patch, workspace.worktree, replace=replace)
        if not new.differences(old) and source != "handoff":
            return old
        return _save(writer, old, new._replace(branch=branch, git=facts), source)


def hand_off(
    writer: Writer, done: str, verified_by: str, patch: Mapping[str, Any], base_rev: int | None = None
) -> State:
    """One revision, marked as a hand-off, in which `done` replaces the summary of progress."""
    patch = {name: value for name, value in patch.items() if value}
    if not clean_text("done", done) and not patch:
        raise HardwonError("A hand-off needs something to hand off: say what is done, or what is next.")
    if done.strip() or verified_by != "none":
        checked_at = iso(writer.workspace.clock()) if verified_by != "none" else None
        summary = {"summary": done} if done.strip() else {}
        patch["progress"] = {**summary, "verifiedBy": verified_by, "lastVerifiedAt": checked_at}
    return update(writer, patch, base_rev, source="handoff")


def restore(writer: Writer, earlier: State) -> State:
    """Give the checked-out branch the content of any revision of any branch, as its next revision."""
    if not earlier.revision:
        raise NotFound(f"The branch {earlier.branch} has no state.")
    patch = earlier.content() | {"task": earlier.task._asdict(), "progress": earlier.progress._asdict()}
    return update(writer, patch, replace=True, source="restore")


def adopt(writer: Writer, document: Mapping[str, Any]) -> State | None:
    """Import a state, as `State.to_document` or iv3rins's `current.json` has it, into the branch that it names.

    What is here wins: lists gain entries, and a task or progress is taken only where there is none.
    Returns None if it brings nothing new, or was imported before.
    """
    workspace = writer.workspace
    saved = document["git"] if isinstance(document.get("git"), Mapping) else {}
    here, _ = states.checkout(workspace)
    named, head = (clean_text(f"git.{key}", saved.get(key) or "") for key in ("branch", "head"))
    branch = here and (clean_text("branch", document.get("branch") or "") or named or here)
    given = {camel(name): document[camel(name)] for name in CONTENT if document.get(camel(name))}
    with writer.action("imported the task state"):
        old = states.current(workspace, branch)
        patch = {key: value for key, value in given.items() if not any(_part(old, key))}
        earlier = states.history(workspace, branch) if old.revision else []
        brought = patched(State(), given, workspace.worktree)
        if any(_holds(past, brought) for past in earlier):
            return None
        new = patched(old, patch, workspace.worktree)
        if not new.differences(old):
            return None
        facts = old.git if old.revision else GitFacts(named, head, saved.get("dirty") is True)
        return _save(writer, old, new._replace(branch=branch, git=facts), "import")


def is_dirty(workspace: Workspace) -> bool | None:
    """Whether tracked files have uncommitted changes; None if git does not say in time."""
    changes = git.run(workspace.worktree, "status", "--porcelain", "--untracked-files=no", timeout=1)
    return None if changes is None else bool(changes)


def _part(state: State, key: str) -> tuple[str, ...]:
    return {"task": state.task, "progress": state.progress}.get(key, ())


def _holds(state: State, brought: State) -> bool:
    """Whether an import made this revision and left all of these entries in it."""
    return state.source == "import" and all(
        {item.text for item in items} <= {item.text for item in getattr(state, name)}
        for name, items in brought.lists().items()
    )


def _save(writer: Writer, old: State, new: State, source: str) -> State:
    revisions = writer.store("project").table(states.REVISIONS)
    last = revisions.latest(new.branch)
    state = new._replace(
        revision=max(old.revision, last["rev"] if last else 0) + 1,
        updated_at=writer.workspace.clock(),
        actor=writer.actor.kind,
        session=writer.actor.session,
        source=source,
        changed=new.differences(old),
    )
    number = revisions.insert({"key": state.branch, **state.to_document()})
    if old.branch != state.branch:
        writer.put(states.CURRENT, old.branch, None)
    writer.put(states.CURRENT, state.branch, {"document": number})
    detail = {"branch": state.branch, "revision": state.revision, "fields": list(state.changed)}
    writer.afterwards(lambda: writer.workspace.log(f"state-{source}", detail=detail))
    return state
