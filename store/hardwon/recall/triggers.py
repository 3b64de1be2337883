"""Tells an agent of the records that a command, an edit or a command's output brings up. Each goes once a session."""

import os
import time
import zlib
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from hardwon.db.store import Store
from hardwon.db.workspace import Workspace
from hardwon.model.recall import Candidate, Notes, Query, Recall
from hardwon.model.record import FINDING, Record
from hardwon.model.settings import Settings
from hardwon.model.triggers import Trigger, searchable
from hardwon.project import git
from hardwon.recall import engine, rendering, sessions
from hardwon.recall.query import make_query
from hardwon.recall.selection import Selection
from hardwon.text import shell
from hardwon.text.paths import cite, names_inside
from hardwon.text.safe import as_data, one_line, shorten, well_formed
from hardwon.text.terms import file_mark

_CITING_READ = 50
#: Of a longer line of output, only the trigger's own text is logged.
_LONGEST_LINE = 1000


class Match(NamedTuple):
    record: Record
    #: Why it comes up, as a phrase for the agent and for the replay.
    why: str
    #: The part of the event that matched, which is what is logged.
    seen: str
    #: Tells it from the record's other matches. Empty if the session need not hear of a record that it has.
    key: str = "trigger"


def at_command(workspace: Workspace, command: str) -> str:
    """The text for an agent that is about to run this command, or ""."""
    return _send(workspace, "command", _of_command(workspace, command))


def at_output(workspace: Workspace, command: str, output: str, *, failed: bool) -> str:
    """The text for an agent whose command has printed this."""
    if failed or shell.actions(command):
        return _send(workspace, "output", _of_output(workspace, output, failed=failed))
    # What `cat` or `grep` prints may be source code, which must not use up the trigger.
    matches = _of_error_triggers(workspace, output)
    return _send(workspace, "output", (match._replace(key="") for match in matches))


def at_edit(workspace: Workspace, paths: Sequence[str]) -> str:
    """The text for an agent that has edited these files."""
    return _send(workspace, "edit", _of_edit(workspace, paths))


def rehearse(workspace: Workspace, event: str, text: str, settings: Settings) -> Recall:
    """What a command, an output or an edit of the paths in `text`, one a line, would bring up. Nothing is logged.

    An output counts as a failed command's: what is logged of one, or pasted, is the lines that were its error.
    """
    if event == "command":
        found = _of_command(workspace, text)
    elif event == "edit":
        found = _of_edit(workspace, text.splitlines())
    else:
        found = _of_output(workspace, text, failed=True)
    with workspace.snapshot():
        recall = _select(workspace, event, list(found), settings, sessions.Session())
    return recall._replace(query=Query(text))


def rerun(workspace: Workspace, then: Recall, settings: Settings, also: Collection[str]) -> Recall:
    """A logged event against today's store. The records in `also` are candidates even if nothing matches."""
    had = {candidate.id for candidate in then.candidates if candidate.verdict == "already-shown"}
    now = rehearse(workspace, then.notes.event, then.prompt, settings)
    candidates = {c.id: c._replace(verdict="already-shown") if c.id in had else c for c in now.candidates}
    for record in workspace.get_many(set(also) - candidates.keys()).values():
        candidates[record.id] = Candidate.of(record)._replace(
            verdict="below-threshold" if record.live else "inactive"
        )
    parts = tuple(part for part in now.parts if part[0] not in had)
    return now._replace(
        candidates=tuple(candidates.values()), parts=parts if any(i for i, _ in parts) else ()
    )


def _send(workspace: Workspace, event: str, found: Iterator[Match]) -> str:
    """`found` is lazy, so that it reads the stores inside the snapshot."""
    began, settings, key = time.perf_counter(), workspace.settings, workspace.actor.session
    if not settings.inject:
        return ""
    with workspace.snapshot():
        if not (matches := list(found)):
            return ""
        with sessions.editing(workspace.trail, key) as session:
            result = _select(workspace, event, matches, settings, session)
            if not result.parts:
                return ""
            result = result._replace(session=key, milliseconds=round((time.perf_counter() - began) * 1000, 2))
            return engine.log(workspace, "recall-injected", result, settings).text


