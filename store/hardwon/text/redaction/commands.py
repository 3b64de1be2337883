"""Passwords that a command or a call gives by position or by a short flag. Long flags are names: see `named`."""

import re
from collections.abc import Iterator

from hardwon.text.redaction.values import (
    Found,
    Look,
    goes_on_with_a_sentence,
    is_label,
    is_unmistakable,
    judge,
    looks_random,
)

_ARGUMENT = r"""(?:'(?P<single>[^'\n]{1,200})'|"(?P<double>[^"\n]{1,200})"|(?P<bare>[!-~]{1,200}))"""
#: The rest of a command, which may go on over escaped line breaks or be written as a list of strings.
_LATER = r"""(?=[\s"'])(?:[^\n\r|;&]|\\\r?\n|(?<=\S)[;&|](?=\S)){0,200}?[\s"']"""
_THEN = r"""(?:[ =]\s{0,20}|["'], ?)"""
_USER = r"""["']?[^\s:%"']{0,100}"""
_FLAGS = r" (?:-\w{1,20} ){0,5}"

#: Programs, a text without which the pattern is not tried, and what stands between program and password.
_PROGRAMS = (
    ("mysql mariadb 7z rar unrar", "-p", rf"(?:-?[a-z]{{1,10}})?{_LATER}-p"),
    ("sshpass", "-p", " -p ?"),
    ("login mongo cqlsh rabbitmqadmin", "-p", rf"[a-z]{{0,10}}{_LATER}-p{_THEN}"),
    ("redis-cli valkey-cli keydb-cli", "-a", rf"{_LATER}-a{_THEN}"),
    ("ldap security", "-w", rf"[a-z]{{0,10}}{_LATER}-w{_THEN}"),
    ("sqlcmd bcp isql osql zip unzip ipmitool mosquitto_", "-P", rf"[a-z]{{0,3}}{_LATER}-P{_THEN}?"),
    ("ssh-keygen", " -", rf"{_LATER}-[NP]{_THEN}"),
    ("openssl", " -", rf"{_LATER}(?:-k |pass:|passwd{_FLAGS})"),
    ("curl", ":", rf"{_LATER}(?:-[a-zA-Z]{{0,4}}[uU]|--(?:proxy-)?user){_THEN}?{_USER}:"),
    ("http https", "-a", rf"{_LATER}(?:-a|--auth){_THEN}{_USER}:"),
    ("smbclient rpcclient", "%", rf"{_LATER}(?:-U|--user){_THEN}?{_USER}%"),
    ("lftp", "-u", rf"{_LATER}-u [\w.@-]{{1,100}},"),
    (
        "htpasswd",
        " -",
        rf" -[a-zA-Z]{{0,4}}b[a-zA-Z]{{0,4}}{_FLAGS}(?:(?=\S*?[./])\S{{1,200}} )?[\w@.-]{{1,100}} ",
    ),
    ("rabbitmqctl", "_", r" (?:add_user|change_password|authenticate_user) \S{1,100} "),
    ("sqlplus", "/", rf"{_FLAGS}\w{{1,100}}/"),
    ("/user:", "net use", r"\S{1,100} "),
    ("vault", " login ", r" login (?![a-z]+=)"),
    ("secret", " set ", rf" set{_LATER}(?:-b|--body){_THEN}"),
)
#: What reads a password from a pipe.
_READERS = ("--password-stdin", "sudo -S", "chpasswd", "passwd --stdin", "--with-token")
_ECHOED = (
    r"""(?:echo|printf)(?: -n| ['"]?%s['"]?)? (?:["']?\w{1,32}:(?=[^|\n]{1,200}\| ?(?:sudo )?chpasswd))?"""
    rf"{_ARGUMENT} ?\|[^|\n]{{0,200}}?(?:{'|'.join(_READERS)})"
)
#: Whatever the program, one of these flags after a user's name is likely to be the password's.
_AFTER_A_USER = rf" (?:-[uU]|--user(?:name)?)[ =]\S{{1,100}}+{_LATER}-[pPw] {_ARGUMENT}"
#: `smtp.login(user, "...")`, `auth=("bob", "...")`, `getConnection(url, user, "...")`.
_LOGGING_IN = (
    r"""(?:[Ll]og[Ii]n|[Cc]onnect|[Aa]uth|[Cc]redential|[Ss]ign[Ii_]+n)\w{0,20} ?=? ?[(\[]([^\n]{1,200})"""
)
#: "The login is bob / ...", "credentials: bob:...".
_USER_AND_PASSWORD = (
    r"(?:[Ll]ogin|[Cc]red[a-z]{1,8}|[Aa]ccount)(?: is| are| as| with)?:? [\w.@-]{2,60}(?: / |:)([!-~]{8,100})"
)


def find(text: str) -> Iterator[Found]:
    for programs, cue, between in _PROGRAMS:
        for program in programs.split() if cue in text else ():
            if program in text:  # The pattern begins with the name, so that the search can skip to it.
                yield from _arguments(rf"{program}(?<![\w-]{program}){between}{_ARGUMENT}", text, Look.PLAIN)
    if any(reader in text for reader in _READERS):
        yield from _arguments(_ECHOED, text, Look.PLAIN)
    if any(flag in text for flag in (" -p ", " -P ", " -w ")) and any(
        u in text for u in (" -u", " -U", "--user")
    ):
        yield from _arguments(_AFTER_A_USER, text, Look.CHOSEN)
    if " / " in text or "login is" in text or "redentials" in text:
        for pair in re.finditer(_USER_AND_PASSWORD, text):
            if is_unmistakable(password := pair[1].rstrip(".,")):
                yield pair.start(1), pair.start(1) + len(password), "password"
    if ', "' in text or ", '" in text:
        for call in re.finditer(_LOGGING_IN, text):
            for argument in re.finditer(r""", (["'])(\S{8,100}?)\1[,)\]]""", call[1]):
                if is_unmistakable(argument[2]) or (argument[2].isalnum() and looks_random(argument[2])):
                    yield call.start(1) + argument.start(2), call.start(1) + argument.end(2), "password"


def _arguments(pattern: str, text: str, least: Look) -> Iterator[Found]:
    for command in re.finditer(pattern, text):
        group = next(name for name in ("single", "double", "bare") if command[name])
        value, start = command[group], command.start(group)
        lead = text[command.start() : start]
        if group == "bare":
            value = value.rsplit("@", 1)[0] if lead.startswith("sqlplus") else value.rstrip("\"'`,.;)]")
        if re.fullmatch(r"[\d.:]*\d:[\d:-]+(?:/\w+)?|\d{1,5}|--?[a-z][a-z-]*(?:=.*)?", value):
            continue  # A port, or the next flag.
        look = judge(value)
        if look == Look.CHOSEN and is_label(value):  # Such as a package that `cargo test login -p` names.
            look = Look.PLAIN if _is_certain(lead) else Look.NO_VALUE
        if look == Look.PLAIN and not (_is_certain(lead) or len(lead.split()) <= 3):
            continue
        if look >= least and not (look == Look.PLAIN and group == "bare" and goes_on_with_a_sentence(value)):
            yield start, start + len(value), "password"


def _is_certain(lead: str) -> bool:
    """Whether a password must follow. Many programs have a `-p` or a `-w`, so those need a user beside them."""
    if lead.startswith("sshpass") or not lead.rstrip("\"', =").endswith(("-p", "-w")):
        return True
    return re.search(r" (?:-[uUDh]|--user)", lead) is not None
