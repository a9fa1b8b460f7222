"""A mock on loopback of what has no server to test on: GCS, the vendors' token services, and replies that SeaweedFS
never gives. It serves the bucket `lake`, and checks no signature."""

import threading
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Self
from urllib.parse import parse_qsl, unquote, urlsplit
from xml.sax.saxutils import escape

from harness.s3 import HOST

Answer = tuple[int, dict[str, str], bytes]
PAGE_KEYS = 20


@dataclass
class Request:
    method: str
    path: str
    # From the query, or from a form.
    fields: dict[str, str]
    authorization: str
    range: str | None


class Cloud(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self) -> None:
        super().__init__((HOST, 0), _Handler)
        self.url = f"http://{HOST}:{self.server_port}"
        self.objects: dict[str, bytes] = {}
        self.requests: list[Request] = []
        self.intercept: Callable[[Request], Answer | None] = lambda _: None

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()

    @property
    def environment(self) -> dict[str, str]:
        """Leads every store, token service and metadata service here."""
        urls = ["AWS_ENDPOINT_URL", "AWS_EC2_METADATA_SERVICE_ENDPOINT", "STORAGE_EMULATOR_HOST"]
        urls += ["AZURE_STORAGE_ENDPOINT", "AZURE_AUTHORITY_HOST"]
        hosts = dict.fromkeys(["GCE_METADATA_HOST", "GCE_METADATA_IP"], self.url.removeprefix("http://"))
        others = {"IDENTITY_ENDPOINT": f"{self.url}/identity", "AZURE_STORAGE_ACCOUNT": "tests", "NO_PROXY": HOST}
        return dict.fromkeys(urls, self.url) | hosts | others

    def put_folder(self, path: str, folder: Path) -> None:
        files = (file for file in folder.rglob("*") if file.is_file())
        self.objects |= {f"{path}/{file.relative_to(folder)}": file.read_bytes() for file in files}

    def answer(self, request: Request) -> Answer:
        if "list-type" in request.fields:
            return 200, {}, self._page(request.fields).encode()
        content = self.objects.get(request.path.removeprefix("/lake/"))
        if content is None:
            return 404, {}, b"<Error><Code>NoSuchKey</Code></Error>"
        headers = {"ETag": f'"{zlib.crc32(content)}"', "Last-Modified": "Mon, 01 Jan 2024 00:00:00 GMT"}
        if not request.range:
            return 200, headers, content
        first, last = map(int, request.range.removeprefix("bytes=").split("-"))
        return 206, headers | {"Content-Range": f"bytes {first}-{last}/{len(content)}"}, content[first : last + 1]

    def _page(self, fields: dict[str, str]) -> str:
        prefix, start = fields.get("prefix", ""), int(fields.get("continuation-token", 0))
        entries: dict[str, str] = {}
        for key in sorted(key for key in self.objects if key.startswith(prefix)):
            name, slash, _ = key.removeprefix(prefix).partition("/")
            if slash and "delimiter" in fields:
                entries[name + slash] = f"<CommonPrefixes><Prefix>{escape(prefix + name)}/</Prefix></CommonPrefixes>"
            else:
                facts = f"<Size>{len(self.objects[key])}</Size><LastModified>2024-01-01T00:00:00Z</LastModified>"
                entries[key] = f"<Contents><Key>{escape(key, {chr(1): '&#x1;'})}</Key>{facts}</Contents>"
        end = start + PAGE_KEYS
        token = f"<NextContinuationToken>{end}</NextContinuationToken>" * (end < len(entries))
        return f"<ListBucketResult>{''.join(sorted(list(entries.values())[start:end]))}{token}</ListBucketResult>"


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Cloud

    def do_GET(self) -> None:
        url, form = urlsplit(self.path), self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        fields, authorization = dict(parse_qsl(url.query or form)), self.headers.get("Authorization", "")
        request = Request(self.command, unquote(url.path), fields, authorization, self.headers.get("Range"))
        self.server.requests.append(request)
        status, headers, body = self.server.intercept(request) or self.server.answer(request)
        self.send_response_only(status)
        for name, value in (headers | {"Content-Length": str(len(body))}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(b"" if self.command == "HEAD" else body)

    do_HEAD = do_POST = do_PUT = do_GET
