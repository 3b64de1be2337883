"""Secrets that the text names: `DB_PASSWORD=...`, `"apiKey": "..."`, `--token ...`, "the password is ...".

Three things are weighed: what the name says, how firmly the syntax binds a value to it, and how the value
looks. A random value needs little of the first two, and plain words need both.
"""

import re
from collections.abc import Iterator, Sequence
from enum import IntEnum
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from hardwon.text.redaction.values import (
    SECRET_WORDS,
    Found,
    Look,
    is_code,
    is_hexadecimal,
    is_label,
    is_long_random,
    is_token,
    is_unmistakable,
    is_wordy,
    judge,
    words_of,
)


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


#: Of Redis, whose settings have no sign between name and value.
_DIRECTIVES = ("requirepass", "masterauth")
_PASSWORD_ENDINGS = ("password", "passwd", "passphrase", "passcode", "passwort", *_DIRECTIVES)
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
#: nginx passes requests on.
_PASSING_ON = _words("proxy fastcgi uwsgi scgi grpc memcached first second render")
_SCHEME = r"(?:(?i:bearer|basic|token|api-?key|bot|key|ssws|digest|negotiate|oauth) +)?"

#: What may stand between a name and its value, tried in this order.
_CLOSE = r"""["'`]?[\]*]{0,2}"""
_PAIRED = (
    r"""["']?(?:,?\s{1,40}|,|\s\{\s+(?:\w+ +=.*\s+){0,2}?)["']?(?i:(?:parameter)?value|default|content)["']?"""
    r" {0,12}[:=][ \t]*|</(?:key|name)>\s{0,40}<\w+>"
)
_SIGN = (
    rf"""{_CLOSE}(?:\[\d*\]|\??: ?&?(?:'static )?[A-Za-z\[\]]{{3,12}}\??(?= ?= ?["'])| string(?= =))?"""
    r"""(?P<before>[ \t]{0,40})(?:[:?]=|=>|<-|={1,3}|:(?!:)|[：＝])(?:\*\*(?= ))?(?P<after>[ \t]{0,40})"""
)
_ELEMENT = r"""["']?(?: [^<>]{0,100})?>\s*+(?:<!\[CDATA\[|(?=[^<\s]++\s*+</))"""
_ARGUMENT = (
    r"""\((?=["'])|["']\)? ?(?:,|\|\||\?\?|\?:|or\b) ?(?=["'])| ?(?:\|\||\?\?) ?(?=["'])|`? *(?:\||→|-+>) *"""
)
#: A quotation, with what may wrap it: `b"`, `String::from("`, `ConvertTo-SecureString "`.
_OPENING = (
    r"""(?:[rbu@L]|(?:(?:new )?[A-Za-z:.]{1,20}|\[\]byte)\(|ConvertTo-SecureString (?:-String )?)?"""
    r"""("{3}|["'`“‘「])"""
)
_CLOSING = {"“": "”", "‘": "’", "「": "」"}
#: Chinese and its punctuation end a value as a space does.
_BARE = r"[!-~\xa1-\u04ff]{1,%d}"
_PASSPHRASE = r"[A-Za-z][a-z]{3,}(?:-[A-Za-z][a-z]{3,}){3,}"
_PEEK, _LONGEST = 120, 10_000
#: Words of a sentence that lead from a name to its value.
_LINKS = _words("is 's was to be are now as ist lautet es est")
_PREPOSITIONS = _words("for on in at of from by via the user account")
_SENTENCE_WORDS, _SENTENCE_CHARS = 9, 100
_SENTENCE_END = r"[.!?](?:\s|$)(?<=[a-z]..)|[。！？]|(?<![:：\r\n])[\r\n]|\[redacted"
_SAID_BEFORE = r"""(?<!\S)["'`]?(\S{6,100}?)["'`]? (?:as|is) (?:the|my|our|your|a) (?:\w+ )?$"""


class _Bond(IntEnum):
    """How firmly the syntax says that a value is the name's."""

    #: Side by side: `password x`, `f("PASSWORD", "x")`.
    LOOSE = 1
    #: With a sign between, as both code and prose have it.
    ASSIGNED = 2
    #: A literal for certain: quoted, a flag's argument, or a whole line of a configuration file.
    LITERAL = 3
    #: `NAME=value`.
    ENVIRONMENT = 4


