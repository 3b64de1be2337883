import json

import pytest

from hardwon import HardwonError
from hardwon.model.settings import Settings
from hardwon.sources.language_model import ask
from tests.sources.scripted_endpoint import ScriptedEndpoint

TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
PASSAGE = f"# 连接池\n高峰期连接池会耗尽，请把上限调到五十，并且不要使用 {TOKEN} 这个旧的凭据。\n"


def configure(memory, endpoint, **switches):
    for name, value in {"llm_url": endpoint.url, "llm_model": "scripted", **switches}.items():
        memory.settings.set(name, value)


def test_summaries_make_a_passage_findable_in_english_and_are_paid_for_once(folder, memory, monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "made-up")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Gateway-Key: made-up\nAuthorization: Bearer made-up")
    folder.write("pool.md", PASSAGE)
    answer = {"summary": "连接池上限。", "keywords": ["连接池", "connection pool"]}
    with ScriptedEndpoint(lambda request: f"```json\n{json.dumps(answer)}\n```") as endpoint:
        configure(memory, endpoint)
        memory.sources.index()
        assert endpoint.requests == []
        configure(memory, endpoint, llm_summaries=True)
        assert memory.sources.index().notes == ()
        folder.write("pool.md", "# New\n" + PASSAGE)
        memory.sources.index()
    assert [hit.citation for hit in memory.sources.search("connection").hits] == ["pool.md:2"]
    assert len(endpoint.requests) == 1
    assert TOKEN not in json.dumps(endpoint.requests) and "made-up" not in endpoint.headers[0]


def test_a_query_is_expanded_only_for_an_explicit_search(folder, memory):
    folder.write("pool.md", PASSAGE)
    memory.sources.index()
    with ScriptedEndpoint(lambda request: '{"queries": ["连接池", 7]}') as endpoint:
        configure(memory, endpoint, llm_expansion=True)
        assert memory.sources.search("database connections", typing=True).hits == ()
        assert len(memory.sources.search("database connections").hits) == len(endpoint.requests) == 1


@pytest.mark.parametrize(("answer", "cause"), [(500, "500"), ("No JSON here", "not a JSON object")])
def test_a_failing_model_is_told_and_the_words_still_work(folder, memory, answer, cause):
    folder.write("pool.md", PASSAGE * 3)
    with ScriptedEndpoint(lambda request: answer) as endpoint:
        configure(memory, endpoint, llm_summaries=True, llm_expansion=True)
        report, found = memory.sources.index(), memory.sources.search("连接池")
    assert cause in report.notes[0] and cause in found.notes[0]
    assert len(found.hits) == 3 and len(endpoint.requests) == 2


def test_a_silent_model_is_given_up_on():
    with (
        ScriptedEndpoint(lambda request: None) as endpoint,
        pytest.raises(HardwonError, match=r"within 0\.2 s"),
    ):
        ask(Settings(llm_url=endpoint.url, llm_model="scripted"), "Answer.", "Hello", timeout=0.2)


def test_only_the_named_key_is_sent(monkeypatch):
    monkeypatch.setenv("LOCAL_KEY", "named")
    with ScriptedEndpoint(lambda request: "Hello") as endpoint:
        for name in ("LOCAL_KEY", ""):
            assert (
                ask(Settings(llm_url=endpoint.url, llm_model="m", llm_key_env=name), "Answer.", "Hi")
                == "Hello"
            )
    assert "Authorization: Bearer named" in endpoint.headers[0] and "Authorization" not in endpoint.headers[1]
