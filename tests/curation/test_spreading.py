import pytest

from hardwon import HardwonError
from hardwon.agents import tools
from hardwon.continuity import baseline
from hardwon.model.record import Actor

PROMPT = "does the payment webhook retry after a failure?"


@pytest.fixture
def claims(memory):
    """One wrong claim in three wordings, and a bystander."""
    memory.remember("The payment form validates card numbers in the browser")
    return [
        memory.remember(text)
        for text in (
            "The payment webhook retries automatically after a failure",
            "Failed payment webhooks are retried automatically by the provider",
            "No need to handle failures: the webhook for payments will retry on its own",
        )
    ]


def correct(memory, record):
    return memory.correct(
        record.id, "corrected", "read the docs", new_problem="Replay lost events by hand"
    ).replacement


def test_reworded_copies_are_retired_in_the_same_step(memory, claims):
    wrong, *rest = claims
    copies = [copy.record.id for copy in memory.curation.reach(wrong.id).copies]
    assert set(copies) == {record.id for record in rest}

    right = memory.curation.with_copies(wrong.id, copies, lambda: correct(memory, wrong))
    assert {memory.get(record.id).superseded_by for record in claims} == {right.id}
    assert not {record.id for record in claims} & set(memory.recall(PROMPT).injected)
    memory.undo()
    assert all(memory.get(record.id).live for record in claims)


def test_an_unknown_copy_undoes_the_whole_correction(memory, claims):
    with pytest.raises(HardwonError, match="nosuch"):
        memory.curation.with_copies(claims[0].id, ["nosuch"], lambda: correct(memory, claims[0]))
    assert memory.get(claims[0].id) == claims[0]


def test_a_session_that_had_it_in_its_index_or_opened_it_is_listed(memory, claims):
    wrong = claims[0]
    baseline.send(memory.workspace, "indexed")
    tools.call(memory.acting_as(Actor("agent", "reader")), "memory_read", {"ids": [wrong.id]})
    memory.acting_as(Actor("agent", "writer")).remember(wrong.text)
    assert [delivery.session for delivery in memory.curation.reach(wrong.id).sessions] == [
        "reader",
        "indexed",
    ]


def test_each_session_that_got_the_record_is_listed_and_told_once(memory, claims):
    wrong = claims[0]
    memory.recall(PROMPT, session="one")
    memory.recall(PROMPT, session="two")
    memory.recall("rename the mascot", session="bystander")
    assert [delivery.session for delivery in memory.curation.reach(wrong.id).sessions] == ["two", "one"]

    right = correct(memory, wrong)
    for session in ("one", "two"):
        notice = memory.recall("carry on", session=session).text
        assert f"Withdrawn: {wrong.id}" in notice
        assert right.text in notice
        assert memory.recall("carry on", session=session).text == ""
    assert memory.recall("carry on", session="bystander").text == ""