class _Name(NamedTuple):
    kind: str
    #: Whether it names a secret outright, unlike `key` or `PASSWORD_RESET`.
    sure: bool


def find(text: str, lowered: str, cues: Sequence[str]) -> Iterator[Found]:
    """`lowered` is the text in lower case, and `cues` are the parts of secrets' names that are in it."""
    name_end, secret = 0, range(0)
    for at, cue in sorted((place, one) for one in cues for place in _places(lowered, one)):
        if at < name_end or at in secret:
            continue
        start, name_end = _name_around(text, at) if cue.isascii() else (at, at + len(cue))
        for found in _after_name(text, start, name_end, cue):
            secret = range(found[0], found[1])
            yield found


def find_in_field(key: str, value: str) -> Iterator[Found]:
    """The whole value, if it is a secret under this key of a JSON object."""
    name = _classify(key[-64:], "")
    if name and "\n" not in value and _is_secret(name, _Bond.LITERAL, value):
        yield 0, len(value), name.kind


def _places(text: str, cue: str) -> Iterator[int]:
    at = text.find(cue)
    while at >= 0:
        yield at
        at = text.find(cue, at + 1)


def _name_around(text: str, at: int) -> tuple[int, int]:
    letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-."
    before, after = text[max(at - 64, 0) : at], text[at : at + 64]
    rest = after[: len(after) - len(after.lstrip(letters))].rstrip(".-")
    return at - len(before) + len(before.rstrip(letters)), at + len(rest)


@lru_cache(maxsize=1024)
def _classify(name: str, word_before: str) -> _Name | None:
    if name.endswith(_FOREIGN_PASSWORDS):
        return _Name("password", sure=True)
    words = words_of(
        name[2:] if name.startswith(("-D", "-P")) and name[2:3].islower() and not name[1:].istitle() else name
    )
    for at in reversed(range(len(words))):
        previous = words[at - 1] if at else word_before
        if found := _classify_word(words[at], previous, alone=len(words) == 1):
            rest = [word for word in words[at + 1 :] if not word.isdigit()]
            public = "public" in (word_before, *words[:at][-2:]) or (at and previous in _NOT_SECRET_BEFORE)
            if public or _ABOUT_IT.intersection(rest[-1:]):
                return None
            itself = _SAME_THING.issuperset(rest) and words[0] not in _NOT_SECRET_FIRST
            return found._replace(sure=found.sure and itself)
    return None


def _classify_word(word: str, previous: str, *, alone: bool) -> _Name | None:
    if word.endswith(_PASSWORD_ENDINGS):
        return _Name("password", sure=True)
    if re.fullmatch(_SHORT_FOR_PASSWORD, word):
        return None if previous in _PASSING_ON else _Name("password", sure=not alone or word != "pass")
    if word.endswith("secret") or word in ("credential", "credentials", "creds", "mnemonic"):
        return _Name("secret", sure=True)
    if word.endswith("token") or word in ("authorization", "bearer"):
        return _Name("token", sure=True)
    if word.endswith("key") and (word[:-3] or previous) in _SECRET_KEYS:
        return _Name("secret" if "secret" in (word[:-3], previous) else "key", sure=True)
    return _Name("key", sure=False) if word in _HINTS else None


class _Mention(NamedTuple):
    """A secret's name where it stands in a text."""

    name: _Name
    written: str
    #: What comes before it on its line, up to a limit.
    line: str
    start: int
    end: int


def _after_name(text: str, start: int, end: int, cue: str) -> Iterator[Found]:
    written, earlier = text[start:end], text[max(start - 200, 0) : start]
    if written.lower().endswith("cookie"):
        yield from _cookies(text, end)
    line = earlier.rpartition("\n")[2].rpartition("\r")[2]
    if cue == "identified ":  # SQL, unless it is English.
        clause = re.match(r"(?i) (?:with \w+ )?by (?:password )?", text[end : end + 60])
        if clause and (written.isupper() or "user " in line.lower()):
            mention = _Mention(_Name("password", sure=True), written, line, start, end)
            yield from _value(text, end + clause.end(), mention, _Bond.ASSIGNED)
        return
    if _is_plain_prose(text, written, line, end):
        return
    if (
        written in ("sig", "signature", "key")
        and line.endswith(("?", "&"))
        and is_long_random(text[end + 1 : end + 21])
    ):
        name: _Name | None = _Name("token", sure=True)
    elif cue.isascii():  # `api key` is one name.
        word_before = line[-24:-1].rpartition(" ")[2].lstrip("*\"'`(").lower() if line.endswith(" ") else ""
        name = _classify(written, word_before)
    else:
        name = _Name("password" if cue in _FOREIGN_PASSWORDS else "key", sure=True)
    if name is None:
        return
    mention = _Mention(name, written, line, start, end)
    if name.kind in ("key", "token") and _is_only_spoken_of(text, mention):
        return
    if bound := _binding(text, mention):
        if found := list(_value(text, bound[0], mention, bound[1])):
            yield from found
            return
        if bound[1] > _Bond.LOOSE and text[end : end + 1] not in ":：":
            return
    if (name.sure or written.lower() == "key") and not line.endswith(("/", "(")):
        yield from _in_sentence(text, mention)


