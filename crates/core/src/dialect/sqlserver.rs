//! Pages are under https://learn.microsoft.com/sql/.

use super::Retype::*;
use super::*;
use crate::model::LogicalType;

// sql-server/maximum-capacity-specifications-for-sql-server. Comparisons ignore trailing spaces.
const NAME: NameRules = NameRules { allows_trailing_space: false, ..NameRules::up_to(128, Unit::Utf16) };

// t-sql/statements/alter-table-transact-sql: nullability is restated with the type.
pub(super) const ALTER_COLUMN: &[&str] = &["ALTER TABLE {table} ALTER COLUMN {definition}"];
const RESTATES: &str = "It resets the column's collation, and fails on a key and on most indexed columns.";

// relational-databases/system-stored-procedures/sp-addextendedproperty-transact-sql: it takes the parts of a name, and
// no expressions. It only reaches the current database.
const COMMENT: &str =
    "EXEC sp_executesql N'DECLARE @s sysname = OBJECT_SCHEMA_NAME(OBJECT_ID(@t)), @n sysname = PARSENAME(@t, 1);
IF NOT EXISTS (SELECT 1 FROM fn_listextendedproperty(''MS_Description'', ''SCHEMA'', @s, ''TABLE'', @n, ''COLUMN'', @c))
EXEC sp_addextendedproperty ''MS_Description'', @d, ''SCHEMA'', @s, ''TABLE'', @n, ''COLUMN'', @c',
N'@t nvarchar(800), @c sysname, @d nvarchar(4000)', {table_text}, {column_text}, {text}";

// https://learn.microsoft.com/azure/synapse-analytics/sql/develop-openrowset maps every timestamp to DATETIME2.
pub(super) const INSTANT: Option<&str> = Some("TODATETIMEOFFSET({value}, 0)");

