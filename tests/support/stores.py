"""Looking at a whole store, and writing files for it to import."""

import json

from hardwon.model.record import EVERYTHING


def everything(memory):
    return memory.get_many(memory.browse(EVERYTHING, "created", descending=False))


def titled(memory, words):
    (record,) = [record for record in everything(memory) if words in record.title]
    return record


def counts(report):
    return {outcome: count for outcome, count in report.outcomes.items() if count}


def reasons(report, outcome):
    return [item.describe() for source in report.sources for item in source.items if item.outcome == outcome]


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
    return path


def bytes_under(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
