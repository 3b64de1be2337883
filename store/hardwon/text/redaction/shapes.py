"""Secrets that need no name: services' tokens, private keys, and the credentials in a URL."""

import re
from collections.abc import Iterator

from hardwon.text.redaction.values import (
    Found,
    is_hexadecimal,
    is_long_random,
    is_made_of_words,
    is_wordy,
    judge,
    looks_random,
)

#: What services put before a token's random part.
_PREFIXES = tuple(
    """
    sk- sk_ rk_live_ rk_test_ whsec_ ghp_ gho_ ghu_ ghs_ ghr_ glpat- gldt- glrt- glptt- glcbt- glsa_ glc_
    xoxa- xoxb- xoxc- xoxd- xoxe- xoxp- xoxr- xoxs- xapp- pypi- hf_ npm_ gsk_ xai- dop_v1_ doo_v1_ dor_v1_ AIza
    GOCSPX- shpat_ shpss_ shpca_ shppa_ sbp_ sq0atp- sq0csp- pplx- r8_ nvapi- tvly- lsv2_ ntn_ figd_ PMAK- NRAK-
    ATATT ATBB dapi sntrys_ sntryu_ rubygems_ pul- tskey- pscale_ xkeysib- phx_ nfp_ rnd_ fo1_ fm2_ napi_ pcsk_
    csk- hvs. hvb. ya29. SG. dp.st. dp.pt. 1//0 AGE-SECRET-KEY-
    """.split()  # noqa: SIM905
)
_DOTTED = tuple(prefix for prefix in _PREFIXES if prefix[-1] in ".0")
#: Any other service's token, if its prefix says what it is: `acme_pat_`, `secret_`, `key-`.
_TELLING_PREFIX = (
    r"(?:[a-z\d]{1,12}[_-]){0,2}?(?:pat|secret|sk|token|key|apikey|api|(?<!pk_)live)[_-](?=[\w-]{20})"
)
_WEBHOOK = (
    r"(?:hooks\.slack\.com/(?:services|workflows|triggers)/|discord(?:app)?\.com/api/webhooks/"
    r"|api\.telegram\.org/bot|/open-apis/bot/v2/hook/)([\w/:-]{20,})"
)
_KEY_HEADER = r"-{4,5} ?BEGIN [A-Z\d ]{0,30}PRIVATE KEY[A-Z ]{0,10}-{4,5}"
#: Between a key's lines may be quotes, indentation, line numbers or comment signs, but no words.
_KEY_BODY = (
    r"(?:[^A-Za-z]{0,60}?(?:(?:Proc-Type|DEK-Info|Version|Comment): [^\r\n]{0,80}|[A-Za-z\d+/=]{16,}+))++"
    r"(?:(?:[^A-Za-z]{0,60}+[A-Za-z\d+/=]{1,15}+){0,2}?[^A-Za-z]{0,60}?-{4,5} ?END [A-Z\d ]{1,50}-{4,5})?"
)
#: Lines of any length will do if they reach the key's last line.
_SHORT_KEY_BODY = (
    r"\s*+[A-Za-z\d+/=]{6}(?:[A-Za-z\d+/=]++[ \t]*+[\r\n]\s*+)++-{4,5} ?END [A-Z\d ]{1,50}-{4,5}"
)
_HOST = r"@(?:[\w.-]++|\[[\da-f:]+\]|\$\{?\w+\}?)(?=[/:?,;()\s\"'`>\]]|[^!-~]|$)"


def find(text: str, runs: bytes) -> Iterator[Found]:
    """`runs` has an "a" for each letter, digit, hyphen or underscore of the text, and a space for the rest."""
    yield from _tokens(text, runs)
    if "PRIVATE KEY" in text:
        yield from _private_keys(text)
    if "hook" in text or "telegram" in text:
        yield from (
            (*hook.span(1), "token") for hook in re.finditer(_WEBHOOK, text) if _has_random_part(hook[1])
        )
    if ":5432:" in text:  # A line of .pgpass.
        lines = re.finditer(r":5432:[\w*-]{1,63}:[A-Za-z_*][\w.-]{0,62}:([!-~]{1,200})", text)
        yield from ((*line.span(1), "password") for line in lines if judge(line[1]))
    if "@" in text:
        yield from _in_urls(text)


