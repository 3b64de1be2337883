"""The Recalls screen: the audit trail, and how each recall reasoned."""

from hardwon_tui.screens.recalls.screen import RecallsScreen

__all__ = ["RecallsScreen"]
