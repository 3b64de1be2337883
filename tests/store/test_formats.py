"""What any released version stored opens whole."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import apsw
import pytest

from hardwon import HardwonError, Memory
from hardwon.db import registry
from hardwon.records import health
from tests.store.write_format import ERASED_TEXT, FORMATS, PROMPT, contents
from tests.support import hooking
from tests.support.bytes_on_disk import files_holding
from tests.support.waiting import eventually


def within(then, now):
    """`now` without the keys that later versions added."""
    if isinstance(then, dict) and isinstance(now, dict):
        return {key: within(then[key], value) for key, value in now.items() if key in then}
    if isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        return [within(old, new) for old, new in zip(then, now, strict=True)]
    return now


@pytest.mark.parametrize("version", sorted(folder.name for folder in FORMATS.iterdir()))
def test_a_released_format_opens_whole(version, home, shop):
    shutil.copytree(FORMATS / version / "home", home)
    (project,) = (home / "projects").iterdir()
    with Memory.open(shop) as memory:
        memory.projects.link(project.name, moved=True)

    expected = json.loads((FORMATS / version / "contents.json").read_bytes())
    with Memory.open(shop) as memory:
        assert within(expected, contents(memory)) == expected
        assert all(check.ok for check in health.examine(shop))
        (logged,) = memory.audit("recall")
        assert memory.replay(logged.id).differs
        assert "outlives a killed run" in memory.recall(PROMPT).text
        assert [memory.search(word)[0].record.kind for word in ("整数", "subjects")] == [
            "constraint",
            "preference",
        ]
        assert memory.undo().verb == "edited"
        with pytest.raises(HardwonError, match="erased"):
            memory.remember(ERASED_TEXT)


@pytest.fixture
def old_store(home, shop):
    """The project's store is format 1's. Returns its path, and a function that runs SQL on it as it is."""
    with Memory.open(shop) as memory:
        path = memory.workspace.local.database.path
    shutil.copy(next(FORMATS.glob("1/home/projects/*/memory.db")), path)

    def sql(statement, *values):
        with closing(apsw.Connection(str(path))) as connection:
            connection.set_busy_timeout(60_000)
            return connection.execute(statement, values).get

    return path, sql


def add_notes(sql, count, **fields):
    template = json.loads(sql("SELECT doc FROM tiny_records WHERE doc ->> 'kind' = 'constraint'"))
    notes = [
        {**template, "id": f"n{n:09}", "text": f"Parcel {n} goes by wombat", "revision": 1, "standing": False}
        | fields
        for n in range(count)
    ]
    sql(
        "INSERT INTO tiny_records (key, doc) SELECT value ->> 'id', value FROM json_each(?)",
        json.dumps(notes),
    )


def test_a_hook_hands_a_large_stores_upgrade_to_a_process_that_outlives_it(old_store, shop):
    _, sql = old_store
    add_notes(sql, 2100)
    assert hooking.run(hooking.event(shop, prompt=PROMPT)) == b""
    eventually(lambda: sql("PRAGMA user_version") == 2)
    assert b"outlives a killed run" in hooking.run(hooking.event(shop, prompt=PROMPT))


def test_a_hook_upgrades_a_small_store_and_answers(old_store, shop):
    assert b"outlives a killed run" in hooking.run(hooking.event(shop, prompt=PROMPT))


def test_many_open_it_at_once(old_store, shop):
    add_notes(old_store[1], 300)

    def write(number):
        with Memory.open(shop) as memory:
            memory.remember(f"Written by {number}")

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(write, range(6)))
    with Memory.open(shop) as memory:
        assert (len(memory.search("wombat", 500)) > 50, len(memory.search("written"))) == (True, 6)
    assert all(check.ok for check in health.examine(shop))


def test_vectors_are_kept_unless_they_were_out_of_date(old_store, shop):
    _, sql = old_store
    sql("INSERT INTO vector_space VALUES ('model', 0.1, 0, zeroblob(8), 0)")
    sql("INSERT INTO vectors SELECT doc, digest + (kind = 'constraint'), zeroblob(8) FROM catalog")
    with Memory.open(shop) as memory:
        store = memory.workspace.local
        assert [record.kind for record in store.numbered(store.vectors.missing(9)).values()] == ["constraint"]


def test_a_server_of_the_old_version_cannot_write_records_afterwards(old_store, shop):
    Memory.open(shop).close()
    with pytest.raises(apsw.SQLError, match="restart"):
        old_store[1]("UPDATE totals SET changes = changes + 1")


def test_an_erase_that_the_old_version_left_unfinished_is_finished(old_store, shop, home):
    job = {"ids": ["gone000000"], "words": [], "passages": ["Check that the holder is alive"], "tokens": []}
    old_store[1]("INSERT INTO tiny_erasures (doc) VALUES (?)", json.dumps(job))
    Memory.open(shop).close()
    assert files_holding(home, "holder is alive") == []


def test_a_backup_in_the_old_format_repairs_a_store(old_store, shop):
    path, sql = old_store
    harvest = {"actor": "harvest", "session": "s"}
    add_notes(sql, 9, kind="fact", vouched=False, origin=harvest, change=harvest)
    (path.parent / "backups").mkdir()
    path.rename(path.parent / "backups" / "000000000009.db")
    health.repair(shop)
    with Memory.open(shop) as memory:
        assert memory.continuity.state().progress.summary == "Found the cause"
        assert (memory.search("wombat"), len(memory.workspace.local.table(registry.SESSION_NOTES))) == ([], 9)
        with pytest.raises(HardwonError, match="erased"):
            memory.remember(ERASED_TEXT)


def test_a_rule_stated_during_the_upgrade_is_kept(old_store, shop):
    _, sql = old_store
    add_notes(sql, 2100)
    hooking.run(hooking.event(shop, prompt="From now on always use pnpm"))
    eventually(lambda: sql("PRAGMA user_version") == 2)
    assert b"always use pnpm" in hooking.run(
        hooking.event(shop, hook_event_name="SessionStart", session_id="2")
    )


def test_a_damaged_store_in_the_old_format_is_told_and_repaired(old_store, shop):
    _, sql = old_store
    sql("UPDATE tiny_records SET doc = '{' WHERE doc ->> 'status' = 'forgotten'")
    with pytest.raises(HardwonError, match="damaged"):
        Memory.open(shop)
    assert sql("PRAGMA user_version") == 1
    health.repair(shop)
    with Memory.open(shop) as memory:
        assert "outlives a killed run" in memory.recall(PROMPT).text
