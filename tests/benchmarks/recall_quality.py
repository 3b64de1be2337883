"""How often the right record is injected, and how often anything is when nothing should be.

Everything goes through `Memory.recall` with default settings. docs/recall.md describes the data.
"""

import argparse
import os
import random
from collections import defaultdict
from contextlib import contextmanager
from pathlib import Path

from tests.benchmarks import recall_baselines
from tests.support import recall_sets

PUBLIC_SETS = ("bugs-firefox", "bugs-hadoop", "locomo", "zh-cmrc", "zh-to-en")
#: The column of each model-written set.
OWN_SETS = {"agent": "agent-memory", "projects": "projects", "unseen": "unseen"}
#: Records in a young store, and how many such stores are drawn from each set of bug reports.
YOUNG = {1: 20, 10: 6, 50: 2}
ROWS = (
    "right record injected",
    "wrong records, per 100 prompts",
    "right record injected whole",
    "plain prompts: whole",
    "reworded prompts: injected",
    "unrelated: anything injected",
    "unrelated: a whole record",
    "off-topic: anything injected",
    "small talk: anything injected",
)


def stores(data):
    """The name of its column, the records and the queries of each store."""
    for name in PUBLIC_SETS if data else ():
        for records, queries in recall_sets.groups(data / name):
            yield name.removeprefix("bugs-"), records, queries
    for column, name in OWN_SETS.items():
        for records, queries in recall_sets.groups(recall_sets.OWN / name):
            yield column, records, queries
    rng = random.Random(0)
    for size, draws in YOUNG.items() if data else ():
        for name in PUBLIC_SETS[:2]:
            records, queries = next(recall_sets.groups(data / name))
            asked_for = sorted({label for query in queries for label in query["relevant"]})
            unrelated = [query for query in queries if not query["relevant"]]
            for _ in range(draws):
                kept = set(rng.sample(asked_for, size))
                answerable = [query for query in queries if kept.intersection(query["relevant"])]
                yield (
                    f"bugs {size}",
                    [r for r in records if r["id"] in kept],
                    answerable + rng.sample(unrelated, 30),
                )


@contextmanager
def stored(records, model):
    """A function from a prompt to the labels that Hardwon injects, and those of them that go in whole."""
    with recall_sets.scratch_memory() as memory:
        if model:
            memory.settings.set("model", model, "user")
        if not memory.model.status().in_use:
            raise SystemExit(memory.model.status().summary)
        labels = recall_sets.load(memory, records)

        def inject(prompt):
            candidates = memory.recall(prompt).candidates
            whole = {label for c in candidates if c.verdict == "injected" for label in labels[c.id]}
            return whole.union(*(labels[c.id] for c in candidates if c.verdict == "brief")), whole

        yield inject


def by_words(inject):
    def without_model(prompt):
        os.environ["HARDWON_SEMANTIC"] = "0"
        try:
            return inject(prompt)
        finally:
            del os.environ["HARDWON_SEMANTIC"]

    return without_model


def always_whole(inject):
    return lambda prompt: (set(inject(prompt)),) * 2


def outcomes(inject, queries, silent):
    """A row of the table, and what the query adds to it, for each query."""
    for query in queries:
        sent, whole = inject(query["text"])
        relevant, wording = set(query["relevant"]), query.get("wording")
        if wording == "off-topic":
            yield ROWS[7], bool(sent)
        elif not relevant:
            yield from ((ROWS[5], bool(sent)), (ROWS[6], bool(whole)))
        else:
            hit, hit_whole = bool(sent & relevant), bool(whole & relevant)
            yield from ((ROWS[0], hit), (ROWS[1], len(sent - relevant)), (ROWS[2], hit_whole))
            if wording == "plain":
                yield ROWS[3], hit_whole
            elif wording in ("reworded", "casual"):
                yield ROWS[4], hit
    for row, prompts in silent.items():
        yield from ((row, bool(inject(prompt["text"])[0])) for prompt in prompts)


def show(method, results, columns):
    print(f"\n{method:32}" + "".join(f"{column:>9}" for column in columns))
    for row in ROWS:
        cells = [results[row, column] for column in columns]
        if any(cells):
            shares = (f"{100 * sum(cell) / len(cell):9.1f}" if cell else f"{'-':>9}" for cell in cells)
            print(f"{row:32}{''.join(shares)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "data", nargs="?", type=Path, help="the folder of public sets; without it, only our own"
    )
    parser.add_argument("--model", help="another embedding model: a hub name or a folder")
    parser.add_argument("--only", nargs="+", default=(), help="columns to measure, such as zh-to-en")
    options = parser.parse_args()
    silent = {ROWS[8]: recall_sets.read(recall_sets.OWN / "small-talk", "queries")}
    if options.data:
        silent[ROWS[7]] = recall_sets.read(options.data / "offtopic", "queries")
    results, columns = defaultdict(lambda: defaultdict(list)), {}
    for column, records, queries in stores(options.data):
        if options.only and column not in options.only:
            continue
        columns[column] = None
        with stored(records, options.model) as inject:
            methods = {
                "Hardwon": inject,
                "Hardwon without the model": by_words(inject),
                "yuyu": always_whole(recall_baselines.yuyu(records)),
                "plain BM25": always_whole(recall_baselines.bm25(records)),
            }
            for method, injector in methods.items():
                for row, count in outcomes(injector, queries, silent):
                    results[method][row, column].append(count)
    print("Per cent of queries.")
    for method, result in results.items():
        show(method, result, columns)


if __name__ == "__main__":
    main()
