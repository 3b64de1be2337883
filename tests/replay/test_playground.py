from hardwon_tui.places import Place
from tests.support.driving import running

TO_KNOBS = ("tab", "tab", "tab")


async def test_the_ranking_follows_the_typing_and_nothing_is_kept(memory, story):
    before = memory.stamp(), memory.trail.latest(), memory.settings.current()
    async with running(memory) as person:
        await person.press("t")
        await person.type("are invoices numbered without gaps")
        assert person.app.screen.recall.injected == (story.other,)
        assert f"[{story.other}] fact" in person.sees
        await person.press(*TO_KNOBS, *["down"] * 7, *["left"] * 10)
        assert person.app.screen.knobs.changes == {"weights": {"words:problem": 0}}
        assert person.app.screen.recall.injected == ()
        assert "TUNED" in person.sees
        await person.press("0")
        assert "TUNED" not in person.sees
        await person.press("left", "escape")
    assert (memory.stamp(), memory.trail.latest(), memory.settings.current()) == before


async def test_saving_shows_what_past_recalls_would_lose(memory, story):
    async with running(memory, (80, 24), Place("recalls")) as person:
        await person.press("t", *TO_KNOBS, *["down"] * 7, *["left"] * 10, "down", *["left"] * 10, "ctrl+s")
        assert "would change" in person.sees
        await person.press("escape")
        assert not memory.settings.current().weights
        await person.press("ctrl+s", "enter")
    assert memory.settings.current().weights == {"words:problem": 0, "words:details": 0}
    assert memory.recall(story.prompt).injected == ()


async def test_logging_and_expecting_when_asked(memory, story):
    async with running(memory, start=Place("recalls")) as person:
        await person.press("t", "tab")
        await person.type("cart/lock.py, Cart.total")
        await person.press("ctrl+l", "tab", "minus")
        assert person.app.screen.recall.injected == ()
    assert memory.audit("recall")[0].recall.query == (story.prompt, ("cart/lock.py",), ("Cart.total",))
    assert [kept.recalled for kept in memory.curation.expectations.all()] == [False]


async def test_a_click_on_a_slider_moves_it(memory):
    async with running(memory) as person:
        await person.press("t")
        await person.click("━")
        assert person.app.screen.knobs.changes == {"threshold": 0}


async def test_the_arrows_and_enter_ask_why_and_a_setting_that_would_help_turns_its_knob(memory, story):
    memory.remember("The checkout test hangs on a cart that holds a gift card")
    memory.settings.set("max_records", 1)
    async with running(memory) as person:
        await person.press("t")
        await person.type(story.prompt)
        playground = person.app.screen
        await person.press("down")
        loser = playground.ranking.row.id
        assert loser not in playground.recall.injected
        lifts = memory.curation.why_not.explain(playground.recall, loser).lifts
        await person.press("enter", *["down"] * [lift.kind for lift in lifts].index("setting"), "enter")
        assert playground.knobs.changes == {"max_records": 2}
        assert loser in playground.recall.injected
    assert memory.settings.current().max_records == 1
