"""Our two themes. Screens name theme variables only, so Textual's own work too."""

from textual.theme import Theme

DARK = Theme(
    name="hardwon-dark",
    primary="#e0a458",
    secondary="#6cb6c9",
    accent="#b49ae6",
    success="#7fc287",
    warning="#e6c35c",
    error="#ec7a76",
    foreground="#dcdfe6",
    background="#14161c",
    surface="#1c1f28",
    panel="#2a2f3c",
    variables={"button-color-foreground": "#14161c", "input-selection-background": "#e0a458 35%"},
)
LIGHT = Theme(
    name="hardwon-light",
    primary="#b5651d",
    secondary="#1f7a93",
    accent="#7452b8",
    success="#2f8543",
    warning="#a87b00",
    error="#c53f3a",
    foreground="#2a2c33",
    background="#fbf9f4",
    surface="#f2eee4",
    panel="#e2dccd",
    dark=False,
    variables={"button-color-foreground": "#fbf9f4", "input-selection-background": "#b5651d 25%"},
)
