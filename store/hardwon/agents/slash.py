"""The `/memory` commands that a person types in dsh."""

from collections.abc import Callable

from hardwon.agents.tools import continuity
from hardwon.errors import HardwonError
from hardwon.memory import Memory
from hardwon.model.continuity import listed
from hardwon.model.record import PERSON
from hardwon.text.phrases import counted
from hardwon.text.safe import printable


def run(memory: Memory, line: str) -> str:
    """Run `NAME rest of the line`. An empty line shows the status."""
    name, rest = [*line.split(maxsplit=1), "", ""][:2]
    if command := COMMANDS.get(name or "status"):
        return printable(command(memory.acting_as(PERSON), rest.strip()))
    usage = "\n".join(
        f"/memory {key}: {(each.__doc__ or '').splitlines()[0]}" for key, each in COMMANDS.items()
    )
    if name == "help":
        return usage
    raise HardwonError(f"There is no /memory {name[:40]}. Choose from:\n{usage}")


def _status(memory: Memory, _: str) -> str:
    """Count the project's records."""
    counts = listed(memory.continuity.tally()[1])
    return f"{memory.project.name}: {counts or 'no records yet'}. Run `hardwon` there to review them."


def _recall(memory: Memory, prompt: str) -> str:
    """Show what a prompt would recall."""
    if not prompt:
        raise HardwonError("Give a prompt: /memory recall why do totals differ")
    return memory.rehearse(prompt).text or "Nothing would be recalled."


def _forget(memory: Memory, ids: str) -> str:
    """Forget records by id."""
    if not (wanted := dict.fromkeys(ids.replace(",", " ").split())):
        raise HardwonError("Give one or more ids: /memory forget ID. /memory recall shows them.")
    with memory.batch("forgotten"):
        for record_id in wanted:
            memory.forget(record_id)
    return f"Forgot {counted(len(wanted), 'record')}. `hardwon undo` reverses that."


COMMANDS: dict[str, Callable[[Memory, str], str]] = {
    "status": _status,
    "recall": _recall,
    "forget": _forget,
    **continuity.COMMANDS,
}
