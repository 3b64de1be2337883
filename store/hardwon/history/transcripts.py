"""Reads one transcript, line by line, from where the last reading stopped."""

import json
import os
import re
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, BinaryIO, Protocol

from hardwon.history.session_log import SessionLog
from hardwon.model.history import Entry, Transcript
from hardwon.project.harness_files import HarnessFiles

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    import backports.zstd as zstd

#: What reading a file can raise. EOFError is a compressed file that stops in mid-frame.
UNREADABLE = (OSError, EOFError, zstd.ZstdError)
#: What a line of an unexpected shape makes a reader raise.
_MISSHAPEN = (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError)
_LINE_BYTES, _DOCUMENT_BYTES = 16 << 20, 32 << 20
_COMPRESSED = (".zst", ".zstd")
_HEAD_LINES = 200
_File = BinaryIO | zstd.ZstdFile


class Source(Protocol):
    """The part of a harness that says where its transcripts are and what their lines mean."""

    name: str
    title: str
    files: HarnessFiles

    def transcripts(self, folders: Sequence[str]) -> Iterable[Transcript]: ...

    def read_line(self, line: dict[str, Any], log: SessionLog) -> bool: ...


def first_cwd(path: str) -> str:
    """The first folder that a transcript names, or "" if it has named none so far."""
    with _opened(path) as file, suppress(EOFError):
        for _ in range(_HEAD_LINES):
            if found := re.search(
                rb'"cwd":\s*("(?:[^"\\]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})+")', file.readline(_LINE_BYTES)
            ):
                return str(json.loads(found[1].decode("utf-8", "replace"), strict=False))
    return ""


class Reading:
    """One pass over a transcript. `take` gets each entry with its folder, and may refuse it by raising."""

    def __init__(
        self, source: Source, transcript: Transcript, time: float, take: Callable[[Entry, str], None]
    ) -> None:
        self._source, self._transcript, self._take = source, transcript, take
        self._log = SessionLog(source.name, transcript.path, transcript.cwd, time)
        self.skipped = 0
        #: Where the next pass starts: the offset of the last prompt's line, and a checksum of what precedes it.
        self.bookmark = ""

    def lines(self, bookmark: str = "", tail: int = 0) -> Iterator[int]:
        """Read it, and yield the size of each line. With `tail`, no more than so many of its last bytes."""
        path = self._transcript.path
        try:
            if self._transcript.lines:
                for line in self._transcript.lines():
                    self._read(line)
                    yield 0
            elif path.endswith(".json"):
                if os.path.getsize(path) > _DOCUMENT_BYTES:
                    raise OSError(f"it is one JSON document of over {_DOCUMENT_BYTES >> 20} MB")
                with _opened(path) as file:
                    self._read(file.read())
            else:
                with _opened(path) as file:
                    yield from self._read_file(file, bookmark, tail, resumable=not path.endswith(_COMPRESSED))
        except EOFError:
            self.skipped += 1
        self._read(None)

    def _read_file(self, file: _File, bookmark: str, tail: int, *, resumable: bool) -> Iterator[int]:
        position = turn = _start(file, bookmark, tail) if resumable else 0
        if position:
            self._read(file.readline(_LINE_BYTES), header=True)
            file.seek(position)
        while line := file.readline(_LINE_BYTES):
            size = len(line)
            if size < _LINE_BYTES:
                turn = position if self._read(line) else turn
            else:
                self.skipped += 1
                while line and not line.endswith(b"\n"):
                    size += len(line := file.readline(_LINE_BYTES))
            position += size
            yield size * resumable
        self.bookmark = _bookmark(file, turn) if resumable else ""

    def _read(self, line: bytes | dict[str, Any] | None, *, header: bool = False) -> bool:
        """Whether the line was a prompt. None is the end of the transcript."""
        log, prompted = self._log, False
        try:
            if line is None:
                log.end_turn()
            elif isinstance(line, dict):
                self.skipped += not self._source.read_line(line, log)
            elif not line.isspace():
                parsed = json.loads(line.decode("utf-8", "replace").removeprefix("\ufeff"))
                self.skipped += not self._source.read_line(parsed, log)
            if header:  # It is read again only for what it says of the session.
                log.end_turn()
            for entry, cwd in () if header else log.entries:
                prompted |= entry.kind == "prompt"
                self._take(entry, cwd)
        except _MISSHAPEN:
            self.skipped += 1
        log.entries.clear()
        return prompted


def _opened(path: str) -> _File:
    return zstd.ZstdFile(path) if path.endswith(_COMPRESSED) else open(path, "rb", buffering=1 << 16)


def _start(file: _File, bookmark: str, tail: int) -> int:
    """The bookmark's offset, unless the file was rewritten since."""
    offset = int(bookmark.partition(":")[0] or 0)
    offset = offset if offset and _bookmark(file, offset) == bookmark else 0
    if tail and offset < (earliest := file.seek(0, os.SEEK_END) - tail):
        file.seek(earliest)
        offset = earliest + len(file.readline())
    file.seek(0)
    return offset


def _bookmark(file: _File, offset: int) -> str:
    start = file.seek(max(offset - 1024, 0))
    return f"{offset}:{zlib.crc32(file.read(offset - start)):x}"
