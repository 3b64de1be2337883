"""Claude Code: hooks and permission in its settings, the server in its list of MCP servers."""

from __future__ import annotations

import os
from pathlib import Path

from hardwon.agents.install import harness
from hardwon.agents.install.files import (
    Change,
    Settings,
    edited_json,
    read_json,
    section,
    set_entry,
    set_member,
)
from hardwon.agents.install.harness import SERVER, Connection, Harness, group, resident_handler
from hardwon.project.home import harness_home

NAME = "claude-code"


def _folder() -> Path:
    return harness_home(NAME)


def _paths(project: Path | None) -> tuple[Path, Path]:
    """The settings and the list of servers."""
    if project:
        return project / ".claude" / "settings.local.json", project / ".mcp.json"
    beside = _folder() if os.environ.get("CLAUDE_CONFIG_DIR") else Path.home()
    return _folder() / "settings.json", beside / ".claude.json"


def _hooks() -> dict[str, Settings]:
    def tool_event(matcher: str, *fields: str) -> Settings:
        return group(resident_handler("agent_id", "tool_name", *fields), matcher)

    return {
        # The server is not connected yet when a session starts.
        "SessionStart": group({"type": "command", "command": harness.hook_command(NAME), "timeout": 10}),
        "UserPromptSubmit": group(resident_handler("prompt")),
        "SubagentStart": group(resident_handler("agent_id", "agent_type")),
        "PreToolUse": tool_event(
            "Bash|PowerShell|Agent|Task",
            "tool_input.command",
            "tool_input.prompt",
            "tool_input.subagent_type",
        ),
        "PostToolUse": tool_event(
            "Read|Edit|MultiEdit|Write|NotebookEdit", "tool_input.file_path", "tool_input.notebook_path"
        ),
        "PostToolUseFailure": tool_event("Bash|PowerShell", "error", "is_interrupt"),
        "PostCompact": group(resident_handler("agent_id", "compact_summary")),
    }


def _changes(project: Path | None, connect: bool) -> list[Change]:
    def change_settings(settings: Settings) -> None:
        harness.set_hooks(settings, _hooks() if connect else {})
        if connect or settings.get("permissions"):
            set_member(section(settings, "permissions"), "allow", f"mcp__{SERVER}", present=connect)
            if not settings["permissions"]:
                del settings["permissions"]
        if project:
            set_member(settings, "enabledMcpjsonServers", SERVER, present=connect)

    def change_servers(settings: Settings) -> None:
        entry = {"type": "stdio", **harness.server_entry(NAME)} if connect else None
        set_entry(settings, "mcpServers", SERVER, entry)

    settings_path, servers_path = _paths(project)
    return [edited_json(settings_path, change_settings), edited_json(servers_path, change_servers)]


def _connection(project: Path | None) -> Connection | None:
    settings, servers = map(read_json, _paths(project))
    server, handlers = harness.server_command(servers, "mcpServers"), harness.our_handlers(settings)
    if not server and not handlers:
        return None
    problems = harness.missing_parts(server, settings, list(_hooks()), NAME)
    if settings.get("disableAllHooks"):
        problems.append("`disableAllHooks` is set, so nothing is recalled")
    return Connection(server, handlers.get("SessionStart", {}).get("command", ""), problems=tuple(problems))


def _steps_left(project: Path | None) -> list[str]:
    return (
        [".mcp.json now holds a path of this machine: keep that out of version control."] if project else []
    )


HARNESS = Harness(NAME, "Claude Code", "claude", _folder, _changes, _connection, _steps_left)
