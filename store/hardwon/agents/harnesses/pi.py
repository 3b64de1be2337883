"""pi: an extension (`pi.js`). It has no subagents and no permission rules of its own."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from hardwon.agents.harnesses.plugin import PluginHarness
from hardwon.agents.payload import Payload, string, users_words, value
from hardwon.project.harness_files import HarnessFiles

if TYPE_CHECKING:
    from hardwon.history.session_log import SessionLog
    from hardwon.model.history import Transcript

_RULES = ("AGENTS.override.md", "AGENTS.md", "CLAUDE.md")
_BOOKKEEPING = r".*_change|custom.*|label|session_info|usage|context_edit|branch_summary"


class Pi(PluginHarness):
    title, program = "pi", "pi"
    files = HarnessFiles(
        "PI_CODING_AGENT_DIR",
        ".pi/agent",
        rules=_RULES,
        overridden_by={name: _RULES[:place] for place, name in enumerate(_RULES)},
        user_rules=_RULES,
    )
    plugin_folders = "extensions", ".pi/extensions"
    shell_tools, read_tools, edit_tools = ("bash", "powershell"), ("read",), ("edit", "write")
    shows_instructions = False

    def paths(self, arguments: object) -> list[str]:
        return [os.path.expanduser(string(arguments, "path").removeprefix("@"))]

    def output(self, payload: Payload) -> tuple[str, int | None]:
        output = string(payload, "tool_response", "output")
        if not value(payload, "tool_response", "error"):
            return output, 0
        status = re.search(r"Command exited with code (\d{1,10})\Z", output[-50:])
        return (output.removesuffix(status[0]), int(status[1])) if status else (output, None)

    def switched_off(self, worktree: Path) -> list[str]:
        from hardwon.agents.config import entries

        paths = worktree / ".pi/mcp.json", self.files.home() / "mcp.json"
        unlisted = entries.server_disabled(paths, enabled=("mcpServers", entries.SERVER, "enabled"))
        # A project's copy stands back for the user's.
        return _excluded(self._plugin(None if self._plugin(None).exists() else worktree)) + unlisted

    def steps_left(self, project: Path | None) -> list[str]:
        return ["Trust this project in pi, or it will not read .pi/."] if project else []

    def transcripts(self, folders: Sequence[str]) -> Iterator[Transcript]:
        from hardwon.model.history import Transcript

        names = tuple("--" + re.sub(r"[/\\:]", "-", folder.lstrip("/\\")) for folder in folders)
        found = [path for path in self.files.home().glob("sessions/*") if path.name.startswith(names)]
        if chosen := os.environ.get("PI_CODING_AGENT_SESSION_DIR"):
            found.append(Path(chosen).expanduser())
        return (Transcript(str(path)) for folder in found for path in folder.glob("*.jsonl"))

    def read_line(self, line: Payload, log: SessionLog) -> bool:
        """The lines form a tree. What an abandoned branch did has still happened, so they are read in order."""
        log.at(line.get("timestamp"))
        match line["type"]:
            case "session":
                log.session = line["id"]
            case "compaction":
                log.summary(line["summary"])
            case "message":
                self._read_message(line["message"], log)
            case kind:
                return bool(re.fullmatch(_BOOKKEEPING, kind))
        return True

    def _read_message(self, message: Payload, log: SessionLog) -> None:
        content = message.get("content") or []
        if message["role"] == "user":
            log.prompt(users_words(re.sub(r"(?s)\A<skill name=.*?</skill>", "", log.text(content))))
        elif message["role"] == "assistant":
            log.said(log.text(content))
            for block in content:
                if block["type"] == "toolCall":
                    log.called(block["id"], block["name"], block["arguments"])
        elif message["role"] == "toolResult":
            tool, arguments = log.answered(message["toolCallId"])
            if tool in self.edit_tools and not message["isError"]:
                log.edit(*self.paths(arguments))
            elif tool in self.shell_tools:
                # Further blocks are what extensions added, and an error without an exit code never ran.
                result = {"output": log.text(content[:1]), "error": message["isError"]}
                output, code = self.output({"tool_response": result})
                if code is not None:
                    log.command(string(arguments, "command"), output, failed=bool(code))


def _excluded(plugin: Path) -> list[str]:
    """The reason, if pi's settings leave this extension out: `-path` beats `+path`, which beats `!pattern`."""
    from fnmatch import fnmatchcase

    from hardwon.agents.config.files import read_json

    settings = plugin.parents[1] / "settings.json"
    listed = read_json(settings).get("extensions") or ()
    paths = plugin.relative_to(settings.parent).as_posix(), plugin.as_posix()
    signs = {entry[0] for entry in listed if entry[1:].replace("\\", "/").removeprefix("./") in paths}
    patterns = [entry[1:] for entry in listed if entry.startswith("!")]
    patterns += [pattern.replace("**/", "") for pattern in patterns]
    matched = any(fnmatchcase(name, pattern) for pattern in patterns for name in (*paths, plugin.name))
    off = "-" in signs or (matched and "+" not in signs)
    return [f"`extensions` in {settings} switches Hardwon's extension off"] if off else []


HARNESS = Pi("pi")
