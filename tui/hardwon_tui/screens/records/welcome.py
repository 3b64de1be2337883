"""What the Records screen says when it has no record to show."""

from collections.abc import Sequence

from textual.content import Content

from hardwon.text.safe import shorten
from hardwon_tui.widgets.sheet import BLANK, Block, Heading
from hardwon_tui.widgets.text import GOOD, KEY, MUTED, UNSURE, line, plain


def no_records(project: str) -> Content:
    steps = [("a", "write the first one"), ("hardwon demo", "look around an example project")]
    return _advice(f"{shorten(project, 30)} has no records yet", steps)


def no_match(text: str, narrowed_by: Sequence[str]) -> Content:
    searched = text.strip()
    if not searched and not narrowed_by:
        return _advice("Every record here is forgotten", [("f", "show them"), ("a", "add a record")])
    what = f"No record matches “{shorten(searched, 30)}”" if searched else "No record"
    steps = [
        ("esc", "clear the search" if searched else "clear the filter"),
        ("f", "change the filter" if narrowed_by else "include forgotten records"),
    ]
    return _advice(f"{what} with {', '.join(narrowed_by)}" if narrowed_by else what, steps)


def what_records_hold() -> list[Block]:
    return [
        plain("A note is one statement: a fact, a decision, a constraint.", MUTED),
        BLANK,
        plain("A finding is a problem that took work, in four parts that never mix.", MUTED),
        Heading("OBSERVED", style="$text-secondary"),
        plain("Symptoms, and facts with their sources.", MUTED),
        Heading("INFERRED", style=UNSURE),
        plain("Guesses: open, rejected or confirmed.", MUTED),
        Heading("TRIED", style="$text-accent"),
        plain("What failed, so that no agent tries it again.", MUTED),
        Heading("CONCLUDED", style=GOOD),
        plain("The cause, the change, and the proof.", MUTED),
    ]


def _advice(headline: str, steps: Sequence[tuple[str, str]]) -> Content:
    width = max(len(key) for key, _ in steps) + 2
    lines = [Content.styled(key.ljust(width), KEY) + line(does, MUTED) for key, does in steps]
    return Content("\n").join([line(headline, "bold"), "", *lines])
