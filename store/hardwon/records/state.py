"""Writes the task state. Each change is a revision, and one undo."""

from collections.abc import Callable, Mapping
from datetime import datetime
from typing import Any

from hardwon.db import registry, states
from hardwon.db.workspace import Workspace
from hardwon.errors import Conflict, HardwonError, NotFound
from hardwon.model.state import (
    CONTENT,
    LISTS,
    OF_A_TASK,
    WRITABLE,
    GitFacts,
    Progress,
    State,
    Task,
    camel,
    iso,
)
from hardwon.project import git
from hardwon.records import state_tasks
from hardwon.records.drafting import clean_text
from hardwon.records.state_patch import patched
from hardwon.records.writer import Writer

#: The parts of a patch that tell which task it is for, and what it would overwrite.
_TELLING = ("task", "progress", "remove")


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
        raise HardwonError(f"Nothing to change. Give one of {', '.join(map(camel, WRITABLE))} or remove.")
    workspace, handing_off = writer.workspace, source == "handoff"
    replaced = LISTS if replace else ["next"] if handing_off and "next" in patch else []

    def change(old: State) -> State:
        if base_rev is not None and base_rev != old.revision:
            raise Conflict(
                f"The state is at revision {old.revision}, not {base_rev}: it changed after you read it, so "
                "nothing was written. Read it again, then make your change."
            )
        asked = patched(State(), {k: patch[k] for k in _TELLING if k in patch}, workspace.worktree)
        if any(name in patch for name in OF_A_TASK) or _removes_from_a_task(patch):
            session = state_tasks.Session(workspace, up_to_date=base_rev is not None)
            if replace:  # The caller, such as a form, edits the task that it has in view.
                old = session.take_up(old, State(), handing_off=False, sets_next=False)
            else:
                old = session.take_up(old, asked, handing_off=handing_off, sets_next=bool(replaced))
        return patched(old, patch, workspace.worktree, replace=replaced)

    return _write(writer, source, change)


def hand_off(
    writer: Writer,
    done: str,
    verified_by: str,
    patch: Mapping[str, Any],
    base_rev: int | None = None,
    *,
    replace: bool = False,
) -> State:
    """One revision, marked as a hand-off, in which `done` replaces the summary of progress and `next` the steps."""
    # Models send an empty value for a parameter that they have no use for. Only `next=[]` clears anything.
    patch = {
        name: value
        for name, value in patch.items()
        if value or replace or (name == "next" and isinstance(value, list | tuple))
    }
    done = clean_text("done", done)
    if not done and not patch:
        raise HardwonError("A hand-off needs something to hand off: say what is done, or what is next.")
    if done or verified_by != "none":
        checked_at = iso(writer.workspace.clock()) if verified_by != "none" else None
        summary = {"summary": done} if done else {}
        patch["progress"] = {**summary, "verifiedBy": verified_by, "lastVerifiedAt": checked_at}
    return update(writer, patch, base_rev, replace=replace, source="handoff")


def restore(writer: Writer, earlier: State) -> State:
    """Give the checked-out branch the content of any revision of any branch, as its next revision."""
    if not earlier.revision:
        raise NotFound(f"The branch {earlier.branch} has no state.")
    return _write(writer, "restore", lambda _: earlier._replace(writers=()))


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
        here, identity = writer.once(_revision_identities), _identity(new)
        known = identity in here
        if new.empty or (known and (old.revision or not takes_effect)):
            return False
        _save(writer, old, new, takes_effect=takes_effect)
        here.add(identity)
        return True


def exported(workspace: Workspace) -> list[dict[str, Any]]:
    """Every revision of every branch that has a state, oldest first, for `adopt`."""
    return [
        past.to_document() | ({"undone": True} if past.revision > state.revision else {})
        for state in states.every_current(workspace)
        for past in reversed(states.history(workspace, state.branch))
    ]


def _write(writer: Writer, source: str, change: Callable[[State], State]) -> State:
    """Make `change(current state)` the checked-out branch's next revision."""
    workspace, actor = writer.workspace, writer.actor
    branch, facts = states.checkout(workspace)
    if facts.head and source == "handoff":  # Git takes far longer than the write, so updates do without.
        facts = facts._replace(dirty=_is_dirty(workspace))
    with writer.action("handed off" if source == "handoff" else "changed the task state"):
        old = states.current(workspace, branch)
        new = change(old)
        if not new.differences(old) and source != "handoff":
            return old
        new = new._replace(branch=branch, git=facts, updated_at=workspace.clock(), source=source)
        state = _save(writer, old, new._replace(actor=actor.kind, session=actor.session))
    detail = {"branch": branch, "revision": state.revision, "fields": list(state.changed)}
    # The trail names the fields and not their text, which then has to be erased from one place only.
    changed = ", ".join(map(camel, state.changed))
    workspace.log(
        f"state-{source}", text=f"revision {state.revision}: {changed or 'no change'}", detail=detail
    )
    return state


def _removes_from_a_task(patch: Mapping[str, Any]) -> bool:
    """`patch` is known to be valid."""
    removals = patch.get("remove") or ()
    removals = [removals] if isinstance(removals, Mapping) else removals
    return any(removal["field"] in OF_A_TASK for removal in removals)


def _is_dirty(workspace: Workspace) -> bool | None:
    """Whether tracked files have uncommitted changes; None if git does not say in time."""
    changes = git.run(workspace.worktree, "status", "--porcelain", "--untracked-files=no", timeout=1)
    return None if changes is None else bool(changes)


def _revision_identities(workspace: Workspace) -> set[tuple[object, ...]]:
    return {_identity(state) for state in states.every_revision(workspace)}


def _identity(state: State) -> tuple[object, ...]:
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
    others = document.get("otherTasks")
    set_aside = []
    for other in others[: state_tasks.MOST_SET_ASIDE] if isinstance(others, list) else ():
        if not isinstance(other, Mapping):
            raise HardwonError("An entry of the state's otherTasks is not an object.")
        written, then = _filled(workspace, State(), other), other.get("time")
        then = then if isinstance(then, float) and 0 <= then <= time else time
        set_aside.append(
            state_tasks.as_other(
                written, text(other, "sessionId"), then, parallel=other.get("parallel") is True
            )
        )
    return _filled(workspace, state._replace(other_tasks=tuple(set_aside)), document)


def _filled(workspace: Workspace, state: State, document: Mapping[str, Any]) -> State:
    keys = {"task": Task._fields, "progress": Progress._fields, **LISTS}
    content = {name: _only(keys[name], document.get(camel(name))) for name in WRITABLE}
    return patched(state, content, workspace.worktree)


def _only(keys: tuple[str, ...], value: Any) -> Any:
    """Other programs keep adding keys, and one that we do not know is no reason to refuse the rest."""
    if isinstance(value, list):
        return [_only(keys, item) if isinstance(item, Mapping) else item for item in value]
    return (
        {key: value[key] for key in map(camel, keys) if key in value} if isinstance(value, Mapping) else value
    )


def _save(writer: Writer, old: State, new: State, *, takes_effect: bool = True) -> State:
    row_id, state = states.append(writer.store("project"), old, new)
    if takes_effect:
        if old.branch != new.branch:
            writer.put(registry.STATES, old.branch, None)
        writer.put(registry.STATES, new.branch, {"document": row_id})
    return state
