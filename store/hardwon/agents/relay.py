"""Hands a command hook's events to the `hardwon-mcp` that the same harness runs, which has the model loaded.

The server listens on a Unix socket that is named for the harness's process, in a folder that only the user can
open. It greets with a stamp; the hook sends one notice as a line of JSON, and gets one line back. Where there is
no socket, no greeting or another stamp, the hook does the work itself.
"""

from __future__ import annotations

import json
import os
import zlib
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hardwon.agents.events import Answer, Event, Notice
from hardwon.agents.watchdog import MOST_SECONDS
from hardwon.project.home import default_home, make_private, run_folder

if TYPE_CHECKING:
    import _socket

_GREETING_SECONDS = 0.5
#: A further hook is not greeted until one of these has its answer.
_MOST_AT_ONCE = 32
_SHELLS = (b"sh", b"bash", b"dash", b"zsh", b"ksh", b"fish")


def folder() -> Path:
    return run_folder(default_home())


def harness_process() -> str:
    """A name for the process that started this one, looking past a shell that only runs our command."""
    if named := os.environ.get("HARDWON_HARNESS_PID"):  # For a command that is more than ours alone.
        return f"{_machine()}-{int(named)}"
    parent = os.getppid()
    with suppress(OSError):  # Without /proc, the usual shells replace themselves with the command.
        with open(f"/proc/{parent}/cmdline", "rb") as file:
            program, *arguments = file.read().split(b"\0")
        if os.path.basename(program) in _SHELLS and {b"-c", b"-lc"} & set(arguments[:2]):
            with open(f"/proc/{parent}/stat", "rb") as file:
                parent = int(file.read().rpartition(b")")[2].split()[1])
    return f"{_machine()}-{parent}"


def ask(notice: Notice) -> Answer | None:
    """The server's answer; None if no server gave one."""
    if not os.path.exists(path := folder() / harness_process()):
        return None
    import _socket  # `socket` would add a tenth to the hook's time.

    try:
        with closing(_socket.socket(_socket.AF_UNIX)) as server:
            server.settimeout(_GREETING_SECONDS)
            server.connect(str(path))
            if _receive(server) != _stamp():
                return None
            server.settimeout(MOST_SECONDS)
            _send(server, notice)
            return Answer(*_receive(server))
    except (OSError, ValueError):  # It is not there, is stuck, or has just ended.
        return None


class Listener:
    """The server's end. `answer` is called from several threads."""

    def __init__(self, answer: Callable[[Notice], Answer]) -> None:
        self._answer, self._stamp = answer, _stamp()
        self._path = folder() / harness_process()
        self._listening = False

    def start(self) -> None:
        """Listen, unless another server of this harness does, or the system or the home's path allows no socket."""
        import socket
        import threading
        from concurrent.futures import ThreadPoolExecutor

        if self._listening or not hasattr(socket, "AF_UNIX"):
            return
        listener = socket.socket(socket.AF_UNIX)
        try:
            make_private(self._path.parent)
            self._path.parent.chmod(0o700)
            self._remove_dead_sockets()
            listener.bind(str(self._path))
            self._path.chmod(0o600)
            listener.listen()
        except OSError:
            listener.close()
            return
        self._listening = True

        def accept() -> None:
            # Its threads are used again: each has its own connections to the stores, which are slow to open.
            workers = ThreadPoolExecutor(_MOST_AT_ONCE)
            while True:
                workers.submit(self._serve, listener.accept()[0])

        threading.Thread(target=accept, daemon=True).start()

    def close(self) -> None:
        if self._listening:
            self._path.unlink(missing_ok=True)

    def _serve(self, hook: _socket.socket) -> None:
        with closing(hook), suppress(OSError, ValueError):  # The hook has gone, and does the work itself.
            hook.settimeout(MOST_SECONDS)
            _send(hook, self._stamp)
            notice = Notice(*_receive(hook))
            events = [Event(*fields) for fields in notice.events]
            events = [event._replace(files=tuple(event.files)) for event in events]
            _send(hook, self._answer(notice._replace(events=tuple(events))))

    def _remove_dead_sockets(self) -> None:
        """Those of this machine's servers that were killed."""
        import _socket

        for path in self._path.parent.glob(f"{_machine()}-*"):
            with closing(_socket.socket(_socket.AF_UNIX)) as probe:
                probe.settimeout(_GREETING_SECONDS)
                try:
                    probe.connect(str(path))
                except ConnectionRefusedError:
                    path.unlink(missing_ok=True)
                except OSError:
                    continue  # It is busy, or another server has just removed it.


def _machine() -> str:
    """Containers may share a home, and then the same process numbers and paths mean other things in each."""
    marks = [os.uname().nodename if hasattr(os, "uname") else ""]
    with suppress(OSError):
        marks += [os.readlink(f"/proc/self/ns/{kind}") for kind in ("pid", "mnt")]
    return f"{zlib.crc32(ascii(marks).encode()):08x}"


def _stamp() -> str:
    """Equal in two processes that would answer alike. After an upgrade, a server still runs the old code."""
    return f"{__file__} {os.stat(__file__).st_mtime_ns} {os.environ.get('HARDWON_SEMANTIC', '')}"


def _send(peer: _socket.socket, message: object) -> None:
    peer.sendall(json.dumps(message).encode() + b"\n")


def _receive(peer: _socket.socket) -> Any:
    data = bytearray()
    while not data.endswith(b"\n") and (chunk := peer.recv(1 << 16)):
        data += chunk
    return json.loads(data)
