"""The app opens on broken files, says what is wrong, and lets the person go on."""

from contextlib import closing

import apsw
import pytest

from hardwon import Memory
from tests.support.driving import running

EVERY_SCREEN_AND_DIALOG = [*"2345", "t", "escape", ",", "escape", "1", "e", "escape", "w", "1"]


@pytest.mark.parametrize("level", ["user", "project"])
async def test_broken_settings_are_named_until_they_are_mended(memory, stocked, level):
    path = memory.settings.paths[level]
    path.write_text("max_records = many\n", "utf-8")
    async with running(memory) as person:
        await person.press(*EVERY_SCREEN_AND_DIALOG)
        assert "✗ Cannot use" in person.sees and "Prices are integer cents" in person.sees
        path.write_text("max_records = 4\n", "utf-8")
        person.app.background.check_for_news()
        await person.wait()
        assert "Cannot use" not in person.sees


async def test_records_can_be_read_without_the_audit_trail(shop, home):
    with Memory.open(shop) as memory:
        memory.remember("Prices are integer cents", tags=["money"])
    for path in home.rglob("audit.*"):
        path.write_bytes(b"not a database" * 1000)
    with Memory.open(shop) as memory:
        async with running(memory) as person:
            await person.press(*EVERY_SCREEN_AND_DIALOG)
            assert "damaged" in person.sees and "#money" in person.sees


async def test_a_list_that_cannot_be_read_says_why_and_is_not_shown_as_empty(memory, stocked):
    async with running(memory) as person:
        path = memory.workspace.local.database.path
        with closing(apsw.Connection(str(path))) as connection:
            connection.execute("UPDATE tiny_records SET doc = '{'")
        await person.press("slash")
        await person.type("lock")
        assert "✗" in person.sees and "is damaged" in " ".join(person.sees.split())
