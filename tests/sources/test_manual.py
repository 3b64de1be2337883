"""The examples of docs/sources.md."""

from tests.sources.manual import run_commands
from tests.sources.parser import needs_parser
from tests.support.manual import blocks


def test_the_commands(folder):
    folder.write("pyproject.toml", "")
    folder.write("docs/locks.md", "# Locks\n## Timeouts\nA lock times out.")
    run_commands(folder.root, "sources.md", "console")


@needs_parser
def test_the_rule(folder, memory):
    folder.write(".hardwon/architecture.toml", *blocks("sources.md", "toml"))
    folder.write("src/shop/ui/cart.py", "import sqlalchemy\n")
    assert [violation.line for violation in memory.sources.check_architecture().violations] == [1]
