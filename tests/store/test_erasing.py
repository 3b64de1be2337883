import random
import string
import uuid

import pytest

from hardwon import HardwonError, Memory, hook
from hardwon.project import faults
from hardwon.records import erasing, health, traces
from hardwon.records.scrubbing import Scrubber, hashed
from tests.benchmarks import stores
from tests.store.write_format import make_project
from tests.support.bytes_on_disk import files_holding

MARKER = "quokkamark"
PROMPT = f"why does the {MARKER} vault rotation fail"


def secret_finding(memory, scope="project"):
    record = memory.record(
        problem=f"The {MARKER} vault rotation fails",
        conclusion="fact",
        tags=[MARKER],
        files=[f"{MARKER}.py"],
        scope=scope,
    )
    return memory.edit(record.id, root_cause=f"{MARKER.upper()} expired", reason=f"checked {MARKER}")


def test_the_text_is_in_no_byte_and_the_events_stay(shop, home):
    rng = random.Random(1)
    with Memory.open(shop) as memory:
        memory.recall(f"note that {MARKER} is the code word")
        stores.fill(memory, 150)
        record = secret_finding(memory)
        for _ in range(60):
            memory.record(**stores.finding(rng))
        recalls = [memory.recall(PROMPT, files=[f"{MARKER}.py"], session=f"s{n}") for n in range(5)]
        memory.search(MARKER)
    assert any("backups" in path.parts for path in files_holding(home, MARKER))

    with Memory.open(shop) as memory, Memory.open(shop) as bystander:
        bystander.search("vault", log=False)
        assert memory.erase(record.id) == 1
        assert files_holding(home, MARKER) == []
        for recall in recalls:
            then = memory.replay(recall.id).then
            assert then.injected == (record.id,)
            assert f"[{record.id}] [erased]" in then.text
        assert len(bystander.browse()) == 210
        with pytest.raises(HardwonError, match="No record"):
            memory.get(record.id)


def test_a_global_record_leaves_every_projects_trail(memory, home, tmp_path):
    record = secret_finding(memory, "global")
    (tmp_path / "other").mkdir()
    with Memory.open(tmp_path / "other") as other:
        assert other.recall(PROMPT).injected == (record.id,)
        memory.erase(record.id)
        assert files_holding(home, MARKER) == []


