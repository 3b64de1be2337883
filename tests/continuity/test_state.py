import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from hardwon import HardwonError, Memory
from hardwon.agents.tools.continuity import TOOLS
from hardwon.model.state import Item
from hardwon.records import state as state_writing
from tests.support.commands import hardwon, hardwon_json

TOKEN = "ghp_" + "a1B2" * 9


def texts(items):
    return [item.text for item in items]


def call(repo, tool, **arguments):
    done = hardwon(repo, "call", tool, stdin=json.dumps(arguments))
    return json.loads(done.stdout) if done.returncode == 0 else done.stdout + done.stderr


def test_task_and_progress_merge_by_key_and_null_clears(continuity):
    continuity.update(task={"title": "Gift cards", "phase": "schema"}, progress="Half done")
    state = continuity.update(task={"phase": None, "status": "blocked"})
    assert state.task.describe() == "Gift cards (blocked)"
    assert continuity.update(task=None).task.title == ""
    assert continuity.state().progress.summary == "Half done"


def test_lists_take_plain_strings_and_gain_only_what_is_new(continuity, repo):
    continuity.update(next=["Redeem", {"step": "Refund"}], touched=[str(repo / "cart.py"), "src\\pay.py"])
    state = continuity.update(next=[{"step": "redeem.", "why": "pilot"}, "Ship"], openQuestions="Expiry?")
    assert state.next == (Item("Redeem", "pilot"), Item("Refund"), Item("Ship"))
    assert texts(state.touched) == ["cart.py", "src/pay.py"]
    assert texts(continuity.update(remove=[{"field": "next", "match": "REF"}]).next) == ["Redeem", "Ship"]


def test_no_change_makes_no_revision(continuity):
    first = continuity.update(next=["Redeem"])
    assert continuity.update(next=["Redeem"]) == first
    assert len(continuity.history()) == 1


@pytest.mark.parametrize(
    ("patch", "cause"),
    [
        ({}, "Nothing to change"),
        ({"nxt": ["a"]}, "'nxt' is not part"),
        ({"task": {"name": "a"}}, "'name' is not part of task"),
        ({"next": [{"why": "a"}]}, "has no step"),
        ({"next": [3]}, "Expected an object"),
        ({"remove": [{"field": "next", "match": " "}]}, "remove takes a match"),
        ({"progress": {"verifiedBy": "vibes"}}, "one of test, manual, none"),
        ({"task": "x" * 20_001}, "limit is 20,000"),
        ({"decisions": [f"{n} " + "x" * 19_000 for n in range(15)]}, "256 KB"),
    ],
)
def test_a_bad_patch_is_refused_whole(continuity, patch, cause):
    with pytest.raises(HardwonError, match=cause):
        continuity.update(**patch)
    assert continuity.history() == []


def test_a_stale_revision_writes_nothing_and_names_both(continuity):
    continuity.update(0, task="One")
    continuity.update(1, task="Two")
    for write in (lambda: continuity.update(1, task="Three"), lambda: continuity.hand_off("x", base_rev=1)):
        with pytest.raises(HardwonError, match="at revision 2, not 1"):
            write()
    assert continuity.state().task.title == "Two"


def test_writers_at_once_lose_nothing(repo, continuity):
    def add(number):
        with Memory.open(repo) as memory:
            memory.continuity.update(next=[f"Step {number}"])

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add, range(12)))
    assert len(continuity.state().next) == continuity.state().revision == 12


def test_every_hand_off_is_kept(continuity):
    continuity.hand_off("Schema done", verified_by="test", task="Gift cards")
    latest = continuity.hand_off("Lookup done", task=None, next=["Redeem"])
    assert [(s.source, s.progress.describe()) for s in continuity.history()] == [
        ("handoff", "Lookup done (not verified)"),
        ("handoff", "Schema done (verified by a test)"),
    ]
    assert (latest.task.title, latest.progress.last_verified_at) == ("Gift cards", "")
    with pytest.raises(HardwonError, match="something to hand off"):
        continuity.hand_off(" ")


def test_undo_keeps_the_history_and_never_reuses_a_number(memory, continuity):
    continuity.update(task="One")
    continuity.update(task={"title": "Two", "phase": "late"}, blockers=["CI"])
    memory.undo()
    assert continuity.state().task.title == "One"
    assert continuity.update(task="Three").revision == 3
    assert texts(continuity.restore(2).blockers) == ["CI"]
    assert not continuity.restore(1).differences(continuity.state(revision=1))


