"""One profile with two versions and two file layouts, and everything that is rendered from it."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from pathlib import Path

import psycopg
import pyarrow as pa

from calls import save, wording
from harness.database import Database
from samples.files import write

AZURE = "https://account.blob.core.windows.net/lake"
ROOTS = {"bigquery": "gs://lake", "synapse": AZURE.replace(".blob.", ".dfs."), "oracle": AZURE}
# The option that names a credential.
CREDENTIALS = {
    "redshift": "iam_role",
    "snowflake": "storage_integration",
    "databricks": "credential",
    "bigquery": "connection",
    "sqlserver": "data_source",
    "synapse": "identity",
    "oracle": "credential",
    "exasol": "connection",
    "firebolt": "iam_role",
    "trino": "hive_catalog",
    "databend": "connection",
}


@dataclass
class Rendered:
    statements: list[str]
    warnings: list[str]
    # Why the dialect has no such statements.
    refusal: str | None = None


def render(db: Database, call: str, *arguments: object) -> Rendered:
    """Calls `render_<call>`. Only "feature not supported" counts as an answer; other errors are raised."""
    sql = f"SELECT statement FROM render_{call}({', '.join(['%s'] * len(arguments))})"
    try:
        return Rendered(db.column(sql, *arguments), [warning.split("\n")[0] for warning in db.warnings])
    except psycopg.errors.FeatureNotSupported as error:
        return Rendered([], [], " ".join(wording(error.diag).split()))


def location(dialect: str, folder: str = "orders") -> str:
    return f"{ROOTS.get(dialect, 's3://lake')}/{folder}/"


def save_orders(db: Database, folder: Path) -> int:
    """In version 2, `quantity` and `total` widen, `Customer Name` grows, and `coupon` is new."""
    first = pa.table(
        {
            "id": [1],
            "Customer Name": ["Ann"],
            "quantity": pa.array([1], pa.int32()),
            "total": pa.array([Decimal("1.50")], pa.decimal128(10, 2)),
            "is_gift": [True],
            "due": [date(2024, 1, 9)],
            "placed_at": pa.array([0], pa.timestamp("us", "UTC")),
            "tags": [["new"]],
        }
    )
    required = first.schema.set(0, first.schema.field("id").with_nullable(False))
    write(folder / "day=2024-01-01" / "a.parquet", first.cast(required))
    save(db, folder, "orders")
    second = first.cast(required).set_column(1, "Customer Name", [["Ann" * 7]]).set_column(2, "quantity", [[2**40]])
    second = second.set_column(3, "total", first["total"].cast(pa.decimal128(14, 2))).append_column("coupon", [["x"]])
    write(folder / "day=2024-01-02" / "a.parquet", second)
    return save(db, folder, "orders")


def tell(db: Database, orders: int, dialect: str) -> dict[str, dict[str, Rendered]]:
    """By function, and then by case."""
    table = "raw.orders"
    dressed = {"version": 1, "not_null": True, "if_not_exists": True, "comments": {"id": "The shop's own"}}
    credential = {CREDENTIALS[dialect]: "loader"} if dialect in CREDENTIALS else {}
    return {
        "ddl": {
            "version 1, with options": render(db, "ddl", orders, dialect, table, dressed),
            "temporary": render(db, "ddl", orders, dialect, None, {"temporary": True, "if_not_exists": True}),
        },
        "alter": {"version 1 to 2": render(db, "alter", orders, dialect, 1, table, {"not_null": True})},
        "measure": {"the rendered table": render(db, "measure", orders, dialect, table)},
        "load": {
            "two layouts": render(
                db, "load", orders, dialect, location(dialect), table, {"partitions": True, **credential}
            )
        },
    }
