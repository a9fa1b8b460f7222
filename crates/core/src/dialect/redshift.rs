//! Pages are under https://docs.aws.amazon.com/redshift/latest/dg/.

use super::Retype::*;
use super::*;
use crate::model::LogicalType;

// r_names.html: longer names are cut without a word, and only printable characters are allowed.
const NAME: NameRules = NameRules { allows: |c| !c.is_control(), ..NameRules::up_to(127, Unit::Bytes) };

// https://github.com/apache/arrow/issues/38000
const fn timestamp(name: &'static str) -> Clock {
    Clock {
        digits_note: ", and COPY loads Parquet's nanoseconds as wrong years without an error",
        ..Clock::new(name, 6).years(-4712, 294_276)
    }
}

pub const DIALECT: Dialect = Dialect {
    name: "redshift",
    aliases: &[],
    verified: Verified::Parsed,
    names: Names {
        quote: Quote::Doubling('"', '"'),
        fold: Some(Case::Lower),
        ignores_case: true,
        // r_names.html bars PostgreSQL's system columns; the last two are Redshift's own.
        column: NameRules {
            reserved: &["oid", "tableoid", "xmin", "xmax", "cmin", "cmax", "ctid", "insertxid", "deletexid"],
            ..NAME
        },
        // r_CREATE_TABLE_NEW.html: a name that starts with # makes a temporary table.
        table: NameRules { reserved_prefixes: &["#"], ..NAME },
        table_parts: 3,
    },
    // r_QUOTE_LITERAL.html
    literal: Literal::Doubled,
    types: Types {
        boolean: "BOOLEAN",
        signed: ["SMALLINT", "SMALLINT", "INTEGER", "BIGINT"],
        unsigned: None,
        float: "REAL",
        double: "DOUBLE PRECISION",
        // r_Numeric_types201.html: precision 19 is stored in 64 bits, which do not hold all 19-digit numbers.
        decimal: &[
            Decimal::up_to("DECIMAL({p},{s})", 18, 18),
            Decimal::up_to("DECIMAL(20,{s})", 19, 19),
            Decimal::up_to("DECIMAL({p},{s})", 38, 37),
        ],
        // r_Character_types.html
        text: Sized {
            bounded: Some(("VARCHAR({n})", 65_535)),
            unit: Unit::Bytes,
            widest: "VARCHAR(65535)",
            capacity: 65_535,
        },
        // r_VARBYTE_type.html
        binary: Some(Sized {
            bounded: Some(("VARBYTE({n})", 16_777_216)),
            unit: Unit::Bytes,
            widest: "VARBYTE(16777216)",
            capacity: 16_777_216,
        }),
        fixed: None,
        // r_Datetime_types.html
        date: Clock::new("DATE", 0).years(-4712, 294_276),
        time: &[Clock::new("TIME", 6)],
        zoned_time: &[Clock::new("TIMETZ", 6)],
        timestamp: &[timestamp("TIMESTAMP")],
        zoned_timestamp: &[timestamp("TIMESTAMPTZ")],
        int96_is_zoned: false,
        has_infinity: false,
        intervals: Some(Intervals {
            seconds: "INTERVAL DAY TO SECOND",
            months: "INTERVAL YEAR TO MONTH",
            from_micros: "{micros} * INTERVAL '0.000001' SECOND",
            from_months: "{value} * INTERVAL '1' MONTH",
            thousandth: "{value} / 1000",
        }),
        uuid: None,
        // limitations-super.html
        document: Some(Document { name: "SUPER", capacity: 16 << 20 }),
        nested: None,
    },
    // r_CREATE_TABLE_NEW.html
    create: Create { max_columns: Some(1600), ..Create::STANDARD },
    // r_ALTER_TABLE.html: only a VARCHAR grows in place, and nothing drops NOT NULL.
    alter: Alter {
        conversions: conversions::warehouses::REDSHIFT,

        transactional: true,
        add_if_missing: None,
        drop_not_null: None,
        retype: &[(
            &[TextLength, TextToWidest],
            Action {
                needs_autocommit: true,
                note: "Run it outside a transaction. It fails on a key, a column with a default, and BYTEDICT, RUNLENGTH or TEXT encodings.",
                ..Action::metadata(&["ALTER TABLE {table} ALTER COLUMN {column} TYPE {type}"])
            },
        )],
        ..Alter::STANDARD
    },
    // copy-usage_notes-copy-from-columnar.html
    load: Load::Parquet(Loader {
        by_position: true,
        cautions: Cautions {
            // r_enable_large_strings_opt_in.html
            longest_value: Some(ValueLimit {
                applies: |logical| {
                    *logical == LogicalType::Variant
                        || (logical.is_nested() && logical.any(&|inner| inner.is_text() || inner.is_binary()))
                },
                bytes: 65_535,
                reason: "a string inside SUPER ends at 65535 unless enable_large_strings_opt_in is set",
                hint: "Set enable_large_strings_opt_in before the load.",
            }),
            // r_COPY.html. limitations-super.html allows longer values, and which holds for Parquet is unconfirmed.
            longest_row: Some(4 << 20),
            ..Cautions::NONE
        },
        forms: &[Form {
            prefixes: &["s3://"],
            copy: &["COPY {table} FROM {path} {credential} FORMAT AS PARQUET{extras}"],
            select: &[],
        }],
        // copy-parameters-data-source-s3.html. COPY reads Parquet through Spectrum, which skips names that start with
        // _ or a dot (r_CREATE_EXTERNAL_TABLE.html).
        wildcards: Wildcards::NONE,
        // copy-parameters-authorization.html
        credential: Some(Credential { option: "iam_role", given: "IAM_ROLE {text}", absent: Some("IAM_ROLE default") }),
        // ingest-super.html
        extras: &[(|logical| logical.is_nested() || *logical == LogicalType::Variant, " SERIALIZETOJSON")],
        unreadable,
        ..Loader::STANDARD
    }),
    measure: Measure {
        text: "CAST({value} AS VARCHAR(65535))",
        // r_json_size.html: JSON_SERIALIZE fails past 65,535 bytes.
        json_bytes: Some("JSON_SIZE({value})"),
        long: "CAST({value} AS VARCHAR(65535))",
        ..Measure::STANDARD
    },
};

fn unreadable(logical: &LogicalType) -> Option<&'static str> {
    match logical {
        // https://github.com/apache/arrow/issues/38000
        LogicalType::Timestamp { digits: 9, .. } => Some("COPY turns nanoseconds into wrong years, without an error"),
        // As users of dlt report it: https://github.com/dlt-hub/dlt
        LogicalType::Time { .. }
        | LogicalType::Fixed(_)
        | LogicalType::Uuid
        | LogicalType::Float16
        | LogicalType::Interval => Some("COPY has no column type that takes it"),
        LogicalType::Int { bits: 64, signed: false } | LogicalType::Decimal { precision: 39.., .. } => {
            Some("COPY has no number that matches it")
        }
        _ => None,
    }
}
