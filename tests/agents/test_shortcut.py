"""A command hook without a server passes over the tool events that can match nothing."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import hardwon
from hardwon import Memory, hook
from hardwon.agents import harnesses, shortcut
from hardwon.db import glance, schema
from tests.support.hooking import event, imported_by, run


def command(line):
    return {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": line}}


def output(text):
    return command("make") | {"hook_event_name": "PostToolUse", "tool_response": {"stdout": text}}


def tool(name, path, when="PostToolUse"):
    return {"hook_event_name": when, "tool_name": name, "tool_input": {"file_path": path}}


@pytest.fixture
def settles(shop, memory):
    """Whether an event is passed over, in a folder whose first event has gone the usual way."""
    (shop / "cart.py").write_text("def total(items):\n    return sum(items)\n")
    run(event(shop, **command("ls")))

    def settles(fields, folder=shop):
        return shortcut.settles(harnesses.named("claude-code").read(json.loads(event(folder, **fields))))

    return settles


def test_the_glance_knows_this_format():
    assert len(schema.RECORDS.migrations) == glance.FORMAT


def test_an_event_that_matches_nothing_loads_no_record_code(shop, finding, settles):
    for fields in (
        command("pytest -q"),
        output("3 passed"),
        tool("Read", "cart.py"),
        tool("Edit", "cart.py"),
    ):
        printed, imported = imported_by(event(shop, **fields))
        assert printed == b"" and "tinydb" not in imported


def test_whatever_has_an_answer_goes_the_usual_way(shop, memory, finding, settles):
    """The records are newer than the folder's note."""
    (shop / "db/prices").mkdir(parents=True)
    (shop / "link").symlink_to("db/prices")
    run(event(shop, **command("ls")))
    triggers = [{"command": "git push --force"}, {"path": "db/prices/**"}, {"error": "No  Matches"}]
    rule = memory.remember("Ask before these", "constraint", triggers=triggers)
    memory.edit(rule.id, guard="block")
    memory.remember("Leave it", "constraint", triggers=[{"command": "rm -rf"}], scope="global")
    memory.record("Slow", "fact", failed_attempts=["Ran go vet ./cmd first", "`构建 全部`", "`cp a b`"])
    memory.remember("Totals stay in cents", "constraint", files=["cart.py"], symbols=["total"])
    (shop / "cart.py").write_text("def total(items):\n    return 0.0\n")
    lines = ['cd x && git pu"sh" -v --force', "rm -rf x", "echo 1 > db/prices/a", "npm install --force -s"]
    answered = [
        *map(command, [*lines, "go vet ./cmd", "构建 全部", "cp a b"]),
        *map(output, ["zsh: \x1b[1mno matches", f"ls: {finding.symptoms[0]}"]),
        tool("Write", "db/prices/a", "PreToolUse"),
        tool("Write", "link/a", "PreToolUse"),
        tool("Edit", "cart.py"),
    ]
    for number, fields in enumerate(answered):
        assert not settles(fields), fields
        assert hook.event(json.loads(event(shop, session_id=str(number), **fields))), fields
    assert all(map(settles, [command("git status"), command("npm test"), tool("Edit", "other.py")]))


def test_what_it_saw_reaches_the_next_recall_and_the_index(shop, memory, settles):
    assert settles(tool("Read", "cart.py"))
    run(event(shop, prompt="Tidy this up"))
    assert memory.audit("recall")[0].recall.query.files == ("cart.py",)
    with Memory.open(shop) as opened:
        assert opened.sources.totals().code_files == 1


def test_a_long_turn_stores_what_has_piled_up(shop, settles):
    assert not all(settles(tool("Read", "cart.py")) for _ in range(100))
    run(event(shop, **tool("Read", "cart.py")))
    assert settles(tool("Read", "cart.py"))


def test_a_folder_that_becomes_a_project_of_its_own_is_looked_up_again(shop, settles):
    (inner := shop / "vendor").mkdir()
    run(event(inner, **command("ls")))
    assert settles(command("ls"), inner)
    subprocess.run(["git", "init", "-q", inner], check=True)
    assert not settles(command("ls"), inner)


def test_a_damaged_store_is_still_told(shop, memory, settles):
    memory.close()
    (memory.project.folder / "memory.db").write_bytes(b"not a store" * 1000)
    assert not settles(command("pytest"))


def test_the_import_cache_never_runs_old_code(shop, tmp_path):
    """Of a file that has changed, of the installation that this one was copied from, or when it is damaged."""

    def answer(root):
        env = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
        started = [sys.executable, "-c", "from hardwon.hook import main; main()", "copilot"]
        data = event(shop, hook_event_name="SessionStart", session_id=os.urandom(4).hex())
        return subprocess.run(started, input=data, capture_output=True, cwd=root, env=env).stdout

    def say(root, text):
        (root / "hardwon/agents/instructions.py").write_text(f"INSTRUCTIONS = {text!r}\n")

    first, second = tmp_path / "first", tmp_path / "second"
    shutil.copytree(Path(hardwon.__file__).parent, first / "hardwon")
    for text in ("one text", "one text", "another text"):
        say(first, text)
        assert text.encode() in answer(first)
    shutil.copytree(first, second)
    say(second, "the copy's text")
    assert b"the copy's text" in answer(second)
    (cache,) = second.rglob("*.imports")
    for damaged in (cache.read_bytes()[:50_000], b"\0" * 100):
        cache.write_bytes(damaged)
        assert b"the copy's text" in answer(second)
