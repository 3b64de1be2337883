"""What a harness leaves unsaid about a shell command: the files that it reads, and whether it failed."""

from __future__ import annotations

import os
import re

from hardwon.text.shell import actions, simple_commands

# A longer command is a script or a file being written, and its start says what it does.
_COMMAND_CHARACTERS = 2_000
_ERROR_LINE = (
    r"(?m)^(Traceback \(most recent|[\w.]*(Error|Exception)\b[:\[]|(?i:error|fatal|panic)\b[:\[]|FAIL(ED)?\b"
    r"|ERROR\b|npm (ERR!|error)|make.{0,8}: \*\*\*|E   )|: (fatal )?error\b|\b[1-9]\d* failed\b"
    r"|(command not found|No such file or directory|Permission denied|Segmentation fault)$"
)


def files_named(command: str, cwd: str) -> list[str]:
    """The existing files among the arguments. Codex has no other way to read one."""
    arguments = (
        word.partition("::")[0]
        for words in simple_commands(command[:_COMMAND_CHARACTERS])
        for word in words[1:]
    )
    return [word for word in arguments if os.path.isfile(os.path.join(cwd, word))]


def looks_failed(command: str, output: str) -> bool:
    """Guess from the output alone, for a harness that gives no exit code."""
    if actions(command):
        return re.search(_ERROR_LINE, f"{output[:4_000]}\n{output[-4_000:]}") is not None
    return any(output.startswith(f"{words[0]}: ") for words in simple_commands(command))
