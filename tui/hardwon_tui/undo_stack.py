"""Undo and redo. The store keeps the changes to records; settings are files, so their steps are kept here."""

from collections.abc import Callable, Mapping
from threading import Lock
from typing import Any, NamedTuple

from hardwon import HardwonError, Memory
from hardwon.model.audit import Action
from hardwon.text.phrases import counted


class SettingsStep(NamedTuple):
    """What one level's file said before and after. None stands for no value."""

    level: str
    before: Mapping[str, Any]
    after: Mapping[str, Any]

    @property
    def names(self) -> str:
        return ", ".join(self.after)

    def reversed(self) -> "SettingsStep":
        return SettingsStep(self.level, self.after, self.before)

    def take(self, memory: Memory) -> None:
        given = memory.settings.given(self.level)
        if moved := [name for name, value in self.before.items() if given.get(name) != value]:
            raise HardwonError(f"The setting {moved[0]} was changed elsewhere, so it is left as it is.")
        for name, value in self.after.items():
            memory.settings.set(name, value, self.level)


class UndoStack:
    """This app's changes to one memory, in order. None marks a change to records, which the store undoes."""

    def __init__(self, memory: Memory) -> None:
        self._memory, self._turn = memory, Lock()
        self._done: list[SettingsStep | None] = []
        self._undone: list[SettingsStep | None] = []

    def push(self, step: SettingsStep | None = None) -> None:
        self._done.append(step)
        self._undone.clear()

    def undo(self) -> str:
        """Returns what was undone, in words."""
        return self._move(self._done, self._undone, self._memory.undo)

    def redo(self) -> str:
        return self._move(self._undone, self._done, self._memory.redo)

    def _move(
        self,
        source: list[SettingsStep | None],
        target: list[SettingsStep | None],
        store: Callable[[], Action],
    ) -> str:
        with self._turn:
            if step := source.pop() if source else None:
                step.reversed().take(self._memory)
                target.append(step.reversed())
                return f"set {step.names}"
            action = store()
            target.append(None)
        ids = action.records
        return f"{action.verb} {' and '.join(ids) if len(ids) < 3 else counted(len(ids), 'record')}".rstrip()
