"""`hardwon review`, `merge` and `preview`: see what needs a look, decide, and try a change first."""

from collections.abc import Sequence
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

import click

import hardwon
from hardwon.errors import HardwonError
from hardwon.model.everywhere import Waiting
from hardwon.model.leads import PREFIX, Lead
from hardwon.model.project import Project
from hardwon.model.record import Record
from hardwon.model.review import (
    DECISIONS,
    DONE,
    REASONS,
    RECALLS_PREVIEWED,
    UNUSED_DAYS,
    Evidence,
    Preview,
    ReviewItem,
    differences,
)
from hardwon.text.phrases import counted
from hardwon.text.safe import one_line, printable, shorten
from hardwon_tui.cli.output import confirm, emit, plain, say, table, when
from hardwon_tui.cli.parsing import Group, json_option, yes_option
from hardwon_tui.cli.projects import all_projects_option, described, tell_problems
from hardwon_tui.cli.trials import show_edit_trials, show_trials, trials_of
from hardwon_tui.projects import open_project, short_names

if TYPE_CHECKING:
    from hardwon import Memory

commands = Group()
take_option = click.option(
    "--take", multiple=True, metavar="FIELD=SIDE", help="Take a field from kept, other or both."
)


@commands.command()
@click.argument(
    "action", default="", help=f"show, or a decision: {', '.join(DECISIONS)}. Leave it out to list."
)
@click.argument("ids", nargs=-1, metavar="[ID]...", help="Records and leads in Review.")
@click.option("--reason", multiple=True, help=f"Only items with this reason: {', '.join(REASONS)}.")
@click.option("--all", "everything", is_flag=True, help="Every item that the decision applies to.")
@click.option("--because", default="", help="Why, for the record's history.")
@click.option(
    "--unused-days",
    type=click.IntRange(0),
    default=UNUSED_DAYS,
    help="Days without a recall that make a record unused.",
)
@all_projects_option
@yes_option
@json_option
def review(
    action: str,
    ids: Sequence[str],
    reason: Sequence[str],
    everything: bool,
    because: str,
    unused_days: int,
    all_projects: bool,
    yes: bool,
    as_json: bool,
) -> None:
    """List what needs a look and why, or decide on it."""
    if action not in ("", "show", *DECISIONS):
        raise HardwonError(f"Choose show, {', '.join(DECISIONS)} or nothing, not {action[:40]!r}.")
    if everything and all_projects:
        raise HardwonError("With --all-projects, name the items: each project has its own undo.")
    if action and bool(ids) == everything:
        raise HardwonError(f"Name the records to {action}, or pass --all, but not both.")
    with ExitStack() as opened:
        memory, where = opened.enter_context(hardwon.Memory.open()), ""
        if all_projects:
            reviews = list(memory.everywhere.review(reason, unused_days=unused_days))
            if not action:
                return _list_everywhere(reviews, as_json)
            if (project := _project_of(reviews, ids)).id != memory.project.id:
                memory, where = (
                    opened.enter_context(open_project(memory, project)),
                    f", run in {project.root},",
                )
        items = memory.curation.review(reason, unused_days=unused_days)
        if not action:
            return _list(items, as_json)
        if action != "show" and "lead" not in reason:  # --all takes leads only when asked for them.
            items = [item for item in items if item.reason != "lead"]
        items = _named(memory, items, ids, action) if ids else _fitting(items, action)
        if action == "show":
            return _show([memory.curation.evidence(item) for item in items], as_json)
        if everything and items:
            confirm(f"{action.capitalize()} {counted(len(items), 'item')}?", yes)
        done = memory.curation.decide(items, action, because)
    if as_json:
        return emit({"decision": action, "count": len(done), "items": [_described(item) for item in done]})
    undo = f" `hardwon undo`{where} reverts this." if done else ""
    return say(f"{counted(len(done), 'item')} {DONE[action]}.{undo}")


