//! https://duckdb.org/docs/stable/data/csv/overview and https://duckdb.org/docs/stable/data/json/loading_json

use super::*;

macro_rules! read_csv {
    ($more:literal) => {
        concat!(
            "read_csv([{paths}], columns = {{fields}}, auto_detect = false, strict_mode = true, null_padding = false, ",
            "allow_quoted_nulls = false, hive_partitioning = false, max_line_size = 33554432, buffer_size = 67108864, ",
            "compression = '{compression}', encoding = '{encoding}', {options}, ",
            $more,
            ")"
        )
    };
}

macro_rules! of_kind {
    ($kind:literal, $built:literal) => {
        concat!(
            "CASE coalesce(json_type({value}), 'NULL') WHEN 'NULL' THEN NULL WHEN '",
            $kind,
            "' THEN ",
            $built,
            " ELSE error('not an ",
            $kind,
            ": ' || CAST({value} AS VARCHAR)) END"
        )
    };
}

// Its parser reads a fraction as a double. So each number becomes a string first, between two noncharacters.
const READ_JSON: &str = concat!(
    "INSERT INTO {table} ({targets})\nSELECT {values}\nFROM (SELECT CAST(replace(replace(replace(",
    r#"regexp_replace(json, '("(?:[^"\\]|\\.)*")|(-?[0-9][0-9.eE+-]*)', '\1' || chr(1) || '\2' || chr(2), 'g'), "#,
    r#"chr(1) || chr(2), ''), chr(1), '"' || chr(64976)), chr(2), chr(64977) || '"') AS JSON) AS line"#,
    "\n      FROM read_ndjson_objects([{paths}], compression = '{compression}', hive_partitioning = false))",
    "\nWHERE CASE json_type(line) WHEN 'OBJECT' THEN true ELSE error('a line is not an object') END"
);

macro_rules! text {
    () => {
        r#"regexp_replace(json_extract_string({value}, '$'), '"?\x{FDD0}|\x{FDD1}"?', '', 'g')"#
    };
}

pub const LOADER: TextLoader = TextLoader {
    locations: None,
    max_paths: 1000,
    source: |_| "",
    csv: CsvLoader {
        statements: &[concat!(
            "INSERT INTO {table} ({targets})\nSELECT {values}\nFROM ",
            read_csv!("header = {has_header}"),
            "\nWHERE {filter}"
        )],
        header_check: Some(concat!(
            "(SELECT count(error(file || ' has another header')) FROM (SELECT file FROM ",
            read_csv!("header = false, filename = 'file'"),
            " GROUP BY file HAVING count(*) FILTER ({header}) = 0)) = 0"
        )),
        options: |csv, nulls, literal| {
            refuse(&[(csv.delimiter.len() > 4, "a delimiter of more than four bytes")])?;
            let nulls: String = nulls.iter().map(|null| format!(", {}", literal(null))).collect();
            Ok(format!(
                "delim = {}, quote = {}, escape = {}, nullstr = [''{nulls}], skip = {}",
                literal(&csv.delimiter),
                literal(&mark(csv.quote)),
                literal(&mark(csv.escape.or(csv.quote))),
                csv.title_lines
            ))
        },
        // It fails on the characters that Windows-1252 adds to Latin-1.
        encodings: &[("UTF-8", "utf-8"), ("UTF-16LE", "utf-16"), ("windows-1252", "latin-1")],
        max_nulls: usize::MAX,
        keeps_empty_text: true,
        skips_byte_order_mark: true,
        value: "{field}",
    },
    json: Some(JsonLoader {
        statements: &[READ_JSON],
        row: Some("line"),
        member: "json_extract({value}, '$.*')[list_position(json_keys({value}), {name_text})]",
        member_in_any_case: Some(
            "json_extract({value}, '$.*')[list_position([lower(key) FOR key IN json_keys({value})], {lower_text})]",
        ),
        folds_keys: false,
        text: text!(),
        document: text!(),
        nested: Some(JsonNested {
            list: of_kind!("ARRAY", "[{inner} FOR {item} IN json_extract({value}, '$[*]')]"),
            map: Some(of_kind!(
                "OBJECT",
                "map(json_keys({value}), [{inner} FOR {item} IN json_extract({value}, '$.*')])"
            )),
            structure: of_kind!("OBJECT", "struct_pack({inner})"),
            field: "{name} := {inner}",
        }),
    }),
    compressions: &[(UNCOMPRESSED, "uncompressed", &[]), ("gzip", "gzip", &[]), ("zstd", "zstd", &[])],
    field: "{name_text}: '{type}'",
    text_type: "VARCHAR",
    functions: Functions {
        replace: "regexp_replace({value}, {pattern}, {replacement}, 'g')",
        matches: "regexp_matches({value}, {pattern})",
        guard: Some("CASE WHEN {is_valid} THEN {cast} WHEN {raw} IS NOT NULL THEN error({message} || {raw}) END"),
        ..Functions::STANDARD
    },
};
