"""What is taken from real prompts and summaries: rules that stand, rules and notes that wait in Review.

Usage: python -m tests.benchmarks.guess_quality FOLDER [--show] [PROJECT ...]
FOLDER has `labels/rules.jsonl` (`id`, and a `label` of rule, borderline or none) and, for each project, an
`events.jsonl.gz` (`t`, `id`, `text`). Only some prompts have a label; one without counts as no rule.
"""

import argparse
import gzip
import json
from collections import Counter
from pathlib import Path

from hardwon.continuity.intake import may_hold_rule
from hardwon.continuity.rule_wording import lasting_rules
from hardwon.continuity.summaries import statements
from hardwon.text.acknowledgements import is_acknowledgement
from hardwon.text.lessons import MOST_LESSONS, lessons


def read_labels(path):
    """A prompt may have been labelled in two samples. It is a rule if either says so."""
    rows = map(json.loads, path.read_text("utf-8").splitlines())
    return {
        row["id"]: row["label"]
        for row in sorted(rows, key=lambda row: row["label"])
        if row["label"] != "none"
    }


def measure(events, labels, show):
    tally = Counter()
    for event in events:
        label = labels.get(event.get("id"), "none")
        if event["t"] == "summary":
            found = statements(event["text"])
            waiting = lessons((note.text, note.kind) for note in found)[:MOST_LESSONS]
            tally.update(summaries=1, notes=len(found), notes_waiting=len(waiting))
        elif event["t"] == "reject":  # No hook is told what a user says while rejecting a tool call.
            tally["out_of_reach"] += label == "rule"
        elif event["t"] == "prompt":
            hinted = may_hold_rule(event["text"])
            rules = lasting_rules(event["text"]) if hinted else []
            stand = sum(rule.stands for rule in rules)
            tally.update(prompts=1, hinted=hinted, acknowledgements=is_acknowledgement(event["text"]))
            tally.update(stand=stand, false=stand * (label != "rule"), wait=len(rules) - stand)
            tally.update(real=label == "rule", found=label == "rule" and bool(rules))
            for rule in rules if show else ():
                print(f"  {label:10} {'stands' if rule.stands else 'waits':6} {rule.text!r}")
    return tally


def report(name, t):
    print(
        f"{name}: {t['prompts']} prompts ({t['hinted']} read closely, {t['acknowledgements']} acknowledgements); "
        f"{t['stand']} rules stand, {t['false']} falsely; {100 * t['wait'] / t['prompts']:.1f} proposals per 100; "
        f"{t['found']} of {t['real']} real rules stand or wait ({t['out_of_reach']} more were not in prompts); "
        f"{t['summaries']} summaries gave {t['notes']} notes, {t['notes_waiting']} for Review"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("projects", nargs="*")
    parser.add_argument("--show", action="store_true", help="print each rule")
    args = parser.parse_intermixed_args()
    labels, total = read_labels(args.folder / "labels" / "rules.jsonl"), Counter()
    for name in args.projects or sorted(path.parent.name for path in args.folder.glob("*/events.jsonl.gz")):
        with gzip.open(args.folder / name / "events.jsonl.gz", "rt", encoding="utf-8") as file:
            tally = measure(map(json.loads, file), labels, args.show)
        report(name, tally)
        total.update(tally)
    report("together", total)


if __name__ == "__main__":
    main()
