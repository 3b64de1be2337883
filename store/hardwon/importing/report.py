"""Counts what became of one source's items, in bounded memory."""

from collections import Counter
from pathlib import Path

from hardwon.importing.formats.items import Incoming, LeftOut, Row, Source
from hardwon.model.exchange import OUTCOMES, ImportedItem, SourceProject, SourceReport
from hardwon.text.redaction import redact
from hardwon.text.safe import one_line, shorten

_ITEMS_AN_OUTCOME = 1000
_LEFT_OUT_CHARS = 2000


class SourceTally:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.outcomes = dict.fromkeys(OUTCOMES, 0)
        self.statuses, self.others = Counter[str](), Counter[str]()
        self.projects = Counter[tuple[str, Path | None]]()
        self.remarks: list[str] = []
        self._spellings: dict[str, str] = {}
        self._items: list[ImportedItem] = []
        self._left_out: list[ImportedItem] = []
        self._left_out_count = 0

    def count(self, item: ImportedItem) -> None:
        self.outcomes[item.outcome] += 1
        if item.status:
            self.statuses[item.status] += 1
        if self.outcomes[item.outcome] <= _ITEMS_AN_OUTCOME:
            name, title = _shown(item.name), _shown(item.title)
            self._items.append(item._replace(name=name, title=title, reason=redact(item.reason)))

    def unreadable(self, name: str, cause: object) -> None:
        self.count(ImportedItem("unreadable", name, reason=str(cause)))

    def leave_out(self, part: LeftOut) -> None:
        self._left_out_count += 1
        if self._left_out_count <= _ITEMS_AN_OUTCOME:
            text = one_line(redact(part.text[:_LEFT_OUT_CHARS]))
            self._left_out.append(
                ImportedItem("left out", _shown(part.name), text, f"{_shown(part.name)}, {part.reason}")
            )

    def skip(self, item: Incoming | Row, reason: str, project: str = "") -> None:
        """Count a record that is skipped before it is validated."""
        if isinstance(item, Incoming):
            title = str(item.document.get("problem") or item.document.get("text") or "")
            status = str(item.document.get("status") or "active")[:20]
            self.count(ImportedItem("skipped", item.name, title, reason, "", project, status))

    def add(self, other: "SourceTally") -> None:
        room = {outcome: _ITEMS_AN_OUTCOME - count for outcome, count in self.outcomes.items()}
        for item in other._items:
            room[item.outcome] -= 1
            self._items += [item] * (room[item.outcome] >= 0)
        self.outcomes = {outcome: count + other.outcomes[outcome] for outcome, count in self.outcomes.items()}
        self.statuses += other.statuses
        self.others += other.others

    def count_for_project(self, project: str, into: Path | None) -> None:
        """Count a record for its project. Labels that differ only in case are one."""
        name = project if "/" in project else self._spellings.setdefault(project.casefold(), project)
        self.projects[name, into] += 1

    def report(self) -> SourceReport:
        more = self._left_out_count - len(self._left_out)
        return SourceReport(
            self.source.format,
            self.source.path,
            self.statuses.total(),
            self.outcomes,
            dict(self.statuses),
            dict(self.others),
            tuple(SourceProject(name, count, into) for (name, into), count in self.projects.items() if name),
            (*self.remarks, *[f"{more:,} more parts are left out, and not listed."] * (more > 0)),
            tuple(self._items),
            tuple(self._left_out),
        )


def _shown(text: str) -> str:
    return shorten(one_line(redact(text[:2000])), 200)
