"""What we remember of a shared record's file: the versions that were seen, and what waits in Review."""

from collections.abc import Sequence
from itertools import chain, zip_longest
from typing import Any, NamedTuple

from hardwon.db.registry import SHARES
from hardwon.db.workspace import Workspace
from hardwon.errors import HardwonError
from hardwon.model.record import Record
from hardwon.records.validation import content_digest
from hardwon.sharing import folder, shared_files
from hardwon.sharing.shared_files import LINEAGE, Version, anchors_of


class Share(NamedTuple):
    record_id: str
    #: The versions that our record takes into account, newest first.
    lineage: Sequence[str] = ()
    #: The marks of the versions already dealt with, newest first.
    seen: Sequence[str] = ()
    #: The record's digest and anchors when it last had nothing to write to the file.
    agreed: str = ""
    agreed_anchors: Sequence[Any] | None = None
    #: Our changes go to the file. They do not for a private record whose id a file merely uses.
    writes: bool = False
    #: The version that waits in Review.
    offer: dict[str, Any] | None = None
    #: `lineage` as it was before any edit was taken on trust.
    approved_lineage: Sequence[str] = ()
    #: Our version when a person decided what to do about the file's deletion.
    deleted_at: str | None = None

    @classmethod
    def load(cls, workspace: Workspace, record_id: str) -> "Share":
        known: dict[str, Any] = workspace.local.table(SHARES).latest(record_id) or {"record_id": record_id}
        return cls(**{name: value for name, value in known.items() if name != "key"})

    def save(self, workspace: Workspace) -> None:
        workspace.local.table(SHARES).put({"key": self.record_id, **self._asdict()})

    @property
    def head(self) -> str:
        return self.lineage[0] if self.lineage else ""

    def after(self, lineage: Sequence[str], mark: str) -> "Share":
        """With a version dealt with, whether it was taken or turned down."""
        seen = [mark, *(old for old in self.seen if old != mark)][:LINEAGE]
        if lineage and lineage[0] in self.lineage[1:]:
            lineage = self.lineage
        both = dict.fromkeys(filter(None, chain(*zip_longest(lineage, self.lineage))))
        return self._replace(lineage=list(both)[:LINEAGE], seen=seen, offer=None)

    def agreeing(self, record: Record) -> "Share":
        """With nothing left to write for the record as it is."""
        return self._replace(agreed=digest_once_accepted(record), agreed_anchors=anchors_of(record))

    def knows(self, version: Version) -> bool:
        """Whether it is the version last dealt with, or an older one."""
        return version.mark in self.seen[:1] or self.is_past(version)

    def is_past(self, version: Version) -> bool:
        """Whether it is an older version, as on another branch or after a revert."""
        return version.head in self.lineage[1:] and (version.mark in self.seen or not version.edited_by_hand)

    def leads_to(self, version: Version) -> bool:
        """Whether it is our version, or was made from it."""
        return not self.lineage or self.head in version.lineage

    def is_in_another_checkout(self, workspace: Workspace) -> bool:
        """Whether another worktree has our version of the file, or a later one."""
        for worktree in folder.other_checkouts(workspace):
            try:
                if any(map(self.leads_to, shared_files.read(worktree, self.record_id))):
                    return True
            except HardwonError:  # That checkout reports its own unreadable files.
                continue
        return False


def digest_once_accepted(record: Record) -> str:
    return content_digest(record._replace(status="active") if record.status == "pending" else record)