def _is_plain_prose(text: str, written: str, line: str, end: int) -> bool:
    """Whether only words surround a name. Most mentions end here, before any pattern is compiled."""
    if written in _DIRECTIVES or "login " in line or text[end : end + 1] in (":", "："):
        return False
    if not written.islower() and not written.istitle():
        return False
    for word in (*line[-60:].split()[-5:], *text[end : end + _SENTENCE_CHARS].split()[:_SENTENCE_WORDS]):
        if not (_is_word(word) or word in (".", ",", "?", "!", "-")):
            return False
    return True


def _is_only_spoken_of(text: str, mention: _Mention) -> bool:
    """Whether a word follows the name of a key or token, and nothing near it is long and odd enough to be one."""
    after = text[mention.end : mention.end + _SENTENCE_CHARS + 16]
    if (
        not mention.written.islower()
        or mention.written[0] == "-"
        or not after[1:2].isalpha()
        or after[0] != " "
    ):
        return False
    near = (after if ":\n" in after or ":\r" in after else after.partition("\n")[0]).split()[:_SENTENCE_WORDS]
    near += mention.line[-130:].split()[-5:] if mention.name.sure else ()
    return all(len(word) < 16 or is_wordy(word) for word in near)


def _is_word(word: str) -> bool:
    """Whether it is letters as a sentence has them, with any punctuation that follows."""
    letters = word.rstrip(".,?!:").replace("'", "", word[1:-1].count("'"))
    return letters.isalpha() and letters.isascii() and (letters[1:].islower() or len(letters) < 5)


def _binding(text: str, mention: _Mention) -> tuple[int, _Bond] | None:
    """Where the value of a name would begin, and how it is bound to it."""
    _, written, line, _, end = mention
    after = text[end : end + 140]
    if line.endswith("${") and after.startswith((":-", ":=")):
        return end + 2, _Bond.LITERAL
    if written.isupper() and after.startswith("=") and not line.strip():  # The value may begin with a sign.
        return end + 1, _Bond.ENVIRONMENT
    if line.endswith(("<", ":", '="', "='")) and (tag := re.match(_ELEMENT, text[end : end + 2000])):
        return end + tag.end(), _Bond.LITERAL
    if after[:1] == " " and after[1:2].isalnum() and not after.startswith((" string", " value", " default")):
        return end + 1, _spaced(mention, after)
    if pair := re.match(_PAIRED, after):
        return end + pair.end(), _Bond.LITERAL
    if sign := re.match(_SIGN, after):
        at = end + sign.end()
        if below := re.match(r"(?:[|>]-?)?[\r\n]+[ \t]*(?:value: )?", after[sign.end() :]):
            return at + below.end(), _Bond.LOOSE
        return at, _assignment(mention, sign, text[at : at + _PEEK])
    if argument := re.match(_ARGUMENT, after):
        # After the name of a variable of the environment, a quoted argument is its value or its default.
        constant = written.rpartition(".")[2].isupper() and after[argument.end() :].startswith(('"', "'"))
        return end + argument.end(), _Bond.ASSIGNED if constant and not line.endswith(
            (', "', ", '")
        ) else _Bond.LOOSE
    if space := re.match(r"[ \t]+(?:\\\r?\n\s*)?", after):
        return end + space.end(), _spaced(mention, after)
    return None


