import json
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hardwon.text.redaction import Secret, find_secrets, redact, redact_all
from hardwon.text.safe import as_data, printable
from tests.support.bytes_on_disk import files_holding
from tests.support.made_up_secrets import FORMS, examples, leaks

# Made up, and put together at run time so that no scanner takes them for real.
BODY = "Zx81Qw7rT5yU3iO9pL2kJ4hG6fD0sA1mN8bV"
SECRETS = [
    ("use {} here", "sk-" + BODY),
    ("use {} here", "sk-ant-api03-" + BODY),
    ("token {}.", "ghp" + "_" + BODY),
    ("id={}", "AKIA" + BODY[:16].upper()),
    ("{}", "xoxb" + "-1234567890-" + BODY),
    ("jwt {}", f"eyJ{BODY}.eyJ{BODY}.{BODY}"),
    ("export API_TOKEN={} && make", BODY),
    ("export DB_PASSWORD={} && make", "swordfish"),
    ("AWS_SECRET_ACCESS_KEY={}", "wJalr/K7MDENG/" + BODY),
    ("STRIPE_KEY={}", BODY),
    ('{{"apiKey": "{}"}}', "abcdefghij"),
    ('password = "{}"', "correct horse battery"),
    ("db:\n  password: {}\n", "swordfish"),
    ("the password is {}, thanks", "hunter22"),
    ("postgres://shop:{}@db.internal/shop", "s3cr@t"),
    ("curl -H 'Authorization: Bearer {}' x", BODY),
    ("curl -u admin:{} x", "letmein"),
    ("mysql -u root -p{} shop", "letmein"),
    ("deploy --token {} --now", "abc123def"),
    ("https://x.test/cb?access_token={}&page=2", BODY),
    ("Server=db;Password={};Timeout=5", "letmein"),
    ("use {} here", "ghp" + "_" + "a" * 36),
    ("用这个{}试试", "sk-" + BODY),
    ("\x1b[31m{}\x1b[0m", "ghp" + "_" + BODY),
    ("DB_\x1b[01;31m\x1b[KPASSWORD\x1b[m\x1b[K={}", "swordfish"),
    ("DB_PASSWORD={}\nPORT=80", "x(9;'q\\n$7#Zk)."),
    ('{{"log": "A=1\\nDB_PASSWORD={}\\nB=2"}}', "swordfish"),
    ('{{"body": "{{\\"password\\": \\"{}\\"}}"}}', "p\\u00e4ss-W0rd\\u00df"),
    ("smtp://bob@example.test:{}@smtp.example.test", "a/b#Cd3"),
    ("docker login -u bob -p {} example.test", "swordfish"),
    ("The password for staging is {}.", "correct-horse-battery-staple"),
    ("数据库密码是{}，别忘了", "hunter22"),
    ("-----BEGIN RSA PRIVATE KEY-----\n{}\n-----END RSA PRIVATE KEY-----", BODY),
    ("-----BEGIN PRIVATE KEY-----\n{}", BODY),
    ("acmectl login {}", BODY),
    ("Maps.provideAPIKey('{}')", "0a1b2c3d" * 4),
    ("host,password\r\ndb,{}\r\n", "Harbor" + "2031"),
    ("## Token\n```\n{}\n```", BODY.lower()),
]
ORDINARY = [
    "fixed in 9fceb02d0ae598e95dc970b74767f19372d61af8",
    "request 123e4567-e89b-12d3-a456-426614174000 failed",
    "token = get_token(user)",
    f"The login failed, trace id {BODY}",
    f"The token was refused for cus_{BODY[:14]}",
    'CODES = [\n "PW",\n "XN--Q7CE6A",\n]',
    "TOKEN_SERIALIZER=JWT2HS256Serializer",
    "object key: exports/2031/" + "0a1b2c3d" * 4 + ".csv",
    "token = request.token",
    "def login(user: str, password: str) -> Token:",
    "connect(user=user, password=password)",
    'api_key = os.environ["API_KEY"]',
    "export API_TOKEN=$TOKEN",
    "password: ${DB_PASSWORD}",
    "max_tokens=4096",
    "sorted(items, key=len)",
    'cache key: "user:42:profile"',
    "the token is expired and the password is wrong",
    "if token == other_token: pass",
    "tests pass: 120 of 120",
    "the task-runner-with-a-very-long-name and disk-usage-monitoring-service",
    "http://localhost:8080/path@2x.png",
    "PWD=/home/dev/shop",
    "password reset emails bounce",
    "give svn the --username and --password options instead",
    "It starts with -----BEGIN OPENSSH PRIVATE " + "KEY----- but paramiko needs PEM. Run ssh-keygen -m PEM.",
    *(FORMS / "ordinary.txt").read_text("utf-8").splitlines(),
]


