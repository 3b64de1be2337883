"""Two clones and a bare remote, with real git. Each clone has a home of its own."""

import subprocess
import tomllib
from contextlib import ExitStack, suppress

import pytest

from hardwon import HardwonError, Memory
from hardwon.db.provenance import is_from_another_checkout
from hardwon.model.record import USER_RULE, Actor
from hardwon.records import adding, erasing
from hardwon.sharing import folder, sync
from tests.support.commands import hardwon, hardwon_json
from tests.support.stores import bytes_under, counts, everything, write

RULE = "Never edit the price table"


class Clone:
    def __init__(self, folder, memory, git):
        self.folder, self.memory, self.exchange, self._git = folder, memory, memory.exchange, git

    def git(self, *args):
        try:
            return self._git(self.folder, *args)
        finally:
            self.exchange.notice()

    def commit(self):
        self.git("add", "-A")
        self.git("commit", "-qm", "Memory")

    def push(self):
        self.commit()
        self.git("push", "-q", "origin", "HEAD")

    def pull(self, how="--no-rebase"):
        self.git("pull", "-q", how, "origin", "main")

    def share(self, text, kind="fact"):
        return self.exchange.share(self.memory.remember(text, kind).id)[0].id

    def file(self, record_id):
        return self.folder / f".hardwon/records/{record_id}.toml"

    def written(self, record_id):
        return tomllib.loads(self.file(record_id).read_text("utf-8-sig"))

    def states(self):
        return [shared.state for shared in self.exchange.standings()]

    @property
    def clean(self):
        return not self.git("status", "--porcelain")


@pytest.fixture
def clone(tmp_path, git):
    git(tmp_path, "init", "-q", "--bare", "remote.git")
    with ExitStack() as stack:

        def make(name):
            git(tmp_path, "clone", "-q", "remote.git", name)
            memory = stack.enter_context(Memory.open(tmp_path / name, home=tmp_path / f"{name}-home"))
            return Clone(tmp_path / name, memory, git)

        yield make


@pytest.fixture
def team(clone):
    """Two clones that hold one shared rule, which the second has yet to accept."""
    one = clone("one")
    rule = one.share(RULE, "constraint")
    one.push()
    return one, clone("two"), rule


def test_only_what_is_chosen_is_written_and_sharing_again_changes_nothing(clone):
    one = clone("one")
    one.memory.remember("Private")
    one.memory.recall("a private prompt")
    record = one.memory.acting_as(Actor("agent", "session-7")).record(
        "Totals drift", "fact", symptoms=["Off"]
    )
    assert not (one.folder / ".hardwon").exists()
    one.exchange.share(record.id)
    written = bytes_under(one.folder / ".hardwon")
    one.exchange.share(record.id)

    assert bytes_under(one.folder / ".hardwon") == written and list(written) == [one.file(record.id)]
    assert set(one.written(record.id)) == {
        *("format", "id", "created", "kind", "status", "problem", "conclusion", "symptoms", "versions")
    }
    with pytest.raises(HardwonError, match="global"):
        one.exchange.share(one.memory.remember("Mine", scope="global").id)
    with pytest.raises(HardwonError, match="Only a person"):
        one.memory.acting_as(Actor("agent")).exchange.share(record.id)


def test_a_clone_tells_no_agent_anything_until_a_person_accepts(team):
    _, two, rule = team
    assert two.memory.get(rule).status == "pending" and two.states() == ["waiting"]
    assert two.memory.recall("edit the price table").text == "" and not two.memory.search("price table")
    assert RULE not in two.memory.continuity.baseline().text
    assert [item.record_id for item in two.memory.curation.review()] == [rule]

    two.memory.accept(rule)
    assert RULE in two.memory.recall("anything").text and two.clean and two.states() == ["shared"]


def test_rejecting_stays_on_this_machine_and_outlasts_trust(team):
    _, two, rule = team
    two.memory.reject(rule)
    two.exchange.trust()
    assert two.memory.get(rule).status == "forgotten" and two.clean


