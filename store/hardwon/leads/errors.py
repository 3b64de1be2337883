"""Finds the errors in a command's output that a record could prevent.

Those are a tool's or the environment's complaints, and a linter's rules. A failing test, a compiler's error
and a line that only says that something failed belong to the work in hand.
"""

import re
from collections.abc import Iterator, Sequence

from hardwon.model.leads import Clue
from hardwon.model.triggers import searchable
from hardwon.text import shell
from hardwon.text.error_lines import ALARM, LINE_CHARS, POSITION, codes
from hardwon.text.patterns import any_case, words

#: A clue's strength. A doubtful one is a lead only if a session got round it.
DOUBTFUL, _REFUSAL, _TELLING = 0, 1, 2
#: How the `about` of a missing program begins, whichever shell said so and in whichever language.
MISSING = "no program "

_MOST_RULES, _PATTERN_CHARS = 10, 120
#: How a shell begins a complaint of its own. The word for "line" is translated.
SHELL = (
    r"(?:\(eval\)|-?(?:\S*/)?(?:ba|z|da|fi|k)?sh|\S+\.sh(?=: (?:\w+ )?\d)):(?:\w+:(?=\d))?(?: -c:)?"
    r"(?: ?(?:\w+ )?\d+(?: 行)?[:：])? ?"
)
#: `env` or the loader could not start a program.
_LAUNCH = (
    r"^(?:\S*/)?env: |bad interpreter|error while loading shared libraries|Library not loaded"
    r"|required file not found|[Ee]xec format error|version `\w+_[\d.]+' not found"
)
_NO_PROGRAM = any_case(
    r"^(?:sudo: )?([\w.+-]+): (?:command )?not found$|^(?:command not found|unknown command): ([\w.+-]+)$",
    r"'([\w.+-]+)' is not recognized as|^(?:\S*/)?env: [‘'“„«]?([\w.+\\-]+)\W?[:：] ?[^:]+$",
    r"^make(?:\[\d+\])?: ([\w+-]+): (?:command not found|no such file or directory)$",
)
#: A shell's own commands, whose complaints have the shape of a missing program's.
_BUILT_IN = ("cd", "pushd", "popd", "source", ".", "export", "kill", "test", "read", "wait", "printf", "echo")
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
#: Marks that are closed again, or else one that is not.
_MARKS = (
    r"\([^()]*\)|“[^”]*”|‘[^’]*’|(?<!\w)(?:\"(?![\s,:;)])[^\"]*\"|['`](?![\s,:;)])[^'`]*['`])"
    r"|(?P<lone>[()\[\]{}\"`“”‘]|(?<!\w)['’]|['’](?!\w))"
)
#: The machine or what is installed on it is at fault, even if a test says so.
_MACHINE = any_case(
    r"command not found|: not found$|not recognized as|no matches found|bad (?:substitution|option|interpreter)",
    r"missing script|no rule to make|no module named|(?:cannot|could not|unable to) (?:connect|resolve host|locate)",
    r"cannot find (?:module|package) ['\"]?[@\w]|read-only (?:file|variable)",
    words("not (?:installed|trusted), connection refused, address already in use, externally.managed"),
    words("out of memory, no space left"),
    r"(?-i:\bE(?:CONN|ADDR|ACCES|PERM|RESOLVE|MFILE|NOSPC|BADENGINE)|\bERR_(?!ASSERT))",
    _LAUNCH,
)
#: Those, and how a tool refuses a call. A program under test refuses in the same words.
_ENVIRONMENT = (
    _MACHINE
    + "|"
    + "|".join(
        (
            r"(?:unknown|unrecogni[sz]ed|invalid|illegal|unexpected|unsupported|no such)"
            r" (?:\w+ )?(?:flag|option|argument|(?:sub)?command|switch|field|task|script|choice)",
            words(
                "not (?:permitted|allowed|supported|set|running|logged in|authenticated), already in use, rate limit"
            ),
            words(
                r"unauthori[sz]ed, forbidden, authentication, certificate, HTTP [45]\d\d, is required, requires"
            ),
            r"permission denied(?!:?$)",
        )
    )
)
#: Said of a path it is a slip, but said of a role, a database or a container it may be how the machine is set up.
_STATE = r"(?i)(?<!file )(?<!directory )(?<!path )(?:does not exist|already exists)"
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
    commands = shell.simple_commands(command)
    programs = {shell.program(words) for words in commands}
    if all(map(shell.only_looks, commands)) or (
        not failed and any(w[0] == "cat" and w[1:] for w in commands)
    ):
        lines = _own_complaints(command, programs, lines, failed)
    if rules := {clue.about: clue for line in lines if (clue := _rule(line))}:
        return list(rules.values())[:_MOST_RULES]
    if unstarted := next(filter(None, (_not_started(line, programs) for line in lines)), None):
        return [unstarted]
    tested = any(re.search(_TESTS, line) for line in lines)
    found = [(line, _TELLING) for line in lines if re.search(_MACHINE if tested else _ENVIRONMENT, line)]
    if failed and not tested and not any(re.search(_PLACE, line) for line in lines):
        found += [(line, _REFUSAL) for line in _refusal(command, lines)]
        if "git" not in programs and shell.actions(command):
            found += [(line, DOUBTFUL) for line in lines if _is_doubtful(line, programs)]
    return [clue for line, strength in found if (clue := _complaint(line, strength))][:1]


