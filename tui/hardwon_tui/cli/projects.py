"""`hardwon projects`, `move`, `off` and `on`: which folders have which memory."""

import sys
from collections.abc import Mapping, Sequence

import click

import hardwon
from hardwon.model.project import Project
from hardwon.text.phrases import counted
from hardwon.text.safe import one_line
from hardwon_tui.cli.output import confirm, emit, record_line, say, table
from hardwon_tui.cli.parsing import Group, json_option, yes_option

commands = Group()

_SUGGESTED = 3

other_argument = click.argument("other", metavar="PROJECT", help="Its id, path or name.")

all_projects_option = click.option("--all-projects", is_flag=True, help="Look in every project.")


@commands.group(invoke_without_command=True)
@json_option
@click.pass_context
def projects(context: click.Context, as_json: bool) -> None:
    """List projects, or join this one to another's memory."""
    if context.invoked_subcommand is None:
        context.invoke(list_projects, as_json=as_json)


@projects.command("list")
@json_option
def list_projects(as_json: bool) -> None:
    """List every project. Linked folders share an id."""
    with hardwon.Memory.open() as memory:
        rows = [
            {
                **described(project),
                "records": memory.projects.size(project),
                "current": (project.id, project.root) == (memory.project.id, memory.project.root),
                "exists": project.root.is_dir(),
                "off": project.is_off,
            }
            for project in memory.projects.all()
        ]
        if as_json:
            return emit(rows)
        table(
            ("", "ID", "RECORDS", "FOLDER"),
            [
                (
                    "*" if row["current"] else "",
                    row["id"],
                    "unreadable" if row["records"] is None else row["records"],
                    f"{row['root']}{'' if row['exists'] else ' (gone)'}{' (off)' if row['off'] else ''}",
                )
                for row in rows
            ],
        )
        return suggest_links(memory, as_json)


@projects.command()
@other_argument
@yes_option
@json_option
def link(other: str, yes: bool, as_json: bool) -> None:
    """Share another project's memory, as a second clone may. Records kept here are carried over."""
    _join(other, yes, as_json, moved=False)


@projects.command()
@other_argument
@yes_option
@json_option
def relink(other: str, yes: bool, as_json: bool) -> None:
    """Take over the memory of a project that moved here and was not followed."""
    _join(other, yes, as_json, moved=True)


@commands.command()
@click.argument("ids", nargs=-1, required=True, metavar="ID...")
@click.option("--to", required=True, metavar="PROJECT", help="global, or a project's id, path or name.")
@json_option
def move(ids: Sequence[str], to: str, as_json: bool) -> None:
    """Move records to another project, or to global."""
    with hardwon.Memory.open() as memory:
        moved = memory.move(ids, to)
    if as_json:
        return emit(moved)
    say("\n".join([f"Moved {counted(len(moved), 'record')} to {to}:", *map(record_line, moved)]))
    return say("`hardwon undo`, run here, reverts this.")


@commands.command()
@json_option
def off(as_json: bool) -> None:
    """Store and say nothing in this project, until `hardwon on`."""
    with hardwon.Memory.open() as memory:
        changed, name = memory.turn_off(), memory.project.name
    if as_json:
        return emit({"project": name, "off": True, "changed": changed})
    return say(
        f"Memory is {'now' if changed else 'already'} off in {name}. Agents are told nothing, guards stop no call, "
        "and what happens is neither stored nor learned later. `hardwon on` resumes."
    )


@commands.command()
@json_option
def on(as_json: bool) -> None:
    """Resume after `hardwon off`."""
    with hardwon.Memory.open() as memory:
        changed, name = memory.turn_on(), memory.project.name
    if as_json:
        return emit({"project": name, "off": False, "changed": changed})
    return say(f"Memory is {'now' if changed else 'already'} on in {name}.")


def described(project: Project) -> dict[str, str]:
    return {"id": project.id, "name": project.name, "root": str(project.root)}


def tell_problems(problems: Mapping[Project, str]) -> None:
    for project, problem in problems.items():
        print(one_line(f"{project.name} is left out: {problem}"), file=sys.stderr)


def _join(other: str, yes: bool, as_json: bool, *, moved: bool) -> None:
    with hardwon.Memory.open() as memory:
        there = memory.projects.find(other)
        if own := memory.projects.size(memory.project):
            question = f"Move this folder's {counted(own, 'record')} into {there.id} for good?"
            confirm(question, yes)
        carried = memory.projects.link(other, moved=moved)
    if as_json:
        emit({"id": there.id, "carried": carried})
    else:
        say(f"This folder now uses the memory of {there.id}. Carried over {counted(carried, 'record')}.")


def suggest_links(memory: "hardwon.Memory", as_json: bool) -> None:
    """Name the projects that may be this one but were kept apart. Beside JSON, that goes to stderr."""
    for relative in memory.projects.relatives()[:_SUGGESTED]:
        print(one_line(relative.describe()), file=sys.stderr if as_json else sys.stdout)
