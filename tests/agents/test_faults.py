"""The hook never gets in the way: real processes against real faults.

No test here is timed. A lock that is held, or a pipe that stays open, for as long as the hook runs shows
that the hook did not wait for it; `python -m tests.benchmarks.harnesses` times the giving up.
"""

import json
import os
import shutil
import subprocess
import sys
from contextlib import closing

import apsw
import pytest
from filelock import FileLock

from hardwon import hook
from hardwon.agents import dispatcher, harnesses
from hardwon.agents.resident import Resident
from tests.support.commands import hardwon, program
from tests.support.hooking import PROMPT, event, run

START = {"hook_event_name": "SessionStart", "source": "startup"}
FILES = {"project": "projects/*/memory.db", "global": "global/memory.db", "audit": "projects/*/audit.db"}
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's namespaces")


@pytest.fixture
def stocked(shop, memory, finding):
    """A closed project with something to say, both to a prompt and at a session's start."""
    memory.remember("Prices are whole cents", "constraint")
    memory.close()
    with closing(apsw.Connection(str(memory.trail.database.path))) as audit:
        audit.pragma("wal_checkpoint", "TRUNCATE")
    return finding


def doctor(cwd):
    return json.loads(hardwon(cwd, "doctor", "--json").stdout)


def causes(home):
    return [json.loads(line)[2] for line in (home / "faults.jsonl").read_bytes().splitlines()]


def every_route(shop):
    """What the command, the library and a resident process say."""
    with closing(Resident()) as resident:
        return [
            run(event(shop, session_id="command")).decode(),
            run(event(shop, session_id="start", **START)).decode(),
            hook.recall(PROMPT, cwd=shop),
            resident.notify(
                harnesses.named("claude-code").read(json.loads(event(shop, session_id="resident")))
            ).context,
        ]


@pytest.mark.parametrize("file", FILES)
@pytest.mark.parametrize(
    "harm", [lambda data: data[:5000], lambda data: b"x" * len(data)], ids=["cut", "over"]
)
def test_a_damaged_file(shop, home, stocked, file, harm):
    (path,) = home.glob(FILES[file])
    damaged = harm(path.read_bytes())
    path.write_bytes(damaged)
    assert every_route(shop) == [""] * 4
    assert all(f"{path} is damaged" in cause for cause in causes(home)[:4])
    assert path.read_bytes() == damaged


@pytest.mark.parametrize("file", ["project", "global"])
def test_a_writer_does_not_hold_up_a_recall(shop, home, stocked, file):
    with closing(apsw.Connection(str(*home.glob(FILES[file])))) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert all("whole cents" in text for text in every_route(shop))
        assert stocked.id.encode() in run(event(shop, prompt=f"From now on always use pnpm. {PROMPT}"))


@pytest.mark.parametrize(("file", "mode"), [("audit", "NORMAL"), *((file, "EXCLUSIVE") for file in FILES)])
def test_a_lock_that_shuts_the_hook_out(shop, home, stocked, file, mode):
    (path,) = home.glob(FILES[file])
    with closing(apsw.Connection(str(path))) as other:
        other.execute(f"PRAGMA locking_mode = {mode}; BEGIN EXCLUSIVE").fetchall()
        assert every_route(shop) == [""] * 4
    assert all(f"has held {path} for over 0.25 s" in cause for cause in causes(home)[:4])
    assert stocked.id.encode() in run(event(shop, session_id="command"))


def test_the_homes_lock_matters_only_on_first_use(shop, tmp_path, home, stocked):
    (new := tmp_path / "new").mkdir()
    with FileLock(home / "lock"):
        assert all(every_route(shop))
        assert every_route(new) == [""] * 4
    assert ["lock" in cause for cause in causes(home)] == [True] * 4


@pytest.mark.parametrize("text", ["inject = ", "inject = 3", "\udcff"])
def test_broken_settings(shop, home, stocked, text):
    (home / "settings.toml").write_bytes(text.encode(errors="surrogateescape"))
    assert every_route(shop) == [""] * 4
    assert all("settings.toml" in cause for cause in causes(home))


def test_a_folder_that_is_gone(shop, tmp_path, stocked):
    assert every_route(tmp_path / "gone") == [""] * 4
    assert "gone: it is not a folder" in doctor(shop)["faults"][0]["cause"]


def test_a_corrupt_model_leaves_recall_to_words(shop, tmp_path, home, stocked, monkeypatch):
    pytest.importorskip("onnxruntime")
    (model := tmp_path / "model").mkdir()
    for name in ("model.onnx", "tokenizer.json"):
        (model / name).write_bytes(b"garbage")
    (home / "settings.toml").write_text(f"model = {json.dumps(str(model))}", encoding="utf-8")
    monkeypatch.setenv("HARDWON_SEMANTIC", "1")
    assert stocked.id.encode() in run(event(shop))
    assert [check["name"] for check in doctor(shop)["checks"] if not check["ok"]] == ["model"]