def _tokens(text: str, runs: bytes) -> Iterator[Found]:
    end = 0
    while (start := runs.find(b"a" * 18, end)) >= 0:
        end = runs.find(b" ", start) % (len(runs) + 1)
        run = text[start:end]
        if is_hexadecimal(run):  # A hash or a UUID, as logs are full of.
            continue
        before = text[max(start - 12, 0) : start]
        if run.startswith("eyJ") and (
            jwt := re.compile(r"(?:\.[\w-]*+){2}(?:(?:\.[\w-]++){2})?", re.A).match(text, end)
        ):
            end = jwt.end()
            yield start, end, "token"
        elif before.endswith(_DOTTED) and looks_random(run):
            prefix = next(prefix for prefix in _DOTTED if before.endswith(prefix))
            rest = re.compile(r"(?:\.[\w-]{16,}+)*+", re.A).match(text, end)
            end = rest.end() if rest else end
            yield start - len(prefix), end, "token"
        elif len(run) == 35 and run.startswith("AA") and (bot := re.search(r"\d{8,10}:$", before)):
            yield start - len(bot[0]), end, "token"
        elif (at := _token_start(run, before)) is not None:
            yield start + at, end, "token"


def _token_start(run: str, before: str) -> int | None:
    """Where a service's token begins in a run of token characters."""
    at = len(run) - len(run.lstrip("_-"))
    at += 2 * (before.endswith("%") and is_hexadecimal(run[:2]))  # After an escape of a URL.
    token = run[at:]
    if token.startswith(("AKIA", "ASIA")):
        return at if len(token) == 20 and token.isupper() and not token.endswith("EXAMPLE") else None
    if token.startswith(_PREFIXES):
        unbroken = "xxxx" not in token.lower() and re.search(
            r"[_-](?:[A-Za-z\d]{32}|(?=[A-Za-z]*\d)[A-Za-z\d]{20})", token[:200]
        )
        return at if unbroken or _has_random_part(token[3:]) else None
    if token[:1].islower() and not is_wordy(token) and (prefix := re.match(_TELLING_PREFIX, token)):
        rest = token[prefix.end() :]
        # A commit or a UUID after a word names a thing, as in an image's tag.
        named = is_hexadecimal(rest) and ("-" in rest or len(rest) == 40 or before.endswith("/"))
        return at if looks_random(rest) and _has_random_part(rest) and not named else None
    return None


def _has_random_part(token: str) -> bool:
    parts = re.split("[_/:-]", token[:200])
    return any(map(is_long_random, parts)) or (not token.islower() and is_long_random(token, 17))


def _private_keys(text: str) -> Iterator[Found]:
    """A header counts only if a key follows it. One that was cut short ends where its lines do."""
    body, short_body, done = re.compile(_KEY_BODY), re.compile(_SHORT_KEY_BODY), 0
    for header in re.finditer(_KEY_HEADER, text):
        if header.start() < done:
            continue
        key = body.match(text, header.end())
        done = key.end() if key else done
        if not (key and any(map(looks_random, re.findall(r"[A-Za-z\d+/=]{16,}", key[0][:1000])))):
            key = short_body.match(text, header.end())
        if key:
            yield header.start(), key.end(), "private key"


def _in_urls(text: str) -> Iterator[Found]:
    for url in re.finditer(r"://((?:(?!://|\",\s?\")\S){1,400})", text):
        if "@" in url[1] and (found := _credentials(url[1])):
            yield url.start(1) + found[0], url.start(1) + found[1], found[2]
    # The drivers of MySQL for Go and of Oracle have no scheme.
    if "@tcp(" in text or "@unix(" in text or "jdbc:oracle" in text:
        for dsn in re.finditer(r"\w:(\S{1,100})@(?:tcp|unix)\(|jdbc:oracle:\w+:\w+/(\S{1,100})@", text):
            if judge(dsn[dsn.lastindex or 0]):
                yield *dsn.span(dsn.lastindex or 0), "password"


def _credentials(url: str) -> Found | None:
    """The secret in what follows `://`. People leave `@`, `/` and `#` in a password unescaped."""
    hosts = [host.start() for host in re.finditer(_HOST, url)]
    user = re.match(r"[^/:?#]*:", url)
    hosts_after_user = [at for at in hosts if user and at >= user.end()]
    if user and hosts_after_user and not re.match(r"\d{2,5}(?:[/?#,]|$)|\$\{?\w+\}?/", url[user.end() :]):
        end = hosts_after_user[0]
        for later in hosts_after_user[1:3]:
            end = later if looks_random(url[user.end() : later]) and "=" not in url[end:later] else end
        password = url[user.end() : end]
        if judge(password) and password != "x-oauth-basic":
            return user.end(), end, "password"
    name = url[: hosts[0]].partition(":")[0] if hosts else ""
    generated = is_long_random(name, 32 if is_hexadecimal(name) else 12) and not is_made_of_words(name)
    return (0, len(name), "token") if generated and "." not in name and "/" not in name else None
