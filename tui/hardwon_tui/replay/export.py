"""A replay outside the app: for a terminal, as SVG and as Markdown."""

import io
import re
import time
from collections.abc import Iterator
from pathlib import Path

from rich.console import Console
from rich.terminal_theme import MONOKAI
from rich.text import Text

from hardwon.errors import HardwonError
from hardwon.model.recall import Candidate, Recall
from hardwon.text.safe import one_line, printable
from hardwon_tui.replay.drawing import SCORING, SIGNAL_COLOURS, Line, Table, breakdown, fit, label
from hardwon_tui.replay.rows import Row, difference, grouped, is_sent, outcome, remarks

_STYLES = {"good": "green", "bad": "red", "warning": "yellow", "muted": "dim", "strong": "bold"}
_SVG_WIDTH = 132


def styled(line: Line) -> Text:
    colours = _STYLES | {name: dark for name, (dark, _) in SIGNAL_COLOURS.items()}
    text = Text.assemble(*((text, colours.get(role, "")) for text, role in line))
    text.rstrip()
    return text


def show(console: Console, then: Recall, now: Recall | None = None) -> None:
    """Print a recall: the prompt, the table, each record's reasons and the text that went in."""
    width = min(console.width, 160)
    groups = grouped(then, now)
    rows = [row for group in groups for row in group.rows]
    lines: list[Line] = [[(_heading(then), "muted")], [(printable(then.prompt), "strong")]]
    lines += [[(fact, "muted")] for fact in _facts(then)]
    lines += [[(difference(then, now), "")]] if now else []
    table = Table.laid_out(rows, then, now, width)
    lines += [[], table.header(("THEN", "NOW") if now else ("VERDICT", ""))] if rows else []
    for group in groups:
        lines += [[(group.heading, "strong")], *map(table.line, group.rows)]
    lines += [[], [("WHY", "strong")]] if rows else []
    for row in rows:
        for place, reason in enumerate(_reasons(row, then, now)):
            lines.append([(fit("" if place else row.id, 11), "muted"), (reason, "")])
        if (is_sent(row.then) and not then.listed) or row.shift:
            lines += [[(" " * 11, ""), *line] for line in breakdown(row.first, width - 11)]
        elif earned := [name for name in SCORING if row.first.signals.get(name)]:
            terse = [(f"{label(name)} {row.first.signals[name]:.2f}  ", name) for name in earned]
            lines.append([(" " * 11, ""), *terse])
    if then.text:
        lines += [[], [("TEXT", "strong")], [(printable(then.text), "")]]
    for line in lines:
        console.print(styled(line))


def svg(then: Recall, now: Recall | None) -> str:
    console = Console(record=True, width=_SVG_WIDTH, file=io.StringIO(), color_system="truecolor")
    show(console, then, now)
    picture = console.export_svg(title=f"hardwon replay {then.id}", theme=MONOKAI)
    return re.sub("[\ufffe\uffff]", "\ufffd", without_web_fonts(picture))  # XML forbids these two.


def without_web_fonts(picture: str) -> str:
    """Rich's SVG links two fonts, and so would call a server whenever it is opened."""
    return re.sub(r"@font-face\s*{.*?}", "", picture, count=2, flags=re.DOTALL)


def markdown(then: Recall, now: Recall | None) -> str:
    groups = grouped(then, now)
    rows = [row for group in groups for row in group.rows]
    signals = [name for name in SCORING if any(row.first.signals.get(name) for row in rows)]
    parts = [f"# {_inline(_heading(then))}", _fenced(then.prompt)]
    parts.append(
        "\n".join(f"- {_inline(fact)}" for fact in (*_facts(then), *([difference(then, now)] if now else [])))
    )
    for group in groups:
        headings = ["Record", *map(label, signals), "Then", *(["Now"] if now else []), "Why"]
        table = [headings, ["---"] * len(headings)]
        for row in group.rows:
            cells = [f"{row.id} {row.first.title}", *(_points(row.first, name) for name in signals)]
            cells += [f"{c.relevance:.2f} {c.verdict}" if c else "–" for c in row[: 2 if now else 1]]
            table.append([*map(_inline, cells), _inline(" ".join(_reasons(row, then, now)))])
        parts += [
            f"## {group.heading.capitalize()}",
            "\n".join(f"| {' | '.join(cells)} |" for cells in table),
        ]
    if then.text:
        parts += ["## Injected text", _fenced(then.text)]
    return "\n\n".join(parts) + "\n"


def save(path: Path, then: Recall, now: Recall | None, *, overwrite: bool = False) -> None:
    """Write a replay in the format that the file's name asks for."""
    writers = {".svg": svg, ".md": markdown, ".markdown": markdown}
    if path.suffix.lower() not in writers:
        raise HardwonError(f"Cannot tell the format of {path}. End its name in .svg or .md.")
    text = writers[path.suffix.lower()](then, now)
    try:
        with path.expanduser().open("w" if overwrite else "x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError:
        raise HardwonError(f"{path} exists already. Choose another name.") from None
    except (OSError, ValueError, RuntimeError) as error:
        raise HardwonError(f"Cannot write {path}: {getattr(error, 'strerror', error)}.") from error


def _heading(recall: Recall) -> str:
    name = f"Recall {recall.id}" if recall.id else "Not logged"
    when = time.strftime("%Y-%m-%d %H:%M", time.localtime(recall.time))
    return " · ".join(filter(None, (name, when, one_line(recall.session), outcome(recall))))


def _facts(recall: Recall) -> Iterator[str]:
    if at_hand := (*recall.query.files, *recall.query.symbols):
        yield one_line(f"At hand: {', '.join(at_hand)}")
    for remark in remarks(recall):
        yield one_line(f"{remark[0].upper()}{remark[1:].rstrip('.')}.")
    if not recall.repeatable:
        return
    limits = recall.settings
    yield (
        f"Threshold {limits['threshold']:.2f}, whole from {limits['sure_threshold']:.2f}, "
        f"at most {limits['max_records']} records; {len(recall.text):,} of {limits['total_chars']:,} characters."
    )


def _reasons(row: Row, then: Recall, now: Recall | None) -> Iterator[str]:
    if row.then:
        yield then.reason(row.then)
    if now and row.now and (not row.then or row.then.verdict != row.now.verdict):
        yield f"Now: {now.reason(row.now)}"


def _points(candidate: Candidate, signal: str) -> str:
    points, matched = candidate.signals.get(signal), ", ".join(candidate.matched.get(signal, ()))
    return f"{points:.2f} {matched}".strip() if points else ""


def _inline(text: str) -> str:
    """Text that Markdown shows as it is: no emphasis, link, HTML or table cell begins in it."""
    return re.sub(r"[\\`*_\[\]<>|&~$@#]|:(?=//)|(?<=www)\.", r"\\\g<0>", one_line(text))


def _fenced(text: str) -> str:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}text\n{printable(text)}\n{fence}"
