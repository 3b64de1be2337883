"""Warm recall and search, and a cold `hardwon-hook`, without the embedding model and with it."""

import json
import os
import random
import sys

import numpy as np

from hardwon.db.vectors import Embedding, pack
from tests.benchmarks import stores, timing
from tests.support.commands import program

#: Embedding takes milliseconds a record, so past this many the rest get noisy copies of real vectors.
EMBEDDED = 1000


def give_vectors(memory, size):
    from hardwon.recall.embeddings import upkeep

    store, rng = memory.workspace.local, np.random.default_rng(0)
    real = store.numbered(range(1, EMBEDDED + 1))
    took = timing.once(
        lambda: upkeep.embed_written(memory.workspace, [record.id for record in real.values()])
    )
    timing.row("embedding, each record", size, took / len(real))
    vectors = [np.frombuffer(store.vectors.get(doc), np.int8) for doc in real]
    while docs := store.vectors.missing(5000):
        copies = [
            Embedding(
                doc, record.digest(), pack(vectors[doc % len(vectors)] + rng.normal(0, 30, len(vectors[0])))
            )
            for doc, record in store.numbered(docs).items()
        ]
        with store.transaction():
            store.vectors.put(copies)


def measure(memory, size, label, seed):
    cwd = str(memory.workspace.worktree)
    prompts = list(enumerate(stores.prompts(memory, 300, seed)))
    memory.recall(prompts[0][1])
    times = timing.each(
        lambda given: memory.recall(given[1], session=f"{label}/{given[0] // 10}"), prompts[1:]
    )
    timing.row(f"warm recall, {label}", size, times)

    rng = random.Random(seed)
    short = [stores.text(rng, 4) for _ in range(100)]
    timing.row(f"warm search, 4 words, {label}", size, timing.each(memory.search, short))
    typed = [text[:end] for text in short[:10] for end in range(1, len(text))]
    times = timing.each(lambda text: memory.search(text, 200, log=False), typed)
    timing.row(f"search as you type, 200 hits, {label}", size, times)
    log = "\n".join(
        f"10:{n % 60:02} INFO {short[n % 7]} took {n} ms on worker {n % 9}" for n in range(17_000)
    )
    timing.row(f"recall for a 1 MB log, {label}", size, timing.each(memory.recall, [log[:1_000_000]] * 5))

    event = {"hook_event_name": "UserPromptSubmit", "cwd": cwd}
    events = [json.dumps({**event, "session_id": f"cold{n}", "prompt": text}) for n, text in prompts[:21]]
    timing.row(f"hardwon-hook, new process, {label}", size, timing.process([program("hardwon-hook")], events))


def main():
    for size in timing.sizes():
        with stores.opened(size, full_trail=True) as memory:
            floor = timing.process([sys.executable, "-c", "import tinydb, apsw, json"])
            timing.row('python -c "import tinydb, apsw, json"', size, floor)
            os.environ["HARDWON_SEMANTIC"] = "0"
            measure(memory, size, "no model", seed=11)
            del os.environ["HARDWON_SEMANTIC"]
            if memory.model.status().in_use:
                give_vectors(memory, size)
                measure(memory, size, "with the model", seed=12)
            assert not memory.faults(), memory.faults()


if __name__ == "__main__":
    main()
