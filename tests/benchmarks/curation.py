"""Review, the duplicate finder and Preview: `python -m tests.benchmarks.curation [SIZE...]`."""

import asyncio
import os
import random
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import rich

from hardwon import Memory
from hardwon.curation.duplicates import likely_pairs
from hardwon.db import outlines
from hardwon.model.record import Actor
from hardwon_tui.app import HardwonApp
from hardwon_tui.places import Place
from tests.benchmarks import stores
from tests.benchmarks.timing import each, once, process, row, sizes
from tests.support.commands import program
from tests.support.driving import settle


def plant_copies(memory, count):
    """Copies of stored findings, written by an agent, each with two words of its title changed."""
    rng, agent, planted = random.Random(3), memory.acting_as(Actor("agent", "bench")), set()
    with agent.batch():
        for record in memory.get_many(rng.sample(memory.browse(), count)):
            words = record.problem.split()
            words.pop(rng.randrange(len(words)))
            words.insert(rng.randrange(len(words)), rng.choice(stores.vocabulary()[0]))
            copy = agent.record(
                " ".join(words), "inferred", symptoms=record.symptoms, root_cause=record.root_cause
            )
            planted.add((copy.id, record.id))
    return planted


def measure_review(memory, size):
    planted = plant_copies(memory, max(size // 50, 5))
    folder = memory.workspace.worktree
    with Memory.open(folder) as fresh:
        row("Review, a glance at the latest", size, once(fresh.curation.glance))
        row("Review, first list", size, once(fresh.curation.review))
        items = fresh.curation.review()
        found = {(item.record_id, item.other_id) for item in items if item.other_id}
        titles = [outline.terms for outline in outlines.changed_since(fresh.workspace.local, 0)]
        note = f"{len(likely_pairs(titles)):,} pairs read; found {len(found & planted)} of {len(planted)} planted"
        row("pairing the titles", size, once(lambda: likely_pairs(titles)), note)
        new = [item for item in items if item.reason == "new"][:5]
        row("a decision", size, each(lambda item: fresh.curation.decide([item], "confirm"), new))
        row("Review, listed again", size, each(lambda _: fresh.curation.review(), range(5)))
        row("resembling", size, each(fresh.curation.resembling, fresh.browse(limit=50)))
    command = [program("hardwon"), "review", "--json"]
    row("hardwon review --json", size, process(command, [""] * 3, cwd=folder))


def measure_preview(memory, size):
    recalls = [memory.recall(prompt) for prompt in stores.prompts(memory, 200)]
    ids = [recall.injected[0] for recall in recalls if recall.injected][:3]
    preview = memory.curation.preview
    for name, change in (
        ("invalidation", lambda i: preview(lambda: memory.correct(i, "invalidated", "wrong"))),
        ("edit", lambda i: preview(lambda: memory.edit(i, problem="the lock outlives a crash"))),
        ("threshold", lambda _: memory.curation.preview_settings({"threshold": 1.3})),
        ("weight", lambda _: memory.curation.preview_settings({"weights": {"words:problem": 2}})),
    ):
        row(f"preview of 200 recalls: {name}", size, each(change, ids))


def measure_moves(count=20):
    """Review follows each cited file through git."""
    with tempfile.TemporaryDirectory() as scratch:
        project = Path(scratch, "project")
        git = ["git", "-C", project, "-c", "user.name=Bench", "-c", "user.email=bench@example.invalid"]
        shutil.copytree(
            Path(rich.__file__).parent, project / "old", ignore=shutil.ignore_patterns("__pycache__")
        )
        for command in ("init -q", "add -A", "commit -qm Add"):
            subprocess.run([*git, *command.split()], check=True)
        with Memory.open(project, home=Path(scratch, "home")) as memory:
            for path in sorted(project.glob("old/[a-z]*.py"))[:count]:
                memory.remember(f"About {path.stem}", files=[path])
            for command in ("mv old new", "commit -qm Move"):
                subprocess.run([*git, *command.split()], check=True)
            row("Review, first list, cited files moved", count, once(memory.curation.review))


async def measure_screen(folder, size):
    with Memory.open(folder) as memory:
        began = time.perf_counter()
        async with HardwonApp(memory, Place("review")).run_test(size=(120, 36)) as pilot:
            while not getattr(pilot.app.screen, "_items", None):
                await asyncio.sleep(0.005)
            row("the app, from start to Review's first rows", size, (time.perf_counter() - began) * 1000)
            await settle(pilot)
            row("the app, from start to Review's whole list", size, (time.perf_counter() - began) * 1000)


if __name__ == "__main__":
    os.environ["HARDWON_SEMANTIC"] = "0"
    measure_moves()
    for size in sizes():
        with stores.opened(size) as memory:
            measure_review(memory, size)
            asyncio.run(measure_screen(memory.workspace.worktree, size))
            measure_preview(memory, size)
