"""The health of the hook, the model and the index, at a glance. `doctor` runs them; this only looks."""

from pathlib import Path

from hardwon.agents.install import HARNESSES
from hardwon.errors import HardwonError
from hardwon.memory import Memory
from hardwon.model.health import Check
from hardwon.model.state import minute
from hardwon.recall.meaning import models

#: For how long a fault counts against the hook.
_FAULT_SECONDS = 24 * 3600


def vitals(memory: Memory) -> list[Check]:
    """Starts no process and loads no model."""
    checks = []
    for name, look in (("hook", _hook), ("model", _model), ("index", _index)):
        try:
            checks.append(Check(name, *look(memory)))
        except HardwonError as error:
            checks.append(Check(name, False, str(error)))
    if recent := [f for f in memory.faults() if memory.workspace.clock() - f.time < _FAULT_SECONDS]:
        latest = f"the latest at {minute(recent[0].time)}, in {recent[0].where}: {recent[0].cause}"
        checks.append(Check("faults", False, f"{len(recent)} in a day, {latest}"))
    return checks


def _hook(memory: Memory) -> tuple[bool, str]:
    worktree, connected = memory.project.worktree, {}
    for harness in HARNESSES.values():
        for place in (None,) if worktree == Path.home() else (None, worktree):
            if connection := harness.connection(place):
                connected[harness.title] = connection.problems
    if problems := [f"{title}: {problem}" for title, found in connected.items() for problem in found]:
        return False, "; ".join(problems)
    if not connected:
        return True, "no harness is connected; `hardwon install` does that"
    off = "" if memory.settings.current().inject else "; injection is switched off"
    return True, f"connected to {', '.join(connected)}{off}"


def _model(memory: Memory) -> tuple[bool, str]:
    name = memory.settings.current().model
    if not models.switched_on():
        return True, "switched off; recall goes by words"
    return True, name if models.locate(name) else "not here; `hardwon model fetch` gets it"


def _index(memory: Memory) -> tuple[bool, str]:
    totals = memory.sources.totals()
    if not (totals.documents or totals.code_files or totals.failures):
        return True, "empty; `hardwon index` builds it"
    unread = f"; {totals.failures:,} could not be read" if totals.failures else ""
    return not totals.failures, totals.describe() + ", watched" * totals.watched + unread
