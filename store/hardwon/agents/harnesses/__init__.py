"""One module for each harness: its files, its tools, its events and how it is connected.

The hook imports a harness's module for every event, so the module imports what only installing needs inside
the methods that install. To add a harness, write its module and list its name here.
"""

from importlib import import_module

from hardwon.agents.harnesses.base import Harness
from hardwon.agents.payload import Payload
from hardwon.model.harness_files import HarnessFiles

#: In the order in which they are asked whether they sent a payload. Claude Code's format is the default.
NAMES = ("gemini", "codex", "dsh", "claude-code")


def named(name: str) -> Harness:
    """A name that is not listed stands for a harness of the user's own, which speaks the common protocol."""
    if name not in NAMES:
        return Harness(name)
    harness: Harness = import_module(f"{__name__}.{name.replace('-', '_')}").HARNESS
    return harness


def every() -> list[Harness]:
    return [named(name) for name in sorted(NAMES)]


def sender(payload: Payload) -> Harness:
    """The harness behind a hook that was set up by hand, without a name."""
    return next(harness for harness in map(named, NAMES) if harness.sent(payload))


def declared_files() -> dict[str, HarnessFiles]:
    return {harness.name: harness.files for harness in every()}
