"""The tools and `/memory` commands for the task state and the baseline."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from hardwon.agents.tools.definition import Json, Tool, array, choice, fields, integer, text, texts
from hardwon.agents.tools.views import inert
from hardwon.errors import HardwonError
from hardwon.model.state import LISTS, REMOVABLE, VERIFIERS, State, camel
from hardwon.records.state_tasks import note_read, note_start
from hardwon.text.safe import one_line, shorten

if TYPE_CHECKING:
    from hardwon.memory import Memory

_GIST_TOKENS = 300
_FAULTS_SHOWN = 20
#: A harness starts our server with its session, so what was written later was not in that session's baseline.
_STARTED = time.time()


def _get(memory: Memory, args: Json) -> Json:
    continuity = memory.continuity
    if not args.get("rev") and args.get("branch") in (None, continuity.git().branch):
        note_read(memory.workspace)
    state = continuity.state(args.get("branch"), args.get("rev"))
    result: Json = inert(state.to_document() | continuity.freshness(state).to_document())
    if others := [other.branch for other in continuity.branches() if other.branch != state.branch]:
        result["otherBranches"] = others[:20]
    return result


def _update(memory: Memory, args: Json) -> Json:
    note_start(memory.workspace, _STARTED)
    before = memory.continuity.state()
    return _written(before, memory.continuity.update(args.pop("baseRev", None), **args))


def _hand_off(memory: Memory, args: Json) -> Json:
    note_start(memory.workspace, _STARTED)
    options = {"verified_by": args.pop("verifiedBy"), "base_rev": args.pop("baseRev", None)}
    return _written(State(), memory.continuity.hand_off(**options, **args))


def _written(before: State, after: State) -> Json:
    changed = [] if after == before else [camel(name) for name in after.changed]
    result: Json = {"rev": after.revision, "branch": after.branch, "changed": changed}
    if "otherTasks" in changed:
        result["otherTasks"] = inert([shorten(other.heading(), 200) for other in after.other_tasks])
    return result


def _bootstrap(memory: Memory, args: Json) -> Json:
    return memory.continuity.bootstrap(_GIST_TOKENS if args["tier"] == "L0" else None).to_document()


def totals(memory: Memory) -> Json:
    """This area's part of `memory_status`."""
    state, standing = memory.continuity.state(), memory.continuity.standing()
    staleness = memory.continuity.freshness(state).status
    return {
        "state": {"branch": state.branch, "rev": state.revision, "staleness": staleness},
        "standing": standing._asdict(),
    }


def _entries(name: str) -> Json:
    keys = LISTS[name]
    if len(keys) == 1:
        return array(text())
    return array(fields(keys[0], **{key: text() for key in keys}))


def _merging(*keys: str) -> Json:
    return fields(**{key: text() for key in keys})


_TASK = _merging("title", "id", "status", "phase")
_BASE_REV = integer(0, None, "The rev you read. If it is stale, nothing is written.")
_REMOVE = array(
    fields("field", "match", field=choice(map(camel, REMOVABLE)), match=text()),
    "Drop the entries that contain match, such as finished steps",
)

TOOLS = (
    Tool(
        "state_get",
        "Read where the work on this branch stands, and whether git has moved on since.",
        fields(branch=text("Another branch"), rev=integer(1, None, "An earlier revision")),
        _get,
        core=("branch",),
        effect="reads",
    ),
    Tool(
        "state_update",
        "Save the task, progress and plan as they change: new and compacted sessions open with them. "
        "task and progress merge by key, and null clears. Lists gain entries.",
        fields(
            baseRev=_BASE_REV,
            task=_TASK,
            progress=_merging("summary", "verifiedBy"),
            **{camel(name): _entries(name) for name in LISTS},
            remove=_REMOVE,
        ),
        _update,
        effect="changes",
        clearable=("task", "progress"),
    ),
    Tool(
        "state_handoff",
        "Before you stop with work unfinished, tell the next session what is done and what is next.",
        fields(
            done=text("Replaces the summary of progress"),
            next=_entries("next") | {"description": "Replaces the next steps; [] means none are left"},
            blockers=_entries("blockers"),
            task=_TASK,
            verifiedBy=choice(VERIFIERS, default="none"),
            remove=_REMOVE,
            baseRev=_BASE_REV,
        ),
        _hand_off,
        effect="changes",
        core=("done", "next", "blockers", "task", "remove"),
        plainer={
            "next": texts("Replaces the next steps; [] means none are left"),
            "blockers": texts(),
            "task": text("Its title"),
        },
        clearable=("task",),
    ),
    Tool(
        "memory_bootstrap",
        "Get the task, standing rules and next steps. Call it first, unless the session opened with them.",
        fields(tier=choice(("L0", "L1"), "L0: the gist", default="L1")),
        _bootstrap,
        effect="reads",
    ),
)


def _context(memory: Memory, _: str) -> str:
    """Show the baseline that opens a session."""
    baseline = memory.continuity.baseline()
    if not baseline.text:
        return "A new session would be told nothing: there is no task state or record yet."
    return (
        f"{baseline.text}\nAbout {baseline.tokens:,} tokens of {memory.settings.current().baseline_tokens:,}."
    )


def _handoff(memory: Memory, note: str) -> str:
    """Leave a note for the next session."""
    if not note:
        raise HardwonError("Give a note: /memory handoff the parser is done, its tests are next")
    return (
        f"Handed off as revision {memory.continuity.hand_off(note).revision}. The next session opens with it."
    )


def _sync(memory: Memory, _: str) -> str:
    """Bring the index of documents and symbols up to date."""
    memory.sources.index()
    indexed = memory.sources.totals()
    return f"The index is up to date: {indexed.documents:,} documents and {indexed.symbols:,} symbols."


def _check(memory: Memory, _: str) -> str:
    """Check the imports against the architecture's rules, and the documents' front matter."""
    imports, documents = memory.sources.check_architecture(), memory.sources.check_docs()
    found = [violation.describe() for violation in imports.violations]
    found += [problem.describe() for problem in imports.problems + documents.problems]
    more = [f"{len(found) - _FAULTS_SHOWN:,} more are not shown."] if len(found) > _FAULTS_SHOWN else []
    verdict = f"Architecture: {imports.verdict}. Problems in the documents: {len(documents.problems):,}."
    return "\n".join([verdict, *found[:_FAULTS_SHOWN], *more])


def _route(memory: Memory, prompt: str) -> str:
    """Say whether the router would be asked about a prompt, without asking it."""
    settings = memory.settings.current()
    heading = f"The router is set to {settings.router}, with the {settings.router_strategy} strategy."
    # Without a prompt, the latest one.
    prompt = prompt or next((entry.text for entry in memory.audit("recall") if entry.text), "")
    route = memory.continuity.route(prompt)
    if not route.asked:
        return f"{heading} It would not be asked: {route.why}."
    offered = "".join(f"\n[{record.id}] {shorten(one_line(record.title), 100)}" for record in route.offered)
    return f"{heading} It would be asked, because {route.why}, to pick among:{offered}"


COMMANDS: dict[str, Callable[[Memory, str], str]] = {
    "context": _context,
    "handoff": _handoff,
    "sync": _sync,
    "check": _check,
    "route": _route,
}
