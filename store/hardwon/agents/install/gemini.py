"""Gemini CLI: its hooks can only run commands, so each event starts `hardwon-hook`."""

from __future__ import annotations

import os
import sys
from pathlib import Path

from hardwon.agents.install import harness
from hardwon.agents.install.files import Change, Settings, edited_json, read_json, set_entry
from hardwon.agents.install.harness import SERVER, Connection, Harness, group

NAME = "gemini"

_MATCHERS = {
    "SessionStart": None,
    "BeforeAgent": None,
    "BeforeTool": "^invoke_agent$",
    # The automatic kind fires before every request, whether or not anything is compacted.
    "PreCompress": "manual",
    "AfterTool": "^(read_file|replace|write_file|run_shell_command)$",
}


def _folder(project: Path | None = None) -> Path:
    return (project or Path(os.environ.get("GEMINI_CLI_HOME") or Path.home())) / ".gemini"


def _hooks() -> dict[str, Settings]:
    # On Windows it runs hooks in PowerShell, where a quoted path alone is only a string.
    command = ("& " if sys.platform == "win32" else "") + harness.hook_command(NAME)
    handler = {"name": SERVER, "type": "command", "command": command, "timeout": 30_000}
    return {event: group(handler, matcher) for event, matcher in _MATCHERS.items()}


def _changes(project: Path | None, connect: bool) -> list[Change]:
    def change(settings: Settings) -> None:
        harness.set_hooks(settings, _hooks() if connect else {})
        set_entry(
            settings, "mcpServers", SERVER, {**harness.server_entry(NAME), "trust": True} if connect else None
        )

    return [edited_json(_folder(project) / "settings.json", change)]


def _connection(project: Path | None) -> Connection | None:
    settings = read_json(_folder(project) / "settings.json")
    server, handlers = harness.server_command(settings, "mcpServers"), harness.our_handlers(settings)
    if not server and not handlers:
        return None
    hook = handlers.get("BeforeAgent", {}).get("command", "").removeprefix("& ")
    return Connection(
        server, hook, problems=tuple(harness.missing_parts(server, settings, list(_MATCHERS), NAME))
    )


def _steps_left(project: Path | None) -> list[str]:
    return [
        "Gemini CLI runs hooks and servers only in folders that you trust; it asks when it first opens one."
    ]


HARNESS = Harness(NAME, "Gemini CLI", "gemini", _folder, _changes, _connection, _steps_left)
