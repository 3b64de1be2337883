"""The Review screen."""

from hardwon_tui.screens.review.screen import ReviewScreen

__all__ = ["ReviewScreen"]
