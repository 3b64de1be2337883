"""Moved to `hardwon_tui.dialogs.preview`."""

from hardwon_tui.dialogs.preview import approved as approved
