"""Gemini CLI: hooks and the server in one settings file. Its hooks follow the common protocol under other names.

Neither a hook's input, its environment nor the transcript says that a session is in plan mode. Gemini CLI's own
policy then denies the tools that write.
"""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from hardwon.agents.events import Answer, Event
from hardwon.agents.harnesses.base import OneFileHarness, split_exit_code
from hardwon.agents.payload import Payload, string, users_words, value
from hardwon.project.harness_files import HarnessFiles

if TYPE_CHECKING:
    from hardwon.agents.config.files import Settings
    from hardwon.history.session_log import SessionLog
    from hardwon.model.history import Transcript

_SYSTEM_FOLDERS = {"darwin": "/Library/Application Support/GeminiCli", "win32": "C:/ProgramData/gemini-cli"}
_AROUND_OUTPUT = r"(?m)^(</?untrusted_context>|Output: (\(empty\))?|Process Group PGID: \d+)"
#: Older versions name every part of a result, also an empty one.
_OLDER_FIELDS = (
    r"(?s)\ACommand: .*?\n(?=Output: )|\n(?:Error: \(none\)|Exit Code: [0(]|Signal: \(none\)).*?(?=\n|\Z)"
)


class Gemini(OneFileHarness):
    title, program = "Gemini CLI", "gemini"
    files = HarnessFiles(
        "GEMINI_CLI_HOME",
        ".gemini",
        variable_names_parent=True,
        rules=("GEMINI.md",),
        nested_rules=("GEMINI.md",),
        user_rules=("GEMINI.md",),
        follows_includes=True,
        stores={"tmp/*/memory": "memory folder"},
        loaded_memory=("tmp/*/memory/MEMORY.md",),
    )
    shell_tools, read_tools, edit_tools = ("run_shell_command",), ("read_file",), ("replace", "write_file")
    subagent_tools = ("invoke_agent",)
    our_prefix = "mcp_hardwon_"
    prompt_hook = "BeforeAgent"
    # It rebuilds a resumed session's history without what hooks added to it.
    loses_context_at = ("compact", "clear", "resume")
    reports_compaction = False
    context_with_result = escapes_brackets = True

    def sent(self, payload: Payload) -> bool:
        return "timestamp" in payload or payload.get("hook_event_name") in (
            "BeforeAgent",
            "BeforeTool",
            "AfterTool",
            "AfterAgent",
        )

    def events(self, payload: Payload, cwd: str) -> list[Event]:
        match payload.get("hook_event_name"):
            case "BeforeAgent":
                return self.prompt_events(payload)
            case "BeforeTool" if task := self._task(payload):
                return [Event("start"), Event("task", task)]
            case "BeforeTool":
                return self.before_tool(payload, cwd)
            case "AfterTool":
                return self.after_tool(payload, cwd)
            case "AfterAgent":
                return [Event("closing", string(payload, "prompt_response"))]
            case "PreCompress" if payload.get("trigger") == "manual":
                return [Event("compaction")]
        return super().events(payload, cwd)

    def answer(self, payload: Payload, answer: Answer) -> Payload:
        if task := self._task(payload):
            tool_input = payload["tool_input"] | {"prompt": f"{task}\n\n{answer.context}"}
            return {"hookSpecificOutput": {"hookEventName": "BeforeTool", "tool_input": tool_input}}
        denial = {"decision": "deny", "reason": answer.denial} if answer.denial else {}
        return super().answer(payload, answer._replace(denial="")) | denial

    def output(self, payload: Payload) -> tuple[str, int]:
        output, exit_code = split_exit_code(string(payload, "tool_response", "llmContent"))
        return re.sub(_AROUND_OUTPUT, "", output), exit_code

    def subagent(self, payload: Payload) -> str:
        return os.urandom(4).hex() if self._task(payload) else ""

    def transcripts(self, folders: Sequence[str]) -> Iterator[Transcript]:
        """A transcript does not name its folder. Its own folder is listed by name, or named by the path's hash."""
        from hashlib import sha256

        from hardwon.agents.config.files import read_json
        from hardwon.model.history import Transcript

        home = self.files.home()
        cwds = {sha256(os.fsencode(folder)).hexdigest(): folder for folder in folders}
        cwds |= {name: cwd for cwd, name in read_json(home / "projects.json").get("projects", {}).items()}
        for marker in home.glob("tmp/*/.project_root"):
            cwds[marker.parent.name] = os.fsdecode(marker.read_bytes().strip())
        for chats in home.glob("tmp/*/chats"):
            if cwd := cwds.get(chats.parent.name):
                paths = (path for path in chats.glob("**/*.json*") if path.suffix in (".json", ".jsonl"))
                yield from (Transcript(str(path), cwd) for path in paths)

    def read_line(self, line: Payload, log: SessionLog) -> bool:
        """What a rewind takes back has still happened, so it stays."""
        if "sessionId" in line:
            log.session, parent = line["sessionId"], os.path.basename(os.path.dirname(log.path))
            if line.get("kind") == "subagent":
                log.session, log.subagent = log.session if parent == "chats" else parent, log.session
        elif not ("id" in line or line.keys() & {"$set", "$patch", "$rewindTo"}):
            return False
        several = line.get("messages") or value(line, "$set", "messages") or value(line, "$patch", "updates")
        for message in several or [line]:
            self._read_message(message, log)
        return True

    def _read_message(self, message: Payload, log: SessionLog) -> None:
        """A message is written again as it grows, so `log.notes` holds the ids of what has been taken."""
        log.at(message.get("timestamp"))
        text = log.text(message.get("displayContent") or message.get("content"))
        if text and log.notes.get(message["id"]) != text:
            known, log.notes[message["id"]] = message["id"] in log.notes, text
            if "<state_snapshot>" in text[:200] and not known:
                log.summary(text)
            elif message.get("type") == "gemini":
                log.said(text)
            elif message.get("type") == "user" and not known:
                log.prompt(
                    users_words(_without_hooks(text).partition("\n--- Content from referenced files")[0])
                )
        for call in message.get("toolCalls") or ():
            if call.get("status") in ("success", "error", "cancelled") and call["id"] not in log.notes:
                log.notes[call["id"]] = ""
                log.called(call["id"], call["name"], call["args"])
                self._read_call(call, log)

    def _read_call(self, call: Payload, log: SessionLog) -> None:
        tool, arguments = log.answered(call["id"])
        response = value((call.get("result") or [{}])[0], "functionResponse", "response")
        error = string(response, "error")
        if call["status"] == "cancelled" and re.search("User (denied|did not allow)", error):
            log.rejected(self.describe_call(tool, arguments))
        elif tool in self.edit_tools and call["status"] == "success":
            log.edit(*self.paths(arguments))
        elif tool in self.shell_tools and (result := _without_hooks(string(response, "output"))):
            if result.startswith("Command: "):
                result = re.sub(_OLDER_FIELDS, "", result).partition("\nBackground PIDs: ")[0]
            output, exit_code = self.output({"tool_response": {"llmContent": result}})
            log.command(string(arguments, "command"), output, failed=bool(exit_code))

    def one_shot(self, folder: Path) -> list[str]:
        (folder / self.files.folder).mkdir(exist_ok=True)
        self._settings(folder).write_text('{"hooksConfig": {"enabled": false}, "tools": {"core": []}}')
        bare = ["--skip-trust", "-e", "none", "--allowed-mcp-server-names", "none"]
        return [self.program, *bare, "-p", "Answer as the text above asks."]

    def switched_off(self, worktree: Path) -> list[str]:
        from hardwon.agents.config import entries, files

        default = Path(_SYSTEM_FOLDERS.get(sys.platform, "/etc/gemini-cli"), "settings.json")
        system = Path(os.environ.get("GEMINI_CLI_SYSTEM_SETTINGS_PATH") or default)
        paths = (system, self._settings(worktree), self._settings(None))
        configs = {path: files.read_json(path).get("hooksConfig", {}) for path in paths}
        reasons = [
            f"`hooksConfig.disabled` in {path} lists Hardwon's hooks: type /hooks enable {entries.SERVER}"
            for path, config in configs.items()
            if entries.SERVER in config.get("disabled", ())
        ]
        deciding = next((path for path, config in configs.items() if "enabled" in config), None)
        if deciding and not configs[deciding]["enabled"]:
            reasons.append(f"`hooksConfig.enabled` in {deciding} switches hooks off, so nothing is recalled")
        reasons += entries.server_disabled(paths, excluded=[("mcp", "excluded")], allowed=("mcp", "allowed"))
        by_menu = self.files.home() / "mcp-server-enablement.json"
        return reasons + entries.server_disabled([by_menu], enabled=(entries.SERVER, "enabled"))

    def steps_left(self, project: Path | None) -> list[str]:
        return [
            "Gemini CLI runs hooks and servers only in folders that you trust; it asks when it first opens one."
        ]

    def _hook(self) -> Settings:
        from hardwon.agents.config import entries

        hook = entries.command_hook(self.name, powershell=True, fail_open=True)
        return hook | {"timeout": hook["timeout"] * 1000}

    def _complete_server(self, entry: Settings) -> None:
        """It keeps a variable that is named like a key from a server, unless it is listed."""
        from hardwon.agents.config import files
        from hardwon.project.home import default_home
        from hardwon.project.settings import key_variables

        for name in key_variables(default_home()):
            files.section(entry, "env").setdefault(name, f"${name}")

    def _matchers(self) -> dict[str, str]:
        return {
            "SessionStart": "",
            "BeforeAgent": "",
            "AfterAgent": "",
            "BeforeTool": self.matcher(*self.shell_tools, *self.edit_tools, *self.subagent_tools, ours=True),
            # The automatic kind fires before every request, whether or not anything is compacted.
            "PreCompress": "manual",
            "AfterTool": self.matcher(*self.shell_tools, *self.read_tools, *self.edit_tools),
        }

    def _task(self, payload: Payload) -> str:
        """It has no event for a subagent's start, but lets a hook add to the task that the subagent is given."""
        delegating = (
            payload.get("hook_event_name") == "BeforeTool" and payload.get("tool_name") in self.subagent_tools
        )
        task = value(payload, "tool_input", "prompt")
        return task if delegating and isinstance(task, str) else ""


def _without_hooks(text: str) -> str:
    return re.sub(r"(?s)<hook_context>.*?(?:</hook_context>|\Z)", "", text).strip()


HARNESS = Gemini("gemini")
