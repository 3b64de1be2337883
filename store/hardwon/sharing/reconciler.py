"""Brings one shared record and its file into step: takes theirs, writes ours, or asks a person."""

from collections.abc import Iterator, Sequence
from functools import cache, partial

from hardwon.db import provenance
from hardwon.db.registry import PROPOSALS
from hardwon.errors import HardwonError
from hardwon.model.record import Actor, Record
from hardwon.records.validation import content_digest
from hardwon.records.writer import Writer
from hardwon.sharing import folder, git_history, shared_files, trust
from hardwon.sharing.arrivals import Arrivals, with_content
from hardwon.sharing.offers import CHANGED, DELETED, DISCARDED, ERASED, REVERTED, Offers, verb
from hardwon.sharing.share import Share, digest_once_accepted
from hardwon.sharing.shared_files import Version, anchors_of
from hardwon.text.redaction import redact


class _NeedsHistory(Exception):
    """Git has to be asked first, which is not done under the write lock."""

    def __init__(self, *, missing: bool) -> None:
        self.missing = missing


class Reconciler:
    def __init__(self, writer: Writer) -> None:
        self._workspace = workspace = writer.workspace.acting_as(Actor("sync"))
        self._writer = writer.on(workspace)
        self._is_trusted = cache(partial(trust.is_trusted, workspace))
        self._arrivals, self._offers = Arrivals(self._writer, self._is_trusted), Offers(workspace)
        self._proposals = workspace.local.table(PROPOSALS)
        self._history: git_history.GitHistory | None = None
        #: The records whose files here are older than they are, or missing.
        self.behind: set[str] = set()

    def reconcile_each(self, ids: Sequence[str]) -> dict[str, str]:
        """Returns for each why its file cannot be used, or ""."""
        causes = dict.fromkeys(ids, "")
        self._history = None
        older, missing = self._try_each(ids, causes)
        if older or missing:
            self._history = git_history.read(self._workspace.worktree, older, missing)
            self._try_each([*older, *missing], causes)
        return causes

    def write(self, share: Share, record: Record) -> None:
        """Make the file say what the record says, as the version after all that we know."""
        version = shared_files.following(record, share.lineage)
        shared_files.write(self._workspace.worktree, version)
        share = share.after(version.lineage, version.mark).agreeing(record)
        share._replace(lineage=version.lineage, writes=True).save(self._workspace)

    def _try_each(self, ids: Sequence[str], causes: dict[str, str]) -> tuple[list[str], list[str]]:
        """In one commit. Returns those that need git's history: with an older file, and with none."""
        older: list[str] = []
        missing: list[str] = []
        with self._writer.action("synced", undoable=False, batch=True):
            erasing = self._writer.once(folder.last_scan)["erasing"]
            for record_id in ids:
                try:
                    if record_id in erasing and not self._workspace.find(record_id):
                        shared_files.blank(self._workspace.worktree, record_id)
                        folder.note_blanked(self._workspace, record_id)
                    self._reconcile(record_id, shared_files.read(self._workspace.worktree, record_id))
                except _NeedsHistory as need:
                    (missing if need.missing else older).append(record_id)
                except HardwonError as error:
                    causes[record_id] = redact(str(error))
        return older, missing

    def _reconcile(self, record_id: str, versions: list[Version]) -> None:
        record = self._workspace.find(record_id)
        if record is None:
            if versions:
                self._arrivals.new_file(record_id, versions)
        elif record.scope == "global":
            if versions:
                raise HardwonError(f"{record_id} is a global record here, and those are never shared")
        else:
            share = Share.load(self._workspace, record_id)
            record, share = self._arrivals.end_lapsed_trust(record, share, versions)
            if record.unreviewed and record.change.actor == "sync" and len(versions) < 2:
                self._arrivals.mirror(record, share, versions[0] if versions else None)
            elif versions:
                self._compare(record, share, versions)
            elif share.lineage or share.seen or share.offer:
                self._missing_file(record, self._offers.with_decision(record, share))

    def _compare(self, record: Record, share: Share, versions: list[Version]) -> None:
        proposal = self._proposals.latest(record.id)
        if proposal and "offer" not in proposal:
            raise HardwonError("an agent's change to the record waits in Review, and the file waits for that")
        offer = proposal["offer"] if proposal else share.offer
        share = self._offers.with_decision(record, share)
        mine, marked = digest_once_accepted(record), len(versions) > 1
        theirs = _incoming(versions, share, mine, offer["mark"] if offer else "")
        same, edited_here = content_digest(theirs.said_of(record)) == mine, mine != share.agreed
        if same and not marked:
            self._proposals.discard(record.id)
            self._agree(record, share, theirs)
        elif not (same or share.knows(theirs)):
            follows = share.writes and share.leads_to(theirs)
            conflict = marked or not follows or (edited_here and not self._never_accepted(record))
            self._take_or_offer(
                record, share, theirs, ERASED if theirs.erased else CHANGED, conflict=conflict
            )
        elif not marked and (reason := self._went_back(share, theirs)):
            conflict = edited_here or (reason == REVERTED and not self._was_committed_here(share.head))
            self._take_or_offer(record, share, theirs, reason, conflict=conflict)
        else:
            share = self._offers.without_lapsed(share)
            # Undoing an import is no reason for the whole team to forget a record.
            private = self._never_accepted(record) or (record.undone and record.change.reason == "imported")
            if record.unreviewed and record.change.verb == "undone":  # The file has what was undone.
                record, private = record._replace(status="active"), False
            if share.writes and (marked or edited_here) and not (private or share.offer or theirs.erased):
                if record.superseded_by != theirs.record.superseded_by:
                    self._share_replacements(record)
                self.write(share.after(theirs.lineage, theirs.mark), record)
                self.behind.discard(record.id)
            else:
                share.save(self._workspace)

    def _agree(self, record: Record, share: Share, theirs: Version) -> None:
        """Both say the same, though either side may have confirmed it against newer code."""
        is_news, mine = not share.knows(theirs), anchors_of(record)
        confirmed_here = share.writes and mine != share.agreed_anchors and record.live
        share = share.after(theirs.lineage, theirs.mark)._replace(writes=True)
        if confirmed_here and mine != theirs.anchors:
            self.write(share, record)
            return
        if is_news and theirs.anchors not in (None, mine) and record.live and self._is_trusted():
            anchored = with_content(self._writer, record, record, theirs)
            if anchors_of(anchored) != mine:
                self._take(record, anchored, share, "confirmed", CHANGED)
                return
        share.agreeing(record).save(self._workspace)

    def _went_back(self, share: Share, theirs: Version) -> str:
        """Why an older file should count as news, or "" if it is only another branch's copy or was turned down."""
        if not share.is_past(theirs) or theirs.mark in share.seen[:1]:
            return ""
        self.behind.add(share.record_id)
        if self._history is None:
            raise _NeedsHistory(missing=False)
        if any(map(self._was_committed_here, share.lineage[: share.lineage.index(theirs.head)])):
            return REVERTED
        if share.head in self._history.anywhere or share.is_in_another_checkout(self._workspace):
            return ""
        return DISCARDED

    def _was_committed_here(self, version: str) -> bool:
        return self._history is not None and version in self._history.here

    def _missing_file(self, record: Record, share: Share) -> None:
        """A file that a commit deleted, as a revert does, puts its record in question."""
        proposal = self._proposals.latest(record.id)
        if proposal and "offer" not in proposal:
            return
        if record.live and share.deleted_at != share.head:
            self.behind.add(record.id)
            if self._history is None:
                raise _NeedsHistory(missing=True)
            if record.id in self._history.deleted:
                gone = Version(record._replace(status="forgotten"), tuple(share.lineage))
                self._offers.make(record, gone.record, share, gone, DELETED, conflict=False)
                return
        self._offers.without_lapsed(share).save(self._workspace)

    def _take_or_offer(
        self, record: Record, share: Share, theirs: Version, reason: str, *, conflict: bool
    ) -> None:
        new = with_content(self._writer, record, theirs.said_of(record), theirs)
        revives = record.status in ("forgotten", "pending") and new.status != "forgotten"
        needs_consent = revives or reason == DISCARDED or record.guard_terms() != new.guard_terms()
        if conflict or needs_consent or not self._is_trusted():
            self._offers.make(record, new, share, theirs, reason, conflict=conflict)
            return
        self._proposals.discard(record.id)
        if not provenance.taken_on_trust(self._workspace, record)[0]:
            share = share._replace(approved_lineage=share.lineage)
        share = share.after(theirs.lineage, theirs.mark)
        if reason == REVERTED:
            share = share._replace(lineage=theirs.lineage)
        self._take(record, new, share, verb(record, new), reason)

    def _take(self, record: Record, new: Record, share: Share, verb: str, reason: str) -> None:
        self._writer.save(record, new, verb, reason)
        share.agreeing(new).save(self._workspace)

    def _share_replacements(self, record: Record) -> None:
        """Otherwise the team would be told that a record is retired, and not what holds instead."""
        for successor in self._successors(record):
            if successor.scope == "global" or successor.status in ("pending", "forgotten"):
                return
            if not shared_files.read(self._workspace.worktree, successor.id):
                self.write(Share.load(self._workspace, successor.id), successor)

    def _successors(self, record: Record) -> Iterator[Record]:
        passed = {record.id}
        while (successor := self._workspace.find(record.superseded_by or "")) and successor.id not in passed:
            passed.add(successor.id)
            yield (record := successor)

    def _never_accepted(self, record: Record) -> bool:
        """What a person does to such a record, rejecting it above all, stays on this machine."""
        for past in reversed(self._workspace.history(record)):
            if past.unreviewed:
                return True
            if past.status != "forgotten":
                break
        return False


def _incoming(versions: list[Version], share: Share, mine: str, offered: str) -> Version:
    """The side of a merge that is not ours. Git calls the other side "ours" during a rebase."""
    if len(versions) == 1:
        return versions[0]
    for others in (
        [version for version in versions if version.mark == offered],
        [version for version in versions if version.digest != mine and not share.knows(version)],
        [version for version in versions if version.head not in share.lineage],
    ):
        if len(others) == 1:
            return others[0]
    if any(map(share.knows, versions)) or any(version.digest == mine for version in versions):
        return next((version for version in versions if version.mark in share.seen[:1]), versions[1])
    raise HardwonError("it has merge markers, and neither side is our version; resolve them in an editor")
