"""Shared records that nobody here has accepted: they follow their files, and take effect only on trust."""

from collections.abc import Callable

from hardwon.db import provenance
from hardwon.db.registry import PROPOSALS, SHARES
from hardwon.errors import HardwonError
from hardwon.model.record import Change, Origin, Record
from hardwon.records import adding
from hardwon.records.tombstones import text_key
from hardwon.records.validation import CONTENT
from hardwon.records.writer import Writer
from hardwon.sharing import folder
from hardwon.sharing.share import Share
from hardwon.sharing.shared_files import Version, anchors_of


class Arrivals:
    """Inside an action of the writer's."""

    def __init__(self, writer: Writer, is_trusted: Callable[[], bool]) -> None:
        self._writer, self._workspace, self._is_trusted = writer, writer.workspace, is_trusted

    def new_file(self, record_id: str, versions: list[Version]) -> None:
        if len(versions) > 1:
            raise HardwonError("it has merge markers; resolve them in an editor")
        if not versions[0].erased:
            self._arrive(versions[0], None)
        elif self._is_trusted():
            Share(record_id).save(self._workspace)  # With no record, this keeps an older export's copy out.
        else:
            self._workspace.local.table(SHARES).discard(record_id)

    def mirror(self, record: Record, share: Share, theirs: Version | None) -> None:
        """An unreviewed record says what its file says, and leaves Review when no checkout has the file."""
        if (theirs is None or share.is_past(theirs)) and share.is_in_another_checkout(self._workspace):
            return
        if theirs is not None:
            self._arrive(theirs._replace(record=theirs.said_of(record)), record)
        elif record.status == "pending":
            self._withdraw(record, "its file is not on this branch")

    def _arrive(self, theirs: Version, waiting: Record | None) -> None:
        """The record is stored as `Record.unreviewed`, unless the repository is trusted and it has no guard."""
        said = theirs.record
        if said.guarded or not self._is_trusted():
            said = said._replace(status="pending" if said.live else "forgotten")
        origin = Origin("sync", source=folder.name_of(said.id))
        record = with_content(self._writer, waiting or Record(said.id, origin=origin), said, theirs)
        # A forget that is trusted counts like one made here, and keeps older copies out.
        verb = "forgotten" if self._is_trusted() and record.status == "forgotten" else "arrived"
        if waiting is None:
            now = self._workspace.clock()
            record = record._replace(created_at=min(said.created_at or now, now), updated_at=now)
            self._writer.install(None, record._replace(change=Change(verb, "sync")))
        elif record != waiting or verb == "forgotten":
            self._writer.save(waiting, record, verb)
        Share(said.id).after(theirs.lineage, theirs.mark).agreeing(record).save(self._workspace)

    def _withdraw(self, record: Record, reason: str) -> Record:
        Share(record.id).save(self._workspace)
        folder.read_again_elsewhere(self._workspace, [record.id])  # One may have another version of it.
        return self._writer.save(record, record._replace(status="forgotten"), "withdrawn", reason)

    def end_lapsed_trust(self, record: Record, share: Share, versions: list[Version]) -> tuple[Record, Share]:
        """Take back what was taken on trust: a rule once its file or the trust is gone, anything once both are."""
        on_trust, approved = provenance.taken_on_trust(self._workspace, record)
        if not on_trust:
            return record, share
        if approved and not record.live and all(map(share.leads_to, versions)):
            return record, share  # Ending trust brings no retired record back.
        in_a_file = any(map(share.leads_to, versions)) or share.is_in_another_checkout(self._workspace)
        is_rule = any(each and (each.standing or each.kind == "constraint") for each in (record, approved))
        if (in_a_file and self._is_trusted()) if is_rule else (in_a_file or self._is_trusted()):
            return record, share
        reason = "the repository is no longer trusted" if in_a_file else "it came from another branch"
        self._workspace.local.table(PROPOSALS).discard(record.id)
        if approved is None:
            return self._withdraw(record, reason), Share(record.id)
        folder.read_again_elsewhere(self._workspace, [record.id])
        record = self._writer.save(record, approved, provenance.REVERTED, reason)
        share = Share(record.id, share.approved_lineage, writes=share.writes).agreeing(record)
        share.save(self._workspace)
        return record, share


def with_content(writer: Writer, record: Record, said: Record, theirs: Version) -> Record:
    """`record` saying what `said` says. Text that was forgotten or erased here is refused."""
    new = record._replace(undone=False, **{name: getattr(said, name) for name in CONTENT})
    if text_key(new) != text_key(record) or record.unreviewed:
        new = new._replace(vouched=False)
        for twin in adding.same_text(writer, new):
            ours = not writer.workspace.local.table(SHARES).latest(twin.id) and twin.id not in new.supersedes
            if ours and twin.status == "forgotten" != new.status and not twin.undone:
                raise adding.retired(twin)
    cites_others = (new.files, new.symbols) != (record.files, record.symbols)
    if cites_others or theirs.anchors not in (None, anchors_of(record)):
        new = new._replace(anchors=theirs.anchors_for(new, writer.workspace.worktree))
    return new
