"""The leads as they are now: the history's clues, less what a person decided and what a record covers."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from hardwon.db import registry
from hardwon.db.clues import ClueIndex, Tally
from hardwon.db.workspace import Workspace
from hardwon.errors import HardwonError, NotFound, StoreBusy
from hardwon.leads import accounts, covering, drafts, errors, reading, retries
from hardwon.model.audit import ERASED
from hardwon.model.history import Entry
from hardwon.model.leads import IN_REVIEW, PREFIX, Clue, Lead, Sighting
from hardwon.model.record import Record
from hardwon.records import tombstones
from hardwon.records.drafting import draft
from hardwon.text import shell
from hardwon.text.safe import well_formed

#: How many of a lead's latest entries are read, and how many of those are shown.
_READ, _SHOWN = 12, 5
#: One linter must not fill Review. Its next rule comes up once one of these is decided.
_LINT_RULES = 5
_DRAFTED_AT_ONCE, _FILES = 4, 5


class _Candidate(NamedTuple):
    """A lead before its evidence and its draft are worked out."""

    tally: Tally
    #: Its latest clues with their entries, newest first, and the strongest of them.
    found: list[tuple[Entry, Clue]]
    entry: Entry
    clue: Clue
    #: The record that covers it.
    record: Record | None


class Leads:
    """One look at the leads. Only those that are asked for are worked out."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._past = workspace, workspace.past
        self._index = ClueIndex(self._past.database)

    def waiting(self, limit: int | None = None) -> list[Lead]:
        """Best first: by sessions, then by how plain the sign is, then by date.

        The leads that are passed over on the way count for the records that cover them.
        """
        found: list[Lead] = []
        learned: dict[str, int] = {}
        rules = 0
        for tally in self._tallies():
            if len(found) == limit:
                break
            if (tally.kind == "lint" and rules == _LINT_RULES) or not (candidate := self._candidate(tally)):
                continue
            if candidate.record:
                learned.setdefault(candidate.record.id, tally.sessions)
            elif lead := self._lead(candidate):
                found.append(lead)
                rules += tally.kind == "lint"
        trail = self._workspace.trail
        usage = trail.usage(learned, unsent=True)
        with suppress(StoreBusy):  # The next look counts them.
            for record_id, sessions in learned.items():
                if sessions != (usage[record_id].learned if record_id in usage else 0):
                    trail.set_usage(record_id, learned=sessions)
        return found

    def recurring_errors(self, since: float, limit: int) -> list[Lead]:
        """With those that a record covers."""
        recent = (t for t in self._tallies(("command",)) if t.kind in ("error", "lint") and t.last >= since)
        return list(islice(self._leads(recent), limit))

    def get(self, lead_id: str) -> Lead:
        """A lead that waits."""
        lead = next(self._leads(self._tallies(key=well_formed(lead_id.strip().lower()) or PREFIX)), None)
        if lead is None or lead.record_id:
            cause = f"Record {lead.record_id} covers it" if lead else "`hardwon review` lists those that do"
            raise NotFound(f"No lead with the id {ascii(lead_id)[:60]} waits. {cause}.")
        return lead

    def draft_with_model(self) -> int:
        """Have the language model draft the leads in Review that it has not, and return how many it did."""
        settings = self._workspace.settings
        if not drafts.has_model(settings):
            return 0
        wanted = [lead for lead in self.waiting(IN_REVIEW) if not lead.by_model]

        def write(lead: Lead) -> None:
            fields = drafts.by_model(settings, lead)
            draft(lead.draft, fields, self._workspace.worktree)
            self._index.set_draft(lead.id, fields)

        for lead in wanted[:1]:  # Alone, so that a model that cannot be reached is asked only once.
            write(lead)
        with ThreadPoolExecutor(_DRAFTED_AT_ONCE) as pool:
            for job in [pool.submit(write, lead) for lead in wanted[1:]]:
                job.result()
        return len(wanted)

    def _tallies(self, kinds: Sequence[str] = reading.KINDS, key: str = "") -> Iterator[Tally]:
        if not self._index.exists:
            return
        with suppress(StoreBusy):  # `learn` is writing, and reads the rest itself.
            reading.catch_up(self._workspace, kinds)
        harvest = self._workspace.settings.harvest
        yield from (tally for tally in self._index.tallies(key) if harvest or tally.kind != "note")

    def _leads(self, tallies: Iterator[Tally]) -> Iterator[Lead]:
        return filter(None, map(self._lead, filter(None, map(self._candidate, tallies))))

    def _candidate(self, tally: Tally) -> _Candidate | None:
        """None for one that was dismissed, erased or withdrawn, or is in a rule file."""
        workspace = self._workspace
        decided = workspace.local.table(registry.LEADS).latest(tally.key)
        record = workspace.find(decided["record"]) if decided and decided.get("record") else None
        if decided and not (record and (record := record.current(workspace.find)).live):
            return None
        clues = self._index.latest(tally.key, _READ)
        kept = [number for number, clue in clues.items() if ERASED not in clue.text + clue.pattern]
        if not (found := [(entry, clues[entry.id]) for entry in self._past.get(kept)]):
            return None
        entry, clue = max(found, key=lambda pair: pair[1].strength)
        if clue.kind == "rule" and covering.is_in_rule_files(clue.text, self._rule_files):
            return None
        if clue.kind == "revert" and self._was_applied_again(*found[0]):
            return None
        return _Candidate(tally, found, entry, clue, record or covering.covering(workspace, clue))

    def _lead(self, candidate: _Candidate) -> Lead | None:
        """None for a doubtful error that nobody got round, and for a text that waits as a record or was retired."""
        tally, found, _, clue, record = candidate
        evidence, worktree = self._evidence(found), self._workspace.worktree
        if clue.kind == "error" and clue.strength == errors.DOUBTFUL and not any(s.worked for s in evidence):
            return None
        try:
            plain = draft(Record(), self._fields(candidate, evidence), worktree)
        except HardwonError:  # As when nothing is left of it but a secret. It could not be accepted.
            return None
        if not record and self._was_stored(plain):
            return None
        kind, record_id = "error" if clue.kind == "lint" else clue.kind, record.id if record else ""
        written = self._index.draft(tally.key)
        best = draft(plain, written, worktree) if written else plain
        return Lead(tally.key, kind, tally.sessions, tally.last, evidence, best, bool(written), record_id)

    def _evidence(self, found: Sequence[tuple[Entry, Clue]]) -> tuple[Sighting, ...]:
        """One sighting a session, and one with a remedy if there is any."""
        sightings: dict[str, Sighting] = {}
        for entry, clue in {entry.time: (entry, clue) for entry, clue in found}.values():  # Without copies.
            if entry.source not in sightings or not sightings[entry.source].worked:
                command = entry.text if entry.kind == "command" else entry.call
                worked = self._worked(entry) if clue.kind == "error" else ()
                text = entry.text if entry.commit else clue.text
                sighting = Sighting(entry.time, entry.session, entry.commit, text, command, worked)
                if worked or entry.source not in sightings:
                    sightings[entry.source] = sighting
        best = sorted(sightings.values(), key=lambda seen: not seen.worked)[:_SHOWN]
        return tuple(sorted(best, key=lambda seen: -seen.time))

    def _worked(self, failure: Entry) -> tuple[str, ...]:
        """The changed command that passed or, if the same one did, what was run in between."""
        tried = retries.outline(failure.text)
        between: list[str] = []
        for later in self._past.beside(failure, "command", retries.PATIENCE):
            if later.failed or reading.clues_in(later):
                continue
            if later.text == failure.text:
                return (*between[-2:], later.text) if between else ()
            if retries.is_retry(tried, retries.outline(retries.unmasked(later.text))):
                return (later.text,)
            masked_retry = retries.is_retry(tried, retries.outline(later.text))
            between += [later.text] if shell.actions(later.text) and not masked_retry else []
        return ()

    def _was_applied_again(self, revert: Entry, clue: Clue) -> bool:
        later = self._past.commits_after(revert, clue.about)
        return any(accounts.applies_again(commit.text, clue) for commit in later)

    def _fields(self, candidate: _Candidate, evidence: Sequence[Sighting]) -> drafts.Fields:
        _, found, entry, clue, _ = candidate
        if clue.kind in ("error", "lint"):
            return drafts.of_error(clue, evidence, [other.pattern for _, other in found])
        if clue.kind == "rule":
            return drafts.of_rule(clue, "" if entry.files or entry.call[:1].isupper() else entry.call)
        if clue.kind == "revert":
            files = [path for path in entry.files if os.path.isfile(self._workspace.worktree / path)]
            return drafts.of_revert(clue, entry.commit, files if len(files) <= _FILES else [])
        prompts = self._past.beside(entry, "prompt", -1)
        return drafts.of_lesson(clue, prompts[0].text if prompts else "")

    def _was_stored(self, record: Record) -> bool:
        store = self._workspace.local
        twins = store.numbered(store.catalog.with_text_of(record)).values()
        return any(not twin.undone for twin in twins) or tombstones.was_erased(store, record)

    @cached_property
    def _rule_files(self) -> str:
        return covering.rule_files(self._workspace)
