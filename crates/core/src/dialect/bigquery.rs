//! Pages are under https://docs.cloud.google.com/bigquery/docs/, and `sql/` stands for `reference/standard-sql/`.

use super::Retype::{IntegerToDecimal, IntegerToDouble, Precision, Scale};
use super::*;
use crate::model::LogicalType;

// sql/load-statements. The files' own types go to a table of their own first, since no Parquet type loads as DATETIME.
// Creating it fails if the name is taken, where OVERWRITE alone would destroy that table.
const LOAD: &[&str] = &[
    "CREATE TABLE {stage} (placeholder BOOL)",
    "LOAD DATA OVERWRITE {stage}\nFROM FILES (format = 'PARQUET', uris = [{path}], enable_list_inference = TRUE, enum_as_string = TRUE, decimal_target_types = ['NUMERIC', 'BIGNUMERIC', 'STRING']{extras}){credential}",
    "INSERT INTO {table} ({targets})\nSELECT {values}\nFROM {stage}",
    "DROP TABLE {stage}",
];

pub const DIALECT: Dialect = Dialect {
    name: "bigquery",
    aliases: &[],
    verified: Verified::Parsed,
    names: Names {
        // sql/lexical
        quote: Quote::Escaping('`'),
        fold: None,
        ignores_case: true,
        // loading-data-cloud-storage-parquet
        column: NameRules {
            allows: |c| c.is_alphanumeric() || "_- &%=+:'<>#|".contains(c),
            reserved_prefixes: &[
                "_TABLE_",
                "_FILE_",
                "_PARTITION",
                "_ROW_TIMESTAMP",
                "__ROOT__",
                "_COLIDENTIFIER",
                "_CHANGE_SEQUENCE_NUMBER",
                "_CHANGE_TYPE",
                "_CHANGE_TIMESTAMP",
            ],
            ..NameRules::up_to(300, Unit::Chars)
        },
        // tables
        table: NameRules {
            allows: |c| c.is_alphanumeric() || "_- ".contains(c),
            ..NameRules::up_to(1024, Unit::Bytes)
        },
        table_parts: 3,
    },
    // sql/lexical
    literal: Literal::Backslash,
    // sql/data-types. Sizes are left out: they save nothing, and CAST refuses them.
    types: Types {
        boolean: "BOOL",
        signed: ["INT64"; 4],
        unsigned: None,
        float: "FLOAT64",
        double: "FLOAT64",
        decimal: &[
            Decimal { template: "NUMERIC", precision: 38, scale: 9, whole: 29 },
            Decimal { template: "BIGNUMERIC", precision: 76, scale: 38, whole: 38 },
        ],
        // ../quotas: a row holds about 100 MB.
        text: Sized { capacity: 100_000_000, ..Sized::unbounded("STRING") },
        binary: Some(Sized { capacity: 100_000_000, ..Sized::unbounded("BYTES") }),
        fixed: None,
        date: Clock::new("DATE", 0),
        time: &[Clock::new("TIME", 6)],
        zoned_time: &[],
        timestamp: &[Clock::new("DATETIME", 6)],
        zoned_timestamp: &[Clock::new("TIMESTAMP", 6)],
        int96_is_zoned: true,
        has_infinity: false,
        intervals: Some(Intervals {
            seconds: "INTERVAL",
            months: "INTERVAL",
            from_micros: "INTERVAL ({micros}) MICROSECOND",
            from_months: "INTERVAL {value} MONTH",
            thousandth: "DIV({value}, 1000)",
        }),
        uuid: None,
        document: Some(Document { name: "JSON", capacity: 100_000_000 }),
        // It has no maps. This is the shape in which one is expected to arrive from Parquet, which is unconfirmed.
        nested: Some(Nested {
            list: "ARRAY<{element}>",
            map: "STRUCT<`key_value` ARRAY<STRUCT<`key` {key}, `value` {value}>>>",
            structure: "STRUCT<{fields}>",
            field: "{name} {type}",
            groups_dotted_lists: false,
        }),
    },
    // sql/data-definition-language, ../quotas
    create: Create {
        temporary: Some("CREATE TEMP TABLE {if_not_exists}{table} {columns}"),
        comments: Comments::Inline("OPTIONS (description = {text})"),
        longest_comment: Some((1024, Unit::Chars)),
        max_columns: Some(10_000),
        lists_hold_nulls: false,
        can_nest: |logical| !holds_list(logical) && depth(logical) <= 15,
        ..Create::STANDARD
    },
    // sql/data-definition-language
    alter: Alter {
        conversions: conversions::warehouses::BIGQUERY,
        // quotas: a table takes five changes in ten seconds.
        joins_adds: true,
        proof: "SELECT IF({differs}, ERROR('the copy is incomplete'), 1)\nFROM {counts}",
        drop_not_null_repeats: false,
        retype: &[(
            &[IntegerToDecimal, Precision, Scale, IntegerToDouble],
            Action::metadata(&["ALTER TABLE {table} ALTER COLUMN {column} SET DATA TYPE {type}"]),
        )],
        ..Alter::STANDARD
    },
    load: Load::Parquet(Loader {
        forms: &[Form { prefixes: &["gs://", "s3://", "azure://"], copy: &[], select: LOAD }],
        paths: Paths::Star,
        // sql/load-statements
        name_map: Some(", column_name_character_map = 'V2'"),
        credential: Some(Credential { option: "connection", given: "\nWITH CONNECTION {name}", absent: Some("") }),
        // loading-data-cloud-storage-parquet
        unreadable: |logical| match logical {
            LogicalType::Timestamp { digits: 9, .. } | LogicalType::Time { digits: 9, .. } => {
                Some("nanoseconds arrive as integers")
            }
            LogicalType::Int { bits: 64, signed: false } => Some("values from 2^63 on are rejected"),
            LogicalType::Float16 | LogicalType::Interval | LogicalType::Variant => {
                Some("its conversions do not list that type")
            }
            _ => holds_list(logical).then_some("an array cannot hold an array"),
        },
        ..Loader::STANDARD
    }),
    measure: Measure {
        // sql/query-syntax#range_variables
        alias: Some("source"),
        bytes: "BYTE_LENGTH({value})",
        binary_bytes: "BYTE_LENGTH({value})",
        text: "CAST({value} AS STRING)",
        json: Some("TO_JSON_STRING({value})"),
        digits: "CAST({value} AS STRING)",
        ..Measure::CONCAT
    },
};

fn holds_list(logical: &LogicalType) -> bool {
    matches!(logical, LogicalType::List(element) if matches!(**element, LogicalType::List(_)))
}

/// In levels of STRUCT.
fn depth(logical: &LogicalType) -> usize {
    match logical {
        LogicalType::List(element) => depth(element),
        LogicalType::Map(key, value) => 2 + depth(key).max(depth(value)),
        LogicalType::Struct(fields) => 1 + fields.iter().map(|field| depth(&field.logical)).max().unwrap_or(0),
        _ => 0,
    }
}
