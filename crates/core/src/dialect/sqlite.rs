//! Pages are under https://www.sqlite.org/.

use super::*;

const NAME: NameRules = NameRules::up_to(1000, Unit::Chars);

/// lang_datefunc.html: dates and times are ISO 8601 text, which keeps every digit.
const CLOCK: &[Clock] = &[Clock::new("TEXT", 9).years(0, 9999)];

pub const DIALECT: Dialect = Dialect {
    name: "sqlite",
    aliases: &["sqlite3"],
    verified: Verified::Run,
    names: Names {
        // quirks.html#dblquote: in double quotes, the name of a missing column would be taken for text.
        quote: Quote::Doubling('`', '`'),
        fold: None,
        ignores_case: true,
        column: NAME,
        table: NameRules { reserved_prefixes: &["sqlite_"], ..NAME },
        table_parts: 2,
    },
    literal: Literal::Standard,
    // datatype3.html#type_affinity: a column declared DECIMAL, DATE, JSON or UUID turns whatever looks like a number
    // into an integer or a double. So only the names of the storage classes are used.
    types: Types {
        boolean: "INTEGER",
        signed: ["INTEGER"; 4],
        unsigned: None,
        float: "REAL",
        double: "REAL",
        decimal: &[],
        // limits.html#max_length
        text: Sized { capacity: 1_000_000_000, ..Sized::unbounded("TEXT") },
        binary: Some(Sized { capacity: 1_000_000_000, ..Sized::unbounded("BLOB") }),
        fixed: None,
        date: Clock::new("TEXT", 0).years(0, 9999),
        time: CLOCK,
        zoned_time: CLOCK,
        timestamp: CLOCK,
        zoned_timestamp: CLOCK,
        int96_is_zoned: false,
        has_infinity: false,
        intervals: None,
        uuid: Some("TEXT"),
        document: None,
        nested: None,
    },
    create: Create {
        table: "CREATE TABLE {if_not_exists}{table} {columns}{extras}",
        temporary: Some("CREATE TEMPORARY TABLE {if_not_exists}{table} {columns}{extras}"),
        // stricttables.html: such a table refuses what it cannot convert without loss. It knows only these types.
        extras: |columns| {
            let is_known = |sql_type: &str| {
                ["INT", "INTEGER", "REAL", "TEXT", "BLOB", "ANY"].iter().any(|it| it.eq_ignore_ascii_case(sql_type))
            };
            if columns.iter().all(|(_, sql_type)| is_known(sql_type)) { " STRICT" } else { "" }
        },
        comments: Comments::Unsupported,
        max_columns: Some(2000),
        ..Create::STANDARD
    },
    // lang_altertable.html
    alter: Alter {
        conversions: conversions::servers::SQLITE,
        // lang_corefunc.html#abs: the least integer has no absolute value.
        proof: "SELECT abs(-9223372036854775807 - ({differs}))\nFROM {counts}",
        transactional: true,
        add_if_missing: None,
        drop: Some(Action::rewrite(&["ALTER TABLE {table} DROP COLUMN {column}"])),
        drop_not_null: None,
        ..Alter::STANDARD
    },
    load: Load::Unsupported("Insert the rows from a program, with decimals, dates and times as text."),
    measure: Measure {
        bytes: "length(CAST({value} AS BLOB))",
        chars: "length({value})",
        binary_bytes: "length({value})",
        text: "CAST({value} AS TEXT)",
        digits: "CAST({value} AS TEXT)",
        ..Measure::STANDARD
    },
};
