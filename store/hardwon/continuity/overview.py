"""A project at a glance: what its memory holds, how recall has been doing, and the compaction log."""

from collections import Counter

from hardwon.db.workspace import Workspace
from hardwon.model.continuity import Activity, Compaction, Overview, Standing
from hardwon.model.record import KINDS, LIVE, STATUSES
from hardwon.recall import standing
from hardwon.recall.selection import Selection
from hardwon.recall.sessions import Session

_COMPACTION = "compaction"
_RECALLS = 300
_SLICES = 48
_SHORTEST_SPAN = 3600.0


def overview(workspace: Workspace, most_compactions: int) -> Overview:
    logged = tuple(compactions(workspace, most_compactions))
    return Overview(*tally(workspace), standing_room(workspace), _activity(workspace), logged)


def compactions(workspace: Workspace, limit: int, session: str = "") -> list[Compaction]:
    """Newest first. The log is part of the audit trail."""
    entries = workspace.trail.read(workspace.trail.numbers(_COMPACTION, session, limit=limit))
    return [Compaction.from_entry(entry) for entry in entries if entry.action == _COMPACTION]


def log_compaction(workspace: Workspace, outcome: Compaction) -> None:
    detail = {name: value for name, value in outcome._asdict().items() if name not in ("session", "records")}
    workspace.log(_COMPACTION, outcome.records, outcome.describe(), detail)


def tally(workspace: Workspace) -> tuple[dict[str, int], dict[str, int]]:
    kinds: Counter[str] = Counter()
    statuses: Counter[str] = Counter()
    for store in workspace.stores:
        for (kind, status), count in store.catalog.counts().items():
            statuses[status] += count
            kinds[kind] += count * (status in LIVE)
    return (
        {kind: kinds[kind] for kind in KINDS if kinds[kind]},
        {status: statuses[status] for status in STATUSES if statuses[status]},
    )


def standing_room(workspace: Workspace) -> Standing:
    """For the first recall of a session."""
    with workspace.snapshot():
        total = sum(len(store.catalog.standing()) for store in workspace.stores)
        return Standing(total, standing.choose(Selection(workspace, workspace.settings, Session()), ()))


def _activity(workspace: Workspace) -> Activity:
    entries = workspace.trail.read(workspace.trail.numbers("recall", limit=_RECALLS))
    recalls = [entry.recall for entry in reversed(entries) if entry.recall]
    if not recalls:
        return Activity()
    now = workspace.clock()
    since = min(now - _SHORTEST_SPAN, *(recall.time for recall in recalls))
    slices = Counter(min(int((r.time - since) / (now - since) * _SLICES), _SLICES - 1) for r in recalls)
    return Activity(
        tuple(slices[number] for number in range(_SLICES)),
        tuple(recall.milliseconds for recall in recalls),
        sum(bool(recall.parts) for recall in recalls),
        since,
    )
