"""Runs a recall and logs it, or runs it again against today's store."""

import time
from collections.abc import Collection, Iterable, Sequence
from typing import TYPE_CHECKING, Any

from hardwon.db.workspace import Workspace
from hardwon.errors import HardwonError
from hardwon.model.recall import TRIGGER_EVENTS, Notes, Query, Recall
from hardwon.model.record import Filter, Record
from hardwon.model.settings import Settings
from hardwon.project import faults
from hardwon.recall import sessions, standing
from hardwon.recall.embeddings import models
from hardwon.recall.query import make_query
from hardwon.recall.selection import Selection
from hardwon.recall.sessions import Session, Shown
from hardwon.text.acknowledgements import is_acknowledgement
from hardwon.text.safe import well_formed

if TYPE_CHECKING:
    from hardwon.recall.ranking import Ranker, Ranking

_LOGGED_SETTINGS = (
    "threshold",
    "sure_threshold",
    "max_records",
    "record_chars",
    "total_chars",
    "standing_share",
)


def recall(
    workspace: Workspace,
    prompt: str,
    files: Iterable[str] = (),
    symbols: Iterable[str] = (),
    session: str | None = None,
    *,
    event: str = "prompt",
    expire: bool = False,
    settings: Settings | None = None,
    kinds: tuple[str, ...] = (),
) -> Recall:
    """Recall for an agent, and log it.

    With `expire`, what the session was shown lapses after a number of prompts.
    With `kinds`, no other kind of record goes in.
    """
    began, settings, trail = time.perf_counter(), settings or workspace.settings, workspace.trail
    key = session_key(session)
    query = make_query(prompt, files, symbols, workspace.worktree)
    touched = sessions.read(trail, key)
    touched.touch(query.files, query.symbols)
    query = query._replace(files=tuple(touched.files), symbols=tuple(touched.symbols))
    notes = Notes(event, kinds, indexed=touched.index, follow_up=event == "prompt" and touched.prompts > 0)
    with workspace.snapshot():
        ranking = _rank(_ranker(workspace, query, settings, notes), live=True) if settings.inject else None
        with sessions.editing(trail, key) as state:
            state.prompts += event == "prompt"
            if expire:
                state.expire(settings.repeat_after_prompts)
            if ranking is None:
                result = Recall(
                    "", workspace.clock(), key, query, logged_settings(settings), (), (), 0, notes
                )
                action = "recall-skipped"
            else:
                result = _select(workspace, query, ranking, settings, state, key)
                action = "recall-injected" if result.parts else "recall-empty"
            result = log(workspace, action, result._replace(milliseconds=milliseconds_since(began)), settings)
    if models.switched_on():
        from hardwon.recall.embeddings import upkeep

        upkeep.fill_in_background(workspace)
    return result


def log(workspace: Workspace, action: str, result: Recall, settings: Settings) -> Recall:
    """Put an injection in the audit trail, and return it with its id."""
    logged = result
    if not settings.log_prompts:
        blind = tuple(candidate._replace(matched={}) for candidate in result.candidates)
        notes = result.notes._replace(vector="", prompt_logged=False)
        logged = result._replace(query=Query(""), candidates=blind, notes=notes)
    entry = {
        "action": action,
        "actor": workspace.actor.kind,
        "records": result.injected,
        **logged.to_document(),
    }
    counters = ["triggered"] if result.notes.event in TRIGGER_EVENTS else []
    with workspace.trail.database.transaction():
        workspace.trail.count_use(result.injected, result.time, *counters)
        workspace.trail.count_listed(result.listed)
        return result._replace(id=str(workspace.trail.add(entry, settings.audit_limit)))


def rehearse(
    workspace: Workspace,
    query: Query,
    settings: Settings | None = None,
    *,
    session: Session | None = None,
    also: Collection[str] = (),
    notes: Notes | None = None,
) -> Recall:
    """What a recall would do. Nothing is logged. The records in `also` are judged whatever they score."""
    began, settings = time.perf_counter(), settings or workspace.settings
    with workspace.snapshot():
        ranking = _rank(_ranker(workspace, query, settings, notes or Notes()), also)
        result = _select(workspace, query, ranking, settings, session or Session())
    return result._replace(milliseconds=milliseconds_since(began))


