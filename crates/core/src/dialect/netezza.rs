//! Topics are at https://www.ibm.com/docs/en/netezza?topic=.

use super::*;

// md-handle-sql-identifiers
const NAME: NameRules = NameRules::up_to(128, Unit::Bytes);

// There is no zoned one, so instants are kept in UTC.
const TIMESTAMP: &[Clock] = &[Clock::new("TIMESTAMP", 6)];

const GROOM: &str = "Afterwards, run GROOM TABLE with VERSIONS.";

pub const DIALECT: Dialect = Dialect {
    name: "netezza",
    aliases: &[],
    verified: Verified::Documented,
    names: Names {
        quote: Quote::Doubling('"', '"'),
        fold: Some(Case::Upper),
        ignores_case: false,
        // reference-create-table
        column: NameRules {
            reserved: &[
                "cmax",
                "cmin",
                "createxid",
                "ctid",
                "datasliceid",
                "deletexid",
                "oid",
                "rowid",
                "tableoid",
                "xmax",
                "xmin",
            ],
            ..NAME
        },
        table: NAME,
        table_parts: 3,
    },
    literal: Literal::Standard,
    // tables-disk-space-usage-in
    types: Types {
        boolean: "BOOLEAN",
        signed: ["BYTEINT", "SMALLINT", "INTEGER", "BIGINT"],
        unsigned: None,
        float: "REAL",
        double: "DOUBLE PRECISION",
        decimal: &[Decimal::up_to("NUMERIC({p},{s})", 38, 38)],
        // sets-netezza-performance-server-extensions: VARCHAR holds only Latin-9.
        text: Sized {
            bounded: Some(("NVARCHAR({n})", 16_000)),
            unit: Unit::Chars,
            widest: "NVARCHAR(16000)",
            capacity: 16_000,
        },
        binary: Some(Sized {
            bounded: Some(("VARBINARY({n})", 64_000)),
            unit: Unit::Bytes,
            widest: "VARBINARY(64000)",
            capacity: 64_000,
        }),
        fixed: None,
        date: Clock::new("DATE", 0),
        time: &[Clock::new("TIME", 6)],
        zoned_time: &[Clock::new("TIME WITH TIME ZONE", 6)],
        timestamp: TIMESTAMP,
        zoned_timestamp: TIMESTAMP,
        int96_is_zoned: false,
        has_infinity: false,
        intervals: None,
        uuid: Some("CHAR(36)"),
        // Older releases have no JSON.
        document: None,
        nested: None,
    },
    // mud-distribution-keys: a key that the system picks may be skewed, and cannot be dropped.
    create: Create {
        table: "CREATE TABLE {if_not_exists}{table} {columns} DISTRIBUTE ON RANDOM",
        temporary: Some("CREATE TEMPORARY TABLE {if_not_exists}{table} {columns} DISTRIBUTE ON RANDOM"),
        // https://www.ibm.com/docs/en/SSTNZ3/nps-cpds-10X/dbuser/c_dbuser_database_maximums.html
        max_columns: Some(1600),
        row_limits: &[RowLimit { of: "a row", bytes: 65_535, overhead: 36, size }],
        ..Create::STANDARD
    },
    // reference-alter-table: only a VARCHAR is said to grow in place, so an NVARCHAR is rebuilt. Whether these run
    // in a transaction is unconfirmed, so it is not promised.
    alter: Alter {
        conversions: conversions::servers::NETEZZA,

        add: Action { note: GROOM, ..Alter::STANDARD.add },
        add_if_missing: None,
        drop: Some(Action { note: GROOM, ..Action::metadata(&["ALTER TABLE {table} DROP COLUMN {column} RESTRICT"]) }),
        drop_not_null: None,
        ..Alter::STANDARD
    },
    load: Load::Unsupported(
        "Convert the files to CSV for nzload. The cloud service can also select from an external table with FORMAT 'PARQUET'.",
    ),
    measure: Measure { text: "CAST({value} AS NVARCHAR(16000))", ..Measure::STANDARD },
};

// tables-disk-space-usage-in, with room for padding.
fn size(name: &str, n: u64) -> u64 {
    match name {
        "NVARCHAR" | "NCHAR" => 4 * n + 4,
        "VARCHAR" | "CHAR" | "VARBINARY" => n + 4,
        "NUMERIC" | "DECIMAL" if n > 18 => 16,
        "TIME" => 12,
        "BOOLEAN" | "BYTEINT" | "SMALLINT" | "INTEGER" | "REAL" | "DATE" => 4,
        _ => 8,
    }
}
