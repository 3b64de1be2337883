import pytest

from hardwon.agents import shell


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
