"""A throw-away example project, with a month of work by agents in its memory."""

from hardwon_tui.demo.story import Demo, build

__all__ = ["Demo", "build"]
