//! Delta tables, with Spark's types. Pages are under https://docs.databricks.com/aws/en/.

use super::Retype::*;
use super::*;

const NAME: NameRules = NameRules { forbidden_sequences: &["${"], ..NameRules::up_to(255, Unit::Chars) };

const SPARK_LOADER: Loader = match spark::DIALECT.load {
    Load::Parquet(loader) => loader,
    Load::Call(_) | Load::Unsupported(_) => Loader::STANDARD,
};

// Each of these raises the table's protocol, so it is set only when it is needed.
const MAP_COLUMNS: &str = "ALTER TABLE {table} SET TBLPROPERTIES ('delta.columnMapping.mode' = 'name')";
const ALLOW_NTZ: &str = "ALTER TABLE {table} SET TBLPROPERTIES ('delta.feature.timestampNtz' = 'supported')";
const ALLOW_WIDENING: &str = "ALTER TABLE {table} SET TBLPROPERTIES ('delta.enableTypeWidening' = 'true')";
const ADD: &str = "ALTER TABLE {table} ADD COLUMNS ({definition})";

const fn with_feature(statements: &'static [&'static str]) -> Action {
    Action { note: "The table property can lock out older Delta readers.", ..Action::metadata(statements) }
}

// tables/features/column-mapping. In a type, the names of fields are what stands between backticks.
fn needs_mapping(name: &str, sql_type: &str) -> bool {
    let is_odd = |name: &str| name.contains([' ', ',', ';', '{', '}', '(', ')', '\n', '\t', '=']);
    is_odd(name) || sql_type.split('`').skip(1).step_by(2).any(is_odd)
}

pub const DIALECT: Dialect = Dialect {
    name: "databricks",
    aliases: &[],
    verified: Verified::Parsed,
    // sql/language-manual/sql-ref-names. That the length also binds columns is unconfirmed, so it is assumed.
    names: Names {
        column: NAME,
        table: NameRules { allows: |c| !c.is_control() && !matches!(c, '.' | ' ' | '/'), ..NAME },
        ..spark::DIALECT.names
    },
    // sql/language-manual/data-types/string-type
    literal: Literal::BackslashWithVariables,
    // sql/language-manual/sql-ref-datatypes
    // Delta tables are not known to store intervals.
    types: Types { intervals: None, ..spark::DIALECT.types },
    create: Create {
        table: "CREATE TABLE {if_not_exists}{table} {columns} USING DELTA{extras}",
        // tables/temporary-tables: they take no USING.
        temporary: Some("CREATE TEMPORARY TABLE {if_not_exists}{table} {columns}"),
        extras: |columns| match columns.iter().any(|(name, sql_type)| needs_mapping(name, sql_type)) {
            true => " TBLPROPERTIES ('delta.columnMapping.mode' = 'name')",
            false => "",
        },
        comments: Comments::INLINE,
        max_columns: Some(32_768),
        ..Create::STANDARD
    },
    // sql/language-manual/sql-ref-syntax-ddl-alter-table-manage-column
    alter: Alter {
        conversions: conversions::engines::DATABRICKS,
        // sql/language-manual/delta-copy-into
        remembers_files: true,
        replaces_columns: true,
        add: Action::metadata(&[ADD]),
        // sql/language-manual/data-types/timestamp-ntz-type: only CREATE switches the feature on by itself.
        special_adds: &[
            (
                |name, sql_type| needs_mapping(name, sql_type) && sql_type.contains("TIMESTAMP_NTZ"),
                Some(with_feature(&[MAP_COLUMNS, ALLOW_NTZ, ADD])),
            ),
            (needs_mapping, Some(with_feature(&[MAP_COLUMNS, ADD]))),
            (|_, sql_type| sql_type.contains("TIMESTAMP_NTZ"), Some(with_feature(&[ALLOW_NTZ, ADD]))),
        ],
        drop: Some(with_feature(&[MAP_COLUMNS, "ALTER TABLE {table} DROP COLUMN {column}"])),
        rename: Some(with_feature(&[MAP_COLUMNS, "ALTER TABLE {table} RENAME COLUMN {old_column} TO {column}"])),
        drop_not_null: Alter::STANDARD.drop_not_null,
        // tables/features/type-widening: an integer only becomes a decimal with digits to spare, so that is a rebuild.
        retype: &[(
            &[Integer, Precision, FloatToDouble],
            with_feature(&[ALLOW_WIDENING, "ALTER TABLE {table} ALTER COLUMN {column} TYPE {type}"]),
        )],
        ..spark::DIALECT.alter
    },
    // sql/language-manual/delta-copy-into: it matches by name, and skips the files that it has loaded before.
    load: Load::Parquet(Loader {
        forms: &[Form {
            prefixes: &[""],
            copy: &[],
            select: &[
                "COPY INTO {table}\nFROM (SELECT {values} FROM {path}{credential})\nFILEFORMAT = PARQUET\nFORMAT_OPTIONS ('recursiveFileLookup' = 'true')",
            ],
        }],
        names_values: true,
        credential: Some(Credential { option: "credential", given: " WITH (CREDENTIAL {name})", absent: Some("") }),
        // Users of dlt report it for TIME; the others are assumed to fail as on Spark.
        unreadable: SPARK_LOADER.unreadable,
        ..Loader::STANDARD
    }),
    measure: spark::DIALECT.measure,
};
