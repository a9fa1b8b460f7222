"""Which parser has a grammar for which dialect."""

import sqlglot

SQLGLOT_NAMES = {"postgresql": "postgres", "sqlserver": "tsql"}
# Only the dialects that no test runs.
SQLFLUFF = {
    "redshift": "redshift",
    "snowflake": "snowflake",
    "databricks": "databricks",
    "bigquery": "bigquery",
    "sqlserver": "tsql",
    "synapse": "tsql",
    "oracle": "oracle",
    "db2": "db2",
    "greenplum": "greenplum",
    "exasol": "exasol",
    "athena": "athena",
}
ZETASQL = {"bigquery"}


def grammar(dialect: str) -> str | None:
    """sqlglot's name for it."""
    name = SQLGLOT_NAMES.get(dialect, dialect)
    return name if name in {known.value for known in sqlglot.Dialects} else None
