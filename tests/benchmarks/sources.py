"""Indexing, searching and staleness, on Textual's and Rich's installed sources.

The documents are made of those packages' docstrings, so the words are real and so is their spread.
Run: python -m tests.benchmarks.sources
"""

import ast
import multiprocessing
import random
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle, islice
from pathlib import Path

import rich
import textual

from hardwon import Memory
from hardwon.sources.anchors import capture
from hardwon.sources.staleness import drift

TEXTUAL, RICH = (Path(package.__file__).parent for package in (textual, rich))


def milliseconds(run):
    start = time.perf_counter()
    run()
    return (time.perf_counter() - start) * 1000


def docstrings():
    trees = (ast.parse(path.read_bytes()) for root in (TEXTUAL, RICH) for path in sorted(root.rglob("*.py")))
    nodes = (n for tree in trees for n in ast.walk(tree) if isinstance(n, ast.FunctionDef | ast.ClassDef))
    return [(node.name, text) for node in nodes if (text := ast.get_docstring(node))]


def make_project(root, packages, sections, prose):
    for package in packages:
        shutil.copytree(package, root / package.name, ignore=shutil.ignore_patterns("__pycache__"))
    (root / "docs").mkdir(parents=True)
    chooser = random.Random(sections)
    for page in range(sections // 10):
        starts = (chooser.randrange(len(prose)) for _ in range(10))
        parts = (
            f"## {prose[at][0]}\n\n" + "\n\n".join(text for _, text in prose[at : at + 5]) for at in starts
        )
        (root / "docs" / f"{page}.md").write_text("\n\n".join(parts), encoding="utf-8")
    subprocess.run(["git", "init", "-q"], cwd=root, check=True)


def index_once(root):
    """In a process of its own, so that imports are paid for and the peak memory is this run's."""
    with Memory.open(root, home=root.with_suffix(".home")) as memory:
        first, again = (milliseconds(lambda: memory.sources.index()) for _ in range(2))
        totals = memory.sources.totals()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return first, again, peak, totals


def report_indexing(label, root):
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as pool:
        first, again, peak, totals = pool.submit(index_once, root).result()
    source = sum(path.stat().st_size for pattern in ("*.py", "*.md") for path in root.rglob(pattern))
    index = sum(path.stat().st_size for path in root.with_suffix(".home").rglob("index.db*"))
    files, entries = totals.code_files + totals.documents, totals.symbols + totals.passages
    print(
        f"{label}: {files:,} files, {entries:,} entries; "
        f"index {first:,.0f} ms, unchanged {again:,.0f} ms, peak {peak:.0f} MB; "
        f"{index / 2**20:.1f} MB of index, {index / source:.0%} of the source"
    )


def report_times(label, runs):
    times = [milliseconds(run) for run in runs]
    print(
        f"{label}: p50 {statistics.median(times):.2f} ms, p95 {statistics.quantiles(times, n=20)[-1]:.2f} ms"
    )


def report_searching(root, prose):
    chosen = random.Random(1).sample(prose, 300)
    queries = {
        "a name": [name for name, _ in chosen],
        "four words": [" ".join(text.split()[:4]) for _, text in chosen],
        "up to twelve words": [" ".join(text.split()[:12]) for _, text in chosen],
    }
    with Memory.open(root, home=root.with_suffix(".home")) as memory:
        for label, texts in queries.items():
            for type_ in ("doc", "symbol", "all"):
                runs = (
                    lambda text=text, type_=type_: memory.sources.search(text, type=type_) for text in texts
                )
                report_times(f"search {type_} for {label}", runs)
        entries = [
            hit.entry for text in queries["four words"][:40] for hit in memory.sources.search(text).hits
        ]
        report_times("links of a hit", (lambda entry=entry: memory.sources.links(entry) for entry in entries))


def report_staleness(root):
    path = root / "textual/widget.py"
    cite = (root, ["textual/widget.py"], ["Widget.scroll_to"])
    anchors, original = capture(*cite), path.read_bytes()
    report_times("staleness, file untouched", [lambda: drift(root, anchors)] * 100)

    def edits(run):
        for number in range(20):
            path.write_bytes(original + f"# {number}\n".encode())
            yield run

    report_times("staleness, 5,000-line file edited", edits(lambda: drift(root, anchors)))
    report_times("anchoring a symbol of that file", edits(lambda: capture(*cite)))


def main():
    prose = docstrings()
    with tempfile.TemporaryDirectory() as scratch:
        target, searched = Path(scratch, "target"), Path(scratch, "searched")
        make_project(target, [TEXTUAL], 1000, prose)
        report_indexing("Textual and 1,000 sections", target)
        make_project(searched, [TEXTUAL, RICH], 3500, prose)
        report_indexing("Textual, Rich and 3,500 sections", searched)
        report_searching(searched, prose)
        report_staleness(target)
        for count in (1000, 3000, 10_000):
            root = Path(scratch, f"copies-{count}")
            make_project(root, [], 0, prose)
            for number, path in enumerate(islice(cycle(sorted(TEXTUAL.rglob("*.py"))), count)):
                folder = root / f"part{number // 100}"
                folder.mkdir(exist_ok=True)
                shutil.copy(path, folder / f"{path.stem}_{number}.py")
            report_indexing("Copies of Textual's modules", root)


if __name__ == "__main__":
    main()