@commands.command()
@click.argument("kept_id", metavar="KEPT", help="The record that stays.")
@click.argument("other_id", metavar="OTHER", help="The record that it supersedes.")
@take_option
@click.option("--dry-run", is_flag=True, help="Show the fields to choose between.")
@json_option
def merge(kept_id: str, other_id: str, take: Sequence[str], dry_run: bool, as_json: bool) -> None:
    """Merge two records into one. Lists are joined, and the kept record's wording stays."""
    with hardwon.Memory.open() as memory:
        other = memory.get(other_id)
        if dry_run:
            fields = memory.curation.merge_fields(memory.get(kept_id), other)
            rows = [
                (f.field, "/".join(f.sides), shorten("; ".join(f.kept), 40), "; ".join(f.other))
                for f in fields
            ]
            return emit(fields) if as_json else table(("FIELD", "TAKE", "KEPT", "OTHER"), rows)
        record = memory.curation.merge(kept_id, other_id, _assignments("--take", take))
    return (
        emit(record) if as_json else say(f"Merged {other.id} into {record.id}. `hardwon undo` reverts this.")
    )


@commands.command()
@click.argument("change", help="invalidate, forget, edit, merge, settings, trigger or guard.")
@click.argument(
    "arguments",
    nargs=-1,
    required=True,
    help="ID... | for edit, ID FIELD=VALUE... | KEPT OTHER | for settings, NAME=VALUE... "
    "| for trigger, “command: TEXT”... | for guard, ID and any more triggers",
)
@take_option
@click.option(
    "--last", type=click.IntRange(1), default=RECALLS_PREVIEWED, help="How many past recalls to try."
)
@json_option
def preview(change: str, arguments: Sequence[str], take: Sequence[str], last: int, as_json: bool) -> None:
    """Try a change on past recalls, or a trigger on past calls. Nothing is saved."""
    with hardwon.Memory.open() as memory:
        if change in ("trigger", "guard"):
            trials = trials_of(memory, change, arguments)
            return emit(trials) if as_json else show_trials(trials)
        if change == "settings":
            typed = _assignments("A setting", arguments)
            values = {name: memory.settings.parse(name, value) for name, value in typed.items()}
            found = memory.curation.preview_settings(values, last)
        else:
            found = memory.curation.preview(lambda: _make(memory, change, arguments, take), last)
        if change == "edit" and not as_json:
            show_edit_trials(memory, arguments[0], _edits(memory, arguments[0], arguments[1:]))
    return emit(found) if as_json else _show_preview(found)


def _fitting(items: Sequence[ReviewItem], action: str) -> list[ReviewItem]:
    return [item for item in items if action in ("show", *item.decisions)]


def _named(
    memory: "Memory", items: Sequence[ReviewItem], ids: Sequence[str], action: str
) -> list[ReviewItem]:
    """A record's items that the action fits. If none does, the store's refusal says what would."""
    leads = [typed for typed in dict.fromkeys(ids) if typed.lower().startswith(PREFIX)]
    chosen = [memory.curation.lead_item(typed) for typed in leads]
    for record_id in dict.fromkeys(memory.get(typed).id for typed in ids if typed not in leads):
        own = [item for item in items if item.record_id == record_id]
        if not own:
            pair = next((item.record_id for item in items if item.other_id == record_id), None)
            hint = f"Its pair is listed under {pair}" if pair else "`hardwon review` lists what is"
            raise HardwonError(f"{record_id} is not in Review. {hint}.")
        chosen += _fitting(own, action) or own
    return chosen


def _project_of(reviews: Sequence[Waiting], ids: Sequence[str]) -> Project:
    """The one project whose Review has these items."""
    found = [waiting.project for waiting in reviews if any(item.record_id in ids for item in waiting.items)]
    if not found:
        raise HardwonError(
            f"{ids[0][:40]} is in no project's Review. `hardwon review --all-projects` lists what is."
        )
    if found[1:]:
        names = ", ".join(project.name for project in found)
        raise HardwonError(f"These wait in several projects ({names}). Take one project's at a time.")
    return found[0]


def _described(item: ReviewItem) -> dict[str, Any]:
    return {**item._asdict(), "decisions": list(item.decisions)}


def _list_everywhere(reviews: Sequence[Waiting], as_json: bool) -> None:
    items = [(waiting.project, item) for waiting in reviews for item in waiting.items]
    if as_json:
        emit([_described(item) | {"project": described(project)} for project, item in items])
    elif items:
        names = short_names(project for project, _ in items)
        rows = [(names[project], item.reason, item.record_id, item.title) for project, item in items]
        table(("PROJECT", "REASON", "ID", "RECORD"), rows)
    else:
        say("Nothing waits in any project's Review.")
    tell_problems({waiting.project: waiting.problem for waiting in reviews if waiting.problem})


