"""Details, rules and hand-offs outlive compaction and the session. Every assertion is on what the model got."""

import json

from tests.harnesses.test_real_harnesses import UNRELATED, only

DETAIL = "The gateway sandbox listens on port 8417 and resets at 02:00 UTC"
FORMATS = {
    "dsh": "## Primary Request and Intent\n- (none)\n\n## Critical Context\n- {}",
    "claude-code": "<analysis>Let me see.</analysis>\n<summary>\n2. Key Technical Concepts:\n   - {}\n</summary>",
    "codex": "**Important context**\n- {}",
}


@only(*FORMATS)
def test_a_detail_from_the_first_summary_is_recalled_after_the_second(harness):
    harness.install()
    harness.turn("Add gift cards", harness.tool("state_handoff", task="Redeem gift cards"))
    harness.compact(FORMATS[harness.name].format(DETAIL))
    assert "Task: Redeem gift cards" in harness.turn("ok", resume=True)[-1]
    harness.compact(FORMATS[harness.name].format("Refunds go back to the original card"))

    without = harness.turn("ok", resume=True)[-1]
    assert "Refunds go back" in without and DETAIL not in without
    assert without.count("Task: Redeem gift cards") == 1
    assert DETAIL in harness.turn("Which port does the gateway sandbox listen on?", resume=True)[-1]
    assert sum(one["added"] for one in json.loads(harness.hardwon("status", "--json"))["compactions"]) == 2


def test_a_new_session_opens_with_the_hand_off_and_the_users_rule(harness):
    done, step, rule = (
        "The ledger table is migrated",
        "Wire up partial redemption",
        "never edit the price table",
    )
    harness.install()
    harness.hardwon("add", rule, "--kind", "constraint")
    harness.turn("Add gift cards", harness.tool("state_handoff", done=done, next=[step]))
    harness.close()

    opening = harness.turn(UNRELATED)[0]
    assert [opening.count(text) for text in (done, step, rule)] == [1, 1, 1]
    assert harness.turn("ok", resume=True)[0].count(done) == 1


@only("dsh", "gemini", "copilot", "qwen")
def test_a_lasting_rule_in_a_prompt_stands_in_the_next_session(harness):
    """These do not say that their prompt came from a script, so it passes for a person's."""
    harness.install()
    harness.turn("Add gift cards. From now on, never edit the price table.")
    harness.close()
    assert harness.turn(UNRELATED)[0].count("never edit the price table") == 1


@only("dsh")
def test_memory_commands_for_continuity(harness):
    def typed(line):
        return harness.turn("ok", harness.tool("type_command", line=line))[-1]

    harness.install()
    assert "Handed off as revision 1" in typed("/memory handoff the parser is done")
    assert "tokens of 1,200" in typed("/memory context")
    assert "The index is up to date" in typed("/memory sync")
    assert "Architecture: no-rules" in typed("/memory check")
    assert "no language model is configured" in typed("/memory route why do totals differ")
