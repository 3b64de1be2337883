"""Secrets that the text names: `DB_PASSWORD=...`, `"apiKey": "..."`, `--token ...`, "the password is ...".

Three things are weighed: what the name says (`names`), how firmly a value is bound to it (`syntax`), and how
the value looks (`values`). A random value needs little of the first two, and plain words need both.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from hardwon.text.redaction.names import DIRECTIVES, Name, classify, name_around, names_something_else, places
from hardwon.text.redaction.syntax import (
    BARE,
    LONGEST,
    PEEK,
    Bond,
    Mention,
    bare_value,
    binding,
    quotation,
    scheme_length,
)
from hardwon.text.redaction.values import (
    SECRET_WORDS,
    Found,
    Look,
    goes_on_with_a_sentence,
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

_PASSPHRASE = r"[A-Za-z][a-z]{3,}(?:-[A-Za-z][a-z]{3,}){3,}"
#: Words of a sentence that lead from a name to its value.
_LINKS = ("is", "'s", "was", "to", "be", "are", "now", "as", "ist", "lautet", "es", "est")
_PREPOSITIONS = ("for", "on", "in", "at", "of", "from", "by", "via", "the", "user", "account")
_SENTENCE_WORDS, _SENTENCE_CHARS = 9, 100
_SENTENCE_END = r"[.!?](?:\s|$)(?<=[a-z]..)|[。！？]|(?<![:：\r\n])[\r\n]|\[redacted"
_SAID_BEFORE = r"""(?<!\S)["'`]?(\S{6,100}?)["'`]? (?:as|is) (?:the|my|our|your|a) (?:\w+ )?$"""


def find(text: str, lowered: str, cues: Sequence[str]) -> Iterator[Found]:
    """`lowered` is the text in lower case, and `cues` are the parts of secrets' names that are in it."""
    name_end, secret = 0, range(0)
    for at, cue in sorted((place, one) for one in cues for place in places(lowered, one)):
        if at < name_end or at in secret:
            continue
        start, name_end = name_around(text, at) if cue.isascii() else (at, at + len(cue))
        for found in _after_name(text, start, name_end, cue):
            secret = range(found[0], found[1])
            yield found


def find_in_field(key: str, value: str) -> Iterator[Found]:
    """The whole value, if it is a secret under this key of a JSON object."""
    name = classify(key[-64:], "")
    if name and "\n" not in value and _is_secret(name, Bond.LITERAL, value):
        yield 0, len(value), name.kind


def _after_name(text: str, start: int, end: int, cue: str) -> Iterator[Found]:
    written, earlier = text[start:end], text[max(start - 200, 0) : start]
    if written.lower().endswith("cookie"):
        yield from _cookies(text, end)
    line = earlier.rpartition("\n")[2].rpartition("\r")[2]
    if cue == "identified ":  # SQL, unless it is English.
        clause = re.match(r"(?i) (?:with \w+ )?by (?:password )?", text[end : end + 60])
        if clause and (written.isupper() or "user " in line.lower()):
            mention = Mention(Name("password", sure=True), written, line, start, end)
            yield from _value(text, end + clause.end(), mention, Bond.ASSIGNED)
        return
    if _is_plain_prose(text, written, line, end):
        return
    if (name := _name(text, written, line, end)) is None:
        return
    mention = Mention(name, written, line, start, end)
    if name.kind in ("key", "token") and _is_only_spoken_of(text, mention):
        return
    if bound := binding(text, mention):
        if found := list(_value(text, bound[0], mention, bound[1])):
            yield from found
            return
        if bound[1] > Bond.LOOSE and text[end : end + 1] not in ":：":
            return
    if (name.sure or written.lower() == "key") and not line.endswith(("/", "(")):
        yield from _in_sentence(text, mention)


def _name(text: str, written: str, line: str, end: int) -> Name | None:
    in_url = line.endswith(("?", "&")) and is_long_random(text[end + 1 : end + 21].partition("&")[0], 12)
    if in_url and written in ("sig", "signature", "key"):
        return Name("token", sure=True)
    if not written.isascii():
        return classify(written.lower(), "") or Name("key", sure=True)
    # `api key` is one name.
    word_before = line[-24:-1].rpartition(" ")[2].lstrip("*\"'`(").lower() if line.endswith(" ") else ""
    return classify(written, word_before)


def _is_plain_prose(text: str, written: str, line: str, end: int) -> bool:
    """Whether only words surround a name. Most mentions end here, before any pattern is compiled."""
    if written in DIRECTIVES or "login " in line or text[end : end + 1] in (":", "："):
        return False
    if not written.islower() and not written.istitle():
        return False
    for word in (*line[-60:].split()[-5:], *text[end : end + _SENTENCE_CHARS].split()[:_SENTENCE_WORDS]):
        if not (_is_word(word) or word in (".", ",", "?", "!", "-")):
            return False
    return True


def _is_only_spoken_of(text: str, mention: Mention) -> bool:
    """Whether a word follows the name of a key or token, and nothing near it is long and odd enough to be one."""
    after = text[mention.end : mention.end + _SENTENCE_CHARS + 16]
    word_follows = after[:1] == " " and after[1:2].isalpha()
    if not word_follows or not mention.written.islower() or mention.written[0] == "-":
        return False
    near = (after if ":\n" in after or ":\r" in after else after.partition("\n")[0]).split()[:_SENTENCE_WORDS]
    near += mention.line[-130:].split()[-5:] if mention.name.sure else ()
    return all(len(word) < 16 or is_wordy(word) for word in near)


def _is_word(word: str) -> bool:
    """Whether it is letters as a sentence has them, with any punctuation that follows."""
    letters = word.rstrip(".,?!:").replace("'", "", word[1:-1].count("'"))
    return letters.isalpha() and letters.isascii() and (letters[1:].islower() or len(letters) < 5)


def _value(text: str, at: int, mention: Mention, bond: Bond) -> Iterator[Found]:
    """The value that begins at `at`, if it is a secret."""
    name, written, line, _, _ = mention
    if span := quotation(text, at):
        start, end = span[0] + scheme_length(text, span[0]), span[1]
        value, called = text[start:end], "(" in text[at : span[0]]
        if called and value.replace("_", "").isalpha() and is_wordy(value):  # It is looked up by that name.
            return
        if mention.listed and bond == Bond.LOOSE and written[0] != "-" and not is_unmistakable(value):
            return
        if called or text[at] == "`":
            bond = min(bond, Bond.ASSIGNED)
        elif bond > Bond.LOOSE:
            bond = Bond.ENVIRONMENT if _is_constant(mention, value) else max(bond, Bond.LITERAL)
        if _is_secret(name, bond, value) and (name.sure or not _names_its_kind(written, value)):
            yield start, end, name.kind
        return
    start = at + scheme_length(text, at)
    start += text.startswith(("'", '"'), start)  # Of a quotation that was cut short.
    value = bare_value(text, start, PEEK, line, bond)
    if bond == Bond.LITERAL and _is_constant(mention, value) and not is_code(value):
        bond = Bond.ENVIRONMENT
    if not _is_secret(name, bond, value):
        return
    if not name.sure and _names_its_kind(written, value):
        return
    if bond < Bond.ENVIRONMENT:
        if is_code(value) or _is_variable(value, text[start + len(value) : start + len(value) + 1], bond):
            return
        if bond < Bond.LITERAL and name.kind == "token" and not is_token(value):
            return
        after_a_flag = written.startswith("-") and text[mention.end] != "="
        if after_a_flag and (
            re.match(r"--?[a-z]+(?:-|=|$)", value) or (value.islower() and goes_on_with_a_sentence(value))
        ):
            return
    yield start, start + len(bare_value(text, start, LONGEST, line, bond)), name.kind


def _names_its_kind(written: str, value: str) -> bool:
    """Whether it is a class or a choice, which ends as its setting does: `PASSWORD_ENCODER=Argon2Encoder`."""
    return words_of(value[-PEEK:])[-1:] == words_of(written)[-1:]


def _is_constant(mention: Mention, value: str) -> bool:
    """Whether it sets `JWT_SECRET` or the like to a phrase, as an environment file would, and not to a name."""
    phrase = len(value) >= 12 and value.islower() and not {"_", ".", " "} & set(value)
    return phrase and mention.written.isupper() and mention.name.kind in ("password", "secret")


def _is_variable(value: str, following: str, bond: Bond) -> bool:
    """Whether a value without quotes is more likely a variable, a type, or the next key of a mapping."""
    if not value.replace("-", "_").isidentifier():
        return False
    words = words_of(value)
    if len(words) > 1 and not words[-1].isdigit() and SECRET_WORDS.intersection(words[-2:]):
        return "-" not in value and len(words[-1]) > 2
    if not is_wordy(value) and len(value) >= 8:
        return False
    listed = following in (",", ")", ";") and bond < Bond.LITERAL
    if digits := sum(map(str.isdigit, value)):
        return following == ":" or (listed and digits == 1 and value[0].islower() and value[-1] in "012")
    if bond == Bond.LITERAL and value[0].isupper() and value.isalpha() and following != ":":
        return value.endswith(("Str", "String", "Bytes", "Field", "Type", "Input", "Hash"))
    return following == ":" or listed or "_" in value or not value[1:].islower()


def _is_secret(name: Name, bond: Bond, value: str) -> bool:
    look, password = judge(value), name.kind == "password"
    if look == Look.NO_VALUE:
        return False
    # A GPG key's id.
    if name.kind == "key" and len(value) == 16 and value.isupper() and is_hexadecimal(value):
        return False
    if password and name.sure and re.fullmatch(_PASSPHRASE, value):
        return True
    if password and look > Look.PLAIN:
        if not name.sure:
            telling = look == Look.RANDOM or is_unmistakable(value)
            return bond == Bond.ENVIRONMENT or (bond > Bond.LOOSE and telling)
        return bond > Bond.LOOSE or look == Look.RANDOM or not is_label(value)
    if not name.sure:
        if look < Look.RANDOM or len(value) < 16 or bond == Bond.LOOSE:
            return False
        # Under a vague name, a commit or a UUID is more likely just that.
        an_id = len(value) in (36, 40) and is_hexadecimal(value)
        return bond == Bond.ENVIRONMENT or (is_token(value) and not an_id)
    if look == Look.RANDOM:
        return bond > Bond.LOOSE or (len(value) >= 16 and is_token(value))
    if look == Look.CHOSEN and not is_label(value):
        return bond > Bond.LOOSE and len(value) >= 8
    return _is_plain_secret(name.kind, bond, value)


def _is_plain_secret(kind: str, bond: Bond, value: str) -> bool:
    if bond < Bond.LITERAL:
        return kind == "password" and bond == Bond.ASSIGNED and value.isdigit() and len(value) >= 6
    # Labels and messages speak of the password: "Enter password", "user_password".
    speaks_of_it = not SECRET_WORDS.isdisjoint(words_of(value[:PEEK]))
    if " " in value:
        phrase = re.fullmatch(r"[a-z]{3,}(?: [a-z]{3,})+", value)
        return kind in ("password", "secret") and bool(phrase) and not speaks_of_it
    if bond == Bond.ENVIRONMENT:
        variable = speaks_of_it and value.isupper() and "_" in value
        return not variable and (kind == "password" or len(value) >= 8)
    if kind == "password":
        return not speaks_of_it and not value.isupper() and value.isascii() and not value.endswith("ed")
    return kind != "token" and re.fullmatch("[a-z]{10,}", value) is not None


def _in_sentence(text: str, mention: Mention) -> Iterator[Found]:
    """The value in "the password for staging is now x" or "use x as the token"."""
    name, written, line, start, end = mention
    sentence = re.split(_SENTENCE_END, text[end : end + _SENTENCE_CHARS], maxsplit=1)[0]
    link, previous, position = "" if written.isascii() else ":", "", 0
    for word in islice(re.finditer(BARE % PEEK, sentence), _SENTENCE_WORDS):
        if sentence[position : word.start()].strip():  # Words in another script, which may say "is".
            link = ":"
        # After a preposition comes what the secret is for, not the secret.
        introduced = link or (word.start() and len(word[0]) >= 8 and previous not in _PREPOSITIONS)
        introduced = introduced and (link or not names_something_else(previous))
        if introduced and _could_be_a_value(word[0]):
            bracketed = word[0].startswith("(") and word[0].rstrip(".,").endswith(")")
            at, link = end + word.start() + bracketed, link or ":" * bracketed
            first, last = quotation(text, at) or (
                at,
                at + len(bare_value(text, at, 4 * PEEK, line, Bond.LOOSE)),
            )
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


def _is_said(name: Name, value: str, link: str, *, quoted: bool) -> bool:
    """Whether a word of a sentence about a secret is that secret. `link` is the word or sign that leads to it."""
    if name.kind == "password" and link:
        if judge(value) == Look.PLAIN and not re.fullmatch(_PASSPHRASE, value):
            return value.isdigit() or (
                quoted and link in ("is", "was") and value.isalpha() and value.islower()
            )
        return _is_secret(name, Bond.LOOSE, value) and (quoted or not is_code(value))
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
        for cookie in re.finditer(r"=([\w!#$%&*+/=.:?@^|~-]{12,})", header[1]):
            if is_long_random(cookie[1], 12):
                yield end + header.start(1) + cookie.start(1), end + header.start(1) + cookie.end(1), "token"
