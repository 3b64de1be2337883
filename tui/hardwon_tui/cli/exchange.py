"""`hardwon import`, `export`, `share` and `trust`."""

import shlex
from collections.abc import Sequence
from pathlib import Path

import click

import hardwon
from hardwon.errors import HardwonError
from hardwon.model.exchange import SHARED_STATES, TRUST_WARNING, ImportReport, SourceReport, tally
from hardwon.text.phrases import counted
from hardwon_tui.cli.output import confirm, emit, progress, say, table
from hardwon_tui.cli.parsing import PATH, Group, json_option, yes_option

commands = Group()
_SHOWN = 20


@commands.command("import")
@click.argument(
    "path",
    required=False,
    type=PATH,
    help="A store, a project, a harness's home or an export. Default: the usual places.",
)
@click.option(
    "--from-project",
    multiple=True,
    metavar="NAME",
    help="A project of the source that lived elsewhere and is this one.",
)
@click.option("--dry-run", is_flag=True, help="Only say what would be imported.")
@yes_option
@json_option
def import_(path: Path | None, from_project: Sequence[str], dry_run: bool, yes: bool, as_json: bool) -> None:
    """Bring in memory from plugins, a harness, AGENTS.md or an export."""
    with hardwon.Memory.open() as memory:

        def run(*, dry_run: bool) -> ImportReport:
            with progress("Reading" if dry_run else "Importing") as advance:
                return memory.exchange.import_from(
                    path, from_projects=from_project, dry_run=dry_run, progress=advance
                )

        here = memory.project.worktree
        report = run(dry_run=dry_run or not yes)
        if not as_json:
            _show(report, here)
        if report.dry_run and not dry_run and report.changes:
            confirm(f"Import ({report.summary()})?", yes)
            report = run(dry_run=False)
    if as_json:
        emit(report)
    else:
        say(_conclusion(report, here))
    if report.outcomes["unreadable"] and not report.changes and not any(s.records for s in report.sources):
        raise HardwonError("Nothing in the source could be read.")


@commands.command()
@click.argument("file", type=PATH, help="Ends in .json (a full backup), .jsonl or .md.")
@click.option("--format", default="", help="json, jsonl or markdown, whatever the file is called.")
@click.option("--audit", is_flag=True, help="Include the audit trail, with its prompts.")
@click.option("--global/--no-global", "with_global", default=True, help="Include your global notes.")
@yes_option
@json_option
def export(file: Path, format: str, audit: bool, with_global: bool, yes: bool, as_json: bool) -> None:
    """Write the memory to a file. It is a backup that import restores, JSON Lines, or Markdown to read."""
    if file.is_file() and file.stat().st_size:
        confirm(f"{file} exists. Replace it?", yes)
    with hardwon.Memory.open() as memory, progress("Exporting") as advance:
        done = memory.exchange.export(file, format, audit=audit, with_global=with_global, progress=advance)
    if as_json:
        emit(done)
    else:
        say(f"Wrote {counted(done.records, 'record')} to {done.path}.")


@commands.command()
@click.argument("ids", nargs=-1, help="With none, lists what is shared.")
@click.option("--stop", is_flag=True, help="Delete their files, and keep the records.")
@json_option
def share(ids: Sequence[str], stop: bool, as_json: bool) -> None:
    """Write records to .hardwon/ in the repository, for you to commit."""
    if stop and not ids:
        raise HardwonError("Name the records to stop sharing.")
    with hardwon.Memory.open() as memory:
        exchange = memory.exchange
        if stop:
            stopped = exchange.stop_sharing(*ids)
            if as_json:
                emit(stopped)
            else:
                say(f"Stopped sharing {', '.join(stopped)}. Git history, and whoever pulled, keep a copy.")
            return
        shared = exchange.share(*ids) if ids else exchange.standings()
        if as_json:
            emit(shared)
        elif ids:
            for record in shared:
                say(f"Shared {record.id} as {record.path}")
            ignored = exchange.ignored_by_git()
            say(
                "Git ignores .hardwon, so nobody will get it."
                if ignored
                else "Commit .hardwon to pass it on."
            )
        elif shared:
            table(("Id", "State", "Record"), ((r.id, r.state, r.title) for r in shared))
            print()
            for state in sorted({record.state for record in shared} - {"shared", "unreadable"}):
                say(f"{state}: {SHARED_STATES[state]}.")
            for record in filter(lambda record: record.cause, shared):
                say(f"{record.path}: {record.cause}")
            say(
                f"This repository is {'trusted' if exchange.trusted() else 'not trusted; see `hardwon trust`'}."
            )
        else:
            say("Nothing is shared. `hardwon share ID` writes a record to the repository.")


@commands.command()
@click.option("--revoke", is_flag=True, help="Review what arrives again.")
@yes_option
@json_option
def trust(revoke: bool, yes: bool, as_json: bool) -> None:
    """Let this repository's shared records take effect without review."""
    # When trust is revoked, opening must not first take in what has arrived.
    with hardwon.Memory.open(hurried=revoke) as memory:
        root = memory.project.root
        if not revoke:
            confirm(f"{TRUST_WARNING} Trust {root}?", yes)
        memory.exchange.trust(not revoke)
    if as_json:
        emit({"root": root, "trusted": not revoke})
    else:
        say(f"What arrives in {root} {'waits in Review' if revoke else 'takes effect at once'}.")


def _show(report: ImportReport, here: Path) -> None:
    for source in report.sources:
        say(f"{source.format}: {source.path}")
        for line in _lines(source, here):
            say(f"  {line}")
        items = source.notable()
        for outcome in dict.fromkeys(item.outcome for item in items):
            chosen = [item for item in items if item.outcome == outcome]
            for item in chosen[:_SHOWN]:
                say(f"    {outcome:<10}  {item.describe()}")
            if len(chosen) > _SHOWN:
                say(f"    {outcome:<10}  and more, which --json lists")
        print()


def _lines(source: SourceReport, here: Path) -> list[str]:
    lines = [f"{counted(source.records, 'record')}: {tally(source.outcomes)}"]
    if source.others:
        lines.append("Also " + ", ".join(f"{table} ({count:,})" for table, count in source.others.items()))
    for name, count, into in source.projects:
        if into is None:
            option = f"--from-project={shlex.quote(name)}"
            lines.append(f"{count:,} of {name}: no such project here. If it is this one, add {option}")
        else:
            lines.append(f"{count:,} of {name}: to {'this project' if into == here else into}")
    return [*lines, *source.remarks]


def _conclusion(report: ImportReport, here: Path) -> str:
    if not report.sources:
        return "Found nothing to import in this project or in the harnesses' homes. Give a path."
    if not report.changes:
        return f"Nothing to import: {report.summary()}."
    if report.dry_run:
        return f"A dry run, so nothing was changed. It would be {report.summary()}."
    several = any(into not in (None, here) for source in report.sources for *_, into in source.projects)
    return f"Imported: {report.summary()}. `hardwon undo` takes it back{' in each project' * several}."
