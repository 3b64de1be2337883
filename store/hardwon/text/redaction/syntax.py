"""Where the value of a name lies in code, configuration and commands, and how firmly it is bound to it."""

import re
from enum import IntEnum
from typing import NamedTuple

from hardwon.text.redaction.names import DIRECTIVES, Name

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
_AFTER_A_QUOTATION = r"""[,;:)}\]>/.*`'"]*(?:[^!-~]|$)|[,;]["'\w]+["':=]|[)}\]]+[,;.]|\.\w+\(|></"""
_CLOSING = {"“": "”", "‘": "’", "「": "」"}
#: A closing tag, the next `name=` or `name:`, the next command, or the end of a JSON string.
_NEXT_FIELD = (
    r"(?:\]\]>)?</[\w:.-]+>|[;&,](?:[a-z_][a-z_.]+|[A-Z_]{3,}|[A-Z][a-z]{2,}(?:[A-Z][a-z]+)*)=(?!=)|,[a-z]{3,}:|&&$"
    r'|"[}\]]+,?$|",\s?"'
)
#: Chinese and its punctuation end a value as a space does.
BARE = r"[!-~\xa1-\u04ff]{1,%d}"
#: How much of a value is judged, and how much of it is taken.
PEEK, LONGEST = 120, 10_000


class Bond(IntEnum):
    """How firmly the syntax says that a value is the name's."""

    #: Side by side: `password x`, `f("PASSWORD", "x")`.
    LOOSE = 1
    #: With a sign between, as both code and prose have it.
    ASSIGNED = 2
    #: A literal for certain: quoted, a flag's argument, or a whole line of a configuration file.
    LITERAL = 3
    #: `NAME=value`.
    ENVIRONMENT = 4


class Mention(NamedTuple):
    """A secret's name where it stands in a text."""

    name: Name
    written: str
    #: What comes before it on its line, up to a limit.
    line: str
    start: int
    end: int

    @property
    def listed(self) -> bool:
        """Whether it is a quoted item of a list, and not the first."""
        return self.line.endswith((', "', ", '"))


def binding(text: str, mention: Mention) -> tuple[int, Bond] | None:
    """Where the value of a name would begin, and how it is bound to it."""
    _, written, line, _, end = mention
    after = text[end : end + 140]
    if line.endswith("${") and after.startswith((":-", ":=")):
        return end + 2, Bond.LITERAL
    if written.isupper() and after.startswith("=") and not line.strip():  # The value may begin with a sign.
        return end + 1, Bond.ENVIRONMENT
    if line.endswith(("<", ":", '="', "='")) and (tag := re.match(_ELEMENT, text[end : end + 2000])):
        return end + tag.end(), Bond.LITERAL
    if after[:1] == " " and after[1:2].isalnum() and not after.startswith((" string", " value", " default")):
        return end + 1, _spaced(mention, after)
    if pair := re.match(_PAIRED, after):
        return end + pair.end(), Bond.LITERAL
    if sign := re.match(_SIGN, after):
        at = end + sign.end()
        if below := re.match(r"(?:[|>]-?)?[\r\n]+[ \t]*(?:value: )?", after[sign.end() :]):
            return at + below.end(), Bond.LOOSE
        return at, _assignment(mention, sign, text[at : at + PEEK])
    if argument := re.match(_ARGUMENT, after):
        # After the name of a variable of the environment, a quoted argument is its value or its default.
        constant = written.rpartition(".")[2].isupper() and after[argument.end() :].startswith(('"', "'"))
        return end + argument.end(), Bond.ASSIGNED if constant and not mention.listed else Bond.LOOSE
    if space := re.match(r"[ \t]+(?:\\\r?\n\s*)?", after):
        return end + space.end(), _spaced(mention, after)
    return None


def _spaced(mention: Mention, after: str) -> Bond:
    """The bond of a value that only space parts from its name."""
    written, line = mention.written, mention.line
    if written.startswith("-"):  # In a command, and not in a sentence about the flag, other flags are near.
        in_command = " --" in line or re.match(r" +[^\s.]+(?: +-| *$| *[\r\n\\])", after)
        return Bond.LITERAL if in_command and line else Bond.ASSIGNED
    sets = line.endswith(("ENV ", "setx ", "setenv ", "#define ")) and written.isupper()
    sql = after.startswith(" '") and any(word in line.lower() for word in ("user ", "role "))
    netrc = "login " in line and "machine " in line
    return Bond.LITERAL if sets or sql or netrc or written in DIRECTIVES else Bond.LOOSE


def _assignment(mention: Mention, sign: re.Match[str], rest: str) -> Bond:
    written, line = mention.written, mention.line
    if sign[0] == "=":
        if written.isupper():
            return Bond.ENVIRONMENT
        in_call = "(" in line or line.endswith(", ")
        # An option, a part of a URL or a connection string, or a field of a log line.
        if written.startswith("-") or line.endswith((";", "?", "&")) or (line.strip() and not in_call):
            return Bond.LITERAL
    elif not written.isascii() and re.match(r"[!-~]+(?:$|[\r\n，。；])", rest):
        return Bond.LITERAL
    # The colon belongs to what follows, as to a symbol, or ends the verdict on a test.
    elif sign[0] == " :" or (written == "PASS" and line.endswith("--- ")):
        return Bond.LOOSE
    starts_line = not line.strip(" \t-*#>+") and not written.startswith(("test_", "self.", "this."))
    indented_code = "=" in sign[0] and sign["before"] and line
    if starts_line and not indented_code and re.match(r"\S+(?<![,;({\[])[ \t]*(?:[\r\n]|$| #)", rest):
        return Bond.LITERAL
    return Bond.ASSIGNED


def scheme_length(text: str, at: int) -> int:
    """The length of a word such as `Bearer` before a credential."""
    scheme = re.match(_SCHEME, text[at : at + 16]) if " " in text[at : at + 10] else None
    return scheme.end() if scheme else 0


def quotation(text: str, at: int) -> tuple[int, int] | None:
    """The inside of a quotation that opens at `at`. A quote closes it only where a value can end."""
    if not (opening := re.match(_OPENING, text[at : at + 40])):
        return None
    start, quote = at + opening.end(), _CLOSING.get(opening[1], opening[1])
    end = start - 1
    for _ in range(4):
        end = text.find(quote, end + 1, start + 2000)
        if end < 0 or text.find("\n", start, end) >= 0:
            break
        if re.match(_AFTER_A_QUOTATION, text[end + len(quote) : end + 40]):
            return start, end
    return None


def bare_value(text: str, start: int, most: int, line: str, bond: Bond) -> str:
    """A value without quotes. It ends at a space, or earlier where what encloses it goes on."""
    run = re.compile(BARE % most).match(text, start)
    value = run[0] if run else ""
    if value.isalnum():
        return value
    endings = [_NEXT_FIELD]
    if line.endswith(("?", "&")):  # The next parameter of a URL.
        endings.append(r"&(?:[a-z][\w.-]*=(?!=)|[a-z]*$)")
    if line or bond != Bond.ENVIRONMENT:  # The end of a quotation that may have opened on an earlier line.
        endings.append(r"""["'`][,;)}\]]*$""")
    endings += [rf"{quote}(?![A-Za-z\d])" for quote in "\"'`" if line.count(quote) % 2]
    cut = re.split("|".join(endings), value, maxsplit=1)[0]
    if bond == Bond.ENVIRONMENT and not line.strip() and text[start + len(cut) :][:1] in "\r\n":
        return cut
    return cut.rstrip(".,;:)]}\\") if "{" not in cut else cut.rstrip(".,;:)\\")
