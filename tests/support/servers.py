"""Drives `hardwon-mcp` over its pipes, without the SDK, which refuses some of what real clients send."""

import json
import subprocess

from tests.support.commands import program


class Server:
    def __init__(self, cwd, *arguments):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.process = subprocess.Popen([program("hardwon-mcp"), *arguments], cwd=cwd, **pipes)
        client = {"name": "test", "version": "0"}
        self.ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        self._send(method="notifications/initialized")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.communicate(timeout=60)

    def ask(self, method, **params):
        self._send(id=1, method=method, params=params)
        return json.loads(self.process.stdout.readline())["result"]

    def call(self, tool, arguments, meta=None):
        return self.ask("tools/call", name=tool, arguments=arguments, _meta=meta or {})["content"][0]["text"]

    def _send(self, **message):
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.process.stdin.flush()
