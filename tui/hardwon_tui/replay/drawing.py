"""Draws candidates as lines of spans. A span names its role, and whoever shows it picks the colour."""

from collections.abc import Sequence
from itertools import cycle
from typing import NamedTuple

from rich.cells import cell_len, set_cell_size

from hardwon.model.expectations import Lift, WhyNot
from hardwon.model.recall import SIGNALS, TIE_BREAKERS, TRIGGER_EVENTS, Candidate, Recall
from hardwon.text.safe import one_line
from hardwon_tui.replay.rows import Row, is_sent, verdict_word

#: Text and its role: a signal's name, `good`, `bad`, `warning`, `muted`, `strong` or "".
Span = tuple[str, str]
Line = list[Span]

SCORING = tuple(name for name in SIGNALS if name not in TIE_BREAKERS)
#: Colours for dark backgrounds and for light ones, which the signals take in their order.
_PALETTE = (
    *(("#5fafff", "#0b63c5"), ("#4fd6d6", "#087f8c"), ("#87d787", "#2b7a2b"), ("#ffb454", "#d9640a")),
    *(("#e6d87a", "#9a8f00"), ("#ff8787", "#c23b3b"), ("#c099ff", "#7441c9"), ("#a9b8d0", "#56657d")),
    *(("#ff87d7", "#b5298a"), ("#d7af87", "#7a5a36"), ("#5fd7af", "#0a7a5c"), ("#8a9bb8", "#6b7280")),
)
SIGNAL_COLOURS = dict(zip(SCORING, cycle(_PALETTE)))
#: Not a full block, so that the bars of neighbouring rows stay apart.
_BLOCK = "▆"
_ID, _VERDICT, _SIGNAL, _LEAST_TITLE = 11, 17, 10, 26


def label(signal: str) -> str:
    return signal.removeprefix("words:")


def fit(text: str, width: int) -> str:
    """Stored text as exactly `width` cells of one printable line."""
    text, width = one_line(text[: 4 * max(width, 0) + 200]), max(width, 0)
    if cell_len(text) <= width or not width:
        return set_cell_size(text, width)
    return set_cell_size(text, width - 1) + "…"


def bar(share: float, width: int) -> str:
    """`width` cells, filled to a share. Any share above nothing shows."""
    return (_BLOCK * max(round(min(share, 1) * width), share > 0)).ljust(width)


def stacked(candidate: Candidate, scale: float, threshold: float, width: int) -> Line:
    """The whole score as one bar, a stretch for each signal, over a track that marks the threshold."""
    line: Line = []
    earned = {name: points for name in SCORING if (points := candidate.signals.get(name, 0)) > 0}
    kept = max(candidate.relevance, 0) / sum(earned.values()) if earned else 0
    total, filled = 0.0, 0
    for name, points in earned.items():
        total += points * kept
        end = min(round(total / scale * width), width)
        line.append((_BLOCK * (end - filled), name))
        filled = end
    tick = min(round(threshold / scale * width), width - 1)
    return [*line, ("".join("┊" if cell == tick else "·" for cell in range(filled, width)), "muted")]