pub const DIALECT: Dialect = Dialect {
    name: "sqlserver",
    aliases: &["mssql"],
    verified: Verified::Parsed,
    names: Names {
        quote: Quote::Doubling('[', ']'),
        fold: None,
        // So it is under the usual collations.
        ignores_case: true,
        column: NAME,
        // t-sql/statements/create-table-transact-sql: # makes a temporary table, whose name ends at 116 with it.
        table: NameRules { longest: (115, Unit::Utf16), reserved_prefixes: &["#"], ..NAME },
        table_parts: 3,
    },
    literal: Literal::National,
    // t-sql/data-types/data-types-transact-sql
    types: Types {
        boolean: "BIT",
        // TINYINT runs from 0 to 255.
        signed: ["SMALLINT", "SMALLINT", "INT", "BIGINT"],
        unsigned: None,
        float: "REAL",
        double: "FLOAT(53)",
        decimal: &[Decimal::up_to("DECIMAL({p},{s})", 38, 38)],
        // t-sql/data-types/nchar-and-nvarchar-transact-sql: VARCHAR loses what its code page lacks.
        text: Sized {
            bounded: Some(("NVARCHAR({n})", 4000)),
            unit: Unit::Utf16,
            widest: "NVARCHAR(MAX)",
            capacity: (1 << 30) - 1,
        },
        binary: Some(Sized {
            bounded: Some(("VARBINARY({n})", 8000)),
            unit: Unit::Bytes,
            widest: "VARBINARY(MAX)",
            capacity: (1 << 31) - 1,
        }),
        fixed: None,
        date: Clock::new("DATE", 0),
        time: &[Clock::new("TIME({digits})", 7)],
        zoned_time: &[],
        // TIMESTAMP is a row version.
        timestamp: &[Clock::new("DATETIME2({digits})", 7)],
        zoned_timestamp: &[Clock::new("DATETIMEOFFSET({digits})", 7)],
        int96_is_zoned: false,
        has_infinity: false,
        intervals: None,
        uuid: Some("UNIQUEIDENTIFIER"),
        // JSON is a type only from 2025 on.
        document: None,
        nested: None,
    },
    // t-sql/statements/create-table-transact-sql
    create: Create {
        table: "CREATE TABLE {table} {columns}",
        temporary: Some("CREATE TABLE {table} {columns}"),
        temporary_prefix: ("", "#"),
        if_not_exists: Guard::Wrapper("IF OBJECT_ID({table_text}) IS NULL\n{statement}"),
        temporary_guard: Some(Guard::Wrapper("IF OBJECT_ID('tempdb..' + {table_text}) IS NULL\n{statement}")),
        nulls: Nulls::Explicit,
        comments: Comments::Statement(COMMENT),
        // An extended property holds 7,500 bytes.
        longest_comment: Some((3750, Unit::Utf16)),
        // sql-server/maximum-capacity-specifications-for-sql-server
        max_columns: Some(1024),
        row_limits: &[RowLimit { of: "a row", bytes: 8060, overhead: 8, size }],
        ..Create::STANDARD
    },
    // t-sql/statements/alter-table-transact-sql
    alter: Alter {
        conversions: conversions::servers::SQLSERVER,

        transactional: true,
        add: Action::metadata(&["ALTER TABLE {table} ADD {definition}"]),
        add_if_missing: None,
        // relational-databases/system-stored-procedures/sp-rename-transact-sql: the new name is taken as it is.
        rename: Some(Action::metadata(&["EXEC sp_rename {old_column_text}, {column_text}, 'COLUMN'"])),
        drop_not_null: Some(Action { note: RESTATES, ..Action::metadata(ALTER_COLUMN) }),
        drop_not_null_repeats: false,
        retype: &[
            (&[TextLength, BinaryLength], Action { note: RESTATES, ..Action::metadata(ALTER_COLUMN) }),
            (
                &[
                    TextToWidest,
                    BinaryToWidest,
                    Integer,
                    IntegerToDecimal,
                    Precision,
                    Scale,
                    FloatToDouble,
                    IntegerToDouble,
                    Digits,
                    DateToTimestamp,
                    Zone,
                ],
                Action { note: RESTATES, ..Action::rewrite(ALTER_COLUMN) },
            ),
        ],
        rename_table: "EXEC sp_rename {table_text}, {new_name_text}",
        ..Alter::STANDARD
    },
    // relational-databases/polybase/polybase-virtualize-parquet-file, from 2022 on. WITH keeps it from guessing widths.
    // t-sql/functions/openrowset-bulk-transact-sql: by default, ten rows that do not convert are left out.
    load: Load::Parquet(Loader {
        forms: &[Form {
            prefixes: &[""],
            copy: &[],
            select: &[
                "INSERT INTO {table} ({targets})\nSELECT {values}\nFROM OPENROWSET(BULK {path}, FORMAT = 'PARQUET'{credential}, MAXERRORS = 0)\nWITH ({file_fields}) AS [files]",
            ],
        }],
        paths: Paths::Glob("*"),
        instant: INSTANT,
        credential: Some(Credential { option: "data_source", given: ", DATA_SOURCE = {text}", absent: Some("") }),
        unreadable,
        ..Loader::STANDARD
    }),
    // Only a UTF-8 collation, from release 2019, gives the bytes. LEN ignores trailing spaces.
    measure: Measure {
        bytes: "DATALENGTH(CAST({value} COLLATE Latin1_General_100_CI_AS_SC_UTF8 AS VARCHAR(MAX)))",
        chars: "LEN(CONCAT({value}, 'x') COLLATE Latin1_General_100_CI_AS_SC) - 1",
        binary_bytes: "DATALENGTH({value})",
        text: "CAST({value} AS NVARCHAR(MAX))",
        count: "COUNT_BIG({value})",
        long: "CAST({value} AS VARCHAR(MAX))",
        ..Measure::CONCAT
    },
};

/// A long value moves off the page, and leaves 24 bytes behind. Each also has an offset of two. MAX comes as 1.
fn size(kind: &str, n: u64) -> u64 {
    match (kind, n) {
        ("NVARCHAR", 2..=12) => 2 * n + 2,
        ("VARBINARY", 2..=24) => n + 2,
        ("BIT", _) => 1,
        ("SMALLINT", _) => 2,
        ("DATE", _) => 3,
        ("INT" | "REAL", _) => 4,
        ("TIME", _) | ("DECIMAL", ..=9) => 5,
        ("BIGINT" | "FLOAT" | "DATETIME2", _) => 8,
        ("DECIMAL", ..=19) => 9,
        ("DATETIMEOFFSET", _) => 10,
        ("DECIMAL", ..=28) => 13,
        ("UNIQUEIDENTIFIER", _) => 16,
        ("DECIMAL", _) => 17,
        _ => 26,
    }
}

/// No mapping for these could be confirmed.
pub(super) fn unreadable(logical: &LogicalType) -> Option<&'static str> {
    use LogicalType::*;
    if matches!(logical, Timestamp { digits: 9, .. } | Time { digits: 9, .. }) {
        return Some("it is not known to read nanoseconds, and keeps seven digits at most");
    }
    (logical.is_nested() || matches!(logical, Variant | Float16 | Interval | Decimal { precision: 39.., .. }))
        .then_some("no column type is known to take it")
}
