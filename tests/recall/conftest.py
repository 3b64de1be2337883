import pytest

from hardwon.model.settings import Settings
from hardwon.recall.embeddings import models
from tests.support import recall_sets


@pytest.fixture
def model(monkeypatch):
    """Turns the default embedding model on."""
    files = models.locate(Settings().model)
    if files is None:
        pytest.skip("the model is not here: run `hardwon model fetch --download-only`")
    monkeypatch.delenv("HARDWON_SEMANTIC")
    return files


@pytest.fixture(params=["words", "meaning"])
def either_way(request):
    """Runs a test without the model, and with it."""
    if request.param == "meaning":
        request.getfixturevalue("model")


@pytest.fixture
def stock(memory):
    """A function that stores a web shop's memory, and returns each record's id by the start of its title."""

    def load():
        records, _ = next(recall_sets.groups(recall_sets.OWN / "agent-memory"))
        stored = memory.get_many(list(recall_sets.load(memory, records)))
        return {" ".join(record.title.split()[:2]): record.id for record in stored}

    return load
