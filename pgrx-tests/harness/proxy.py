"""An HTTP proxy on loopback that counts replies, and lets a test change, delay, cut or drop them."""

import threading
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Self

from harness.s3 import HOST


@dataclass
class Reply:
    method: str
    path: str
    is_ranged: bool
    status: int
    body: bytes
    delay: float = 0
    dropped: bool = False
    cut: bool = False


class Proxy(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, target_port: int) -> None:
        super().__init__((HOST, 0), _Handler)
        self.target_port = target_port
        self.url = f"http://{HOST}:{self.server_port}"
        self.sizes: list[int] = []
        self.tamper: Callable[[Reply], None] = lambda _: None
        self.closing = threading.Event()

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.closing.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Proxy

    def handle(self) -> None:
        with suppress(ConnectionError):
            super().handle()

    def do_GET(self) -> None:
        with closing(HTTPConnection(HOST, self.server.target_port)) as target:
            # The Host header is signed, so it passes unchanged.
            target.request(self.command, self.path, headers=dict(self.headers))
            answer = target.getresponse()
            reply = Reply(self.command, self.path, "Range" in self.headers, answer.status, answer.read())
        self.server.sizes.append(len(reply.body))
        self.server.tamper(reply)
        self.server.closing.wait(reply.delay)
        self.close_connection = reply.dropped or reply.cut
        if reply.dropped:
            return
        headers = {name.lower(): value for name, value in answer.getheaders() if name.lower() != "transfer-encoding"}
        if self.command == "GET":
            headers["content-length"] = str(len(reply.body))
        self.send_response_only(reply.status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(reply.body[: len(reply.body) // 2] if reply.cut else reply.body)

    def do_HEAD(self) -> None:
        self.do_GET()
