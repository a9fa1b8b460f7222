"""How long after `statement_timeout` each long function goes on. A cancel and a termination take the same way."""

import contextlib
import time

import psycopg

import long_calls
from bench.context import Context
from bench.report import milliseconds, print_table
from harness.database import Database

WIDE_COLUMNS = 100_000
TIMEOUTS_MS = [50, 150, 400, 700, 1000, 1500, 2200]
WIDE = "find_profile('wide')"
ON_A_WIDE_PROFILE = {
    "render_ddl": f"render_ddl({WIDE}, 'duckdb')",
    "render_alter": f"render_alter({WIDE}, 'spark')",
    "render_load": f"render_load({WIDE}, 'duckdb', '/data/')",
    "render_measure": f"render_measure({WIDE}, 'duckdb')",
    "diff_profiles": f"diff_profiles({WIDE}, find_profile('small'))",
    "export_profile": f"export_profile({WIDE})",
    "import_profile": "import_profile((SELECT profile FROM exported))",
}


def run(context: Context) -> None:
    root = context.cluster.make_folder()
    with context.new_database() as database:
        long_calls.prepare(database, root, max(1, min(WIDE_COLUMNS, round(WIDE_COLUMNS * context.scale))))
        database.execute(f"CREATE TABLE exported AS SELECT export_profile({WIDE}) AS profile")
        rows = []
        for name, call in (long_calls.CALLS | ON_A_WIDE_PROFILE).items():
            delay = max(_delay_ms(database, call.format(root=root), timeout) for timeout in TIMEOUTS_MS)
            rows.append({"Call": name, "Longest delay": milliseconds(delay)})
    print_table(rows)


def _delay_ms(database: Database, call: str, timeout_ms: int) -> float:
    with database.connection.transaction(force_rollback=True):
        database.execute(f"SET LOCAL statement_timeout = {timeout_ms}")
        start = time.perf_counter()
        with contextlib.suppress(psycopg.errors.QueryCanceled):
            database.execute(f"SELECT count(*) FROM {call}")
        return max(0, (time.perf_counter() - start) * 1000 - timeout_ms)
