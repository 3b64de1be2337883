"""Keeps the lasting rules in a user's prompt as standing constraints."""

from hardwon.continuity.rule_hints import may_hold_rule
from hardwon.db.workspace import Workspace
from hardwon.errors import HardwonError, Retired
from hardwon.model.record import Actor, Record
from hardwon.project import faults

_MOST_CHARS = 75_000


def capture(workspace: Workspace, prompt: str, session: str = "") -> list[Record]:
    """Store the rules in a person's own words, and return them. A failed write is noted as a fault."""
    if not workspace.settings.capture_rules or len(prompt) > _MOST_CHARS or not may_hold_rule(prompt):
        return []
    from hardwon.continuity.rule_wording import lasting_rules

    rules = lasting_rules(prompt)
    try:
        return _store(workspace.acting_as(Actor("agent", session)), rules) if rules else []
    except HardwonError as error:
        faults.note("keeping a rule", error, workspace.home)
        return []


def _store(workspace: Workspace, rules: list[str]) -> list[Record]:
    from hardwon.continuity.mentions import files_in
    from hardwon.model.continuity import USER_RULE
    from hardwon.records import adding
    from hardwon.records.drafting import draft
    from hardwon.writing import writer_for

    writer, stored = writer_for(workspace), []
    with writer.action("kept a rule", undoable=False, batch=True):
        for rule in rules:
            values = {"text": rule, "kind": "constraint", "standing": True, "weight": 5}
            note = draft(Record(), values | {"files": files_in(rule, workspace.worktree)}, workspace.worktree)
            try:
                stored.append(adding.add(writer, note, source=USER_RULE))
            except Retired:
                continue
    return stored
