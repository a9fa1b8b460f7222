//! Pages are under https://docs.snowflake.com/en/sql-reference/.

use super::Retype::*;
use super::*;
use crate::model::LogicalType;

// identifiers-syntax
const NAME: NameRules = NameRules::up_to(255, Unit::Chars);

// sql/copy-into-table: by default logical types arrive as integers, bytes as text, and the text \N as NULL.
// The pattern is matched with the whole path, the location included.
macro_rules! parquet {
    () => {
        "\nPATTERN = {pattern}\nFILE_FORMAT = (TYPE = PARQUET USE_VECTORIZED_SCANNER = TRUE USE_LOGICAL_TYPE = TRUE BINARY_AS_TEXT = FALSE NULL_IF = ())"
    };
}

macro_rules! by_name {
    () => {
        concat!(parquet!(), "\nMATCH_BY_COLUMN_NAME = CASE_INSENSITIVE")
    };
}

pub const DIALECT: Dialect = Dialect {
    name: "snowflake",
    aliases: &[],
    verified: Verified::Parsed,
    names: Names {
        quote: Quote::Doubling('"', '"'),
        fold: Some(Case::Upper),
        ignores_case: false,
        // reserved-keywords
        column: NameRules {
            reserved: &[
                "current_date",
                "current_role",
                "current_time",
                "current_timestamp",
                "current_user",
                "localtime",
                "localtimestamp",
                "constraint",
            ],
            ..NAME
        },
        table: NAME,
        table_parts: 3,
    },
    // data-types-text
    literal: Literal::Doubled,
    types: Types {
        boolean: "BOOLEAN",
        // data-types-numeric: the integer types are all NUMBER(38,0), and the floats all 64 bits.
        signed: ["SMALLINT", "SMALLINT", "INTEGER", "BIGINT"],
        unsigned: None,
        float: "FLOAT",
        double: "DOUBLE",
        decimal: &[Decimal::up_to("NUMBER({p},{s})", 38, 37)],
        // data-types-text: a bare VARCHAR is not the widest, and a BINARY can never be widened.
        text: Sized {
            bounded: Some(("VARCHAR({n})", 134_217_728)),
            unit: Unit::Chars,
            widest: "VARCHAR(134217728)",
            capacity: 134_217_728,
        },
        binary: Some(Sized { capacity: 67_108_864, ..Sized::unbounded("BINARY(67108864)") }),
        fixed: None,
        // data-types-datetime
        date: Clock::new("DATE", 0),
        time: &[Clock::new("TIME({digits})", 9)],
        zoned_time: &[],
        timestamp: &[Clock::new("TIMESTAMP_NTZ({digits})", 9)],
        zoned_timestamp: &[Clock::new("TIMESTAMP_TZ({digits})", 9)],
        // sql/copy-into-table: so the vectorized scanner reads it.
        int96_is_zoned: true,
        has_infinity: false,
        intervals: None,
        uuid: None,
        // data-types-semistructured
        document: Some(Document { name: "VARIANT", capacity: 134_217_728 }),
        nested: None,
    },
    // sql/create-table
    create: Create { comments: Comments::INLINE, ..Create::STANDARD },
    // sql/alter-table-column: text and precision may grow, and nothing else may change.
    alter: Alter {
        conversions: conversions::warehouses::SNOWFLAKE,
        // https://docs.snowflake.com/en/user-guide/data-load-considerations-load
        remembers_files: true,
        replaces_columns: true,
        retype: &[
            (
                &[TextLength, TextToWidest, Precision],
                Action::metadata(&["ALTER TABLE {table} ALTER COLUMN {column} SET DATA TYPE {type}"]),
            ),
            (&[Integer, IntegerToDecimal, FloatToDouble], Action::NOTHING),
        ],
        // sql/alter-table: an unqualified new name would move the table to the current schema.
        rename_table: "ALTER TABLE {table} RENAME TO {new_table}",
        ..Alter::STANDARD
    },
    // sql/copy-into-table
    load: Load::Parquet(Loader {
        copies_mixed_files: true,
        // functions/to_timestamp: INT96 is read as TIMESTAMP_LTZ, whose conversions follow this parameter.
        prelude: &["ALTER SESSION SET TIMEZONE = 'UTC'"],
        locators: &[("pattern", pattern::visible_files)],
        cautions: Cautions {
            // data-types-uuid
            unproven_type: |logical| (*logical == LogicalType::Uuid).then_some("UUID"),
            ..Cautions::NONE
        },
        forms: &[
            Form {
                prefixes: &["@"],
                copy: &[concat!("COPY INTO {table} FROM {path}", by_name!())],
                select: &[concat!("COPY INTO {table} ({targets})\nFROM (SELECT {values} FROM {path})", parquet!())],
            },
            Form {
                prefixes: &["s3://", "s3gov://", "s3china://", "gcs://", "azure://"],
                copy: &[concat!("COPY INTO {table} FROM {path}{credential}", by_name!())],
                // A COPY that selects can only read from a stage.
                select: &[
                    "CREATE OR REPLACE TEMPORARY STAGE {stage} URL = {path}{credential}",
                    concat!("COPY INTO {table} ({targets})\nFROM (SELECT {values} FROM @{stage})", parquet!()),
                ],
            },
        ],
        wildcards: Wildcards::NONE,
        // https://docs.snowflake.com/en/user-guide/data-load-transform allows only some functions here, and neither
        // CONTAINS nor STRIP_NULL_VALUE.
        value: "GET($1, {column_text})",
        folder_value: Some(
            "IFF(ARRAY_SIZE(SPLIT('/' || METADATA$FILENAME, {marker})) > 1, SPLIT_PART(SPLIT_PART('/' || METADATA$FILENAME, {marker}, -1), '/', 1), NULL)",
        ),
        credential: Some(Credential {
            option: "storage_integration",
            given: " STORAGE_INTEGRATION = {name}",
            absent: Some(""),
        }),
        unreadable: |logical| match logical {
            LogicalType::Int { bits: 64, signed: false } => Some("values from 2^63 on are rejected"),
            LogicalType::Decimal { precision: 39.., .. } => Some("it has no number that wide"),
            _ => None,
        },
        ..Loader::STANDARD
    }),
    measure: Measure { chars: "LENGTH({value})", json: Some("TO_JSON({value})"), ..Measure::STANDARD },
};
