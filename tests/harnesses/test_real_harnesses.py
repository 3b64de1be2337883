"""Every assertion is on what the model received."""

import json
import os
import signal
import time
from pathlib import Path

import pytest

from hardwon.agents.instructions import INSTRUCTIONS

STANDING = INSTRUCTIONS.partition("\n")[0]
#: In a record that is sent whole, and not in its line of the index.
DETAIL = "only moved the error"
FINDING = {
    "problem": "Cart total is off by one cent after rounding discounts",
    "conclusion": "verified",
    "root_cause": "binary floats cannot hold cents",
    "verification": "test_total passes with integer cents",
    "failed_attempts": [f"Calling round() on the sum {DETAIL}"],
    "related_files": ["cart.py"],
}
RELATED = "Why is the cart total off by one cent with discounts?"
UNRELATED = "Write a haiku about autumn leaves"


def only(*names):
    return pytest.mark.parametrize("harness", names, indirect=True)


def seed(harness):
    harness.hardwon("call", "memory_record", stdin=json.dumps(FINDING))


@only("dsh", "claude-code", "codex", "opencode", "pi")
def test_a_record_goes_in_once_and_again_after_compaction(harness):
    harness.install()
    seed(harness)
    harness.turn(RELATED)
    assert harness.turn(RELATED, resume=True)[0].count(DETAIL) == 1

    harness.compact("Work on the checkout goes on.")
    assert harness.turn(RELATED, resume=True)[-1].count(DETAIL) == 1
    assert harness.turn(RELATED, resume=True)[-1].count(DETAIL) == 1


@only("dsh", "claude-code", "codex", "gemini", "opencode", "copilot")
def test_a_subagent_is_told_what_its_parent_already_knows(harness):
    task = "Investigate why the cart total is off by one cent"
    harness.install()
    seed(harness)

    def once_the_subagent_has_asked():
        deadline = time.monotonic() + 30
        while all(RELATED in step for step in harness.model.steps) and time.monotonic() < deadline:
            time.sleep(0.05)
        return "Done."

    steps = harness.turn(RELATED, harness.delegate(task), once_the_subagent_has_asked)
    assert DETAIL in steps[0]
    assert DETAIL in next(step for step in steps if task in step and RELATED not in step)


def our_processes(harness):
    """The resident processes started for this test, known by its own data folder."""
    marker = f"HARDWON_HOME={harness.env['HARDWON_HOME']}\0".encode()
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            command = (process / "cmdline").read_bytes()
            if (b"dsh_child" in command or b"hardwon-mcp" in command) and marker in (
                process / "environ"
            ).read_bytes():
                found.append(int(process.name))
        except OSError:
            continue
    return found


@only("dsh")
def test_the_child_is_started_again_and_ends_with_dsh(harness):
    harness.install()
    seed(harness)
    harness.turn("ok")
    (child,) = our_processes(harness)
    os.kill(child, signal.SIGKILL)

    assert DETAIL in harness.turn(RELATED)[0]

    harness.close()
    deadline = time.monotonic() + 5
    while our_processes(harness) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not our_processes(harness)


@only("dsh")
def test_a_stuck_child_costs_one_turn_its_memory_and_is_replaced(harness):
    harness.install()
    seed(harness)
    harness.turn("ok")
    (child,) = our_processes(harness)
    os.kill(child, signal.SIGSTOP)

    assert DETAIL not in harness.turn(RELATED)[0]
    assert DETAIL in harness.turn(RELATED)[0]


@only("dsh")
def test_memory_commands(harness):
    def typed(line):
        return harness.turn("ok", harness.tool("type_command", line=line))[-1]

    harness.install()
    seed(harness)
    (record,) = json.loads(harness.hardwon("call", "memory_search"))["records"]

    assert "1 active" in typed("/memory status")
    assert DETAIL in typed("/memory recall cart total rounding")
    assert "Forgot 1 record" in typed(f"/memory forget {record['id']}")
    assert DETAIL not in harness.turn(RELATED)[0]
    assert "Handed off" in typed("/memory handoff refunds are next")
    assert "refunds are next" in harness.turn("ok")[0]


@only("dsh", "claude-code")
def test_a_hand_off_follows_the_session_into_a_worktree(harness):
    identity = ("-c", "user.name=Test", "-c", "user.email=test@example.invalid")
    harness.run("git", *identity, "commit", "-qm", "Start", "--allow-empty")
    harness.hardwon("handoff", "The audit is half done")
    harness.install()

    worktree, entering = harness.enter_worktree("pets")
    harness.turn("Add fares for pets", entering, harness.tool("state_handoff", done="Pet fares are added"))
    harness.close()

    on_main = harness.turn("ok")[0]
    assert "The audit is half done" in on_main and "Pet fares" not in on_main
    harness.project = worktree
    assert "Pet fares are added" in harness.hardwon("call", "memory_bootstrap")


@only("claude-code", "codex", "opencode", "pi")
def test_a_scripts_prompt_makes_no_rule_stand(harness):
    harness.install()
    harness.turn("From now on, always answer in one line of JSON.")
    assert "one line of JSON" not in harness.turn(UNRELATED)[0]


@only("claude-code", "codex")
def test_a_recall_does_not_depend_on_the_server(harness):
    """On a crowded machine, a harness gives up waiting for it."""
    harness.install()
    harness.hardwon("add", DETAIL, "--kind", "constraint")
    for path in (harness.home / ".claude.json", harness.home / ".codex/config.toml"):
        if path.exists():
            path.write_text(path.read_text().replace("hardwon-mcp", "never-started"))
    opening = harness.turn(RELATED)[0]
    assert DETAIL in opening and STANDING not in opening
