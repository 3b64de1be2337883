"""`hardwon settings`: show and change settings."""

import json

import click

import hardwon
from hardwon.errors import HardwonError
from hardwon_tui.cli.output import emit, plain, table
from hardwon_tui.cli.parsing import Group, json_option

commands = Group()


@commands.command()
@click.argument("name", default="", help="One setting. Leave it out to list all.")
@click.argument("value", required=False, help="Its new value, in TOML.")
@click.option("--user", is_flag=True, help="Change it for every project.")
@click.option("--unset", is_flag=True, help="Remove it, so that the default applies.")
@json_option
def settings(name: str, value: str | None, user: bool, unset: bool, as_json: bool) -> None:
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
