//! The conversions of the cloud warehouses.

use super::*;

// Pages are under https://docs.aws.amazon.com/redshift/latest/dg/. c_Supported_data_types.html has no conversion
// between BOOLEAN and text. query-super.html: a cast of SUPER that does not fit is NULL, so none is used.
pub const REDSHIFT: Conversions = Conversions {
    rules: &[
        &[
            FLOAT_TEXT,
            // JSON_SERIALIZE.html, JSON_PARSE.html
            (&[Document], &[Text], Sql("JSON_SERIALIZE({value})")),
            (&[Text], &[Document], Sql("JSON_PARSE({value})")),
            // r_FORMAT_strings.html
            (&[Date], &[Text], Sql("TO_CHAR({value}, 'YYYY-MM-DD')")),
            (&[Timestamp], &[Text], Sql("TO_CHAR({value}, 'YYYY-MM-DD HH24:MI:SS.US')")),
            // r_VARBYTE_type.html: it gives UTF-8.
            (&[Text], &[Binary], Sql("CAST({value} AS VARBYTE(16777216))")),
        ],
        AT_UTC,
        PRINTED,
        PARSED,
    ],
    // r_extra_float_digits.html
    all_digits: Some("SET extra_float_digits TO 2"),
    ..Conversions::SAFE
};

// Pages are under https://docs.snowflake.com/en/sql-reference/functions/. A COPY allows only the functions in
// https://docs.snowflake.com/en/user-guide/data-load-transform.
pub const SNOWFLAKE: Conversions = Conversions {
    rules: &[
        &[
            FLOAT_TEXT,
            (&[Boolean, Document], &[Text], Cast),
            (&[Text], &[Boolean], Cast),
            (&[Text], &[Document], Sql("PARSE_JSON({value})")),
            // to_char: the default formats keep three fractional digits, or none.
            (&[Date], &[Text], Sql("TO_CHAR({value}, 'YYYY-MM-DD')")),
            (&[Time], &[Text], Sql("TO_CHAR({value}, 'HH24:MI:SS.FF9')")),
            (&[Timestamp], &[Text], Sql("TO_CHAR({value}, 'YYYY-MM-DD HH24:MI:SS.FF9')")),
            (&[Instant], &[Text], Sql("TO_CHAR({value}, 'YYYY-MM-DD HH24:MI:SS.FF9TZH:TZM')")),
            (&[Text], &[Date], Sql("TO_DATE({exact}, 'YYYY-MM-DD')")),
            // to_binary: a cast reads hexadecimal.
            (&[Text], &[Binary], Sql("TO_BINARY({value}, 'UTF-8')")),
            (&[Binary], &[Text], Sql("TO_CHAR({value}, 'UTF-8')")),
            // to_timestamp: a cast follows the session's TIMEZONE.
            (&[Instant], &[Timestamp], Sql("CAST(CONVERT_TIMEZONE('UTC', {value}) AS {type})")),
            (
                &[Timestamp],
                &[Instant],
                Sql(
                    "TO_TIMESTAMP_TZ(TO_CHAR({value}, 'YYYY-MM-DD HH24:MI:SS.FF9') || ' +00:00', 'YYYY-MM-DD HH24:MI:SS.FF9 TZH:TZM')",
                ),
            ),
        ],
        PRINTED,
        PARSED,
    ],
    text: Some("VARCHAR"),
    // Every value arrives in a VARIANT, from which a date casts only to DATE.
    read: |logical| match logical {
        // The vectorized scanner shows NULL as JSON's null.
        _ if logical.is_nested() => Some("IFF(IS_NULL_VALUE({value}), NULL, {value})"),
        _ => Some("CAST({value} AS {type})"),
    },
    ..Conversions::SAFE
};

