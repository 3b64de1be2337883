"""Reads the parts that harnesses' messages have in common, whatever is missing from them."""

from __future__ import annotations

import os
import re
from typing import Any

from hardwon.agents.events import Event
from hardwon.text.redaction import redact
from hardwon.text.safe import without_injections

SHELL_TOOLS = frozenset({"Bash", "PowerShell", "bash", "pwsh", "run_shell_command"})
FILE_TOOLS = frozenset(
    {"Read", "Edit", "MultiEdit", "Write", "NotebookEdit"}
    | {"read", "edit", "write"}
    | {"read_file", "replace", "write_file"}
)
_ERROR_CHARACTERS = 2_000
_MOST_CHARACTERS = 1_000_000

# Harnesses put these blocks, each at the start of a line, where the human's prompt goes.
_HARNESS_BLOCK = (
    r"(?ms)^[ \t]*<(hook_context|task-notification|system-reminder|subagent_notification|turn_aborted"
    r"|ide_opened_file|ide_selection|local-command-stdout|bash-stdout|bash-stderr)>.*?(?:</\1>|\Z)"
)


def string(payload: object, *path: str) -> str:
    """The text at this path of nested objects, or "" when there is none. A huge one loses its middle."""
    found = value(payload, *path)
    return _ends(found, _MOST_CHARACTERS) if isinstance(found, str) else ""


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
    # Redacted first: the part of a secret that a cut leaves is no longer known for one.
    text = _ends(redact(output).strip(), _ERROR_CHARACTERS)
    return [Event("failure", text)] if text else []


def _ends(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most // 4]}\n{text[-most * 3 // 4 :]}"
