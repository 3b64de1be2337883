"""Widgets take values and post messages. None of them opens the store."""
