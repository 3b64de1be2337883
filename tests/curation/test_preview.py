import pytest

from hardwon import HardwonError

LOCK, PRICES = "why does the checkout lock outlive a crash?", "how are prices stored in the ledger?"


@pytest.fixture
def notes(memory):
    lock = memory.remember("The checkout lock outlives a crash")
    prices = memory.remember("Prices are stored in the ledger as cents")
    for prompt in (LOCK, PRICES, "rename the mascot"):
        memory.recall(prompt)
    return lock, prices


def moves(preview):
    return {shift.prompt: (shift.gained, shift.lost, shift.reworded) for shift in preview.shifts}


def test_a_preview_says_what_the_edit_then_does_and_saves_nothing(memory, notes):
    lock, _ = notes
    stamp, logged = memory.stamp(), memory.trail.latest()

    def edit():
        memory.edit(lock.id, text="Ledger prices are stored per currency")

    preview = memory.curation.preview(edit)
    assert moves(preview) == {LOCK: ((), (lock.id,), ()), PRICES: ((lock.id,), (), ())}
    assert preview.summary == "2 of the last 3 recalls would change."
    assert (memory.stamp(), memory.trail.latest(), memory.get(lock.id)) == (stamp, logged, lock)

    edit()
    assert memory.recall(LOCK).injected == ()
    assert lock.id in memory.recall(PRICES).injected


def test_the_runner_up_takes_an_invalidated_records_place(memory, notes):
    memory.remember("A crash in checkout leaves the lock to outlive the worker process")
    memory.settings.set("max_records", 1, "project")
    first, second = [candidate.id for candidate in memory.rehearse(LOCK).candidates[:2]]
    preview = memory.curation.preview(lambda: memory.correct(first, "invalidated", "wrong"))
    assert moves(preview) == {LOCK: ((second,), (first,), ())}


def test_what_changed_since_a_recall_is_not_laid_to_the_previewed_change(memory, notes):
    lock, prices = notes
    memory.forget(prices.id)
    assert moves(memory.curation.preview(lambda: memory.edit(lock.id, tags=["locks"]))) == {
        LOCK: ((), (), (lock.id,))
    }


def test_settings_are_previewed_without_being_saved(memory, notes):
    before = memory.settings.current()
    preview = memory.curation.preview_settings({"threshold": 9.0, "sure_threshold": 10.0})
    assert {shift.lost for shift in preview.shifts} == {(note.id,) for note in notes}
    assert memory.settings.current() == before


def test_switching_injection_off_loses_every_record_and_on_gains_them(memory, notes):
    ids = {(note.id,) for note in notes}
    assert {shift.lost for shift in memory.curation.preview_settings({"inject": False}).shifts} == ids
    memory.settings.set("inject", False, "project")
    assert {shift.gained for shift in memory.curation.preview_settings({"inject": True}).shifts} == ids


def test_a_standing_rule_counts_once_a_session(memory):
    rule = memory.remember("Never force-push", "constraint")
    for prompt in ("first thing", "second thing", "third thing"):
        memory.recall(prompt, session="one")
    edited = memory.curation.preview(lambda: memory.edit(rule.id, text="Never force-push to main"))
    assert moves(edited) == {"first thing": ((), (), (rule.id,))}
    added = memory.curation.preview(lambda: memory.remember("Sign commits", "constraint"))
    assert list(moves(added)) == ["first thing"]


def test_a_change_that_would_be_refused_is_refused(memory, notes):
    with pytest.raises(HardwonError, match="needs some text"):
        memory.curation.preview(lambda: memory.edit(notes[0].id, text=""))
    with pytest.raises(HardwonError, match="threshold"):
        memory.curation.preview_settings({"threshold": "high"})


@pytest.mark.parametrize(("then", "now"), [(1, 0.1), (0.1, 1), (1, 0), (0, 1), (1, 1.01)])
def test_a_preview_of_weights_says_what_they_then_do(memory, notes, then, now):
    def injected(weight):
        memory.settings.set("weights", {"words:problem": weight})
        return {prompt: set(memory.rehearse(prompt).injected) for prompt in (LOCK, PRICES)}

    after, before = injected(now), injected(then)
    expected = {
        p: (tuple(after[p] - before[p]), tuple(before[p] - after[p]), ())
        for p in after
        if after[p] != before[p]
    }
    assert moves(memory.curation.preview_settings({"weights": {"words:problem": now}})) == expected
    assert bool(expected) == (now != 1.01)
