"""Qwen Code: hooks in Claude Code's format, and the server, in one settings file."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from hardwon.agents.events import Event
from hardwon.agents.harnesses.base import OneFileHarness, command_of
from hardwon.agents.payload import Payload, output_events, string, users_words, value
from hardwon.project.harness_files import HarnessFiles

if TYPE_CHECKING:
    from hardwon.agents.config.files import Settings
    from hardwon.history.session_log import SessionLog
    from hardwon.model.history import Transcript


class Qwen(OneFileHarness):
    title, program = "Qwen Code", "qwen"
    files = HarnessFiles(
        "QWEN_HOME",
        ".qwen",
        rules=("QWEN.md", "AGENTS.md", ".qwen/QWEN.local.md", ".qwen/rules/**/*.md"),
        user_rules=("QWEN.md", "AGENTS.md", "rules/**/*.md"),
        follows_includes=True,
    )
    shell_tools, read_tools = ("run_shell_command", "monitor"), ("read_file",)
    edit_tools = ("edit", "write_file", "notebook_edit")
    # What a hook gives a starting subagent does not reach its model, so that would only count as sent.
    subagent_tools = ()
    # The baseline is part of the system prompt, which is built anew when a session resumes.
    loses_context_at = ("compact", "clear", "resume")
    context_with_result = escapes_brackets = True

    def sent(self, payload: Payload) -> bool:
        return "timestamp" in payload and "permission_mode" in payload

    def prompt_events(self, payload: Payload) -> list[Event]:
        prompt = string(payload, "submitted_prompt") or string(payload, "prompt")
        return super().prompt_events({**payload, "prompt": prompt})

    def is_scripted(self, payload: Payload) -> bool:
        """It also calls a hook's own text a prompt, and vouches only for `submitted_prompt`."""
        return payload.get("hook_event_name") == self.prompt_hook and "submitted_prompt" not in payload

    def output(self, payload: Payload) -> tuple[str, int | None]:
        return _split_result(string(payload, "tool_response", "llmContent"))

    def failure_events(self, payload: Payload) -> list[Event]:
        output, code = _split_result(string(payload, "error"))
        if code is None:
            return super().failure_events(payload)
        return output_events(command_of(payload), output, failed=code != 0)

    def transcripts(self, folders: Sequence[str]) -> Iterator[Transcript]:
        from hardwon.model.history import Transcript

        home = Path(os.environ.get("QWEN_RUNTIME_DIR") or self.files.home()).expanduser()
        names = tuple(re.sub(r"[^a-z0-9]", "", folder.lower()) for folder in folders)
        for project in home.glob("projects/*"):
            if re.sub(r"[^a-z0-9]", "", project.name.lower()).startswith(names):
                paths = (*project.glob("chats/**/*.jsonl"), *project.glob("subagents/*/*.jsonl"))
                yield from (Transcript(str(path)) for path in paths)

    def read_line(self, line: Payload, log: SessionLog) -> bool:
        log.at(line.get("timestamp"))
        log.session, log.subagent, log.cwd = line["sessionId"], string(line, "agentId"), line["cwd"]
        parts = value(line, "message", "parts") or []
        text = log.text(parts)
        match line["type"]:
            case "user":
                if line.get("provenance", "real_user") == "real_user":
                    log.prompt(users_words(string(line, "systemPayload", "displayText") or text))
            case "assistant":
                log.said(text)
                for call in filter(None, (part.get("functionCall") for part in parts)):
                    log.called(call["id"], call["name"], call["args"])
            case "tool_result":
                for result in filter(None, (part.get("functionResponse") for part in parts)):
                    self._read_result(*log.answered(result["id"]), result["response"], log)
            case kind:
                return bool(kind == "system")
        return True

    def _read_result(self, tool: str, arguments: Payload, response: Payload, log: SessionLog) -> None:
        error = string(response, "error")
        if error.startswith("[Operation Cancelled]") and "User did not allow" in error:
            log.rejected(self.describe_call(tool, arguments))
        elif tool in self.edit_tools and not error:
            log.edit(*self.paths(arguments))
        elif tool in self.shell_tools:
            output, code = _split_result(error or string(response, "output"))
            if code is not None:
                log.command(string(arguments, "command"), output, failed=bool(code))

    def switched_off(self, worktree: Path) -> list[str]:
        from hardwon.agents.config import entries

        paths = self._settings(worktree), self._settings(None)
        unlisted = entries.server_disabled(paths, excluded=[("mcp", "excluded")], allowed=("mcp", "allowed"))
        return entries.hooks_disabled(paths) + unlisted

    def steps_left(self, project: Path | None) -> list[str]:
        return (
            ["Run `qwen mcp approve hardwon`, or it will not start this project's server."] if project else []
        )

    def _hook(self) -> Settings:
        from hardwon.agents.config import entries

        shell = {"shell": "powershell"} if os.name == "nt" else {}
        return entries.command_hook(self.name, powershell=True) | shell

    def _complete_server(self, entry: Settings) -> None:
        """It would otherwise keep the tools behind a search."""
        entry.setdefault("alwaysLoadTools", True)

    def _matchers(self) -> dict[str, str]:
        return {
            "SessionStart": "",
            "UserPromptSubmit": "",
            "PreToolUse": self.matcher(*self.shell_tools, *self.edit_tools, ours=True),
            "PostToolUse": self.matcher(*self.shell_tools, *self.read_tools, *self.edit_tools),
            "PostToolUseFailure": self.matcher(*self.shell_tools),
            "PostCompact": "",
            "Stop": "",
        }


def _split_result(result: str) -> tuple[str, int | None]:
    """The output and the exit code, from `Command: …`, `Output: …`, `Error: …` and `Exit Code: …`."""
    before, _, after = result.rpartition("\nExit Code: ")
    if not (before and (code := re.match(r"-?\d{1,10}\b", after))):
        return result, None
    output = before.partition("\nOutput: ")[2].removesuffix("\nError: (none)")
    return output.removeprefix("(empty)"), int(code[0])


HARNESS = Qwen("qwen")
