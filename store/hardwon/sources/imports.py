"""What a source file imports, and which file of the project each import means. No build tool is run."""

from __future__ import annotations

import posixpath
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from hardwon.errors import HardwonError
from hardwon.sources import files
from hardwon.sources.grammars import language_of, suffix_of
from hardwon.sources.symbols import find_nodes, pieces

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_COMMENT = re.compile(r"/\*.*?\*/|//[^\n]*", re.DOTALL)
_DECLARATION_WORDS = re.compile(
    r"@\w+|\b(?:import|using|use|global|static|unsafe|function|const|pub(?:\([^)]*\))?|extern crate"
    r"|struct|class|enum|protocol|typealias|func|var|let)\s|\s+as\s+\w+|\w+\s*=|[;*]"
)
_GROUP = re.compile(r"([^\s,{}]*)\{([^{}]*)\}")
_NAME_SEPARATORS = re.compile(r"::|[.\\/]")
_FAMILIES = {"typescript": "javascript", "tsx": "javascript", "cpp": "c", "kotlin": "java"}
_ROOT_ALIAS = re.compile(r"[@~#]/")


class Import(NamedTuple):
    line: int
    specifier: str


def parse_imports(text: str, language: str) -> list[Import]:
    """Each thing imported, in full: `from a import b, c` gives `a.b` and `a.c`."""
    kinds, read = _READERS[language]
    return [
        Import(piece.lines_before + node.range().start.line + 1, specifier)
        for piece in pieces(text)
        for node in find_nodes(piece.text, language, kinds.split())
        for specifier in read(node)
        if specifier
    ]


def _literal(node: SgNode | None) -> str:
    text = node.text() if node else ""
    return text[1:-1] if text.startswith(("'", '"', "`", "<")) else ""


def _call(node: SgNode, callee_field: str, *callees: str) -> str:
    callee, arguments = node.field(callee_field), node.field("arguments")
    if callee is None or arguments is None or callee.text() not in callees:
        return ""
    return _literal(next(iter(arguments.named_children()), None))


def _python(node: SgNode) -> Iterator[str]:
    if node.kind() == "call":
        yield _call(node, "function", "importlib.import_module", "import_module", "__import__")
        return
    names = [(name.field("name") or name).text() for name in node.field_children("name")]
    module = source.text() if (source := node.field("module_name")) else ""
    prefix = module if not module or module.endswith(".") else module + "."
    yield from [prefix + name for name in names] or [module]


def _javascript(node: SgNode) -> Iterator[str]:
    yield _call(node, "function", "require", "import") or _literal(node.field("source"))


def _path(node: SgNode) -> Iterator[str]:
    yield _literal(node.field("path"))


def _ruby(node: SgNode) -> Iterator[str]:
    relative = _call(node, "method", "require_relative")
    yield f"./{relative}".replace("./../", "../", 1) if relative else _call(node, "method", "require", "load")


def _shell(node: SgNode) -> Iterator[str]:
    name, argument = node.field("name"), node.field("argument")
    if name and argument and name.text() in ("source", "."):
        # What follows `$(dirname "$0")/` or `$ROOT/` is all that can be known.
        yield re.sub(r"^.*(?:[)}]|\$\w+)/", "", re.sub("[\"']", "", argument.text()))


def _declaration(node: SgNode) -> Iterator[str]:
    """`import a.b.C;`, `using X = A.B;`, `use a::{b, c::d as e};` and their like."""
    if node.kind().endswith("_expression"):  # PHP's `require __DIR__ . '/file.php'`
        yield _literal(node.find(any=[{"kind": "string"}, {"kind": "encapsed_string"}])).lstrip("/")
        return
    names = "".join(_DECLARATION_WORDS.sub("", _COMMENT.sub("", node.text())).split())
    groups = 1
    while groups:
        names, groups = _GROUP.subn(
            lambda group: ",".join(group[1] + name for name in group[2].split(",") if name), names
        )
    yield from (name.removesuffix("::self").strip(".:\\") for name in names.split(","))


_JAVASCRIPT = "import_statement export_statement call_expression"
_PHP_INCLUDES = "require_expression require_once_expression include_expression include_once_expression"
_READERS: dict[str, tuple[str, Callable[[SgNode], Iterator[str]]]] = {
    "python": ("import_statement import_from_statement call", _python),
    "javascript": (_JAVASCRIPT, _javascript),
    "typescript": (f"{_JAVASCRIPT} import_require_clause", _javascript),
    "tsx": (f"{_JAVASCRIPT} import_require_clause", _javascript),
    "go": ("import_spec", _path),
    "c": ("preproc_include", _path),
    "cpp": ("preproc_include", _path),
    "ruby": ("call", _ruby),
    "bash": ("command", _shell),
    "rust": ("use_declaration extern_crate_declaration", _declaration),
    "java": ("import_declaration", _declaration),
    "kotlin": ("import_header", _declaration),
    "swift": ("import_declaration", _declaration),
    "csharp": ("using_directive", _declaration),
    "php": (f"namespace_use_declaration {_PHP_INCLUDES}", _declaration),
}


