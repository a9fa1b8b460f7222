//! Iceberg tables. DDL is spelled as in Hive, and queries as in Trino.
//! Pages are under https://docs.aws.amazon.com/athena/latest/ug/.

use super::Retype::{FloatToDouble, Integer, Precision};
use super::*;

// tables-databases-columns-names.html
const NAME: NameRules =
    NameRules { allows: |c| c.is_ascii_alphanumeric() || c == '_', ..NameRules::up_to(255, Unit::Bytes) };

// reserved-words.html
const NAMES: Names = Names {
    quote: Quote::Doubling('`', '`'),
    fold: Some(Case::Lower),
    ignores_case: true,
    column: NAME,
    table: NAME,
    table_parts: 2,
};

// querying-iceberg-supported-data-types.html. DDL has one timestamp, of which Athena keeps milliseconds.
const TIMESTAMP: &[Clock] = &[Clock::new("TIMESTAMP", 3)];

const TYPES: Types = Types {
    signed: ["INT", "INT", "INT", "BIGINT"],
    float: "FLOAT",
    text: Sized::unbounded("STRING"),
    binary: Some(Sized::unbounded("BINARY")),
    time: &[],
    timestamp: TIMESTAMP,
    zoned_timestamp: TIMESTAMP,
    uuid: None,
    nested: Some(Nested {
        list: "ARRAY<{element}>",
        map: "MAP<{key}, {value}>",
        structure: "STRUCT<{fields}>",
        field: "{name}: {type}",
        groups_dotted_lists: false,
    }),
    ..trino::DIALECT.types
};

// data-types.html
const QUERIES: Dialect = Dialect {
    name: "athena",
    verified: Verified::Parsed,
    names: Names { quote: Quote::Doubling('"', '"'), ..NAMES },
    types: Types {
        time: &[],
        timestamp: &[Clock::new("TIMESTAMP(6)", 3)],
        zoned_timestamp: &[Clock::new("TIMESTAMP(6)", 3)],
        uuid: None,
        ..trino::DIALECT.types
    },
    create: Create { field_names: None, ..trino::DIALECT.create },
    ..trino::DIALECT
};

pub const DIALECT: Dialect = Dialect {
    name: "athena",
    aliases: &[],
    verified: Verified::Parsed,
    names: NAMES,
    literal: Literal::Backslash,
    types: TYPES,
    // querying-iceberg-creating-tables.html
    create: Create {
        table: "CREATE TABLE {if_not_exists}{table} {columns}{location} TBLPROPERTIES ('table_type' = 'ICEBERG')",
        temporary: None,
        nulls: Nulls::Always,
        comments: Comments::INLINE,
        // https://docs.aws.amazon.com/glue/latest/webapi/API_Column.html
        longest_comment: Some((255, Unit::Chars)),
        queries: Some(&QUERIES),
        ..Create::STANDARD
    },
    // querying-iceberg-evolving-table-schema.html
    alter: Alter {
        conversions: conversions::engines::ATHENA,

        add: Action::metadata(&["ALTER TABLE {table} ADD COLUMNS ({definition})"]),
        add_if_missing: None,
        rename: Some(Action::metadata(&["ALTER TABLE {table} CHANGE COLUMN {old_column} {definition}"])),
        drop_not_null: Some(Action::NOTHING),
        retype: &[(
            &[Integer, FloatToDouble, Precision],
            Action::metadata(&["ALTER TABLE {table} CHANGE COLUMN {column} {definition}"]),
        )],
        ..trino::DIALECT.alter
    },
    load: Load::Unsupported(
        "Render a table over the files with option \"external\" of render_ddl, and insert from it.",
    ),
    measure: trino::DIALECT.measure,
};
