"""`hardwon settings`: show and change settings."""

import json
from typing import Annotated

import typer

import hardwon
from hardwon.errors import HardwonError
from hardwon_tui.cli.output import AsJson, emit, plain, table

commands = typer.Typer()


@commands.command(rich_help_panel="Set-up")
def settings(
    name: Annotated[str, typer.Argument(help="One setting. Leave it out to list all.")] = "",
    value: Annotated[str | None, typer.Argument(help="Its new value, in TOML.")] = None,
    user: Annotated[bool, typer.Option("--user", help="Change it for every project.")] = False,
    unset: Annotated[bool, typer.Option("--unset", help="Remove it, so that the default applies.")] = False,
    as_json: AsJson = False,
) -> None:
    """Show settings and where each comes from, or change one."""
    with hardwon.Memory.open() as memory:
        if unset or value is not None:
            parsed = None if unset or value is None else memory.settings.parse(name, value)
            memory.settings.set(name, parsed, "user" if user else "project")
        shown = [setting for setting in memory.settings.describe() if name in ("", setting.name)]
    if not shown:
        raise HardwonError(f"There is no setting {name!r}. `hardwon settings` lists them.")
    if as_json:
        return emit(shown[0] if name else shown)
    rows = [(s.name, json.dumps(plain(s.value), ensure_ascii=False), s.source, s.help) for s in shown]
    return table(("SETTING", "VALUE", "FROM", "MEANING"), rows)
