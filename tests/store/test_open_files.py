"""Under Windows' rule that nothing open is renamed or deleted, which is imitated here on Linux."""

import glob
import os
import threading
from contextlib import suppress

import pytest

from hardwon import HardwonError, Memory
from hardwon.db import backups, spool
from hardwon.db.store import Store
from hardwon.errors import StoreBusy
from hardwon.project import home as files
from hardwon.records import health, projects
from tests.support.bytes_on_disk import files_holding

pytestmark = pytest.mark.skipif(not os.path.isdir("/proc/self/fd"), reason="lists open files as Linux does")


@pytest.fixture(autouse=True)
def windows(monkeypatch):
    def refusing(change):
        def changed(*paths, dir_fd=None):
            base = os.readlink(f"/proc/self/fd/{dir_fd}") if dir_fd else ""
            for descriptor in glob.glob("/proc/self/fd/*"):
                with suppress(FileNotFoundError):
                    opened = os.readlink(descriptor)
                    for path in (os.path.join(base, path) for path in paths):
                        if os.path.isfile(opened) and f"{opened}/".startswith(f"{path}/"):
                            error = PermissionError(13, "It is being used by another process", path)
                            error.winerror = 32
                            raise error
            return change(*paths, **({"dir_fd": dir_fd} if dir_fd else {}))

        return changed

    for name in ("replace", "rename", "unlink"):
        monkeypatch.setattr(os, name, refusing(getattr(os, name)))


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(files, "_OPEN_FILE_WAIT", 0)


def read_for_a_moment(path):
    threading.Timer(0.05, path.open().close).start()


def test_a_moments_reader_stops_no_change_of_settings_shared_files_or_the_spool(memory, shop, git):
    git(shop, "init")
    folder, note = memory.project.folder, memory.remember("Prices are in cents")
    memory.settings.set("max_records", 2)
    read_for_a_moment(folder / "settings.toml")
    memory.settings.set("max_records", 4)
    assert memory.settings.current().max_records == 4

    shared = shop / memory.exchange.share(note.id)[0].path
    read_for_a_moment(shared)
    memory.edit(note.id, text="Prices are in pence")
    assert "pence" in shared.read_text()
    read_for_a_moment(shared)
    memory.exchange.stop_sharing(note.id)
    assert not shared.exists()

    read_for_a_moment(entry := spool.put(folder, {"items": []}))
    assert spool.remove(entry) and not spool.remove(entry)
    assert not memory.faults()


def test_an_erase_waits_for_an_open_backup_and_is_finished_later(memory, shop, home, impatient):
    note = memory.remember("The wombatine ledger is kept by hand")
    backups.take(memory.workspace.local, 3)
    with backups.existing(memory.project.folder)[0].open(), Memory.open(shop):
        memory.erase(note.id)
        assert not all(check.ok for check in health.examine(shop))
    Memory.open(shop).close()
    assert all(check.ok for check in health.examine(shop)) and not files_holding(home, "wombatine")


@pytest.mark.parametrize("name", ["memory.db", "audit.db"])
def test_a_repair_changes_nothing_while_the_file_is_open_elsewhere(shop, name, impatient):
    with Memory.open(shop) as memory:
        note, folder = memory.remember("Prices are in cents"), memory.project.folder
    for log in folder.glob(f"{name}-*"):
        log.unlink()
    (folder / name).write_bytes(b"noise" * 2000)
    with (folder / name).open(), pytest.raises(HardwonError, match="close that and try again"):
        health.repair(shop)
    assert not (folder / "damaged").exists()
    health.repair(shop)
    with Memory.open(shop) as memory:
        assert memory.get(note.id) == note and all(check.ok for check in health.examine(shop))


@pytest.fixture
def other(tmp_path):
    (tmp_path / "other").mkdir()
    with Memory.open(tmp_path / "other") as opened:
        return opened.project


def test_a_link_waits_until_nobody_else_has_the_store_open(memory, shop, other, impatient):
    note, folder = memory.remember("Prices are in cents"), memory.project.folder
    with Memory.open(shop) as agent, pytest.raises(HardwonError, match="close that and try again"):
        agent.get(note.id)
        memory.projects.link(other.id)
    assert memory.projects.link(other.id) == 1 and not folder.exists()
    with Memory.open(shop) as linked:
        assert linked.project.id == other.id and linked.get(note.id).text == note.text


def test_whoever_opens_the_store_during_a_link_cannot_write_to_what_is_left(memory, other, monkeypatch):
    late = Store(memory.workspace.local.database.path, "project")
    monkeypatch.setattr(projects, "require_closed", lambda _: late.writes())
    memory.projects.link(other.id)
    with pytest.raises(StoreBusy, match="left behind by a link"), late.transaction():
        pass
    late.database.close()
