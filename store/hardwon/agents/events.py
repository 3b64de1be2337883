"""What happens in an agent's session, in terms that belong to no harness."""

from typing import Literal, NamedTuple

Kind = Literal[
    "start",  # a session or subagent begins, resumes, or goes on after compaction
    "prompt",  # text: the human's own words
    "delegation",  # text: what the agent asks of a subagent that has not started yet; key: its type
    "task",  # text: what this subagent was asked, if the harness says; key: its type
    "files",  # files: read or edited
    "command",  # text: a shell command, before or with its result
    "failure",  # text: what a failed command printed
    "compaction",  # earlier context is gone; key: which of the harness's signals says so
    "summary",  # text: the summary that replaced it; key: the compaction's id, if it has one
]


class Event(NamedTuple):
    kind: Kind
    text: str = ""
    files: tuple[str, ...] = ()
    key: str = ""


class Notice(NamedTuple):
    """One message from a harness: who sent it, from which folder, and the events it amounts to."""

    harness: str
    session: str
    subagent: str
    cwd: str
    events: tuple[Event, ...]

    @property
    def key(self) -> str:
        """The session's name in the audit trail; "" if the harness gave none, and then nothing is kept."""
        return "/".join(filter(None, (self.harness, self.session, self.subagent))) if self.session else ""
