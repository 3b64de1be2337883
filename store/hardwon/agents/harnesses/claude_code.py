"""Claude Code: hooks and a permission in its settings, and the server in its list of MCP servers.

Older versions, Copilot and Cursor read the same settings. A reader that meets a type of hook it does not know
discards the whole file, the user's deny rules included, so every hook is a plain command.
"""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from hardwon.agents.harnesses.base import Harness
from hardwon.agents.payload import Payload, string, users_words, value
from hardwon.project.harness_files import HarnessFiles

if TYPE_CHECKING:
    from hardwon.agents.config.entries import Connection
    from hardwon.agents.config.files import Change, Settings
    from hardwon.history.session_log import SessionLog
    from hardwon.model.history import Transcript

#: The version that first knew each of the later events. An earlier one discards a file that names it.
_KNOWN_SINCE = {"SubagentStart": (2, 0, 43), "PostToolUseFailure": (2, 1, 0), "PostCompact": (2, 1, 76)}
_MANAGED_FOLDERS = {
    "darwin": "/Library/Application Support/ClaudeCode",
    "win32": "C:/Program Files/ClaudeCode",
}
_APPROVED_PLAN = "Implement the following plan:\n"
_BOOKKEEPING = (
    r"attachment|system|progress|summary|api-request.*|call-started|queue-operation|last-prompt|tools-used"
    r"|file-history-.*|.*-(?:latch|state|title|name|mode|link|snapshot)|mode|tag"
)


