"""Connecting agents: call a tool, install into a harness, and check that it all works."""

import json
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import hardwon
from hardwon.agents.harnesses import NAMES
from hardwon.errors import HardwonError
from hardwon.text.phrases import counted
from hardwon.text.redaction import redact
from hardwon.text.safe import one_line, printable
from hardwon_tui.cli.history import offer
from hardwon_tui.cli.output import confirm, console, emit, say, when
from hardwon_tui.cli.parsing import Group, json_option, yes_option

if TYPE_CHECKING:
    from hardwon.agents.config.files import Change
    from hardwon.agents.doctor import Report

commands = Group()

_FAULTS_SHOWN = 5


@commands.command()
@click.argument("tool", default="", help="Its name. Without one, every definition is printed.")
@click.option("--json", is_flag=True, expose_value=False, hidden=True)
def call(tool: str) -> None:
    """Run an agent's tool: JSON arguments on stdin, JSON on stdout."""
    from hardwon.agents import tools

    if not tool:
        emit([tool.definition() for tool in tools.TOOLS.values()])
        return
    try:
        arguments = _arguments()
        with hardwon.Memory.open() as memory:
            emit(tools.call(memory, tool, arguments))
    except HardwonError as refusal:
        emit({"error": str(refusal)})
        raise


def _arguments() -> object:
    data = b"" if sys.stdin.isatty() else sys.stdin.buffer.read()
    try:
        return json.loads(data) if data.strip() else {}
    except (ValueError, RecursionError) as error:
        raise HardwonError(f"The arguments on stdin are not JSON: {error}.") from error


def _set_up_command(action: Callable[..., None]) -> click.Command:
    harnesses = f"Of {', '.join(sorted(NAMES))}. Default: those found here."
    for parameter in (
        json_option,
        click.option("--project", is_flag=True, help="For this project only, not all of yours."),
        click.option("--dry-run", is_flag=True, help="Show the change and stop."),
        yes_option,
        click.argument("names", nargs=-1, metavar="[HARNESS]...", help=harnesses),
    ):
        action = parameter(action)
    return commands.command()(action)


@_set_up_command
def install(**options: Any) -> None:
    """Connect coding agents to Hardwon, and fetch the embedding model."""
    _set_up(**options, connect=True)


@_set_up_command
def uninstall(**options: Any) -> None:
    """Take Hardwon out of coding agents' settings. Your records stay."""
    _set_up(**options, connect=False)


def _set_up(
    names: Sequence[str], yes: bool, dry_run: bool, project: bool, as_json: bool, *, connect: bool
) -> None:
    from hardwon.agents.install import Setup

    setup = Setup(list(names), Path.cwd() if project else None, connect=connect)
    changes = setup.changes
    if not as_json:
        for change in changes:
            _show(change)
    if changes and not dry_run:
        rights = " Agents will use Hardwon's tools without asking." if connect else ""
        confirm(f"Change {counted(len(changes), 'file')}?{rights}", yes)
    remarks = ["Nothing was written." if changes else "Nothing would change."] if dry_run else setup.apply()
    if as_json:
        diffs = [{"path": change.path, "diff": redact(change.diff())} for change in changes]
        emit({"changes": diffs, "written": not dry_run, "remarks": remarks, "refused": setup.refusals})
    else:
        say("\n".join(remarks))
        if connect and not dry_run and not setup.refusals:
            offer(ask=not yes)
    if setup.refusals:
        raise HardwonError("\n".join(setup.refusals))


def _show(change: "Change") -> None:
    out = console()
    verb = "Create" if not change.before else "Change" if change.after or change.stays else "Remove"
    out.print(printable(f"{verb} {change.path}"), style="bold", soft_wrap=True)
    for line in printable(redact(change.diff())).splitlines():
        out.print(line, style={"+": "green", "-": "red"}.get(line[:1], "dim"), soft_wrap=True)
    out.print()


@commands.command()
@click.option("--repair", is_flag=True, help="First rebuild the indexes and salvage a damaged store.")
@json_option
def doctor(repair: bool, as_json: bool) -> None:
    """Check the store, the model and each agent's connection. Exits with 1 if one fails."""
    from hardwon.agents.doctor import examine

    report = examine(Path.cwd(), repair=repair)
    if as_json:
        emit(report)
    else:
        _show_report(report)
    if not report.ok:
        sys.exit(1)


def _show_report(report: "Report") -> None:
    from rich.table import Column, Table
    from rich.text import Text

    for line in report.repairs:
        say(line)
    grid = Table.grid(Column(no_wrap=True), Column(no_wrap=True), Column(overflow="fold"), padding=(0, 2))
    for check in report.checks:
        verdict = Text("ok", "green") if check.ok else Text("FAILED", "bold red")
        grid.add_row(verdict, Text(one_line(check.name)), Text(one_line(check.detail)))
    console().print(grid)
    say(f"\nRecent faults ({len(report.faults)}), newest first:" if report.faults else "\nNo recent faults.")
    for fault in report.faults[:_FAULTS_SHOWN]:
        say(f"  {when(fault.time)}  {fault.where}: {fault.cause}")
