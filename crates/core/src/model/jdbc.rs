//! `column_data_type`: from a logical type to a `java.sql.Types` id, and back from any driver's id.

use std::fmt;

use super::{Column, LENGTH_CAP, LogicalType, MAX_DECIMAL_PRECISION, MIN_LENGTH};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct JdbcType {
    pub id: i32,
    pub name: &'static str,
}

impl fmt::Display for JdbcType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}|{}", self.id, self.name)
    }
}

impl JdbcType {
    pub fn of(logical: &LogicalType) -> Self {
        use LogicalType::*;
        let (id, name) = match logical {
            Null => (0, "NULL"),
            Boolean => (16, "BOOLEAN"),
            Int { signed: false, .. } => return Self::of(&logical.without_unsigned()),
            Int { bits: 8, .. } => (-6, "TINYINT"),
            Int { bits: 16, .. } => (5, "SMALLINT"),
            Int { bits: 32, .. } => (4, "INTEGER"),
            Int { .. } => (-5, "BIGINT"),
            Decimal { .. } => (3, "DECIMAL"),
            Float16 | Float => (7, "REAL"),
            Double => (8, "DOUBLE"),
            Text | Enum | Json => (12, "VARCHAR"),
            Binary | Bson => (-3, "VARBINARY"),
            Fixed(_) => (-2, "BINARY"),
            Date => (91, "DATE"),
            Time { zoned: false, .. } => (92, "TIME"),
            Time { zoned: true, .. } => (2013, "TIME_WITH_TIMEZONE"),
            Timestamp { zoned: false, .. } | Int96 => (93, "TIMESTAMP"),
            Timestamp { zoned: true, .. } => (2014, "TIMESTAMP_WITH_TIMEZONE"),
            List(_) => (2003, "ARRAY"),
            Map(..) | Struct(_) => (2002, "STRUCT"),
            Uuid | Interval | Duration { .. } | Months | Variant | Geometry | Geography => (1111, "OTHER"),
        };
        Self { id, name }
    }
}

/// How far the type read from a legacy row can be relied on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    Exact,
    /// A decimal whose precision is estimated from its printed length.
    EstimatedPrecision,
    /// A known id that says too little about its values; text holds their printed form.
    Opaque,
    Unrecognized,
}

impl Column {
    pub fn jdbc_id(&self) -> Option<i32> {
        self.data_type.split('|').next()?.trim().parse().ok()
    }

    /// The type that the legacy row alone implies. Vendor ids are those of the SQL Server (-145 to -160),
    /// Oracle (-13, -10x, 10x, 999, 20xx), Snowflake (5000x) and Db2 (-1000xx, -9x, -3xx) drivers.
    pub fn read_legacy_type(&self) -> (LogicalType, Reading) {
        use LogicalType::*;
        // Several drivers report no scale for a clock that has fractions.
        let digits = self.scale.filter(|scale| *scale > 0).map_or(6, |scale| scale.min(9) as u8);
        let Some(id) = self.jdbc_id() else { return (Text, Reading::Unrecognized) };
        let logical = match id {
            0 => Null,
            -7 | 16 => Boolean,
            // SQL Server's TINYINT runs from 0 to 255, and everyone else's from -128 to 127.
            -6 | 5 => LogicalType::signed(16),
            4 => LogicalType::signed(32),
            // Snowflake calls NUMBER(38,0) a BIGINT; no real one prints this long.
            -5 if self.length.is_some_and(|length| length > 32) => Decimal { precision: 38, scale: 0 },
            -5 => LogicalType::signed(64),
            2 | 3 => return self.legacy_decimal(),
            -148 => Decimal { precision: 19, scale: 4 },
            -146 => Decimal { precision: 10, scale: 4 },
            7 | 100 => Float,
            6 | 8 | 101 => Double,
            1 | 12 | -1 | 2005 | -15 | -9 | -16 | 2011 | 999 | -95 | -96 | -99 | -350 => Text,
            2009 | -152 | -370 | 70 | -8 => Text,
            -159 | 2016 => Json,
            -2 | -3 | -4 | 2004 | -98 => Binary,
            91 => Date,
            92 | -154 => Time { digits, zoned: false },
            2013 => Time { digits, zoned: true },
            93 | -151 | -150 | -100 | 50002 => Timestamp { digits, zoned: false },
            2014 | -155 | -101 | -102 | 50000 | 50001 | -100010 => Timestamp { digits, zoned: true },
            -145 | -11 => Uuid,
            1111
            | 2000..=2003
            | 2006..=2008
            | 2012
            | -153
            | -158..=-156
            | -160
            | -108..=-103
            | -14
            | -13
            | -10
            | 50003..=50006
            | -100001
            | -100008
            | -360 => {
                return (Text, Reading::Opaque);
            }
            _ => return (Text, Reading::Unrecognized),
        };
        (logical, Reading::Exact)
    }

    fn legacy_decimal(&self) -> (LogicalType, Reading) {
        let printed = self.length.filter(|length| *length > 0).map_or(LENGTH_CAP, |length| length as u64);
        let printed = printed.min(MAX_DECIMAL_PRECISION.into()) as u32;
        let scale = match self.scale {
            // Oracle's "not set": the printed digits may stand on either side of the point.
            None | Some(-127) => {
                let side = printed.max(MIN_LENGTH as u32);
                return (LogicalType::Decimal { precision: 2 * side, scale: side }, Reading::Exact);
            }
            // pgjdbc reports a negative scale as 2048 more than it is.
            Some(..0 | 1048..=2047) => 0,
            Some(scale) => (scale as u32).min(MAX_DECIMAL_PRECISION),
        };
        (LogicalType::Decimal { precision: printed.max(scale + 1), scale }, Reading::EstimatedPrecision)
    }
}
