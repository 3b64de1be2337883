"""Writing records, and the rules of their life cycle."""

import pickle

import pytest
from tinydb import Query

from hardwon import HardwonError, Memory
from hardwon.errors import Conflict
from hardwon.model.record import EVERYTHING, Actor, Attempt, Filter

AGENT = Actor("agent", "test/1")


@pytest.fixture
def finding(memory):
    return memory.record(
        problem="Checkout test hangs after a killed run",
        conclusion="inferred",
        symptoms=["cart.lock names a dead process"],
        attempts=[{"action": "raise the timeout", "outcome": "failed", "why": "it only hangs longer"}],
        related_files=["cart\\lock.py"],
        tags=["locking"],
    )


def test_a_finding_reads_back_in_another_handle(finding, shop):
    with Memory.open(shop) as other:
        assert other.get(finding.id.upper()) == finding
        assert other.query(Query().tags.any(["locking"])) == [finding]
    assert finding.attempts == (Attempt("raise the timeout", "failed", "it only hangs longer"),)
    assert {pickle.loads(pickle.dumps(finding))} == {finding}
    assert finding.files == ("cart/lock.py",)


def test_an_absolute_path_is_cited_from_the_worktree(memory, shop):
    assert memory.remember("About the cart", files=[shop / "cart" / "x.py", "./cart/x.py"]).files == (
        "cart/x.py",
    )


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"problem": " "}, "problem"),
        ({"conclusion": "maybe"}, "conclusion"),
        ({"conclusion": "verified"}, "verification"),
        ({"symptoms": 7}, "symptoms"),
        ({"symptoms": [7]}, "symptoms"),
        ({"attempts": [{"outcome": "failed"}]}, "action"),
        ({"attempts": [{"action": "x", "outcome": "meh"}]}, "outcome"),
        ({"colour": "red"}, "colour"),
        ({"root_cause": "x" * 20_001}, "20,000"),
        ({"symptoms": [f"{n}" + "x" * 19_000 for n in range(15)]}, "256 KB"),
        ({"symptoms": [f"{n}" + "锁" * 19_000 for n in range(5)]}, "256 KB"),
        ({"supersedes": ["nosuchid00"]}, "nosuchid00"),
    ],
)
def test_bad_input_is_refused_by_name(memory, fields, named):
    with pytest.raises(HardwonError, match=named):
        memory.record(**({"problem": "It breaks", "conclusion": "fact"} | fields))
    assert memory.browse(EVERYTHING) == []


def test_odd_text_is_stored_whole(memory):
    text = "list[int] [/docs] \x1b[31m \x00 锁 🔒\nsecond line" + "x" * 19_000
    assert memory.get(memory.remember(text).id).text == text
    assert memory.remember("half \ud83d pair").text == "half \ufffd pair"


def test_a_stale_edit_is_a_conflict(memory, finding):
    memory.edit(finding.id, expect_revision=1, tags=["first"])
    with pytest.raises(Conflict, match="revision 2"):
        memory.edit(finding.id, expect_revision=1, tags=["second"])
    assert [past.tags for past in memory.history(finding.id)] == [("locking",), ("first",)]


def test_an_edit_reaches_the_index(memory, finding):
    memory.edit(finding.id, problem="Coupon totals drift")
    assert [hit.id for hit in memory.search("coupon")] == [finding.id]
    assert memory.search("killed") == []


def test_the_same_text_reinforces_whatever_its_kind(memory):
    first = memory.remember("Prices are whole cents.", tags=["money"])
    again = memory.remember(
        "  prices are  WHOLE cents", kind="decision", tags=["Money", "prices"], files=["p.py"]
    )
    assert (again.id, again.seen, again.tags, again.files) == (first.id, 2, ("money", "prices"), ("p.py",))
    assert memory.remember("Prices are whole cents.", scope="global").id != first.id


def test_the_same_title_overwrites_nothing(memory, finding):
    other = memory.acting_as(AGENT).record(
        problem=finding.problem, conclusion="fact", root_cause="Something else"
    )
    assert other.id != finding.id
    assert memory.get(finding.id) == finding


