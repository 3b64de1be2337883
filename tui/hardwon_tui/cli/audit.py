"""`hardwon audit`: the trail of recalls, searches and writes."""

from typing import Annotated

import typer

import hardwon
from hardwon.model.audit import AuditEntry
from hardwon.text.safe import shorten
from hardwon_tui.cli.output import AsJson, counted, emit, say, table, when

commands = typer.Typer()


@commands.command(rich_help_panel="Recall")
def audit(
    action: Annotated[
        str, typer.Option(help="An action or a word of one: recall, search, record-created.")
    ] = "",
    session: Annotated[str, typer.Option(help="Only this session.")] = "",
    record: Annotated[
        str, typer.Option(metavar="ID", help="Only entries that this record took part in.")
    ] = "",
    limit: Annotated[int, typer.Option("--limit", "-n", min=1, help="Most entries.")] = 20,
    as_json: AsJson = False,
) -> None:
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


def _records(entry: AuditEntry) -> str:
    count = entry.detail.get("count", len(entry.records))
    return " ".join(entry.records) if count < 2 else counted(count, "record")
