"""The manual's key tables come from the bindings. `python -m tests.app.test_key_tables` rewrites them."""

from pathlib import Path

from hardwon_tui.app import screen_class
from hardwon_tui.forms.form import Form
from hardwon_tui.forms.record_form import RecordForm
from hardwon_tui.places import SCREENS
from hardwon_tui.screens.menus import key_sections, keys_of
from hardwon_tui.widgets.virtual_list import VirtualList

MANUAL = Path(__file__).parents[2] / "docs" / "app.md"
HEADING = "## Keys\n"


def key_tables():
    records = key_sections(screen_class("records"))
    tables = {title: records[title] for title in ("Everywhere", "In a list", "On a record")}
    tables |= {name.title(): key_sections(screen_class(name))[name.title()] for name in SCREENS}
    tables["In a form"] = keys_of(Form) + keys_of(RecordForm)
    return HEADING + "".join(
        f"\n### {title}\n\n| Key | Does |\n|---|---|\n"
        + "".join(f"| `{'` `'.join(key.split())}` | {does} |\n" for key, does in keys)
        for title, keys in tables.items()
    )


def test_the_manual_lists_the_keys_that_the_app_binds():
    assert MANUAL.read_text("utf-8").endswith(key_tables())


def test_a_key_means_the_same_on_every_screen():
    verbs = {}
    for name in SCREENS:
        for owner in (*screen_class(name).__mro__, VirtualList):
            if owner.__module__.startswith("hardwon_tui"):
                for binding in vars(owner).get("BINDINGS", ()):
                    for key in binding.key.split(","):
                        verb = binding.description.split()[0]
                        assert verbs.setdefault(key, verb) == verb, (name, key)


if __name__ == "__main__":
    MANUAL.write_text(MANUAL.read_text("utf-8").partition(HEADING)[0] + key_tables(), "utf-8")
