"""When two texts are the same: prose may differ in case, width, spacing and a final stop, but code may not."""

import re
from functools import lru_cache

_CODE_SPAN = r"(?s)(```.*?```|`[^`]+`)"
_QUOTED_SPACE = r"""(?<!\w)(['"])[ \t]+\1"""
#: Letters alone, perhaps joined by hyphens or apostrophes, between the punctuation of a sentence.
_PLAIN_WORD = r"""[(“‘*]*([^\W\d_]+(?:['’-][^\W\d_]+)*)[)”’*,;:.!?]*"""
#: A plain word next to one of these is a name in code.
_BEFORE_A_NAME = frozenset(("named", "called", "export", "import", "class", "def"))
_BESIDE_A_NAME = frozenset(
    ("variable", "var", "env", "header", "table", "column", "branch", "flag", "method")
)
#: After one of these, capitals are a constant's and no emphasis.
_BEFORE_A_CONSTANT = ("set", "sets", "unset", "define", "defines", "returns", "key", "value", "level")
_BEFORE_A_VALUE = ("to", "is", "be", "as", "use", "not", "or", "pass", "return", "returns", "write")
_LITERALS = ("true", "false", "none", "null", "nil", "nan")
#: As in `YYYY-MM-DD`.
_FORMAT_LETTERS = r"(?:^|-)([A-Z])\1+(?:-|$)"
#: An indented line that is a bullet, or has a sign of code and follows a line that opens a block.
_NESTED = r"\n[ \t]+[-*+] |[:{][ \t\r]*\n[ \t]++(?:[^\n:=(]*+[:=(]|return\b)"


@lru_cache(maxsize=32)  # A write asks several times for each text.
def canonical(text: str) -> str:
    """The form in which two texts are compared. Texts with the same form are also the same once `normalised`."""
    return " ".join(
        [spelling if code else spelling.lower() for spelling, code in words(text, capitals_only=True)]
    )


def words(text: str, *, capitals_only: bool = False) -> list[tuple[str, bool]]:
    """The text between spaces, less a final stop, and for each piece whether its case matters.

    With `capitals_only`, that is not worked out for a piece in lower case.
    """
    if not text.isascii():
        import unicodedata

        narrow = re.sub("[\uff00-\uffef]+", lambda wide: unicodedata.normalize("NFKC", wide[0]), text)
        text = unicodedata.normalize("NFC", narrow)
    text = (_with_depths(text.strip()) if "\n" in text else text).strip()
    if text.endswith((".", "。", "!")):
        text = re.sub(r"(?<=[^\s./])[.。]$|(?<!\S)([^\W\d_]+)!$", r"\1", text)
    if "'" in text or '"' in text:
        text = re.sub(_QUOTED_SPACE, r"`\g<0>`", text)
    found: list[tuple[str, bool]] = []
    for place, piece in enumerate(re.split(_CODE_SPAN, text)):
        if place % 2:
            unwrapped = piece if piece.startswith("```") else " ".join(map(str.strip, piece.split("\n")))
            found.append((unwrapped, True))
            continue
        chunks = (
            piece.split() if piece.isascii() else re.findall(r"[\u3000-\u9fff]+|[^\s\u3000-\u9fff]+", piece)
        )
        for before, chunk, after in zip(["", *chunks], chunks, [*chunks[1:], ""], strict=False):
            passed_over = capitals_only and chunk.islower()
            found.append((chunk, not passed_over and _is_code(before.lower(), chunk, after.lower())))
    return found


def _with_depths(text: str) -> str:
    """Where lines are nested, as in code or a list, a sign before each for each level of its indentation."""
    if not re.search(_NESTED, text):
        return text
    lines = [line.expandtabs() for line in text.split("\n") if line.strip()]
    widths = [len(line) - len(line.lstrip()) for line in lines]
    depths = {width: depth for depth, width in enumerate(sorted(set(widths)))}
    return "\n".join(f"{'⇥' * depths[width]} {line}" for width, line in zip(widths, lines, strict=True))


def _is_code(before: str, chunk: str, after: str) -> bool:
    word = chunk
    if not (chunk.isascii() and chunk.isalpha() and chunk.islower()):  # Most are, and need no pattern.
        if not (plain := re.fullmatch(_PLAIN_WORD, chunk)):
            return not "\u3000" <= chunk[0] <= "\u9fff"
        word = plain[1]
        if not all(part.isupper() or part[1:] == part[1:].lower() for part in word.split("-")):
            return True  # camelCase
        if re.search(_FORMAT_LETTERS, word) or (before in _BEFORE_A_VALUE and word.lower() in _LITERALS):
            return True
        if word.isupper() and len(word) > 1 and before in _BEFORE_A_CONSTANT:
            return True
    if len(word) == 1:
        return word not in "aAiI"
    if before[-1:].isdigit() and len(word) <= 4 and re.search("(?i)b", word):
        return True  # Mb is not MB.
    if "=" in (before[-1:], after[:1]) or (before[:1] == "-" and re.fullmatch(r"--?[a-z][\w-]*", before)):
        return True
    # The capital that opens a sentence says nothing.
    opens = before[-1:] in ("", ".", "!", "?", ":")
    return not opens and (before in _BEFORE_A_NAME or bool({before, after.rstrip(".,")} & _BESIDE_A_NAME))
