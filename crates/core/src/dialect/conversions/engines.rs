//! The conversions of the query engines.

use super::*;

// https://duckdb.org/docs/stable/sql/data_types/typecasting
pub const DUCKDB: Conversions = Conversions {
    rules: &[
        &[
            FLOAT_TEXT,
            (&[Boolean, Interval, Document], &[Text], Cast),
            (&[Nested], &[Text], Sql("CAST(to_json({value}) AS VARCHAR)")),
            (&[Nested], &[Document], Sql("to_json({value})")),
            // A cast would read backslashes as escapes, and refuse all but ASCII.
            (&[Text], &[Binary], Sql("encode({value})")),
            (&[Binary], &[Text], Sql("decode({value})")),
            (&[Text], &[Boolean, Interval, Document], Cast),
        ],
        AT_UTC,
        PRINTED,
        PARSED,
    ],
    reshape: Some(Reshape {
        structure: "CASE WHEN {value} IS NOT NULL THEN row({inner}) END",
        field: "struct_extract({value}, {name_text})",
        field_at: Some("struct_extract_at({value}, {position})"),
        missing: "NULL",
        list: Some("[{inner} FOR {item} IN {value}]"),
        map: Some(("map(map_keys({value}), [{inner} FOR {item} IN map_values({value})])", "{item}")),
        is_typed: false,
        alters_by_name: true,
    }),
    ..Conversions::SAFE
};

// https://clickhouse.com/docs/sql-reference/functions/type-conversion-functions
pub const CLICKHOUSE: Conversions = Conversions {
    rules: &[
        &[
            FLOAT_TEXT,
            ONE_TIMESTAMP,
            (&[Boolean], &[Text], Cast),
            (&[Text, Binary], &[Text, Binary], Cast),
            (&[Nested], &[Text], Sql("toJSONString({value})")),
            (&[Integer], &[Integer], Like("accurateCast({value}, {column_type_text})")),
            // It would take February 31 for a day of March.
            (
                &[Text],
                &[Date],
                Sql(
                    "if(throwIf(ifNull(ifNull(toString(toDate32OrNull({value})), '') != {value}, 0), 'not a date') = 0, CAST(toDate32OrNull({value}) AS {column_type}), NULL)",
                ),
            ),
            // Text that does not parse would become NULL in a Nullable type.
            (
                &[Text],
                &[Boolean, Integer, Decimal, Float, Double, Time, Timestamp, Instant, Uuid, Unknown],
                Sql("if(isNull({value}), NULL, accurateCast(assumeNotNull({exact}), {type_text}))"),
            ),
        ],
        PRINTED,
    ],
    cast: "CAST({value} AS {column_type})",
    // Integers are read as Int128.
    read: |logical| matches!(logical, LogicalType::Int { .. }).then_some("accurateCast({value}, {column_type_text})"),
    reshape: Some(Reshape {
        structure: "tuple({inner})",
        field: "tupleElement({value}, {name_text})",
        field_at: Some("tupleElement({value}, {position})"),
        missing: "defaultValueOfTypeName({column_type_text})",
        list: Some("arrayMap({item} -> {inner}, {value})"),
        map: Some(("mapApply((key_of_{item}, {item}) -> (key_of_{item}, {inner}), {value})", "{item}")),
        is_typed: false,
        alters_by_name: true,
    }),
    ..Conversions::SAFE
};

// https://spark.apache.org/docs/latest/sql-ref-ansi-compliance.html#cast
const SPARK_RULES: &[Rule] = &[
    FLOAT_TEXT,
    (&[Boolean, Interval], &[Text], Cast),
    (&[Text], &[Binary], Cast),
    (&[Binary], &[Text], Cast),
    (&[Nested, Document], &[Text], Sql("to_json({value})")),
    (&[Text], &[Document], Sql("parse_json({value})")),
    // A cast would take the session's zone.
    (
        &[Instant],
        &[Timestamp],
        Sql("(TIMESTAMP_NTZ '1970-01-01 00:00:00' + INTERVAL '0.000001' SECOND * unix_micros({value}))"),
    ),
    (&[Timestamp], &[Instant], Sql("CAST(concat(CAST({value} AS STRING), 'Z') AS TIMESTAMP)")),
    // Outside ANSI mode, a cast makes NULL of what it cannot read.
    (
        &[Text],
        &[Boolean, Integer, Decimal, Float, Double, Date, Timestamp, Instant],
        Sql(
            "coalesce(try_cast({exact} AS {type}), IF({value} IS NULL, NULL, raise_error(concat('cannot convert ', {value}))))",
        ),
    ),
];

