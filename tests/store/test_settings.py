import pytest

from hardwon import HardwonError
from hardwon.model.settings import Settings
from hardwon.project.setting_rules import RULES, check
from tests.support.bytes_on_disk import files_holding


def test_every_default_passes_its_own_rule():
    assert set(RULES) == set(Settings._fields)
    for name, value in Settings()._asdict().items():
        check(name, value)


def test_a_project_overrides_the_user_and_comments_survive(memory, home):
    (home / "settings.toml").write_bytes("\ufeff# mine\r\nmax_records = 5\r\nthreshold = 2\r\n".encode())
    memory.settings.set("max_records", 1)
    memory.settings.set("weights", memory.settings.parse("weights", '{ "words:tried" = 2 }'), "user")
    memory.settings.set("inject", False, "user")
    changed = {s.name: (s.value, s.source) for s in memory.settings.describe() if s.source != "default"}
    assert changed == {
        "max_records": (1, "project"),
        "threshold": (2, "user"),
        "weights": ({"words:tried": 2}, "user"),
        "inject": (False, "user"),
    }
    assert "# mine" in (home / "settings.toml").read_text()


@pytest.mark.parametrize(
    ("text", "named"),
    [
        (b"max_records = ", "settings.toml"),
        (b"max_record = 2", "Did you mean max_records"),
        (b"max_records = 0", "from 1 to 40"),
        (b"max_records = true", "whole number"),
        (b'inject = "no"', "true or false"),
        (b"threshold = nan", "number"),
        ("inject = true".encode("utf-16"), "UTF-8"),
    ],
)
def test_a_broken_file_is_named(memory, home, text, named):
    (home / "settings.toml").write_bytes(text)
    with pytest.raises(HardwonError, match=named):
        memory.recall("anything")


def test_the_switches_for_injection_and_prompt_logging(memory, home):
    memory.remember("Never edit the price table", kind="constraint")
    memory.settings.set("log_prompts", False)
    assert memory.recall("ask the wombat about the price table").text
    memory.search("wombat")
    assert files_holding(home, "wombat") == []
    memory.settings.set("inject", False)
    assert memory.recall("the price table").text == ""
