"""The vendors' limits, restated here so that they are not checked against themselves."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field


def in_bytes(name: str) -> int:
    return len(name.encode())


def in_utf16(name: str) -> int:
    return len(name.encode("utf-16-le")) // 2


@dataclass(frozen=True)
class Limits:
    # None where no limit is known.
    name: int | None
    columns: int | None
    precision: int
    scale: int
    digits: int
    # The largest n of each type that takes a length. No other may be given one.
    lengths: dict[str, int] = field(default_factory=dict)
    measure: Callable[[str], int] = len
    forbidden: str = ""

    def broken_by(self, sql_type: str) -> list[str]:
        """The parts of a type, at any depth, that are out of bounds."""
        parts = re.finditer(r"(\w+)\((\d+)(?:, ?(\d+))?", sql_type.upper())
        return [part[0] for part in parts if not self._allows(part[1], int(part[2]), int(part[3] or 0))]

    def _allows(self, kind: str, size: int, scale: int) -> bool:
        if kind in ("DECIMAL", "NUMERIC", "NUMBER"):
            return 1 <= size <= self.precision and scale <= min(size, self.scale)
        if "TIME" in kind:
            return size <= self.digits
        return 1 <= size <= self.lengths.get(kind, 0)


POSTGRESQL = Limits(63, 1600, 1000, 1000, 6, {"VARCHAR": 10_485_760}, in_bytes)
SQL_SERVER = Limits(128, 1024, 38, 38, 7, {"NVARCHAR": 4000, "VARBINARY": 8000, "FLOAT": 53}, in_utf16)
MYSQL_LENGTHS = {"VARCHAR": 16_383, "CHAR": 255, "VARBINARY": 65_532, "BINARY": 255}
DB2_LENGTHS = {
    "VARCHAR": 32_672,
    "VARBINARY": 32_672,
    "CHAR": 255,
    "CLOB": 2**31 - 1,
    "BLOB": 2**31 - 1,
    "DECFLOAT": 34,
}
NETEZZA_LENGTHS = {"NVARCHAR": 16_000, "VARCHAR": 64_000, "CHAR": 64_000, "VARBINARY": 64_000}

LIMITS = {
    "postgresql": POSTGRESQL,
    "redshift": Limits(127, 1600, 38, 37, 6, {"VARCHAR": 65_535, "VARBYTE": 16_777_216}, in_bytes),
    "snowflake": Limits(255, None, 38, 37, 9, {"VARCHAR": 134_217_728, "BINARY": 67_108_864}),
    "clickhouse": Limits(None, None, 76, 76, 9, {"FIXEDSTRING": 256}),
    "spark": Limits(None, None, 38, 38, 6),
    "databricks": Limits(255, 32_768, 38, 38, 6),
    "bigquery": Limits(300, 10_000, 76, 38, 6, forbidden='!"$()*,./;?@[\\]^{}~`'),
    "sqlserver": SQL_SERVER,
    "synapse": SQL_SERVER,
    "oracle": Limits(128, 1000, 38, 38, 9, {"VARCHAR2": 4000, "RAW": 2000}, in_bytes, '"'),
    "mysql": Limits(64, 1017, 65, 30, 6, MYSQL_LENGTHS, forbidden="😀"),
    "mariadb": Limits(64, 1017, 65, 38, 6, MYSQL_LENGTHS, forbidden="😀"),
    "db2": Limits(128, 1012, 31, 31, 12, DB2_LENGTHS, in_bytes),
    "netezza": Limits(128, 1600, 38, 38, 6, NETEZZA_LENGTHS, in_bytes),
    "yellowbrick": Limits(128, 2000, 38, 38, 6, {"VARCHAR": 64_000}, in_bytes),
    "greenplum": POSTGRESQL,
    "exasol": Limits(128, 10_000, 36, 36, 9, {"VARCHAR": 2_000_000, "HASHTYPE": 1024}, forbidden="."),
    "firebolt": Limits(255, None, 38, 38, 6),
    "trino": Limits(None, None, 38, 38, 12, {"VARCHAR": 2**31 - 2}),
    "databend": Limits(None, None, 76, 76, 6),
    "duckdb": Limits(None, None, 38, 38, 9),
    "athena": Limits(255, None, 38, 38, 3, measure=in_bytes, forbidden=" .,:`😀"),
    "sqlite": Limits(None, 2000, 0, 0, 9),
}