class ClaudeCode(Harness):
    title, program = "Claude Code", "claude"
    files = HarnessFiles(
        "CLAUDE_CONFIG_DIR",
        ".claude",
        rules=("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md", ".claude/rules/**/*.md", "AGENTS.md"),
        overridden_by={"AGENTS.md": ("CLAUDE.md", ".claude/CLAUDE.md")},
        nested_rules=("CLAUDE.md", "CLAUDE.local.md"),
        user_rules=("CLAUDE.md", "rules/**/*.md"),
        follows_includes=True,
        stores={"projects/*/memory": "memory folder"},
        loaded_memory=("projects/*/memory/MEMORY.md",),
        store_setting="autoMemoryDirectory",
    )
    has_tool_hooks = True
    project_variable = "CLAUDE_PROJECT_DIR"

    def sent(self, payload: Payload) -> bool:
        return True

    def is_scripted(self, payload: Payload) -> bool:
        # Whatever runs inside a session inherits the entry point, but only a hook gets the project's folder.
        from_sdk = os.environ.get("CLAUDE_CODE_ENTRYPOINT", "").startswith("sdk-")
        approved_plan = string(payload, "prompt").startswith(_APPROVED_PLAN)
        return approved_plan or (from_sdk and self.project_variable in os.environ)

    def call_ids(self, meta: Mapping[str, object]) -> tuple[str, str]:
        return string(meta, "claudecode/toolUseId"), ""

    def transcripts(self, folders: Sequence[str]) -> Iterator[Transcript]:
        from hardwon.model.history import Transcript

        def letters(path: str) -> str:
            """A project's folder is named for its path, with dashes for all else, and cut if it is long."""
            return re.sub(r"[^a-z0-9]", "", path[:150].lower())

        for project in self.files.home().glob("projects/*"):
            if letters(project.name).startswith(tuple(letters(folder[:100]) for folder in folders)):
                paths = (*project.glob("*.jsonl"), *project.glob("*/subagents/**/agent-*.jsonl"))
                yield from (Transcript(str(path)) for path in paths)

    def read_line(self, line: Payload, log: SessionLog) -> bool:
        kind = line["type"]
        queued = kind == "attachment" and line["attachment"].get("type") == "queued_command"
        if kind not in ("user", "assistant") and not queued:
            return bool(re.fullmatch(_BOOKKEEPING, kind))
        log.at(line.get("timestamp"))
        # A fork begins with a copy of the session that it left.
        log.session = string(line, "forkedFrom", "sessionId") or string(line, "sessionId") or log.session
        log.subagent = (string(line, "agentId") or "subagent") if line.get("isSidechain") else ""
        log.cwd = string(line, "cwd") or log.cwd
        content = line["attachment"].get("prompt") if queued else line["message"]["content"]
        blocks = content if isinstance(content, list) else []
        results = [block for block in blocks if block.get("type") == "tool_result"]
        if kind == "assistant":
            if not line.get("isApiErrorMessage") and line["message"].get("model") != "<synthetic>":
                log.said(log.text(content))
            for block in blocks:
                if block.get("type") == "tool_use":
                    log.called(block["id"], block["name"], block["input"])
        elif results:
            for result in results:
                self._read_result(result, log)
        elif line.get("isCompactSummary"):
            log.summary(log.text(content))
        elif _is_the_users(line["attachment"] if queued else line):
            words = users_words(log.text(content))
            from_program = line.get("entrypoint") in ("sdk-py", "sdk-ts")
            log.prompt(words, typed=not (from_program or words.startswith(_APPROVED_PLAN)))
        return True

    def _read_result(self, result: Payload, log: SessionLog) -> None:
        tool, arguments = log.answered(result["tool_use_id"])
        failed = bool(result.get("is_error"))
        if not (failed or tool in self.shell_tools or tool in self.edit_tools):
            return
        text = log.text(result.get("content")).partition("<system-reminder>")[0]
        command = string(arguments, "command")
        if failed and text.startswith("The user doesn't want to proceed"):
            reason = text.partition("the user said:\n")[2].partition("\n\nNote: The user's next message")[0]
            log.rejected(self.describe_call(tool, arguments), users_words(reason))
        elif tool in self.edit_tools and not failed:
            log.edit(*self.paths(arguments))
        elif tool in self.shell_tools and not failed:
            log.command(command, text, failed=False)
        elif tool in self.shell_tools and text.startswith("Exit code "):  # Otherwise it never ran.
            log.command(command, text.partition("\n")[2], failed=True)

    def one_shot(self, folder: Path) -> list[str]:
        return [self.program, "-p", "--safe-mode", "--tools", "", "--no-session-persistence"]

    def plan(self, project: Path | None, connect: bool) -> list[Change]:
        from hardwon.agents.config import entries, files

        def change_settings(settings: Settings) -> None:
            installed = bool(entries.our_hooks(settings))
            home = entries.server_home(files.read_json(servers), "mcpServers")
            entries.set_hooks(settings, self._hooks() if connect else {}, variables=home)
            if connect and installed:  # The user may have taken the rights below away since.
                return
            if connect or settings.get("permissions"):
                permissions = files.section(settings, "permissions")
                files.set_member(permissions, "allow", f"mcp__{entries.SERVER}", present=connect)
                if not permissions:
                    del settings["permissions"]
            if project:
                files.set_member(settings, "enabledMcpjsonServers", entries.SERVER, present=connect)

        settings, servers = self._paths(project)
        return [
            files.edited_json(settings, change_settings),
            entries.server_change(servers, self.name, connect),
        ]

    def inspect(self, project: Path | None) -> Connection | None:
        from hardwon.agents.config import entries, files

        settings, servers = self._paths(project)
        server = entries.server_command(files.read_json(servers), "mcpServers")
        return entries.connection(self.name, settings, server, self._matchers(), self._unknown_events())

    def switched_off(self, worktree: Path) -> list[str]:
        from hardwon.agents.config import entries

        folder = Path(_MANAGED_FOLDERS.get(sys.platform, "/etc/claude-code"))
        managed = [*sorted(folder.glob("managed-settings.d/*.json"))[::-1], folder / "managed-settings.json"]
        own = [self._paths(worktree)[0], worktree / ".claude" / "settings.json", self._paths(None)[0]]
        excluded = [("deniedMcpServers",), ("disabledMcpjsonServers",)]
        by_menu = [("projects", worktree.as_posix(), "disabledMcpServers")]
        return [
            *entries.hooks_disabled(managed + own),
            *entries.hooks_disabled(managed, "allowManagedHooksOnly"),
            *entries.server_disabled(managed + own, excluded=excluded, allowed=("allowedMcpServers",)),
            *entries.server_disabled([self._paths(None)[1]], excluded=by_menu),
        ]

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
            "Stop": "",
        }
        unknown = self._unknown_events()
        return {event: matcher for event, matcher in matchers.items() if event not in unknown}

    def _hooks(self) -> dict[str, Settings]:
        from hardwon.agents.config import entries

        groups = entries.groups(self._matchers(), entries.command_hook(self.name))
        # Copilot CLI runs these too, and denies a call whose hook fails.
        groups["PreToolUse"]["hooks"] = [entries.command_hook(self.name, fail_open=True)]
        return groups

    def _unknown_events(self) -> list[str]:
        version = self._version()
        return [event for event, since in _KNOWN_SINCE.items() if version and version < since]

    def shell(self) -> list[str]:
        return ["bash" if os.name == "nt" else "/bin/sh", "-c"]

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


def _is_the_users(message: Payload) -> bool:
    """Versions differ in how they mark what the harness, a hook or another agent put in the user's place."""
    marks = (message.get("rowSource"), message.get("commandMode"), value(message, "origin", "kind"))
    return not message.get("isMeta") and all(mark in (None, "local", "prompt", "human") for mark in marks)


HARNESS = ClaudeCode("claude-code")
