"""What every harness declares, and the hook protocol that most of them took from Claude Code."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from hardwon.agents import shell
from hardwon.agents.events import Answer, Event, Notice
from hardwon.agents.instructions import INSTRUCTIONS
from hardwon.agents.payload import (
    Payload,
    command_events,
    file_events,
    fingerprint,
    output_events,
    string,
    users_words,
    value,
)
from hardwon.text.safe import FENCE

if TYPE_CHECKING:
    from hardwon.agents.config.entries import Connection
    from hardwon.agents.config.files import Change, Settings
    from hardwon.history.session_log import SessionLog
    from hardwon.model.history import Transcript
    from hardwon.project.harness_files import HarnessFiles

_ON_ENTITIES = (
    "\nEach &lt; and &gt; above is a plain angle bracket, escaped on its way to you. "
    "In code and commands, write the bracket."
)


class Harness:
    """A subclass says where its harness differs. `project` is a worktree, or None for the user's settings."""

    title: str
    #: The command that starts it.
    program: str
    files: HarnessFiles

    shell_tools: tuple[str, ...] = ("Bash", "PowerShell")
    read_tools: tuple[str, ...] = ("Read",)
    edit_tools: tuple[str, ...] = ("Edit", "MultiEdit", "Write", "NotebookEdit")
    subagent_tools: tuple[str, ...] = ("Agent", "Task")
    #: What it puts before the names of our MCP tools.
    our_prefix = "mcp__hardwon__"

    #: The hook that it runs for a prompt.
    prompt_hook = "UserPromptSubmit"
    #: A session that starts for one of these reasons has lost what it was shown.
    loses_context_at: tuple[str, ...] = ("compact", "clear")
    #: See `Notice` for these three.
    reports_compaction = True
    context_with_result = False
    shows_lines = True
    #: It shows its model an MCP server's instructions. If not, they go before the baseline.
    shows_instructions = True
    #: It turns `<` and `>` in a hook's context into entities, and offers no way round that.
    escapes_brackets = False
    #: It can deliver an event as a call to an MCP tool that its model is not shown.
    has_tool_hooks = False
    #: The variable in which it tells a server the project's folder.
    project_variable = ""

    def __init__(self, name: str) -> None:
        self.name = name

    # Running: from a hook's input to events, and from our text to its output.

    def sent(self, payload: Payload) -> bool:
        """Whether this input of a hook is recognisably its own."""
        return False

    def repeats(self, payload: Payload, name: str) -> bool:
        """Whether this event, which came to the hook of that name, also comes to another of ours that answers it."""
        return False

    def read(self, payload: Payload) -> Notice:
        """Translate a hook's input. One that is of no use to us has no events."""
        cwd = string(payload, "cwd")
        cwd = os.path.abspath(os.path.expanduser(cwd) if cwd.startswith("~/") else cwd)
        events = self.events(payload, cwd)
        kinds = {event.kind for event in events}  # A harness may have to read its transcript to tell.
        return self.notice(string(payload, "session_id"), self.subagent(payload), cwd, events)._replace(
            scripted=bool(kinds & {"start", "prompt"}) and self.is_scripted(payload),
            planning=bool(kinds & {"prompt", "output"}) and self.is_planning(payload),
            transcript=string(payload, "transcript_path"),
        )

    def notice(self, session: str, subagent: str, cwd: str, events: Iterable[Event]) -> Notice:
        return Notice(
            self.name,
            session,
            subagent,
            cwd,
            tuple(events),
            reports_compaction=self.reports_compaction,
            context_with_result=self.context_with_result,
            shows_lines=self.shows_lines,
        )

    def answer(self, payload: Payload, answer: Answer) -> Payload:
        """What the hook prints. It never allows a call: that stays with the user's own rules."""
        printed: Payload = {"systemMessage": answer.line} if answer.line else {}
        context = answer.context
        if self.escapes_brackets and re.search("[<>]", re.sub(f"</?{FENCE}>", "", context)):
            context += _ON_ENTITIES
        output = {"additionalContext": context} if context else {}
        if answer.denial:
            output |= {"permissionDecision": "deny", "permissionDecisionReason": answer.denial}
        if output:
            printed["hookSpecificOutput"] = {"hookEventName": payload["hook_event_name"], **output}
        return printed

    def events(self, payload: Payload, cwd: str) -> list[Event]:
        match payload.get("hook_event_name"):
            case "SessionStart":
                source = string(payload, "source")
                lost = [Event("compaction", key=source)] if source in self.loses_context_at else []
                known = self.shows_instructions or (source == "resume" and not lost)
                return [*lost, Event("start", "" if known else INSTRUCTIONS)]
            case "SubagentStart":
                return [Event("start"), Event("task", key=string(payload, "agent_type"))]
            case "UserPromptSubmit":
                return self.prompt_events(payload)
            case "PreToolUse":
                return self.before_tool(payload, cwd)
            case "PostToolUse":
                return self.after_tool(payload, cwd)
            case "PostToolUseFailure" if payload.get("tool_name") in self.shell_tools:
                return self.failure_events(payload)
            case "Stop":
                return [Event("closing", string(payload, "last_assistant_message"))]
            case "PostCompact":
                return [Event("compaction", key="summary"), Event("summary", self.summary(payload))]
        return []

    def prompt_events(self, payload: Payload) -> list[Event]:
        words = users_words(string(payload, "prompt"))
        return [Event("task" if payload.get("agent_id") else "prompt", words)] if words else []

    def before_tool(self, payload: Payload, cwd: str) -> list[Event]:
        tool, arguments = string(payload, "tool_name"), payload.get("tool_input")
        if tool in self.shell_tools:
            return command_events(command_of(payload), folder_of(arguments, cwd))
        if tool in self.edit_tools:
            return file_events("edit", cwd, *self.paths(arguments))
        if tool in self.subagent_tools:
            kind = string(arguments, "subagent_type") or "general-purpose"
            return [Event("delegation", string(arguments, "prompt"), key=kind)]
        if tool.startswith(self.our_prefix):
            name, call_id = tool.removeprefix(self.our_prefix), string(payload, "tool_use_id")
            return [Event("call", call_id, key=name, arguments=fingerprint(arguments))]
        return []

    def after_tool(self, payload: Payload, cwd: str) -> list[Event]:
        tool = string(payload, "tool_name")
        if tool in self.shell_tools:
            command, (output, exit_code) = command_of(payload), self.output(payload)
            failed = shell.looks_failed(command, output) if exit_code is None else exit_code != 0
            return output_events(command, output, failed=failed)
        if value(payload, "tool_response", "error") or string(payload, "tool_response").startswith("Error:"):
            return []
        paths = self.paths(payload.get("tool_input"))
        if tool in self.edit_tools:
            return file_events("edited", cwd, *paths)
        return file_events("read", cwd, *paths) if tool in self.read_tools else []

    def failure_events(self, payload: Payload) -> list[Event]:
        if payload.get("is_interrupt") in (True, "true"):
            return []
        output = re.sub(r"\AExit code \d+", "", string(payload, "error"))
        return output_events(command_of(payload), output, failed=True)

    def paths(self, arguments: object) -> list[str]:
        """The files that a call of a read or edit tool is about. An empty string stands for none."""
        return [string(arguments, "file_path") or string(arguments, "notebook_path")]

    def output(self, payload: Payload) -> tuple[str, int | None]:
        """What a finished shell command printed, and its exit code if that can be known."""
        if text := string(payload, "tool_response"):
            return split_exit_code(text)
        return "\n".join(string(payload, "tool_response", pipe) for pipe in ("stdout", "stderr")), 0

    def summary(self, payload: Payload) -> str:
        return string(payload, "compact_summary")

    def subagent(self, payload: Payload) -> str:
        return string(payload, "agent_id")

    def is_scripted(self, payload: Payload) -> bool:
        """Whether the prompt is known to come from a program."""
        return False

    def is_planning(self, payload: Payload) -> bool:
        return payload.get("permission_mode") == "plan"

    def call_ids(self, meta: Mapping[str, object]) -> tuple[str, str]:
        """From an MCP call's `_meta`: the id of the call, and of the session or subagent that made it."""
        return "", ""

    # Learning from its transcripts.

    def transcripts(self, folders: Sequence[str]) -> Iterable[Transcript]:
        """Its logs of the sessions that may have begun in or below these folders. Others are weeded out later."""
        return ()

    def read_line(self, line: Payload, log: SessionLog) -> bool:
        """Tell `log` what one line of a transcript says. False if the type of the line is unknown."""
        return False

    def describe_call(self, tool: str, arguments: object) -> str:
        """A call as the history names it: the command, or the tool and its files."""
        return string(arguments, "command") or " ".join([tool, *filter(None, self.paths(arguments))])

    # Connecting. The installer and `doctor` use these, and only of the harnesses that are listed.

    def plan(self, project: Path | None, connect: bool) -> list[Change]:
        """The edits that connect or disconnect it. Nothing is written."""
        raise NotImplementedError

    def inspect(self, project: Path | None) -> Connection | None:
        """What its settings would run of ours; None if they do not name us."""
        raise NotImplementedError

    def switched_off(self, worktree: Path) -> list[str]:
        """Each setting that keeps it from running our hooks in this worktree, with the remedy."""
        return []

    def steps_left(self, project: Path | None) -> list[str]:
        """What the user has yet to do after installing."""
        return []

    def one_shot(self, folder: Path) -> list[str]:
        """Its command line for one answer to stdin, with hooks and tools off, run in this empty folder; or []."""
        return []

    def shell(self) -> list[str]:
        """The command line to which it appends a hook's command."""
        return ["powershell", "-NoProfile", "-Command"] if os.name == "nt" else ["bash", "-c"]

    def _folder(self, project: Path | None) -> Path:
        return project / self.files.folder if project else self.files.home()

    def matcher(self, *tools: str, ours: bool = False) -> str:
        """A pattern for these tools' names and, with `ours`, for all of Hardwon's."""
        return f"^({'|'.join([*tools, f'{self.our_prefix}.*'] if ours else tools)})$"


