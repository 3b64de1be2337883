"""Removes keys, tokens and passwords from text before it is written anywhere."""

import re
from collections.abc import Callable, Collection
from typing import Any, NamedTuple

REDACTED = "[redacted]"

# Each pattern is compiled and run only when one of its cues is in the text, so that ordinary text
# costs a few substring checks. The secret is the group `secret`.
_BY_SHAPE: tuple[tuple[tuple[str, ...], str], ...] = (
    (("PRIVATE KEY",), r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?s:.*?)(?:-----END [A-Z ]+-----|\Z)"),
    (("sk-",), r"\bsk-(?=[\w-]{0,200}[\dA-Z])[\w-]{20,}"),
    (("k_live_", "k_test_", "whsec_"), r"\b(?:[sr]k_(?:live|test)|whsec)_\w{10,}"),
    (("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"), r"\b(?:gh[pousr]|github_pat)_\w{20,}"),
    (("glpat-", "xox", "xapp-", "pypi-AgE"), r"\b(?:glpat-|xox[a-z]-|xapp-|pypi-AgE)[\w-]{10,}"),
    (("hf_", "npm_", "gsk_", "xai-", "dop_v1_"), r"\b(?:hf_|npm_|gsk_|xai-|dop_v1_)[A-Za-z0-9]{30,}"),
    (("AKIA", "ASIA"), r"\bA[KS]IA[0-9A-Z]{16}\b"),
    (("AIza", "ya29.", "SG."), r"\b(?:AIza[\w-]{30,}|ya29\.[\w.-]{20,}|SG\.[\w-]{16,}\.[\w-]{16,})"),
    (("eyJ",), r"(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*"),
    (("hooks.slack.com",), r"(?<=hooks\.slack\.com/services/)[\w/]{20,}"),
)
_SHAPE_PATTERNS = tuple((cues, f"(?P<secret>{pattern})") for cues, pattern in _BY_SHAPE)
_BY_PLACE: tuple[tuple[tuple[str, ...], str], ...] = (
    (("://",), r"://[^\s/:@]{0,100}:(?P<secret>[^\s/$<{*][^\s/]{0,200})@"),
    (("bearer ",), r"(?i)\bbearer +(?P<secret>(?=[\w.~+/-]{0,200}\d)[\w.~+/=-]{8,}|[\w.~+/=-]{24,})"),
    (("authorization",), r"(?i)authorization['\"]?[:=] *['\"]?(?:basic|token) +(?P<secret>[\w.+/=-]{8,})"),
    (("curl ",), r"\s(?:-u|--user)[ =]['\"]?[^\s:]{1,100}:(?P<secret>[^\s'\"$]+)"),
    (("mysql",), r"\bmysql\w*\b[^\n]{0,200}? -p(?P<secret>[^\s$]{3,})"),
    (("密码", "密钥", "令牌"), r"(?:密码|密钥|令牌) ?[是为:：=] ?(?P<secret>[!-~]{6,})"),
)

_NAMES = ("pass", "pwd", "secret", "token", "key", "credential")
# Matched against lower-cased text: a pattern that ignores case cannot skip ahead to its first letter.
_ASSIGNMENT = (
    r"(?P<name>pass(?:word|wd|phrase)?|pwd|secret|token|key|credentials?)"
    r"(?P<sign>\\?['\"]?\]?(?:: ?(?:str|string))?[ \t]*(?::=|=>|[:=](?![:=]))[ \t]*|[ \t]+(?:is|was):?[ \t]+|[ ]+)"
    r"(?=(?P<quote>\\?['\"`])(?P<quoted>[^\n]{1,4000}?)(?P=quote)|['\"]?(?P<bare>[^\s'\"`]{1,4000}))"
)
_SECRET_KEYS = (
    r"(?:api|access|secret|private|auth|signing|encryption|license|master|account|client|app)[ _.-]?$"
)
_CODE = (
    r"[$<{%(\[*&~-]|\.{0,2}/\w+/|[A-Za-z_][\w.]*[(\[<]|[a-z_]+(?:\.[A-Za-z_]+)+$"
    r"|(?i:none|null|nil|true|false|undefined|str|string|bytes|int|bool|required|optional|await|new|x+|\.+)$"
    r"|[A-Za-z_]*(?i:password|passwd|pwd|token|secret|key)$"
)


