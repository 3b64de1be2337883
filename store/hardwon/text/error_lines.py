"""Picks the lines of a command's output that read as errors, and the codes that they name."""

import re
from collections.abc import Iterator
from functools import lru_cache

from hardwon.text.safe import without_colours

_MOST_LINES, LINE_CHARS = 30, 300
#: The lines up to which all that a failed command printed is its complaint.
_SHORT_OUTPUT = 6
POSITION = r"\S:\d+:\d+|\(\d+,\d+\):|^\s*\d+:\d+\s"
ALARM = (
    rf"(?i){POSITION}|(?:error|exception)\b(?<!\b0 error)|\b(?:fatal|panic|fail(?:ed|s|ure)?|err!|denied|refused)"
    r"|\b(?:cannot|could not|unable to|not found|no such|unknown (?:flag|option))\b|^\(?\w+\)?:(?:\d+:)? no\b"
    r"|\b(?:unrecogni[sz]ed|(?:invalid|illegal) option|not (?:installed|recognized)|missing script|bad substitution)"
    r"|^-?(?:\S*/)?(?:(?:ba|z|da)?sh|env): |(?-i:^[A-Z]{1,4}\d{3,4} |\bclippy::|\bSC\d{4}\b)"
)
#: Every line that `ALARM` finds has one of these or such a number once it is lowered. They are far quicker to
#: rule out, the more so as the pattern starts at a digit: it is for `:12:`, `501 ` and `sc2`.
_HINTS = (  # noqa: SIM905
    "err|exception|fail|fatal|panic|denied|refused|not |cannot|no such|unable|unknown|unrecogni| option"
    "|missing script|bad subst|sh: |env: |: no|):|clippy::"
).split("|")
_NUMBER_HINT = r"\d(?:(?<=:\d)\d*[:\s]|\d\d |(?<=sc\d))"
_CODES = (
    r"\b([A-Z]{1,6}-?\d{3,6}|E[A-Z]{5,12}|ERR_[A-Z_]+)\b",
    # A linter names its rule last, in brackets or as a path of words.
    r"[(\[]([a-zA-Z][\w/-]{2,})[)\]]\s*$",
    r"\s(@?[a-z][a-zA-Z]*(?:[/-][a-zA-Z]+)+)\s*(?:$|FIXABLE|━)",
)


def error_lines(output: str, *, failed: bool) -> list[str]:
    """The distinct lines that read as errors. A failed command's last lines count however they read."""
    lines = _lines(output) if failed else []
    last = lines if len(lines) <= _SHORT_OUTPUT else lines[-3:]
    found = list(dict.fromkeys([*_alarming(output), *last]))
    return found if len(found) <= _MOST_LINES else found[: _MOST_LINES // 2] + found[-_MOST_LINES // 2 :]


def may_hold_errors(output: str) -> bool:
    """False if a quick look shows that no line reads as an error."""
    lowered = without_colours(output).lower()
    return any(map(lowered.__contains__, _HINTS)) or bool(re.search(_NUMBER_HINT, lowered))


def codes(line: str) -> Iterator[str]:
    """The error codes and the linter's rule that a line names."""
    for pattern in _CODES if re.search(POSITION, line) else _CODES[:1]:
        for code in re.findall(pattern, line):
            # A plugin's rule is often written without the plugin.
            yield from (code, code.partition("/")[2]) if code.startswith("@") else (code,)


@lru_cache(maxsize=2)  # An event's output is read for its triggers, for a question and for the history.
def _alarming(output: str) -> tuple[str, ...]:
    if not may_hold_errors(output):
        return ()
    lowered, numbered = without_colours(output).lower(), re.compile(_NUMBER_HINT).search
    hints = [hint for hint in _HINTS if hint in lowered]
    lines = ((line, line.lower()) for line in _lines(output))
    likely = (line for line, low in lines if any(map(low.__contains__, hints)) or numbered(low))
    return tuple(filter(re.compile(ALARM).search, likely))


def _lines(output: str) -> list[str]:
    return [line[:LINE_CHARS] for line in map(str.strip, without_colours(output).splitlines()) if line]
