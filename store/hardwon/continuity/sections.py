"""The baseline's sections, as an agent reads them. No line of stored text can begin a line of ours."""

import os

from hardwon.db.workspace import Workspace
from hardwon.model.state import TITLES, Freshness, GitFacts, OtherTask, State, minute
from hardwon.text.safe import as_data, one_line, shorten
from hardwon.text.terms import terms

_ITEMS = 12
#: What binds the work comes before what describes it.
_LIST_ORDER = ("invariants", "next", "blockers", "decisions", "open_questions", "touched")
_DOCUMENTS, _DOCUMENTS_READ = 10, 60
#: With less of the index's budget to spare, no documents are listed.
_LEAST_ROOM = 600
_OTHER_TASKS = 3


def identity(workspace: Workspace, facts: GitFacts) -> str:
    git = f" · git: {shorten(facts.describe(), 80)}" if facts.describe() else ""
    return _line(f"Project: {shorten(workspace.project.name, 60)}{git}")


def of_task(state: State, freshness: Freshness) -> dict[str, str]:
    """By name. They come before the standing constraints."""
    when = minute(state.updated_at)
    label = f"Hand-off of {when}" if state.source == "handoff" else f"Progress as of {when}"
    texts = {
        "git": freshness.message,
        "task": state.task.describe() and f"Task: {state.task.describe()}",
        "progress": state.progress.summary and f"{label}: {state.progress.describe()}",
    }
    return {name: _line(text) for name, text in texts.items() if text}


def of_lists(state: State) -> dict[str, str]:
    sections = {}
    for name in _LIST_ORDER:
        items = getattr(state, name)
        # The first steps are the ones to take; of the rest, the latest entries say most.
        shown = items if name == "invariants" else items[:_ITEMS] if name == "next" else items[-_ITEMS:]
        lines = [_line(f"- {item.describe()}") for item in shown]
        if len(items) > len(shown):
            lines.append(f"({len(items) - len(shown)} more in state_get)\n")
        if lines:
            sections[TITLES[name].lower()] = "".join([f"{TITLES[name]}:\n", *lines])
        if name == "blockers" and state.other_tasks:
            sections["other tasks"] = _other_tasks(state.other_tasks)
    return sections


def _other_tasks(others: tuple[OtherTask, ...]) -> str:
    """Steps are shown only for a parallel session's work. A session that saw the others may have done them."""
    lines = ["Other tasks on this branch (name one as `task` to take it up):\n"]
    for other in others[:_OTHER_TASKS]:
        text = other.describe() if other.parallel else other.heading()
        lines.append(_line(f"- {minute(other.updated_at)}, {shorten(text, 600)}"))
    shown_whole = all(other.parallel or not (other.next or other.blockers) for other in others)
    if len(others) > _OTHER_TASKS or not shown_whole:
        lines.append("(more in state_get)\n")
    return "".join(lines)


def document_map(workspace: Workspace, room: int) -> str:
    """The indexed documents whose titles say more than their paths, as many as fit in `room` bytes."""
    if room < _LEAST_ROOM or not os.path.isdir(workspace.project.folder / "sources"):
        return ""
    from hardwon.errors import HardwonError
    from hardwon.model.sources import SourceFilter
    from hardwon.project import faults
    from hardwon.sources.index_home import IndexHome

    try:
        found = workspace.keep(IndexHome).index.documents(
            SourceFilter(("current", "accepted")), _DOCUMENTS_READ
        )
    except HardwonError as error:  # The index is derived, and the task matters more.
        faults.note("listing the documents", error, workspace.home)
        return ""
    telling = (entry for entry in found if len(set(terms(entry.title)) - set(terms(entry.path))) > 1)
    present = [entry for entry in telling if os.path.exists(workspace.worktree / entry.path)]
    lines = [_line(f"- {entry.path}: {shorten(entry.title, 60)}") for entry in present]
    for count in range(min(len(lines), _DOCUMENTS), 0, -1):
        more = "(and more: search finds them)\n" if count < len(lines) else ""
        if len((text := "".join(["Documents:\n", *lines[:count], more])).encode()) <= room:
            return text
    return ""


def _line(text: str) -> str:
    return as_data(one_line(text)) + "\n"
