"""Work on one profile in a catalog of 50,000, beside the same work in a catalog of 500."""

import random
from collections.abc import Callable
from functools import partial

from bench import saves, storage
from bench.context import Context
from bench.report import print_table
from harness.database import Database

CALLS_PER_RUN = 30
# ELTMaestro's own query for looking at the newest profile.
INSPECT = """
    SELECT p.profile_name, c.column_order, c.column_name, c.column_data_type, c.column_length, c.column_decimal_digits
      FROM v_sql_profile_column c
      JOIN v_sql_profile_table p ON p.profile_id = c.profile_id
     WHERE c.profile_id = (SELECT max(profile_id) FROM t_sql_profile_table)
     ORDER BY c.column_order
"""


def run(context: Context) -> None:
    print(f"Medians of {context.runs * CALLS_PER_RUN} calls:\n")
    print_table(list(storage.small_against_large(context, _work, CALLS_PER_RUN)))


def _work(database: Database, shape: str, profiles: int) -> dict[str, Callable[[], object]]:
    database.execute("SELECT setup_profile_storage()")
    saver = saves.Saver(database, shape, storage.COLUMNS)
    # Another profile each time, so that the large catalog does not get by on a few cached pages.
    any_id = partial(random.Random(0).randint, 1, profiles)
    if len(database.rows(INSPECT)) != len(storage.COLUMNS) or saver.in_autocommit(storage.profile_name(1)) != 1:
        raise SystemExit("the catalog does not hold the profiles that the benchmark asks for")
    return {
        "save": lambda: saver.in_autocommit(storage.profile_name(any_id())),
        "find_profile": lambda: database.value("SELECT find_profile(%s)", storage.profile_name(any_id())),
        "render_ddl": lambda: database.column("SELECT * FROM render_ddl(%s, 'redshift')", any_id()),
        "Inspect": lambda: database.column(INSPECT),
    }
