"""Finds the errors in a command's output that a record could prevent, and tells when one was got round.

Those are a tool's or the environment's complaints, and a linter's rules. A failing test, a compiler's error
and a line that only says that something failed belong to the work in hand.
"""

import re
from collections.abc import Sequence

from hardwon.leads.clues import Clue
from hardwon.model.triggers import searchable
from hardwon.text import shell
from hardwon.text.error_lines import ALARM, POSITION, codes
from hardwon.text.patterns import any_case, words

#: How many commands after an error one that passes may still be its remedy.
PATIENCE = 8

_MOST_RULES, _PATTERN_CHARS = 10, 120
_ONLY_LOOKS = "(only looks)"
#: How a shell begins a complaint of its own.
SHELL = r"(?:\(eval\)|\S*\b(?:ba|z|da|fi)?sh):(?:\w+:)?(?: ?(?:line )?\d+:)? "
#: What a task runner, a shell or a logger puts before a message.
_PREFIX = any_case(
    r"^(?:\[[^\]]*\]\s*|\S+ \| +|[@\w/.-]+:[a-z][\w:-]*: (?=\w+:? )|[E×✖✗❌!>│]\s+|npm (?:err!|error) "
    rf"|{SHELL})+"
)
#: What differs between two sightings of one error: a path, an address, a glob, a hash, a number.
_VARIABLE = (
    r"\S*(?:[\\*?\[{]|\w/|/\w|\[redacted\])\S*|\b(?=[a-f-]*\d)[\da-f-]{7,}\b"
    r"|(?<![\w.-])(?<!HTTP )v?\d[\w.:,%-]*"
)
#: The machine, a tool's version or the way that the tool was called is at fault.
_ENVIRONMENT = any_case(
    r"command not found|: not found$|not recognized as|no matches found|bad (?:substitution|option|interpreter)",
    r"(?:unknown|unrecogni[sz]ed|invalid|illegal|unexpected|unsupported|no such)"
    r" (?:\w+ )?(?:flag|option|argument|(?:sub)?command|switch|field|task|script|choice)",
    r"missing script|no rule to make|no module named|(?:cannot|could not|unable to) (?:connect|resolve host|locate)",
    r"cannot find (?:module|package) ['\"]?[@\w]|permission denied(?!:?$)|read-only (?:file|variable)",
    words("not (?:installed|trusted|permitted|allowed|supported|set|running|logged in|authenticated)"),
    words("connection refused, already in use, externally.managed, out of memory, no space left, rate limit"),
    words(r"unauthori[sz]ed, forbidden, authentication, certificate, HTTP [45]\d\d, is required, requires"),
    r"(?-i:\bE(?:CONN|ADDR|ACCES|PERM|RESOLVE|MFILE|NOSPC|BADENGINE)|\bERR_(?!ASSERT))",
)
_TESTS = (
    r"^\W*(?:FAIL|FAILED|failures:|not ok|fail\))(?:\s|:|$)|AssertionError|expect\(received\)"
    r"|\b[1-9]\d* (?:tests? )?(?:failed|failing|fail)\b"
)
#: The program that is being written is at fault, or the line names no fault at all.
_GENERIC = any_case(
    # A test, a compiler, a program's own exception, a line of source or of a log.
    r"^\W*(?:fail(?:ed)?\b(?! to)|pass|ok\b|not ok|at |panic|traceback|hint|note|help|warn|usage|see |try |run with )",
    r"assert|\bexpect(?:ed|\()|\b(?:type|name|reference|syntax|attribute|key|index|value|indentation)error\b",
    r"error ?(?:\[E\d+\]|[CT]S\d+)|\b(?:undefined|deprecated|info|debug)\b|[;{(]$|\t",
    # It only sums up.
    r"\b(?:task|command|build|job|step|script|process|tests?|checks?|hook|compilation|recipe|suites?|run)"
    r"(?: \S+){0,2} (?:failed|exited)\b|exit(?:ed with)? (?:code|status)|\b\d+ (?:\w+ )?(?:errors?|fail\w*|problems?)",
    r"elifecycle|lifecycle script|could not compile|aborting due|too many errors|\*\*\* \[|for more info",
    r"complete log|tool_use_error|timed out|deadline exceeded|interrupted|^the user |import cycle",
    # A wrong path, and the everyday states of a repository.
    r"no such file|(?:file|directory|path) not found|does not exist|file exists|(?:is|not) a directory|enoent",
    r"conflict|merge failed|could not apply|failed to push|\[rejected\]|would be overwritten|unstaged changes",
    r"pathspec|nothing to commit|unknown revision|already exists|(?:syntax|parse) error|failed to parse",
)
#: A stack's frame, a warning that fails nothing, or a compiler's error.
_NO_RULE = (
    r"^at |\bwarning\b|[(\[](?:typecheck|compile|syntax)[)\]]|\b(?:[CT]S\d+|E0\d{3})\b"
    r"|\.pyi?:[\d:]+ error: .*\[(?!no-|import-|unused-|type-arg)[a-z-]+\]$"
)
#: A place in the source, with or without its column.
_PLACE = rf"{POSITION}|^\S+\.\w+:\d+"
#: Rules that are not named on the line that has the position.
_RULE_APART = r"\bclippy::[\w-]+|\bSC\d{4}\b|^[A-Z]{1,4}\d{3,4}(?= (?:\[\*\] )?[A-Z`])"
_ALARM_WORDS = frozenset(
    {"error", "err", "fatal", "failed", "failure", "exception", "the", "with", "message"}
)


