from types import SimpleNamespace

import pytest

from tests.recall.conftest import model  # noqa: F401

PROMPT = "the checkout test hangs on the cart lock"


@pytest.fixture
def story(memory):
    """A recall that sent a wrong record, and missed the right one, which shares no word with the prompt."""
    wrong = memory.record(
        "The checkout test hangs on the cart lock",
        "inferred",
        root_cause="The timeout is too short",
        tags=["locking"],
    )
    right = memory.record("A killed process leaves its pid file behind", "inferred", root_cause="SIGKILL")
    other = memory.remember("Invoices are numbered without gaps")
    recall = memory.recall(PROMPT, session="codex/one")
    assert recall.injected == (wrong.id,)
    return SimpleNamespace(wrong=wrong.id, right=right.id, other=other.id, recall=recall, prompt=PROMPT)
