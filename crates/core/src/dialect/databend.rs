//! Pages are under https://docs.databend.com/sql/.

use super::Retype::*;
use super::*;
use crate::model::calendar::day_number;
use crate::model::{DayRange, LogicalType};

// sql-reference/sql-identifiers. A backslash hides the quote after it, and yet stays in the name.
const NAME: NameRules = NameRules { forbidden_sequences: &["\\"], ..NameRules::up_to(255, Unit::Chars) };

// The engine's own columns, which CREATE TABLE refuses.
const INTERNAL: &[&str] = &[
    "_row_id",
    "_snapshot_name",
    "_segment_name",
    "_block_name",
    "_base_row_id",
    "_base_block_ids",
    "_search_matched",
    "_search_score",
    "_vector_score",
    "_predicate",
    "_row_version",
    "_origin_version",
    "_origin_block_id",
    "_origin_block_row_num",
];

// sql-reference/data-types/datetime: always an instant, and release 1.2.895 stops short of the last day of 9999.
const TIMESTAMP: &[Clock] =
    &[Clock { days: DayRange(day_number(1, 1, 1), day_number(9999, 12, 29)), ..Clock::new("TIMESTAMP", 6) }];

pub const DIALECT: Dialect = Dialect {
    name: "databend",
    aliases: &[],
    verified: Verified::Run,
    names: Names {
        quote: Quote::Doubling('"', '"'),
        fold: Some(Case::Lower),
        ignores_case: false,
        column: NameRules { reserved: INTERNAL, reserved_prefixes: &["change$", "metadata$"], ..NAME },
        table: NAME,
        table_parts: 3,
    },
    literal: Literal::Doubled,
    // sql-reference/data-types
    types: Types {
        boolean: "BOOLEAN",
        signed: ["TINYINT", "SMALLINT", "INT", "BIGINT"],
        unsigned: Some(["UINT8", "UINT16", "UINT32", "UINT64"]),
        float: "FLOAT",
        double: "DOUBLE",
        decimal: &[Decimal::up_to("DECIMAL({p},{s})", 76, 76)],
        // A length would be ignored.
        text: Sized::unbounded("VARCHAR"),
        binary: Some(Sized::unbounded("BINARY")),
        fixed: None,
        date: Clock::new("DATE", 0),
        time: &[],
        zoned_time: &[],
        timestamp: TIMESTAMP,
        zoned_timestamp: TIMESTAMP,
        int96_is_zoned: true,
        has_infinity: false,
        intervals: None,
        // COPY reads a UUID as its 16 bytes.
        uuid: Some("BINARY"),
        document: Some(Document { name: "VARIANT", capacity: u64::MAX }),
        // In a cast, the parts are not nullable by default.
        nested: Some(types::Nested {
            list: "ARRAY({element} NULL)",
            map: "MAP({key}, {value} NULL)",
            structure: "TUPLE({fields})",
            field: "{name} {type} NULL",
            groups_dotted_lists: false,
        }),
    },
    // sql-commands/ddl/table/ddl-create-table
    create: Create { comments: Comments::INLINE, ..Create::STANDARD },
    // sql-commands/ddl/table/alter-table: MODIFY drops whatever the definition does not restate.
    alter: Alter {
        conversions: conversions::engines::DATABEND,
        remembers_files: true,
        drop_not_null: Some(Action::rewrite(MODIFY)),
        drop_not_null_repeats: false,
        retype: &[(
            &[
                Integer,
                IntegerToDecimal,
                Precision,
                Scale,
                FloatToDouble,
                IntegerToDouble,
                DateToTimestamp,
                Retype::Nested,
                ToText,
            ],
            Action {
                note: "Restate the column's default, if it has one. It fails on new fields in a list of tuples.",
                ..Action::rewrite(MODIFY)
            },
        )],
        ..Alter::STANDARD
    },
    // sql-commands/dml/dml-copy-into-table: COPY skips files that it has loaded before. The pattern leaves out names that
    // start with _ or a dot. COPY pairs the fields of tuples by position, so it only gets files that match the table.
    load: Load::Parquet(Loader {
        forms: &[Form {
            prefixes: &["@", "s3://", "gcs://", "azblob://", "oss://", "cos://", "fs://"],
            // The table may keep a column that the files have lost.
            // https://docs.databend.com/sql/sql-reference/file-format-options
            copy: &[
                "COPY INTO {table} FROM {path} CONNECTION = ({credential})\nPATTERN = {pattern}\nFILE_FORMAT = (TYPE = PARQUET MISSING_FIELD_AS = FIELD_DEFAULT)",
            ],
            select: &[
                "INSERT INTO {table} ({targets})\nSELECT {values}\nFROM {path} (CONNECTION => ({credential}), FILE_FORMAT => 'PARQUET', PATTERN => {pattern}, CASE_SENSITIVE => TRUE)",
            ],
        }],
        locators: &[("pattern", pattern::visible_files)],
        credential: Some(Credential { option: "connection", given: "CONNECTION_NAME = {text}", absent: Some("") }),
        unreadable: |logical| {
            matches!(logical, LogicalType::Time { .. } | LogicalType::Float16 | LogicalType::Interval)
                .then_some("it cannot open a file that has one")
        },
        ..Loader::STANDARD
    }),
    measure: Measure {
        binary_bytes: "LENGTH({value})",
        json: Some("CAST(CAST({value} AS VARIANT) AS VARCHAR)"),
        digits: "CAST({value} AS VARCHAR)",
        ..Measure::CONCAT
    },
};

const MODIFY: &[&str] = &["ALTER TABLE {table} MODIFY COLUMN {definition}"];
