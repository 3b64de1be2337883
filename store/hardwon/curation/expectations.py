"""Keeps a person's expectations of recall, and runs them as checks."""

from hardwon.errors import HardwonError, NotFound
from hardwon.model.expectations import Expectation, Outcome
from hardwon.model.recall import SENT, Query, Recall
from hardwon.recall import engine
from hardwon.recall.expectations import TABLE, keep, key_of, subject
from hardwon.records.revising import require_person
from hardwon.records.writer import Writer
from hardwon.text.terms import terms


class Expectations:
    def __init__(self, writer: Writer) -> None:
        self._writer, self._workspace = writer, writer.workspace

    def add(self, recall: Recall, record_id: str, *, recalled: bool = True) -> Expectation:
        """Say that a record should, or should not, be recalled for a recall's prompt and close rewordings.

        It replaces what was said before about this record and prompt, and is one undo.
        """
        require_person(self._writer, "set an expectation")
        query, workspace = recall.query, self._workspace
        require_repeatable(recall)
        if not terms(query.prompt):
            raise HardwonError("That prompt is only small talk, so there is nothing to recognise it by.")
        with self._writer.action("expected"):
            record = workspace.get(record_id)
            if recalled and not record.live:
                raise HardwonError(
                    f"{record.id} is {record.status}, so it is never recalled. Restore it first."
                )
            if not recalled and record.standing and record.live:
                raise HardwonError(
                    f"{record.id} is a standing constraint, which goes in whatever the prompt. "
                    "Edit it so that it no longer stands."
                )
            expectation = Expectation("", record.id, recalled, query, workspace.clock())
            return keep(workspace, self._writer.put, expectation, recall.notes)

    def remove(self, expectation_id: str) -> Expectation:
        require_person(self._writer, "remove an expectation")
        typed = expectation_id.strip().lower()
        with self._writer.action("dropped an expectation"):
            document = self._workspace.local.table(TABLE).latest(typed) if typed.isascii() else None
            if document is None:
                raise NotFound(f"No expectation has the id {typed[:40]!a}. `hardwon check` lists them.")
            self._writer.put(TABLE, typed, None)
        return Expectation.from_document(document)

    def find(self, query: Query, record_id: str) -> Expectation | None:
        """What was said about a record for this very prompt."""
        document = self._workspace.local.table(TABLE).latest(key_of(query, record_id))
        return Expectation.from_document(document) if document else None

    def all(self) -> list[Expectation]:
        """Oldest first."""
        return [Expectation.from_document(document) for document in self._workspace.local.table(TABLE)]

    def check(self) -> list[Outcome]:
        """Run each against today's records and settings, in a new session. Nothing is logged."""
        return [self._run(expectation) for expectation in self.all()]

    def _run(self, expectation: Expectation) -> Outcome:
        record_id = subject(self._workspace, expectation.record_id, expectation.recalled)
        recall = engine.rehearse(self._workspace, expectation.query, also=[record_id])
        candidate = next((c for c in recall.candidates if c.id == record_id), None)
        if candidate is None:
            return Outcome(expectation, None, not expectation.recalled, f"{record_id} no longer exists.")
        replaced = f"Replaced by {record_id}. " if record_id != expectation.record_id else ""
        holds = (candidate.verdict in SENT) == expectation.recalled
        return Outcome(expectation, candidate, holds, replaced + recall.reason(candidate))


def require_repeatable(recall: Recall) -> None:
    if not recall.notes.prompt_logged:
        raise HardwonError("That prompt was not kept (log_prompts was off), so it cannot be run again.")
    if not recall.repeatable:
        raise HardwonError("That recall did not rank records for a prompt, so it cannot be run again.")
