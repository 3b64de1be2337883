"""Continuity: `memory.continuity`."""

from collections.abc import Iterable
from typing import Any

from hardwon.continuity import baseline, freshness, guesses, intake, overview
from hardwon.db import registry, states
from hardwon.errors import HardwonError, NotFound
from hardwon.model.continuity import Baseline, Compaction, Overview, SessionNote, Standing
from hardwon.model.recall import Notes, Recall
from hardwon.model.record import Record
from hardwon.model.state import Freshness, GitFacts, State
from hardwon.project import faults
from hardwon.recall import router
from hardwon.recall.engine import session_key
from hardwon.recall.query import make_query
from hardwon.recall.ranking import Ranker
from hardwon.records import state as state_writing
from hardwon.records.drafting import clean_text
from hardwon.records.writer import Writer


class Continuity:
    def __init__(self, writer: Writer) -> None:
        self._writer, self._workspace = writer, writer.workspace

    def state(self, branch: str | None = None, revision: int | None = None) -> State:
        """The state of the checked-out branch or of another, as it is or as it was."""
        if revision is None:
            state = states.current(self._workspace, self._branch(branch))
            if branch and not state.revision and branch != self._branch(None):
                known = ", ".join(other.branch for other in self.branches()) or "none"
                raise NotFound(f"The branch {branch[:80]!r} has no state. Those that have: {known}.")
            return state
        for past in self.history(branch):
            if past.revision == revision:
                return past
        raise NotFound(f"The state has no revision {revision}. `hardwon state history` lists them.")

    def history(self, branch: str | None = None, limit: int | None = None) -> list[State]:
        """Newest first. A hand-off is a revision whose `source` is `handoff`."""
        return states.history(self._workspace, self._branch(branch), limit)

    def branches(self) -> list[State]:
        """The state of each branch that has one, the latest written first."""
        return states.every_current(self._workspace)

    def git(self) -> GitFacts:
        """The checkout as it is now."""
        return states.checkout(self._workspace)[1]

    def freshness(self, state: State) -> Freshness:
        return freshness.judge(self._workspace, state, self.git())

    def update(self, base_rev: int | None = None, *, replace: bool = False, **patch: Any) -> State:
        """Change the state, with `state_update`'s parameters. With `replace`, a list is set, not added to."""
        return state_writing.update(self._writer, patch, base_rev, replace=replace)

    def hand_off(
        self,
        done: str = "",
        *,
        verified_by: str = "none",
        base_rev: int | None = None,
        replace: bool = False,
        **patch: Any,
    ) -> State:
        """Say what is done and what is next, with `state_handoff`'s parameters."""
        return state_writing.hand_off(self._writer, done, verified_by, patch, base_rev, replace=replace)

    def restore(self, revision: int | None = None, branch: str | None = None) -> State:
        """Bring back an earlier revision, or take over another branch's state, as the next revision."""
        return state_writing.restore(self._writer, self.state(branch, revision))

    def baseline(self, then: Recall | None = None) -> Baseline:
        """What a new session would be told, or the session of a logged baseline now. Nothing is logged."""
        return baseline.preview(self._workspace, then)

    def bootstrap(self, most_tokens: int | None = None) -> Baseline:
        """The baseline for an agent that asks for it. It is logged."""
        self._workspace.project.require_on()
        return baseline.send(
            self._workspace, self._workspace.actor.session, asked=True, most_tokens=most_tokens
        )

    def harvest(
        self, summary: str, harness: str = "", session: str = "", compaction_id: str = ""
    ) -> Compaction:
        """Keep a summary's statements for its session, and put a few in Review. A failed write is retried later."""
        self._workspace.project.require_on()
        entry = intake.of_summary(self._workspace, summary, harness, session_key(session), compaction_id)
        try:
            return guesses.store_summary(self._workspace, entry)
        except HardwonError as error:
            self._postpone(entry, error)
            return guesses.compaction_of(entry)._replace(reason="store-write-failed")

    def notes(self, session: str) -> list[SessionNote]:
        """What a session's summaries said, oldest first."""
        found = self._workspace.local.table(registry.SESSION_NOTES).find(session_key(session))
        return [SessionNote(*(note[name] for name in SessionNote._fields)) for note in found]

    def capture_rules(self, prompt: str, session: str = "") -> list[Record]:
        """Store the rules in a person's prompt, and return them. Those that wait in Review are `pending`."""
        self._workspace.project.require_on()
        if not (entry := intake.of_prompt(self._workspace, prompt, session_key(session))):
            return []
        try:
            return guesses.store_rules(self._workspace, entry)
        except HardwonError as error:
            self._postpone(entry, error)
            return []

    def route(self, prompt: str, files: Iterable[str] = ()) -> router.Route:
        """Whether the router would be asked about this prompt, and about which records. Nothing is called."""
        workspace, settings = self._workspace, self._workspace.settings
        query = make_query(prompt, files, (), workspace.worktree)
        with workspace.snapshot():
            return router.plan(workspace, query, Ranker(workspace, query, settings, Notes()).rank(), settings)

    def tally(self) -> tuple[dict[str, int], dict[str, int]]:
        """The records that can be recalled by kind, and all of them by status."""
        return overview.tally(self._workspace)

    def standing(self) -> Standing:
        return overview.standing_room(self._workspace)

    def overview(self, compactions: int = 50) -> Overview:
        return overview.overview(self._workspace, compactions)

    def _branch(self, named: str | None) -> str:
        return states.checkout(self._workspace)[0] if named is None else clean_text("branch", named)

    def _postpone(self, entry: intake.Entry, error: HardwonError) -> None:
        faults.note("storing a rule or a summary", error, self._workspace.home)
        intake.set_aside(self._workspace, entry)
