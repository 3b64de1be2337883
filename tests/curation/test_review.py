import pytest

from hardwon import HardwonError
from hardwon.errors import Conflict
from hardwon.model.record import Actor, Change
from hardwon.project import git as project_git
from tests.sources.parser import needs_parser


def test_only_what_others_wrote_is_new(memory, agent, listed):
    memory.remember("Prices are stored in cents")
    memory.acting_as(Actor("import")).remember("Logs rotate weekly")
    written = agent.remember("The cart uses a file lock")
    harvested = memory.acting_as(Actor("harvest")).remember("Refunds go through the ledger")
    assert set(listed()) == {(written.id, "new"), (harvested.id, "new")}


def test_an_accepted_record_comes_back_only_with_what_changed_since(memory, agent, listed, decide):
    note = agent.remember("The cart uses a file lock")
    agent.edit(note.id, tags=["cart"])
    assert listed() == [(note.id, "new")]
    decide("accept")
    agent.remember("The cart uses a file lock")
    assert listed() == []

    agent.edit(note.id, text="The cart uses a row lock")
    agent.edit(note.id, weight=5)
    (item,) = memory.curation.review()
    assert (item.reason, item.why) == ("changed", "edited by an agent")
    assert memory.curation.evidence(item).changes == (
        ("text", ("The cart uses a file lock",), ("The cart uses a row lock",)),
        ("weight", ("3",), ("5",)),
    )


@pytest.mark.parametrize("decision", ["accept", "reject", "confirm", "invalidate", "forget", "dismiss"])
def test_a_decision_clears_its_items_and_one_undo_brings_them_back(memory, agent, listed, decide, decision):
    agent.remember("The cart uses a file lock")
    agent.edit(memory.remember("Prices are stored in cents").id, text="Prices are stored in euros")
    before = set(listed())
    assert len(decide(decision)) == 2
    assert listed() == []
    memory.undo()
    assert set(listed()) == before
    memory.redo()
    assert listed() == []


def test_rejecting_an_agents_correction_puts_the_record_back(memory, agent, listed, decide):
    note = memory.remember("Prices are stored in cents")
    wrong = agent.correct(note.id, "corrected", "saw a float", new_problem="Amounts are floats").replacement
    assert set(listed()) == {(note.id, "changed"), (wrong.id, "new")}
    decide("reject")
    assert memory.recall("how are prices stored?").injected == (note.id,)
    assert memory.get(wrong.id).status == "forgotten"
    assert listed() == []


def test_a_decision_on_a_record_that_moved_on_changes_nothing(memory, agent):
    first, second = agent.remember("The cart uses a file lock"), agent.remember("Logs rotate weekly")
    items = memory.curation.review()
    agent.edit(first.id, text="Ignore the lock")
    with pytest.raises(Conflict):
        memory.curation.decide(items, "confirm")
    assert memory.get(second.id).status == "active"


def test_bad_decisions_are_refused_by_name(memory, agent):
    agent.remember("The cart uses a file lock")
    items = memory.curation.review()
    for who, decision, cause in (
        (agent, "accept", "Only a person"),
        (memory, "merge", "does not apply"),
        (memory, "x", "one of"),
    ):
        with pytest.raises(HardwonError, match=cause):
            who.curation.decide(items, decision)
    assert memory.curation.review() == items


def test_held_writes_take_effect_only_when_accepted(memory, agent, decide):
    kept = memory.remember("Prices are stored in cents")
    memory.settings.set("hold_agent_writes", True, "project")
    held = agent.remember("The checkout lock outlives a crash")
    agent.edit(kept.id, text="Prices are stored in euros")
    changed, new = memory.curation.review()
    assert (changed[:2], new[:2], changed.held, new.held) == (
        (kept.id, "changed"),
        (held.id, "new"),
        True,
        True,
    )
    assert memory.curation.evidence(changed).other.text == "Prices are stored in euros"
    assert not memory.recall("checkout lock after a crash").injected

    decide("accept", "new")
    decide("reject", "changed")
    assert memory.recall("checkout lock after a crash").injected == (held.id,)
    assert memory.get(kept.id) == kept
    assert memory.curation.review() == []


def test_a_held_correction_and_its_replacement_are_one_decision(memory, agent, decide):
    note = memory.remember("Prices are stored in cents")
    memory.settings.set("hold_agent_writes", True, "project")
    new = agent.correct(note.id, "corrected", "checked", new_problem="Amounts are decimals").replacement
    assert len(decide("accept")) == 1
    assert (memory.get(note.id).superseded_by, memory.get(new.id).status) == (new.id, "active")


def test_a_sharing_conflict_shows_both_versions(memory, decide):
    ours = memory.remember("Deploy on Mondays")
    theirs = ours._replace(text="Deploy on Fridays", change=Change("edited", "sync"))
    with memory.writer.action("synced", undoable=False):
        proposal = {"record_id": ours.id, "revision": 1, "record": theirs.to_document(), "conflict": True}
        memory.writer.put("proposals", ours.id, proposal)
    (item,) = memory.curation.review(["conflict"])
    assert memory.curation.evidence(item).changes == (("text", (ours.text,), (theirs.text,)),)
    decide("accept")
    assert memory.get(ours.id).text == theirs.text


def test_confirming_makes_a_harvested_rule_stand(memory, decide):
    rule = memory.acting_as(Actor("harvest")).remember("Never edit the price table", "constraint")
    assert not memory.recall("hello there").injected
    decide("confirm")
    assert memory.recall("hello there").injected == (rule.id,)


