import json
import random
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from hardwon import HardwonError, Memory
from hardwon.agents import tools
from hardwon.db import registry, states
from hardwon.model.record import Actor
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


def stored_bytes(memory):
    tables = (registry.STATES, registry.STATE_REVISIONS, registry.STATE_COPIES, "actions")
    return sum(len(json.dumps(row)) for name in tables for row in memory.workspace.local.table(name))


def test_the_store_grows_with_what_is_written(memory, continuity):
    continuity.update(progress="A long account of the work. " * 200)
    sizes = []
    for number in range(240):
        continuity.update(
            decisions=[f"Round {number} up"], progress={"verifiedBy": ("test", "none")[number % 2]}
        )
        if number % 80 == 79:
            sizes.append(stored_bytes(memory))
    assert sizes[2] - sizes[1] < 1.3 * (sizes[1] - sizes[0]) < 80 * 2000


def test_every_revision_reads_back_as_it_was_written(memory, continuity):
    chance, written = random.Random(4), {}
    words = [f"entry {number} " + "of some length " * 9 for number in range(12)]
    changes = (
        lambda: continuity.update(decisions=chance.sample(words, 3), touched=[chance.choice(words)]),
        lambda: continuity.update(next=chance.sample(words, chance.randrange(5)), replace=True),
        lambda: continuity.update(remove=[{"field": "decisions", "match": chance.choice(words)}]),
        lambda: continuity.update(task=chance.choice([None, {"phase": "late"}, {"phase": None}, "Cart"])),
        lambda: continuity.hand_off(
            chance.choice(words), task=chance.choice("AB"), next=[chance.choice(words)]
        ),
        lambda: continuity.restore(chance.choice(list(written))),
        lambda: (continuity.hand_off("Undone"), memory.undo())[0],
    )
    written[1] = continuity.update(invariants=words)
    for _ in range(120):
        state = chance.choice(changes)()
        written[state.revision] = state
    assert {state.revision: state for state in continuity.history()} == written
    assert any("edits" in row for row in memory.workspace.local.table(registry.STATE_REVISIONS))


@pytest.mark.parametrize("lost", ["a revision", "the latest", "the copy", "the pointer"])
def test_one_lost_row_leaves_the_current_state(memory, continuity, lost):
    continuity.update(progress="A long account of the work. " * 200)
    for number in range(4):
        latest = continuity.update(next=[f"Step {number}"])
    store = memory.workspace.local
    table, row = {
        "a revision": (registry.STATE_REVISIONS, 2),
        "the latest": (registry.STATE_REVISIONS, 5),
        "the copy": (registry.STATE_COPIES, 1),
        "the pointer": (registry.STATES, 1),
    }[lost]
    with store.transaction():
        store.table(table).remove(doc_ids=[row])
        states.mend(store)
    assert continuity.state() == latest
    assert [continuity.update(next=["More"]), latest] == continuity.history(limit=2)


def test_a_write_waits_for_a_busy_lock(repo, memory):
    with Memory.open(repo) as other, ThreadPoolExecutor(1) as pool:
        with memory.batch():
            memory.remember("Part of an import")
            waiting = pool.submit(other.continuity.hand_off, "Kept")
            time.sleep(0.6)
        assert waiting.result().progress.summary == memory.continuity.state().progress.summary == "Kept"


def test_a_hand_offs_next_replaces_the_steps_only_when_given(continuity):
    continuity.hand_off("Fix written", next=["Add a note", "Merge"], blockers=["CI"])
    assert texts(continuity.hand_off("Waiting", next=None, blockers=[]).next) == ["Add a note", "Merge"]
    assert texts(continuity.hand_off("Noted", next=["Tag", "Merge"]).next) == ["Tag", "Merge"]
    state = continuity.hand_off(next=[])
    assert (state.next, texts(state.blockers), state.other_tasks) == ((), ["CI"], ())


@pytest.fixture
def session(memory):
    """Begins an agent's session, which opens with the baseline."""
    memory.remember("Never edit the price table", "constraint")

    def begin(name):
        continuity = memory.acting_as(Actor("agent", name)).continuity
        continuity.bootstrap()
        return continuity

    return begin


def plans(state):
    return {
        (each.task.title, each.progress.summary): texts(each.next) for each in (state, *state.other_tasks)
    }


