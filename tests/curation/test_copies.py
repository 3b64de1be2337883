import random

import pytest

from hardwon.curation.disagreement import disagreement
from hardwon.curation.duplicates import likely_pairs

DUPLICATES = [
    ("Always run the tests before pushing", "Run the tests before you push"),
    ("Never edit the price table", "Do not edit the price table by hand"),
    ("Never edit the price table", "The price table must never be edited"),
    ("The cart lock file outlives a crash", "The cart lock file survives a crash"),
    ("Use pnpm for installs, not npm", "Use pnpm for installs"),
    ("Retry the payment call three times", "Retry the payment call 3 times at most"),
    ("The upload limit is 1,000 files", "The upload limit is 1000 files"),
    ("The API timeout is 30s", "The API timeout is 30 seconds"),
    ("Prices are stored in the database as cents", "Prices are stored in the databse as cents"),
    ("Staging uses PostgreSQL 15", "The staging environment uses PostgreSQL 15."),
    ("The integration tests need Docker running", "Integration tests require Docker to be running"),
    ("Don't commit the generated files", "Never commit generated files to the repo"),
    ("部署之前必须运行全部测试", "部署之前必须先运行全部测试"),
    ("Use tabs", "We use tabs here"),
    ("Prices are stored as cents in the database", "Prices are stored in the database as cents"),
    ("Before pushing, run the unit tests", "Run the unit tests before pushing"),
    ("Copy the dump to staging from production", "Copy the dump from production to staging"),
    ("The order cache is thread-safe", "The order cache is thread safe"),
    ("Install the packages with `pnpm`", "Install the packages with pnpm"),
    ("Retry the call if status==503", "Retry the call if status == 503"),
    ("Keep the lock file in git!", "Keep the lock file in git (see docs/ci)"),
    ("Keep the **lock** file in git", "Keep the lock file in git - always"),
]
CONFLICTS = [
    ("The API timeout is 30 seconds", "The API timeout is 60 seconds", "60 against 30"),
    ("The API timeout is 30 seconds", "The API timeout is 30 minutes", "30 minute against 30 second"),
    ("Retry the payment call 3 times", "Retry the payment call five times", "5 against 3"),
    ("The project needs Python 3.11", "The project needs Python 3.12", "3.12 against 3.11"),
    ("Use 2 workers and 8 threads", "Use 8 workers and 2 threads", "8 then 2 against 2 then 8"),
    ("Install packages with pnpm", "Install packages with yarn", "yarn against pnpm"),
    ("Sessions are cached in Redis", "Sessions are cached in Memcached", "Memcached against Redis"),
    ("Alice owns the billing service", "Bob owns the billing service", "Bob against Alice"),
    ("Releases are cut from branch main", "Releases are cut from branch develop", "develop against main"),
    ("Call load_cart before checkout", "Call load_user before checkout", "load_user against load_cart"),
    ("The API lives under /v1/orders", "The API lives under /v2/orders", "2 against 1"),
    ("Migrations run on deploy", "Migrations do not run on deploy", "denies"),
    ("The cache is thread safe", "The cache isn’t thread safe", "denies"),
    ("Always squash commits when merging", "Never squash commits when merging", "denies"),
    ("Use pnpm, not npm", "Use npm, not pnpm", "denies"),
    ("Run the linter before the tests", "Run the linter after the tests", "after against before"),
    ("Use tabs for indentation", "Use spaces for indentation", "spaces against tabs"),
    ("可以直接修改价格表的数据", "不可以直接修改价格表的数据", "denies"),
    ("接口的超时时间是30秒", "接口的超时时间是60秒", "60 against 30"),
]
OPPOSED = [
    ("Times are shown as HH in the reports", "Times are shown as hh in the reports"),
    ("A missing price is None in the export", "A missing price is none in the export"),
    ("For a quiet build set CI in the shell", "For a quiet build set ci in the shell"),
    ("for row in rows:\n  save(row)\n  commit()", "for row in rows:\n  save(row)\ncommit()"),
    ("cache:\n  redis:\n    ttl: 5", "cache:\n  redis:\n  ttl: 5"),
    ("The nightly export is 🟢 on the kiosk", "The nightly export is 🔴 on the kiosk"),
    ("The kiosk's clock is off by +2 hours", "The kiosk's clock is off by -2 hours"),
    ("The kiosk's clock is off by 2 hours", "The kiosk's clock is off by −2 hours"),
    ("Retry only while attempts < limit", "Retry only while attempts <= limit"),
    ("Retry only while attempts ≥ limit", "Retry only while attempts ≤ limit"),
    ("Compare ids with == in templates", "Compare ids with === in templates"),
    ("Skip the job if ready is set", "Skip the job if !ready is set"),
    ("Chain the build && deploy steps", "Chain the build || deploy steps"),
    ("The total is price * quantity", "The total is price / quantity"),
    ("The total is price - discount", "The total is price + discount"),
    ("The total is (base+tax)*rate", "The total is base+(tax*rate)"),
    ("Pin lodash to ^4.17 in the shop", "Pin lodash to ~4.17 in the shop"),
    ("Write the log with cmd > out.log", "Write the log with cmd >> out.log"),
    ("The booking fee is $5 for each order", "The booking fee is €5 for each order"),
    ("The booking fee is 5% for each order", "The booking fee is 5 for each order"),
    ("The ferry engine is written in C", "The ferry engine is written in C++"),
    ("To stage the work run git add .", "To stage the work run git add"),
    ("The script must first run cd ..", "The script must first run cd ."),
    ("The config is read from ./conf/app", "The config is read from ../conf/app"),
    ("In the importer call user.save!", "In the importer call user.save"),
    ("The cost grows with n² for big carts", "The cost grows with n2 for big carts"),
    ("Delete merged work with git branch -d", "Delete merged work with git branch -D"),
    ("Format the year with %y in reports", "Format the year with %Y in reports"),
    ("The payload key is userId in orders", "The payload key is userID in orders"),
    ("The payload key is userId in orders", "The payload key is user_id in orders"),
    ("Import `Config` from the settings module", "Import `config` from the settings module"),
    ("The docs start at README.md in the root", "The docs start at readme.md in the root"),
    ("Start the worker with LEVEL=debug", "Start the worker with LEVEL=DEBUG"),
    ("The upload limit is 10 Mb for guests", "The upload limit is 10 MB for guests"),
    ("Orders live in the Sales table", "Orders live in the sales table"),
    ("Migrate the kiosk before the gateway", "Migrate the gateway before the kiosk"),
    ("Copy the dump from staging to production", "Copy the dump to staging from production"),
    ("Copy the dump from staging to production", "Copy the dump from production to staging"),
    ("The steps are lint, test, build", "The steps are build, lint, test"),
    ("Link it with ln -s target name", "Link it with ln -s name target"),
    ("Prefer tabs over spaces in templates", "Prefer spaces over tabs in templates"),
    ("The kiosk calls the gateway at boot", "The kiosk is called by the gateway at boot"),
    ("The sort swaps them if a < b", "The sort swaps them if b < a"),
    ("Of web and api, deploy web before api", "Of web and api, deploy api before web"),
    ("Dates are written day/month in exports", "Dates are written month/day in exports"),
    ("A refund needs a receipt and an id", "A refund needs a receipt or an id"),
    ("Keep at least 3 replicas running", "Keep at most 3 replicas running"),
    ("Rounding goes up for the sales tax", "Rounding goes down for the sales tax"),
    ("The flag marks the session valid", "The flag marks the session invalid"),
    ("先迁移网关再迁移终端的数据库", "先迁移终端再迁移网关的数据库"),
    (
        "The ledger closes nightly. " * 90 + "Offset is +2",
        "The ledger closes nightly. " * 90 + "Offset is -2",
    ),
    ("The ledger closes nightly. " * 90 + "Wait 30 s", "The ledger closes nightly. " * 90 + "Wait 60 s"),
]
UNRELATED = [
    ("The API timeout is 30 seconds", "The API key is rotated every month"),
    ("Use pnpm", "Use tabs"),
    ("The checkout test hangs after a crash", "The login test fails on Windows"),
]


