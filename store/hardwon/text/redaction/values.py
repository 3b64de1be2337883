"""Judges a value by itself: is it generated, made up by a person, plain words, or no value at all?"""

import re
from enum import IntEnum
from functools import lru_cache
from itertools import pairwise

#: A span of the text and the kind of secret in it.
Found = tuple[int, int, str]

#: The start of a value tells as much as the whole, and bounds the work.
_JUDGED_CHARS = 80
#: Each detector asks about a value several times, and a log repeats it.
_VALUES_KEPT = 256
#: The letters that commonly follow each letter: 95% of the pairs in the words of Python's standard library.
_FOLLOWERS = (
    "abcdgiklmnprstuvwxy baeijlorsuy cacehiklmorstu dadeilorstu eabcdefgilmnopqrstvwxy faefilorstu gaehilnorsu "
    "haeiort iabcdefglmnoprstvxz keis ladeilopstuy mabdeimopsu nacdefgiklnopstuv oabcdfgiklmnoprstuvw "
    "paeiloprstuy qu racdefgiklmnoprstuvy sacehiklopstuy tacdefhilmoprstuy uabcefilmnoprst vaei waehinors "
    "xceipt ynpst ze"
)
_ORDINARY_PAIRS = frozenset(
    [letters[0] + follower for letters in _FOLLOWERS.split() for follower in letters[1:]]
    + ["ey", "sw", "ja", "je", "jo", "ju", "js", "ff", "af", "hu", "vo", "ka", "ud", "ug", "db", "ql", "sq"]
)
#: Words that stand where a value would: constants, types, states, and the defaults that everyone knows.
_NO_VALUES = frozenset(
    """
    none null nil true false undefined yes no on off str string bytes int integer number bool boolean text
    varchar any object unknown never void required optional empty blank unset missing invalid incorrect wrong
    expired hidden masked redacted removed filtered omitted encrypted hashed plain plaintext default auto
    enabled disabled failed passed skipped error ok done todo tbd value input prompt await async self this
    lambda include inherit same-origin omit write read admin root postgres mysql guest user username
    """.split()  # noqa: SIM905
)
#: A value in words that has one of these tells the reader what to put there.
_PLACEHOLDER_WORDS = frozenset(
    """
    your yours here example sample placeholder dummy fake mock stub test testing changeme change replace insert
    enter foo bar baz xxx xxxx redacted some invalid wrong
    """.split()  # noqa: SIM905
)
SECRET_WORDS = frozenset(
    "password passwd passphrase pass pwd pw secret token key apikey credential credentials".split()  # noqa: SIM905
)
_FILLER_WORDS = frozenset(["my", "the", "a", "new", "old", "user", "db", "api", "access", "auth", "client"])
_REFERENCE = (
    r"\$\{.*\}|\$\{\{?[\w.]*$|\$\(\(?[a-z]+\b|\$\(\w+\)|\{\{[ .\w-]|\{\{$|\{%|<%=?$"
    r"|#\{\w|%\(\w+\)s|%\w+%$|%[sdvqr]$|\$\d$"
    r"|\{[\w.:!\[\]'\"()]*\}|<[\w |:./'-]+>|\[[\w -]+\]$|(?:op|vault|arn|env|file|ref\+\w+):"
)
_TECHNICAL = (
    r"(?:sha|md|aes|rsa|hs|rs|es|utf|base|argon|pbkdf|pkcs|oauth|ed|secp|x|v|u|i|u?int|float|bytes|hmac-sha|ipv"
    r"|tls|ssl|rfc|iso|http|cve|python|latin)[-_#]?\d[\d.]*(?:[a-z]{0,5}\d?|(?:[-_][a-z\d]+)+)$"
    r"|[\d.]+\+?-?(?:ms|[smhdk]|[kmg]i?b|(?:bit|byte|char|character|digit|day|hour|minute|second)s?)$"
    r"|[\w.+-]+@[\w-]+(?:\.[\w-]+)*\.(?:com|org|net|io|dev|test)$"
)
_REGULAR_EXPRESSION = r"\[[^\]]*(?:a-z|A-Z|0-9)|\[\^[^\]]+\][*+]|\(\?(?:P<|:)|\\[sdw][*+{]"
_PATH = r"(?:~|\.{1,2}|[A-Za-z]:)?[/\\][\w.-]|[a-z][a-z\d+]*://|[\w./-]+\.(?:pem|key|json|txt|ya?ml|env|[jt]sx?|py|go|md)\b"
_FILE_IN_A_FOLDER = r"[a-z][a-z_-]{2,}/[\w./-]+\.[a-z][a-z\d]{1,4}"