class Modules:
    """The project's code files and their folders, by every tail of their path."""

    def __init__(self, worktree: Path, paths: Iterable[str]) -> None:
        self._by_tail: dict[tuple[str, str], dict[str, str]] = {}  # (family, tail) -> {root: path}
        self._packages: set[str] = set()
        self._go_modules: dict[str, str] = {}
        folders: set[tuple[str, str]] = set()
        for path in paths:
            folder, name = posixpath.split(path)
            if name == "go.mod":
                self._add_go_module(worktree, path)
            if name == "__init__.py":
                self._packages.add(folder)
            if language := language_of(path):
                family = _FAMILIES.get(language, language)
                self._add(family, path, path)
                self._add(family, posixpath.splitext(path)[0], path)
                while folder and (family, folder) not in folders:
                    folders.add((family, folder))
                    self._add(family, folder, folder)
                    if family == "csharp":  # the project Shop.Db lies in a folder of that name
                        self._add(family, folder.replace(".", "/"), folder)
                    folder = posixpath.dirname(folder)

    def resolve(self, importer: str, language: str, specifier: str) -> str:
        """The worktree-relative path that `specifier` means, or "" if it is from elsewhere."""
        family, folder = _FAMILIES.get(language, language), posixpath.dirname(importer)
        if family == "go":
            return self._go(specifier)
        if family == "python":
            return self._python(folder, specifier)
        if family == "rust":
            return self._rust(importer, specifier.split("::"))
        if family in ("java", "csharp", "swift", "php") and suffix_of(specifier) != ".php":
            names = _NAME_SEPARATORS.split(specifier)
            # In PHP and C#, the first name often stands for a source folder that is called otherwise.
            renamed = (
                names[1:] if family in ("php", "csharp") and names[0] not in ("System", "Microsoft") else []
            )
            tails = [*_shortenings(names, keep=2), *_shortenings(renamed, keep=2)]
            return next((path for tail in tails if (path := self._nearest(family, tail, folder))), "")
        beside = posixpath.normpath(posixpath.join(folder, specifier))
        if specifier.startswith("."):
            return self._exact(family, beside) or beside
        if family == "javascript":
            # A bare name is a package. With a slash, it may be a path from the configured base folder.
            tail = _ROOT_ALIAS.sub("", specifier, count=1)
            return self._nearest(family, tail, folder) if "/" in specifier else ""
        return (family != "ruby" and self._exact(family, beside)) or self._nearest(family, specifier, folder)

    def _add(self, family: str, key: str, path: str) -> None:
        parts = key.split("/")
        for start in range(len(parts)):
            roots = self._by_tail.setdefault((family, "/".join(parts[start:])), {})
            roots.setdefault("/".join(parts[:start]), path)

    def _add_go_module(self, worktree: Path, path: str) -> None:
        with suppress(HardwonError):
            target = files.inside(worktree, path)
            text = files.decode_code(files.read_bytes(target)) if target else ""
            if module := re.search(r'^module\s+"?([^\s"]+)', text, re.MULTILINE):
                self._go_modules[module[1]] = posixpath.dirname(path)

    def _exact(self, family: str, key: str) -> str:
        return self._by_tail.get((family, key), {}).get("", "")

    def _nearest(self, family: str, tail: str, folder: str) -> str:
        """Of the paths with this tail, the one whose root shares most with the importer's folder."""
        roots = self._by_tail.get((family, tail), {})
        # Python finds a module below a root, and a folder with an __init__.py is not a root.
        usable = [root for root in roots if family != "python" or not root or root not in self._packages]
        own = folder.split("/")
        best = max(
            usable, key=lambda r: (len(posixpath.commonprefix([r.split("/"), own])), -len(r)), default=None
        )
        return "" if best is None else roots[best]

    def _go(self, specifier: str) -> str:
        for module in sorted(self._go_modules, key=len, reverse=True):
            if (specifier + "/").startswith(module + "/"):
                return posixpath.join(self._go_modules[module], specifier[len(module) + 1 :]).rstrip("/")
        return ""

    def _python(self, folder: str, specifier: str) -> str:
        names = specifier.lstrip(".").split(".")
        if dots := len(specifier) - len(specifier.lstrip(".")):
            return self._below(
                "python", posixpath.normpath(posixpath.join(folder, *[".."] * (dots - 1))), names
            )
        if names[0] in sys.stdlib_module_names:
            return ""
        return next(
            (path for tail in _shortenings(names) if (path := self._nearest("python", tail, folder))), ""
        )

    def _rust(self, importer: str, names: list[str]) -> str:
        folder, name = posixpath.split(importer)
        module = folder if name in ("mod.rs", "lib.rs", "main.rs") else importer.removesuffix(".rs")
        if names[0] == "crate":
            while folder and not any(
                self._exact("rust", f"{folder}/{root}") for root in ("lib.rs", "main.rs")
            ):
                folder = posixpath.dirname(folder)
            return self._below("rust", folder or "src", names[1:])
        if names[0] in ("super", "self"):
            for _ in range(names.count("super")):
                module = posixpath.dirname(module)
            return self._below("rust", module, [name for name in names if name not in ("super", "self")])
        for crate in (names[0], names[0].replace("_", "-")):  # another crate of the workspace
            if source := self._nearest("rust", f"{crate}/src", folder):
                return self._below("rust", source, names[1:])
        return self._exact("rust", posixpath.join(module, names[0])) and self._below("rust", module, names)

    def _below(self, family: str, base: str, names: list[str]) -> str:
        """The deepest module that the names reach from `base`; the last of them may be a class in it."""
        keys = (posixpath.normpath(posixpath.join(base, tail)) for tail in _shortenings(names))
        return next((path for key in keys if (path := self._exact(family, key))), base)


def _shortenings(names: list[str], keep: int = 1) -> Iterator[str]:
    """`a/b/C`, `a/b`, `a`: down to `keep` names, or the one name there is."""
    return ("/".join(names[:count]) for count in range(len(names), max(min(keep, len(names)), 1) - 1, -1))
