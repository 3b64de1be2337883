"""Which folders share a memory."""

import os
import shutil
import stat

import pytest

from hardwon import HardwonError, Memory


@pytest.fixture
def repository(tmp_path, git):
    def make(name):
        folder = tmp_path / name
        (folder / "src").mkdir(parents=True)
        (folder / "src" / "name.txt").write_text(name)
        git(folder, "init")
        git(folder, "add", ".")
        git(folder, "commit", "-m", name)
        return folder

    return make


def remember(folder, text):
    with Memory.open(folder) as memory:
        return memory.remember(text)


def texts(folder):
    with Memory.open(folder) as memory:
        return {record.text for record in memory.get_many(memory.browse())}


def test_subfolders_and_worktrees_share_a_memory(repository, git, tmp_path):
    main = repository("main")
    git(main, "pack-refs", "--all")
    assert remember(main, "from main").origin.commit == git(main, "rev-parse", "HEAD")
    git(main, "worktree", "add", "-b", "side", tmp_path / "side tree")
    remember(tmp_path / "side tree" / "src", "from the worktree")
    git(main, "worktree", "remove", tmp_path / "side tree")
    assert texts(main / "src") == {"from main", "from the worktree"}


def test_namesakes_never_see_each_other(repository):
    note = remember(repository("one/backend"), "mine")
    with Memory.open(repository("two/backend")) as other:
        assert other.browse() == []
        with pytest.raises(HardwonError):
            other.forget(note.id)


def test_memory_follows_a_move_and_the_old_path_starts_empty(repository, tmp_path):
    old = repository("old")
    remember(old, "travels")
    shutil.copytree(old, tmp_path / "new")
    shutil.rmtree(old)
    assert texts(tmp_path / "new") == {"travels"}
    assert texts(repository("old")) == set()


def test_a_plain_folder_keeps_its_memory_through_a_rename_and_git_init(shop, git, tmp_path):
    remember(shop, "stays")
    renamed = shop.rename(tmp_path / "renamed")
    (renamed / "deep").mkdir()
    assert texts(renamed / "deep") == {"stays"}
    git(renamed, "init")
    assert texts(renamed) == {"stays"}


def test_a_new_folder_does_not_inherit_from_a_deleted_one(tmp_path):
    (tmp_path / "gone").mkdir()
    remember(tmp_path / "gone", "private")
    (tmp_path / "gone").rmdir()
    (tmp_path / "new").mkdir()
    assert texts(tmp_path / "new") == set()


def test_a_clone_stays_apart_until_linked(repository, git, tmp_path):
    original, clone = repository("original"), tmp_path / "clone"
    remember(original, "theirs")
    git(tmp_path, "clone", original, clone)
    remember(clone, "ours")
    assert texts(clone) == {"ours"}
    with Memory.open(clone) as memory:
        memory.search("asked in the clone")
        assert memory.projects.link("original") == 1
    assert texts(clone) == texts(original) == {"theirs", "ours"}
    with Memory.open(clone) as memory:
        assert [entry.text for entry in memory.audit("search")] == ["asked in the clone"]


def test_a_folder_that_is_not_there_is_refused(tmp_path):
    with pytest.raises(HardwonError, match="not a folder"):
        Memory.open(tmp_path / "missing")


@pytest.mark.skipif(os.name == "nt", reason="Windows has no mode bits")
def test_the_home_is_private_and_the_project_untouched(shop, home):
    with Memory.open(shop) as memory:
        memory.remember("note")
        memory.settings.set("max_records", 2)
    assert [path for path in (home, *home.rglob("*")) if stat.S_IMODE(path.stat().st_mode) & 0o077] == []
    assert [path.name for path in shop.iterdir()] == ["pyproject.toml"]
