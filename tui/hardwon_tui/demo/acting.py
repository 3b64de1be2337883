"""Acts out one step of a session in `sessions.toml`."""

from collections.abc import Mapping

from hardwon import Memory
from hardwon.agents.enacting import enact
from hardwon.agents.events import Event
from hardwon.model.history import Entry

Step = Mapping[str, str]


def live(memory: Memory, session: str, step: Step) -> None:
    """As a harness reports it. A command that a guard denies does not run."""
    match step:
        case {"prompt": prompt}:
            enact(memory, session, Event("prompt", prompt))
        case {"run": command}:
            if enact(memory, session, Event("command", command)).denial:
                return
            enact(
                memory, session, Event("output", step.get("error", ""), key=command, failed="error" in step)
            )
        case {"edit": path}:
            enact(memory, session, Event("edited", files=(path,)))
        case {"read": path}:
            enact(memory, session, Event("read", files=(path,)))
            return
        case {"said": message}:
            enact(memory, session, Event("closing", message))
    learned(memory, session, step)


def learned(memory: Memory, session: str, step: Step) -> None:
    """As `hardwon learn` finds it in a transcript."""
    match step:
        case {"prompt": prompt}:
            entry = Entry("prompt", prompt)
        case {"run": command}:
            entry = Entry("command", command, failed="error" in step, output=step.get("error", ""))
        case {"edit": path}:
            entry = Entry("edit", files=(path,))
        case {"refused": command}:
            entry = Entry("rejection", step["why"], call=command)
        case _:
            entry = Entry("closing", step["said"])
    memory.past.add([entry._replace(session=session)])
