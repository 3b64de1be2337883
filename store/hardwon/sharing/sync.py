"""Notices what git, an editor or a write of ours did to shared records. Cheap when nothing changed."""

import time
from collections.abc import Sequence

from hardwon.db.registry import SHARES
from hardwon.db.workspace import Workspace
from hardwon.errors import HardwonError
from hardwon.project import faults
from hardwon.records.writer import Writer
from hardwon.sharing import folder

_FILES_A_COMMIT = 50


def notice(writer: Writer, *, seconds: float = 10.0, quick: bool = False) -> bool:
    """Take in what changed in the repository's files, and say if any had. Failures are noted as faults.

    What `seconds` leaves undone, the next call does. A `quick` look sees whatever git does, and misses a
    file edited in place.
    """
    try:
        if (quick and not folder.may_have_news(writer.workspace)) or writer.workspace.project.is_off:
            return False
        return catch_up(writer, seconds=seconds)
    except (HardwonError, OSError) as error:
        faults.note("reading shared records", error, writer.workspace.home)
        return False


def publish(writer: Writer, ids: Sequence[str]) -> None:
    """After a commit, update the files of the shared records among these. Failures are noted as faults."""
    workspace = writer.workspace
    try:
        if chosen := shared(workspace, ids):
            causes, behind = _reconcile(writer, chosen)
            folder.read_again_elsewhere(workspace, chosen)  # They may have the file where this one has none.
            if behind or any(causes.values()):  # A failed write is tried again.
                folder.read_again(workspace, folder.checkout_key(workspace), chosen)
    except (HardwonError, OSError) as error:
        faults.note("writing shared records", error, workspace.home)


def catch_up(writer: Writer, *, seconds: float = float("inf"), everything: bool = False) -> bool:
    """Reconcile the records whose files have changed, or `everything` that is shared. True if there were any."""
    workspace, deadline = writer.workspace, time.monotonic() + seconds
    everything |= folder.drop_removed_checkouts(workspace)
    last, stamp = folder.last_look(workspace), folder.folder_stamp(workspace)
    if last is None and stamp == folder.ABSENT and not everything:
        return False
    head, scan, stamps = folder.head(workspace), folder.last_scan(workspace), folder.file_stamps(workspace)
    known = scan["stamps"]
    if everything or (last and "path" not in last):  # The latter was last read by a version that did less.
        known = dict.fromkeys([*known, *(share["key"] for share in workspace.local.table(SHARES))], "")
        folder.read_again_elsewhere(workspace, known)
    changed = {name for name, now in stamps.items() if not now or now != known.get(name)}
    changed |= known.keys() - stamps.keys()
    changed |= {name for name in scan["erasing"] if not workspace.find(name)}
    moved = bool(last and last.get("head", head) not in ("", head))
    if moved:
        changed.update(scan["behind"])
    causes, behind = _reconcile(writer, sorted(changed), deadline) if changed else ({}, set())
    if causes or moved or not last or "path" not in last or last["stamp"] != stamp:
        folder.note_scan(
            workspace, causes, stamps, behind, left=changed - causes.keys(), stamp=stamp, at=head
        )
    return bool(changed)


def shared(workspace: Workspace, ids: Sequence[str]) -> list[str]:
    """Those of the ids, as a person typed them, that have or had a file."""
    typed = (
        record_id.strip().lower() for record_id in ids if isinstance(record_id, str) and record_id.isascii()
    )
    return [share["key"] for share in workspace.local.table(SHARES).find_each(typed)]


def _reconcile(
    writer: Writer, names: Sequence[str], deadline: float = float("inf")
) -> tuple[dict[str, str], set[str]]:
    """For each that there was time for, why its file cannot be used, or ""; and those whose files are behind."""
    from hardwon.sharing.reconciler import Reconciler  # Most calls find nothing to do.

    reconciler = Reconciler(writer)
    causes: dict[str, str] = {}
    for start in range(0, len(names), _FILES_A_COMMIT):
        causes |= reconciler.reconcile_each(names[start : start + _FILES_A_COMMIT])
        if time.monotonic() > deadline:
            break
    return causes, reconciler.behind
