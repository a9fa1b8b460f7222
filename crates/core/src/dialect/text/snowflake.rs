//! https://docs.snowflake.com/en/sql-reference/sql/copy-into-table. The files go to a temporary table, since a COPY
//! that selects neither counts the fields nor filters rows.

use super::*;

const INSERT: &str = "INSERT INTO {table} ({targets})\nSELECT {values}\nFROM {stage}\nWHERE {filter}";
const DROP: &str = "DROP TABLE {stage}";

pub const LOADER: TextLoader = TextLoader {
    locations: None,
    max_paths: 1000,
    source: |location| if location.starts_with('@') { "{folder}{files}" } else { "{folder}{credential}{files}" },
    csv: CsvLoader {
        statements: &[
            "CREATE TEMPORARY TABLE {stage} ({fields})",
            "COPY INTO {stage} FROM {source}\nFILE_FORMAT = (TYPE = CSV COMPRESSION = {compression} ENCODING = '{encoding}' {options} \
             ESCAPE_UNENCLOSED_FIELD = NONE NULL_IF = () EMPTY_FIELD_AS_NULL = TRUE TRIM_SPACE = FALSE SKIP_BLANK_LINES = TRUE \
             ERROR_ON_COLUMN_COUNT_MISMATCH = TRUE)\nON_ERROR = ABORT_STATEMENT",
            INSERT,
            DROP,
        ],
        header_check: None,
        options: |csv, _, literal| {
            refuse(&[
                (csv.line_end == "\r", LONE_RETURN),
                (!matches!(csv.quote, None | Some('"' | '\'')), "such a quote"),
            ])?;
            let or_none =
                |mark: Option<char>| mark.map_or_else(|| "NONE".to_owned(), |mark| literal(&mark.to_string()));
            Ok(format!(
                "FIELD_DELIMITER = {} FIELD_OPTIONALLY_ENCLOSED_BY = {} ESCAPE = {} SKIP_HEADER = {}",
                literal(&csv.delimiter),
                or_none(csv.quote),
                or_none(csv.escape),
                skipped_lines(csv)
            ))
        },
        encodings: &[
            ("UTF-8", "UTF8"),
            ("UTF-16LE", "UTF16LE"),
            ("UTF-16BE", "UTF16BE"),
            ("windows-1250", "WINDOWS1250"),
            ("windows-1251", "WINDOWS1251"),
            ("windows-1252", "WINDOWS1252"),
            ("ISO-8859-2", "ISO88592"),
            ("ISO-8859-15", "ISO885915"),
        ],
        max_nulls: 0,
        keeps_empty_text: true,
        skips_byte_order_mark: true,
        value: "{field}",
    },
    json: Some(JsonLoader {
        statements: &[
            "CREATE TEMPORARY TABLE {stage} (line VARIANT)",
            "COPY INTO {stage} FROM {source}\nFILE_FORMAT = (TYPE = JSON COMPRESSION = {compression} NULL_IF = ())\nON_ERROR = ABORT_STATEMENT",
            INSERT,
            DROP,
        ],
        row: Some("line"),
        member: "GET({value}, {name_text})",
        // https://docs.snowflake.com/en/sql-reference/functions/get_ignore_case
        member_in_any_case: Some("GET_IGNORE_CASE({value}, {name_text})"),
        folds_keys: false,
        text: "CAST({value} AS VARCHAR)",
        document: "STRIP_NULL_VALUE({value})",
        nested: None,
    }),
    compressions: &[
        (UNCOMPRESSED, "NONE", &[]),
        ("gzip", "GZIP", &[]),
        ("zstd", "ZSTD", &[]),
        ("bzip2", "BZ2", &[]),
        ("deflate", "DEFLATE", &[]),
    ],
    field: "{name} {type}",
    text_type: "VARCHAR(134217728)",
    functions: Functions {
        // https://docs.snowflake.com/en/sql-reference/date-time-input-output: a cast would take the session's formats.
        cast: |logical| match logical {
            LogicalType::Date => "TO_DATE({value}, 'YYYY-MM-DD')",
            LogicalType::Timestamp { zoned: false, .. } => {
                r"TO_TIMESTAMP_NTZ(REGEXP_REPLACE({value}, '^(.{19})$', '\\1.0'), 'YYYY-MM-DD HH24:MI:SS.FF')"
            }
            LogicalType::Timestamp { zoned: true, .. } => {
                r"TO_TIMESTAMP_TZ(REGEXP_REPLACE({value}, '^(.{19})([+-])', '\\1.0\\2'), 'YYYY-MM-DD HH24:MI:SS.FFTZH:TZM')"
            }
            _ => CAST,
        },
        ..Functions::STANDARD
    },
};