def _spaced(mention: _Mention, after: str) -> _Bond:
    """The bond of a value that only space parts from its name."""
    written, line = mention.written, mention.line
    if written.startswith("-"):  # In a command, and not in a sentence about the flag, other flags are near.
        in_command = " --" in line or re.match(r" +[^\s.]+(?: +-| *$| *[\r\n\\])", after)
        return _Bond.LITERAL if in_command and line else _Bond.ASSIGNED
    sets = line.endswith(("ENV ", "setx ", "setenv ", "#define ")) and written.isupper()
    sql = (
        written.upper() == "PASSWORD"
        and after.startswith(" '")
        and "user " in line.lower().replace("role", "user")
    )
    netrc = "login " in line and "machine " in line
    return _Bond.LITERAL if sets or sql or netrc or written in _DIRECTIVES else _Bond.LOOSE


def _assignment(mention: _Mention, sign: re.Match[str], rest: str) -> _Bond:
    written, line = mention.written, mention.line
    if sign[0] == "=":
        if written.isupper():
            return _Bond.ENVIRONMENT
        # An option, a part of a URL or a connection string, or a field of a log line.
        if written.startswith("-") or line.endswith((";", "?", "&")) or (line.strip() and "(" not in line):
            return _Bond.LITERAL
    elif not written.isascii() and re.match(r"[!-~]+(?:$|[\r\n，。；])", rest):
        return _Bond.LITERAL
    # The colon belongs to what follows, as to a symbol, or ends the verdict on a test.
    elif sign[0] == " :" or (written == "PASS" and line.endswith("--- ")):
        return _Bond.LOOSE
    starts_line = not line.strip(" \t-*#>+") and not written.startswith(("test_", "self.", "this."))
    indented_code = "=" in sign[0] and sign["before"] and line
    if starts_line and not indented_code and re.match(r"\S+(?<![,;({\[])[ \t]*(?:[\r\n]|$| #)", rest):
        return _Bond.LITERAL
    return _Bond.ASSIGNED


def _value(text: str, at: int, mention: _Mention, bond: _Bond) -> Iterator[Found]:
    """The value that begins at `at`, if it is a secret."""
    name, written, line, _, _ = mention
    if span := _quoted(text, at):
        start, end = span[0] + _scheme(text, span[0]), span[1]
        value, called = text[start:end], "(" in text[at : span[0]]
        if called and value.replace("_", "").isalpha() and is_wordy(value):  # It is looked up by that name.
            return
        if (
            line.endswith((', "', ", '"))
            and bond == _Bond.LOOSE
            and written[0] != "-"
            and not is_unmistakable(value)
        ):
            return  # Both are items of a list.
        if called or text[at] == "`":
            bond = min(bond, _Bond.ASSIGNED)
        elif bond > _Bond.LOOSE:
            bond = _Bond.ENVIRONMENT if _is_constant(mention, value) else max(bond, _Bond.LITERAL)
        if _is_secret(name, bond, value):
            yield start, end, name.kind
        return
    start = at + _scheme(text, at)
    start += text.startswith(("'", '"'), start)  # Of a quotation that was cut short.
    value = _bare(text, start, _PEEK, line, bond)
    if bond == _Bond.LITERAL and _is_constant(mention, value) and not is_code(value):
        bond = _Bond.ENVIRONMENT
    if not _is_secret(name, bond, value):
        return
    if bond < _Bond.ENVIRONMENT:
        if is_code(value) or _is_variable(value, text[start + len(value) : start + len(value) + 1], bond):
            return
        if bond < _Bond.LITERAL and name.kind == "token" and not is_token(value):
            return
        if written.startswith("-") and re.match(r"--?[a-z]+(?:-|=|$)", value):
            return
    yield start, start + len(_bare(text, start, _LONGEST, line, bond)), name.kind


def _is_constant(mention: _Mention, value: str) -> bool:
    """Whether it sets `JWT_SECRET` or the like to a phrase, as an environment file would, and not to a name."""
    phrase = len(value) >= 12 and value.islower() and not {"_", ".", " "} & set(value)
    return phrase and mention.written.isupper() and mention.name.kind in ("password", "secret")


def _scheme(text: str, at: int) -> int:
    """The length of a word such as `Bearer` before a credential."""
    scheme = re.match(_SCHEME, text[at : at + 16]) if " " in text[at : at + 10] else None
    return scheme.end() if scheme else 0


