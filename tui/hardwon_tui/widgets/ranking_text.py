"""The text that a recall hands to an agent."""

from textual.content import Content

from hardwon.model.recall import Recall
from hardwon_tui.widgets.panes import Pane
from hardwon_tui.widgets.sheet import Sheet
from hardwon_tui.widgets.text import MUTED, plain


def injected_text(recall: Recall, chosen: str = "") -> list[Content]:
    """Exactly what the agent reads, part by part. The frame is faint, and the `chosen` record stands out."""
    if not recall.parts:
        return [plain("Nothing: the agent sees no text at all.", MUTED)]
    styles = {chosen: "$text-primary", "": MUTED}
    return [plain(text.removesuffix("\n"), styles.get(record_id, "")) for record_id, text in recall.parts]


def budget_used(recall: Recall) -> str:
    most = f" of {recall.settings['total_chars']:,}" if recall.repeatable else ""
    return f"{len(recall.text):,}{most} characters"


class TextPane(Pane):
    """It scrolls to the chosen record's part."""

    def __init__(self, title: str, id: str) -> None:
        self.sheet = Sheet()
        super().__init__(self.sheet, title=title, id=id)

    def show(self, recall: Recall | None, chosen: str) -> None:
        parts = injected_text(recall, chosen) if recall else []
        self.label(note=budget_used(recall) if recall else "")
        self.sheet.show(parts or [plain("What the agent reads shows here.", MUTED)])
        if recall and chosen in (ids := [record_id for record_id, _ in recall.parts]) and chosen:
            self.call_after_refresh(self._scroll_past, parts[: ids.index(chosen)])

    def _scroll_past(self, parts: list[Content]) -> None:
        width = max(self.sheet.children[0].size.width, 8)
        self.sheet.scroll_to(y=sum(len(part.wrap(width)) for part in parts), animate=False)
