"""Undo among other writers."""

import pytest

from hardwon import HardwonError, Memory
from hardwon.errors import Conflict
from hardwon.model.record import Actor


@pytest.fixture
def agent(memory):
    return memory.acting_as(Actor("agent", "s1"))


def test_a_refused_undo_is_told_once_and_blocks_no_older_one(memory, agent, shop):
    older = memory.forget(memory.remember("Prices are in cents").id)
    note = memory.remember("Use pnpm")
    agent.edit(note.id, text="Use pnpm 9")
    with pytest.raises(Conflict, match=f"{note.id} has changed since .edited by agent"):
        memory.undo()
    with Memory.open(shop) as later:
        assert later.undo().records == (older.id,)
    assert memory.get(older.id).live and memory.get(note.id).text == "Use pnpm 9"

    agent.undo()
    assert memory.undo().records == (note.id,) and not memory.get(note.id).live


def test_a_refused_undo_of_many_records_changes_none(memory, agent):
    with memory.batch():
        first, second = memory.remember("One"), memory.remember("Two")
    agent.forget(second.id)
    for said in ("Cannot undo", "nothing more to undo"):
        with pytest.raises(Conflict, match=said):
            memory.undo()
    assert memory.get(first.id) == first


def test_a_state_that_moved_on_blocks_no_older_undo(memory, agent):
    note = memory.remember("Use pnpm")
    memory.continuity.update(task="Refunds")
    agent.continuity.update(decisions=["Cents"])
    with pytest.raises(Conflict, match="the task state has changed"):
        memory.undo()
    assert memory.undo().records == (note.id,)


def test_a_refused_redo_blocks_no_other(memory, agent):
    one, two = memory.remember("One"), memory.remember("Two")
    for note in (one, two):
        memory.edit(note.id, weight=5)
    memory.undo(), memory.undo()
    agent.edit(one.id, weight=1)
    with pytest.raises(Conflict):
        memory.redo()
    assert memory.redo().records == (two.id,)


def test_reinforcements_refuse_no_undo_and_keep_what_they_added(memory, agent, shop):
    (shop / "cart.py").write_text("def total(): ...\n")
    note = memory.remember("Use npm", tags=["old"])
    agent.remember("use npm.", tags=["first"])
    memory.edit(note.id, text="Use pnpm", tags=["first", "new"])
    agent.remember("Use pnpm", tags=["second"], files=["cart.py"])

    memory.undo()
    undone = memory.get(note.id)
    assert (undone.text, undone.tags, undone.files) == ("Use npm", ("old", "first", "second"), ("cart.py",))
    assert undone.seen == 3 and "cart.py" in undone.anchors
    memory.undo()
    assert memory.browse() == []
    memory.redo(), memory.redo()
    redone = memory.get(note.id)
    assert (redone.text, redone.tags, redone.seen) == ("Use pnpm", ("first", "new", "second"), 3)
    with pytest.raises(HardwonError, match="nothing to redo"):
        memory.redo()


def test_a_reinforcement_hides_no_edit_before_it(memory, agent):
    note = memory.remember("Use pnpm")
    agent.edit(note.id, tags=["edited"])
    agent.remember("Use pnpm", tags=["again"])
    with pytest.raises(Conflict, match="edited by agent"):
        memory.undo()


def test_undoing_a_reinforcement_takes_back_only_that_one(memory, agent):
    note = agent.remember("Use pnpm")
    memory.remember("Use pnpm", tags=["mine"])
    agent.remember("Use pnpm", tags=["theirs"])
    memory.undo()
    assert (memory.get(note.id).tags, memory.get(note.id).seen) == (("theirs",), 2)
