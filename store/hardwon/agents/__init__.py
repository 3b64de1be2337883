"""What connects agents to the store: the tool table, harness events, servers and installers.

The cold hook imports this package, so it imports nothing itself.
"""
