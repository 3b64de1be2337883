"""Finds keys, tokens and passwords in text, and removes them before it is written anywhere.

A secret is known by its `shapes`, by the name it is given (`named`), by its place in `commands`, or by a word
`nearby`. Each detector is imported only when the text has one of its cues, so an ordinary prompt costs a few
substring checks.
"""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any, NamedTuple

REDACTED = "[redacted]"

_NAME_CUES = (
    *("pass", "pw", "psk", "secret", "token", "key", "cred", "auth", "bearer", "cookie", "sig=", "signature="),
    *("identified ", "_pat", "salt", "pepper", "mnemonic"),
)  # fmt: skip
_FOREIGN_NAME_CUES = (
    *("密码", "密碼", "口令", "密钥", "密鑰", "秘钥", "私钥", "金鑰", "令牌", "凭证", "パスワード", "トークン"),
    *("비밀번호", "토큰", "пароль", "токен", "contraseña"),
)  # fmt: skip
#: These are in groups, each under a part that all its cues have. Most texts lack it, which is quick to see.
_LOGIN_CUES = {
    "log": ("login", "log in", "logon", "log on"),
    "sign": ("signin", "sign in", "sign_in"),
    "securestring": ("securestring",),
}
_COMMAND_CUES = {
    "-": (" -", '"-', "'-"),
    ",": (', "', ", '"),
    "/": (" / ", "/user:"),
    "q": ("sqlplus", "rabbitmqctl"),
    "login": ("vault login", "login is"),
    "chpasswd": ("chpasswd",),
    "credentials": ("credentials",),
}
#: Turns each character that a token can hold into an "a", so that a long run of them is a substring.
_TOKEN_CHARACTERS = bytes(97 if chr(byte).isalnum() or chr(byte) in "-_" else 32 for byte in range(256))
_LONG_RUN = b"a" * 18
_RESCANS = 3
#: A text with more escapes than this is escaped throughout.
_FEW_ESCAPES = 4
#: One that a word, a name, a fence or the end of a string follows.
_SURELY_AN_ESCAPE = r"""\\(?:[nrt"']?(?:$|[A-Za-z_]{3,}\b|[A-Z_]+=|``|[,}"\\#-])|u00|x1|033|e\[)"""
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
    if not (found := _scan(text, name)):
        return found
    found = _joined(found)
    # With one secret gone, what stood around it may read as another. Redacting twice must change nothing more.
    for _ in range(_RESCANS):
        more = _scan(marked(text, found), name)
        if not more:
            break
        found = _joined([*found, *_in_original(more, found)])
    return found


def redact(text: str, keep: Collection[str] = (), name: str = "") -> str:
    """The text with a marker in place of each secret, except the values in `keep`."""
    found = find_secrets(text, name)
    return marked(text, [one for one in found if text[one.start : one.end] not in keep]) if found else text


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


def marked(text: str, secrets: list[Secret]) -> str:
    """The text with a marker in place of each of these, which `find_secrets` found in it."""
    pieces, position = [], 0
    for start, end, _ in secrets:
        pieces += [text[position:start], REDACTED]
        position = end
    return "".join(pieces) + text[position:]


def _joined(secrets: list[Secret]) -> list[Secret]:
    """In order, with those that touch made one."""
    joined: list[Secret] = []
    for secret in sorted(secrets, key=lambda one: one.start):
        if joined and secret.start <= joined[-1].end:
            joined[-1] = joined[-1]._replace(end=max(secret.end, joined[-1].end))
        else:
            joined.append(secret)
    return joined


def _in_original(secrets: list[Secret], replaced: list[Secret]) -> Iterator[Secret]:
    """Where the secrets of a marked text lie in the text that it was made from."""
    from bisect import bisect_right

    places, shifts = [0], [0]
    for start, end, _ in replaced:
        places.append(start - shifts[-1] + len(REDACTED))
        shifts.append(end - places[-1])
    for start, end, kind in secrets:
        first, last = (shifts[bisect_right(places, place) - 1] for place in (start, end))
        yield Secret(start + first, end + last, kind)


def _scan(text: str, name: str) -> list[Secret]:
    spans = list(_detect_unescaped(text)) if "\\" in text or "\x1b" in text or "^[" in text else _detect(text)
    if name and text and (not name.isascii() or any(cue in name.lower() for cue in _NAME_CUES)):
        from hardwon.text.redaction import named

        spans += named.find_in_field(name, text)
    if not spans:
        return []
    return [Secret(*span) for span in spans if span[0] < span[1] and not _touches_marker(text, *span[:2])]


def _touches_marker(text: str, start: int, end: int) -> bool:
    """Whether a span begins or ends inside a marker, or is one."""
    reach = len(REDACTED) - 1
    return any(text.find(REDACTED, max(at - reach, 0), at + reach + 1) >= 0 for at in (start, end - 1))


def _present(groups: Mapping[str, tuple[str, ...]], lowered: str) -> list[str]:
    return [cue for part in groups if part in lowered for cue in groups[part] if cue in lowered]


def _is_odd(word: bytes) -> bool:
    """Whether it is long and more than a word, so that it may hold a generated value."""
    return len(word) >= 12 or (len(word) >= 8 and not word.rstrip(b".,?!:").isalpha())


def _detect(text: str) -> list[tuple[int, int, str]]:
    # Only ASCII is lowered, so that positions in the copy are positions in the text.
    narrow = text.encode("ascii", "replace").lower()
    lowered = narrow.decode()
    cues = [cue for cue in _NAME_CUES if cue in lowered]
    if not text.isascii():
        lowered = text.replace("İ", "I").lower()  # The one letter whose lower case is longer.
        cues += [cue for cue in _FOREIGN_NAME_CUES if cue in lowered]
    found: list[tuple[int, int, str]] = []
    if cues:
        from hardwon.text.redaction import named

        found += named.find(text, lowered, cues)
    runs = narrow.translate(_TOKEN_CHARACTERS)
    has_address = ":" in text and ("@" in text or ":5432:" in text)
    if has_address or runs.find(_LONG_RUN) >= 0 or "PRIVATE KEY" in text:
        from hardwon.text.redaction import shapes

        found += shapes.find(text, runs)
    if _present(_COMMAND_CUES, lowered):
        from hardwon.text.redaction import commands

        found += commands.find(text)
    cues += _present(_LOGIN_CUES, lowered)
    if cues and any(map(_is_odd, narrow.split())):
        from hardwon.text.redaction import nearby

        found += nearby.find(text, lowered, cues)
    return found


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
    if len(places) <= _FEW_ESCAPES and "\\" in text:
        for start, end, kind in _detect(text):  # A password may have a backslash of its own.
            if "\\" in text[start:end] and not re.search(_SURELY_AN_ESCAPE, text[start:end]):
                yield start, end, kind
    for start, end, kind in _detect("".join(pieces) + text[position:]):
        first, last = bisect_right(places, start) - 1, bisect_right(places, end - 1) - 1
        # A value that ends in an escape takes all of it, and one that ends before a colour code none of that.
        ends_in_escape = places[last + 1 : last + 2] == [end] and pieces[2 * last + 1]
        yield start + shifts[first], end + shifts[last + bool(ends_in_escape)], kind