class Look(IntEnum):
    """How much a value looks like a secret. The less its surroundings say, the more it must."""

    NO_VALUE = 0
    #: Words or digits: `swordfish`, `postgres-auth-v2`.
    PLAIN = 1
    #: What people choose for a password: `hunter22`, `P@ssw0rd!`.
    CHOSEN = 2
    RANDOM = 3


def judge(value: str) -> Look:
    return _judge(value[:_JUDGED_CHARS])


@lru_cache(maxsize=_VALUES_KEPT)
def _judge(value: str) -> Look:
    if len(value) < 4 or value.lower() in _NO_VALUES or "[redacted" in value or len(set(value)) == 1:
        return Look.NO_VALUE
    if value.endswith(("...", "…", "***")) or "****" in value or "xxxxx" in value.lower():  # Already masked.
        return Look.NO_VALUE
    if re.search(_REGULAR_EXPRESSION, value):
        return Look.NO_VALUE
    # An address on a blockchain.
    if len(value) == 42 and value.startswith("0x") and is_hexadecimal(value[2:]):
        return Look.NO_VALUE
    oddness = _oddness(value)
    if oddness < 0.5 and (re.match(_REFERENCE, value) or _is_variable(value)):
        return Look.NO_VALUE
    if re.match(_PATH, value) and (oddness < 0.35 or "://" in value):
        return Look.NO_VALUE
    if re.fullmatch(_FILE_IN_A_FOLDER, value):  # However random its name is.
        return Look.NO_VALUE
    if (
        len(value) < 40
        and value.isascii()
        and re.match(_TECHNICAL, value.lower())
        and not is_long_random(value)
    ):
        return Look.NO_VALUE
    if looks_random(value):
        return Look.RANDOM
    words = words_of(value)
    letters = [word for word in words if word.isalpha()]
    if not any(map(str.isalnum, value)) or (
        len(words) > 1 and not _PLACEHOLDER_WORDS.isdisjoint(words) and _is_slug(value)
    ):
        return Look.NO_VALUE
    if (
        letters
        and len(value) >= 6
        and " " not in value
        and re.search(r"[\d!@#$%^&*+=?~]", value.rstrip("!?"))
    ):
        return Look.CHOSEN
    if len(value) >= 10 and value.isalpha() and not value[1:].islower() and not is_wordy(value):
        return Look.CHOSEN  # Too short to be sure that it is random.
    if not _PLACEHOLDER_WORDS.isdisjoint(words) or (
        letters and (SECRET_WORDS | _FILLER_WORDS).issuperset(words)
    ):
        return Look.NO_VALUE
    return Look.PLAIN


def looks_random(value: str) -> bool:
    """Whether a program generated it. That is also true of a hash or an id."""
    value = value[:_JUDGED_CHARS]
    if len(value) < 8 or " " in value or not value.isascii():
        return False
    if len(value) >= 16 and is_hexadecimal(value):
        return not value.replace("-", "").isdigit() and len(set(value)) > 5
    return _oddness(value) >= (0.5 if len(value) < 12 else 0.4 if len(value) < 20 else 0.33)


def is_long_random(value: str, length: int = 16) -> bool:
    return len(value) >= length and looks_random(value)


def is_hexadecimal(value: str) -> bool:
    """As hashes and UUIDs are."""
    return not value.strip("0123456789abcdefABCDEF-")


def is_wordy(value: str) -> bool:
    """Whether it reads as words do, run together or not."""
    return _oddness(value[:_JUDGED_CHARS]) < 0.27


def is_made_of_words(value: str) -> bool:
    """Whether words make up half of it, as they do of `PBKDF2PasswordHasher`, which looks random as a whole."""
    value = value[:_JUDGED_CHARS]
    found = re.findall(r"[A-Z]?[a-z]{3,}|[A-Z]{4,}(?![a-z])", value)
    return 2 * sum(len(word) for word in found if _oddness(word) < 0.15) >= len(value)


