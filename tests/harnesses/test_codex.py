"""Codex as it comes: with its default model, which works in code mode, and with OpenAI's provider."""

import json
import time

import pytest

from hardwon import Memory
from hardwon.continuity.overview import compactions
from tests.harnesses import scripted_model
from tests.harnesses.scripted_model import Call

pytestmark = pytest.mark.parametrize("harness", ["codex"], indirect=True)
RULE = "Prices live only in prices.toml"


@pytest.fixture
def memory(harness, monkeypatch):
    monkeypatch.setenv("HARDWON_HOME", harness.env["HARDWON_HOME"])
    with Memory.open(harness.project) as memory:
        yield memory


def reconfigure(harness, old, new):
    config = harness.home / ".codex/config.toml"
    config.write_text(config.read_text().replace(old, new, 1))


@pytest.fixture
def default_model(harness):
    """Its tools are an item of the input."""
    reconfigure(harness, 'model = "gpt-5.5"\n', "")
    reply_to = harness.model.reply_to
    harness.model.reply_to = lambda body: reply_to({**body, "tools": ["exec"]})


def shell(command):
    return Call("exec", f"text(await tools.exec_command({json.dumps({'cmd': command})}))")


def test_guards_and_exit_codes_in_code_mode(harness, default_model, memory):
    """Only its exit code tells that the second command failed."""
    (harness.project / "check.sh").write_text("echo the ledger and the cart total disagree; exit 3\n")
    guard = memory.remember("Wiping loses the orders", triggers=[{"command": "touch wiped"}])
    memory.edit(guard.id, guard="block")
    symptoms, remedy = ["the ledger and the cart total disagree"], "Replay the journal"
    memory.record("Checks stop", "fact", symptoms=symptoms, changes=[remedy])
    harness.install()

    steps = harness.turn("ok", shell("touch wiped"), shell("sh check.sh"))
    assert "Hardwon blocked" in steps[1] and not (harness.project / "wiped").exists()
    assert "the output has" not in steps[1].lower() and "the output has" in steps[2].lower()
    assert [(entry.text, entry.failed) for entry in memory.past.entries("command")] == [("sh check.sh", True)]


def test_a_subagent_whose_task_is_encrypted_gets_the_baseline(harness, default_model, memory):
    memory.remember(RULE, "constraint")
    harness.install()

    def once_the_subagent_has_asked():
        deadline = time.monotonic() + 30
        while all("Tidy up" in step for step in harness.model.steps) and time.monotonic() < deadline:
            time.sleep(0.05)
        return "Done."

    task = {"task_name": "look", "message": "gAAAAABsealed", "fork_turns": "none"}
    steps = harness.turn("Tidy up", Call("spawn_agent", task, "collaboration"), once_the_subagent_has_asked)
    assert RULE in next((step for step in steps if "Tidy up" not in step), steps[-1][-1500:])
    assert not any("sealed" in entry.text for entry in memory.past.entries("prompt"))


def test_a_compaction_without_a_summary_still_brings_the_baseline_back(harness, memory, monkeypatch):
    def stream(reply, tokens):
        events = scripted_model.responses_stream(reply or "", tokens)
        if reply is None:
            events[1]["item"] = {"type": "compaction", "encrypted_content": "gAAAAABsealed"}
        return events

    reply_to = harness.model.reply_to
    harness.model.reply_to = lambda body: None if "compaction_trigger" in str(body) else reply_to(body)
    monkeypatch.setitem(scripted_model.STREAMS, "responses", stream)
    reconfigure(harness, 'name = "scripted"', 'name = "OpenAI"')
    memory.remember(RULE, "constraint")
    harness.install()

    harness.model.reported_tokens = 950_000
    harness.turn("ok")
    harness.model.reported_tokens = 100
    after = harness.turn("ok", resume=True)[-1]
    assert RULE in after.partition("gAAAAABsealed")[2]
    assert [compaction.reason for compaction in compactions(memory.workspace, 5)] == ["empty-summary"]
    assert not memory.faults()
