//! Tables `USING parquet`. Pages are under https://spark.apache.org/docs/latest/.

use super::*;
use crate::model::LogicalType;

// Variables are expanded before parsing, even inside quotes.
const NAME: NameRules = NameRules { forbidden_sequences: &["${"], ..NameRules::up_to(1000, Unit::Chars) };

macro_rules! file_path {
    () => {
        "url_decode(replace(input_file_name(), '+', '%2B'))"
    };
}

pub const DIALECT: Dialect = Dialect {
    name: "spark",
    aliases: &["sparksql"],
    verified: Verified::Run,
    // sql-ref-identifier.html
    names: Names {
        quote: Quote::Doubling('`', '`'),
        fold: None,
        ignores_case: true,
        column: NAME,
        table: NameRules { allows: |c| c.is_ascii_alphanumeric() || c == '_', ..NameRules::up_to(128, Unit::Chars) },
        table_parts: 3,
    },
    // sql-ref-literals.html
    literal: Literal::BackslashWithVariables,
    // sql-ref-datatypes.html
    types: Types {
        boolean: "BOOLEAN",
        signed: ["TINYINT", "SMALLINT", "INT", "BIGINT"],
        unsigned: None,
        float: "FLOAT",
        double: "DOUBLE",
        decimal: &[Decimal::up_to("DECIMAL({p},{s})", 38, 38)],
        // A VARCHAR could never be widened.
        text: Sized::unbounded("STRING"),
        binary: Some(Sized::unbounded("BINARY")),
        fixed: None,
        date: Clock::new("DATE", 0).years(-5_877_640, 5_881_579),
        // TIME is switched off by default.
        time: &[],
        zoned_time: &[],
        timestamp: &[Clock::new("TIMESTAMP_NTZ", 6).years(-290_307, 294_246)],
        zoned_timestamp: &[Clock::new("TIMESTAMP", 6).years(-290_307, 294_246)],
        int96_is_zoned: true,
        has_infinity: false,
        // Spark reads its own intervals as such, and those of other writers as counts.
        intervals: Some(Intervals {
            seconds: "INTERVAL DAY TO SECOND",
            months: "INTERVAL YEAR TO MONTH",
            from_micros: "IF(typeof({value}) = 'bigint', INTERVAL '0.000001' SECOND * CAST({micros} AS BIGINT), CAST({value} AS INTERVAL DAY TO SECOND))",
            from_months: "CAST({value} AS INTERVAL YEAR TO MONTH)",
            thousandth: "{value} DIV 1000",
        }),
        uuid: None,
        document: Some(Document { name: "VARIANT", capacity: 128 << 20 }),
        nested: Some(Nested {
            list: "ARRAY<{element}>",
            map: "MAP<{key}, {value}>",
            structure: "STRUCT<{fields}>",
            field: "{name}: {type}",
            groups_dotted_lists: false,
        }),
    },
    // sql-ref-syntax-ddl-create-table-datasource.html
    create: Create {
        table: "CREATE TABLE {if_not_exists}{table} {columns} USING parquet",
        temporary: None,
        comments: Comments::INLINE,
        ..Create::STANDARD
    },
    // sql-ref-syntax-ddl-alter-table.html: a Parquet table can only gain columns, and never enforces NOT NULL.
    alter: Alter {
        conversions: conversions::engines::SPARK,
        proof: "SELECT assert_true(NOT ({differs}), 'the copy is incomplete')\nFROM {counts}",
        add: Action::metadata(&["ALTER TABLE {table} ADD COLUMNS ({definition})"]),
        add_if_missing: None,
        drop: None,
        rename: None,
        drop_not_null: Some(Action::NOTHING),
        rename_table: "ALTER TABLE {table} RENAME TO {new_table}",
        ..Alter::STANDARD
    },
    // sql-data-sources-parquet.html
    load: Load::Parquet(Loader {
        forms: &[Form {
            prefixes: &[""],
            copy: &[],
            select: &[
                "CREATE OR REPLACE TEMPORARY VIEW {stage_name} USING parquet OPTIONS (path {path}, recursiveFileLookup 'true')",
                "INSERT INTO {table} ({targets})\nSELECT {values}\nFROM {stage_name}",
                "DROP VIEW {stage_name}",
            ],
        }],
        paths: Paths::Tree,
        // Hadoop's globs.
        wildcards: Wildcards { characters: &['*', '?', '[', ']', '{', '}', '\\'], escape: Some("\\{character}") },
        // The file's name is a URI, so it is escaped twice. url_decode takes + for a space.
        folder_value: Some(concat!(
            "IF(contains(",
            file_path!(),
            ", {marker}), ",
            "url_decode(replace(split_part(split_part(",
            file_path!(),
            ", {marker}, -1), '/', 1), '+', '%2B')), NULL)"
        )),
        decodes_folders: true,
        unreadable: |logical| {
            use LogicalType::*;
            matches!(
                logical,
                Timestamp { digits: 9, .. } | Time { .. } | Uuid | Float16 | Interval | Decimal { precision: 39.., .. }
            )
            .then_some("it cannot infer the schema of a file that has one")
        },
        ..Loader::STANDARD
    }),
    measure: Measure {
        text: "CAST({value} AS STRING)",
        json: Some("to_json({value})"),
        digits: "CAST({value} AS STRING)",
        ..Measure::CONCAT
    },
};
