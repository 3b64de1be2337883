"""The Project screen."""

from hardwon_tui.screens.project.screen import ProjectScreen

__all__ = ["ProjectScreen"]
