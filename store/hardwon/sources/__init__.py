"""The repository as memory: its documents and symbols, and their drift from what records cite."""
