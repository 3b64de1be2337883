"""Tells when a command that passed got round the error of an earlier one."""

import re

from hardwon.text import shell

#: How many commands after an error one that passes may still be its remedy.
PATIENCE = 8

_ONLY_LOOKS = "(only looks)"
#: Its exit code is thrown away, or its complaint is and another command's exit code stands for it.
_MASKED = (
    r"\|\|\s*(?:true\b|:|echo\b|printf\b|exit 0)"
    r"|(?:2>>?|&>) ?/dev/null.*(?:(?<!\|)\|(?!\|)|;$)|/dev/null 2>&1 ?;$"
)


def unmasked(command: str) -> str:
    """The command line without the commands that would have passed for a success had they failed."""
    parts = re.split(r"(?<=&&)|(?<=[;\n])", re.sub(r";\s*(?=(?:true|:|exit 0)\s*$)", " || ", command[:2000]))
    return "".join(part for part in parts if not re.search(_MASKED, part))


def outline(command: str) -> list[str]:
    """The words of a command by which another is known for a second try at it."""
    actions = shell.actions(command)
    commands = actions or shell.simple_commands(command)
    said = " ".join(word for found in commands for word in found[:12] if len(word) < 200)
    return [*dict.fromkeys(re.findall(r"\w+", said)[:40]), *([] if actions else [_ONLY_LOOKS])]


def is_retry(failed: list[str], passed: list[str]) -> bool:
    """Whether a command that passed does the job of one that failed. Each is an `outline`."""
    before, after = set(failed) - {_ONLY_LOOKS}, set(passed) - {_ONLY_LOOKS}
    if not before or (_ONLY_LOOKS in passed and _ONLY_LOOKS not in failed):
        return False
    return failed[:3] == passed[:3] or before <= after or 4 * len(before & after) >= len(before) + len(after)