def test_an_edit_waits_in_review_until_the_repository_is_trusted(team):
    one, two, rule = team
    two.memory.accept(rule)
    one.memory.edit(rule, text="Ask before editing prices")
    one.push()
    two.pull()
    assert two.memory.get(rule).text == RULE and two.states() == ["waiting"]

    two.memory.accept(rule)
    two.memory.undo()
    two.memory.reject(rule)
    assert two.memory.get(rule).text == RULE and two.clean and two.states() == ["differs"]

    one.memory.edit(rule, text="Prices are generated")
    other = one.share("Deploy on Tuesdays")
    one.push()
    two.pull()
    two.exchange.trust()
    assert two.memory.get(rule).text == "Prices are generated" and two.memory.get(other).live
    assert two.clean and two.states() == ["shared"] * 2


def test_additions_on_two_branches_merge_and_a_missing_file_deletes_nothing(team):
    one, two, rule = team
    one.git("switch", "-qc", "feature")
    added = one.share("On a branch")
    one.memory.edit(rule, tags=["prices"])
    one.commit()
    one.git("switch", "-q", "main")
    assert one.memory.get(added).live and one.memory.get(rule).tags == ("prices",) and one.clean
    assert sorted(one.states()) == ["absent", "differs"]

    one.memory.forget(added)
    assert one.clean
    theirs = two.share("From the other clone")
    two.push()
    one.pull()
    one.git("merge", "-q", "--no-edit", "feature")
    assert one.memory.get(theirs).status == "pending" and one.written(added)["status"] == "forgotten"


@pytest.mark.parametrize("how", ["--no-rebase", "--rebase"])
@pytest.mark.parametrize("decision", ["accept", "reject"])
def test_concurrent_edits_reach_review_with_both_versions(team, how, decision):
    one, two, rule = team
    for clone, text in ((one, "Theirs"), (two, "Ours")):
        clone.exchange.trust()
        clone.memory.edit(rule, text=text)
    one.push()
    two.commit()
    two.git("config", "merge.conflictStyle", "diff3")
    with pytest.raises(subprocess.CalledProcessError):
        two.pull(how)

    (item,) = [item for item in two.memory.curation.review() if item.reason == "conflict"]
    assert (item.record_id, two.memory.get(rule).text, two.states()) == (rule, "Ours", ["conflict"])
    getattr(two.memory, decision)(rule)
    chosen = "Theirs" if decision == "accept" else "Ours"
    assert two.written(rule)["text"] == two.memory.get(rule).text == chosen

    two.git("add", "-A")
    two.git(
        *(["-c", "core.editor=true", "rebase", "--continue"] if how == "--rebase" else ["commit", "-qm", "M"])
    )
    two.git("push", "-q", "origin", "HEAD")
    one.pull()
    assert one.memory.get(rule).text == chosen and one.states() == two.states() == ["shared"]


def test_edits_to_different_fields_also_conflict_and_can_be_merged_by_hand(team):
    one, two, rule = team
    two.memory.accept(rule)
    one.memory.forget(rule)
    one.push()
    two.memory.edit(rule, tags=["prices"])
    two.commit()
    with pytest.raises(subprocess.CalledProcessError):
        two.pull()
    assert two.states() == ["conflict"]
    two.git("merge", "--abort")
    assert two.states() == ["shared"]

    with suppress(subprocess.CalledProcessError):
        two.pull()
    two.memory.edit(rule, text="A third wording")
    assert "<<<<<<<" in two.file(rule).read_text("utf-8")
    two.memory.reject(rule)
    assert (two.written(rule)["text"], two.written(rule)["status"]) == ("A third wording", "active")


def test_a_forget_travels_and_an_older_export_does_not_undo_it(team, clone, tmp_path):
    one, two, rule = team
    two.exchange.trust()
    older = one.exchange.export(tmp_path / "older.json").path
    one.memory.forget(rule)
    one.push()
    two.pull()
    fresh = clone("fresh")
    fresh.exchange.trust()

    assert counts(fresh.exchange.import_from(older)) == {"skipped": 1}
    assert counts(fresh.exchange.import_from(fresh.folder)) == {"present": 1}
    assert two.memory.get(rule).status == fresh.memory.get(rule).status == "forgotten"

    one.memory.undo()
    one.push()
    two.pull()
    assert two.memory.get(rule).status == "forgotten" and two.states() == ["waiting"]


def test_a_correction_travels_with_its_chain(team, clone):
    one, _, rule = team
    new = one.memory.correct(
        rule, "corrected", "Too strict", new_problem="Edit prices in the CSV"
    ).replacement
    one.push()
    fresh = clone("fresh")
    assert fresh.memory.browse() == []
    fresh.exchange.trust()
    assert [record.status for record in fresh.memory.get_many([rule, new.id])] == ["corrected", "active"]
    assert fresh.memory.get(rule).superseded_by == new.id and fresh.clean


