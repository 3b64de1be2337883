"""The task state's tables: every revision, the one that each branch is at, and a copy of each branch's latest.

A revision is stored whole, or as edits to an earlier one. It is whole once the edits since the last whole one
outweigh it, so the table grows with what is written and a lost row takes few others with it. Undo moves only
a branch's pointer, so a revision's number is never given to other content.
"""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from hardwon.db.registry import STATE_COPIES, STATE_REVISIONS, STATES
from hardwon.db.store import Store
from hardwon.db.tables import encode
from hardwon.db.workspace import Workspace
from hardwon.model.state import CONTENT, OF_A_TASK, GitFacts, State, camel
from hardwon.project import git
from hardwon.text.safe import well_formed

_CONTENT_KEYS = tuple(map(camel, CONTENT))
_RENAMED = r"(?i)branch: renamed refs/heads/(\S+) to "

Document = Mapping[str, Any]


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
    """A branch's state, which follows a rename.

    What was saved before `git init` belongs to the first branch that writes.
    """
    store, log = workspace.local, git.branch_log(workspace.worktree, branch) if branch else []
    renames = ((re.match(_RENAMED, move.message), move.time) for move in log)
    #: Each of its names, and until when it had it. The reflog counts whole seconds.
    names = {renamed[1]: time + 1.0 for renamed, time in renames if renamed} | {branch: float("inf")}
    pointers = filter(None, map(store.table(STATES).latest, names))
    saved = (_pointed_at(store, pointer) for pointer in pointers)
    own = [state for state in saved if state.updated_at < names[state.branch] and not _predates(state, log)]
    if own:
        return max(own, key=lambda state: state.updated_at)
    pointer = store.table(STATES).latest("")
    return _pointed_at(store, pointer) if pointer else State(branch)


def _predates(state: State, log: list[git.Move]) -> bool:
    """Whether it was saved on an earlier branch of this name. One that is fetched again is the same branch."""
    created = re.match(r"branch: Created from (.+)", log[0].message) if log else None
    if not created or not state.git.worktree or created[1].endswith((f"/{state.branch}", "FETCH_HEAD")):
        return False
    if all(move.commit != state.git.head for move in log):
        return log[0].time >= int(state.updated_at)
    return log[0].time > state.updated_at and not state.git.head.startswith(created[1])


def every_current(workspace: Workspace) -> list[State]:
    """The state of each branch that has one, the latest written first."""
    states = (_pointed_at(workspace.local, pointer) for pointer in workspace.local.table(STATES).all())
    return sorted((state for state in states if state.revision), key=lambda state: -state.updated_at)


def history(workspace: Workspace, branch: str, limit: int | None = None) -> list[State]:
    """Every revision, newest first, those that were undone included."""
    store = workspace.local
    documents = _revisions(store, branch) or _revisions(store, current(workspace, branch).branch)
    return [_read(store, document) for document in list(documents.values())[::-1][:limit]]


def every_revision(workspace: Workspace) -> Iterator[State]:
    for branch in _branches(workspace.local):
        yield from history(workspace, branch)


def append(store: Store, old: State, new: State) -> tuple[int, State]:
    """Store `new` as its branch's next revision, inside a transaction. Returns its row's id, and it as stored."""
    revisions, copies = store.table(STATE_REVISIONS), store.table(STATE_COPIES)
    last, copy = revisions.latest(new.branch), copies.latest(new.branch)
    number = max(old.revision, *(row["rev"] if row else 0 for row in (last, copy))) + 1
    new = new._replace(revision=number, changed=new.differences(old))
    row = whole = {"key": new.branch, **new.to_document(), "writers": new.writers}
    edited_bytes = 0
    if copy and old.branch == new.branch and old.revision:
        base = copy if copy["rev"] == old.revision else old.content()
        delta = _without_content(whole) | {"base": old.revision, "edits": _edits(base, whole)}
        weight = copy["editedBytes"] + len(encode(delta))
        if weight < len(encode(whole)):
            row, edited_bytes = delta, weight
    row_id = revisions.insert(row)
    copies.put(whole | {"document": row_id, "editedBytes": edited_bytes})
    return row_id, new


def mend(store: Store) -> None:
    """After a salvage, inside a transaction: give each branch its latest revision and its pointer back."""
    pointers, revisions = store.table(STATES), store.table(STATE_REVISIONS)
    for copy in store.table(STATE_COPIES).all():
        whole = {key: value for key, value in copy.items() if key not in ("document", "editedBytes")}
        revisions.put(whole, copy["document"])
    branches = _branches(store)
    for branch in branches:
        rows, pointer = _revisions(store, branch), pointers.latest(branch)
        # The state from before `git init` has no pointer once a branch has taken it over.
        lost = pointer["document"] not in rows if pointer else branch or len(branches) == 1
        if rows and lost:
            pointers.put({"key": branch, "document": max(rows)})


