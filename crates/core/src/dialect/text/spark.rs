//! https://spark.apache.org/docs/latest/sql-data-sources-csv.html and sql-data-sources-json.html. Databricks has the
//! same views: https://docs.databricks.com/aws/en/query/formats/csv

use super::*;
use crate::dialect::{Paths, Wildcards};

macro_rules! csv_view {
    ($name:literal, $header:literal) => {
        concat!(
            "CREATE OR REPLACE TEMPORARY VIEW ",
            $name,
            " ({fields}) USING csv OPTIONS (path {paths}, header '",
            $header,
            "', mode 'FAILFAST', multiLine 'true', enforceSchema 'true', unescapedQuoteHandling 'RAISE_ERROR', ",
            "recursiveFileLookup 'true', encoding '{encoding}', {options})"
        )
    };
}

pub const LOADER: TextLoader = TextLoader {
    // Hadoop's globs.
    locations: Some(&Loader {
        paths: Paths::Tree,
        wildcards: Wildcards { characters: &['*', '?', '[', ']', '{', '}', '\\'], escape: Some("\\{character}") },
        ..Loader::STANDARD
    }),
    max_paths: 1,
    source: |_| "",
    csv: CsvLoader {
        statements: &[
            csv_view!("{stage_name}", "{has_header}"),
            csv_view!("{spare_name}", "false"),
            "INSERT INTO {table} ({targets})\nSELECT {values}\nFROM {stage_name}\nWHERE {filter}",
            "DROP VIEW {stage_name}",
            "DROP VIEW {spare_name}",
        ],
        header_check: Some(
            "(SELECT IF(count(*) = 0, true, raise_error(concat(min(file), ' has another header'))) FROM (SELECT file \
             FROM (SELECT *, input_file_name() AS file FROM {spare_name}) GROUP BY file HAVING count_if({header}) = 0))",
        ),
        options: |csv, _, literal| {
            refuse(&[(csv.title_lines > 0, "lines to skip")])?;
            // With the empty text as nullValue, "" would be NULL too. It reads backslashes in sep as escapes.
            Ok(format!(
                "sep {}, quote {}, escape {}, nullValue '\\uFDD0', emptyValue ''",
                literal(&csv.delimiter.replace('\\', "\\\\")),
                literal(&mark(csv.quote)),
                literal(&mark(csv.escape.or(csv.quote)))
            ))
        },
        encodings: &[("UTF-8", "UTF-8")],
        max_nulls: 0,
        keeps_empty_text: true,
        skips_byte_order_mark: true,
        value: "{field}",
    },
    json: Some(JsonLoader {
        statements: &[
            "CREATE OR REPLACE TEMPORARY VIEW {stage_name} ({fields}) USING json OPTIONS (path {paths}, mode 'FAILFAST', \
             allowSingleQuotes 'false', allowNonNumericNumbers 'false', recursiveFileLookup 'true')",
            "INSERT INTO {table} ({targets})\nSELECT {values}\nFROM {stage_name}",
            "DROP VIEW {stage_name}",
        ],
        row: None,
        member: "{value}.{name}",
        member_in_any_case: None,
        folds_keys: false,
        text: "{value}",
        document: "parse_json({value})",
        nested: Some(JsonNested {
            list: "transform({value}, {item} -> {inner})",
            map: Some("transform_values({value}, (key_of_{item}, {item}) -> {inner})"),
            structure: "IF({value} IS NULL, NULL, named_struct({inner}))",
            field: "{name_text}, {inner}",
        }),
    }),
    compressions: &[
        (UNCOMPRESSED, "", &[]),
        ("gzip", "", &[".gz"]),
        ("bzip2", "", &[".bz2"]),
        ("deflate", "", &[".deflate"]),
    ],
    field: "{name} {type}",
    text_type: "STRING",
    functions: Functions {
        group: "$",
        // A cast fails only in ANSI mode.
        cast: |_| "try_cast({value} AS {type})",
        guard: Some("IF({raw} IS NULL, NULL, coalesce(IF({is_valid}, {cast}, NULL), raise_error({message} || {raw})))"),
        ..Functions::STANDARD
    },
};
