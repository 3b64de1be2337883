"""How far a project is set up: connected, learned, imported and indexed."""

from collections.abc import Callable
from typing import NamedTuple

from hardwon.agents import harnesses, install, vitals
from hardwon.errors import HardwonError
from hardwon.memory import Memory
from hardwon.model.leads import IN_REVIEW
from hardwon.text.phrases import counted


class Step(NamedTuple):
    name: str
    #: `done`, `open`, `nothing` if there is nothing to do, or `problem`.
    state: str
    detail: str


def first_steps(memory: Memory) -> list[Step]:
    """A step that cannot be looked at says why, and costs no other."""
    steps = []
    for name, look in _LOOKS.items():
        try:
            steps.append(Step(name, *look(memory)))
        except HardwonError as error:
            steps.append(Step(name, "problem", str(error)))
    return steps


def _connected(memory: Memory) -> tuple[str, str]:
    connected = vitals.connections(memory)
    if working := [title for title, problems in connected.items() if not problems]:
        return "done", ", ".join(working)
    if connected:
        return "problem", f"{', '.join(connected)} cannot reach Hardwon; `hardwon doctor` says why"
    if present := [harness.title for harness in harnesses.every() if install.is_present(harness)]:
        return "open", f"found {', '.join(present)}"
    return "nothing", "no agent found; any MCP client can run hardwon-mcp"


def _learned(memory: Memory) -> tuple[str, str]:
    learning, known = memory.past.survey(), memory.past.counts()
    # Only learning brings commits, and what has happened since is no reason to call it undone.
    if learning and not known["commit"]:
        if memory.project.is_off:
            return "nothing", "memory is off here"
        transcripts = sum(unread.transcripts for unread in learning.unread)
        unread = {counted(transcripts, "past session"): transcripts, "a git log": learning.has_commits}
        return "open", f"found {' and '.join(what for what, found in unread.items() if found)}"
    if not known:
        return "nothing", "no past sessions or commits"
    leads = len(memory.curation.leads(IN_REVIEW))
    return "done", f"{counted(leads, 'lead')} in Review: press 3" if leads else "no leads wait"


def _imported(memory: Memory) -> tuple[str, str]:
    if not (found := memory.exchange.found()):
        return "nothing", "no other memory found"
    names = ", ".join(dict.fromkeys(store.path.name for store in found))
    if memory.counts() and not memory.exchange.import_from(dry_run=True, elsewhere=False).changes:
        return "done", names
    return "open", f"found {counted(sum(store.records for store in found), 'record')} in {names}"


def _indexed(memory: Memory) -> tuple[str, str]:
    if memory.sources.too_wide:
        return "nothing", "a home or root folder is not indexed"
    totals = memory.sources.totals()
    if totals.documents or totals.code_files or totals.failures:
        return "done", f"{counted(totals.documents, 'document')}, {counted(totals.symbols, 'symbol')}"
    if totals.indexed_at is not None or not memory.sources.has_files():
        return "nothing", "no documents or code"
    return "open", "its documents and code, for search"


_LOOKS: dict[str, Callable[[Memory], tuple[str, str]]] = {
    "connected": _connected,
    "learned": _learned,
    "imported": _imported,
    "indexed": _indexed,
}
