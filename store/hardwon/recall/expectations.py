"""What people said should, or should not, be recalled for a prompt."""

from hardwon.db.workspace import Workspace
from hardwon.model.recall import Query
from hardwon.model.settings import Settings
from hardwon.text.terms import terms

TABLE = "expectations"
#: The share of their terms that two prompts have in common when one rewords the other.
_CLOSE = 0.6


def nudges(workspace: Workspace, query: Query, settings: Settings) -> dict[str, tuple[float, str]]:
    """By record id: the points of the `expected` signal, and the prompt that they were asked for."""
    asked = set(terms(query.prompt))
    found = {}
    for expectation in workspace.local.table(TABLE):
        kept = set(terms(expectation["prompt"]))
        if asked and len(asked & kept) >= _CLOSE * len(asked | kept):
            points = 2 * settings.sure_threshold if expectation["recalled"] else -100.0
            found[expectation["record_id"]] = (points, expectation["prompt"][:80])
    return found
