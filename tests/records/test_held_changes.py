"""A held change, when its record is changed before a person decides."""

import pytest

from hardwon import Memory
from hardwon.errors import Conflict
from hardwon.model.record import Actor


@pytest.fixture
def note(memory):
    note = memory.remember("Prices are in cents")
    memory.settings.set("hold_agent_writes", True)
    memory.acting_as(Actor("agent")).edit(note.id, text="Prices are in whole cents")
    return note


def test_both_changes_are_kept(memory, note):
    memory.edit(note.id, tags=["money"])
    (item,) = memory.curation.review()
    assert [change.field for change in memory.curation.evidence(item).changes] == ["text"]
    memory.curation.decide([item], "accept")
    assert (memory.get(note.id).text, memory.get(note.id).tags) == ("Prices are in whole cents", ("money",))


def test_a_change_of_the_same_field_is_a_conflict_until_it_is_undone(memory, note):
    memory.edit(note.id, text="Prices are in euros")
    with pytest.raises(Conflict, match="Reject it"):
        memory.accept(note.id)
    memory.undo()
    assert memory.accept(note.id).text == "Prices are in whole cents"


def test_it_still_waits_after_an_export_and_an_import(memory, note, shop, tmp_path):
    memory.edit(note.id, tags=["money"])
    memory.exchange.export(tmp_path / "all.json")
    with Memory.open(shop, home=tmp_path / "restored") as restored:
        restored.exchange.import_from(tmp_path / "all.json")
        accepted = restored.accept(note.id)
    assert (accepted.text, accepted.tags) == ("Prices are in whole cents", ("money",))


def test_a_persons_own_verdict_answers_a_held_forget(memory, note):
    memory.acting_as(Actor("agent")).forget(note.id)
    memory.correct(note.id, "confirmed", "It holds")
    assert not memory.curation.review()
    memory.undo()
    assert memory.accept(note.id).status == "forgotten"
