"""`hardwon state`, `handoff` and `status`."""

from typing import Annotated, Any

import typer

import hardwon
from hardwon.errors import HardwonError
from hardwon.model.continuity import listed
from hardwon.model.state import REMOVABLE, TITLES, Freshness, State, minute
from hardwon.text.safe import one_line
from hardwon_tui.cli.output import AsJson, emit, plain, say, table

commands = typer.Typer()
state_commands = typer.Typer()
commands.add_typer(state_commands, name="state", rich_help_panel="Continuity")

Branch = Annotated[str | None, typer.Option(help="Default: the one that is checked out.")]
BaseRev = Annotated[int | None, typer.Option(help="Write nothing unless the state is at this revision.")]
TaskTitle = Annotated[str | None, typer.Option(help="The task's title.")]
Steps = Annotated[list[str] | None, typer.Option("--next", help="A next step. Repeat it for more.")]
Entries = Annotated[list[str] | None, typer.Option(help="Repeat it for more.")]
Removals = Annotated[
    list[str] | None,
    typer.Option(metavar="LIST=TEXT", help="Drop the entries of a list that contain the text: next=refund."),
]


@state_commands.callback(invoke_without_command=True)
def show(
    context: typer.Context,
    branch: Branch = None,
    revision: Annotated[int | None, typer.Option("--rev", help="Show an earlier revision.")] = None,
    as_json: AsJson = False,
) -> None:
    """Show or change where the work on this branch stands."""
    if context.invoked_subcommand:
        return
    with hardwon.Memory.open() as memory:
        state = memory.continuity.state(branch, revision)
        _show(state, memory.continuity.freshness(state), as_json)


@state_commands.command()
def update(
    task: TaskTitle = None,
    task_id: Annotated[str | None, typer.Option(help="Such as a ticket's number.")] = None,
    status: Annotated[str | None, typer.Option(help="The task's status.")] = None,
    phase: Annotated[str | None, typer.Option(help="The task's phase.")] = None,
    progress: Annotated[str | None, typer.Option(help="What has been done.")] = None,
    steps: Steps = None,
    blocker: Entries = None,
    decision: Entries = None,
    invariant: Entries = None,
    touched: Entries = None,
    question: Entries = None,
    remove: Removals = None,
    base_rev: BaseRev = None,
    as_json: AsJson = False,
) -> None:
    """Change the state. Lists gain entries; an empty text clears a field."""
    patch = _given(
        task=_given(title=task, id=task_id, status=status, phase=phase) or None,
        progress=progress,
        next=steps,
        blockers=blocker,
        decisions=decision,
        invariants=invariant,
        touched=touched,
        open_questions=question,
        remove=_removals(remove),
    )
    if not patch:
        raise HardwonError("Nothing to change. `hardwon state update --help` lists the options.")
    with hardwon.Memory.open() as memory:
        _show(memory.continuity.update(base_rev, **patch), Freshness("fresh"), as_json)


@state_commands.command()
def history(
    branch: Branch = None,
    handoffs: Annotated[bool, typer.Option("--handoffs", help="Only the hand-offs.")] = False,
    as_json: AsJson = False,
) -> None:
    """List every revision, newest first."""
    with hardwon.Memory.open() as memory:
        found = [s for s in memory.continuity.history(branch) if s.source == "handoff" or not handoffs]
    if as_json:
        emit([state.to_document() for state in found])
    elif found:
        rows = [(s.revision, minute(s.updated_at), s.actor, s.source, s.gist()) for s in found]
        table(("rev", "when", "by", "as", "what"), rows)
    else:
        say(f"There are no {'hand-offs' if handoffs else 'revisions'} yet.")


@state_commands.command()
def restore(
    revision: Annotated[int | None, typer.Argument(help="Default: the latest of --branch.")] = None,
    branch: Annotated[str | None, typer.Option(help="Take it from this branch.")] = None,
    as_json: AsJson = False,
) -> None:
    """Bring back an earlier revision, or take over another branch's state."""
    if revision is None and branch is None:
        raise HardwonError("Name a revision, or a --branch to take the state from.")
    with hardwon.Memory.open() as memory:
        _show(memory.continuity.restore(revision, branch), Freshness("fresh"), as_json)


