"""While a project's memory is off, nothing is stored and nothing is said."""

import json
import time
from datetime import UTC, datetime

import pytest

from hardwon import HardwonError, Memory, hook
from hardwon.agents import relay, tools
from hardwon.agents.vitals import vitals
from hardwon.model.record import Actor
from tests.support import transcripts
from tests.support.bytes_on_disk import files_holding
from tests.support.commands import hardwon
from tests.support.hooking import event, run
from tests.support.servers import Server

PUSH = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "git push --force"}}
RAN = {"hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_input": {"command": "make zanzibar"}}
EVENTS = [
    {"hook_event_name": "SessionStart", "source": "startup"},
    {"prompt": "From now on, never deploy zanzibar. Fix the rounding bug in cart.py"},
    PUSH,
    RAN | {"tool_response": {"stdout": "done"}},
    RAN | {"hook_event_name": "PostToolUseFailure", "error": "Error: zanzibar is down"},
    {"hook_event_name": "PostCompact", "compact_summary": "Decisions:\n- We chose zanzibar for the queue"},
    {"hook_event_name": "Stop", "last_assistant_message": "zanzibar is deployed"},
]


@pytest.fixture
def guard(memory, finding):
    return memory.remember("Never force-push", "constraint", triggers=[PUSH["tool_input"]], guard="block")


def said(cwd, session, text, when):
    stamp = datetime.fromtimestamp(when, UTC).isoformat()
    message = {"role": "user", "content": text}
    return {"type": "user", "sessionId": session, "cwd": str(cwd), "timestamp": stamp, "message": message}


def test_every_event_is_passed_over_until_memory_is_on_again(shop, home, memory, guard):
    (shop / "src").mkdir()
    assert b"deny" in run(event(shop / "src", **PUSH))  # It also prepares the shortcut.
    assert memory.turn_off() and not memory.turn_off()
    before = memory.stamp(), memory.audit_stamp()
    for fields in EVENTS:
        assert run(event(shop / "src", **fields)) == b""
        assert hook.event(json.loads(event(shop, **fields))) is None
    assert hook.recall("the rounding bug in cart.py", shop) == memory.recall("rounding zanzibar").text == ""
    assert (memory.stamp(), memory.audit_stamp()) == before
    assert memory.turn_on() and not memory.turn_on()
    assert b"deny" in run(event(shop / "src", **PUSH))
    assert not files_holding(home, "zanzibar") and not memory.faults()


def test_a_running_server_notices(shop, home, memory, finding):
    with Server(shop) as server:
        assert finding.id in server.call("memory_search", {"query": "rounding"})
        memory.turn_off()
        assert "Memory is off" in server.call("memory_search", {"query": "rounding zanzibar"})
        assert "Memory is off" in server.call("memory_remember", {"text": "We deploy zanzibar"})
        memory.turn_on()
        assert finding.id in server.call("memory_search", {"query": "rounding"})
    assert not files_holding(home, "zanzibar")


def test_it_holds_for_every_worktree_and_for_no_other_project(tmp_path, shop, git):
    git(shop, "init")
    git(shop, "commit", "--allow-empty", "-m", "Begin")
    git(shop, "worktree", "add", tmp_path / "side")
    (tmp_path / "other").mkdir()
    with Memory.open(tmp_path / "side") as side:
        side.remember("Write plain words", "constraint", scope="global")
        side.turn_off()
    assert hook.recall("hello there", shop) == ""
    assert "plain words" in hook.recall("hello there", tmp_path / "other")


def test_a_person_keeps_control_and_an_agent_has_none(tmp_path, memory, finding):
    agent = memory.acting_as(Actor("agent"))
    with pytest.raises(HardwonError, match="Only a person"):
        agent.turn_off()
    memory.turn_off()
    for refused in (
        lambda: agent.remember("We deploy on Fridays"),
        lambda: tools.call(memory, "memory_search", {"query": "rounding"}),
        lambda: memory.continuity.capture_rules("From now on, never deploy on Fridays"),
        memory.past.learn,
    ):
        with pytest.raises(HardwonError, match="Memory is off"):
            refused()
    assert vitals(memory)[0][:2] == ("memory", "off")
    assert memory.search("rounding")[0].id == finding.id
    assert memory.exchange.export(tmp_path / "out.json").records == memory.erase(finding.id) == 1


@pytest.mark.parametrize("by_hook", [False, True])
def test_what_happened_meanwhile_is_never_learned(shop, home, memory, by_hook):
    lines = [said(shop, "s", "First look at the cart", time.time() - 1)]
    path = transcripts.place("claude-code", shop, "s", lines)
    memory.turn_off()
    lines.append(said(shop, "s", "Now for zanzibar", time.time()))
    memory.turn_on()
    summary = "Decisions:\n- We chose zanzibar for the queue"
    lines.append(said(shop, "s", summary, time.time() + 1) | {"isCompactSummary": True})
    lines.append(said(shop, "s", "Back to the cart", time.time() + 2))
    transcripts.place("claude-code", shop, "s", lines)
    if by_hook:
        for fields in (EVENTS[-2], {"hook_event_name": "Stop", "last_assistant_message": "Done"}):
            run(event(shop, transcript_path=str(path), **fields))
    else:
        memory.past.learn()
    prompts = [entry.text for entry in memory.past.entries("prompt")]
    assert prompts == ["First look at the cart", "Back to the cart"]
    assert not files_holding(home, "zanzibar")


def test_a_subagents_task_is_not_left_for_it(shop, memory):
    task = {"subagent_type": "Explore", "prompt": "Look into zanzibar"}
    asking = event(shop, hook_event_name="PreToolUse", tool_name="Agent", tool_input=task)
    memory.turn_off()
    run(asking)
    assert not files_holding(relay.folder(), "zanzibar")
    memory.turn_on()
    run(asking)
    assert files_holding(relay.folder(), "zanzibar")


def test_a_line_without_a_time_is_learned_only_if_no_pause_can_have_held_it(shop, memory):
    def place(session, text):
        line = said(shop, session, text, 0)
        del line["timestamp"]
        transcripts.place("claude-code", shop, session, [line])

    place("before", "First look at the cart")
    memory.turn_off()
    place("across", "Now for zanzibar")
    memory.turn_on()
    time.sleep(0.05)  # Files' times are coarse.
    place("across", "Now for zanzibar")
    memory.past.learn()
    assert [entry.text for entry in memory.past.entries("prompt")] == ["First look at the cart"]


def test_a_link_carries_the_pauses(tmp_path, shop):
    (tmp_path / "other").mkdir()
    Memory.open(tmp_path / "other").close()
    with Memory.open(shop) as memory:
        memory.turn_off()
        transcripts.place("claude-code", shop, "s", [said(shop, "s", "Now for zanzibar", time.time())])
        with pytest.raises(HardwonError, match="Memory is off"):
            memory.projects.link("other")
        memory.turn_on()
        memory.projects.link("other")
    with Memory.open(shop) as linked:
        assert linked.past.learn().transcripts == 1 and not linked.past.entries("prompt")


def test_a_link_to_a_project_that_is_off_is_refused(shop, memory, tmp_path):
    memory.turn_off()
    (tmp_path / "other").mkdir()
    with Memory.open(tmp_path / "other") as other, pytest.raises(HardwonError, match="off in"):
        other.projects.link(str(shop))


@pytest.mark.parametrize("options", [(), ("--dry-run",)])
def test_the_recall_command_says_that_memory_is_off(shop, memory, options):
    memory.turn_off()
    done = hardwon(shop, "recall", "rounding", *options)
    assert done.returncode == 1 and "Memory is off" in done.stderr
