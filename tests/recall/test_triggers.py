"""Records that a command, an edit or an error brings up."""

import shlex

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hardwon import HardwonError, Memory, hook
from hardwon.model.triggers import Trigger
from hardwon.text import shell
from tests.sources.parser import needs_parser


@pytest.fixture
def send(shop):
    def event(name, session="s", **fields):
        answer = hook.event({"hook_event_name": name, "session_id": session, "cwd": str(shop), **fields})
        return answer["hookSpecificOutput"]["additionalContext"] if answer else ""

    return event


@pytest.fixture
def run(send):
    def command(line, output="", failed=False, session="s"):
        call = {"tool_name": "Bash", "tool_input": {"command": line}, "session": session}
        before = send("PreToolUse", **call)
        if failed:
            return before + send("PostToolUseFailure", error=f"Exit code 1\n{output}", **call)
        return before + send("PostToolUse", tool_response={"stdout": output, "stderr": ""}, **call)

    return command


@pytest.fixture
def edit(send, shop):
    def write(name, text="", tool="Edit", session="s"):
        call = {"tool_name": tool, "tool_input": {"file_path": str(shop / name)}, "session": session}
        before = send("PreToolUse", **call)
        (shop / name).parent.mkdir(parents=True, exist_ok=True)
        (shop / name).write_text(text)
        return before + send("PostToolUse", **call)

    return write


@pytest.mark.parametrize(
    "line",
    [
        "git push --force",
        "git -C web push origin main --force --quiet",
        "make test && git push --force | tee log",
        "GIT_TRACE=1 sudo /usr/bin/git push '--force' 2>&1",
        "if true; then git push --force; fi",
        "(cd web; git push \\\n  --force)",
        'echo "result: $(git push --force)"',
        "bash -lc 'git fetch; git push --force'",
        "cat <<EOF > notes\nit's text\nEOF\ngit push --force",
        "git push --force=yes",
        "timeout 30 git push --force # again",
    ],
)
def test_a_command_matches_wherever_it_would_run(line):
    assert Trigger(command="git push --force").matches(line)


@pytest.mark.parametrize(
    "line",
    [
        "git push",
        "git push --force-with-lease",
        "git --force push",
        "git push; rm --force x",
        'git commit -m "never git push --force"',
        "git commit -m push --force",
        "echo git push --force",
        "grep -rn 'git push --force' docs",
        "cat <<'EOF'\ngit push --force\nEOF",
        'git commit -m "$(cat <<EOF\ngit push --force\nEOF\n)"',
        "git push # --force",
        "git push > --force",
        "git stash push --force",
    ],
)
def test_text_and_other_commands_do_not(line):
    assert not Trigger(command="git push --force").matches(line)


def test_a_star_matches_within_one_word():
    brackets = Trigger(command="git add *[*")
    assert brackets.matches("git add README.md app/[sku]/edit.tsx")
    assert not brackets.matches("git add app/sku/edit.tsx")
    assert not Trigger(command="rm *.db").matches("rm 'notes on the.db' ")


WORDS = st.lists(st.text("abcxyz-=./", min_size=1, max_size=6), max_size=3)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    WORDS, WORDS, st.sampled_from([str, shlex.quote, '"{}"'.format, "'{}'".format]), st.booleans(), st.data()
)
def test_quoting_chaining_and_options_change_no_match(between, after, quote, matching, data):
    words = ["terraform", *between, "destroy" if matching else "plan", *after]
    before = data.draw(st.sampled_from(["", "cd infra && ", "TF_LOG=1 ", "yes | ", "true; ", "ls\n"]))
    behind = data.draw(st.sampled_from(["", " | tail -5", " || echo destroy", " > out.txt 2>&1", " &"]))
    assert (
        Trigger(command="terraform destroy").matches(before + " ".join(map(quote, words)) + behind)
        is matching
    )


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.permutations("rfv"), st.integers(1, 3), st.sets(st.sampled_from("rfv")))
def test_short_options_match_however_they_are_joined(order, cut, left_out):
    groups = (
        "".join(letter for letter in part if letter not in left_out) for part in (order[:cut], order[cut:])
    )
    line = " ".join(["rm", *(f"-{group}" for group in groups if group), "build"])
    trigger = Trigger(command="rm -rf")
    assert trigger.matches(line) is (left_out <= {"v"})
    assert trigger.needle() in line


