"""Marks the tests that parse code, which cannot run on a Python that ast-grep-py has no wheel for."""

from importlib.util import find_spec

import pytest

needs_parser = pytest.mark.skipif(not find_spec("ast_grep_py"), reason="needs ast-grep-py")