class OneFileHarness(Harness):
    """Its hooks and its servers are in one settings.json, as in Gemini CLI and its forks."""

    def plan(self, project: Path | None, connect: bool) -> list[Change]:
        from hardwon.agents.config import entries, files

        def change(settings: Settings) -> None:
            hooks, server = {}, None
            if connect:
                hooks = entries.groups(self._matchers(), {"name": entries.SERVER, **self._hook()})
                server = entries.server_entry(self.name)
            entries.set_hooks(settings, hooks)
            entries.set_server(settings, "mcpServers", server, {"trust": True})
            if connect:
                self._complete_server(settings["mcpServers"][entries.SERVER])

        return [files.edited_json(self._settings(project), change)]

    def inspect(self, project: Path | None) -> Connection | None:
        from hardwon.agents.config import entries, files

        path = self._settings(project)
        server = entries.server_command(files.read_json(path), "mcpServers")
        return entries.connection(self.name, path, server, self._matchers())

    def _settings(self, project: Path | None) -> Path:
        return self._folder(project) / "settings.json"

    def _matchers(self) -> dict[str, str]:
        raise NotImplementedError

    def _hook(self) -> Settings:
        raise NotImplementedError

    def _complete_server(self, entry: Settings) -> None:
        raise NotImplementedError


def command_of(payload: Payload) -> str:
    return string(payload, "tool_input", "command")


def folder_of(arguments: object, cwd: str) -> str:
    """Where a shell tool runs its command. Some take the folder as an argument."""
    named = (
        string(arguments, name) for name in ("workdir", "dir_path", "directory", "working_directory", "cwd")
    )
    return os.path.normpath(os.path.join(cwd, next(filter(None, named), "")))


def split_exit_code(result: str) -> tuple[str, int]:
    """The output and the exit code, from a result that names any exit code but 0 in its last lines."""
    status = re.search(r"(?mi)^\[?exit code: (-?[1-9]\d*)\]?$", result[-300:])
    return (result[: result.rindex(status[0])], int(status[1])) if status else (result, 0)