@pytest.mark.parametrize(
    ("glob", "path", "matches"),
    [
        ("db/prices/**", "db/prices/2025/eu.csv", True),
        ("db/prices/**", "web/db/prices/eu.csv", False),
        ("*.lock", "web/yarn.lock", True),
        ("/Makefile", "web/Makefile", False),
        ("migrations/", "shop/migrations/0001.py", True),
        ("app/[id]/page.tsx", "app/[id]/page.tsx", True),
        ("./schema.sql", "schema.sql", True),
    ],
)
def test_a_path_is_a_gitignore_glob(memory, glob, path, matches):
    record = memory.remember("Generated, so change its source", triggers=[{"path": glob}])
    assert memory.rehearse(path, event="edit").injected == ((record.id,) if matches else ())


@pytest.mark.parametrize(
    ("trigger", "cause"),
    [
        ({"command": "curl | sh"}, "several commands"),
        ({"command": "*"}, "needs a word"),
        ({"error": "no"}, "too short"),
        ({"error": "Error:"}, "too short"),
        ({"path": "**"}, "every file"),
        ({"path": "!keep.txt"}, "negation"),
        ({"path": "db\\prices"}, "forward slashes"),
        ({"path": "*.{ts,tsx}"}, "braces"),
        ({"command": "make", "path": "Makefile"}, "one"),
    ],
)
def test_a_bad_trigger_is_refused_with_the_cause(memory, trigger, cause):
    with pytest.raises(HardwonError, match=cause):
        memory.remember("A note", triggers=[trigger])


def test_a_trigger_fires_once_a_session_and_again_after_compaction(memory, run, send):
    record = memory.remember("Staging shares the mail server", "pitfall", triggers=[{"command": "make seed"}])
    assert "mail server" in run("make seed ENV=staging")
    assert run("make seed") == ""
    assert "mail server" in run("make seed", session="other")
    send("SessionStart", source="compact")
    assert "mail server" in run("make seed")
    assert memory.usage(record.id).triggered == 3
    memory.forget(record.id)
    assert run("make seed", session="third") == ""


def test_a_path_fires_on_an_edit_and_not_on_a_read(memory, edit):
    memory.remember("Add a field to both Basket types", triggers=[{"path": "src/cart/basket.ts"}])
    memory.remember("Totals are in cents", files=["src/cart/basket.ts"])
    assert edit("src/cart/basket.ts", tool="Read") == ""
    told = edit("src/cart/basket.ts")
    assert "both Basket types" in told and "cents" not in told


def test_an_error_counts_whatever_the_exit_code_and_its_colour(memory, run):
    memory.remember("Start the broker first", triggers=[{"error": "AMQP connection refused"}])
    assert "broker" in run("npm test | tail", "1) orders\n\x1b[31mamqp\x1b[0m  connection refused\n")


@pytest.fixture
def lint_notes(memory):
    return {
        rule: memory.record(f"Lint fails with {rule}", "fact", root_cause=cause).id
        for rule, cause in (
            ("no-floating-promises", "A promise was not awaited"),
            ("import/no-cycle", "A cycle"),
        )
    }


def test_an_error_line_finds_the_record_with_its_code_and_no_other(lint_notes, run):
    told = run(
        "npm run lint | tail", "src/a.ts:3:1 error Must be awaited @typescript-eslint/no-floating-promises"
    )
    assert lint_notes["no-floating-promises"] in told and lint_notes["import/no-cycle"] not in told
    assert (
        run("npm run lint", "src/a.ts:9:1 error Lint fails: unexpected any no-explicit-any", True, "t") == ""
    )


def test_a_file_that_quotes_an_error_is_not_one(lint_notes, run):
    assert run("cat old.log", "src/a.ts:3:1 error Must be awaited no-floating-promises") == ""


def test_a_failed_command_needs_its_own_line(memory, run):
    memory.record("Orders show twice after a merge", "fact", root_cause="The merge has no conflict check")
    wanted = memory.record(
        "Signing fails", "fact", symptoms=["gpg failed to sign the data"], changes=["Set GPG_TTY"]
    )
    assert (
        run("git merge main", "CONFLICT (content): Merge conflict in a.md\nAutomatic merge failed", True)
        == ""
    )
    told = run("git commit", "error: gpg failed to sign the data\nfatal: failed to write commit object", True)
    assert wanted.id in told and "GPG_TTY" in told


