"""Finds keys, tokens and passwords in text, and removes them before it is written anywhere.

A secret is known by its `shapes`, by the name it is given (`named`), or by its place in `commands`. Each
detector is imported only when the text has one of its cues, so an ordinary prompt costs a few substring checks.
"""

import re
from collections.abc import Callable, Collection, Iterator
from typing import Any, NamedTuple

REDACTED = "[redacted]"

_NAME_CUES = (
    *(
        "pass",
        "pw",
        "psk",
        "secret",
        "token",
        "key",
        "cred",
        "auth",
        "bearer",
        "cookie",
        "sig=",
        "signature=",
    ),
    *("identified ", "_pat", "salt", "pepper", "mnemonic"),
)
_FOREIGN_NAME_CUES = (
    *(
        "密码",
        "密碼",
        "口令",
        "密钥",
        "密鑰",
        "秘钥",
        "私钥",
        "金鑰",
        "令牌",
        "凭证",
        "パスワード",
        "トークン",
    ),
    *("비밀번호", "토큰", "пароль", "токен", "contraseña"),
)
_COMMAND_CUES = (
    " -",
    '"-',
    "'-",
    ', "',
    ", '",
    "vault login",
    "sqlplus",
    "rabbitmqctl",
    "chpasswd",
    "/user:",
)
#: Turns each character that a token can hold into an "a", so that a long run of them is a substring.
_TOKEN_CHARACTERS = bytes(97 if chr(byte).isalnum() or chr(byte) in "-_" else 32 for byte in range(256))
_COLOUR = r"\[[\d;]{0,40}[mK]"
_ESCAPE = (
    rf"\x1b{_COLOUR}|(?:\^\[|\\{{1,4}}(?:u001[bB]|x1[bB]|033|e)){_COLOUR}"
    r"""|\\{1,7}([nrt"'/]|u[\da-fA-F]{4})"""
)


class Secret(NamedTuple):
    """`text[start:end]` is a secret. `kind` is a noun for messages, such as "password"."""

    start: int
    end: int
    kind: str


def find_secrets(text: str, name: str = "") -> list[Secret]:
    """The secrets in a text, in order and not overlapping. `name` is the key whose value the text is."""
    spans = list(_detect_unescaped(text) if "\\" in text or "\x1b" in text or "^[" in text else _detect(text))
    if name and text:
        from hardwon.text.redaction import named

        spans += named.find_in_field(name, text)
    found: list[Secret] = []
    for start, end, kind in sorted(spans):
        if found and start <= found[-1].end:
            found[-1] = found[-1]._replace(end=max(end, found[-1].end))
        elif not text.startswith(REDACTED, start):
            found.append(Secret(start, end, kind))
    return found


def redact(text: str, keep: Collection[str] = (), name: str = "") -> str:
    """The text with a marker in place of each secret, except the values in `keep`."""
    pieces, position = [], 0
    for start, end, _ in find_secrets(text, name):
        if text[start:end] not in keep:
            pieces += [text[position:start], REDACTED]
            position = end
    return "".join(pieces) + text[position:]


def redact_all(value: Any, keep: Collection[str] = ()) -> Any:
    """A JSON value with every string in it redacted, and any that sits under a secret's name."""
    return map_strings(value, lambda name, text: redact(text, keep, name))


def map_strings(value: Any, change: Callable[[str, str], str], name: str = "") -> Any:
    """A JSON value with `change(nearest key, string)` in place of each string."""
    if isinstance(value, str):
        return change(name, value)
    if isinstance(value, dict):
        return {key: map_strings(item, change, str(key)) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [map_strings(item, change, name) for item in value]
    return value


def _detect(text: str) -> Iterator[tuple[int, int, str]]:
    # Only ASCII is lowered, so that positions in the copy are positions in the text.
    narrow = text.encode("ascii", "replace").lower()
    lowered = narrow.decode()
    cues = [cue for cue in _NAME_CUES if cue in lowered]
    if not text.isascii():
        lowered = text.replace("İ", "I").lower()  # The one letter whose lower case is longer.
        cues += [cue for cue in _FOREIGN_NAME_CUES if cue in lowered]
    if cues:
        from hardwon.text.redaction import named

        yield from named.find(text, lowered, cues)
    runs = narrow.translate(_TOKEN_CHARACTERS)
    if b"a" * 18 in runs or ("@" in text and ":" in text) or "PRIVATE KEY" in text or ":5432:" in text:
        from hardwon.text.redaction import shapes

        yield from shapes.find(text, runs)
    if any(cue in lowered for cue in _COMMAND_CUES):
        from hardwon.text.redaction import commands

        yield from commands.find(text)


def _detect_unescaped(text: str) -> Iterator[tuple[int, int, str]]:
    """Detects in the text as it reads: without colour codes, and with the escapes of JSON strings undone."""
    from bisect import bisect_right

    pieces, position, length = [], 0, 0
    # From each of `places` in the plain text on, the original is so many characters further along.
    places, shifts = [0], [0]
    for escape in re.finditer(_ESCAPE, text):
        code = escape[1] or ""
        meant = chr(int(code[1:], 16)) if len(code) > 1 else {"n": "\r", "r": "\r", "t": "\t"}.get(code, code)
        pieces += [text[position : escape.start()], meant]
        length += escape.start() - position + len(meant)
        position = escape.end()
        places.append(length)
        shifts.append(position - length)
    for start, end, kind in _detect("".join(pieces) + text[position:]):
        first, last = bisect_right(places, start) - 1, bisect_right(places, end - 1) - 1
        # A value that ends in an escape takes all of it, and one that ends before a colour code none of that.
        ends_in_escape = places[last + 1 : last + 2] == [end] and pieces[2 * last + 1]
        yield start + shifts[first], end + shifts[last + bool(ends_in_escape)], kind
