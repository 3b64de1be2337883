"""Standing constraints go in before anything is scored, in a share of the budget of their own."""

from collections.abc import Callable, Iterator, Sequence

from hardwon.db.workspace import Workspace
from hardwon.model.recall import Candidate
from hardwon.model.record import Record
from hardwon.recall import rendering
from hardwon.recall.selection import Selection
from hardwon.text.paths import base_name, same_file

#: How many constraints that did not fit are tried, and named in the trace.
_LOSERS_LOGGED = 10
#: Below this, not even a short constraint fits.
_LEAST_SHARE = 120
_PAGE = 20


def choose(
    selection: Selection,
    files: Sequence[str],
    prompt: str = "",
    *,
    share: int | None = None,
    size: Callable[[str], int] = len,
) -> int:
    """Add the constraints that the session lacks, and return how many were left out.

    Those tied to `files`, or to a file that the prompt names, go first. `share` is measured by `size`.
    """
    workspace, settings = selection.workspace, selection.settings
    waiting = [
        (record_id, cited)
        for store in workspace.stores
        for record_id, digest, cited in store.catalog.standing()
        if not selection.session.has(record_id, digest, whole=True)
    ]
    if share is None:
        share = int(settings.total_chars * settings.standing_share)
    room = min(share, selection.room)
    if not waiting or room < _LEAST_SHARE:
        return len(waiting)
    at_hand, words = [path.casefold() for path in files], prompt.casefold()
    waiting.sort(key=lambda row: not (row[1] and _tied(row[1].split("\n"), at_hand, words)))
    room -= size(_left_out(len(waiting))) if len(waiting) > 1 else 0
    limit, sent, lost = min(settings.record_chars, room), 0, 0
    withheld = 0
    for record in _in_pages(workspace, [record_id for record_id, _ in waiting]):
        if selection.is_withheld(record):
            withheld += 1
            continue
        shown, stale = selection.as_it_stands(record)
        text = rendering.whole(shown, limit, stale=stale)
        if size(text) > room and not sent:  # Otherwise it would never go in.
            text = rendering.whole(shown, max(room * len(text) // size(text) - 20, 60), stale=stale)
        fits = size(text) <= room and selection.send(record, text, whole=True)
        verdict = "injected" if fits else "over-budget"
        selection.candidates[record.id] = Candidate.of(record)._replace(
            verdict=verdict, standing=True, stale=stale
        )
        room, sent, lost = room - size(text) * fits, sent + fits, lost + (not fits)
        if lost >= _LOSERS_LOGGED:
            break
    if left_out := len(waiting) - sent - withheld:
        selection.say(_left_out(left_out))
    return left_out


def _in_pages(workspace: Workspace, ids: Sequence[str]) -> Iterator[Record]:
    for start in range(0, len(ids), _PAGE):
        found = workspace.get_many(page := ids[start : start + _PAGE])
        yield from (found[record_id] for record_id in page if record_id in found)


def _tied(cited: Sequence[str], files: Sequence[str], prompt: str) -> bool:
    """A constraint may cite a folder, and then holds for every file in it."""
    return any(
        (("." in path or "/" in path) and (base_name(path) if "." in path else path) in prompt)
        or any(same_file(path, file) or file.startswith(path + "/") for file in files)
        for path in cited
    )


def _left_out(count: int) -> str:
    return f"Standing constraints left out for space: {count}. memory_search lists them.\n"
