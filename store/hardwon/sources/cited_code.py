"""The code that a cited name stands for, as it is in one file now."""

import re
import textwrap
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from hardwon.errors import HardwonError
from hardwon.sources import files
from hardwon.sources.grammars import language_of
from hardwon.text.redaction import redact

if TYPE_CHECKING:
    from hardwon.sources.symbols import Symbol

# The hook may have to parse a cited file again, and this much takes a quarter of its second.
_MOST_BYTES = 2 * 1024 * 1024
_SEPARATORS = re.compile(r"::|->|[.:/\\]|(?<=\w)#")


def name_parts(cited: str) -> list[str]:
    """`Cart::add(item)`, `Cart#add`, `(*Cart).add` and `def Cart.add` as ["Cart", "add"]."""
    bare = re.sub(r"^\(\*?(\w+)\)", r"\1", cited.strip("` ")).partition("(")[0].split()
    return [part for part in _SEPARATORS.split(bare[-1]) if part] if bare else []


def is_named(cited: list[str], path: str, qualified_name: str) -> bool:
    """Whether the parts of a citation name this symbol. They may begin with its module or file."""
    own = qualified_name.split(".")
    if len(cited) <= len(own):
        return bool(cited) and own[-len(cited) :] == cited
    module = cited[: -len(own)]
    return cited[-len(own) :] == own and (module[-1] in re.split(r"[/.]", path) or module == ["crate"])


class CodeFile:
    """A parsed file. Overloads, and a property with its setter, count as one symbol."""

    def __init__(self, text: str, language: str) -> None:
        from hardwon.sources.symbols import parse_symbols

        self._lines = text.split("\n")
        self._symbols: dict[str, list[Symbol]] = {}
        self._fingerprints: dict[str, str] = {}
        for symbol in parse_symbols(text, language):
            self._symbols.setdefault(symbol.qualified_name, []).append(symbol)

    def __contains__(self, qualified_name: str) -> bool:
        return qualified_name in self._symbols

    def named(self, cited: str, path: str) -> list[str]:
        """The qualified names that a citation means. An exact name is not also taken as a short one."""
        parts = name_parts(cited)
        if (exact := ".".join(parts)) in self._symbols:
            return [exact]
        return [name for name in self._symbols if is_named(parts, path, name)]

    def fingerprint(self, qualified_name: str) -> str:
        from hardwon.sources.fingerprint import fingerprint

        if qualified_name not in self._fingerprints:
            self._fingerprints[qualified_name] = fingerprint(s.node for s in self._symbols[qualified_name])
        return self._fingerprints[qualified_name]

    def text(self, qualified_name: str) -> str:
        """Its source, redacted."""
        spans = (self._lines[s.node.range().start.line : s.end_line] for s in self._symbols[qualified_name])
        return redact(textwrap.dedent("\n".join(line for span in spans for line in span)))


def read_code(worktree: Path, path: str) -> bytes | None:
    try:
        target = files.inside(worktree, path)
        return files.read_bytes(target, _MOST_BYTES) if target else None
    except HardwonError:
        return None


def parse_file(worktree: Path, path: str) -> CodeFile | None:
    """None if it cannot be read or parsed."""
    data = read_code(worktree, path)
    return None if data is None else parse_code(path, data)


@lru_cache(maxsize=8)
def parse_code(path: str, data: bytes) -> CodeFile | None:
    """None if it cannot be parsed. Records tend to cite the same few files, so the last ones are kept."""
    try:
        text = files.decode_code(data)
        language = language_of(path, text)
        return CodeFile(text, language) if language else None
    except HardwonError:
        return None
