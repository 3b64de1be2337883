"""Replay, "why not", expectations and the Recalls screen over a full audit trail, by words alone."""

import asyncio
import os
import time

from hardwon_tui.places import Place
from tests.benchmarks.stores import opened, prompts
from tests.benchmarks.timing import each, once, row, sizes
from tests.support.driving import running

EXPECTATIONS = 1000


async def screen(memory, size):
    async def timed(step):
        began = time.perf_counter()
        await step
        return (time.perf_counter() - began) * 1000

    async with running(memory, start=Place("records")) as person:
        row("Recalls screen, opened and at rest", size, await timed(person.press("2")), "50,000 entries")
        row("Recalls screen, next recall", size, [await timed(person.press("j")) for _ in range(20)])
        row("Recalls screen, search of prompts", size, await timed(person.type("/zq\n")))
        await person.press("t")
        typed = prompts(memory, 2)[1][:40].replace("\n", " ")
        row("playground, a keystroke", size, [await timed(person.type(letter)) for letter in typed])


def measure(memory, size):
    asked, ids = prompts(memory, 60, seed=5), memory.browse(limit=EXPECTATIONS)
    logged = [memory.recall(prompt) for prompt in asked]
    row("replay", size, each(lambda recall: memory.replay(recall.id), logged))
    row(
        "why not, with every lift tried",
        size,
        each(lambda r: memory.curation.why_not.explain(r, ids[0]), logged),
    )
    asyncio.run(screen(memory, size))
    row("unlogged recall, no expectations", size, each(memory.rehearse, asked))
    expectations = memory.curation.expectations
    recalls = [memory.rehearse(prompt) for prompt in prompts(memory, EXPECTATIONS, seed=6)]
    row(
        "set an expectation",
        size,
        each(lambda r: expectations.add(r, ids[len(r.prompt) % len(ids)]), recalls),
    )
    row(f"unlogged recall, {EXPECTATIONS:,} expectations", size, each(memory.rehearse, asked))
    row(f"check {EXPECTATIONS:,} expectations", size, once(expectations.check))


if __name__ == "__main__":
    os.environ["HARDWON_SEMANTIC"] = "0"
    for size in sizes():
        with opened(size, full_trail=True) as memory:
            measure(memory, size)
