//! Pages are under https://duckdb.org/docs/stable/sql/.

use super::*;
use crate::model::LogicalType;

const NAME: NameRules = NameRules::up_to(1000, Unit::Chars);

pub const DIALECT: Dialect = Dialect {
    name: "duckdb",
    aliases: &[],
    verified: Verified::Run,
    // dialect/keywords_and_identifiers
    names: Names {
        quote: Quote::Doubling('"', '"'),
        fold: None,
        ignores_case: true,
        column: NAME,
        table: NAME,
        table_parts: 3,
    },
    literal: Literal::Standard,
    // data_types/overview
    types: Types {
        boolean: "BOOLEAN",
        signed: ["TINYINT", "SMALLINT", "INTEGER", "BIGINT"],
        unsigned: Some(["UTINYINT", "USMALLINT", "UINTEGER", "UBIGINT"]),
        float: "REAL",
        double: "DOUBLE",
        decimal: &[Decimal::up_to("DECIMAL({p},{s})", 38, 38)],
        // A length would be ignored.
        text: Sized::unbounded("VARCHAR"),
        binary: Some(Sized::unbounded("BLOB")),
        fixed: None,
        date: Clock::new("DATE", 0).years(-5_877_640, 5_881_579),
        time: &[Clock::new("TIME", 6), Clock::new("TIME_NS", 9)],
        zoned_time: &[Clock::new("TIMETZ", 6)],
        timestamp: &[
            Clock::new("TIMESTAMP", 6).years(-290_307, 294_246),
            Clock::new("TIMESTAMP_NS", 9).nanosecond_range(),
        ],
        zoned_timestamp: &[
            Clock::new("TIMESTAMPTZ", 6).years(-290_307, 294_246),
            Clock::new("TIMESTAMPTZ_NS", 9).nanosecond_range(),
        ],
        int96_is_zoned: false,
        has_infinity: true,
        intervals: Some(Intervals {
            seconds: "INTERVAL",
            months: "INTERVAL",
            from_micros: "to_microseconds({micros})",
            from_months: "to_months({value})",
            thousandth: "{value} // 1000",
        }),
        uuid: Some("UUID"),
        document: Some(Document { name: "JSON", capacity: u64::MAX }),
        nested: Some(Nested {
            list: "{element}[]",
            map: "MAP({key}, {value})",
            structure: "STRUCT({fields})",
            field: "{name} {type}",
            groups_dotted_lists: false,
        }),
    },
    create: Create::STANDARD,
    // statements/alter_table
    alter: Alter {
        conversions: conversions::engines::DUCKDB,
        convert: Some(Action::rewrite(&["ALTER TABLE {table} ALTER COLUMN {column} TYPE {type} USING {value}"])),
        transactional: true,
        retype: &[(Retype::ALL, Action::rewrite(&["ALTER TABLE {table} ALTER COLUMN {column} TYPE {type}"]))],
        ..Alter::STANDARD
    },
    // https://duckdb.org/docs/stable/data/parquet/overview
    load: Load::Parquet(Loader {
        forms: &[Form {
            prefixes: &[""],
            copy: &[],
            // Without union_by_name all files are rounded to the types of the first; with it a missing column is NULL.
            select: &[concat!(
                "INSERT INTO {table} ({targets})\nSELECT {values}",
                "\nFROM read_parquet({path}, hive_partitioning = false, union_by_name = true, filename = '_schema_profile_path')",
                "\nWHERE (SELECT count(error(file_name || ' lacks a column')) FROM (SELECT file_name FROM parquet_schema({path}) GROUP BY file_name",
                "\n       HAVING NOT list_has_all(list(lower(name)), [lower(wanted) FOR wanted IN [{names_text}]]))) = 0"
            )],
        }],
        paths: Paths::Glob("[!_.]*"),
        // https://duckdb.org/docs/stable/data/multiple_files/overview
        wildcards: Wildcards { characters: &['*', '?', '['], escape: Some("[{character}]") },
        value_at: Some("#{position}"),
        folder_value: Some("url_decode(split_part(split_part('/' || _schema_profile_path, {marker}, -1), '/', 1))"),
        decodes_folders: true,
        unreadable: |logical| {
            matches!(logical, LogicalType::Decimal { precision: 39.., .. })
                .then_some("it reads one as a double, and loses digits")
        },
        ..Loader::STANDARD
    }),
    measure: Measure {
        bytes: "strlen({value})",
        chars: "length({value})",
        json: Some("CAST(to_json({value}) AS VARCHAR)"),
        ..Measure::CONCAT
    },
};
