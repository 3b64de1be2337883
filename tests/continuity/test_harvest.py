import pytest

from hardwon import Memory
from hardwon.continuity import baseline
from hardwon.continuity.summaries import statements
from hardwon.db import session_notes
from hardwon.model.record import EVERYTHING, Actor
from hardwon.text.lessons import lesson_strength
from tests.continuity.conftest import DATA
from tests.support import hooking

RESET = "The gateway sandbox resets every night at 02:00 UTC"
CAUSE = "The export failed because the bucket name had an underscore"


def sample(name):
    return (DATA / f"{name}.md").read_text("utf-8")


def kinds(name):
    return {statement.text: statement.kind for statement in statements(sample(name))}


def records(memory):
    return {record.text: record for record in memory.get_many(memory.browse(EVERYTHING))}


def compact(memory, *items, session="s"):
    return memory.continuity.harvest(
        "## Context\n" + "".join(f"- {item}\n" for item in items), session=session
    )


def test_dsh():
    assert kinds("dsh") == {
        "Add gift cards to checkout, redeemable in part": "task",
        'User said: "never edit the price table"': "constraint",
        "Money is held as integer cents in `Cart.total`": "fact",
        "Session cookies are host-only on the staging domain": "fact",
        "`cart.py`: sums the lines and applies one discount": "fact",
        "`TypeError: amount must be an int`: fixed by converting in the gateway adapter": "pitfall",
        "The webhook never fires in the sandbox unless port 8417 is registered": "pitfall",
        "Writing the refund test for partly used gift cards": "task",
        RESET: "fact",
        "Decided to keep gift card balances in their own table, to avoid locking orders": "decision",
        "User prefers small commits with no trailers": "preference",
        "Migrations must be reversible": "constraint",
        "Open question: do gift cards expire": "question",
    }


def test_claude_code():
    assert kinds("claude-code") == {
        "The user asked to fix the one-cent error in `Cart.total` without changing the public API.": "task",
        "Discounts are applied per line, before tax": "fact",
        "`cart.py`: Holds the only rounding logic in the shop": "fact",
        "test_total failed with 10.01 != 10.00: Fixed by rounding each line instead of the sum; "
        "User said round() on the sum only moves the error": "pitfall",
        "The flaky checkout test was caused by a shared temp folder.": "pitfall",
        "Add a regression test for three-way splits": "task",
    }


def test_codex():
    assert kinds("codex") == {
        "Moved the coupon lookup out of `cart.py` into its own module.": "fact",
        "优惠券校验已经改为在服务端完成": "fact",
        "Coupons are matched case-insensitively, after trimming.": "decision",
        "Do not add new runtime dependencies.": "constraint",
        "Run the full suite against the staging gateway.": "task",
        "Delete the old coupon cache": "task",
    }


@pytest.mark.parametrize("name", ["dsh", "claude-code", "codex"])
def test_seen_again_adds_nothing_whatever_the_line_ends(continuity, name):
    first = continuity.harvest(sample(name), session="s")
    again = continuity.harvest("\ufeff" + sample(name).replace("\n", "\r\n"), session="s")
    assert (again.added, again.reinforced, again.reason) == (0, first.added, "no-new-knowledge")
    assert (again.records, len(continuity.notes("s"))) == (first.records, first.added)


def test_one_compaction_reported_twice_counts_once(continuity):
    for _ in range(2):
        continuity.harvest(sample("dsh"), "dsh", "s", "c1")
    assert len(continuity.overview().compactions) == 1