def reruns(
    workspace: Workspace, then: Recall, under: Sequence[Settings], also: Collection[str] = ()
) -> list[Recall]:
    """A logged recall against today's store, for a session that has seen what that one had seen.

    It runs once under each of the settings, and calls no language model.
    """
    if then.notes.event == "tool":  # The agent chose these for its call.
        limits = {name: then.settings[name] for name in ("max_records", "total_chars")}
        under = [settings._replace(**limits) for settings in under]
    began, results = time.perf_counter(), []
    listed = {candidate.id: candidate.listed for candidate in then.candidates}
    with workspace.snapshot():
        had, ranker = _shown_before(workspace, then), _ranker(workspace, then.query, under[0], then.notes)
        for settings in under:
            if ranker.finds_the_same(settings):
                ranker.settings = settings
            else:
                ranker = _ranker(workspace, then.query, settings, then.notes)
            ranking, session = _rank(ranker, {*listed, *also}), Session()
            for record, _ in ranking.scored:
                # Today's index would list a new record if that session's had room for all.
                if record.live and listed.get(record.id, then.notes.indexed == "all"):
                    session.shown[record.id] = Shown(record.digest(), False, 0, listed=True)
            session.shown |= had
            result = _select(workspace, then.query, ranking, settings, session)
            results.append(result._replace(milliseconds=milliseconds_since(began)))
    return results


def _shown_before(workspace: Workspace, then: Recall) -> dict[str, Shown]:
    """The records that a logged recall's session had been sent, as far as its trace tells."""
    shown = {}
    judged = {candidate.id: candidate for candidate in then.candidates}
    had = [c.id for c in then.candidates if c.verdict == "already-shown" and not c.listed]
    for record in workspace.get_many(had).values() if had else ():
        version = workspace.revision(record, judged[record.id].revision)
        if version and record.live:
            shown[record.id] = Shown(version.digest(), True, 0)
    # A constraint that stood then and is not in the trace had been sent earlier in the session.
    stood = {i: digest for store in workspace.stores for i, digest, _ in store.catalog.standing()}
    for record in workspace.get_many(i for i in stood if i not in judged or not judged[i].standing).values():
        if record.updated_at <= then.time:
            shown[record.id] = Shown(stood[record.id], True, 0)
    return shown


def log_opened(workspace: Workspace, records: Sequence[Record]) -> None:
    """Note that an agent chose to read these records, which its session then has in full."""
    ids = [record.id for record in records]
    try:
        with sessions.editing(workspace.trail, workspace.actor.session) as session:
            session.shown |= {r.id: Shown(r.digest(), True, session.prompts) for r in records if r.live}
            workspace.trail.count_use(ids, workspace.clock(), "opened")
            workspace.log("explicit-read", ids)
    except HardwonError as error:
        faults.note("logging a read", error, workspace.home)


def relevance(workspace: Workspace, then: Recall, ids: Collection[str]) -> dict[str, float]:
    """What these records alone would score today for a logged recall's query. Far quicker than a rerun."""
    with workspace.snapshot():
        ranking = _rank(_ranker(workspace, then.query, workspace.settings, then.notes), ids, only=True)
    return {record.id: candidate.relevance for record, candidate in ranking.scored if record.id in ids}


def logged(workspace: Workspace, recall_id: str | int) -> Recall:
    entry = workspace.trail.get(recall_id)
    if entry.recall is None:
        raise HardwonError(f"Entry {entry.id} is a {entry.action}, not a recall. `hardwon audit` lists them.")
    return entry.recall


def session_key(session: str | None) -> str:
    return well_formed(str(session))[:300] if session else ""


def logged_settings(settings: Settings) -> dict[str, Any]:
    return {name: getattr(settings, name) for name in _LOGGED_SETTINGS} | {"weights": dict(settings.weights)}


def milliseconds_since(began: float) -> float:
    return round((time.perf_counter() - began) * 1000, 2)


def _ranker(workspace: Workspace, query: Query, settings: Settings, notes: Notes) -> "Ranker":
    from hardwon.recall.ranking import Ranker  # Most of a hook's events rank nothing.

    if notes.event == "prompt" and is_acknowledgement(query.prompt):
        query = Query("")
    return Ranker(workspace, query, settings, notes, where=Filter(kinds=tuple(notes.kinds)))


def _rank(
    ranker: "Ranker", also: Collection[str] = (), *, only: bool = False, live: bool = False
) -> "Ranking":
    """With `only`, no record is looked for besides those in `also`."""
    from hardwon.recall import stages
    from hardwon.recall.ranking import JUDGED

    limit = 0 if only or not ranker.query.prompt else max(JUDGED, ranker.settings.max_records + 2)
    return stages.run(ranker, ranker.rank(limit, also), live=live)


def _select(
    workspace: Workspace,
    query: Query,
    ranking: "Ranking",
    settings: Settings,
    session: Session,
    key: str = "",
) -> Recall:
    selection, notes = Selection(workspace, settings, session), ranking.notes
    selection.withdraw()
    if not notes.kinds or "constraint" in notes.kinds:
        notes = notes._replace(standing_left_out=standing.choose(selection, query.files, query.prompt))
    selection.choose(ranking.scored, notes)
    if key and notes.event == "prompt":
        from hardwon.recall import session_notes

        session_notes.offer(selection, key, query.prompt)
    candidates = tuple(selection.candidates.values())
    return Recall(
        "", workspace.clock(), key, query, logged_settings(settings), candidates, selection.parts(), 0, notes
    )
