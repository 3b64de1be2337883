"""The Records screen: browse, search and change records."""

from hardwon_tui.screens.records.screen import RecordsScreen

__all__ = ["RecordsScreen"]