const SPARK_RESHAPE: Reshape = Reshape {
    structure: "IF({value} IS NULL, NULL, struct({inner}))",
    field: "{value}.{name}",
    field_at: None,
    missing: "NULL",
    list: Some("transform({value}, {item} -> {inner})"),
    map: Some(("transform_values({value}, (key_of_{item}, {item}) -> {inner})", "{item}")),
    is_typed: false,
    alters_by_name: false,
};

pub const SPARK: Conversions = Conversions {
    // The insert refuses an overflow. A cast would wrap it, unless the session is in ANSI mode.
    rules: &[&[(&[Integer], &[Integer], KEEP)], SPARK_RULES, PRINTED],
    ..DATABRICKS
};

// COPY INTO wants the column's very type, where Spark's insert widens by itself.
pub const DATABRICKS: Conversions = Conversions {
    rules: &[SPARK_RULES, PRINTED],
    reshape: Some(SPARK_RESHAPE),
    by_name: Some(
        "from_json(to_json({value}, map('timestampFormat', 'yyyy-MM-dd HH:mm:ss.SSSSSSXXX', 'timestampNTZFormat', 'yyyy-MM-dd HH:mm:ss.SSSSSS')), {type_text}, map('mode', 'FAILFAST'))",
    ),
    ..Conversions::SAFE
};

// https://trino.io/docs/current/functions/conversion.html, and datetime.html and binary.html beside it
pub const TRINO: Conversions = Conversions {
    rules: &[
        &[
            FLOAT_TEXT,
            (&[Text], &[Boolean], Cast),
            (&[Text], &[Binary], Sql("to_utf8({value})")),
            (&[Nested], &[Text], Sql("json_format(CAST({value} AS JSON))")),
            (&[Timestamp], &[Instant], Sql("with_timezone({value}, 'UTC')")),
            (&[Instant], &[Timestamp], Sql("CAST(at_timezone({value}, 'UTC') AS {type})")),
        ],
        PRINTED,
        PARSED,
    ],
    // The Hive connector has no zones or UUIDs.
    read: |logical| match logical {
        LogicalType::Timestamp { zoned: true, .. } => Some("with_timezone({value}, 'UTC')"),
        LogicalType::Uuid => Some("CAST({value} AS UUID)"),
        _ => None,
    },
    reads_parts: true,
    by_name: Some("CAST(CAST({value} AS JSON) AS {type})"),
    reshape: Some(Reshape { structure: "IF({value} IS NULL, NULL, ROW({inner}))", ..SPARK_RESHAPE }),
    ..Conversions::SAFE
};

// Its queries are Trino's, and it has one timestamp.
pub const ATHENA: Conversions = Conversions { rules: &[&[ONE_TIMESTAMP], TRINO.rules[0], PRINTED, PARSED], ..TRINO };

// https://docs.databend.com/sql/sql-functions/conversion-functions/
pub const DATABEND: Conversions = Conversions {
    rules: &[
        &[
            FLOAT_TEXT,
            ONE_TIMESTAMP,
            (&[Boolean, Document], &[Text], Cast),
            (&[Text], &[Boolean, Binary], Sql("CAST({value} AS {type} NULL)")),
            (&[Nested], &[Text], Sql("CAST(CAST({value} AS VARIANT NULL) AS VARCHAR NULL)")),
            (
                &[Text],
                &[Integer, Decimal, Float, Double, Date, Timestamp, Instant],
                Sql("CAST({exact} AS {type} NULL)"),
            ),
        ],
        PRINTED,
    ],
    cast: "CAST({value} AS {type} NULL)",
    reshape: Some(Reshape {
        structure: "IF({value} IS NULL, NULL, TUPLE({inner}))",
        field: "{value}[{name_text}]",
        field_at: None,
        missing: "NULL",
        list: None,
        map: None,
        is_typed: false,
        alters_by_name: true,
    }),
    in_utc: Some("SET timezone = 'UTC'"),
    ..Conversions::SAFE
};
