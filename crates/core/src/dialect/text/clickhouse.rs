//! https://clickhouse.com/docs/operations/settings/formats

use super::*;

// A folder's pattern also matches hidden files, and is no error where it matches nothing.
macro_rules! insert {
    ($format:literal, $settings:literal) => {
        concat!(
            "INSERT INTO {table} ({targets})\nSELECT {values}\nFROM {source}({paths}, ",
            $format,
            ", {fields_text}, '{compression}')\nWHERE {filter}",
            "\n  AND NOT match(arrayStringConcat(arraySlice(splitByChar('/', _path), -{depth}), '/'), '(^|/)[_.]')",
            "\n  AND (SELECT throwIf(count() = 0, 'no files at the location') FROM {source}({paths}, 'One')) = 0",
            "\nSETTINGS use_hive_partitioning = 0, prefer_column_name_to_alias = 1, input_format_allow_errors_num = 0, ",
            "input_format_allow_errors_ratio = 0, ",
            $settings
        )
    };
}

pub const LOADER: TextLoader = TextLoader {
    locations: None,
    max_paths: 1,
    source: |location| if location.contains("://") { "s3" } else { "file" },
    csv: CsvLoader {
        statements: &[insert!(
            "if({has_header}, 'CSVWithNames', 'CSV')",
            "input_format_with_names_use_header = 0, input_format_csv_detect_header = 0, \
             input_format_csv_trim_whitespaces = 0, input_format_csv_empty_as_default = 1, \
             input_format_csv_allow_variable_number_of_columns = 0, input_format_csv_use_default_on_bad_values = 0, \
             input_format_csv_skip_trailing_empty_lines = 1, {options}"
        )],
        header_check: Some(
            "(SELECT throwIf(count() > 0, 'a file has another header') FROM (SELECT _path \
             FROM {source}({paths}, 'CSV', {fields_text}, '{compression}') WHERE NOT match(_file, '^[_.]') \
             GROUP BY _path HAVING countIf({header}) = 0)) = 0",
        ),
        options: |csv, nulls, literal| {
            refuse(&[
                (csv.delimiter.len() > 1, LONG_DELIMITER),
                (csv.escape.is_some(), ESCAPE),
                (csv.line_end == "\r", LONE_RETURN),
                (!matches!(csv.quote, None | Some('"' | '\'')), "such a quote"),
            ])?;
            Ok(format!(
                "format_csv_delimiter = {}, input_format_csv_allow_whitespace_or_tab_as_delimiter = {}, \
                 format_csv_allow_double_quotes = {}, format_csv_allow_single_quotes = {}, \
                 format_csv_null_representation = {}, input_format_csv_skip_first_lines = {}",
                literal(&csv.delimiter),
                u8::from(matches!(&*csv.delimiter, " " | "\t")),
                u8::from(csv.quote == Some('"')),
                u8::from(csv.quote == Some('\'')),
                literal(nulls.first().map_or("", String::as_str)),
                csv.title_lines
            ))
        },
        encodings: &[("UTF-8", "")],
        max_nulls: 1,
        keeps_empty_text: true,
        skips_byte_order_mark: false,
        value: "{field}",
    },
    json: Some(JsonLoader {
        // An unknown key may be a known one in another case.
        statements: &[insert!(
            "'JSONEachRow'",
            "input_format_skip_unknown_fields = 0, input_format_json_ignore_unknown_keys_in_named_tuple = 0, \
             input_format_json_defaults_for_missing_elements_in_named_tuple = 1, input_format_null_as_default = 1, \
             input_format_json_read_numbers_as_strings = 1, input_format_json_read_bools_as_strings = 1, \
             input_format_json_read_objects_as_strings = 1, input_format_json_read_arrays_as_strings = 1, \
             input_format_json_empty_as_default = 0"
        )],
        row: None,
        member: "tupleElement({value}, {name_text})",
        member_in_any_case: None,
        folds_keys: false,
        text: "{value}",
        document: "{value}",
        nested: Some(JsonNested {
            list: "arrayMap({item} -> {inner}, {value})",
            map: Some("mapApply((key_of_{item}, {item}) -> (key_of_{item}, {inner}), {value})"),
            structure: "tuple({inner})",
            field: "{inner}",
        }),
    }),
    compressions: &[
        (UNCOMPRESSED, "none", &[]),
        ("gzip", "gzip", &[]),
        ("zstd", "zstd", &[]),
        ("bzip2", "bz2", &[]),
        ("deflate", "deflate", &[]),
    ],
    field: "{name} {type}",
    text_type: "Nullable(String)",
    functions: Functions {
        replace: "replaceRegexpAll({value}, {pattern}, {replacement})",
        matches: "match({value}, {pattern})",
        // A day past the end of its month, or of the type's range, would become another.
        cast: |logical| match logical {
            LogicalType::Date => "if(toString(toDate32OrNull({value})) = {value}, toDate32OrNull({value}), NULL)",
            LogicalType::Timestamp { digits: 9, .. } => {
                "if(toString(toDate32OrNull(left({value}, 10))) = left({value}, 10), parseDateTime64BestEffortOrNull({value}, 9, 'UTC'), NULL)"
            }
            LogicalType::Timestamp { .. } => {
                "if(toString(toDate32OrNull(left({value}, 10))) = left({value}, 10), parseDateTime64BestEffortOrNull({value}, 6, 'UTC'), NULL)"
            }
            _ => "accurateCastOrNull({value}, {type_text})",
        },
        guard: Some(
            "if(throwIf(isNotNull({raw}) AND NOT ifNull({is_valid} AND isNotNull({cast}), 0), {message}), NULL, {cast})",
        ),
        ..Functions::STANDARD
    },
};
