"""Brings one shared record and its file into step: takes theirs, writes ours, or asks a person."""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain, zip_longest
from typing import Any, NamedTuple

from hardwon.errors import HardwonError
from hardwon.model.record import Actor, Change, Origin, Record
from hardwon.records import adding
from hardwon.records.validation import CONTENT, content_digest
from hardwon.records.writer import Writer
from hardwon.sharing import shared_files, trust
from hardwon.sharing.shared_files import LINEAGE, Version
from hardwon.sharing.sync import SHARES, checkout_key, name_of
from hardwon.text.redaction import redact

_PROPOSALS = "proposals"


class Share(NamedTuple):
    """What we know of a record's file."""

    record_id: str
    #: The versions that our record takes into account, the file's own first.
    lineage: Sequence[str] = ()
    #: The marks of the versions already dealt with, newest first.
    seen: Sequence[str] = ()
    #: The record's digest when it last had nothing to tell the file.
    agreed: str = ""
    #: Our changes go to the file. They do not for a record of ours that a file merely claims to be.
    writes: bool = False
    #: The version that waits in Review.
    offer: dict[str, Any] | None = None

    def after(self, lineage: Sequence[str], mark: str) -> "Share":
        """Having dealt with a version."""
        seen = [mark, *(old for old in self.seen if old != mark)][:LINEAGE]
        if lineage and lineage[0] in self.lineage[1:]:
            lineage = self.lineage
        both = dict.fromkeys(filter(None, chain(*zip_longest(lineage, self.lineage))))
        return self._replace(lineage=list(both)[:LINEAGE], seen=seen, offer=None)

    def knows(self, version: Version) -> bool:
        """Whether it is the version last dealt with, or one before it, as on an older branch."""
        if version.head not in self.lineage[1:]:
            return version.mark in self.seen[:1]
        return version.mark in self.seen or not version.edited_by_hand


def digest_once_accepted(record: Record) -> str:
    return content_digest(record._replace(status="active") if record.status == "pending" else record)


