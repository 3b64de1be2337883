"""Thin translations from each harness's messages to events. None of them touches the store."""