@state_commands.command()
def baseline(as_json: AsJson = False) -> None:
    """Print what a new session would be told."""
    with hardwon.Memory.open() as memory:
        told = memory.continuity.baseline()
    if as_json:
        emit(told.to_document())
    elif told.text:
        say(told.text)


@commands.command(rich_help_panel="Continuity")
def handoff(
    done: Annotated[list[str] | None, typer.Argument(help="What is done.")] = None,
    steps: Annotated[
        list[str] | None,
        typer.Option(
            "--next", help='A next step, in place of the old ones. Repeat it for more; "" leaves none.'
        ),
    ] = None,
    blocker: Entries = None,
    task: TaskTitle = None,
    verified_by: Annotated[str, typer.Option(help="test, manual or none.")] = "none",
    remove: Removals = None,
    base_rev: BaseRev = None,
    as_json: AsJson = False,
) -> None:
    """Tell the next session what is done and what is next."""
    patch = _given(task=task, next=steps, blockers=blocker, remove=_removals(remove))
    with hardwon.Memory.open() as memory:
        note = " ".join(done or ())
        state = memory.continuity.hand_off(note, verified_by=verified_by, base_rev=base_rev, **patch)
    if as_json:
        emit(state.to_document())
    else:
        say(f"Handed off as revision {state.revision}. The next session opens with it.")


@commands.command(rich_help_panel="Continuity")
def status(as_json: AsJson = False) -> None:
    """The project at a glance: this week, task, records, recalls, compactions and health."""
    from hardwon.agents.vitals import vitals, week

    with hardwon.Memory.open() as memory:
        continuity, project = memory.continuity, memory.project
        state, git, overview, checks = (
            continuity.state(),
            continuity.git(),
            continuity.overview(5),
            vitals(memory),
        )
        freshness, lately = continuity.freshness(state), week(memory)
    if as_json:
        facts = {
            "project": project.name,
            "root": project.root,
            "git": git,
            "state": _document(state, freshness),
        }
        emit(facts | plain(overview) | {"week": lately, "health": checks})
        return
    if lines := lately.lines():
        say("\n".join(["This week", *(f"  {label:10}{one_line(text)}" for label, text, _ in lines), ""]))
    rows = [
        ("project", f"{project.name} ({project.worktree})"),
        ("git", git.describe()),
        ("task", state.task.describe()),
        ("state", f"revision {state.revision}, {freshness.status}" if state.revision else "none yet"),
        ("", freshness.message),
        ("records", listed(overview.statuses) or "none yet"),
        ("kinds", listed(overview.kinds)),
        ("standing", overview.standing.describe()),
        ("recalls", overview.activity.describe()),
        *(("compaction", f"{minute(c.time)} {c.harness}: {c.describe()}") for c in overview.compactions),
        *((check.name, f"{check.level} · {check.detail}") for check in checks),
    ]
    for label, text in rows:
        if text:
            say(f"{label:12}{one_line(text)}")


def _show(state: State, freshness: Freshness, as_json: bool) -> None:
    if as_json:
        emit(_document(state, freshness))
        return
    where = f" of {state.branch}" if state.branch else ""
    if state.revision:
        say(f"Revision {state.revision}{where}: {state.source} by {state.actor}, {minute(state.updated_at)}")
    else:
        say("There is no state yet. `hardwon state update --task TITLE` begins one.")
    lines = {"Git": freshness.message, "Task": state.task.describe(), "Progress": state.progress.describe()}
    for label, text in lines.items():
        if text:
            say(f"{label}: {text}")
    for name in REMOVABLE:
        if items := getattr(state, name):
            say("\n  - ".join([f"{TITLES[name]}:", *(item.describe() for item in items)]))


def _document(state: State, freshness: Freshness) -> dict[str, Any]:
    return state.to_document() | freshness.to_document()


def _given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def _removals(typed: list[str] | None) -> list[dict[str, str]] | None:
    return (
        [{"field": field, "match": match} for field, _, match in (t.partition("=") for t in typed)]
        if typed
        else None
    )
