"""A paste of several lines loses nothing, whichever one-line input takes it."""

import ast
from pathlib import Path

import pytest
from textual import events
from textual._xterm_parser import XTermParser

import hardwon_tui
from hardwon_tui import pasting
from tests.support.driving import running


async def paste(person, text):
    person.app.post_message(events.Paste(text))
    await person.wait()


@pytest.mark.parametrize(
    "keys", [["slash"], ["2", "slash"], ["3", "slash"], ["4", "slash"], ["colon"], ["comma"], ["I"]], ids=str
)
async def test_the_lines_are_joined(memory, stocked, keys):
    async with running(memory) as person:
        await person.press(*keys)
        await paste(person, "\r\ncart lock\r\n\r\n\toutlives\ra [b]crash\x1b\n")
        assert person.app.focused.value == "cart lock outlives a [b]crash\ufffd"


async def test_the_playground_recalls_for_the_prompt_as_it_was_pasted(memory, stocked):
    async with running(memory) as person:
        await person.press("t")
        await paste(person, "look at this\r\n\ta cart lock outlives a crash")
        await person.type("!")
        await person.press("tab")
        await paste(person, "cart/lock.py\nacquire\n")
        await person.press("ctrl+l")
    (entry,) = memory.audit("recall")
    assert entry.recall.query[:3] == (
        "look at this\n\ta cart lock outlives a crash!",
        ("cart/lock.py",),
        ("acquire",),
    )
    assert stocked.lock in entry.records


def test_no_screen_makes_an_input_of_textuals_own():
    for file in Path(hardwon_tui.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            used = [node.func] if isinstance(node, ast.Call) else getattr(node, "bases", [])
            assert "Input" not in map(ast.unparse, used) or file.name == "line_input.py", file


@pytest.mark.parametrize("piece", [8, 11, 1000])
def test_escape_codes_in_a_paste_press_no_key(piece):
    pasting.keep_whole()
    sent, parser = (
        "a\x1b[200~\x1b[1;31merror\x1b(B\x1b]8;;file:a\x07\x1b[0m: \x1bd\ndone\x1b[201~b",
        XTermParser(),
    )
    first, paste, last = (
        event for at in range(0, len(sent), piece) for event in parser.feed(sent[at : at + piece])
    )
    assert (first.key, paste.text, last.key) == ("a", "error: \ufffdd\ndone", "b")


async def test_what_the_app_copied_is_pasted_with_every_line(memory):
    async with running(memory) as person:
        person.app.copy_to_clipboard("cart lock\nhangs")
        await person.press("slash", "ctrl+v")
        assert person.app.focused.value == "cart lock hangs"
