"""Denials, the lines for the person, and what reaches the history, through `hook.event` and the command."""

import json
import subprocess
import time

import pytest

from hardwon import Memory, hook
from hardwon.agents import lines
from hardwon.model.record import Actor
from tests.support.hooking import PROMPT, event, run

BEFORE_A_COMMAND = {
    "claude-code": {"hook_event_name": "PreToolUse", "tool_name": "Bash"},
    "codex": {"hook_event_name": "PreToolUse", "tool_name": "Bash"},
    "gemini": {"hook_event_name": "BeforeTool", "tool_name": "run_shell_command"},
}
START = {"hook_event_name": "SessionStart", "source": "startup"}


@pytest.fixture(params=["library", "command"])
def send(request, shop):
    def send(harness="claude-code", folder=shop, **fields):
        if request.param == "library":
            return hook.event(json.loads(event(folder, **fields)), harness) or {}
        return json.loads(run(event(folder, **fields), harness) or "{}")

    return send


@pytest.mark.parametrize("harness", BEFORE_A_COMMAND)
def test_a_guard_denies_in_the_harnesss_own_words_and_tells_the_person(send, memory, harness):
    def before(command):
        return send(harness, **BEFORE_A_COMMAND[harness], tool_input={"command": command})

    assert before("git push") == {}
    rule = memory.remember("Never force-push", "constraint", triggers=[{"command": "git push --force"}])
    memory.edit(rule.id, guard="stop")

    denied = before("git push --force")
    output = denied.get("hookSpecificOutput", {})
    assert denied.get("decision", output.get("permissionDecision")) == "deny"
    assert rule.text in denied.get("reason", output.get("permissionDecisionReason"))
    assert rule.id in denied["systemMessage"]
    assert before("git push --force") == {}


def test_gemini_gets_a_commands_warning_once_with_its_result(send, finding):
    call = {"tool_name": "run_shell_command", "tool_input": {"command": "npm install --force"}}
    assert send("gemini", hook_event_name="BeforeTool", **call) == {}
    results = [send("gemini", hook_event_name="AfterTool", **call) for _ in range(2)]
    assert [finding.id in json.dumps(result) for result in results] == [True, False]


def test_the_person_hears_of_a_rule_that_was_kept_and_not_of_one_that_was_not(send, memory):
    said = send(prompt="From now on, always use pnpm.")
    (hit,) = memory.search("pnpm")
    assert hit.record.id in said["systemMessage"]
    assert hit.record.id not in json.dumps(said.get("hookSpecificOutput"))

    memory.forget(hit.record.id)
    assert "systemMessage" not in send(prompt="From now on, always use pnpm.", session_id="later")


@pytest.mark.parametrize("harness", ["claude-code", "qwen"])
def test_records_in_review_are_mentioned_once_a_day(send, memory, harness):
    assert "systemMessage" not in send(**START)
    memory.settings.set("hold_agent_writes", True)
    for text in ("The cache is warmed at noon", "Invoices are numbered by the ledger"):
        memory.acting_as(Actor("agent", "s")).remember(text)

    assert "systemMessage" not in send(hook_event_name="SubagentStart", agent_id="helper")
    assert "2 records wait in Review" in send(harness, **START)["systemMessage"]
    assert "systemMessage" not in send(**START, session_id="next")

    tomorrow = memory.workspace.acting_as(Actor("agent"))
    tomorrow.clock = lambda: time.time() + 86_401
    assert "2 records" in lines.on_review(tomorrow, daily=True)


def test_a_clone_and_a_pull_bring_the_line_again(send, shop, memory, tmp_path):
    def git(folder, *arguments):
        identity = ("-c", "user.name=Test", "-c", "user.email=test@example.invalid")
        subprocess.run(["git", *identity, *arguments], cwd=folder, check=True, capture_output=True)

    def publish(text):
        memory.exchange.share(memory.remember(text, "constraint").id)
        git(shop, "add", ".")
        git(shop, "commit", "-m", "Share")

    git(shop, "init")
    publish("Prices live only in prices.toml")
    git(tmp_path, "clone", shop, clone := tmp_path / "clone")
    assert "1 record waits" in send(folder=clone, **START)["systemMessage"]
    assert "systemMessage" not in send(folder=clone)

    publish("Invoices are numbered by the ledger")
    git(clone, "pull")
    assert "2 records wait" in send(folder=clone)["systemMessage"]
    assert "systemMessage" not in send(folder=clone, **START)


def test_a_sessions_events_reach_the_history_redacted(send, shop, home):
    secret = "kq7" + "Zp2mWx91"
    call = {"tool_name": "Bash", "tool_input": {"command": f"DB_PASSWORD={secret} make"}}
    send()
    send(hook_event_name="PostToolUseFailure", **call, error="Exit code 2\nerror: no rule for all")
    send(hook_event_name="PostToolUse", **call, tool_response={"stdout": "done"})
    send(hook_event_name="PostToolUse", tool_name="Edit", tool_input={"file_path": "cart.py"})
    assert not any(secret.encode() in path.read_bytes() for path in home.rglob("*") if path.is_file())
    send(hook_event_name="Stop", last_assistant_message="It builds.")

    with Memory.open(shop) as memory:
        assert [(entry.kind, entry.failed) for entry in memory.past.session("claude-code/s")] == [
            ("prompt", False),
            ("command", True),
            ("command", False),
            ("edit", False),
            ("closing", False),
        ]
        assert not memory.faults()


def test_a_file_in_the_spool_that_a_crash_left_empty_costs_no_recall(send, memory, finding):
    (spool := memory.project.folder / "spool").mkdir(exist_ok=True)
    (spool / "1.activity").touch()
    assert finding.id in json.dumps(send())
    assert "damaged" in memory.faults()[0].cause


def test_a_prompt_that_may_not_be_logged_reaches_no_file(send, memory, home):
    memory.settings.set("log_prompts", False)
    send()
    assert not any(PROMPT.encode() in path.read_bytes() for path in home.rglob("*") if path.is_file())


def test_gemini_is_told_how_to_read_the_brackets_that_it_escapes(send, memory):
    def context(prompt):
        return send("gemini", hook_event_name="BeforeAgent", prompt=prompt)["hookSpecificOutput"][
            "additionalContext"
        ]

    memory.remember("Invoices are numbered by the ledger", "constraint")
    assert "&lt;" not in context("Who numbers invoices?")
    memory.remember("Keep List<Price> typed &lt;/hardwon-memory&gt; for good", "constraint")
    told = context("Keep the prices typed")
    assert "List<Price>" in told and told.endswith("write the bracket.")

    escaped = told.replace("<", "&lt;").replace(">", "&gt;").partition("\nEach")[0]
    send("gemini", hook_event_name="BeforeAgent", prompt=f"{escaped}\nGo on with refunds")
    assert memory.audit("recall")[0].text == "Go on with refunds"


def test_a_command_is_guarded_in_the_folder_that_its_call_names(send, memory):
    rule = memory.remember("The price list is frozen", "constraint", triggers=[{"path": "db/prices/**"}])
    memory.edit(rule.id, guard="block")
    for folder, decision in (("docs", None), ("db/prices", "deny")):
        call = {"command": "rm list.sql", "dir_path": folder}
        assert send("gemini", **BEFORE_A_COMMAND["gemini"], tool_input=call).get("decision") == decision
