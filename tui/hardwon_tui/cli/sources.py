"""Indexing and reading the repository's documents and symbols, and the checks for CI."""

import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import hardwon
from hardwon.errors import HardwonError
from hardwon.model.sources import NO_RULES, IndexReport, SourceSearch
from hardwon_tui.cli.output import AsJson, emit, progress, say, table

if TYPE_CHECKING:
    from hardwon import Memory

commands = typer.Typer()
Place = Annotated[Path | None, typer.Argument(help="A folder or one file. Default: the whole project.")]


@commands.command(rich_help_panel="Sources")
def index(
    path: Place = None,
    reindex: Annotated[bool, typer.Option("--reindex", help="Read unchanged files too.")] = False,
    watch: Annotated[
        bool | None,
        typer.Option("--watch/--no-watch", help="Have the MCP server keep it fresh, or stop that."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Index the project's documents and symbols. Only changed files are read."""
    from hardwon.agents.tools.sources import index_json, totals

    memory, place = _open_at(path)
    with memory:
        with progress("Indexing") as advance:
            report = memory.sources.index(
                place, reindex=reindex, progress=lambda done, of, _: advance(done, of)
            )
        if watch is not None:
            memory.sources.set_watch(watch, place)
        if as_json:
            emit(index_json(report) | totals(memory))
        else:
            _tell(report)
            say(f"The index holds {memory.sources.totals().describe()}.")


@commands.command(rich_help_panel="Sources")
def watch(path: Place = None, as_json: AsJson = False) -> None:
    """Index, then keep the index fresh until interrupted."""
    from hardwon.agents.tools.sources import index_json

    memory, place = _open_at(path)
    with memory, suppress(KeyboardInterrupt):
        rounds = memory.sources.watch(threading.Event(), place)
        print("Watching. Press Ctrl+C to stop.", file=sys.stderr)
        for number, report in enumerate(rounds):
            if number and not (report.indexed or report.removed or report.failures):
                continue
            if as_json:
                emit(index_json(report))
            else:
                _tell(report, time.strftime("%H:%M:%S "))
            sys.stdout.flush()


@commands.command(rich_help_panel="Sources")
def read(
    path: Annotated[str, typer.Argument(help="A document, or a hit's citation.")],
    heading: Annotated[str, typer.Option(help="Only this section; for a PDF, a page number.")] = "",
    max_chars: Annotated[int, typer.Option(min=1)] = 8000,
    offset: Annotated[int, typer.Option(min=0, help="Where to go on after a cut.")] = 0,
    as_json: AsJson = False,
) -> None:
    """Print a document or one section, as an agent would get it."""
    with hardwon.Memory.open() as memory:
        # A citation is relative to the worktree, and a path that the shell completed to this folder.
        path = str(Path(path).absolute()) if Path(path).is_file() else path
        excerpt = memory.sources.read(path, heading, max_chars=max_chars, offset=offset)
    if as_json:
        emit(excerpt)
        return
    say(excerpt.text)
    if excerpt.next_offset is not None:
        print(f"There is more: --offset {excerpt.next_offset}", file=sys.stderr)


@commands.command("docs-check", rich_help_panel="Sources")
def docs_check(as_json: AsJson = False) -> None:
    """Check the documents' front matter. Exits with 1 on any problem."""
    from hardwon.agents.tools.sources import docs_json

    with hardwon.Memory.open() as memory:
        report = memory.sources.check_docs()
    if as_json:
        emit(docs_json(report))
    else:
        for problem in report.problems:
            say(problem.describe())
        bare = len(report.without_front_matter)
        say(f"Documents: {report.documents} ({bare} without front matter). Problems: {len(report.problems)}.")
    raise typer.Exit(1 if report.problems else 0)


@commands.command("architecture-check", rich_help_panel="Sources")
def architecture_check(
    folders: Annotated[list[Path] | None, typer.Argument(help="Default: the whole project.")] = None,
    rules: Annotated[Path | None, typer.Option(help="Default: .hardwon/architecture.toml.")] = None,
    as_json: AsJson = False,
) -> None:
    """Check imports against the project's rules. Exits with 1 unless they pass."""
    from hardwon.agents.tools.sources import architecture_json

    with hardwon.Memory.open() as memory:
        report = memory.sources.check_architecture([folder.absolute() for folder in folders or ()], rules)
    if as_json:
        emit(architecture_json(report))
    elif not report.rules:
        raise HardwonError(NO_RULES)
    else:
        for violation in report.violations:
            say(violation.describe())
        for problem in report.problems:
            say(problem.describe())
        say(f"Rules: {report.rules}. Files checked: {report.files}. Violations: {len(report.violations)}.")
    raise typer.Exit(0 if report.verdict == "pass" else 1)


def show_hits(found: SourceSearch) -> None:
    """Print the documents and symbols that `hardwon search` found."""
    if found.hits:
        rows = [(hit.citation, hit.entry.status or hit.entry.kind, hit.describe()) for hit in found.hits]
        table(("where", "what", "text"), rows)
    else:
        say("No document or symbol matches.")
    for note in found.notes:
        print(note, file=sys.stderr)


def _open_at(path: Path | None) -> tuple["Memory", str]:
    """The project that holds `path`, which need not be the current one, and the path in full."""
    memory = hardwon.Memory.open()
    if path is None:
        return memory, ""
    path = path.absolute()
    outside = memory.sources.too_wide or not path.resolve().is_relative_to(memory.sources.worktree)
    if path.exists() and (outside or (path / ".git").exists()):
        memory.close()
        memory = hardwon.Memory.open(path if path.is_dir() else path.parent)
    return memory, str(path)


def _tell(report: IndexReport, prefix: str = "") -> None:
    for line in (*(failure.describe() for failure in report.failures), *report.notes):
        say(prefix + line)
    say(prefix + report.describe())
