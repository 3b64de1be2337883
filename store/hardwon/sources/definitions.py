"""What one node of a syntax tree defines. The special cases of each grammar are handled here."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_FUNCTION_VALUES = {"arrow_function", "function_expression", "generator_function"}
_UNLABELLED_BODIES = {"function_body", "class_body", "enum_class_body", "accessor_list"}
_KEYWORD_KINDS = {"struct": "struct", "enum": "enum", "interface": "interface", "extension": "scope"}
_GO_TYPES = {"struct_type": "struct", "interface_type": "interface"}
_NOT_OWNERS = {"prototype", "exports", "module", "this", "window", "globalThis"}
_PLAIN_NAME = re.compile(r"[\w$#.]+")
_TYPE_ARGUMENTS = re.compile(r"<[^<>]*>|\[[^\[\]]*\]")


class Definition(NamedTuple):
    kind: str
    name: SgNode
    names: list[str]  # the owners that the definition spells out itself, then its own name
    body: SgNode | None


def define(node: SgNode, kind: str, language: str, *, local: bool) -> Definition | None:
    """Read a node that `grammars.DEFINITIONS` lists as `kind`. It is `local` inside a function."""
    if kind == "binding":
        return _binding(node, local)
    if language in ("c", "cpp") and kind in ("function", "prototype", "type") and node.field("declarator"):
        # Inside a function, `Lock guard(mutex);` has the very shape of a prototype.
        return None if local and kind == "prototype" else _declarator(node, kind)
    if kind == "prototype" or (kind == "constant" and local):
        return None

    name = node.field("name") or node.field("left")
    body = node.field("body")
    if kind == "scope":
        name = node.field("type")
    elif language in ("kotlin", "swift", "csharp"):
        children = node.children()
        name = name or next(
            (c for c in children if c.kind() in ("type_identifier", "simple_identifier")), None
        )
        body = body or next((c for c in children if c.kind() in _UNLABELLED_BODIES), None)
        if kind == "class":
            kind = next((_KEYWORD_KINDS[c.kind()] for c in children if c.kind() in _KEYWORD_KINDS), kind)
    elif language == "go" and kind == "type" and (shape := node.field("type")) and shape.kind() in _GO_TYPES:
        kind, body = _GO_TYPES[shape.kind()], shape.child(1)
    elif body is None and (node.kind().endswith("_specifier") or node.kind() == "mod_item"):
        return None  # `struct cart *next` and `mod cart;` only mention what is defined elsewhere
    if name is None or not name.text():
        return None

    names = [name.text()] if kind == "function" else _split(name.text())
    if language == "go" and (receiver := node.field("receiver")):
        owner = receiver.find(kind="type_identifier")
        names = [owner.text(), *names] if owner else names
    return Definition(kind, name, names[-1:] if kind == "scope" else names, body) if names else None


def _split(name: str) -> list[str]:
    """`shop::Cart<T>::add` as its three names."""
    name, operator, symbol = (
        name.partition("operator") if re.search(r"\boperator\b", name) else (name, "", "")
    )
    removed = 1
    while removed:
        name, removed = _TYPE_ARGUMENTS.subn("", name)
    names = [part.split()[-1].strip("&*\"'") for part in re.split(r"::|\.", name) if part.strip()]
    return [*names, operator + symbol] if operator else names


def _binding(node: SgNode, local: bool) -> Definition | None:
    """An assignment is a symbol when it names a function, a class or a constant in capitals."""
    value = node.field("value") or node.field("right")
    name = node.field("name") or node.field("left") or node.field("key") or node.field("property")
    if value is None or name is None:
        return None
    text = name.text().strip("\"'")
    if not _PLAIN_NAME.fullmatch(text):
        return None
    if wrapped := _wrapped_function(node, value, local):
        value = wrapped
    if value.kind() in _FUNCTION_VALUES or value.kind() == "class":
        names = [part for part in text.split(".") if part not in _NOT_OWNERS]
        own_name = value.field("name")
        names = names or ([own_name.text()] if own_name else [])
        kind = "class" if value.kind() == "class" else "function"
        return Definition(kind, name, names, value.field("body")) if names else None
    if not local and text.isupper() and "." not in text and node.kind() != "pair":
        return Definition("constant", name, [text], None)
    return None


def _wrapped_function(node: SgNode, value: SgNode, local: bool) -> SgNode | None:
    """The function in `const Row = memo((props) => ...)`, but not the one in `rows.map((row) => ...)`."""
    if local or node.kind() != "variable_declarator" or value.kind() != "call_expression":
        return None
    callee, arguments = value.field("function"), value.field("arguments")
    if callee is None or arguments is None or not callee.text().removeprefix("React.").isidentifier():
        return None
    return next((first for first in arguments.named_children()[:1] if first.kind() in _FUNCTION_VALUES), None)


def _declarator(node: SgNode, kind: str) -> Definition | None:
    """C wraps a name in its type: the declarator nearest the name says whether it is a function."""
    name, nearest = node, ""
    while name is node or name.kind().endswith("_declarator"):
        inner = name.field("declarator") or next(iter(name.named_children()), None)
        if inner is None:
            return None
        if name.kind() not in ("parenthesized_declarator", "attributed_declarator"):
            nearest = name.kind()
        name = inner
    names = _split(name.text().partition("(")[0] if name.kind() == "operator_cast" else name.text())
    if not names or (kind != "type" and nearest != "function_declarator" and name.kind() != "operator_cast"):
        return None
    return Definition("type" if kind == "type" else "function", name, names, node.field("body"))
