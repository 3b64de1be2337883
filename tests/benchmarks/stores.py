"""Synthetic stores of any size, built once and copied for each run.

Records are about 1.3 KB of Zipf-distributed made-up words among English stop words. They say nothing about
ranking quality, but give the indexes a realistic load.
"""

import os
import random
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from functools import cache
from itertools import accumulate
from pathlib import Path

from hardwon import Memory
from hardwon.model.record import Actor

CACHE = Path(os.environ.get("HARDWON_BENCH_CACHE", Path(__file__).parents[2] / ".tools" / "bench"))
FILLERS = ("the", "a", "is", "of", "in", "when", "and", "to", "not", "with", "after", "it")


@cache
def vocabulary():
    rng = random.Random(0)
    onsets = [*"bcdfghjklmnprstvw", "st", "tr", "ch", "pl", "gr", "sh"]
    syllables = [
        onset + vowel + coda for onset in onsets for vowel in "aeiou" for coda in ("", "", "n", "r", "t")
    ]
    words = list(
        dict.fromkeys("".join(rng.choices(syllables, k=rng.choice((2, 2, 3)))) for _ in range(70_000))
    )
    return words, list(accumulate(1 / (rank + 10) for rank in range(len(words))))


def text(rng, length):
    words, weights = vocabulary()
    chosen = rng.choices(words, cum_weights=weights, k=length)
    return " ".join(rng.choice(FILLERS) if rng.random() < 0.35 else word for word in chosen)


def finding(rng):
    words = vocabulary()[0]
    return {
        "problem": f"{text(rng, 11)} {rng.choice(words)}",
        "conclusion": "inferred",
        "symptoms": [text(rng, 30), text(rng, 20)],
        "root_cause": text(rng, 45),
        "attempts": [{"action": text(rng, 12), "outcome": "failed", "why": text(rng, 18)}],
        "constraints": [text(rng, 15)],
        "related_files": [f"src/{rng.choice(words[:40])}/{rng.choice(words[:3000])}.py"],
        "related_symbols": [f"{rng.choice(words[:200])}_{rng.choice(words[:200])}"],
        "tags": rng.sample(words[:60], 2),
    }


def prompts(memory, count, seed=1, lengths=(10, 50, 200)):
    """Half borrow some words of a stored record; half are about nothing stored."""
    rng = random.Random(seed)
    records = memory.get_many(rng.choices(memory.browse(), k=count))
    return [
        " ".join(rng.sample(record.title.split(), 6) * (index % 2))
        + " "
        + text(rng, lengths[index % len(lengths)] - 6 * (index % 2))
        for index, record in enumerate(records)
    ]


def fill(memory, size, seed=0):
    rng = random.Random(seed)
    with memory.batch():
        for _ in range(size):
            memory.record(**finding(rng))


def fill_trail(memory):
    """Bring the audit trail to its limit, with copies of real recalls."""
    for index, prompt in enumerate(prompts(memory, 100, seed=2)):
        memory.recall(prompt, session=f"bench/{index // 10}")
    limit = memory.settings.current().audit_limit
    recalls = [entry for entry in memory.trail.entries.newest(100) if "candidates" in entry]
    with memory.trail.database.transaction():
        for index in range(limit):
            memory.trail.add({**recalls[index % len(recalls)], "session": f"bench/{index // 40}"}, limit)


@contextmanager
def opened(size, *, full_trail=False):
    """A Memory on a scratch copy of a store of `size` findings. HARDWON_HOME names the copy meanwhile.

    The store is built as an import would, without vectors.
    """
    project, home = CACHE / "project", CACHE / f"home-{size}{'-full' * full_trail}"
    (project / ".hardwon").mkdir(parents=True, exist_ok=True)
    if not (project / ".git").exists():  # Keeps it apart from the checkout that the cache lies in.
        subprocess.run(["git", "init", "-q", project], check=True)
    if not home.exists():
        draft = Path(tempfile.mkdtemp(dir=CACHE))
        if full_trail:
            with opened(size) as memory:
                fill_trail(memory)
                memory.close()
                shutil.copytree(memory.workspace.home, draft, dirs_exist_ok=True)
        else:
            with Memory.open(project, home=draft, actor=Actor("import")) as memory:
                memory.settings.set("backups", 0, "user")
                fill(memory, size)
            (draft / "settings.toml").unlink()
        if not home.exists():
            draft.rename(home)
    before = os.environ.get("HARDWON_HOME", "")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["HARDWON_HOME"] = str(shutil.copytree(home, Path(scratch) / "home"))
        try:
            with Memory.open(project) as memory:
                yield memory
        finally:
            os.environ["HARDWON_HOME"] = before
