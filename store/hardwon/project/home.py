"""The folder that holds every store and setting, for its owner's eyes only."""

import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from hardwon.errors import HardwonError, StoreBusy

_DATA_FOLDERS = {
    "win32": ("LOCALAPPDATA", "~/AppData/Local"),
    "darwin": ("XDG_DATA_HOME", "~/Library/Application Support"),
}
#: Windows' ERROR_ACCESS_DENIED and ERROR_SHARING_VIOLATION, and the seconds for which they are waited out.
_OPEN_FILE_ERRORS, _OPEN_FILE_WAIT = (5, 32), 2.0


def default_home() -> Path:
    if chosen := os.environ.get("HARDWON_HOME"):
        return Path(chosen).expanduser().absolute()
    # What platformdirs would say. Importing it would add a fifth to every run of the hook.
    variable, default = _DATA_FOLDERS.get(sys.platform, ("XDG_DATA_HOME", "~/.local/share"))
    named = os.environ.get(variable, "")
    return Path(named if os.path.isabs(named) else default).expanduser() / "hardwon"


def run_folder(home: Path) -> Path:
    """For what the processes of running sessions tell each other. A file `task-*` holds a subagent's task."""
    return home / "run"


def make_private(folder: Path) -> None:
    """Create a folder, and any missing parents, closed to other users."""
    if not folder.is_dir():
        make_private(folder.parent)
        folder.mkdir(mode=0o700, exist_ok=True)


def write_whole(path: Path, text: str | Iterable[str], *, mode: int = 0o600, sync: bool = True) -> None:
    """Replace a file, so that a reader sees the old text or the new and never a part."""
    make_private(path.parent)
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}")
    try:
        with open(draft, "w", encoding="utf-8", newline="", opener=partial(os.open, mode=mode)) as file:
            file.writelines([text] if isinstance(text, str) else text)
            if sync:
                file.flush()
                os.fsync(file.fileno())
        move(draft, path)
    finally:
        delete(draft)


def move(path: Path, target: Path) -> None:
    """Rename a file or a folder, in place of any file at `target`."""
    _once_closed(partial(os.replace, path, target))


def delete(path: Path) -> bool:
    """Delete a file if it is there. Of several processes that try, only one is told that it did."""
    try:
        _once_closed(partial(os.unlink, path))
    except FileNotFoundError:
        return False
    return True


def require_closed(path: Path) -> None:
    """Raise OSError if this file could not be replaced or deleted now, as on Windows while it is open."""
    with suppress(FileNotFoundError):
        move(path, path)


def _once_closed(change: Callable[[], None]) -> None:
    """Windows refuses to rename or delete a file that anyone has open, as a reader or a virus scanner briefly does."""
    deadline = time.monotonic() + _OPEN_FILE_WAIT
    while True:
        try:
            return change()
        except PermissionError as error:
            if not _may_be_open(error) or time.monotonic() > deadline:
                raise
            time.sleep(0.01)


def _may_be_open(error: OSError) -> bool:
    return getattr(error, "winerror", None) in _OPEN_FILE_ERRORS


@contextmanager
def refusing_os_errors(doing: str) -> Iterator[None]:
    """Turn a failure of the file system into a refusal that reads "Cannot <doing>: <cause>"."""
    try:
        yield
    except OSError as error:
        where = f" ({error.filename})" if error.filename else ""
        advice = " If an agent or the app has it open, close that and try again." * _may_be_open(error)
        raise HardwonError(f"Cannot {doing}: {error.strerror or error}{where}.{advice}") from error


@contextmanager
def locked(home: Path, wait: float = 10.0) -> Iterator[None]:
    """Hold the lock that guards the home's plain files. The databases have locks of their own."""
    from filelock import FileLock, Timeout

    make_private(home)
    try:
        with FileLock(home / "lock", timeout=wait, mode=0o600):
            yield
    except Timeout:
        raise StoreBusy(f"Another process is holding {home / 'lock'}. Try again.") from None
