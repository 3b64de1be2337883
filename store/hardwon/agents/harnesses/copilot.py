"""GitHub Copilot CLI: a hooks file of our own, and the server in its list of MCP servers.

It also runs the hooks in a project's settings for Claude Code. Those stand in where its own are not installed.
"""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator, Sequence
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

#: A hook that is set up under a camelCase name is not told its event. The first of these fields gives it away.
_EVENTS = {
    "toolResult": "PostToolUse",
    "error": "PostToolUseFailure",
    "toolName": "PreToolUse",
    "source": "SessionStart",
    "prompt": "UserPromptSubmit",
    "stopReason": "Stop",
    "trigger": "PreCompact",
}
_TRANSFORMING = "userPromptTransformed"
_BOOKKEEPING = (
    r"(?:assistant|session|hook|system|subagent|tool|permission|skill|model|mcp|user_input)\..*|abort"
)


class Copilot(Harness):
    title, program = "GitHub Copilot CLI", "copilot"
    files = HarnessFiles(
        "COPILOT_HOME",
        ".copilot",
        rules=(
            ".github/copilot-instructions.md",
            ".github/instructions/**/*.instructions.md",
            "AGENTS.md",
            "CLAUDE.md",
            "GEMINI.md",
        ),
        user_rules=("copilot-instructions.md", "instructions/**/*.instructions.md"),
    )
    # Its own names, and those of Claude Code, which it uses towards some hooks.
    shell_tools, read_tools = ("bash", "powershell", "Bash"), ("view", "Read")
    edit_tools = ("create", "edit", "str_replace_editor", "apply_patch", "Write", "Edit")
    subagent_tools = ()
    our_prefix = "hardwon-"
    # It does not save what a hook gave it at a session's start.
    loses_context_at = ("resume",)
    shows_lines = shows_instructions = False

    def sent(self, payload: Payload) -> bool:
        return "timestamp" in payload and ("sessionId" in payload or "COPILOT_PROJECT_DIR" in os.environ)

    def repeats(self, payload: Payload, name: str) -> bool:
        """Of the user's hooks, the project's and Claude Code's, the first that is installed answers."""
        running = os.environ.get("COPILOT_HOOK_DIR")
        project = Path(os.environ.get("COPILOT_PROJECT_DIR") or string(payload, "cwd"))
        if name == self.name and (not running or Path(running).parent.name != ".github"):
            return False
        earlier = [None] if name == self.name else [None, project]
        return any(os.path.exists(self._hooks_file(place)) for place in earlier)

    def read(self, payload: Payload) -> Notice:
        common = {re.sub(r"[A-Z]", r"_\g<0>", key).lower(): item for key, item in payload.items()}
        common.setdefault("hook_event_name", next((_EVENTS[key] for key in _EVENTS if key in payload), ""))
        common["session_id"] = common.get("parent_agent_id") or common.get("session_id")
        common["tool_input"] = _arguments(common.get("tool_input", common.get("tool_args")))
        return super().read(common)

    def events(self, payload: Payload, cwd: str) -> list[Event]:
        match payload["hook_event_name"]:
            case "UserPromptSubmit" if payload.get("agent_id"):
                return [Event("start"), *self.prompt_events(payload)]
            case "PreCompact":
                return [Event("compaction")]
        return super().events(payload, cwd)

    def answer(self, payload: Payload, answer: Answer) -> Payload:
        if answer.denial:
            return {"permissionDecision": "deny", "permissionDecisionReason": answer.denial}
        if "transformedPrompt" in payload:
            return {"modifiedTransformedPrompt": f"{payload['transformedPrompt']}\n\n{answer.context}"}
        return {"additionalContext": answer.context}

    def paths(self, arguments: object) -> list[str]:
        if value(arguments, "command") == "view":
            return []
        return [
            string(arguments, "path"),
            *patched_paths(string(arguments, "input") or string(arguments, "patch")),
        ]

    def output(self, payload: Payload) -> tuple[str, int | None]:
        result = payload.get("tool_result")
        return _split_result(string(result, "text_result_for_llm") or string(result, "textResultForLlm"))

    def transcripts(self, folders: Sequence[str]) -> Iterator[Transcript]:
        from hardwon.model.history import Transcript

        return (Transcript(str(path)) for path in self.files.home().glob("session-state/*/events.jsonl"))

    def read_line(self, line: Payload, log: SessionLog) -> bool:
        data = line.get("data") or {}
        log.at(line.get("timestamp"))
        log.subagent = string(line, "agentId")
        match line["type"]:
            case "session.start":
                log.session = data["sessionId"]
            case "session.resume" | "session.context_changed":
                log.cwd = string(data, "context", "cwd") or string(data, "cwd") or log.cwd
            case "user.message":
                if data.get("source") in (None, "user") and not data.get("isAutopilotContinuation"):
                    log.prompt(users_words(data["content"]))
            case "assistant.message":
                log.said(string(data, "content"))
            case "tool.execution_start":
                log.called(data["toolCallId"], data["toolName"], _arguments(data.get("arguments")))
            case "permission.completed" if value(data, "result", "kind") == "denied-interactively-by-user":
                call = self.describe_call(*log.answered(string(data, "toolCallId")))
                log.rejected(call, string(data, "result", "feedback"))
            case "tool.execution_complete":
                tool, arguments = log.answered(data["toolCallId"])
                if data["success"] and tool in self.shell_tools:
                    output, code = _split_result(string(data, "result", "content"))
                    log.command(string(arguments, "command"), output, failed=bool(code))
                elif data["success"] and tool in self.edit_tools:
                    log.edit(*self.paths(arguments))
            case "session.compaction_complete":
                log.summary(string(data, "summaryContent"))
            case kind:
                return bool(re.fullmatch(_BOOKKEEPING, kind))
        return True

    def plan(self, project: Path | None, connect: bool) -> list[Change]:
        from hardwon.agents.config import entries, files

        def change_hooks(settings: Settings) -> None:
            handler = entries.command_hook(self.name, powershell=True, fail_open=True) if connect else None
            entries.set_listed_hooks(settings, self._matchers(project), handler)

        return [
            files.edited_json(self._hooks_file(project), change_hooks),
            entries.server_change(self._servers_file(project), self.name, connect, {"tools": ["*"]}),
        ]

    def inspect(self, project: Path | None) -> Connection | None:
        from hardwon.agents.config import entries, files

        server = entries.server_command(files.read_json(self._servers_file(project)), "mcpServers")
        path = self._hooks_file(project)
        found = entries.connection(self.name, path, server, self._matchers(project))
        events = {hook.event for hook in entries.our_hooks(files.read_json(path))}
        if found and _TRANSFORMING in events and self._user_transforms(project):
            remedy = f"hardwon install {self.name}{' --project' if project else ''}"
            clash = f"you and Hardwon both have a {_TRANSFORMING} hook, and only one answer counts: run `{remedy}`"
            return found._replace(problems=(clash,))
        return found

    def switched_off(self, worktree: Path) -> list[str]:
        from hardwon.agents.config import entries

        own = [worktree / ".github/copilot" / name for name in ("settings.local.json", "settings.json")]
        paths = [*own, self.files.home() / "settings.json"]
        # In a file of hooks the key switches off that file's, and the first of ours is the one that answers.
        answering = [path for path in map(self._hooks_file, (None, worktree)) if path.exists()][:1]
        return [
            *entries.hooks_disabled(paths),
            *entries.hooks_disabled(answering),
            *entries.server_disabled(paths, excluded=[("disabledMcpServers",)]),
        ]

    def steps_left(self, project: Path | None) -> list[str]:
        # A hook could allow them, but that would also override the user's own deny rules.
        steps = [
            "It asks before it uses Hardwon's tools. Approve them there, or give it `--allow-tool hardwon`."
        ]
        return [*steps, "Trust this project in it, or it will not read .github/."] if project else steps

    def _matchers(self, project: Path | None) -> dict[str, str]:
        return {
            "SessionStart": "",
            "UserPromptSubmit" if self._user_transforms(project) else _TRANSFORMING: "",
            "PreToolUse": self.matcher(*self.shell_tools, *self.edit_tools, ours=True),
            "PostToolUse": self.matcher(*self.shell_tools, *self.read_tools, *self.edit_tools),
            "PreCompact": "",
            "Stop": "",
        }

    def _user_transforms(self, project: Path | None) -> bool:
        """Of each of the two hooks on a prompt only one answer counts, so we take the one that is rarely taken."""
        ours = {self._hooks_file(None), self._hooks_file(project)}
        others = [path for file in ours for path in file.parent.glob("*.json") if path not in ours]
        return any(
            os.access(path, os.R_OK) and path.is_file() and _TRANSFORMING.encode() in path.read_bytes()
            for path in (*others, self.files.home() / "settings.json")
        )

    def _hooks_file(self, project: Path | None) -> Path:
        """Files are read in the order of their names, and of two answers to a prompt the later one counts."""
        return (project / ".github" if project else self.files.home()) / "hooks" / "00-hardwon.json"

    def _servers_file(self, project: Path | None) -> Path:
        return project / ".github/mcp.json" if project else self.files.home() / "mcp-config.json"


def _arguments(given: object) -> object:
    """Older versions give them as JSON in a string, and a patch is a string itself."""
    if not isinstance(given, str):
        return given
    return json.loads(given) if given.startswith("{") else {"input": given}


def _split_result(result: str) -> tuple[str, int | None]:
    """A command that is still running has no exit code. What follows it was added by hooks."""
    ends = list(re.finditer(r"(?m)^<(?:shellId: \S+ completed|exited) with exit code (-?\d{1,10})>", result))
    return (result[: ends[-1].start()], int(ends[-1][1])) if ends else (result, None)


HARNESS = Copilot("copilot")
