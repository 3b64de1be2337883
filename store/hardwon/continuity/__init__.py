"""Carries the task, the rules and the details across compaction and hand-off."""
