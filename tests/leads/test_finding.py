import pytest

from hardwon.leads import accounts, errors, retries, sayings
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
    assert retries.is_retry(retries.outline(failed), retries.outline(passed)) == retry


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
        ("don't forget the closing bracket in line 12", False),
        ("remember to drop the print on line 40", False),
        ("don't forget the staging server needs a tunnel", True),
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
        ("Revert the form on cancel", []),
        ("Revert to polling if the socket drops", []),
        ("Revert to polling\n\nThis reverts commit abc1234.", [("Revert to polling", "")]),
    ],
)
def test_a_revert_gives_its_reason(message, found):
    assert [(clue.pattern, clue.text) for clue in accounts.in_commit(message)] == found


def test_a_closing_message_gives_its_cause_with_the_fix():
    told = "Done.\n\n**Root cause:** the webhook handler parsed the body before the signature check. "
    (clue,) = accounts.in_closing(told + "The fix reads the raw bytes first. All tests pass.")
    assert clue.text.endswith("signature check. The fix reads the raw bytes first.")
    assert accounts.in_closing("I added the coupon field because you asked. All tests pass.") == []


@pytest.mark.parametrize(
    ("command", "output", "pattern"),
    [
        ("./gradlew build", "bash: ./gradlew: Permission denied", "gradlew: Permission denied"),
        ("./gradlew build", "zsh: permission denied: ./gradlew", "permission denied: ./gradlew"),
        ("bin/seed", "bash: Zeile 1: bin/seed: Keine Berechtigung", "seed: Keine Berechtigung"),
        ("fd cart", "bash: ligne 1: fd : commande introuvable", "fd : commande introuvable"),
        ("./ci.sh", "./ci.sh: line 4: shfmt: command not found", "shfmt: command not found"),
        ("./seed", "env: ruby: No such file or directory", "env: ruby: No such file or directory"),
        ("./seed", "zsh: ./seed: bad interpreter: /usr/bin/python2: no such file", "bad interpreter"),
        ("./seed", "/usr/bin/env: 'sh\\r': No such file", "env: 'sh\\r': No such file"),
        ("make", "make: go: No such file or directory", "make: go: No such file or directory"),
        ("./till", "dyld[41]: Library not loaded: @rpath/libpq.5.dylib", "Library not loaded"),
        ("wget x", "wget: (4) unable to resolve the address given", "unable to resolve the address given"),
        ("awk -f x", 'awk: 2: "cart.awk": illegal option here', '"cart.awk": illegal option here'),
        ("tsc", "'tsc' is not recognized as an internal command,", "'tsc' is not recognized as"),
        ("mk", "quota used up for today (limit 50 builds)", "quota used up for today"),
    ],
)
def test_a_complaint_is_known_by_its_shape_and_cut_whole(command, output, pattern):
    assert patterns(output, command) == [pattern]


@pytest.mark.parametrize(
    ("command", "output", "failed"),
    [
        ("cd web", "bash: cd: web: No such file or directory", True),
        ("./gone.sh", "bash: ./gone.sh: No such file or directory", True),
        ("tail ci.log", "step 3\nsh: 1: protoc: not found", False),
        ("cat FAQ.md && git fetch", "zsh: command not found: mise", False),
        ("cat FAQ.md gone", "Errors:\nzsh: command not found: mise\ncat: gone: No such file", True),
        ("npm test", "FAIL login.test.js\nError: Unauthorized, a token is required\n1 failed", True),
    ],
)
def test_slips_quoted_errors_and_a_tests_refusals_are_no_leads(command, output, failed):
    assert patterns(output, command, failed) == []


@pytest.mark.parametrize(
    ("rule", "trigger"),
    [
        ("Never push without running `just check`", "command: git push"),
        ("Remember that we use uv not pip", "command: pip"),
        ("Don't use yarn for installs", "command: yarn"),
        ("Use `just fmt` instead of `black .`", "command: black ."),
        ("`terraform apply` must never be run from a laptop", "command: terraform apply"),
        ("Whenever you edit `db/schema.sql` run `just gen`", "path: db/schema.sql"),
        ("Always run `just check` before pushing", "command: git push"),
        ("Always run `just check`", ""),
        ("Don't forget to run `just gen`", ""),
        ("Never skip `just check`", ""),
        ("Don't guess, read `docs/api.md`", ""),
    ],
)
def test_a_rules_trigger_is_never_what_it_asks_for(rule, trigger):
    assert "".join(found.describe() for found in sayings.triggers_in(rule)) == trigger


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("Always rebase feature branches", "Never rebase feature branches", False),
        ("From now on prefer tabs over spaces", "From now on prefer spaces over tabs", False),
        ("Always lint before formatting", "Always lint after formatting", False),
        ("Always indent YAML by 2", "Always indent YAML by 4", False),
        ("Always deploy with migrations", "Always deploy without migrations", False),
        ("Don't use moment, use dayjs", "use dayjs instead of moment", True),
        ("Don't forget to squash fixups", "Always squash fixups", True),
    ],
)
def test_rules_are_one_lead_only_if_they_ask_for_the_same(one, other, same):
    assert (sayings.in_words(one)[0].key == sayings.in_words(other)[0].key) == same


@pytest.mark.parametrize(
    "prompt",
    [
        "In future, don't call `fetch`, use `apiClient`",
        "Never edit the lockfile. Run `apiClient sync` instead.",
        "I told you not to call fetch. Use apiClient.",
    ],
)
def test_a_rule_keeps_its_alternative(prompt):
    assert "apiClient" in sayings.in_words(prompt)[0].text


def test_a_reminder_of_a_thing_keeps_its_words_and_does_not_stand():
    (clue,) = sayings.in_words("Don't forget the release notes")
    assert (clue.text, clue.strength) == ("Don't forget the release notes", sayings.HINTED)
