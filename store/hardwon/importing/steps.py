"""Runs an import's writes in short commits, so that other writers get their turn. They are one undo."""

import os
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from itertools import chain, islice

from hardwon.records import undoing
from hardwon.records.writer import Writer

#: Runs under the lock. Whatever needs no lock, such as reading and redacting, is done in making it.
Write = Callable[[], None]

VERB = "imported"
_WRITES_A_STEP = 1000
#: A step takes no further write after this long. Indexing what it wrote takes about twice as long again.
_STEP_SECONDS = 0.15
#: Long enough for a waiting writer to look at the lock again.
_PAUSE_SECONDS = 0.003


def commit(writer: Writer, writes: Iterator[Write], after_step: Callable[[], None]) -> None:
    """If it is cut short, the steps so far stay, as one undo."""
    series, ready = os.urandom(8).hex(), deque(islice(writes, _WRITES_A_STEP))
    while ready:
        with writer.action(VERB, batch=True, series=series):
            end = time.monotonic() + _STEP_SECONDS
            while ready and time.monotonic() < end:
                ready.popleft()()
        after_step()
        ready += islice(writes, _WRITES_A_STEP - len(ready))
        time.sleep(_PAUSE_SECONDS)
    with writer.action(VERB):
        undoing.join_series(writer)


def rehearse(writer: Writer, writes: Iterator[Write], after_step: Callable[[], None]) -> None:
    """Make the writes and roll them back: on copies of the stores, if they are more than a step's."""
    stores, first = writer.workspace.stores, list(islice(writes, _WRITES_A_STEP))
    with ExitStack() as stack:
        for store in stores if len(first) == _WRITES_A_STEP and not writer.busy else ():
            stack.enter_context(store.database.private_copy())
        stack.enter_context(writer.rehearsal())
        writes = chain(first, writes)
        while step := list(islice(writes, _WRITES_A_STEP)):
            for write in step:
                write()
            for store in stores:
                store.skip_indexing()
            after_step()
