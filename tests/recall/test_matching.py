"""What a prompt finds. Most of it holds with the model and without."""

import pytest

from hardwon import Memory
from hardwon.model.recall import SIGNALS
from hardwon.recall import engine
from tests.support import recall_sets
from tests.support.manual import blocks


def judged(recall, record_id):
    return next(candidate for candidate in recall.candidates if candidate.id == record_id)


def test_a_plain_match_in_a_store_of_one_goes_in_whole(either_way, memory):
    record = memory.record(
        "Thumbnails are blurry on retina screens", "fact", root_cause="They are rendered at 1x"
    )
    recall = memory.recall("why are the thumbnails blurry?")
    assert judged(recall, record.id).verdict == "injected"
    assert "rendered at 1x" in recall.text
    assert memory.recall("write a parser for iCalendar files").text == ""


def test_a_score_is_the_sum_of_named_signals(either_way, memory, stock):
    ids = stock()
    recall = memory.recall("apply_discount in src/cart/totals.py loses money, a cent per invoice")
    winner = recall.candidates[0]
    assert winner.id == ids["Cart total"]
    assert winner.matched["file"] == ["src/cart/totals.py"]
    assert winner.matched["symbol"] == ["apply_discount"]
    assert winner.matched["tag"][0] in ("money", "cart")
    assert "cent" in winner.matched["words:problem"]
    for candidate in recall.candidates:
        assert set(candidate.signals) <= set(SIGNALS)
        assert candidate.score == pytest.approx(sum(candidate.signals.values()))


def test_a_brief_does_not_stop_the_whole_record_later(either_way, memory, stock):
    wanted = stock()["Celery workers"]
    memory.settings.set("sure_threshold", 3, "user")
    first = memory.recall("is celery leaking memory?", session="s")
    assert judged(first, wanted).verdict == "brief"
    assert "gc.collect" in first.text
    assert "WeasyPrint" in first.text and "Symptoms" not in first.text
    assert judged(memory.recall("is celery leaking memory?", session="s"), wanted).verdict == "already-shown"
    second = memory.recall("Celery workers grow until the OOM killer stops them", session="s")
    assert "Symptoms" in second.text


def test_files_at_hand_decide_between_like_records(either_way, memory):
    mail = memory.record("Sending times out", "fact", symptoms=["over SMTP"], related_files=["a/mail.py"])
    push = memory.record("Sending times out", "fact", symptoms=["over APNs"], related_files=["a/push.py"])
    assert memory.recall("sending times out", files=["a/mail.py"]).injected[0] == mail.id
    assert memory.recall("sending times out", files=["a\\push.py"]).injected[0] == push.id


def test_files_at_hand_do_not_make_an_acknowledgement_inject(either_way, memory, stock):
    records = memory.get_many(list(stock().values()))[:8]
    files, symbols = [f for r in records for f in r.files], [s for r in records for s in r.symbols]
    for prompt in (
        "ok, continue",
        "yes please",
        "try again",
        "fix it",
        "keep going",
        "this works, thanks",
        "好的，继续",
        "👍",
        "",
    ):
        assert memory.recall(prompt, files, symbols).text == "", prompt


@pytest.mark.parametrize("prompt", ["why is this failing?", "tidy that file", "fix the bug", "看看这个文件"])
def test_a_prompt_that_points_recalls_what_cites_the_latest_file(either_way, memory, stock, prompt):
    wanted = stock()["Stock goes"]
    assert wanted in memory.recall(prompt, files=["src/inventory/stock.py"]).injected
    assert (
        wanted not in memory.recall(prompt, files=["a.py", "b.py", "c.py", "src/inventory/stock.py"]).injected
    )


def test_typos_are_forgiven_and_named(memory, stock):
    wanted = stock()["Shipping quotes"]
    candidate = judged(memory.recall("shipping qoutes from the carier"), wanted)
    assert candidate.verdict == "injected"
    assert "qoutes≈quot" in candidate.matched["fuzzy"]


def test_a_typo_is_forgiven_where_the_stem_hides_it_but_a_rhyme_is_none(memory):
    record = memory.remember("Lower the gateway's limit")
    assert judged(memory.recall("gatewy power"), record.id).matched["fuzzy"] == ["gatewy≈gateway"]


