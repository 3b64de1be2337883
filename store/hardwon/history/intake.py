"""The one way into the history: an entry is cut to length and redacted, and the oldest make room."""

import os
import zlib
from collections.abc import Iterable

from hardwon.db.workspace import Workspace
from hardwon.model.history import Entry
from hardwon.recall.error_lines import error_lines
from hardwon.text.redaction import redact
from hardwon.text.safe import well_formed


def add(workspace: Workspace, entries: Iterable[Entry]) -> None:
    """Store what has just happened. An entry without a time gets the present."""
    kept = [(_cleaned(workspace, entry), zlib.crc32(well_formed(entry.text).encode())) for entry in entries]
    with workspace.past.database.transaction():
        workspace.past.insert(kept, live=True)


def _cleaned(workspace: Workspace, entry: Entry) -> Entry:
    errors = entry.errors or error_lines(entry.output, failed=entry.failed)
    files = (os.path.relpath(workspace.worktree / path, workspace.worktree) for path in entry.files)
    return entry._replace(
        text=redact(well_formed(entry.text)),
        call=redact(well_formed(entry.call)),
        errors=tuple(redact(well_formed(line)) for line in errors),
        files=tuple(files),
        time=entry.time or workspace.clock(),
    )
