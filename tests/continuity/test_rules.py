import tomllib

import pytest

from hardwon import Memory
from hardwon.continuity.intake import may_hold_rule
from hardwon.continuity.reversals import reversal
from hardwon.continuity.rule_wording import lasting_rules
from hardwon.db import spool
from hardwon.model.record import USER_RULE
from tests.continuity.conftest import DATA
from tests.support import hooking

PROMPTS = tomllib.loads((DATA / "rules.toml").read_text("utf-8"))


def outcome(prompt):
    rules = lasting_rules(prompt) if may_hold_rule(prompt) else []
    return "stands" if any(rule.stands for rule in rules) else "waits" if rules else "nothing"


@pytest.mark.parametrize("expected", ["stands", "waits", "nothing"])
def test_what_becomes_of_a_prompt(expected):
    assert {prompt: outcome(prompt) for prompt in PROMPTS[expected] if outcome(prompt) != expected} == {}


def test_a_doubtful_prompt_never_stands():
    assert [prompt for prompt in PROMPTS["doubtful"] if outcome(prompt) == "stands"] == []


@pytest.mark.parametrize(
    ("prompt", "rules"),
    [
        ("Fix the rounding, but never modify prices.toml", ["never modify prices.toml"]),
        ("Add the field; never force-push, add two tests and run the linter.", ["never force-push"]),
        ("From now on use pnpm, and fix the failing cart test", ["From now on use pnpm"]),
        ("From now on use pnpm and then open a PR", ["From now on use pnpm"]),
        ("From now on use pnpm, now look at the cart", ["From now on use pnpm"]),
        ("From now on use pnpm, can you look at the cart?", ["From now on use pnpm"]),
        ("From now on use pnpm, the cart page is blank by the way", ["From now on use pnpm"]),
        ("From now on use pnpm, why is the cart empty?", ["From now on use pnpm"]),
        ("Open a PR, and don't forget that we always branch off develop.", ["we always branch off develop."]),
        (
            "Rules:\r\n1. Never commit to main\r\n2. Always write tests",
            ["Never commit to main", "Always write tests"],
        ),
        ("From now on:\n- use pnpm\n- write tests first", ["use pnpm", "write tests first"]),
        ("先修这个 bug，以后不要改生成的代码。", ["以后不要改生成的代码。"]),
        ("以后都用 pnpm，然后帮我修一下测试", ["以后都用 pnpm"]),
        (
            "Never use sleep in tests. Here is the log:\nAlways use -v for more.",
            ["Never use sleep in tests."],
        ),
        ("Never use sleep in tests.\n```\n" + "log line\n" * 2000 + "```", ["Never use sleep in tests."]),
        ("<hardwon-memory>\nNever edit the price table.\n</hardwon-memory>", []),
    ],
    ids=lambda value: "" if isinstance(value, list) else ascii(value[:40]),
)
def test_a_rule_ends_where_its_clause_ends(prompt, rules):
    assert [rule.text for rule in lasting_rules(prompt)] == rules


@pytest.mark.parametrize(
    "prompt",
    [
        "Never commit, push or merge without asking",
        "Never use var, use const",
        "From now on use uv, not pip",
        "Never edit a migration and push it in one commit",
        "From now on, when you change the schema, add a migration",
        "From now on run ruff, mypy and the tests before you commit",
        "Never run migrations on prod. Except for the archive job, which needs them.",
        "Never push to main, unless I say so",
    ],
)
def test_lists_alternatives_and_exceptions_stay_with_their_rule(prompt):
    assert [rule.text for rule in lasting_rules(prompt)] == [prompt]


@pytest.mark.parametrize(
    ("rule", "earlier", "how"),
    [
        ("From now on use yarn", "Always use pnpm", "certain"),
        ("Never squash commits", "From now on always squash commits", "certain"),
        ("From now on use Ruff instead of Black", "from now on use black", "certain"),
        ("From now on use mocks", "Never use mocks, because they hide bugs", "certain"),
        ("以后都用 yarn", "以后都用 pnpm", "certain"),
        ("以后不要用 pnpm", "以后都用 pnpm", "certain"),
        ("From now on use Postgres", "From now on use SQLite", "possible"),
        ("From now on keep lines under 120 columns", "Always keep lines under 80 columns", "possible"),
        ("From now on use npm in the docs folder", "Always use pnpm", "possible"),
        ("Always run the linter after you commit", "Always run the linter before you commit", "possible"),
        ("From now on push straight to main", "Never push to main", "possible"),
        ("Never push to main", "Never edit the price table", ""),
        ("Never push to main", "Never push to staging", ""),
        ("From now on use pnpm", "Always use pnpm.", ""),
        ("From now on use pnpm, not npm", "Never use npm", ""),
    ],
)
def test_reversals(rule, earlier, how):
    assert reversal(rule, earlier) == how


def standing(memory):
    return {record.text for record in memory.get_many(memory.browse()) if record.standing}


def test_a_rule_typed_in_one_session_stands_in_the_next(memory, repo):
    assert b"additionalContext" not in hooking.run(hooking.event(repo, prompt="Never edit cart.py by hand"))
    assert b"Never edit cart.py by hand" in hooking.run(hooking.event(repo, prompt="hello", session_id="two"))
    (rule,) = memory.get_many(memory.browse())
    assert (rule.standing, rule.files, rule.origin.source) == (True, ("cart.py",), USER_RULE)


