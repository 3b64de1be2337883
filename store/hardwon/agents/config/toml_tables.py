"""Puts our server into a TOML file's `mcp_servers`, or takes it out, leaving the rest of the text as it is."""

import re
import tomllib
from contextlib import suppress

import tomlkit

from hardwon.agents.config.entries import SERVER
from hardwon.agents.config.files import Settings, set_entry


def rewritten(text: str, config: Settings) -> str:
    """`text`, made to mean `config`, which differs from it in our server alone. Raises ValueError if it cannot."""
    ours = config.get("mcp_servers", {}).get(SERVER)
    for rewrite in (lambda text, _: text, _with_own_table, _with_inline_entry):
        with suppress(ValueError, KeyError):  # This way of writing it does not fit the file: try the next.
            result = rewrite(text, ours)
            if {"mcp_servers": {}, **tomllib.loads(result)} == {"mcp_servers": {}, **config}:
                return result
    raise ValueError(f"write its `{SERVER}` server as a table of its own, or remove it")


def _with_own_table(text: str, ours: Settings | None) -> str:
    """Cut and append as text: tomlkit gives our table the comments and dotted keys that follow it."""
    kept: list[str] = []
    inside = False
    for line in text.splitlines(keepends=True):
        if line.lstrip().startswith("["):
            inside = re.match(rf'\s*\[\s*mcp_servers\s*\.\s*"?{SERVER}"?\s*[.\]]', line) is not None
            if inside and kept[-1:] == ["\n"]:
                kept.pop()
        if not inside or not line.strip() or line.lstrip().startswith("#"):
            kept.append(line)
    rest = "".join(kept)
    if not ours:
        return rest
    return (rest.removesuffix("\n") + "\n\n" if rest else "") + tomlkit.dumps({"mcp_servers": {SERVER: ours}})


def _with_inline_entry(text: str, ours: Settings | None) -> str:
    """For `mcp_servers = {...}`, which no later table may add to."""
    config = tomlkit.parse(text)
    set_entry(config, "mcp_servers", SERVER, ours)
    return tomlkit.dumps(config)
