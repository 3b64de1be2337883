"""Moved to `hardwon_tui.base`."""

from hardwon_tui.base import BaseScreen

MainScreen = BaseScreen
