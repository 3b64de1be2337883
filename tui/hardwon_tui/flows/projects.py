"""Going to another project, moving records there, and turning memory off and on."""

import os

from hardwon import HardwonError
from hardwon.model.record import Record
from hardwon.text.phrases import counted
from hardwon_tui.base import BaseApp, BaseScreen
from hardwon_tui.calls import flow, in_thread, show_refusal
from hardwon_tui.dialogs.common import Confirm, Option, Picker
from hardwon_tui.dialogs.projects import AllProjects, ProjectPicker
from hardwon_tui.places import Place


async def switch_project(app: BaseApp) -> None:
    memory = app.memory
    sizes = await in_thread(lambda: {p: memory.projects.size(p) for p in memory.projects.all()})
    project = await app.push_screen_wait(ProjectPicker(memory, sizes))
    if project and project[:2] != memory.project[:2]:
        await app.switch_to(project, Place(app.current_mode))


async def all_projects(
    app: BaseApp, typed: str = "", row: int = 0, refusal: HardwonError | None = None
) -> None:
    """A row opens in its own project, and `escape` comes back from there to this project and that row."""
    memory, screen = app.memory, Place(app.current_mode)
    dialog = AllProjects(memory, await in_thread(lambda: memory.everywhere.projects()), typed, row)
    if refusal:  # Later, since a dialog clears what was said before it.
        dialog.call_after_refresh(show_refusal, dialog, refusal)
    if not (chosen := await app.push_screen_wait(dialog)):
        return
    typed, row = dialog.box.value, dialog.choices.cursor

    async def come_back() -> None:
        await app.switch_to(memory.project, screen)
        await all_projects(app, typed, row)

    try:
        await app.switch_to(*chosen)
    except HardwonError as error:  # Back to the list, or the next key would act on a record here.
        await all_projects(app, typed, row, refusal=error)
    else:
        app.back_to_all_projects = lambda: flow(app, come_back)


async def turn(app: BaseApp) -> None:
    memory = app.memory
    if memory.project.is_off:
        await in_thread(memory.turn_on)
        app.announce("Memory is on again.")
    else:
        effect = "Agents are told nothing, guards stop no call, and nothing that happens is stored or learned later."
        if await app.push_screen_wait(
            Confirm(f"Turn memory off in {memory.project.name}?", effect, "Turn off")
        ):
            await in_thread(memory.turn_off)
    app.changed()


async def move(screen: BaseScreen, records: list[Record]) -> bool:
    memory, scopes = screen.memory, {record.scope for record in records}
    here, *others = await in_thread(lambda: memory.everywhere.projects())
    others = [project for project in others if os.path.isdir(project.root)]
    projects = others if "project" in scopes else [here, *others]
    names = {} if "global" in scopes else {"global": "global"}
    options = dict.fromkeys(names, Option("global", "every project"))
    names |= {project.id: project.name for project in projects}
    options |= {project.id: Option(project.label) for project in projects}
    if not options:
        raise HardwonError("There is no other project to move them to.")
    what = records[0].id if len(records) == 1 else counted(len(records), "record")
    if to := await screen.app.push_screen_wait(Picker(f"Move {what} to", options).add_class("-wide")):
        ids = [record.id for record in records]
        await screen.write(lambda: memory.move(ids, to), f"Moved {what} to {names[to]}.")
    return bool(to)
