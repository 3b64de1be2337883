"""A trigger: the command, edited path or error at which a record reaches the agent."""

import re
from collections.abc import Iterable
from itertools import dropwhile, takewhile
from typing import NamedTuple

from hardwon.text import shell

MOST_CHARS = 300
#: A shorter error text is in nearly every output.
_SHORTEST_ERROR = 4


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
                for word in words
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
        # Brackets name a folder in some frameworks, so a path that is spelled out matches too.
        if f"/{text}/".startswith(f"/{self.path.strip('/*')}/"):
            return True
        from pathspec import GitIgnoreSpec  # Slow to import, and most edits match no needle.

        return GitIgnoreSpec.from_lines([self.path.removeprefix("./")]).match_file(text)

    def matches_any(self, commands: Iterable[list[str]]) -> bool:
        patterns = shell.simple_commands(self.command)
        return any(shell.has_in_order(words, pattern) for words in commands for pattern in patterns)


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


def _essence(words: list[str]) -> list[str]:
    """The program, its subcommands and its options, without what it is applied to."""
    rest = list(dropwhile(lambda word: re.match(r"\w+=", word), words))[1:]
    subcommands = list(takewhile(lambda word: re.fullmatch(r"[a-z][a-z:-]*", word), rest))[:2]
    options = [word for word in rest if re.fullmatch(r"--?[a-zA-Z][\w-]*", word)]
    return [shell.program(words), *subcommands, *options[:2]]


def searchable(text: str) -> str:
    """In lower case, without colour codes, and with single spaces."""
    if "\x1b" in text:
        text = re.sub(r"\x1b\[[0-9;?]*[A-Za-z]", "", text)
    return " ".join(text.casefold().split())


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
        return "is too short to tell one error from another" if len(trigger.error) < _SHORTEST_ERROR else ""
    if trigger.command:
        if len(shell.simple_commands(trigger.command)) > 1:
            return "is several commands. Give each a trigger of its own"
        return "" if trigger.needle() else "needs a word of the command, such as `git push`"
    if trigger.path.startswith(("!", "#")):
        return f"would match nothing: in a glob, {trigger.path[0]} begins a negation or a comment"
    if re.match(r"~|[A-Za-z]:[\\/]|\.\./", trigger.path) or re.search(r"\\(?![\[\]*? !#])", trigger.path):
        return "must be a glob from the project's root, with forward slashes, such as db/prices/**"
    if re.search(r"\{[^{}]*,[^{}]*\}", trigger.path):
        return "has braces, which .gitignore globs do not expand. Give each choice a trigger of its own"
    return "" if trigger.path.strip("./") else "names no file. Use ** for every file"
