"""Telling formats apart, and reading kinds and times however a source spells them."""

import json

import pytest

from tests.support.stores import counts, everything, reasons, titled, write

#: 2026-03-02 09:00 UTC.
TIME = 1_772_442_000


def lines(*objects):
    return "\n".join(map(json.dumps, objects))


@pytest.mark.parametrize("time", [TIME, TIME * 1000, TIME * 10**6, str(TIME), "2026-03-02T10:00+01:00"])
@pytest.mark.parametrize(("name", "key"), [("atoms.jsonl", "createdAt"), ("notes.jsonl", "created_at")])
def test_kinds_in_any_case_and_times_in_any_unit(memory, tmp_path, name, key, time):
    memory.exchange.import_from(
        write(tmp_path / name, lines({"kind": " Constraint", "text": "No ORM", key: time}))
    )
    (record,) = everything(memory)
    assert (record.kind, record.standing, record.created_at) == ("constraint", True, TIME)


def test_a_date_that_was_read_as_1970_is_mended(memory, tmp_path):
    for time in ("1970-01-21T12:20:42Z", TIME):
        file = write(tmp_path / "atoms.jsonl", lines({"text": "No ORM", "createdAt": time}))
        memory.exchange.import_from(file)
    assert titled(memory, "ORM").created_at == TIME


@pytest.mark.parametrize("name", ["memory.jsonl", "memory.json"])
def test_a_knowledge_graph_becomes_notes(memory, tmp_path, name):
    graph = lines(
        {
            "type": "entity",
            "name": "Till",
            "entityType": "service",
            "observations": ["Runs Go", "Has no disk"],
        },
        {"type": "entity", "name": "Ledger", "observations": []},
        {"type": "relation", "from": "Till", "to": "Ledger", "relationType": "writes to"},
        {"type": "relation", "from": "Till"},
    )
    assert counts(memory.exchange.import_from(write(tmp_path / name, graph))) == {"taken": 4, "unreadable": 1}
    assert {record.text for record in everything(memory)} == {
        *("Till (service): Runs Go", "Till (service): Has no disk", "Ledger", "Till writes to Ledger")
    }


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("memories.jsonl", lines({"id": "7", "memory": "Likes tea"}, {"id": "8", "memory": "Uses vim"})),
        ("memories.json", '[{"id": 1, "content": "Likes tea"}]'),
        ("memories.json", '{\n "entries": [{"note": "Likes tea"}]\n}'),
        ("memories.yaml", "- Likes tea\n"),
        ("memories.toml", '[memory]\nnote = "Likes tea"\n'),
        ("memories.db", "SQLite format 3\0"),
    ],
)
def test_another_tools_file_is_not_called_a_broken_export(memory, tmp_path, name, content):
    report = memory.exchange.import_from(write(tmp_path / name, content))
    assert report.sources[0].format == "unknown format"
    assert ["does not know its format" in reason for reason in reasons(report, "unreadable")] == [True]


def test_a_summarys_notes_in_an_export_of_0_1_0_do_not_return_as_records(memory, tmp_path):
    by = {"actor": "harvest", "session": "codex/1"}
    harvested = {"status": "active", "kind": "fact", "origin": by | {"source": "a summary"}, "change": by}
    export = lines(
        {"id": "a000000001", "text": "Renamed three helpers so far", **harvested},
        {"id": "a000000002", "text": "Prices are cents", **harvested, "vouched": True},
    )
    assert counts(memory.exchange.import_from(write(tmp_path / "old.jsonl", export))) == {"taken": 1}
    assert [record.text for record in everything(memory)] == ["Prices are cents"]


def test_a_summarys_note_that_a_person_reviewed_stays_a_record(memory, tmp_path):
    by = {"actor": "harvest", "session": "codex/1"}
    harvested = {"status": "active", "kind": "fact", "origin": by | {"source": "a summary"}, "change": by}
    export = {
        "records": {
            "1": {"id": "a000000001", "text": "Renamed three helpers so far", **harvested},
            "2": {"id": "a000000002", "text": "Moved two tests so far", **harvested},
        },
        "reviewed": {"1": {"key": "a000000002", "record_id": "a000000002"}},
    }
    memory.exchange.import_from(write(tmp_path / "old.json", json.dumps(export)))
    assert [record.text for record in everything(memory)] == ["Moved two tests so far"]