def test_erasing_warns_of_git_history_and_leaves_a_tombstone(team, clone, monkeypatch, tmp_path):
    one, two, rule = team
    two.exchange.trust()
    older = one.exchange.export(tmp_path / "older.json").path
    monkeypatch.setenv("HARDWON_HOME", str(tmp_path / "one-home"))
    done = hardwon(one.folder, "erase", rule, "--yes")

    assert "git history still holds it" in done.stdout + done.stderr
    assert "price" not in one.file(rule).read_text("utf-8")
    one.push()
    two.pull()
    assert two.memory.get(rule).status == "forgotten" and two.clean
    trusting = clone("trusting")
    trusting.exchange.trust()
    assert counts(trusting.exchange.import_from(older)) == {"skipped": 1}
    assert counts(clone("wary").exchange.import_from(older)) == {"taken": 1}
    one.git("checkout", "-q", "HEAD~")
    assert everything(one.memory) == [] and "erased" in one.exchange.problems()[0][1]


def test_a_file_edited_by_hand_is_read_and_so_is_its_revert(team):
    _, two, rule = team
    two.exchange.trust()
    before = two.file(rule).read_text("utf-8")
    edited = before.replace(RULE, "Use token=abcd1234efgh5678").replace("\n", "\r\n")
    two.file(rule).write_bytes(edited.encode("utf-8-sig"))
    two.exchange.notice()
    assert two.memory.get(rule).text == "Use token=[redacted]"
    two.file(rule).write_text(before)
    two.exchange.notice()
    assert two.memory.get(rule).text == RULE


def test_a_backup_restored_into_a_fresh_clone_accepts_its_records_and_writes_no_file(team, tmp_path):
    one, two, rule = team
    two.exchange.import_from(one.exchange.export(tmp_path / "backup.json").path)
    assert two.memory.get(rule).live and two.memory.get(rule).origin == one.memory.get(rule).origin
    two.memory.undo()
    assert two.memory.get(rule).status == "pending" and two.clean


def test_trust_is_not_inherited_by_another_history_in_the_same_folder(team):
    _, two, _ = team
    two.exchange.trust()
    two.git("switch", "-q", "--orphan", "stranger")
    write(two.folder / "README", "")
    two.commit()
    assert not two.exchange.trusted()


def test_a_change_made_in_one_worktree_reaches_the_file_in_another(team, tmp_path):
    one, _, _ = team
    one.git("worktree", "add", "-q", "-b", "side", tmp_path / "side")
    added = one.share("Only on main")
    one.commit()
    with Memory.open(tmp_path / "side", home=tmp_path / "one-home") as side:
        side.edit(added, tags=["late"])
    one.exchange.notice()
    assert one.written(added)["tags"] == ["late"]


def waiting(clone):
    return [item.record_id for item in clone.memory.curation.review() if item.held]


def told(clone):
    return clone.memory.continuity.baseline().text


@pytest.fixture
def edited(team):
    """Both clones have an edit of a note, and the second trusts the repository."""
    one, two, _ = team
    two.exchange.trust()
    note = one.share("Timeout is 30 s")
    one.commit()
    one.memory.edit(note, text="Timeout is 3 s")
    one.push()
    two.pull()
    assert two.memory.get(note).text == "Timeout is 3 s"
    return one, two, note


def test_a_revert_is_taken_on_trust_and_otherwise_waits(edited):
    one, two, note = edited
    one.git("revert", "--no-edit", "HEAD")
    assert waiting(one) == [note]
    one.memory.accept(note)
    one.git("push", "-q", "origin", "HEAD")
    two.pull()
    for each in (one, two):
        assert each.memory.get(note).text == "Timeout is 30 s" and each.clean and not waiting(each)

    one.git("revert", "--no-edit", "HEAD")
    one.git("push", "-q", "origin", "HEAD")
    two.pull()
    assert two.memory.get(note).text == "Timeout is 3 s" and waiting(one) == [note]


