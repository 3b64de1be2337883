"""Recall and search with the embedding model, and the upkeep of its vectors."""

import shutil
import subprocess
import sys
import time
from importlib.util import find_spec

import pytest

from hardwon import Memory
from hardwon.model.record import EVERYTHING, Actor
from hardwon.recall import engine
from hardwon.recall.embeddings import upkeep

PROBLEM = "Checkout charges the card twice"
REWORDED = "a customer was billed two times for one purchase"


def meaning(recall, record_id):
    return next((c.signals.get("meaning", 0) for c in recall.candidates if c.id == record_id), 0)


def wait_for_vectors(memory):
    deadline = time.monotonic() + 60
    while memory.model.status().without_vector or (memory.project.folder / "vectors.filling").exists():
        assert time.monotonic() < deadline, memory.faults()
        time.sleep(0.05)


def test_a_reworded_problem_is_recalled_as_soon_as_it_is_written(model, memory):
    record = memory.record(PROBLEM, "fact")
    recall = memory.recall(REWORDED)
    assert recall.injected == (record.id,)
    assert meaning(recall, record.id) >= 1
    assert "meaning" in memory.replay(recall.id).then.method


def test_global_notes_are_recalled_by_meaning_too(model, memory):
    memory.remember("Staging is reset every Monday")
    note = memory.remember(PROBLEM, scope="global")
    assert memory.recall(REWORDED).injected == (note.id,)


def test_without_the_model_words_decide_and_the_trail_says_why(memory, monkeypatch, tmp_path):
    record = memory.record(PROBLEM, "fact")
    assert "HARDWON_SEMANTIC" in memory.recall(REWORDED).method
    monkeypatch.delenv("HARDWON_SEMANTIC")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "empty"))
    recall = memory.recall("checkout charges twice")
    assert recall.injected == (record.id,)
    cause = "hardwon model fetch" if find_spec("onnxruntime") else "needs onnxruntime"
    assert cause in memory.replay(recall.id).then.method
    assert not memory.model.status().in_use


def test_an_edit_and_its_undo_move_the_vector(model, memory):
    record = memory.record(PROBLEM, "fact")
    memory.edit(record.id, problem="The linter rejects trailing commas")
    assert memory.recall(REWORDED).text == ""
    memory.undo()
    assert memory.recall(REWORDED).injected == (record.id,)


def test_a_vector_of_earlier_text_is_never_used(model, memory, monkeypatch):
    record = memory.record(PROBLEM, "fact")
    with monkeypatch.context() as off:
        off.setenv("HARDWON_SEMANTIC", "0")
        memory.edit(record.id, problem="The linter rejects trailing commas")
    assert memory.rehearse(REWORDED).text == ""
    assert memory.rehearse("linter rejects trailing commas").injected == (record.id,)
    assert memory.model.status().without_vector == 1


def test_an_import_is_embedded_in_the_background(model, memory):
    record = memory.acting_as(Actor("import")).record(PROBLEM, "fact")
    assert memory.model.status().without_vector == 1
    assert "no vectors yet" in memory.recall(REWORDED).method
    wait_for_vectors(memory)
    assert memory.recall(REWORDED).injected == (record.id,)


def test_erase_leaves_no_vector(model, memory, home):
    record = memory.record(PROBLEM, "fact")
    memory.remember("Staging is reset every Monday")
    store = memory.workspace.local
    vector = store.vectors.get(store.doc_ids([record.id])[0])
    assert len(vector) == 384
    memory.recall(PROBLEM)  # Logs the very same vector, as the prompt's.
    memory.erase(record.id)
    assert len(store.vectors.nearest(vector, 10)) == 1
    assert not any(vector in path.read_bytes() for path in home.rglob("*") if path.is_file())
    assert not any(entry.recall.notes.vector for entry in memory.audit("recall"))


def test_a_forgotten_record_is_not_recalled_by_meaning(model, memory):
    record = memory.record(PROBLEM, "fact")
    memory.forget(record.id)
    assert [(c.id, c.verdict) for c in memory.recall(REWORDED).candidates] == [(record.id, "inactive")]
    assert memory.search(REWORDED) == []
    assert [hit.id for hit in memory.search(REWORDED, where=EVERYTHING)] == [record.id]


