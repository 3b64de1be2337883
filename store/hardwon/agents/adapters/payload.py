"""Reads the parts that harnesses' messages have in common, whatever is missing from them."""

from __future__ import annotations

import os
import re
from typing import Any

from hardwon.agents.events import Event
from hardwon.text.safe import without_injections

SHELL_TOOLS = frozenset({"Bash", "PowerShell", "bash", "pwsh", "run_shell_command"})
FILE_TOOLS = frozenset(
    {"Read", "Edit", "MultiEdit", "Write", "NotebookEdit"}
    | {"read", "edit", "write"}
    | {"read_file", "replace", "write_file"}
)
ERROR_CHARACTERS = 2_000

# Harnesses put these blocks, each at the start of a line, where the human's prompt goes.
_HARNESS_BLOCK = (
    r"(?ms)^[ \t]*<(hook_context|task-notification|system-reminder|subagent_notification|turn_aborted"
    r"|ide_opened_file|ide_selection|local-command-stdout|bash-stdout|bash-stderr)>.*?(?:</\1>|\Z)"
)


def string(payload: object, *path: str) -> str:
    """The text at this path of nested objects, or "" when there is none."""
    found = value(payload, *path)
    return found if isinstance(found, str) else ""


def value(payload: Any, *path: str) -> Any:
    for key in path:
        payload = payload.get(key) if isinstance(payload, dict) else None
    return payload


def human_words(prompt: str) -> str:
    """The prompt without what the harness or we added, and without the name of a slash command."""
    if "<" in prompt:
        prompt = without_injections(re.sub(_HARNESS_BLOCK, "", prompt))
    prompt = prompt.strip()
    return re.sub(r"^/[\w:-]+(\s+|$)", "", prompt) if prompt.startswith("/") else prompt


def files_event(cwd: str, *paths: str) -> list[Event]:
    found = tuple(dict.fromkeys(os.path.normpath(os.path.join(cwd, path)) for path in paths if path))
    return [Event("files", files=found)] if found else []


def failure_event(output: str) -> list[Event]:
    """Errors stand at the start of a compiler's output and at the end of a test run's, so keep both."""
    text = output.strip()
    if len(text) > ERROR_CHARACTERS:
        text = f"{text[: ERROR_CHARACTERS // 4]}\n{text[-ERROR_CHARACTERS * 3 // 4 :]}"
    return [Event("failure", text)] if text else []
