//! Pages are under https://docs.firebolt.io/reference-sql/.

use super::*;
use crate::model::LogicalType;

// lexical-structure/object-identifiers
const NAME: NameRules = NameRules::up_to(255, Unit::Chars);

pub const DIALECT: Dialect = Dialect {
    name: "firebolt",
    aliases: &[],
    verified: Verified::Documented,
    names: Names {
        quote: Quote::Doubling('"', '"'),
        fold: Some(Case::Lower),
        ignores_case: false,
        // Its own columns, such as $source_file_name, start so.
        column: NameRules { reserved_prefixes: &["$"], ..NAME },
        table: NAME,
        table_parts: 3,
    },
    // system-settings: standard_conforming_strings can be switched off.
    literal: Literal::EscapeStrings,
    // data-types
    types: Types {
        boolean: "BOOLEAN",
        signed: ["INTEGER", "INTEGER", "INTEGER", "BIGINT"],
        unsigned: None,
        float: "REAL",
        double: "DOUBLE PRECISION",
        decimal: &[Decimal::up_to("NUMERIC({p},{s})", 38, 38)],
        text: Sized::unbounded("TEXT"),
        binary: Some(Sized::unbounded("BYTEA")),
        fixed: None,
        date: Clock::new("DATE", 0),
        time: &[],
        zoned_time: &[],
        timestamp: &[Clock::new("TIMESTAMP", 6)],
        zoned_timestamp: &[Clock::new("TIMESTAMPTZ", 6)],
        int96_is_zoned: false,
        has_infinity: false,
        intervals: None,
        uuid: None,
        // JSON is not confirmed for every release.
        document: None,
        // It has no maps, so one is a list of its entries, as in Parquet.
        nested: Some(Nested {
            list: "ARRAY({element})",
            map: "ARRAY(STRUCT(\"key\" {key}, \"value\" {value}))",
            structure: "STRUCT({fields})",
            field: "{name} {type}",
            groups_dotted_lists: false,
        }),
    },
    // commands/data-definition/create-fact-dimension-table: some releases default to NOT NULL.
    create: Create { temporary: None, nulls: Nulls::Explicit, comments: Comments::Unsupported, ..Create::STANDARD },
    // commands/data-definition/alter-table: only adding a column is confirmed for every release since 4.10.
    alter: Alter {
        conversions: conversions::warehouses::FIREBOLT,

        drop: None,
        rename: None,
        drop_not_null: None,
        ..Alter::STANDARD
    },
    // functions-reference/table-valued/read_parquet. Unlike COPY, it fails on a column that the files lack.
    load: Load::Parquet(Loader {
        forms: &[Form {
            prefixes: &["s3://"],
            copy: &[],
            select: &["INSERT INTO {table} ({targets})\nSELECT {values}\nFROM READ_PARQUET(URL => {path}{credential})"],
        }],
        paths: Paths::Star,
        credential: Some(Credential { option: "iam_role", given: ", AWS_ROLE_ARN => {text}", absent: Some("") }),
        unreadable: |logical| {
            use LogicalType::*;
            matches!(
                logical,
                Time { .. } | Uuid | Float16 | Interval | Variant | Map(..) | Decimal { precision: 39.., .. }
            )
            .then_some("it has no such type, and does not document how it reads one")
        },
        ..Loader::STANDARD
    }),
    measure: Measure {
        chars: "LENGTH({value})",
        text: "CAST({value} AS TEXT)",
        digits: "CAST({value} AS TEXT)",
        ..Measure::STANDARD
    },
};
