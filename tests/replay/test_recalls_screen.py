import pytest

from hardwon_tui.places import Place
from tests.support.driving import running

RECALLS = Place("recalls")


def opened(person):
    return person.app.main_screen.opened.entry.text


async def test_a_recall_shows_its_reasons_and_its_exact_text(memory, story):
    async with running(memory, start=RECALLS) as person:
        assert "INJECTED" in person.sees
        assert ", ".join(story.recall.candidates[0].matched["words:problem"]) in person.sees
        await person.press("v")
        assert all(line in person.sees for line in story.recall.text.splitlines() if len(line) < 80)


@pytest.mark.parametrize("size", [(120, 36), (80, 24)])
async def test_invalidating_from_a_replay_changes_now_and_not_then(memory, story, size):
    async with running(memory, size, RECALLS) as person:
        await person.press("enter", "i", "enter", "enter")
        assert memory.get(story.wrong).status == "invalidated"
        assert f"Today it would lose {story.wrong}" in person.sees
        assert "A sure match" in person.sees
        await person.press("u")
        assert "come out the same" in person.sees


async def test_record_keys_leave_a_ranking_alone_that_is_out_of_sight(memory, story):
    async with running(memory, (80, 24), RECALLS) as person:
        await person.press("d", "minus")
    assert memory.recall(story.prompt).injected == (story.wrong,)


async def test_one_key_sets_an_expectation_and_takes_it_back(memory, story):
    async with running(memory, start=RECALLS) as person:
        await person.press("minus")
        assert memory.rehearse(story.prompt).injected == ()
        assert "A person said that it should not" in person.sees
        await person.press("X")
        assert "1 expectation · none broken" in person.sees
        await person.press("escape", "minus")
        assert memory.curation.expectations.all() == []
        await person.press("u", "X", "d")
        assert memory.curation.expectations.all() == []


async def test_why_not_lifts_a_record_that_the_log_does_not_have(memory, story):
    async with running(memory, (80, 24), RECALLS) as person:
        await person.press("enter", "W")
        await person.type("killed process")
        await person.press("enter")
        assert "short of the threshold" in person.sees
        assert "WHAT WOULD LIFT IT" in person.sees
        await person.press("enter")
        assert story.right in memory.rehearse(story.prompt).injected
        assert person.app.screen.chosen_ids() == [story.right]
        await person.press("u")
        assert story.right not in memory.rehearse(story.prompt).injected


async def test_it_follows_new_recalls_until_one_looks_at_something(memory, story):
    async with running(memory, start=RECALLS) as person:
        for keys, prompt, shown in [
            ((), "first invoice", "first invoice"),
            (("enter",), "second invoice", "first invoice"),
            (("F",), "third invoice", "third invoice"),
            (("j",), "fourth invoice", "second invoice"),
        ]:
            await person.press(*keys)
            memory.recall(prompt)
            await person.notice()
            assert opened(person) == shown
            assert prompt in person.sees


async def test_filters_and_search(memory, story):
    memory.recall("how are invoices numbered without gaps", session="gemini/two")
    async with running(memory, start=RECALLS) as person:
        listed = person.app.screen.trail_pane.entries
        await person.press("l")
        assert len(listed.keys) == 5
        await person.press("G")
        assert "record-created" in person.sees
        for field, value in (("session", "codex"), ("record", "checkout")):
            await person.press("escape", "f")
            await person.type(field + "\n")
            await person.type(value)
            await person.press("enter")
            assert listed.keys == [int(story.recall.id)]
        await person.press("escape", "/")
        await person.type("INVOICES")
        assert opened(person).startswith("how are invoices")
        await person.type(" zebra")
        assert "Nothing matches" in person.sees


async def test_why_on_a_record_lists_its_recalls_and_escape_returns(memory, story):
    memory.recall("how are invoices numbered without gaps")
    async with running(memory, start=Place("records", story.wrong)) as person:
        await person.press("w")
        assert person.app.screen.trail_pane.entries.keys == [int(story.recall.id)]
        await person.press("escape")
        assert person.app.current_mode == "records"


async def test_export_asks_again_when_it_cannot_write(memory, story, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / f"recall-{story.recall.id}.svg").write_text("mine")
    async with running(memory, start=RECALLS) as person:
        await person.press("ctrl+s", "enter")
        assert "exists already" in person.sees
        await person.type("replay.md\n")
    assert story.prompt in (tmp_path / "replay.md").read_text("utf-8")


async def test_erased_hostile_and_unlogged_text(memory, story):
    memory.erase(story.wrong)
    hostile = "list[str] [/x] [@click=app.quit]go[/] \x1b[2J 结账"
    memory.remember(hostile)
    memory.recall(hostile, [hostile], session=hostile)
    memory.settings.set("log_prompts", False)
    memory.recall("a private prompt about invoices")
    async with running(memory, start=RECALLS) as person:
        assert "the prompt was not logged" in person.sees
        assert "NOW" not in person.sees
        await person.press("plus", "W", "j")
        assert "list[str] [/x]" in person.sees
        assert "\x1b" not in person.sees
        await person.press("L", "escape", "t", "escape", "j")
        assert "[erased]" in person.sees
        assert "timeout is too short" not in person.sees


async def test_an_empty_trail_teaches_and_every_key_is_safe(memory):
    async with running(memory, start=RECALLS) as person:
        await person.press(*"[]PFnv+-LWxjwVaB", "ctrl+a", "P", "enter", "escape", "escape")
        assert "No recalls yet" in person.sees


async def test_enter_on_an_expectation_tries_its_prompt(memory, story):
    memory.curation.expectations.add(story.recall, story.right)
    memory.recall("how are invoices numbered without gaps")
    async with running(memory, start=RECALLS) as person:
        await person.press("X", "enter")
        assert person.app.screen.recall.query.prompt == story.prompt
        assert story.right in person.app.screen.recall.injected


async def test_enter_on_a_ranked_record_opens_it(memory, story):
    async with running(memory, start=RECALLS) as person:
        await person.press("enter", "enter")
        assert (person.app.current_mode, person.app.screen.chosen_ids()) == ("records", [story.wrong])


async def test_the_text_is_shown_as_then_or_as_now(memory, story):
    memory.edit(story.wrong, root_cause="A dead process holds it")
    async with running(memory, (140, 50), RECALLS) as person:
        assert "Injected text" in person.sees and "timeout is too short" in person.sees
        await person.press("n")
        assert "dead process" in person.sees and "timeout is too short" not in person.sees


async def test_record_keys_leave_a_ranking_alone_that_zooming_hid(memory, story):
    async with running(memory, start=RECALLS) as person:
        await person.press("z", "d")
        assert memory.get(story.wrong).live
        await person.press("z", "d")
        assert not memory.get(story.wrong).live
