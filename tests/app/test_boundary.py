"""Import-linter sees imports only. This holds the app to `Memory`'s public side in its attributes too."""

import ast
from pathlib import Path

import hardwon_tui

INSIDES = {"trail", "workspace", "writer"}


def reaches_past_memory(source):
    return [
        ast.unparse(node)
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.Attribute) and node.attr in INSIDES
    ]


def test_the_app_uses_none_of_memorys_insides():
    assert reaches_past_memory("opened = app.memory\nopened.trail.latest()") == ["opened.trail"]
    found = {
        file.name: reaches_past_memory(file.read_text("utf-8"))
        for file in Path(hardwon_tui.__file__).parent.rglob("*.py")
    }
    assert {name: uses for name, uses in found.items() if uses} == {}
