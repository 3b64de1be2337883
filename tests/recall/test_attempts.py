"""Which commands repeat a failed attempt."""

import pytest

from hardwon.recall import attempts
from hardwon.text import shell


def is_repeat(command, attempt):
    return any(attempts.repeats(words, attempt) for words in shell.actions(command))


@pytest.mark.parametrize(
    ("command", "attempt"),
    [
        ("npm install --force", "npm install --force"),
        (
            "cd web && sudo npm install --force 2>&1 | tail -5",
            "Ran `npm install --force`, which broke the lockfile",
        ),
        ("npm install --force --silent", "Tried npm install --force but peers still clashed"),
        ("pip install -U numpy", "Pip install -U numpy failed: no wheel."),
        ("rm -rf node_modules", "rm -rf node_modules && npm ci"),
        ("./migrate.sh", "`./migrate.sh` hangs"),
        ('pytest -k "slow path"', "pytest -k 'slow path'"),
        ("make clean", "运行make clean没有用"),
        ("docker compose restart db", "docker compose restart db did not help"),
        ("make build -j 4", "`make build`"),
        ("rm -rf dist/", "Tried to `rm -rf dist`"),
        ("yarn dedupe", "Tried `yarn cache clean` and `yarn dedupe`, and neither helped"),
        ("cargo build", "Use `cross build`, not `cargo build`"),
        ("go vet ./...", "Running `go vet ./...` instead of `golangci-lint run` misses it"),
        ("rake assets", "`rake assets` does not work; `bin/assets` does"),
    ],
)
def test_the_same_command_is_a_repeat(command, attempt):
    assert is_repeat(command, attempt)


@pytest.mark.parametrize(
    ("command", "attempt"),
    [
        ("npm install", "npm install --force"),
        ("npm install", "Tried npm install vite, no luck"),
        ("npm install vite", "npm install failed"),
        ("pytest -x", "CI=1 pytest -x"),
        ("pytest", "Raising the pytest timeout"),
        ("make test", "Tried to make the test faster"),
        ("cat setup.cfg", "`cat setup.cfg`"),
        ("echo npm install --force", "npm install --force"),
        ("cat > notes.md <<'EOF'\nnpm install --force\nEOF", "npm install --force"),
        ("", "anything"),
        ("git push", "Adding a sleep before `git push`"),
        ("just docs", "`sphinx-build .` has no config here; run `just docs` instead"),
        ("just docs", "`sphinx-build .` fails, so go with `just docs`"),
        ("just docs", "`sphinx-build .` (the right one is `just docs`)"),
        ("bin/assets", "`rake assets` does not work; `bin/assets` does"),
        ("cross build", "Use `cross build`, not `cargo build`"),
        ("golangci-lint run", "Running `go vet ./...` instead of `golangci-lint run` misses it"),
        ("pnpm install", "npm install broke the lockfile. Run pnpm install"),
        ("pnpm install", "Only `pnpm install` works, `npm ci` hangs"),
        ("poetry lock", "`pip freeze` 没用，改用 `poetry lock`"),
    ],
)
def test_a_different_command_is_not(command, attempt):
    assert not is_repeat(command, attempt)


def test_what_the_record_gives_as_the_fix_is_never_warned_against(memory):
    memory.record(
        "The image is stale",
        "fact",
        failed_attempts=["`docker build .`"],
        changes=["`docker build . --no-cache` picks up the new base"],
    )
    assert "repeats a failed attempt" in memory.rehearse("docker build . --quiet", event="command").text
    assert memory.rehearse("docker build . --no-cache", event="command").text == ""


@pytest.mark.parametrize(
    "fields",
    [
        {
            "failed_attempts": ["`helm upgrade shop`"],
            "root_cause": "Without --atomic a failure is left half done",
        },
        {"attempts": [{"action": "`helm upgrade shop`", "outcome": "failed", "why": "it needs `--atomic`"}]},
        {"failed_attempts": ["`helm upgrade shop` hangs; `helm upgrade shop --atomic` is fine"]},
    ],
)
def test_an_option_that_the_record_names_makes_it_another_command(memory, fields):
    record = memory.record("The release is stuck", "fact", **fields)
    assert memory.rehearse("helm upgrade shop --debug", event="command").injected == (record.id,)
    assert memory.rehearse("helm upgrade shop --atomic", event="command").injected == ()
