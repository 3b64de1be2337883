"""Commands that change records."""

import os
import sys
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

import hardwon
from hardwon.errors import HardwonError
from hardwon.model.audit import Action
from hardwon.model.record import CONCLUSIONS, KINDS, NOTE_KINDS
from hardwon_tui.cli.output import AsJson, Yes, confirm, counted, emit, record_line, say
from hardwon_tui.cli.review import show_reach

commands = typer.Typer()

Id = Annotated[str, typer.Argument(metavar="ID")]
Ids = Annotated[list[str], typer.Argument(metavar="ID...")]
Reason = Annotated[str, typer.Option(help="Why, for the history.")]
Tags = Annotated[list[str] | None, typer.Option("--tag", "-t", help="A tag. Repeat it for more.")]
Files = Annotated[list[str] | None, typer.Option("--file", "-f", help="A file that it is about. Repeatable.")]
Symbols = Annotated[list[str] | None, typer.Option("--symbol", help="A symbol that it is about. Repeatable.")]
Cause = Annotated[str | None, typer.Option("--root-cause", help="A finding's cause.")]
Proof = Annotated[str | None, typer.Option("--verification", help="How a finding was checked.")]
Symptoms = Annotated[list[str] | None, typer.Option("--symptom", help="What was seen. Repeatable.")]
Failures = Annotated[list[str] | None, typer.Option("--failed", help="An attempt that failed. Repeatable.")]
Limits = Annotated[
    list[str] | None, typer.Option("--constraint", help="What a fix must keep to. Repeatable.")
]
Problem = Annotated[str | None, typer.Option(help="A finding's problem, in a sentence.")]
Conclusion = Annotated[str | None, typer.Option(help=f"A finding's: {', '.join(CONCLUSIONS)}.")]
Scope = Annotated[str | None, typer.Option(help="project, or global for every project.")]
Weight = Annotated[int | None, typer.Option(help="1 to 5, for ordering.")]
Standing = Annotated[
    bool | None, typer.Option(help="Send a note once in every session, whatever the prompt.")
]


class Verdict(StrEnum):
    corrected = "corrected"
    superseded = "superseded"
    invalidated = "invalidated"
    confirmed = "confirmed"


@commands.command(rich_help_panel="Records")
def add(
    text: Annotated[str, typer.Argument(help="A note's text; - reads it from standard input.")] = "",
    kind: Annotated[
        str | None, typer.Option(help=f"One of {', '.join(KINDS)}. A note is a fact by default.")
    ] = None,
    problem: Problem = None,
    conclusion: Conclusion = None,
    symptom: Symptoms = None,
    root_cause: Cause = None,
    failed: Failures = None,
    verification: Proof = None,
    constraint: Limits = None,
    tag: Tags = None,
    file: Files = None,
    symbol: Symbols = None,
    scope: Scope = None,
    weight: Weight = None,
    standing: Standing = None,
    as_json: AsJson = False,
) -> None:
    """Add a note, or a finding with --problem."""
    text = _typed(text)
    finding = _given(problem=problem, conclusion=conclusion, symptoms=symptom, root_cause=root_cause)
    finding |= _given(failed_attempts=failed, verification=verification, constraints=constraint)
    shared = _given(
        tags=tag, files=_from_here(file), symbols=symbol, scope=scope, weight=weight, standing=standing
    )
    with hardwon.Memory.open() as memory:
        if kind in NOTE_KINDS or not (finding or kind == "finding"):
            record = memory.remember(text, kind or "fact", **finding, **shared)
        elif text and problem:
            raise HardwonError(
                "Give a note's text or --problem, not both. A finding's cause is --root-cause."
            )
        else:
            defaults = {"problem": text, "conclusion": "verified" if verification else "inferred"}
            record = memory.record(**(defaults | finding | shared))
        if as_json:
            return emit(record)
        say(f"{'Reinforced' if record.revision > 1 else 'Added'} {record.id}.")
        for near in memory.curation.resembling(record.id):
            differs = f", but differs ({near.difference})" if near.difference else ""
            say(f"It resembles this record{differs}. If it corrects it, use `hardwon correct`.")
            say(record_line(near.record))
        return None


@commands.command(rich_help_panel="Records")
def edit(
    record_id: Id,
    text: Annotated[str | None, typer.Option(help="A note's text; - reads it from standard input.")] = None,
    kind: Annotated[str | None, typer.Option(help="A note's kind.")] = None,
    problem: Problem = None,
    conclusion: Conclusion = None,
    symptom: Symptoms = None,
    root_cause: Cause = None,
    failed: Failures = None,
    verification: Proof = None,
    constraint: Limits = None,
    tag: Tags = None,
    file: Files = None,
    symbol: Symbols = None,
    scope: Scope = None,
    weight: Weight = None,
    standing: Standing = None,
    reason: Reason = "",
    expect_revision: Annotated[int | None, typer.Option(help="Refuse unless it is at this revision.")] = None,
    as_json: AsJson = False,
) -> None:
    """Change fields of a record. A repeatable option replaces its whole list."""
    fields = _given(
        text=text and _typed(text), kind=kind, problem=problem, conclusion=conclusion, symptoms=symptom
    )
    fields |= _given(
        root_cause=root_cause, failed_attempts=failed, verification=verification, constraints=constraint
    )
    fields |= _given(
        tags=tag, files=_from_here(file), symbols=symbol, scope=scope, weight=weight, standing=standing
    )
    if not fields:
        raise HardwonError("Name a field to change. `hardwon edit --help` lists them.")
    with hardwon.Memory.open() as memory:
        record = memory.edit(record_id, expect_revision, reason=reason, **fields)
    emit(record) if as_json else say(f"{record.id} is at revision {record.revision}.")