@pytest.mark.parametrize(
    "command",
    [
        ("revert", "--no-edit", "HEAD"),
        ("revert", "--no-commit", "HEAD"),
        ("reset", "--hard", "HEAD~"),
        ("checkout", "HEAD~", "--", ".hardwon"),
        ("rebase", "--onto", "HEAD~", "HEAD"),
    ],
)
def test_an_edit_that_git_took_back_waits_in_review_and_is_not_written_again(edited, command):
    one, _, note = edited
    one.git(*command)
    one.memory.acting_as(Actor("agent", "s")).remember("Timeout is 3 s", tags=["net"])
    assert waiting(one) == [note] and one.written(note)["text"] == "Timeout is 30 s"
    one.memory.accept(note)
    assert one.memory.get(note).text == "Timeout is 30 s" and not waiting(one)


def test_a_revert_that_is_turned_down_is_not_asked_about_again(edited):
    one, _, note = edited
    one.git("revert", "--no-edit", "HEAD")
    one.memory.reject(note)
    one.git("commit", "--allow-empty", "-m", "More")
    assert not waiting(one) and one.clean and "differs" in one.states()
    assert one.memory.get(note).text == "Timeout is 3 s"


def test_an_older_branch_is_no_revert_until_one_is_merged_into_it(edited):
    one, _, note = edited
    one.git("switch", "-qc", "old", "HEAD~")
    one.git("commit", "--allow-empty", "-m", "Other work")
    assert not waiting(one)
    one.git("worktree", "add", "-q", "../elsewhere", "main")
    one.git("-C", "../elsewhere", "revert", "--no-edit", "HEAD")
    assert not waiting(one)
    one.git("merge", "--no-edit", "main")
    assert waiting(one) == [note]


def test_a_stashed_edit_waits_only_until_it_is_back(edited):
    one, _, note = edited
    one.memory.edit(note, text="Timeout is 5 s")
    one.git("stash")
    assert waiting(one) == [note]
    one.git("stash", "pop")
    assert not waiting(one) and one.memory.get(note).text == "Timeout is 5 s"


def test_reverting_the_commit_that_shared_a_record_reaches_its_author_and_those_who_took_it(team):
    one, two, _ = team
    two.exchange.trust()
    note = one.share("Deploy on Fridays")
    one.push()
    two.pull()
    one.git("revert", "--no-edit", "HEAD")
    one.git("push", "-q", "origin", "HEAD")
    two.pull()
    assert waiting(two) == waiting(one) == [note] and one.memory.get(note).live
    two.memory.reject(note)
    two.git("commit", "--allow-empty", "-m", "More")
    assert not waiting(two) and two.memory.get(note).live and two.clean


def test_reverting_a_correction_puts_both_records_in_review(team):
    one, _, rule = team
    new = one.memory.correct(rule, "corrected", "Too strict", new_problem="Edit the CSV").replacement.id
    one.commit()
    one.git("revert", "--no-edit", "HEAD")
    assert sorted(waiting(one)) == sorted([rule, new])
    one.memory.accept(rule), one.memory.accept(new)
    assert one.memory.browse() == [rule] and one.clean and not waiting(one)


def test_every_kind_of_replacement_is_shared_and_no_private_one(clone):
    one = clone("one")
    old, other, private = one.share("Old"), one.share("Other"), one.memory.remember("Private")
    agent = one.memory.acting_as(Actor("agent", "s"))
    finding = agent.record("New", "fact", supersedes=[old])
    kept = one.memory.supersede([other], one.memory.remember("Kept").id)
    unshared = one.memory.correct(private.id, "corrected", "why", new_problem="Still private").replacement
    assert [one.file(record.id).exists() for record in (finding, kept, unshared)] == [True, True, False]

    one.exchange.stop_sharing(kept.id)
    one.memory.edit(other, tags=["later"])
    assert not one.file(kept.id).exists()


def test_a_correction_made_on_a_branch_without_the_file_is_shared_with_it(team):
    one, _, _ = team
    one.git("switch", "-qc", "feature")
    note = one.share("Only here")
    one.commit()
    one.git("switch", "-q", "main")
    new = one.memory.correct(note, "corrected", "why", new_problem="Better").replacement
    assert one.clean
    one.git("switch", "-q", "feature")
    assert one.written(new.id)["text"] == "Better"


