"""A trigger: the command, edited path or error at which a record reaches the agent."""

import re
import sys
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import dropwhile, takewhile
from typing import NamedTuple

from hardwon.text import shell
from hardwon.text.paths import CASELESS_SYSTEMS
from hardwon.text.safe import without_colours

MOST_CHARS = 300
#: A shorter error text is in nearly every output.
_SHORTEST_ERROR = 4
_ANY_ERROR = ("error", "exception", "fail", "failed", "failure", "fatal", "warning")
_CLAUSE_END = r"[.;:!]\s|\n|[。；，]|,\s(?=(?:use|run|prefer|always)\b)"
_FORBIDDING = r"\b(?:never|not|no|avoid|instead of|rather than)\b|n['’]t\b|不要|禁止|别"
#: After a program's name, these go on with the sentence and are no subcommand.
_PROSE = (
    "(?:again|and|anymore|are|as|at|because|but|directly|for|here|in|instead|is|never|not|on|only|or|over|rather"
    "|to|use|when|with|without)"
)
#: Code in backticks; or, in plain prose, a well-known program with what follows it, a long option or a path.
_NAMED = (
    r"`(?P<code>[^`]+)`"
    r"|\b(?:(?:git|gh|npm|npx|pnpm|yarn|bun|pip|uv|cargo|docker|kubectl|helm|terraform|alembic)"
    rf"(?: run)? (?!{_PROSE}\b)[a-z][\w:-]*|(?<=run )make [a-z][\w-]*|rm(?= -))(?: --?[a-zA-Z][\w-]*)*"
    r"|(?<![\w-])--[a-z][\w-]+"
    r"|(?<![\w/:.*-])(?:(?:[\w.*-]+/)+(?:[\w*-]*\.[\w.]+|\*+|(?![\w-]))|[\w*-]+\.[a-z]{2,5}(?!\.?\w)|\.env\b)"
)
#: What people forbid by its name, without writing the command.
_GIT_VERBS = {
    r"force[- ]?push": ("git push --force", "git push -f"),
    r"hard[- ]reset": ("git reset --hard",),
    r"amend": ("git commit --amend",),
    **{verb: (f"git {verb}",) for verb in ("push", "commit", "rebase", "stash")},
}


class Trigger(NamedTuple):
    """Exactly one of the three is set."""

    command: str = ""
    path: str = ""
    error: str = ""

    @property
    def kind(self) -> str:
        return "command" if self.command else "path" if self.path else "error"

    @property
    def pattern(self) -> str:
        return self.command or self.path or self.error

    def describe(self) -> str:
        return f"{self.kind}: {self.pattern}"

    def needle(self) -> str:
        """Text that `searchable` gives of everything that this matches. It narrows the triggers to try."""
        if self.error:
            return searchable(self.error)
        if self.command:
            pieces = [
                piece
                for words in shell.simple_commands(self.command)
                for word in shell.literal_words(words)
                for piece in word.split("*")
            ]
        else:
            pieces = re.split(r"\[[^\]]*\]|[*?/\\]", self.path)
        return searchable(max(pieces, key=len, default=""))

    def matches(self, text: str) -> bool:
        """`text` is a command line, a path from the project's root or a command's output, as the kind requires."""
        if self.command:
            return self.matches_any(shell.simple_commands(text))
        if self.error:
            return searchable(self.error) in searchable(text)
        glob = self.path
        if sys.platform in CASELESS_SYSTEMS:
            glob, text = glob.lower(), text.lower()
        # Brackets name a folder in some frameworks, so a path that is spelled out matches too.
        spelled = glob.rstrip("*").strip("/") if glob.endswith(("/*", "/**")) else glob.strip("/")
        return f"/{text}/".startswith(f"/{spelled}/") or _glob(glob)(text)

    def matches_any(self, commands: Iterable[list[str]]) -> bool:
        patterns = _patterns(self.command)
        return any(shell.has_in_order(words, pattern) for words in commands for pattern in patterns)


#: A resident process tries the same triggers at every command.
_patterns = lru_cache(maxsize=4096)(shell.simple_commands)


@lru_cache(maxsize=4096)
def _glob(pattern: str) -> Callable[[str], bool]:
    from pathspec import GitIgnoreSpec  # Slow to import, and most edits match no needle.

    glob = pattern.removeprefix("./")
    try:
        return GitIgnoreSpec.from_lines([glob]).match_file
    except re.error:  # Brackets that hold no valid range are part of a name, as in `app/[post-id]/*.tsx`.
        return GitIgnoreSpec.from_lines([re.sub(r"(?<!\\)[\[\]]", r"\\\g<0>", glob)]).match_file


