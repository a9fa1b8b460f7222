//! Pages are under https://clickhouse.com/docs/sql-reference/.

use super::*;
use crate::model::LogicalType;

// Wider only since https://github.com/ClickHouse/ClickHouse/pull/111534.
const fn dated(template: &'static str, digits: u8, last_year: i64) -> Clock {
    Clock { range_note: " on older servers", ..Clock::new(template, digits).years(1900, last_year) }
}

// data-types/datetime64: there is no zoneless type, and UTC prints such values unchanged.
const TIMESTAMP: &[Clock] =
    &[dated("DateTime64({digits}, 'UTC')", 8, 2299), dated("DateTime64({digits}, 'UTC')", 9, 2261)];

const MODIFY: Action = Action::rewrite(&["ALTER TABLE {table} MODIFY COLUMN {column} {type}"]);

// By default a missing column, and a NULL for a column without them, both load as zeros. The structure is given, or
// all files would be squeezed into the types of any one. With it, a path without files is no error by itself.
macro_rules! insert_from {
    ($function:literal) => {
        concat!(
            "INSERT INTO {table} ({targets})\nSELECT {values}\nFROM ",
            $function,
            "({path}, 'Parquet', {structure_text})",
            "\nWHERE NOT match(arrayStringConcat(arraySlice(splitByChar('/', _path), -{depth}), '/'), '(^|/)[_.]')",
            "\n  AND (SELECT throwIf(count() = 0, 'no files at the location') FROM ",
            $function,
            "({path}, 'One')) = 0",
            "\nSETTINGS input_format_parquet_allow_missing_columns = 0, input_format_null_as_default = 0, ",
            "input_format_parquet_case_insensitive_column_matching = {ignore_case}, use_hive_partitioning = 0{extras}"
        )
    };
}

pub const DIALECT: Dialect = Dialect {
    name: "clickhouse",
    aliases: &[],
    verified: Verified::Run,
    // syntax#identifiers
    names: Names {
        quote: Quote::Escaping('`'),
        fold: None,
        ignores_case: false,
        column: NameRules {
            reserved: &["_row_exists", "_block_number", "_block_offset"],
            ..NameRules::up_to(1000, Unit::Chars)
        },
        // A table's name becomes a file name of at most 255 bytes, in which a byte can take three.
        table: NameRules::up_to(64, Unit::Bytes),
        table_parts: 2,
    },
    literal: Literal::Backslash,
    // data-types
    types: Types {
        boolean: "Bool",
        signed: ["Int8", "Int16", "Int32", "Int64"],
        unsigned: Some(["UInt8", "UInt16", "UInt32", "UInt64"]),
        float: "Float32",
        double: "Float64",
        decimal: &[Decimal::up_to("Decimal({p},{s})", 76, 76)],
        text: Sized::unbounded("String"),
        binary: Some(Sized::unbounded("String")),
        fixed: Some(("FixedString({n})", 256)),
        date: dated("Date32", 0, 2299),
        time: &[Clock::new("Time64({digits})", 9)],
        zoned_time: &[],
        timestamp: TIMESTAMP,
        zoned_timestamp: TIMESTAMP,
        int96_is_zoned: false,
        has_infinity: false,
        intervals: None,
        uuid: Some("UUID"),
        // The JSON type takes only objects.
        document: None,
        nested: Some(Nested {
            list: "Array({element})",
            map: "Map({key}, {value})",
            structure: "Tuple({fields})",
            field: "{name} {type}",
            groups_dotted_lists: true,
        }),
    },
    // statements/create/table
    create: Create {
        table: "CREATE TABLE {if_not_exists}{table} {columns} ENGINE = MergeTree ORDER BY tuple()",
        nulls: Nulls::Wrapped("Nullable({type})"),
        comments: Comments::INLINE,
        ..Create::STANDARD
    },
    // statements/alter/column
    alter: Alter {
        conversions: conversions::engines::CLICKHOUSE,
        proof: "SELECT throwIf({differs}, 'the copy is incomplete')\nFROM {counts}",
        drop_not_null: Some(MODIFY),
        retype: &[(Retype::ALL, MODIFY)],
        rename_table: "RENAME TABLE {table} TO {new_table}",
        ..Alter::STANDARD
    },
    // table-functions/file, table-functions/s3, and https://clickhouse.com/docs/interfaces/formats/Parquet
    load: Load::Parquet(Loader {
        forms: &[
            Form { prefixes: &["s3://", "gs://", "https://", "http://"], copy: &[], select: &[insert_from!("s3")] },
            Form { prefixes: &[""], copy: &[], select: &[insert_from!("file")] },
        ],
        paths: Paths::Glob("*"),
        wildcards: Wildcards { characters: &['*', '?', '{'], escape: None },
        own_columns: &["_path"],
        read_as: |logical| match logical {
            // An integer that outgrew its type would wrap as it is read.
            LogicalType::Int { .. } => Some("Nullable(Int128)"),
            LogicalType::Null => Some("Nullable(String)"),
            _ => None,
        },
        folder_value: Some("decodeURLComponent(splitByChar('/', splitByString({marker}, concat('/', _path))[-1])[1])"),
        decodes_folders: true,
        // The JSON type, which it would parse such a column into, takes only objects.
        extras: &[(|logical| *logical == LogicalType::Json, ", input_format_parquet_enable_json_parsing = 0")],
        ..Loader::STANDARD
    }),
    measure: Measure {
        bytes: "length({value})",
        chars: "lengthUTF8({value})",
        binary_bytes: "length({value})",
        text: "toString({value})",
        json: Some("toJSONString({value})"),
        digits: "toString({value})",
        concat: "concat({value})",
        separator: ", ",
        ..Measure::STANDARD
    },
};
