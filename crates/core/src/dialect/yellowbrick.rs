//! Pages are under https://docs.yellowbrick.com/. BYTEA and JSONB are not used, since releases before 7.1 lack them.

use super::*;

// https://www.yellowbrick.com/docs/3.0/ybd_sqlref/sql_identifiers.html: longer names are cut without a word.
const NAME: NameRules = NameRules::up_to(128, Unit::Bytes);

pub const DIALECT: Dialect = Dialect {
    name: "yellowbrick",
    aliases: &[],
    verified: Verified::Documented,
    names: Names {
        quote: Quote::Doubling('"', '"'),
        fold: Some(Case::Lower),
        ignores_case: false,
        // PostgreSQL's system columns and its own. The list is unconfirmed, so it errs on the long side.
        column: NameRules {
            reserved: &["oid", "tableoid", "xmin", "xmax", "cmin", "cmax", "ctid", "rowid", "rowunique"],
            ..NAME
        },
        table: NAME,
        table_parts: 3,
    },
    // Its front end is PostgreSQL's, where a setting decides what a bare backslash means.
    literal: Literal::EscapeStrings,
    // 6.9.0/ybd_sqlref/cast.html
    types: Types {
        boolean: "BOOLEAN",
        signed: ["SMALLINT", "SMALLINT", "INTEGER", "BIGINT"],
        unsigned: None,
        float: "REAL",
        double: "DOUBLE PRECISION",
        decimal: &[Decimal::up_to("DECIMAL({p},{s})", 38, 38)],
        // 5.2/administration/database_limits.html
        text: Sized {
            bounded: Some(("VARCHAR({n})", 64_000)),
            unit: Unit::Bytes,
            widest: "VARCHAR(64000)",
            capacity: 64_000,
        },
        binary: None,
        fixed: None,
        date: Clock::new("DATE", 0),
        time: &[Clock::new("TIME", 6)],
        zoned_time: &[],
        timestamp: &[Clock::new("TIMESTAMP", 6)],
        zoned_timestamp: &[Clock::new("TIMESTAMPTZ", 6)],
        int96_is_zoned: false,
        has_infinity: false,
        intervals: None,
        uuid: Some("UUID"),
        document: None,
        nested: None,
    },
    // 7.1.2/ybd_sqlref/dist_and_sort_keys.html: by default it hashes the first column, however skewed.
    create: Create {
        table: "CREATE TABLE {if_not_exists}{table} {columns} DISTRIBUTE RANDOM",
        temporary: Some("CREATE TEMPORARY TABLE {if_not_exists}{table} {columns} DISTRIBUTE RANDOM"),
        // 5.2/administration/database_limits.html: the size is checked only when a row is written.
        max_columns: Some(2000),
        row_limits: &[RowLimit { of: "a row", bytes: 64_231, overhead: 0, size }],
        ..Create::STANDARD
    },
    // Other changes depend on the release, and are unconfirmed, so the table is rebuilt.
    alter: Alter {
        conversions: conversions::servers::YELLOWBRICK,
        add_if_missing: None,
        drop: None,
        drop_not_null: None,
        ..Alter::STANDARD
    },
    // 7.1.2/bulk_loading/loading_tables_parquet.html
    load: Load::Unsupported("Load the files with the ybload program, which matches columns by name."),
    // Bytes are kept as hexadecimal text.
    measure: Measure {
        binary_bytes: "CAST(OCTET_LENGTH({value}) / 2 AS BIGINT)",
        text: "CAST({value} AS VARCHAR(64000))",
        ..Measure::STANDARD
    },
};

// The sizes of the other types are unconfirmed, and rounded up.
fn size(name: &str, n: u64) -> u64 {
    match name {
        "VARCHAR" | "CHAR" => n + 2,
        "DECIMAL" | "NUMERIC" | "UUID" => 16,
        _ => 8,
    }
}
