"""Stores what patterns picked out of a prompt or a summary, so that no other session is told a guess.

Only a rule that the user plainly stated as lasting takes effect. Everything else waits in Review, or is a
note for its own session. An entry that is stored twice adds nothing the second time.
"""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from hardwon.continuity import overview
from hardwon.continuity.reversals import reversal
from hardwon.db import registry, session_notes
from hardwon.db.workspace import Workspace
from hardwon.errors import HardwonError, Retired, StoreBusy, StoreDamaged
from hardwon.model.continuity import Compaction
from hardwon.model.record import USER_RULE, Actor, Record
from hardwon.project import faults
from hardwon.records import adding, revising
from hardwon.records.drafting import draft
from hardwon.records.writer import Writer
from hardwon.text.lessons import MOST_LESSONS, lessons
from hardwon.text.paths import cite
from hardwon.text.terms import normalised, terms
from hardwon.writing import writer_for

_Json = Mapping[str, Any]

_MOST_NOTES = 200
_MOST_FILES = 8
_INJECTIONS_CHECKED = 100
#: A summary still holds an earlier note if one of its statements has this share of the note's terms.
_RETOLD = 0.8


def store(workspace: Workspace, entry: _Json) -> list[Record]:
    """Returns the rules that the entry plainly stated."""
    if entry["kind"] != "rules":
        store_summary(workspace, entry)
        return []
    plain = {normalised(rule["text"]) for rule in entry["items"] if rule["stands"]}
    return [rule for rule in store_rules(workspace, entry) if normalised(rule.text) in plain]


def store_rules(workspace: Workspace, entry: _Json) -> list[Record]:
    """Returns the rules that now stand or wait. Text that was forgotten or erased stays out."""
    writer = writer_for(workspace.acting_as(Actor("agent", entry["session"])))
    stored = []
    with writer.action("kept a rule", undoable=False, batch=True):
        for rule in entry["items"]:
            with _skipping_refusals(workspace):
                stored.append(_store_rule(writer, rule["text"], stands=rule["stands"]))
    return stored


def _store_rule(writer: Writer, text: str, *, stands: bool) -> Record:
    workspace = writer.workspace
    rule = _draft(workspace, text=text, kind="constraint", standing=True, weight=5)
    for twin in adding.same_text(writer, rule):
        settled = twin.live and twin.standing and twin.change.session == writer.actor.session
        if settled or (not stands and (twin.live or twin.status == "pending")):
            return twin
    standing = workspace.get_many(row[0] for store in workspace.stores for row in store.catalog.standing())
    reversed_ = [old for old in standing.values() if reversal(rule.text, old.title) == "certain"]
    # The user's later word replaces their earlier one. A record that someone wrote is theirs to retire.
    replaceable = all(
        old.origin.source == USER_RULE and old.scope == "project" and not old.vouched for old in reversed_
    )
    ids = [old.id for old in reversed_]
    if not (stands and replaceable) or writer.holding:
        return adding.add(writer, rule._replace(status="pending"), source=USER_RULE, replaces=ids)
    rule = adding.add(writer, rule, source=USER_RULE, replaces=ids)
    return revising.supersede(writer, ids, rule.id, "A later prompt reversed it.") if ids else rule


def compaction_of(entry: _Json) -> Compaction:
    return Compaction(**{name: entry[name] for name in entry.keys() - {"kind", "items"}})


def store_summary(workspace: Workspace, entry: _Json) -> Compaction:
    """Keep the statements for their session, put a few before a person, and log the compaction."""
    outcome = compaction_of(entry)
    workspace = workspace.acting_as(Actor("harvest", outcome.session))
    for earlier in overview.compactions(workspace, 20, outcome.session):
        same_id = outcome.compaction_id and earlier.compaction_id == outcome.compaction_id
        same_entry = earlier[:5] == outcome[:5]  # From its time to its length.
        if (same_id or same_entry) and earlier.reason != "store-write-failed":
            return earlier
    if outcome.reason != "extraction-disabled":
        writer, injected = writer_for(workspace), _injected(workspace, outcome.session)
        with writer.action("harvested", undoable=False, batch=True):
            found = sorted(entry["items"], key=lambda item: -item["weight"])
            news = [item for item in found if _is_news(writer, item["text"], injected)][:_MOST_NOTES]
            added = _keep_notes(writer, outcome, found, news)
            proposed = _propose(writer, outcome, news)
        outcome = outcome._replace(
            added=added,
            reinforced=len(news) - added,
            skipped=len(found) - len(news),
            reason=outcome.reason or ("" if added else "no-new-knowledge"),
            records=tuple(proposed),
            proposed=len(proposed),
        )
    overview.log_compaction(workspace, outcome)
    return outcome