def _own_complaints(command: str, programs: set[str], lines: Sequence[str], failed: bool) -> list[str]:
    """What `cat` or `grep` prints is a file's text. The shell's complaint names a part of the command."""
    if failed and len(lines) <= 2:
        return list(lines)
    return [
        line
        for line in lines
        if (failed and line.partition(":")[0] in programs)
        or (re.match(SHELL, line) and any(part in command for part in re.sub(_PREFIX, "", line).split(": ")))
    ]


def _not_started(line: str, programs: set[str]) -> Clue | None:
    """A program is missing, or cannot be run. A shell's complaint is known by its shape, in any language."""
    message = re.sub(_PREFIX, "", line)
    if found := re.search(_NO_PROGRAM, message):
        pattern = found[0] if found[3] else message.removeprefix("/usr/bin/")
        return Clue("error", MISSING + found[found.lastindex or 0], line, _TELLING, 2, pattern)
    parts = re.split(r" ?: |：", message)
    if len(parts) != 2 or not re.match(SHELL, line) or re.search(_GENERIC, message):
        return None
    for called in parts:  # Bash names it first, and zsh last.
        if (name := called.rpartition("/")[2]) in programs and name not in _BUILT_IN:
            pattern = message.removeprefix(called.removesuffix(name))[:_PATTERN_CHARS]
            missing = name == called and not re.search(r"(?i)denied|too long", message)
            return Clue(
                "error", MISSING + name if missing else searchable(pattern), line, _TELLING, 2, pattern
            )
    return None


def _is_doubtful(line: str, programs: set[str]) -> bool:
    """The tool speaks in its own name, or says that something other than a path is or is not there."""
    last = line.rpartition(": ")[2]
    if re.search(_STATE, last):
        return not re.search(r"/|\w\.\w", last)
    return line.partition(":")[0] in programs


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
    # A long line was cut in mid-word.
    message = re.sub(_PREFIX, "", line.rsplit(" ", len(line) >= LINE_CHARS)[0])
    judged = re.sub(_STATE, "", message) if strength == DOUBTFUL else message
    if not re.search(_LAUNCH, message) and (
        re.search(_GENERIC, judged) or re.match(r"\S+\.\w+:\d+", message)
    ):
        return None
    pattern = max(
        _pieces(message),
        key=lambda piece: (bool(re.search(_ENVIRONMENT, piece) or re.search(_STATE, piece)), len(piece)),
    )
    if strength != _REFUSAL:  # It tells enough without the word that versions and wrappers put before it.
        pattern = re.sub(r"(?i)^(?:(?:error|fatal|failed(?=:)):? +(?!while))+", "", pattern)
    if re.search(_GENERIC, re.sub(_STATE, "", pattern)) and not re.search(_LAUNCH, pattern):
        return None
    telling = set(re.findall(r"[^\W\d]{2,}", pattern.lower())) - _ALARM_WORDS
    if len(telling) < 3 and not (len(pattern) > 8 and re.search(_ENVIRONMENT, pattern)):
        return None
    return Clue("error", searchable(pattern), line, strength, 2, pattern)


def _pieces(message: str) -> Iterator[str]:
    """The stretches that will recur. None begins or ends inside a word, a quotation or a bracket."""
    for stretch in re.split(_VARIABLE, message):
        cut = stretch[:_PATTERN_CHARS].rsplit(" ", len(stretch) > _PATTERN_CHARS)[0]
        parts = re.sub(_MARKS, lambda found: "\n" if found["lone"] else found[0], cut).split("\n")
        yield from (part.strip(" :,.;-=") for part in parts)
