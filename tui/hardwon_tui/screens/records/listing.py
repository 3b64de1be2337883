"""What the Records screen lists: a search, a filter and an order, and the store's answer to them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from hardwon import HardwonError, Memory
from hardwon.model.outcomes import Outcome
from hardwon.model.record import COUNTS, INACTIVE, KINDS, LIVE, SCOPES, STATUSES, Filter, Record
from hardwon.text.phrases import counted
from hardwon_tui.dialogs.common import Option
from hardwon_tui.screens.records.details import RECENT, Details

UNFORGOTTEN = Filter(statuses=tuple(status for status in STATUSES if status != "forgotten"))
_OWN = Filter(statuses=(), scope="project")
ORDERS = {
    ("", True): "best match, or last changed",
    ("updated", True): "last changed",
    ("updated", False): "longest unchanged",
    ("created", True): "newest",
    ("created", False): "oldest",
    ("title", False): "title",
    ("status", False): "status",
    ("kind", False): "kind",
    **{(name, True): f"most {name}" for name in COUNTS},
}
_STATUS_GROUPS = {"recallable": LIVE, "retired": INACTIVE, "any": (), **{name: (name,) for name in STATUSES}}
#: Rows read along with the ids, so that the first screenful needs no second call.
_FIRST_ROWS = 60


class View(NamedTuple):
    text: str = ""
    where: Filter = UNFORGOTTEN
    order: tuple[str, bool] = ("", True)
    #: How many of a search's best matches to list. It grows when the cursor reaches the last.
    matches: int = 60

    def narrowed_by(self) -> list[str]:
        """The parts of the filter that are not the default, in words."""
        where = self.where
        statuses = [name for name, group in _STATUS_GROUPS.items() if group == where.statuses]
        named = (
            ("status", *statuses),
            ("kind", *where.kinds),
            ("scope", where.scope),
            ("file", where.file),
            ("tag", where.tag),
        )
        return [f"{name}: {values[0]}" for name, *values in named if any(values)]


class Listing(NamedTuple):
    view: View
    ids: Sequence[str]
    records: Mapping[str, Record]
    #: What to highlight.
    terms: frozenset[str] = frozenset()
    #: How many records there are in all, counted only if none is listed.
    unlisted: int = 0
    #: The details of a search's first row, so that the list and the detail are drawn in one frame.
    first: Details | None = None
    #: Whether the project has no record of its own. A search does not look.
    new_project: bool = False

    @property
    def partial(self) -> bool:
        """Whether a search may have more matches."""
        return bool(self.view.text.strip()) and len(self.ids) >= self.view.matches


def read_listing(memory: Memory, view: View) -> Listing:
    sort, descending = view.order
    if not view.text.strip():
        ids = memory.browse(view.where, sort or "updated", descending=descending)
        rows, unlisted = read_rows(memory, ids[:_FIRST_ROWS]), 0 if ids else memory.counts().total()
        own = any(record.scope == "project" for record in rows.values()) or memory.browse(_OWN, limit=1)
        return Listing(view, ids, rows, unlisted=unlisted, new_project=not own)
    hits = memory.search(view.text, view.matches, where=view.where, log=False)
    records = {hit.id: hit.record for hit in hits}
    ordered = memory.browse(view.where, sort, descending=descending) if sort else records
    terms = frozenset().union(*(hit.terms for hit in hits[:2]))
    ids = [found for found in ordered if found in records]
    return Listing(view, ids, records, terms, first=read_details(memory, ids[0]) if ids else None)


def read_rows(memory: Memory, ids: Sequence[str]) -> dict[str, Record]:
    return {record.id: record for record in memory.get_many(ids)}


def read_status(memory: Memory) -> str:
    records = sum(count for (_, status), count in memory.counts().items() if status != "forgotten")
    return counted(records, "record") + ("" if memory.model.status().in_use else " · words only")


def read_details(memory: Memory, record_id: str) -> Details:
    revisions = memory.history(record_id)
    try:
        # Every session's baseline lists it, and would crowd out the rest.
        most = {"recall-injected": RECENT, "recall-empty": RECENT, "recall-baseline": 1}
        found = [entry for action, n in most.items() for entry in memory.audit(action, n, record=record_id)]
        recalls, outcome = sorted(found, key=lambda entry: -int(entry.id))[:RECENT], memory.outcome(record_id)
    except HardwonError:  # The app says once that the audit trail is damaged.
        recalls, outcome = [], Outcome()
    return Details(
        revisions,
        memory.chain(record_id),
        recalls,
        outcome,
        memory.sources.drift(revisions[-1]) if revisions[-1].live and revisions[-1].anchors else (),
        memory.exchange.authorship(record_id),
    )


def filter_options(memory: Memory, where: Filter) -> dict[tuple[str, Any], Option]:
    """For each way to narrow the list, the field of `Filter` and its value. What is in force is ticked."""
    statuses: Counter[str] = Counter()
    kinds: Counter[str] = Counter()
    for (kind, status), count in memory.counts().items():
        statuses[status] += count
        kinds[kind] += count if status in (where.statuses or STATUSES) else 0
    rows: list[tuple[str, Any, str, int | None]] = [
        *(
            ("statuses", group, f"status: {name}", sum(statuses[status] for status in group or STATUSES))
            for name, group in _STATUS_GROUPS.items()
        ),
        *(("kinds", (kind,), f"kind: {kind}", kinds[kind]) for kind in KINDS),
        *(("scope", scope, f"scope: {scope}", None) for scope in SCOPES),
        ("file", where.file or None, f"file: {where.file or '…'}", None),
        *(("tag", tag, f"tag: {tag}", count) for tag, count in memory.tags().most_common()),
    ]
    return {
        (field, value): Option(
            label,
            ("✓ on  " if getattr(where, field) == value else "") + ("" if count is None else f"{count:,}"),
        )
        for field, value, label, count in rows
        if count != 0 or getattr(where, field) == value
    }
