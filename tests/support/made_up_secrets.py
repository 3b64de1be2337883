"""Made-up secrets in the forms that people paste. The forms are model-written.

In a template, `§` is the secret and `¤` a name for it: `¤U` in upper case, `¤c` and `¤P` in camel case, and `¤-`
with hyphens.
"""

import base64
import json
import random
import string
import uuid
from pathlib import Path

FORMS = Path(__file__).parents[1] / "data" / "secrets"
ALNUM = string.ascii_letters + string.digits
_WORDS = (
    "summer dragon monkey falcon orange harbor winter purple shadow coffee london tiger wizard maple ranger"
)
NAMES = {
    "password": "password db_password smtp_pass admin_pwd redis_password_prod passphrase mysql_root_password",
    "token": "api_key token access_token client_secret secret_key_base github_token stripe_secret_key "
    "webhook_secret auth_token aws_secret_access_key",
}
_SERVICES = (
    "sk-proj- sk-ant-api03- ghp_ github_pat_11 glpat- xoxb-1234567890- hf_ npm_ AIzaSy sk_live_ acme_pat_"
)


def _drawn(rng, alphabet, *lengths):
    return "".join(rng.choices(alphabet, k=rng.choice(lengths)))


def token(rng):
    return rng.choice(
        [
            _drawn(rng, ALNUM, 20, 24, 32, 40, 64),
            _drawn(rng, ALNUM + "-_", 32, 43),
            _drawn(rng, "0123456789abcdef", 32, 40, 64),
            _drawn(rng, string.ascii_lowercase + string.digits, 24, 32),
            base64.b64encode(rng.randbytes(rng.choice((24, 30, 32)))).decode(),
            str(uuid.UUID(int=rng.getrandbits(128))),
        ]
    )


def service_token(rng):
    return rng.choice(_SERVICES.split()) + _drawn(rng, ALNUM, 33, 36, 48)


def chosen_password(rng):
    one, two = rng.sample(_WORDS.split(), 2)
    leet = one.translate(str.maketrans("aeio", "@310")).capitalize()
    return rng.choice(
        [
            f"{one}{rng.randrange(10, 9999)}",
            f"{one.title()}{rng.randrange(1970, 2030)}{rng.choice('!#$@*')}",
            f"{one.title()}{two.title()}{rng.randrange(100)}",
            f"{one.title()}{rng.choice('@#_.-')}{rng.randrange(100, 9999)}",
            f"{leet}{rng.randrange(100)}!",
        ]
    )


def password(rng, symbols="!@#$%^&*-_+="):
    """Half are a person's, and half a password manager's."""
    if rng.random() < 0.5:
        return chosen_password(rng)
    return _drawn(rng, ALNUM + rng.choice(("", symbols, symbols)), 12, 16, 20, 32)


def _any_password(rng):
    return password(rng, string.punctuation)


def _quotable_password(rng):
    return password(rng, "".join(sorted(set(string.punctuation) - set("\"'`\\<>"))))


VALUES = {
    "token": token,
    "service": service_token,
    "password": password,
    "any-password": _any_password,
    "quotable-password": _quotable_password,
}
#: What becomes of a text on its way into a prompt.
WRAPPINGS = (
    lambda text: text,
    lambda text: f"this fails:\n```\n{text}\n```\nany idea why?",
    lambda text: f"部署失败了，配置如下：\n{text}\n请帮我看看",
    lambda text: f"\x1b[32m{text}\x1b[0m",
    lambda text: f"{text}\n".replace("\n", "\r\n"),
)


def forms(name):
    """The sorts of value and the template of each form in a file. `⏎` is a line break."""
    rows = (line.split("\t") for line in (FORMS / f"{name}.tsv").read_text("utf-8").splitlines())
    return [(sorts.split(","), template.replace("⏎", "\n").replace("␛", "\x1b")) for sorts, template in rows]


def examples(name, each, seed=0):
    """Template, secret as it is written, and text: `each` of them for each form."""
    rng = random.Random(seed)
    for sorts, template in forms(name):
        for _ in range(each):
            sort = rng.choice(sorts)
            secret = VALUES[sort](rng)
            words = rng.choice(NAMES["password" if "password" in sort else "token"].split()).split("_")
            names = {
                "¤U": "_".join(words).upper(),
                "¤c": words[0] + "".join(map(str.title, words[1:])),
                "¤P": "".join(map(str.title, words)),
                "¤-": "-".join(words),
                "¤": "_".join(words),
            }
            text = template
            for mark, written in names.items():
                text = text.replace(mark, written)
            text = rng.choice(WRAPPINGS)(text.replace("§", secret))
            if rng.random() < 0.15:
                secret, text = json.dumps(secret)[1:-1], json.dumps({"output": text})
            yield template, secret, text


def leaks(secret, redacted):
    """Whether any six characters of it in a row are left."""
    return any(secret[at : at + 6] in redacted for at in range(len(secret) - 5))
