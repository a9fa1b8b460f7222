//! How each target loads an exact list of files, and empties a table. One that is not named here takes a file a statement.

use super::Dialect;

pub struct Lists {
    pub list: Option<List>,
    /// Removes every row of `{table}`, and what the target remembers of its files where it can.
    pub empty: &'static str,
    /// Whether `COPY INTO` passes over the files that it has loaded before.
    pub skips_loaded: bool,
    /// Ends a `COPY INTO` after `empty`, where that leaves the target's memory of the files.
    pub force: Option<&'static str>,
}

pub struct List {
    pub max_files: usize,
    /// For the names alone, which leaves the rest of the statement its room.
    pub max_bytes: usize,
    /// Whether the names are below `{path}`, which is then a folder. Else each is a whole path.
    pub is_relative: bool,
    /// Turns a template for `{path}` into one for `{listed}`, the names as literals between commas.
    pub adapt: fn(&str) -> String,
}

const STANDARD: Lists =
    Lists { list: None, empty: "DELETE FROM {table} WHERE 1 = 1", skips_loaded: false, force: None };
const TRUNCATING: Lists = Lists { empty: "TRUNCATE TABLE {table}", ..STANDARD };
const THOUSAND: List = List { max_files: 1000, max_bytes: 400_000, is_relative: true, adapt: str::to_owned };

impl Dialect {
    pub fn lists(&self) -> Lists {
        match self.name {
            // https://cloud.google.com/bigquery/quotas: 10,000 URIs a job, and 1 MB a statement.
            "bigquery" => Lists {
                list: Some(List {
                    max_files: 10_000,
                    max_bytes: 800_000,
                    is_relative: false,
                    adapt: |template| template.replace("[{path}]", "[{listed}]"),
                }),
                ..TRUNCATING
            },
            // https://docs.databend.com/sql/sql-commands/dml/dml-copy-into-table
            "databend" => {
                Lists { list: Some(List { adapt: files_for_pattern, ..THOUSAND }), skips_loaded: true, ..TRUNCATING }
            }
            // https://docs.databricks.com/aws/en/sql/language-manual/delta-copy-into
            "databricks" => Lists {
                list: Some(List { adapt: files_after_format, ..THOUSAND }),
                skips_loaded: true,
                force: Some("'force' = 'true'"),
                ..TRUNCATING
            },
            // https://duckdb.org/docs/stable/data/multiple_files/overview
            "duckdb" => Lists {
                list: Some(List {
                    is_relative: false,
                    adapt: |template| template.replace("{path}", "[{listed}]"),
                    ..THOUSAND
                }),
                ..STANDARD
            },
            // https://docs.snowflake.com/en/sql-reference/sql/copy-into-table. Only TRUNCATE clears the load metadata.
            "snowflake" => {
                Lists { list: Some(List { adapt: files_for_pattern, ..THOUSAND }), skips_loaded: true, ..TRUNCATING }
            }
            // Their usual tables take no DELETE. A list would be a pattern, which passes over a missing file.
            "clickhouse" | "spark" => TRUNCATING,
            _ => STANDARD,
        }
    }
}

fn files_for_pattern(template: &str) -> String {
    template.replace("PATTERN = {pattern}", "FILES = ({listed})").replace("PATTERN => {pattern}", "FILES => ({listed})")
}

/// `COPY INTO` would pass over a missing file: https://docs.databricks.com/aws/en/spark/api-options
fn files_after_format(template: &str) -> String {
    let guard = if template.contains("ignoreMissingFiles") { "" } else { "'ignoreMissingFiles' = 'false', " };
    template.replace("\nFORMAT_OPTIONS (", &format!("\nFILES = ({{listed}})\nFORMAT_OPTIONS ({guard}"))
}
