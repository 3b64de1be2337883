"""How good the leads are on real sessions: `python -m tests.benchmarks.lead_quality FOLDER`.

FOLDER has a folder for each project, with `events.jsonl.gz`, and `labels/` with `recurring-errors.jsonl` and
`rules.jsonl`. Each project's events go into an empty history.
"""

import gzip
import json
import sys
import tempfile
import time
from collections import Counter
from datetime import datetime
from pathlib import Path

from hardwon import Memory
from hardwon.model.history import Entry
from hardwon.model.triggers import searchable

KINDS = {"prompt": "prompt", "command": "command", "reject": "rejection", "summary": "summary"}


def lines_of(path):
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def moment(event):
    return datetime.fromisoformat(event["at"] + "+00:00").timestamp()


def entries_of(events):
    for event in events:
        if kind := "closing" if event.get("closing") else KINDS.get(event["t"]):
            yield Entry(
                kind,
                event["text"],
                f"claude-code/{event['session']}",
                moment(event),
                failed=event.get("failed", False),
                output=event.get("out", ""),
                typed=event.get("origin", "typed") == "typed",
            )


def label_of(lead, labels, events):
    """The label of the signature whose own line has the lead's trigger, or else that shares most of its outputs."""
    pattern = searchable(lead.draft.triggers[0].error)
    shares = {
        label["signature"]: (
            pattern.strip("()") in searchable(label["signature"]),
            sum(pattern in searchable(events[i].get("out", "")) for i in label["events"])
            / len(label["events"]),
        )
        for label in labels
    }
    best = max(labels, key=lambda label: shares[label["signature"]], default=None)
    return best if best and shares[best["signature"]] >= (False, 0.5) else None


def show_errors(leads, labels, events):
    top = [(lead, label_of(lead, labels, events)) for lead in leads if lead.kind == "error"][:10]
    for lead, label in top:
        remedy = "remedy" if lead.draft.changes else ""
        print(
            f"  {lead.sessions:3} {label['label'] if label else 'unlabelled':12} {remedy:6} {lead.title[:90]}"
        )
    found = [label for _, label in top]
    for label in labels:
        if label["label"] == "environment" and label not in found:
            print(f"  not in the top ten: {label['sessions']} sessions, {label['signature'][:60]}")


def is_caught(event, leads):
    said = (f"claude-code/{event['session']}", moment(event))
    return any(
        (seen.session, seen.time) == said for lead in leads if lead.kind == "rule" for seen in lead.evidence
    )


def measure(folder):
    errors, rules = (lines_of(folder / "labels" / name) for name in ("recurring-errors.jsonl", "rules.jsonl"))
    for path in sorted(folder.glob("*/events.jsonl.gz")):
        name, events = path.parent.name, {event["id"]: event for event in lines_of(path)}
        with tempfile.TemporaryDirectory() as root:
            Path(root, "project").mkdir()
            with Memory.open(Path(root, "project"), home=Path(root, "home")) as memory:
                memory.past.add(entries_of(events.values()))
                leads = memory.curation.leads()
                began = time.process_time()
                memory.curation.review()
                spent = time.process_time() - began
        prompts = sum(event["t"] == "prompt" for event in events.values())
        kinds = Counter(lead.kind for lead in leads)
        rates = ", ".join(f"{kind} {100 * count / prompts:.1f}" for kind, count in kinds.most_common())
        print(
            f"{name}: {prompts} prompts, {len(leads)} leads; per 100 prompts: {rates}; Review {spent:.2f} s of CPU"
        )
        for verdict in ("rule", "borderline", "none"):
            own = {rule["id"] for rule in rules if (rule["project"], rule["label"]) == (name, verdict)}
            print(
                f"  labelled {verdict}: {sum(is_caught(events[i], leads) for i in own)} of {len(own)} are leads"
            )
        show_errors(leads, [label for label in errors if label["project"] == name], events)


if __name__ == "__main__":
    measure(Path(sys.argv[1]))
