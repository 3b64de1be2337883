"""Cursor's editor and CLI: hooks in hooks.json, and the server in mcp.json.

Written from Cursor's documentation and never run, since it cannot be pointed at a scripted model. It also runs the
hooks in Claude Code's settings, under its own names for events. Those stand in where its own are not installed.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from hardwon.agents.events import Answer, Event, Notice
from hardwon.agents.harnesses.base import Harness
from hardwon.agents.payload import Payload, string, users_words, value
from hardwon.project.harness_files import HarnessFiles
from hardwon.text.shell import patched_paths

if TYPE_CHECKING:
    from hardwon.agents.config.entries import Connection
    from hardwon.agents.config.files import Change, Settings
    from hardwon.history.session_log import SessionLog
    from hardwon.model.history import Transcript

_COMMON_NAMES = {
    "sessionStart": "SessionStart",
    "beforeSubmitPrompt": "UserPromptSubmit",
    "preToolUse": "PreToolUse",
    "postToolUse": "PostToolUse",
    "postToolUseFailure": "PostToolUseFailure",
    "preCompact": "PreCompact",
    "stop": "Stop",
}


class Cursor(Harness):
    title, program = "Cursor", "cursor-agent"
    files = HarnessFiles(
        "",
        ".cursor",
        rules=(".cursor/rules/**/*.mdc", ".cursorrules", "AGENTS.md", "CLAUDE.md"),
        nested_rules=("AGENTS.md",),
    )
    shell_tools, read_tools = ("Shell",), ("Read",)
    edit_tools, subagent_tools = ("Write", "Delete", "StrReplace", "ApplyPatch"), ()
    # It names an MCP tool without its server.
    our_prefix = "MCP:"
    prompt_hook = "beforeSubmitPrompt"
    context_with_result = True
    shows_lines = False

    def sent(self, payload: Payload) -> bool:
        return "cursor_version" in payload

    def repeats(self, payload: Payload, name: str) -> bool:
        """Of the project's hooks, the user's and Claude Code's, the first that is installed answers."""
        folders: list[Path | None] = [Path(_roots(payload)[0]), None]
        if name == self.name:  # The user's hooks run in its home, and a project's in the project.
            folders = folders[:1] if Path.cwd() == self.files.home() != self._folder(folders[0]) else []
        paths = [self._folder(folder) / "hooks.json" for folder in folders]
        return any(path.is_file() and b"hardwon-hook" in path.read_bytes() for path in paths)

    def read(self, payload: Payload) -> Notice:
        common = {
            "hook_event_name": _COMMON_NAMES.get(string(payload, "hook_event_name")),
            "session_id": string(payload, "conversation_id") or string(payload, "session_id"),
            "cwd": self._cwd(payload),
            "error": payload.get("error_message"),
        }
        return super().read(payload | common)

    def _cwd(self, payload: Payload) -> str:
        """A workspace may have several roots, and an event about files belongs to the one that holds them."""
        roots, paths = _roots(payload), [Path(path) for path in self.paths(payload.get("tool_input")) if path]
        cwd = string(payload, "cwd") or roots[0]
        holding = (root for root in (cwd, *roots) if all(path.is_relative_to(root) for path in paths))
        return next(holding, cwd)

    def events(self, payload: Payload, cwd: str) -> list[Event]:
        if payload["hook_event_name"] == "PreCompact":
            return [Event("compaction")]
        return [] if payload.get("failure_type") == "permission_denied" else super().events(payload, cwd)

    def answer(self, payload: Payload, answer: Answer) -> Payload:
        if answer.denial:
            return {"permission": "deny", "agent_message": answer.denial, "user_message": answer.denial}
        # Before a call, it takes any other answer that it does not expect for a denial too.
        if payload["hook_event_name"] == "preToolUse":
            return {}
        going_on = {"continue": True} if payload["hook_event_name"] == self.prompt_hook else {}
        return {**going_on, "additional_context": answer.context}

    def paths(self, arguments: object) -> list[str]:
        """A patch is given as a bare string."""
        return [*super().paths(arguments), string(arguments, "path"), *patched_paths(string(arguments))]

    def output(self, payload: Payload) -> tuple[str, int | None]:
        text = string(payload, "tool_output")
        # A huge one has lost its middle, and is then taken as text.
        with suppress(ValueError, RecursionError):
            result = json.loads(text)
            if isinstance(code := value(result, "exitCode"), int):
                return "\n".join(string(result, field) for field in ("output", "stdout", "stderr")), code
        return text, None

    def is_planning(self, payload: Payload) -> bool:
        return payload.get("composer_mode") in ("plan", "ask")

    def transcripts(self, folders: Sequence[str]) -> Iterator[Transcript]:
        """Only the name of a transcript's folder tells its project, so a subfolder's cannot be told from another's."""
        from hardwon.model.history import Transcript

        for folder in folders:
            project = self.files.home() / "projects" / re.sub(r"[^A-Za-z0-9]+", "-", folder).strip("-")
            yield from (
                Transcript(str(path), folder) for path in project.glob("agent-transcripts/**/*.jsonl")
            )

    def read_line(self, line: Payload, log: SessionLog) -> bool:
        """A transcript holds no results, so no command is known to have failed."""
        if "role" not in line:
            return line.get("type") == "turn_ended"
        if (path := Path(log.path)).parent.name == "subagents":
            log.session, log.subagent = path.parents[1].name, path.stem
        content = line["message"]["content"]
        if line["role"] == "user":
            if "<user_query>" in (text := log.text(content)):
                log.prompt(users_words(text.partition("<user_query>")[2].partition("</user_query>")[0]))
            return True
        log.said(log.text(content))
        for block in content:
            if block.get("name") in self.shell_tools:
                log.command(string(block, "input", "command"), "", failed=False)
            elif block.get("name") in self.edit_tools:
                log.edit(*self.paths(block["input"]))
        return True

    def plan(self, project: Path | None, connect: bool) -> list[Change]:
        from hardwon.agents.config import entries, files

        def change_hooks(settings: Settings) -> None:
            handler = entries.command_hook(self.name, powershell=True) if connect else None
            entries.set_listed_hooks(settings, self._matchers(), handler)

        folder = self._folder(project)
        return [
            files.edited_json(folder / "hooks.json", change_hooks),
            entries.server_change(folder / "mcp.json", self.name, connect),
        ]

    def inspect(self, project: Path | None) -> Connection | None:
        from hardwon.agents.config import entries, files

        folder = self._folder(project)
        server = entries.server_command(files.read_json(folder / "mcp.json"), "mcpServers")
        return entries.connection(self.name, folder / "hooks.json", server, self._matchers())

    def steps_left(self, project: Path | None) -> list[str]:
        return [
            "It asks before it uses Hardwon's tools. This connection follows its manual, and has not been run."
        ]

    def _matchers(self) -> dict[str, str]:
        return dict.fromkeys(_COMMON_NAMES, "") | {
            "preToolUse": self.matcher(*self.shell_tools, *self.edit_tools, "MCP:(memory|state)_.*"),
            "postToolUse": self.matcher(*self.shell_tools, *self.read_tools, *self.edit_tools),
            "postToolUseFailure": self.matcher(*self.shell_tools),
        }


def _roots(payload: Payload) -> list[str]:
    """The workspace's folders. On Windows they are written `/c:/...`."""
    roots = payload.get("workspace_roots")
    return [
        re.sub(r"^/(?=[A-Za-z]:)", "", str(root)) for root in (isinstance(roots, list) and roots) or ["."]
    ]


HARNESS = Cursor("cursor")
