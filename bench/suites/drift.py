"""Drift queries on 50,000 profiles of 10 versions each, beside the same queries on 500."""

import random
from collections.abc import Callable
from functools import partial

from bench import saves, storage
from bench.context import Context
from bench.report import print_table
from harness.database import Database

VERSIONS = 10
CHANGED_TODAY = 100
CALLS_PER_RUN = 10
ONE_PROFILE = "SELECT * FROM v_sql_profile_drift WHERE profile_id = %s"
SINCE_YESTERDAY = "SELECT * FROM v_sql_profile_drift WHERE changed_at > now() - interval '1 day'"


def run(context: Context) -> None:
    print(f"Medians of {context.runs * CALLS_PER_RUN} calls:\n")
    print_table(list(storage.small_against_large(context, _work, CALLS_PER_RUN)))


def _with_length(length: int) -> list[saves.Column]:
    """The stored columns, with another length for a text column."""
    return [storage.COLUMNS[0]._replace(length=length), *storage.COLUMNS[1:]]


def _add_history(database: Database, shape: str, profiles: int) -> None:
    """The engine's calls make one profile's history, which is then copied to all, and dated a month back."""
    database.execute("CREATE TEMP TABLE live AS TABLE t_sql_profile_column; TRUNCATE t_sql_profile_column")
    database.execute("SELECT setup_profile_storage()")
    for age in reversed(range(VERSIONS)):
        columns = _with_length(storage.COLUMNS[0].length - age)
        saves.Saver(database, shape, columns).in_autocommit(storage.profile_name(1))
    database.execute(f"""
        SET session_replication_role = replica;
        INSERT INTO t_sql_profile_column SELECT * FROM live WHERE profile_id > 1;
        RESET session_replication_role;
        UPDATE t_sql_profile_version SET created_at = created_at - interval '1 month';
        UPDATE t_sql_profile_change SET changed_at = changed_at - interval '1 month';
        INSERT INTO t_sql_profile_state (profile_id) SELECT generate_series(2, {profiles});
        INSERT INTO t_sql_profile_version (profile_id, version, created_at, column_count, columns, bounds)
        SELECT id, version, created_at, column_count, columns, bounds
          FROM generate_series(2, {profiles}) id, t_sql_profile_version;
        INSERT INTO t_sql_profile_change
        SELECT id, version, position, changed_at, column_name, change, old_value, new_value, severity
          FROM generate_series(2, {profiles}) id, t_sql_profile_change""")


def _work(database: Database, shape: str, profiles: int) -> dict[str, Callable[[], object]]:
    _add_history(database, shape, profiles)
    choice = random.Random(0)
    saver = saves.Saver(database, shape, _with_length(1024))
    for profile_id in choice.sample(range(2, profiles + 1), CHANGED_TODAY):
        saver.in_autocommit(storage.profile_name(profile_id))
    database.execute("VACUUM ANALYZE")
    if (len(database.rows(ONE_PROFILE, 1)), len(database.rows(SINCE_YESTERDAY))) != (VERSIONS - 1, CHANGED_TODAY):
        raise SystemExit("the catalog does not hold the history that the benchmark asks for")
    any_id = partial(choice.randint, 1, profiles)
    return {
        "one profile's drift": lambda: database.column(ONE_PROFILE, any_id()),
        f"{CHANGED_TODAY} changes since yesterday": lambda: database.column(SINCE_YESTERDAY),
    }
