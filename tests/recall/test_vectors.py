"""The vector index, with made-up vectors."""

import numpy as np
import pytest

from hardwon.db.vectors import Embedding, Space, pack


@pytest.fixture
def store(memory):
    with memory.batch():
        for number in range(600):
            memory.remember(f"note {number}")
    return memory.workspace.local


def fill(store, dimensions):
    vectors = dict(zip(range(1, 601), np.random.default_rng(0).normal(size=(600, dimensions)), strict=True))
    with store.transaction():
        store.vectors.start(Space("made up", 0.0, False, pack(vectors[1])))
        assert store.vectors.count_missing() == 600
        records = store.numbered(vectors)
        store.vectors.put([Embedding(doc, records[doc].digest(), pack(v)) for doc, v in vectors.items()])
    return vectors


@pytest.mark.parametrize("dimensions", [384, 300])
def test_the_nearest_is_among_those_found_by_signs(store, dimensions):
    vectors, rng = fill(store, dimensions), np.random.default_rng(1)
    assert store.vectors.missing(10) == []
    for doc in (1, 255, 256, 257, 600):
        query = vectors[doc] + 1.5 * rng.normal(size=dimensions)
        near = store.vectors.nearest(pack(query), 20)
        cosines = store.vectors.cosines(pack(query), near)
        exact = query @ vectors[doc] / np.linalg.norm(query) / np.linalg.norm(vectors[doc])
        assert len(near) == 20
        assert max(cosines, key=cosines.get) == doc
        assert cosines[doc] == pytest.approx(exact, abs=0.005)


def test_a_vector_computed_for_a_record_that_changed_meanwhile_is_dropped(memory, store):
    vectors = fill(store, 384)
    edited, erased = store.numbered([5, 6]).values()
    memory.edit(edited.id, text="something else")
    memory.erase(erased.id)
    with store.transaction():
        store.vectors.put([Embedding(5, edited.digest(), pack(vectors[5]))])
        store.vectors.put([Embedding(6, erased.digest(), pack(vectors[6]))])
    assert store.vectors.missing(10) == [5]
    assert store.vectors.get(5) == store.vectors.get(6) == b""
    assert 6 not in store.vectors.nearest(pack(vectors[6]), 1000)