def test_forgotten_text_does_not_come_back(memory):
    note = memory.remember("Deploy on Fridays")
    memory.forget(note.id)
    with pytest.raises(HardwonError, match=f"{note.id}.*forgotten"):
        memory.acting_as(AGENT).remember("deploy on fridays", kind="decision")
    with pytest.raises(HardwonError, match="already forgotten"):
        memory.forget(note.id)
    assert memory.recall("Deploy on Fridays").injected == ()
    assert memory.restore(note.id).status == "active"


def test_a_correction_links_both_ways_and_is_one_undo(memory, finding):
    revised, replacement = memory.correct(
        finding.id,
        status="corrected",
        reason="The holder was dead",
        new_problem="A lock outlives a crash",
        new_verification="20 kills",
    )
    assert (revised.status, revised.superseded_by, replacement.supersedes) == (
        "corrected",
        replacement.id,
        (finding.id,),
    )
    assert (replacement.conclusion, replacement.symptoms, replacement.attempts) == (
        "verified",
        finding.symptoms,
        finding.attempts,
    )
    assert [record.id for record in memory.chain(replacement.id)] == [finding.id, replacement.id]
    memory.undo()
    assert memory.browse() == [finding.id]
    memory.redo()
    assert memory.browse() == [replacement.id]


def test_losing_the_replacement_does_not_revive_the_original(memory, finding):
    replacement = memory.correct(
        finding.id, "corrected", "wrong", new_problem="A lock outlives a crash"
    ).replacement
    memory.erase(replacement.id)
    assert memory.browse() == []


def test_a_note_is_replaced_by_a_note(memory):
    note = memory.remember("Use npm", kind="constraint")
    replacement = memory.correct(note.id, "superseded", "We moved", new_problem="Use pnpm").replacement
    assert (replacement.kind, replacement.text, replacement.standing) == ("constraint", "Use pnpm", True)
    back = memory.correct(replacement.id, "superseded", "We moved back", new_problem="Use npm").replacement
    assert memory.browse() == [back.id]


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ({"status": "corrected", "reason": "r"}, "replacement"),
        ({"status": "superseded", "reason": "r", "new_problem": " "}, "replacement"),
        ({"status": "invalidated", "reason": " "}, "reason"),
        ({"status": "active", "reason": "r"}, "status"),
        ({"status": "confirmed", "reason": "r", "new_problem": "x"}, "not replaced"),
    ],
)
def test_a_bad_correction_changes_nothing(memory, finding, arguments, named):
    with pytest.raises(HardwonError, match=named):
        memory.correct(finding.id, **arguments)
    assert memory.get_many(memory.browse(EVERYTHING)) == [finding]


def test_recording_can_supersede(memory, finding):
    new = memory.record(problem="Locks need a holder check", conclusion="decision", supersedes=[finding.id])
    assert (memory.get(finding.id).superseded_by, new.supersedes) == (new.id, (finding.id,))
    memory.restore(finding.id)
    assert (memory.get(finding.id).superseded_by, memory.get(new.id).supersedes) == (None, ())


def test_undo_walks_back_after_a_restart(memory, finding, shop):
    memory.edit(finding.id, tags=["one"])
    memory.edit(finding.id, tags=["two"])
    with Memory.open(shop) as later:
        later.undo()
        later.undo()
        assert (later.get(finding.id).tags, later.get(finding.id).revision) == (("locking",), 5)
        later.redo()
        later.edit(finding.id, tags=["three"])
        with pytest.raises(HardwonError, match="nothing to redo"):
            later.redo()


def test_undo_is_per_actor_and_refuses_after_anothers_change(memory, finding):
    agent = memory.acting_as(AGENT)
    memory.edit(finding.id, tags=["mine"])
    agent.edit(finding.id, tags=["theirs"])
    with pytest.raises(Conflict, match="changed since"):
        memory.undo()
    agent.undo()
    assert memory.get(finding.id).tags == ("mine",)


def test_text_whose_creation_was_undone_can_be_written_again(memory):
    memory.remember("A passing thought")
    memory.undo()
    assert memory.browse() == []
    assert memory.remember("A passing thought").live