class Reconciler:
    def __init__(self, writer: Writer) -> None:
        self._workspace = workspace = writer.workspace.acting_as(Actor("sync"))
        self._writer = writer.on(workspace)
        self._where = checkout_key(workspace)
        self._shares, self._proposals = (workspace.local.table(name) for name in (SHARES, _PROPOSALS))

    @cached_property
    def _trusted(self) -> bool:
        return trust.is_trusted(self._workspace)

    def reconcile_each(self, ids: Sequence[str]) -> dict[str, str]:
        """In one commit. Returns for each why its file cannot be used, or ""."""
        causes = dict.fromkeys(ids, "")
        with self._writer.action("synced", undoable=False, batch=True):
            for record_id in ids:
                try:
                    if versions := shared_files.read(self._workspace.worktree, record_id):
                        self._reconcile(record_id, versions)
                except HardwonError as error:
                    causes[record_id] = redact(str(error))
        return causes

    def share_of(self, record_id: str) -> Share:
        known: dict[str, Any] = self._shares.latest(record_id) or {"record_id": record_id}
        return Share(**{name: value for name, value in known.items() if name != "key"})

    def write(self, share: Share, record: Record) -> None:
        """Make the file say what the record says, as the version after all that we know."""
        version = shared_files.following(record, share.lineage)
        shared_files.write(self._workspace.worktree, version)
        share = share.after(version.lineage, version.mark)
        self._keep(share._replace(lineage=version.lineage, agreed=version.digest, writes=True))

    def _reconcile(self, record_id: str, versions: list[Version]) -> None:
        record, marked = self._workspace.find(record_id), len(versions) > 1
        if record is None:
            if marked:
                raise HardwonError("it has merge markers; resolve them in an editor")
            if versions[0].erased:
                self._keep(Share(record_id))  # With no record, this keeps an older export's copy out.
            else:
                self._arrive(versions[0], None, Share(record_id))
            return
        if record.scope == "global":
            raise HardwonError(f"{record_id} is a global record here, and those are never shared")
        share, proposal = self.share_of(record_id), self._proposals.latest(record_id)
        if proposal and "offer" not in proposal:
            raise HardwonError("an agent's change to the record waits in Review, and the file waits for that")
        mine, held = digest_once_accepted(record), self._never_accepted(record)
        offer = proposal["offer"] if proposal else share.offer
        if offer and not proposal and mine in (offer["mine"], offer["theirs"]):  # A person has decided.
            share = share.after(offer["lineage"], offer["mark"])
            share = share._replace(agreed="" if offer["conflict"] else mine)
            share = share._replace(writes=share.writes or mine == offer["theirs"])
        theirs = _incoming(versions, share, mine, offer["mark"] if offer else "")
        # All that an erased record's file can ask of others is to forget it.
        said = record._replace(status="forgotten") if theirs.erased else theirs.record
        known, same = share.knows(theirs), content_digest(said) == mine

        if held and record.change.actor == "sync" and not marked:
            if not known or (self._trusted and theirs.mark in share.seen[:1]):
                self._arrive(theirs._replace(record=said), record, share)
        elif same and not marked:
            self._proposals.discard(record_id)
            self._keep(share.after(theirs.lineage, theirs.mark)._replace(agreed=mine, writes=True))
        elif known or same:
            if proposal and offer and offer["mark"] not in share.seen and offer["where"] == self._where:
                self._proposals.discard(record_id)  # The merge was given up, or the branch left.
                proposal = offer = None
            share = share._replace(offer=offer if proposal else None)
            # Undoing an import is no reason for the whole team to forget a record.
            private = held or (record.undone and record.change.reason == "imported")
            if (
                share.writes
                and not (private or proposal or theirs.erased)
                and (marked or mine != share.agreed)
            ):
                self.write(share.after(theirs.lineage, theirs.mark), record)
            else:
                self._keep(share)
        else:
            follows = share.writes and (not share.lineage or share.lineage[0] in theirs.lineage)
            conflict = marked or not follows or not (held or mine == share.agreed)
            self._change(record, theirs, said, share, conflict=conflict)

    def _arrive(self, theirs: Version, waiting: Record | None, share: Share) -> None:
        """A record that nobody here has accepted. Untrusted, it is given a status that no agent is shown."""
        said = theirs.record
        if not self._trusted:
            said = said._replace(status="pending" if said.live else "forgotten")
        origin = Origin("sync", source=name_of(said.id))
        record = self._with_content(waiting or Record(said.id, origin=origin), said)
        if waiting is None:
            now = self._workspace.clock()
            record = record._replace(created_at=min(said.created_at or now, now), updated_at=now)
            self._writer.install(None, record._replace(change=Change("arrived", "sync")))
        elif record != waiting:
            self._writer.save(waiting, record, "arrived")
        share = share.after(theirs.lineage, theirs.mark)
        self._keep(share._replace(agreed=digest_once_accepted(record), writes=True))

    def _change(self, record: Record, theirs: Version, said: Record, share: Share, *, conflict: bool) -> None:
        new = self._with_content(record, said)
        verb = "forgotten" if new.status == "forgotten" != record.status else "edited"
        revives = record.status in ("forgotten", "pending") and new.status != "forgotten"
        if not conflict and not revives and self._trusted:
            self._proposals.discard(record.id)
            self._writer.save(record, new, verb, _reason(theirs))
            self._keep(share.after(theirs.lineage, theirs.mark)._replace(agreed=content_digest(new)))
            return
        offer = {
            "lineage": list(theirs.lineage),
            "mark": theirs.mark,
            "mine": digest_once_accepted(record),
            "theirs": content_digest(new),
            "conflict": conflict,
            "where": self._where,
        }
        change = Change(verb, "sync", reason=_reason(theirs))
        old = self._proposals.latest(record.id)
        if not old or (old["offer"], old["revision"]) != (offer, record.revision):
            proposed = new._replace(revision=record.revision + 1, updated_at=self._workspace.clock())
            self._proposals.put(
                {
                    "key": record.id,
                    "record_id": record.id,
                    "revision": record.revision,
                    "record": proposed._replace(change=change).to_document(),
                    "source": name_of(record.id),
                    "conflict": conflict,
                    "offer": offer,
                }
            )
        self._keep(share._replace(offer=offer))

    def _with_content(self, record: Record, said: Record) -> Record:
        """`record` saying what `said` says. Text that was forgotten or erased here is refused."""
        new = record._replace(undone=False, **{name: getattr(said, name) for name in CONTENT})
        if new.prose() != record.prose():
            new = new._replace(vouched=False)
            for twin in adding.same_text(self._writer, new):
                ours = not self._shares.latest(twin.id) and twin.id not in new.supersedes
                if ours and twin.status == "forgotten" != new.status and not twin.undone:
                    raise adding.retired(twin)
        if (new.files, new.symbols) != (record.files, record.symbols):
            new = new._replace(anchors=adding.anchors(self._workspace, new, thorough=False))
        return new

    def _never_accepted(self, record: Record) -> bool:
        """What a person does to such a record, rejecting it above all, stays on this machine."""
        unaccepted = ("pending", "forgotten")
        return (
            record.origin.actor == "sync"
            and record.status in unaccepted
            and (
                record.status == "pending"
                or all(past.status in unaccepted for past in self._workspace.history(record))
            )
        )

    def _keep(self, share: Share) -> None:
        self._shares.put({"key": share.record_id, **share._asdict()})


def _reason(theirs: Version) -> str:
    return f"it was {'erased' if theirs.erased else 'changed'} in the repository"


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
