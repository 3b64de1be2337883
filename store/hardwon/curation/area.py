"""`memory.curation`: what to fix, what a fix would do, and keeping it fixed."""

from hardwon.curation import resembling
from hardwon.model.review import Resemblance
from hardwon.records.writer import Writer


class Curation:
    def __init__(self, writer: Writer) -> None:
        self._writer, self._workspace = writer, writer.workspace

    def resembling(self, record_id: str, limit: int = 3) -> list[Resemblance]:
        """The live near copies of a record, most alike first."""
        return resembling.resembling(self._workspace, self._workspace.get(record_id), limit)
