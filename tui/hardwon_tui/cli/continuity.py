"""`hardwon state`, `handoff` and `status`."""

from collections.abc import Sequence
from typing import Any

import click

import hardwon
from hardwon.errors import HardwonError
from hardwon.model.continuity import listed
from hardwon.model.state import REMOVABLE, TITLES, Freshness, State, minute
from hardwon.text.safe import one_line
from hardwon_tui.cli.output import emit, plain, say, table
from hardwon_tui.cli.parsing import Group, json_option

commands = Group()


branch_option = click.option("--branch", help="Default: the one that is checked out.")
base_rev_option = click.option(
    "--base-rev", type=int, help="Write nothing unless the state is at this revision."
)
task_option = click.option("--task", help="The task's title.")
blocker_option = click.option("--blocker", multiple=True, help="Repeat it for more.")
remove_option = click.option(
    "--remove",
    multiple=True,
    metavar="LIST=TEXT",
    help="Drop the entries of a list that contain the text: next=refund.",
)


@commands.group("state", invoke_without_command=True)
@branch_option
@click.option("--rev", "revision", type=int, help="Show an earlier revision.")
@json_option
@click.pass_context
def state_commands(context: click.Context, branch: str | None, revision: int | None, as_json: bool) -> None:
    """Show or change where the work on this branch stands."""
    if context.invoked_subcommand:
        return
    with hardwon.Memory.open() as memory:
        state = memory.continuity.state(branch, revision)
        _show(state, memory.continuity.freshness(state), as_json)


@state_commands.command()
@task_option
@click.option("--task-id", help="Such as a ticket's number.")
@click.option("--status", help="The task's status.")
@click.option("--phase", help="The task's phase.")
@click.option("--progress", help="What has been done.")
@click.option("--next", "steps", multiple=True, help="A next step. Repeat it for more.")
@blocker_option
@click.option("--decision", multiple=True, help="Repeat it for more.")
@click.option("--invariant", multiple=True, help="Repeat it for more.")
@click.option("--touched", multiple=True, help="Repeat it for more.")
@click.option("--question", multiple=True, help="Repeat it for more.")
@remove_option
@base_rev_option
@json_option
def update(
    task: str | None,
    task_id: str | None,
    status: str | None,
    phase: str | None,
    progress: str | None,
    steps: Sequence[str],
    blocker: Sequence[str],
    decision: Sequence[str],
    invariant: Sequence[str],
    touched: Sequence[str],
    question: Sequence[str],
    remove: Sequence[str],
    base_rev: int | None,
    as_json: bool,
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
@branch_option
@click.option("--handoffs", is_flag=True, help="Only the hand-offs.")
@json_option
def history(branch: str | None, handoffs: bool, as_json: bool) -> None:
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
@click.argument("revision", required=False, type=int, help="Default: the latest of --branch.")
@click.option("--branch", help="Take it from this branch.")
@json_option
def restore(revision: int | None, branch: str | None, as_json: bool) -> None:
    """Bring back an earlier revision, or take over another branch's state."""
    if revision is None and branch is None:
        raise HardwonError("Name a revision, or a --branch to take the state from.")
    with hardwon.Memory.open() as memory:
        _show(memory.continuity.restore(revision, branch), Freshness("fresh"), as_json)


@state_commands.command()
@json_option
def baseline(as_json: bool) -> None:
    """Print what a new session would be told."""
    with hardwon.Memory.open() as memory:
        told = memory.continuity.baseline()
    if as_json:
        emit(told.to_document())
    elif told.text:
        say(told.text)


@commands.command()
@click.argument("done", nargs=-1, help="What is done.")
@click.option(
    "--next",
    "steps",
    multiple=True,
    help='A next step, in place of the old ones. Repeat it for more; "" leaves none.',
)
@blocker_option
@task_option
@click.option("--verified-by", default="none", help="test, manual or none.")
@remove_option
@base_rev_option
@json_option
def handoff(
    done: Sequence[str],
    steps: Sequence[str],
    blocker: Sequence[str],
    task: str | None,
    verified_by: str,
    remove: Sequence[str],
    base_rev: int | None,
    as_json: bool,
) -> None:
    """Tell the next session what is done and what is next."""
    patch = _given(task=task, next=steps, blockers=blocker, remove=_removals(remove))
    with hardwon.Memory.open() as memory:
        note = " ".join(done)
        state = memory.continuity.hand_off(note, verified_by=verified_by, base_rev=base_rev, **patch)
    if as_json:
        emit(state.to_document())
    else:
        say(f"Handed off as revision {state.revision}. The next session opens with it.")


@commands.command()
@json_option
def status(as_json: bool) -> None:
    """Show the project at a glance: week, task, records and health."""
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
    typed = {name: value for name, value in values.items() if value not in (None, ())}
    return {name: list(value) if isinstance(value, tuple) else value for name, value in typed.items()}


def _removals(typed: Sequence[str]) -> list[dict[str, str]] | None:
    return (
        [{"field": field, "match": match} for field, _, match in (t.partition("=") for t in typed)]
        if typed
        else None
    )
