"""Keeps the records' vectors up to date: after a write, on request, or in the background."""

import os
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from hardwon.db.store import Store
from hardwon.db.vectors import Embedding, Space
from hardwon.db.workspace import Workspace
from hardwon.errors import HardwonError
from hardwon.model.recall import ModelStatus
from hardwon.model.record import Record
from hardwon.model.settings import Settings
from hardwon.project import faults
from hardwon.project.settings import SettingsFiles
from hardwon.recall.embeddings import models
from hardwon.recall.embeddings.models import ModelFiles
from hardwon.recall.embeddings.query_vector import embed, is_english_script

#: Records embedded for each commit. The write lock is free while the model runs.
_BATCH = 128
#: A file beside the store, touched while a background process fills it.
_FILLING = "vectors.filling"
#: Seconds after which a silent background process is taken for dead.
_SILENCE = 60
#: Seconds after which a background process ends anyway. A later recall starts the next.
_SHIFT = 20


class Model:
    """A project's embedding model, as `Memory.model`."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def status(self) -> ModelStatus:
        name = self._workspace.settings.model
        files = models.locate(name)
        records = sum(store.words.totals()[0] for store in self._workspace.stores)
        embedded = sum(
            store.words.totals()[0] - store.vectors.count_missing()
            for store, its_model in _embeddable(self._workspace)
            if _is_current(store, its_model)
        )
        folder = files.folder if files else ""
        return ModelStatus(name, models.obstacle(name), folder, records, records - embedded)

    def download(self, *, force: bool = False) -> None:
        download(self._workspace.settings.model, force=force)

    def fill(self, progress: Callable[[int, int], None] = lambda done, total: None) -> None:
        """Embed every record that lacks a vector, if the model is here."""
        done, total = 0, self.status().without_vector
        for store, files in _embeddable(self._workspace):
            while count := _fill_some(store, files):
                done += count
                progress(done, max(done, total))

    def warm_up(self) -> None:
        """Load the model now, so that the first search does not wait for it. Does nothing without one."""
        if models.switched_on() and (files := models.locate(self._workspace.settings.model)):
            fill_in_background(self._workspace)
            with suppress(HardwonError):
                embed(files, "")


def download(model: str = Settings().model, *, force: bool = False) -> str:
    """Fetch a model unless it is here, and return its folder. Refused if it cannot be had or does not load."""
    files = models.fetch(model, force=force)
    embed(files, "")
    return files.folder


def embed_written(workspace: Workspace, ids: Sequence[str]) -> None:
    """Embed records that were just written, if the model is at hand. A failure is noted, not raised."""
    try:
        for store, files in _embeddable(workspace) if models.switched_on() else ():
            docs = store.doc_ids(ids)
            for start in range(0, len(docs), _BATCH):
                _embed(store, files, docs[start : start + _BATCH])
    except HardwonError as error:
        faults.note("embedding", error, workspace.home)


def fill_in_background(workspace: Workspace) -> None:
    """Start a process that embeds what is missing and soon ends, unless one is at it. Returns at once."""
    for store, files in _embeddable(workspace) if models.switched_on() else ():
        if not store.database.writing and _is_behind(store, files):
            with suppress(OSError):
                _start_filling(store, files.name, workspace.home)


def _embeddable(workspace: Workspace) -> Iterator[tuple[Store, ModelFiles]]:
    """The stores that hold records and whose model is here, each with that model.

    All projects share the global notes, so their model is the user's, whatever a project sets.
    """
    for store in workspace.stores:
        if store.words.totals()[0]:
            settings = workspace.settings_files if store is workspace.local else workspace.keep(_user_wide)
            if files := models.locate(settings.current().model):
                yield store, files


def _user_wide(workspace: Workspace) -> SettingsFiles:
    return SettingsFiles(workspace.home, workspace.home)


def _is_current(store: Store, files: ModelFiles) -> bool:
    space = store.vectors.space()
    return space is not None and space.model == files.stamp


def _is_behind(store: Store, files: ModelFiles) -> bool:
    return bool(store.vectors.missing(1) if _is_current(store, files) else store.words.totals()[0])


def _fill_some(store: Store, files: ModelFiles) -> int:
    """Embed one batch. Returns how many records were in it."""
    if not _is_behind(store, files):
        return 0
    _space(store, files)
    return _embed(store, files, store.vectors.missing(_BATCH))


def _space(store: Store, files: ModelFiles) -> Space:
    """The index's space, started afresh if another model made it."""
    space = store.vectors.space()
    if not space or space.model != files.stamp:
        from hardwon.recall.embeddings import calibration, encoder

        space = calibration.measure(encoder.load(files), files.stamp)
        with store.database.transaction():
            if not _is_current(store, files):
                store.vectors.start(space)
    return space


def _embed(store: Store, files: ModelFiles, docs: Sequence[int]) -> int:
    space, embeddings = _space(store, files), []
    for doc, record in store.numbered(store.vectors.missing_among(docs)).items():
        texts = [] if record.guessed else [_text(record), *record.when]
        readable = [text for text in texts if space.multilingual or is_english_script(text)]
        vector = b"".join(embed(files, text) for text in readable) if readable[:1] == texts[:1] else b""
        embeddings.append(Embedding(doc, record.digest(), vector))
    if embeddings or len(docs) > 1:  # With no vectors, it still marks a bulk change as seen.
        with store.database.transaction():
            if _is_current(store, files):
                store.vectors.put(embeddings)
    return len(embeddings)


def _text(record: Record) -> str:
    """The title on a line of its own, which the encoder gives half the weight. Cues have vectors of their own."""
    _, details, tried = record._replace(when=()).field_groups()
    return "\n".join([" ".join(record.title.split()), *filter(None, details + tried)])


def _start_filling(store: Store, model: str, home: Path) -> None:
    sign = store.folder / _FILLING
    if sign.exists() and abs(time.time() - sign.stat().st_mtime) < _SILENCE:
        return
    sign.touch(0o600)
    from hardwon.db import detached

    detached.start(__name__, store.database.path, model, home)


def _fill_for_a_while(path: Path, model: str, home: Path) -> None:
    store, sign = Store(path, ""), path.with_name(_FILLING)
    try:
        files, end = models.locate(model), time.monotonic() + _SHIFT
        while files and _fill_some(store, files):
            os.utime(sign)  # Fails once the store has been deleted.
            if time.monotonic() > end or not _is_current(store, files):
                break
        sign.unlink()
    except (HardwonError, OSError) as error:
        if sign.exists():
            faults.note("embedding", error, home)
    finally:
        store.database.close()


if __name__ == "__main__":
    if sys.platform != "win32":
        os.nice(10)
    _fill_for_a_while(Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3]))
