"""The one handler behind every harness: what each event does, and what the agent is then told."""

import os
from collections.abc import Callable
from functools import partial

from hardwon.agents import activity
from hardwon.agents.events import Answer, Event, Notice, combined
from hardwon.continuity import activity as stored
from hardwon.db.workspace import Workspace
from hardwon.model.project import Project
from hardwon.model.record import Actor
from hardwon.project import faults
from hardwon.project.home import default_home
from hardwon.project.identity import locate
from hardwon.project.places import Places
from hardwon.recall import engine, sessions

#: Work that the agent's answer does not depend on. A resident process gives it a workspace that can wait.
Chore = Callable[[Workspace], object]

#: How long an event waits for any one lock. The agent is waiting too.
LOCK_SECONDS = 0.25

#: Claude Code and Codex report one compaction twice, in opposite orders.
_PAIRED_SIGNALS = {"compact": "summary", "summary": "compact"}


def project_for_events(cwd: str | os.PathLike[str]) -> Project:
    return Places(default_home(), LOCK_SECONDS).project_at(cwd)


def is_known(folder: str) -> bool:
    """Whether this folder is in a project already. Unlike `project_for_events`, asking registers none."""
    root = locate(folder)[1]
    return any(project.root == root for project in Places(default_home(), LOCK_SECONDS).all())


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


def storing(notice: Notice) -> list[Chore]:
    """The chores that keep the history and the source index current."""
    chores: list[Chore] = [stored.take_in, partial(stored.store, items=activity.items(notice))]
    if any(event.kind == "closing" for event in notice.events):
        chores.append(partial(_catch_up, notice=notice))
    return chores


def postponing(notice: Notice) -> list[Chore]:
    """Like `storing`, for a process that is started for each event. It leaves the work to the end of the turn."""
    if any(event.kind in ("closing", "summary") for event in notice.events):
        return storing(notice)
    chores = (_set_aside, _prepare_shortcut) if notice.is_about_tools else (_set_aside,)
    return [partial(chore, notice=notice) for chore in chores]


def _set_aside(workspace: Workspace, notice: Notice) -> None:
    if notice.is_about_tools or workspace.settings.log_prompts:
        activity.set_aside(workspace.project.folder, notice)
    if activity.is_piling_up(workspace.project.folder):
        stored.take_in(workspace)


def _prepare_shortcut(workspace: Workspace, notice: Notice) -> None:
    from hardwon.agents import shortcut
    from hardwon.leads.asking import FAILING

    failing = sessions.read(workspace.trail, workspace.actor.session).said.get(FAILING)
    shortcut.prepare(workspace, notice, failing=bool(failing))


def _catch_up(workspace: Workspace, notice: Notice) -> None:
    from hardwon.history import learning

    learning.catch_up(workspace, notice.harness, notice.transcript)


def _spool(workspace: Workspace, notice: Notice, event: Event, later: Callable[[Chore], None]) -> bool:
    """Store what earlier events left waiting, then set this event's rules or summary aside to be stored.

    This comes before any answer, which may meet a busy lock. Says whether a rule was plainly stated.
    """
    from hardwon.continuity import intake

    intake.take_in(workspace, patient=False)
    entry, key = None, workspace.actor.session
    if event.kind == "summary":
        entry = intake.of_summary(workspace, event.text, notice.harness, key, event.key)
    elif event.kind == "prompt" and not notice.scripted:
        entry = intake.of_prompt(workspace, event.text, key)
    if not (entry and intake.set_aside(workspace, entry)):
        return False
    later(intake.take_in)
    return any(item.get("stands") for item in entry["items"])


def check_guards(workspace: Workspace, notice: Notice, event: Event) -> Answer:
    """The denial of a command or an edit, if a guard stops it."""
    from hardwon.recall import guards

    if event.kind == "command":
        denial = guards.at_command(workspace, event.text, event.key or notice.cwd)
    else:
        denial = guards.at_edit(workspace, event.files)
    return (
        Answer(denial=denial.reason, line=denial.notice if notice.shows_lines else "") if denial else Answer()
    )


def _respond(workspace: Workspace, notice: Notice, event: Event, later: Callable[[Chore], None]) -> Answer:
    if event.kind in ("command", "edit") and (denial := check_guards(workspace, notice, event)):
        return denial
    ruled = event.kind in ("start", "prompt", "summary") and _spool(workspace, notice, event, later)
    context, question, line = _context(workspace, notice, event, later), "", ""
    # The session counts as told of the context, so it must arrive whatever becomes of these.
    with faults.noting("hook", workspace.home):
        if not notice.planning:
            question = _question(workspace, notice, event)
        if notice.shows_lines and not (notice.scripted or notice.subagent):
            line = _line(workspace, event, ruled=ruled)
    return Answer(_joined(context, question), line=line)


def _context(workspace: Workspace, notice: Notice, event: Event, later: Callable[[Chore], None]) -> str:
    key = workspace.actor.session
    match event.kind:
        case "start":
            from hardwon.continuity import baseline

            take_in_shared(workspace)
            return _joined(event.text, baseline.send(workspace, key).text)
        case "prompt":
            if files := stored.files_waiting(workspace):
                stored.touch(workspace, files)
            return engine.recall(
                workspace, event.text, session=key, expire=not notice.reports_compaction
            ).text
        case "task" if event.text:
            return engine.recall(workspace, event.text, session=key, event="subagent").text
        case "compaction":
            forget_shown(workspace, event.key)
        case "read" | "edited" | "command" | "output":
            return _at_tool(workspace, notice, event, later)
    return ""


def _at_tool(workspace: Workspace, notice: Notice, event: Event, later: Callable[[Chore], None]) -> str:
    from hardwon.recall import triggers  # A prompt does without.

    if event.kind == "command":
        later(take_in_shared)
        return "" if notice.context_with_result else triggers.at_command(workspace, event.text)
    if event.kind == "output":
        warning = triggers.at_command(workspace, event.key) if notice.context_with_result else ""
        return _joined(warning, triggers.at_output(workspace, event.key, event.text, failed=event.failed))
    stored.touch(workspace, event.files)
    # Not before the edit: no harness shows it to the model any sooner, and one would drop it.
    return triggers.at_edit(workspace, event.files) if event.kind == "edited" else ""


def _question(workspace: Workspace, notice: Notice, event: Event) -> str:
    if event.kind not in ("prompt", "rejected", "output") or notice.scripted:
        return ""
    from hardwon.leads import asking

    if event.kind == "output":
        return asking.at_output(workspace, event.key, event.text, failed=event.failed)
    return asking.at_prompt(workspace, event.text, rejecting=event.kind == "rejected")


def _line(workspace: Workspace, event: Event, *, ruled: bool) -> str:
    """A prompt brings up Review only in a repository that shares records, where a pull may have brought some."""
    shares = event.kind == "prompt" and os.path.isdir(workspace.worktree / ".hardwon")
    if not (ruled or shares or event.kind == "start"):
        return ""
    from hardwon.agents import lines
    from hardwon.continuity import intake

    if ruled:
        return lines.on_rules(intake.take_in(workspace, patient=False))
    if shares:
        take_in_shared(workspace)
    return lines.on_review(workspace, daily=event.kind == "start")


def _joined(*texts: str) -> str:
    return "\n".join(filter(None, texts))
