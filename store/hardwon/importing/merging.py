"""Merges an imported record into the store. What was changed or forgotten here stays so."""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from hardwon.errors import Retired
from hardwon.importing.formats.items import Place, derived_id
from hardwon.importing.retiring import is_retired_by_import, is_untied_import, tie_name, was_rewritten
from hardwon.model.file_ties import FileTies, checksum
from hardwon.model.record import Change, Record
from hardwon.records import adding
from hardwon.records.validation import content
from hardwon.records.writer import Writer
from hardwon.sharing import sync
from hardwon.text.redaction import redact
from hardwon.text.terms import normalised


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
        self._same_source: set[str] = set()
        self.met_erased_text = False
        #: Where the record being merged stands in its file, and its text there.
        self._place: Place | None = None
        self._text = ""
        self._tie_name = cache(tie_name)

    def merge(self, record: Record, history: Sequence[Record] | None, place: Place | None = None) -> Merged:
        """With a `history`, the record is from an export and is stored exactly as it stands.

        With a `place`, it is from a Markdown file, and whichever record takes its text is tied to that file.
        """
        self._place, self._text = place, record.text
        try:
            self._writer.store(record.scope)
            here = self._workspace.find(record.id)
            if here is None:
                merged = self._new(record, history)
            elif place and not here.undone:
                merged = self._again_from_file(here, record, place)
            else:
                merged = self._again(here, record, history)
        except _Revival as refusal:
            return Merged("skipped", refusal.args[0].id, str(adding.retired(refusal.args[0])))
        except Retired as refusal:
            self.met_erased_text = True
            return Merged("skipped", "", str(refusal))
        self._same_source.add(record.id)
        return merged

    def guard_remark(self, record_id: str) -> str:
        """Only a person sets a guard, so the writer holds one that an import brings."""
        stored = self._workspace.find(record_id)
        waiting = stored and (stored.status == "pending" or self._writer.waits(record_id))
        return "Its guard waits in Review." if waiting else ""

    def _new(self, record: Record, history: Sequence[Record] | None) -> Merged:
        twins = self._twins(record, history or ())
        if sync.shared(self._workspace, [record.id]):
            raise Retired("It was erased in the repository, so it is not stored again.")
        for twin in twins:
            if self._place and is_retired_by_import(twin) and not any(other.live for other in twins):
                return self._revise("taken", twin, twin._replace(status="active"))
            if record.id in _merged_into(twin) and not (self._place and is_retired_by_import(twin)):
                return self._keep(twin, "present" if twin.live else "skipped", f"It is part of {twin.id}.")
        others = twins if history is None else [twin for twin in twins if twin.id not in self._same_source]
        if record.live and not record.supersedes and (live := [twin for twin in others if twin.live]):
            return self._fold(live[0], record)
        self._refuse_revival(record, twins)
        if self._place and (changed := self._changed_earlier_form(record, self._place)):
            state = "was also changed" if changed.live else f"is {changed.status}"
            return Merged("skipped", changed.id, f"It {state} here, and stays so.")
        if self._place and (earlier := self._earlier_form(record, self._place)):
            extra = {**earlier.extra, "merged": {**_merged_into(earlier), record.id: dict(record.extra)}}
            whole = earlier._replace(text=record.text, kind=record.kind, extra=extra)
            self._revise("updated", earlier, whole._replace(triggers=earlier.triggers or record.triggers))
            return Merged("updated", earlier.id, "It now has its headings and lead-in.")
        if history is None:
            record = record._replace(anchors=adding.anchors(self._workspace, record, thorough=False))
        self._writer.install(None, self._tied(record, None), history or ())
        return Merged("taken", record.id)

    def _again(self, here: Record, record: Record, history: Sequence[Record] | None) -> Merged:
        here = self._writer.get(here.id)
        ours = self._workspace.history(here)
        if here.unreviewed and record.unreviewed:
            return Merged("present", here.id)
        if (here.undone or here.unreviewed) and here != record:
            self._refuse_revival(record, self._twins(record, ()))
            return self._revise("taken", here, record)
        if history and here in history:
            self._twins(record, history)
            self._writer.install(here, record, [past for past in history if past.revision > here.revision])
            return Merged("updated", here.id, "The export has later revisions.")
        if here.status == "forgotten" and record.status != "forgotten":
            return Merged("skipped", here.id, "It is forgotten here, and stays so.")
        accepted = here._replace(status=record.status)
        if here.status == "pending" != record.status and content(accepted) == content(record):
            return self._revise("taken", here, accepted if history is None else record)
        if any(content(past) == content(record) for past in ours):
            if here.created_at and abs(here.created_at * 1000 - record.created_at) < 1 and history is None:
                dated = here._replace(
                    created_at=record.created_at, updated_at=max(here.updated_at, record.updated_at)
                )
                return self._revise("updated", here, dated)  # 0.1.0 read seconds as milliseconds.
            return Merged("present", here.id)
        if history is not None or any(past.change.actor != "import" for past in ours):
            return Merged("skipped", here.id, "It was also changed here, and this version is kept.")
        if record.updated_at < here.updated_at:
            return Merged("skipped", here.id, "A later version of it was imported before.")
        self._refuse_revival(record, self._twins(record, ()))
        merged = {"merged": _merged_into(here)} if _merged_into(here) else {}
        return self._revise("updated", here, record._replace(extra={**record.extra, **merged}))

    def _again_from_file(self, here: Record, record: Record, place: Place) -> Merged:
        """The file decides, unless the record was retired or rewritten here."""
        here = self._writer.get(here.id)
        if is_retired_by_import(here):
            twins = self._twins(record, ())
            if live := [twin for twin in twins if twin.live]:
                return self._keep(live[0], "present", f"It is part of {live[0].id}.")
            self._refuse_revival(record, twins)
            self._earlier_form(record, place)
            return self._revise("taken", here, record)
        if not here.live:
            return Merged("skipped", here.id, f"It is {here.status} here, and stays so.")
        if here.text == record.text or (not place.whole and checksum(here.text) == checksum(record.text)):
            return self._keep(here, "present")
        if was_rewritten(self._writer, here):
            ties = FileTies.of(here)
            if ties is None or checksum(record.text) in ties.files.values():
                return self._keep(here, "present")
            return self._keep(here, "skipped", "It was also changed here, and this version is kept.")
        if not place.whole:  # Its id is that of a record of 0.1.0 which has since become another passage's.
            return self.merge(record._replace(id=derived_id(record.id)), None, place)
        self._refuse_revival(record, self._twins(record, ()))
        self._earlier_form(record, place)
        fields = {name: getattr(record, name) for name in ("text", "kind", "tags", "updated_at")}
        return self._revise("updated", here, here._replace(**fields, extra={**here.extra, **record.extra}))

    def _keep(self, here: Record, outcome: str, reason: str = "") -> Merged:
        """Leave its content alone, and tie it to the file if it is not yet."""
        if here.live and self._tied(here, here) != here:
            self._revise(outcome, here, here)
            if outcome == "present":
                return Merged("updated", here.id, "It now follows its file.")
        return Merged(outcome, here.id, reason)

    def _tied(self, record: Record, here: Record | None) -> Record:
        """`record`, which follows `here`, tied also to the file being read."""
        if self._place is None:
            return record
        ties = (here and FileTies.of(here)) or FileTies({}, made=here is None or is_untied_import(here))
        name = self._tie_name(self._place.file, self._workspace.worktree, record.scope)
        return ties.with_file(name, self._text, deferred=self._place.deferred).on(record)

    def _changed_earlier_form(self, record: Record, place: Place) -> Record | None:
        """The record that 0.1.0 made of this passage, if it has been rewritten or retired here."""
        for text in () if place.whole else place.earlier_texts:
            earlier = self._workspace.find(derived_id("passage", normalised(text), record.scope))
            if not earlier or earlier.undone or Path(earlier.origin.source).name not in place.file.parts[-2:]:
                continue
            for before, after in pairwise(self._workspace.history(earlier)):
                rewritten = before.text != after.text and normalised(earlier.text) != normalised(text)
                retired = before.live and not (after.live or earlier.live)
                if after.change.actor != "import" and (rewritten or retired):
                    return earlier
        return None

    def _earlier_form(self, record: Record, place: Place) -> Record | None:
        """The live record that 0.1.0 made of this passage, with less of its context.

        What was erased or forgotten is refused, so that it does not come back under a heading or in its lesson.
        """
        found = None
        for text in place.earlier_texts:
            earlier = Record(kind="fact", scope=record.scope, text=redact(text))
            twins = [] if earlier.text == record.text else adding.same_text(self._writer, earlier)
            for twin in () if place.whole else filter(is_untied_import, twins):
                if twin.status == "forgotten" and not twin.undone:
                    raise _Revival(twin)
                if twin.live and Path(twin.origin.source).name in place.file.parts[-2:]:
                    found = twin
        return found

    def _twins(self, record: Record, history: Sequence[Record]) -> list[Record]:
        """Also refuses text that was erased, in whichever revision it stands."""
        for past in history:
            adding.same_text(self._writer, past)
        return [twin for twin in adding.same_text(self._writer, record) if not twin.undone]

    def _refuse_revival(self, record: Record, twins: Sequence[Record]) -> None:
        for twin in twins if record.live or record.status == "pending" else ():
            retired = not twin.live and twin.status != "pending" and not is_retired_by_import(twin)
            if retired and twin.id not in self._same_source and twin.id not in record.supersedes:
                raise _Revival(twin)

    def _revise(self, outcome: str, here: Record, record: Record) -> Merged:
        anchors = record.anchors or adding.anchors(self._workspace, record, thorough=False)
        change = Change("imported", "import", reason="" if self._place else record.change.reason)
        revised = record._replace(revision=here.revision + 1, anchors=anchors, change=change)
        self._writer.install(here, self._tied(revised, here))
        return Merged(outcome, here.id)

    def _fold(self, twin: Record, record: Record) -> Merged:
        both = adding.combined(twin, record)._replace(
            revision=twin.revision + 1,
            change=Change("reinforced", "import"),
            extra={**twin.extra, "merged": {**_merged_into(twin), record.id: dict(record.extra)}},
        )
        self._writer.install(twin, self._tied(both, twin))
        return Merged("merged", twin.id, f"It has the same text as {twin.id}.")


def _merged_into(record: Record) -> dict[str, object]:
    """By the id that each would have had, the unknown keys of the records folded into this one."""
    merged = record.extra.get("merged")
    return merged if isinstance(merged, dict) else {}
