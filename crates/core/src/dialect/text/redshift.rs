//! https://docs.aws.amazon.com/redshift/latest/dg/copy-parameters-data-format.html and
//! copy-parameters-data-conversion.html

use super::*;

const CREATE: &str = "CREATE TEMPORARY TABLE {stage_name} ({fields})";
const INSERT: &str = "INSERT INTO {table} ({targets})\nSELECT {values}\nFROM {stage_name}\nWHERE {filter}";
const DROP: &str = "DROP TABLE {stage_name}";

pub const LOADER: TextLoader = TextLoader {
    locations: None,
    max_paths: 1,
    source: |_| "",
    csv: CsvLoader {
        statements: &[
            CREATE,
            "COPY {stage_name} FROM {paths} {credential} {options} ENCODING {encoding}{compression} EMPTYASNULL IGNOREBLANKLINES",
            INSERT,
            DROP,
        ],
        header_check: None,
        options: |csv, _, literal| {
            refuse(&[
                (csv.delimiter.len() > 1, LONG_DELIMITER),
                (csv.escape.is_some(), ESCAPE),
                (csv.line_end == "\r", LONE_RETURN),
            ])?;
            let quoting = csv.quote.map(|_| format!("FORMAT AS CSV QUOTE AS {} ", literal(&mark(csv.quote))));
            // By default \N is NULL.
            let (delimiter, skipped) = (literal(&csv.delimiter), skipped_lines(csv));
            Ok(format!("{}DELIMITER {delimiter} IGNOREHEADER {skipped} NULL AS ''", quoting.unwrap_or_default()))
        },
        encodings: &[("UTF-8", "UTF8"), ("UTF-16LE", "UTF16LE"), ("UTF-16BE", "UTF16BE")],
        max_nulls: 0,
        // The manual does not say that EMPTYASNULL spares it.
        keeps_empty_text: false,
        skips_byte_order_mark: false,
        value: "{field}",
    },
    // copy-usage_notes-copy-from-json.html
    json: Some(JsonLoader {
        statements: &[
            CREATE,
            "COPY {stage_name} FROM {paths} {credential} FORMAT AS JSON 'auto ignorecase'{compression}",
            INSERT,
            DROP,
        ],
        row: None,
        member: "",
        member_in_any_case: None,
        folds_keys: true,
        text: "{value}",
        document: "JSON_PARSE({value})",
        nested: None,
    }),
    // copy-parameters-file-compression.html
    compressions: &[(UNCOMPRESSED, "", &[]), ("gzip", " GZIP", &[]), ("zstd", " ZSTD", &[]), ("bzip2", " BZIP2", &[])],
    field: "{name} {type}",
    text_type: "VARCHAR(65535)",
    functions: Functions {
        matches: "{value} ~ {pattern}",
        cast: |logical| match logical {
            // It has no cast from text to a boolean.
            LogicalType::Boolean => {
                "CAST(CAST(REPLACE(REPLACE({value}, 'true', '1'), 'false', '0') AS INTEGER) AS BOOLEAN)"
            }
            _ => CAST,
        },
        ..Functions::STANDARD
    },
};
