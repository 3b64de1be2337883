"""The examples of docs/curation.md."""

from tests.sources.manual import run_commands
from tests.support.manual import blocks


def test_the_commands(shop, memory):
    memory.remember("The checkout lock outlives a crash of the worker")
    copy = memory.remember("The checkout lock outlives a crash of a worker process")
    note = memory.remember("Prices are floats")
    kept, other = (memory.record("Totals drift", "fact", root_cause=cause, tags=[cause]) for cause in "ab")
    third = memory.remember("Sign commits")
    stand_ins = {"ry4m96xbt1": copy.id, "ID": note.id, "ID...": third.id, "KEPT": kept.id, "OTHER": other.id}
    run_commands(shop, "curation.md", "console", stand_ins)
    assert [memory.get(record.id).status for record in (copy, other)] == ["superseded"] * 2


def test_the_python(memory, code):
    record = memory.remember("The lock outlives a crash", files=["lock.py"])
    copy = memory.remember("The lock outlives any crash of ours")
    code.unlink()
    exec(*blocks("curation.md", "python"), {"memory": memory, "record_id": record.id})
    assert memory.get(copy.id).status == "invalidated"
