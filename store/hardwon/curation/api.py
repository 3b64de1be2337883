"""`memory.curation`: what to fix, what a fix would do, and keeping it fixed."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from hardwon.curation import copies, deciding, evidence, merging, previewing, similarity
from hardwon.curation.review import Review, checked_reasons, lead_item
from hardwon.db import outlines
from hardwon.leads.ranking import Leads
from hardwon.model.leads import Lead
from hardwon.model.record import NOTHING, Record
from hardwon.model.review import (
    REASONS,
    RECALLS_PREVIEWED,
    UNUSED_DAYS,
    Evidence,
    MergeField,
    Preview,
    Reach,
    Resemblance,
    ReviewItem,
)
from hardwon.records.writer import Writer
from hardwon.sharing import git_history

if TYPE_CHECKING:
    from hardwon.curation.expectations import Expectations
    from hardwon.curation.why_not import Shortfalls

T = TypeVar("T")
#: A glance looks at this many records, in a store with more than so many.
_GLANCED, _LARGE = 500, 5000


class Curation:
    def __init__(self, writer: Writer) -> None:
        self._writer, self._workspace = writer, writer.workspace

    def review(self, reasons: Sequence[str] = (), *, unused_days: float = UNUSED_DAYS) -> list[ReviewItem]:
        """What needs a person's look, most pressing first. A record has an item for each of its reasons."""
        return self._workspace.keep(Review).items(checked_reasons(reasons), unused_days)

    def glance(self) -> list[ReviewItem]:
        """In a store so large that `review` takes a while, its items about the latest records; otherwise none."""
        if sum(map(outlines.count, self._workspace.stores)) <= _LARGE:
            return []
        return Review(self._workspace, _GLANCED).items(set(REASONS) - {"lead"}, UNUSED_DAYS)

    def count(self) -> int:
        return len(self.review())

    def evidence(self, item: ReviewItem) -> Evidence:
        shared = git_history.authorship(self._workspace, item.record_id)
        return evidence.evidence(self._workspace, item)._replace(shared=shared)

    def decide(self, items: Sequence[ReviewItem], decision: str, reason: str = "") -> list[ReviewItem]:
        """Make one of each item's `decisions`, as one undo. A record changed since it was listed is a conflict.

        Returns the items acted on, without those that an earlier one had settled, or that are unsafe to merge.
        """
        if decision == "merge" and all(item.reason == "duplicate" for item in items):
            items = merging.uncontested(self._workspace, items)
        return deciding.decide(self._writer, items, decision, reason)

    def leads(self, limit: int | None = None) -> list[Lead]:
        """What in the history may deserve a record, best first. Review has the first twenty."""
        return Leads(self._workspace).waiting(limit)

    def lead_item(self, lead_id: str) -> ReviewItem:
        """Any waiting lead as an item to decide on, even if it is not among those in Review."""
        return lead_item(Leads(self._workspace).get(lead_id))

    def accept_lead(self, lead_id: str, **fields: Any) -> Record:
        """Store a lead's draft with these fields changed, as one undo."""
        return deciding.accept_lead(self._writer, Leads(self._workspace).get(lead_id), fields)

    def draft_leads(self) -> int:
        """Have the language model, if one is set, draft the leads in Review. Returns how many it drafted.

        If it fails, the drafts that it did write are kept, and the other leads keep their plain ones.
        """
        return Leads(self._workspace).draft_with_model()

    def recurring_errors(self, since: float = 0.0, limit: int = 5) -> list[Lead]:
        """The error leads last seen after a time, in most sessions first. One that a record covers names it."""
        return Leads(self._workspace).recurring_errors(since, limit)

    def resembling(self, record_id: str, limit: int = 3) -> list[Resemblance]:
        """The live near copies of a record, most alike first."""
        return similarity.resembling(self._workspace, self._workspace.get(record_id), limit)

    def better_first(self, one: Record, other: Record) -> tuple[Record, Record]:
        """Two records, with the one that a merge should keep first."""
        return merging.better_first(one, other)

    def merge_fields(self, kept: Record, other: Record) -> list[MergeField]:
        return merging.fields(kept, other)

    def merge(self, kept_id: str, other_id: str, take: Mapping[str, str] = NOTHING) -> Record:
        """Supersede one record by another, which takes its lists. `take` picks a side for any of `merge_fields`."""
        return merging.merge(self._writer, kept_id, other_id, take)

    def preview(self, change: Callable[[], object], limit: int = RECALLS_PREVIEWED) -> Preview:
        """Which past recalls would differ after `change()`. Nothing is saved.

        `change` may make any undoable writes to this memory. It is called twice, and rolled back.
        """
        return previewing.of_change(self._writer, change, limit)

    def preview_settings(self, values: Mapping[str, Any], limit: int = RECALLS_PREVIEWED) -> Preview:
        """Which past recalls would differ under other settings. Nothing is saved."""
        return previewing.of_settings(self._workspace, values, limit)

    def reach(self, record_id: str) -> Reach:
        """A record's reworded copies, and the sessions that were sent it."""
        record = self._workspace.get(record_id)
        return Reach(copies.copies(self._workspace, record), copies.deliveries(self._workspace, record))

    def with_copies(
        self, record_id: str, copy_ids: Sequence[str], change: Callable[[], T], verb: str = "corrected"
    ) -> T:
        """Call `change`, which retires a record, and give its copies the same status and replacement. One undo."""
        return copies.with_copies(self._writer, record_id, copy_ids, change, verb)

    @cached_property
    def expectations(self) -> Expectations:
        from hardwon.curation.expectations import Expectations

        return Expectations(self._writer)

    @cached_property
    def why_not(self) -> Shortfalls:
        from hardwon.curation.why_not import Shortfalls

        return Shortfalls(self._writer)
