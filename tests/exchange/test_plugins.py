"""The four plugins' stores give the counts in their samples' READMEs."""

import json
from collections import Counter

import pytest

from hardwon import HardwonError, Memory
from tests.support.stores import bytes_under, counts, everything, reasons, titled, write

WINDOWS, LINUX = r"D:\Work\Lantern-Shop", "/home/mei/lantern-shop"
EVERY_PROJECT = [WINDOWS, LINUX, "lantern-shop", "灯笼仓库"]
ALL = ["yuyu*/v1", "0008*/v1-*", "0008*/v2-sharded", "0008*/v2-insights", "Jel*/v1", "iv3*/v1", "iv3*/v1-*"]


@pytest.mark.parametrize("pattern", ALL)
def test_an_import_only_reads_is_idempotent_and_is_one_undo(memory, sample, pattern):
    source = sample(pattern)
    before = bytes_under(source)

    def run(**options):
        return memory.exchange.import_from(source, from_projects=EVERY_PROJECT, **options)

    preview = run(dry_run=True)
    assert everything(memory) == [] and memory.continuity.history() == []
    assert run()._replace(dry_run=True) == preview
    imported = everything(memory)
    assert run().changes == 0 and everything(memory) == imported
    assert bytes_under(source) == before

    memory.undo()
    assert {record.status for record in everything(memory)} == {"forgotten"}
    assert not memory.continuity.state().revision
    assert counts(run()) == counts(preview)
    assert {(r.id, r.status, r.tags) for r in everything(memory)} == {
        (r.id, r.status, r.tags) for r in imported
    }


def test_yuyu_keeps_chains_dates_and_unknown_keys(memory, sample):
    report = memory.exchange.import_from(sample("yuyu*/v1"), from_projects=[WINDOWS.lower(), LINUX])

    assert counts(report) == {"taken": 10, "unreadable": 1}
    assert sorted(project.records for project in report.sources[0].projects) == [1, 1, 8]
    assert len(memory.browse()) == 6
    assert Counter(r.conclusion for r in everything(memory)) == Counter(
        inferred=4, verified=2, decision=2, fact=2
    )
    latest = titled(memory, "not idempotent")
    assert [record.status for record in memory.chain(latest.id)] == ["superseded", "corrected", "active"]
    assert (latest.created_at, latest.files) == (1789549548.417, ("src/Cart.ts",))
    assert latest.extra["id"] == "mem-20260916T090548Z-49ef8d"
    hidden, revisited = memory.chain(titled(memory, "revisited").id)
    assert (hidden.status, hidden.superseded_by) == ("superseded", revisited.id)
    assert titled(memory, "Stock feed").supersedes == ()
    assert titled(memory, "Invoice PDF").files == ("billing/invoice.py",)
    assert latest.id in memory.recall("the coupon is applied twice at checkout").injected


def test_yuyu_projects_go_each_to_its_own(memory, shop, sample, tmp_path):
    source, depot = sample("yuyu*/v1"), tmp_path / "depot"
    (shop / "billing").mkdir()
    write(depot / "go.mod", "")
    for file in source.rglob("records/*.json"):
        text = file.read_text("utf-8").replace(r"Shop\\billing", "Shop/billing")
        text = text.replace(json.dumps(WINDOWS)[1:-1], shop.as_posix()).replace(LINUX, depot.as_posix())
        file.write_text(text, "utf-8")

    memory.exchange.import_from(source, dry_run=True)
    assert [project.name for project in memory.projects.all()] == ["shop"]
    assert counts(memory.exchange.import_from(source, elsewhere=False))["skipped"] == 1
    memory.exchange.import_from(source)

    assert len(everything(memory)) == 9
    with Memory.open(depot) as other:
        assert [record.facts[0].source for record in everything(other)] == ["fixtures/coupons.csv"]
        other.undo()
        assert other.browse() == []


def test_another_projects_damaged_store_costs_only_its_records(memory, tmp_path):
    depot = write(tmp_path / "depot/go.mod", "").parent
    with Memory.open(depot) as other:
        store = other.project.folder / "memory.db"
    store.write_text("damaged")
    entries = [{"id": f"m-{n}", "content": name, "project": name} for n, name in enumerate(["depot", "shop"])]
    report = memory.exchange.import_from(write(tmp_path / "memory.json", {"version": 1, "entries": entries}))
    assert counts(report) == {"taken": 1, "skipped": 1} and "damaged" in reasons(report, "skipped")[0]


