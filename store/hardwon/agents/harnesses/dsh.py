"""DeepSeek Harness: one row in the patch file that every profile reads, which loads our plugin.

The plugin (`dsh_plugin.mjs`) forwards requests to `dsh_child`. dsh's bridges to other harnesses' hooks speak the
common protocol, with dsh's names for tools.
"""

from __future__ import annotations

import json
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hardwon.agents.events import Event, Notice
from hardwon.agents.harnesses.base import Harness, folder_of
from hardwon.agents.payload import (
    Payload,
    command_events,
    file_events,
    output_events,
    string,
    users_words,
    value,
)
from hardwon.project.harness_files import HarnessFiles

if TYPE_CHECKING:
    from hardwon.agents.config.entries import Connection
    from hardwon.agents.config.files import Change, Settings
    from hardwon.history.session_log import SessionLog
    from hardwon.model.history import Transcript

# -P keeps the project's own files off the module path.
_CHILD = ["-P", "-m", "hardwon.agents.dsh_child"]
# dsh appends this to every task it gives a subagent.
_PARENT_BRIEFING = "Your parent agent id is "


class Dsh(Harness):
    title, program = "DeepSeek Harness", "dsh"
    files = HarnessFiles(
        "DSH_HOME",
        ".dsh",
        rules=("AGENTS.md", "CLAUDE.md", "AGENTS.local.md", "CLAUDE.local.md"),
        user_rules=("AGENTS.md",),
        stores={"storages/dsh_project_memory": "plugin", "memory": "plugin"},
    )
    shell_tools, read_tools, edit_tools, subagent_tools = ("bash", "pwsh"), ("read",), ("edit", "write"), ()
    shows_lines = False

    def sent(self, payload: Payload) -> bool:
        return payload.get("transcript_path") == ""

    def output(self, payload: Payload) -> tuple[str, int | None]:
        output, exit_code = super().output(payload)
        return output.replace("[stderr]\n", "", 1), exit_code

    def read_request(self, request: Payload) -> Notice:
        """Translate a request of the plugin. A subagent has a session id of its own, so it needs no other name."""
        cwd = string(request, "cwd")
        notice = self.notice(string(request, "session_id"), "", cwd, self._plugin_events(request, cwd))
        return notice._replace(context_with_result=True, planning=request.get("planning") is True)

    def _plugin_events(self, request: Payload, cwd: str) -> list[Event]:
        tool = string(request, "exec", "name")
        path = string(request, "result", "meta", "path") or string(request, "exec", "arguments", "file_path")
        command = string(request, "exec", "arguments", "command")
        match request.get("event"):
            case "agent/pre-step":
                return [*([Event("start")] if request.get("starting") else []), *_prompt(request)]
            case "tools/pre-execute" if tool in self.edit_tools:
                return file_events("edit", cwd, path)
            case "tools/pre-execute" if tool in self.shell_tools:
                return command_events(command, folder_of(value(request, "exec", "arguments"), cwd))
            case "tools/post-execute" if _is_rejection(string(request, "result", "error")):
                return [Event("rejected", files=(path,) if path else (), key=command)]
            case "tools/post-execute" if tool in self.shell_tools:
                result = value(request, "result", "value")
                output = "\n".join(string(result, pipe, "text") for pipe in ("stdout", "stderr"))
                code = value(result, "exitCode")
                # Without an exit code it never ran, or goes on in the background.
                never_ran = not isinstance(code, int) and value(request, "result", "isError")
                return [] if never_ran else output_events(command, output, failed=bool(code))
            case "tools/post-execute" if tool in self.read_tools + self.edit_tools:
                if not value(request, "result", "isError"):
                    return file_events("read" if tool in self.read_tools else "edited", cwd, path)
            case "turn/end":
                return [Event("closing", "\n".join(_texts(request.get("content"))))]
            case "compaction/summary":
                summary = "\n".join(_texts(value(request, "data", "summary")))
                return [
                    Event("compaction"),
                    Event("summary", summary, key=string(request, "data", "compactionId")),
                ]
        return []

    def transcripts(self, folders: Sequence[str]) -> Iterator[Transcript]:
        from hardwon.model.history import Transcript

        paths = self.files.home().glob("sessions/*/*/session*.jsonl*")
        return (Transcript(str(path)) for path in paths if path.suffix in (".jsonl", ".zstd"))

    def read_line(self, line: Payload, log: SessionLog) -> bool:
        data: Any = line.get("data")
        log.at(line.get("time"))
        match line["type"]:
            case "session":
                parent = string(line, "parentSession") if line.get("origin") == "subagent" else ""
                log.session, log.subagent = (parent, line["id"]) if parent else (line["id"], "")
            case "user/message":
                for event in _prompt({"messages": [data]}):
                    log.prompt(event.text)
            case "assistant/message":
                log.said(log.text(data["message"]["content"]))
            case "tool/call":
                log.called(data["callId"], data["name"], data["arguments"])
            case "tool/result":
                self._read_result(data, log)
            case "turn/end":
                log.end_turn()
            case "compaction/summary":
                log.summary(log.text(data["summary"]))
            case kind:
                return "/" in kind or kind.endswith("-chunks")
        return True

    def _read_result(self, data: Payload, log: SessionLog) -> None:
        result = data["message"]
        if result["content"] and result["content"][0].get("type") == "tool-result":  # Before format 4.
            result = result["content"][0]
        tool, written = log.answered(result["toolCallId"])
        if tool not in self.shell_tools + self.edit_tools:
            return
        text, arguments = log.text(result["content"]), json.loads(written)
        if result.get("isError"):
            if _is_rejection(text):
                log.rejected(self.describe_call(tool, arguments))
        elif tool in self.edit_tools:
            log.edit(string(data, "meta", "path") or string(arguments, "file_path"))
        else:
            output, exit_code = self.output({"tool_response": text})
            log.command(string(arguments, "command"), output, failed=bool(exit_code))

    def plan(self, project: Path | None, connect: bool) -> list[Change]:
        from hardwon.agents.config import files, yaml_rows

        def edit(text: str) -> str:
            current = yaml_rows.our_entry(text)
            projects = _projects_wanted(current, project, connect)
            wanted = None if projects is None else _entry(projects)
            if wanted == current or (project and not connect and projects == []):
                return text
            if wanted and (renewed := yaml_rows.renewed(text, wanted)):
                return renewed
            text = yaml_rows.without_ours(text)
            if wanted:
                return yaml_rows.with_row(text, wanted)
            # dsh wants a list, also in a file that is left with only comments.
            stays = text.strip() or self._patch_file().is_symlink()
            return text + "[]\n" if stays and yaml_rows.rows(text) is None else text

        return [files.edited(self._patch_file(), edit)]

    def inspect(self, project: Path | None) -> Connection | None:
        from hardwon.agents.config import entries, files, yaml_rows

        found = files.parsed(self._patch_file(), yaml_rows.our_entry)
        projects = _projects(found)
        if not found or (str(project) not in projects if project else projects):
            return None
        config = found.get("config", {})
        moved = not Path(found.get("name", "")).is_file()
        return entries.Connection(
            child=(config.get("command", ""), *config.get("args", [])[: len(_CHILD)]),
            problems=("its plugin has moved: run `hardwon install dsh`",) if moved else (),
        )

    def switched_off(self, worktree: Path) -> list[str]:
        from hardwon.agents.config import entries, files, yaml_rows

        path = self._patch_file()
        rows = [files.parsed(path, yaml_rows.our_entry) or {}, *(files.parsed(path, yaml_rows.rows) or ())]
        switches = [
            row["disabled"] for row in rows if value(row, "id") == entries.SERVER and "disabled" in row
        ]
        return [f"`disabled` in {path} switches Hardwon's plugin off"] if switches[-1:] == ["true"] else []

    def _patch_file(self) -> Path:
        return self.files.home() / "cordis.patch.yml"


