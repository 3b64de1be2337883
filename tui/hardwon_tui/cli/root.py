"""Puts the subcommands together, and turns a refusal into a message and an exit code."""

import gc
import os
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from hardwon.errors import HardwonError
from hardwon.model.redactions import describe, redactions
from hardwon.text.safe import printable
from hardwon_tui.cli.parsing import Group, summary

#: The help's headings, and under each its modules' commands. Running one command loads only its own module.
SECTIONS: dict[str, dict[str, tuple[str, ...]]] = {
    "Records": {
        "reading": ("list", "search", "show"),
        "records": ("add", "edit", "correct", "forget", "restore", "erase", "undo", "redo"),
    },
    "Recall": {
        "replay": ("recall", "replay", "why-not", "expect", "unexpect", "check"),
        "audit": ("audit", "timeline"),
    },
    "Curation": {"history": ("learn",), "review": ("review", "merge", "preview")},
    "Sources": {"sources": ("index", "watch", "read", "docs-check", "architecture-check")},
    "Continuity": {"continuity": ("state", "handoff", "status")},
    "Exchange": {"exchange": ("import", "export", "share", "trust")},
    "Set-up": {
        "agents": ("install", "uninstall", "doctor", "call"),
        "projects": ("projects", "move", "off", "on"),
        "settings": ("settings",),
        "model": ("model",),
        "demo": ("demo",),
    },
}
FAMILIES = {module: names for modules in SECTIONS.values() for module, names in modules.items()}
FIRST = ("install", "learn", "add", "search", "review", "doctor")
_KEEPING = ("add", "edit", "correct")
_INTERRUPTED = 130


class Program(Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for names in FAMILIES.values() for name in names]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        # For an unknown name all are loaded, so that click can suggest the nearest.
        for module in [module for module, names in FAMILIES.items() if cmd_name in names] or FAMILIES:
            self.commands.update(import_module(f"hardwon_tui.cli.{module}").commands.commands)
        return self.commands.get(cmd_name)

    def sections(self, ctx: click.Context) -> dict[str, list[click.Command]]:
        """Every command once, under its heading."""
        headed = {"Start here": list(FIRST)} | {
            heading: [name for names in modules.values() for name in names if name not in FIRST]
            for heading, modules in SECTIONS.items()
        }
        return {
            heading: [command for name in names if (command := self.get_command(ctx, name))]
            for heading, names in headed.items()
        }

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, commands in self.sections(ctx).items():
            with formatter.section(heading):
                formatter.write_dl(
                    [(f"{command.name:10}", summary(command)) for command in commands], col_max=10
                )

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            if ctx.invoked_subcommand in ("import", "undo", "redo", "learn"):  # They commit in steps.
                click.echo("Interrupted. Any part that is done stays; run it again to finish.", err=True)
            ctx.exit(_INTERRUPTED)


@click.group(
    "hardwon",
    cls=Program,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(package_name="hardwon", message="hardwon %(version)s", help="Print the version.")
@click.option(
    "--install-completion",
    is_flag=False,
    flag_value="",
    metavar="[SHELL]",
    help="Have Tab complete commands and options.",
)
@click.option(
    "--show-completion",
    is_flag=False,
    flag_value="",
    metavar="[SHELL]",
    help="Print the script for that instead.",
)
@click.pass_context
def program(context: click.Context, install_completion: str | None, show_completion: str | None) -> None:
    """Project memory for coding agents. With no command, opens the app.

    `hardwon COMMAND --help` gives a command's options.
    """
    gc.freeze()  # What was imported lives to the end, and need not be traced at every collection.
    gc.enable()
    if install_completion is not None:
        from hardwon_tui.cli.completion import install

        print(f"Wrote {install(program, install_completion)}. It takes effect in a new terminal.")
    elif show_completion is not None:
        from hardwon_tui.cli.completion import script

        print(script(program, show_completion))
    elif context.invoked_subcommand is None:
        from hardwon_tui.app import run_app

        run_app(Path.cwd())


def run() -> None:
    asked = sys.argv[1] if sys.argv[1:] else ""
    sys.stdin = sys.stdin or open(os.devnull, encoding="utf-8")  # noqa: SIM115  # A closed one reads as empty.
    try:
        with redactions() as found:
            # On Windows, click would otherwise expand * and %NAME% in a record's text.
            program(prog_name="hardwon", windows_expand_args=False)
    except SystemExit as leaving:
        if found and not leaving.code:
            advice = " To store a value as typed, pass it to --keep." if asked in _KEEPING else ""
            print(f"hardwon: {describe(found)}{advice}", file=sys.stderr)
        raise
    except (HardwonError, OSError) as error:
        print(f"hardwon: {printable(str(error))}", file=sys.stderr)
        sys.exit(1)
