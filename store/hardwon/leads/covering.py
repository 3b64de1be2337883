"""Finds the record that already says what a clue is about."""

from contextlib import suppress

from hardwon.continuity.reversals import is_written_in, reversal
from hardwon.db.workspace import Workspace
from hardwon.model.leads import Clue
from hardwon.model.record import Record
from hardwon.model.triggers import searchable
from hardwon.project import harness_files
from hardwon.recall.error_lines import quoting, sharing_rare_words
from hardwon.recall.everyday import EVERYDAY
from hardwon.text.terms import terms

#: The share of a clue's telling words that a record has to hold.
_SAID = 0.7


def covering(workspace: Workspace, clue: Clue) -> Record | None:
    """A live record that the error would bring up, or that has most of the words."""
    if clue.kind in ("error", "lint"):
        for store in workspace.stores:
            triggered = store.triggers.worth_trying("error", searchable(clue.text))
            if records := store.numbered(doc for doc, _ in triggered):
                return next(iter(records.values()))
        return next((record for record, *_ in quoting(workspace, [clue.text])), None)
    said = clue.pattern or clue.text
    wanted = _telling(said)
    for record in sharing_rare_words(workspace, said):
        holds = len(wanted.intersection(terms(record.prose()))) >= _SAID * len(wanted)
        if holds and not (clue.kind == "rule" and reversal(said, record.title) == "certain"):
            return record
    return None


def rule_files(workspace: Workspace) -> str:
    """What the harnesses load by themselves. A rule that has been written there needs no record."""
    patterns = {pattern for files in harness_files.declared().values() for pattern in files.rules}
    texts = []
    for path in (path for pattern in patterns for path in workspace.worktree.glob(pattern)):
        with suppress(OSError):  # Then the rule stays in Review.
            texts.append(path.read_text("utf-8-sig", "replace") if path.is_file() else "")
    return "\n".join(texts)


def is_in_rule_files(rule: str, text: str) -> bool:
    wanted = _telling(rule)
    near = (line for line in text.splitlines() if 2 * len(wanted.intersection(terms(line))) >= len(wanted))
    return is_written_in(rule, "\n".join(near))


def _telling(text: str) -> set[str]:
    found = set(terms(text))
    return found - EVERYDAY if len(found - EVERYDAY) > 1 else found
