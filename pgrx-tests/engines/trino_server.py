"""A Trino server on loopback for the whole run, with Iceberg and Hive catalogs over local files."""

import atexit
import http.client
import json
import shutil
import socket
import subprocess
import tempfile
import time
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from engines.programs import installed

CONFIG = """coordinator=true
node.environment=test
node.bind-ip=127.0.0.1
node.internal-address=127.0.0.1
http-server.http.port={port}
http-server.log.enabled=false
discovery.uri=http://127.0.0.1:{port}
web-ui.enabled=false
task.concurrency=1
"""
CATALOGS = {
    "iceberg": "iceberg.catalog.type=TESTING_FILE_METASTORE",
    "hive": "hive.metastore=file\nhive.security=allow-all\nhive.parquet.time-zone=UTC",
}
JAVA_OPTIONS = [
    *("-Xmx2G", "-XX:TieredStopAtLevel=1", "-XX:+UseG1GC", "-Djdk.attach.allowAttachSelf=true"),
    *("-Duser.timezone=UTC", "-Dfile.encoding=UTF-8", "-Dcom.amazonaws.sdk.disableEc2Metadata=true"),
]


class TrinoError(Exception):
    pass


class Server:
    def __init__(self) -> None:
        prefix = installed("trino")
        home = prefix / "opt/trino-server"
        self.folder = Path(tempfile.mkdtemp(prefix="trino-"))
        with socket.create_server(("127.0.0.1", 0)) as spare:
            self.port = spare.getsockname()[1]
        self.configure(home)
        command = [str(prefix / "bin/java"), *JAVA_OPTIONS, "-Dconfig=etc/config.properties", "-cp", f"{home}/lib/*"]
        with (self.folder / "log").open("w") as log:
            self.process = subprocess.Popen(
                [*command, "io.trino.server.TrinoServer"], cwd=self.folder, stdout=log, stderr=log
            )
        atexit.register(self.stop)
        self.wait()

    def configure(self, home: Path) -> None:
        catalogs, plugins = self.folder / "etc/catalog", self.folder / "plugin"
        catalogs.mkdir(parents=True)
        plugins.mkdir()
        (self.folder / "etc/config.properties").write_text(CONFIG.format(port=self.port))
        for name, settings in CATALOGS.items():
            # Loading the other plugins would triple the time to start.
            (plugins / name).symlink_to(home / "plugin" / name)
            store = f"hive.metastore.catalog.dir=file://{self.folder}/{name}"
            (catalogs / f"{name}.properties").write_text(f"connector.name={name}\n{settings}\n{store}\n")

    def wait(self) -> None:
        deadline = time.monotonic() + 300
        while self.process.poll() is None and time.monotonic() < deadline:
            try:
                if self.query("SELECT count(*) FROM system.runtime.nodes", {})[1] == [[1]]:
                    return
            except (OSError, TrinoError):
                pass
            time.sleep(0.5)
        raise TrinoError("Trino did not start:\n" + (self.folder / "log").read_text()[-4000:])

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()
        shutil.rmtree(self.folder, ignore_errors=True)

    def query(self, statement: str, session: dict[str, str]) -> tuple[list[Any], list[list[Any]]]:
        """The columns and rows, as https://trino.io/docs/current/develop/client-protocol.html has them.

        `session` holds headers, and keeps the last SET SESSION.
        """
        headers = {"User": "test", "Time-Zone": "UTC", "Client-Capabilities": "PARAMETRIC_DATETIME", **session}
        columns: list[Any] = []
        rows: list[list[Any]] = []
        page = self.request("POST", "/v1/statement", statement.encode(), headers, session)
        while True:
            if "error" in page:
                raise TrinoError(f"{page['error']['message']}\n{statement[:2000]}")
            columns = page.get("columns", columns)
            rows += page.get("data", [])
            if "nextUri" not in page:
                return columns, rows
            page = self.request("GET", urlsplit(page["nextUri"]).path, None, headers, session)

    def request(
        self, method: str, path: str, body: bytes | None, headers: dict[str, str], session: dict[str, str]
    ) -> Any:
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        try:
            connection.request(method, path, body, {f"X-Trino-{name}": value for name, value in headers.items()})
            response = connection.getresponse()
            if response.status != 200:
                raise TrinoError(f"HTTP status {response.status}")
            if setting := response.getheader("X-Trino-Set-Session"):
                session["Session"] = setting
            return json.load(response)
        finally:
            connection.close()


@cache
def server() -> Server:
    started = Server()
    started.query("CREATE SCHEMA hive.default", {})
    return started