def _quoted(text: str, at: int) -> tuple[int, int] | None:
    """The inside of a quotation that opens at `at`. A quote closes it only where a value can end."""
    if not (opening := re.match(_OPENING, text[at : at + 40])):
        return None
    start, quote = at + opening.end(), _CLOSING.get(opening[1], opening[1])
    end = start - 1
    for _ in range(4):
        end = text.find(quote, end + 1, start + 2000)
        if end < 0 or text.find("\n", start, end) >= 0:
            break
        if re.match(
            r"""[,;:)}\]>/.*`'"]*(?:[^!-~]|$)|[,;]["'\w]+["':=]|[)}\]]+[,;.]|\.\w+\(|></""",
            text[end + len(quote) : end + 40],
        ):
            return start, end
    return None


def _bare(text: str, start: int, most: int, line: str, bond: _Bond) -> str:
    """A value without quotes. It ends at a space, or earlier where what encloses it goes on."""
    run = re.compile(_BARE % most).match(text, start)
    value = run[0] if run else ""
    if value.isalnum():
        return value
    endings = [
        r"(?:\]\]>)?</[\w:.-]+>",
        r"[;&,](?:[a-z_][a-z_.]+|[A-Z_]{3,}|(?:[A-Z][a-z]+)+)=(?!=)",
        r",[a-z]{3,}:",
        "&&$",
    ]
    if line.endswith(("?", "&")):
        endings.append(r"&(?:[a-z][\w.-]*=(?!=)|[a-z]*$)")
    if line or bond != _Bond.ENVIRONMENT:
        endings.append(r"""["'`][,;)}\]]*$""")
    endings.append(r'"[}\]]+,?$|",\s?"')
    if line.count('"') % 2:
        endings.append('"(?![A-Za-z\\d])')
    if line.count("'") % 2 or line.count("`") % 2:
        endings.append("['`](?![A-Za-z\\d])")
    cut = re.split("|".join(endings), value, maxsplit=1)[0]
    if bond == _Bond.ENVIRONMENT and not line.strip() and text[start + len(cut) :][:1] in "\r\n":
        return cut
    return cut.rstrip(".,;:)]}\\") if "{" not in cut else cut.rstrip(".,;:)\\")


def _is_variable(value: str, following: str, bond: _Bond) -> bool:
    """Whether a value without quotes is more likely a variable, a type, or the next key of a mapping."""
    if not value.replace("-", "_").isidentifier():
        return False
    if (
        not value[-1].isdigit()
        and len(words := words_of(value)) > 1
        and SECRET_WORDS.intersection(words[-2:])
    ):
        return "-" not in value and len(words[-1]) > 2
    if not is_wordy(value) and len(value) >= 8:
        return False
    listed = following in (",", ")", ";") and bond < _Bond.LITERAL
    if digits := sum(map(str.isdigit, value)):
        return following == ":" or (listed and digits == 1 and value[0].islower() and value[-1] in "012")
    if bond == _Bond.LITERAL and value[0].isupper() and value.isalpha() and following != ":":
        return value.endswith(("Str", "String", "Bytes", "Field", "Type", "Input", "Hash"))
    return following == ":" or listed or "_" in value or not value[1:].islower()


def _is_secret(name: _Name, bond: _Bond, value: str) -> bool:
    look, password = judge(value), name.kind == "password"
    if look == Look.NO_VALUE:
        return False
    if password and name.sure and re.fullmatch(_PASSPHRASE, value):
        return True
    if password and look > Look.PLAIN:
        if not name.sure:
            return bond == _Bond.ENVIRONMENT or (
                bond > _Bond.LOOSE and (look == Look.RANDOM or is_unmistakable(value))
            )
        return bond > _Bond.LOOSE or look == Look.RANDOM or not is_label(value)
    if not name.sure:
        if look < Look.RANDOM or len(value) < 16 or bond == _Bond.LOOSE:
            return False
        # Under a vague name, a commit or a UUID is more likely just that.
        return bond == _Bond.ENVIRONMENT or (
            is_token(value) and not (len(value) in (36, 40) and is_hexadecimal(value))
        )
    if look == Look.RANDOM:
        return bond > _Bond.LOOSE or (len(value) >= 16 and is_token(value))
    if look == Look.CHOSEN and not is_label(value):
        return bond > _Bond.LOOSE and len(value) >= 8
    return _is_plain_secret(name.kind, bond, value)


