"""Reads shell commands well enough to tell what they touch, and whether they repeat an earlier one."""

from __future__ import annotations

import os
import re

# A longer command is a script or a file being written, and its start says what it does.
COMMAND_CHARACTERS = 2_000

# They only show things, so their output may quote errors and running them again is harmless.
_VIEWERS = frozenset("cat cd echo find grep head less ls nl printf pwd rg sed sort tail tee type wc".split())  # noqa: SIM905
_GIT_VIEWS = frozenset({"blame", "diff", "grep", "log", "show", "status"})

_TOKEN = r"""\d?>>?&?\s*[^\s;|&]+|&&|\|\||[;|&\n]|(?:"[^"]*"|'[^']*'|[^\s;|&])+"""
_HERE_DOCUMENT = r"""(?s)<<-?\s*['"]?(\w+)['"]?([^\n]*)\n.*?(?:\n\s*\1\b|\Z)"""
_ERROR_LINE = (
    r"(?m)^(Traceback \(most recent|[\w.]*(Error|Exception)\b[:\[]|(?i:error|fatal|panic)\b[:\[]|FAIL(ED)?\b"
    r"|ERROR\b|npm (ERR!|error)|make.{0,8}: \*\*\*|E   )|: (fatal )?error\b|\b[1-9]\d* failed\b"
    r"|(command not found|No such file or directory|Permission denied|Segmentation fault)$"
)


def simple_commands(command: str) -> list[list[str]]:
    """The words of each part of a pipeline or list, without quotes, redirections and `sudo`."""
    parts: list[list[str]] = [[]]
    text = command[:COMMAND_CHARACTERS].replace("\\\n", " ")
    for token in re.findall(_TOKEN, re.sub(_HERE_DOCUMENT, r"\2", text) if "<<" in text else text):
        if token[0] in ";|&\n":
            parts.append([])
        elif not re.match(r"\d?>", token) and (parts[-1] or token not in ("sudo", "time")):
            parts[-1].append(token.replace('"', "").replace("'", ""))
    return [words for words in parts if words]


def actions(command: str) -> list[list[str]]:
    """The parts of the command that do more than look."""
    return [words for words in simple_commands(command) if not _only_looks(words)]


def files_named(command: str, cwd: str) -> list[str]:
    """The existing files among the arguments. Codex has no other way to read one."""
    arguments = (word.partition("::")[0] for words in simple_commands(command) for word in words[1:])
    return [word for word in arguments if os.path.isfile(os.path.join(cwd, word))]


def looks_failed(command: str, output: str) -> bool:
    """Guess from the output alone, for a harness that gives no exit code."""
    if actions(command):
        return re.search(_ERROR_LINE, f"{output[:4_000]}\n{output[-4_000:]}") is not None
    return any(output.startswith(f"{words[0]}: ") for words in simple_commands(command))


def repeats(words: list[str], attempt: str) -> bool:
    """Whether `attempt`, which is prose, code in backticks or a bare command, describes this command.

    The command may add options. Leaving one out, or naming another target, makes it a different attempt.
    """
    quoted = [part for span in re.findall(r"`([^`]+)`", attempt) for part in simple_commands(span)]
    if any(_same_action(tried, words) for tried in quoted or simple_commands(attempt)):
        return True
    return not quoted and len(words) > 1 and _told_in_prose(words, attempt)


def _only_looks(words: list[str]) -> bool:
    if words[0] == "git":
        return len(words) > 1 and words[1] in _GIT_VIEWS
    return words[0] in _VIEWERS and not (words[0] == "sed" and any(word.startswith("-i") for word in words))


def _same_action(tried: list[str], words: list[str]) -> bool:
    added = set(words) - set(tried)
    if tried[0] != words[0] or not set(tried) <= set(words):
        return False
    # A bare program with an option added, such as `pytest -x`, is too often something else.
    return all(word.startswith("-") for word in added) and (len(tried) > 1 or not added)


def _told_in_prose(words: list[str], attempt: str) -> bool:
    """Find the command's words in a row, and check that the sentence does not go on with more of them."""
    told = re.findall(r"[!-~]+|[^\x00-\x7f]", attempt.replace('"', "").replace("'", ""))
    for start, first in enumerate(told):
        if words[0] not in (first, first.lower()) or (start and "=" in told[start - 1]):
            continue
        tried, rest = [words[0]], ""
        for word in told[start + 1 :]:
            bare = word if word in words else word.rstrip(".,:;)")
            if bare not in words:
                rest = word
                break
            tried.append(bare)
            if bare != word:
                break
        if (
            len(tried) > 1
            and _same_action(tried, words)
            and _is_prose(rest, after_option=tried[-1][0] == "-")
        ):
            return True
    return False


def _is_prose(word: str, *, after_option: bool) -> bool:
    """Whether the word after a command is the sentence's: `npm install failed`, not `npm install vite`."""
    word = word.rstrip(".,:;")
    if word in ("", "-", "--", "->") or word[0] == "(" or not word.isascii():
        return True
    joining = (
        "after again alone and as before but by did does first for from in is it on only so the then to was"
    )
    if word in joining.split() or word in ("because", "didnt", "doesnt", "still", "which", "with", "without"):
        return True
    return word.isalpha() and (after_option or word.endswith(("ed", "ails", "angs", "roke", "reaks", "hung")))
