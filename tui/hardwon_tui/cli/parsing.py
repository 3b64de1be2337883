"""What the commands add to click: common options, and a help page in sections that names no types."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import click

PATH = click.Path(path_type=Path, readable=False)  # The command that opens it words the refusal.
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
yes_option = click.option("--yes", "-y", is_flag=True, help="Do not ask first.")


class SectionOption(click.Option):
    """An option that the help lists under a heading of its own."""

    def __init__(self, *args: Any, section: str, **options: Any) -> None:
        super().__init__(*args, **options)
        self.section = section


class Command(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections = defaultdict(list)
        for option in shown_options(ctx):
            default = option.to_info_dict()["default"]
            said = f"{option.help or ''}{f' Default: {default}.' if default and not option.is_flag else ''}"
            heading = option.section if isinstance(option, SectionOption) else "Options"
            sections[heading].append((_spelling(option), said.strip() + " Required." * option.required))
        for heading, rows in sections.items():
            with formatter.section(heading):
                formatter.write_dl(rows)


class Group(click.Group):
    command_class = Command
    group_class = type

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        self.format_commands(ctx, formatter)
        Command(self.name).format_options(ctx, formatter)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        """A group's options are for when it runs alone, so before a subcommand they are refused and not dropped."""
        for option in shown_options(ctx) if not ctx.resilient_parsing else ():
            if ctx.get_parameter_source(option.name or "") is click.core.ParameterSource.COMMANDLINE:
                ctx.fail(
                    f"{option.opts[0]} does not apply to `{args[0]}`. A subcommand's options come after it."
                )
        return super().resolve_command(ctx, args)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary(command)) for name, command in self.commands.items()])


def shown_options(context: click.Context) -> list[click.Option]:
    parameters = context.command.get_params(context)
    return [option for option in parameters if isinstance(option, click.Option) and not option.hidden]


def summary(command: click.Command) -> str:
    """The first sentence of a command's help."""
    return command.get_short_help_str(limit=200)


def _spelling(option: click.Option) -> str:
    names = ", ".join(sorted(option.opts, key=len)) + "".join(f" / {name}" for name in option.secondary_opts)
    if option.is_flag:
        return names
    if isinstance(option.type, click.Choice):
        return f"{names} {option.metavar or '|'.join(option.type.choices)}"
    usual = "PATH" if option.type is PATH else "TEXT" if option.type is click.STRING else "N"
    return f"{names} {option.metavar or usual}"