def _list(items: Sequence[ReviewItem], as_json: bool) -> None:
    if as_json:
        emit([_described(item) for item in items])
    elif items:
        rows = [(item.record_id, item.reason, shorten(item.why, 48), item.title) for item in items]
        table(("RECORD", "REASON", "WHY", "TITLE"), rows)
    else:
        say("Nothing needs a look.")


def _show(found: Sequence[Evidence], as_json: bool) -> None:
    if as_json:
        return emit(
            [plain(e) | {"item": _described(e.item), "lead": e.lead and e.lead.to_json()} for e in found]
        )
    for item, record, _, changes, drifts, lead, shared in found:
        lines = [f"{item.record_id}  {item.reason}: {item.why}", f"  {one_line(record.title)}"]
        lines += _lead_lines(lead) if lead else []
        lines += [f"  {shared.describe()}"] if shared else []
        for field, before, after in changes:
            lines += [f"  {field}:", *(f"  - {one_line(text)}" for text in before if text not in after)]
            lines += [f"  + {one_line(text)}" for text in after if text not in before]
        lines += [f"  {text}" for drift in drifts for text in (drift.describe(), *drift.diff.splitlines())]
        say("\n".join([*lines, f"  Decisions: {', '.join(item.decisions)}", ""]))
    return None


def _lead_lines(lead: Lead) -> list[str]:
    changes = differences(Record(kind=lead.draft.kind), lead.draft)
    lines = [f"  {field}: {text}" for field, _, after in changes for text in after if text != lead.title]
    for seen in lead.evidence:
        lines.append(f"  {when(seen.time)}  {seen.source}")
        lines += [f"    {label}: {shorten(one_line(text), 300)}" for label, text in seen.parts]
    return list(map(printable, lines))


def _make(memory: "Memory", change: str, arguments: Sequence[str], take: Sequence[str]) -> None:
    match change, arguments:
        case "invalidate", _:
            for record_id in arguments:
                memory.correct(record_id, "invalidated", "preview")
        case "forget", _:
            for record_id in dict.fromkeys(arguments):
                memory.forget(record_id)
        case "merge", [kept, other]:
            memory.curation.merge(kept, other, _assignments("--take", take))
        case "edit", [record_id, *fields] if fields:
            memory.edit(record_id, None, **_edits(memory, record_id, fields))
        case _:
            raise HardwonError(
                "Preview one of: invalidate ID..., forget ID..., edit ID FIELD=VALUE..., merge KEPT OTHER, "
                "settings NAME=VALUE..., trigger TRIGGER..., guard ID"
            )


def _edits(memory: "Memory", record_id: str, fields: Sequence[str]) -> dict[str, Any]:
    record, typed = memory.get(record_id), _assignments("A field", fields)
    return {name: _value(getattr(record, name, ""), text) for name, text in typed.items()}


def _value(present: object, typed: str) -> object:
    """A typed value in the shape of the field's present one. The store refuses what does not fit."""
    if isinstance(present, tuple):
        return typed.split(",")
    if isinstance(present, bool):
        return {"true": True, "false": False}.get(typed.lower(), typed)
    return int(typed) if isinstance(present, int) and typed.isdecimal() else typed


def _assignments(what: str, typed: Sequence[str]) -> dict[str, str]:
    if bare := [text for text in typed if "=" not in text]:
        raise HardwonError(f"{what} is written NAME=VALUE, unlike {bare[0][:40]!r}.")
    return {name.strip(): value for name, _, value in (text.partition("=") for text in typed)}


def _show_preview(found: Preview) -> None:
    say(found.summary)
    for shift in found.shifts:
        source = f"recall {shift.recall_id}" if shift.recall_id.isdecimal() else "past prompt"
        say(f"{source}  {when(shift.time)}  {shorten(one_line(shift.prompt), 70)}")
        for word, ids in (("loses", shift.lost), ("gains", shift.gained), ("rewords", shift.reworded)):
            for record_id in ids:
                say(f"  {word:7} {record_id}  {shorten(one_line(found.titles[record_id]), 70)}")
