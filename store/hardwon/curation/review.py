"""The items in Review. They are worked out from the store as it is; only a person's dismissals are kept."""

import json
import threading
import zlib
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain
from typing import Any

from hardwon.continuity.reversals import Reversal, is_written_in, reversal
from hardwon.curation.drifting import Drifting
from hardwon.curation.duplicates import Duplicates
from hardwon.curation.outcomes import worth_a_look
from hardwon.curation.unseen import LOOKING, MECHANICAL, unseen
from hardwon.db import outlines, registry
from hardwon.db.outlines import Outline
from hardwon.db.workspace import Workspace
from hardwon.errors import HardwonError, StoreDamaged
from hardwon.leads.covering import rule_files
from hardwon.leads.ranking import Leads
from hardwon.model.leads import IN_REVIEW, Lead
from hardwon.model.record import LIVE, USER_RULE, Record
from hardwon.model.review import REASONS, ReviewItem
from hardwon.project import faults
from hardwon.records import holding, moving

_OFTEN = 3
_DAY = 86_400
_AUTHORS = {"agent": "an agent", "harvest": "a harvest", "sync": "a shared file", "import": "an import"}
_ARRIVALS = {
    "agent": "written by an agent",
    "harvest": "harvested from a summary",
    "sync": "arrived from the repository",
    "import": "imported",
}
_REVERSES = {"certain": "it reverses the rule {}", "possible": "it may go against the rule {}"}
#: The newer rule, the older one, and how sure it is that they disagree.
_Reversed = tuple[str, str, Reversal]


def checked_reasons(reasons: Sequence[str]) -> Sequence[str]:
    """The reasons, or all of them if none is given."""
    if unknown := [reason for reason in reasons if reason not in REASONS]:
        raise HardwonError(f"A reason is one of {', '.join(REASONS)}, not {unknown[0][:40]!r}.")
    return reasons or REASONS


def dismissal_key(record_id: str, reason: str, other_id: str | None = None) -> str:
    return f"{record_id} {'seen' if reason in ('new', 'changed') else other_id or reason}"


def mark(reason: str, digest: int, other_digest: int, anchors: Mapping[str, Any]) -> int:
    """A number that stays the same for as long as a dismissal holds."""
    # Confirming a stale record anchors it afresh, after which it can go stale again.
    anchored = json.dumps(dict(anchors), sort_keys=True) if reason == "stale" else ""
    return zlib.crc32(f"{digest} {other_digest} {anchored}".encode())


def proposal_mark(proposal: Mapping[str, Any]) -> int:
    return zlib.crc32(json.dumps(proposal["record"], sort_keys=True).encode()) or 1


def lead_item(lead: Lead) -> ReviewItem:
    return ReviewItem(lead.id, "lead", lead.why, lead.title, 0, "lead", proposal=lead.draft.digest())


