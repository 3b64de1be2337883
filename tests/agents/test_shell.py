import pytest

from hardwon.agents import shell


def is_repeat(command, attempt):
    return any(shell.repeats(words, attempt) for words in shell.actions(command))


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
    ],
)
def test_a_different_command_is_not(command, attempt):
    assert not is_repeat(command, attempt)


@pytest.mark.parametrize(
    ("command", "output", "failed"),
    [
        ("pytest", "...\n2 failed, 3 passed", True),
        ("pytest", "5 passed, 0 failed", False),
        ("python app.py", "Traceback (most recent call last):\nKeyError: 'x'", True),
        ("cargo build", "error[E0382]: use of moved value", True),
        ("ls gone", "ls: cannot access 'gone': No such file or directory", True),
        ("cat build.log | grep -i error", "error: old news", False),
    ],
)
def test_failure_is_guessed_from_output(command, output, failed):
    assert shell.looks_failed(command, output) is failed


def test_only_existing_files_count_as_named(tmp_path):
    for name in ("my cart.py", "test_cart.py"):
        (tmp_path / name).touch()
    command = f"sed -n '1,9p' 'my cart.py' gone.py . {'x' * 500}; pytest test_cart.py::test_total"
    assert shell.files_named(command, str(tmp_path)) == ["my cart.py", "test_cart.py"]
