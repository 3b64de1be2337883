"""Codex: hooks in hooks.json, which the user approves one by one, and the server in config.toml."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from hardwon.agents.harnesses.base import Harness
from hardwon.agents.payload import Payload, string, users_words, value
from hardwon.project.harness_files import HarnessFiles
from hardwon.text.shell import patched_paths

if TYPE_CHECKING:
    from hardwon.agents.config.entries import Connection
    from hardwon.agents.config.files import Change, Settings
    from hardwon.history.session_log import SessionLog
    from hardwon.model.history import Transcript

_APPROVAL = "Open Codex, type /hooks and approve Hardwon's hooks. Until then it skips them without a word."

# Codex starts a server with almost no environment, and ours must find the same stores and model as `hardwon`.
_FORWARDED = [
    "HARDWON_HOME",
    "HARDWON_SEMANTIC",
    "HF_HOME",
    "HF_HUB_CACHE",
    "XDG_CACHE_HOME",
    "XDG_DATA_HOME",
]

# Left behind Codex's tool search, the model would see no tool and one line of the instructions.
_TOOL_ACCESS = {"default_tools_approval_mode": "approve", "omit_tools_from": ["deferred"]}
_BYTES_SEARCHED = 16 << 20
_BOOKKEEPING = ("event_msg", "response_item", "world_state", "token_usage_record")
#: The tools that ran commands before a transcript had items.
_OLDER_SHELL_TOOLS = ("exec_command", "write_stdin", "shell_command", "shell", "container.exec")


class Codex(Harness):
    title, program = "Codex", "codex"
    files = HarnessFiles(
        "CODEX_HOME",
        ".codex",
        rules=("AGENTS.override.md", "AGENTS.md"),
        overridden_by={"AGENTS.md": ("AGENTS.override.md",)},
        user_rules=("AGENTS.override.md", "AGENTS.md"),
        stores={"memories": "task groups", "memories_v2": "task groups"},
        loaded_memory=("memories/memory_summary.md", "memories_v2/memory_summary.md"),
    )
    shell_tools, read_tools, edit_tools, subagent_tools = ("Bash",), (), ("apply_patch",), ()
    has_tool_hooks = True

    def sent(self, payload: Payload) -> bool:
        return "turn_id" in payload or _is_transcript(string(payload, "transcript_path"))

    def paths(self, arguments: object) -> list[str]:
        return patched_paths(string(arguments, "command"))

    def output(self, payload: Payload) -> tuple[str, int | None]:
        """The exit code is left out of the event, and stands in the transcript's item for the call."""
        lines = _lines_with(payload, string(payload, "tool_use_id"))
        codes = (value(line, "payload", "item", "exit_code") for line in lines)
        return string(payload, "tool_response"), next((code for code in codes if isinstance(code, int)), None)

    def is_planning(self, payload: Payload) -> bool:
        started = next(_lines_with(payload, "collaboration_mode_kind"), None)
        return value(started, "payload", "collaboration_mode_kind") == "plan" or super().is_planning(payload)

    def summary(self, payload: Payload) -> str:
        """It is left out of the event, and stands in the transcript, unless OpenAI returned it encrypted."""
        compacted = next(
            (line for line in _lines_with(payload, "compacted") if value(line, "type") == "compacted"), None
        )
        return string(compacted, "payload", "message") or super().summary(payload)

    def is_scripted(self, payload: Payload) -> bool:
        """The transcript's first line says what started the session."""
        if not (transcript := _transcript(payload)):
            return False
        with open(transcript, "rb") as file:
            return b'"source":"exec"' in file.readline(4096)

    def call_ids(self, meta: Mapping[str, object]) -> tuple[str, str]:
        return string(meta, "callId"), string(meta, "threadId")

    def transcripts(self, folders: Sequence[str]) -> Iterator[Transcript]:
        from hardwon.model.history import Transcript

        for folder in ("sessions", "archived_sessions"):
            for parent, _, names in os.walk(self.files.home() / folder):
                wanted = (name for name in names if name.endswith((".jsonl", ".jsonl.zst")))
                yield from (Transcript(os.path.join(parent, name)) for name in filter(_is_transcript, wanted))

    def read_line(self, line: Payload, log: SessionLog) -> bool:
        kind, payload = line["type"], line["payload"]
        log.at(line.get("timestamp"))
        if (fork := log.notes.get("fork")) and (turn := string(payload, "turn_id")):
            # A fork begins with its parent's turns under new times. Their ids, UUIDv7, are older than its own.
            log.notes["copied"] = turn[14:15] == "7" and turn[:13] < fork[:13]
        if log.notes.get("copied"):
            return True
        match kind, payload.get("type"):
            case "event_msg", "item_completed":
                _read_item(payload["item"], log)
            case "event_msg", "task_complete":
                log.end_turn()
            case "session_meta", _ if not log.notes.get("begun"):  # A fork repeats its parent's.
                spawn = value(payload, "source", "subagent", "thread_spawn")
                parent = string(payload, "parent_thread_id") or string(spawn, "parent_thread_id")
                log.session, log.subagent = (parent, payload["id"]) if parent else (payload["id"], "")
                log.scripted, log.notes["begun"] = bool(value(payload, "source", "subagent")), True
                log.notes["fork"] = payload["id"] if payload.get("forked_from_id") else ""
            case "turn_context" | "session_meta", _:
                log.cwd = string(payload, "cwd") or log.cwd
            case "compacted", _:
                log.summary(string(payload, "message"))
            case _ if kind not in _BOOKKEEPING:
                return False
            case _ if not log.notes.get("has items"):
                self._read_older(payload, log)
        return True

    def _read_older(self, payload: Payload, log: SessionLog) -> None:
        match payload.get("type"):
            case "user_message":
                log.prompt(_request(string(payload, "message")))
            case "agent_message":
                log.said(string(payload, "message"))
            case "function_call" | "custom_tool_call":
                log.called(
                    payload["call_id"], payload["name"], payload.get("arguments") or payload.get("input")
                )
            case "function_call_output" | "custom_tool_call_output":
                tool, arguments = log.answered(payload["call_id"])
                if tool in _OLDER_SHELL_TOOLS:
                    _read_older_command(json.loads(arguments), log.text(payload["output"]), log)
                elif tool in self.edit_tools and "Success." in log.text(payload["output"])[:200]:
                    log.edit(*patched_paths(arguments))

    def one_shot(self, folder: Path) -> list[str]:
        features = ("hooks", "shell_tool", "view_image", "goals", "image_generation")
        off = [word for feature in features for word in ("--disable", feature)]
        for server in value(self._config(None), "mcp_servers") or ():
            off += ["-c", f"mcp_servers.{server}.enabled=false"]
        return [self.program, "exec", "--ephemeral", "--skip-git-repo-check", "-s", "read-only", *off]

    def plan(self, project: Path | None, connect: bool) -> list[Change]:
        import tomllib

        from hardwon.agents.config import entries, files, toml_tables
        from hardwon.project.home import default_home
        from hardwon.project.settings import key_variables

        def edit_config(text: str) -> str:
            config = tomllib.loads(text)
            entry = entries.server_entry(self.name) if connect else None
            entries.set_server(config, "mcp_servers", entry, _TOOL_ACCESS)
            if ours := config.get("mcp_servers", {}).get(entries.SERVER):
                keys = key_variables(default_home())
                ours["env_vars"] = list(dict.fromkeys([*ours.get("env_vars", ()), *_FORWARDED, *keys]))
            return toml_tables.rewritten(text, config)

        def change_hooks(settings: Settings) -> None:
            wanted = (
                entries.groups(self._matchers(), entries.command_hook(self.name, powershell=True))
                if connect
                else {}
            )
            home = entries.server_home(self._config(project), "mcp_servers")
            # An approval is filed under the hook's position, so a hook of the user's that moved would stop.
            entries.set_hooks(settings, wanted, keep_positions=True, variables=home)

        folder = self._folder(project)
        return [
            files.edited(folder / "config.toml", edit_config),
            files.edited_json(folder / "hooks.json", change_hooks),
        ]

    def inspect(self, project: Path | None) -> Connection | None:
        from hardwon.agents.config import entries

        server = entries.server_command(self._config(project), "mcp_servers")
        found = entries.connection(self.name, self._folder(project) / "hooks.json", server, self._matchers())
        if found and not found.problems and not self._is_approved(project):
            return found._replace(problems=(_APPROVAL,))
        return found

    def switched_off(self, worktree: Path) -> list[str]:
        from hardwon.agents.config import entries

        configs = {self._folder(place) / "config.toml": self._config(place) for place in (worktree, None)}
        switch = ("mcp_servers", entries.SERVER, "enabled")
        disabled = entries.server_disabled(configs, enabled=switch, read=configs.__getitem__)
        return self._hooks_disabled(worktree) + disabled

    def _hooks_disabled(self, worktree: Path) -> list[str]:
        for project in (worktree, None):
            config = self._config(project)
            for features in (value(config, "profiles", str(config.get("profile"))), config):
                for name in ("hooks", "codex_hooks"):
                    if (enabled := value(features, "features", name)) is not None:
                        where = self._folder(project) / "config.toml"
                        return [] if enabled else [f"`features.{name}` in {where} switches hooks off"]
        return []

    def steps_left(self, project: Path | None) -> list[str]:
        steps = ["Trust this project in Codex, or it will not read .codex/."] if project else []
        return steps if self._is_approved(project) else [*steps, _APPROVAL]

    def shell(self) -> list[str]:
        return (
            ["powershell", "-Command"] if os.name == "nt" else [os.environ.get("SHELL") or "/bin/sh", "-lc"]
        )

    def _matchers(self) -> dict[str, str]:
        return {
            "SessionStart": "",
            "UserPromptSubmit": "",
            "SubagentStart": "",
            "PreToolUse": self.matcher(*self.shell_tools, *self.edit_tools, ours=True),
            "PostToolUse": self.matcher(*self.shell_tools, *self.edit_tools),
            "PostCompact": "",
            "Stop": "",
        }

    def _config(self, project: Path | None) -> Settings:
        import tomllib

        from hardwon.agents.config.files import parsed

        return parsed(self._folder(project) / "config.toml", tomllib.loads)

    def _is_approved(self, project: Path | None) -> bool:
        """Whether each of our hooks is approved as it now stands, and enabled."""
        from hardwon.agents.config import entries, files

        file = self._folder(project) / "hooks.json"
        approvals = value(self._config(None), "hooks", "state")
        for hook in entries.our_hooks(files.read_json(file)):
            event = re.sub(r"(?<!^)(?=[A-Z])", "_", hook.event).lower()
            keys = [f"{path}:{event}:{hook.group}:{hook.position}" for path in (file, file.resolve())]
            if not any(
                value(approvals, key, "trusted_hash") == _approval_hash(event, hook.matcher, hook.handler)
                and value(approvals, key, "enabled") is not False
                for key in keys
            ):
                return False
        return True


