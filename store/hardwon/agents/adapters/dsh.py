"""The messages that our DeepSeek Harness plugin forwards."""

from __future__ import annotations

from typing import Any

from hardwon.agents import shell
from hardwon.agents.adapters.payload import FILE_TOOLS, SHELL_TOOLS, failure_event, files_event, string, value
from hardwon.agents.events import Event, Notice

# dsh appends this to every task it gives a subagent.
_PARENT_BRIEFING = "Your parent agent id is "


def read(request: dict[str, Any]) -> Notice:
    """Translate a request. A subagent has a session id of its own, so it needs no other name."""
    cwd = string(request, "cwd")
    return Notice("dsh", string(request, "session_id"), "", cwd, tuple(_events(request, cwd)))


def _events(request: dict[str, Any], cwd: str) -> list[Event]:
    match request.get("event"):
        case "agent/pre-step":
            return [*([Event("start")] if request.get("starting") else []), *_prompt(request)]
        case "tools/post-execute":
            return _tool_result(request, cwd)
        case "compaction/summary":
            summary = "\n".join(_texts(value(request, "data", "summary")))
            return [
                Event("compaction"),
                Event("summary", summary, key=string(request, "data", "compactionId")),
            ]
    return []


def _prompt(request: dict[str, Any]) -> list[Event]:
    written = [
        message for message in request.get("messages", ()) if value(message, "source", "kind") == "user"
    ]
    texts = [text for message in written for text in _texts(message.get("content"))]
    words = "\n".join(text for text in texts if not text.startswith(_PARENT_BRIEFING)).strip()
    return [Event("task" if request.get("origin") == "subagent" else "prompt", words)] if words else []


def _tool_result(request: dict[str, Any], cwd: str) -> list[Event]:
    tool, result = string(request, "exec", "name"), request.get("result")
    if tool in FILE_TOOLS and not value(result, "isError"):
        path = string(result, "meta", "path") or string(request, "exec", "arguments", "file_path")
        return files_event(cwd, path)
    if tool not in SHELL_TOOLS:
        return []
    command = string(request, "exec", "arguments", "command")
    events = [*files_event(cwd, *shell.files_named(command, cwd)), Event("command", command)]
    if value(result, "value", "exitCode"):
        events += failure_event(
            "\n".join(string(result, "value", pipe, "text") for pipe in ("stdout", "stderr"))
        )
    return events


def _texts(blocks: Any) -> list[str]:
    return [string(block, "text") for block in blocks or () if value(block, "type") == "text"]
