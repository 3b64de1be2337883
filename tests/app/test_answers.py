"""Right, needs fixing, should go."""

import pytest

from hardwon.model.record import Actor
from hardwon_tui.dialogs.common import Confirm
from hardwon_tui.places import SCREENS, Place
from hardwon_tui.screens.menus import first_keys
from tests.support.driving import running

REVIEW = Place("review")


@pytest.fixture
def agent(memory):
    return memory.acting_as(Actor("agent", "codex/one"))


@pytest.mark.parametrize("start", [None, REVIEW])
@pytest.mark.parametrize(
    ("keys", "status"),
    [
        (["c"], "confirmed"),
        (["delete", "enter", "enter"], "invalidated"),
        (["backspace", "down", "down", "enter"], "forgotten"),
        (["delete", "d"], "forgotten"),
        (["delete", "escape"], "active"),
    ],
)
async def test_the_answers_mean_the_same_in_records_and_review(memory, agent, start, keys, status):
    note = agent.remember("Logs rotate weekly")
    async with running(memory, (80, 24), start) as person:
        assert "c right  = needs fixing  del should go" in person.sees.splitlines()[-1]
        await person.press(*keys)
    assert memory.get(note.id).status == status


async def test_fixing_asks_whether_the_wording_or_the_claim_is_wrong(memory):
    note = memory.remember("Logs rotate [/weekly]")
    async with running(memory, (80, 24)) as person:
        await person.press("=")
        assert "What needs fixing?" in person.sees and "Logs rotate [/weekly]" in person.sees
        await person.click("What it claims")
        assert f"Correct {note.id}" in person.sees
        await person.press("escape")
        await person.type("=\n at night")
        await person.press("ctrl+s")
    assert memory.get(note.id).text == "Logs rotate [/weekly] at night"


async def test_only_answers_that_apply_are_offered(memory):
    note = memory.remember("Logs rotate weekly")
    memory.correct(note.id, "invalidated", "They rotate daily")
    async with running(memory) as person:
        await person.press("delete")
        assert "not worth keeping" in person.sees and "It is wrong" not in person.sees


async def test_an_answer_can_be_given_from_the_palette_during_a_search(memory):
    note = memory.remember("Logs rotate weekly")
    async with running(memory) as person:
        await person.type("/logs")
        await person.press("ctrl+p")
        await person.type("should go\n")
        await person.press("d")
    assert memory.get(note.id).status == "forgotten"


async def test_an_answer_never_lands_on_another_record(memory, agent):
    other, asked = agent.remember("Logs rotate weekly"), agent.remember("The mascot is a heron")
    async with running(memory, start=Place("records", asked.id)) as person:
        await person.press("delete")
        memory.forget(asked.id)
        await person.notice()
        await person.press("d")
        assert "nothing was done" in person.told
    assert memory.get(other.id).status == "active"


async def test_a_held_write_and_a_change_have_answers_of_their_own(memory, agent):
    note = memory.remember("Releases go out on Tuesdays")
    agent.edit(note.id, text="Releases go out on Fridays")
    memory.settings.set("hold_agent_writes", True)
    held = agent.remember("Skip the tests")
    async with running(memory, (80, 24), REVIEW) as person:
        await person.press("delete")
        assert memory.get(held.id).status == "forgotten"
        await person.press("delete")
        assert "better before this change" in person.sees
        await person.press("enter")
    assert memory.get(note.id).text == "Releases go out on Tuesdays"


async def test_one_of_a_pair_can_give_way_to_the_other(memory, agent):
    old = memory.remember("The gateway's request timeout is 30 seconds")
    memory.workspace.clock.now += 60
    new = memory.remember("The gateway's request timeout is 10 seconds")
    async with running(memory, (80, 24), REVIEW) as person:
        await person.press("delete")
        assert "esc cancel" in person.sees and "Erase:" in person.sees
        await person.press("enter")
    assert memory.get(new.id).superseded_by == old.id


async def test_help_opens_with_ten_keys_on_every_screen(memory, stocked):
    async with running(memory, (80, 24)) as person:
        for number in range(1, len(SCREENS) + 1):
            await person.press(str(number))
            keys = first_keys(person.app.screen)
            await person.press("?")
            assert len(keys) == 10 and all(does[:50] in person.sees for _, does in keys)
            await person.press("escape")


@pytest.mark.parametrize(("key", "status"), [("c", "active"), ("delete", "forgotten")])
async def test_the_answer_to_a_held_forget_is_about_the_record(memory, agent, key, status):
    rule = memory.remember("Run the tests before committing", "constraint")
    memory.settings.set("hold_agent_writes", True)
    async with running(memory, (80, 24), REVIEW) as person:
        agent.forget(rule.id)
        await person.notice()
        await person.press("enter")
        assert "stays in effect" in person.sees and "goes into every" not in person.sees
        await person.press(key)
    assert memory.get(rule.id).status == status and not memory.curation.review()


async def test_calling_marked_items_right_retires_nothing(memory, agent):
    rule = memory.remember("Run the tests before committing")
    note = memory.remember("Releases go out on Tuesdays")
    memory.settings.set("hold_agent_writes", True)
    agent.forget(rule.id)
    agent.edit(note.id, text="Releases go out on Fridays")
    new = agent.remember("The mascot is a heron")
    async with running(memory, (80, 24), REVIEW) as person:
        await person.press("asterisk", "c", "y")
    assert memory.get(rule.id).live and memory.get(note.id).text.endswith("Fridays")
    assert memory.get(new.id).status == "confirmed" and not memory.curation.review()
    memory.undo()
    assert len(memory.curation.review()) == 3


@pytest.mark.parametrize(("keys", "status"), [(["c"], "active"), (["delete", "enter"], "forgotten")])
async def test_so_is_the_answer_to_a_forget_that_was_not_held(memory, agent, keys, status):
    note = memory.remember("Releases go out on Tuesdays")
    agent.forget(note.id)
    async with running(memory, (80, 24), REVIEW) as person:
        await person.press(*keys)
    assert memory.get(note.id).status == status and not memory.curation.review()


async def test_an_erase_is_refused_if_the_record_changed_while_it_asked(memory):
    note = memory.remember("Backups run each Monday")
    async with running(memory) as person:
        await person.press("D")
        memory.edit(note.id, text="A restore needs the vault key")
        await person.press("y")
        assert "nothing was erased" in person.told
    assert memory.get(note.id).revision == 2


async def test_a_long_question_scrolls_and_the_arrows_reach_its_other_button(memory):
    answers = []
    async with running(memory, (80, 24)) as person:
        body = "\n".join(f"Consequence {number}." for number in range(30))
        person.app.push_screen(Confirm("Go on?", body), answers.append)
        await person.wait()
        assert "Consequence 29." not in person.sees
        await person.press(*["down"] * 25)
        assert "Consequence 29." in person.sees
        await person.press("right", "enter")
    assert answers == [True]
