"""What an import did, what an export holds, and where a shared record stands."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from hardwon.model.record import LIVE
from hardwon.text.safe import shorten

#: What can become of one thing in a source. `present`: it was here already. `retired`: it left its file.
OUTCOMES = ("taken", "updated", "merged", "retired", "present", "skipped", "unreadable")
EXPORT_FORMATS = ("json", "jsonl", "markdown")


class Found(NamedTuple):
    """A store that holds records for this project."""

    format: str
    path: Path
    records: int


class ImportedItem(NamedTuple):
    """One record, state or file of a source. `name` is what the source calls it, and `id` what we do."""

    outcome: str
    name: str
    title: str = ""
    reason: str = ""
    id: str = ""
    #: The other project that it was skipped for belonging to.
    project: str = ""
    status: str = ""
    scope: str = "project"

    def describe(self) -> str:
        subject = shorten(self.title, 70 if self.reason else 100) or self.name
        subject += "".join(
            f" ({word})" for word in (self.status, self.scope) if word not in ("", "project", *LIVE)
        )
        return f"{subject} — {self.reason}" if self.reason else subject


class SourceProject(NamedTuple):
    """A project as a source names it. `into` is the root that gets its records, if it is on this machine."""

    name: str
    records: int
    into: Path | None


class SourceReport(NamedTuple):
    format: str
    path: Path
    #: How many records could be read.
    records: int
    #: Records by outcome, and under `unreadable` whatever else could not be read.
    outcomes: Mapping[str, int]
    #: Records by the status that they came with.
    statuses: Mapping[str, int]
    #: Task states, expectations and the like that were taken, by table.
    others: Mapping[str, int]
    projects: tuple[SourceProject, ...]
    #: What the source holds that is left where it is.
    remarks: tuple[str, ...]
    #: The first thousand of each outcome.
    items: tuple[ImportedItem, ...]
    #: The first thousand parts of its files that make no record, such as comments. `title` is their text.
    left_out: tuple[ImportedItem, ...] = ()

    def notable(self) -> list[ImportedItem]:
        """The items worth a line of their own, trouble first. Other projects' are counted in `projects`."""
        items = [item for item in self.items if item.outcome != "present" and not item.project]
        return [*sorted(items, key=lambda item: -OUTCOMES.index(item.outcome)), *self.left_out]


class ImportReport(NamedTuple):
    dry_run: bool
    #: The sum of the sources' outcomes.
    outcomes: Mapping[str, int]
    sources: tuple[SourceReport, ...]

    @property
    def changes(self) -> int:
        """How many things it writes."""
        others = sum(sum(source.others.values()) for source in self.sources)
        return others + sum(self.outcomes[outcome] for outcome in ("taken", "updated", "merged", "retired"))

    def summary(self) -> str:
        return tally(self.outcomes)


def tally(outcomes: Mapping[str, int]) -> str:
    """Such as "8 taken, 1 unreadable"."""
    counted = [(outcomes[name], "already here" if name == "present" else name) for name in OUTCOMES]
    return ", ".join(f"{count:,} {name}" for count, name in counted if count) or "no records"


class Exported(NamedTuple):
    path: Path
    format: str
    records: int


class SharedRecord(NamedTuple):
    """One file of `.hardwon/records`. `state` is one of `SHARED_STATES`."""

    id: str
    path: str
    state: str
    title: str = ""
    #: Why the file cannot be used.
    cause: str = ""


class Commit(NamedTuple):
    hash: str
    #: As the commit gives it. Git does not check who that is.
    author: str
    date: str

    def describe(self) -> str:
        return f"by {self.author} in {self.hash[:8]} on {self.date}"


class Authorship(NamedTuple):
    """The first and the latest commit of a shared record's file on this branch, if git knows of any."""

    added: Commit | None = None
    latest: Commit | None = None
    #: The file is not as the latest commit left it.
    uncommitted: bool = False

    def describe(self) -> str:
        if not (self.added and self.latest):
            return f"Shared through git{', and not committed yet' if self.uncommitted else ''}."
        changed = f"; last changed {self.latest.describe()}" if self.latest != self.added else ""
        since = "; changed since, without a commit" if self.uncommitted else ""
        return f"Shared through git: added {self.added.describe()}{changed}{since}."


SHARED_STATES = {
    "shared": "the file and the record agree",
    "waiting": "it, or a change to it, waits in Review",
    "conflict": "it was edited on both sides, and both versions wait in Review",
    "differs": "the file is an older version, or one that was rejected; `hardwon share ID` rewrites it",
    "absent": "this branch has no such file; the record is kept",
    "unreadable": "the file cannot be used",
}
TRUST_WARNING = (
    "Whoever can commit to this repository, on any branch that you check out, will be able to tell your "
    "agent things without your reading them first."
)