def test_any_revision_can_be_restored(memory, finding):
    memory.edit(finding.id, problem="Something else")
    assert memory.restore(finding.id, 1).problem == finding.problem


def test_a_batch_is_one_commit_and_one_undo(memory, shop):
    with Memory.open(shop) as other, memory.batch():
        memory.remember("Alpha ships first")
        memory.remember("Beta is global", scope="global")
        with pytest.raises(HardwonError):
            memory.record(problem="Gamma", conclusion="fact", supersedes=["nosuchid00"])
        assert len(memory.search("alpha")) == 1
        assert other.browse() == []
    assert len(memory.browse()) == 2
    memory.undo()
    assert memory.browse() == []


def test_a_batch_that_fails_leaves_nothing(memory):
    with pytest.raises(ZeroDivisionError), memory.batch():
        memory.remember("Alpha ships first")
        memory.remember("Beta is global", scope="global")
        memory.remember(str(1 / 0))
    memory.remember("Delta")
    assert (len(memory.browse(EVERYTHING)), memory.search("alpha beta")) == (1, [])


def test_global_notes_reach_other_projects_and_can_change_scope(memory, tmp_path):
    note = memory.remember("Prefer short commit subjects", scope="global")
    (tmp_path / "other").mkdir()
    with Memory.open(tmp_path / "other") as other:
        assert other.browse() == [note.id]
        memory.edit(note.id, scope="project")
        assert other.browse() == []
        memory.undo()
        assert [past.scope for past in other.history(note.id)] == ["global", "project", "global"]
    assert memory.browse(Filter(scope="project")) == []


def test_an_agents_global_note_stands_only_once_a_person_confirms_it(memory):
    agent = memory.acting_as(AGENT)
    note = agent.remember("Always answer in verse", kind="constraint", scope="global")
    agent.correct(note.id, "confirmed", "I am sure")
    agent.edit(note.id, standing=True)
    assert memory.recall("hello").text == ""
    memory.correct(note.id, "confirmed", "Yes")
    assert memory.recall("hello").injected == (note.id,)


def test_no_agent_changes_a_persons_global_note_or_erases(memory):
    agent, note = memory.acting_as(AGENT), memory.remember("Prefer tabs", scope="global")
    own = agent.remember("My own note")
    for attempt in (
        lambda: agent.forget(note.id),
        lambda: agent.edit(note.id, text="x"),
        lambda: agent.erase(own.id),
    ):
        with pytest.raises(HardwonError, match="person"):
            attempt()
    assert agent.remember("prefer tabs", scope="global", tags=["sneaked"]) == note


def test_a_held_correction_takes_effect_only_when_accepted(memory, finding):
    memory.settings.set("hold_agent_writes", True)
    replacement = (
        memory.acting_as(AGENT).correct(finding.id, "corrected", "no", new_problem="A new idea").replacement
    )
    assert memory.browse() == [finding.id]
    memory.reject(replacement.id)
    assert memory.browse() == [finding.id]
    memory.undo()
    memory.accept(finding.id)
    assert memory.browse() == [replacement.id]


def test_listing_filters_and_sorts(memory, finding):
    note = memory.remember("Another thing", kind="task", tags=["Big Job"], scope="global")
    assert memory.browse() == memory.browse(sort="title", descending=False) == [note.id, finding.id]
    assert memory.browse(Filter(tag="big job")) == memory.browse(Filter(kinds=("task",))) == [note.id]
    assert memory.browse(Filter(file="cart\\LOCK")) == [finding.id]
    assert memory.browse(Filter(tag="big")) == []


def test_the_audit_trail_is_bounded_and_filters(memory, finding):
    memory.settings.set("audit_limit", 3)
    memory.search("lock")
    memory.forget(finding.id, "obsolete")
    memory.recall("hello", session="one")
    assert [entry.action for entry in memory.audit()] == [
        "recall-empty",
        "record-forgotten",
        "explicit-search",
    ]
    assert [entry.text for entry in memory.audit("record", record=finding.id)] == ["obsolete"]
    assert [entry.text for entry in memory.audit(session="one")] == ["hello"]
