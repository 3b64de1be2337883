"""What a change would do to past recalls. They run against today's store, with the change and without."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from hardwon.db.workspace import Workspace
from hardwon.model.recall import SENT, Candidate, Recall
from hardwon.model.record import Record
from hardwon.model.review import Preview, Shift
from hardwon.model.settings import Settings
from hardwon.recall import engine
from hardwon.recall.meaning.upkeep import embed_written
from hardwon.records.writer import Writer

#: With more changed records than this, running every recall is quicker than asking which they could touch.
_SIFTED = 25


def preview(writer: Writer, change: Callable[[], object] | None, settings: Settings, limit: int) -> Preview:
    workspace, today = writer.workspace, writer.workspace.settings
    with writer.rehearsal():  # A change that would be refused is refused here, before any work.
        ids = [record.id for record in _written(workspace, change)]
    past = _past_recalls(workspace, limit)
    olds = list(workspace.get_many(ids).values())
    touched = {then.id for then in past} if settings != today else _touching(workspace, past, olds)
    if change is None:  # No need to keep writers waiting.
        after = {then.id: engine.rerun(workspace, then, settings) for then in past if then.id in touched}
        news = []
    else:
        with writer.rehearsal():
            news = _written(workspace, change)
            embed_written(workspace, [record.id for record in news if record.live])
            touched |= _touching(workspace, [then for then in past if then.id not in touched], news)
            after = {then.id: engine.rerun(workspace, then, settings) for then in past if then.id in touched}
    digests = {old.id: old.digest() for old in olds}
    reworded = {new.id for new in news if digests.get(new.id) != new.digest()}
    stood = {row[0] for store in workspace.stores for row in store.catalog.standing()}
    runs = [(then, engine.rerun(workspace, then), after[then.id]) for then in past if then.id in after]
    return Preview(len(past), *_compare(runs, reworded, stood))


def _past_recalls(workspace: Workspace, limit: int) -> list[Recall]:
    """Newest first. A baseline has no prompt to run again, nor has a recall whose prompt was not logged."""
    entries = workspace.trail.read(workspace.trail.numbers("recall", limit=max(limit, 0)))
    recalls = [entry.recall for entry in entries if entry.recall and entry.action != "recall-baseline"]
    return [recall for recall in recalls if recall.notes.get("prompt_logged", True)]


def _written(workspace: Workspace, change: Callable[[], object] | None) -> list[Record]:
    marks = [(store, store.catalog.changes()) for store in workspace.stores]
    if change:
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
    settings = workspace.settings
    return {
        then.id
        for then in (past if live else ())
        if max(engine.relevance(workspace, then, live, settings).values(), default=0) >= settings.threshold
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
        for record_id in (i for i in after.injected if i not in had):
            # A rerun sends a new or edited standing constraint every time. A session gets it once.
            again = (then.session, record_id) in told or (record_id in stood and record_id in reworded)
            if not (has[record_id].standing and again):
                gained.append(record_id)
                told.add((then.session or then.id, record_id))
        lost = [i for i in before.injected if i not in has]
        changed = [i for i in before.injected if i in reworded and i in has]
        if gained or lost or changed:
            shifts.append(Shift(then.id, then.time, then.prompt, tuple(gained), tuple(lost), tuple(changed)))
            titles |= {i: (has.get(i) or had[i]).title for i in (*gained, *lost, *changed)}
    return tuple(reversed(shifts)), titles


def _known(recall: Recall) -> Mapping[str, Candidate]:
    """What the agent has after a recall, whether from it or from earlier in the session."""
    return {c.id: c for c in recall.candidates if c.verdict in (*SENT, "already-shown")}
