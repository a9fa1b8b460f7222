//! https://dev.mysql.com/doc/refman/8.4/en/load-data.html and https://mariadb.com/kb/en/load-data-infile/

use super::*;
use crate::dialect::{Paths, Wildcards};

pub const MYSQL: TextLoader = TextLoader {
    locations: Some(&Loader { paths: Paths::Folder, wildcards: Wildcards::NONE, ..Loader::STANDARD }),
    max_paths: 1,
    source: |_| "",
    csv: CsvLoader {
        // LOCAL makes a bad row a warning. The subquery has two rows after one, which is an error.
        statements: &[
            "SET SESSION sql_mode = CONCAT_WS(',', NULLIF(@@sql_mode, ''), 'STRICT_ALL_TABLES,NO_ZERO_DATE,NO_ZERO_IN_DATE')",
            "CREATE TEMPORARY TABLE {stage} ({fields}) CHARACTER SET utf8mb4 COLLATE utf8mb4_bin",
            "LOAD DATA LOCAL INFILE {paths} INTO TABLE {stage} CHARACTER SET {encoding} {options}",
            "SET @bad_rows = @@warning_count",
            "INSERT INTO {table} ({targets})\nSELECT {values}\nFROM {stage}\nWHERE {filter}\n  \
             AND (SELECT 1 UNION ALL SELECT 1 FROM DUAL WHERE @bad_rows > 0) = 1",
            "DROP TEMPORARY TABLE {stage}",
        ],
        header_check: None,
        options: |csv, _, literal| {
            refuse(&[(csv.escape.is_some(), ESCAPE), (!csv.delimiter.is_ascii(), "a delimiter outside ASCII")])?;
            Ok(format!(
                "FIELDS TERMINATED BY {} OPTIONALLY ENCLOSED BY {} ESCAPED BY '' LINES TERMINATED BY '{}' IGNORE {} LINES",
                literal(&csv.delimiter),
                literal(&mark(csv.quote)),
                csv.line_end.escape_default(),
                skipped_lines(csv)
            ))
        },
        encodings: &[
            ("UTF-8", "utf8mb4"),
            ("windows-1252", "latin1"),
            ("windows-1250", "cp1250"),
            ("windows-1251", "cp1251"),
        ],
        max_nulls: 0,
        keeps_empty_text: false,
        skips_byte_order_mark: false,
        // It reads the word NULL as NULL, and a comparison would ignore blanks at the end.
        value: "IF(LENGTH({field}) = 0, NULL, IFNULL({field}, 'NULL'))",
    },
    json: None,
    compressions: &[(UNCOMPRESSED, "", &[])],
    field: "{name} {type}",
    text_type: "LONGTEXT",
    functions: Functions {
        group: "$",
        matches: "{value} REGEXP {pattern}",
        // The insert converts text to a number, and in strict mode fails where that would change it.
        cast: |logical| match logical {
            LogicalType::Boolean => "REPLACE(REPLACE({value}, 'true', '1'), 'false', '0')",
            // CONVERT_TZ leaves a value outside the range of TIMESTAMP as it is.
            LogicalType::Timestamp { zoned: true, .. } => {
                "CAST(LEFT({value}, CHAR_LENGTH({value}) - 6) AS DATETIME(6)) \
                 - INTERVAL TIME_TO_SEC(CONCAT(REPLACE(RIGHT({value}, 6), '+', ''), ':00')) SECOND"
            }
            _ => "{value}",
        },
        concat: "CONCAT({left}, {right})",
        ..Functions::STANDARD
    },
};

pub const MARIADB: TextLoader = TextLoader { functions: Functions { group: "\\", ..MYSQL.functions }, ..MYSQL };
