"""Reading one file of a worktree, without leaving the worktree and without blocking on a pipe."""

import os
import stat
import time
from pathlib import Path

from hardwon.errors import HardwonError

MAX_FILE_BYTES = 50 * 1024 * 1024


def inside(worktree: Path, path: str) -> Path | None:
    """Where `path` really leads, or None if that is outside the worktree. It need not exist."""
    try:
        root = os.path.realpath(worktree)
        target = Path(os.path.realpath(os.path.join(root, path)))
    except (OSError, ValueError):
        return None
    return target if target.is_relative_to(root) else None


def stamp(status: os.stat_result) -> str:
    """A cheap stand-in for a file's content, or "" while it is too fresh to stand in.

    A second write within one tick of the file system's clock would leave the same stamp.
    """
    whole_seconds = status.st_mtime_ns % 1_000_000_000 == 0
    tick = 2_000_000_000 if whole_seconds else 20_000_000
    if abs(time.time_ns() - status.st_mtime_ns) < tick:
        return ""
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def unchanged(path: str | Path, known_stamp: str) -> bool:
    """Whether the file surely still has the content that it had when it was stamped."""
    try:
        return bool(known_stamp) and stamp(os.stat(path)) == known_stamp
    except OSError:
        return False


def digest(data: bytes) -> str:
    import hashlib

    return hashlib.sha256(data).hexdigest()[:20]


def read_bytes(path: Path, limit: int = MAX_FILE_BYTES) -> bytes:
    """The content of a regular file. A refusal gives the reason alone: the caller knows the name."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise HardwonError("not a regular file")
        if status.st_size > limit:
            raise HardwonError(
                f"too large: {status.st_size / 2**20:.1f} MB, and the limit is {limit >> 20} MB"
            )
        return path.read_bytes()
    except OSError as error:
        raise HardwonError(f"cannot be read: {error.strerror}") from error


def decode(data: bytes, *, errors: str = "strict") -> str:
    """UTF-8 text without its byte order mark, and with every line ending turned into a line feed."""
    if b"\0" in data[:8000]:
        raise HardwonError("binary or UTF-16, not UTF-8 text")
    try:
        text = data.decode("utf-8", errors)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise HardwonError(f"not UTF-8 text (line {line}); save it as UTF-8") from error
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def decode_code(data: bytes) -> str:
    """Source code as text. A stray Latin-1 byte in a comment should not hide the file's symbols."""
    return decode(data, errors="replace")
