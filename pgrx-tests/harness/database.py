"""A connection with short ways to run SQL and to see what the server said."""

from pathlib import PurePath
from typing import Any, Self

import psycopg
from psycopg.errors import Diagnostic
from psycopg.types.json import Jsonb


class Database:
    """An autocommit connection.

    Placeholders are %s. Paths go as text, dicts and lists as jsonb. Without parameters the SQL is sent as it is.
    `warnings` ("message\\ndetail\\nhint") and `notices` (the message alone) are those of the last statement.
    """

    def __init__(self, host: str, port: int, name: str, user: str) -> None:
        self.name = name
        self.warnings: list[str] = []
        self.notices: list[str] = []
        # Parameters become literals, so they resolve overloads as typed SQL does, and work in SET and DDL too.
        self.connection = psycopg.connect(
            host=host,
            port=port,
            dbname=name,
            user=user,
            client_encoding="UTF8",
            autocommit=True,
            cursor_factory=psycopg.ClientCursor,
        )
        self.connection.add_notice_handler(self._record)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.connection.close()

    def execute(self, sql: str, *params: object) -> psycopg.Cursor[Any]:
        """Runs one or more statements. The cursor stands on the result of the last."""
        self.warnings, self.notices = [], []
        cursor = self.connection.execute(sql, [_adapt(param) for param in params] or None)
        while cursor.nextset():
            pass
        return cursor

    def rows(self, sql: str, *params: object) -> list[dict[str, Any]]:
        cursor = self.execute(sql, *params)
        names = [column.name for column in cursor.description or []]
        return [dict(zip(names, row, strict=True)) for row in cursor.fetchall()]

    def column(self, sql: str, *params: object) -> list[Any]:
        """The first column of every row."""
        return [row[0] for row in self.execute(sql, *params).fetchall()]

    def value(self, sql: str, *params: object) -> Any:
        """The first column of the only row."""
        values = self.column(sql, *params)
        if len(values) != 1:
            raise AssertionError(f"expected one row, got {len(values)}: {sql}")
        return values[0]

    def fails(self, sql: str, *params: object) -> Diagnostic:
        """Asserts that the server answers with an error, and returns it."""
        try:
            self.execute(sql, *params)
        except psycopg.Error as error:
            # A lost connection or a mistake on the client's side is not an answer.
            if error.diag.sqlstate is None:
                raise
            return error.diag
        raise AssertionError(f"expected an error: {sql}")

    def _record(self, notice: Diagnostic) -> None:
        if notice.severity_nonlocalized == "WARNING":
            parts = (notice.message_primary, notice.message_detail, notice.message_hint)
            self.warnings.append("\n".join(part or "" for part in parts))
        else:
            self.notices.append(notice.message_primary or "")


def _adapt(param: object) -> object:
    if isinstance(param, PurePath):
        return str(param)
    if isinstance(param, dict | list):
        return Jsonb(param)
    return param
