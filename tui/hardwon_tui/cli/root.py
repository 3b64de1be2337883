"""Puts the subcommands together, and turns a refusal into a message and an exit code."""

import pkgutil
import sys
from importlib import import_module
from pathlib import Path
from typing import Annotated

import typer

from hardwon.errors import HardwonError
from hardwon.text.safe import printable

program = typer.Typer(
    help="Project memory for coding agents. With no command, opens the app on the current project.",
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


@program.callback(invoke_without_command=True)
def open_app(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    if version:
        from importlib.metadata import version as installed

        print(f"hardwon {installed('hardwon')}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        from hardwon_tui.app import run_app

        run_app(Path.cwd())


def run() -> None:
    for module in pkgutil.iter_modules([str(Path(__file__).parent)]):
        if commands := getattr(import_module(f"hardwon_tui.cli.{module.name}"), "commands", None):
            program.add_typer(commands)
    try:
        program(prog_name="hardwon")
    except HardwonError as error:
        print(f"hardwon: {printable(str(error))}", file=sys.stderr)
        sys.exit(1)
