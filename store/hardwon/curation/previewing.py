"""What a change would do to past recalls. They run against today's store, with the change and without."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from hardwon import replay
from hardwon.db.workspace import Workspace
from hardwon.model.continuity import BASELINE
from hardwon.model.recall import SENT, Candidate, Recall
from hardwon.model.record import Record
from hardwon.model.review import Preview, Shift
from hardwon.project import faults
from hardwon.recall import engine
from hardwon.recall.embeddings.upkeep import embed_written
from hardwon.recall.query import make_query
from hardwon.records.writer import Writer

#: With more changed records than this, running every recall is quicker than asking which they could touch.
_SIFTED = 25
_START = "(the start of a session)"
#: The settings that bear on a recall, besides those that it logs.
_UNLOGGED = {"inject", "index_tokens", "baseline_tokens", "synonyms", "model"}


def of_change(writer: Writer, change: Callable[[], object], limit: int) -> Preview:
    """Other writers wait during a rehearsal, so it runs only the recalls that the change could touch."""
    workspace = writer.workspace
    with writer.rehearsal():  # A change that would be refused is refused here, before any work.
        ids = [record.id for record in _written(workspace, change)]
    past, olds = _past_recalls(workspace, limit), workspace.get_many(ids)
    for then in past:
        if not then.settings:  # A past prompt has no vector yet, and gets it here, before the lock is held.
            engine.relevance(workspace, then, ())
    touched = _touching(workspace, past, olds.values())
    with writer.rehearsal():
        news = _written(workspace, change)
        reworded = {new.id for new in news if new.id not in olds or olds[new.id].digest() != new.digest()}
        embed_written(workspace, [new.id for new in news if new.live and new.id in reworded])
        touched |= _touching(workspace, [then for then in past if then.id not in touched], news)
        after = [(then, replay.rerun(workspace, then)) for then in past if then.id in touched]
    runs = [(then, replay.rerun(workspace, then), changed) for then, changed in after]
    return Preview(
        len(past), *_compare(runs, reworded, {old.id for old in olds.values() if old.standing and old.live})
    )


def of_settings(workspace: Workspace, values: Mapping[str, Any], limit: int) -> Preview:
    old, new = workspace.settings, workspace.settings_files.changed(values)
    past = _past_recalls(workspace, limit)
    changed = {name for name in values if getattr(new, name) != getattr(old, name)}
    if not changed & {*_UNLOGGED, *engine.logged_settings(new)}:
        return Preview(len(past), (), {})
    runs = []
    with workspace.snapshot():
        for then in past:
            before, after = replay.reruns(workspace, then, [old, new])
            silent = then._replace(candidates=())
            runs.append((then, before if old.inject else silent, after if new.inject else silent))
    return Preview(len(past), *_compare(runs, set(), set()))


def _past_recalls(workspace: Workspace, limit: int) -> list[Recall]:
    """Newest first, without those whose prompt was not logged. Today's baselines are alike, so one stands for all."""
    entries = workspace.trail.read(workspace.trail.numbers("recall", limit=max(limit, 0)))
    recalls = [entry.recall for entry in entries if entry.recall and entry.recall.comparable]
    opening = next((r for r in recalls if r.notes.event == BASELINE and not r.notes.already_shown), None)
    recalls = [recall for recall in recalls if recall.notes.event != BASELINE or recall is opening]
    return sorted([*recalls, *_past_prompts(workspace, recalls, limit)], key=lambda recall: -recall.time)


def _past_prompts(workspace: Workspace, recalls: Sequence[Recall], limit: int) -> list[Recall]:
    """Where the trail has too few recalls, the history's latest other prompts stand in, each as a first prompt."""
    room, prompts = limit - len(recalls), []
    with faults.noting("reading past prompts", workspace.home):  # A damaged history holds up no edit.
        prompts = workspace.past.entries("prompt", newest=2 * limit) if room > 0 else []
    asked = {recall.prompt for recall in recalls}
    found: dict[str, Recall] = {}
    for entry in reversed(prompts):
        query = make_query(entry.text, (), (), workspace.worktree)
        if entry.typed and query.prompt not in asked:
            found.setdefault(
                query.prompt, Recall(f"history-{entry.id}", entry.time, entry.session, query, {}, (), ())
            )
    return list(found.values())[: max(room, 0)]


def _written(workspace: Workspace, change: Callable[[], object]) -> list[Record]:
    marks = [(store, store.catalog.changes()) for store in workspace.stores]
    change()
    return [
        record
        for store, mark in marks
        for record in store.numbered(doc for _, doc in store.catalog.changed_since(mark)).values()
    ]


def _touching(workspace: Workspace, past: Sequence[Recall], records: Iterable[Record]) -> set[str]:
    """The ids of the recalls in which any of these records is in the running."""
    live = {record.id: record for record in records if record.live}
    if len(live) > _SIFTED or any(record.standing for record in live.values()):
        return {then.id for then in past}
    threshold = workspace.settings.threshold
    return {
        then.id
        for then in (past if live else ())
        if not then.repeatable
        or max(engine.relevance(workspace, then, live).values(), default=0) >= threshold
    }


def _compare(
    runs: Sequence[tuple[Recall, Recall, Recall]], reworded: set[str], stood: set[str]
) -> tuple[tuple[Shift, ...], dict[str, str]]:
    shifts = []
    titles: dict[str, str] = {}
    told: set[tuple[str, str]] = set()
    for then, before, after in reversed(runs):
        had, has = _known(before), _known(after)
        gained = []
        for record_id in (i for i in (*after.injected, *after.listed) if i not in had):
            # A rerun sends a new or edited standing constraint every time. A session gets it once.
            again = (then.session, record_id) in told or (record_id in stood and record_id in reworded)
            if not (has[record_id].standing and again):
                gained.append(record_id)
                told.add((then.session or then.id, record_id))
        lost = [i for i in (*before.injected, *before.listed) if i not in has]
        changed = [i for i in (*before.injected, *before.listed) if i in reworded and i in has]
        if gained or lost or changed:
            shifts.append(
                Shift(then.id, then.time, then.prompt or _START, tuple(gained), tuple(lost), tuple(changed))
            )
            titles |= {i: (has.get(i) or had[i]).title for i in (*gained, *lost, *changed)}
    return tuple(reversed(shifts)), titles


def _known(recall: Recall) -> Mapping[str, Candidate]:
    """What the agent has after a recall, whether from it or from earlier in the session."""
    return {
        c.id: c
        for c in recall.candidates
        if c.verdict in (*SENT, "listed") or (c.verdict == "already-shown" and not c.listed)
    }
