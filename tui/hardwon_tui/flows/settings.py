"""Saving settings from the app: previewed, and taken back by `u`."""

from collections.abc import Mapping
from typing import Any

from hardwon.model.settings import Settings
from hardwon_tui.base import BaseScreen
from hardwon_tui.calls import in_thread
from hardwon_tui.dialogs.preview import PreviewDialog
from hardwon_tui.undo_stack import SettingsStep


async def save_settings(screen: BaseScreen, values: Mapping[str, Any], level: str = "project") -> bool:
    """Save settings, asking first if past recalls would change. None removes a value. False if cancelled."""
    app, memory = screen.app, screen.memory
    given = await in_thread(lambda: {name: memory.settings.given(name) for name in ("user", "project")})
    step = SettingsStep(level, {name: given[level].get(name) for name in values}, values)
    given[level] = {name: value for name, value in {**given[level], **values}.items() if value is not None}
    in_force = Settings(**(given["user"] | given["project"]))
    preview = await in_thread(
        lambda: memory.curation.preview_settings({name: getattr(in_force, name) for name in values})
    )
    dialog = PreviewDialog(memory, f"Change {step.names}?", preview)
    if preview.shifts and await app.push_screen_wait(dialog) is None:
        return False
    await in_thread(lambda: step.take(memory))
    app.undo_stack.push(memory, step)
    app.changed()
    overridden = level == "user" and given["project"].keys() & values.keys()
    but = ", but this project has its own" if overridden else ""
    app.announce(f"Saved {step.names}{but}. To undo, close this and press u.")
    return True
