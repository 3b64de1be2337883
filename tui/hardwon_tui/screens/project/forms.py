"""The forms for the task state and for a hand-off."""

from collections.abc import Mapping
from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.widgets import Static

from hardwon.errors import Conflict
from hardwon.model.fields import Field, Part
from hardwon.model.state import LISTS, TITLES, VERIFIERS, State
from hardwon_tui.base import BaseScreen
from hardwon_tui.calls import in_thread
from hardwon_tui.forms.form import Form
from hardwon_tui.forms.inputs import MOST_ITEMS, input_for, rows_for

_TASK = (
    Field("title", "Task", hint="what is being done"),
    Field("id", "Ticket"),
    Field("status", "Status"),
    Field("phase", "Phase"),
)
_VERIFIED = Field("verified_by", "Verified by", choices=VERIFIERS[::-1])
_NEXT = Field("next", "Next steps", parts=(Part("step", "a step"), Part("why", "why")), section="PLAN")
_BLOCKERS = Field("blockers", "Blockers", parts=(Part("text", "what is in the way"), Part("since", "since")))
_KNOWN = (
    Field("open_questions", "Questions", hint="what nobody knows yet"),
    Field(
        "decisions",
        "Decisions",
        parts=(Part("text", "what was settled"), Part("ref", "where"), Part("id", "id")),
        section="KNOWN",
    ),
    Field("invariants", "Invariants", hint="what must stay true"),
    Field("touched", "Touched", parts=(Part("path", "a file"), Part("why", "why"))),
)


class _StateForm(Form[bool]):
    """Writes only the fields that the person changed, so that an agent's changes to the others stay."""

    FOOTER = ("ctrl+s", "enter", "ctrl+j")
    FIELDS: ClassVar[tuple[Field, ...]]
    HEADING: ClassVar[str]

    def __init__(self, screen: BaseScreen, state: State) -> None:
        super().__init__(self.HEADING + f" · {state.branch}" * bool(state.branch), classes="-wide")
        self._main, self._continuity, self._base = screen, screen.memory.continuity, state
        values = self.start(state)
        # Of a long list, only the end is on the form.
        self._unseen = {name: values[name][:-MOST_ITEMS] for name in LISTS}
        self._given = values | {name: values[name][-MOST_ITEMS:] for name in LISTS}
        self.inputs = {field.name: input_for(field, self._given[field.name]) for field in self.FIELDS}

    def start(self, state: State) -> dict[str, Any]:
        values = state.task._asdict() | {"summary": state.progress.summary}
        values["verified_by"] = state.progress.verified_by or "none"
        for name, keys in LISTS.items():
            items = state.lists()[name]
            values[name] = [dict(zip(keys, item, strict=False)) if keys[1:] else item.text for item in items]
        return values

    def write(self, changes: Mapping[str, Any], patch: Mapping[str, Any], revision: int) -> str:
        """Runs in a thread. `patch` holds the changed task and lists. Returns what to tell the person."""
        raise NotImplementedError

    def compose_body(self) -> ComposeResult:
        with VerticalScroll(id="fields", can_focus=False):
            for field in self.FIELDS:
                remark = f"\nlast {MOST_ITEMS}" * bool(self._unseen.get(field.name))
                yield from rows_for(field, self.inputs[field.name], remark)
        yield Static(id="refusal")

    def edited(self) -> bool:
        return bool(self._changes())

    async def save(self) -> bool:
        changes, base = self._changes(), self._base
        patch: dict[str, Any] = {
            name: self._unseen[name] + changes[name] for name in LISTS if name in changes
        }
        if task := {field.name: changes[field.name] for field in _TASK if field.name in changes}:
            patch["task"] = task
        now = self._base = await in_thread(self._continuity.state)
        if now.branch != base.branch:
            raise Conflict(f"{now.branch} is checked out now. Press ctrl+s again to save the draft there.")
        ours = {*patch, *["progress"] * bool(changes.keys() & {"summary", "verified_by"})}
        if clash := [TITLES.get(name, name).lower() for name in now.differences(base) if name in ours]:
            raise Conflict(
                f"While you typed, revision {now.revision} by {now.actor} changed {', '.join(clash)}. "
                "Press ctrl+s again to write over it; the history keeps it."
            )
        await self._main.write(lambda: self.write(changes, patch, now.revision), lambda told: told)
        return True

    def _changes(self) -> dict[str, Any]:
        return {name: box.value for name, box in self.inputs.items() if box.value != self._given[name]}


class StateForm(_StateForm):
    HEADING = "Task state"
    FIELDS = (*_TASK, Field("summary", "Progress", hint="what is done"), _VERIFIED, _NEXT, _BLOCKERS, *_KNOWN)

    async def save(self) -> bool:
        return not self.edited() or await super().save()

    def write(self, changes: Mapping[str, Any], patch: Mapping[str, Any], revision: int) -> str:
        progress = {name: changes[name] for name in ("summary", "verified_by") if name in changes}
        state = self._continuity.update(revision, replace=True, progress=progress, **patch)
        return f"Saved the state as revision {state.revision}."


class HandOffForm(_StateForm):
    HEADING = "Hand off"
    FIELDS = (
        Field("summary", "Done", hint="what the next session should know"),
        _VERIFIED,
        _TASK[0],
        _NEXT,
        _BLOCKERS,
    )

    def start(self, state: State) -> dict[str, Any]:
        return super().start(state) | {"summary": "", "verified_by": "none"}

    def write(self, changes: Mapping[str, Any], patch: Mapping[str, Any], revision: int) -> str:
        done, verified_by = changes.get("summary", ""), changes.get("verified_by", "none")
        state = self._continuity.hand_off(
            done, verified_by=verified_by, base_rev=revision, replace=True, **patch
        )
        return f"Handed off as revision {state.revision}."
