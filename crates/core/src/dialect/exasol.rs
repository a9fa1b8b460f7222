//! Version 8 and later. Pages are under https://docs.exasol.com/db/latest/.

use super::Retype::*;
use super::*;
use crate::model::LogicalType;

// sql_references/basiclanguageelements.htm. Older releases refuse a dot even in quotes.
const NAME: NameRules = NameRules { allows: |c| c != '.', ..NameRules::up_to(128, Unit::Chars) };

const MODIFY: &str = "ALTER TABLE {table} MODIFY COLUMN {column} {type}";
// Values without a zone are taken to be in the session's.
const IN_UTC: &str = "ALTER SESSION SET TIME_ZONE = 'UTC'";

pub const DIALECT: Dialect = Dialect {
    name: "exasol",
    aliases: &[],
    verified: Verified::Parsed,
    names: Names {
        quote: Quote::Doubling('"', '"'),
        fold: Some(Case::Upper),
        ignores_case: false,
        column: NameRules { reserved: &["rowid"], ..NAME },
        table: NAME,
        table_parts: 2,
    },
    literal: Literal::Standard,
    // sql_references/data_types/datatypedetails.htm
    types: Types {
        boolean: "BOOLEAN",
        // sql_references/data_types/datatypealiases.htm: the integer types are only names for decimals.
        signed: ["DECIMAL(3,0)", "DECIMAL(5,0)", "DECIMAL(10,0)", "DECIMAL(19,0)"],
        unsigned: None,
        float: "DOUBLE PRECISION",
        double: "DOUBLE PRECISION",
        decimal: &[Decimal::up_to("DECIMAL({p},{s})", 36, 36)],
        text: Sized {
            bounded: Some(("VARCHAR({n})", 2_000_000)),
            unit: Unit::Chars,
            widest: "VARCHAR(2000000)",
            capacity: 2_000_000,
        },
        binary: None,
        fixed: None,
        date: Clock::new("DATE", 0),
        time: &[],
        zoned_time: &[],
        timestamp: &[Clock::new("TIMESTAMP({digits})", 9)],
        zoned_timestamp: &[Clock::new("TIMESTAMP({digits}) WITH LOCAL TIME ZONE", 9)],
        int96_is_zoned: false,
        has_infinity: false,
        intervals: None,
        uuid: Some("HASHTYPE(16 BYTE)"),
        document: None,
        nested: None,
    },
    // sql/create_table.htm
    create: Create { temporary: None, max_columns: Some(10_000), ..Create::STANDARD },
    // sql/alter_table(column).htm. Which changes spare the rows is not documented, so each counts as a rewrite.
    alter: Alter {
        conversions: conversions::warehouses::EXASOL,

        transactional: true,
        drop_not_null: Some(Action::metadata(&["ALTER TABLE {table} MODIFY COLUMN {column} NULL"])),
        drop_not_null_repeats: false,
        retype: &[
            (&[Zone, DateToTimestamp], Action::rewrite(&[MODIFY])),
            (
                &[TextLength, TextToWidest, Integer, IntegerToDecimal, Precision, Scale, IntegerToDouble, Digits],
                Action::rewrite(&[MODIFY]),
            ),
        ],
        // sql/rename.htm
        rename_table: "RENAME TABLE {table} TO {new_name}",
        ..Alter::STANDARD
    },
    // loading_data/load_data_parquet.htm: wildcards need 2026.1. The location is a path below the connection's address.
    load: Load::Parquet(Loader {
        // Not confirmed, but a table that mirrors the files is right by name too.
        by_position: true,
        prelude: &[IN_UTC],
        forms: &[Form {
            prefixes: &[""],
            copy: &["IMPORT INTO {table} FROM PARQUET AT {credential} FILE {path}"],
            select: &[],
        }],
        paths: Paths::Glob("*"),
        credential: Some(Credential { option: "connection", given: "{name}", absent: None }),
        unreadable: |logical| {
            use LogicalType::*;
            let is_listed = matches!(
                logical,
                Null | Boolean
                    | Int { .. }
                    | Float
                    | Double
                    | Decimal { precision: ..=36, .. }
                    | Date
                    | Timestamp { .. }
                    | Int96
            );
            (!is_listed && !logical.is_text()).then_some("IMPORT does not support it")
        },
        ..Loader::STANDARD
    }),
    // Bytes are kept as hexadecimal text.
    measure: Measure {
        chars: "LENGTH({value})",
        binary_bytes: "CAST(OCTET_LENGTH({value}) / 2 AS BIGINT)",
        text: "CAST({value} AS VARCHAR(2000000))",
        ..Measure::STANDARD
    },
};
