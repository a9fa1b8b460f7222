use super::Retype::*;
use super::*;

// https://www.postgresql.org/docs/current/limits.html
const NAME: NameRules = NameRules::up_to(63, Unit::Bytes);

const RETYPE: &[&str] = &["ALTER TABLE {table} ALTER COLUMN {column} TYPE {type}"];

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
        text: Sized { bounded: Some(("VARCHAR({n})", 10_485_760)), unit: Unit::Chars, widest: "TEXT", capacity: (1 << 30) - 5 },
        binary: Some(Sized { capacity: (1 << 30) - 5, ..Sized::unbounded("BYTEA") }),
        fixed: None,
        date: Clock::new("DATE", 0).years(-4712, 5_874_897),
        time: &[Clock::new("TIME({digits})", 6)],
        zoned_time: &[Clock::new("TIMETZ({digits})", 6)],
        timestamp: &[Clock::new("TIMESTAMP({digits})", 6).years(-4712, 294_276)],
        zoned_timestamp: &[Clock::new("TIMESTAMPTZ({digits})", 6).years(-4712, 294_276)],
        int96_is_zoned: false,
        uuid: Some("UUID"),
        document: Some(Document { name: "JSONB", capacity: (1 << 28) - 1 }),
        nested: None,
    },
    create: Create { max_columns: Some(1600), ..Create::STANDARD },
    // https://www.postgresql.org/docs/current/sql-altertable.html
    alter: Alter {
        transactional: true,
        retype: &[
            (&[TextLength, TextToWidest, Precision, Digits], Action::metadata(RETYPE)),
            (&[Zone], Action::rewrite(&["ALTER TABLE {table} ALTER COLUMN {column} TYPE {type} USING {column} AT TIME ZONE 'UTC'"])),
            // By way of text, so that a value that does not convert is an error and is never rounded.
            (&[Convert], Action::rewrite(&["ALTER TABLE {table} ALTER COLUMN {column} TYPE {type} USING CAST(CAST({column} AS TEXT) AS {type})"])),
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
