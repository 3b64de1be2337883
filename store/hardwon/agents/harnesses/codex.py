"""Codex: hooks in hooks.json, which the user approves one by one, and the server in config.toml."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from hardwon.agents import shell
from hardwon.agents.harnesses.base import Harness, command_of
from hardwon.agents.payload import Payload, string, value
from hardwon.model.harness_files import HarnessFiles

if TYPE_CHECKING:
    from hardwon.agents.config.entries import Connection
    from hardwon.agents.config.files import Change, Settings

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

    def paths(self, payload: Payload) -> list[str]:
        return re.findall(
            r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): ([^\r\n]+)", command_of(payload)
        )

    def output(self, payload: Payload) -> tuple[str, bool]:
        """Codex gives no exit code."""
        output = string(payload, "tool_response")
        return output, shell.looks_failed(command_of(payload), output)

    def summary(self, payload: Payload) -> str:
        """It is left out of the event, and stands in the newest `compacted` line of the transcript."""
        if not (transcript := _transcript(payload)):
            return super().summary(payload)
        summary = ""
        with open(transcript, "rb") as lines:
            for line in lines:
                if b'"compacted"' in line and line.endswith(b"\n"):
                    entry = json.loads(line)
                    if entry.get("type") == "compacted":
                        summary = string(entry, "payload", "message")
        return summary

    def is_scripted(self, payload: Payload) -> bool:
        """The transcript's first line says what started the session."""
        if not (transcript := _transcript(payload)):
            return False
        with open(transcript, "rb") as file:
            return b'"source":"exec"' in file.readline(4096)

    def call_ids(self, meta: Mapping[str, object]) -> tuple[str, str]:
        return string(meta, "callId"), string(meta, "threadId")

    def plan(self, project: Path | None, connect: bool) -> list[Change]:
        import tomllib

        from hardwon.agents.config import entries, files, toml_tables

        def edit_config(text: str) -> str:
            config = tomllib.loads(text)
            entry = entries.server_entry(self.name) | _TOOL_ACCESS if connect else None
            files.set_entry(config, "mcp_servers", entries.SERVER, entry)
            if ours := config.get("mcp_servers", {}).get(entries.SERVER):
                ours["env_vars"] = list(dict.fromkeys([*ours.get("env_vars", ()), *_FORWARDED]))
            return toml_tables.rewritten(text, config)

        def change_hooks(settings: Settings) -> None:
            wanted = (
                entries.groups(self._matchers(), entries.command_hook(self.name, powershell=True))
                if connect
                else {}
            )
            # An approval is filed under the hook's position, so a hook of the user's that moved would stop.
            entries.set_hooks(settings, wanted, keep_positions=True)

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
        }

    def _folder(self, project: Path | None) -> Path:
        return project / self.files.folder if project else self.files.home()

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


HARNESS = Codex("codex")
