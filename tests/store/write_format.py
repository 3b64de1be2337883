"""Writes a small home in the current format to tests/data/formats/, with what it must always read as.

It has a document in every declared table, bar the one for unfinished erases.
"""

import json
import os
import shutil
import tempfile
from pathlib import Path

from hardwon import Memory
from hardwon.db import registry
from hardwon.db.schema import RECORDS
from hardwon.model.history import Entry
from hardwon.model.record import EVERYTHING, Actor
from hardwon_tui.cli.output import plain

FORMATS = Path(__file__).parents[1] / "data" / "formats"
ERASED_TEXT = "The vault phrase was marmalade"
PROMPT = "the checkout test hangs again on the cart lock"
SUMMARY = """## Decisions
- We decided to keep the lock in a file, because workers run on different cores
## Progress
- Renamed the helper in the checkout module and moved its tests
"""


def with_stored_notes(entry):
    recall = entry.recall and entry.recall._replace(notes=entry.recall.notes.to_document())
    return entry._replace(recall=recall)


def contents(memory):
    """Everything that a person stored, as JSON values."""
    return json.loads(
        json.dumps(
            plain(
                {
                    "records": {
                        record_id: memory.history(record_id) for record_id in memory.browse(EVERYTHING)
                    },
                    "audit": [with_stored_notes(entry) for entry in memory.audit(limit=1000)],
                    "past": memory.past.entries(),
                    "states": memory.continuity.history(),
                    "expectations": memory.curation.expectations.all(),
                    "tables": {
                        name: [dict(row) for row in memory.workspace.local.table(name)]
                        for name in (
                            registry.REVIEWED,
                            registry.PROPOSALS,
                            registry.SESSION_NOTES,
                            registry.LEADS,
                        )
                    },
                    "settings": {
                        s.name: s.value for s in memory.settings.describe() if s.source != "default"
                    },
                }
            )
        )
    )


def fill(memory):
    agent = memory.acting_as(Actor("agent", "dsh/one"))
    memory.settings.set("backups", 0, "user")
    memory.settings.set("synonyms", [["basket", "cart"]])
    memory.erase(memory.remember(ERASED_TEXT).id)
    wrong = agent.record(
        problem="The checkout test hangs on the cart lock",
        conclusion="inferred",
        symptoms=["cart.lock names a dead process"],
        facts=[{"statement": "It follows a killed run", "source": "build history"}],
        hypotheses=[{"statement": "The disk is slow", "status": "rejected"}],
        attempts=[{"action": "raise the timeout", "outcome": "failed", "why": "it only hangs longer"}],
        failed_attempts=["deleting the lock on start"],
        root_cause="The timeout is too short",
        changes=["none yet"],
        constraints=["Other workers may hold the lock"],
        related_files=["lock.py"],
        related_symbols=["acquire"],
        tags=["locking"],
    )
    rule = memory.remember(
        "价格一律用整数分 [cents] 🔒",
        kind="constraint",
        weight=5,
        when=["pricing"],
        triggers=[{"path": "prices/**"}],
        guard="stop",
    )
    memory.remember("Prefer short commit subjects", kind="preference", scope="global")
    memory.forget(memory.remember("Deploy on Fridays").id, "obsolete")
    recall = agent.recall(PROMPT, files=["lock.py"], session="dsh/one")
    right = memory.correct(
        wrong.id,
        "corrected",
        "The holder was dead",
        new_problem="The checkout test hangs because the cart lock outlives a killed run",
        new_verification="Killed it 20 times",
    ).replacement
    memory.curation.expectations.add(recall, right.id)
    agent.continuity.update(task={"title": "Fix the lock"}, next=["Check that the holder is alive"])
    agent.continuity.hand_off("Found the cause")
    fill_the_rest(memory, right)
    memory.search("lock")
    memory.edit(rule.id, tags=["money"])


def fill_the_rest(memory, finding):
    """The tables of sharing, Review and compaction."""
    memory.exchange.share(finding.id)
    memory.exchange.trust()
    memory.exchange.standings()
    memory.continuity.harvest(SUMMARY, session="dsh/one")
    for text in ("The staging database is rebuilt every night", "The staging database is rebuilt each night"):
        note = memory.remember(text)
    memory.curation.decide(memory.curation.review(["duplicate"]), "dismiss")
    missing = "ModuleNotFoundError: No module named 'shoplib'"
    memory.past.add(
        Entry("command", "make", f"dsh/{n}", memory.now() - n, failed=True, output=missing) for n in (1, 2)
    )
    memory.curation.decide(memory.curation.review(["lead"]), "dismiss")
    memory.settings.set("hold_agent_writes", True)
    memory.acting_as(Actor("agent", "dsh/one")).edit(note.id, tags=["staging"])


def make_project(folder):
    folder.mkdir(exist_ok=True)
    (folder / "lock.py").write_text("def acquire(path):\n    return open(path, 'x')\n")
    return folder


if __name__ == "__main__":
    os.environ["HARDWON_SEMANTIC"] = "0"
    target = FORMATS / str(len(RECORDS.migrations))
    target.mkdir(parents=True)
    with tempfile.TemporaryDirectory() as scratch:
        project, home = make_project(Path(scratch, "shop")), Path(scratch, "home")
        with Memory.open(project, home=home) as memory:
            fill(memory)
            memory.trail.database.scrub()
            memory.workspace.past.database.scrub()
            (target / "contents.json").write_text(json.dumps(contents(memory), indent=1) + "\n")
        shutil.copytree(home, target / "home", ignore=shutil.ignore_patterns("*-wal", "*-shm", "lock"))