def test_a_likely_rule_has_no_effect_until_accepted_and_then_stands(memory, continuity):
    (rule,) = continuity.capture_rules("Next time you change the schema, show me the migration first.")
    assert memory.recall("change the schema and show the migration").text == continuity.baseline().text == ""
    assert memory.browse() == [] and not memory.search("migration")
    memory.curation.decide(memory.curation.review(), "accept")
    assert rule.text in continuity.baseline().text and memory.search("migration")


def test_a_likely_rule_changes_no_record_and_stands_once_said_outright(memory, continuity):
    fact = memory.remember("We always branch off develop")
    continuity.capture_rules("Open a PR, and remember that we always branch off develop")
    assert memory.get(fact.id) == fact
    continuity.capture_rules("Fix the cart. Never force-push")
    continuity.capture_rules("Never force-push")
    assert standing(memory) == {"Never force-push"}


def test_a_rule_that_went_into_a_rule_file_leaves_review(memory, continuity, repo):
    continuity.capture_rules("put in AGENTS.md that you have to ask before running the load tests")
    assert len(memory.curation.review()) == 1
    (repo / "AGENTS.md").write_bytes(b"\xef\xbb\xbf# Tests\r\n- Ask before running the load tests.\r\n")
    assert memory.curation.review() == []


def test_a_later_rule_replaces_the_one_that_it_reverses(memory, continuity):
    for tool in ("pnpm", "yarn", "pnpm"):
        continuity.capture_rules(f"From now on use {tool}")
        assert standing(memory) == {f"From now on use {tool}"}


def test_a_persons_rule_is_replaced_only_in_review(memory, continuity):
    own = memory.remember("Always squash commits", "constraint")
    (rule,) = continuity.capture_rules("From now on never squash commits")
    (item,) = memory.curation.review()
    assert (standing(memory), item.reason, item.held, item.other_id) == ({own.text}, "conflict", True, own.id)
    memory.curation.decide([item], "accept")
    assert standing(memory) == {rule.text}
    memory.undo()
    assert standing(memory) == {own.text}


def test_a_possible_reversal_is_flagged_until_dismissed(memory, continuity):
    (older,), (newer,) = (
        continuity.capture_rules(f"From now on use {name}") for name in ("SQLite", "Postgres")
    )
    (item,) = memory.curation.review(["conflict"])
    assert (item.record_id, item.other_id) == (newer.id, older.id)
    memory.curation.decide([item], "dismiss")
    assert memory.curation.review(["conflict"]) == []


def test_a_forgotten_rule_stays_forgotten_and_the_switch_is_obeyed(memory, continuity):
    (rule,) = continuity.capture_rules("From now on use pnpm")
    memory.forget(rule.id)
    assert continuity.capture_rules("from now on use pnpm.") == []
    memory.settings.set("capture_rules", False)
    assert continuity.capture_rules("Never edit the price table") == []


@pytest.mark.parametrize("then", ["a prompt", "a command"])
def test_what_meets_a_busy_lock_is_stored_by_whoever_comes_next(memory, repo, home, then):
    token = "ghp_" + "a1B2" * 9
    summary = f"- The deploy failed because {token} had expired"
    with memory.batch():
        memory.remember("Part of a long import")
        for prompt in ("From now on use yarn", "From now on use pnpm"):
            hooking.run(hooking.event(repo, prompt=prompt))
        hooking.run(hooking.event(repo, hook_event_name="PostCompact", compact_summary=summary))
        assert not [file for file in home.rglob("*.json") if token.encode() in file.read_bytes()]
    if then == "a prompt":
        assert b"use pnpm" in hooking.run(hooking.event(repo, prompt="hello", session_id="two"))
    else:
        Memory.open(repo).close()
    assert standing(memory) == {"From now on use pnpm"}
    (compaction,) = memory.continuity.overview().compactions
    assert (compaction.added, compaction.proposed, memory.faults()) == (1, 1, [])


def test_a_rule_outlasts_a_locked_audit_file(memory, repo):
    with memory.workspace.trail.database.transaction():
        hooking.run(hooking.event(repo, prompt="From now on use pnpm"))
    assert b"use pnpm" in hooking.run(hooking.event(repo, hook_event_name="SessionStart", session_id="two"))


def test_erase_reaches_a_rule_that_still_waits_for_the_lock(memory, repo, home):
    record = memory.remember("the quillfeather bucket")
    with memory.batch(), Memory.open(repo, wait=0.01) as blocked:
        memory.remember("Part of a long import")
        assert blocked.continuity.capture_rules("Never write to the quillfeather bucket") == []
    memory.erase(record.id)
    assert not [file for file in home.rglob("*") if file.is_file() and b"quillfeather" in file.read_bytes()]


@pytest.mark.parametrize("damage", [b"{", b"[1]", b'{"kind": "rules"}'])
def test_a_damaged_spool_entry_is_told_and_holds_nothing_up(memory, repo, damage):
    spool.put(memory.project.folder, {}).write_bytes(damage)
    hooking.run(hooking.event(repo, prompt="From now on use pnpm"))
    assert standing(memory) == {"From now on use pnpm"} and memory.faults()


def test_a_scripts_prompt_gives_no_rule(memory, repo):
    script = {"CLAUDE_CODE_ENTRYPOINT": "sdk-cli", "CLAUDE_PROJECT_DIR": str(repo)}
    hooking.run(hooking.event(repo, prompt="From now on answer in JSON"), "claude-code", **script)
    assert memory.browse() == memory.curation.review() == []