def test_search_finds_by_meaning_and_lists_nothing_for_nonsense(model, memory, stock):
    ids = stock()
    assert ids["Checkout charges"] in [hit.id for hit in memory.search("double billing", limit=3)]
    assert ids["Checkout charges"] not in [h.id for h in memory.search("double billing", meaning=False)]
    assert memory.search("zxqv wombat") == memory.search("photosynthesis") == []


@pytest.mark.parametrize("prompt", ["帮我写一个快速排序", "为什么 deploy 失败", "напиши быструю сортировку"])
def test_an_english_model_never_judges_another_script(model, memory, prompt):
    for text in ("数据库连接池在高峰期耗尽", "Сборка падает по ночам", "Deploys need a signed tag"):
        memory.remember(text)
    recall = memory.recall(prompt)
    assert "only English" in recall.method
    assert not any("meaning" in candidate.signals for candidate in recall.candidates)


def test_replay_reuses_the_logged_vector(model, memory, monkeypatch):
    record = memory.record(PROBLEM, "fact")
    then = memory.recall(REWORDED)
    monkeypatch.setattr("hardwon.recall.embeddings.encoder.load", None)
    assert memory.replay(then.id).now.candidates == then.candidates
    assert engine.relevance(memory.workspace, then, [record.id]) == {record.id: then.candidates[0].relevance}


def test_another_model_rebuilds_the_vectors(model, memory, tmp_path):
    record = memory.record(PROBLEM, "fact")
    memory.settings.set("model", str(shutil.copytree(model.folder, tmp_path / "copy")), "user")
    assert memory.rehearse(REWORDED).text == ""
    memory.model.fill()
    recall = memory.recall(REWORDED)
    assert recall.injected == (record.id,)
    assert "copy" in recall.method


def test_a_projects_own_model_leaves_the_global_notes_vectors_alone(model, memory, tmp_path):
    note = memory.remember(PROBLEM, scope="global")
    (tmp_path / "other").mkdir()
    with Memory.open(tmp_path / "other") as other:
        other.settings.set("model", str(shutil.copytree(model.folder, tmp_path / "copy")), "project")
        other.remember("Staging is reset every Monday")
        other.remember("Commit subjects are imperative", scope="global")
        other.model.fill()
        assert other.model.status().without_vector == 0
        assert other.recall("checkout charges twice").injected == (note.id,)
    assert memory.model.status().without_vector == 0
    assert memory.rehearse(REWORDED).injected == (note.id,)


def test_background_filling_stops_when_its_time_is_up(model, memory, home, monkeypatch):
    for text in ("Staging is reset every Monday", "Releases are tagged", "Logs are kept for a week"):
        memory.acting_as(Actor("import")).remember(text)
    sign = memory.project.folder / "vectors.filling"
    sign.touch()
    monkeypatch.setattr(upkeep, "_BATCH", 2)
    monkeypatch.setattr(upkeep, "_SHIFT", -1)
    upkeep._fill_for_a_while(memory.workspace.local.database.path, model.name, home)
    assert memory.model.status().without_vector == 1
    assert not sign.exists()


def test_a_broken_model_costs_no_write_and_no_recall(model, memory, tmp_path):
    folder = tmp_path / "broken"
    folder.mkdir()
    shutil.copy(model.tokenizer, folder)
    (folder / "model.onnx").write_bytes(b"not a model")
    memory.settings.set("model", str(folder), "user")
    record = memory.record(PROBLEM, "fact")
    assert memory.rehearse("checkout charges twice").injected == (record.id,)
    assert "cannot be loaded" in memory.faults()[0].cause


def test_the_model_loads_only_when_it_has_a_say(model, memory, shop):
    memory.record(PROBLEM, "fact")
    script = """if True:
        import sys
        from hardwon import hook
        hook.recall("ok, continue"), hook.recall("为什么重复扣款")
        assert "numpy" not in sys.modules
        assert hook.recall(sys.argv[1])
        assert "huggingface_hub" not in sys.modules"""
    subprocess.run([sys.executable, "-c", script, REWORDED], cwd=shop, check=True)