def in_errors(command: str, lines: Sequence[str], *, failed: bool) -> list[Clue]:
    """The linter's rules that a command's error lines name, or else the most telling of the lines."""
    if not failed and not shell.actions(command):
        # What `cat` or `grep` prints is a file's text, but the shell may still complain.
        lines = [line for line in lines if re.match(SHELL, line)]
    if rules := {clue.about: clue for line in lines if (clue := _rule(line))}:
        return list(rules.values())[:_MOST_RULES]
    found = [(line, 2) for line in lines if re.search(_ENVIRONMENT, line)]
    if failed and not any(re.search(_TESTS, line) or re.search(_PLACE, line) for line in lines):
        found += [(line, 1) for line in _refusal(command, lines)]
    return [clue for line, strength in found if (clue := _complaint(line, strength))][:1]


def _refusal(command: str, lines: Sequence[str]) -> list[str]:
    """The first line that reads as an error. A tool may also refuse without any word for one."""
    if alarms := [line for line in lines if re.search(ALARM, line)]:
        return alarms[:1]
    said = [line for line in lines if not re.match(r"(?i)exit code|hint:", line)]
    curt = len(said) <= 2 and shell.actions(command) and not any(re.search(_GENERIC, line) for line in said)
    return said[:1] if curt else []


def _rule(line: str) -> Clue | None:
    if found := re.search(_RULE_APART, line):
        return Clue("lint", found[0], line, 1, 2, found[0])
    if not re.search(_PLACE, line) or re.search(_NO_RULE, line):
        return None
    # The last is the rule, as in "G104: Errors unhandled (gosec)". Biome and mypy have forms of their own.
    if not (named := [*codes(line), *re.findall(r"(?<= )lint/\w+/\w+|(?<=  \[)[a-z-]+(?=\]$)", line)]):
        return None
    bracketed = re.search(rf"[(\[]{re.escape(named[-1])}[)\]]", line)
    return Clue("lint", named[-1].rpartition("/")[2], line, 1, 2, bracketed[0] if bracketed else named[-1])


def _complaint(line: str, strength: int) -> Clue | None:
    message = re.sub(_PREFIX, "", line)
    if re.search(_GENERIC, message) or re.match(r"\S+\.\w+:\d+", message):
        return None
    pieces = [piece.strip(" :,.;-='\"`(") for piece in re.split(_VARIABLE, message)]
    pattern = max(pieces, key=lambda piece: (bool(re.search(_ENVIRONMENT, piece)), len(piece)))
    if strength > 1:  # It is telling enough without the word that versions and wrappers put before it.
        pattern = re.sub(r"(?i)^(?:error|fatal):? ", "", pattern)
    pattern = pattern[:_PATTERN_CHARS]
    pattern += next((mark for mark in "'\"`" if pattern.count(mark) == 1 and pattern + mark in message), "")
    telling = set(re.findall(r"[^\W\d]{2,}", pattern.lower())) - _ALARM_WORDS
    if len(telling) < 3 and not (len(pattern) > 8 and re.search(_ENVIRONMENT, pattern)):
        return None
    return Clue("error", searchable(pattern), line, strength, 2, pattern)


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
