"""Reads a shell command line as the simple commands that it would run. Nothing is expanded or executed."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import dropwhile, pairwise
from os.path import expanduser
from typing import NamedTuple

#: Of a longer command line, only this much is read.
MOST_CHARS = 200_000
_DEEPEST, _MOST_PATHS = 16, 200
_ASSIGNMENT = re.compile(r"\w+=")
_EXPANSION = r"(?P<open>\$\(|`)|(?P<escape>\\[\n\"'`$\\ ;|&<>()*\[\]!#])"
_UNQUOTED = (
    r"(?s)(?P<plain>[^\s'\"\\$`;|&<>()#]+)(?![<>])|(?P<space>[^\S\n]+)|(?P<quote>\")|\$?'(?P<single>[^']*)'?"
    rf"|{_EXPANSION}|(?P<process>[<>]\()|<<-?[ \t]*['\"\\]?(?P<heredoc>[\w.-]+)['\"]?"
    r"|(?P<redirect>\d?(?:&?>>?[&|]?|<<<|<&?))|(?P<end>[;|&\n)])|(?P<other>.)"
)
_SYNTAX = frozenset("'\"\\$`;|&<>()#{}\n")
_QUOTED = rf"(?s)(?P<plain>[^\"\\$`]+)|(?P<quote>\")|{_EXPANSION}|(?P<other>.)"
#: What may stand before a command without being a part of it.
_PREFIXES = frozenset({"!", "{", "}", "do", "elif", "else", "if", "sudo", "then", "time", "until", "while"})
_SHELLS = frozenset({"bash", "dash", "ksh", "powershell", "pwsh", "sh", "zsh"})
#: They only show things, so their arguments are text, their output may quote errors, and they do no harm.
_VIEWERS = frozenset(
    "cat cd echo find grep head jq less ls man nl printf pwd rg sed sort tail tee type wc which".split()  # noqa: SIM905
)
_WRITERS = frozenset({"apply_patch", "cp", "mv", "rm", "sed", "tee", "touch", "truncate"})
_CHANGING_OPTIONS = {"sed": r"-[Enrsz]*i|--in-place", "find": r"-exec|-delete"}
#: They read `-rf` as `-r -f`. For many others, such a word is one long option.
_JOINING = frozenset({"chmod", "chown", "cp", "docker", "git", "ln", "mv", "rm", "rsync"})
_SHORT_OPTIONS = re.compile(r"-[a-zA-Z]{1,5}")
_GIT_VIEWS = frozenset({"blame", "diff", "grep", "log", "show", "status"})
#: The options of git and gh whose value is a message.
_MESSAGE_OPTIONS = frozenset({"-am", "-m", "--body", "--grep", "--message", "--title"})


class _Command(NamedTuple):
    words: list[str]
    #: The files that its output is redirected to.
    outputs: list[str]
    #: How many subshells it is inside.
    depth: int


def simple_commands(line: str) -> list[list[str]]:
    """The words of each command in a list, pipeline, substitution or `sh -c`, without quotes and redirections."""
    return [command.words for command in _read(line[:MOST_CHARS]) if command.words]


def written_paths(line: str) -> list[str]:
    """The files that it redirects to, or gives to a program such as `rm` or `sed -i`. It follows `cd`."""
    paths = []
    for folder, words, outputs in _in_folders(line):
        if words[:2] in (["git", "rm"], ["git", "mv"]) and "--cached" not in words:
            words = words[1:]
        name, operands = program(words), [word for word in words[1:] if not word.startswith("-")]
        if name == "sed" and not only_looks(words):
            operands = [operand for operand in operands if operand][1:]  # The first is the script.
        elif name == "cp":
            operands = [after for word, after in pairwise(words) if word == "-t"] or operands[-1:]
        elif name in ("touch", "truncate") and "-r" in words:
            operands = operands[1:]  # The first is only compared with.
        elif name == "apply_patch":
            operands = patched_paths(line)
        elif name == "rm" and any(re.match(r"-[a-z]*r", word, re.IGNORECASE) for word in words):
            operands = [operand.rstrip("/") + "/" for operand in operands]
        written = [
            *outputs,
            *(operands if name in _WRITERS and (name == "tee" or not only_looks(words)) else ()),
        ]
        paths += [posixpath.join(folder, expanduser(path)) for path in written]
    # Where a variable leads is not known.
    return [path for path in dict.fromkeys(paths) if not path.startswith(("$", "/dev/"))][:_MOST_PATHS]


def run_elsewhere(line: str) -> dict[str, list[list[str]]]:
    """The simple commands that run in a folder to which `cd` or `git -C` led, by that folder."""
    found: dict[str, list[list[str]]] = {}
    for folder, words, _ in _in_folders(line):
        if words[:2] == ["git", "-C"] and words[2:]:
            folder = posixpath.join(folder, expanduser(words[2]))
        if folder and words:
            found.setdefault(folder, []).append(words)
    return found


def _in_folders(line: str) -> Iterator[tuple[str, list[str], list[str]]]:
    """Each command's folder, its words without assignments, and the files that it redirects to."""
    shells = [_Folders()]
    for words, outputs, depth in _read(line[:MOST_CHARS]):
        shells = (shells + shells[-1:] * depth)[: depth + 1]  # A subshell's `cd` ends with it.
        words = list(dropwhile(_ASSIGNMENT.match, words))
        yield shells[-1].current, words, outputs
        if (name := program(words)) in ("cd", "pushd", "popd"):
            shells[-1] = shells[-1].after(name, next((w for w in words[1:] if w == "-" or w[:1] != "-"), ""))


