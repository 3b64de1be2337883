"""Plays a made-up session through the handler that real ones go through, as the demo does."""

from hardwon.agents import handler
from hardwon.agents.events import Answer, Event, Notice
from hardwon.memory import Memory


def enact(memory: Memory, session: str, *events: Event) -> Answer:
    """`session` is `harness/id`. What the hook would leave for later is done before this returns."""
    harness, _, name = session.partition("/")
    chores: list[handler.Chore] = []
    notice = Notice(harness, name, "", str(memory.project.worktree), events)
    answer = handler.handle(memory.workspace, notice, chores.append)
    for chore in chores:
        chore(memory.workspace)
    return answer
