"""Asks the agent, in one line, to record what it has just learned. It knows more then than any pattern does.

The hook imports this for prompts and failed commands, so all else is imported once there is something to ask.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from hardwon.db import registry
from hardwon.db.workspace import Workspace
from hardwon.errors import HardwonError, StoreBusy
from hardwon.model.record import Actor
from hardwon.model.triggers import Trigger
from hardwon.project import faults
from hardwon.recall import sessions
from hardwon.text.safe import as_data, one_line, shorten, well_formed

if TYPE_CHECKING:
    from hardwon.model.leads import Clue

#: The audit trail's name for a question. The trail counts them, since a compaction empties the session.
ASKED = "agent-asked"
#: Where a session keeps the recurring errors that it has not got round yet.
FAILING = "failing"

_MOST, _WATCHED = 3, 5
#: What else may open a rule, besides the words that the rules which stand have.
_HINTS = (
    "told you",
    "i said",
    "many times",
    "you keep",
    "note this",
    "a note",
    "convention",
    "忘",
    "说过",
    "說過",
)


def at_prompt(workspace: Workspace, text: str, *, rejecting: bool = False) -> str:
    """The line for an agent whose user seems to have stated a rule, or ""."""
    from hardwon.continuity.intake import may_hold_rule

    if not (_may_ask(workspace) and workspace.settings.capture_rules):
        return ""
    if not (may_hold_rule(text) or any(hint in text[:1500].lower() for hint in _HINTS)):
        return ""
    from hardwon.continuity.rule_wording import lasting_rules
    from hardwon.leads import covering, sayings

    likely = [clue for clue in sayings.in_words(text, rejecting=rejecting) if clue.strength >= sayings.HINTED]
    standing = [rule.text for rule in lasting_rules(text) if rule.stands] if likely and not rejecting else []
    with _harmless(workspace):
        for clue in likely:
            if clue.text in standing or not _is_open(workspace, clue):
                continue
            if not covering.is_in_rule_files(clue.text, covering.rule_files(workspace)):
                line = (
                    f"The user may have stated a lasting rule: “{shorten(clue.text, 160)}” If it should hold in "
                    f"later sessions, save it with memory_remember{_with(sayings.triggers_in(clue.text))}."
                )
                return _ask(workspace, clue.key, line, logged=workspace.settings.log_prompts)
    return ""


def at_output(workspace: Workspace, command: str, output: str, *, failed: bool) -> str:
    """The line for an agent that has just got round an error which an earlier session hit too, or ""."""
    if not _may_ask(workspace):
        return ""
    with _harmless(workspace):
        watching = sessions.read(workspace.trail, workspace.actor.session).said.get(FAILING)
        found = _recurring(workspace, command, output, failed)
        if watching or found:
            return _follow(workspace, command, found, failed)
    return ""


def _recurring(workspace: Workspace, command: str, output: str, failed: bool) -> list[tuple["Clue", int]]:
    """The output's errors that other sessions hit, each with their number."""
    from hardwon.text.error_lines import error_lines

    if not (lines := error_lines(well_formed(output), failed=failed)):
        return []
    from hardwon.leads import errors

    if not (clues := errors.in_errors(command, lines, failed=failed)):
        return []
    from hardwon.continuity import activity
    from hardwon.db.clues import ClueIndex
    from hardwon.leads import reading

    activity.take_in(workspace)  # A session that was interrupted has left its commands in the spool.
    index, own = ClueIndex(workspace.past.database), _whole_session(workspace)
    if not index.exists:
        return []
    with suppress(StoreBusy):  # Then what has been read so far has to do.
        reading.read_page(workspace, "command")
    return [(clue, count) for clue in clues if (count := index.other_sessions(clue.key, own))]


def _follow(workspace: Workspace, command: str, found: list[tuple["Clue", int]], failed: bool) -> str:
    """Watch the errors that were found, and ask about one that this command got round."""
    from hardwon.leads import retries
    from hardwon.model.leads import Clue
    from hardwon.text.redaction import redact

    command, solved = redact(well_formed(command)), []
    outline, proven = retries.outline(command), retries.outline(retries.unmasked(command))
    with sessions.editing(workspace.trail, workspace.actor.session) as session:
        watched = {}
        for key, (clue, count, tried, patience) in session.said.pop(FAILING, {}).items():
            if not failed and not found and retries.is_retry(tried, proven):
                solved.append((Clue(*clue), count))
            elif patience > 1:
                watched[key] = [clue, count, tried, patience - 1]
        for clue, count in found:
            if redact(clue.pattern) == clue.pattern:
                watched[clue.key] = [clue._replace(text=redact(clue.text)), count, outline, retries.PATIENCE]
        if watched:
            session.said[FAILING] = dict(list(watched.items())[-_WATCHED:])
    for clue, count in sorted(solved, key=lambda pair: -pair[1]):
        if _is_open(workspace, clue):
            earlier = f"{count} earlier sessions" if count > 1 else "An earlier session"
            line = (
                f"{earlier} also hit the error that you just got round. If you know how to avoid it, "
                f"save that with memory_record{_with([Trigger(error=clue.pattern)])}."
            )
            return _ask(workspace, clue.key, line)
    return ""


def _may_ask(workspace: Workspace) -> bool:
    return bool(workspace.actor.session) and workspace.settings.inject and workspace.settings.ask_to_record


def _whole_session(workspace: Workspace) -> str:
    """A subagent's errors and questions count as its parent's."""
    from hardwon.model.timeline import parent_session

    return parent_session(workspace.actor.session)


def _is_open(workspace: Workspace, clue: "Clue") -> bool:
    """Whether nobody has decided on it, no record covers it, and this session was not asked."""
    from hardwon.leads.covering import covering

    decided = workspace.local.table(registry.LEADS).latest(clue.key)
    return not (decided or clue.key in _asked(workspace) or covering(workspace, clue))


def _asked(workspace: Workspace) -> list[str]:
    trail = workspace.trail
    return [entry.detail["lead"] for entry in trail.read(trail.numbers(ASKED, _whole_session(workspace)))]


def _ask(workspace: Workspace, key: str, line: str, *, logged: bool = True) -> str:
    with workspace.trail.database.transaction():
        if len(asked := _asked(workspace)) >= _MOST or key in asked:
            return ""
        session = workspace.acting_as(Actor("agent", _whole_session(workspace)))
        session.log(ASKED, text=line if logged else "", detail={"lead": key})
    return f"[Hardwon] {as_data(one_line(line))}"


def _with(triggers: list[Trigger]) -> str:
    listed = json.dumps([{trigger.kind: trigger.pattern} for trigger in triggers], ensure_ascii=False)
    return f" and triggers {listed}" if triggers else ""


@contextmanager
def _harmless(workspace: Workspace) -> Iterator[None]:
    """A question that cannot be asked must not cost the agent the rest of its answer."""
    try:
        yield
    except HardwonError as error:
        faults.note("asking the agent to record", error, workspace.home)