def _pointed_at(store: Store, pointer: Document) -> State:
    """If damage took the revision that it names, the latest of its branch that can still be read."""
    branch, row_id = pointer["key"], pointer["document"]
    copy = store.table(STATE_COPIES).latest(branch)
    if copy and copy["document"] == row_id:
        return _read(store, copy)
    for row in store.table(STATE_REVISIONS).numbered([row_id]):
        if row.get("key") == branch and "edits" not in row:
            return _read(store, row)
    documents = _revisions(store, branch)
    if row_id in documents:
        return _read(store, documents[row_id])
    left = [*documents.values(), *([copy] if copy else [])]
    return _read(store, max(left, key=lambda document: document["rev"])) if left else State(branch)


def _branches(store: Store) -> list[str]:
    return list(dict.fromkeys(row["key"] for row in store.table(STATE_REVISIONS) if "key" in row))


def _revisions(store: Store, branch: str) -> dict[int, Document]:
    """A branch's revisions, whole, by row id and oldest first. Edits of a revision that was lost are left out."""
    by_number: dict[int, Document] = {}
    by_row: dict[int, Document] = {}
    try:
        for row in store.table(STATE_REVISIONS).find(branch):
            whole: Document = row
            if "edits" in row:
                if row["base"] not in by_number:
                    continue
                whole = _without_content(row) | _edited(by_number[row["base"]], row["edits"])
            by_number[row["rev"]] = by_row[row.doc_id] = whole
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise store.database.damaged(f"the task state has a bad field: {error}") from error
    return by_row


def _without_content(document: Document) -> dict[str, Any]:
    return {key: value for key, value in document.items() if key not in _CONTENT_KEYS}


def _edits(old: Document, new: Document) -> dict[str, Any]:
    """For each field that changed: the keys of an object that differ, or the pieces of a list."""
    edits: dict[str, Any] = {}
    before, after = old.get("otherTasks", []), new.get("otherTasks", [])
    # Sessions that take turns swap tasks at every write, which must not store both anew.
    if after and after[0] not in before and all(after[0][key] == old[key] for key in OF_A_TASK):
        edits["swap"] = {
            "resumed": next((place for place, other in enumerate(before) if other not in after), None),
            "setAside": {key: value for key, value in after[0].items() if key not in OF_A_TASK},
        }
        old = _swapped(old, edits["swap"])
    for key in _CONTENT_KEYS:
        before, after = old.get(key), new.get(key)
        if before == after:
            continue
        if isinstance(before or after, list):
            edits[key] = _pieces(before or [], after or [])
        else:
            before, after = before or {}, after or {}
            edits[key] = {k: after.get(k, "") for k in before | after if before.get(k) != after.get(k)}
    return edits


def _swapped(state: Document, swap: Document) -> Document:
    """`state` with its task set aside, and any other task that is `resumed` in its place."""
    others = list(state.get("otherTasks", ()))
    resumed = state if swap["resumed"] is None else others.pop(swap["resumed"])
    others.insert(0, {key: state[key] for key in OF_A_TASK} | swap["setAside"])
    return {**state, **{key: resumed[key] for key in OF_A_TASK}, "otherTasks": others}


def _pieces(old: list[Any], new: list[Any]) -> list[Any]:
    """`new` as its own entries and `[start, stop]` slices of `old`. Erasing text from either leaves that true."""
    if old and new[: len(old)] == old:
        return [[0, len(old)], *new[len(old) :]]
    places = {repr(entry): place for place, entry in enumerate(old)}
    pieces: list[Any] = []
    for entry in new:
        place = places.get(repr(entry))
        if place is None:
            pieces.append(entry)
        elif pieces and isinstance(pieces[-1], list) and pieces[-1][1] == place:
            pieces[-1][1] += 1
        else:
            pieces.append([place, place + 1])
    return pieces


def _edited(base: Document, edits: Document) -> dict[str, Any]:
    base = _swapped(base, edits["swap"]) if "swap" in edits else base
    content = {key: base[key] for key in _CONTENT_KEYS if key in base}
    for key, edit in edits.items():
        if key == "swap":
            continue
        if isinstance(edit, dict):
            content[key] = (content[key] or {}) | edit
        else:
            old, content[key] = content.get(key, []), []
            for piece in edit:
                content[key] += old[slice(*piece)] if isinstance(piece, list) else [piece]
    return content


def _read(store: Store, document: Document) -> State:
    try:
        return State.from_document(document)
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise store.database.damaged(f"the task state has a bad field: {error}") from error
