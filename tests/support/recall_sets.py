"""Labelled sets for recall: `records.jsonl` and `queries.jsonl` in a folder."""

import json
import runpy
import tempfile
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

from hardwon import Memory

OWN = Path(__file__).parents[1] / "data" / "recall"


def read(folder, name):
    return [json.loads(line) for line in (folder / f"{name}.jsonl").read_text("utf-8").split("\n") if line]


def groups(folder):
    """The records and queries of each store in a set."""
    records, queries = read(folder, "records"), read(folder, "queries")
    for group in dict.fromkeys(record.get("group") for record in records):
        yield [r for r in records if r.get("group") == group], [q for q in queries if q.get("group") == group]


@contextmanager
def scratch_memory():
    with tempfile.TemporaryDirectory() as folder, Memory.open(folder, home=Path(folder, "home")) as memory:
        yield memory


def load(memory, records):
    """Store the records. Returns, for each id that Hardwon gave, the set's ids: equal texts share a record."""
    labels = {}
    with memory.batch():
        for record in records:
            tags, files = record.get("tags", ()), record.get("files", ())
            if record["title"]:
                stored = memory.record(
                    problem=record["title"],
                    conclusion="fact",
                    symptoms=[record["text"]],
                    root_cause=record.get("root_cause", ""),
                    attempts=record.get("attempts", ()),
                    related_files=files,
                    related_symbols=record.get("symbols", ()),
                    tags=tags,
                )
            else:
                stored = memory.remember(record["text"], record.get("kind", "fact"), tags, files)
            labels.setdefault(stored.id, set()).add(record["id"])
    return labels


def projects(sessions):
    """The labelled projects in a folder of real sessions."""
    return sorted(path.parent for path in sessions.glob("*/turns.jsonl"))


def session_scorer(sessions):
    """The functions of the `score.py` that comes with the sessions."""
    return SimpleNamespace(**runpy.run_path(str(sessions / "score.py")))
