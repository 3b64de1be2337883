"""Splitting Markdown: what governs an item stays with it, and no word is lost. The texts are model-written."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hardwon.importing.formats.passages import passages

FILLER = "The auditors look at this every quarter, and the platform team answers for what they find there."


def text_of(markdown, item="wipe the ledger"):
    (text,) = [p.in_context() for p in passages(markdown) if item in p.text]
    return text


@pytest.mark.parametrize(
    "markdown",
    [
        "# Taboo\n- wipe the ledger",
        "Taboo\n=====\n\n### Money\n#### Ledger\n* wipe the ledger",
        "Taboo, all of it.\n- wipe the ledger",
        "## Money\nTaboo, all of it.\n\nWe learnt that in May.\n\n- wipe the ledger",
        "## Money\nEverything here is taboo.\n### Books\n- a\n### Ledger\n- wipe the ledger",
        "# Guide\nThe following are taboo.\n## Ledger\n- wipe the ledger",
        "**Taboo**\n\nwipe the ledger",
        "❌ **Taboo:**\n- a\n\n```\nb\n```\n\n- wipe the ledger",
        "**Taboo**\n\n**Ledger**\n- wipe the ledger",
        "**Taboo**\n\nIn git:\n- a\n\nIn the books:\n- wipe the ledger",
        "Taboo:\n\nIn git:\n- a\n\nIn the books:\n- wipe the ledger",
        "Fine:\n- a\nTaboo:\n- wipe the ledger",
        "- Taboo:\n- a\n- wipe the ledger",
        "Taboo:\n\nEach cost us a day.\n\nIn the books:\n- wipe the ledger",
        "- Taboo\n  - a\n  - wipe the ledger",
        "Taboo:\n<!-- sorted -->\n- a\n* wipe the ledger",
        "Taboo:\n\n---\n\n- wipe the ledger",
        "Taboo:\n\nwipe the ledger",
        "Taboo:\n\nIn the books:\n\nwipe the ledger",
        "Taboo:\n```sh\nwipe the ledger\n```",
        "## Taboo\n1. a\n2. wipe the ledger",
        "## Taboo\n> wipe the ledger",
        "> Taboo!\n\n- wipe the ledger",
        "<taboo>\n- wipe the ledger\n</taboo>",
        '<rules kind="taboo">\n# Money\nwipe the ledger\n</rules>',
        "<h2>Taboo</h2>\n\n- wipe the ledger",
        "<details>\n<summary>Taboo</summary>\n\n- wipe the ledger\n</details>",
        "| Fine | Taboo |\n|---|---|\n| a | b |\n| | wipe the ledger |",
        "Taboo:\n- a\n\nAnd in the books:\n- wipe the ledger",
        "Taboo:\n1. a\n\nOnce that is done:\n\n2. wipe the ledger",
        "- wipe the ledger\n\nDoing so is taboo.",
        "## Money\n> Taboo since May.\n\nwipe the ledger",
        "## Money\nThis section is taboo.\n\n- a\n\nwipe the ledger",
        "- wipe the ledger\n\nAll of the above is taboo.",
        f"{FILLER} All that comes next is taboo.\n- wipe the ledger",
    ],
)
def test_what_governs_an_item_comes_just_before_it(markdown):
    """No list of negations holds "taboo", so only the structure can keep it."""
    assert re.match(r"(?is).{0,80}taboo.{0,60}wipe the ledger", text_of(markdown))


@pytest.mark.parametrize(
    "markdown",
    [
        "## Taboo\n- a\n## Chores\n- wipe the ledger",
        "## Taboo\n### Git\n- a\n## Chores\nwipe the ledger",
        "Taboo:\n- a\n\nwipe the ledger",
        "Taboo:\n- a\nFine:\n- wipe the ledger",
        "Taboo:\n- a\n**Fine**\n- wipe the ledger",
        "**Taboo**\n- a\n\nFine:\n- wipe the ledger",
        "**Taboo**\n\nIn git:\n- a\n\n**Fine**\n- wipe the ledger",
        "**Taboo:**\n```\na\n```\n**Fine:**\n```\nwipe the ledger\n```",
        "Taboo:\n```\na\n```\nFine:\n```\nwipe the ledger\n```",
        "Taboo:\n```\na\n```\nFine:\n- wipe the ledger",
        "Taboo:\n\nEat at the desk.\n\nFine:\n\nwipe the ledger",
        "- Taboo:\n- a\n- Fine:\n- wipe the ledger",
        "<taboo>\n- a\n</taboo>\n- wipe the ledger",
        "Taboo:\n- a\n\n---\n\n- wipe the ledger",
        "- wipe the ledger\n\nThese are taboo:\n- a",
    ],
)
def test_it_governs_nothing_past_its_end(markdown):
    assert "taboo" not in text_of(markdown).lower()


@pytest.mark.parametrize(
    "context",
    [
        f"## Money\nNever do any of this. {FILLER} In particular:",
        f"## Money\n{FILLER} {FILLER[:-1]}, so you must never do this. {FILLER}",
        "# Handbook of the accounts department\n## What an agent must never do\n### Databases and other stores",
        f"## Never\n{FILLER} {FILLER}",
    ],
)
def test_a_long_context_shows_its_negation_and_the_item_in_one_line(context):
    text = text_of(f"{context}\n- wipe the ledger")
    assert re.search(r"(?i)never.*wipe the ledger", text[:100])
    assert set(re.findall(r"\w+", context)) <= set(re.findall(r"\w+", text))


SHAPES = (
    *(
        "# @",
        "## @",
        "### @ @ @",
        "@\n---",
        "@ @.",
        "@:",
        "**@**",
        "- @",
        "- @:",
        "  - @",
        "1. @",
        "> @",
        "    @",
    ),
    *(
        "",
        "",
        "---",
        "```",
        "<t>",
        "</t>",
        "<@ />",
        "<!-- @ --> @",
        "[@](@)",
        "[@]: @",
        "| @ | @ |\n|-|-|\n| @ | @ | @ |",
    ),
    *("| @ | @ |\n|-|-|\n| @ | |", "<h2>@</h2>", '<t x="@">', "<summary>@</summary>"),
)


@settings(max_examples=400, deadline=None, derandomize=True, database=None)
@given(st.lists(st.sampled_from(SHAPES), max_size=9))
def test_every_word_is_in_a_passage(shapes):
    markdown = re.sub("@", lambda found: f"w{found.start()}", "\n".join(shapes))
    kept = " ".join(passage.in_context() for passage in passages(markdown))
    assert set(re.findall(r"w\d+", markdown)) == set(re.findall(r"w\d+", kept))
