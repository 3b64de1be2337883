import pytest

from hardwon.text.acknowledgements import is_acknowledgement


@pytest.mark.parametrize(
    "prompt",
    [
        "ok thanks",
        "Yes, go ahead.",
        "LGTM",
        "继续",
        "好的，谢谢！",
        "繼續吧",
        "👍",
        "2",
        "b",
        "option B please",
        "that works",
    ],
)
def test_these_name_no_subject(prompt):
    assert is_acknowledgement(prompt)


@pytest.mark.parametrize(
    "prompt",
    [
        "ok, now the refunds",
        "502",
        "go test",
        "no such table",
        "继续修支付接口",
        "the last job",
        "C#",
        "try/catch",
        "",
    ],
)
def test_these_do(prompt):
    assert not is_acknowledgement(prompt)


def test_it_gets_the_rules_that_the_session_lacks_and_nothing_else(memory):
    rule = memory.remember("Never edit the price table", "constraint")
    memory.remember("Option B works: ship the cart total first", files=["cart.py"])
    assert memory.recall("option B works, ship it", ["cart.py"], session="s").injected == (rule.id,)
