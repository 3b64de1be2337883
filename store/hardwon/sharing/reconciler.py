"""Brings one shared record and its file into step: takes theirs, writes ours, or asks a person."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

from hardwon.db import provenance
from hardwon.db.registry import PROPOSALS, SHARES
from hardwon.errors import HardwonError
from hardwon.model.record import Actor, Change, Origin, Record
from hardwon.records import adding
from hardwon.records.validation import CONTENT, content_digest
from hardwon.records.writer import Writer
from hardwon.sharing import folder, git_history, shared_files, trust
from hardwon.sharing.share import Share, digest_once_accepted
from hardwon.sharing.shared_files import Version, anchors_of
from hardwon.text.redaction import redact

#: Why a file differs from its record, as the reason of the revision that follows it.
_CHANGED = "it was changed in the repository"
_ERASED = "it was erased in the repository"
_REVERTED = "its edit was reverted in the repository"
_DISCARDED = "its file went back to an earlier version, and no branch has the later one"
_DELETED = "its file was deleted in the repository"


class _NeedsHistory(Exception):
    """Git has to be asked first, which is not done under the write lock."""

    def __init__(self, *, missing: bool) -> None:
        self.missing = missing


class Reconciler:
    def __init__(self, writer: Writer) -> None:
        self._workspace = workspace = writer.workspace.acting_as(Actor("sync"))
        self._writer = writer.on(workspace)
        self._where = folder.checkout_key(workspace)
        self._proposals = workspace.local.table(PROPOSALS)
        self._history: git_history.GitHistory | None = None
        #: The records whose files here are older than they are, or missing.
        self.behind: set[str] = set()

    @cached_property
    def _trusted(self) -> bool:
        return trust.is_trusted(self._workspace)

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
                self._new_file(record_id, versions)
        elif record.scope == "global":
            if versions:
                raise HardwonError(f"{record_id} is a global record here, and those are never shared")
        else:
            share = Share.load(self._workspace, record_id)
            record, share = self._end_lapsed_trust(record, share, versions)
            if record.unreviewed and record.change.actor == "sync" and len(versions) < 2:
                self._mirror(record, share, versions[0] if versions else None)
            elif versions:
                self._compare(record, share, versions)
            elif share.lineage or share.seen or share.offer:
                self._missing_file(record, self._with_decision(record, share))

    # Records that nobody here has accepted

    def _new_file(self, record_id: str, versions: list[Version]) -> None:
        if len(versions) > 1:
            raise HardwonError("it has merge markers; resolve them in an editor")
        if not versions[0].erased:
            self._arrive(versions[0], None)
        elif self._trusted:
            Share(record_id).save(self._workspace)  # With no record, this keeps an older export's copy out.
        else:
            self._workspace.local.table(SHARES).discard(record_id)

    def _mirror(self, record: Record, share: Share, theirs: Version | None) -> None:
        """An unreviewed record says what its file says, and leaves Review when no checkout has the file."""
        if (theirs is None or share.is_past(theirs)) and self._is_in_another_checkout(share):
            return
        if theirs is not None:
            self._arrive(theirs._replace(record=_said(theirs, record)), record)
        elif record.status == "pending":
            self._withdraw(record, "its file is not on this branch")

    def _arrive(self, theirs: Version, waiting: Record | None) -> None:
        """The record is stored as `Record.unreviewed`, unless the repository is trusted and it has no guard."""
        said = theirs.record
        if said.guarded or not self._trusted:
            said = said._replace(status="pending" if said.live else "forgotten")
        origin = Origin("sync", source=folder.name_of(said.id))
        record = self._with_content(waiting or Record(said.id, origin=origin), said, theirs)
        # A forget that is trusted counts like one made here, and keeps older copies out.
        verb = "forgotten" if self._trusted and record.status == "forgotten" else "arrived"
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

    def _end_lapsed_trust(
        self, record: Record, share: Share, versions: list[Version]
    ) -> tuple[Record, Share]:
        """Take back what was taken on trust: a rule once its file or the trust is gone, anything once both are."""
        on_trust, approved = provenance.taken_on_trust(self._workspace, record)
        if not on_trust:
            return record, share
        if approved and not record.live and all(map(share.leads_to, versions)):
            return record, share  # Ending trust brings no retired record back.
        in_a_file = any(map(share.leads_to, versions)) or self._is_in_another_checkout(share)
        is_rule = any(each and (each.standing or each.kind == "constraint") for each in (record, approved))
        if (in_a_file and self._trusted) if is_rule else (in_a_file or self._trusted):
            return record, share
        reason = "the repository is no longer trusted" if in_a_file else "it came from another branch"
        self._proposals.discard(record.id)
        if approved is None:
            return self._withdraw(record, reason), Share(record.id)
        folder.read_again_elsewhere(self._workspace, [record.id])
        record = self._writer.save(record, approved, provenance.REVERTED, reason)
        share = Share(record.id, share.approved_lineage, writes=share.writes).agreeing(record)
        share.save(self._workspace)
        return record, share

    def _is_in_another_checkout(self, share: Share) -> bool:
        """Whether another worktree has our version of the file, or a later one."""
        for worktree in folder.other_checkouts(self._workspace):
            try:
                if any(map(share.leads_to, shared_files.read(worktree, share.record_id))):
                    return True
            except HardwonError:  # That checkout reports its own unreadable files.
                continue
        return False

    # Records that are ours, or were accepted

    def _with_decision(self, record: Record, share: Share) -> Share:
        """`share`, with the offer that waits in Review, or with what a person decided about it."""
        if share.agreed_anchors is None:
            share = share._replace(agreed_anchors=anchors_of(record))
        share = share._replace(writes=share.writes or record.origin.actor == "sync")
        if proposal := self._proposals.latest(record.id):
            return share._replace(offer=proposal.get("offer"))
        offer, mine = share.offer, digest_once_accepted(record)
        if not offer or mine not in (offer["mine"], offer["theirs"]):
            return share
        accepted = mine == offer["theirs"]
        if offer.get("reason") == _DELETED:
            return share._replace(offer=None, deleted_at=share.head).agreeing(record)
        share = share.after(offer["lineage"], offer["mark"]).agreeing(record)
        if accepted and offer.get("reason") in (_REVERTED, _DISCARDED):
            share = share._replace(lineage=offer["lineage"])
        return share._replace(agreed="" if offer["conflict"] else mine, writes=share.writes or accepted)

    def _compare(self, record: Record, share: Share, versions: list[Version]) -> None:
        proposal = self._proposals.latest(record.id)
        if proposal and "offer" not in proposal:
            raise HardwonError("an agent's change to the record waits in Review, and the file waits for that")
        offer = proposal["offer"] if proposal else share.offer
        share = self._with_decision(record, share)
        mine, marked = digest_once_accepted(record), len(versions) > 1
        theirs = _incoming(versions, share, mine, offer["mark"] if offer else "")
        same, edited_here = content_digest(_said(theirs, record)) == mine, mine != share.agreed
        if same and not marked:
            self._proposals.discard(record.id)
            self._agree(record, share, theirs)
        elif not (same or share.knows(theirs)):
            follows = share.writes and share.leads_to(theirs)
            conflict = marked or not follows or (edited_here and not self._never_accepted(record))
            self._take_or_offer(
                record, share, theirs, _ERASED if theirs.erased else _CHANGED, conflict=conflict
            )
        elif not marked and (reason := self._went_back(share, theirs)):
            conflict = edited_here or (reason == _REVERTED and not self._was_committed_here(share.head))
            self._take_or_offer(record, share, theirs, reason, conflict=conflict)
        else:
            share = self._without_lapsed_offer(share)
            # Undoing an import is no reason for the whole team to forget a record.
            private = self._never_accepted(record) or (record.undone and record.change.reason == "imported")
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
        if is_news and theirs.anchors not in (None, mine) and record.live and self._trusted:
            anchored = self._with_content(record, record, theirs)
            if anchors_of(anchored) != mine:
                self._take(record, anchored, share, "confirmed", _CHANGED)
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
            return _REVERTED
        if share.head in self._history.anywhere or self._is_in_another_checkout(share):
            return ""
        return _DISCARDED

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
                self._offer(record, gone.record, share, gone, _DELETED, conflict=False)
                return
        self._without_lapsed_offer(share).save(self._workspace)

    def _take_or_offer(
        self, record: Record, share: Share, theirs: Version, reason: str, *, conflict: bool
    ) -> None:
        new = self._with_content(record, _said(theirs, record), theirs)
        revives = record.status in ("forgotten", "pending") and new.status != "forgotten"
        needs_consent = revives or reason == _DISCARDED or record.guard_terms() != new.guard_terms()
        if conflict or needs_consent or not self._trusted:
            self._offer(record, new, share, theirs, reason, conflict=conflict)
            return
        self._proposals.discard(record.id)
        if not provenance.taken_on_trust(self._workspace, record)[0]:
            share = share._replace(approved_lineage=share.lineage)
        share = share.after(theirs.lineage, theirs.mark)
        if reason == _REVERTED:
            share = share._replace(lineage=theirs.lineage)
        self._take(record, new, share, _verb(record, new), reason)

    def _take(self, record: Record, new: Record, share: Share, verb: str, reason: str) -> None:
        self._writer.save(record, new, verb, reason)
        share.agreeing(new).save(self._workspace)

    def _offer(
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
            proposed = new._replace(change=Change(_verb(record, new), "sync", reason=reason))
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

    def _without_lapsed_offer(self, share: Share) -> Share:
        """The file here no longer asks for it: the merge was given up, or the branch was left."""
        offer = share.offer
        if not offer or not self._proposals.latest(share.record_id):
            return share._replace(offer=None)
        # A decided offer is back in Review if the decision was undone.
        if offer["where"] != self._where or offer["mark"] in share.seen[:1]:
            return share
        self._proposals.discard(share.record_id)
        return share._replace(offer=None)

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

    def _with_content(self, record: Record, said: Record, theirs: Version) -> Record:
        """`record` saying what `said` says. Text that was forgotten or erased here is refused."""
        new = record._replace(undone=False, **{name: getattr(said, name) for name in CONTENT})
        if adding.text_key(new) != adding.text_key(record) or record.unreviewed:
            new = new._replace(vouched=False)
            for twin in adding.same_text(self._writer, new):
                ours = (
                    not self._workspace.local.table(SHARES).latest(twin.id) and twin.id not in new.supersedes
                )
                if ours and twin.status == "forgotten" != new.status and not twin.undone:
                    raise adding.retired(twin)
        cites_others = (new.files, new.symbols) != (record.files, record.symbols)
        if cites_others or theirs.anchors not in (None, anchors_of(record)):
            new = new._replace(anchors=theirs.anchors_for(new, self._workspace.worktree))
        return new

    def _never_accepted(self, record: Record) -> bool:
        """What a person does to such a record, rejecting it above all, stays on this machine."""
        for past in reversed(self._workspace.history(record)):
            if past.unreviewed:
                return True
            if past.status != "forgotten":
                break
        return False


def _said(theirs: Version, record: Record) -> Record:
    """All that an erased record's file can ask of others is to forget it."""
    return record._replace(status="forgotten") if theirs.erased else theirs.record


def _verb(old: Record, new: Record) -> str:
    return "forgotten" if new.status == "forgotten" != old.status else "edited"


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
