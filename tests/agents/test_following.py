"""Hooks hand their events to the running server, and tool calls follow the session that makes them.

This process stands in for the harness: it starts both the server and the hooks.
"""

import json
import os
import shlex
import signal
import socket
import stat
import subprocess
import sys

import pytest
from mcp import Client, StdioServerParameters
from mcp_types import ListRootsResult, Root

from hardwon import Memory
from tests.support.commands import program
from tests.support.hooking import PROMPT, event, imported_by, run
from tests.support.servers import Server

with_sockets = pytest.mark.skipif(not hasattr(socket, "AF_UNIX"), reason="needs Unix sockets")


@pytest.fixture
def home(tmp_path_factory, monkeypatch, home):
    """With a path that is short enough for a socket."""
    folder = tmp_path_factory.mktemp("h")
    monkeypatch.setenv("HARDWON_HOME", str(folder))
    return folder


@pytest.fixture
def blog(tmp_path):
    (folder := tmp_path / "blog").mkdir()
    return folder


def notes(folder):
    with Memory.open(folder) as memory:
        return [
            (hit.record.text, memory.audit(record=hit.record.id)[-1].session) for hit in memory.search("note")
        ]


def remember(server, text, **meta):
    return server.call("memory_remember", {"atoms": [{"text": text}]}, meta)


def announce(folder, harness, text="", **fields):
    call = {"hook_event_name": "PreToolUse", "tool_name": "mcp__hardwon__memory_remember"}
    call["tool_input"] = {"atoms": [{"text": text}]}
    assert run(event(folder, **call, **fields), harness) == b""


@with_sockets
def test_the_server_answers_the_hook_which_then_opens_no_store(shop, home, user, finding):
    with Server(user, "--harness", "claude-code"):
        (listening,) = (home / "run").iterdir()
        assert [stat.S_IMODE(path.stat().st_mode) for path in (listening, listening.parent)] == [0o600, 0o700]

        printed, imported = imported_by(event(shop, prompt=f"{PROMPT} \ud83d"))
        assert finding.root_cause in json.loads(printed)["hookSpecificOutput"]["additionalContext"]
        assert not {"apsw", "tinydb", "socket"} & imported
        assert run(event(shop)) == b""
    assert not list((home / "run").iterdir())


@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")
def test_a_shell_between_the_harness_and_the_hook_changes_nothing(blog, user):
    with Server(user) as server:
        command = f"{shlex.quote(str(program('hardwon-hook')))} gemini; true"
        subprocess.run(["sh", "-c", command], input=event(blog), check=True)
        remember(server, "A note")
    assert notes(blog) == [("A note", "gemini/s")]


@with_sockets
def test_the_hook_does_the_work_itself_when_the_server_cannot(shop, finding):
    with Server(shop) as server:
        assert "apsw" in imported_by(event(shop, session_id="other model"), HARDWON_SEMANTIC="no")[1]
        for session, harm in (("stuck", signal.SIGSTOP), ("killed", signal.SIGKILL)):
            server.process.send_signal(harm)
            assert finding.id.encode() in run(event(shop, session_id=session))
        server.process.wait()
    with Server(shop):
        assert "apsw" not in imported_by(event(shop))[1]


@with_sockets
def test_a_server_without_a_project_follows_events_only_while_they_name_one(shop, blog, user):
    with Server(user, "--harness", "claude-code") as server:
        assert "--project" in remember(server, "A note for nobody")
        run(event(shop, session_id="shop"), "claude-code")
        remember(server, "A note on the shop")
        run(event(blog, session_id="blog"), "claude-code")
        assert "--project" in remember(server, "A note for either")
    assert notes(shop) == [("A note on the shop", "claude-code/shop")]
    assert notes(blog) == notes(user) == []


@with_sockets
def test_a_call_that_was_not_announced_stays_with_the_servers_project(shop, blog):
    with Server(shop, "--harness", "qwen") as server:
        for folder in (shop, blog):
            run(event(folder, session_id=folder.name), "qwen")
        announce(blog, "qwen", "A note that was denied", session_id="blog")
        remember(server, "A note")
    assert (notes(shop), notes(blog)) == ([("A note", "qwen/shop")], [])


