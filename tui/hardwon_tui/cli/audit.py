"""`hardwon audit` and `timeline`: the trail of recalls, searches and writes, and a session as one story."""

import click

import hardwon
from hardwon.model.audit import AuditEntry
from hardwon.model.history import PastSession
from hardwon.model.timeline import Moment
from hardwon.text.phrases import counted
from hardwon.text.safe import one_line, shorten
from hardwon_tui.cli.output import emit, say, table, when
from hardwon_tui.cli.parsing import Group, json_option
from hardwon_tui.replay.moments import session_counts, told

commands = Group()


@commands.command()
@click.option("--action", default="", help="An action or a word of one: recall, search, record-created.")
@click.option("--session", default="", help="Only this session.")
@click.option("--record", default="", metavar="ID", help="Only entries that this record took part in.")
@click.option("--limit", "-n", type=click.IntRange(1), default=20, help="Most entries.")
@json_option
def audit(action: str, session: str, record: str, limit: int, as_json: bool) -> None:
    """List recalls, searches and writes, newest first. `replay` opens a recall."""
    with hardwon.Memory.open() as memory:
        entries = memory.audit(action, limit, session=session, record=record)
    if as_json:
        emit(entries)
    elif entries:
        rows = [(e.id, when(e.time), e.action, e.actor, _records(e), shorten(e.text, 200)) for e in entries]
        table(("ID", "WHEN", "ACTION", "WHO", "RECORDS", "PROMPT OR REASON"), rows)
    else:
        say("No entries.")


@commands.command()
@click.argument("session", default="", help="Any part of a session's name, or `last`.")
@click.option(
    "--all", "everything", is_flag=True, help="Every session, or also the commands and edits that went well."
)
@json_option
def timeline(session: str, everything: bool, as_json: bool) -> None:
    """List the latest sessions, or tell one as a story. It has prompts, failures, and what memory did."""
    with hardwon.Memory.open() as memory:
        if session:
            story = memory.timeline.story(memory.timeline.find(session))
            _tell([moment for moment in story if everything or not moment.routine], as_json)
        else:
            _list(memory.timeline.sessions()[: None if everything else 20], as_json)


def _list(sessions: list[PastSession], as_json: bool) -> None:
    if as_json:
        emit(sessions)
    elif sessions:
        rows = [(s.key, when(s.ended), session_counts(s), shorten(s.first_prompt, 200)) for s in sessions]
        table(("SESSION", "ENDED", "HAD", "FIRST PROMPT"), rows)
    else:
        say("No sessions. `hardwon learn` reads past ones.")


def _tell(story: list[Moment], as_json: bool) -> None:
    if as_json:
        emit([moment.to_json() for moment in story])
        return
    for moment in story:
        (label, _), text, results, sent = told(moment)
        replay = f"  ({sent}; replay {moment.recall.id})" if sent and moment.recall else ""
        say(
            f"{when(moment.time)}  {label:8}{'↳ ' * moment.by_subagent}{one_line(shorten(text, 200))}{replay}"
        )
        for result, _ in results:
            say(f"{'':26}→ {one_line(shorten(result, 200))}")


def _records(entry: AuditEntry) -> str:
    count = entry.detail.get("count", len(entry.records))
    return " ".join(entry.records) if count < 2 else counted(count, "record")
