"""Ends the command hook when it is stuck, and lets it finish when the machine is merely slow.

The clock alone cannot tell the two apart. A slow process goes on using the processor, and one that waits
for input, a lock, a pipe or a dead network drive does not, so what is counted is the time spent waiting.
"""

import _thread
import os
import time

#: With the start of Python and the noting of the fault, this stays under a second.
_IDLE_SECONDS = 0.7
#: However busy it is. Claude Code gives a session's start ten seconds.
_MOST_SECONDS = 8.0
_TICK = 0.05
#: Polling for a lock takes less of the processor than this; work on a crowded machine gets more.
_BUSY_SHARE = 0.04
_NOTING_SECONDS = 0.15


class Watchdog:
    """Watches from the moment it is made until the process ends."""

    def __init__(self) -> None:
        #: What the process is at, for the fault's message.
        self.doing = "reading the harness's event"
        self.patience = _IDLE_SECONDS
        _thread.start_new_thread(self._watch, ())

    def _watch(self) -> None:
        began = before = time.monotonic()
        idle, worked = 0.0, _work_seconds()
        while idle < self.patience and before - began < _MOST_SECONDS:
            time.sleep(_TICK)
            now, work = time.monotonic(), _work_seconds()
            if work - worked < _BUSY_SHARE * _TICK:
                idle += min(now - before, 1.5 * _TICK)  # If this thread woke late, nothing could run.
            before, worked = now, work
        why = "waiting for input, a lock or a disk" if idle >= self.patience else "still at work"
        try:
            _note(TimeoutError(f"gave up {self.doing} after {before - began:.1f} s, {why}"))
        finally:
            os._exit(0)


def _work_seconds() -> float:
    """The processor time of every thread but the watching one."""
    return time.process_time() - time.thread_time()


def _note(error: Exception) -> None:
    """The fault log may lie on the very disk that does not answer."""
    import threading

    from hardwon.project import faults

    noting = threading.Thread(target=faults.note, args=("hook", error))
    noting.start()
    noting.join(_NOTING_SECONDS)