class Review:
    """It keeps an outline of each record, so that asking again reads only what has changed."""

    def __init__(self, workspace: Workspace, latest: int = 0) -> None:
        """With `latest`, it looks only at that many records of each store, as `outlines.latest` picks them."""
        self._workspace, self._latest = workspace, latest
        self._lock = threading.Lock()
        self._outlines: dict[str, dict[str, Outline]] = {store.scope: {} for store in workspace.stores}
        self._read_through = dict.fromkeys(self._outlines, 0)
        self._unseen: dict[tuple[str, int, int], tuple[str, str] | None] = {}
        self._reversed: tuple[object, list[_Reversed]] = (None, [])
        self._duplicates, self._drifting = Duplicates(workspace), Drifting(workspace.worktree)

    def items(self, reasons: Collection[str], unused_days: float) -> list[ReviewItem]:
        """Held writes, then by reason, most pressing first, then newest first. Leads come best first."""
        with self._lock, self._workspace.snapshot():
            everything = self._refreshed()
            live = {key: outline for key, outline in everything.items() if outline.status in LIVE}
            dismissed = {
                document["key"]: document for document in self._workspace.local.table(registry.REVIEWED)
            }
            reversals = self._reversals(everything)
            found = chain(
                (
                    _item(live[newer], "conflict", _REVERSES[how].format(older), older)
                    for newer, older, how in reversals
                    if newer in live
                ),
                self._copies(live) if "duplicate" in reasons or "conflict" in reasons else (),
                self._stale(live) if "stale" in reasons else (),
                self._by_use(live, unused_days),
                self._by_outcome(live) if "ignored" in reasons or "noisy" in reasons else (),
            )
            first: dict[tuple[str, str], ReviewItem] = {}
            for item in found:
                dismissal = dismissed.get(dismissal_key(item.record_id, item.reason, item.other_id))
                if not dismissal or dismissal["mark"] != _mark(item, live):
                    first.setdefault(item[:2], item)
            listed = chain(
                self._held(everything, reversals), self._written(everything, dismissed), first.values()
            )
            items = [item for item in listed if item.reason in reasons]
        order = {reason: place for place, reason in enumerate(REASONS)}
        items.sort(key=lambda item: -everything[item.record_id].updated_at)
        items += self._leads() if "lead" in reasons else []
        return sorted(items, key=lambda item: (not item.held, order[item.reason]))

    def _leads(self) -> list[ReviewItem]:
        with self._despite_damage():
            return [lead_item(lead) for lead in Leads(self._workspace).waiting(IN_REVIEW)]
        return []

    def _by_outcome(self, live: Mapping[str, Outline]) -> Iterator[ReviewItem]:
        with self._despite_damage():
            for record_id, reason, why in worth_a_look(self._workspace, live):
                yield _item(live[record_id], reason, why)

    @contextmanager
    def _despite_damage(self) -> Iterator[None]:
        """A damaged history must not hide the records that need a look."""
        try:
            yield
        except StoreDamaged as error:
            faults.note("reading the history for Review", error, self._workspace.home)

    def _refreshed(self) -> dict[str, Outline]:
        for store in self._workspace.stores:
            if self._latest:
                self._outlines[store.scope] = {one.id: one for one in outlines.latest(store, self._latest)}
                continue
            known = self._outlines[store.scope]
            for since in (self._read_through[store.scope], 0):
                known |= {outline.id: outline for outline in outlines.changed_since(store, since)}
                if len(known) == outlines.count(store):
                    break
                known.clear()  # Some were erased, and an erased record leaves nothing to read.
            self._read_through[store.scope] = store.catalog.changes()
        return self._outlines["global"] | self._outlines["project"]

    def _reversals(self, everything: Mapping[str, Outline]) -> list[_Reversed]:
        """The pairs of rules that go against each other, where at least one came from a prompt."""
        rules = {
            outline.id: outline.revision
            for outline in everything.values()
            if outline.standing or (outline.source == USER_RULE and outline.status == "pending")
        }
        captured = {record_id for record_id in rules if everything[record_id].source == USER_RULE}
        if captured and self._reversed[0] != rules:
            records = sorted(self._workspace.get_many(rules).values(), key=lambda record: record.created_at)
            pairs = (
                (one, other) if place > other_place or not one.live else (other, one)
                for place, one in enumerate(records)
                if one.id in captured
                for other_place, other in enumerate(records)
                if other_place < place or other.id not in captured or not one.live
            )
            found: list[_Reversed] = [
                (new.id, old.id, how) for new, old in pairs if (how := reversal(new.title, old.title))
            ]
            self._reversed = rules, found
        return [pair for pair in self._reversed[1] if everything[pair[1]].standing] if captured else []

    def _held(self, everything: Mapping[str, Outline], reversals: list[_Reversed]) -> Iterator[ReviewItem]:
        # A project's rule cannot replace a global one. Once it is accepted, the two are listed as a conflict.
        local = self._outlines["project"]
        replaces = {newer: older for newer, older, how in reversals if how == "certain" and older in local}
        pending = [outline for outline in everything.values() if outline.status == "pending"]
        written = (
            rule_files(self._workspace) if any(outline.source == USER_RULE for outline in pending) else ""
        )
        for outline in pending:
            why = f"{_arrival(outline.actor, outline.source)}; waits for you"
            if outline.guard not in (None, "off"):
                why = f"brings a {outline.guard} guard; {why}"
            if older := replaces.get(outline.id):
                yield _item(outline, "conflict", f"{why}, and would replace {older}", older, held=True)
            elif outline.source != USER_RULE or not is_written_in(outline.title, written):
                yield _item(outline, "new", why, held=True)
        for proposal in self._workspace.local.table(registry.PROPOSALS):
            if (target := everything.get(proposal["key"])) and target.status != "pending":
                record = self._workspace.get(target.id)
                proposed = holding.proposed(self._workspace, record, proposal)[0]
                same = record.guard_terms() == proposed.guard_terms()
                why = f"{'' if same else 'changes its guard; '}{_changed(proposed)}; waits for you"
                item = _item(target, "changed", why, held=True)._replace(
                    proposal=proposal_mark(proposal), retires=record.live and not proposed.live
                )
                both = "edited both here and in the shared file"
                yield item._replace(reason="conflict", why=both) if proposal.get("conflict") else item

    def _written(
        self, everything: Mapping[str, Outline], dismissed: Mapping[str, Any]
    ) -> Iterator[ReviewItem]:
        for outline in everything.values():
            read = outline.actor in LOOKING and outline.verb not in (*MECHANICAL, moving.VERB)
            if outline.status == "pending" or read:
                continue
            looked_at = dismissed.get(dismissal_key(outline.id, "new"), {}).get("revision", 0)
            if outline.revision == looked_at:
                continue
            if outline.revision == 1:
                found = ("new", _arrival(outline.actor, outline.source)) if outline.status in LIVE else None
            else:
                found = self._from_history(outline, looked_at)
            if found:
                yield _item(outline, *found)._replace(retires=outline.status not in LIVE)

    def _from_history(self, outline: Outline, looked_at: int) -> tuple[str, str] | None:
        key = (outline.id, outline.revision, looked_at)
        if key not in self._unseen:
            found = unseen(self._workspace.history(self._workspace.get(outline.id)), looked_at)
            if found and found.seen:
                self._unseen[key] = "changed", _changed(found.cause)
            else:
                self._unseen[key] = found and ("new", _arrival(found.cause.change.actor, outline.source))
        return self._unseen[key]

    def _copies(self, live: Mapping[str, Outline]) -> Iterator[ReviewItem]:
        for newer, older, alike, difference in self._duplicates.among(live):
            if difference:
                yield _item(live[newer], "conflict", f"{difference} (compared with {older})", older)
            else:
                yield _item(live[newer], "duplicate", f"{alike:.0%} like {older}", older)

    def _stale(self, live: Mapping[str, Outline]) -> Iterator[ReviewItem]:
        for record_id, drifts in self._drifting.stale(live.values()).items():
            more = f", and {len(drifts) - 1} more" if len(drifts) > 1 else ""
            yield _item(live[record_id], "stale", drifts[0] + more)

    def _by_use(self, live: Mapping[str, Outline], unused_days: float) -> Iterator[ReviewItem]:
        trail, now = self._workspace.trail, self._workspace.clock()
        usage = trail.usage(live if self._latest else None)
        for record_id, (times, *_) in usage.items():
            outline = live.get(record_id)
            if outline and times >= _OFTEN and (outline.conclusion, outline.status) == ("inferred", "active"):
                yield _item(outline, "unverified", f"recalled {times} times, and only inferred")
        # An imported record keeps its dates, but cannot have been passed over before the project began.
        began = max((entry.time for entry in trail.read([1])), default=0 if trail.latest() else now)
        # Other projects may be using a global record.
        for outline in self._outlines["project"].values():
            days = (now - max(outline.updated_at, began)) / _DAY
            if (
                days >= unused_days
                and outline.id in live
                and not outline.standing
                and outline.id not in usage
            ):
                yield _item(outline, "unused", f"never recalled in {int(days)} days")


def _item(
    outline: Outline, reason: str, why: str, other: str | None = None, held: bool = False
) -> ReviewItem:
    return ReviewItem(outline.id, reason, why, outline.title, outline.revision, outline.status, other, held)


def _arrival(actor: str, source: str) -> str:
    return (
        "a rule taken from your prompt" if source == USER_RULE else _ARRIVALS.get(actor, "back after an undo")
    )


def _changed(revision: Record) -> str:
    return f"{revision.change.verb} by {_AUTHORS.get(revision.change.actor, 'a person')}"


def _mark(item: ReviewItem, live: Mapping[str, Outline]) -> int:
    own = live[item.record_id]
    other = live[item.other_id].digest if item.other_id else 0
    return mark(item.reason, own.digest, other, json.loads(own.anchors or "{}"))
