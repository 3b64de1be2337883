"""On a disk that ignores case and leaves paths as they were typed, as macOS does. It is imitated here."""

import builtins
import io
import os
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from hardwon import Memory
from hardwon.text.paths import cite


@pytest.fixture
def mac(tmp_path, shop, monkeypatch):
    listdir, isdir = os.listdir, os.path.isdir

    def on_disk(path):
        if not isinstance(path, str | Path) or not str(path).startswith(f"{tmp_path}/"):
            return path
        found = tmp_path
        for part in Path(path).relative_to(tmp_path).parts:
            try:
                found /= next(name for name in listdir(found) if name.casefold() == part.casefold())
            except (OSError, StopIteration):
                found /= part
        return str(found)

    for module, names in (
        (os, ("stat", "lstat", "listdir", "scandir")),
        (io, ["open"]),
        (builtins, ["open"]),
    ):
        for name in names:
            real = getattr(module, name)
            monkeypatch.setattr(module, name, lambda path, *a, real=real, **k: real(on_disk(path), *a, **k))
    monkeypatch.setattr("hardwon.text.paths.CASELESS_SYSTEMS", (sys.platform,))
    monkeypatch.setattr("hardwon.model.triggers.sys", SimpleNamespace(platform="darwin"))
    assert isdir(shop.with_name("SHOP"))


def test_a_project_is_the_same_in_any_case(mac, memory, shop):
    note = memory.remember("Prices are in cents")
    assert memory.projects.find(str(shop.with_name("sHop"))).id == memory.project.id
    for name in ("SHOP", "shop"):
        with Memory.open(shop.with_name(name)) as again:
            assert again.get(note.id) == note


def test_a_marker_in_the_home_folder_pools_nothing_in_any_case(mac, shop, monkeypatch):
    monkeypatch.setenv("HOME", str(shop))
    (shop / "notes").mkdir()
    with Memory.open(shop.with_name("SHOP") / "notes") as memory:
        assert memory.project.root.name == "notes"


def test_a_file_is_cited_and_shared_as_the_disk_spells_it(mac, memory, shop):
    (shop / "src").mkdir()
    (shop / "src" / "Cart.py").write_text("def total(): ...\n")
    typed = [str(shop.with_name("Shop") / "SRC" / "cart.py"), "src/CART.PY", "src/New.py"]
    note = memory.remember("Prices are in cents", files=typed)
    assert note.files == ("src/Cart.py", "src/New.py")
    assert "src/Cart.py" in (shop / memory.exchange.share(note.id)[0].path).read_text()


def test_a_trigger_matches_an_edit_in_any_case(mac, memory, shop):
    note = memory.remember("Prices are generated", triggers=[{"path": "db/prices/**"}])
    edited = shop.with_name("SHOP") / "DB" / "Prices" / "a.sql"
    assert list(memory.rehearse(str(edited), event="edit").injected) == [note.id]


def test_where_case_matters_another_case_is_another_folder(shop):
    twin = shop.with_name("SHOP")
    if twin.exists():
        pytest.skip("this disk ignores case")
    twin.mkdir()
    assert cite(str(twin / "a.py"), shop) == (twin / "a.py").as_posix()
    with Memory.open(shop) as one, Memory.open(twin) as other:
        assert one.project.id != other.project.id