def _read_item(item: Payload, log: SessionLog) -> None:
    declined = item.get("status") == "declined"
    match item["type"]:
        case "UserMessage":
            log.notes["has items"] = True
            log.prompt(_request(log.text(item["content"])))
        case "AgentMessage":
            log.said(log.text(item["content"]))
        case "CommandExecution" if declined:
            log.rejected(_command_line(item["command"]))
        case "CommandExecution" if item.get("exit_code") is not None:
            output = string(item, "aggregated_output")
            log.command(_command_line(item["command"]), output, failed=item["exit_code"] != 0)
        case "FileChange" if declined:
            log.rejected(" ".join(["apply_patch", *item["changes"]]))
        case "FileChange" if item.get("status") != "failed":
            log.edit(*item["changes"])


def _read_older_command(arguments: Payload, result: str, log: SessionLog) -> None:
    """A slow command answers in parts: the agent polls its process until one has the exit code."""
    asked = _command_line(arguments.get("cmd") or arguments.get("command") or ""), ""
    command, earlier = log.notes.pop(f"process {arguments.get('session_id')}", asked)
    if result.startswith('{"output"'):
        older = json.loads(result)
        result = f"Exit code: {older['metadata']['exit_code']}\nOutput:\n{older['output']}"
    head, _, output = result.partition("\nOutput:\n")
    if status := re.search(r"(?m)^(?:Process exited with code|Exit code:) (-?\d+)", head):
        log.command(command, earlier + output, failed=status[1] != "0")
    elif running := re.search(r"Process running with session ID (\d+)", head):
        log.notes[f"process {running[1]}"] = command, earlier + output
    elif "rejected by user" in head:
        log.rejected(command)


