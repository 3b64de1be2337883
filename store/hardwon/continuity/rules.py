"""Keeps the lasting rules in a user's prompt as standing constraints."""

from hardwon.db.workspace import Workspace
from hardwon.errors import HardwonError, Retired
from hardwon.model.continuity import USER_RULE
from hardwon.model.record import Actor, Record
from hardwon.project import faults

_MOST_CHARS = 75_000
#: Every rule has one of these. Most prompts have none, and are done with before any pattern is compiled.
_ENGLISH = "never|always| ever|now on|here on|forward|future|henceforth|rule|circumstances|in this "
_CHINESE = "以后|今后|往后|从现在|从今|永远|绝不|绝对|严禁|禁止|一律|始终|每次|任何|总是|项目|仓库"
_HINTS = f"{_ENGLISH}|{_CHINESE}".split("|")


def capture(workspace: Workspace, prompt: str, session: str = "") -> list[Record]:
    """Store the rules in a person's own words, and return them. A failed write is noted as a fault."""
    lowered = prompt[:_MOST_CHARS].lower()
    if not workspace.settings.capture_rules or not any(hint in lowered for hint in _HINTS):
        return []
    from hardwon.continuity.rule_wording import lasting_rules

    rules = lasting_rules(prompt) if len(prompt) <= _MOST_CHARS else []
    try:
        return _store(workspace.acting_as(Actor("agent", session)), rules) if rules else []
    except HardwonError as error:
        faults.note("keeping a rule", error, workspace.home)
        return []


def _store(workspace: Workspace, rules: list[str]) -> list[Record]:
    from hardwon.continuity.mentions import files_in
    from hardwon.records import adding
    from hardwon.records.drafting import draft
    from hardwon.records.writer import Writer

    writer, stored = Writer(workspace), []
    with writer.action("kept a rule", undoable=False, batch=True):
        for rule in rules:
            values = {"text": rule, "kind": "constraint", "standing": True, "weight": 5}
            note = draft(Record(), values | {"files": files_in(rule, workspace.worktree)}, workspace.worktree)
            try:
                stored.append(adding.add(writer, note, source=USER_RULE))
            except Retired:
                continue
    return stored
