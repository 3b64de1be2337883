"""The index in a session's baseline: a line for each record, or for those most likely to be needed."""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from math import log2
from typing import NamedTuple

from hardwon.db.workspace import Workspace
from hardwon.model.audit import Usage
from hardwon.model.recall import Candidate, Scored
from hardwon.model.record import FINDING, RECALLABLE, Filter, Record
from hardwon.project import git
from hardwon.recall import rendering
from hardwon.recall.selection import Selection
from hardwon.recall.sessions import Shown
from hardwon.text.terms import file_mark


class _Kind(NamedTuple):
    heading: str
    #: How often such a record applies to work that does not name its subject.
    points: float


#: In the order in which they are listed.
_KINDS = {
    "constraint": _Kind("Constraints", 0.6),
    "preference": _Kind("The user's preferences", 0.6),
    "pitfall": _Kind("Pitfalls", 0.45),
    FINDING: _Kind("Problems already investigated", 0.3),
    "decision": _Kind("Decisions", 0.3),
    "fact": _Kind("Facts", 0.3),
    "task": _Kind("Tasks", 0.1),
    "question": _Kind("Open questions", 0.1),
    "summary": _Kind("Summaries", 0.0),
}
_PER_WEIGHT, _CONFIRMED = 0.1, 0.1
#: A record that cites no file holds for the whole project, and is needed over twice as often as one that does.
_PROJECT_WIDE = 0.15
#: For each doubling of how often it was opened, or came up again.
_PER_OPENING, _PER_RECURRENCE = 0.3, 0.25
_NOISY = 0.2
_BRANCH, _RECENT, _RECENT_DAYS = 0.25, 0.3, 14

_HEADING = (
    "Index of records. A line is only a record's start: "
    "before work that one bears on, read it with memory_read (several ids at once).\n"
)
#: The bytes that a line's text gets, from the most to the least. After that, a line is only a cue.
_WIDTHS = (120, 105, 92, 82, 74, 68, 62)
#: An id is ten random characters, which take more tokens than ten of English.
_EXTRA_BYTES_AN_ID = 10
#: How many records are read from each source of candidates, and how many that lost are logged.
_READ, _LOSERS_LOGGED = 150, 15
_COMMITS, _SESSIONS, _FILES = 10, 5, 60


class Index(NamedTuple):
    """The text in pieces, each with the id of the record that it lists, or ""."""

    parts: tuple[tuple[str, str], ...] = ()
    candidates: tuple[Candidate, ...] = ()
    unlisted: int = 0

    @property
    def size(self) -> int:
        """What it takes of the budget, in bytes."""
        return sum(_size(text) + (_EXTRA_BYTES_AN_ID if record_id else 0) for record_id, text in self.parts)


def build(selection: Selection, room: int, files: Sequence[str], also: Collection[str] = ()) -> Index:
    """List the records that the session lacks in `room` bytes, and mark them as listed.

    `files` are known to be this branch's. The records in `also` are among the candidates whatever they score.
    """
    workspace, session = selection.workspace, selection.session
    newest = _newest(workspace, RECALLABLE)
    records, total = workspace.get_many([*newest, *also]), len(newest)
    if large := total >= _READ:
        total = sum(store.catalog.live_count() for store in workspace.stores)
        files = _branch_files(workspace, files)
        records |= _likely(workspace, files, records)
    lacking = [r for r in records.values() if r.live and not selection.has_already(r, whole=False)]
    lines = None if large else _all_lines(lacking, room)
    if lines is None and not large:  # Git is started only when the index has to choose.
        files = _branch_files(workspace, files)
    ranked = _ranked(workspace, lacking, files, selection.settings.weights)
    if lines is None:
        lines = _short_lines([record for record, _ in ranked], room - len(_more(total)))
    listed = [record for record, _ in ranked if record.id in lines]
    unlisted = total - len(listed) - (sum(record.live for record in records.values()) - len(lacking))
    for record in listed:
        session.shown[record.id] = Shown(record.digest(), False, session.prompts, listed=True)
    if listed or not unlisted:
        session.said["index"] = "part" if unlisted else "all"
    losers = [one for one in ranked if one.record.id not in lines]
    candidates = [
        *(candidate._replace(verdict="listed") for record, candidate in ranked if record.id in lines),
        *(
            c._replace(verdict="over-budget")
            for n, (_, c) in enumerate(losers)
            if n < _LOSERS_LOGGED or c.id in also
        ),
        *(
            Candidate.of(record)._replace(verdict="already-shown" if record.live else "inactive")
            for record in records.values()
            if record.id in also and record not in lacking and record.id not in selection.candidates
        ),
    ]
    parts = [("", _HEADING)] if listed else []
    for kind, (heading, _) in _KINDS.items():
        if own := [(record.id, lines[record.id]) for record in listed if record.kind == kind]:
            parts += [("", f"{heading}:\n"), *own]
    parts += [("", _more(unlisted))] if unlisted and listed else []
    return Index(tuple(parts), tuple(candidates), unlisted)


