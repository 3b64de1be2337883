"""The keys that change a record, judged by the store."""

import re

from hardwon import Memory
from hardwon.model.record import EVERYTHING, Actor
from tests.support.driving import running
from tests.support.transcripts import place, sample


def statuses(memory, *ids):
    return [record.status for record in memory.get_many(ids)]


async def test_each_key_acts_at_once_and_can_be_undone_and_redone(memory, stocked):
    async with running(memory) as person:
        for keys, status in (("c", "confirmed"), ("iflaky disk\n", "invalidated"), ("d", "forgotten")):
            await person.type(f"g{keys}")
            assert statuses(memory, stocked.lock) == [status]
            assert "Press u to undo" in person.told
            await person.press("u", "ctrl+r")
            assert statuses(memory, stocked.lock) == [status]
            await person.press("u")
            assert statuses(memory, stocked.lock) == ["active"]
    assert "flaky disk" in [past.change.reason for past in memory.history(stocked.lock)]


async def test_invalidating_first_shows_the_recalls_that_would_change(memory, stocked):
    prompt = "checkout hangs on the cart lock"
    assert stocked.lock in memory.recall(prompt).injected
    async with running(memory) as person:
        await person.type("i\n")
        assert prompt in person.sees
        await person.press("escape")
        assert statuses(memory, stocked.lock) == ["active"]
        await person.type("i\n\n")
    assert stocked.lock not in memory.recall(prompt).injected


async def test_marked_records_change_together_after_a_question(memory, stocked):
    ids = stocked.money, stocked.temp
    async with running(memory) as person:
        await person.press("G", "k", "space", "space", "d")
        assert "Forget 2 records?" in person.sees
        await person.press("enter")
        assert statuses(memory, *ids) == ["active"] * 2
        await person.press("d", "y")
        assert statuses(memory, *ids) == ["forgotten"] * 2
        await person.press("u")
        assert statuses(memory, *ids) == ["active"] * 2


async def test_a_bulk_action_passes_over_records_that_it_cannot_apply_to(memory, stocked):
    async with running(memory) as person:
        await person.type("*cy")
        assert "Confirmed 5 records" in person.told
    assert statuses(memory, stocked.old, stocked.lock) == ["superseded", "confirmed"]


async def test_supersede_picks_the_successor_by_search(memory, stocked):
    async with running(memory) as person:
        await person.type("Gsinteger cents\n")
    assert memory.get(stocked.temp).superseded_by == stocked.money


async def test_restore_brings_back_a_record_or_a_revision(memory, stocked):
    memory.forget(stocked.money)
    async with running(memory) as person:
        await person.type("Hjr")
        assert "20 times" in memory.get(stocked.lock).verification
        await person.type("fforgotten\nr")
        assert statuses(memory, stocked.money) == ["active"]


async def test_erase_asks_names_who_quotes_it_and_leaves_nothing(memory, home):
    memory.remember("As noted, the zanzibar host is flaky on Mondays")
    secret = memory.remember("the zanzibar host is flaky", tags=["quokka"])
    async with running(memory) as person:
        await person.press("D")
        assert "THESE QUOTE IT" in person.sees
        await person.press("enter")
        assert memory.get_many([secret.id])
        await person.press("D", "y")
        assert "quokka" not in person.sees
    assert secret.id not in memory.browse(EVERYTHING)
    assert not any(b"quokka" in path.read_bytes() for path in home.rglob("*") if path.is_file())


async def test_an_erase_that_leaves_text_in_a_file_says_so(memory):
    memory.remember("the zanzibar host is flaky")
    backup = memory.project.folder / "backups" / "memory-1.db"
    backup.mkdir(parents=True)  # It can be neither cleaned nor deleted.
    async with running(memory) as person:
        await person.press("D", "y")
        assert memory.unfinished_erase() and "may still be on disk" in person.sees


async def test_confirm_accepts_a_held_write(memory):
    memory.settings.set("hold_agent_writes", True)
    held = memory.acting_as(Actor("agent", "s")).remember("Deploys go out on Fridays")
    async with running(memory) as person:
        assert "pending" in person.sees
        await person.press("c")
    assert statuses(memory, held.id) == ["active"]


async def test_copy_gives_the_id_or_the_text(memory, stocked):
    async with running(memory) as person:
        await person.press("y")
        assert person.app.clipboard == stocked.lock
        await person.press("Y")
        assert "Cause acquire() trusts any lock file that it finds" in person.app.clipboard


async def test_a_refusal_is_shown_and_a_held_lock_does_not_freeze_the_app(memory, stocked, shop):
    with Memory.open(shop, wait=0.05) as impatient:
        async with running(impatient) as person:
            await person.press("j", "c")
            assert f"already replaced by {stocked.lock}" in person.told
            with memory.batch():
                await person.press("G", "d")
                assert "Another process" in person.told or "busy" in person.told
                await person.type("/cents")
                assert person.app.screen.rows.current == stocked.money
    assert statuses(memory, stocked.temp) == ["active"]


async def test_a_preview_gives_no_id_to_a_record_that_is_not_saved_yet(memory, stocked):
    memory.recall("a cart lock outlives a crash")
    async with running(memory) as person:
        await person.press("C")
        await person.type(" or a kill")
        await person.press("ctrl+s")
        await person.type("seen after SIGKILL")
        await person.press("ctrl+s")
        assert f"- loses   {stocked.lock}" in person.sees and "+ gains   (new)" in person.sees


async def test_the_calls_that_a_guard_would_have_denied_can_be_paged_through(memory, shop):
    for number in range(20):
        lines = [
            line.replace("python3 test_cart.py", f"make target{number}")
            for line in sample("claude-code", shop, f"s{number}")
        ]
        place("claude-code", shop, f"s{number}", lines)
    memory.past.learn()
    memory.remember("Use just in this project", triggers=[{"command": "make"}])
    async with running(memory, (80, 20)) as person:
        await person.press("N")
        first_page = set(re.findall(r"target\d+", person.sees))
        await person.press("pagedown")
        assert set(re.findall(r"target\d+", person.sees)) - first_page
        await person.press("pageup")
        assert set(re.findall(r"target\d+", person.sees)) == first_page
