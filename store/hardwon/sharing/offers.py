"""A shared file's changes that wait in Review, and what a person decided about them."""

from typing import Any

from hardwon.db.registry import PROPOSALS
from hardwon.db.workspace import Workspace
from hardwon.model.record import Change, Record
from hardwon.records.validation import content_digest
from hardwon.sharing import folder
from hardwon.sharing.share import Share, digest_once_accepted
from hardwon.sharing.shared_files import Version, anchors_of

#: Why a file differs from its record, as the reason of the revision that follows it.
CHANGED = "it was changed in the repository"
ERASED = "it was erased in the repository"
REVERTED = "its edit was reverted in the repository"
DISCARDED = "its file went back to an earlier version, and no branch has the later one"
DELETED = "its file was deleted in the repository"


class Offers:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._where = workspace, folder.checkout_key(workspace)
        self._proposals = workspace.local.table(PROPOSALS)

    def with_decision(self, record: Record, share: Share) -> Share:
        """`share`, with the offer that waits in Review, or with what a person decided about it."""
        if share.agreed_anchors is None:
            share = share._replace(agreed_anchors=anchors_of(record))
        share = share._replace(writes=share.writes or record.origin.actor == "sync")
        if proposal := self._proposals.latest(record.id):
            undecided = proposal.get("offer", {}).get("reason") == DELETED  # Also after an undo.
            return share._replace(
                offer=proposal.get("offer"), deleted_at=None if undecided else share.deleted_at
            )
        offer, mine = share.offer, digest_once_accepted(record)
        if not offer or mine not in (offer["mine"], offer["theirs"]):
            return share
        accepted = mine == offer["theirs"]
        if offer.get("reason") == DELETED:
            return share._replace(offer=None, deleted_at=share.head).agreeing(record)
        share = share.after(offer["lineage"], offer["mark"]).agreeing(record)
        if accepted and offer.get("reason") in (REVERTED, DISCARDED):
            share = share._replace(lineage=offer["lineage"])
        return share._replace(agreed="" if offer["conflict"] else mine, writes=share.writes or accepted)

    def make(
        self, record: Record, new: Record, share: Share, theirs: Version, reason: str, *, conflict: bool
    ) -> None:
        """Put `new` in Review as a proposed change to `record`."""
        offer: dict[str, Any] = {
            "lineage": list(theirs.lineage),
            "mark": theirs.mark,
            "mine": digest_once_accepted(record),
            "theirs": content_digest(new),
            "conflict": conflict,
            "where": self._where,
            "reason": reason,
        }
        old = self._proposals.latest(record.id)
        if not old or (old["offer"], old["revision"]) != (offer, record.revision):
            proposed = new._replace(change=Change(verb(record, new), "sync", reason=reason))
            self._proposals.put(
                {
                    "key": record.id,
                    "record_id": record.id,
                    "revision": record.revision,
                    "record": proposed.to_document(),
                    "conflict": conflict,
                    "offer": offer,
                }
            )
        share._replace(offer=offer).save(self._workspace)

    def without_lapsed(self, share: Share) -> Share:
        """The file here no longer asks for it: the merge was given up, or the branch was left."""
        offer = share.offer
        if not offer or not self._proposals.latest(share.record_id):
            return share._replace(offer=None)
        # A decided offer is back in Review if the decision was undone.
        if offer["where"] != self._where or offer["mark"] in share.seen[:1]:
            return share
        self._proposals.discard(share.record_id)
        return share._replace(offer=None)


def verb(old: Record, new: Record) -> str:
    return "forgotten" if new.status == "forgotten" != old.status else "edited"
