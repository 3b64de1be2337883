"""Memory that comes from or goes to somewhere else: import, export, and sharing through git."""
