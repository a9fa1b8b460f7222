//! https://docs.cloud.google.com/bigquery/docs/reference/standard-sql/load-statements and json_functions

use super::*;

// Creating it fails if the name is taken, where OVERWRITE alone would destroy that table.
const CREATE: &str = "CREATE TABLE {stage} (placeholder BOOL)";
const DROP: &str = "DROP TABLE {stage}";

macro_rules! of_kind {
    ($kind:literal, $built:literal) => {
        concat!(
            "CASE IFNULL(JSON_TYPE({value}), 'null') WHEN 'null' THEN NULL WHEN '",
            $kind,
            "' THEN ",
            $built,
            " ELSE ERROR('not an ",
            $kind,
            ": ' || TO_JSON_STRING({value})) END"
        )
    };
}

pub const LOADER: TextLoader = TextLoader {
    locations: None,
    max_paths: 500,
    source: |_| "",
    csv: CsvLoader {
        statements: &[
            CREATE,
            "LOAD DATA OVERWRITE {stage} ({fields})\nFROM FILES (format = 'CSV', uris = [{paths}], encoding = '{encoding}', {options}, \
             preserve_ascii_control_characters = TRUE){credential}",
            "INSERT INTO {table} ({targets})\nSELECT {values}\nFROM {stage}\nWHERE {filter}",
            DROP,
        ],
        header_check: None,
        options: |csv, _, literal| {
            refuse(&[
                (csv.delimiter.len() > 1, LONG_DELIMITER),
                (csv.escape.is_some(), ESCAPE),
                (csv.line_end == "\r", LONE_RETURN),
            ])?;
            Ok(format!(
                "field_delimiter = {}, quote = {}, allow_quoted_newlines = {}, skip_leading_rows = {}",
                literal(&csv.delimiter),
                literal(&mark(csv.quote)),
                if csv.quote.is_some() { "TRUE" } else { "FALSE" },
                skipped_lines(csv)
            ))
        },
        encodings: &[("UTF-8", "UTF8")],
        max_nulls: 0,
        keeps_empty_text: true,
        skips_byte_order_mark: false,
        value: "{field}",
    },
    json: Some(JsonLoader {
        // Its own loader may round an integer past 2^53. So lines are read whole, by a delimiter that JSON cannot hold.
        statements: &[
            CREATE,
            "LOAD DATA OVERWRITE {stage} (written STRING)\nFROM FILES (format = 'CSV', uris = [{paths}], field_delimiter = '\\x01', quote = ''){credential}",
            "INSERT INTO {table} ({targets})\nSELECT {values}\n\
             FROM (SELECT PARSE_JSON(written, wide_number_mode => 'exact') AS line FROM {stage} WHERE TRIM(written) <> '')\n\
             WHERE IF(JSON_TYPE(line) = 'object', TRUE, ERROR('a line is not an object'))",
            DROP,
        ],
        row: Some("line"),
        member: "{value}[{name_text}]",
        member_in_any_case: None,
        folds_keys: false,
        text: "IF(JSON_TYPE({value}) IN ('object', 'array'), TO_JSON_STRING({value}), JSON_VALUE({value}))",
        document: "IF(JSON_TYPE({value}) = 'null', NULL, {value})",
        nested: Some(JsonNested {
            list: of_kind!(
                "array",
                "ARRAY(SELECT {inner} FROM UNNEST(JSON_QUERY_ARRAY({value})) AS {item} WITH OFFSET AS place ORDER BY place)"
            ),
            map: None,
            structure: of_kind!("object", "STRUCT({inner})"),
            field: "{inner} AS {name}",
        }),
    }),
    compressions: &[(UNCOMPRESSED, "", &[]), ("gzip", "", &[])],
    field: "{name} {type}",
    text_type: "STRING",
    functions: Functions { matches: "REGEXP_CONTAINS({value}, {pattern})", ..Functions::STANDARD },
};
