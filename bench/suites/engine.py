"""The engine's save of 100 columns, beside the PL/pgSQL functions on the same tables and indexes."""

from collections.abc import Callable, Iterator
from functools import partial

import legacy
from bench import saves, storage
from bench.context import Context
from bench.report import fine_milliseconds, print_table
from harness.database import Database

COLUMNS = 100
# Few, because before setup both sides may scan the whole table, which would hide the difference between them.
OTHER_PROFILES = 100
SAVES_PER_RUN = 10


def run(context: Context) -> None:
    print(f"Ours / PL/pgSQL; medians of {context.runs * SAVES_PER_RUN} saves of {COLUMNS} columns:\n")
    print_table([row for shape in legacy.SHAPES for row in _measure(context, shape)])


def _measure(context: Context, shape: str) -> Iterator[dict[str, str]]:
    with storage.filled(context.cluster, shape, OTHER_PROFILES) as database:
        yield {"Storage": f"{shape}, before setup", **_compare(context, database, shape, txid=True)}
        yield {"Storage": f"{shape}, before setup, no eltm_txid", **_compare(context, database, shape, txid=False)}
        database.execute("SELECT setup_profile_storage()")
        yield {"Storage": f"{shape}, after setup", **_compare(context, database, shape, txid=True)}
        yield {"Storage": f"{shape}, after setup, no eltm_txid", **_compare(context, database, shape, txid=False)}


def _compare(context: Context, database: Database, shape: str, txid: bool) -> dict[str, str]:
    ours, theirs = (_ways(database, shape, txid, suffix) for suffix in ("", "_legacy"))
    cells = {}
    for way in ours:
        database.execute("VACUUM t_sql_profile_table, t_sql_profile_column")
        our_ms, their_ms = context.interleaved_ms([ours[way], theirs[way]], SAVES_PER_RUN)
        cells[way] = f"{fine_milliseconds(our_ms)} / {fine_milliseconds(their_ms)} = {our_ms / their_ms:.2f}"
    return cells


def _ways(database: Database, shape: str, txid: bool, suffix: str) -> dict[str, Callable[[], object]]:
    """One side's saves, of a profile of its own."""
    saver, name = saves.Saver(database, shape, saves.columns(COLUMNS, txid), suffix), f"timed{suffix}.{txid}"
    profile_id = saver.in_autocommit(name)
    return {
        "Autocommit": partial(saver.in_autocommit, name),
        "One transaction": partial(saver.in_one_transaction, name),
        "Inside the server": partial(saver.inside_the_server, profile_id, name),
    }
