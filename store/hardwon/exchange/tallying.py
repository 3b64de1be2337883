"""Counts what became of one source's items, in bounded memory."""

from collections import Counter
from pathlib import Path

from hardwon.exchange.formats.items import Source
from hardwon.model.exchange import OUTCOMES, ImportedItem, SourceProject, SourceReport
from hardwon.text.redaction import redact
from hardwon.text.safe import one_line, shorten

_ITEMS_AN_OUTCOME = 1000


class Tally:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.outcomes = dict.fromkeys(OUTCOMES, 0)
        self.statuses, self.others = Counter[str](), Counter[str]()
        self.projects = Counter[tuple[str, Path | None]]()
        self.remarks: list[str] = []
        self._items: list[ImportedItem] = []

    def count(
        self,
        outcome: str,
        name: str,
        title: str = "",
        reason: str = "",
        record_id: str = "",
        project: str = "",
    ) -> None:
        self.outcomes[outcome] += 1
        if self.outcomes[outcome] <= _ITEMS_AN_OUTCOME:
            self._items.append(
                ImportedItem(outcome, _shown(name), _shown(title), redact(reason), record_id, project)
            )

    def report(self) -> SourceReport:
        return SourceReport(
            self.source.format,
            self.source.path,
            self.statuses.total(),
            self.outcomes,
            dict(self.statuses),
            dict(self.others),
            tuple(SourceProject(name, count, into) for (name, into), count in self.projects.items() if name),
            tuple(self.remarks),
            tuple(self._items),
        )


def _shown(text: str) -> str:
    return shorten(one_line(redact(text[:2000])), 200)
