"""Reads a shell command line as the simple commands that it would run. Nothing is expanded or executed."""

import re
from collections.abc import Sequence

#: Of a longer command line, only this much is read.
MOST_CHARS = 200_000
_DEEPEST = 16
_EXPANSION = r"(?P<open>\$\(|`)|(?P<escape>\\[\n\"'`$\\ ;|&<>()*\[\]!#])"
_UNQUOTED = (
    r"(?s)(?P<plain>[^\s'\"\\$`;|&<>()#]+)(?![<>])|(?P<space>[^\S\n]+)|(?P<quote>\")|\$?'(?P<single>[^']*)'?"
    rf"|{_EXPANSION}|(?P<process>[<>]\()|<<-?[ \t]*['\"\\]?(?P<heredoc>[\w.-]+)['\"]?"
    r"|(?P<redirect>\d?(?:&?>>?[&|]?|<<<|<&?))|(?P<end>[;|&\n)])|(?P<other>.)"
)
_QUOTED = rf"(?s)(?P<plain>[^\"\\$`]+)|(?P<quote>\")|{_EXPANSION}|(?P<other>.)"
#: What may stand before a command without being a part of it.
_PREFIXES = frozenset({"!", "{", "}", "do", "elif", "else", "if", "sudo", "then", "time", "until", "while"})
_SHELLS = frozenset({"bash", "dash", "ksh", "powershell", "pwsh", "sh", "zsh"})
#: They only show things, so their arguments are text, their output may quote errors, and they do no harm.
_VIEWERS = frozenset(
    "cat cd echo find grep head jq less ls man nl printf pwd rg sed sort tail tee type wc which".split()  # noqa: SIM905
)
_GIT_VIEWS = frozenset({"blame", "diff", "grep", "log", "show", "status"})
#: The options of git and gh whose value is a message.
_MESSAGE_OPTIONS = frozenset({"-am", "-m", "--body", "--grep", "--message", "--title"})


def simple_commands(line: str) -> list[list[str]]:
    """The words of each command in a list, pipeline, substitution or `sh -c`, without quotes and redirections."""
    commands: list[list[str]] = []
    _Scanner(line[:MOST_CHARS], commands).scan("", 0)
    return commands


def program(words: Sequence[str]) -> str:
    """What a simple command runs, without its folder and the variables assigned before it."""
    return _name(next((word for word in words if not re.match(r"\w+=", word)), ""))


def only_looks(words: Sequence[str]) -> bool:
    name = program(words)
    if name == "git":
        return len(words) > 1 and words[1] in _GIT_VIEWS
    changes = ("-i",) if name == "sed" else ("-exec", "-delete") if name == "find" else ()
    return name in _VIEWERS and not any(word.startswith(changes) for word in words)


def actions(line: str) -> list[list[str]]:
    """The simple commands that do more than look."""
    return [words for words in simple_commands(line) if not only_looks(words)]


def has_in_order(words: Sequence[str], pattern: Sequence[str]) -> bool:
    """Whether a simple command has the pattern's words in order. `*` matches within one word."""
    name = program(words)
    if name in _VIEWERS and only_looks(words) and not _fits(name, pattern[0]):
        return False
    if name in ("git", "gh"):
        words = [
            word for word, before in zip(words, ["", *words], strict=False) if before not in _MESSAGE_OPTIONS
        ]
    rest = iter(words)
    found_first = any(_fits(word, pattern[0]) or _fits(_name(word), pattern[0]) for word in rest)
    return found_first and all(any(_fits(word, wanted) for word in rest) for wanted in pattern[1:])


def _fits(word: str, pattern: str) -> bool:
    if "*" not in pattern:
        return word == pattern
    first, *middle, last = pattern.split("*")
    if " " not in pattern and len(word.split()) > 1:  # Quoted text.
        return False
    at = len(first) if word.startswith(first) else -1
    for piece in middle:
        at = found + len(piece) if at >= 0 and (found := word.find(piece, at)) >= 0 else -1
    return at >= 0 and word[at:].endswith(last)


def _name(word: str) -> str:
    return word.replace("\\", "/").rpartition("/")[2].removesuffix(".exe")


class _Scanner:
    def __init__(self, text: str, commands: list[list[str]]) -> None:
        self._text, self._at, self._commands = text, 0, commands
        self._heredocs: list[str] = []

    def scan(self, closer: str, depth: int) -> None:
        """Read commands up to `closer`, or to the end."""
        words: list[str] = []
        word: list[str] = []
        quoted = redirected = False
        while token := re.compile(_QUOTED if quoted else _UNQUOTED).match(self._text, self._at):
            self._at, kind, text = token.end(), token.lastgroup, token[token.lastgroup or 0]
            closes = text == closer and not quoted and kind in ("open", "end")
            if closes or kind in ("space", "end", "redirect", "heredoc"):
                if word and not redirected:
                    words.append("".join(word))
                word, redirected = [], kind == "redirect" or (redirected and not word and kind == "space")
                if closes:
                    break
                if kind == "end":
                    self._add(words, depth)
                    words = []
                self._follow_heredocs(kind, text)
            elif kind == "quote":
                quoted = not quoted
                word.append("")
            elif kind == "escape":
                word += [] if text[1] == "\n" else [text[1]]
            elif kind in ("open", "process") or (text == "(" and kind == "other" and not (quoted or word)):
                if depth < _DEEPEST:
                    self.scan("`" if text == "`" else ")", depth + 1)
                word += [] if text == "(" else ["$(…)"]
            elif text == "#" and kind == "other" and not (quoted or word):
                self._skip_to(r"(?m)$")
            else:
                word.append(text)
        self._add([*words, "".join(word)] if word and not redirected else words, depth)

    def _add(self, words: list[str], depth: int) -> None:
        start = next((place for place, word in enumerate(words) if word not in _PREFIXES), len(words))
        if not (words := words[start:]):
            return
        script = " ".join(words[1:]) if words[0] == "eval" else ""
        if not _SHELLS.isdisjoint(map(_name, words[:4])):
            flags = (
                place for place, word in enumerate(words[:-1]) if re.fullmatch(r"-[a-z]*c|-Command", word)
            )
            script = next((words[place + 1] for place in flags), "")
        if script and depth < _DEEPEST // 4:
            _Scanner(script, self._commands).scan("", depth + 1)
        else:
            self._commands.append(words)

    def _follow_heredocs(self, kind: str | None, text: str) -> None:
        """A here-document is text. It begins on the line after the one that announces it."""
        if kind == "heredoc":
            self._heredocs.append(text)
        while text == "\n" and self._heredocs:
            self._skip_to(rf"(?m)^[ \t]*{re.escape(self._heredocs.pop(0))}\b")

    def _skip_to(self, pattern: str) -> None:
        found = re.compile(pattern).search(self._text, self._at)
        self._at = found.end() if found else len(self._text)
