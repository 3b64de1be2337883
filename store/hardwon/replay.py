"""Rehearses or replays any event: a prompt, a session's start, a command, an edit or an output."""

from collections.abc import Collection, Sequence

from hardwon.continuity import baseline
from hardwon.db.workspace import Workspace
from hardwon.errors import HardwonError
from hardwon.model.continuity import BASELINE
from hardwon.model.recall import REHEARSED_EVENTS, TRIGGER_EVENTS, Notes, Query, Recall
from hardwon.model.settings import Settings
from hardwon.recall import engine, triggers
from hardwon.recall.sessions import Session


def rehearse(workspace: Workspace, query: Query, settings: Settings, event: str, *, indexed: bool) -> Recall:
    """What a new session would be told. With `indexed`, a prompt comes after the baseline, as in a harness."""
    if event not in REHEARSED_EVENTS:
        raise HardwonError(f"event must be one of {', '.join(REHEARSED_EVENTS)}, not {repr(event)[:40]}.")
    if event in TRIGGER_EVENTS:
        return triggers.rehearse(workspace, event, query.prompt, settings)
    session = Session({"files": list(query.files)})
    if event == BASELINE or indexed:
        opening = baseline.preview(workspace, settings=settings, session=session).recall
        if event == BASELINE:
            return opening
    return engine.rehearse(workspace, query, settings, session=session, notes=Notes(indexed=session.index))


def rerun(
    workspace: Workspace, then: Recall, settings: Settings | None = None, also: Collection[str] = ()
) -> Recall:
    """A recall against today's store. The records in `also` are judged too."""
    return reruns(workspace, then, [settings or workspace.settings], also)[0]


def reruns(
    workspace: Workspace, then: Recall, under: Sequence[Settings], also: Collection[str] = ()
) -> list[Recall]:
    """The same under each of several settings, which is quicker than one by one."""
    workspace = workspace.acting_as(workspace.actor._replace(session=then.session))
    judged = {*also, *(candidate.id for candidate in then.candidates)}
    if then.notes.event == BASELINE:
        return [baseline.preview(workspace, then, settings, judged).recall for settings in under]
    if then.notes.event in TRIGGER_EVENTS:
        return [triggers.rerun(workspace, then, settings, judged) for settings in under]
    return engine.reruns(workspace, then, under, also)
