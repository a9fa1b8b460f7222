"""Azurite on loopback, Microsoft's emulator of Blob Storage."""

import hmac
import os
import secrets
import subprocess
import tempfile
import time
from base64 import b64decode, b64encode
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import quote, urlencode

from harness.cluster import CHECKOUT
from harness.s3 import HOST, free_ports

ACCOUNT = "tests"
_START_SECONDS = 90


@dataclass(frozen=True)
class AzureServer:
    port: int
    key: str

    @property
    def address(self) -> dict[str, str]:
        """The environment that names this server, without keys."""
        endpoint = f"http://{HOST}:{self.port}/{ACCOUNT}"
        return {"AZURE_STORAGE_ACCOUNT": ACCOUNT, "AZURE_STORAGE_ENDPOINT": endpoint, "NO_PROXY": HOST}

    @property
    def sas(self) -> str:
        """A token for the whole account."""
        terms = {"sp": "rwlc", "ss": "b", "srt": "sco", "se": "2099-01-01T00:00:00Z", "sv": "2019-12-12"}
        signed = [ACCOUNT, terms["sp"], terms["ss"], terms["srt"], "", terms["se"], "", "", terms["sv"], ""]
        signature = hmac.digest(b64decode(self.key), "\n".join(signed).encode(), "sha256")
        return urlencode(terms | {"sig": b64encode(signature).decode()})

    def put(self, path: str, content: bytes = b"", query: str = "") -> None:
        with closing(HTTPConnection(HOST, self.port, timeout=60)) as connection:
            url = f"/{ACCOUNT}/{quote(path)}?{query}{self.sas}"
            connection.request("PUT", url, content, {} if query else {"x-ms-blob-type": "BlockBlob"})
            reply = connection.getresponse()
            if reply.status >= 300:
                raise OSError(f"could not write {path}: {reply.read()!r}")

    def put_folder(self, path: str, folder: Path) -> None:
        for file in folder.rglob("*"):
            if file.is_file():
                self.put(f"{path}/{file.relative_to(folder)}", file.read_bytes())


@contextmanager
def azure_server() -> Iterator[AzureServer]:
    """It has one container, `lake`."""
    script = [str(CHECKOUT / "scripts/engine.sh"), "azurite"]
    prefix = subprocess.run(script, stdout=subprocess.PIPE, text=True, check=True).stdout.strip()
    server = AzureServer(free_ports(1)[0], b64encode(secrets.token_bytes(32)).decode())
    command = [
        *(f"{prefix}/node_modules/.bin/azurite-blob", "--blobHost", HOST, "--blobPort", str(server.port)),
        *("--disableTelemetry", "--inMemoryPersistence", "--skipApiVersionCheck", "--silent"),
    ]
    with tempfile.TemporaryDirectory() as folder, Path(folder, "log").open("w") as log:
        environment = {"PATH": os.environ["PATH"], "HOME": folder, "AZURITE_ACCOUNTS": f"{ACCOUNT}:{server.key}"}
        with subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log) as process:
            try:
                if not _becomes_ready(server, process):
                    raise RuntimeError(f"Azurite did not start:\n{Path(log.name).read_text()[-3000:]}")
                yield server
            finally:
                process.kill()


def _becomes_ready(server: AzureServer, process: subprocess.Popen[bytes]) -> bool:
    deadline = time.monotonic() + _START_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        with suppress(ConnectionError):
            server.put("lake", query="restype=container&")
            return True
        time.sleep(0.2)
    return False
