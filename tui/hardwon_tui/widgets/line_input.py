"""A one-line input that keeps every line of a paste. Textual's own keeps only the first."""

from textual import events
from textual.widgets import Input

from hardwon.text.safe import printable


class LineInput(Input):
    """The lines of a paste are joined by `separator`."""

    def __init__(
        self, value: str = "", placeholder: str = "", *, separator: str = " ", id: str | None = None
    ) -> None:
        self._separator = separator
        super().__init__(self.as_line(value), placeholder, id=id, compact=True)

    def as_line(self, text: str) -> str:
        lines = text.splitlines()
        if len(lines) > 1:
            lines = [line.strip() for line in lines if line.strip()]
        return printable(self._separator.join(lines).replace("\t", " "))

    def on_paste(self, event: events.Paste) -> None:
        event.prevent_default()
        event.stop()
        self._paste(event.text)

    def action_paste(self) -> None:
        self._paste(self.app.clipboard)

    def _paste(self, text: str) -> None:
        if text:
            self.replace(self.as_line(text), *self.selection)


class PromptInput(LineInput):
    """Shows line breaks and tabs as marks, and gives them back in `text`: recall reads a trace by its lines."""

    _MARKS = str.maketrans("\n\t", "␤␉")
    _CHARACTERS = str.maketrans("␤␉", "\n\t")

    @property
    def text(self) -> str:
        return self.value.translate(self._CHARACTERS)

    def as_line(self, text: str) -> str:
        return printable(text).translate(self._MARKS)