@commands.command(rich_help_panel="Records")
def correct(
    record_id: Id,
    reason: Annotated[str, typer.Option(help="What showed it to be right or wrong.")],
    status: Annotated[
        Verdict | None, typer.Option(help="Default: corrected if replaced, else invalidated.")
    ] = None,
    new_problem: Annotated[
        str | None, typer.Option(help="The replacement's problem, or a note's new text.")
    ] = None,
    new_root_cause: Annotated[str | None, typer.Option(help="The replacement's cause.")] = None,
    new_verification: Annotated[str | None, typer.Option(help="How the replacement was checked.")] = None,
    by: Annotated[
        str | None, typer.Option(metavar="ID", help="Replace it with a record that exists.")
    ] = None,
    copies: Annotated[bool, typer.Option("--copies", help="Retire its reworded copies too.")] = False,
    failed: Failures = None,
    constraint: Limits = None,
    tag: Tags = None,
    file: Files = None,
    symbol: Symbols = None,
    as_json: AsJson = False,
) -> None:
    """Confirm, invalidate or replace a record."""
    parameters = _given(
        new_problem=new_problem, new_root_cause=new_root_cause, new_verification=new_verification
    )
    parameters |= _given(new_failed_attempts=failed, new_constraints=constraint, tags=tag)
    parameters |= _given(related_files=_from_here(file), related_symbols=symbol)
    verdict = status or (Verdict.corrected if new_problem or by else Verdict.invalidated)
    with hardwon.Memory.open() as memory:
        reach = None if verdict is Verdict.confirmed else memory.curation.reach(record_id)
        found = [copy.record.id for copy in reach.copies if copy.record.id != by] if reach else []
        retired = found if copies else []
        change = partial(memory.correct, record_id, verdict.value, reason, replacement=by, **parameters)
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
        show_reach(reach, retired=retired)


@commands.command(rich_help_panel="Records")
def forget(ids: Ids, reason: Reason = "", as_json: AsJson = False) -> None:
    """Stop recalling records. `undo` or `restore` brings them back."""
    with hardwon.Memory.open() as memory, memory.batch("forgotten"):
        forgotten = [memory.forget(record_id, reason).id for record_id in dict.fromkeys(ids)]
    if as_json:
        emit({"forgotten": forgotten, "count": len(forgotten)})
    else:
        say(f"Forgot {counted(len(forgotten), 'record')}. `hardwon undo` reverts this.")


@commands.command(rich_help_panel="Records")
def restore(
    record_id: Id,
    revision: Annotated[int | None, typer.Option(help="Go back to this revision.")] = None,
    as_json: AsJson = False,
) -> None:
    """Bring back a forgotten or retired record, or an earlier revision."""
    with hardwon.Memory.open() as memory:
        record = memory.restore(record_id, revision)
    emit(record) if as_json else say(f"{record.id} is {record.status}, at revision {record.revision}.")


@commands.command(rich_help_panel="Records")
def erase(ids: Ids, yes: Yes = False, as_json: AsJson = False) -> None:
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
    if as_json:
        answer = {"erased": [record.id for record in records], "count": count, "warning": warning}
        emit(answer | {"quoted_by": [other.id for other in quoting]})
    else:
        say(f"Erased {counted(count, 'record')}. {warning}".strip())


@commands.command(rich_help_panel="Records")
def undo(as_json: AsJson = False) -> None:
    """Revert your latest action."""
    with hardwon.Memory.open() as memory:
        _report("Undid", memory.undo(), as_json)


@commands.command(rich_help_panel="Records")
def redo(as_json: AsJson = False) -> None:
    """Repeat the action that you last undid."""
    with hardwon.Memory.open() as memory:
        _report("Redid", memory.redo(), as_json)


def _report(done: str, action: Action, as_json: bool) -> None:
    which = ", ".join(action.records) if len(action.records) < 4 else counted(len(action.records), "record")
    emit(action) if as_json else say(f"{done}: {action.verb} {which}".strip() + ".")


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _typed(text: str) -> str:
    if text != "-":
        return text
    try:
        return sys.stdin.buffer.read(1 << 20).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise HardwonError(f"Standard input is not UTF-8 ({error.reason}). Convert it first.") from error


def _from_here(files: list[str] | None) -> list[str] | None:
    """A path typed in a subfolder is meant from there, if it exists there."""
    return files and [str(Path(file).absolute()) if file and os.path.exists(file) else file for file in files]
