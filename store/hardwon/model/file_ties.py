"""What ties a record to the Markdown files that it was imported from. It is kept in the record's `extra`."""

import zlib
from collections.abc import Mapping
from typing import NamedTuple

from hardwon.model.record import Record
from hardwon.text.sameness import canonical

KEY = "imported"
#: Where a stored record says that it has ties, but was not made from a file.
SOURCE_PATH, OTHER = f"$.extra.{KEY}.source", "other"


class FileTies(NamedTuple):
    #: The `checksum` of the text in each file that holds it. A path is from the top of the project, or absolute.
    files: Mapping[str, int]
    #: The files in which a harness does not load it at a session's start.
    deferred: tuple[str, ...] = ()
    #: The record was made from a file, and is retired once none holds it.
    made: bool = False

    @classmethod
    def of(cls, record: Record) -> "FileTies | None":
        """None if it has none. An export may bring anything under the key."""
        match record.extra.get(KEY):
            case {"files": dict(files), "deferred": list(deferred), "source": str(source)}:
                return cls(
                    {name: files[name] for name in files if "\0" not in name},
                    tuple(map(str, deferred)),
                    source != OTHER,
                )
        return None

    def on(self, record: Record) -> Record:
        ties = {
            "files": dict(self.files),
            "deferred": list(self.deferred),
            "source": "file" if self.made else OTHER,
        }
        return record._replace(extra={**record.extra, KEY: ties})

    def with_file(self, name: str, text: str, *, deferred: bool) -> "FileTies":
        names = {*self.deferred, name} if deferred else set(self.deferred) - {name}
        return FileTies({**self.files, name: checksum(text)}, tuple(sorted(names)), self.made)

    def without(self, *names: str) -> "FileTies":
        files = {name: value for name, value in self.files.items() if name not in names}
        return FileTies(files, tuple(name for name in self.deferred if name not in names), self.made)


def checksum(text: str) -> int:
    return zlib.crc32(canonical(text).encode("utf-8", "replace"))
