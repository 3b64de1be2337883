"""Commands that change records."""

import sys
from collections.abc import Sequence
from functools import partial
from typing import Any

import click

import hardwon
from hardwon.errors import HardwonError
from hardwon.model.audit import Action
from hardwon.model.fields import BY_NAME, CORRECTION_PARAMETERS, FINDING, NOTE_KINDS
from hardwon.model.review import Reach
from hardwon.text.phrases import counted
from hardwon.text.safe import one_line
from hardwon_tui.cli.field_options import given, text_or_stdin, with_options
from hardwon_tui.cli.output import confirm, emit, record_line, say, when
from hardwon_tui.cli.parsing import Group, json_option, yes_option
from hardwon_tui.cli.trials import show_edit_trials

commands = Group()

id_argument = click.argument("record_id", metavar="ID")
ids_argument = click.argument("ids", nargs=-1, required=True, metavar="ID...")
reason_option = click.option("--reason", default="", help="Why, for the history.")
_VERDICTS = ("corrected", "superseded", "invalidated", "confirmed")
_ADDED = {name: field for name, field in BY_NAME.items() if name != "text"}


@commands.command()
@click.argument("text", default="", help="A note's text; - reads it from standard input.")
@json_option
@with_options(_ADDED)
def add(text: str, as_json: bool, **options: Any) -> None:
    """Add a note, or a finding with --problem. A note is a fact by default."""
    text, fields = text_or_stdin(text), given(_ADDED, options)
    kind = fields.get("kind")
    finding = kind == FINDING or any(BY_NAME[name].only == FINDING for name in fields)
    with hardwon.Memory.open() as memory:
        if kind in NOTE_KINDS or not finding:
            record = memory.remember(text, **fields)
        elif text and fields.get("problem"):
            raise HardwonError(
                "Give a note's text or --problem, not both. A finding's cause is --root-cause."
            )
        else:
            defaults = {
                "problem": text,
                "conclusion": "verified" if fields.get("verification") else "inferred",
            }
            record = memory.record(**(defaults | fields))
        if as_json:
            return emit(record)
        say(f"{'Reinforced' if record.revision > 1 else 'Added'} {record.id}.")
        for near in memory.curation.resembling(record.id):
            differs = f", but differs ({near.difference})" if near.difference else ""
            say(f"It resembles this record{differs}. If it corrects it, use `hardwon correct`.")
            say(record_line(near.record))
        return show_edit_trials(memory, record.id, fields)


@commands.command()
@id_argument
@reason_option
@click.option("--expect-revision", type=int, help="Refuse unless it is at this revision.")
@json_option
@with_options(BY_NAME)
def edit(record_id: str, reason: str, expect_revision: int | None, as_json: bool, **options: Any) -> None:
    """Change fields of a record.

    A repeatable option replaces its whole list. "" empties a field, and - reads a text from standard input.
    """
    fields = given(BY_NAME, options)
    if not fields:
        raise HardwonError("Name a field to change. `hardwon edit --help` lists them.")
    with hardwon.Memory.open() as memory:
        record = memory.edit(record_id, expect_revision, reason=reason, **fields)
        if as_json:
            return emit(record)
        say(f"{record.id} is at revision {record.revision}.")
        return show_edit_trials(memory, record.id, fields)


@commands.command()
@id_argument
@click.option("--reason", required=True, help="What showed it to be right or wrong.")
@click.option(
    "--status", type=click.Choice(_VERDICTS), help="Default: corrected if replaced, else invalidated."
)
@click.option("--by", metavar="ID", help="Replace it with a record that exists.")
@click.option("--copies", is_flag=True, help="Retire its reworded copies too.")
@click.option("--drop", multiple=True, metavar="FIELD", help="A field that no longer holds. Repeatable.")
@json_option
@with_options(CORRECTION_PARAMETERS)
def correct(
    record_id: str,
    reason: str,
    status: str | None,
    by: str | None,
    copies: bool,
    drop: Sequence[str],
    as_json: bool,
    **options: Any,
) -> None:
    """Confirm, invalidate or replace a record. A replacement keeps the fields that you leave out."""
    parameters = given(CORRECTION_PARAMETERS, options)
    replaced = by or drop or parameters.keys() & {"new_problem", "new_root_cause"}
    verdict = status or ("corrected" if replaced else "invalidated")
    with hardwon.Memory.open() as memory:
        reach = None if verdict == "confirmed" else memory.curation.reach(record_id)
        found = [copy.record.id for copy in reach.copies if copy.record.id != by] if reach else []
        # A near copy that contradicts a wrong record may well be the right one.
        opposed = {copy.record.id for copy in reach.copies if copy.contradicts} if reach else set()
        retired = [copy for copy in found if copy not in opposed] if copies else []
        change = partial(memory.correct, record_id, verdict, reason, replacement=by, drop=drop, **parameters)
        revised, replacement = (
            memory.curation.with_copies(record_id, retired, change) if retired else change()
        )
    if as_json:
        answer = {
            "revised_id": revised.id,
            "revised_status": revised.status,
            "copies": found,
            "retired": retired,
        }
        emit(answer | {"replacement_id": replacement.id if replacement else None})
        return
    say(
        f"{revised.id} is {revised.status}" + (f", and {replacement.id} replaces it." if replacement else ".")
    )
    if reach:
        _show_reach(reach, retired)