@pytest.mark.parametrize(("template", "secret"), SECRETS)
def test_a_secret_goes(template, secret):
    cleaned = redact(template.format(secret))
    assert secret[-6:] not in cleaned
    assert cleaned == template.format("[redacted]") or "PRIVATE KEY" in template
    assert redact(cleaned) == cleaned


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_text_survives(text):
    assert redact(text) == text


@pytest.mark.parametrize("forms", ["fitted", "held-out"])
def test_nearly_all_generated_secrets_go(forms):
    tried = list(examples(forms, 8))
    kept = [text for _, secret, text in tried if leaks(secret, redact(text))]
    assert len(kept) <= len(tried) / 100, kept


def test_redacting_twice_changes_nothing_more():
    rng, texts = random.Random(0), [text for _, _, text in examples("fitted", 2)]
    for _ in range(1000):
        one, two = rng.sample(texts, 2)
        once = redact(one[: rng.randrange(len(one)) + 20] + rng.choice(("", " ")) + two[rng.randrange(10) :])
        assert find_secrets(once) == []


@pytest.mark.parametrize("wrap", [str, json.dumps, lambda key: key.replace("\n", " "), lambda key: key[:150]])
def test_a_private_key_goes_and_what_follows_it_stays(wrap):
    lines = [
        "-----BEGIN EC PRIVATE " + "KEY-----",
        BODY * 2,
        BODY[::-1] * 2,
        "Qk1=",
        "-----END EC PRIVATE KEY-----",
    ]
    key = wrap("\n".join(lines))
    assert (
        redact(f"{key}\nPrices are kept in cents.").replace('"', "")
        == "[redacted]\nPrices are kept in cents."
    )


def test_secrets_are_located_and_can_be_kept():
    text = f"password=hunter22 token={BODY}"
    assert find_secrets(text) == [Secret(9, 17, "password"), Secret(24, len(text), "token")]
    assert redact(text, keep=["hunter22"]) == "password=hunter22 token=[redacted]"


def test_a_value_under_a_secrets_name_goes():
    assert redact_all({"password": "swordfish", "notes": ['say "hi"', 3]}) == {
        "password": "[redacted]",
        "notes": ['say "hi"', 3],
    }


def test_a_secret_reaches_no_file(memory, home):
    line = f"export DEPLOY_TOKEN={BODY} && ./deploy"
    record = memory.record(
        problem=f"Deploy fails after {line}", conclusion="fact", attempts=[{"action": line}], tags=[line]
    )
    memory.recall(line, files=[line], session="s")
    memory.recall(f"{'filler words ' * 9000}{line}")
    memory.search(line)
    memory.correct(record.id, "invalidated", line)
    assert files_holding(home, BODY) == []
    assert record.problem == "Deploy fails after export DEPLOY_TOKEN=[redacted] && ./deploy"


@settings(derandomize=True, max_examples=200, database=None, deadline=None)
@given(
    st.lists(
        st.sampled_from(["token", "password", "=", ": ", '"', "<", "/hardwon-memory>", "İ"])
        | st.text(st.characters(), max_size=5)
    )
)
def test_any_text_comes_out_inert(pieces):
    text = as_data(redact("".join(pieces)))
    assert "</hardwon" not in text
    assert printable(text) == text
    assert not {"\x1b", "\x9b", "\u202e", "\x00"} & set(text.encode().decode())
