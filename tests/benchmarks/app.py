"""The app on stores of several sizes: first paint, keystrokes and memory.

It runs the real `hardwon` in a pseudo-terminal of 120x36, and times from sending a key until the expected text
has been written to the terminal. For Linux and macOS.
"""

import fcntl
import os
import pty
import random
import re
import select
import struct
import subprocess
import termios
import time

from tests.benchmarks import stores
from tests.benchmarks.recall_speed import give_vectors
from tests.benchmarks.timing import once, row, sizes
from tests.support.commands import program

_ESCAPES = re.compile(rb"\x1b\[[0-9;?<>=$]*[A-Za-z]")


class Terminal:
    def __init__(self, cwd):
        self._ours, theirs = pty.openpty()
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 36, 120, 0, 0))
        environment = {**os.environ, "TERM": "xterm-256color", "COLUMNS": "120", "LINES": "36"}
        self.process = subprocess.Popen(
            [program("hardwon")], cwd=cwd, stdin=theirs, stdout=theirs, stderr=theirs, env=environment
        )
        os.close(theirs)

    def until(self, text, keys=""):
        """Send keys, and return the milliseconds until `text` was drawn."""
        began, seen = time.perf_counter(), b""
        os.write(self._ours, keys.encode())
        while text.encode() not in _ESCAPES.sub(b"", seen):
            assert time.perf_counter() < began + 30, f"{text!r} never appeared"
            if select.select([self._ours], [], [], 1)[0]:
                seen += os.read(self._ours, 1 << 16)
        return (time.perf_counter() - began) * 1000

    def rest(self, keys="", seconds=0.3):
        """Send keys, and wait until nothing has been drawn for a while."""
        os.write(self._ours, keys.encode())
        while select.select([self._ours], [], [], seconds)[0]:
            os.read(self._ours, 1 << 16)

    def megabytes(self):
        # Not `ru_maxrss`, which on Linux starts from the size of the parent.
        return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(self.process.pid)])) / 1024

    def quit(self):
        os.write(self._ours, b"\x11")
        try:
            while os.read(self._ours, 1 << 16):
                pass
        except OSError:  # How Linux says that the other end has closed.
            pass
        os.close(self._ours)
        self.process.wait()


def last_letters(memory, count):
    """Searches whose last letter brings another record to the top, with that record's id."""
    for record in memory.get_many(random.Random(3).choices(memory.browse(), k=count * 20)):
        words = record.title.split()
        text = f"{words[0]} {words[-1]}"
        for end in range(len(words[0]) + 2, len(text) + 1):
            before, after = (memory.search(text[:at], 60, log=False) for at in (end - 1, end))
            if before and after and before[0].id != after[0].id:
                yield text[:end], after[0].id
                break


def measure(memory, size, label):
    ids, root = memory.browse(), memory.project.root
    paints = []
    for _ in range(5):
        began, app = time.perf_counter(), Terminal(root)
        app.until(f"1 of {size:,}")
        paints.append((time.perf_counter() - began) * 1000)
        app.quit()
    row(f"{label}: start to the first rows", size, paints)

    app = Terminal(root)
    app.until(ids[0])
    app.rest(seconds=2)
    moves = []
    for record_id in ids[1:21]:
        moves.append(app.until(f"{record_id} · ", "j"))
        app.rest(seconds=0.1)
    row(f"{label}: next row, to its detail", size, moves)
    row(f"{label}: last row, to its detail", size, app.until(f"{ids[-1]} · ", "G"))
    keystrokes = []
    for (text, best), _ in zip(last_letters(memory, 20), range(20), strict=False):
        app.rest(f"/{text[:-1]}")
        keystrokes.append(app.until(f"{best} · ", text[-1]))
        app.rest("\x1b")
    row(f"{label}: keystroke, to its results", size, keystrokes)
    row(f"{label}: open the form", size, app.until("Hypotheses", "e"))
    held = app.megabytes()
    row(f"{label}: quit", size, once(app.quit), f"{held:.0f} MB resident before")


def main():
    for size in sizes():
        with stores.opened(size) as memory:
            os.environ["HARDWON_SEMANTIC"] = "0"
            measure(memory, size, "app")
            del os.environ["HARDWON_SEMANTIC"]
            if memory.model.status().in_use:
                give_vectors(memory, size)
                measure(memory, size, "app, model")


if __name__ == "__main__":
    main()
