//! For 12.2 and later, with the standard MAX_STRING_SIZE. Pages are under https://docs.oracle.com/en/database/oracle/oracle-database/23/.

use super::Retype::*;
use super::*;
use crate::model::LogicalType;

// sqlrf/Database-Object-Names-and-Qualifiers.html: no name can hold a double quote.
const NAME: NameRules = NameRules { allows: |c| c != '"', ..NameRules::up_to(128, Unit::Bytes) };

// With 8 kB blocks, a LOB holds more than this.
const LOB: u64 = 1 << 42;

pub const DIALECT: Dialect = Dialect {
    name: "oracle",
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
    // sqlrf/Data-Types.html, refrn/datatype-limits.html
    types: Types {
        // BOOLEAN and JSON came with 23ai and 21c.
        boolean: "NUMBER(1)",
        signed: ["NUMBER(3)", "NUMBER(5)", "NUMBER(10)", "NUMBER(19)"],
        unsigned: None,
        // FLOAT and DOUBLE PRECISION are decimal.
        float: "BINARY_FLOAT",
        double: "BINARY_DOUBLE",
        decimal: &[Decimal::up_to("NUMBER({p},{s})", 38, 38)],
        // Without BYTE, a setting decides what n counts.
        text: Sized { bounded: Some(("VARCHAR2({n} BYTE)", 4000)), unit: Unit::Bytes, widest: "CLOB", capacity: LOB },
        binary: Some(Sized { bounded: Some(("RAW({n})", 2000)), unit: Unit::Bytes, widest: "BLOB", capacity: LOB }),
        fixed: None,
        date: Clock::new("DATE", 0).years(-4711, 9999),
        time: &[],
        zoned_time: &[],
        timestamp: &[Clock::new("TIMESTAMP({digits})", 9).years(-4711, 9999)],
        zoned_timestamp: &[Clock::new("TIMESTAMP({digits}) WITH TIME ZONE", 9).years(-4711, 9999)],
        int96_is_zoned: false,
        has_infinity: false,
        intervals: Some(Intervals {
            seconds: "INTERVAL DAY(9) TO SECOND(6)",
            months: "INTERVAL YEAR(9) TO MONTH",
            from_micros: "NUMTODSINTERVAL({micros} / 1000000, 'SECOND')",
            from_months: "NUMTOYMINTERVAL({value}, 'MONTH')",
            thousandth: "TRUNC({value} / 1000)",
        }),
        uuid: None,
        document: None,
        nested: None,
    },
    // sqlrf/CREATE-TABLE.html: IF NOT EXISTS needs 23ai. Without the last clause, a commit empties a temporary table.
    create: Create {
        temporary: Some("CREATE GLOBAL TEMPORARY TABLE {if_not_exists}{table} {columns} ON COMMIT PRESERVE ROWS"),
        // Whether DBMS_CLOUD fills a temporary table is unconfirmed.
        loads_temporary: false,
        // sqlrf/COMMENT.html
        longest_comment: Some((4000, Unit::Bytes)),
        max_columns: Some(1000),
        ..Create::STANDARD
    },
    // sqlrf/ALTER-TABLE.html: nothing becomes a LOB in place (ORA-22858), and restating nullability fails (ORA-01451).
    alter: Alter {
        conversions: conversions::servers::ORACLE,

        add: Action::metadata(&["ALTER TABLE {table} ADD ({definition})"]),
        add_if_missing: None,
        drop: Some(Action::rewrite(&["ALTER TABLE {table} DROP COLUMN {column}"])),
        drop_not_null: Some(Action::metadata(&["ALTER TABLE {table} MODIFY ({column} NULL)"])),
        drop_not_null_repeats: false,
        retype: &[(
            &[TextLength, BinaryLength, Integer, IntegerToDecimal, Precision, Scale, Digits],
            Action::metadata(&["ALTER TABLE {table} MODIFY ({column} {type})"]),
        )],
        ..Alter::STANDARD
    },
    // https://docs.oracle.com/en/cloud/paas/autonomous-database/adbsa/format-options-parquet-avro.html
    load: Load::Parquet(Loader {
        // How it pairs columns is unconfirmed. A table that mirrors the files is right either way.
        by_position: true,
        // https://docs.oracle.com/en/cloud/paas/autonomous-database/serverless/adbsb/data-type-mapping-parquet.html
        instant: Some("FROM_TZ({value}, 'UTC')"),
        cautions: Cautions {
            // The same page. Whether a longer string is cut or refused is unconfirmed.
            longest_value: Some(ValueLimit {
                applies: |logical| logical.is_text() || logical.is_nested(),
                bytes: 4000,
                reason: "DBMS_CLOUD reads text as VARCHAR2(4000), so it may cut them",
                hint: "With MAX_STRING_SIZE = EXTENDED it reads 32767 bytes. Compare the lengths after the load.",
            }),
            ..Cautions::NONE
        },
        forms: &[Form {
            prefixes: &["https://"],
            copy: &[
                "CALL DBMS_CLOUD.COPY_DATA(table_name => {name_text}, schema_name => {schema_text}, credential_name => {credential},\nfile_uri_list => {path}, format => '{\"type\": \"parquet\", \"schema\": \"first\"}')",
            ],
            select: &[],
        }],
        paths: Paths::Star,
        credential: Some(Credential { option: "credential", given: "{text}", absent: Some("NULL") }),
        // No mapping for these could be confirmed.
        unreadable: |logical| {
            use LogicalType::*;
            matches!(
                logical,
                Time { digits: 9, .. } | Uuid | Variant | Float16 | Interval | Decimal { precision: 39.., .. }
            )
            .then_some("DBMS_CLOUD is not known to read it")
        },
        ..Loader::STANDARD
    }),
    // LENGTHB refuses a CLOB, which gets the most that its characters can take.
    measure: Measure {
        bytes: "LENGTHB({value})",
        chars: "LENGTH({value})",
        widest_bytes: Some("4 * LENGTH({value})"),
        binary_bytes: "LENGTHB({value})",
        text: "({value} || '')",
        digits: "TO_CHAR({value})",
        long: "TO_CLOB({value})",
        ..Measure::STANDARD
    },
};
