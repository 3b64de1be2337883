"""Codex: every hook goes to the server, so the hooks hold no path and their approval outlasts an upgrade."""

from __future__ import annotations

import re
import tomllib
from contextlib import suppress
from pathlib import Path

import tomlkit

from hardwon.agents.install import harness
from hardwon.agents.install.files import (
    Change,
    Settings,
    edited,
    edited_json,
    parsed,
    read_json,
    set_entry,
)
from hardwon.agents.install.harness import SERVER, Connection, Harness, group, resident_handler
from hardwon.project.home import harness_home

NAME = "codex"
APPROVAL = "Open Codex, type /hooks and approve Hardwon's hooks. Until then it skips them without a word."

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

# A hook fails if it names a field that its event lacks.
_HOOKS = {
    "SessionStart": group(resident_handler("source")),
    "UserPromptSubmit": group(resident_handler("prompt")),
    "SubagentStart": group(resident_handler("agent_id")),
    "PreToolUse": group(resident_handler("tool_name", "tool_input"), "^Bash$"),
    "PostToolUse": group(
        resident_handler("tool_name", "tool_input", "tool_response"), "^(Bash|apply_patch)$"
    ),
    "PostCompact": group(resident_handler("transcript_path")),
}


def _folder(project: Path | None = None) -> Path:
    return project / ".codex" if project else harness_home(NAME)


def _changes(project: Path | None, connect: bool) -> list[Change]:
    def edit_config(text: str) -> str:
        config = tomllib.loads(text)
        entry = harness.server_entry(NAME) | _TOOL_ACCESS if connect else None
        set_entry(config, "mcp_servers", SERVER, entry)
        ours = config.get("mcp_servers", {}).get(SERVER)
        if ours:
            ours["env_vars"] = list(dict.fromkeys([*ours.get("env_vars", ()), *_FORWARDED]))
        # Whatever edit is taken must mean exactly what was intended.
        for rewrite in (lambda text, _: text, _with_own_table, _with_inline_entry):
            with suppress(ValueError, KeyError):
                result = rewrite(text, ours)
                if _meaning(tomllib.loads(result)) == _meaning(config):
                    return result
        raise ValueError(f"write its `{SERVER}` server as a table of its own, or remove it")

    folder = _folder(project)
    hooks = edited_json(
        folder / "hooks.json", lambda found: harness.set_hooks(found, _HOOKS if connect else {})
    )
    return [edited(folder / "config.toml", edit_config), hooks]


def _meaning(config: Settings) -> Settings:
    return {"mcp_servers": {}, **config}


def _with_own_table(text: str, ours: Settings | None) -> str:
    """Cut and append as text: tomlkit gives our table the comments and dotted keys that follow it."""
    kept: list[str] = []
    inside = False
    for line in text.splitlines(keepends=True):
        if line.lstrip().startswith("["):
            inside = re.match(rf'\s*\[\s*mcp_servers\s*\.\s*"?{SERVER}"?\s*[.\]]', line) is not None
            if inside and kept[-1:] == ["\n"]:
                kept.pop()
        if not inside or not line.strip() or line.lstrip().startswith("#"):
            kept.append(line)
    rest = "".join(kept)
    if not ours:
        return rest
    return (rest.removesuffix("\n") + "\n\n" if rest else "") + tomlkit.dumps({"mcp_servers": {SERVER: ours}})


def _with_inline_entry(text: str, ours: Settings | None) -> str:
    """For `mcp_servers = {...}`, which no later table may add to."""
    config = tomlkit.parse(text)
    set_entry(config, "mcp_servers", SERVER, ours)
    return tomlkit.dumps(config)


def _config(folder: Path) -> Settings:
    return parsed(folder / "config.toml", tomllib.loads)


def _connection(project: Path | None) -> Connection | None:
    hooks = read_json(_folder(project) / "hooks.json")
    server = harness.server_command(_config(_folder(project)), "mcp_servers")
    if not server and not harness.our_handlers(hooks):
        return None
    problems = harness.missing_parts(server, hooks, list(_HOOKS), NAME)
    if not problems and not _is_approved(project, hooks):
        problems.append(APPROVAL)
    return Connection(server, problems=tuple(problems))


def _is_approved(project: Path | None, hooks: Settings) -> bool:
    """Whether the user has approved our prompt hook. Codex keeps that under the hook's file and position."""
    groups = hooks.get("hooks", {}).get("UserPromptSubmit", [])
    if _HOOKS["UserPromptSubmit"] not in groups:
        return False
    position = f"user_prompt_submit:{groups.index(_HOOKS['UserPromptSubmit'])}:0"
    approvals = _config(_folder()).get("hooks", {}).get("state", {})
    file = _folder(project) / "hooks.json"
    return any("trusted_hash" in approvals.get(f"{path}:{position}", ()) for path in (file, file.resolve()))


def _steps_left(project: Path | None) -> list[str]:
    steps = ["Trust this project in Codex, or it will not read .codex/."] if project else []
    return steps if _is_approved(project, read_json(_folder(project) / "hooks.json")) else [*steps, APPROVAL]


HARNESS = Harness(NAME, "Codex", "codex", _folder, _changes, _connection, _steps_left)