@pytest.mark.parametrize(
    ("text", "kind", "lesson"),
    [
        (CAUSE, "pitfall", True),
        ("Root cause: the clock is read before the lock is taken", "fact", True),
        ("Chose polling over webhooks, because the firewall drops inbound calls", "decision", True),
        ('User told me "don\'t amend pushed commits"', "constraint", True),
        ("测试失败，因为沙箱每晚重置", "pitfall", True),
        ('User said "ok ship it" and I pushed the branch.', "task", False),
        ("`.toFixed()` for number formatting", "fact", False),
        ('Reviewed PR #12 ("Do not cache prices, because they fail") and merged it', "fact", False),
        ("Fix the 3 failing tests, because CI is red", "task", False),
        ("The tests are still failing because of the fixture", "pitfall", False),
        ("Build failed because of an unused variable", "pitfall", False),
        ("Found the root cause", "fact", False),
        ("Decided to use Redis", "decision", False),
        ("User said the job always hangs", "fact", False),
    ],
)
def test_a_lesson_is_a_cause_a_reasoned_decision_or_an_instruction(text, kind, lesson):
    assert bool(lesson_strength(text, kind)) == lesson


def test_nothing_has_an_effect_elsewhere_until_it_is_accepted(memory):
    memory.continuity.harvest(sample("dsh"), "dsh", "dsh/1", "c1")
    assert memory.browse() == [] and memory.continuity.baseline().text == ""
    assert not memory.search("gift card balances")
    prompt = "why do gift card balances have their own table?"
    assert memory.recall(prompt, session="dsh/2").text == ""
    items = {item.title: item for item in memory.curation.review()}
    decision = items.pop("Decided to keep gift card balances in their own table, to avoid locking orders")
    assert decision.held and set(items) == {
        "User prefers small commits with no trailers",
        'User said: "never edit the price table"',
    }
    assert memory.get(decision.record_id).origin.source == "dsh compaction c1, under Critical Context"
    memory.curation.decide([decision], "accept")
    assert memory.recall(prompt, session="dsh/2").injected == (decision.record_id,)


def test_at_most_five_wait_and_they_stay_out_of_the_index(memory):
    causes = [f"Job {name} failed because its queue was full" for name in "abcdefgh"]
    for _ in range(2):
        compact(memory, *causes)
    assert len(memory.curation.review()) == 5
    assert not memory.workspace.local.words.frequencies(["queue"])


def test_an_agent_that_writes_a_waiting_note_makes_it_a_record(memory):
    compact(memory, CAUSE)
    assert memory.acting_as(Actor("agent", "s")).remember(CAUSE, "pitfall").live


def test_a_dropped_detail_comes_back_once_to_its_own_session(memory):
    def told(prompt, session="s"):
        return memory.recall(prompt, session=session).text

    asked = "when does the gateway sandbox reset?"
    compact(memory, RESET, "Coupons are matched without regard to case", "退款接口的超时时间是三十秒")
    assert told(asked) == ""  # The summary holds it.
    compact(memory, "Coupons are matched without regard to their case")
    assert told(asked, "other") == told("rename the gateway class in the billing adapter") == ""
    assert told("how are coupons matched?") == ""
    assert RESET in told(asked) and told(asked) == ""
    assert "三十秒" in told("退款接口的超时是多少？")


def test_the_hook_gives_a_dropped_detail_back(memory, repo):
    for summary in (f"- {RESET}", "- The refund test is being written now"):
        hooking.run(hooking.event(repo, hook_event_name="PostCompact", compact_summary=summary))
    assert RESET.encode() in hooking.run(hooking.event(repo, prompt="when does the sandbox reset?"))
    assert hooking.run(hooking.event(repo, prompt="when does the sandbox reset?", session_id="other")) == b""


@pytest.mark.parametrize("remove", [Memory.forget, Memory.erase])
def test_what_was_removed_reaches_not_even_its_own_session(memory, remove):
    compact(memory, CAUSE)
    compact(memory, RESET)
    remove(memory, records(memory)[CAUSE].id)
    assert memory.recall("what was wrong with the export bucket name?", session="s").text == ""
    assert compact(memory, CAUSE + ".", session="other").skipped == 1
    assert memory.curation.review() == []


