"""Writes docs/commands.md from the program: `python -m tests.command_reference`."""

from pathlib import Path

import click

from hardwon_tui.cli.parsing import SectionOption, summary
from hardwon_tui.cli.root import program

PAGE = Path(__file__).parents[1] / "docs" / "commands.md"
#: Said once, in the opening.
COMMON = {"--json", "--yes"}
OPENING = """\
# Commands

`hardwon COMMAND --help` explains each option. `python -m tests.command_reference` makes this page from the program.

- With `--json`, a listing is one JSON array and anything else one object. A command that asks first takes `--yes`.
- The exit code is 0 for success, 1 for a refusal or a failed check, and 2 for a mistake in the command.
- `add`, `edit` and `correct` have an option for each field, such as `--kind`, `--file` and `--failed`.
- `RECALL` is an id from `hardwon audit`, or `last` for the newest.
- `hardwon --install-completion` sets up completion in bash, zsh, fish or PowerShell.
"""


def rows(command, parent):
    context = click.Context(command, parent, command.name)
    arguments = [p.make_metavar(context) for p in command.params if isinstance(p, click.Argument)]
    options = [
        "/".join([max(p.opts, key=len), *p.secondary_opts])
        for p in command.params
        if isinstance(p, click.Option) and not (isinstance(p, SectionOption) or COMMON & {*p.opts})
    ]
    if not isinstance(command, click.Group) or command.invoke_without_command:
        usage = " ".join([context.command_path.strip(), *arguments])
        yield f"| `{usage}` | {summary(command)} | {' '.join(f'`{option}`' for option in options)} |"
    for inner in getattr(command, "commands", {}).values():
        yield from rows(inner, context)


def page():
    lines = [OPENING, "| Command | Does | Options |", "|---|---|---|"]
    for heading, commands in program.sections(click.Context(program)).items():
        lines += [f"| **{heading}** | | |", *(row for command in commands for row in rows(command, None))]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8", newline="\n")
