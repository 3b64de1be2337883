"""Undo and redo. The store keeps the changes to records; settings are files, so their steps are kept here."""

from collections.abc import Callable, Mapping
from contextlib import nullcontext
from threading import Lock
from typing import Any, NamedTuple

from hardwon import HardwonError, Memory
from hardwon.model.audit import Action
from hardwon.model.project import Project
from hardwon.text.phrases import counted
from hardwon_tui.projects import open_project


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


class _Change(NamedTuple):
    project: Project
    #: None for a change to records, which the store undoes.
    settings: SettingsStep | None = None


class UndoStack:
    """This app's changes in order, in whichever project each was made. Older ones are the open project's."""

    def __init__(self) -> None:
        self._turn = Lock()
        self._done: list[_Change] = []
        self._undone: list[_Change] = []

    def push(self, memory: Memory, step: SettingsStep | None = None) -> None:
        self._done.append(_Change(memory.project, step))
        self._undone.clear()

    def undo(self, memory: Memory) -> str:
        """Returns what was undone, in words."""
        return self._move(memory, self._done, self._undone, Memory.undo)

    def redo(self, memory: Memory) -> str:
        return self._move(memory, self._undone, self._done, Memory.redo)

    def _move(
        self, here: Memory, source: list[_Change], target: list[_Change], store: Callable[[Memory], Action]
    ) -> str:
        with self._turn:
            project, step = source.pop() if source else _Change(here.project)
            elsewhere = project.id != here.project.id
            with open_project(here, project) if elsewhere else nullcontext(here) as memory:
                if step:
                    step = step.reversed()
                    step.take(memory)
                told = f"set {step.names}" if step else _in_words(store(memory))
            target.append(_Change(project, step))
        return f"{told}, in {project.name}" if elsewhere else told


def _in_words(action: Action) -> str:
    ids = action.records
    return f"{action.verb} {' and '.join(ids) if len(ids) < 3 else counted(len(ids), 'record')}".rstrip()
