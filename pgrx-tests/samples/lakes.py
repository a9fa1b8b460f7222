"""Lake tables of three rows that were overwritten once, so that their files hold six."""

from collections.abc import Callable
from pathlib import Path

import pyarrow as pa
from deltalake import write_deltalake
from pyiceberg.catalog.sql import SqlCatalog
from pyiceberg.table import Table

from samples.small import write

ROWS = pa.table({"id": [1, 2, 3], "k": ["a", "a", "a"]})


def delta(root: Path) -> None:
    for _ in range(2):
        write_deltalake(root, ROWS, mode="overwrite", partition_by=["k"])


def iceberg_table(root: Path, schema: pa.Schema, **properties: str) -> Table:
    """An empty table, in a catalog of its own."""
    catalog = SqlCatalog("tests", uri="sqlite:///:memory:", warehouse=root.parent.as_uri())
    catalog.create_namespace("tests")
    return catalog.create_table("tests.t", schema, location=root.as_uri(), properties=properties)


def iceberg(root: Path) -> None:
    table = iceberg_table(root, ROWS.schema)
    table.append(ROWS)
    table.overwrite(ROWS)


def _laid_out(data: str, *markers: str) -> Callable[[Path], None]:
    """Only the layout, for formats whose writers need a cluster."""

    def lay_out(root: Path) -> None:
        for number in range(2):
            write(root, f"{data}/{number}.parquet", id=[1, 2, 3])
        for marker in markers:
            (root / marker).parent.mkdir(exist_ok=True)
            (root / marker).write_text("{}")

    return lay_out


WRITERS: dict[str, Callable[[Path], None]] = {
    "Delta Lake": delta,
    "Iceberg": iceberg,
    "Hudi": _laid_out("k=a", ".hoodie/hoodie.properties"),
    "Paimon": _laid_out("bucket-0", "snapshot/snapshot-1", "schema/schema-0", "manifest/manifest-list-0"),
    "Hive ACID": _laid_out("delta_0000001_0000001_0000", "delta_0000001_0000001_0000/_orc_acid_version"),
}
