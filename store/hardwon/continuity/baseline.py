"""The baseline: where the work stands, for a session that has just begun or has just been compacted."""

import time
import zlib
from collections.abc import Mapping

from hardwon.continuity import freshness, sections
from hardwon.db import states
from hardwon.db.workspace import Workspace
from hardwon.model.continuity import BASELINE, Baseline
from hardwon.model.recall import Notes, Query, Recall
from hardwon.model.settings import Settings
from hardwon.recall import engine, rendering, sessions, standing
from hardwon.recall.selection import Selection
from hardwon.recall.sessions import Session

_BYTES_A_TOKEN = 4
_MOST_BYTES = 9400
#: The part of the budget that the standing constraints keep, however much else there is to say.
_STANDING_SHARE = 0.5


def send(
    workspace: Workspace, session: str | None, *, asked: bool = False, most_tokens: int | None = None
) -> Baseline:
    """The baseline for a session, logged as a recall. It starts no git process.

    Its text is empty if the project has nothing to tell. Unless the agent `asked`, it is also empty when the
    session already has it unchanged, or injection is off.
    """
    began, settings, key = time.perf_counter(), workspace.settings, engine.session_key(session)
    if most_tokens:
        settings = settings._replace(baseline_tokens=min(settings.baseline_tokens, most_tokens))
    if not (settings.inject or asked):
        return Baseline(_Draft.nothing(workspace, settings))
    with workspace.snapshot():
        draft = _Draft(workspace, settings)
        with sessions.editing(workspace.trail, key) as state:
            if state.said.get(BASELINE) == draft.digest and not asked:
                return Baseline(_Draft.nothing(workspace, settings))
            told = Session() if asked else state
            recall = draft.fit(told, state.files)
            state.shown |= told.shown
            if not recall.parts:
                return Baseline(recall)
            state.said[BASELINE] = draft.digest
            recall = recall._replace(session=key, milliseconds=round((time.perf_counter() - began) * 1000, 2))
            return Baseline(engine.log(workspace, "recall-baseline", recall, settings))


def preview(workspace: Workspace, then: Recall | None = None) -> Baseline:
    """What a new session would get, or what the session of a logged baseline would get now. Not logged."""
    with workspace.snapshot():
        session = Session()
        for store in workspace.stores if then else ():
            had = then.notes.already_shown if then else ()
            session.shown |= {
                i: sessions.Shown(digest, True, 0) for i, digest, _ in store.catalog.standing() if i in had
            }
        return Baseline(_Draft(workspace, workspace.settings).fit(session, then.query.files if then else ()))


class _Draft:
    """Everything that there is to say, before it is fitted to the budget."""

    def __init__(self, workspace: Workspace, settings: Settings) -> None:
        self._workspace, self._settings = workspace, settings
        branch, facts = states.checkout(workspace)
        state = states.current(workspace, branch)
        moved = freshness.judge(workspace, state, facts)
        self._identity = sections.identity(workspace, facts)
        self._task = sections.of_task(state, moved) if not (state.revision and state.empty) else {}
        self._lists = sections.of_lists(state)
        self._documents = sections.document_lines(workspace)
        said = [self._identity, *self._task.values(), *self._lists.values(), *self._documents]
        self.digest = zlib.crc32("".join(said).encode())

    @staticmethod
    def nothing(workspace: Workspace, settings: Settings) -> Recall:
        logged = engine.logged_settings(settings) | {"baseline_tokens": settings.baseline_tokens}
        return Recall("", workspace.clock(), "", Query(""), logged, (), (), 0, Notes(BASELINE))

    def fit(self, session: Session, files: list[str] | tuple[str, ...]) -> Recall:
        budget = min(self._settings.baseline_tokens * _BYTES_A_TOKEN, _MOST_BYTES)
        had = list(session.shown)
        room = budget - _size(rendering.OPENING + self._identity + rendering.CLOSING)
        texts = {**self._task, **self._lists}
        names = [*texts, *["documents"] * bool(self._documents)]

        rules = Selection(self._workspace, self._settings._replace(total_chars=_MOST_BYTES), session)
        reserve = _size(_omissions(names))
        share = max(int(room * _STANDING_SHARE), room - reserve - sum(map(_size, texts.values())))
        left_out = standing.choose(rules, files, share=share, size=_size)
        rule_parts = rules.parts()[1:-1]
        room -= sum(_size(text) for _, text in rule_parts)

        kept = _fitting(texts, self._documents, room)
        if len(kept) < len(names):
            kept = _fitting(texts, self._documents, room - reserve)
        omitted = [name for name in names if name not in kept]
        result = self.nothing(self._workspace, self._settings)
        if not (names or rule_parts):
            return result
        notice = _omissions(omitted)
        if _size(notice) > room - sum(map(_size, kept.values())):
            notice = "More in state_get.\n"
        parts = [
            ("", rendering.OPENING + self._identity),
            *(("", text) for name, text in kept.items() if name in self._task),
            *rule_parts,
            *(("", text) for name, text in kept.items() if name not in self._task),
            ("", notice + rendering.CLOSING),
        ]
        included = ["project", *(["standing constraints"] if rule_parts else []), *kept]
        notes = Notes(
            BASELINE, sections=included, omitted=omitted, standing_left_out=left_out, already_shown=had
        )
        candidates = tuple(rules.candidates.values())
        return result._replace(
            query=Query("", tuple(files)), candidates=candidates, parts=tuple(parts), notes=notes
        )


def _fitting(texts: Mapping[str, str], documents: list[str], room: int) -> dict[str, str]:
    """The whole sections that fit, in order, and then the documents in what is left."""
    kept = {}
    for name, text in texts.items():
        if _size(text) <= room:
            kept[name], room = text, room - _size(text)
    return kept | ({"documents": listed} if (listed := sections.document_map(documents, room)) else {})


def _omissions(names: list[str]) -> str:
    where = "" if names == ["documents"] else " state_get has the state in full."
    return f"Left out for space: {', '.join(names)}.{where}\n" if names else ""


def _size(text: str) -> int:
    return len(text.encode())
