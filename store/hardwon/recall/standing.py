"""Standing constraints go in before anything is scored, in a share of the budget of their own."""

from collections.abc import Sequence

from hardwon.recall import rendering
from hardwon.recall.ranking import unscored
from hardwon.recall.selection import Selection
from hardwon.text.paths import same_file

#: How many constraints that did not fit are named in the trace.
_LOSERS_LOGGED = 10


def choose(selection: Selection, files: Sequence[str]) -> int:
    """Add the constraints that the session lacks, those tied to `files` first. Returns how many were left out."""
    workspace, settings = selection.workspace, selection.settings
    waiting = [
        (record_id, cited)
        for store in workspace.stores
        for record_id, digest, cited in store.catalog.standing()
        if not selection.session.has(record_id, digest, whole=True)
    ]
    waiting.sort(
        key=lambda row: not (row[1] and any(same_file(a, b) for a in row[1].split("\n") for b in files))
    )
    share = room = min(int(settings.total_chars * settings.standing_share), selection.room)
    room -= len(_left_out(len(waiting))) if len(waiting) > 1 else 0
    limit, sent, lost = min(settings.record_chars, room), 0, 0
    for record_id, _ in waiting if share >= 120 else ():
        record = workspace.get(record_id)
        stale = selection.is_stale(record)
        text = rendering.whole(record, limit, stale=stale)
        fits = len(text) <= room and selection.send(record, text, whole=True)
        verdict = "injected" if fits else "over-budget"
        selection.candidates[record_id] = unscored(record)._replace(
            verdict=verdict, standing=True, stale=stale
        )
        room, sent, lost = room - len(text) * fits, sent + fits, lost + (not fits)
        if lost >= _LOSERS_LOGGED:
            break
    if sent and sent < len(waiting):
        selection.say(_left_out(len(waiting) - sent))
    return len(waiting) - sent


def _left_out(count: int) -> str:
    return f"Standing constraints left out for space: {count}. memory_search lists them.\n"