@pytest.mark.parametrize(
    "prompt",
    [
        "please tidy src/net/socket_client.ts and split its long functions",
        "what does scheduleRetry do?",
        "is Backoff still used?",
        "I'm working on the realtime feature today",
        "websocet reconect strom",
    ],
)
@pytest.mark.parametrize("alone", [True, False])
def test_a_file_symbol_tag_or_misspelling_is_enough_without_the_model(memory, stock, prompt, alone):
    if not alone:
        stock()
    record = memory.record(
        "Websocket reconnect storm after a release",
        "fact",
        related_files=["src/net/socket_client.ts"],
        related_symbols=["scheduleRetry", "Backoff"],
        tags=["realtime"],
    )
    assert memory.recall(prompt).injected == (record.id,)


def test_a_long_report_about_something_else_gets_nothing_from_a_small_store(either_way, memory):
    memory.record("The app crashes on rotation", "fact", symptoms=["The profile screen closes with an error"])
    report = (
        "The app shows the wrong currency on the basket screen when the phone's region is Switzerland. "
        "Prices arrive from the backend in francs, but the formatter prints a euro sign. "
        "Receipts sent by e-mail are correct, so the locale lookup in the client is the likely culprit."
    )
    assert memory.recall(report).text == ""


def test_synonyms_stand_for_one_another(memory, stock):
    wanted = stock()["Product list"]
    assert memory.recall("the PLP drags").text == ""
    assert memory.recall("商品列表很慢").text == ""
    memory.settings.set("synonyms", [["PLP", "product list page", "商品列表"], ["the", "..."]], "user")
    recall = memory.recall("the PLP drags")
    assert recall.injected[0] == wanted
    assert judged(recall, wanted).matched["words:problem"] == ["PLP=product list page"]
    assert memory.recall("商品列表很慢").injected[0] == wanted


def test_the_manuals_settings_work(memory, stock, home):
    wanted = stock()["Product list"]
    (home / "settings.toml").write_text(*blocks("recall.md", "toml"), encoding="utf-8")
    assert memory.recall("the PLP drags").injected[0] == wanted


def test_chinese_finds_chinese(either_way, memory, stock):
    stock()
    record = memory.record("支付回调重复触发导致订单重复扣款", "fact", root_cause="回调接口没有做幂等处理")
    memory.remember("日志统一使用英文输出")
    assert memory.recall("订单为什么会重复扣款？").injected == (record.id,)
    assert memory.recall("帮我写一个快速排序").text == ""


def test_an_error_code_is_found_though_the_model_cannot_read_it(either_way, memory, stock):
    stock()
    record = memory.record("The nightly job stops halfway", "fact", symptoms=["It exits with ORA_01555_SNAP"])
    assert record.id in memory.recall("ORA_01555_SNAP").injected


def test_only_the_kinds_asked_for_go_in(memory):
    memory.remember("Never deploy the billing service on Fridays", "constraint")
    memory.remember("The billing service deploys from its own branch", "fact")
    decision = memory.remember("The billing service deploys with blue-green switching", "decision")
    recall = engine.recall(memory.workspace, "deploy the billing service", kinds=("decision",))
    assert recall.injected == memory.replay(recall.id).now.injected == (decision.id,)


@pytest.mark.parametrize("name", ["agent-memory", "projects"])
def test_model_written_memory_is_recalled_and_small_talk_is_not(model, tmp_path, name):
    hits, noise = [], []
    small_talk = recall_sets.read(recall_sets.OWN / "small-talk", "queries")
    for number, (records, queries) in enumerate(recall_sets.groups(recall_sets.OWN / name)):
        with Memory.open(tmp_path, home=tmp_path / f"home{number}") as memory:
            labels = recall_sets.load(memory, records)
            for query in filter(lambda query: query["relevant"], queries):
                sent = memory.rehearse(query["text"]).injected
                hits.append(any(query["relevant"][0] in labels[record_id] for record_id in sent))
            noise += [bool(memory.rehearse(query["text"]).text) for query in small_talk]
    assert sum(hits) / len(hits) >= 0.75
    assert sum(noise) / len(noise) <= 0.05


@pytest.mark.parametrize(
    "prompt",
    [
        "what does reserve_stock do?",
        "I am about to edit src\\inventory\\stock.py",
        "Morning! Before the roadmap meeting I have something annoying. Stock went negative during the sale. "
        "Please explain it in plain language, since my manager wants an answer by noon.",
        "Three things today.\n1. Draft the launch announcement\n2. Stock went negative during the sale\n"
        "3. Rename the onboarding wizard",
    ],
)
def test_a_name_or_one_sentence_among_others_is_enough(either_way, memory, stock, prompt):
    wanted = stock()["Stock goes"]
    assert memory.recall(prompt).injected[0] == wanted
