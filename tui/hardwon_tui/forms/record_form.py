"""The form for adding, editing and correcting a record."""

from collections.abc import Iterator
from typing import Any, ClassVar, Literal

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.widget import Widget
from textual.widgets import Static

from hardwon.model.fields import SHOWN, Field
from hardwon.model.record import FINDING, Record
from hardwon_tui.forms.drafts import Task, Unsaved, values_of
from hardwon_tui.forms.form import Form
from hardwon_tui.forms.inputs import Choice, Labelled, Text, input_for, rows_for


class RecordForm(Form[Literal[True] | Unsaved]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+o", "to_editor", "editor", tooltip="Go on in $VISUAL or $EDITOR"),
    ]
    FOOTER = ("ctrl+s", "enter", "space", "ctrl+j", "ctrl+o")
    AUTO_FOCUS = ""

    def __init__(self, task: Task, draft: Unsaved | None = None, trouble: str = "") -> None:
        super().__init__(task.title, classes="-wide")
        self._job, self._trouble = task, trouble
        values, reason = draft or (values_of(task.start), "")
        given = {**values, "conclusion": values["conclusion"] or "inferred"}
        self.inputs = {field.name: input_for(field, given[field.name]) for field in SHOWN}
        self.reason = Text(reason, task.why)
        self._kind: str = values["kind"]
        self._rows: dict[str, list[Widget]] = {}
        self.set_class(self._kind != FINDING, "-note")

    def compose_body(self) -> ComposeResult:
        yield VerticalScroll(*self._new_rows(), id="fields", can_focus=False)
        if self._job.why:
            yield Labelled("Reason", self.reason, id="reason")
        yield Static(id="refusal")

    def _new_rows(self, *fields: Field) -> Iterator[Widget]:
        """Rows are made when a kind first needs them."""
        for field in fields or SHOWN:
            if field.applies_to(self._kind) and field.name not in self._rows:
                self._rows[field.name] = list(rows_for(field, self.inputs[field.name]))
                yield from self._rows[field.name]

    def on_mount(self) -> None:
        if self._trouble:
            self.refused(self._trouble)
        self.set_focus(self.inputs["problem" if self._kind == FINDING else "text"])

    def values(self) -> dict[str, Any]:
        """Fields that the chosen kind does not have are empty."""
        empty = values_of(Record())
        return {
            field.name: self.inputs[field.name].value if field.applies_to(self._kind) else empty[field.name]
            for field in SHOWN
        }

    async def on_choice_changed(self, event: Choice.Changed) -> None:
        if event.choice is not self.inputs["kind"]:
            return
        before, self._kind = self._kind, event.choice.value
        self.set_class(self._kind != FINDING, "-note")
        await self._show_rows()
        note, problem, standing = (self.inputs[name] for name in ("text", "problem", "standing"))
        assert isinstance(note, Text) and isinstance(problem, Text) and isinstance(standing, Choice)
        if FINDING in (before, self._kind):
            source, target = (problem, note) if before == FINDING else (note, problem)
            target.text = source.text
        if "constraint" in (before, self._kind) and not self._job.start.id:
            standing.choose(self._kind == "constraint")

    async def _show_rows(self) -> None:
        place, mounts = 0, []
        for field in SHOWN:
            if new := list(self._new_rows(field)):
                mounts.append(self.query_one("#fields").mount(*new, after=place - 1))
            for row in self._rows.get(field.name, ()):
                row.display = field.applies_to(self._kind)
                place += 1
        for mount in mounts:
            await mount

    def edited(self) -> bool:
        return self.values() != values_of(self._job.start) or bool(self.reason.value)

    async def save(self) -> Literal[True] | None:
        return await self._job.save(self.values(), self.reason.value) or None

    def refused(self, cause: str) -> None:
        super().refused(cause)
        if "needs a reason" in cause:
            self.set_focus(self.reason)

    def action_to_editor(self) -> None:
        if not self.saving:
            self.answer(Unsaved(self.values(), self.reason.value))