class Secret(NamedTuple):
    """`text[start:end]` is a secret. `kind` is a noun for messages, such as "password"."""

    start: int
    end: int
    kind: str


def find_secrets(text: str, name: str = "") -> list[Secret]:
    """The secrets in a text, in order and not overlapping. `name` is the key whose value the text is."""
    lead = f'{name}="' if name else ""
    whole = f'{lead}{text}"' if name else text
    # Only ASCII is lowered, so that positions in the copy are positions in the text.
    lowered = whole.encode("ascii", "replace").lower().decode()
    spans = _spans(_SHAPE_PATTERNS, whole, whole) + _spans(_BY_PLACE, whole, whole.lower())
    if any(cue in lowered for cue in _NAMES):
        spans += _assignments(whole, lowered)
    found: list[Secret] = []
    for first, last in sorted(spans):
        start, end = max(first - len(lead), 0), min(last - len(lead), len(text))
        if found and start < found[-1].end:
            found[-1] = found[-1]._replace(end=max(end, found[-1].end))
        elif start < end and text[start:end] != REDACTED:
            found.append(Secret(start, end, "secret"))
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


def _spans(
    patterns: tuple[tuple[tuple[str, ...], str], ...], text: str, haystack: str
) -> list[tuple[int, int]]:
    cued = [pattern for cues, pattern in patterns if any(cue in haystack for cue in cues)]
    return [match.span("secret") for pattern in cued for match in re.finditer(pattern, text)]


def _assignments(text: str, lowered: str) -> list[tuple[int, int]]:
    spans = []
    for match in re.finditer(_ASSIGNMENT, lowered):
        start, end = match.span("quoted" if match["quote"] else "bare")
        value = text[start:end]
        if not match["quote"]:
            value = re.split(r"&\w+=|;\w+=", value)[0].rstrip(".,;:)]}\\")
        if len(value) >= 4 and _is_secret(text, match, value):
            spans.append((start, start + len(value)))
    return spans


def _is_secret(text: str, match: re.Match[str], value: str) -> bool:
    """Whether `value`, which follows a name such as `token`, is a secret rather than code or prose."""
    name, sign, quoted = match["name"], match["sign"], bool(match["quote"])
    before = match.string[max(match.start() - 40, 0) : match.start()]
    mixed = bool(re.search(r"[A-Za-z]", value) and re.search(r"[\d!@#^]", value))
    variable = sign == "=" and text[match.start() : match.end("name")].isupper()
    password = name.startswith("pass") or name == "pwd"

    if name == "key" and not re.search(_SECRET_KEYS, before):
        return variable and mixed and len(value) >= 16 and before.endswith("_")
    if name in ("pass", "pwd") and not before.endswith("_") and not (name == "pwd" and sign == "="):
        return False
    if re.match(r"[$<{%]|\[redacted|\*+$|\.+$" if quoted else _CODE, value):
        return False
    if not sign.strip() and re.search(r"(?:^|\s)--[\w-]*$", before):
        return True
    if sign.strip(" \t:") in ("", "is", "was") and not sign.startswith(":"):
        spoken = bool(sign.strip())
        return (mixed or (quoted and spoken)) and len(value) >= (6 if password else 12 if spoken else 20)
    if quoted:
        return password or mixed or (len(value) >= 8 and " " not in value)
    after = text[match.start("bare") + len(value) :][:1]
    if variable or (mixed and (password or len(value) >= 8)) or (len(value) >= 24 and "_" not in value):
        return True
    # A plain word after `password=` or at the end of a `password:` line, but not a keyword argument.
    return password and (
        (sign == "=" and after not in (",", ")")) or (":" in sign and after in ("", "\r", "\n"))
    )