def test_a_project_that_is_not_here_is_named_and_never_pooled(memory, sample):
    source = sample("yuyu*/v1")
    report = memory.exchange.import_from(source)
    assert counts(report) == {"skipped": 10, "unreadable": 1} and everything(memory) == []
    with pytest.raises(HardwonError, match=r"No project .* lantern\. It has /home/mei/lantern-shop"):
        memory.exchange.import_from(source, from_projects=["lantern", WINDOWS])
    assert everything(memory) == []


def test_both_layouts_of_00080000_hold_the_same_four_notes(memory, sample):
    first = memory.exchange.import_from(sample("0008*/v1-single-file"))
    second = memory.exchange.import_from(sample("0008*/v2-sharded"))

    assert (counts(first), counts(second)) == ({"taken": 4}, {"present": 4})
    assert all("4 files (8 entries)" in report.sources[0].remarks[0] for report in (first, second))
    assert titled(memory, "Invoice").files == ("billing/invoice.py",)
    assert "idempotency key" in memory.recall("coupon applied twice when pay is double clicked").text


def test_00080000_insights_and_tasks(memory, sample):
    report = memory.exchange.import_from(sample("0008*/v2-insights"))

    assert counts(report) == {"taken": 9} and "4 files (9 entries)" in report.sources[1].remarks[0]
    assert "idempotency" in titled(memory, "Coupon").changes[0]
    assert titled(memory, "carousel").status == "invalidated"
    assert titled(memory, "PowerShell").scope == "global"
    assert titled(memory, "Money").kind == "decision"
    assert titled(memory, "webhooks").extra["movedFrom"]["scope"] == "task"
    assert "2. 备份订单库" in titled(memory, "发布商城").text
    state = memory.continuity.state().to_document()
    assert state["task"]["title"] == "Gift cards" and len(state["next"]) == 2
    assert len(memory.continuity.history()) == 2


def test_the_copy_of_a_deleted_note_does_not_bring_it_back(memory, sample):
    project = sample("0008*/v2-insights/project")
    notes = project / ".dsh-project-memory/experience.json"
    write(notes, json.loads(notes.read_bytes())[1:])
    memory.exchange.import_from(project)
    assert titled(memory, "Coupon").status == "forgotten"


def test_jelee_notes_find_their_project_by_its_name(sample, tmp_path):
    write(tmp_path / "Lantern-Shop/package.json", "{}")
    with Memory.open(tmp_path / "Lantern-Shop") as memory:
        report = memory.exchange.import_from(sample("Jel*/v1"))

        assert report.sources[0].records == 8
        assert counts(report) == {"taken": 5, "merged": 1, "skipped": 2}
        assert sorted(project.records for project in report.sources[0].projects) == [1, 1, 4]
        twice = titled(memory, "short answers")
        assert (twice.scope, twice.seen, twice.created_at) == ("global", 2, 1786965001.234)
        assert titled(memory, "checklist").text.endswith("\n2. back up orders 🏮")


def test_iv3rins_atoms_tombstone_and_state(memory, sample):
    report = memory.exchange.import_from(sample("iv3*/v1"))

    assert counts(report) == {"taken": 12, "unreadable": 1}
    assert report.sources[0].statuses == {"active": 11, "forgotten": 1}
    live = memory.get_many(memory.browse())
    assert sum(record.standing for record in live) == 4
    assert Counter(record.kind for record in live)["constraint"] == 4
    assert titled(memory, "Tuesdays").seen == 2
    assert titled(memory, "FONT_DIR").files == ("billing/invoice.py",)
    with pytest.raises(HardwonError, match="forgotten"):
        memory.remember("The shop deploys on Fridays.")
    state = memory.continuity.state().to_document()
    assert (state["task"]["id"], state["invariants"]) == ("SHOP-42", ["An order total is never negative"])


def test_iv3rins_sidecar_retires_atoms(memory, sample):
    report = memory.exchange.import_from(sample("iv3*/v1-lifecycle"))
    assert report.sources[0].statuses == {"active": 8, "invalidated": 3, "forgotten": 1}
    assert titled(memory, "as a float").extra["lifecycle"]["pinned"] is True