def test_worktrees_on_different_branches_keep_their_own_state(repo, git, tmp_path, continuity):
    continuity.update(task="On main")
    git(repo, "worktree", "add", "-b", "refunds", tmp_path / "a")
    git(repo, "worktree", "add", "--detach", tmp_path / "b")
    git(repo, "worktree", "add", "--detach", tmp_path / "c")
    for name in "abc":
        with Memory.open(tmp_path / name) as other:
            assert other.continuity.update(0, task=f"In {name}").revision == 1
    assert {state.task.title for state in continuity.branches()} == {"On main", "In a", "In b", "In c"}
    assert continuity.state("refunds").task.title == "In a"


def test_it_says_when_git_has_moved_on(repo, git, continuity):
    def staleness():
        return continuity.freshness(continuity.state()).status

    assert staleness() == "unknown"
    (repo / "cart.py").write_text("changed")
    assert continuity.hand_off(task="Gift cards").git.dirty
    assert staleness() == "fresh"
    git(repo, "commit", "-am", "More")
    assert staleness() == "advanced"
    git(repo, "switch", "-c", "feature")
    assert (staleness(), continuity.state().empty) == ("branch-changed", True)
    assert continuity.restore(branch="main").task.title == "Gift cards"
    assert staleness() == "fresh"


def test_the_state_stays_through_a_rebase(repo, git, continuity):
    git(repo, "commit", "--allow-empty", "-m", "More")
    continuity.update(task="Gift cards")
    git(repo, "-c", "sequence.editor=echo break >", "rebase", "-i", "HEAD~")
    assert continuity.git().branch == ""
    assert continuity.state().task.title == "Gift cards"


def test_state_from_before_git_init_goes_to_the_first_branch(shop, git):
    with Memory.open(shop) as memory:
        memory.continuity.update(task="Gift cards")
        git(shop, "init")
        assert memory.continuity.update(1, next=["Redeem"]).task.title == "Gift cards"
        assert [state.branch for state in memory.continuity.branches()] == ["main"]


def test_secrets_reach_no_file(memory, continuity, home):
    continuity.hand_off(f"Pushed with {TOKEN}", next=[{"step": "Rotate", "why": TOKEN}], task=TOKEN)
    assert not [file for file in home.rglob("*") if file.is_file() and TOKEN.encode() in file.read_bytes()]


def test_an_export_restores_once_and_never_over_newer_state(memory, continuity, repo, tmp_path):
    continuity.hand_off("Schema done", decisions=[{"text": "Cents", "id": "D1", "ref": "adr/1"}])
    continuity.update(next=["写退款测试"])
    backup = json.loads(json.dumps(state_writing.exported(memory.workspace)))
    with Memory.open(repo, home=tmp_path / "other") as other:
        assert all(state_writing.adopt(other.writer, document) for document in backup)
        assert not other.continuity.state().differences(continuity.state())
        assert other.continuity.history()[-1].source == "handoff"
        other.continuity.update(task="Newer")
        assert not any(state_writing.adopt(other.writer, document) for document in backup)
        older = {"task": {"title": "Older", "remarks": "unknown"}, "updatedAt": "2020-01-01T00:00:00Z"}
        assert state_writing.adopt(other.writer, older)
        assert other.continuity.state().task.title == "Newer"


def test_the_tools(repo):
    written = call(repo, "state_update", baseRev=0, task={"title": "Gift cards"}, next=["Redeem"])
    assert written == {"rev": 1, "branch": "main", "changed": ["task", "next"]}
    assert "revision 1, not 0" in call(repo, "state_handoff", baseRev=0, done="Schema")
    assert (
        call(repo, "state_handoff", done="Schema", verifiedBy="test", blockers=[{"text": "CI"}])["rev"] == 2
    )
    state = call(repo, "state_get")
    assert (state["next"], state["staleness"]) == ([{"step": "Redeem"}], "fresh")
    assert "Schema (verified by a test)" in call(repo, "memory_bootstrap")["text"]
    assert len(json.dumps([tool.definition() for tool in TOOLS], separators=(",", ":"))) < 3000


def test_the_commands(repo):
    hardwon_json(
        repo, "state", "update", "--task", "Gift \x1b[2J[b]cards", "--next", "Redeem", "--next", "Ship"
    )
    assert hardwon(repo, "handoff", "Redeeming", "works", "--remove", "next=redeem").returncode == 0
    shown = hardwon(repo, "state").stdout
    assert "[b]cards" in shown and "\x1b" not in shown and "- Redeem" not in shown
    assert [state["rev"] for state in hardwon_json(repo, "state", "history", "--handoffs")] == [2]
    assert hardwon_json(repo, "status")["state"]["progress"]["summary"] == "Redeeming works"
    stale = hardwon(repo, "handoff", "x", "--base-rev", "1")
    assert stale.returncode and "revision 2, not 1" in stale.stderr