@pytest.mark.parametrize("order", [1, -1])
def test_calls_without_ids_are_told_apart_by_their_arguments(shop, blog, order):
    texts = {shop: "A note 商店", blog: "A note 博客"}
    with Server(shop, "--harness", "qwen") as server:
        for folder, text in texts.items():
            announce(folder, "qwen", text, session_id=folder.name)
        for text in list(texts.values())[::order]:
            remember(server, text)
    for folder, text in texts.items():
        assert notes(folder) == [(text, f"qwen/{folder.name}")]


def test_of_equal_calls_each_of_two_servers_takes_its_own_projects(shop, blog):
    with Server(shop, "--harness", "qwen") as first, Server(blog, "--harness", "qwen") as second:
        for folder in (shop, blog):
            announce(folder, "qwen", "A note", session_id=folder.name)
        remember(first, "A note")
        assert (notes(shop), notes(blog)) == ([("A note", "qwen/shop")], [])
        remember(second, "A note")
    assert notes(blog) == [("A note", "qwen/blog")]


@pytest.mark.parametrize(("harness", "key"), [("claude-code", "claudecode/toolUseId"), ("codex", "threadId")])
def test_two_sessions_calls_do_not_cross(shop, blog, user, harness, key):
    """They were announced before the server was up, and arrive in either order."""
    for folder in (shop, blog):
        announce(folder, harness, session_id=folder.name, tool_use_id=folder.name)
    with Server(user, "--harness", harness) as server:
        for folder in (shop, blog):
            remember(server, f"A note on the {folder.name}", **{key: folder.name})
    assert notes(shop) == [("A note on the shop", f"{harness}/shop")]
    assert notes(blog) == [("A note on the blog", f"{harness}/blog")]


def test_another_harness_process_does_not_steer_this_ones_server(shop, blog):
    other_harness = "import subprocess, sys; subprocess.run(sys.argv[1:])"
    command = [sys.executable, "-c", other_harness, program("hardwon-hook"), "claude-code"]
    call = {"hook_event_name": "PreToolUse", "tool_name": "mcp__hardwon__memory_remember"}
    with Server(shop, "--harness", "claude-code") as server:
        for data in (event(blog), event(blog, **call)):
            subprocess.run(command, input=data, check=True)
        remember(server, "A note")
    assert (len(notes(shop)), notes(blog)) == (1, [])


def test_a_server_that_was_given_a_project_stays_with_it(shop, blog):
    with Server(blog, "--harness", "claude-code", "--project", str(shop)) as server:
        run(event(blog))
        announce(blog, "claude-code", tool_use_id="1")
        remember(server, "A note", **{"claudecode/toolUseId": "1"})
    assert (notes(shop), notes(blog)) == ([("A note", "claude-code/s")], [])


@pytest.mark.filterwarnings("ignore:.*roots")
@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_without_events_a_call_follows_the_clients_roots(shop, tmp_path, user, mode):
    (spaced := tmp_path / "my blog").mkdir()
    opened = []

    async def list_roots(_):
        return ListRootsResult(roots=[Root(uri=folder.as_uri()) for folder in opened])

    server = StdioServerParameters(command=str(program("hardwon-mcp")), cwd=user, env=dict(os.environ))
    async with Client(server, mode=mode, list_roots_callback=list_roots) as client:
        for opened[:] in ([shop], [spaced], [shop, spaced], []):
            reply = await client.call_tool(
                "memory_remember", {"atoms": [{"text": f"A note of {len(opened)}"}]}
            )
            assert reply.is_error is (len(opened) != 1)
    assert [[text for text, _ in notes(folder)] for folder in (shop, spaced)] == [["A note of 1"]] * 2


def test_half_an_emoji_is_replaced_and_all_else_kept(shop):
    with Server(shop) as server:
        remember(server, "A note \U0001f600 on \\ud83d, \udc80 cut \ud83d")
    assert notes(shop)[0][0] == "A note \U0001f600 on \\ud83d, \ufffd cut \ufffd"
