"""Dialogs that each ask one thing, and answer it to the flow or screen that opened them."""
