import random

import pytest

from hardwon import HardwonError, Memory
from hardwon.records import erasing
from tests.benchmarks import stores
from tests.support.bytes_on_disk import files_holding

MARKER = "quokkamark"
PROMPT = f"why does the {MARKER} vault rotation fail"


def secret_finding(memory, scope="project"):
    record = memory.record(
        problem=f"The {MARKER} vault rotation fails",
        conclusion="fact",
        tags=[MARKER],
        files=[f"{MARKER}.py"],
        scope=scope,
    )
    return memory.edit(record.id, root_cause=f"{MARKER.upper()} expired", reason=f"checked {MARKER}")


def test_the_text_is_in_no_byte_and_the_events_stay(shop, home):
    rng = random.Random(1)
    with Memory.open(shop) as memory:
        memory.recall(f"note that {MARKER} is the code word")
        stores.fill(memory, 150)
        record = secret_finding(memory)
        for _ in range(60):
            memory.record(**stores.finding(rng))
        recalls = [memory.recall(PROMPT, files=[f"{MARKER}.py"], session=f"s{n}") for n in range(5)]
        memory.search(MARKER)
    assert any("backups" in path.parts for path in files_holding(home, MARKER))

    with Memory.open(shop) as memory, Memory.open(shop) as bystander:
        bystander.search("vault", log=False)
        assert memory.erase(record.id) == 1
        assert files_holding(home, MARKER) == []
        for recall in recalls:
            then = memory.replay(recall.id).then
            assert then.injected == (record.id,)
            assert f"[{record.id}] [erased]" in then.text
        assert len(bystander.browse()) == 210
        with pytest.raises(HardwonError, match="No record"):
            memory.get(record.id)


def test_a_global_record_leaves_every_projects_trail(memory, home, tmp_path):
    record = secret_finding(memory, "global")
    (tmp_path / "other").mkdir()
    with Memory.open(tmp_path / "other") as other:
        assert other.recall(PROMPT).injected == (record.id,)
        memory.erase(record.id)
        assert files_holding(home, MARKER) == []


def test_an_interrupted_erase_finishes_at_the_next_open(shop, home, monkeypatch):
    with Memory.open(shop) as memory, monkeypatch.context() as patch:
        record = secret_finding(memory)
        memory.recall(PROMPT)
        patch.setattr(erasing, "finish", lambda *_, **__: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            memory.erase(record.id)
    assert files_holding(home, MARKER)
    with Memory.open(shop):
        assert files_holding(home, MARKER) == []


def test_erased_text_is_refused_and_cannot_be_undone(memory):
    kept = memory.remember("Keep this")
    note = memory.remember("The first wording")
    memory.edit(note.id, text="The second wording")
    memory.erase(note.id)
    for text in ("the first wording", "The second wording."):
        with pytest.raises(HardwonError, match="erased"):
            memory.remember(text)
    assert memory.undo().records == (kept.id,)


def test_records_that_quote_it_are_named_first(memory):
    note = memory.remember("The staging box is called falcon nine")
    quoting = memory.remember("Ops said: the staging box is called Falcon Nine, so use that")
    memory.remember("The falcon is a bird")
    assert memory.quoting(note.id) == [quoting]


def test_prompts_about_other_things_are_left_alone(memory):
    record = secret_finding(memory)
    other = memory.recall("rename the coupon field")
    memory.erase(record.id)
    assert memory.replay(other.id).then.prompt == "rename the coupon field"


def test_it_leaves_the_task_state_and_the_baselines_that_quoted_it(memory, home):
    record = secret_finding(memory)
    memory.continuity.update(blockers=[f"{record.problem}, see the ticket"], next=["Rotate the vault"])
    assert MARKER in memory.continuity.bootstrap().recall.text
    memory.erase(record.id)
    assert files_holding(home, MARKER) == []
    state = memory.continuity.state()
    assert (state.blockers[0].text, state.next[0].text) == ("[erased], see the ticket", "Rotate the vault")
