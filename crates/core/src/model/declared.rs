//! SQL type names, as PostgreSQL prints them and as people write them.

use super::{LogicalType, MAX_DECIMAL_PRECISION};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DeclaredType {
    pub logical: LogicalType,
    /// The width of a text or binary type that has one.
    pub length: Option<u64>,
}

/// Stands for a `numeric` without precision.
pub const ANY_DECIMAL: LogicalType =
    LogicalType::Decimal { precision: 2 * MAX_DECIMAL_PRECISION, scale: MAX_DECIMAL_PRECISION };
const MAX_ARRAY_DIMENSIONS: usize = 6;

impl DeclaredType {
    /// Also takes the notation of `logical_type`, where no SQL type has the name.
    pub fn parse(text: &str) -> Option<Self> {
        let lower = text.to_lowercase();
        let element = lower.trim_end_matches(['[', ']', ' ']);
        let dimensions = lower[element.len()..].matches("[]").count();
        let Some(declared) = Self::parse_scalar(element).filter(|_| dimensions <= MAX_ARRAY_DIMENSIONS) else {
            return text.parse().ok().map(|logical| Self { logical, length: None });
        };
        Some(
            (0..dimensions)
                .fold(declared, |inner, _| Self { logical: LogicalType::List(inner.logical.into()), length: None }),
        )
    }

    fn parse_scalar(text: &str) -> Option<Self> {
        use LogicalType::*;
        let (before, rest) = text.split_once('(').unwrap_or((text, ")"));
        let (inside, after) = rest.split_once(')')?;
        let name = before.split_whitespace().chain(after.split_whitespace()).collect::<Vec<_>>().join(" ");
        let given = inside.split(',').map(str::trim).filter(|number| !matches!(*number, "" | "max"));
        let numbers: Vec<i32> = given.map(|number| number.parse().ok()).collect::<Option<_>>()?;
        let digits = match numbers[..] {
            [] => Some(6),
            [digits @ 0..=9] => Some(digits as u8),
            _ => None,
        };
        let sized = |logical, default| match numbers[..] {
            [] => Some(Self { logical, length: default }),
            [length] if length > 0 => Some(Self { logical, length: Some(length as u64) }),
            _ => None,
        };
        let logical = match name.as_str() {
            "text" | "string" | "varchar" | "character varying" | "nvarchar" | "varchar2" | "nvarchar2" | "bpchar"
            | "clob" => return sized(Text, None),
            "char" | "character" | "nchar" => return sized(Text, Some(1)),
            "bytea" | "binary" | "varbinary" | "varbyte" | "blob" => return sized(Binary, None),
            "numeric" | "decimal" | "number" => decimal(&numbers)?,
            "time" | "time without time zone" => Time { digits: digits?, zoned: false },
            "timetz" | "time with time zone" => Time { digits: digits?, zoned: true },
            "timestamp" | "timestamp without time zone" | "timestamp_ntz" | "datetime" | "datetime2" => {
                Timestamp { digits: digits?, zoned: false }
            }
            "timestamptz" | "timestamp with time zone" | "timestamp_tz" | "timestamp_ltz" | "datetimeoffset" => {
                Timestamp { digits: digits?, zoned: true }
            }
            "float" if matches!(numbers[..], [1..=24]) => Float,
            "float" => Double,
            _ if name.starts_with("interval") => Interval,
            _ if !numbers.is_empty() => return None,
            "boolean" | "bool" => Boolean,
            "tinyint" => LogicalType::signed(8),
            "smallint" | "int2" | "smallserial" => LogicalType::signed(16),
            "integer" | "int" | "int4" | "serial" => LogicalType::signed(32),
            "bigint" | "int8" | "bigserial" => LogicalType::signed(64),
            "oid" => Int { bits: 32, signed: false },
            "real" | "float4" => Float,
            "double precision" | "double" | "float8" => Double,
            "date" => Date,
            "uuid" => Uuid,
            "json" | "jsonb" | "variant" | "super" => Variant,
            _ => return None,
        };
        Some(Self { logical, length: None })
    }
}

/// PostgreSQL allows a scale below zero, and one above the precision.
fn decimal(numbers: &[i32]) -> Option<LogicalType> {
    let most = MAX_DECIMAL_PRECISION as i32;
    let (precision, scale) = match *numbers {
        [] => return Some(ANY_DECIMAL),
        [precision] => (precision, 0),
        [precision, scale] => (precision, scale),
        _ => return None,
    };
    ((1..=most).contains(&precision) && (-most..=most).contains(&scale)).then(|| LogicalType::Decimal {
        precision: (precision - scale.min(0)).max(scale) as u32,
        scale: scale.max(0) as u32,
    })
}

#[cfg(test)]
mod tests {
    use super::DeclaredType;

    #[test]
    fn names_of_sql_types() {
        let cases = [
            ("character varying(20)", Some(("string", Some(20)))),
            ("NVARCHAR(MAX)", Some(("string", None))),
            ("timestamp(3) with time zone", Some(("timestamp(ms,utc)", None))),
            ("numeric(5,-2)", Some(("decimal(7,0)", None))),
            ("numeric(2,5)", Some(("decimal(5,5)", None))),
            ("int8[][]", Some(("list<list<int64>>", None))),
            ("struct<A:uint8>", Some(("struct<A:uint8>", None))),
            ("varchar(0)", None),
            ("integer(3)", None),
            ("point", None),
        ];
        for (text, expected) in cases {
            let parsed = DeclaredType::parse(text).map(|declared| (declared.logical.to_string(), declared.length));
            assert_eq!(parsed.as_ref().map(|(logical, length)| (logical.as_str(), *length)), expected, "{text}");
        }
    }
}
