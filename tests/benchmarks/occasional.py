"""The commands, tools and screens that the other benchmarks leave out, in a small project of their own."""

import asyncio
import os
import random
import shutil
import tempfile
import time

from hardwon import Memory
from hardwon.agents import tools
from hardwon_tui.places import Place
from tests.benchmarks import stores
from tests.benchmarks.timing import each, process, row, sizes
from tests.support.commands import program
from tests.support.driving import running

RUNS = 3
RULES = '[[rules]]\nid = "layers"\nfrom = ["ui"]\nto = ["db"]\n'


def time_commands(memory, size):
    ids = random.Random(size).sample(memory.browse(), 5 * RUNS)
    recall = memory.recall(stores.prompts(memory, 2)[1]).id
    for record_id in ids[:RUNS]:
        memory.forget(record_id)
    commands = {
        "restore": lambda n: [ids[n]],
        "merge": lambda n: [ids[RUNS + n], ids[2 * RUNS + n]],
        "expect": lambda n: [recall, ids[3 * RUNS + n]],
        "share": lambda n: [ids[4 * RUNS + n]],
        "index": lambda n: [],
        "read": lambda n: ["README.md"],
        "docs-check": lambda n: [],
        "architecture-check": lambda n: [],
        "call": lambda n: [],
        "install": lambda n: ["claude-code", "--dry-run"],
        "doctor": lambda n: [],
    }
    with tempfile.TemporaryDirectory() as user:
        env = {"HOME": user} | {
            name: os.environ[name] for name in ("PATH", "HARDWON_HOME", "HARDWON_SEMANTIC")
        }
        for name, arguments in commands.items():
            runs = [[program("hardwon"), name, *arguments(n)] for n in range(RUNS)]
            row(
                f"hardwon {name}",
                size,
                [process(run, [""], cwd=memory.project.root, env=env)[0] for run in runs],
            )


def time_tools(memory, size):
    calls = {
        "index_repo": {},
        "docs_check": {},
        "docs_sync": {"title": "A proposal"},
        "architecture_check": {},
    }
    for name, arguments in calls.items():
        row(name, size, each(lambda given, name=name: tools.call(memory, name, given), [arguments] * 10))


async def time_screens(folder, size):
    for name in ("sources", "project"):
        with Memory.open(folder) as memory:
            began = time.perf_counter()
            async with running(memory, start=Place(name)):
                row(f"start to {name}", size, (time.perf_counter() - began) * 1000)


if __name__ == "__main__":
    os.environ["HARDWON_SEMANTIC"] = "0"
    for size in sizes():
        with stores.opened(size, full_trail=True) as memory:
            root = memory.project.root
            (root / "README.md").write_text("# Shop\n\nTotals are whole cents.\n")
            (root / "ui").mkdir(exist_ok=True)
            (root / "ui" / "page.py").write_text("import json\n")
            (root / ".hardwon" / "architecture.toml").write_text(RULES)
            try:
                time_commands(memory, size)
                time_tools(memory, size)
                asyncio.run(time_screens(root, size))
            finally:
                shutil.rmtree(root / ".hardwon")  # The other benchmarks must find nothing shared.
