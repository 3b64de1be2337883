"""The baseline: the task, the rules and the index, for a session that has just begun or has just been compacted."""

import time
import zlib
from collections.abc import Collection, Mapping, Sequence

from hardwon.continuity import freshness, sections
from hardwon.db import states
from hardwon.db.workspace import Workspace
from hardwon.model.continuity import BASELINE, Baseline
from hardwon.model.recall import Notes, Query, Recall
from hardwon.model.settings import Settings
from hardwon.recall import engine, index, rendering, sessions, standing
from hardwon.recall.selection import Selection
from hardwon.recall.sessions import Session, Shown

_BYTES_A_TOKEN = 4
#: Harnesses cut or drop an injection of 10,000 bytes.
_MOST_BYTES = 9400
#: The part of the budget that the standing constraints keep, however much else there is to say.
_STANDING_SHARE = 0.5


def send(
    workspace: Workspace, session: str | None, *, asked: bool = False, most_tokens: int | None = None
) -> Baseline:
    """The baseline for a session, logged as a recall. It starts git only if the index has to choose.

    Its text is empty if the project has nothing to tell. Unless the agent `asked`, it is also empty when the
    session already has it unchanged, or injection is off.
    """
    began, settings, key = time.perf_counter(), workspace.settings, engine.session_key(session)
    nothing = Baseline(_nothing(workspace, settings))
    if not (settings.inject or asked):
        return nothing
    with workspace.snapshot():
        # It is put together outside the trail's lock, for which subagents that start at once would queue.
        draft, known = _Draft(workspace, settings, most_tokens), sessions.read(workspace.trail, key)
        if known.said.get(BASELINE) == draft.digest and not asked:
            return nothing
        told = Session() if asked else known
        recall = draft.fit(told, known.files)
    with sessions.editing(workspace.trail, key) as state:
        if state.said.get(BASELINE) == draft.digest and not asked:
            return nothing
        state.shown |= {
            i: new for i, new in told.shown.items() if not state.has(i, new.digest, whole=new.whole)
        }
        if not recall.parts:
            return Baseline(recall)
        state.said |= {BASELINE: draft.digest, "index": told.index}
        recall = recall._replace(session=key, milliseconds=round((time.perf_counter() - began) * 1000, 2))
        return Baseline(engine.log(workspace, "recall-baseline", recall, settings))


def preview(
    workspace: Workspace,
    then: Recall | None = None,
    settings: Settings | None = None,
    also: Collection[str] = (),
    session: Session | None = None,
) -> Baseline:
    """What a new session would get, or what the session of a logged baseline would get now. Not logged.

    The records in `also` are among the candidates whether or not they are listed. A `session` is told it.
    """
    with workspace.snapshot():
        session = session or Session()
        if then:
            had = workspace.get_many(then.notes.already_shown).values()
            session.shown |= {record.id: Shown(record.digest(), True, 0) for record in had}
            session.said["index"] = then.notes.indexed
        draft = _Draft(workspace, settings or workspace.settings)
        return Baseline(draft.fit(session, then.query.files if then else (), also))


def _nothing(workspace: Workspace, settings: Settings) -> Recall:
    budgets = {"baseline_tokens": settings.baseline_tokens, "index_tokens": settings.index_tokens}
    logged = engine.logged_settings(settings) | budgets
    return Recall("", workspace.clock(), "", Query(""), logged, (), (), 0, Notes(BASELINE))


class _Draft:
    """Everything that there is to say, before it is fitted to the budget."""

    def __init__(self, workspace: Workspace, settings: Settings, most_tokens: int | None = None) -> None:
        self._workspace, self._settings = workspace, settings
        self._most = min(most_tokens * _BYTES_A_TOKEN, _MOST_BYTES) if most_tokens else _MOST_BYTES
        branch, facts = states.checkout(workspace)
        state = states.current(workspace, branch)
        moved = freshness.judge(workspace, state, facts)
        self._identity = sections.identity(workspace, facts)
        self._task = sections.of_task(state, moved) if not (state.revision and state.empty) else {}
        self._lists = sections.of_lists(state)
        self._touched = [item.text for item in state.touched]
        self.digest = zlib.crc32(
            "".join([self._identity, *self._task.values(), *self._lists.values()]).encode()
        )

    def fit(self, session: Session, files: Sequence[str], also: Collection[str] = ()) -> Recall:
        """The task and the rules take their budget first. The index and the documents share another."""
        settings = self._settings
        notes = Notes(BASELINE, already_shown=list(session.shown), indexed=session.index)
        selection = Selection(self._workspace, settings._replace(total_chars=_MOST_BYTES), session)
        parts, notes = self._task_and_rules(selection, files, notes)
        used = sum(_size(text) for _, text in parts) + _size(rendering.CLOSING)
        room = min(settings.index_tokens * _BYTES_A_TOKEN, self._most - used)
        listing = (
            index.Index() if session.index else index.build(selection, room, [*files, *self._touched], also)
        )
        spare = 0 if listing.unlisted or notes.indexed else room - listing.size
        documents = sections.document_map(self._workspace, spare)
        more = [name for name, text in (("index", listing.parts), ("documents", documents)) if text]
        if len(notes.sections) + len(notes.omitted) + len(more) == 1:
            return _nothing(self._workspace, settings)._replace(candidates=listing.candidates)
        candidates = selection.candidates | {
            c.id: c for c in listing.candidates if c.verdict == "listed" or c.id not in selection.candidates
        }
        return _nothing(self._workspace, settings)._replace(
            query=Query("", tuple(files)),
            candidates=tuple(candidates.values()),
            parts=(*parts, *listing.parts, ("", documents + rendering.CLOSING)),
            notes=notes._replace(sections=[*notes.sections, *more], unlisted=listing.unlisted),
        )

    def _task_and_rules(
        self, selection: Selection, files: Sequence[str], notes: Notes
    ) -> tuple[list[tuple[str, str]], Notes]:
        budget = min(self._settings.baseline_tokens * _BYTES_A_TOKEN, self._most)
        room = budget - _size(rendering.OPENING + self._identity + rendering.CLOSING)
        texts = {**self._task, **self._lists}
        reserve = _size(_omissions(list(texts)))
        share = max(int(room * _STANDING_SHARE), room - reserve - sum(map(_size, texts.values())))
        left_out = standing.choose(selection, files, share=share, size=_size)
        rules = selection.parts()[1:-1]
        room -= sum(_size(text) for _, text in rules)

        kept = _fitting(texts, room)
        if len(kept) < len(texts):
            kept = _fitting(texts, room - reserve)
        omitted = [name for name in texts if name not in kept]
        notice = _omissions(omitted)
        if _size(notice) > room - sum(map(_size, kept.values())):
            notice = "More in state_get.\n"
        parts = [
            ("", rendering.OPENING + self._identity),
            *(("", text) for name, text in kept.items() if name in self._task),
            *rules,
            *(("", text) for name, text in kept.items() if name not in self._task),
            *([("", notice)] if notice else []),
        ]
        included = ["project", *(["standing constraints"] if rules else []), *kept]
        return parts, notes._replace(sections=included, omitted=omitted, standing_left_out=left_out)


def _fitting(texts: Mapping[str, str], room: int) -> dict[str, str]:
    """The whole sections that fit, in order."""
    kept = {}
    for name, text in texts.items():
        if _size(text) <= room:
            kept[name], room = text, room - _size(text)
    return kept


def _omissions(names: list[str]) -> str:
    return f"Left out for space: {', '.join(names)}. state_get has the state in full.\n" if names else ""


def _size(text: str) -> int:
    return len(text.encode())
