//! The vocabulary for loading CSV and NDJSON. Every engine reads fields as text, which the statement then checks and
//! converts, since the engines' own readers round, wrap, guess, or give NULL.

mod bigquery;
mod clickhouse;
mod duckdb;
mod mysql;
mod redshift;
mod snowflake;
mod spark;

use super::{Dialect, Loader};
use crate::model::LogicalType;
use crate::stats::CsvLayout;

const LOADERS: &[(&str, &TextLoader)] = &[
    ("bigquery", &bigquery::LOADER),
    ("clickhouse", &clickhouse::LOADER),
    ("databricks", &spark::LOADER),
    ("duckdb", &duckdb::LOADER),
    ("mariadb", &mysql::MARIADB),
    ("mysql", &mysql::MYSQL),
    ("redshift", &redshift::LOADER),
    ("snowflake", &snowflake::LOADER),
    ("spark", &spark::LOADER),
];

impl Dialect {
    pub fn text_loader(&self) -> Option<&'static TextLoader> {
        LOADERS.iter().find(|(name, _)| *name == self.name).map(|(_, loader)| *loader)
    }
}

/// Statements may use `{table}`, `{targets}`, `{values}`, `{filter}` (a condition on rows), `{credential}`, `{stage}`
/// and `{stage_name}` (a spare name), `{fields}` (what is read, with types; `{fields_text}` as a literal), and the
/// files: `{paths}`, or `{folder}` and `{names}` below it. `{source}` is `source`, filled in the same way.
pub struct TextLoader {
    /// How paths are spelled, where not as for Parquet.
    pub locations: Option<&'static Loader>,
    pub max_paths: usize,
    /// For a location, and its first path.
    pub source: fn(&str) -> &'static str,
    pub csv: CsvLoader,
    pub json: Option<JsonLoader>,
    /// Each that it reads, with `{compression}` for it, and the endings of which a file's name needs one.
    pub compressions: &'static [(&'static str, &'static str, &'static [&'static str])],
    /// A field's `{name}` and `{type}` in `{fields}`; `{name_text}` is a literal.
    pub field: &'static str,
    pub text_type: &'static str,
    pub functions: Functions,
}

pub struct CsvLoader {
    /// These also have `{options}`, and `{header}`, a condition that holds for the header read as a row.
    pub statements: &'static [&'static str],
    /// Joins `{filter}`, and fails unless every file has the header. Without it, files with a header are named.
    pub header_check: Option<&'static str>,
    /// `{options}` for files of this layout, or else what they have that the engine cannot read. `nulls` are the texts
    /// that the engine is to take for NULL outside quotes; the function quotes a literal.
    pub options: fn(&CsvLayout, &[String], Quoter) -> Result<String, &'static str>,
    /// The WHATWG names beside UTF-8, each with `{encoding}` for it. The first is that for UTF-8.
    pub encodings: &'static [(&'static str, &'static str)],
    /// How many `nulls` it takes.
    pub max_nulls: usize,
    /// Whether it reads `""` as empty text, and an empty field as NULL.
    pub keeps_empty_text: bool,
    pub skips_byte_order_mark: bool,
    /// The text in a `{field}`.
    pub value: &'static str,
}

pub type Quoter<'a> = &'a dyn Fn(&str) -> String;

/// In the templates, `{value}` is a value of JSON as the engine has read it.
pub struct JsonLoader {
    pub statements: &'static [&'static str],
    /// The object of a line. `None` where the engine reads `{fields}`, with text for every scalar.
    pub row: Option<&'static str>,
    /// The member `{name}`, or as a literal `{name_text}`, or `{lower_text}` in lower case.
    pub member: &'static str,
    /// The same where keys in any case are one, if it can.
    pub member_in_any_case: Option<&'static str>,
    /// Whether `{fields}` finds keys in any case, and only so.
    pub folds_keys: bool,
    /// A scalar's text, or else the JSON.
    pub text: &'static str,
    /// For a column of the document type.
    pub document: &'static str,
    pub nested: Option<JsonNested>,
}

/// Each builds a value from `{inner}`, with `{item}` for an element or a map's value.
pub struct JsonNested {
    pub list: &'static str,
    pub map: Option<&'static str>,
    pub structure: &'static str,
    /// One of `{inner}` in `structure`: `{name}` or `{name_text}`, and `{inner}`.
    pub field: &'static str,
}

pub struct Functions {
    /// Replaces every match of `{pattern}` in `{value}` by `{replacement}`, in which a group's number follows `group`.
    pub replace: &'static str,
    pub group: &'static str,
    /// Whether `{value}` matches `{pattern}`, which is anchored.
    pub matches: &'static str,
    /// Turns `{value}`, text in ISO spelling, into `{type}`. A timestamp with a zone ends in `+HH:MM`.
    pub cast: fn(&LogicalType) -> &'static str,
    /// Gives `{cast}` where `{is_valid}`, NULL where `{raw}` is, and else fails with `{message}` and `{raw}`.
    /// `None` where a cast fails on the message.
    pub guard: Option<&'static str>,
    pub concat: &'static str,
}

impl Functions {
    const STANDARD: Self = Self {
        replace: "REGEXP_REPLACE({value}, {pattern}, {replacement})",
        group: "\\",
        matches: "REGEXP_LIKE({value}, {pattern})",
        cast: |_| CAST,
        guard: None,
        concat: "{left} || {right}",
    };
}

const CAST: &str = "CAST({value} AS {type})";
const UNCOMPRESSED: &str = "uncompressed";

/// The first of these whose condition holds is refused.
fn refuse(faults: &[(bool, &'static str)]) -> Result<(), &'static str> {
    faults.iter().find(|(holds, _)| *holds).map_or(Ok(()), |(_, fault)| Err(fault))
}

const LONG_DELIMITER: &str = "a delimiter of several bytes";
const ESCAPE: &str = "an escape character";
const LONE_RETURN: &str = "lines that end in a carriage return alone";

fn mark(mark: Option<char>) -> String {
    mark.into_iter().collect()
}

fn skipped_lines(csv: &CsvLayout) -> u64 {
    csv.title_lines + csv.header_lines
}