def _is_news(writer: Writer, text: str, injected: str) -> bool:
    """Not if we said it ourselves, it retells a record by its id, or a record holds it or once did."""
    if normalised(text) in injected or writer.workspace.get_many(re.findall(r"\b\w{10}\b", text)):
        return False
    try:
        return all(twin.guessed or twin.undone for twin in adding.same_text(writer, Record(text=text)))
    except Retired:
        return False


def _injected(workspace: Workspace, session: str) -> str:
    """What we told this session. A summary repeats it without our fence, and it must not come back as news."""
    numbers = workspace.trail.numbers("recall", session, limit=_INJECTIONS_CHECKED) if session else []
    texts = (entry.recall.text for entry in workspace.trail.read(numbers) if entry.recall)
    return normalised(" ".join(texts))


def _keep_notes(writer: Writer, outcome: Compaction, found: Sequence[_Json], news: Sequence[_Json]) -> int:
    """Mark which of the session's notes this summary still holds, add the new ones, and return their number."""
    table = writer.store("project").table(registry.SESSION_NOTES)
    earlier = table.find(outcome.session)
    told = [set(terms(item["text"])) for item in found] if earlier else []
    for note in earlier:
        own = set(terms(note["text"]))
        current = any(len(own & other) >= _RETOLD * len(own) for other in told)
        if current != note["current"]:
            table.put({**note, "current": current}, note.doc_id)
    known = {normalised(note["text"]) for note in earlier}
    fresh = [item for item in news if normalised(item["text"]) not in known]
    for item in fresh:
        table.insert(
            session_notes.document(outcome.session, item["text"], item["heading"], outcome.time, current=True)
        )
    return len(fresh)


def _propose(writer: Writer, outcome: Compaction, news: Sequence[_Json]) -> list[str]:
    """Put the likeliest lessons in Review, and return their ids."""
    source = " ".join(filter(None, (outcome.harness, "compaction", outcome.compaction_id)))
    ids = []
    for place in lessons((item["text"], item["kind"]) for item in news)[:MOST_LESSONS]:
        values = dict(news[place])
        under = f", under {heading}" if (heading := values.pop("heading")) else ""
        with _skipping_refusals(writer.workspace):
            note = _draft(writer.workspace, **values, standing=values["kind"] == "constraint")
            waiting = next((twin for twin in adding.same_text(writer, note) if twin.guessed), None)
            ids.append(
                (waiting or adding.add(writer, note._replace(status="pending"), source=source + under)).id
            )
    return ids


@contextmanager
def _skipping_refusals(workspace: Workspace) -> Iterator[None]:
    """One item that is refused must not hold up the spool for ever."""
    try:
        yield
    except Retired:
        pass
    except (StoreBusy, StoreDamaged):
        raise
    except HardwonError as error:
        faults.note("storing a rule or a summary", error, workspace.home)


def _draft(workspace: Workspace, **values: Any) -> Record:
    return draft(
        Record(), values | {"files": _files_in(values["text"], workspace.worktree)}, workspace.worktree
    )


def _files_in(text: str, worktree: Path) -> tuple[str, ...]:
    """The files and folders that the text names, if they exist: "and/or" and "os.path" look like paths too."""
    words = (word.rstrip(".") for word in re.findall(r"(?a)(?:\b[A-Za-z]:)?[\w./\\-]+", text))
    named = dict.fromkeys(cite(word, worktree) for word in words if re.search(r"[./\\]", word))
    inside = (path for path in named if path != "." and not path.startswith(("/", "..")) and ":" not in path)
    return tuple(path for path in inside if os.path.exists(worktree / path))[:_MOST_FILES]
