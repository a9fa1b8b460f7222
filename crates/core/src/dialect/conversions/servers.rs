//! The conversions of the database servers.

use super::*;

// https://www.postgresql.org/docs/current/datatype-datetime.html: only JSON has ISO 8601 under any DateStyle.
pub const POSTGRESQL: Conversions = Conversions {
    rules: &[
        &[
            FLOAT_TEXT,
            (&[Boolean, Document], &[Text], Cast),
            (&[Date], &[Text], Sql("(to_json({value}) #>> '{}')")),
            (&[Timestamp], &[Text], Sql("replace(to_json({value}) #>> '{}', 'T', ' ')")),
            // A cast would read backslashes as escapes.
            (&[Text], &[Binary], Sql("convert_to({value}, 'UTF8')")),
            (&[Binary], &[Text], Sql("convert_from({value}, 'UTF8')")),
            (&[Text], &[Boolean, ZonedTime, Interval, Document], Sql("CAST({value} AS {type})")),
        ],
        AT_UTC,
        PRINTED,
        PARSED,
    ],
    all_digits: Some("SET extra_float_digits = 3"),
    ..Conversions::SAFE
};

// https://dev.mysql.com/doc/refman/8.4/en/cast-functions.html: CAST takes few of the column types, so the column
// converts. In the default strict mode it refuses what it cannot read.
pub const MYSQL: Conversions = Conversions {
    rules: &[
        &[
            ONE_TIMESTAMP,
            (&[Double, Document], &[Text], Cast),
            // A FLOAT prints six digits.
            (&[Float], &[Text], Sql("({value} + 0e0)")),
            (&[Text], &[Binary, Document], Cast),
            (&[Text], &[Boolean], Sql("{bit}")),
            (&[Text], &[Integer, Decimal, Float, Double, Date, Time, Timestamp, Instant, Uuid], Sql("{exact}")),
        ],
        PRINTED,
    ],
    cast: "{value}",
    in_utc: Some("SET time_zone = '+00:00'"),
    ..Conversions::SAFE
};

// https://learn.microsoft.com/sql/t-sql/functions/cast-and-convert-transact-sql
const TRANSACT_SQL: &[Rule] = &[
    // The default style keeps six digits.
    (FLOATS, &[Text], Sql("CONVERT(NVARCHAR(MAX), {value}, 3)")),
    (&[Boolean], &[Text], Sql("CASE {value} WHEN 1 THEN 'true' WHEN 0 THEN 'false' END")),
    (&[Boolean], &[Integer, Decimal], Cast),
    (&[Text], &[Boolean], Sql("CAST({bit} AS BIT)")),
    (&[Date], &[Text], Sql("CONVERT(NVARCHAR(MAX), {value}, 23)")),
    (&[Time, Timestamp], &[Text], Sql("CONVERT(NVARCHAR(MAX), {value}, 121)")),
    (&[Uuid], &[Text], Sql("LOWER(CAST({value} AS NVARCHAR(36)))")),
    // The offset that a cast gives is always +00:00.
    (&[Timestamp], &[Instant], Cast),
    (&[Instant], &[Timestamp], Sql("CAST(SWITCHOFFSET({value}, '+00:00') AS {type})")),
    // Empty text would be 0.
    (&[Text], NUMBERS, Sql("CAST(CASE WHEN {value} = '' THEN 'empty' ELSE {exact} END AS {type})")),
];

pub const SQLSERVER: Conversions = Conversions {
    rules: &[
        // A cast gives UTF-16.
        &[(
            &[Text],
            &[Binary],
            Sql("CAST(CAST({value} COLLATE Latin1_General_100_CI_AS_SC_UTF8 AS VARCHAR(MAX)) AS VARBINARY(MAX))"),
        )],
        TRANSACT_SQL,
        PARSED,
    ],
    ..Conversions::SAFE
};

// A pool has no UTF-8 collation, so its text does not become bytes.
pub const SYNAPSE: Conversions = Conversions { rules: &[TRANSACT_SQL, PARSED], ..Conversions::SAFE };

