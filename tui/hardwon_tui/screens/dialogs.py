"""Moved to `hardwon_tui.dialogs.common`."""

from hardwon_tui.dialogs.common import *  # noqa: F403