def pair_items(memory):
    return memory.curation.review(["duplicate", "conflict"])


@pytest.mark.parametrize(("first", "second", "difference"), [(*pair, "") for pair in DUPLICATES] + CONFLICTS)
def test_a_writer_and_review_agree_on_near_copies(memory, first, second, difference):
    old, new = memory.remember(first), memory.remember(second)
    relation = "conflict" if difference else "duplicate"

    (copy,) = memory.curation.resembling(new.id)
    assert (copy.record.id, copy.relation) == (old.id, relation), copy.difference
    assert difference in copy.difference
    assert [(i.record_id, i.other_id, i.reason) for i in pair_items(memory)] == [(new.id, old.id, relation)]


@pytest.mark.parametrize(("first", "second"), OPPOSED, ids=lambda text: text[-30:])
def test_opposed_statements_are_neither_the_same_text_nor_duplicates(memory, first, second):
    old, new = memory.remember(first), memory.remember(second)
    assert (memory.get(old.id).text, memory.get(new.id).text) == (first, second)
    assert disagreement(old, new) and disagreement(new, old)
    assert memory.curation.review(["duplicate"]) == []


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (
            {"attempts": [{"action": "rebuild sharp", "outcome": a}]},
            {"attempts": [{"action": b, "outcome": c}]},
        )
        for a, b, c in [
            ("failed", "rebuild sharp", "succeeded"),
            ("failed", "rebuild sharp", "partial"),
            ("partial", "Rebuild sharp again", "succeeded"),
            ("", "rebuild sharp", "failed"),
        ]
    ]
    + [
        ({"failed_attempts": ["rebuild sharp"]}, {"changes": ["rebuild sharp"]}),
        ({"failed_attempts": ["git branch -d"]}, {"failed_attempts": ["git branch -D"]}),
        ({"hypotheses": ["the cache"]}, {"hypotheses": [{"statement": "the cache", "status": "rejected"}]}),
        ({"changes": ["shift the clock by +2"]}, {"changes": ["shift the clock by -2"]}),
        ({"changes": ["stop the api", "migrate"]}, {"changes": ["migrate", "stop the api"]}),
        ({"facts": ["the exit code is == 0"]}, {"facts": ["the exit code is != 0"]}),
        (
            {"root_cause": "The lock is taken before the file"},
            {"root_cause": "The file is taken before the lock"},
        ),
    ],
)
def test_findings_that_differ_in_one_detail_conflict(memory, first, second):
    for fields in (first, second):
        memory.record("The image build fails on the new laptops", "inferred", **fields)
    assert [item.reason for item in pair_items(memory)] == ["conflict"]