def test_erase_reaches_a_note_that_quotes_the_record(memory, home):
    record = memory.remember("The vault opens with quillfeather")
    compact(memory, f"{record.text}, says the runbook", RESET)
    memory.erase(record.id)
    assert [note.text for note in memory.continuity.notes("s")] == ["[erased], says the runbook", RESET]
    assert not [file for file in home.rglob("*") if file.is_file() and b"quillfeather" in file.read_bytes()]


def test_a_harvested_rule_stands_only_once_confirmed(memory):
    compact(memory, 'User said: "never edit the price table"')
    (item,) = memory.curation.review()
    memory.curation.decide([item], "confirm")
    assert memory.recall("write a haiku about autumn").injected == (item.record_id,)


def test_our_own_injections_are_not_notes(memory):
    rule = memory.remember("Never edit the price table", "constraint")
    memory.continuity.update(
        next=["Redeem gift cards at the checkout"], blockers=["The sandbox has no account"]
    )
    told = baseline.send(memory.workspace, "s").text
    retold = f"- Memory record {rule.id} forbids touching prices\n- Redeem gift cards at the checkout."
    memory.continuity.harvest(f"## Critical Context\n{told}\n{retold}", session="s")
    assert (memory.continuity.notes("s"), list(records(memory))) == ([], [rule.text])


def test_every_compaction_is_logged_with_its_reason(memory):
    memory.continuity.harvest(" ")
    memory.continuity.harvest("## Next Step\n- (none)\n\nLet me think about what comes next.")
    memory.settings.set("harvest", False)
    memory.continuity.harvest(sample("dsh"))
    assert [compaction.reason for compaction in memory.continuity.overview().compactions] == [
        "extraction-disabled",
        "no-extractable-statements",
        "empty-summary",
    ]


def test_a_long_summary_keeps_its_weightiest_notes_and_counts_the_rest(memory):
    chores = "".join(f"- Rename helper number {n} today\n" for n in range(220))
    outcome = memory.continuity.harvest(
        f"## Pending Jobs\n{chores}## Critical Context\n- {RESET}", session="s"
    )
    assert (outcome.added, outcome.skipped) == (200, 21)
    assert RESET in [note.text for note in memory.continuity.notes("s")]


def test_secrets_reach_no_file(memory, home):
    token = "ghp_" + "a1B2" * 9
    assert memory.continuity.harvest(f"## Keys {token}\n- The deploy job logs in with {token}").added == 1
    assert not [file for file in home.rglob("*") if file.is_file() and token.encode() in file.read_bytes()]


def test_notes_that_were_records_leave_unless_someone_touched_them(memory):
    harvester = memory.acting_as(Actor("harvest", "s"))
    texts = [
        RESET,
        *(f"{CAUSE} in region {n}" for n in range(7)),
        "Confirmed by a person",
        "Edited by an agent",
    ]
    plain, *causes, confirmed, edited, accepted = (
        harvester.remember(t).id for t in (*texts, "Seen in Review")
    )
    memory.acting_as(Actor("harvest", "second")).remember(RESET)
    memory.correct(confirmed, "confirmed", "It is so")
    memory.acting_as(Actor("agent", "a")).edit(edited, weight=4)
    store = memory.workspace.local
    notes, waiting, gone = session_notes.from_records(store.records, store.history, {accepted})
    assert (waiting, gone) == (set(causes[:5]), {plain, *causes[5:]})
    assert {note["key"] for note in notes if note["text"] == RESET} == {"s", "second"}
    assert {note["text"] for note in notes} == set(texts[:8])


@pytest.mark.parametrize(
    "above",
    [
        "## Dead ends\n",
        "## Dead ends\n### Decisions\n",
        "## Context\n**Dead ends**\n",
        "We gave up on these dead ends:\n",
    ],
)
def test_a_statement_keeps_a_title_that_is_not_of_the_usual_outline(above):
    first, second = statements(
        f"{above}- Keep the carts in `memcached`\n## Next steps\n- Ship the cart on Monday"
    )
    assert "dead ends" in first.text.lower() and second.text == "Ship the cart on Monday"
