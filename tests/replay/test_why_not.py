import pytest

from hardwon import HardwonError


@pytest.fixture
def why_not(memory):
    return memory.curation.why_not


def test_a_record_outside_the_log_is_explained_and_nothing_changes(memory, story, why_not):
    before = memory.stamp(), memory.trail.latest(), memory.curation.expectations.all()
    why = why_not.explain(story.recall, story.right)
    assert why.now.verdict == "below-threshold"
    assert why.shortfall == pytest.approx(story.recall.settings["threshold"])
    assert why.missing == ("checkout", "test", "hangs", "cart", "lock")
    assert "not among" in why.then
    assert (memory.stamp(), memory.trail.latest(), memory.curation.expectations.all()) == before


def test_each_lift_does_what_it_promised_and_is_one_undo(shop, memory, story, why_not):
    (shop / "lock.py").write_text("def take_lock(): ...\n")
    recall = memory.recall("checkout locking hangs in take_lock() of lock.py")
    why = why_not.explain(recall, story.right)
    assert {name for lift in why.lifts for name in lift.values} >= {"when", "files", "symbols", "tags"}
    for lift in why.lifts:
        why_not.apply(why_not.explain(recall, story.right), lift)
        after = why_not.explain(recall, story.right).now
        assert (after.verdict, after.relevance) == (lift.after.verdict, pytest.approx(lift.after.relevance))
        memory.undo()
        assert story.right not in memory.replay(recall.id).now.injected


def test_an_outranked_record_is_told_how_far_behind_it_is(memory, story, why_not):
    rival = memory.remember("The checkout test hangs on a cart that holds a gift card")
    memory.settings.set("max_records", 1)
    recall = memory.recall(story.prompt)
    winner, loser = recall.candidates[:2]
    assert {winner.id, loser.id} == {story.wrong, rival.id}
    why = why_not.explain(recall, loser.id)
    assert why.shortfall == pytest.approx(winner.score - loser.score)
    (setting,) = [lift for lift in why.lifts if lift.kind == "setting"]
    assert (setting.values, setting.enough) == ({"max_records": 2}, True)
    with pytest.raises(HardwonError, match="playground"):
        why_not.apply(why, setting)


def test_a_retired_record_can_only_be_restored(memory, story, why_not):
    memory.forget(story.wrong)
    why = why_not.explain(story.recall, story.wrong)
    assert [(lift.kind, lift.enough) for lift in why.lifts] == [("restore", True)]
    assert memory.get(story.wrong).status == "forgotten"


def test_a_later_record_and_a_winner(memory, story, why_not):
    later = memory.remember("Carts are kept for thirty days")
    assert why_not.explain(story.recall, later.id).then == "It had not been written yet."
    winner = why_not.explain(story.recall, story.wrong)
    assert (winner.shortfall, winner.lifts) == (0, ())


def test_an_unlogged_recall_is_explained_under_its_own_settings(memory, story, why_not):
    strict = memory.rehearse(story.prompt, threshold=50)
    assert why_not.explain(strict, story.wrong).now.verdict == "below-threshold"


def test_a_lift_does_not_overwrite_an_edit_made_meanwhile(memory, story, why_not):
    why = why_not.explain(story.recall, story.right)
    memory.edit(story.right, symptoms=["written meanwhile"])
    with pytest.raises(HardwonError, match="revision"):
        why_not.apply(why, next(lift for lift in why.lifts if lift.kind == "edit"))


def test_a_tried_edit_keeps_its_meaning(model, memory, why_not):
    record = memory.record("The basket page freezes", "inferred")
    recall = memory.rehearse("checkout hangs for some customers", threshold=50)
    (edit,) = [lift for lift in why_not.explain(recall, record.id).lifts if lift.kind == "edit"]
    assert edit.after.signals["meaning"] > 0
