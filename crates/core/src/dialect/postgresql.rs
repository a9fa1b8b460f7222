use super::Retype::*;
use super::*;

// https://www.postgresql.org/docs/current/limits.html
const NAME: NameRules = NameRules::up_to(63, Unit::Bytes);

const RETYPE: &[&str] = &["ALTER TABLE {table} ALTER COLUMN {column} TYPE {type}"];
const RESETS: &str = "This resets the column's storage and compression, and its collation unless the statement has COLLATE: add that if the column has its own.";

pub const DIALECT: Dialect = Dialect {
    name: "postgresql",
    aliases: &["postgres"],
    verified: Verified::Run,
    names: Names {
        quote: Quote::Doubling('"', '"'),
        fold: Some(Case::Lower),
        ignores_case: false,
        // https://www.postgresql.org/docs/current/ddl-system-columns.html
        column: NameRules { reserved: &["tableoid", "xmin", "xmax", "cmin", "cmax", "ctid"], ..NAME },
        table: NAME,
        table_parts: 3,
    },
    literal: Literal::EscapeStrings,
    // https://www.postgresql.org/docs/current/datatype.html
    types: Types {
        boolean: "BOOLEAN",
        signed: ["SMALLINT", "SMALLINT", "INTEGER", "BIGINT"],
        unsigned: None,
        float: "REAL",
        double: "DOUBLE PRECISION",
        decimal: &[Decimal::up_to("NUMERIC({p},{s})", 1000, 1000)],
        text: Sized {
            bounded: Some(("VARCHAR({n})", 10_485_760)),
            unit: Unit::Chars,
            widest: "TEXT",
            capacity: (1 << 30) - 5,
        },
        binary: Some(Sized { capacity: (1 << 30) - 5, ..Sized::unbounded("BYTEA") }),
        fixed: None,
        date: Clock::new("DATE", 0).years(-4712, 5_874_897),
        time: &[Clock::new("TIME({digits})", 6)],
        zoned_time: &[Clock::new("TIMETZ({digits})", 6)],
        timestamp: &[Clock::new("TIMESTAMP({digits})", 6).years(-4712, 294_276)],
        zoned_timestamp: &[Clock::new("TIMESTAMPTZ({digits})", 6).years(-4712, 294_276)],
        int96_is_zoned: false,
        has_infinity: true,
        intervals: Some(Intervals {
            seconds: "INTERVAL",
            months: "INTERVAL",
            from_micros: "CAST(CAST({micros} AS TEXT) || ' microseconds' AS INTERVAL)",
            from_months: "{value} * INTERVAL '1 month'",
            thousandth: "{value} / 1000",
        }),
        uuid: Some("UUID"),
        document: Some(Document { name: "JSONB", capacity: (1 << 28) - 1 }),
        nested: None,
    },
    create: Create {
        max_columns: Some(1600),
        tuple_limit: Some(TupleLimit { bytes: 8160, layout }),
        ..Create::STANDARD
    },
    // https://www.postgresql.org/docs/current/sql-altertable.html
    alter: Alter {
        conversions: conversions::servers::POSTGRESQL,
        convert: Some(Action::rewrite(&["ALTER TABLE {table} ALTER COLUMN {column} TYPE {type} USING {value}"])),
        transactional: true,
        retype: &[
            (&[TextLength, TextToWidest], Action { note: RESETS, ..Action::metadata(RETYPE) }),
            (&[Precision, Digits], Action::metadata(RETYPE)),
            (Retype::ALL, Action::rewrite(RETYPE)),
        ],
        ..Alter::STANDARD
    },
    load: Load::Call("SELECT load_profile({profile}, {table_text}, {path}, {options_text})"),
    measure: Measure {
        text: "CAST({value} AS TEXT)",
        json: Some("CAST(to_jsonb({value}) AS TEXT)"),
        ..Measure::STANDARD
    },
};

// https://www.postgresql.org/docs/current/storage-toast.html
fn layout(name: &str, argument: Option<u64>) -> (u64, u64) {
    /// A longer value is moved out of a row that is too long.
    const INLINE: u64 = 24;
    match (name, argument) {
        ("BOOLEAN" | "BOOL", _) => (1, 1),
        ("SMALLINT" | "INT2", _) => (2, 2),
        ("INTEGER" | "INT" | "INT4" | "REAL" | "FLOAT4" | "DATE", _) => (4, 4),
        ("BIGINT" | "INT8" | "DOUBLE" | "FLOAT8" | "TIME" | "TIMESTAMP" | "TIMESTAMPTZ", _) => (8, 8),
        ("TIMETZ", _) => (12, 8),
        ("INTERVAL", _) => (16, 8),
        ("UUID", _) => (16, 1),
        ("VARCHAR", Some(length)) => ((1 + length).min(INLINE), 1),
        // Digits go in groups of four, which begin at the point.
        ("NUMERIC" | "DECIMAL", Some(digits)) => ((3 + 2 * (digits + 3).div_ceil(4)).min(INLINE), 1),
        _ => (INLINE, 1),
    }
}
