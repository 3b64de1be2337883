"""Finding and fetching the model."""

import os

import pytest

from hardwon import HardwonError
from hardwon.model.record import Actor
from hardwon.recall.embeddings import models
from tests.support.commands import hardwon_json


def lay_out(folder):
    pytest.importorskip("onnxruntime")
    (folder / "onnx").mkdir(parents=True)
    (folder / "onnx" / "model.onnx").touch()
    (folder / "tokenizer.json").touch()


def test_the_default_model_is_where_the_hubs_client_put_it(model):
    from huggingface_hub import try_to_load_from_cache

    revision = os.path.basename(model.folder)
    cached = try_to_load_from_cache("Xenova/all-MiniLM-L6-v2", "tokenizer.json", revision=revision)
    assert cached == model.tokenizer


@pytest.mark.parametrize(
    ("variable", "below"), [("HF_HUB_CACHE", "."), ("HF_HOME", "hub"), ("XDG_CACHE_HOME", "huggingface/hub")]
)
def test_a_hub_name_is_found_in_a_moved_cache(tmp_path, monkeypatch, variable, below):
    for name in ("HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE", "HF_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv(variable, str(tmp_path))
    assert models.locate("some/model") is None
    repository = tmp_path / below / "models--some--model"
    lay_out(repository / "snapshots" / "abc")
    (repository / "refs").mkdir()
    (repository / "refs" / "main").write_text("abc")
    assert models.locate("some/model").folder == str(repository / "snapshots" / "abc")


def test_a_repository_cannot_supply_the_model(tmp_path, monkeypatch):
    lay_out(tmp_path / "some" / "model")
    lay_out(tmp_path)
    monkeypatch.chdir(tmp_path)
    assert models.locate("some/model") is models.locate("./some/model") is models.locate("") is None


def test_what_is_no_model_is_refused_by_name(tmp_path):
    pytest.importorskip("onnxruntime")
    with pytest.raises(HardwonError, match="has no ONNX model"):
        models.fetch(str(tmp_path))
    with pytest.raises(HardwonError, match="neither a hub name"):
        models.fetch("minilm")


def test_fetch_embeds_what_is_missing(model, memory, shop):
    memory.acting_as(Actor("import")).remember("Checkout charges the card twice")
    assert hardwon_json(shop, "model", "status")["without_vector"] == 1
    assert hardwon_json(shop, "model", "fetch")["without_vector"] == 0
    assert memory.recall("we billed her two times").text