class Table(NamedTuple):
    """Columns that winners and losers share, on one scale. What does not fit the width gives way."""

    #: One column each. When there is no room for them, `stack` cells hold one bar for all.
    signals: tuple[str, ...]
    stack: int
    title: int
    #: The points that fill a bar.
    scale: float
    threshold: float
    #: Whether there is a column for today's run, and whether the bars are its.
    compared: bool
    bars_now: bool
    ids: int = _ID
    #: Where the two runs share a column: `=`, or `≈` if only their scores differ.
    shared: str = ""

    @classmethod
    def laid_out(
        cls,
        rows: Sequence[Row],
        then: Recall,
        now: Recall | None,
        width: int,
        *,
        bars_now: bool = False,
        narrow: bool = False,
    ) -> "Table":
        """When it is `narrow`, titles get the room: no ids, and one column for runs with the same verdicts."""
        judged = [candidate for row in rows for candidate in row if candidate]
        signals = tuple(name for name in SCORING if any(c.signals.get(name) for c in judged))
        drawn = now if now and bars_now else then
        threshold = drawn.settings["threshold"]
        if drawn.listed:  # The index has no threshold, so its last line is marked.
            threshold = min(
                candidate.score for candidate in drawn.candidates if candidate.verdict == "listed"
            )
        id_cells, shared = _ID * (not narrow), _likeness(rows) if narrow and now else ""
        compared = bool(now) and not shared
        room = width - id_cells - (_VERDICT * 2 + 3 if compared else _VERDICT) - 2
        # Room for several is asked even of a few, so that the layout does not flip from one prompt to the next.
        if not narrow and room - _SIGNAL * max(len(signals), 6) >= _LEAST_TITLE:
            scale = max((c.signals.get(name, 0) for c in judged for name in signals), default=0) or 1
            return cls(signals, 0, room - _SIGNAL * len(signals), scale, threshold, compared, bars_now)
        stack = min((room - _LEAST_TITLE) // 3, 24) if room >= _LEAST_TITLE + 18 else 0
        scale = max(threshold * 1.5, 0.01, *(candidate.relevance for candidate in judged))
        title = max(room - stack - bool(stack), 4)
        return cls((), stack, title, scale, threshold, compared, bars_now, id_cells, shared)

    def header(self, columns: tuple[str, str] = ("THEN", "NOW")) -> Line:
        line = [(fit("", self.ids) + fit("record", self.title) + " ", "muted")]
        line += [(fit(label(name), _SIGNAL), name) for name in self.signals]
        line.append((fit("score", self.stack + bool(self.stack)), "muted"))
        if self.shared:
            names = [
                name + " ◂" * (self.shared == "≈" and self.bars_now == bool(at))
                for at, name in enumerate(columns)
            ]
            return [*line, (" " + fit(f" {self.shared} ".join(names), _VERDICT), "muted")]
        for column, is_now in zip(columns, (False, True) if self.compared else (False,), strict=False):
            drawn = self.compared and is_now == self.bars_now
            line.append(
                (" " + "  " * is_now + fit(column + " ◂" * drawn, _VERDICT), "strong" if drawn else "muted")
            )
        return line

    def line(self, row: Row) -> Line:
        drawn = (row.now if self.bars_now else None) or row.first
        title = fit(row.first.title, self.title) + " "
        line = [(fit(row.id, self.ids), "muted"), (title, "strong" if is_sent(drawn) else "")]
        for name in self.signals:
            points = drawn.signals.get(name, 0)
            if points > 0:
                line += [
                    (f"{points:.2f}"[:4].rstrip(".").ljust(5), ""),
                    (_thin_bar(points / self.scale, 4) + " ", name),
                ]
            else:
                line.append(
                    (fit(f"{points:.2f}", _SIGNAL), "bad") if points else (fit("·", _SIGNAL), "muted")
                )
        if self.stack:
            line += [*stacked(drawn, self.scale, self.threshold, self.stack), (" ", "")]
        line += _verdict(drawn if self.shared else row.then)
        if self.compared:
            line += [{1: (" ▲", "good"), -1: (" ▼", "bad"), 0: ("  ", "")}[row.shift], *_verdict(row.now)]
        return line


def breakdown(candidate: Candidate, width: int, scale: float = 1.0) -> list[Line]:
    """A bar for each signal, largest first, with the words that earned it. `scale` points fill a bar."""
    points = {name: candidate.signals[name] for name in SCORING if candidate.signals.get(name)}
    scale, cells = max([scale, *map(abs, points.values())]), min(max(width // 5, 4), 20)
    return [
        [
            (fit(label(name), 9), name),
            (f"{value:5.2f} ", ""),
            (bar(abs(value) / scale, cells) + " ", name if value > 0 else "bad"),
            (fit(", ".join(candidate.matched.get(name, ())), width - cells - 16).rstrip(), ""),
        ]
        for name, value in sorted(points.items(), key=lambda signal: -abs(signal[1]))
    ]


def explanation(why: WhyNot, width: int) -> list[Line]:
    """Why a record fared as it did, signal by signal."""
    lines: list[Line] = [
        [
            ("record   ", "muted"),
            (fit(why.record.title, width - 20).rstrip(), "strong"),
            (f" {why.record.id}", "muted"),
        ]
    ]
    lines += [[("then     ", "muted"), (why.then, "")]] if why.then else []
    lines.append([("now      ", "muted"), (why.reason, "good" if is_sent(why.now) else "")])
    lines += breakdown(why.now, width)
    if why.shortfall and why.recall.notes.event not in TRIGGER_EVENTS:
        low = why.now.relevance + why.shortfall <= why.recall.settings["threshold"] + 1e-9
        goal = "reach the threshold" if low else "go in beside the better matches"
        if why.recall.needs_sure_match(why.now):
            goal = "be a sure match"
        elif why.recall.listed:
            goal = "get a line"
        lines.append([("needs    ", "warning"), (f"{why.shortfall:5.2f} more to {goal}", "")])
    if why.missing:
        lines.append([("no match ", "muted"), (one_line(f"{', '.join(why.missing)}"), "")])
    return lines


def lift_line(lift: Lift) -> Line:
    result = ("✓ enough    ", "good") if lift.enough else ("· not enough", "muted")
    return [result, (f" {lift.after.relevance:5.2f}  ", ""), (one_line(lift.description), "")]


def verdict_role(candidate: Candidate) -> str:
    if is_sent(candidate):
        return "warning" if candidate.stale else "good"
    return {"inactive": "bad", "outranked": "warning", "over-budget": "warning"}.get(
        candidate.verdict, "muted"
    )


def _likeness(rows: Sequence[Row]) -> str:
    cells = [(_verdict(row.then), _verdict(row.now)) for row in rows]
    if any(then[-1] != now[-1] for then, now in cells):
        return ""
    return "=" if all(then == now for then, now in cells) else "≈"


def _thin_bar(share: float, width: int) -> str:
    halves = max(round(min(share, 1) * width * 2), 1)
    return ("━" * (halves // 2) + "╸" * (halves % 2)).ljust(width)


def _verdict(candidate: Candidate | None) -> Line:
    if candidate is None:
        return [("     –".ljust(_VERDICT + 1), "muted")]
    score = f"{candidate.relevance:5.2f}"[:5] if candidate.signals or not candidate.standing else "    ·"
    return [(f" {score} ", ""), (fit(verdict_word(candidate), _VERDICT - 6), verdict_role(candidate))]
