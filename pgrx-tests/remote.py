"""`schema-profile sync` into a throwaway cluster, and the same in the guise of `sync_profile`."""

import json
import re
import subprocess
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from harness.cluster import Cluster
from harness.command import PROGRAM
from harness.database import Database
from syncing import SYNC


class Remote(Database):
    """A database without the extension, where a role may create tables in one schema and no more.

    It takes the statements of `save` and `sync` for runs of the command, so the function's scenarios can be replayed.
    """

    def __init__(self, cluster: Cluster, name: str, source: Path) -> None:
        super().__init__(str(cluster.socket_dir), cluster.port, name, "postgres")
        self.role, self.source = f"loader_{name}", source
        self.into = f"host=127.0.0.1 port={cluster.port} dbname={name} user={self.role}"
        self.execute(f"CREATE ROLE {self.role} LOGIN; GRANT CREATE ON SCHEMA public TO {self.role}")
        self.execute(f"SET ROLE {self.role}")

    def start(self, table: str = "t", cwd: Path | None = None, **options: object) -> subprocess.Popen[str]:
        arguments = [PROGRAM, "sync", self.source, "--into", self.into, "--table", table, "--json"]
        pairs = [f"--option={key}={json.dumps(value)}" for key, value in options.items()]
        pipes: dict[str, Any] = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen([*map(str, arguments), *pairs], text=True, cwd=cwd, env={"HOME": "/none"}, **pipes)

    def finish(self, process: subprocess.Popen[str], status: int = 0) -> Any:
        """The rows, or the error."""
        printed, told = process.communicate(timeout=60)
        assert process.returncode == status, told
        messages = re.findall(r"^(warning|notice|error): (.*?)(?=^(?:warning|notice|error): |\Z)", told, re.M | re.S)
        self.warnings = [text for level, text in messages if level == "warning"]
        self.notices = [text for level, text in messages if level == "notice"]
        return messages[-1][1] if status else json.loads(printed)

    def refusal(self, table: str = "t", **options: Any) -> str:
        return str(self.finish(self.start(table, **options), 2))

    def rows(self, sql: str, *params: Any) -> list[dict[str, Any]]:
        if sql == SYNC:
            return list(self.finish(self.start(**params[0])))
        stored = sql.replace("v_sql_profile_version", "schema_profile_profile")
        return super().rows(stored.replace("v_sql_profile_", "schema_profile_"), *params)

    def value(self, sql: str, *params: Any) -> Any:
        if sql != "SELECT save_profile(%s, %s)":
            return super().value(sql, *params)
        self.source = params[1]
        return 1

    def fails(self, sql: str, *params: Any) -> Any:
        if sql != SYNC:
            return super().fails(sql, *params)
        told = self.refusal(**params[0])
        state = re.search(r"SQLSTATE (\w+)", told)
        hint = told.partition("hint: ")[2]
        return SimpleNamespace(message_primary=told.split("\n")[0], message_hint=hint, sqlstate=state and state[1])
