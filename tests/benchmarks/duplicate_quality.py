"""How well near copies are found: `python -m tests.benchmarks.duplicate_quality FOLDER`.

FOLDER holds the public sets that docs/recall.md describes. In the two sets of bug reports, each later report
is added to the store, and the pairs found are held against the duplicate links that the triagers made.
"""

import argparse
from pathlib import Path

from tests.support import recall_sets


def report(name, found, linked):
    right = len(found & linked)
    precision, recall = right / max(len(found), 1), right / len(linked)
    print(f"{name:40} precision {precision:4.0%} of {len(found):4}   recall {recall:4.0%} of {len(linked)}")


def measure_bugs(folder):
    records, queries = next(recall_sets.groups(folder))
    later = [query for query in queries if query["form"] == "long"]
    reports = [
        dict(zip(("title", "text"), q["text"].partition("\n")[::2], strict=True), id=q["id"]) for q in later
    ]
    with recall_sets.scratch_memory() as memory:
        stored, added = recall_sets.load(memory, records), recall_sets.load(memory, reports)
        linked = {(query["id"], label) for query in later for label in query["relevant"]}

        def labelled(pairs):
            return {(a, b) for new, old in pairs for a in added.get(new, ()) for b in stored.get(old, ())}

        in_review = [
            (item.record_id, item.other_id) for item in memory.curation.review(["duplicate", "conflict"])
        ]
        offered = [(new, copy.record.id) for new in added for copy in memory.curation.reach(new).copies]
        report(f"{folder.name}: in Review", labelled(in_review), linked)
        report(f"{folder.name}: offered on a correction", labelled(offered), linked)


def measure_noise(folder):
    """These sets were not collected for their copies, so few of their records should be listed."""
    listed = total = 0
    for records, _ in recall_sets.groups(folder):
        with recall_sets.scratch_memory() as memory:
            total += len(recall_sets.load(memory, records))
            listed += len({item.record_id for item in memory.curation.review(["duplicate", "conflict"])})
    print(f"{folder.name + ': records listed':40} {listed / total:.1%} of {total:,}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    data = parser.parse_args().folder
    for name in ("bugs-firefox", "bugs-hadoop"):
        measure_bugs(data / name)
    for name in ("locomo", "zh-cmrc"):
        measure_noise(data / name)
