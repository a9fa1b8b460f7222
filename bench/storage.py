"""ELTMaestro databases that already hold profiles when the extension arrives."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import legacy
from bench import saves
from bench.context import Context
from bench.report import fine_milliseconds
from harness.cluster import Cluster
from harness.database import Database

# Readies a database of a shape and a number of profiles, and names the work to time in it.
Prepare = Callable[[Database, str, int], dict[str, Callable[[], object]]]

SMALL, LARGE = 500, 50_000
COLUMNS = saves.columns(30)
_JOB, _SCHEMA = "nightly_extract.", "mssql_production.SalesWarehouse.dbo."


def profile_name(profile_id: int) -> str:
    return f"{_JOB}{_SCHEMA}table_{profile_id}"


@contextmanager
def filled(cluster: Cluster, shape: str, profiles: int) -> Iterator[Database]:
    """A database with the extension, not yet set up, and with profiles 1 to `profiles`, each of `COLUMNS`."""
    name = cluster.create_database()
    with cluster.connect(name) as database:
        legacy.install(database, shape, rows=False)
        _fill(database, profiles)
        database.execute("CREATE EXTENSION schema_profile")
        yield database
    cluster.drop_database(name)


def small_against_large(context: Context, prepare: Prepare, calls_per_run: int) -> Iterator[dict[str, str]]:
    """Times each piece of work in a small and in a large catalog. The small one is the yardstick, and never scales."""
    many = max(SMALL + 1, round(LARGE * context.scale))
    for shape in legacy.SHAPES:
        with filled(context.cluster, shape, SMALL) as small, filled(context.cluster, shape, many) as large:
            in_small, in_large = prepare(small, shape, SMALL), prepare(large, shape, many)
            for name in in_small:
                small_ms, large_ms = context.interleaved_ms([in_small[name], in_large[name]], calls_per_run)
                yield {
                    "Work": f"{shape}: {name}",
                    f"{SMALL:,} profiles": fine_milliseconds(small_ms),
                    f"{many:,} profiles": fine_milliseconds(large_ms),
                    "Ratio": f"{large_ms / small_ms:.2f}",
                }


def _fill(database: Database, profiles: int) -> None:
    # Checking the foreign key of each row would take longer than the rest.
    database.execute("SET session_replication_role = replica")
    database.execute(
        """
        CREATE FUNCTION pg_temp.base64(plain text) RETURNS text
        RETURN translate(encode(convert_to(plain, 'UTF8'), 'base64'), chr(10), '');

        INSERT INTO t_sql_profile_table (profile_id, profile_type, profile_name, data_object_path, data_object_name,
                                         created_by, updated_by, agent_arg_data)
        SELECT id, 'PARQUET', pg_temp.base64(%s || id), pg_temp.base64(%s || id), pg_temp.base64('table_' || id),
               'engine', 'engine', %s
          FROM generate_series(1, %s) id
        """,
        f"{_JOB}{_SCHEMA}table_",
        f"{_SCHEMA}table_",
        saves.ARGUMENTS,
        profiles,
    )
    # Unnesting in the select list keeps each profile's rows together, as a save does.
    arrays = ", ".join(f"unnest(ARRAY{list(values)})" for values in zip(*COLUMNS, strict=True))
    database.execute(f"""
        INSERT INTO t_sql_profile_column (profile_id, column_order, column_name, column_data_type, column_expression,
                                          column_length, column_decimal_digits)
        SELECT id, {arrays} FROM generate_series(1, {profiles}) id""")
    database.execute("RESET session_replication_role; SELECT setval('seq_profile_id', %s)", profiles)
    database.execute("VACUUM ANALYZE t_sql_profile_table, t_sql_profile_column")
