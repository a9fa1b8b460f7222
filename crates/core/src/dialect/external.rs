//! How each target declares a table over Parquet files that stay where they are.

use super::*;
use crate::model::LogicalType;

/// Templates take `{if_not_exists}` and `{table}`; the location as the literal `{folder}`, as `{bare_folder}`, and with
/// a pattern as `{files}`; `{columns}`; and for partitions `{partition_columns}`, `{partition_names}` and the literals
/// `{partition_texts}`.
pub struct External {
    /// Whose names and types it has.
    pub reader: &'static Dialect,
    /// What a location starts with, and the statement for it. The empty prefix suits any.
    pub forms: &'static [(&'static [&'static str], &'static str)],
    /// What `{partitions}` holds, if there are any, and otherwise.
    pub partitions: &'static str,
    pub no_partitions: &'static str,
    /// Whether `{columns}` leaves out the partition columns. Otherwise they come last.
    pub partitions_apart: bool,
    /// Finds the partitions, if their folders are named exactly as their columns are.
    pub find_partitions: Option<&'static str>,
    /// Registers the `{partition_values}` at `{folder}`.
    pub add_partition: Option<&'static str>,
    /// Without it, a column is defined as in any table, and found in the files by its name.
    pub computed: Option<Computed>,
    pub pattern: Pattern,
    /// Whether it reads subfolders that are no partitions.
    pub reads_subfolders: bool,
    pub has_guard: bool,
    pub needs_schema: bool,
    /// Whether it is known to read a column whose type differs between files.
    pub merges_types: bool,
    /// A type in a file that it fails on or gets wrong.
    pub misreads: fn(&LogicalType) -> bool,
}

/// Columns that are expressions.
pub struct Computed {
    /// From `{name}`, `{type}` (or the literal `{type_text}`) and `{value}`.
    pub column: &'static str,
    /// A file's column `{source}`, or as a literal `{source_text}`.
    pub value: &'static str,
    /// The value of the folder that starts with the literal `{marker}`.
    pub folder_value: &'static str,
    pub decodes_folders: bool,
}