def _command_line(command: str | list[str]) -> str:
    """What the agent wrote, without the shell that was started for it."""
    import shlex

    if isinstance(command, str):
        return command
    return command[-1] if command[-2:-1] in (["-lc"], ["-c"], ["-Command"]) else shlex.join(command)


def _request(message: str) -> str:
    """The editor's extension puts the open files before what the user typed."""
    return users_words(message.rpartition("## My request for Codex:\n")[2])


def _approval_hash(event: str, matcher: str, handler: Settings) -> str:
    """What Codex notes when the user approves a hook. Any edit of the hook voids it."""
    from hashlib import sha256

    identity = {"event_name": event, "hooks": [{"async": False, "timeout": 600, **handler}]}
    identity |= {"matcher": matcher} if matcher else {}
    canonical = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return f"sha256:{sha256(canonical.encode(errors='replace')).hexdigest()}"


def _is_transcript(path: str) -> bool:
    return os.path.basename(path).startswith("rollout-")


def _transcript(payload: Payload) -> str:
    path = string(payload, "transcript_path")
    return path if _is_transcript(path) and os.path.isfile(path) else ""


def _lines_with(payload: Payload, word: str) -> Iterator[object]:
    """The transcript's whole lines that have this word as a name or a value, newest first."""
    import mmap

    if not (word and (path := _transcript(payload)) and os.path.getsize(path)):
        return
    with open(path, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        start = data.rfind(b"\n") + 1
        while (
            found := data.rfind(json.dumps(word).encode(), max(len(data) - _BYTES_SEARCHED, 0), start)
        ) >= 0:
            start = data.rfind(b"\n", 0, found) + 1
            with suppress(ValueError):  # A killed session may have left half a line.
                yield json.loads(data[start : data.find(b"\n", found)])


HARNESS = Codex("codex")