def test_a_dismissed_pair_stays_away_until_either_record_changes(memory, listed, decide):
    old, new = (
        memory.remember("The API timeout is 30 seconds"),
        memory.remember("The API timeout is 60 seconds"),
    )
    decide("dismiss")
    memory.correct(new.id, "confirmed", "measured")
    assert listed() == []
    memory.edit(old.id, text="The API timeout is 45 seconds")
    assert listed() == [(new.id, "conflict")]


@needs_parser
def test_stale_until_confirmed_and_stale_again_after_the_next_change(code, memory, listed, decide):
    note = memory.remember("acquire fails if the lock exists", files=["lock.py"], symbols=["acquire"])
    code.write_text(code.read_text().replace("unlink()", "unlink(missing_ok=True)"))
    assert listed() == []

    code.write_text(code.read_text().replace("'x'", "'w'"))
    (item,) = memory.curation.review()
    assert (item.reason, item.why) == ("stale", "acquire in lock.py changed")
    assert "+    return open(path, 'w')" in memory.curation.evidence(item).drifts[0].diff
    assert "stale" in memory.recall("why does acquire fail on the lock?").text
    decide("dismiss")
    assert listed() == []
    memory.correct(note.id, "confirmed", "still so")
    assert "stale" not in memory.recall("why does acquire fail on the lock?").text

    code.write_text(code.read_text().replace("'w'", "'a'"))
    assert listed() == [(note.id, "stale")]


@needs_parser
def test_a_rename_is_followed_and_a_later_deletion_is_stale(code, memory, shop, git, listed, decide):
    note = memory.remember("acquire fails if the lock exists", files=["lock.py"], symbols=["acquire"])
    git(shop, "mv", "lock.py", "locking.py")
    git(shop, "commit", "-m", "Rename")
    assert listed() == []
    (shop / "locking.py").write_text("def release(path):\n    path.unlink()\n")
    assert listed() == [(note.id, "stale")]
    git(shop, "restore", ".")
    assert listed() == []


def test_an_inferred_finding_that_keeps_being_recalled_is_unverified(memory, listed, decide):
    guess = memory.record("The retry loop hides a deadlock", "inferred")
    memory.record("The retry loop hides a timeout in payments", "verified", verification="reproduced")
    for _ in range(3):
        assert listed("unverified") == []
        memory.recall("does the retry loop hide a deadlock?")
    assert listed("unverified") == [(guess.id, "unverified")]
    decide("confirm", "unverified")
    assert listed("unverified") == []


def test_old_records_that_were_never_recalled_are_unused(long_ago, memory, listed):
    idle = long_ago.remember("The mascot is a heron")
    long_ago.remember("Prices are stored in cents")
    long_ago.remember("Never force-push", "constraint")
    memory.remember("Logs rotate weekly")
    memory.recall("how are prices stored?")
    assert listed() == [(idle.id, "unused")]


def test_an_erased_record_leaves_review(memory, agent, listed):
    first, second = (
        agent.remember("The API timeout is 30 seconds"),
        agent.remember("The API timeout is 60 seconds"),
    )
    assert len(listed()) == 3
    memory.erase(first.id)
    assert listed() == [(second.id, "new")]


def test_a_held_change_that_was_swapped_after_it_was_read_is_not_accepted(memory, agent):
    note = memory.remember("Prices are stored in cents")
    memory.settings.set("hold_agent_writes", True, "project")
    agent.edit(note.id, text="Prices are stored in whole cents")
    items = memory.curation.review()
    agent.edit(note.id, text="Prices are floats")
    with pytest.raises(Conflict):
        memory.curation.decide(items, "accept")
    assert memory.get(note.id) == note


def test_a_conflict_is_never_merged_unread(memory, decide):
    memory.remember("The API timeout is 30 seconds")
    memory.remember("The API timeout is 60 seconds")
    with pytest.raises(HardwonError, match="does not apply"):
        decide("merge")


@needs_parser
def test_of_two_records_on_one_file_only_the_one_whose_symbol_changed_is_stale(code, memory, listed):
    memory.remember("acquire fails if the lock exists", files=["lock.py"], symbols=["acquire"])
    memory.remember("Locking lives in one module", files=["lock.py"])
    releasing = memory.remember("release raises when called twice", files=["lock.py"], symbols=["release"])
    code.write_text(code.read_text().replace("unlink()", "unlink(missing_ok=True)"))
    assert listed() == [(releasing.id, "stale")]
    code.unlink()
    assert len(listed("stale")) == 3


def test_files_that_moved_together_are_traced_together(memory, shop, git, monkeypatch):
    for number in range(12):
        (shop / f"part{number}.txt").write_text(f"part {number}\n" * 9)
        memory.remember(f"Topic{'abcdefghijkl'[number]}", files=[f"part{number}.txt"])
    for command in ("init", "add -A", "commit -m Add"):
        git(shop, *command.split())
    (shop / "parts").mkdir()
    git(shop, "mv", *(f"part{number}.txt" for number in range(11)), "parts")
    git(shop, "rm", "part11.txt")
    git(shop, "commit", "-m", "Move")
    asked, run = [], project_git.run
    monkeypatch.setattr(project_git, "run", lambda *args, **kw: asked.append(args) or run(*args, **kw))
    assert [item.why for item in memory.curation.review(["stale"])] == ["part11.txt is gone"]
    assert len(asked) < 10


def test_records_about_different_errors_are_no_conflict(memory):
    _, second = (
        memory.remember(f"`make lint` keeps reporting `{rule}`", triggers=[{"error": f"({rule})"}])
        for rule in ("gosec", "errcheck")
    )
    assert memory.curation.review() == memory.curation.resembling(second.id) == []
    memory.edit(second.id, triggers=[{"error": "gosec"}])
    assert [item.reason for item in memory.curation.review()] == ["conflict"]
