"""What becomes of one imported record, given what is here. What was changed or forgotten here stays so."""

from collections.abc import Sequence
from typing import NamedTuple

from hardwon.errors import Retired
from hardwon.model.record import Change, Record
from hardwon.records import adding
from hardwon.records.validation import content
from hardwon.records.writer import Writer
from hardwon.sharing import sync


class Merged(NamedTuple):
    outcome: str
    id: str
    reason: str = ""


class _Revival(Exception):
    """The text is that of this retired record."""


class Merger:
    """For one source and one project, inside an action."""

    def __init__(self, writer: Writer) -> None:
        self._writer, self._workspace = writer, writer.workspace
        #: The source's own records. It may hold the same text twice on purpose, once retired.
        self._fellows: set[str] = set()
        self.met_erased_text = False

    def merge(self, record: Record, history: Sequence[Record] | None) -> Merged:
        """With a `history`, the record is from an export and is stored exactly as it stands."""
        try:
            self._writer.store(record.scope)
            here = self._workspace.find(record.id)
            merged = self._again(here, record, history) if here else self._new(record, history)
        except _Revival as refusal:
            return Merged("skipped", refusal.args[0].id, str(adding.retired(refusal.args[0])))
        except Retired as refusal:
            self.met_erased_text = True
            return Merged("skipped", "", str(refusal))
        self._fellows.add(record.id)
        return merged

    def _new(self, record: Record, history: Sequence[Record] | None) -> Merged:
        twins = self._twins(record, history or ())
        if sync.shared(self._workspace, [record.id]):
            raise Retired("It was erased in the repository, so it is not stored again.")
        for twin in twins:
            if record.id in _merged_into(twin):
                return Merged("present" if twin.live else "skipped", twin.id, f"It is part of {twin.id}.")
        others = twins if history is None else [twin for twin in twins if twin.id not in self._fellows]
        if record.live and not record.supersedes and (live := [twin for twin in others if twin.live]):
            return self._fold(live[0], record)
        self._refuse_revival(record, twins)
        if history is None:
            record = record._replace(anchors=adding.anchors(self._workspace, record, thorough=False))
        self._writer.install(None, record, history or ())
        return Merged("taken", record.id)

    def _again(self, here: Record, record: Record, history: Sequence[Record] | None) -> Merged:
        here = self._writer.get(here.id)
        ours = self._workspace.history(here)
        if here.undone and here != record:
            self._refuse_revival(record, self._twins(record, ()))
            return self._revise("taken", here, record)
        if history and here in history:
            self._twins(record, history)
            self._writer.install(here, record, [past for past in history if past.revision > here.revision])
            return Merged("updated", here.id, "The export has later revisions.")
        if here.status == "forgotten" and (record.status != "forgotten" or here.origin.actor == "sync"):
            return Merged("skipped", here.id, "It is forgotten here, and stays so.")
        accepted = here._replace(status=record.status)
        if here.status == "pending" != record.status and content(accepted) == content(record):
            return self._revise("taken", here, accepted if history is None else record)
        if any(content(past) == content(record) for past in ours):
            return Merged("present", here.id)
        if history is not None or any(past.change.actor != "import" for past in ours):
            return Merged("skipped", here.id, "It was also changed here, and this version is kept.")
        if record.updated_at < here.updated_at:
            return Merged("skipped", here.id, "A later version of it was imported before.")
        self._refuse_revival(record, self._twins(record, ()))
        merged = {"merged": _merged_into(here)} if _merged_into(here) else {}
        return self._revise("updated", here, record._replace(extra={**record.extra, **merged}))

    def _twins(self, record: Record, history: Sequence[Record]) -> list[Record]:
        """Also refuses text that was erased, in whichever revision it stands."""
        for past in history:
            adding.same_text(self._writer, past)
        return [twin for twin in adding.same_text(self._writer, record) if not twin.undone]

    def _refuse_revival(self, record: Record, twins: Sequence[Record]) -> None:
        for twin in twins if record.live or record.status == "pending" else ():
            retired = not twin.live and twin.status != "pending"
            if retired and twin.id not in self._fellows and twin.id not in record.supersedes:
                raise _Revival(twin)

    def _revise(self, outcome: str, here: Record, record: Record) -> Merged:
        anchors = record.anchors or adding.anchors(self._workspace, record, thorough=False)
        change = Change("imported", "import", reason=record.change.reason)
        self._writer.install(
            here, record._replace(revision=here.revision + 1, anchors=anchors, change=change)
        )
        return Merged(outcome, here.id)

    def _fold(self, twin: Record, record: Record) -> Merged:
        both = adding.combined(twin, record)._replace(
            revision=twin.revision + 1,
            change=Change("reinforced", "import"),
            extra={**twin.extra, "merged": {**_merged_into(twin), record.id: dict(record.extra)}},
        )
        self._writer.install(twin, both)
        return Merged("merged", twin.id, f"It has the same text as {twin.id}.")


def _merged_into(record: Record) -> dict[str, object]:
    """By the id that each would have had, the unknown keys of the records folded into this one."""
    merged = record.extra.get("merged")
    return merged if isinstance(merged, dict) else {}