def _prompt(request: Payload) -> list[Event]:
    written = [
        message for message in request.get("messages", ()) if value(message, "source", "kind") == "user"
    ]
    texts = [text for message in written for text in _texts(message.get("content"))]
    words = users_words("\n".join(text for text in texts if not text.startswith(_PARENT_BRIEFING)))
    return [Event("task" if request.get("origin") == "subagent" else "prompt", words)] if words else []


def _is_rejection(error: str) -> bool:
    return "the user rejected" in error[:200].lower()


def _texts(blocks: Any) -> list[str]:
    return [string(block, "text") for block in blocks or () if value(block, "type") == "text"]


def _projects_wanted(current: Settings | None, project: Path | None, connect: bool) -> list[str] | None:
    """dsh has no settings in a project, so the child is told which to serve. [] is all, and None is no row."""
    projects = _projects(current)
    if project is None:
        return [] if connect else None
    if current and not projects:
        return []
    return sorted({*projects, str(project)} if connect else set(projects) - {str(project)}) or None


def _entry(projects: list[str]) -> Settings:
    from hardwon.agents.config.entries import SERVER

    plugin = Path(__file__).parents[1] / "dsh_plugin.mjs"
    config = {"command": sys.executable, "args": [*_CHILD, *projects]}
    return {"id": SERVER, "name": str(plugin), "config": config}


def _projects(entry: Settings | None) -> list[str]:
    return list(entry.get("config", {}).get("args", [])[len(_CHILD) :]) if entry else []


HARNESS = Dsh("dsh")
