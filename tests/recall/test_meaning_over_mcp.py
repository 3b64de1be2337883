"""The server embeds a record after it has answered the write."""

import json

from hardwon import Memory
from tests.support.servers import Server


def test_the_next_search_finds_a_note_by_meaning(model, shop):
    with Server(shop) as server:
        server.call("memory_remember", {"text": "Invoices are numbered by the ledger"})
        server.call("memory_search", {"query": "ledger"})
        note = json.loads(server.call("memory_remember", {"text": "The automobile needs petrol"}))
        found = json.loads(server.call("memory_search", {"query": "car fuel"}))
    assert found["records"][0]["id"] == note["atoms"][0]["id"]


def test_the_last_write_is_embedded_before_the_server_ends(model, shop):
    with Server(shop) as server:
        server.call("memory_remember", {"text": "Invoices are numbered by the ledger"})
        server.call("memory_search", {"query": "ledger"})
        server.call("memory_remember", {"text": "The automobile needs petrol"})
    with Memory.open(shop) as memory:
        assert memory.model.status()[-2:] == (2, 0)
