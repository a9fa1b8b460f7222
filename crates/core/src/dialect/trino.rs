//! Tables in an Iceberg catalog, loaded through a Hive one. Pages are under https://trino.io/docs/current/.

use super::Retype::*;
use super::*;
use crate::model::LogicalType;

const NAME: NameRules = NameRules::up_to(255, Unit::Chars);

// The Hive metastore keeps a row's type as text, without quotes.
const FIELD: NameRules =
    NameRules { allows: |c| (c.is_alphanumeric() && c.len_utf16() == 1) || "_. $".contains(c), ..NAME };

// language/reserved.html: case does not matter, even in quotes.
const NAMES: Names = Names {
    quote: Quote::Doubling('"', '"'),
    fold: Some(Case::Lower),
    ignores_case: true,
    // connector/iceberg.html#metadata-columns
    column: NameRules { reserved: &["$path", "$file_modified_time", "$partition", "$row_id"], ..NAME },
    // The Hive metastore's rule. A $ would name a metadata table.
    table: NameRules { allows: |c| c.is_ascii_alphanumeric() || c == '_', ..NameRules::up_to(128, Unit::Chars) },
    table_parts: 3,
};

// connector/iceberg.html#type-mapping: no small integers, lengths or JSON, and always six digits.
const TYPES: Types = Types {
    boolean: "BOOLEAN",
    signed: ["INTEGER", "INTEGER", "INTEGER", "BIGINT"],
    unsigned: None,
    float: "REAL",
    double: "DOUBLE",
    decimal: &[Decimal::up_to("DECIMAL({p},{s})", 38, 38)],
    text: Sized::unbounded("VARCHAR"),
    binary: Some(Sized::unbounded("VARBINARY")),
    fixed: None,
    date: Clock::new("DATE", 0),
    time: &[Clock::new("TIME(6)", 6)],
    zoned_time: &[],
    timestamp: &[Clock::new("TIMESTAMP(6)", 6)],
    zoned_timestamp: &[Clock::new("TIMESTAMP(6) WITH TIME ZONE", 6)],
    int96_is_zoned: false,
    has_infinity: false,
    intervals: None,
    uuid: Some("UUID"),
    document: None,
    nested: Some(types::Nested {
        list: "ARRAY({element})",
        map: "MAP({key}, {value})",
        structure: "ROW({fields})",
        field: "{name} {type}",
        groups_dotted_lists: false,
    }),
};

const ICEBERG: Dialect = Dialect {
    name: "trino",
    aliases: &[],
    verified: Verified::Run,
    names: NAMES,
    literal: Literal::Standard,
    types: TYPES,
    // sql/create-table.html
    create: Create { temporary: None, field_names: Some(FIELD), comments: Comments::INLINE, ..Create::STANDARD },
    // connector/iceberg.html#schema-evolution. Release 434 has no DROP NOT NULL.
    alter: Alter {
        conversions: conversions::engines::TRINO,

        drop_not_null: None,
        retype: &[(
            &[Integer, FloatToDouble, Precision],
            Action::metadata(&["ALTER TABLE {table} ALTER COLUMN {column} SET DATA TYPE {type}"]),
        )],
        rename_table: "ALTER TABLE {table} RENAME TO {new_table}",
        ..Alter::STANDARD
    },
    load: Load::Unsupported(""),
    measure: Measure {
        bytes: "length(to_utf8({value}))",
        chars: "length({value})",
        binary_bytes: "length({value})",
        json: Some("json_format(CAST({value} AS JSON))"),
        ..Measure::STANDARD
    },
};

// connector/hive.html: it has no zones or UUIDs.
pub const HIVE: Dialect = Dialect {
    names: Names {
        column: NameRules {
            allows: |c| c != ',',
            reserved_prefixes: &[" "],
            allows_trailing_space: false,
            ..NAMES.column
        },
        ..NAMES
    },
    types: Types { zoned_timestamp: TYPES.timestamp, uuid: Some("VARBINARY"), time: &[], ..TYPES },
    ..ICEBERG
};

pub const DIALECT: Dialect = Dialect {
    // connector/hive.html: by default it rounds to milliseconds, and skips subfolders without an error.
    load: Load::Parquet(Loader {
        forms: &[Form {
            prefixes: &[""],
            copy: &[],
            select: &[
                "SET SESSION {credential}.timestamp_precision = 'MICROSECONDS'",
                "CREATE TABLE {credential}.\"default\".{stage_name} ({file_columns})\nWITH (format = 'PARQUET', external_location = {folder})",
                "INSERT INTO {table} ({targets})\nSELECT {values}\nFROM {credential}.\"default\".{stage_name}\nWHERE \"$path\" LIKE {files} ESCAPE '!'",
                "DROP TABLE {credential}.\"default\".{stage_name}",
            ],
        }],
        paths: Paths::Folder,
        locators: &[("folder", |path, _| split(path).0.to_owned()), ("files", |path, _| like_pattern(split(path).1))],
        reader: Some(&HIVE),
        credential: Some(Credential { option: "hive_catalog", given: "{name}", absent: Some("\"hive\"") }),
        unreadable,
        ..Loader::STANDARD
    }),
    ..ICEBERG
};

/// An external table takes a whole folder, so single files are picked by a filter.
fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or((path, ""))
}

fn like_pattern(name: &str) -> String {
    if name.is_empty() {
        return "%".to_owned();
    }
    format!("%/{}", name.replace('!', "!!").replace('%', "!%").replace('_', "!_").replace('*', "%"))
}

fn unreadable(logical: &LogicalType) -> Option<&'static str> {
    use LogicalType::*;
    match logical {
        Time { .. } | Float16 | Interval | Variant | Decimal { precision: 39.., .. } => {
            Some("the Hive connector has no type that reads it")
        }
        Struct(fields) if fields.iter().any(|field| !field.name.chars().all(FIELD.allows)) => {
            Some("the Hive connector cannot name one of its fields, which would load as NULL")
        }
        Int { bits: 32.., signed: false } => Some("the Hive connector reads the upper half of its range as negative"),
        _ => (logical.is_nested() && logical.any(&|inner| matches!(inner, Timestamp { zoned: true, .. })))
            .then_some("its instants shift unless the session's time zone is UTC"),
    }
}
