"""`hardwon-hook` as a process, and `hardwon.hook` as a library."""

import asyncio
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from hardwon import hook
from hardwon.agents import dispatcher
from tests.support.hooking import PROMPT, event, imported_by, run
from tests.support.manual import blocks


def test_it_prints_the_harnesss_json_in_utf8_whatever_the_locale(shop, finding):
    printed = run(b"\xef\xbb\xbf" + event(shop), LC_ALL="C", PYTHONIOENCODING="ascii", PYTHONUTF8="0")
    output = json.loads(printed)["hookSpecificOutput"]
    assert output["hookEventName"] == "UserPromptSubmit"
    assert finding.root_cause in output["additionalContext"]
    assert run(event(shop)) == b""


EVENTS = {
    "start": {"hook_event_name": "SessionStart", "source": "startup"},
    "command": {
        "hook_event_name": "PreToolUse",
        "tool_name": "Bash",
        "tool_input": {"command": "npm install --force"},
    },
    "edit": {"hook_event_name": "PreToolUse", "tool_name": "Edit", "tool_input": {"file_path": "cart.py"}},
    "output": {"hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_response": {"stdout": "ok"}},
    "failure": {"hook_event_name": "PostToolUseFailure", "tool_name": "Bash", "error": "boom"},
    "prompt": {},
}
#: The hook may load these, what they load themselves, and the packages of ours below. Each slows every event.
LIBRARIES = "apsw tinydb snowballstemmer rapidfuzz.process"
STANDARD = "_socket gc importlib.machinery json pathlib threading tomllib unicodedata weakref zlib"
OURS = "agents continuity db errors hook leads model project recall records sharing sources text writing"
ONLY_FOR_OTHERS = {"hardwon.agents.config", "hardwon.agents.tools", "hardwon.agents.harnesses.codex"}


@pytest.mark.parametrize("name", EVENTS)
def test_the_hook_imports_only_what_is_allowed(shop, finding, name):
    """With the model switched on for every event but the prompt, which alone may load it."""
    names = ", ".join(LIBRARIES.split() + STANDARD.split())
    listing = [sys.executable, "-c", f"import sys, {names}; print(*sys.modules)"]
    allowed = set(subprocess.run(listing, capture_output=True, text=True, check=True).stdout.split())
    printed, imported = imported_by(event(shop, **EVENTS[name]), HARDWON_SEMANTIC=str(int(name != "prompt")))
    assert "apsw" in imported and (printed or name not in ("prompt", "command"))
    ours = {module for module in imported if module.startswith("hardwon.")}
    assert imported - ours - allowed == {"hardwon"}
    assert {module.split(".")[1] for module in ours} <= set(OURS.split())
    assert not ours & ONLY_FOR_OTHERS


def test_event_answers_as_the_command_does_and_never_raises(shop, memory, finding):
    assert hook.event(json.loads(event(shop, session_id="library"))) == json.loads(run(event(shop)))
    assert hook.event(json.loads(event(shop, session_id="library"))) is None
    for payload in (None, [], {"hook_event_name": "UserPromptSubmit", "prompt": "x", "cwd": "\0"}):
        assert hook.event(payload) is None
    assert hook.event({}, harness="my own") is None
    assert len(memory.faults()) == 3


def test_event_has_done_its_chores_when_it_returns(shop, memory):
    hook.event(json.loads(event(shop, prompt="From now on, always use pnpm.")))
    assert memory.search("pnpm")


def test_event_follows_the_home_and_serves_many_projects_from_threads(shop, tmp_path, finding, monkeypatch):
    def ask(number):
        (folder := tmp_path / str(number)).mkdir()
        assert hook.event(json.loads(event(folder))) is None
        return hook.event(json.loads(event(shop, session_id=f"s{number % 10}")))

    monkeypatch.setattr(dispatcher, "_PROJECTS_KEPT_OPEN", 1)
    monkeypatch.setattr(dispatcher, "crowding", lambda: 100)
    with ThreadPoolExecutor(4) as pool:
        assert sum(map(bool, pool.map(ask, range(20)))) == 10
    monkeypatch.setenv("HARDWON_HOME", str(tmp_path / "another home"))
    assert hook.event(json.loads(event(shop, session_id="new"))) is None


def test_threads_and_asyncio_send_a_record_once_a_session(shop, finding):
    async def from_asyncio():
        return await asyncio.gather(
            *(asyncio.to_thread(hook.recall, PROMPT, shop, f"s{n}") for n in range(4))
        )

    assert all(finding.id in text for text in asyncio.run(from_asyncio()))
    with ThreadPoolExecutor(4) as pool:
        assert sum(map(bool, pool.map(lambda _: hook.recall(PROMPT, cwd=shop, session="one"), range(8)))) == 1
    hook.compacted(shop, "one")
    assert finding.id in hook.recall(PROMPT, cwd=shop, session="one")


def test_the_agent_loop_in_the_manual_works(shop):
    example = {}
    exec(*blocks("harnesses.md", "python"), example)
    calls = [
        ("memory_record", {"conclusion": "fact"}),
        ("memory_record", {"problem": PROMPT, "conclusion": "fact"}),
    ]
    received = []

    def model(messages, definitions):
        assert "memory_record" in [definition["name"] for definition in definitions]
        received.append("\n".join(messages))
        return calls.pop(0) if calls else "Done."

    assert example["run"](model, "Look at the checkout", str(shop), "first") == "Done."
    assert "`problem`" in received[1].partition("Look at the checkout")[2]
    example["run"](model, "Where is the rounding bug in cart.py?", str(shop), "second")
    assert PROMPT in received[-1]


@pytest.mark.skipif(os.name == "nt", reason="needs a POSIX shell")
@pytest.mark.parametrize(
    ("page", "expected"),
    [("harnesses.md", "additionalContext"), ("tools.md", "Totals differ"), ("continuity.md", "Hand-off of")],
)
def test_the_shell_examples_in_the_manual_work(shop, memory, page, expected):
    memory.record("Totals differ between the cart and the invoice", "fact")
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    command = ["sh", "-ec", blocks(page, "sh")[-1]]
    done = subprocess.run(command, cwd=shop, env=env, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    assert expected in done.stdout
