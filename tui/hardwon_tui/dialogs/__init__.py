"""Dialogs that several screens and forms open."""
