"""A long import commits in steps. Others write in between, and it stays one undo however it ends."""

import json
import subprocess
import sys

import pytest

from hardwon import HardwonError, Memory
from hardwon.errors import Conflict
from hardwon.importing import discovery, steps
from hardwon.importing.formats.items import Incoming, Source
from hardwon.model.record import Actor
from hardwon.records import undoing
from tests.support.stores import counts, everything, write

KILLED = """
import os, sys
from hardwon import Memory
from hardwon.errors import Conflict
from hardwon.importing import merging, steps

steps._WRITES_A_STEP, steps._STEP_SECONDS, merge = 10, 60, merging.Merger.merge
merging.Merger.merge = lambda self, record, *more: os._exit(9) if "25" in record.text else merge(self, record, *more)
Memory.open().exchange.import_from(sys.argv[1])
"""


@pytest.fixture
def source(tmp_path, monkeypatch):
    """Thirty-five notes, and the first again."""
    monkeypatch.setattr(steps, "_WRITES_A_STEP", 10)
    notes = [{"text": f"Service {n} has a port of its own"} for n in range(35)]
    lines = map(json.dumps, [*notes, notes[0] | {"tags": ["again"]}])
    return write(tmp_path / "notes.jsonl", "\n".join(lines))


def live(memory):
    return [record.text for record in everything(memory) if record.live]


def test_others_write_between_its_steps_and_it_is_one_undo(memory, shop, source):
    with Memory.open(shop, actor=Actor("agent", "one"), wait=0) as agent:
        written = []
        report = memory.exchange.import_from(
            source, progress=lambda *_: written.append(agent.remember(f"Look {len(written)}").text)
        )
    assert counts(report) == {"taken": 35, "updated": 1} and len(written) >= 4
    assert len(memory.undo().records) == 35
    assert live(memory) == written
    memory.redo()
    assert len(live(memory)) == 35 + len(written)


def test_its_preview_holds_no_lock_and_counts_the_same(memory, shop, source):
    memory.remember("Service 30 has a port of its own")
    locked = []
    with Memory.open(shop, wait=0) as other:

        def look(*_):
            with other.workspace.local.transaction():
                locked.append(True)

        preview = memory.exchange.import_from(source, dry_run=True, progress=look)
    assert locked and len(everything(memory)) == 1
    assert (
        counts(preview)
        == counts(memory.exchange.import_from(source))
        == {"taken": 34, "merged": 1, "updated": 1}
    )


def test_killed_it_keeps_whole_steps_as_one_undo_and_can_be_finished(memory, shop, source):
    memory.remember("Prices are in cents")
    assert subprocess.run([sys.executable, "-c", KILLED, source], cwd=shop).returncode == 9
    assert len(live(memory)) == 21
    memory.undo()
    assert live(memory) == ["Prices are in cents"]
    memory.redo()
    report = memory.exchange.import_from(source)
    assert (report.outcomes["present"], report.outcomes["taken"], len(live(memory))) == (20, 15, 36)


def test_a_misspelt_project_is_refused_before_any_step(memory, tmp_path, monkeypatch):
    monkeypatch.setattr(steps, "_WRITES_A_STEP", 1)
    ours = Source("test", tmp_path, lambda _: [Incoming("one", {"id": "abcdefghjk", "text": "Ours"})])
    theirs = Source("test", tmp_path, lambda _: [Incoming("two", {"text": "Theirs"}, project="till")])
    monkeypatch.setattr(discovery, "at", lambda _: discovery.Discovered([ours, theirs]))
    with pytest.raises(HardwonError, match="No project in the source is called typo"):
        memory.exchange.import_from(tmp_path, from_projects=["typo"])
    assert not everything(memory)


@pytest.fixture
def between_parts(memory, source, monkeypatch):
    """Imports the notes. Their undo then takes four commits, and runs the next of these calls after each."""
    memory.remember("Prices are in cents")
    memory.exchange.import_from(source)
    calls, revert = [], undoing._revert

    def watched(writer, entry, back):
        ids = revert(writer, entry, back)
        if calls:
            calls.pop(0)()
        return ids

    monkeypatch.setattr(undoing, "_RECORDS_A_COMMIT", 10)
    monkeypatch.setattr(undoing, "_revert", watched)
    return calls


def last_imported(memory):
    return next(record.id for record in everything(memory) if "Service 34" in record.text)


def test_others_write_while_it_is_undone_and_redone(memory, shop, between_parts):
    with Memory.open(shop, wait=0) as other:
        between_parts.append(lambda: other.remember("Written during the undo"))
        assert len(memory.undo().records) == 35
        assert live(memory) == ["Prices are in cents", "Written during the undo"]
        between_parts.append(lambda: other.remember("Written during the redo"))
        assert len(memory.redo().records) == 35 and len(live(memory)) == 38
    assert [len(memory.undo().records) for _ in range(4)] == [1, 35, 1, 1] and not live(memory)


@pytest.mark.parametrize("meanwhile", [False, True])
def test_an_edit_in_the_way_leaves_all_of_it_in_place(memory, shop, between_parts, meanwhile):
    with Memory.open(shop, actor=Actor("agent", "one"), wait=0) as agent:
        between_parts.append(lambda: agent.edit(last_imported(memory), weight=5))
        if not meanwhile:
            between_parts.pop()()
        with pytest.raises(Conflict, match="has changed since"):
            memory.undo()
        assert len(live(memory)) == 36
        assert len(memory.undo().records) == 1
        agent.undo()
    assert len(memory.undo().records) == 35 and not live(memory)


@pytest.mark.parametrize(("then", "left"), [("undo", 1), ("redo", 36)])
def test_an_undo_that_is_cut_short_can_be_finished_or_taken_back(memory, between_parts, then, left):
    between_parts += [list, sys.exit]
    with pytest.raises(SystemExit):
        memory.undo()
    assert len(live(memory)) == 16
    getattr(memory, then)()
    assert len(live(memory)) == left