@pytest.mark.parametrize(("first", "second"), UNRELATED)
def test_records_on_one_topic_are_not_copies(memory, first, second):
    memory.remember(first)
    assert memory.curation.resembling(memory.remember(second).id) == []
    assert pair_items(memory) == []


def test_findings_conflict_on_their_cause_but_not_on_their_symptoms(memory):
    problem, cause = "Checkout hangs after a killed run", "acquire trusts any lock file"
    memory.record(problem, "inferred", root_cause=cause, symptoms=["hung for 40 s"])
    again = memory.record(problem, "inferred", root_cause=cause, symptoms=["hung for 95 s"])
    assert [copy.relation for copy in memory.curation.resembling(again.id)] == ["duplicate"]

    rival = memory.record(problem, "inferred", root_cause="the disk is slow")
    assert {copy.difference for copy in memory.curation.resembling(rival.id)} == {
        "they name different causes"
    }


def test_a_global_note_is_compared_with_the_projects(memory):
    wide = memory.remember("Commit subjects stay under 50 characters", scope="global")
    own = memory.remember("Commit subjects stay under 72 characters")
    assert [(item.record_id, item.other_id) for item in pair_items(memory)] == [(own.id, wide.id)]


def test_pairs_follow_edits_and_retirements(memory):
    first = memory.remember("The search index is rebuilt every night")
    second = memory.remember("Logs are kept for a month")
    assert pair_items(memory) == []
    memory.edit(second.id, text="The search index is fully rebuilt every night")
    assert len(pair_items(memory)) == 1
    memory.forget(first.id)
    assert pair_items(memory) == []


def test_a_numbered_series_is_not_a_heap_of_conflicts(memory):
    with memory.batch():
        for number in range(100, 160):
            memory.remember(f"Nightly build {number} finished green")
    assert pair_items(memory) == []


def test_the_pairs_read_grow_with_the_titles_and_hold_the_planted_copies():
    rng = random.Random(1)
    words = [f"w{number}" for number in range(3000)]
    titles = [rng.sample(words, 8) for _ in range(4000)]
    titles += [[*title[:-1], rng.choice(words)] for title in titles[:200]]
    pairs = likely_pairs([" ".join(title) for title in titles])
    assert pairs >= {(number, 4000 + number) for number in range(200)}
    assert len(pairs) < 400


def test_a_bulk_merge_never_joins_opposites_through_a_third_copy(memory):
    memory.remember("The payment gateway retries failed calls")
    for count in (3, 5):
        memory.remember(f"The payment gateway retries failed calls {count} times")
    memory.curation.decide(memory.curation.review(["duplicate"]), "merge")
    assert len(memory.browse()) == 3
    assert len(memory.curation.review(["conflict"])) == 1
