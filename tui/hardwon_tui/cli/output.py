"""What the subcommands share: JSON for scripts, tables for people, questions and progress."""

import json
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any

import typer

from hardwon.errors import HardwonError
from hardwon.model.record import Record
from hardwon.text.phrases import counted as counted
from hardwon.text.safe import one_line, printable, shorten

if TYPE_CHECKING:
    from rich.console import Console

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")]


def plain(value: Any) -> Any:
    """Any of the store's values as JSON values."""
    if isinstance(value, Record):
        return value.to_document(full=True)
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        return [plain(item) for item in value]
    return value


def emit(value: Any) -> None:
    """Print JSON. It is escaped to ASCII, so that stored text cannot drive the terminal."""
    print(json.dumps(plain(value), default=str))


def say(text: str) -> None:
    print(printable(text))


def record_line(record: Record) -> str:
    return f"  {record.id}  {shorten(one_line(record.title), 90)}"


def when(seconds: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(seconds))


def console(*, stderr: bool = False) -> "Console":
    """A console that takes no string for markup. Into a pipe, lines are not wrapped."""
    from rich.console import Console

    width = None if (sys.stderr if stderr else sys.stdout).isatty() else 1000
    return Console(markup=False, emoji=False, highlight=False, stderr=stderr, width=width)


def table(headings: Sequence[str], rows: Iterable[Sequence[object]], *, wide: str = "") -> None:
    """Print rows, one line each. The `wide` column, or else the last, gives way on a narrow terminal."""
    from rich.table import Table

    grid = Table(box=None, pad_edge=False, header_style="bold", expand=sys.stdout.isatty())
    for heading in headings:
        grid.add_column(heading, no_wrap=True, ratio=1 if heading == (wide or headings[-1]) else None)
    for row in rows:
        grid.add_row(*(one_line(str(cell)) for cell in row))
    terminal = console()
    with terminal.capture() as drawn:
        terminal.print(grid)
    print("\n".join(line.rstrip() for line in drawn.get().splitlines()))


def confirm(question: str, yes: bool) -> None:
    """Go on only with `--yes` or a typed yes."""
    if yes:
        return
    try:
        agreed = typer.confirm(printable(question), default=False, err=True)
    except typer.Abort:
        agreed = False
    if not agreed:
        raise HardwonError("Nothing was changed. Answer y, or pass --yes.")


@contextmanager
def optional(what: str) -> Iterator[None]:
    """Goes round an extra, so that a damaged trail or history is told of and does not fail the command."""
    try:
        yield
    except HardwonError as error:
        print(printable(f"{what} are not shown. {error}"), file=sys.stderr)


@contextmanager
def progress(label: str) -> Iterator[Callable[[int, int], None]]:
    """A function that takes `done, total` and draws a bar on a terminal. A total of 0 means unknown."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich.progress import Progress

    with Progress(console=console(stderr=True), transient=True) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total or None)
