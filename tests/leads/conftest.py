from itertools import count

import pytest

from hardwon.model.history import Entry


class Past:
    """Writes the history, a minute an entry."""

    def __init__(self, memory):
        self.memory, self._times = memory, count(int(memory.now()) - 86_400, 60)

    def add(self, kind, text, session="", **more):
        self.memory.past.add([Entry(kind, text, session and f"codex/{session}", next(self._times), **more)])

    def run(self, session, command, output="", failed=None):
        self.add(
            "command", command, session, output=output, failed=bool(output) if failed is None else failed
        )

    def stumble(self, *sessions):
        for number, session in enumerate(sessions):
            self.run(session, f"gh pr diff {number} --stat", "unknown flag: --stat")
            self.run(session, "ls")
            self.run(session, f"gh pr diff {number} --name-only")


@pytest.fixture
def past(memory):
    return Past(memory)
