"""Every table is declared, and meets the fate that is declared for it."""

import ast
import json
from pathlib import Path

import pytest

import hardwon
from hardwon import Memory
from hardwon.db import backups, registry
from hardwon.records import health
from tests.store.write_format import fill, make_project
from tests.support.bytes_on_disk import files_holding

STORED = [spec for spec in registry.in_file(registry.STORE_FILE) if spec.name != registry.ERASURES]


@pytest.fixture
def full(memory, shop):
    make_project(shop)
    fill(memory)
    return memory


def tables(memory):
    workspace = memory.workspace
    return workspace.local.documents.tables() | workspace.trail.documents.tables()


def rows(memory, name):
    return [dict(row) for row in memory.workspace.local.table(name)]


def test_the_sample_home_has_every_declared_table_and_no_other(full):
    assert tables(full) == registry.TABLES.keys() - {registry.ERASURES}


def test_a_table_that_is_not_declared_cannot_be_used(memory):
    for holder, name in ((memory.workspace.local, "novelties"), (memory.trail, registry.RECORDS)):
        with pytest.raises(LookupError, match="Declare it"):
            holder.table(name)


def test_no_source_file_spells_a_tables_name():
    spelled = [
        f"{path.name}:{call.lineno}"
        for path in Path(hardwon.__file__).parent.rglob("*.py")
        for call in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(call, ast.Call)
        and getattr(call.func, "attr", "") in ("table", "put")
        and isinstance(next(iter(call.args), None), ast.Constant)
    ]
    assert spelled == []


def test_link_carries_what_is_declared(full, tmp_path):
    before = {spec.name: rows(full, spec.name) for spec in STORED}
    usage = full.trail.usage()
    with Memory.open(make_project(tmp_path / "other")) as other:
        full.projects.link(other.project.id)
        for spec in STORED:
            if spec.link == "merge":
                assert rows(other, spec.name) == before[spec.name], spec.name
        assert rows(other, registry.SHARE_TRUST) == []
        assert other.trail.usage() == usage


def test_an_export_restores_what_is_declared(full, tmp_path):
    full.exchange.export(file := tmp_path / "all.json", audit=True)
    exported = {spec.exported_as or spec.name for spec in registry.TABLES.values() if spec.export != "skip"}
    assert json.loads(file.read_bytes()).keys() == {"hardwon", *exported}
    with Memory.open(make_project(tmp_path / "other")) as other:
        for _ in range(2):
            other.exchange.import_from(file)
        for spec in STORED:
            if spec.export == "rows":
                assert len(rows(other, spec.name)) == len(rows(full, spec.name)), spec.name


def test_a_repair_from_a_backup_keeps_what_is_declared(full, shop):
    before = {spec.name: rows(full, spec.name) for spec in STORED}
    backups.take(full.workspace.local, 1)
    full.close()
    full.workspace.local.database.path.write_bytes(b"")
    health.repair(shop)
    with Memory.open(shop, hurried=True) as memory:
        for spec in STORED:
            if spec.salvage == "fill":
                assert rows(memory, spec.name) == before[spec.name], spec.name
        assert memory.continuity.state().progress.summary == "Found the cause"
        assert not memory.exchange.trusted()


@pytest.mark.parametrize("spec", STORED, ids=lambda spec: spec.name)
def test_a_write_makes_a_backup_due_as_declared(memory, spec):
    memory.workspace.local.table(spec.name).insert({spec.key: "k"})
    memory.close()
    assert bool(backups.existing(memory.project.folder)) == spec.backup


def test_a_new_table_needs_only_its_declaration(memory, home, monkeypatch, tmp_path):
    shape = {"key": str, "text": str}
    spec = registry.TableSpec(
        "novelties", registry.STORE_FILE, "merge", "rows", shape, "fill", True, "quotes"
    )
    monkeypatch.setitem(registry.TABLES, spec.name, spec)
    note = memory.remember("Quokkaberg pays on paper")
    memory.workspace.local.table(spec.name).insert({"key": "k", "text": f"{note.text}, they say"})
    memory.erase(note.id)
    assert files_holding(home, "Quokkaberg") == []
    memory.exchange.export(file := tmp_path / "all.json")
    with Memory.open(make_project(tmp_path / "other")) as other:
        other.exchange.import_from(file)
        assert rows(other, spec.name) == [{"key": "k", "text": "[erased], they say"}]
