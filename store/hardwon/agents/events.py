"""What happens in an agent's session, in terms that belong to no harness."""

from typing import Literal, NamedTuple

Kind = Literal[
    "start",  # a session or subagent begins, resumes, or goes on after compaction
    "prompt",  # text: the user's words, without what the harness or a hook added
    "delegation",  # text: what the agent asks of a subagent that has not started yet; key: its type
    "task",  # text: what this subagent was asked, if the harness says; key: its type
    "call",  # the agent is about to call one of our tools; key: its name; text: the call's id, if any
    "read",  # files: were read, or are named in a command
    "edit",  # files: are about to be edited or written
    "edited",  # files: were edited or written
    "command",  # text: a shell command, before or with its result
    "output",  # text: what a finished command printed, not redacted; key: the command
    "compaction",  # earlier context is gone; key: which of the harness's signals says so
    "summary",  # text: the summary that replaced it; key: the compaction's id, if it has one
]


class Event(NamedTuple):
    kind: Kind
    text: str = ""
    files: tuple[str, ...] = ()
    key: str = ""
    #: For an output: the command's exit code was not zero or, where the harness gives none, it looks so.
    failed: bool = False


class Notice(NamedTuple):
    """One message from a harness: who sent it, from which folder, and the events it amounts to."""

    harness: str
    session: str
    subagent: str
    cwd: str
    events: tuple[Event, ...]
    #: The prompt is known to come from a program and not from a person. False means that it is not known.
    scripted: bool = False
    #: The harness reports every compaction, so what a session was shown need not expire.
    reports_compaction: bool = True

    @property
    def key(self) -> str:
        """The session's name in the audit trail; "" if the harness gave none, and then nothing is kept."""
        return "/".join(filter(None, (self.harness, self.session, self.subagent))) if self.session else ""