def _all_lines(records: Sequence[Record], room: int) -> dict[str, str] | None:
    """A line for every record, as wide as there is room for; None if even the narrowest do not fit."""
    for width in _WIDTHS:
        lines, _ = _fitting(records, room, partial(rendering.index_line, width=width))
        if len(lines) == len(records):
            return lines
    return None


def _short_lines(records: Sequence[Record], room: int) -> dict[str, str]:
    """A line for as many records as fit. Room that is left gives the first ones their titles back."""
    lines, room = _fitting(records, room, partial(rendering.shortest_index_line, width=_WIDTHS[-1]))
    for record in records[: len(lines)]:
        line = rendering.index_line(record, _WIDTHS[-1])
        room -= _size(line) - _size(lines[record.id])
        if room < 0:
            break
        lines[record.id] = line
    return lines


def _fitting(
    records: Sequence[Record], room: int, render: Callable[[Record], str]
) -> tuple[dict[str, str], int]:
    """The lines of the first records that fit, and the room that they leave."""
    lines: dict[str, str] = {}
    kinds: set[str] = set()
    room -= len(_HEADING)
    for record in records:
        line = render(record)
        heading = 0 if record.kind in kinds else len(_KINDS[record.kind].heading) + 2
        if (size := heading + _size(line) + _EXTRA_BYTES_AN_ID) > room:
            break
        lines[record.id], room = line, room - size
        kinds.add(record.kind)
    return lines, room


def _size(text: str) -> int:
    return len(text.encode())


def _more(count: int) -> str:
    return f"{count:,} more are not listed. memory_search finds them.\n"


def _newest(workspace: Workspace, where: Filter) -> list[str]:
    return [i for store in workspace.stores for _, i in store.catalog.ordered(where, "updated", True, _READ)]


def _likely(workspace: Workspace, files: Sequence[str], known: Collection[str]) -> dict[str, Record]:
    """The records of a large store that could earn a line, besides the newest."""
    ids = [
        *_newest(workspace, Filter(kinds=("constraint", "preference"))),
        *_newest(workspace, Filter(kinds=("pitfall",))),
        *(i for store in workspace.stores for i in store.catalog.foremost(_READ)),
        *workspace.trail.most_wanted(_READ),
    ]
    citing = (record for path in files for record in workspace.local.holding([file_mark(path)], 3))
    return workspace.get_many(set(ids).difference(known)) | {record.id: record for record in citing}


def _branch_files(workspace: Workspace, known: Sequence[str]) -> list[str]:
    """Those, the files that the latest sessions touched, and the files of the latest commits."""
    touched = [
        path for session in workspace.trail.sessions.newest(_SESSIONS) for path in session.get("files", ())
    ]
    committed = ""
    if git.head(workspace.worktree).commit:
        log = ("log", f"-{_COMMITS}", "--no-merges", "--no-renames", "--name-only", "--format=")
        committed = git.run(workspace.worktree, *log, timeout=0.4) or ""
    paths = dict.fromkeys([*known, *touched[: _FILES // 2], *committed.splitlines()])
    return [path for path in paths if path][:_FILES]


def _ranked(
    workspace: Workspace, records: Sequence[Record], files: Sequence[str], weights: Mapping[str, float]
) -> list[Scored]:
    usage, now = workspace.trail.usage((record.id for record in records), unsent=True), workspace.clock()
    scored = []
    for record in records:
        candidate = Candidate.of(record)
        for name, (points, matched) in _signals(record, usage.get(record.id, Usage()), files, now).items():
            if points:
                candidate = candidate.with_signal(name, points * weights.get(name, 1), matched)
        scored.append(Scored(record, candidate))
    return sorted(scored, key=lambda one: (-one.candidate.score, -one.record.updated_at, one.record.id))


def _signals(record: Record, usage: Usage, files: Sequence[str], now: float) -> dict[str, tuple[float, str]]:
    confirmed = _CONFIRMED if record.status == "confirmed" else 0.0
    reach, citing = (0.0, "") if record.files else (_PROJECT_WIDE, ", tied to no file")
    # The history holds the sessions in which it was triggered too.
    recurrences = record.seen - 1 + max(usage.triggered + usage.enforced, usage.learned)
    days = max(now - record.updated_at, 0) // 86_400
    cited = next((path for path in record.files if path in files), "")
    if usage.noisy and not (record.standing or confirmed):
        opened = -_NOISY, f"pushed {usage.pushed:,}× and never opened"
    else:
        opened = _PER_OPENING * log2(1 + usage.opened), f"by agents, {usage.opened:,}×"
    return {
        "kind": (
            _KINDS[record.kind].points + _PER_WEIGHT * (record.weight - 1) + confirmed + reach,
            f"{record.kind}, weight {record.weight}{citing}",
        ),
        "opened": opened,
        "recurs": (_PER_RECURRENCE * log2(1 + recurrences), f"came up or was written again {recurrences:,}×"),
        "branch": (_BRANCH if cited else 0.0, cited),
        "recent": (
            _RECENT / (1 + days / _RECENT_DAYS),
            f"written {days:,.0f} days ago" if days else "written today",
        ),
    }
