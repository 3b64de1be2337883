"""Takes a draft from the form or the editor to the store, and never drops it unasked."""

from hardwon.errors import HardwonError
from hardwon.model.record import Record
from hardwon.model.redactions import Redaction, redactions
from hardwon_tui.base import BaseScreen
from hardwon_tui.calls import in_thread
from hardwon_tui.dialogs.common import Confirm, Option, Picker
from hardwon_tui.dialogs.trial import tried
from hardwon_tui.editor import edit_draft
from hardwon_tui.forms.drafts import Task, Unsaved, Values, differences, values_of
from hardwon_tui.forms.record_form import RecordForm
from hardwon_tui.widgets.diff import record_diff


async def in_form(screen: BaseScreen, task: Task, draft: Unsaved | None = None) -> bool:
    """Whether it was saved. The form opens on `draft`, if there is one."""

    async def save(typed: Values, reason: str) -> bool:
        values = await _with_kept_values(screen, task, typed)
        return values is not None and await _tried(screen, task, values) and await task.save(values, reason)

    trouble, asking = "", task._replace(save=save)
    while isinstance(
        answer := await screen.app.push_screen_wait(RecordForm(asking, draft, trouble)), Unsaved
    ):
        draft = answer
        try:
            return await in_editor(screen, task, draft)
        except HardwonError as error:
            trouble = str(error)
    return bool(answer)


async def in_editor(screen: BaseScreen, task: Task, draft: Unsaved | None = None) -> bool:
    """Whether it was saved. It is refused only if the editor fails before anything was typed in it."""
    from hardwon_tui.forms import as_yaml

    values, reason = draft or (values_of(task.start), "")
    text = as_yaml.dump(task.title, values, reason if task.why else None)
    saved = edit_draft(screen.app, text.encode(), ".yaml")
    screen.app.drafts.append(unsaved := lambda: True)
    try:
        while trouble := await _save(screen, task, saved):
            if (again := await _edit_again(screen, saved, trouble)) is None:
                return False
            saved = again
        return trouble is None
    finally:
        screen.app.drafts.remove(unsaved)


async def _save(screen: BaseScreen, task: Task, saved: bytes) -> str | None:
    """None once it is stored, "" if there was nothing to store, or else why it was not."""
    from hardwon_tui.forms import as_yaml

    try:
        values, reason = as_yaml.load(saved.decode("utf-8-sig").replace("\r\n", "\n"))
        if not differences(task.start, values):
            screen.app.announce("Nothing changed. An editor that opens a window needs its --wait option.")
            return ""
        kept = await _with_kept_values(screen, task, values)
        agreed = kept is not None and await _tried(screen, task, kept) and await _review(screen, task, kept)
        stored = agreed and kept is not None and await task.save(kept, reason)
    except UnicodeDecodeError:
        return "The editor did not save the file as UTF-8. Edit it again, and save it as UTF-8."
    except HardwonError as error:
        return str(error)
    return None if stored else "It is not saved."


async def _with_kept_values(screen: BaseScreen, task: Task, values: Values) -> Values | None:
    """Ask about each value that saving would redact. None if the person goes back."""

    def would_redact() -> list[Redaction]:
        with redactions() as found:
            screen.memory.draft(differences(task.start, values), task.start)
        return list({redaction.value: redaction for redaction in found}.values())

    kept = []
    for redaction in await in_thread(would_redact):
        options = {"redact": Option("Redact it", redaction.value), "keep": Option("Keep it as typed")}
        title = f"This looks like a {redaction.kind}, in {redaction.field}"
        answer = await screen.app.push_screen_wait(Picker(title, options))
        if answer is None:
            return None
        if answer == "keep":
            kept.append(redaction.value)
    return {**values, "unredacted": kept} if kept else values


async def _tried(screen: BaseScreen, task: Task, values: Values) -> bool:
    """Show what new triggers would have matched; all of them, if the guard is new. False if the person goes back."""
    old = task.start if task.start.id else Record()
    new = await _drafted(screen, task, values)
    guard = new.guard != "off"
    known = () if guard and new.guard != old.guard else old.triggers
    return await tried(screen, [trigger for trigger in new.triggers if trigger not in known], guard=guard)


async def _edit_again(screen: BaseScreen, saved: bytes, trouble: str) -> bytes | None:
    """The editor gets back the very bytes that it wrote. None if the person discards them."""
    app = screen.app
    while not await app.push_screen_wait(Confirm("Discard the draft?", trouble, "Discard", no="Edit again")):
        try:
            return edit_draft(app, saved, ".yaml")
        except HardwonError as error:
            trouble = str(error)
    return None


async def _review(screen: BaseScreen, task: Task, values: Values) -> bool:
    new = await _drafted(screen, task, values)
    changes = record_diff(task.start, new) or "Once tidied, it is the same as before."
    return bool(await screen.app.push_screen_wait(Confirm(task.title, changes, "Save", safe=True)))


async def _drafted(screen: BaseScreen, task: Task, values: Values) -> Record:
    return await in_thread(lambda: screen.memory.draft(differences(task.start, values), task.start))
