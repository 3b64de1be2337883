"""Stack traces, logs and other long prompts."""

import random

import pytest

from hardwon.recall import excerpts

ROUTINE = (
    "INFO  gateway request {:x} answered in {} ms",
    "DEBUG scheduler tick {:x} queue depth {}",
    "INFO  cache evicted entry {:x} after {} s",
)


def log(size, news=""):
    rng = random.Random(0)
    lines = [
        f"2026-03-04T10:{n // 60 % 60:02}:{n % 60:02}Z {rng.choice(ROUTINE).format(rng.getrandbits(64), n)}"
        for n in range(size // 75)
    ]
    lines.insert(len(lines) // 2, news)
    return "\n".join(lines)


@pytest.mark.parametrize(
    "news",
    [
        "2026-03-04T10:11:12Z FATAL: remaining connection slots are reserved for superusers",
        "2026-03-04T10:11:12Z WARN  pool: remaining connection slots are reserved",
    ],
)
@pytest.mark.parametrize("size", [3000, 1_000_000])
def test_the_one_line_that_matters_in_a_log(either_way, memory, stock, size, news):
    wanted = stock()["Database runs"]
    recall = memory.recall(f"what went wrong here?\n{log(size, news)}")
    assert recall.injected[0] == wanted
    assert len(recall.prompt) < excerpts.PROMPT_CHARS + 10
    assert memory.replay(recall.id).now.injected == recall.injected


def test_a_log_with_no_news_injects_nothing(either_way, memory, stock):
    stock()
    assert memory.recall(log(200_000)).text == ""


def test_a_traceback_through_a_framework(either_way, memory, stock):
    stock()
    record = memory.record(
        "Coupons made before the redesign crash the basket",
        "fact",
        symptoms=["KeyError: 'minimum_spend'"],
        related_files=["src/cart/coupons.py"],
    )
    layers = ("handlers", "middleware", "dispatch", "decorators", "generic", "templates", "signals", "wsgi")
    frames = "".join(
        f'  File "/opt/venv/lib/framework/{layer}.py", line {n}, in wrap_{layer}\n    return inner(context)\n'
        for n, layer in enumerate(layers * 8)
    )
    last = '  File "/srv/shop/src/cart/coupons.py", line 31, in check\n    rule[name]\n'
    recall = memory.recall(f"Traceback (most recent call last):\n{frames}{last}KeyError: 'minimum_spend'")
    assert recall.injected[0] == record.id


def test_a_question_after_a_paste(either_way, memory, stock):
    wanted = stock()["Image uploads"]
    assert memory.recall(log(50_000) + "\nalso, why do big image uploads fail?").injected[0] == wanted


def test_no_line_of_a_key_is_picked_out_of_a_log():
    body = "\n".join(f"MIIEvQIBADANBgkqhkiG9w0BAQEFAASC{letter * 32}" for letter in "QRSTUV")
    key = f"-----BEGIN PRIVATE KEY-----\n{body}\n-----END PRIVATE KEY-----"
    assert "MIIE" not in excerpts.bounded(log(100_000, key))


@pytest.mark.parametrize("unit", ["x", "a.", "\n", "语", "Error: ", "1 ", "\ud83d"])
def test_any_huge_text_is_a_valid_prompt(memory, stock, unit):
    stock()
    assert len(memory.recall(unit * 300_000).prompt) < excerpts.PROMPT_CHARS + 10


def test_less_is_read_of_a_prompt_that_is_slow_to_redact_and_nothing_leaks(monkeypatch):
    monkeypatch.setattr(excerpts, "_REDACTING_SECONDS", 0)
    rows = "".join(f"user{n},Winter{n:04}!\n" for n in range(9000))
    excerpt = excerpts.bounded(f"why does the import fail?\nname,password\n{rows}and only on Mondays")
    assert excerpt.startswith("why does the import fail?") and excerpt.endswith("only on Mondays")
    assert "user8999," in excerpt and "user4500," not in excerpt and "Winter" not in excerpt