def suggested(event: str, text: str) -> list[Trigger]:
    """Sound triggers that would match a `command`, the path of an `edit` or an `output`, likeliest first."""
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    if event == "command":
        commands = shell.actions(text) or shell.simple_commands(text)
        found = [Trigger(command=" ".join(_essence(words))) for words in commands]
    else:
        found = [
            Trigger(path=line) if event == "edit" else Trigger(error=line[:MOST_CHARS]) for line in lines
        ]
    return [trigger for trigger in dict.fromkeys(found) if trigger.pattern and not _problem(trigger)][:3]


def suggested_by(texts: Iterable[str], files: Iterable[str] = ()) -> list[Trigger]:
    """Sound command and path triggers for what a record's texts name, likeliest first.

    What follows "never" or "don't" comes first, and what the text recommends instead comes last.
    """
    ranked: list[tuple[int, Trigger]] = []
    for clause in (clause for text in texts for clause in re.split(_CLAUSE_END, text[:2000])):
        forbidding = re.search(_FORBIDDING, clause, re.IGNORECASE)
        for named in re.finditer(_NAMED, clause):
            forbidden = forbidding and forbidding.start() < named.start()
            ranked.append((0 if forbidden else 2, _as_trigger(named["code"] or named[0].rstrip(".,"))))
        for verb, commands in _GIT_VERBS.items():
            if re.search(rf"(?:{_FORBIDDING}) (?:ever )?{verb}\b", clause, re.IGNORECASE):
                ranked += [(1, Trigger(command=command)) for command in commands]
    ranked += [(1, Trigger(path=path)) for path in files]
    found = dict.fromkeys(trigger for _, trigger in sorted(ranked, key=lambda pair: pair[0]))
    return [trigger for trigger in found if trigger.pattern and not _problem(trigger)][:5]


def is_path(code: str) -> bool:
    """Whether a piece of code reads as a path or a glob, and not as a command."""
    return bool(re.fullmatch(r"(?!-)\S*(?:/\S*|\.[\w*]+)", code))


def _as_trigger(code: str) -> Trigger:
    words = code.split()
    if is_path(code):
        return Trigger(path=code.removeprefix("./")) if "://" not in code and "(" not in code else Trigger()
    if words and re.fullmatch(r"[a-z./-][\w./-]*", words[0]):
        return Trigger(command=" ".join(word for word in words if not re.fullmatch(r"<.*>|\.{3}|…", word)))
    return Trigger()


def _essence(words: list[str]) -> list[str]:
    """The program, its subcommands and its options, without what it is applied to."""
    rest = list(dropwhile(lambda word: re.match(r"\w+=", word), words))[1:]
    subcommands = list(takewhile(lambda word: re.fullmatch(r"[a-z][a-z:-]*", word), rest))[:2]
    options = [word for word in rest if re.fullmatch(r"--?[a-zA-Z][\w-]*", word)]
    return [shell.program(words), *subcommands, *options[:2]]


def searchable(text: str) -> str:
    """In lower case, without colour codes, and with single spaces."""
    return " ".join(without_colours(text).casefold().split())


def problem_with(triggers: Iterable[Trigger]) -> str:
    """Why one of these could never match, or would match nearly everything; "" if all are sound."""
    for trigger in triggers:
        if problem := _problem(trigger):
            return f"the trigger “{trigger.describe()[:80]}” {problem}"
    return ""


def _problem(trigger: Trigger) -> str:
    if len(trigger.pattern) > MOST_CHARS or "\n" in trigger.pattern:
        return f"must be one line of at most {MOST_CHARS} characters"
    if "[redacted]" in trigger.pattern:
        return "holds a secret, which is not stored. Leave that part out"
    if trigger.error:
        vague = len(trigger.error) < _SHORTEST_ERROR or trigger.error.lower().strip(":!") in _ANY_ERROR
        return "is too short to tell one error from another" if vague else ""
    if trigger.command:
        if len(shell.simple_commands(trigger.command)) > 1:
            return "is several commands. Give each a trigger of its own"
        return "" if trigger.needle() else "needs a word of the command, such as `git push`"
    if (first := trigger.path.removeprefix("./")[:1]) in ("!", "#"):
        return f"would match nothing: in a glob, {first} begins a negation or a comment"
    if re.match(r"~|[A-Za-z]:[\\/]|\.\./", trigger.path) or re.search(r"\\(?![\[\]*? !#])", trigger.path):
        return "must be a glob from the project's root, with forward slashes, such as db/prices/**"
    if re.search(r"\{[^{}]*,[^{}]*\}", trigger.path):
        return "has braces, which .gitignore globs do not expand. Give each choice a trigger of its own"
    return "" if trigger.path.strip("./*") else "would match every file"
