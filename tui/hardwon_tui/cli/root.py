"""Puts the subcommands together, and turns a refusal into a message and an exit code."""

import gc
import sys
from importlib import import_module
from pathlib import Path
from typing import Annotated

import typer

from hardwon.errors import HardwonError
from hardwon.model.redactions import describe, redactions
from hardwon.text.safe import printable

#: Each module's commands, in the order of the help. Running one command loads only its own module.
FAMILIES = {
    "records": ("add", "edit", "correct", "forget", "restore", "erase", "undo", "redo"),
    "reading": ("list", "search", "show"),
    "replay": ("recall", "replay", "why-not", "expect", "unexpect", "check"),
    "audit": ("audit",),
    "history": ("learn",),
    "review": ("review", "merge", "preview"),
    "sources": ("index", "watch", "read", "docs-check", "architecture-check"),
    "continuity": ("state", "handoff", "status"),
    "exchange": ("import", "export", "share", "trust"),
    "agents": ("call", "install", "uninstall", "doctor"),
    "demo": ("demo",),
    "model": ("model",),
    "projects": ("projects",),
    "settings": ("settings",),
}
_KEEPING = ("add", "edit", "correct")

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
    asked = sys.argv[1] if sys.argv[1:] else ""
    for family in [name for name, commands in FAMILIES.items() if asked in commands] or FAMILIES:
        program.add_typer(import_module(f"hardwon_tui.cli.{family}").commands)
    gc.freeze()  # What was imported lives to the end, and need not be traced at every collection.
    gc.enable()
    try:
        with redactions() as found:
            program(prog_name="hardwon")
    except SystemExit as leaving:
        if found and not leaving.code:
            advice = " To store a value as typed, pass it to --keep." if asked in _KEEPING else ""
            print(f"hardwon: {describe(found)}{advice}", file=sys.stderr)
        raise
    except (HardwonError, OSError) as error:
        print(f"hardwon: {printable(str(error))}", file=sys.stderr)
        sys.exit(1)
