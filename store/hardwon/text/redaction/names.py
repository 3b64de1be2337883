"""What a name such as `DB_PASSWORD` or `apiKey` says of its value."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from hardwon.text.redaction.values import words_of


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


#: Of Redis, whose settings have no sign between name and value.
DIRECTIVES = ("requirepass", "masterauth")
_PASSWORD_ENDINGS = ("password", "passwd", "passphrase", "passcode", "passwort", *DIRECTIVES)
#: These mean a password only as a part of a longer name, or with a value that looks like one.
_SHORT_FOR_PASSWORD = r"(?:db|ssh|store|key|user|admin|root|smtp|ftp|mysql|pg)?(?:pass|pwd|pw)|psk"
_FOREIGN_PASSWORDS = ("密码", "密碼", "口令", "パスワード", "비밀번호", "пароль", "contraseña")
_HINTS = _words("key keys auth cred pat salt pepper tokens secrets passwords sig signature")
#: A key of one of these sorts is a secret. Most keys are those of a map.
_SECRET_KEYS = _words(
    "api access secret private priv auth signing encryption license licence master account client app admin "
    "subscription service consumer shared preshared deploy write role jwt hmac aes"
)
#: Before the telling word, these make the name that of something public, or of a secret kept elsewhere.
_NOT_SECRET_BEFORE = _words(
    "public pub publishable existing cache idempotency primary foreign partition sort object row host site "
    "page continuation pagination cancellation eos bos pad unk"
)
#: A name that begins so is that of a switch, a limit or a test.
_NOT_SECRET_FIRST = _words("is has use no allow enable disable require skip show ask max min num")
#: After it, these leave the name that of the secret itself,
_SAME_THING = _words(
    "prod production dev staging test local live value base data b hex plain raw old new str"
)
#: and these make it the name of something about the secret.
_ABOUT_IT = _words(
    "file path dir url uri endpoint name names id ids ref arn type length len size count limit min max policy "
    "field header prefix env var algorithm method mode expiry expires expiration ttl timeout version hint label "
    "regex pattern error provider format usage fingerprint at sha digest"
)
#: What follows one of these identifies a thing.
_IDENTIFIED = _words(
    "commit md hash checksum integrity etag uuid guid rev revision request trace session build image pod container "
    "user username code thumbprint serial"
)
#: nginx passes requests on.
_PASSING_ON = _words("proxy fastcgi uwsgi scgi grpc memcached first second render")


class Name(NamedTuple):
    kind: str
    #: Whether it names a secret outright, unlike `key` or `PASSWORD_RESET`.
    sure: bool


@lru_cache(maxsize=1024)
def classify(name: str, word_before: str) -> Name | None:
    """None if it names no secret. The last telling word decides, with those on either side of it."""
    if name.endswith(_FOREIGN_PASSWORDS):
        return Name("password", sure=True)
    if name == "AUTH" or (name == "passe" and word_before == "de"):  # Redis's command, and French.
        return Name("secret" if name == "AUTH" else "password", sure=True)
    words = words_of(
        name[2:] if name.startswith(("-D", "-P")) and name[2:3].islower() and not name[1:].istitle() else name
    )
    for at in reversed(range(len(words))):
        previous = words[at - 1] if at else word_before
        if found := _classify_word(words[at], previous, alone=len(words) == 1 and name[0] != "-"):
            rest = [word for word in words[at + 1 :] if not word.isdigit()]
            public = "public" in (word_before, *words[:at][-2:]) or (at and previous in _NOT_SECRET_BEFORE)
            if public or _ABOUT_IT.intersection(rest[-1:]):
                return None
            itself = _SAME_THING.issuperset(rest) and words[0] not in _NOT_SECRET_FIRST
            return found._replace(sure=found.sure and itself)
    return None


def _classify_word(word: str, previous: str, *, alone: bool) -> Name | None:
    if word.endswith(_PASSWORD_ENDINGS):
        return Name("password", sure=True)
    if re.fullmatch(_SHORT_FOR_PASSWORD, word):
        return None if previous in _PASSING_ON else Name("password", sure=not alone or word != "pass")
    if word.endswith("secret") or word in ("credential", "credentials", "creds", "mnemonic"):
        return Name("secret", sure=True)
    if word.endswith("token") or word in ("authorization", "bearer"):
        return Name("token", sure=True)
    if word.endswith("key") and (word[:-3] or previous) in _SECRET_KEYS:
        return Name("secret" if "secret" in (word[:-3], previous) else "key", sure=True)
    return Name("key", sure=False) if word in _HINTS else None


def places(text: str, cue: str) -> Iterator[int]:
    at = text.find(cue)
    while at >= 0:
        yield at
        at = text.find(cue, at + 1)


def name_around(text: str, at: int) -> tuple[int, int]:
    letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-."
    before, after = text[max(at - 64, 0) : at], text[at : at + 64]
    rest = after[: len(after) - len(after.lstrip(letters))].rstrip(".-")
    return at - len(before) + len(before.rstrip(letters)), at + len(rest)


@lru_cache(maxsize=1024)
def names_something_else(name: str, *, of_a_key: bool = False) -> bool:
    """Whether what follows this word is no secret: "commit ...", `request_id=...`, or the "cache" of "cache key"."""
    last = "".join(words_of(name.rstrip("0123456789"))[-1:])
    return last in _NOT_SECRET_BEFORE or (not of_a_key and (last in _ABOUT_IT or last in _IDENTIFIED))