def is_label(value: str) -> bool:
    """Whether it is made like the name of a thing: `postgres-auth-v2`, `PROJ-12`, `#12a`, but not `Maple-712`."""
    joined = re.fullmatch(r"[A-Za-z\d]+(?:[-_./:=]+[A-Za-z\d]+)+/?|[-#/(\[.].*", value)
    return bool(joined) and not re.fullmatch(r"[A-Za-z][a-z]+[-_.]\d{2,}", value)


def is_unmistakable(value: str) -> bool:
    """Whether it can hardly be anything but a password, if one is being spoken of."""
    look = judge(value) if len(value) >= 8 else Look.NO_VALUE
    if look < Look.CHOSEN or is_code(value) or re.search(r'&&["(\w]\w{2}|"==', value):
        return False
    if is_label(value) and (look < Look.RANDOM or "/" in value):
        return False
    if look == Look.RANDOM and not value.islower() and not value.isupper() and not is_hexadecimal(value):
        return len(value) >= 12 or not value.isalpha()
    signed = re.search(r"[!@#$%^&*]", value) and re.search(r"\d", value)
    return bool(signed or re.fullmatch(r"[A-Za-z][A-Za-z]{3,}[-_.]?\d{2,}", value))


def goes_on_with_a_sentence(word: str) -> bool:
    """Whether a word after a flag is more likely part of a sentence about that flag than its argument."""
    common = ("option", "options", "argument", "instead", "because", "without", "before", "should")
    return word.isalpha() and (len(word) < 6 or word.endswith(("ed", "ly", "ts", "es")) or word in common)


def is_token(value: str) -> bool:
    """Whether it keeps to the characters that generated tokens are written in."""
    return re.fullmatch(r"[\w+/=.~%:|-]+", value) is not None


def is_code(value: str) -> bool:
    """Whether a value without quotes is an expression or a type."""
    value = value[:_JUDGED_CHARS]
    start = re.match(
        r"""[&*!(\[{<.@:]*(?:[A-Za-z_$][\w$]*(?:[.?!]?[(\[<]|\)*[?!]?\.[A-Za-z_#]|::|->|\{|\+?["'`])|["'])""",
        value,
    )
    if not start:
        return (
            bool(re.match(r"(?:[&*(\[{<!@:]+|\[\d*\])[A-Za-z_]+\d{0,2}\W*$", value)) and _oddness(value) < 0.4
        )
    # Short names make code look odd, but it has few signs other than brackets and quotes.
    return _oddness(value) < (0.3 if re.search(r"[#%^~@]|\$\W|\d[A-Za-z]+\d", value) else 0.45)


def words_of(text: str) -> list[str]:
    """The words and numbers of an identifier or a phrase, in lower case."""
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\dA-Za-z_]+", text)]


def _is_slug(value: str) -> bool:
    return ("-" in value or "_" in value) and value.replace("-", "").replace("_", "").isalnum()


def _is_variable(value: str) -> bool:
    return value[0] == "$" and bool(
        re.match(
            r"\$(?:env:)?(?:[A-Z_][A-Z\d_]*|[A-Za-z_]+|\w*(?i:_|pass|token|secret|key)\w*)(?:$|[-/:.\[)\"])",
            value,
        )
    )


@lru_cache(maxsize=_VALUES_KEPT)
def _oddness(value: str) -> float:
    """The share of neighbouring characters that words, numbers and identifiers seldom have side by side."""
    odd = 0.0
    for at, (one, two) in enumerate(pairwise(value)):
        if one.isalpha() and two.isalpha():
            if one.islower() and two.isupper():  # Odd unless a word begins.
                odd += (
                    value[at + 1 : at + 3].lower() not in _ORDINARY_PAIRS
                    or not value[at + 2 : at + 4].islower()
                )
            elif one.isupper() and two.islower() and at and value[at - 1].isupper():
                odd += 1
            else:
                odd += (one + two).lower() not in _ORDINARY_PAIRS
        elif one.isalnum() and two.isalnum():
            odd += one.isdigit() != two.isdigit()
        elif one in "!@#$%^&*?~+|;" or two in "!@#$%^&*?~+|;":
            odd += 0.75
        elif one not in "_-./ " and two not in "_-./ ":
            odd += 0.4
    return odd / max(len(value) - 1, 1)
