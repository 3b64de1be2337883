import pytest

from hardwon.leads import accounts, errors, sayings
from hardwon.text.error_lines import error_lines


def patterns(output, command="make check", failed=True):
    return [
        clue.pattern for clue in errors.in_errors(command, error_lines(output, failed=failed), failed=failed)
    ]


@pytest.mark.parametrize(
    ("output", "pattern"),
    [
        ("zsh: no matches found: app/[sku]/edit.tsx", "no matches found"),
        ("(eval):1: no matches found: --include=*.go", "no matches found"),
        ("bash: line 3: python: command not found", "python: command not found"),
        ("/bin/sh: 1: pnpm: not found", "pnpm: not found"),
        (
            "Traceback (most recent call last):\nModuleNotFoundError: No module named 'yaml'",
            "No module named 'yaml'",
        ),
        ('npm error Missing script: "lint"', 'Missing script: "lint"'),
        (
            "error: externally-managed-environment\n× This environment is managed",
            "externally-managed-environment",
        ),
        ("FAIL src/db.test.ts\nError: connect ECONNREFUSED 127.0.0.1:5432\n1 failed", "connect ECONNREFUSED"),
        ("pytest: error: unrecognized arguments: --cov", "unrecognized arguments: --cov"),
        ("\x1b[31mError:\x1b[0m listen EADDRINUSE: address already in use :::3000", "address already in use"),
        (
            "Run `make proto` first, since the stubs are stale",
            "Run `make proto` first, since the stubs are stale",
        ),
        ("fatal: detected dubious ownership in repository at '/srv/shop'", "detected dubious ownership"),
        ("a.go:3:1: Error return value is not checked (errcheck)", "(errcheck)"),
        (
            "  3:1  error  Promises must be awaited  @typescript-eslint/no-floating-promises",
            "no-floating-promises",
        ),
        ("cart.py:9:1: E402 Module level import not at top of file", "E402"),
        ("F401 [*] `os` imported but unused\n --> cart.py:1:8", "F401"),
        ("cart.py:9: error: Function is missing a type annotation  [no-untyped-def]", "[no-untyped-def]"),
        ("src/a.ts:3:1 lint/style/useConst  FIXABLE  ━━━", "lint/style/useConst"),
    ],
)
def test_a_tools_complaint_gives_the_text_that_will_recur(output, pattern):
    (found,) = patterns(output)
    assert pattern in found and found in output.replace("\x1b[0m", "")


@pytest.mark.parametrize(
    "output",
    [
        "[lint] ERROR task failed",
        "make: *** [Makefile:4: check] Error 2",
        " ELIFECYCLE  Command failed with exit code 1.",
        "FAILED tests/test_cart.py::test_total - AssertionError: 3 != 4\n1 failed, 9 passed in 0.3s",
        "--- FAIL: TestCart (0.01s)\n    cart_test.go:9: price is required\nFAIL",
        "src/a.ts(3,1): error TS2345: Argument of type 'x' is not assignable",
        "error[E0308]: mismatched types\n --> src/main.rs:4:5\nerror: could not compile `shop`",
        "./a.go:3:2: undefined: price (typecheck)",
        "CONFLICT (content): Merge conflict in a.py\nAutomatic merge failed; fix conflicts and then commit the result.",
        "ls: cannot access 'dist': No such file or directory",
        "Traceback (most recent call last):\nKeyError: 'price'",
        "Exit code 1",
    ],
)
def test_the_work_in_hand_is_no_lead(output):
    assert patterns(output) == []


def test_an_error_counts_at_exit_0_unless_a_file_only_quotes_it():
    assert patterns("bash: jq: command not found", "make 2>&1 | tail", failed=False) == [
        "jq: command not found"
    ]
    assert patterns("If you see jq: command not found, install it", "cat README.md", failed=False) == []


@pytest.mark.parametrize(
    ("failed", "passed", "retry"),
    [
        ("pytest", "uv run pytest -q", True),
        ("python seed.py", "python3 seed.py", True),
        ("git push origin main", "git status", False),
        ("docker compose up", "npm run lint", False),
    ],
)
def test_a_second_try_is_known_by_its_words(failed, passed, retry):
    assert errors.is_retry(errors.outline(failed), errors.outline(passed)) == retry


@pytest.mark.parametrize(
    ("prompt", "likely"),
    [
        ("Fix the cart. Next time, run the linter before you push", True),
        ("dont forget to branch off main", True),
        ("migrations should always be reversible", True),
        ("I told you the prices are kept in cents", True),
        ("记得下次先跑测试", True),
        ("I can't remember why the cart rounds down", False),
        ("don't run the tests yet", False),
        ("Translate this: always keep your receipts", False),
        ("add a coupon field to the cart", False),
    ],
)
def test_the_net_for_rules(prompt, likely):
    assert any(clue.least == 1 for clue in sayings.in_words(prompt)) == likely


@pytest.mark.parametrize(
    ("message", "found"),
    [
        (
            "Revert the h2 upgrade (#9)\n\nReverts #8\nIt hangs on Windows.",
            [("Revert the h2 upgrade", "It hangs on Windows.")],
        ),
        (
            'Revert "Cache"\n\nThis reverts commit abc1234.\n\nSigned-off-by: A',
            [("“Cache” was tried, and reverted", "")],
        ),
        (
            "Undo the cache\n\nThis reverts commit abc1234, which leaked.",
            [("Undo the cache", "which leaked.")],
        ),
        ("Add coupons (#7)\n\n* Revert a step\n\nThis reverts commit abc1234.", []),
        ("Roll back the transaction on errors", []),
    ],
)
def test_a_revert_gives_its_reason(message, found):
    assert [(clue.pattern, clue.text) for clue in accounts.in_commit(message)] == found


def test_a_closing_message_gives_its_cause_with_the_fix():
    told = "Done.\n\n**Root cause:** the webhook handler parsed the body before the signature check. "
    (clue,) = accounts.in_closing(told + "The fix reads the raw bytes first. All tests pass.")
    assert clue.text.endswith("signature check. The fix reads the raw bytes first.")
    assert accounts.in_closing("I added the coupon field because you asked. All tests pass.") == []
