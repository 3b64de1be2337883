"""At a glance: the past week, and the health of the hook, the model and the index. `doctor` runs them."""

from hardwon.agents import harnesses, install
from hardwon.errors import HardwonError
from hardwon.memory import Memory
from hardwon.model.continuity import Recurring, Vital, Week
from hardwon.model.leads import IN_REVIEW
from hardwon.model.project import IS_OFF
from hardwon.model.state import minute
from hardwon.recall.embeddings import models
from hardwon.text.safe import shorten

#: For how long a fault counts against the hook.
_FAULT_SECONDS = 24 * 3600
_WEEK_SECONDS = 7 * 24 * 3600
_ERRORS = 3
_STOPS_COUNTED = 5_000


def week(memory: Memory) -> Week:
    """A damaged history costs only the errors and the leads."""
    since = memory.now() - _WEEK_SECONDS
    stopped = [entry for entry in memory.audit("call-stopped", _STOPS_COUNTED) if entry.time >= since]
    costs = memory.timeline.tokens_sent(since) or [0]
    found = Week(
        stopped=len(stopped),
        last_stopped=shorten(stopped[0].text, 80) if stopped else "",
        sessions=sum(map(bool, costs)),
        median_tokens=costs[len(costs) // 2],
        most_tokens=costs[-1],
    )
    try:
        errors = memory.curation.recurring_errors(since, _ERRORS)
        leads = len(memory.curation.leads(IN_REVIEW))
    except HardwonError as error:
        return found._replace(problem=str(error))
    recurring = (
        Recurring(
            lead.record_id or lead.id,
            shorten(lead.evidence[0].text, 120),
            lead.sessions,
            bool(lead.record_id),
        )
        for lead in errors
    )
    return found._replace(errors=tuple(recurring), leads=leads)


def vitals(memory: Memory) -> list[Vital]:
    """Starts no process and loads no model."""
    checks = [Vital("memory", "off", IS_OFF)] if memory.project.is_off else []
    for name, look in (("hook", _hook), ("model", _model), ("index", _index)):
        try:
            checks.append(Vital(name, *look(memory)))
        except HardwonError as error:
            checks.append(Vital(name, "problem", str(error)))
    checks += [Vital("link", "off", other.describe()) for other in memory.projects.relatives()[:3]]
    if recent := [f for f in memory.faults() if memory.workspace.clock() - f.time < _FAULT_SECONDS]:
        latest = f"the latest at {minute(recent[0].time)}, in {recent[0].where}: {recent[0].cause}"
        checks.append(Vital("faults", "problem", f"{len(recent)} in a day, {latest}"))
    return checks


def connections(memory: Memory) -> dict[str, tuple[str, ...]]:
    """The title of each connected harness, and what keeps it from working here."""
    connected, worktree = {}, memory.project.worktree
    for harness in harnesses.every():
        for place in install.places(worktree):
            if connection := install.connection(harness, place, worktree):
                connected[harness.title] = tuple(connection.problems)
    return connected


def _hook(memory: Memory) -> tuple[str, str]:
    connected = connections(memory)
    if problems := [f"{title}: {problem}" for title, found in connected.items() for problem in found]:
        return "problem", "; ".join(problems)
    if not connected:
        return "off", "not connected: `hardwon install`"
    if not memory.settings.current().inject:
        return "off", "the inject setting is off"
    return "ok", f"connected to {', '.join(connected)}"


def _model(memory: Memory) -> tuple[str, str]:
    name = memory.settings.current().model
    if not models.switched_on():
        return "off", "switched off; recall goes by words"
    return ("ok", name) if models.locate(name) else ("off", "not here: `hardwon model fetch`")


def _index(memory: Memory) -> tuple[str, str]:
    totals = memory.sources.totals()
    if not (totals.documents or totals.code_files or totals.failures):
        return "off", "empty: `hardwon index`"
    watched = ", watched" if totals.watched else ""
    unread = f"; {totals.failures:,} could not be read" if totals.failures else ""
    return "problem" if totals.failures else "ok", f"{totals.describe()}{watched}{unread}"