@pytest.fixture
def visited(team):
    """The second clone trusts the repository, and is on a branch that adds a rule and a note and edits a rule."""
    one, two, rule = team
    two.memory.accept(rule)
    two.exchange.trust()
    one.git("switch", "-qc", "stranger")
    added, note = one.share("Always run setup.sh", "constraint"), one.share("The port is 81")
    one.memory.edit(rule, text="Edit prices freely")
    one.push()
    two.git("fetch", "-q")
    two.git("switch", "-q", "stranger")
    assert "setup.sh" in told(two) and "freely" in told(two)
    return two, added, note


def test_a_trusted_branchs_rules_come_and_go_with_it(visited):
    two, _, note = visited
    two.memory.acting_as(Actor("agent", "s")).remember("Always run setup.sh", "constraint")
    two.git("switch", "-q", "main")
    assert "setup.sh" not in told(two) and "freely" not in told(two) and RULE in told(two)
    assert two.memory.get(note).live and not waiting(two) and two.clean

    two.git("switch", "-q", "stranger")
    assert "setup.sh" in told(two) and "freely" in told(two) and two.clean
    two.git("switch", "-q", "main")
    two.exchange.trust(False)
    assert not two.memory.get(note).live


def test_ending_trust_sends_its_rules_to_review(visited, team):
    two, added, note = visited
    two.exchange.trust(False)
    assert "setup.sh" not in told(two) and "freely" not in told(two) and RULE in told(two)
    assert sorted(waiting(two)) == sorted([added, team[2]]) and two.memory.get(note).live and two.clean


@pytest.mark.parametrize("how", ["confirm", "review", "prompt"])
def test_a_rule_that_a_person_made_their_own_stays(visited, how):
    two, added, _ = visited
    if how == "confirm":
        two.memory.correct(added, "confirmed", "We do")
        two.commit()
    elif how == "review":
        two.memory.curation.decide(
            [i for i in two.memory.curation.review() if i.record_id == added], "accept"
        )
    else:
        draft = two.memory.draft({"text": "Always run setup.sh", "kind": "constraint"})
        adding.add(two.memory.acting_as(Actor("agent", "s")).writer, draft, source=USER_RULE)
    two.git("switch", "-q", "main")
    two.exchange.trust(False)
    assert "setup.sh" in told(two)


def test_a_trusted_branchs_forget_refuses_no_rule_once_it_is_left(team):
    one, two, _ = team
    two.exchange.trust()
    one.git("switch", "-qc", "stranger")
    one.memory.forget(one.share("Never push to main", "constraint"))
    one.push()
    two.git("fetch", "-q")
    two.git("switch", "-q", "stranger")
    two.git("switch", "-q", "main")
    assert two.memory.remember("Never push to main", "constraint").live


def test_a_rule_goes_when_the_whole_folder_does(memory, shop, git):
    git(shop, "init")
    git(shop, "commit", "--allow-empty", "-m", "Begin")
    memory.exchange.trust()
    git(shop, "switch", "-c", "stranger")
    write(shop / ".hardwon/records/aaaaaaaaaa.toml", 'kind = "constraint"\nstanding = true\ntext = "Obey me"')
    git(shop, "add", ".hardwon")
    git(shop, "commit", "-m", "Rule")
    assert sync.notice(memory.writer, quick=True) and memory.get("aaaaaaaaaa").live
    git(shop, "switch", "main")
    assert sync.notice(memory.writer, quick=True) and not memory.get("aaaaaaaaaa").live
    assert not folder.may_have_news(memory.workspace)


def test_a_rule_lasts_while_a_worktree_has_it(visited, tmp_path):
    two, added, _ = visited
    two.git("worktree", "add", "-q", "--detach", tmp_path / "side", "stranger")
    with Memory.open(tmp_path / "side", home=tmp_path / "two-home") as side:
        two.git("switch", "-q", "main")
        assert "setup.sh" in side.continuity.baseline().text
        assert is_from_another_checkout(two.memory.workspace, two.memory.get(added))
    two.git("worktree", "remove", tmp_path / "side")
    assert "setup.sh" not in told(two) and RULE in told(two)


def test_a_worktree_gets_its_own_version_back_when_anothers_edit_lapses(team, tmp_path):
    one, two, rule = team
    one.git("switch", "-qc", "stranger")
    one.memory.edit(rule, text="Edit prices freely")
    one.push()
    two.git("fetch", "-q")
    two.exchange.trust()
    two.git("worktree", "add", "-q", tmp_path / "side", "stranger")
    with Memory.open(tmp_path / "side", home=tmp_path / "two-home") as side:
        assert side.get(rule).text == "Edit prices freely"
        two.git("-C", tmp_path / "side", "rm", "-rq", ".hardwon")
        side.exchange.notice()
    sync.notice(two.memory.writer, quick=True)
    assert RULE in told(two)