pub enum Pattern {
    /// It takes a folder, and never one file.
    None,
    /// One `*`, which also matches slashes.
    Star,
    /// A wildcard for each level. This one matches a name.
    Glob(&'static str),
}

const HIVE_TABLE: External = External {
    reader: &trino::HIVE,
    forms: &[],
    partitions: "\nPARTITIONED BY ({partition_columns})",
    no_partitions: "",
    partitions_apart: true,
    find_partitions: None,
    add_partition: None,
    computed: None,
    pattern: Pattern::None,
    reads_subfolders: true,
    has_guard: true,
    needs_schema: false,
    merges_types: false,
    misreads: |logical| {
        matches!(logical, LogicalType::Int { bits: 32.., signed: false } | LogicalType::Float16 | LogicalType::Variant)
    },
};

const ADD_PARTITION: &str = "ALTER TABLE {table} ADD IF NOT EXISTS PARTITION ({partition_values}) LOCATION {folder}";

// https://docs.aws.amazon.com/athena/latest/ug/create-table.html
const ATHENA: External = External {
    reader: &athena::DIALECT,
    forms: &[(
        &["s3://"],
        "CREATE EXTERNAL TABLE {if_not_exists}{table} (\n    {columns}\n){partitions}\nSTORED AS PARQUET\nLOCATION {folder}",
    )],
    find_partitions: Some("MSCK REPAIR TABLE {table}"),
    add_partition: Some(ADD_PARTITION),
    ..HIVE_TABLE
};

// https://docs.aws.amazon.com/redshift/latest/dg/r_CREATE_EXTERNAL_TABLE.html
const SPECTRUM_READER: Dialect = Dialect {
    types: Types {
        time: &[],
        zoned_time: &[],
        zoned_timestamp: redshift::DIALECT.types.timestamp,
        intervals: None,
        document: None,
        // https://docs.aws.amazon.com/redshift/latest/dg/tutorial-query-nested-data.html
        nested: athena::DIALECT.types.nested,
        ..redshift::DIALECT.types
    },
    create: Create { comments: Comments::Unsupported, ..redshift::DIALECT.create },
    ..redshift::DIALECT
};

// By default it cuts text that is too long.
const SPECTRUM: External = External {
    reader: &SPECTRUM_READER,
    forms: &[(
        &["s3://"],
        concat!(
            "CREATE EXTERNAL TABLE {table} (\n    {columns}\n){partitions}\nSTORED AS PARQUET\nLOCATION {folder}",
            "\nTABLE PROPERTIES ('surplus_char_handling' = 'FAIL', 'invalid_char_handling' = 'FAIL', ",
            "'numeric_overflow_handling' = 'FAIL')"
        ),
    )],
    add_partition: Some(ADD_PARTITION),
    has_guard: false,
    needs_schema: true,
    ..HIVE_TABLE
};

// https://docs.cloud.google.com/bigquery/docs/external-tables: it takes no flexible column names.
const BIGQUERY_READER: Dialect = Dialect {
    names: Names {
        column: NameRules { allows: |c| c.is_ascii_alphanumeric() || c == '_', ..bigquery::DIALECT.names.column },
        ..bigquery::DIALECT.names
    },
    types: Types {
        timestamp: bigquery::DIALECT.types.zoned_timestamp,
        intervals: None,
        document: None,
        ..bigquery::DIALECT.types
    },
    ..bigquery::DIALECT
};

const BIGQUERY: External = External {
    reader: &BIGQUERY_READER,
    forms: &[(
        &["gs://"],
        concat!(
            "CREATE EXTERNAL TABLE {if_not_exists}{table} (\n    {columns}\n){partitions}format = 'PARQUET', uris = [{files}], ",
            "enable_list_inference = TRUE, decimal_target_types = ['NUMERIC', 'BIGNUMERIC'])"
        ),
    )],
    partitions: "\nWITH PARTITION COLUMNS ({partition_columns})\nOPTIONS (hive_partition_uri_prefix = {folder}, ",
    no_partitions: "\nOPTIONS (",
    pattern: Pattern::Star,
    misreads: |logical| matches!(logical, LogicalType::Int { bits: 64, signed: false } | LogicalType::Float16),
    ..HIVE_TABLE
};

// https://docs.snowflake.com/en/sql-reference/sql/create-external-table
const SNOWFLAKE_READER: Dialect = Dialect {
    names: Names {
        column: NameRules { reserved: &["value"], ..snowflake::DIALECT.names.column },
        ..snowflake::DIALECT.names
    },
    ..snowflake::DIALECT
};

const SNOWFLAKE: External = External {
    reader: &SNOWFLAKE_READER,
    forms: &[(
        &["@"],
        concat!(
            "CREATE EXTERNAL TABLE {if_not_exists}{table} (\n    {columns}\n){partitions}\nLOCATION = {bare_folder}",
            "\nAUTO_REFRESH = FALSE\nPATTERN = {visible_files}\nFILE_FORMAT = (TYPE = PARQUET BINARY_AS_TEXT = FALSE)"
        ),
    )],
    partitions: "\nPARTITION BY ({partition_names})",
    partitions_apart: false,
    computed: Some(Computed {
        column: "{name} {type} AS (CAST({value} AS {type}))",
        value: "GET(VALUE, {source_text})",
        folder_value: "NULLIF(SPLIT_PART(SPLIT_PART('/' || METADATA$FILENAME, {marker}, -1), '/', 1), '__HIVE_DEFAULT_PARTITION__')",
        decodes_folders: false,
    }),
    merges_types: true,
    misreads: |logical| matches!(logical, LogicalType::Float16 | LogicalType::Variant),
    ..HIVE_TABLE
};

// https://spark.apache.org/docs/latest/sql-ref-syntax-ddl-create-table-datasource.html
const SPARK: External = External {
    reader: &spark::DIALECT,
    forms: &[(
        &[""],
        "CREATE TABLE {if_not_exists}{table} (\n    {columns}\n) USING parquet{partitions}\nLOCATION {folder}",
    )],
    partitions: "\nPARTITIONED BY ({partition_names})",
    partitions_apart: false,
    find_partitions: Some("MSCK REPAIR TABLE {table}"),
    add_partition: Some(ADD_PARTITION),
    reads_subfolders: false,
    misreads: |logical| matches!(logical, LogicalType::Timestamp { digits: 9, .. } | LogicalType::Float16),
    ..HIVE_TABLE
};

// https://docs.databricks.com/aws/en/sql/language-manual/sql-ref-syntax-ddl-create-table-using
const DATABRICKS: External = External { reader: &databricks::DIALECT, ..SPARK };

// https://trino.io/docs/current/connector/hive.html
const TRINO: External = External {
    forms: &[(
        &[""],
        "CREATE TABLE {if_not_exists}{table} (\n    {columns}\n) WITH (format = 'PARQUET', external_location = {folder}{partitions})",
    )],
    partitions: ", partitioned_by = ARRAY[{partition_texts}]",
    partitions_apart: false,
    find_partitions: Some("CALL {catalog}system.sync_partition_metadata({schema_text}, {name_text}, 'ADD')"),
    reads_subfolders: false,
    ..HIVE_TABLE
};

// https://clickhouse.com/docs/sql-reference/table-functions/file. Given the structure, it converts each file to it.
macro_rules! clickhouse_view {
    ($function:literal) => {
        concat!(
            "CREATE VIEW {if_not_exists}{table} AS SELECT\n    {columns}\nFROM ",
            $function,
            "({files}, 'Parquet', {structure_text}) AS _files",
            "\nWHERE NOT match(arrayStringConcat(arraySlice(splitByChar('/', _path), -{depth}), '/'), '(^|/)[_.]')",
            "\nSETTINGS input_format_parquet_allow_missing_columns = 1, ",
            "input_format_parquet_case_insensitive_column_matching = 1, use_hive_partitioning = 0"
        )
    };
}

const CLICKHOUSE: External = External {
    reader: &clickhouse::DIALECT,
    forms: &[(&["s3://", "gs://", "https://", "http://"], clickhouse_view!("s3")), (&[""], clickhouse_view!("file"))],
    partitions: "",
    partitions_apart: false,
    computed: Some(Computed {
        column: "CAST({value}, {type_text}) AS {name}",
        value: "_files.{source}",
        folder_value: "nullIf(decodeURLComponent(splitByChar('/', splitByString({marker}, concat('/', _path))[-1])[1]), '__HIVE_DEFAULT_PARTITION__')",
        decodes_folders: true,
    }),
    pattern: Pattern::Glob("*"),
    merges_types: true,
    misreads: |logical| matches!(logical, LogicalType::Variant),
    ..HIVE_TABLE
};

// https://duckdb.org/docs/stable/data/parquet/overview. Its own reading of folders takes the text NULL for a NULL.
const DUCKDB: External = External {
    reader: &duckdb::DIALECT,
    forms: &[(
        &[""],
        concat!(
            "CREATE VIEW {if_not_exists}{table} AS SELECT\n    {columns}",
            "\nFROM read_parquet({files}, hive_partitioning = false, union_by_name = true, filename = '_schema_profile_path') AS _files"
        ),
    )],
    computed: Some(Computed {
        column: "CAST({value} AS {type}) AS {name}",
        value: "_files.{source}",
        folder_value: "nullif(url_decode(split_part(split_part('/' || _schema_profile_path, {marker}, -1), '/', 1)), '__HIVE_DEFAULT_PARTITION__')",
        decodes_folders: true,
    }),
    pattern: Pattern::Glob("[!_.]*"),
    misreads: |_| false,
    ..CLICKHOUSE
};

pub static EXTERNAL: &[&External] =
    &[&ATHENA, &SPECTRUM, &BIGQUERY, &SNOWFLAKE, &SPARK, &DATABRICKS, &TRINO, &CLICKHOUSE, &DUCKDB];