def _select(
    workspace: Workspace, event: str, matches: Sequence[Match], settings: Settings, session: sessions.Session
) -> Recall:
    selection, places = Selection(workspace, settings, session), settings.max_records
    points = settings.sure_threshold * settings.weights.get("trigger", 1)
    for record, why, seen, key in sorted(
        matches, key=lambda match: (not match.key, -match.record.updated_at)
    ):
        if record.id in selection.candidates and selection.candidates[record.id].verdict != "already-shown":
            continue
        candidate, said = Candidate.of(record).with_signal("trigger", points, why), f"{key} {record.id}"
        if points < settings.threshold:
            verdict = "below-threshold"
        elif session.said.get(said) == record.digest() if key else selection.has_already(record, whole=True):
            verdict = "already-shown"
        elif places <= 0:
            verdict = "outranked"
        else:
            shown, stale = selection.as_it_stands(record)
            # The agent is told what its own edit changed. "Stale" would invite it to ignore the record.
            candidate = candidate._replace(stale=stale and key != "symbol")
            first = why[0] if seen and why.startswith(seen) else why[0].upper()  # A path keeps its case.
            reason = as_data(one_line(f"{first}{why[1:]}:")) + "\n"
            text = rendering.whole(shown, selection.limit(), stale=candidate.stale, answer_only=True)
            verdict = "injected" if selection.send(record, reason + text, whole=True) else "over-budget"
        if verdict == "injected":
            session.said[said], places = record.digest(), places - 1
        selection.candidates[record.id] = candidate._replace(verdict=verdict)
    query = make_query("\n".join(dict.fromkeys(match.seen for match in matches)), (), (), workspace.worktree)
    candidates, logged = tuple(selection.candidates.values()), engine.logged_settings(settings)
    return Recall("", workspace.clock(), "", query, logged, candidates, selection.parts(), 0, Notes(event))


def _named(
    stores: Sequence[Store], kind: str, text: str, test: Callable[[Trigger], bool]
) -> Iterator[tuple[Record, Trigger]]:
    """The records with a trigger of this kind that passes `test`. `text` holds the needle of any that can."""
    for store in stores:
        if store.triggers.any_of(kind):
            tried = store.triggers.worth_trying(kind, well_formed(searchable(text)))
            if matched := {doc: trigger for doc, trigger in tried if test(trigger)}:
                yield from ((record, matched[doc]) for doc, record in store.numbered(matched).items())


def of_command_triggers(stores: Sequence[Store], line: str) -> Iterator[Match]:
    commands = shell.simple_commands(line)
    words = " ".join(word for command in commands for word in command)
    for record, trigger in _named(stores, "command", words, lambda trigger: trigger.matches_any(commands)):
        yield Match(record, f"this command matches `{trigger.pattern}`", line)


def of_path_triggers(stores: Sequence[Store], worktree: Path, paths: Sequence[str]) -> Iterator[Match]:
    if not any(store.triggers.any_of("path") for store in stores):
        return
    given = [os.path.normpath(os.path.join(worktree, well_formed(path))) for path in paths]
    for path in dict.fromkeys(
        name for one in given for name in names_inside(one, git.checkout_of(one, worktree))
    ):
        for record, trigger in _named(stores, "path", path, partial(Trigger.matches, text=path)):
            yield Match(record, f"{path} matches `{trigger.pattern}`", path)


def _of_command(workspace: Workspace, line: str) -> Iterator[Match]:
    yield from of_command_triggers(workspace.stores, line)
    commands = shell.simple_commands(line)
    if not all(map(shell.only_looks, commands)):
        from hardwon.recall import attempts  # Many commands only look.

        for record, attempt in attempts.repeated(workspace, commands):
            why = f"warning: this command repeats a failed attempt, {shorten(attempt, 200)}"
            yield Match(record, why, line, f"attempt {zlib.crc32(attempt.encode())}")


def _of_error_triggers(workspace: Workspace, output: str) -> Iterator[Match]:
    # An error's needle is all of its text, so whatever the index offers is a match.
    for record, trigger in _named(workspace.stores, "error", output, lambda _: True):
        line = next(filter(trigger.matches, output.splitlines()), "")
        seen = line if 0 < len(line) < _LONGEST_LINE else trigger.pattern
        yield Match(record, f"the output has “{trigger.pattern}”", seen)


def _of_output(workspace: Workspace, output: str, *, failed: bool) -> Iterator[Match]:
    from hardwon.recall.error_lines import quoting
    from hardwon.text.error_lines import error_lines

    yield from _of_error_triggers(workspace, output)
    for record, shared, line in quoting(workspace, error_lines(well_formed(output), failed=failed)):
        yield Match(record, f"the output has “{shorten(shared, 100)}”", line, "")


def _of_edit(workspace: Workspace, paths: Sequence[str]) -> Iterator[Match]:
    paths = [cite(well_formed(path), workspace.worktree) for path in paths]
    named = of_path_triggers(workspace.stores, workspace.worktree, paths)
    yield from (match for match in named if not _harness_loads(workspace, match.record))
    for path in paths:
        for record in workspace.local.holding([file_mark(path)], _CITING_READ):
            if record.live and record.symbols and record.anchors and _binds(record):
                from hardwon.sources.staleness import changed_symbols

                if changed := changed_symbols(workspace.worktree, record.anchors, path):
                    yield Match(record, f"this edit changes {', '.join(changed[:3])}", path, "symbol")


def _harness_loads(workspace: Workspace, record: Record) -> bool:
    """Whether it was imported from a rule file that the session's harness reads by itself at such an edit."""
    if not record.extra:
        return False
    from hardwon.project.harness_files import already_loaded  # Few records were imported.

    return already_loaded(record, workspace.actor.session.partition("/")[0], workspace.worktree, at_edit=True)


def _binds(record: Record) -> bool:
    """Whether it says what must hold, or what not to try."""
    if record.kind == FINDING:
        return bool(record.constraints or record.failures)
    return record.kind in ("constraint", "pitfall")
