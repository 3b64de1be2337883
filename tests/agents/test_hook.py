"""`hardwon-hook` as a process, and `hardwon.hook` as a library."""

import asyncio
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from hardwon import hook
from tests.support.hooking import PROMPT, event, run
from tests.support.manual import blocks


def test_it_prints_the_harnesss_json_in_utf8_whatever_the_locale(shop, finding):
    printed = run(b"\xef\xbb\xbf" + event(shop), LC_ALL="C", PYTHONIOENCODING="ascii", PYTHONUTF8="0")
    output = json.loads(printed)["hookSpecificOutput"]
    assert output["hookEventName"] == "UserPromptSubmit"
    assert finding.root_cause in output["additionalContext"]
    assert run(event(shop)) == b""


@pytest.mark.parametrize(
    "changes",
    [
        {"hook_event_name": "SessionStart", "source": "startup"},
        {
            "hook_event_name": "PreToolUse",
            "tool_name": "Bash",
            "tool_input": {"command": "npm install --force"},
        },
        {"hook_event_name": "PostToolUseFailure", "tool_name": "Bash", "error": "boom"},
    ],
    ids=lambda changes: changes["hook_event_name"],
)
def test_events_that_need_no_model_import_nothing_heavy(shop, finding, changes):
    command = [sys.executable, "-X", "importtime", "-c", "from hardwon import hook; hook.main()"]
    env = os.environ | {"HARDWON_SEMANTIC": "1"}
    done = subprocess.run(command, input=event(shop, **changes), capture_output=True, env=env)
    imported = set(re.findall(r"\| +(\w+)", done.stderr.decode()))
    assert "apsw" in imported
    assert not imported & {"numpy", "onnxruntime", "mcp", "jsonschema", "rich", "typer"}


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
        ("memory_record", {"problem": PROMPT}),
        ("memory_record", {"problem": PROMPT, "conclusion": "fact"}),
    ]
    received = []

    def model(messages, definitions):
        assert "memory_record" in [definition["name"] for definition in definitions]
        received.append("\n".join(messages))
        return calls.pop(0) if calls else "Done."

    assert example["run"](model, "Look at the checkout", str(shop), "first") == "Done."
    assert "add `conclusion`" in received[1]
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
