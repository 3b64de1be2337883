import json

import pytest

from hardwon import hook
from tests.support import hooking
from tests.support.commands import hardwon_json

TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"


class Agent:
    """A Claude Code session. Each call returns the line that asks it to record, or ""."""

    def __init__(self, shop, session="now", send=hook.event, **always):
        self._send = send
        self._sent = {"session_id": session, "cwd": str(shop), **always}

    def event(self, name, **fields):
        answer = self._send({**self._sent, "hook_event_name": name, **fields}, "claude-code") or {}
        assert "decision" not in answer
        context = answer.get("hookSpecificOutput", {}).get("additionalContext", "")
        return "".join(line for line in context.splitlines() if line.startswith("[Hardwon]"))

    def hears(self, prompt):
        return self.event("UserPromptSubmit", prompt=prompt)

    def runs(self, command, error=""):
        call = {"tool_name": "Bash", "tool_input": {"command": command}}
        if error:
            return self.event("PostToolUseFailure", **call, error=f"Exit code 1\n{error}")
        return self.event("PostToolUse", **call, tool_response={"stdout": "", "stderr": ""})

    def stumbles(self):
        assert self.runs("gh pr diff 9 --stat", "unknown flag: --stat") == self.runs("npm run build") == ""
        return self.runs("gh pr diff 9 --name-only")


def test_it_asks_once_when_an_earlier_sessions_error_is_got_round(memory, past, shop):
    assert Agent(shop, "first").stumbles() == ""
    past.stumble("one")
    agent = Agent(shop)
    line = agent.stumbles()
    assert "memory_record" in line and json.dumps([{"error": "unknown flag: --stat"}]) in line
    agent.event("SessionStart", source="compact")
    assert agent.stumbles() == Agent(shop, agent_id="helper").stumbles() == ""
    assert [entry.session for entry in memory.audit("agent-asked")] == ["claude-code/now"]


def test_live_sessions_alone_bring_the_question_and_the_lead_through_a_command_hook(shop):
    def send(payload, harness):
        return json.loads(hooking.run(json.dumps(payload).encode(), harness) or "{}")

    first, second = Agent(shop, "first", send), Agent(shop, "second", send)
    assert first.hears("size up the pull request") == first.stumbles() == second.hears("and this one") == ""
    assert "An earlier session also hit" in second.stumbles()
    assert [item["why"] for item in hardwon_json(shop, "review")] == ["an error that recurs, in 2 sessions"]


@pytest.mark.parametrize("silenced_by", ["plan mode", "a record", "a dismissal", "ask_to_record", "inject"])
def test_it_stays_silent(memory, past, shop, silenced_by):
    past.stumble("one", "two")
    if silenced_by == "a record":
        memory.remember("gh has no diffstat", triggers=[{"error": "unknown flag: --stat"}])
    elif silenced_by == "a dismissal":
        memory.curation.decide(memory.curation.review(), "dismiss")
    elif silenced_by != "plan mode":
        memory.settings.set(silenced_by, False)
    assert Agent(shop, permission_mode="plan" if silenced_by == "plan mode" else "default").stumbles() == ""


def test_likely_rules_are_asked_about_three_times_a_session(memory, shop):
    agent = Agent(shop)
    assert agent.hears("from now on use pnpm") == agent.hears("add a coupon field") == ""
    assert '[{"command": "git push"}]' in agent.hears("Fix it. Next time, run the linter before you push")
    prompts = (
        f"I told you the staging key is {TOKEN}",
        "dont forget the changelog",
        "dont forget to tag releases",
    )
    lines = [agent.hears(prompt) for prompt in prompts]
    assert ["memory_remember" in line for line in lines] == [True, True, False]
    assert TOKEN not in lines[0]
