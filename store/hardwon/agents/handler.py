"""The one handler behind every harness: what each event does, and what the agent is then told."""

import os
from collections.abc import Callable

from hardwon.agents.events import Answer, Event, Notice, combined
from hardwon.db.workspace import Workspace
from hardwon.model.project import Project
from hardwon.model.record import Actor
from hardwon.project import faults
from hardwon.project.home import default_home
from hardwon.project.places import Places
from hardwon.recall import engine, guards, sessions, triggers
from hardwon.recall.query import make_query

#: Work that the agent's answer does not depend on. A resident process gives it a workspace that can wait.
Chore = Callable[[Workspace], object]

#: How long an event waits for any one lock. The agent is waiting too.
LOCK_SECONDS = 0.25

#: Claude Code and Codex report one compaction twice, in opposite orders.
_PAIRED_SIGNALS = {"compact": "summary", "summary": "compact"}


def project_for_events(cwd: str | os.PathLike[str]) -> Project:
    return Places(default_home(), LOCK_SECONDS).project_at(cwd)


def open_for_events(project: Project) -> Workspace:
    """Like `project_for_events`, it gives up early on every lock."""
    return Workspace(default_home(), project, wait=LOCK_SECONDS, hurried=True)


def as_agent(workspace: Workspace, session: str | None) -> Workspace:
    return workspace.acting_as(Actor("agent", engine.session_key(session)))


def run_chore(chore: Chore, workspace: Workspace) -> None:
    try:
        chore(workspace)
    except Exception as error:
        faults.note("after an event", error)


def handle(workspace: Workspace, notice: Notice, later: Callable[[Chore], None]) -> Answer:
    """Act on the events and return the answer. What can wait is handed to `later`."""
    workspace = as_agent(workspace, notice.key)
    for event in notice.events:
        if event.kind in ("start", "prompt", "summary"):
            _spool(workspace, notice, event, later)
    return combined(_respond(workspace, notice, event, later) for event in notice.events)


def forget_shown(workspace: Workspace, signal: str = "") -> None:
    """Note a compaction. A second report of the same one must not wipe what was sent in between."""
    with sessions.editing(workspace.trail, workspace.actor.session) as session:
        if session.said.pop("compaction", None) != [_PAIRED_SIGNALS.get(signal), session.prompts]:
            session.compacted()
            session.said["compaction"] = [signal, session.prompts]


def take_in_shared(workspace: Workspace) -> None:
    """Notice the records that a clone or a pull brought."""
    from hardwon.sharing.folder import may_have_news

    if may_have_news(workspace):
        from hardwon.sharing import sync
        from hardwon.writing import writer_for

        sync.notice(writer_for(workspace), seconds=0.3, quick=True)


def _spool(workspace: Workspace, notice: Notice, event: Event, later: Callable[[Chore], None]) -> None:
    """Store what earlier events left waiting, then set this event's rules or summary aside to be stored.

    This comes before any answer, which may meet a busy lock.
    """
    from hardwon.continuity import intake

    intake.take_in(workspace, patient=False)
    entry, key = None, workspace.actor.session
    if event.kind == "summary":
        entry = intake.of_summary(workspace, event.text, notice.harness, key, event.key)
    elif event.kind == "prompt" and not notice.scripted:
        entry = intake.of_prompt(workspace, event.text, key)
    if entry and intake.set_aside(workspace, entry):
        later(intake.take_in)


def _respond(workspace: Workspace, notice: Notice, event: Event, later: Callable[[Chore], None]) -> Answer:
    denial = None
    if event.kind == "command":
        denial = guards.at_command(workspace, event.text, notice.cwd)
    elif event.kind == "edit":
        denial = guards.at_edit(workspace, event.files)
    if denial:
        return Answer(denial=denial.reason, line=denial.notice if notice.shows_lines else "")
    return Answer(_context(workspace, notice, event, later))


def _context(workspace: Workspace, notice: Notice, event: Event, later: Callable[[Chore], None]) -> str:
    key = workspace.actor.session
    match event.kind:
        case "start":
            from hardwon.continuity import baseline

            take_in_shared(workspace)
            return _joined(event.text, baseline.send(workspace, key).text)
        case "prompt":
            return engine.recall(
                workspace, event.text, session=key, expire=not notice.reports_compaction
            ).text
        case "task" if event.text:
            return engine.recall(workspace, event.text, session=key, event="subagent").text
        case "read" | "edited":
            _touch(workspace, event.files)
            if workspace.settings.index_on_read:
                later(lambda patient: _index(patient, event.files))
            # Not before the edit: no harness shows it to the model any sooner, and one would drop it.
            return triggers.at_edit(workspace, event.files) if event.kind == "edited" else ""
        case "command":
            later(take_in_shared)
            return "" if notice.context_with_result else triggers.at_command(workspace, event.text)
        case "output":
            warning = triggers.at_command(workspace, event.key) if notice.context_with_result else ""
            found = triggers.at_output(workspace, event.key, event.text, failed=event.failed)
            return _joined(warning, found)
        case "compaction":
            forget_shown(workspace, event.key)
    return ""


def _joined(*texts: str) -> str:
    return "\n".join(filter(None, texts))


def _touch(workspace: Workspace, paths: tuple[str, ...]) -> None:
    cited = make_query("", paths, (), workspace.worktree).files
    with sessions.editing(workspace.trail, workspace.actor.session) as session:
        session.touch(cited, ())


def _index(workspace: Workspace, paths: tuple[str, ...]) -> None:
    from hardwon.sources.repository import Repository

    workspace.keep(Repository).notice(paths)
