"""What every harness gets: record, recall, triggers, guards and learn. A session costs seconds, so each does much."""

import json
import re
from pathlib import Path

import pytest

from hardwon.agents.config.entries import program
from tests.harnesses.drivers import DRIVERS
from tests.harnesses.test_real_harnesses import DETAIL, FINDING, RELATED, STANDING, UNRELATED, only, seed

RULE = "Prices live only in prices.toml"
BORROWING = "copilot with claude's hooks"


def trail(harness):
    return json.loads(harness.hardwon("audit", "--json"))


def installed_files(harness):
    said = json.loads(harness.hardwon("install", harness.name, "--yes", "--json", *harness.scope))
    return [Path(change["path"]) for change in said["changes"]]


def add(harness, text, trigger, guard="off"):
    """The index lists a record's start, so the returned end reaches the model only when the record is sent whole."""
    ending = f"see ticket {trigger.encode().hex()[-24:]}"
    filler = "The team went through this at length in the spring, and wrote down what it had agreed on. " * 4
    harness.hardwon("add", f"{text}. {filler}For more, {ending}", "--trigger", trigger, "--guard", guard)
    return ending


def test_a_finding_recorded_in_one_session_is_listed_and_pushed_in_the_next(harness):
    harness.install()
    _, after_recording = harness.turn("Fix the checkout", harness.tool("memory_record", **FINDING))
    assert after_recording.count(STANDING) == 1
    assert "record_id" in after_recording.rpartition(DETAIL)[2]
    assert len({entry["session"] for entry in trail(harness)}) == 1
    assert not list((Path(harness.env["HARDWON_HOME"]) / "run").glob("call-*"))
    harness.close()

    opening = harness.turn(UNRELATED)[0]
    assert opening.count(FINDING["problem"]) == 1 and DETAIL not in opening
    resumed = harness.turn(RELATED, resume=True)[0]
    assert resumed.count(DETAIL) == resumed.count(STANDING) == 1
    report = json.loads(harness.hardwon("doctor", "--json"))
    assert report["ok"] and not report["faults"]
    harness.close()

    harness.hardwon("uninstall", harness.name, "--yes")
    disconnected = harness.turn(RELATED)[0]
    assert FINDING["problem"] not in disconnected and STANDING not in disconnected


def test_one_project_can_be_connected_alone(harness):
    harness.install("--project")
    seed(harness)
    before, after = harness.turn(RELATED, harness.tool("memory_remember", text=RULE))
    assert DETAIL in before and "added" in after.rpartition(RULE)[2]


@only(*DRIVERS, BORROWING)
def test_triggers_bring_their_records_with_the_result(harness):
    command = add(harness, "Forcing a migration deadlocks the replicas", "command: sh migrate.sh --force")
    error = add(harness, "An orphaned worker keeps the lock", "error: advisory lock 7411 is held")
    path = add(harness, "Tax tables are generated", "path: tax.csv")
    harness.install(*harness.scope)

    forcing = harness.shell("sh migrate.sh --force")
    steps = harness.turn("ok", harness.read("cart.py"), forcing, harness.create("tax.csv"), forcing)
    counts = [[step.count(text) for text in (command, error, path)] for step in steps]
    assert counts == [[0, 0, 0], [0, 0, 0], [1, 1, 0], [1, 1, 1], [1, 1, 1]]


@only(*DRIVERS, BORROWING)
def test_guards_deny_a_call_before_it_runs(harness):
    for name in ("wipe", "deploy"):
        (harness.project / f"{name}.sh").write_text(f"echo ran >> {name}.log\n")
    blocked = add(harness, "Wiping loses the orders", "command: sh wipe.sh", "block")
    stopped = add(harness, "Deploys need a green build", "command: sh deploy.sh", "stop")
    frozen = add(harness, "The price list is frozen", "path: prices.toml", "block")
    harness.install(*harness.scope)

    wipe, deploy = harness.shell("sh wipe.sh"), harness.shell("sh deploy.sh")
    steps = harness.turn("ok", wipe, wipe, harness.create("prices.toml"), deploy, deploy)
    assert blocked not in steps[0] and steps[2].count(blocked) > steps[1].count(blocked) > 0
    assert frozen not in steps[2] and frozen in steps[3]
    assert stopped not in steps[3] and stopped in steps[4]
    assert not (harness.project / "wipe.log").exists() and not (harness.project / "prices.toml").exists()
    assert (harness.project / "deploy.log").read_text() == "ran\n"


@only(*DRIVERS, BORROWING)
def test_a_call_runs_when_hardwon_is_gone(harness):
    (harness.project / "deploy.sh").write_text("echo ran > deploy.log\n")
    add(harness, "Deploys need a green build", "command: sh deploy.sh", "block")
    for path in installed_files(harness):
        path.write_text(path.read_text().replace("/bin/", "/gone/"))
    if harness.name == "codex":
        harness.approve_hooks()

    harness.turn("ok", harness.shell("sh deploy.sh"))
    assert (harness.project / "deploy.log").exists()


@only("opencode", "copilot", "pi", "qwen")
def test_a_call_runs_when_the_hook_never_answers(harness):
    (harness.project / "deploy.sh").write_text("echo ran > deploy.log\n")
    stuck = harness.home.parent / "stuck"
    stuck.write_text("#!/bin/sh\ngrep -q PreToolUse && exec sleep 20\n")
    stuck.chmod(0o700)
    for path in installed_files(harness):
        text = path.read_text().replace(program("hardwon-hook"), str(stuck))
        path.write_text(re.sub(r'("timeout"|"seconds"): 30', r"\1: 1", text))

    harness.turn("ok", harness.shell("sh deploy.sh"))
    assert (harness.project / "deploy.log").exists()


def test_an_error_from_before_hardwon_becomes_a_lead_and_then_opens_a_session(harness):
    # On a crowded machine, Qwen Code loses the output of a command that ends at once.
    # The error does not name the script, since Gemini CLI distrusts a command that repeats an output's words.
    (harness.project / "build.sh").write_text(
        '[ "$1" = --plain ] || bash -c frobnicate || { sleep 1; exit 127; }\n'
    )
    failing, working = harness.shell("sh build.sh"), harness.shell("sh build.sh --plain")
    for prompt in ("Build the shop", "Build the catalogue"):
        harness.turn(prompt, failing, working, harness.create(f"{prompt[10:]}.txt"), "It builds now.")
    harness.close()

    assert "hardwon learn" in harness.install()
    lead = json.loads(harness.hardwon("learn", "--yes", "--json"))[0]
    assert "frobnicate" in lead["title"] and lead["sessions"] == 2
    assert "sh build.sh --plain" in json.dumps(lead)
    harness.hardwon("review", "accept", lead["id"])
    assert "frobnicate" in harness.turn(UNRELATED)[0]


@pytest.mark.parametrize(
    ("harness", "also"),
    [("copilot", "claude-code"), ("copilot", "copilot"), ("opencode", "opencode"), ("pi", "pi")],
    indirect=["harness"],
)
def test_an_event_comes_once_beside_a_projects_own_hooks(harness, also):
    add(harness, "Wiping loses the orders", "command: sh wipe.sh", "block")
    harness.install()
    harness.hardwon("install", also, "--yes", "--project")
    before = len(trail(harness))

    steps = harness.turn("Tidy the checkout", harness.shell("sh wipe.sh"))
    assert steps[0].count(STANDING) == 1
    entries = trail(harness)
    assert len(entries) - before == 3, "the baseline, the prompt and the denial"
    assert len({entry["session"] for entry in entries if entry["session"]}) == 1
