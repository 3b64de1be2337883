"""Every kind of write reaches a backup."""

import pytest

from hardwon import Memory
from hardwon.db import backups, upkeep
from tests.store.write_format import SUMMARY
from tests.support import hooking
from tests.support.waiting import eventually


def backed_up(memory, text):
    return any(text.encode() in copy.read_bytes() for copy in backups.existing(memory.project.folder)[:1])


@pytest.mark.parametrize(
    ("event", "text"),
    [
        ({"prompt": "From now on always use pnpm"}, "use pnpm"),
        ({"hook_event_name": "PostCompact", "compact_summary": SUMMARY}, "Renamed the helper"),
    ],
    ids=["rule", "summary"],
)
def test_what_the_hook_stores(memory, shop, event, text):
    memory.remember("An earlier note")
    memory.close()
    hooking.run(hooking.event(shop, **event))
    assert backed_up(memory, text)


def test_a_hand_off_while_another_process_holds_the_lock(shop):
    with Memory.open(shop) as other, Memory.open(shop, wait=0.05) as memory:
        memory.continuity.hand_off("Gift cards are done")
        with other.batch():
            memory.close()
            assert backed_up(memory, "Gift cards")


def test_the_last_write_of_a_process_that_stays_open(memory, monkeypatch):
    monkeypatch.setattr(backups, "LEAST_INTERVAL", 0.3)
    monkeypatch.setattr(backups, "_LONGEST_INTERVAL", 0.3)
    monkeypatch.setattr(upkeep, "_FIRST_DELAY", 0.01)
    for text in ("The first note", "The second note"):
        memory.remember(text)
        eventually(lambda text=text: backed_up(memory, text))


def test_a_hook_leaves_a_large_stores_backup_to_another_process(shop, monkeypatch):
    monkeypatch.setattr(backups, "_SMALL_BYTES", 0)
    monkeypatch.setattr(backups, "take", lambda *_: pytest.fail("the hook took it"))
    with Memory.open(shop, hurried=True) as memory:
        memory.remember("A rule")
    eventually(lambda: backed_up(memory, "A rule"))


def test_reading_takes_none(shop):
    with Memory.open(shop) as memory:
        memory.recall("anything")
    assert backups.existing(memory.project.folder) == []
