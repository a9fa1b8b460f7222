"""SeaweedFS on loopback, as a real S3 server."""

import json
import os
import secrets
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import quote

from harness.cluster import CHECKOUT

HOST = "127.0.0.1"
_START_SECONDS = 90


@dataclass(frozen=True)
class S3Server:
    port: int
    filer_port: int
    key: str
    secret: str

    @property
    def environment(self) -> dict[str, str]:
        """What a cluster needs to reach this server."""
        return {"AWS_ACCESS_KEY_ID": self.key, "AWS_SECRET_ACCESS_KEY": self.secret, "NO_PROXY": HOST}

    def put(self, path: str, content: bytes) -> None:
        """Writes `bucket/key` through SeaweedFS's own interface, which needs no signature."""
        connection = HTTPConnection(HOST, self.filer_port, timeout=60)
        try:
            connection.request("PUT", quote(f"/buckets/{path}"), content)
            reply = connection.getresponse()
            if reply.status >= 300:
                raise OSError(f"could not write {path}: {reply.read()!r}")
        finally:
            connection.close()

    def put_folder(self, path: str, folder: Path) -> None:
        for file in folder.rglob("*"):
            if file.is_file():
                self.put(f"{path}/{file.relative_to(folder)}", file.read_bytes())


@contextmanager
def s3_server() -> Iterator[S3Server]:
    script = [str(CHECKOUT / "scripts/engine.sh"), "seaweedfs"]
    prefix = subprocess.run(script, stdout=subprocess.PIPE, text=True, check=True).stdout.strip()
    names = [f"{part}.port{kind}" for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")]
    ports = dict(zip(names, free_ports(len(names)), strict=True))
    server = S3Server(ports["s3.port"], ports["filer.port"], secrets.token_hex(10), secrets.token_hex(20))
    with tempfile.TemporaryDirectory() as folder, Path(folder, "log").open("w") as log:
        keys = {"accessKey": server.key, "secretKey": server.secret}
        identity = {"name": "tests", "credentials": [keys], "actions": ["Admin", "Read", "List"]}
        Path(folder, "s3.json").write_text(json.dumps({"identities": [identity]}))
        command = [
            *(f"{prefix}/bin/weed", "server", f"-dir={folder}", f"-ip={HOST}", f"-ip.bind={HOST}"),
            *("-master.telemetry=false", "-master.volumeSizeLimitMB=512", "-volume.max=100", "-volume.minFreeSpace=0"),
            *("-filer", f"-filer.localSocket={folder}/filer.sock", f"-s3.localSocket={folder}/s3.sock"),
            *("-s3", f"-s3.ip.bind={HOST}", f"-s3.config={folder}/s3.json", "-s3.port.iceberg=0"),
            *(f"-{name}={port}" for name, port in ports.items()),
        ]
        environment = {"PATH": os.environ["PATH"], "HOME": folder}
        with subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log) as process:
            try:
                if not _becomes_ready(server, process):
                    raise RuntimeError(f"SeaweedFS did not start:\n{Path(log.name).read_text()[-3000:]}")
                yield server
            finally:
                process.kill()


def _becomes_ready(server: S3Server, process: subprocess.Popen[bytes]) -> bool:
    deadline = time.monotonic() + _START_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        with suppress(OSError), socket.create_connection((HOST, server.port)):
            server.put("ready/ready", b"ready")
            return True
        time.sleep(0.2)
    return False


def free_ports(count: int) -> list[int]:
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server((HOST, 0))).getsockname()[1] for _ in range(count)]