class _Folders(NamedTuple):
    """Where a shell is and was, from where it began."""

    current: str = ""
    previous: str = ""
    pushed: tuple[str, ...] = ()

    def after(self, command: str, operand: str) -> "_Folders":
        if command == "popd":
            return _Folders(self.pushed[-1], self.current, self.pushed[:-1]) if self.pushed else self
        target = self.previous if operand == "-" else posixpath.join(self.current, expanduser(operand or "~"))
        return _Folders(
            target, self.current, (*self.pushed, self.current) if command == "pushd" else self.pushed
        )


def patched_paths(patch: str) -> list[str]:
    """The files that a patch in the format of `apply_patch` writes."""
    return re.findall(r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): ([^\r\n]+)", patch)


@lru_cache(maxsize=8)  # An event's command is read for its guards, its triggers and its output.
def _read(line: str) -> list[_Command]:
    commands: list[_Command] = []
    _Scanner(line, commands).scan("", 0)
    return commands


def program(words: Sequence[str]) -> str:
    """What a simple command runs, without its folder and the variables assigned before it."""
    return _name(next((word for word in words if not _ASSIGNMENT.match(word)), ""))


def only_looks(words: Sequence[str]) -> bool:
    name = program(words)
    if name == "git":
        return len(words) > 1 and words[1] in _GIT_VIEWS
    changes = _CHANGING_OPTIONS.get(name)
    return name in _VIEWERS and not (changes and any(re.match(changes, word) for word in words))


def actions(line: str) -> list[list[str]]:
    """The simple commands that do more than look."""
    return [words for words in simple_commands(line) if not only_looks(words)]


def literal_words(pattern: Sequence[str]) -> list[str]:
    """A pattern's words, without the short options that a command may join, split or reorder."""
    return [word for word in pattern if not (pattern[0] in _JOINING and _SHORT_OPTIONS.fullmatch(word))]


def has_in_order(words: Sequence[str], pattern: Sequence[str]) -> bool:
    """Whether a simple command has the pattern's words in order. `*` matches within one word."""
    name = program(words)
    if name in _VIEWERS and only_looks(words) and not _fits(name, pattern[0]):
        return False
    if name in ("git", "gh"):
        words = [
            word for word, before in zip(words, ["", *words], strict=False) if before not in _MESSAGE_OPTIONS
        ]
    if name == "git" and ("stash", "push") in pairwise(words) and "stash" not in pattern:
        words = [word for word in words if word != "push"]  # Stashing pushes nothing.
    if (literal := literal_words(pattern)) != pattern:
        given = set("".join(filter(_SHORT_OPTIONS.fullmatch, words)))
        given |= {"r", "R"} if name in ("cp", "rm") and given & {"r", "R"} else set()
        if not given.issuperset("".join(word for word in pattern if word not in literal)):
            return False
        pattern = literal
    rest = iter(words)
    found_first = any(_fits(word, pattern[0]) or _fits(_name(word), pattern[0]) for word in rest)
    return found_first and all(any(_fits(word, wanted) for word in rest) for wanted in pattern[1:])


def _fits(word: str, pattern: str) -> bool:
    if "*" not in pattern:
        return word == pattern or (pattern.startswith("--") and word.startswith(f"{pattern}="))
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
    def __init__(self, text: str, commands: list[_Command]) -> None:
        self._text, self._at, self._commands = text, 0, commands
        self._heredocs: list[str] = []

    def scan(self, closer: str, depth: int) -> None:
        """Read commands up to `closer`, or to the end."""
        words: list[str] = []
        word: list[str] = []
        outputs: list[str] = []
        quoted, redirect = False, ""
        # Compiling the patterns takes longer than the rest of a hook's check.
        if not self._at and _SYNTAX.isdisjoint(self._text):
            words, self._at = self._text.split(), len(self._text)

        def end_word() -> None:
            if word and not redirect:
                words.append("".join(word))
            elif word and redirect.endswith((">", ">|")):
                outputs.append("".join(word))

        while self._at < len(self._text) and (
            token := re.compile(_QUOTED if quoted else _UNQUOTED).match(self._text, self._at)
        ):
            self._at, kind, text = token.end(), token.lastgroup, token[token.lastgroup or 0]
            closes = text == closer and not quoted and kind in ("open", "end")
            if closes or kind in ("space", "end", "redirect", "heredoc"):
                end_word()
                awaited = redirect if kind == "space" and not word else ""
                word, redirect = [], text if kind == "redirect" else awaited
                if closes:
                    break
                if kind == "end":
                    self._add(words, outputs, depth)
                    words, outputs = [], []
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
        end_word()
        self._add(words, outputs, depth)

    def _add(self, words: list[str], outputs: list[str], depth: int) -> None:
        start = next((place for place, word in enumerate(words) if word not in _PREFIXES), len(words))
        words = words[start:]
        script = " ".join(words[1:]) if words[:1] == ["eval"] else ""
        if not _SHELLS.isdisjoint(map(_name, words[:4])):
            flags = (
                place for place, word in enumerate(words[:-1]) if re.fullmatch(r"-[a-z]*c|-Command", word)
            )
            script = next((words[place + 1] for place in flags), "")
        if script and depth < _DEEPEST // 4:
            _Scanner(script, self._commands).scan("", depth + 1)
            words = []
        if words or outputs:
            self._commands.append(_Command(words, outputs, depth))

    def _follow_heredocs(self, kind: str | None, text: str) -> None:
        """A here-document is text. It begins on the line after the one that announces it."""
        if kind == "heredoc":
            self._heredocs.append(text)
        while text == "\n" and self._heredocs:
            self._skip_to(rf"(?m)^[ \t]*{re.escape(self._heredocs.pop(0))}\b")

    def _skip_to(self, pattern: str) -> None:
        found = re.compile(pattern).search(self._text, self._at)
        self._at = found.end() if found else len(self._text)
