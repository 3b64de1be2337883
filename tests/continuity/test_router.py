import json

import pytest

from hardwon.agents import slash
from tests.sources.scripted_endpoint import ScriptedEndpoint

VAGUE, SURE = "customers complain about pennies", "cart total rounding discounts off by one cent"


@pytest.fixture
def ids(memory):
    finding = memory.record(
        "Cart total is off by one cent after rounding discounts", "fact", root_cause="Floats"
    )
    others = {"rule": memory.remember("Never edit the price table", "constraint"), "cents": finding}
    others["deploy"] = memory.remember("Deploys go out on Tuesdays", "decision")
    return {name: record.id for name, record in others.items()}


@pytest.fixture
def endpoint(memory):
    with ScriptedEndpoint(lambda _: "{}") as server:
        memory.settings.set("llm_url", server.url)
        memory.settings.set("llm_model", "scripted")
        yield server


def offered(endpoint):
    return [one["id"] for one in json.loads(endpoint.requests[-1]["messages"][1]["content"])["memories"]]


@pytest.mark.parametrize("key", ["hot_memory_ids", "ids"])
def test_its_choice_goes_in_and_shows_in_the_replay(memory, ids, endpoint, key):
    endpoint.answer = lambda _: json.dumps(
        {key: [ids["cents"], "notoffered", 7], "reason": "Pennies are cents"}
    )
    before = memory.stamp()
    recall = memory.recall(VAGUE)
    assert recall.injected == (ids["rule"], ids["cents"]) and "Floats" in recall.text
    replay = memory.replay(recall.id)
    assert replay.then.notes.router.hot == [ids["cents"]]
    assert replay.then.candidates[1].signals["router"] > 0
    assert (replay.differs, len(endpoint.requests), memory.stamp()) == (False, 1, before)


def test_smart_asks_only_on_a_weak_match(memory, ids, endpoint):
    for prompt in (SURE, "ok thanks"):
        memory.recall(prompt)
    memory.settings.set("router", "off")
    memory.recall(VAGUE)
    assert endpoint.requests == []


def test_always_may_pass_over_a_match_but_not_a_standing_constraint(memory, ids, endpoint):
    memory.settings.set("router", "always")
    endpoint.answer = lambda _: json.dumps({"hot_memory_ids": [], "cold_memory_ids": [ids["deploy"]]})
    assert memory.recall(SURE).injected == (ids["rule"], ids["deploy"])
    assert ids["rule"] not in offered(endpoint)


def test_it_is_offered_the_relevant_before_the_recent(memory, ids, endpoint):
    memory.settings.set("router", "always")
    with memory.batch():
        for number in range(70):
            memory.remember(f"Unrelated trivia {number}")
    memory.recall(SURE)
    assert offered(endpoint)[0] == ids["cents"] and len(offered(endpoint)) == 20


def test_a_strategy_chooses_what_else_is_offered(memory, ids, endpoint):
    memory.settings.set("router_strategy", "compliance")
    memory.recall(VAGUE)
    assert offered(endpoint) == [ids["deploy"]]


@pytest.mark.parametrize("answer", [500, None, "no idea", "{}", '{"ids": "all"}', '{"ids": [{}, ["x"]]}'])
def test_on_any_fault_the_ordinary_result_stands(memory, ids, endpoint, answer):
    memory.settings.set("router", "always")
    memory.settings.set("llm_timeout", 0.3 if answer is None else 20)
    endpoint.answer = lambda _: answer
    recall = memory.recall(SURE)
    assert recall.injected == (ids["rule"], ids["cents"])
    assert recall.notes.router.outcome in ("failed", "abstained")


def test_the_route_is_predicted_without_a_call(memory, ids, endpoint):
    assert ids["cents"] in slash.run(memory, f"route {VAGUE}")
    assert "not be asked: there is a sure match" in slash.run(memory, f"route {SURE}")
    memory.settings.set("llm_url", None)
    assert "no language model is configured" in slash.run(memory, "route")
    assert endpoint.requests == []
