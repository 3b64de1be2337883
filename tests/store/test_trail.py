"""Looking entries up in the audit trail."""

import pytest

from hardwon.db import trail_sessions


@pytest.mark.parametrize("word", ['"quoted"', "back\\slash", "100%", "a_b", "Größe", "CASE", "x" * 300])
def test_prompts_are_searched_literally(memory, word):
    wanted = memory.recall(f"why is {word.replace('CASE', 'case')} refused")
    memory.recall("why is axb refused at 1000 or quoted")
    assert memory.trail.numbers("recall", text=f"refused {word}") == [int(wanted.id)]


def test_an_action_is_named_whole_or_by_one_of_its_words(memory):
    memory.remember("Invoices are numbered by the ledger")
    empty = int(memory.recall("the weather on the moon", session="one").id)
    memory.recall("the weather on the sun", session="two")
    assert memory.trail.numbers("empty", "one") == memory.trail.numbers("recall-empty", "one") == [empty]
    assert len(memory.trail.numbers("recall")) == 2 and memory.trail.numbers("rec") == []


def test_a_session_has_its_subagents_entries_and_not_its_namesakes(memory):
    names = ["pi/1", "pi/1/helper", "pi/10", "pi/1.2", "pi/1-2"]
    numbers = [int(memory.recall("the weather on the moon", session=name).id) for name in names]
    assert sorted(trail_sessions.numbers(memory.trail, "pi/1")) == numbers[:2]
