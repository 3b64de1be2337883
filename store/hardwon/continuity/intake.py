"""Takes in what a session says in passing: the rules in a prompt, and the statements of a summary.

The hook writes each to the spool before it asks for the store's lock, so that neither a busy lock nor the
end of its process loses one. Most prompts hold no rule, and for those nothing more is imported.
"""

from itertools import pairwise
from typing import Any

from hardwon.db import spool
from hardwon.db.workspace import Workspace
from hardwon.errors import HardwonError, StoreBusy
from hardwon.model.record import Record
from hardwon.project import faults
from hardwon.text.redaction import redact
from hardwon.text.safe import one_line, shorten, well_formed

Entry = dict[str, Any]

_PROMPT_CHARS = 75_000
#: No harness's summary comes near this.
_SUMMARY_CHARS = 100_000
#: `rule_wording` reads no further into a prompt than this.
_HINT_CHARS = 1500
#: Every rule has one of these, "always" or "never" before a verb, or an opening hint at the prompt's start.
_HINTS = """
    t ever |, ever| ever.|ever again|now on|here on|today on|point on|ing forward|point forward|now forward
    |here forward|in future|the future|future sessions|future reference|henceforth|rule:|rules:|rule of thumb
    |a rule|general rule|standing rule|rule is|convention is|policy is|circumstances|next time
    |whenever you|whenever i |time you|time i say|time i ask|in this repo|in this project|in this codebase
    |remember|t forget|r forget|in mind|i prefer|d prefer|y prefer|s prefer|keep to|stick to|note that.|note this
    |agents.md|claude.md|gemini.md|every session|all sessions|以后|以後|今后|今後|往后|往後|从现在|從現在|从今|從今
    |永远|永遠|绝|絕|禁|一律|始终|始終|总是先|每次|下次|任何|记住|記住|项目|仓库|專案|别再|別再|不要再
    """
#: After a word other than these, "always" and "never" describe: "it never ends".
_BEFORE_AN_ORDER = frozenset(
    """you we we'll will to must should please pls let's and but so then also btw ok okay oh yeah yes hey thanks
    that""".split()  # noqa: SIM905
)
_OPENING_HINTS = "don't|don’t|dont|do not|stop |不要|别|別|不许|不許|不准|不準"


def of_prompt(workspace: Workspace, prompt: str, session: str) -> Entry | None:
    """The rules in a person's own words, redacted, or None if there are none."""
    if prompt.startswith("/") and "/" not in (name := prompt.split(maxsplit=1)[0])[1:]:  # A slash command.
        prompt = prompt.removeprefix(name).lstrip()
    if not workspace.settings.capture_rules or len(prompt) > _PROMPT_CHARS or not may_hold_rule(prompt):
        return None
    from hardwon.continuity.rule_wording import lasting_rules

    items = [rule._asdict() for rule in lasting_rules(prompt)]
    return {"kind": "rules", "session": session, "items": items} if items else None


def may_hold_rule(prompt: str) -> bool:
    """A quick look for the words that every rule has."""
    text = prompt.lower()
    if len(text) > 2 * _HINT_CHARS:  # The middle of a long prompt was pasted.
        text = text[:_HINT_CHARS] + text[-_HINT_CHARS:] * ("```" in text)
    if any(hint in text[:40] for hint in _OPENING_HINTS.split("|")):
        return True
    if any(hint in text for hint in _HINTS.replace("\n    ", "").split("|")):
        return True
    return any(
        word.strip("*,") in ("always", "never") and (before in _BEFORE_AN_ORDER or not before[-1:].isalpha())
        for line in text.splitlines()
        if "always" in line or "never" in line
        for before, word in pairwise(["", *line.split()])
    )


def of_summary(workspace: Workspace, summary: str, harness: str, session: str, compaction_id: str) -> Entry:
    """The statements of a summary, redacted. `reason` says why there are none."""
    from hardwon.continuity.summaries import statements

    # Redacted first, because a secret may span lines that become different notes.
    text = redact(well_formed(summary[:_SUMMARY_CHARS])) if workspace.settings.harvest else ""
    items = [statement._asdict() for statement in statements(text)]
    if not workspace.settings.harvest:
        reason = "extraction-disabled"
    else:
        reason = "" if items else "no-extractable-statements" if text.strip() else "empty-summary"
    return {
        "kind": "summary",
        "time": workspace.clock(),
        "session": session,
        "harness": harness,
        "compaction_id": shorten(one_line(compaction_id), 80),
        "summary_chars": len(summary),
        "reason": reason,
        "items": items,
    }


def set_aside(workspace: Workspace, entry: Entry) -> bool:
    """Write an entry to the spool. A failure is noted as a fault, so that the agent still gets its answer."""
    try:
        spool.put(workspace.project.folder, entry)
    except HardwonError as error:
        faults.note("storing a rule or a summary", error, workspace.home)
        return False
    return True


def take_in(workspace: Workspace, *, patient: bool = True) -> list[Record]:
    """Store what waits in the spool, oldest first. It never raises: what cannot be stored goes on waiting.

    Unless `patient`, it does not wait for the lock. Returns the plainly stated rules that it stored.
    """
    if not (paths := spool.waiting(workspace.project.folder, spool.STATEMENTS)) or workspace.project.is_off:
        return []
    from hardwon.continuity import guesses

    opened, rules = workspace, []
    try:
        if not patient:
            opened = Workspace(workspace.home, workspace.project, wait=0, hurried=True, clock=workspace.clock)
        # Inside a batch, a write could still be rolled back after its entry had been removed.
        for path in () if opened.local.database.writing else paths:
            try:
                if entry := spool.read(path):
                    rules += guesses.store(opened, entry)
                    spool.remove(path)
            except StoreBusy:
                break  # The next event or command tries again.
            except Exception as error:  # One bad entry must cost neither the others nor every later recall.
                faults.note(f"storing {path.name} from the spool", error, workspace.home)
    except HardwonError as error:
        faults.note("storing a rule or a summary", error, workspace.home)
    finally:
        if opened is not workspace:
            opened.close()
    return rules