def test_parallel_sessions_each_keep_their_own_task(session):
    one, two = session("one"), session("two")
    one.update(task="Refunds", next=["Write the table"], decisions=["Cents"])
    two.update(task="Search", next=["Pick a stemmer"], decisions=["No fuzziness"])
    one.update(next=["Mail the buyer"])
    two.hand_off("Stemmer picked", next=["Index titles"])
    state = one.hand_off("Table written", remove=[{"field": "next", "match": "table"}])
    assert plans(state) == {
        ("Refunds", "Table written"): ["Mail the buyer"],
        ("Search", "Stemmer picked"): ["Index titles"],
    }
    assert texts(state.decisions) == ["Cents", "No fuzziness"] and state.other_tasks[0].parallel

    resumed = session("three").hand_off("Indexed", task="search", next=[])
    assert plans(resumed) == {("search", "Indexed"): [], ("Refunds", "Table written"): ["Mail the buyer"]}
    session("four").update(task="Refunds")
    assert plans(session("five").hand_off("Mailed", next=[])) == {("Refunds", "Mailed"): []}


@pytest.mark.parametrize("task", [None, "Refunds"])
def test_a_hand_off_replaces_no_step_that_its_session_never_saw(session, task):
    one, two = session("one"), session("two")
    one.hand_off("API done", task=task, next=["Document it"])
    two.hand_off("Form done", task=task, next=["Style it"])
    state = two.hand_off("Form styled", next=[])
    assert plans(state) == {(task or "", "API done"): ["Document it"], (task or "", "Form styled"): []}
    assert plans(session("three").hand_off("All done", next=[])) == {(task or "", "All done"): []}


def test_sessions_in_turn_replace_each_others_steps(session):
    session("one").hand_off("API done", task="Refunds", next=["Document it"])
    assert plans(session("two").hand_off("Documented", next=["Tag"])) == {("Refunds", "Documented"): ["Tag"]}
    (other,) = session("three").hand_off("Tagged", task="Release refunds", next=[]).other_tasks
    assert not other.parallel


def test_a_served_session_has_seen_only_what_it_read(memory):
    def served(name, tool, **arguments):
        return tools.call(memory.acting_as(Actor("agent", name)), tool, arguments)

    served("one", "state_handoff", done="API done", next=["Document it"])
    assert served("two", "state_handoff", done="Form done", next=["Style it"])["otherTasks"] == [
        "API done (not verified)"
    ]
    assert served("three", "state_get")["otherTasks"][0]["next"] == [{"step": "Document it"}]
    served("three", "state_handoff", done="Styled", next=[])
    assert plans(memory.continuity.state()) == {("", "Styled"): [], ("", "API done"): ["Document it"]}


def test_a_persons_step_outlives_a_session_that_began_before_it(session, continuity):
    agent = session("one")
    agent.update(task="Refunds", next=["Write the table"])
    continuity.update(next=["Ask legal"])
    assert "Ask legal" in agent.hand_off("Table written", next=[]).other_tasks[0].describe()
    assert not continuity.update(remove=[{"field": "otherTasks", "match": "legal"}]).other_tasks


def test_sessions_that_take_turns_store_no_task_twice(session, memory):
    sessions = {name: session(name) for name in ("Refunds", "Search")}
    sizes, written = [], []
    for number in range(90):
        for name, continuity in sessions.items():
            written.append(continuity.update(task=name, next=[f"Step {number} " + "in detail " * 20]))
        if number % 30 == 29:
            sizes.append(stored_bytes(memory))
    assert sizes[2] - sizes[1] < 1.4 * (sizes[1] - sizes[0])
    assert memory.continuity.history()[::-1] == written


def test_other_tasks_are_exported(session, memory, repo, tmp_path):
    for name in ("Refunds", "Search"):
        state = session(name).hand_off("Begun", task=name, next=[{"step": "Go on", "why": name}])
    with Memory.open(repo, home=tmp_path / "other") as other:
        for document in json.loads(json.dumps(state_writing.exported(memory.workspace))):
            state_writing.adopt(other.writer, document)
        assert other.continuity.state().other_tasks == state.other_tasks != ()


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


def test_an_option_before_the_subcommand_is_refused(shop, memory):
    done = hardwon(shop, "state", "--branch", "other", "update", "--task", "Theirs")
    assert done.returncode == 2 and "--branch" in done.stderr and memory.continuity.history() == []


def test_an_earlier_revision_is_restored_by_command(repo):
    for task in ("Gift cards", "Refunds"):
        hardwon_json(repo, "state", "update", "--task", task)
    assert "Name a revision" in hardwon(repo, "state", "restore").stderr
    assert "no revision 9" in hardwon(repo, "state", "restore", 9).stderr
    assert hardwon_json(repo, "state", "restore", 1)["rev"] == 3
    assert "Gift cards" in hardwon(repo, "state").stdout
