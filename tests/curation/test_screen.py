import pytest

from hardwon.curation import api
from hardwon_tui.app import HardwonApp
from hardwon_tui.places import Place
from tests.sources.parser import needs_parser
from tests.support.driving import running

REVIEW = Place("review")


async def test_one_key_decides_and_moves_on_however_fast_it_is_typed(memory, agent):
    notes = [
        agent.remember(text)
        for text in ("Logs rotate weekly", "The mascot is a heron", "Prices are in cents")
    ]
    async with running(memory, start=REVIEW) as person:
        assert "Review (3)" in person.sees
        await person.type("cRx")
        assert [memory.get(note.id).status for note in notes] == ["active", "forgotten", "confirmed"]
        assert "Nothing needs a look." in person.sees

        await person.press("u")
        assert "Review (1)" in person.sees


async def test_an_agents_change_arrives_with_its_diff_and_can_be_reverted(memory, agent):
    note = memory.remember("Parse list[int] before [/docs]")
    async with running(memory, size=(80, 24), start=REVIEW) as person:
        agent.edit(note.id, text="Parse list[str] before [/docs]", reason="saw [@click=app.quit]strings")
        await person.notice()
        await person.press("enter")
        for shown in (
            "- Parse list[int] before [/docs]",
            "+ Parse list[str] before [/docs]",
            "[@click=app.quit]",
        ):
            assert shown in person.sees
        await person.press("R")
        assert "Nothing needs a look." in person.sees
    assert memory.get(note.id).text == note.text


async def test_junk_is_filtered_marked_and_forgotten_in_one_undo(long_ago, memory, agent):
    for text in ("The mascot is a heron", "Working on it", "Lunch is at noon"):
        long_ago.remember(text)
    fresh = agent.remember("Prices are in cents")
    async with running(memory, start=REVIEW) as person:
        await person.press("f")
        await person.type("unused")
        await person.press("enter")
        await person.press("*", "d")
        assert "Forget: 3 items?" in person.sees
        await person.press("enter")
        assert len(memory.browse()) == 4

        await person.press("d", "y")
        assert memory.browse() == [fresh.id]
        await person.press("u")
        assert len(memory.browse()) == 4


@needs_parser
async def test_a_stale_record_shows_the_code_and_confirming_clears_its_label(code, memory):
    memory.remember("acquire fails if the lock exists", files=["lock.py"], symbols=["acquire"])
    async with running(memory, start=REVIEW) as person:
        await person.press("1")
        code.write_text(code.read_text().replace("'x'", "'w'"))
        await person.press("3")
        assert "return open(path, 'w')" in person.app.screen.sheet.text
        await person.press("c")
    assert "stale" not in memory.recall("why does acquire fail on the lock?").text


@pytest.mark.parametrize("size", [(80, 24), (140, 40)])
async def test_merging_side_by_side_is_previewed_first(memory, size):
    old = memory.remember("The search index is rebuilt every night", tags=["search"])
    new = memory.remember("The search index is fully rebuilt every night", tags=["cron"])
    memory.recall("when is the search index rebuilt?")
    async with running(memory, size=size, start=REVIEW) as person:
        await person.press("m", "right", "enter")
        assert f"loses   {new.id}" in person.sees
        assert memory.get(new.id).live
        await person.press("enter")
    assert (memory.get(old.id).text, memory.get(old.id).tags) == (new.text, ("search", "cron"))
    assert memory.recall("when is the search index rebuilt?").injected == (old.id,)


async def test_a_conflict_is_settled_by_keeping_one_side(memory):
    old = memory.remember("The API timeout is 30 seconds")
    memory.remember("The API timeout is 60 seconds")
    async with running(memory, start=REVIEW) as person:
        assert "60 against 30" in person.sees
        await person.press("A")
        assert "does not apply" in person.told
        await person.press("O")
    assert memory.recall("what is the API timeout?").injected == (old.id,)


async def test_a_held_write_is_recalled_once_accepted(memory, agent):
    memory.settings.set("hold_agent_writes", True, "project")
    held = agent.remember("The checkout lock outlives a crash")
    assert not memory.recall("checkout lock after a crash").injected
    async with running(memory, start=REVIEW) as person:
        await person.pilot.pause(0.4)
        await person.wait()
        assert f"gains   {held.id}" in person.sees
        await person.press("A")
    assert memory.recall("checkout lock after a crash").injected == (held.id,)


async def test_invalidating_offers_copies_and_names_the_sessions(memory, agent):
    copy = memory.remember("Failed payment webhooks get retried by the provider, with backoff")
    wrong = agent.remember("The payment webhook retries automatically after a failure")
    prompt = "does the payment webhook retry after a failure?"
    memory.recall(prompt, session="codex/monday")
    async with running(memory, size=(80, 24), start=REVIEW) as person:
        await person.press("i")
        assert copy.id in person.sees
        assert "codex/monday" in person.sees
        await person.press("escape")
        assert memory.get(wrong.id).live
        await person.press("i", "space", "enter")
    assert memory.browse() == []
    assert f"Withdrawn: {wrong.id}" in memory.recall("carry on", session="codex/monday").text


async def test_a_correction_typed_in_the_form_retires_the_marked_copy(memory):
    copy = memory.remember("Failed payment webhooks get retried by the provider, with backoff")
    wrong = memory.remember("The payment webhook retries automatically after a failure")
    async with running(memory, start=Place("records", wrong.id)) as person:
        await person.press("C")
        await person.type("Nothing is resent. ")
        await person.press("ctrl+s")
        await person.type("read the provider's manual")
        await person.press("ctrl+s", "space", "enter")
        (right,) = memory.browse()
        assert {memory.get(record.id).superseded_by for record in (wrong, copy)} == {right}
        await person.press("u")
    assert set(memory.browse()) == {wrong.id, copy.id}


async def test_a_large_store_shows_its_latest_items_while_the_rest_is_worked_out(memory, agent, monkeypatch):
    monkeypatch.setattr(api, "_LARGE", 2)
    monkeypatch.setattr(api, "_GLANCED", 1)
    memory.settings.set("hold_agent_writes", True)
    held = agent.remember("The mascot is a heron")
    memory.settings.set("hold_agent_writes", False)
    *_, newest = map(agent.remember, ("Logs rotate weekly", "Prices are in cents"))
    assert [item.record_id for item in memory.curation.glance()] == [held.id, newest.id]

    seen, review = [], memory.curation.review

    def slow_review(*args):
        seen.extend(app.screen.rows.keys)
        return review(*args)

    app = HardwonApp(memory, REVIEW)
    monkeypatch.setattr(memory.curation, "count", lambda: 3)
    monkeypatch.setattr(memory.curation, "review", slow_review)
    async with running(app) as person:
        assert len(seen) == 2 and "Review (3)" in person.sees and "1 of 3" in person.sees


async def test_swapping_sides_keeps_the_other_record(memory):
    old = memory.remember("The search index is rebuilt every night")
    new = memory.remember("The search index is fully rebuilt every night")
    async with running(memory, start=REVIEW) as person:
        await person.press("m", "s", "enter")
    assert (memory.get(old.id).live, memory.get(new.id).live) == (False, True)
