"""What a source file imports, from its syntax tree, so that comments and strings do not count."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from hardwon.sources.pieces import pieces
from hardwon.sources.symbols import find_nodes

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_COMMENT = re.compile(r"/\*.*?\*/|//[^\n]*", re.DOTALL)
_DECLARATION_WORDS = re.compile(
    r"@\w+|\b(?:import|using|use|global|static|unsafe|function|const|pub(?:\([^)]*\))?|extern crate"
    r"|struct|class|enum|protocol|typealias|func|var|let)\s|\s+as\s+\w+|\w+\s*=|[;*]"
)
_GROUP = re.compile(r"([^\s,{}]*)\{([^{}]*)\}")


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
