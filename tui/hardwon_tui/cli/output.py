"""What the subcommands share: JSON for scripts, tables for people, questions and progress."""

import json
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

from hardwon.errors import HardwonError
from hardwon.model.record import Record
from hardwon.text.safe import one_line, printable, shorten

if TYPE_CHECKING:
    from rich.console import Console

_GAP = 2
_NARROWEST = 10  # An id is never cut.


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


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print rows, one line each. The last column is the first to give way on a narrow terminal."""
    lines = [list(headings), *([one_line(str(cell)) for cell in row] for row in rows)]
    widths = [max(map(_width, column)) for column in zip(*lines, strict=True)]
    if terminal := sys.stdout.isatty():
        from shutil import get_terminal_size

        room = get_terminal_size().columns - _GAP * (len(widths) - 1)
        widths[-1] = min(widths[-1], max(room - sum(widths[:-1]), room // 4, _NARROWEST))
        while sum(widths) > room and max(widths) > _NARROWEST:
            widths[widths.index(max(widths))] -= 1
    head, *body = ((" " * _GAP).join(map(_fit, line, widths)).rstrip() for line in lines)
    print(click.style(head, bold=True) if terminal else head)
    sys.stdout.writelines(f"{line}\n" for line in body)


def _width(text: str) -> int:
    """How many cells a terminal gives the text."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def _fit(text: str, width: int) -> str:
    if (spare := width - _width(text)) >= 0:
        return text + " " * spare
    from rich.cells import set_cell_size

    return set_cell_size(text, width - 1) + "…"


def agrees(question: str) -> bool:
    try:
        return click.confirm(printable(question), default=False, err=True)
    except click.Abort:
        return False


def confirm(question: str, yes: bool) -> None:
    """Go on only with `--yes` or a typed yes."""
    if not (yes or agrees(question)):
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
