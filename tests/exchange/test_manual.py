"""The examples of docs/moving.md and docs/sharing.md."""

from tests.sources.manual import run_commands
from tests.support.commands import hardwon
from tests.support.manual import blocks
from tests.support.stores import everything, write

ID = "k3v9q2m7xa"


def test_moving_in_and_out(shop, sample, memory, monkeypatch):
    run_commands(shop, "moving.md", "sh", {"~/.dsh": sample("yuyu*/v1")})
    monkeypatch.chdir(shop)
    names = {}
    exec(*blocks("moving.md", "python"), names)
    verified = {record.id for record in everything(memory) if record.conclusion == "verified"}
    assert {document["id"] for document in names["verified"]} == verified != set()


def test_the_shared_file_and_the_commands(shop, memory):
    write(shop / f".hardwon/records/{ID}.toml", *blocks("sharing.md", "toml"))
    assert hardwon(shop, "review", "accept", ID).returncode == 0
    run_commands(shop, "sharing.md", "sh")
    assert memory.get(ID).failed_attempts == ("Disabling the pay button",) and memory.exchange.trusted()