@pytest.mark.parametrize(
    "data", [b"", b"[1]", b"\xff{", b"[" * 100_000, b" " * (65 << 20)], ids=lambda data: str(len(data))
)
def test_bad_input(home, data):
    assert run(data, "--no-such-flag") == b""
    (cause,) = causes(home)
    assert "the event" in cause


def test_a_prompt_of_fifty_megabytes_is_still_answered(shop, stocked):
    assert stocked.id.encode() in run(event(shop, prompt="<a> token 12 ok\n" * 3_000_000 + PROMPT))


def test_input_that_never_ends(home):
    with subprocess.Popen(
        [program("hardwon-hook")], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as process:
        assert process.wait(20) == 0
        assert process.stdout.read() == b""
    assert "gave up reading" in causes(home)[0]


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs a named pipe")
def test_a_file_that_never_answers(shop, home, stocked):
    os.mkfifo(home / "settings.toml")
    assert run(event(shop)) == b""
    assert "gave up answering UserPromptSubmit" in causes(home)[0]

    (home / "faults.jsonl").unlink()
    os.mkfifo(home / "faults.jsonl")
    assert run(event(shop)) == b""


@pytest.mark.parametrize("crowding", [1, 7])
def test_a_lock_is_waited_for_in_proportion_to_the_machines_load(shop, home, stocked, monkeypatch, crowding):
    """The holder is slow, and lets go only after the hook has twice waited its usual time."""
    with closing(apsw.Connection(str(*home.glob(FILES["audit"])))) as other:
        other.execute("BEGIN IMMEDIATE")
        looks = iter([lambda: None, lambda: other.execute("COMMIT")])
        monkeypatch.setattr(dispatcher, "crowding", lambda: (next(looks)(), crowding)[1])
        assert (stocked.id in str(hook.event(json.loads(event(shop))))) is (crowding == 7)


def test_a_rule_is_kept_when_a_lock_costs_its_prompt_the_recall(shop, home, stocked):
    with closing(apsw.Connection(str(*home.glob(FILES["audit"])))) as other:
        other.execute("BEGIN IMMEDIATE")
        assert run(event(shop, prompt="From now on, always use pnpm.")) == b""
    assert b"use pnpm" in run(event(shop, session_id="next", **START))


def test_a_slow_machine_still_gets_its_recall(shop, stocked):
    slowed = """
import time
from hardwon import hook
from hardwon.agents import handler
handle = handler.handle
def slowly(*arguments):
    for _ in range(60):
        time.sleep(0.02)
        until = time.thread_time() + 0.004
        while time.thread_time() < until: pass
    return handle(*arguments)
handler.handle = slowly
hook.main()
"""
    done = subprocess.run([sys.executable, "-c", slowed], input=event(shop), capture_output=True)
    assert stocked.id.encode() in done.stdout


@linux_only
@pytest.mark.parametrize(
    ("harm", "cause"),
    [
        ('cat /dev/zero > "$1/filler"', "No space left"),
        ('mount -o remount,ro "$1"', "Read-only file system"),
        ('chmod -R a-w "$1"', "Permission denied"),
    ],
    ids=["full", "mounted read-only", "not permitted"],
)
def test_a_home_that_cannot_be_written(shop, tmp_path, home, stocked, harm, cause):
    """On a small disk of its own, and without root's right to ignore permissions."""
    apart = ["unshare", "-m" if os.geteuid() == 0 else "-rm"]
    tools = shutil.which("unshare") and shutil.which("setpriv")
    if not tools or subprocess.run([*apart, "true"], capture_output=True).returncode:
        pytest.skip("cannot mount here")
    (disk := tmp_path / "disk").mkdir()
    script = f"""
        mount -t tmpfs -o size=2m tmpfs "$1" && cp -a "$HARDWON_HOME/." "$1" || exit
        {harm}
        export HARDWON_HOME="$1"
        setpriv --bounding-set=-dac_override "$2"; echo "exit $?"
        setpriv --bounding-set=-dac_override "$3" doctor --json
    """
    command = [*apart, "sh", "-c", script, "sh", disk, program("hardwon-hook"), program("hardwon")]
    done = subprocess.run(command, input=event(shop), cwd=shop, capture_output=True)
    hook_said, _, report = done.stdout.partition(b"\n")
    assert hook_said == b"exit 0"
    assert cause in json.loads(report)["checks"][0]["detail"]
