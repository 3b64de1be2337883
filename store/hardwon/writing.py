"""The one way to get a `Writer`, so that every write is followed by the same work."""

from collections.abc import Sequence

from hardwon.db.workspace import Workspace
from hardwon.records.writer import Writer


def writer_for(workspace: Workspace) -> Writer:
    """A writer for the workspace's actor. Lower layers derive theirs from one, with `Writer.on`."""
    return Writer(workspace, _after_commit)


def _after_commit(writer: Writer, ids: Sequence[str], in_series: bool) -> None:
    """Update shared files, and embed what was written. The workspace itself schedules backups."""
    # Imported here because most hook events write nothing.
    from hardwon.recall.embeddings import upkeep as embeddings
    from hardwon.sharing import sync

    workspace, actor = writer.workspace, writer.actor
    if actor.kind != "sync":
        sync.publish(writer, ids)
    # A hook cannot wait for the model, nor a series for all its records. The background process embeds those.
    if actor.kind in ("person", "agent") and not in_series and not workspace.hurried:
        workspace.follow_up(lambda: embeddings.embed_written(workspace, ids))
