"""The hook protocol that Claude Code, Codex, Gemini CLI and dsh's bridges share, with their differences."""

from __future__ import annotations

import json
import os
import re
from typing import Any

from hardwon.agents import shell
from hardwon.agents.adapters.payload import (
    FILE_TOOLS,
    SHELL_TOOLS,
    failure_event,
    files_event,
    human_words,
    string,
    value,
)
from hardwon.agents.events import Event, Notice

Payload = dict[str, Any]

#: The tool of our MCP server through which a resident hook delivers its event.
EVENT_TOOL = "harness_event"


def read(payload: Payload, harness: str | None = None) -> Notice:
    """Translate a hook's input. One that is of no use to us has no events."""
    if not isinstance(payload, dict):
        raise ValueError("the event is not a JSON object")
    harness = harness or _sender(payload)
    # Cursor runs Claude Code's hooks, under its own field names.
    roots = payload.get("workspace_roots")
    cwd = string(payload, "cwd") or (str(roots[0]) if isinstance(roots, list) and roots else os.getcwd())
    session = string(payload, "session_id") or string(payload, "conversation_id")
    subagent = os.urandom(4).hex() if _gemini_task(payload) else string(payload, "agent_id")
    return Notice(harness, session, subagent, cwd, tuple(_events(payload, harness, cwd)))


def answer(payload: Payload, context: str) -> str:
    """What the hook prints so that `context` reaches the model; nothing when there is none."""
    if not context:
        return ""
    output = {"hookEventName": payload["hook_event_name"]}
    if task := _gemini_task(payload):
        output["tool_input"] = payload["tool_input"] | {"prompt": f"{task}\n\n{context}"}
    else:
        output["additionalContext"] = context
    return json.dumps({"hookSpecificOutput": output}, ensure_ascii=False)


def _sender(payload: Payload) -> str:
    """For a hook that was set up by hand, without the harness's name."""
    transcript = payload.get("transcript_path")
    if "timestamp" in payload or payload.get("hook_event_name") in ("BeforeAgent", "AfterTool"):
        return "gemini"
    if "turn_id" in payload or os.path.basename(str(transcript)).startswith("rollout-"):
        return "codex"
    return "dsh" if transcript == "" else "claude-code"


def _gemini_task(payload: Payload) -> str:
    """Gemini CLI has no event for a subagent's start, but lets a hook add to the task that it is given."""
    if (payload.get("hook_event_name"), payload.get("tool_name")) != ("BeforeTool", "invoke_agent"):
        return ""
    task = value(payload, "tool_input", "prompt")
    return task if isinstance(task, str) else ""


def _events(payload: Payload, harness: str, cwd: str) -> list[Event]:
    tool = string(payload, "tool_name")
    match payload.get("hook_event_name"):
        case "SessionStart":
            source = string(payload, "source")
            # Gemini CLI rebuilds a resumed session's history without what hooks added to it.
            emptied = source in ("compact", "clear") or (source, harness) == ("resume", "gemini")
            return [Event("compaction", key=source), Event("start")] if emptied else [Event("start")]
        case "SubagentStart":
            return [Event("start"), Event("task", key=string(payload, "agent_type"))]
        case "BeforeTool" if task := _gemini_task(payload):
            return [Event("start"), Event("task", task)]
        case "PreCompress" if payload.get("trigger") == "manual":  # The others come before every request.
            return [Event("compaction")]
        case "UserPromptSubmit" | "BeforeAgent":
            words = human_words(string(payload, "prompt"))
            return [Event("task" if payload.get("agent_id") else "prompt", words)] if words else []
        case "PreToolUse" if tool in SHELL_TOOLS:
            return _command(payload, cwd)
        case "PreToolUse" if tool in ("Agent", "Task"):
            kind = string(payload, "tool_input", "subagent_type") or "general-purpose"
            return [Event("delegation", string(payload, "tool_input", "prompt"), key=kind)]
        case "PostToolUse" | "AfterTool" if tool in SHELL_TOOLS:
            # Gemini CLI takes no context before a tool runs, so its warning comes with the result.
            before = _command(payload, cwd) if harness == "gemini" else []
            return [*before, *failure_event(_error_text(payload, harness))]
        case "PostToolUse" | "AfterTool":
            return files_event(cwd, *_paths(payload, tool))
        case "PostToolUseFailure" if tool in SHELL_TOOLS:
            interrupted = payload.get("is_interrupt") in (True, "true")
            return (
                [] if interrupted else failure_event(re.sub(r"^Exit code \d+", "", string(payload, "error")))
            )
        case "PostCompact":
            summary = string(payload, "compact_summary") or _codex_summary(string(payload, "transcript_path"))
            return [Event("compaction", key="summary"), Event("summary", summary)]
    return []


def _command(payload: Payload, cwd: str) -> list[Event]:
    command = string(payload, "tool_input", "command")
    return [*files_event(cwd, *shell.files_named(command, cwd)), Event("command", command)]


def _paths(payload: Payload, tool: str) -> list[str]:
    if tool == "apply_patch":
        patch = string(payload, "tool_input", "command")
        return re.findall(r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): ([^\r\n]+)", patch)
    failed = value(payload, "tool_response", "error") or string(payload, "tool_response").startswith("Error:")
    if tool not in FILE_TOOLS or failed:
        return []
    return [string(payload, "tool_input", "file_path") or string(payload, "tool_input", "notebook_path")]


def _error_text(payload: Payload, harness: str) -> str:
    """What a shell command printed, if it failed. Claude Code has an event of its own for that."""
    output = string(payload, "tool_response") or string(payload, "tool_response", "llmContent")
    if harness == "codex":  # which gives no exit code
        return output if shell.looks_failed(string(payload, "tool_input", "command"), output) else ""
    status = re.search(r"(?mi)^\[?exit code: -?[1-9]", output)
    if not status:
        return ""
    return re.sub(r"(?m)^(<untrusted_context>|Output: (\(empty\))?|\[stderr\])", "", output[: status.start()])


def _codex_summary(transcript: str) -> str:
    """Codex leaves the summary out of its event; it is the newest `compacted` line of the transcript."""
    if not os.path.basename(transcript).startswith("rollout-") or not os.path.isfile(transcript):
        return ""
    summary = ""
    with open(transcript, "rb") as lines:
        for line in lines:
            if b'"compacted"' in line and line.endswith(b"\n"):
                entry = json.loads(line)
                if entry.get("type") == "compacted":
                    summary = string(entry, "payload", "message")
    return summary
