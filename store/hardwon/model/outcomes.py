"""What a trigger would have matched in the past, and how a record has fared. These are counts, not causes."""

from typing import NamedTuple

from hardwon.model.audit import Usage
from hardwon.model.history import Entry
from hardwon.model.record import COUNTS
from hardwon.model.triggers import Trigger
from hardwon.text.phrases import counted


class PastMatch(NamedTuple):
    #: The command, the path or the error line.
    text: str
    times: int
    failed: int
    #: The latest one.
    entry: Entry


class Trial(NamedTuple):
    """One trigger, tried on the history."""

    trigger: Trigger
    #: How many past calls it was tried on, and how many it matches.
    tried: int
    matched: int
    #: How many of the matches are commands that failed.
    failed: int
    sessions: int
    #: The different texts that it matches, the latest first.
    matches: tuple[PastMatch, ...]

    @property
    def summary(self) -> str:
        noun = "past call" if self.trigger.path else "past command"
        if not self.tried:
            return "The history has nothing to try it on. `hardwon learn` reads past sessions."
        if not self.matched:
            return f"It matches none of {counted(self.tried, noun)}."
        failed = "" if self.trigger.path and not self.failed else f"; {self.failed:,} failed"
        sessions = counted(self.sessions, "session")
        return f"It matches {self.matched:,} of {counted(self.tried, noun)}, in {sessions}{failed}."


class Share(NamedTuple):
    """Of the `sessions` that ran commands, how many `hit` an error."""

    hit: int
    sessions: int

    @property
    def fraction(self) -> float:
        return self.hit / (self.sessions or 1)

    def describe(self) -> str:
        if not self.sessions:
            return "no session is known"
        return f"{self.hit:,} of {counted(self.sessions, 'session')} ({self.fraction:.0%})"


class Outcome(NamedTuple):
    usage: Usage = Usage()
    #: For a record with an error trigger: the sessions that began before it was written, and since.
    before: Share | None = None
    since: Share | None = None

    def counts(self) -> dict[str, int]:
        return {name: getattr(self.usage, name) for name in COUNTS}

    def lines(self) -> list[tuple[str, str]]:
        """A label and a text for each thing that there is to tell."""
        counts = ", ".join(f"{name} {count:,}" for name, count in self.counts().items() if count)
        lines = [("Times", counts)] if counts else []
        if self.before and self.since and (self.before.sessions or self.since.sessions):
            lines += [("Error before", self.before.describe()), ("Error since", self.since.describe())]
        return lines
