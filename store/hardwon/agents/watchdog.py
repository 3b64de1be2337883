"""Ends the command hook when it is stuck, and lets it finish when the machine is merely slow.

The clock alone cannot tell the two apart. A slow process goes on using the processor, and one that waits
for input, a lock, a pipe or a dead network drive does not, so what is counted is the time spent waiting.
On a crowded machine, whatever it waits for is slow too, so every limit grows with the load.
"""

import _thread
import os
import time

#: With the start of Python and the noting of the fault, this stays under a second.
_IDLE_SECONDS = 0.7
_BUSY_SECONDS = 8.0
#: Whatever the load. The harness gives up at 30 seconds.
MOST_SECONDS = 25.0
_MOST_CROWDING = 10.0
_TICK = 0.05
#: Polling for a lock takes less of the processor than this; work on a crowded machine gets more.
_BUSY_SHARE = 0.04
_NOTING_SECONDS = 0.15


def crowding() -> float:
    """How many processes want each processor, and at least 1. Windows does not say."""
    try:
        with open("/proc/loadavg") as file:  # Unlike the average, this shows a build that has just begun.
            fields = file.read().split()
        wanting = max(float(fields[0]), float(fields[3].partition("/")[0]))
    except (OSError, LookupError, ValueError):
        wanting = os.getloadavg()[0] if hasattr(os, "getloadavg") else 0
    return min(max(wanting / (os.cpu_count() or 1), 1), _MOST_CROWDING)


class Watchdog:
    """Watches from the moment it is made until the process ends."""

    def __init__(self) -> None:
        #: What the process is at, for the fault's message.
        self.doing = "reading the harness's event"
        self.patience = _IDLE_SECONDS
        #: Another process is doing the work, so waiting does not count.
        self.paused = False
        _thread.start_new_thread(self._watch, ())

    def _watch(self) -> None:
        began = before = time.monotonic()
        idle, worked, stretch = 0.0, _work_seconds(), 1.0
        while idle < self.patience * stretch and before - began < min(_BUSY_SECONDS * stretch, MOST_SECONDS):
            time.sleep(_TICK)
            now, work = time.monotonic(), _work_seconds()
            if work - worked < _BUSY_SHARE * _TICK and not self.paused:
                idle += min(now - before, 1.5 * _TICK)  # If this thread woke late, nothing could run.
            before, worked = now, work
            if now - began > _IDLE_SECONDS / 2:
                stretch = max(stretch, crowding())
        why = "waiting for input, a lock or a disk" if idle >= self.patience * stretch else "still at work"
        try:
            _note(TimeoutError(f"gave up {self.doing} after {before - began:.1f} s, {why}"), stretch)
        finally:
            os._exit(0)


def _work_seconds() -> float:
    """The processor time of every thread but the watching one."""
    return time.process_time() - time.thread_time()


def _note(error: Exception, stretch: float) -> None:
    """The fault log may lie on the very disk that does not answer."""
    import threading

    from hardwon.project import faults

    noting = threading.Thread(target=faults.note, args=("hook", error))
    noting.start()
    noting.join(_NOTING_SECONDS * stretch)