// https://docs.cloud.google.com/bigquery/docs/reference/standard-sql/conversion_functions: an array casts only to its
// own type, and nothing nested casts to text.
pub const BIGQUERY: Conversions = Conversions {
    rules: &[
        &[
            (&[Boolean, Interval, Binary], &[Text], Cast),
            (&[Text], &[Boolean, Binary, Interval], Cast),
            // The text of a cast is documented as approximate. That of JSON reads back as the same number.
            (FLOATS, &[Text], Sql("IF({value} IS NULL, NULL, TRIM(TO_JSON_STRING({value}), '\"'))")),
            (&[Nested, Document], &[Text], Sql("IF({value} IS NULL, NULL, TO_JSON_STRING({value}))")),
            (&[Nested], &[Document], Sql("IF({value} IS NULL, NULL, TO_JSON({value}))")),
            (&[Text], &[Document], Sql("PARSE_JSON({value})")),
            (&[Instant], &[Timestamp], Sql("DATETIME({value}, 'UTC')")),
            (&[Timestamp], &[Instant], Sql("TIMESTAMP({value}, 'UTC')")),
        ],
        PRINTED,
        PARSED,
    ],
    read: |logical| match logical {
        // That a UUID arrives as BYTES is unconfirmed. If it does not, this fails.
        LogicalType::Uuid => Some(r"REGEXP_REPLACE(TO_HEX({value}), '^(.{8})(.{4})(.{4})(.{4})', '\\1-\\2-\\3-\\4-')"),
        // These arrive as TIMESTAMP, and perhaps as BYTES.
        LogicalType::Timestamp { zoned: false, .. } => Some("DATETIME({value}, 'UTC')"),
        LogicalType::Json => Some("CAST({value} AS {type})"),
        _ => None,
    },
    reads_parts: true,
    reshape: Some(Reshape {
        structure: "IF({value} IS NULL, NULL, {type}({inner}))",
        field: "{value}.{name}",
        field_at: None,
        missing: "CAST(NULL AS {type})",
        list: Some("ARRAY(SELECT {inner} FROM UNNEST({value}) AS {item} WITH OFFSET AS {item}_at ORDER BY {item}_at)"),
        map: Some((
            "IF({value} IS NULL, NULL, {type}(ARRAY(SELECT AS STRUCT CAST({item}.`key` AS {key_type}) AS `key`, {inner} AS `value` FROM UNNEST({value}.`key_value`) AS {item} WITH OFFSET AS {item}_at ORDER BY {item}_at)))",
            "{item}.`value`",
        )),
        is_typed: true,
        alters_by_name: false,
    }),
    ..Conversions::SAFE
};

// https://docs.exasol.com/db/latest/sql_references/formatmodels.htm: without a format, NLS settings choose one.
pub const EXASOL: Conversions = Conversions {
    rules: &[
        &[
            ONE_TIMESTAMP,
            (&[Decimal], &[Text], Sql("REPLACE(TO_CHAR({value}), ',', '.')")),
            (&[Date], &[Text], Sql("TO_CHAR({value}, 'YYYY-MM-DD')")),
            (&[Timestamp], &[Text], Sql("TO_CHAR({value}, 'YYYY-MM-DD HH24:MI:SS.FF9')")),
            (&[Text], &[Integer, Uuid], EXACT),
            (&[Text], NUMBERS, Sql("CAST(REPLACE({exact}, '.', SUBSTR(TO_CHAR(0.5, '0D0'), -2, 1)) AS {type})")),
            (&[Text], &[Boolean], Cast),
            (&[Text], &[Date], Sql("TO_DATE({exact}, 'YYYY-MM-DD')")),
            (&[Text], &[Timestamp], Sql("TO_TIMESTAMP(REPLACE({exact}, 'T', ' '), 'YYYY-MM-DD HH24:MI:SS.FF9')")),
        ],
        PRINTED,
    ],
    in_utc: Some("ALTER SESSION SET TIME_ZONE = 'UTC'"),
    ..Conversions::SAFE
};

// https://docs.firebolt.io/reference-sql/data-types
pub const FIREBOLT: Conversions = Conversions {
    rules: &[
        &[FLOAT_TEXT, (&[Text], &[Binary], Sql("CAST(REPLACE({value}, CHR(92), CHR(92) || CHR(92)) AS BYTEA)"))],
        AT_UTC,
        PRINTED,
        PARSED,
    ],
    ..Conversions::SAFE
};