@commands.command()
@ids_argument
@reason_option
@json_option
def forget(ids: Sequence[str], reason: str, as_json: bool) -> None:
    """Stop recalling records. `undo` or `restore` brings them back."""
    with hardwon.Memory.open() as memory, memory.batch("forgotten"):
        forgotten = [memory.forget(record_id, reason).id for record_id in dict.fromkeys(ids)]
    if as_json:
        emit({"forgotten": forgotten, "count": len(forgotten)})
    else:
        say(f"Forgot {counted(len(forgotten), 'record')}. `hardwon undo` reverts this.")


@commands.command()
@id_argument
@click.option("--revision", type=int, help="Go back to this revision.")
@json_option
def restore(record_id: str, revision: int | None, as_json: bool) -> None:
    """Bring back a forgotten or retired record, or an earlier revision."""
    with hardwon.Memory.open() as memory:
        record = memory.restore(record_id, revision)
    emit(record) if as_json else say(f"{record.id} is {record.status}, at revision {record.revision}.")


@commands.command()
@ids_argument
@yes_option
@json_option
def erase(ids: Sequence[str], yes: bool, as_json: bool) -> None:
    """Remove records' text from every file, for good."""
    with hardwon.Memory.open() as memory:
        records, quoting = [memory.get(record_id) for record_id in dict.fromkeys(ids)], memory.quoting(*ids)
        lines = [] if yes else [record_line(record) for record in records]
        if quoting:
            lines += ["These other records quote the text, and will keep it:", *map(record_line, quoting)]
        if warning := memory.exchange.erase_warning(ids):
            lines.append(warning)
        sys.stderr.writelines(f"{line}\n" for line in lines)
        confirm(
            f"Erase {counted(len(records), 'record')} for good, from history, task state and backups too?",
            yes,
        )
        count = memory.erase(*ids)
        unfinished = memory.unfinished_erase()
    if as_json:
        answer = {"erased": [record.id for record in records], "count": count, "warning": warning}
        emit(answer | {"quoted_by": [other.id for other in quoting], "unfinished": unfinished})
    else:
        say(f"Erased {counted(count, 'record')}.")
    if unfinished:
        raise HardwonError(unfinished)


@commands.command()
@json_option
def undo(as_json: bool) -> None:
    """Revert your latest action."""
    with hardwon.Memory.open() as memory:
        _report("Undid", memory.undo(), as_json)


@commands.command()
@json_option
def redo(as_json: bool) -> None:
    """Repeat the action that you last undid."""
    with hardwon.Memory.open() as memory:
        _report("Redid", memory.redo(), as_json)


def _show_reach(reach: Reach, retired: Sequence[str]) -> None:
    """After a correction: the copies that it left alone, and the sessions that will be told."""
    if left := [copy.record for copy in reach.copies if copy.record.id not in retired]:
        say("These records may make the same claim, and are still recalled:")
        for record in left:
            say(record_line(record))
    if reach.sessions:
        say("These sessions were given it. One that still holds it is told at its next prompt:")
        for session, time, recall_id in reach.sessions:
            say(f"  {one_line(session)}  {when(time)}  entry {recall_id}")


def _report(done: str, action: Action, as_json: bool) -> None:
    which = ", ".join(action.records) if len(action.records) < 4 else counted(len(action.records), "record")
    emit(action) if as_json else say(f"{done}: {action.verb} {which}".strip() + ".")
