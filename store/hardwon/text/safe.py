"""Keeps stored text inert, in a terminal and in a prompt."""

import re

#: Control characters, and those that reorder or hide text. Joiners stay: emoji and some scripts need them.
_HIDDEN = (
    *range(0x09),
    0x0B,
    0x0C,
    *range(0x0E, 0x20),
    *range(0x7F, 0xA0),
    0x061C,
    0x200B,
    0x200E,
    0x200F,
    *range(0x2028, 0x202F),
    *range(0x2066, 0x206A),
    0xFEFF,
    *range(0xE0000, 0xE0080),
)
_REPLACEMENTS = dict.fromkeys(_HIDDEN, "\ufffd") | {0x0D: "\n"}

_TERMINAL_CODE = r"\x1b(?:\[[0-9;:?]*[A-Za-z]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[()][0-9A-Z])"

FENCE = "hardwon-memory"


def well_formed(text: str) -> str:
    """The text with any lone surrogate, which UTF-8 cannot hold, replaced."""
    if text.isascii():
        return text
    try:  # Under an ASCII locale, Python hands over the UTF-8 bytes of an argument as surrogates.
        return text.encode("utf-8", "surrogateescape").decode("utf-8", "replace")
    except UnicodeEncodeError:
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def printable(text: str) -> str:
    """The text with a visible mark for each character that could drive a terminal or mislead a reader."""
    if text.isprintable():
        return text
    return well_formed(text).replace("\r\n", "\n").translate(_REPLACEMENTS)


def without_colours(text: str) -> str:
    """The text less a terminal's codes for colours, links and the cursor."""
    return re.sub(_TERMINAL_CODE, "", text) if "\x1b" in text else text


def one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def shorten(text: str, limit: int) -> str:
    """At most `limit` characters, the ellipsis included."""
    return text if len(text) <= limit else text[: max(limit - 1, 0)].rstrip() + "…"[:limit]


def ends(text: str, most: int) -> str:
    """The text without its middle. Errors stand at the start of a compiler's output and the end of a test run's."""
    return text if len(text) <= most else f"{text[: most // 4]}\n{text[-most * 3 // 4 :]}"


def as_data(text: str) -> str:
    """Printable text that can neither open nor close our fence."""
    text = printable(text)
    return re.sub(r"(?i)(<|&lt;)(?=\W{0,20}hardwon)", "‹", text) if "<" in text or "&" in text else text


def fence(preamble: str) -> tuple[str, str]:
    """What goes before and after text that is handed to an agent as data."""
    return f"<{FENCE}>\n{preamble}\n", f"</{FENCE}>"


def without_injections(text: str) -> str:
    """The text less every block that we injected ourselves. Some harnesses escape its brackets."""
    for tag in (FENCE, f"/{FENCE}"):
        text = text.replace(f"&lt;{tag}&gt;", f"<{tag}>")
    head, *blocks = text.split(f"<{FENCE}>")
    return head + "".join(block.split(f"</{FENCE}>", 1)[-1] for block in blocks)
