"""What needs a person's look, and what acting on it would change."""

from typing import NamedTuple

from hardwon.model.exchange import Authorship
from hardwon.model.fields import LIFE_CYCLE, SHOWN
from hardwon.model.leads import Lead
from hardwon.model.record import LIVE, Record
from hardwon.model.sources import Drift

#: Why a record is in Review, most pressing first.
REASONS = (
    "conflict",
    "stale",
    "changed",
    "new",
    "ignored",
    "lead",
    "duplicate",
    "unverified",
    "noisy",
    "unused",
)
#: Each decision, and what it is called once made.
DONE = {
    "accept": "accepted",
    "reject": "rejected",
    "merge": "merged",
    "keep": "superseded",
    "keep-other": "superseded",
    "confirm": "confirmed",
    "invalidate": "invalidated",
    "forget": "forgotten",
    "dismiss": "dismissed",
}
DECISIONS = tuple(DONE)
#: The similarity from which two records are near copies.
NEAR_COPY = 0.65
RECALLS_PREVIEWED = 200
UNUSED_DAYS = 30


class Resemblance(NamedTuple):
    """A near copy. `relation` is `duplicate`, or `conflict` when `difference` names a disagreement."""

    record: Record
    relation: str
    similarity: float
    difference: str = ""

    @property
    def contradicts(self) -> bool:
        """Whether it disagrees in nearly the same words. Looser rewordings differ in any case."""
        return bool(self.difference) and self.similarity >= NEAR_COPY


class ReviewItem(NamedTuple):
    #: For a lead, the lead's id: it has no record yet.
    record_id: str
    reason: str
    #: The reason for this record, in a line.
    why: str
    title: str
    revision: int
    status: str
    #: The older record of a duplicate or a conflict.
    other_id: str | None = None
    #: The write has no effect until a person accepts it.
    held: bool = False
    #: Tells a held change or a lead's draft from one that later takes its place.
    proposal: int = 0
    #: The change, held or not, forgets, invalidates or replaces the record.
    retires: bool = False

    @property
    def key(self) -> str:
        """The same for as long as the item is in Review."""
        parts = (self.record_id, self.reason, self.other_id, "held" if self.held else "")
        return " ".join(filter(None, parts))

    @property
    def decisions(self) -> tuple[str, ...]:
        """Those of `DECISIONS` that apply."""
        if self.reason == "lead":
            return ("accept", "dismiss")
        if self.held:
            return ("accept", "reject", "confirm") if self.status == "pending" else ("accept", "reject")
        return (
            *(("accept", "reject") if self.reason in ("new", "changed") else ()),
            # Merging a conflict unread would settle it by chance.
            *(("merge",) if self.reason == "duplicate" else ()),
            *(("keep", "keep-other") if self.other_id else ()),
            *(("confirm", "invalidate", "forget") if self.status in LIVE else ()),
            "dismiss",
        )


class FieldChange(NamedTuple):
    """A field of two records or revisions, a line for each entry."""

    field: str
    before: tuple[str, ...]
    after: tuple[str, ...]


def differences(before: Record, after: Record) -> tuple[FieldChange, ...]:
    """The fields that differ, in the order in which a record is read."""
    status, *links = LIFE_CYCLE
    changes = (
        FieldChange(
            field.name, field.lines(getattr(before, field.name)), field.lines(getattr(after, field.name))
        )
        for field in (status, *SHOWN, *links)
    )
    return tuple(change for change in changes if change.before != change.after)


class Evidence(NamedTuple):
    """What a person needs to decide on an item."""

    item: ReviewItem
    #: For a lead, its draft.
    record: Record
    #: The near copy, the revision last looked at, or what a held change would make of the record.
    other: Record | None = None
    changes: tuple[FieldChange, ...] = ()
    drifts: tuple[Drift, ...] = ()
    lead: Lead | None = None
    #: Who committed the record's file, if it is shared.
    shared: Authorship | None = None


class MergeField(NamedTuple):
    """A field in which two records differ. `sides` are `kept`, `other` or `both`, the default first."""

    field: str
    kept: tuple[str, ...]
    other: tuple[str, ...]
    sides: tuple[str, ...]


class Shift(NamedTuple):
    """A past recall that would come out differently."""

    recall_id: str
    time: float
    prompt: str
    gained: tuple[str, ...]
    lost: tuple[str, ...]
    #: It would send these as before, with their new text.
    reworded: tuple[str, ...] = ()


class Preview(NamedTuple):
    """Past recalls run against today's store, with and without a change. Newest first."""

    examined: int
    shifts: tuple[Shift, ...]
    titles: dict[str, str]

    @property
    def summary(self) -> str:
        if not self.examined:
            return "There are no past recalls to try this on."
        recalls = f"the last {self.examined} recalls" if self.examined > 1 else "the 1 past recall"
        return f"{len(self.shifts) or 'None'} of {recalls} would change."


class Delivery(NamedTuple):
    """A session that was given a record, when last, and the audit entry of that."""

    session: str
    time: float
    recall_id: str


class Reach(NamedTuple):
    """How far a claim has spread: into other records, and into agents' sessions."""

    copies: tuple[Resemblance, ...]
    sessions: tuple[Delivery, ...]
