"""Times the session-start hook, the task state, a harvest and rule capture.

Usage: python -m tests.benchmarks.continuity [SIZE ...]
The project is a repository of 20,000 files, 1,000 of them indexed documents, with 40 standing constraints.
"""

import json
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from hardwon import Memory
from hardwon.continuity import baseline
from tests.benchmarks import stores
from tests.benchmarks.timing import each, process, row, sizes
from tests.support.commands import program


def make_repository(folder, rng):
    for number in range(20_000):
        path = folder / (
            f"docs/{number % 20}/{number}.md" if number < 1000 else f"data/{number % 200}/{number}.csv"
        )
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(
            "".join(
                f"# {stores.text(rng, 4)}\n\n{stores.text(rng, 60)}\n\n" for _ in range(8 * (number < 1000))
            )
        )
    identity = ["-c", "user.name=Bench", "-c", "user.email=bench@example.invalid", "-c", "gc.auto=0"]
    for args in (["init", "-q"], ["add", "."], ["commit", "-qm", "Begin"]):
        subprocess.run(["git", *identity, *args], cwd=folder, check=True)


def measure(memory, size, rng):
    continuity, cwd = memory.continuity, str(memory.project.worktree)
    memory.sources.index("docs")
    with memory.batch():
        for _ in range(40):
            memory.remember(stores.text(rng, 14), "constraint")
    steps = [stores.text(rng, 12) for _ in range(20)]
    row("state_update", size, each(lambda step: continuity.update(task="Gift cards", next=[step]), steps))
    row("state_handoff, with git status", size, each(continuity.hand_off, steps))
    row("state_get", size, each(lambda _: continuity.freshness(continuity.state()), steps))
    row("baseline, warm", size, each(lambda session: baseline.send(memory.workspace, session), steps))

    events = [
        json.dumps({"hook_event_name": "SessionStart", "session_id": f"s{n}", "cwd": cwd}) for n in range(15)
    ]
    floor, hook = [], []
    for event in events:  # In turns, so that both meet the same load.
        floor += process([sys.executable, "-c", "import tinydb, apsw, json"], [""])
        hook += process([program("hardwon-hook")], [event])
    row("python with tinydb and apsw", size, floor)
    row(
        "session-start hook, new process", size, hook, f"{sorted(hook)[7] / sorted(floor)[7]:.2f} x the floor"
    )

    summaries = [
        "## Critical Context\n" + "".join(f"- {stores.text(rng, 20)}\n" for _ in range(40)) for _ in range(7)
    ]
    row("harvest of 40 notes", size, each(lambda text: continuity.harvest(text, session="s"), summaries))
    row(
        "rule check, no rule",
        size,
        each(continuity.capture_rules, [f"It never ends: {step}" for step in steps]),
    )
    row("overview", size, each(lambda _: continuity.overview(), range(5)))


def main():
    rng = random.Random(3)
    with tempfile.TemporaryDirectory() as scratch:
        make_repository(Path(scratch), rng)
        for size in sizes():
            with stores.opened(size) as cached:
                cached.close()
                with Memory.open(scratch) as empty:
                    folder = empty.project.folder
                for file in folder.glob("memory.db*"):
                    file.unlink()
                (cached.project.folder / "memory.db").rename(folder / "memory.db")
                with Memory.open(scratch) as memory:
                    measure(memory, size, rng)


if __name__ == "__main__":
    main()
