"""Dialogs over all projects: one that picks a project, and one that searches them and lists what waits."""

import os
from collections.abc import Sequence
from functools import partial
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content

from hardwon import Memory
from hardwon.model.everywhere import Found, Waiting
from hardwon.model.project import Project
from hardwon.text.phrases import counted
from hardwon_tui.calls import call
from hardwon_tui.dialogs.common import Option, Picker
from hardwon_tui.dialogs.record_picker import SearchingPicker
from hardwon_tui.places import Place
from hardwon_tui.projects import place_of, short_names
from hardwon_tui.widgets.record_view import record_blocks, standing_of
from hardwon_tui.widgets.sheet import Block, Sheet
from hardwon_tui.widgets.text import BAD, MUTED, UNSURE, dotted, line, plain
from hardwon_tui.widgets.virtual_list import VirtualList

_HITS, _ITEMS_A_PROJECT = 50, 200
Destination = tuple[Project, Place]


def project_option(project: Project, size: int | None, waiting: Waiting | None = None) -> Option:
    if size is None or (waiting and waiting.problem):
        note = line("cannot be read", BAD)
    else:
        note = dotted(
            line("off" if project.is_off else "" if os.path.isdir(project.root) else "folder gone", BAD),
            line(f"{len(waiting.items):,} to review" if waiting and waiting.items else "", UNSURE),
            line(counted(size, "record"), MUTED),
        )
    return Option(project.label, note)


class ProjectPicker(Picker[Project]):
    """It opens at once, and what waits in each project's Review comes in row by row."""

    def __init__(self, memory: Memory, sizes: dict[Project, int | None]) -> None:
        self._options = {project: project_option(project, size) for project, size in sizes.items()}
        here = next((p for p in sizes if p[:2] == memory.project[:2]), None)
        super().__init__("Switch project", self._options, here)
        self.add_class("-wide")
        self._memory, self._sizes = memory, sizes
        # The small ones first, so that a large one holds up no other.
        self._uncounted = sorted(sizes, key=lambda project: -(sizes[project] or 0))

    def on_mount(self) -> None:
        self._count_next()

    def _count_next(self) -> None:
        if self._uncounted:
            call(self, partial(self._memory.everywhere.waiting, self._uncounted.pop()), self._show_count)

    def _show_count(self, waiting: Waiting) -> None:
        self._options[waiting.project] = project_option(
            waiting.project, self._sizes[waiting.project], waiting
        )
        self.choices.show(self.choices.keys, self._options)
        self._count_next()


class AllProjects(SearchingPicker[Destination]):
    """Lists what waits in every project's Review, or the records that match what is typed."""

    DEFAULT_CSS = """
    AllProjects.-large #frame > Sheet { border-top: solid $foreground 25%; }
    """

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "pick", "open it in its project", priority=True)
    ]

    def __init__(self, memory: Memory, projects: Sequence[Project], typed: str, row: int) -> None:
        """It opens on a search for what is `typed`, with the cursor on a `row`."""
        super().__init__("All projects", {})
        self.box.value = self._typed = typed
        self._row = row
        self.add_class("-large")
        self.box.placeholder = "type to search every project"
        self._everywhere, self._projects = memory.everywhere, projects
        self._names = short_names(projects)
        self._reviews: list[Waiting] = []
        self._waiting: dict[Destination, Option] = {}
        self._details: dict[Destination, list[Block]] = {}
        self._sheet = Sheet()
        self._sheet.can_focus = False

    def compose_body(self) -> ComposeResult:
        yield from super().compose_body()
        yield self._sheet

    def on_mount(self) -> None:
        self._review_next()

    def on_input_changed(self) -> None:
        if self.box.value != self._typed:
            self._row = 0
        super().on_input_changed()

    def action_steer(self, rows: int) -> None:
        self._row = 0
        super().action_steer(rows)

    def narrow(self, typed: str) -> None:
        if typed.strip():
            self.search(lambda: self._everywhere.search(typed, _HITS), self._list_hits)
        else:
            self.search(lambda: None, lambda _: self._list_waiting(keep_cursor=False))

    def _review_next(self) -> None:
        for project in self._projects[len(self._reviews) :][:1]:
            call(self, partial(self._everywhere.waiting, project), self._take_review)

    def _take_review(self, waiting: Waiting) -> None:
        self._reviews.append(waiting)
        project = waiting.project
        if waiting.problem:
            self._waiting |= self._trouble(project, waiting.problem)
        for item in waiting.items[:_ITEMS_A_PROJECT]:
            key = (project, Place("review", item=item.key))
            self._waiting[key] = Option(item.title, dotted(line(item.reason, UNSURE), self._names[project]))
            self._details[key] = [_where(project), plain(item.title, "bold"), plain(item.why, UNSURE)]
        if more := len(waiting.items[_ITEMS_A_PROJECT:]):
            self._waiting[project, Place("review")] = Option(f"and {more:,} more", self._names[project])
        if not self.box.value.strip():
            self._list_waiting(keep_cursor=True)
        self._review_next()

    def _list_waiting(self, *, keep_cursor: bool) -> None:
        done, total = len(self._reviews), len(self._projects)
        count = sum(len(waiting.items) for waiting in self._reviews)
        among = counted(total, "project") if done == total else f"{done} of {total} projects so far"
        empty = "Nothing waits in any project's Review." if done == total else "Looking…"
        self._list(self._waiting, f"{count:,} to review in {among}", empty, keep_cursor=keep_cursor)

    def _list_hits(self, found: Found) -> None:
        options = {}
        for located in found.hits:
            project, hit = located
            key = (project, Place("records", hit.id))
            place = place_of(located, self._names)
            options[key] = Option(hit.record.title, dotted(line(standing_of(hit.record), MUTED), place))
            where = line("Every project", MUTED) if hit.record.scope == "global" else _where(project)
            self._details[key] = [where, *record_blocks(hit.record, hit.terms)]
        for project, problem in found.problems.items():
            options |= self._trouble(project, problem)
        best = "the best " * (len(found.hits) == _HITS)
        self._list(options, best + counted(len(found.hits), "record"), "No record matches.")

    def _trouble(self, project: Project, problem: str) -> dict[Destination, Option]:
        key = (project, Place("records"))
        self._details[key] = [_where(project), plain(problem, BAD)]
        return {key: Option(f"✗ {project.name}", line("cannot be read", BAD))}

    def _list(
        self, options: dict[Destination, Option], summary: str, empty: str, *, keep_cursor: bool = False
    ) -> None:
        self.query_one("#frame").border_title = dotted(self.heading, summary)
        self.choices.show(list(options), options, empty=plain(empty, MUTED), keep_cursor=keep_cursor)
        if self._row:  # Until the person moves: projects come in one by one.
            self.choices.move_to(self._row)
        self.show_details()

    @on(VirtualList.Highlighted)
    def show_details(self) -> None:
        key = self.choices.current
        self._sheet.show(self._details.get(key, ()) if key else ())


def _where(project: Project) -> Content:
    return line(project.label, MUTED)
