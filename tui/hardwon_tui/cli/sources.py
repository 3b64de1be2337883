"""Indexing and reading the repository's documents and symbols, and the checks for CI."""

import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

import hardwon
from hardwon.errors import HardwonError
from hardwon.model.sources import NO_RULES, IndexReport, SourceSearch
from hardwon_tui.cli.output import emit, progress, say, table
from hardwon_tui.cli.parsing import PATH, Group, json_option

if TYPE_CHECKING:
    from hardwon import Memory

commands = Group()
path_argument = click.argument(
    "path", required=False, type=PATH, help="A folder or one file. Default: the whole project."
)


@commands.command()
@path_argument
@click.option("--reindex", is_flag=True, help="Read unchanged files too.")
@click.option("--watch/--no-watch", default=None, help="Have the MCP server keep it fresh, or stop that.")
@json_option
def index(path: Path | None, reindex: bool, watch: bool | None, as_json: bool) -> None:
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


@commands.command()
@path_argument
@json_option
def watch(path: Path | None, as_json: bool) -> None:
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


@commands.command()
@click.argument("path", help="A document, or a hit's citation.")
@click.option("--heading", default="", help="Only this section; for a PDF, a page number.")
@click.option("--max-chars", type=click.IntRange(1), default=8000, help="Cut it there.")
@click.option("--offset", type=click.IntRange(0), default=0, help="Where to go on after a cut.")
@json_option
def read(path: str, heading: str, max_chars: int, offset: int, as_json: bool) -> None:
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


@commands.command("docs-check")
@json_option
def docs_check(as_json: bool) -> None:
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
    sys.exit(1 if report.problems else 0)


@commands.command("architecture-check")
@click.argument("folders", nargs=-1, type=PATH, help="Default: the whole project.")
@click.option("--rules", type=PATH, help="Default: .hardwon/architecture.toml.")
@json_option
def architecture_check(folders: Sequence[Path], rules: Path | None, as_json: bool) -> None:
    """Check imports against the project's rules. Exits with 1 unless they pass."""
    from hardwon.agents.tools.sources import architecture_json

    with hardwon.Memory.open() as memory:
        report = memory.sources.check_architecture([folder.absolute() for folder in folders], rules)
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
    sys.exit(0 if report.verdict == "pass" else 1)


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
