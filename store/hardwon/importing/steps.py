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
#: About how long a step holds the lock, with the indexing of what it wrote.
_STEP_SECONDS = 0.4


def commit(writer: Writer, writes: Iterator[Write], after_step: Callable[[], None]) -> None:
    """If it is cut short, the steps so far stay, as one undo."""
    series, ready = os.urandom(8).hex(), deque(islice(writes, _WRITES_A_STEP))
    share = 0.25  # Of a step's time, that of its writes. The larger the store, the more goes to the indexes.
    while ready:
        with writer.action(VERB, batch=True, series=series):
            began = time.monotonic()
            ready.popleft()()
            while ready and time.monotonic() - began < share * _STEP_SECONDS:
                ready.popleft()()
            writing = time.monotonic() - began
        share = (share + writing / max(time.monotonic() - began, 0.001)) / 2
        after_step()
        ready += islice(writes, _WRITES_A_STEP - len(ready))
    undoing.join_series(writer, series)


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
