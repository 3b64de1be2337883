"""Keeping memory sound: review, near copies, previews and the kept checks."""
