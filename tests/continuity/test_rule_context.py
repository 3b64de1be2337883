"""Where a Chinese rule ends, and which rules are about the same thing. The prompts are model-written."""

import pytest

from hardwon.continuity.reversals import reversal
from hardwon.continuity.rule_wording import lasting_rules


@pytest.mark.parametrize(
    ("prompt", "rule"),
    [
        ("今后一律用 ruff，登录页面又白屏了", "今后一律用 ruff"),
        ("以后都用 uv，不要用 pip，看一下这个报错", "以后都用 uv，不要用 pip"),
    ],
)
def test_a_chinese_rule_ends_at_a_comma_unless_it_plainly_goes_on(prompt, rule):
    assert [found.text for found in lasting_rules(prompt)] == [rule]


@pytest.mark.parametrize(
    ("rule", "earlier", "how"),
    [
        ("Always annotate return types", "Never add types", "possible"),
        ("From now on log every request", "Never write logs", "possible"),
        ("Always write tests", "Never write comments", ""),
    ],
)
def test_asking_for_a_forbidden_topic_is_a_possible_reversal(rule, earlier, how):
    assert reversal(rule, earlier) == how
