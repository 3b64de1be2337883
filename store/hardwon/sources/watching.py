"""Noticing changes to a worktree's files as they happen."""

import os
import threading
from collections.abc import Iterator
from pathlib import Path

from hardwon.errors import HardwonError
from hardwon.sources import walk

# Past this many, as on a switch of branch, looking at everything is as quick and needs no long command.
_MOST_PATHS = 100


def changes(worktree: Path, stop: threading.Event) -> Iterator[list[str]]:
    """Batches of worktree-relative paths to look at again, until `stop` is set. `[""]` means everything.

    The first batch is everything, and comes once the watch is in place, so that no change falls between.
    An empty batch comes twice a second while nothing happens.
    """
    import watchfiles

    def relative(path: str) -> str:
        return Path(os.path.relpath(path, worktree)).as_posix()

    def matters(_: watchfiles.Change, path: str) -> bool:
        return not walk.exclusion(relative(path).replace(".gitignore", "gitignore"))

    batches = watchfiles.watch(
        worktree,
        watch_filter=matters,
        stop_event=stop,
        debounce=500,
        rust_timeout=500,
        yield_on_timeout=True,
        ignore_permission_denied=True,
    )
    try:
        for number, batch in enumerate(batches):
            paths = sorted({relative(path) for _, path in batch})
            sweeping = len(paths) > _MOST_PATHS or any(path.endswith(".gitignore") for path in paths)
            yield [""] if number == 0 or sweeping else paths
    except (OSError, RuntimeError) as error:
        raise HardwonError(f"Cannot watch {worktree}: {error}.") from error
