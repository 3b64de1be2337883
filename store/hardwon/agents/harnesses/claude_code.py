"""Claude Code: hooks and a permission in its settings, and the server in its list of MCP servers.

Older versions, Copilot and Cursor read the same settings. A reader that meets a type of hook it does not know
discards the whole file, the user's deny rules included, so every hook is a plain command.
"""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from hardwon.agents.harnesses.base import Harness
from hardwon.agents.payload import Payload, string
from hardwon.model.harness_files import HarnessFiles

if TYPE_CHECKING:
    from hardwon.agents.config.entries import Connection
    from hardwon.agents.config.files import Change, Settings

#: The version that first knew each of the later events. An earlier one discards a file that names it.
_KNOWN_SINCE = {"SubagentStart": (2, 0, 43), "PostToolUseFailure": (2, 1, 0), "PostCompact": (2, 1, 76)}
_MANAGED_FOLDERS = {
    "darwin": "/Library/Application Support/ClaudeCode",
    "win32": "C:/Program Files/ClaudeCode",
}


class ClaudeCode(Harness):
    title, program = "Claude Code", "claude"
    files = HarnessFiles(
        "CLAUDE_CONFIG_DIR",
        ".claude",
        rules=("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md", ".claude/rules/**/*.md", "AGENTS.md"),
        overridden_by={"AGENTS.md": ("CLAUDE.md", ".claude/CLAUDE.md")},
        user_rules=("CLAUDE.md", "rules/**/*.md"),
        follows_includes=True,
        stores={"projects/*/memory": "memory folder"},
        loaded_memory=("projects/*/memory/MEMORY.md",),
    )
    has_tool_hooks = True
    project_variable = "CLAUDE_PROJECT_DIR"

    def sent(self, payload: Payload) -> bool:
        return True

    def is_scripted(self, payload: Payload) -> bool:
        # Whatever runs inside a session inherits the entry point, but only a hook gets the project's folder.
        from_sdk = os.environ.get("CLAUDE_CODE_ENTRYPOINT", "").startswith("sdk-")
        approved_plan = string(payload, "prompt").startswith("Implement the following plan:\n")
        return approved_plan or (from_sdk and self.project_variable in os.environ)

    def call_ids(self, meta: Mapping[str, object]) -> tuple[str, str]:
        return string(meta, "claudecode/toolUseId"), ""

    def plan(self, project: Path | None, connect: bool) -> list[Change]:
        from hardwon.agents.config import entries, files

        def change_settings(settings: Settings) -> None:
            entries.set_hooks(settings, self._hooks() if connect else {})
            if connect or settings.get("permissions"):
                permissions = files.section(settings, "permissions")
                files.set_member(permissions, "allow", f"mcp__{entries.SERVER}", present=connect)
                if not permissions:
                    del settings["permissions"]
            if project:
                files.set_member(settings, "enabledMcpjsonServers", entries.SERVER, present=connect)

        def change_servers(settings: Settings) -> None:
            entry = {"type": "stdio", **entries.server_entry(self.name)} if connect else None
            files.set_entry(settings, "mcpServers", entries.SERVER, entry)

        settings, servers = self._paths(project)
        return [files.edited_json(settings, change_settings), files.edited_json(servers, change_servers)]

    def inspect(self, project: Path | None) -> Connection | None:
        from hardwon.agents.config import entries, files

        settings, servers = self._paths(project)
        server = entries.server_command(files.read_json(servers), "mcpServers")
        return entries.connection(self.name, settings, server, self._matchers())

    def switched_off(self, worktree: Path) -> list[str]:
        from hardwon.agents.config.files import read_json

        folder = Path(_MANAGED_FOLDERS.get(sys.platform, "/etc/claude-code"))
        managed = [*sorted(folder.glob("managed-settings.d/*.json"))[::-1], folder / "managed-settings.json"]
        own = [self._paths(worktree)[0], worktree / ".claude" / "settings.json", self._paths(None)[0]]
        reasons = []
        for key, paths in (("disableAllHooks", managed + own), ("allowManagedHooksOnly", managed)):
            deciding = next((path for path in paths if key in read_json(path)), None)
            if deciding and read_json(deciding)[key]:
                reasons.append(f"`{key}` in {deciding} switches hooks off, so nothing is recalled")
        return reasons

    def steps_left(self, project: Path | None) -> list[str]:
        steps = [".mcp.json now holds a path of this machine: keep that out of version control."]
        steps = steps if project else []
        if unknown := self._unknown_events():
            steps.append(f"This version has no {' or '.join(unknown)} hook. Install again after updating it.")
        return steps

    def _paths(self, project: Path | None) -> tuple[Path, Path]:
        """The settings and the list of servers."""
        if project:
            return project / ".claude" / "settings.local.json", project / ".mcp.json"
        beside = self.files.home() if os.environ.get(self.files.variable) else Path.home()
        return self.files.home() / "settings.json", beside / ".claude.json"

    def _matchers(self) -> dict[str, str]:
        matchers = {
            "SessionStart": "",
            "UserPromptSubmit": "",
            "SubagentStart": "",
            "PreToolUse": self.matcher(*self.shell_tools, *self.edit_tools, *self.subagent_tools, ours=True),
            "PostToolUse": self.matcher(*self.shell_tools, *self.read_tools, *self.edit_tools),
            "PostToolUseFailure": self.matcher(*self.shell_tools),
            "PostCompact": "",
        }
        unknown = self._unknown_events()
        return {event: matcher for event, matcher in matchers.items() if event not in unknown}

    def _hooks(self) -> dict[str, Settings]:
        from hardwon.agents.config import entries

        return entries.groups(self._matchers(), entries.command_hook(self.name))

    def _unknown_events(self) -> list[str]:
        version = self._version()
        return [event for event, since in _KNOWN_SINCE.items() if version and version < since]

    def _version(self) -> tuple[int, ...]:
        """Of the program on the PATH, without starting it: npm's manifest names it, other installers' paths do."""
        import shutil

        from hardwon.agents.config.files import read_json

        if not (found := shutil.which(self.program)):
            return ()
        path = Path(found).resolve()
        manifests = [read_json(folder / "package.json") for folder in path.parents[:2]]
        stated = [str(m.get("version")) for m in manifests if m.get("name") == "@anthropic-ai/claude-code"]
        for text in (*stated, path.name, path.parent.name):
            if re.fullmatch(r"\d+\.\d+\.\d+", text):
                return tuple(map(int, text.split(".")))
        return ()


HARNESS = ClaudeCode("claude-code")