// https://docs.oracle.com/en/database/oracle/oracle-database/23/sqlrf/Format-Models.html: without a format, NLS
// settings choose one. CAST gives no LOB, and would take the session's zone.
pub const ORACLE: Conversions = Conversions {
    rules: &[&[
        (&[Boolean], &[Text], Sql("CASE {value} WHEN 1 THEN 'true' WHEN 0 THEN 'false' END")),
        (&[Boolean], &[Integer, Decimal], KEEP),
        (&[Integer], &[Text], Sql("TO_CHAR({value})")),
        (NUMBERS, &[Text], Sql("TO_CHAR({value}, 'TM9', 'NLS_NUMERIC_CHARACTERS=''.,''')")),
        (&[Date], &[Text], Sql("TO_CHAR({value}, 'YYYY-MM-DD')")),
        (&[Timestamp], &[Text], Sql("TO_CHAR({value}, 'YYYY-MM-DD HH24:MI:SS.FF9')")),
        (&[Instant], &[Text], Sql("TO_CHAR({value}, 'YYYY-MM-DD HH24:MI:SS.FF9TZH:TZM')")),
        (&[Text], &[Boolean], Sql("TO_NUMBER({bit})")),
        // The point becomes whatever the session has for one.
        (&[Text], &[Integer], EXACT),
        (&[Text], NUMBERS, Sql("CAST(REPLACE({exact}, '.', SUBSTR(TO_CHAR(0.5, 'FM0D0'), 2, 1)) AS {type})")),
        (&[Text], &[Date], Sql("TO_DATE({exact}, 'YYYY-MM-DD')")),
        (&[Text], &[Timestamp], Sql("TO_TIMESTAMP(REPLACE({exact}, 'T', ' '), 'YYYY-MM-DD HH24:MI:SS.FF9')")),
        (&[Text], &[Instant], Sql("TO_TIMESTAMP_TZ(REPLACE({exact}, 'T', ' '), 'YYYY-MM-DD HH24:MI:SS.FF9TZH:TZM')")),
        // A cast would read the text as hexadecimal.
        (&[Text], &[Binary], Sql("UTL_RAW.CAST_TO_RAW({value})")),
        (&[Timestamp], &[Instant], Sql("FROM_TZ({value}, 'UTC')")),
        (&[Instant], &[Timestamp], Sql("SYS_EXTRACT_UTC({value})")),
    ]],
    // What Oracle has no type for is staged as text, perhaps in a CLOB.
    read: |logical| {
        use LogicalType as Own;
        let is_plain = matches!(logical, Own::Null | Own::Time { .. } | Own::Uuid | Own::Interval | Own::Variant);
        (is_plain || logical.is_nested() || logical.precision() > Some(38)).then_some("{value}")
    },
    ..Conversions::SAFE
};

// https://www.ibm.com/docs/en/db2/11.5?topic=types-casting-between-data: a number has no cast to a CLOB, and the
// text of a date follows the territory.
pub const DB2: Conversions = Conversions {
    rules: &[
        &[
            ONE_TIMESTAMP,
            (&[Date, Time], &[Text], Sql("CHAR({value}, JIS)")),
            (&[Timestamp], &[Text], Sql("VARCHAR_FORMAT({value}, 'YYYY-MM-DD HH24:MI:SS.FF9')")),
            (&[Text], &[Binary], Sql("BLOB({value})")),
        ],
        PRINTED,
        PARSED,
    ],
    text: Some("VARCHAR(32672 OCTETS)"),
    ..Conversions::SAFE
};

// https://www.ibm.com/docs/en/netezza?topic=extensions-conversion-functions
const TO_CHAR: &[Rule] = &[
    (&[Date], &[Text], Sql("TO_CHAR({value}, 'YYYY-MM-DD')")),
    (&[Timestamp], &[Text], Sql("TO_CHAR({value}, 'YYYY-MM-DD HH24:MI:SS.US')")),
];

pub const NETEZZA: Conversions =
    Conversions { rules: &[&[ONE_TIMESTAMP], TO_CHAR, PRINTED, PARSED], ..Conversions::SAFE };

pub const YELLOWBRICK: Conversions = Conversions { rules: &[AT_UTC, TO_CHAR, PRINTED, PARSED], ..Conversions::SAFE };

// https://www.sqlite.org/lang_expr.html#castexpr: a CAST never fails, and keeps 15 digits of a double. So the column
// converts, which in a STRICT table refuses what it cannot hold.
pub const SQLITE: Conversions = Conversions {
    rules: &[
        &[
            (FLOATS, &[Text], Sql("IIF({value} IS NULL, NULL, quote({value}))")),
            (&[Text], &[Integer, Float, Double], KEEP),
            (&[Text], &[Boolean], Sql("{bit}")),
            (&[Text], &[Binary], Sql("CAST({value} AS BLOB)")),
        ],
        PRINTED,
    ],
    cast: "{value}",
    ..Conversions::SAFE
};
