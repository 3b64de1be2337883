"""Damage is told, never taken for an empty store, and repaired as far as can be."""

import random
from contextlib import closing

import apsw
import pytest

from hardwon import HardwonError, Memory, hook
from hardwon.db import integrity, registry
from hardwon.errors import StoreBusy, StoreDamaged
from hardwon.model.record import Actor
from hardwon.records import health
from tests.benchmarks import stores
from tests.support.bytes_on_disk import files_holding

NOISE = random.Random(0).randbytes
DAMAGE = {
    "emptied": lambda path, data: path.write_bytes(b""),
    "deleted": lambda path, data: path.unlink(),
    "overwritten": lambda path, data: path.write_bytes(NOISE(len(data))),
    "header overwritten": lambda path, data: path.write_bytes(NOISE(4096) + data[4096:]),
    "truncated": lambda path, data: path.write_bytes(data[: len(data) * 2 // 3]),
    "holed": lambda path, data: path.write_bytes(data[:40960] + bytes(16384) + data[57344:]),
}


def filled(shop, backups):
    with Memory.open(shop) as memory:
        memory.settings.set("backups", backups)
        stores.fill(memory, 60)
        memory.remember("Never edit the wombat table", kind="constraint")
        return memory.get_many(memory.browse()), memory.workspace.local.database.path


def healthy(shop):
    return all(check.ok for check in health.examine(shop))


@pytest.mark.parametrize("how", DAMAGE)
def test_a_backup_restores_a_destroyed_store(shop, how):
    records, path = filled(shop, backups=3)
    DAMAGE[how](path, path.read_bytes())
    damaged = path.read_bytes() if path.exists() else None
    assert not healthy(shop)
    if how != "holed":
        with pytest.raises(StoreDamaged, match="doctor --repair"):
            Memory.open(shop)
        assert hook.recall("anything", cwd=shop) == ""
    health.repair(shop)
    assert healthy(shop)
    with Memory.open(shop) as memory:
        assert memory.get_many([record.id for record in records]) == records
        assert memory.search("wombat")
    assert [kept.read_bytes() for kept in path.parent.glob("damaged/*.db")] == [damaged] * (
        damaged is not None
    )


@pytest.mark.parametrize(("how", "least"), [("header overwritten", 61), ("holed", 55), ("truncated", 30)])
def test_without_a_backup_what_is_left_is_salvaged_and_erase_reaches_the_original(shop, home, how, least):
    _, path = filled(shop, backups=0)
    DAMAGE[how](path, path.read_bytes())
    health.repair(shop)
    with Memory.open(shop) as memory:
        ids = memory.browse()
        assert len(ids) >= least
        title = memory.get(ids[0]).title
        memory.erase(ids[0])
    assert files_holding(home, title) == []


def test_derived_indexes_rebuild(shop):
    _, path = filled(shop, backups=0)
    with closing(apsw.Connection(str(path))) as connection:
        connection.execute("DROP TABLE words; DELETE FROM catalog")
    assert not healthy(shop)
    health.repair(shop)
    with Memory.open(shop) as memory:
        assert (len(memory.browse()), len(memory.search("wombat"))) == (61, 1)


def test_a_damaged_trail_leaves_the_records_usable(shop):
    _, path = filled(shop, backups=0)
    for file in path.parent.glob("audit.db*"):
        file.write_bytes(NOISE(9000))
    with Memory.open(shop) as memory:
        memory.remember("Still works")
        assert len(memory.search("works")) == 1
        assert "audit.db" in memory.faults()[0].cause
    health.repair(shop)
    assert "wombat" in hook.recall("anything", cwd=shop)


def test_a_process_that_outlives_a_repair_writes_to_the_new_file(shop):
    _, path = filled(shop, backups=3)
    with Memory.open(shop) as resident:
        path.unlink()
        health.repair(shop)
        note = resident.remember("Written after the repair")
    with Memory.open(shop) as memory:
        assert memory.get(note.id) == note


def test_a_newer_format_is_refused_untouched(shop):
    _, path = filled(shop, backups=0)
    with closing(apsw.Connection(str(path))) as connection:
        connection.execute("PRAGMA user_version = 999")
    before = path.read_bytes()
    for attempt in (Memory.open, health.repair):
        with pytest.raises(HardwonError, match="newer Hardwon"):
            attempt(shop)
    assert path.read_bytes() == before


def test_a_held_lock_stops_writers_and_not_recall(memory, shop):
    note = memory.remember("Never edit the price table", kind="constraint")
    with memory.batch(), Memory.open(shop, wait=0.05) as other:
        with pytest.raises(StoreBusy):
            other.remember("Has to wait")
        assert note.id in hook.recall("anything", cwd=shop)


def test_a_full_disk_is_a_refusal_that_loses_nothing(memory):
    kept = memory.remember("Written in time")
    database = memory.workspace.local.database
    database.rows(f"PRAGMA max_page_count = {database.value('PRAGMA page_count')}")
    with pytest.raises(HardwonError, match="disk is full"):
        memory.remember("walrus " * 2800)
    assert (memory.browse(), memory.search("walrus")) == ([kept.id], [])


def test_a_newer_format_is_refused_by_a_process_that_has_it_open(memory):
    memory.remember("Written in time")
    with closing(apsw.Connection(str(memory.workspace.local.database.path))) as connection:
        connection.execute("PRAGMA user_version = 999")
        for attempt in (
            lambda: memory.remember("Too late"),
            lambda: memory.continuity.update(next=["Too late"]),
            lambda: memory.exchange.trust(False),
            lambda: memory.recall("anything"),
        ):
            with pytest.raises(HardwonError, match="newer Hardwon"):
                attempt()
        assert connection.execute("SELECT writes FROM totals").get == 1


@pytest.mark.parametrize("backups", [0, 3])
def test_whichever_page_is_lost_no_branch_gets_anothers_state(shop, git, backups):
    git(shop, "init")
    with Memory.open(shop) as memory:
        memory.settings.set("backups", backups)
        for number, branch in enumerate(["main", "feature"] * 4):
            git(shop, "symbolic-ref", "HEAD", f"refs/heads/{branch}")
            memory.continuity.update(task={"title": f"task of {branch}"}, progress=f"step{number} " * 300)
        expected, path = memory.continuity.branches(), memory.workspace.local.database.path
    sound = path.read_bytes()
    for start in (start for start in range(0, len(sound), 4096) if b"feature" in sound[start : start + 4096]):
        path.write_bytes(sound[:start] + bytes(4096) + sound[start + 4096 :])
        health.repair(shop)
        with Memory.open(shop) as memory:
            states = memory.continuity.branches()
            assert {(state.branch, state.task.title) for state in states} == {
                (branch, f"task of {branch}") for branch in ("main", "feature")
            }
            assert states == expected or not backups


def test_a_repair_brings_back_nothing_that_was_removed_since_the_backup(shop):
    with Memory.open(shop) as memory:
        moved, held = memory.remember("Goes global"), memory.remember("Has a change waiting")
        memory.settings.set("hold_agent_writes", True)
        memory.acting_as(Actor("agent")).edit(held.id, text="A change that is rejected")
    with Memory.open(shop) as memory:
        memory.settings.set("backups", 0)
        memory.edit(moved.id, scope="global")
        memory.reject(held.id)
        database = memory.workspace.local.database
        start = (database.value("SELECT rootpage FROM sqlite_schema WHERE name = 'terms'") - 1) * 4096
    data = database.path.read_bytes()
    database.path.write_bytes(data[:start] + bytes(4096) + data[start + 4096 :])
    assert "damaged file is kept" in health.repair(shop)[0]
    with Memory.open(shop) as memory:
        assert memory.get(moved.id).scope == "global"
        assert not any(item.held for item in memory.curation.review())


def test_an_older_backup_serves_when_the_newest_is_damaged(shop):
    for text in ("The first note", "The second note"):
        with Memory.open(shop) as memory:
            memory.remember(text)
    for path in (memory.workspace.local.database.path, max(memory.project.folder.glob("backups/*"))):
        path.write_bytes(NOISE(9000))
    health.repair(shop)
    with Memory.open(shop) as memory:
        assert [hit.record.text for hit in memory.search("note")] == ["The first note"]


def test_a_store_whose_records_have_no_index_terms_is_sound(memory):
    memory.remember("Do not do that")
    assert integrity.check_store(memory.workspace.local) == 1


@pytest.mark.parametrize("damage", ["emptied", "overwritten", "truncated"])
def test_a_damaged_backup_is_told_and_replaced(shop, damage):
    with Memory.open(shop) as memory:
        memory.remember("Prices are in cents")
    (copy,) = (memory.project.folder / "backups").iterdir()
    DAMAGE[damage](copy, copy.read_bytes())
    assert [check.name for check in health.examine(shop) if not check.ok] == ["backup"]
    assert any("1 damaged backup" in line for line in health.repair(shop))
    assert all(check.ok for check in health.examine(shop)) and files_holding(copy.parent, "in cents")


def test_a_repair_saves_the_entries_that_are_left_of_a_trail(shop):
    _, path = filled(shop, backups=0)
    with Memory.open(shop) as memory:
        memory.recall("may I edit the wombat table?", session="codex/1")
        recalls = memory.audit("recall")
    with closing(apsw.Connection(str(path.with_name("audit.db")))) as connection:
        connection.execute(f"UPDATE tiny_{registry.ENTRIES} SET doc = '{{' WHERE id = 1")
    assert not healthy(shop)
    health.repair(shop)
    assert healthy(shop)
    with Memory.open(shop) as memory:
        assert memory.audit("recall") == recalls != []