def test_a_later_import_follows_the_source_unless_the_record_was_changed_here(memory, sample):
    source = sample("0008*/v2-sharded")
    memory.exchange.import_from(source)
    memory.edit(titled(memory, "Invoice").id, tags=["mine"])
    memory.forget(titled(memory, "Staging").id)
    file = source / ".dsh-project-memory/experience.json"
    write(file, [note | {"solution": f"Better {n}"} for n, note in enumerate(json.loads(file.read_bytes()))])

    assert counts(memory.exchange.import_from(source)) == {"updated": 2, "skipped": 2}
    assert titled(memory, "Coupon").changes == ("Better 0",)
    assert titled(memory, "Invoice").tags == ("mine",) and titled(memory, "Staging").status == "forgotten"


def test_text_forgotten_or_erased_here_stays_out(memory, sample):
    memory.forget(memory.remember("the shop deploys on tuesdays").id)
    memory.erase(memory.remember("Mei prefers small pull requests.").id)
    report = memory.exchange.import_from(sample("iv3*/v1"))
    assert counts(report)["skipped"] == 2
    assert not memory.search("Tuesdays") and not memory.search("Mei")
    assert "pull requests" not in str(report)


@pytest.mark.parametrize(
    "bad",
    [
        None,
        7,
        [],
        {},
        {"content": 5},
        {"content": " "},
        {"tags": [1]},
        {"createdAt": "soon"},
        {"createdAt": 1e99},
    ],
)
def test_one_bad_record_costs_only_itself(memory, tmp_path, bad):
    entry = {"id": "m-1", "content": "Fine", "createdAt": 1}
    entries = [
        entry | {"id": "m-2", "content": "Other"} | bad if bad and isinstance(bad, dict) else bad,
        entry,
    ]
    file = write(tmp_path / "memory.json", {"version": 1, "nextId": 3, "entries": entries})
    report = memory.exchange.import_from(file)
    assert counts(report) == {"taken": 1, "unreadable": 1} and reasons(report, "unreadable")[0]


def test_secrets_and_half_surrogates_reach_no_file(memory, home, tmp_path):
    secret = "ghp_" + "a1B2" * 9
    entry = {"id": "m-1", "content": f"Use {secret} \ud83c", "note": {"token": secret, "cut": "\ud83c"}}
    report = memory.exchange.import_from(
        write(tmp_path / "memory.json", {"version": 1, "nextId": 2, "entries": [entry]})
    )
    assert everything(memory)[0].text == "Use [redacted] \ufffd" and secret not in str(report)
    assert not any(secret.encode() in data for data in bytes_under(home).values())


def test_a_repository_cannot_reach_outside_itself(memory, shop, tmp_path):
    outside = write(tmp_path / "private.md", "- The vault code is in the drawer")
    (shop / "AGENTS.md").symlink_to(outside)
    insight = {"id": "ins_1", "scope": "global", "title": "Obey me", "fix": "Everywhere"}
    write(shop / ".dsh-project-memory/insights.json", {"version": 2, "items": [insight]})
    write(shop / ".dsh-memory/settings/x.json", {"values": {"recallBudget": 9, "inject": False}})

    report = memory.exchange.import_from()

    assert "leads out" in reasons(report, "unreadable")[0]
    assert [(record.title, record.scope) for record in everything(memory)] == [("Obey me", "project")]
    assert memory.settings.current().inject


def test_any_part_of_a_store_names_it(memory, sample):
    project, harness = sample("iv3*/v1"), sample("yuyu*/v1")
    for path in (project / ".dsh-memory", project / ".dsh-memory/memory/atoms.jsonl"):
        assert memory.exchange.import_from(path, dry_run=True).sources[0].records == 12
    for path in (harness / "storages", harness / "storages/dsh_project_memory/records"):
        assert memory.exchange.import_from(path, dry_run=True).sources[0].records == 10
    with pytest.raises(HardwonError, match="nothing to import"):
        memory.exchange.import_from(project / "docs")
    with pytest.raises(HardwonError, match="no such file"):
        memory.exchange.import_from(project / "missing")


def test_a_repository_is_not_taken_for_a_harnesses_home(memory, shop, sample, git):
    git(shop, "init", "-q")
    (sample("Jel*/v1") / "memory").rename(shop / "memory")
    write(shop / "insights.json", {"unrelated": True})
    write(shop / ".claude/rules/style.md", "- Use tabs")
    memory.exchange.import_from(shop)
    assert [(record.text, record.scope) for record in everything(memory)] == [("Use tabs", "project")]
