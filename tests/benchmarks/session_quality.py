"""What agents are told in real sessions: python -m tests.benchmarks.session_quality DATA SESSIONS

The sessions' own score.py replays every event through `hook.event`. docs/recall.md explains the figures.
"""

import argparse
import os
import random
import tempfile
from collections import Counter
from contextlib import nullcontext
from pathlib import Path
from unittest import mock

from hardwon.model.settings import Settings
from hardwon.recall import fitted, index
from tests.benchmarks import refit
from tests.support import recall_sets

A_THIRD = f"index_tokens = {Settings().index_tokens // 3}\n"
ROWS = ("default", "held-out", "no-cues", "third", "third-random", "pooled", "pooled-random")


def replay(scorer, project, options=(), settings=""):
    with tempfile.TemporaryDirectory() as scratch:
        home, root = Path(scratch, "home"), Path(scratch, "project")
        for folder in (home, root):
            folder.mkdir()
        (home / "settings.toml").write_text(settings, "utf-8")
        with mock.patch.dict(os.environ, HARDWON_HOME=str(home)):
            return scorer.replay(project, root, options)


def pooled(scorer, project, sessions):
    """Stores the other projects' records too, which stand for those about other parts of a large project."""
    read = scorer.lines
    others = [
        {**record, "id": f"{other.name} {record['id']}"}
        for other in recall_sets.projects(sessions)
        if other != project
        for record in read(other / "records.jsonl")
    ]

    def lines(path):
        return read(path) + others if path.name == "records.jsonl" else read(path)

    return mock.patch.dict(scorer.replay.__globals__, lines=lines)


def fitted_without(project, examples):
    """Recall with the constants that the public sets and the other projects give."""
    return mock.patch.multiple(fitted, **refit.fit([e for e in examples if e.place[:1] != (project.name,)]))


def lines_by_lot():
    lots = random.Random(0)
    return mock.patch.object(index, "_signals", lambda *_: {"kind": (lots.random(), "by lot")})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("sessions", type=Path)
    parser.add_argument("--cache", type=Path, help="as for refit")
    parser.add_argument("--only", nargs="+", choices=ROWS, default=ROWS)
    options = parser.parse_args()
    scorer = recall_sets.session_scorer(options.sessions)
    examples = (
        refit.collect(options.data, options.sessions, options.cache) if "held-out" in options.only else []
    )
    for row in options.only:
        print(f"# {row}")
        total = Counter()
        for project in recall_sets.projects(options.sessions):
            with (
                fitted_without(project, examples) if row == "held-out" else nullcontext(),
                pooled(scorer, project, options.sessions) if row.startswith("pooled") else nullcontext(),
                lines_by_lot() if row.endswith("random") else nullcontext(),
            ):
                flags = ["--without-when"] if row == "no-cues" else []
                tally = replay(scorer, project, flags, A_THIRD if row.startswith("third") else "")
            print(scorer.describe(project.name, tally), flush=True)
            total += tally
        print(scorer.describe("all", total))


if __name__ == "__main__":
    main()
