"""The engine's save, sent as its JDBC driver sends it: prepared statements, one round trip each."""

from base64 import b64encode
from collections.abc import Sequence
from typing import NamedTuple

from psycopg.pq import ExecStatus
from psycopg.pq.abc import PGresult

from harness.database import Database

ARGUMENTS = "fileFormat=Parquet;compression=snappy"
_TYPES = [("12|VARCHAR", 64, 0), ("4|INTEGER", 16, 0), ("3|DECIMAL", 32, 4), ("93|TIMESTAMP", 32, 3)]


class Column(NamedTuple):
    """As stored: the texts are in base64."""

    order: int
    name: str
    data_type: str
    expression: str
    length: int
    scale: int


def base64(text: str) -> str:
    return b64encode(text.encode()).decode()


def columns(count: int, txid: bool = True) -> list[Column]:
    """With `txid`, the last is the engine's own maintenance column."""
    plain = [(f"attribute_{number}", *_TYPES[number % len(_TYPES)]) for number in range(count)]
    if txid:
        plain[-1] = ("eltm_txid", "-5|BIGINT", 16, 0)
    return [
        Column(order, base64(name), base64(kind), base64(f"cast(unbase64(_c{order}) as string)"), length, scale)
        for order, (name, kind, length, scale) in enumerate(plain, 1)
    ]


class Saver:
    """Saves the same columns under any name. With the suffix "_legacy", it calls the PL/pgSQL functions.

    It uses libpq directly, because a cursor's own work would be added to both sides and flatter the ratio.
    """

    def __init__(self, database: Database, shape: str, saved: Sequence[Column], suffix: str = "") -> None:
        self._libpq = database.connection.pgconn
        self._rows = [[str(field).encode() for field in column] for column in saved]
        self._prefix = f"save_{len(database.column('SELECT name FROM pg_prepared_statements'))}_"
        upsert = f"upsert_t_sql_profile_table{suffix}"
        clear, add = f"clear_t_sql_profile_columns{suffix}", f"add_t_sql_profile_column{suffix}"
        constants = f"'engine', 'engine', '{ARGUMENTS}'"

        arrays = ", ".join(f"ARRAY{list(values)}" for values in zip(*saved, strict=True))
        database.execute(f"""
            CREATE FUNCTION pg_temp.{self._prefix}inside(id {shape}, name varchar) RETURNS void LANGUAGE plpgsql AS $$
            BEGIN
                PERFORM {upsert}(id, 'PARQUET', name, name, name, {constants});
                PERFORM {clear}(id);
                PERFORM {add}(id, o, n, t, e, l, s) FROM unnest({arrays}) c (o, n, t, e, l, s);
            END $$""")
        statements = {
            "find(varchar)": "SELECT profile_id FROM t_sql_profile_table WHERE profile_name = $1",
            f"prior({shape})": "SELECT column_name, column_length FROM t_sql_profile_column WHERE profile_id = $1",
            f"upsert({shape}, varchar)": f"SELECT {upsert}($1, 'PARQUET', $2, $2, $2, {constants})",
            f"clear({shape})": f"SELECT {clear}($1)",
            f"add({shape}, int, varchar, varchar, varchar, {shape}, int)": f"SELECT {add}($1, $2, $3, $4, $5, $6, $7)",
            f"inside({shape}, varchar)": f"SELECT pg_temp.{self._prefix}inside($1, $2)",
        }
        for signature, sql in statements.items():
            database.execute(f"PREPARE {self._prefix}{signature} AS {sql}")

    def in_autocommit(self, name: str) -> int:
        """Lookup, prior lengths, upsert, clear and add."""
        stored_name = base64(name).encode()
        found = self._run("find", stored_name)
        profile_id = _first_value(found) if found.ntuples else b"0"
        self._run("prior", profile_id)
        profile_id = _first_value(self._run("upsert", profile_id, stored_name))
        self._run("clear", profile_id)
        for row in self._rows:
            self._run("add", profile_id, *row)
        return int(profile_id)

    def in_one_transaction(self, name: str) -> None:
        _checked(self._libpq.exec_(b"BEGIN"))
        self.in_autocommit(name)
        _checked(self._libpq.exec_(b"COMMIT"))

    def inside_the_server(self, profile_id: int, name: str) -> None:
        """Upsert, clear and add in one call, so that little but the functions is timed."""
        self._run("inside", str(profile_id).encode(), base64(name).encode())

    def _run(self, statement: str, *parameters: bytes) -> PGresult:
        return _checked(self._libpq.exec_prepared((self._prefix + statement).encode(), parameters))


def _first_value(result: PGresult) -> bytes:
    return result.get_value(0, 0) or b""


def _checked(result: PGresult) -> PGresult:
    if result.status not in (ExecStatus.COMMAND_OK, ExecStatus.TUPLES_OK):
        raise SystemExit(result.error_message.decode())
    return result
