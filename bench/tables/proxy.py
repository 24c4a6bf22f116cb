"""An HTTP proxy on 127.0.0.1, which can delay, answer or drop each request to a local server."""

import http.client
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Self


@dataclass
class Reply:
    status: int
    body: bytes = b""
    headers: dict[str, str] = field(default_factory=dict)
    cut_after: int | None = None
    """The connection drops after this much of the body."""


@dataclass
class Request:
    method: str
    target: str
    headers: dict[str, str]
    body: bytes
    port: int

    @property
    def path(self) -> str:
        return self.target.partition("?")[0]

    def forward(self) -> Reply:
        upstream = http.client.HTTPConnection("127.0.0.1", self.port)
        upstream.request(self.method, self.target, self.body or None, self.headers)
        with upstream.getresponse() as reply:
            own = ("connection", "transfer-encoding")
            headers = {k.lower(): v for k, v in reply.getheaders() if k.lower() not in own}
            return Reply(reply.status, reply.read(), headers)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: "Proxy"

    def relay(self) -> None:
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(self.command, self.path, headers, body, self.server.upstream)
        reply = self.server.meddle(request) or request.forward()
        self.server.log.append((request.method, request.target, len(reply.body)))
        self.send_response_only(reply.status)
        is_chunked = reply.headers.get("transfer-encoding") == "chunked"
        length = {} if is_chunked else {"content-length": str(len(reply.body))}
        for name, value in (length | reply.headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(memoryview(reply.body)[: reply.cut_after])
        self.close_connection = reply.cut_after is not None

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = relay  # noqa: N815


class Proxy(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, upstream: int) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.upstream, self.port = upstream, self.server_address[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self.meddle: Callable[[Request], Reply | None] = lambda _: None
        """It sees each request first, and gives `None` to have it forwarded."""
        self.log: list[tuple[str, str, int]] = []
        """Each request's method and target, and the size of its reply."""

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()

    def handle_error(self, *_: object) -> None:
        """A client may leave at any time."""
