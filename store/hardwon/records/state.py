"""Writes the task state. Each change is a revision, and one undo."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from hardwon.db import states
from hardwon.db.workspace import Workspace
from hardwon.errors import Conflict, HardwonError, NotFound
from hardwon.model.state import CONTENT, LISTS, GitFacts, Progress, State, Task, camel, iso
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
    if facts.head and source == "handoff":  # Git takes far longer than the write, so updates do without.
        facts = facts._replace(dirty=_is_dirty(workspace))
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
        new = new._replace(branch=branch, git=facts, updated_at=workspace.clock(), source=source)
        state = _save(writer, old, new._replace(actor=writer.actor.kind, session=writer.actor.session))
    detail = {"branch": branch, "revision": state.revision, "fields": list(state.changed)}
    workspace.log(f"state-{source}", detail=detail)
    return state


def hand_off(
    writer: Writer,
    done: str,
    verified_by: str,
    patch: Mapping[str, Any],
    base_rev: int | None = None,
    *,
    replace: bool = False,
) -> State:
    """One revision, marked as a hand-off, in which `done` replaces the summary of progress."""
    # Models send an empty value for a parameter that they have no use for. That clears nothing here.
    patch = {name: value for name, value in patch.items() if value or replace}
    if not clean_text("done", done) and not patch:
        raise HardwonError("A hand-off needs something to hand off: say what is done, or what is next.")
    if done.strip() or verified_by != "none":
        checked_at = iso(writer.workspace.clock()) if verified_by != "none" else None
        summary = {"summary": done} if done.strip() else {}
        patch["progress"] = {**summary, "verifiedBy": verified_by, "lastVerifiedAt": checked_at}
    return update(writer, patch, base_rev, replace=replace, source="handoff")


def restore(writer: Writer, earlier: State) -> State:
    """Give the checked-out branch the content of any revision of any branch, as its next revision."""
    if not earlier.revision:
        raise NotFound(f"The branch {earlier.branch} has no state.")
    patch = earlier.content() | {"task": earlier.task._asdict(), "progress": earlier.progress._asdict()}
    return update(writer, patch, replace=True, source="restore")


def adopt(writer: Writer, document: Mapping[str, Any], *, history_only: bool = False) -> bool:
    """Import a state, as `exported` or iv3rins's `current.json` gives it. False if it is here already.

    It joins the history of the branch that it names, and takes effect unless that branch's state is newer.
    """
    workspace = writer.workspace
    new = _read_foreign(workspace, document)
    with writer.action("imported the task state"):
        old = states.current(workspace, new.branch)
        newer = not old.revision or (new.updated_at >= old.updated_at and bool(new.differences(old)))
        takes_effect = newer and not history_only and not document.get("undone")
        here, mark = writer.once(_revision_marks), _mark(new)
        known = mark in here
        if new.empty or (known and (old.revision or not takes_effect)):
            return False
        _save(writer, old, new, takes_effect=takes_effect)
        here.add(mark)
        return True


def exported(workspace: Workspace) -> list[dict[str, Any]]:
    """Every revision of every branch that has a state, oldest first, for `adopt`."""
    return [
        past.to_document() | ({"undone": True} if past.revision > state.revision else {})
        for state in states.every_current(workspace)
        for past in reversed(states.history(workspace, state.branch))
    ]


def _is_dirty(workspace: Workspace) -> bool | None:
    """Whether tracked files have uncommitted changes; None if git does not say in time."""
    changes = git.run(workspace.worktree, "status", "--porcelain", "--untracked-files=no", timeout=1)
    return None if changes is None else bool(changes)


def _revision_marks(workspace: Workspace) -> set[tuple[object, ...]]:
    return {_mark(state) for state in states.every_revision(workspace)}


def _mark(state: State) -> tuple[object, ...]:
    """What makes two revisions the same one, in whichever store they were numbered."""
    return state.branch, state.updated_at, *(getattr(state, name) for name in CONTENT)


def _read_foreign(workspace: Workspace, document: Mapping[str, Any]) -> State:
    def part(name: str) -> Mapping[str, Any]:
        found = document.get(name)
        return found if isinstance(found, Mapping) else {}

    def text(holder: Mapping[str, Any], key: str) -> str:
        return clean_text(key, holder.get(key) or "")

    facts, by, (here, _) = part("git"), part("updatedBy"), states.checkout(workspace)
    try:
        time = datetime.fromisoformat(text(document, "updatedAt") or iso(0)).timestamp()
        exact = document.get("time")
        time = max(exact if isinstance(exact, float) and 0 <= exact - time < 1 else time, 0.0)
    except (ValueError, OverflowError, OSError) as error:
        raise HardwonError("The state's updatedAt is not an ISO date and time.") from error
    state = State(
        branch=here and (text(document, "branch") or text(facts, "branch") or here),
        updated_at=time,
        actor=text(by, "actor") or "import",
        session=text(by, "sessionId"),
        source="handoff" if "handoff" in text(by, "source") else "import",
        git=GitFacts(text(facts, "branch"), text(facts, "head"), facts.get("dirty") is True),
    )
    keys = {"task": Task._fields, "progress": Progress._fields, **LISTS}
    content = {name: _only(keys[name], document.get(camel(name))) for name in CONTENT}
    return patched(state, content, workspace.worktree)


def _only(keys: tuple[str, ...], value: Any) -> Any:
    """Other programs keep adding keys, and one that we do not know is no reason to refuse the rest."""
    if isinstance(value, list):
        return [_only(keys, item) if isinstance(item, Mapping) else item for item in value]
    return (
        {key: value[key] for key in map(camel, keys) if key in value} if isinstance(value, Mapping) else value
    )


def _save(writer: Writer, old: State, new: State, *, takes_effect: bool = True) -> State:
    revisions = writer.store("project").table(states.REVISIONS)
    last = revisions.latest(new.branch)
    revision = max(old.revision, last["rev"] if last else 0) + 1
    document = new._replace(revision=revision, changed=new.differences(old)).to_document()
    number = revisions.insert({"key": new.branch, **document})
    if takes_effect:
        if old.branch != new.branch:
            writer.put(states.CURRENT, old.branch, None)
        writer.put(states.CURRENT, new.branch, {"document": number})
    return State.from_document(document)