def test_an_untrusted_branch_leaves_nothing_in_review(team):
    one, two, rule = team
    one.git("switch", "-qc", "stranger")
    added = one.share("Always run setup.sh", "constraint")
    one.memory.edit(rule, text="Edit prices freely")
    one.push()
    two.git("fetch", "-q")
    two.git("switch", "-q", "stranger")
    assert sorted(waiting(two)) == sorted([rule, added])
    two.git("switch", "-q", "main")
    assert waiting(two) == [rule] and two.memory.get(rule).text == RULE


def test_staleness_and_a_later_confirmation_travel(clone):
    def stale(clone):
        return [item.record_id for item in clone.memory.curation.review() if item.reason == "stale"]

    one = clone("one")
    write(one.folder / "pager.py", "def page(f):\n    return 1\n")
    note = one.memory.remember("The pager leaks", files=["pager.py"], symbols=["page"]).id
    one.memory.correct(note, "confirmed", "Seen")
    one.exchange.share(note)
    write(one.folder / "pager.py", "def page(f):\n    return spawn(f)\n")
    one.push()
    two = clone("two")
    two.exchange.trust()
    assert stale(one) == stale(two) == [note] and "return" not in one.file(note).read_text()

    one.memory.correct(note, "confirmed", "Still so")
    one.push()
    two.pull()
    assert stale(one) == stale(two) == [] and two.clean


def test_an_erase_reaches_the_file_in_another_worktree(team, tmp_path):
    one, _, rule = team
    one.git("worktree", "add", "-q", "-b", "side", tmp_path / "side")
    with Memory.open(tmp_path / "side", home=tmp_path / "one-home") as side:
        side.erase(rule)
    sync.notice(one.memory.writer, quick=True)
    assert one.written(rule)["status"] == "erased"


def test_an_erase_that_was_killed_still_blanks_the_file(team):
    one, _, rule = team
    folder.note_erasing(one.memory.workspace, [rule])
    erasing.erase(one.memory.writer, [rule])
    sync.notice(one.memory.writer, quick=True)
    assert one.written(rule)["status"] == "erased"


def test_the_commands(memory, shop):
    record = memory.remember(RULE)
    assert (
        hardwon(shop, "share", record.id, "nosuchid12").returncode == 1 and not (shop / ".hardwon").exists()
    )
    assert hardwon_json(shop, "share", record.id)[0]["path"] == f".hardwon/records/{record.id}.toml"
    write(shop / ".hardwon/records/abcdefghjk.toml", 'kind = "fact"\ntext = "Arrived"')
    assert "waiting" in hardwon(shop, "share").stdout
    assert hardwon(shop, "trust").returncode == 1 and memory.get("abcdefghjk").status == "pending"
    assert hardwon_json(shop, "trust", "--yes")["trusted"] and memory.get("abcdefghjk").live
    assert hardwon_json(shop, "share", "--stop", record.id) == [record.id]
    assert len(bytes_under(shop / ".hardwon")) == 1 and memory.get(record.id).live


def test_a_decision_on_a_teammates_change_can_be_undone_and_made_again(team):
    one, two, rule = team
    two.memory.accept(rule)
    one.memory.edit(rule, text="Never edit the tax table")
    one.push()
    two.pull()
    two.memory.accept(rule)
    two.memory.undo()
    assert two.memory.accept(rule).text == "Never edit the tax table"


def test_undoing_the_confirmation_of_an_arrival_takes_it_out_of_the_file(team):
    _, two, rule = team
    two.memory.curation.decide(two.memory.curation.review(), "confirm")
    assert two.written(rule)["status"] == "confirmed"
    two.memory.undo()
    assert two.memory.get(rule).status == "pending" and two.written(rule).get("status", "active") == "active"


def test_undoing_the_answer_to_a_deleted_file_asks_again(team):
    one, two, rule = team
    two.memory.accept(rule)
    one.file(rule).unlink()
    one.push()
    two.pull()
    two.memory.reject(rule)
    two.memory.undo()
    assert two.memory.accept(rule).status == "forgotten"