def test_an_interrupted_erase_finishes_at_the_next_open(shop, home, monkeypatch):
    with Memory.open(shop) as memory, monkeypatch.context() as patch:
        record = secret_finding(memory)
        memory.recall(PROMPT)
        patch.setattr(erasing, "finish", lambda *_, **__: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            memory.erase(record.id)
    assert files_holding(home, MARKER)
    with Memory.open(shop):
        assert files_holding(home, MARKER) == []


def test_erased_text_is_refused_and_cannot_be_undone(memory):
    kept = memory.remember("Keep this")
    note = memory.remember("The first wording")
    memory.edit(note.id, text="The second wording")
    memory.erase(note.id)
    for text in ("the first wording", "The second wording."):
        with pytest.raises(HardwonError, match="erased"):
            memory.remember(text)
    assert memory.undo().records == (kept.id,)


def test_records_that_quote_it_are_named_first(memory):
    note = memory.remember("The staging box is called falcon nine")
    quoting = memory.remember("Ops said: the staging box is called Falcon Nine, so use that")
    memory.remember("The falcon is a bird")
    assert memory.quoting(note.id) == [quoting]


def test_prompts_about_other_things_are_left_alone(memory):
    record = secret_finding(memory)
    other = memory.recall("rename the coupon field")
    memory.erase(record.id)
    assert memory.replay(other.id).then.prompt == "rename the coupon field"


def test_it_leaves_the_task_state_and_the_baselines_that_quoted_it(memory, home):
    record = secret_finding(memory)
    memory.continuity.update(blockers=[f"{record.problem}, see the ticket"], next=["Rotate the vault"])
    assert MARKER in memory.continuity.bootstrap().recall.text
    memory.erase(record.id)
    assert files_holding(home, MARKER) == []
    state = memory.continuity.state()
    assert (state.blockers[0].text, state.next[0].text) == ("[erased], see the ticket", "Rotate the vault")


def made_up(alphabet, length, seed=0):
    return "".join(random.Random(seed).choices(alphabet, k=length))


RANDOM = made_up(string.ascii_letters + string.digits, 20, 3)
SECRETS = {
    "random": ("Ask before rotating {}", RANDOM),
    "letters alone": ("The portal takes {} for now", made_up(string.ascii_letters, 18)),
    "hexadecimal": ("Send {} with each request", made_up("0123456789abcdef", 32)),
    "uuid": ("The vendor gave us {}", str(uuid.UUID(made_up("0123456789abcdef", 32, 1)))),
    "base 64": ("Sign with {}", f"{RANDOM[:7]}/{RANDOM[7:12]}+{RANDOM[12:]}"),
    "licence": ("Activate it with {}", "-".join(["A3F9", "K2D7", "Q7X1", "M1P0"])),
    "in Chinese": ("后台用{}登录", RANDOM),
    "chosen by a person": ("The router's login is {}", "hunter" + "22"),
    "with a mark": ("Staging takes {} at the gate", "Sunflower" + "99!"),
    "words": ("The vault phrase is {}", "-".join(["correct", "mule", "battery", "staple"])),
    "digits": ("The PIN of the test card is {}", "48" + "1516"),
    "an everyday word": ("The password for the kiosk is {}", "pine" + "apple"),
    "small letters": ("The portal takes {} for now", made_up(string.ascii_lowercase, 20)),
    "groups of digits": ("Refunds go to account {}", " ".join(["5500", "1234", "9876", "0042"])),
    "all of the record": ("{}", RANDOM),
}


@pytest.mark.parametrize("kind", SECRETS)
def test_a_secret_inside_it_leaves_everything_but_other_records_present_text(memory, home, tmp_path, kind):
    sentence, secret = SECRETS[kind]
    leak = memory.edit(memory.remember("a draft").id, text=sentence.format(secret), unredacted=[])
    memory.continuity.update(next=[f"try `{secret}` again"], task={"title": f"Rotate ({secret})"})
    memory.continuity.hand_off(f"Used {secret}.")
    for scope in ("project", "global"):
        other = memory.remember(f"The {scope} gate opens with {secret}", scope=scope)
        memory.recall(f"which {scope} gate opens with {secret}")
        memory.edit(other.id, text=f"The {scope} gate opens with a badge", reason=f"dropped {secret}")
    memory.continuity.harvest(f"## Progress\n- We opened the gate with {secret} and it worked", session="s")
    memory.continuity.bootstrap()
    assert len(files_holding(home, secret)) >= 3
    memory.erase(leak.id)
    assert files_holding(home, secret) == []
    assert memory.continuity.state().next[0].text.startswith("try `[erased]")
    assert memory.history(other.id)[0].text.startswith("The global gate opens with [erased]")
    assert all(check.ok for check in health.examine(memory.project.root))


def test_a_secret_is_found_inside_a_longer_word(memory):
    memory.continuity.update(next=[f"run client -k{RANDOM} on x%20{RANDOM.lower()}"])
    memory.erase(memory.remember(f"Connect with {RANDOM}").id)
    assert memory.continuity.state().next[0].text == "run client -k[erased] on x%20[erased]"


def test_a_part_or_a_retyping_of_a_passage_goes_too(memory):
    note = memory.remember(
        "Our largest customer is about to leave us. They told the board last week that the new prices are too high"
    )
    quotes = [
        "OUR LARGEST  customer is about to leave us!",
        "so: told the board last week that the new prices",
    ]
    memory.continuity.update(blockers=quotes)
    memory.erase(note.id)
    assert [item.text for item in memory.continuity.state().blockers] == ["[erased]!", "so: [erased]"]


def test_nothing_unrelated_is_taken(shop, git):
    git(shop, "init")
    git(shop, "commit", "--allow-empty", "-m", "first")
    commit, check = git(shop, "rev-parse", "HEAD"), "Ran the whole test suite twice"
    with Memory.open(shop) as memory:
        kept = memory.record("Totals are rounded twice", "verified", verification=check)
        memory.edit(kept.id, tags=["money"])
        mentioned = [
            *(
                "python3.12",
                "2026-03-14T10:00:00Z",
                "v1.22.3-beta.4",
                "x86_64-unknown-linux-gnu",
                "sha256sum",
            ),
            *("SHOP-12345", "getCartTotalV2", "src/main/java/com/acme/shop/cart2/Total.java", "10.20.30.40"),
            *("3f9a2c1b", commit, kept.id, "utf8mb4_general_ci", "https://example.test/a1/b2/c3", "pnpm"),
        ]
        record = memory.record(
            f"The zebra customer owes us money since {' and '.join(mentioned)}",
            "verified",
            verification=check,
            failed_attempts=["npm run build"],
            root_cause="The login is handled elsewhere, and the token is expired",
        )
        steps = [
            *(f"look at {one}" for one in mentioned),
            "npm run build",
            check,
            "call the customer",
            "expired",
        ]
        memory.continuity.update(next=steps)
        prompt = "rename the customer field in the webhook, with pnpm"
        recall = memory.recall(prompt)
        memory.curation.expectations.add(recall, kept.id)
        before = memory.continuity.history(), memory.history(kept.id)
        faults.note("hook", OSError("the disk hiccuped"))
        memory.erase(record.id)
        assert (memory.continuity.history(), memory.history(kept.id)) == before
        assert memory.curation.expectations.all()[0].query.prompt == prompt
        assert len(memory.faults()) == 1


def test_common_words_stay_in_a_prompt_that_did_not_find_it(memory):
    recall = memory.recall("does the customer field hold money, or is that Quokkaberg's idea")
    memory.erase(memory.remember("The Quokkaberg customer owes us money").id)
    assert (
        memory.replay(recall.id).then.prompt
        == "does the customer field hold money, or is that [erased]'s idea"
    )


def test_a_record_that_still_has_the_secret_is_named_and_its_edits_can_be_undone(memory):
    leak, other = (
        memory.remember(f"The portal takes {RANDOM}"),
        memory.remember(f"Billing takes {RANDOM} too"),
    )
    memory.edit(other.id, tags=["billing"])
    assert [record.id for record in memory.quoting(leak.id)] == [other.id]
    memory.erase(leak.id)
    memory.undo()
    assert memory.get(other.id).text == other.text


@pytest.mark.parametrize("file", ["memory.db", "audit.db"])
@pytest.mark.parametrize("repaired_from", ["here", "there"])
def test_another_projects_damage_holds_up_only_its_own_file(shop, home, tmp_path, file, repaired_from):
    with Memory.open(shop) as memory:
        record = secret_finding(memory, "global")
    for name in ("a-damaged", "z-sound"):
        with Memory.open(make_project(tmp_path / name)) as other:
            other.remember(f"A note of {name}")
            other.continuity.update(next=[record.problem])
            other.recall(PROMPT)
            other.trail.database.scrub()
    (damaged,) = home.glob(f"projects/a-damaged*/{file}")
    damaged.write_bytes(b"junk" * 1024 + damaged.read_bytes()[4096:])
    with Memory.open(shop) as memory:
        assert memory.erase(record.id) == 1
    assert all(damaged.parent in path.parents for path in files_holding(home, MARKER))
    (failed,) = [check for check in health.examine(shop) if not check.ok]
    assert str(damaged) in failed.detail
    health.repair(shop if repaired_from == "here" else tmp_path / "a-damaged")
    assert files_holding(home, MARKER) == []
    assert all(check.ok for check in health.examine(shop))
    with Memory.open(tmp_path / "a-damaged") as other:
        assert other.search("note")[0].record.text == "A note of a-damaged"


def test_a_reader_in_the_way_fails_doctor_until_it_has_gone(shop, home):
    with Memory.open(shop, wait=0.05) as memory, Memory.open(shop) as reader:
        record = secret_finding(memory)
        with reader.workspace.snapshot():
            memory.erase(record.id)
            assert [check.name for check in health.examine(shop) if not check.ok] == ["erase"]
        Memory.open(shop).close()
        assert files_holding(home, MARKER) == []


@pytest.mark.parametrize("eraser", ["linked", "linked to"])
def test_it_survives_a_link_to_a_project_that_has_the_same_text(shop, home, tmp_path, eraser):
    folders = [shop, make_project(tmp_path / "other")]
    text = f"The {MARKER} customer owes us money"
    with Memory.open(folders[0]) as one, Memory.open(folders[1]) as two:
        one.erase(one.remember(text).id)
        two.erase(two.remember("Something else entirely").id)
        two.remember(text)
        two.continuity.update(next=[f"Chase it: {text}"])
        two.recall(text)
        reworded = two.edit(two.remember(f"{text}.", scope="project").id, tags=["debts"])
        kept = two.remember("An unrelated note")
        here, there = (one, two) if eraser == "linked" else (two, one)
        here.projects.link(there.project.id)
    assert files_holding(home, MARKER) == []
    with Memory.open(shop) as memory:
        assert memory.get_many([kept.id, reworded.id]) == [kept]
        for again in (text, "Something else entirely"):
            with pytest.raises(HardwonError, match="erased"):
                memory.remember(again)


@pytest.mark.parametrize("seed", range(3))
def test_the_quick_look_at_the_trail_misses_no_entry_that_would_change(memory, seed):
    stores.fill(memory, 40, seed)
    rng, trail = random.Random(seed), memory.workspace.trail
    gone, kept = memory.get_many(memory.browse()[:2])
    memory.curation.expectations.add(memory.recall(gone.root_cause), kept.id)
    for prompt in [*stores.prompts(memory, 20, seed), gone.root_cause]:
        start = rng.randrange(len(words := gone.root_cause.split()))
        memory.recall(f"{prompt}\n{' '.join(words[start : start + rng.choice((0, 1, 9))])}")
    scrubber = Scrubber(hashed(traces.of(memory.workspace, [gone]), ["anotherone"]))
    changing = {entry.doc_id for entry in trail.entries if scrubber.entry(entry) != entry}
    flagged = {one.number for page in trail.wordings(7) for one in page if scrubber.may_change(one)}
    assert changing and changing <= flagged and len(flagged) < len(trail.entries)


def test_it_leaves_the_task_of_a_subagent_that_never_started(memory, shop, home):
    record = secret_finding(memory)
    asked = {"subagent_type": "Explore", "prompt": PROMPT}
    call = {"hook_event_name": "PreToolUse", "tool_name": "Agent", "tool_input": asked}
    hook.event({**call, "session_id": "s", "cwd": str(shop)}, "claude-code")
    assert any(path.parent.name == "run" for path in files_holding(home, MARKER))
    memory.erase(record.id)
    assert files_holding(home, MARKER) == []


def test_a_fault_that_quotes_the_record_goes_with_it(memory, home):
    record = secret_finding(memory)
    faults.note("hook", ValueError(f"cannot render {record.problem}"))
    assert len(memory.faults()) == 1
    memory.erase(record.id)
    assert files_holding(home, MARKER) == []