def _is_plain_secret(kind: str, bond: _Bond, value: str) -> bool:
    if bond < _Bond.LITERAL:
        return kind == "password" and bond == _Bond.ASSIGNED and value.isdigit() and len(value) >= 6
    # Labels and messages speak of the password: "Enter password", "user_password".
    speaks_of_it = not SECRET_WORDS.isdisjoint(words_of(value[:_PEEK]))
    if " " in value:
        phrase = re.fullmatch(r"[a-z]{3,}(?: [a-z]{3,})+", value)
        return kind in ("password", "secret") and bool(phrase) and not speaks_of_it
    if bond == _Bond.ENVIRONMENT:
        variable = speaks_of_it and value.isupper() and "_" in value
        return not variable and (kind == "password" or len(value) >= 8)
    if kind == "password":
        return not speaks_of_it and not value.isupper() and value.isascii()
    return kind != "token" and re.fullmatch("[a-z]{10,}", value) is not None


def _in_sentence(text: str, mention: _Mention) -> Iterator[Found]:
    """The value in "the password for staging is now x" or "use x as the token"."""
    name, written, line, start, end = mention
    sentence = re.split(_SENTENCE_END, text[end : end + _SENTENCE_CHARS], maxsplit=1)[0]
    link, previous, position = "" if written.isascii() else ":", "", 0
    for word in islice(re.finditer(_BARE % _PEEK, sentence), _SENTENCE_WORDS):
        if sentence[position : word.start()].strip():  # Words in another script, which may say "is".
            link = ":"
        # After a preposition comes what the secret is for, not the secret.
        introduced = link or (word.start() and len(word[0]) >= 8 and previous not in _PREPOSITIONS)
        if introduced and _could_be_a_value(word[0]):
            bracketed = word[0].startswith("(") and word[0].rstrip(".,").endswith(")")
            at, link = end + word.start() + bracketed, link or ":" * bracketed
            first, last = _quoted(text, at) or (at, at + len(_bare(text, at, 4 * _PEEK, line, _Bond.LOOSE)))
            if last - first >= 6 and _is_said(name, text[first:last], link, quoted=first > at):
                yield first, last, name.kind
                return
        signed = word[0][-1] in ":=" or word[0] in ("->", "-")
        previous, position = word[0], word.end()
        link = previous if previous in _LINKS else ":" if signed else ""
    said = re.search(_SAID_BEFORE, line) if " as " in line[-30:] or " is " in line[-30:] else None
    if said and name.sure and _is_said(name, said[1], ":", quoted=False):
        yield start - len(line) + said.start(1), start - len(line) + said.end(1), name.kind


def _could_be_a_value(word: str) -> bool:
    if len(word) < 6 or (len(word) < 20 and _is_word(word)):
        return False
    name, sign, _ = word.partition("=")  # `NAME=value` is judged by its own name.
    return not (sign and len(name) >= 4 and re.fullmatch(r"[\"'`]?[A-Za-z_.-]+", name) and is_wordy(name))


def _is_said(name: _Name, value: str, link: str, *, quoted: bool) -> bool:
    """Whether a word of a sentence about a secret is that secret. `link` is the word or sign that leads to it."""
    if name.kind == "password" and link:
        if judge(value) == Look.PLAIN and not re.fullmatch(_PASSPHRASE, value):
            return value.isdigit() or (
                quoted and link in ("is", "was") and value.isalpha() and value.islower()
            )
        return _is_secret(name, _Bond.LOOSE, value) and (quoted or not is_code(value))
    if name.kind in ("password", "secret") and is_unmistakable(value):
        return True
    if len(value) < 16 or not is_token(value) or judge(value) < Look.RANDOM or is_code(value):
        return False
    if link and name.sure:
        return True
    # With less to go by, what could be a hash, an id or a path is left alone.
    mixed_case = not value.islower() and not value.isupper()
    return bool(link or name.sure) and mixed_case and any(map(is_long_random, re.split(r"[_./-]", value)))


def _cookies(text: str, end: int) -> Iterator[Found]:
    if header := re.match(r"""["']?(?:[:=] ?| (?=["']))([^\r\n]*)""", text[end : end + 1000]):
        for cookie in re.finditer(r"=([\w%+/=.:|~-]{16,})", header[1]):
            if is_long_random(cookie[1]):
                yield end + header.start(1) + cookie.start(1), end + header.start(1) + cookie.end(1), "token"
