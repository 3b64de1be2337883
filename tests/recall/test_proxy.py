"""The model's download, from a mock hub through a SOCKS proxy, both on loopback."""

import json
import os
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import StreamRequestHandler, ThreadingTCPServer

import pytest

pytest.importorskip("onnxruntime")

FILES = {"tokenizer.json": b"{}", "onnx/model.onnx": b"weights" * 1000}
FETCH = "from hardwon.recall.embeddings import models; print(models.fetch('some/model').weights)"


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        listing = {"id": "some/model", "siblings": [{"rfilename": name} for name in FILES]}
        body = FILES.get(self.path.partition("/resolve/")[2].partition("/")[2], json.dumps(listing).encode())
        self.server.callers.append(self.client_address)
        self.send_response(200)
        for header in (
            ("Content-Length", len(body)),
            ("ETag", f'"{len(body)}"'),
            ("X-Repo-Commit", "a" * 40),
        ):
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body if self.command == "GET" else b"")

    do_HEAD = do_GET


class Socks5(StreamRequestHandler):
    """Takes each connection to the mock hub, whatever address is asked for."""

    def handle(self):
        read = self.rfile.read
        read(read(2)[1])
        self.wfile.write(b"\5\0")
        read({1: lambda: 4, 3: lambda: read(1)[0], 4: lambda: 16}[read(4)[3]]() + 2)
        with socket.create_connection(self.server.hub) as hub:
            self.server.callers.append(hub.getsockname())
            self.wfile.write(b"\5\0\0\1" + bytes(6))
            hub.sendall(b"".join(iter(self.rfile.readline, b"\r\n")) + b"\r\n")
            self.wfile.write(hub.makefile("rb").read())


@contextmanager
def serving(kind, handler):
    with kind(("127.0.0.1", 0), handler) as server:
        server.callers = []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize(
    ("variable", "scheme"), [("ALL_PROXY", "socks5"), ("http_proxy", "socks5h"), ("all_proxy", "socks")]
)
def test_the_model_comes_through_a_socks_proxy(tmp_path, variable, scheme):
    with serving(ThreadingHTTPServer, Hub) as hub, serving(ThreadingTCPServer, Socks5) as proxy:
        proxy.hub = hub.server_address
        env = {k: v for k, v in os.environ.items() if not (k.startswith("HF_") or "proxy" in k.lower())}
        env |= {"HF_HOME": str(tmp_path), "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}"}
        env[variable] = f"{scheme}://127.0.0.1:{proxy.server_address[1]}"
        done = subprocess.run([sys.executable, "-c", FETCH], env=env, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    with open(done.stdout.strip(), "rb") as weights:
        assert weights.read() == FILES["onnx/model.onnx"]
    assert hub.callers and set(hub.callers) <= set(proxy.callers)