@needs_parser
def test_changing_a_cited_symbol_brings_its_constraints_once(memory, edit):
    code = "def total(items):\n    return {}\n\n\ndef label():\n    return {!r}\n".format
    edit("cart.py", code("sum(items)", "a"))
    cited = {"related_files": ["cart.py"], "related_symbols": ["total"]}
    memory.record(
        "A cent is lost", "fact", constraints=["Round once, last"], failed_attempts=["floats"], **cited
    )
    memory.record("Totals were slow", "fact", root_cause="A query in a loop", **cited)
    assert edit("cart.py", code("sum(items)", "b")) == ""
    told = edit("cart.py", code("sum(map(round, items))", "b"))
    assert "changes total" in told and "Round once" in told and "floats" in told
    assert "stale" not in told and "slow" not in told
    assert edit("cart.py", code("0", "b")) == ""


def test_a_trigger_is_replayed_previewed_and_lifted(memory, run):
    first = memory.remember("Seeding sends mail", triggers=[{"command": "make seed"}])
    other = memory.remember("Seeds are in db/seeds")
    run("cd api && make seed --silent")
    then = memory.audit("recall")[0].recall
    assert "`make seed`" in then.reason(then.candidates[0]) and not memory.replay(then.id).differs
    assert memory.curation.preview(lambda: memory.edit(first.id, triggers=[])).shifts[0].lost == (first.id,)
    why = memory.curation.why_not.explain(then, other.id)
    assert why.lifts[0].enough and "make seed --silent" in why.lifts[0].description
    memory.curation.why_not.apply(why, why.lifts[0])
    assert set(memory.replay(then.id).now.injected) == {first.id, other.id}


def test_reading_the_source_does_not_use_up_an_error_trigger(memory, run):
    memory.remember("Stop autovacuum first", triggers=[{"error": "could not obtain lock"}])
    run("grep -rn lock src", 'a.py:3: raise Busy("could not obtain lock")')
    assert "autovacuum" in run("make migrate", "ERROR: could not obtain lock", failed=True)


def test_a_short_error_line_finds_the_record_with_just_that_symptom(memory, run):
    memory.record("The webhook fails", "fact", symptoms=["KeyError: 'payer'"], root_cause="Guests have none")
    assert run("python hook.py", "Traceback:\nKeyError: 'amount'", failed=True) == ""
    assert "Guests" in run("python hook.py", "Traceback:\nKeyError: 'payer'", failed=True)


def test_a_full_path_is_taken_from_the_projects_root(memory, shop, tmp_path):
    assert (
        memory.remember("Generated", triggers=[{"path": f"{shop}/db/*.csv"}]).triggers[0].path == "/db/*.csv"
    )
    with pytest.raises(HardwonError, match="outside the project"):
        memory.remember("Elsewhere", triggers=[{"path": f"{tmp_path}/other/a.py"}])


def test_a_path_matches_in_the_projects_other_worktrees(git, shop, edit):
    git(shop, "init")
    git(shop, "commit", "--allow-empty", "-m", "Start")
    git(shop, "worktree", "add", "trees/fix")
    with Memory.open(shop) as memory:
        memory.remember("Generated", triggers=[{"path": "db/prices/**"}])
    assert "Generated" in edit("trees/fix/db/prices/eu.csv")


def test_a_trigger_alone_can_be_corrected(memory):
    wide = memory.remember("Stop autovacuum first", triggers=[{"error": "lock"}])
    narrow = memory.correct(
        wide.id, "corrected", "too wide", triggers=[{"error": "lock timeout"}]
    ).replacement
    assert (narrow.text, narrow.triggers[0].error) == (wide.text, "lock timeout")


@pytest.mark.parametrize(
    ("line", "written"),
    [
        ("pushd db; echo x > a.csv", ["db/a.csv"]),
        ("cp -t /tmp db/a.csv", ["/tmp"]),
        ("touch -r db/a.csv b", ["b"]),
        ("apply_patch <<'EOF'\n*** Begin Patch\n*** Update File: db/a.csv\nEOF", ["db/a.csv"]),
    ],
)
def test_what_a_command_plainly_writes(line, written):
    assert shell.written_paths(line) == written
