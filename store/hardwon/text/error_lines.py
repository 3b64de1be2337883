"""Picks the lines of a command's output that read as errors, and the codes that they name."""

import re
from collections.abc import Iterator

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
#: Every line that `ALARM` finds has one of these once it is lowered, and they are ten times quicker to rule out.
HINT = (
    r":\d+[:\s]|\):|: no|::|\d\d\d |sc\d|err|exception|fa(?:il|tal)|panic|denied|refused|not |cannot|no such"
    r"|un(?:able|known|recogni)| option|missing script|bad subst|sh: |env: "
)
_CODES = (
    r"\b([A-Z]{1,6}-?\d{3,6}|E[A-Z]{5,12}|ERR_[A-Z_]+)\b",
    # A linter names its rule last, in brackets or as a path of words.
    r"[(\[]([a-zA-Z][\w/-]{2,})[)\]]\s*$",
    r"\s(@?[a-z][a-zA-Z]*(?:[/-][a-zA-Z]+)+)\s*(?:$|FIXABLE|━)",
)


def error_lines(output: str, *, failed: bool) -> list[str]:
    """The distinct lines that read as errors. A failed command's last lines count however they read."""
    if "\x1b" in output:
        output = re.sub(r"\x1b\[[0-9;?]*[A-Za-z]", "", output)
    lines = [line.strip()[:LINE_CHARS] for line in output.splitlines() if line.strip()]
    hint, alarm = re.compile(HINT).search, re.compile(ALARM).search
    last = lines if len(lines) <= _SHORT_OUTPUT else lines[-3:]
    alarming = (line for line in lines if hint(line.lower()) and alarm(line))
    found = list(dict.fromkeys([*alarming, *(last if failed else ())]))
    return found if len(found) <= _MOST_LINES else found[: _MOST_LINES // 2] + found[-_MOST_LINES // 2 :]


def codes(line: str) -> Iterator[str]:
    """The error codes and the linter's rule that a line names."""
    for pattern in _CODES if re.search(POSITION, line) else _CODES[:1]:
        for code in re.findall(pattern, line):
            # A plugin's rule is often written without the plugin.
            yield from (code, code.partition("/")[2]) if code.startswith("@") else (code,)
