"""The two resident processes, over their real pipes."""

import json
import os
import subprocess
import sys

import pytest
from mcp import Client, StdioServerParameters

from hardwon import Memory
from hardwon.agents import tools
from hardwon.records import health
from tests.support.commands import program

PROMPT = "Fix the rounding bug in cart.py"


def server(shop, *arguments):
    return StdioServerParameters(
        command=program("hardwon-mcp"), args=list(arguments), cwd=shop, env=dict(os.environ)
    )


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_the_official_client_uses_the_tools(shop, memory, mode):
    async with Client(server(shop), mode=mode) as client:
        assert "memory_search" in client.instructions
        assert [tool.name for tool in (await client.list_tools()).tools] == [
            one["name"] for one in tools.definitions()
        ]

        refused = await client.call_tool("memory_record", {"root_cause": "Größe überläuft"})
        assert refused.is_error
        assert "add `problem`" in refused.content[0].text
        made = await client.call_tool("memory_record", {"problem": "Größe überläuft", "conclusion": "fact"})
        assert memory.get(json.loads(made.content[0].text)["record_id"]).problem == "Größe überläuft"

        note = memory.remember("Written by another process")
        assert (
            note.id in (await client.call_tool("memory_search", {"query": "another process"})).content[0].text
        )
        assert (await client.call_tool("harness_event", {})).is_error


async def test_hooks_reach_the_launch_project_only_and_outlive_damage(shop, tmp_path, memory, finding):
    other = tmp_path / "other"
    other.mkdir()
    with Memory.open(other) as elsewhere:
        foreign = elsewhere.remember(PROMPT)

    async with Client(server(other, "--harness", "codex", "--project", str(shop))) as client:

        async def prompt(thread):
            event = {
                "hook_event_name": "UserPromptSubmit",
                "session_id": "s",
                "cwd": str(other),
                "prompt": PROMPT,
            }
            return (await client.call_tool("harness_event", event, meta={"threadId": thread})).content[0].text

        context = json.loads(await prompt("s"))["hookSpecificOutput"]["additionalContext"]
        assert finding.id in context
        assert foreign.id not in context
        assert await prompt("s") == ""
        assert finding.id in await prompt("subagent")
        assert memory.audit("recall")[0].session == "codex/s/subagent"

        if os.name != "nt":  # where an open file cannot be replaced
            memory.close()
            store = memory.workspace.local.database.path
            for file in store.parent.glob(f"{store.name}*"):
                file.unlink()
            assert await prompt("second") == ""
            assert "doctor" in (await client.call_tool("memory_search", {})).content[0].text
            health.repair(shop)
            await client.call_tool("memory_remember", {"atoms": [{"text": "After the repair"}]})
            with Memory.open(shop) as repaired:
                assert repaired.search("after the repair")[0].record.text == "After the repair"


def test_the_server_ends_when_its_harness_does(shop):
    assert subprocess.run([program("hardwon-mcp")], cwd=shop, input=b"", timeout=30).returncode == 0


def test_the_dsh_child_serves_several_projects_and_only_those_named(shop, tmp_path, finding):
    blog, stranger = tmp_path / "blog", tmp_path / "stranger"
    for folder in (blog, stranger):
        folder.mkdir()
    command = [sys.executable, "-m", "hardwon.agents.dsh_child", shop, blog]
    with subprocess.Popen(
        command, cwd=shop, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as child:

        def ask(event, cwd, **fields):
            request = {"id": 1, "event": event, "session_id": "s", "cwd": cwd and str(cwd), **fields}
            print(json.dumps(request), file=child.stdin, flush=True)
            return json.loads(child.stdout.readline())

        print("not json", file=child.stdin, flush=True)
        assert json.loads(child.stdout.readline()) == {}
        assert ask("hello", None)["tools"] == tools.definitions()

        messages = [{"source": {"kind": "user"}, "content": [{"type": "text", "text": PROMPT}]}]
        assert finding.id in ask("agent/pre-step", shop, messages=messages)["text"]
        assert ask("agent/pre-step", blog, messages=messages)["text"] == ""
        assert json.loads(ask("tool", blog, name="memory_search", args={})["text"])["count"] == 0
        for folder in (stranger, None):
            assert "not set up" in ask("tool", folder, name="memory_search", args={})["error"]

        assert "1 active" in ask("command", shop, rawInput="")["text"]
        assert finding.id in ask("command", shop, rawInput=f" recall {PROMPT}")["text"]
        assert "No record" in ask("command", shop, rawInput=f"forget {finding.id} nosuchid")["error"]
        assert "Forgot 1 record." in ask("command", shop, rawInput=f"forget {finding.id}")["text"]
        for command in ("context", "sync", "check", "route", "help"):
            assert ask("command", shop, rawInput=command)["text"]
        assert "Give a note" in ask("command", shop, rawInput="handoff")["error"]
        assert "revision 1" in ask("command", shop, rawInput="handoff the parser is done")["text"]
        assert "the parser is done" in ask("tool", shop, name="state_get", args={})["text"]
        assert "/memory recall" in ask("command", shop, rawInput="dance")["error"]
        child.stdin.close()
        assert child.wait(30) == 0


def test_the_sdks_names_are_still_there_after_the_quick_import():
    script = """
import sys
from hardwon.agents import mcp_sdk
mcp_sdk.load()
assert "mcp.client" not in sys.modules
from mcp import ClientSession
from mcp.server import Server
print(ClientSession.__name__, Server.__name__)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout == "ClientSession Server\n", done.stderr
