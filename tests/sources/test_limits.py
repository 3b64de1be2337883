"""Input past a limit is refused by name, by a process that has little memory and time to do it in."""

import os
import subprocess
import sys

import pytest

from hardwon.sources import symbols
from hardwon.sources.entries import extract
from hardwon.sources.imports import parse_imports
from tests.sources.parser import needs_parser
from tests.support.commands import program

GB = 2**30
capping = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on memory")


def capped(cwd, *args):
    """What `hardwon` prints, given 500 MB and ten seconds of processor time."""
    script = 'ulimit -d 500000 && ulimit -t 10 && exec "$@"'
    command = ["sh", "-c", script, "sh", program("hardwon"), *args]
    done = subprocess.run(command, cwd=cwd, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8")
    assert done.returncode in (0, 1) and "Traceback" not in done.stderr, done.stderr
    return done.stdout + done.stderr


def grown(tree, path, start="", size=GB):
    """A sparse file, which takes no room."""
    os.truncate(tree.write(path, start), size)


@capping
def test_sources_past_the_limit(folder):
    for path in ("big.py", "big.md", "big.pdf", ".hardwon/architecture.toml"):
        grown(folder, path)
    folder.write("front.md", "---\ntitle: " + "[a, " * 500_000 + "\n---\n# Front")
    indexed = capped(folder.root, "index")
    assert indexed.count("the limit is 50 MB") == 3 and "limit of 50,000 characters" in indexed
    for command in (["read", "big.md"], ["docs-check"], ["architecture-check"]):
        assert "the limit is 50 MB" in capped(folder.root, *command)


@capping
def test_imports_and_shared_files_past_the_limit(folder):
    limits = {"backup.json": 512, "AGENTS.md": 5, ".dsh-memory/memory/atoms.jsonl": 50}
    for path, megabytes in limits.items():
        grown(folder, path)
        assert f"the limit is {megabytes} MB" in capped(folder.root, "import", path, "--yes")
    grown(folder, ".hardwon/records/k3v9q2m7xa.toml")
    assert "the limit is 2 MB" in capped(folder.root, "share")


@capping
@pytest.mark.parametrize(
    ("name", "start", "end"),
    [
        ("a.jsonl", "", '\n{"text": "After"}\n'),
        ("a.json", '{"records": {\n"1": {},\n', '\n"3": {"text": "After"}\n}}\n'),
    ],
)
def test_a_line_past_the_limit_costs_only_itself(folder, memory, name, start, end):
    grown(folder, name, start, GB // 2)
    with (folder.root / name).open("ab") as file:
        file.write(end.encode())
    assert "the limit for a line is 50 MB" in capped(folder.root, "import", name, "--yes")
    assert [record.text for record in memory.get_many(memory.browse())] == ["After"]


@needs_parser
def test_large_code_is_parsed_in_pieces_to_the_same_result(monkeypatch):
    text = "".join(
        f"import m{n}\n\n@cached\nclass C{n}:\n    a = 1\n\n    def f(self): ...\n\n" for n in range(99)
    )
    whole = extract("big.py", text.encode()), parse_imports(text, "python")
    monkeypatch.setattr(symbols, "PIECE_CHARS", 500)
    assert len(list(symbols.pieces(text))) > 10
    assert (extract("big.py", text.encode()), parse_imports(text, "python")) == whole


@needs_parser
def test_a_class_larger_than_a_piece_keeps_its_methods_and_says_what_they_lack(monkeypatch):
    text = "class Big {\n" + "".join(f"  void m{n}() {{\n    run();\n  }}\n\n" for n in range(99)) + "}\n"
    monkeypatch.setattr(symbols, "PIECE_CHARS", 500)
    found = extract("Big.java", text.encode())
    lines = {entry.name: entry.line for entry in found.entries if entry.name != "Big"}
    assert lines == {f"m{n}": 2 + 4 * n for n in range(99)}
    assert "may lack their enclosing class" in found.problem
