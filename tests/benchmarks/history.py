"""Learning and searching: `python -m tests.benchmarks.history [MEGABYTES ...] [--from FOLDER]`.

Sessions of about 1 MB repeat the sample transcripts, with other words and times in each turn. `--from` names a
folder of gzipped real transcripts, `claude-code-*` and `codex-*`, to repeat instead.
"""

import argparse
import gzip
import itertools
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from hardwon import Memory
from tests.benchmarks import timing
from tests.support import transcripts
from tests.support.commands import program

LEARN = """
import resource, time, hardwon
with hardwon.Memory.open() as memory:
    began = time.process_time()
    learned = memory.past.learn()
    print(time.process_time() - began, resource.getrusage(0).ru_maxrss, sum(learned.entries.values()))
"""
FLOOR = [sys.executable, "-c", "import tinydb, apsw, json"]


def sample_sessions(shop):
    words = random.Random(1)
    for number, harness in enumerate(itertools.cycle(transcripts.IDS)):
        header, *turn = transcripts.sample(harness, shop, f"s{number}")
        lines, turn = [header], "\n".join(turn)
        for step in range(1_000_000 // len(turn)):
            when = time.strftime("%Y-%m-%dT%H:", time.gmtime(1.5e9 + (number * 100 + step) * 3600))
            varied = turn.replace("2027-01-02T11:", when).replace('"time":17988', f'"time":{15000 + step}')
            varied = varied.replace('"id":"', f'"id":"{step}') if harness == "gemini" else varied
            lines += varied.replace("cart", f"cart{words.randrange(5000)}").split("\n")
        yield harness, f"s{number}", lines


def real_sessions(shop, folder):
    texts = {path.name: gzip.decompress(path.read_bytes()).decode() for path in sorted(folder.glob("*.gz"))}
    for number, name in enumerate(itertools.cycle(texts)):
        text = texts[name].replace(re.search(r'"cwd": ?"([^"]+)', texts[name])[1], str(shop))
        text = text.replace(re.search(r'"(?:sessionId|id)": ?"([^"]+)', text)[1], f"s{number}")
        yield "codex" if name.startswith("codex") else "claude-code", f"s{number}", text.strip().split("\n")


def measure(megabytes, real, folder):
    os.environ |= {"HOME": str(folder), "HARDWON_HOME": str(folder / "home"), "HARDWON_SEMANTIC": "0"}
    (shop := folder / "shop").mkdir()
    (shop / "pyproject.toml").touch()
    size = parsing = 0
    for harness, session, lines in real_sessions(shop, real) if real else sample_sessions(shop):
        transcripts.place(harness, shop, session, lines)
        began = time.process_time()
        for line in lines:
            json.loads(line)
        parsing += time.process_time() - began
        if (size := size + sum(map(len, lines))) >= megabytes * 1e6:
            break
    printed = subprocess.run([sys.executable, "-c", LEARN], cwd=shop, capture_output=True, check=True).stdout
    seconds, peak, entries = map(float, printed.split())
    note = f"{seconds / parsing:.1f}x json.loads, {entries:,.0f} entries"
    peak /= 1e6 if sys.platform == "darwin" else 1e3
    timing.row("learn, processor time", megabytes, seconds * 1000, f"{note}, peak {peak:.0f} MB")
    with Memory.open(shop) as memory:
        timing.row("learn, nothing changed", megabytes, timing.each(lambda _: memory.past.learn(), range(5)))
        timing.row("the first leads", megabytes, timing.once(memory.curation.leads))
        kept = f"history of {memory.workspace.past.database.size() / 1e6:.0f} MB"
    timing.row("floor", megabytes, timing.process(FLOOR, ("",) * 7), kept)
    for query in ("cart1234", "test failed"):
        command = [program("hardwon"), "search", "--type", "history", query]
        timing.row(f"search {query!r}, new process", megabytes, timing.process(command, ("",) * 7, cwd=shop))


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("megabytes", nargs="*", type=int, default=(50, 500))
    parser.add_argument("--from", dest="real", type=Path)
    asked = parser.parse_args()
    for name in ("DSH_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME"):
        os.environ.pop(name, None)
    for amount in asked.megabytes:
        with tempfile.TemporaryDirectory() as scratch:
            measure(amount, asked.real, Path(scratch).resolve())
