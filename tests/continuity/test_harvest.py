import pytest

from hardwon import Memory
from hardwon.continuity import baseline
from hardwon.continuity.harvest import harvest
from hardwon.model.record import EVERYTHING
from tests.continuity.conftest import DATA

RESET = "The gateway sandbox resets every night at 02:00 UTC"


def sample(name):
    return (DATA / f"{name}.md").read_text("utf-8")


def notes(memory):
    return {record.text: record for record in memory.get_many(memory.browse(EVERYTHING))}


def kinds(memory):
    return {text: record.kind for text, record in notes(memory).items()}


def test_dsh(memory):
    memory.continuity.harvest(sample("dsh"), "dsh", "dsh/1", "c1")
    assert kinds(memory) == {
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
    origin = notes(memory)[RESET].origin
    assert origin[:2] == ("harvest", "dsh/1") and origin.source == "dsh compaction c1, under Critical Context"
    assert [record.files for record in notes(memory).values() if record.files] == [("cart.py",)]


def test_claude_code(memory):
    memory.continuity.harvest(sample("claude-code"))
    assert kinds(memory) == {
        "The user asked to fix the one-cent error in `Cart.total` without changing the public API.": "task",
        "Discounts are applied per line, before tax": "fact",
        "`cart.py`: Holds the only rounding logic in the shop": "fact",
        "test_total failed with 10.01 != 10.00: Fixed by rounding each line instead of the sum; "
        "User said round() on the sum only moves the error": "pitfall",
        "The flaky checkout test was caused by a shared temp folder.": "pitfall",
        "Add a regression test for three-way splits": "task",
    }


def test_codex(memory):
    memory.continuity.harvest(sample("codex"))
    assert kinds(memory) == {
        "Moved the coupon lookup out of `cart.py` into its own module.": "fact",
        "优惠券校验已经改为在服务端完成": "fact",
        "Coupons are matched case-insensitively, after trimming.": "decision",
        "Do not add new runtime dependencies.": "constraint",
        "Run the full suite against the staging gateway.": "task",
        "Delete the old coupon cache": "task",
    }


@pytest.mark.parametrize("name", ["dsh", "claude-code", "codex"])
def test_seen_again_reinforces_whatever_the_line_ends(continuity, memory, name):
    first = continuity.harvest(sample(name))
    again = continuity.harvest("\ufeff" + sample(name).replace("\n", "\r\n"))
    assert (again.added, again.reinforced, again.reason) == (0, first.added, "no-new-knowledge")
    assert {record.seen for record in notes(memory).values()} == {2}


def test_one_compaction_reported_twice_counts_once(continuity):
    for _ in range(2):
        continuity.harvest(sample("dsh"), "dsh", "s", "c1")
    assert len(continuity.overview().compactions) == 1


@pytest.mark.parametrize("remove", [Memory.forget, Memory.erase])
def test_forgotten_stays_forgotten_under_any_kind(memory, remove):
    memory.continuity.harvest(f"## Critical Context\n- {RESET}")
    remove(memory, notes(memory)[RESET].id)
    assert memory.continuity.harvest(f"## Errors and Fixes\n- {RESET.lower()}.").skipped == 1
    assert memory.browse() == []


def test_notes_are_recalled_by_relevance_and_stand_only_once_confirmed(memory):
    memory.continuity.harvest(sample("dsh"))
    assert RESET in memory.recall("when does the gateway sandbox reset?").text
    assert memory.recall("write a haiku about autumn").text == ""
    rule = notes(memory)["Migrations must be reversible"]
    memory.correct(rule.id, "confirmed", "It is so")
    assert memory.recall("write a haiku about autumn").injected == (rule.id,)


def test_our_own_injections_are_not_notes(memory):
    rule = memory.remember("Never edit the price table", "constraint")
    memory.continuity.update(
        next=["Redeem gift cards at the checkout"], blockers=["The sandbox has no account"]
    )
    told = baseline.send(memory.workspace, "s").text
    retold = f"- Memory record {rule.id} forbids touching prices\n- Redeem gift cards at the checkout."
    outcome = memory.continuity.harvest(f"## Critical Context\n{told}\n{retold}", session="s")
    assert (outcome.added, list(notes(memory))) == (0, [rule.text])


def test_every_compaction_is_logged_with_its_reason(memory, repo):
    memory.continuity.harvest(" ")
    memory.continuity.harvest("## Next Step\n- (none)\n\nLet me think about what comes next.")
    with memory.batch(), Memory.open(repo, wait=0.01) as blocked:
        harvest(blocked.workspace, "dsh", sample("dsh"))
    memory.settings.set("harvest", False)
    memory.continuity.harvest(sample("dsh"))
    assert [compaction.reason for compaction in memory.continuity.overview().compactions] == [
        "extraction-disabled",
        "store-write-failed",
        "no-extractable-statements",
        "empty-summary",
    ]


def test_a_long_summary_keeps_its_weightiest_notes_and_counts_the_rest(memory):
    chores = "".join(f"- Rename helper number {n} today\n" for n in range(100))
    outcome = memory.continuity.harvest(f"## Pending Jobs\n{chores}## Critical Context\n- {RESET}")
    assert (outcome.added, outcome.skipped) == (80, 21)
    assert RESET in notes(memory)


def test_secrets_reach_no_file(memory, home):
    token = "ghp_" + "a1B2" * 9
    assert memory.continuity.harvest(f"## Keys {token}\n- The deploy job logs in with {token}").added == 1
    assert not [file for file in home.rglob("*") if file.is_file() and token.encode() in file.read_bytes()]
