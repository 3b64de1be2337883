"""What memory injected does not come back as a new record."""

import pytest

from hardwon import HardwonError

PROMPT = "the timetable import stalls overnight"
SHAPES = {
    "no tags": lambda lines: "\n".join(lines[1:-1]),
    "one tag": lambda lines: "\n".join(lines[:-1]),
    "one line": lambda lines: " ".join(lines[1:-1]),
    "the preamble": lambda lines: lines[1],
    "a line": lambda lines: lines[4],
    "a bullet": lambda lines: f"- {lines[5]}",
    "a quotation": lambda lines: "\r\n".join(f"> {line}" for line in lines[3:-1]),
    "a code block": lambda lines: "\n".join(["```text", *lines[3:-1], "```"]),
}


@pytest.fixture
def finding(memory):
    return memory.record(
        "Timetable import stalls overnight",
        "inferred",
        root_cause="Midnight is read as 24:00",
        failed_attempts=["raising the timeout"],
    )


@pytest.mark.parametrize("shape", SHAPES)
def test_an_echo_is_refused_in_any_shape(memory, finding, shape):
    echo = SHAPES[shape](memory.recall(PROMPT).text.splitlines())
    for write in (lambda: memory.remember(echo), lambda: memory.record(echo, "fact")):
        with pytest.raises(HardwonError, match="only repeats"):
            write()


def test_a_line_of_a_record_is_known_without_the_audit_trail(memory, finding):
    with pytest.raises(HardwonError, match=finding.id):
        memory.remember("Cause: Midnight is read as 24:00")


def test_the_task_state_is_not_stored_from_a_baseline(memory):
    memory.continuity.update(task="Gift cards", next=["Write the redeem test"])
    lines = memory.continuity.bootstrap().recall.text.splitlines()
    with pytest.raises(HardwonError, match="only repeats"):
        memory.remember("\n".join(lines[2:-1]))


def test_a_writers_own_words_are_stored(memory, finding):
    memory.recall(PROMPT)
    for text in (
        "Midnight is read as 24:00",
        "Cause: Midnight is read as 24:00 only in the Dover feed",
        "Cause: Midnight is read as 24:00\nThe Calais feed does the same",
        "Warning: the feed is late",
    ):
        assert memory.remember(text).text == text
    assert memory.record("Problem: Timetable import stalls overnight", "fact", root_cause="A full disk").live
