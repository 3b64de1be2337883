"""Durable writes without the model: one at a time, in a batch, and an erase."""

import os
import random
import tempfile
from pathlib import Path

from hardwon import Memory
from tests.benchmarks import stores
from tests.benchmarks.timing import each, once, row, sizes


def one_at_a_time(size):
    rng = random.Random(size + 1)
    with stores.opened(size, full_trail=True) as memory:
        ids = rng.sample(memory.browse(), 100)
        plain = [stores.finding(rng) | {"related_symbols": []} for _ in ids]
        row("insert", size, each(lambda fields: memory.record(**fields), plain))
        sought = [stores.finding(rng) for _ in ids]
        row(
            "insert, asking git for a symbol's file",
            size,
            each(lambda fields: memory.record(**fields), sought),
        )
        edits = [(record_id, stores.text(rng, 45)) for record_id in ids]
        row("text edit", size, each(lambda edit: memory.edit(edit[0], root_cause=edit[1]), edits))
        row("forget", size, each(memory.forget, ids))
        row("undo", size, each(lambda _: memory.undo(), ids))
        row("erase, audit trail full", size, once(lambda: memory.erase(ids[0])))


def in_a_batch(size):
    rng = random.Random(size + 2)
    findings = [stores.finding(rng) for _ in range(size)]
    with tempfile.TemporaryDirectory() as folder, Memory.open(folder, home=Path(folder) / "home") as memory:

        def write():
            with memory.batch():
                for fields in findings:
                    memory.record(**fields)

        row("batch", size, once(write))


if __name__ == "__main__":
    os.environ["HARDWON_SEMANTIC"] = "0"
    for size in sizes():
        one_at_a_time(size)
        in_a_batch(size)
