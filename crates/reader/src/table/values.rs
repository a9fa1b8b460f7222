//! Arrays in a table's type: of values that a file holds in another, and of those that a log writes as text.

use std::sync::Arc;

use arrow_array::{
    ArrayRef, BinaryArray, BooleanArray, Decimal128Array, Float32Array, Float64Array, Int64Array, NullArray,
};
use schema_profile_core::model::LogicalType::{self, *};
use schema_profile_core::model::calendar::SECONDS_PER_DAY;
use schema_profile_core::model::scalar::Scalar;
use schema_profile_core::text::dates;

/// `None` if a value does not fit the type.
pub(crate) fn array_of(values: &[Option<Scalar>], logical: &LogicalType) -> Option<ArrayRef> {
    fn each<'a, T, A: FromIterator<Option<T>>>(
        values: &'a [Option<Scalar>],
        convert: impl Fn(&'a Scalar) -> Option<T>,
    ) -> Option<A> {
        values.iter().map(|value| value.as_ref().map_or(Some(None), |value| convert(value).map(Some))).collect()
    }
    Some(match logical {
        _ if values.iter().all(Option::is_none) => Arc::new(NullArray::new(values.len())),
        Boolean => Arc::new(each::<_, BooleanArray>(values, |value| match value {
            Scalar::Boolean(value) => Some(*value),
            _ => None,
        })?),
        Float => Arc::new(each::<_, Float32Array>(values, |value| match value {
            Scalar::Float(value) => Some(*value),
            _ => None,
        })?),
        Double => Arc::new(each::<_, Float64Array>(values, |value| match *value {
            Scalar::Double(value) => Some(value),
            Scalar::Float(value) => Some(value.into()),
            Scalar::Exact { unscaled, scale: 0 } => i32::try_from(unscaled).ok().map(f64::from),
            _ => None,
        })?),
        Decimal { precision, scale } => {
            let decimals: Decimal128Array = each(values, |value| {
                rescale(value, *scale).filter(|unscaled| unscaled.unsigned_abs() < 10_u128.pow(*precision))
            })?;
            Arc::new(decimals.with_precision_and_scale(*precision as u8, *scale as i8).ok()?)
        }
        Int { .. } | Date | Time { .. } | Timestamp { .. } => {
            Arc::new(each::<_, Int64Array>(values, |value| count(value, logical))?)
        }
        _ => Arc::new(each::<&[u8], BinaryArray>(values, |value| match value {
            Scalar::Text(bytes) | Scalar::Bytes(bytes) => Some(bytes),
            Scalar::Uuid(bytes) => Some(bytes),
            _ => None,
        })?),
    })
}

fn rescale(value: &Scalar, to: u32) -> Option<i128> {
    let Scalar::Exact { unscaled, scale } = *value else { return None };
    let factor = 10_i128.checked_pow(to.abs_diff(scale))?;
    if to >= scale { unscaled.checked_mul(factor) } else { (unscaled % factor == 0).then(|| unscaled / factor) }
}

/// The integer that stands for a value. Digits below the type's unit are dropped, as the table's other readers do.
fn count(value: &Scalar, logical: &LogicalType) -> Option<i64> {
    let units = |seconds: i64, nanos: u32, digits: u8| {
        let count =
            (i128::from(seconds) * 1_000_000_000 + i128::from(nanos)).div_euclid(10_i128.pow(9 - digits as u32));
        i64::try_from(count).ok()
    };
    match (*value, logical) {
        (Scalar::Exact { .. }, Int { bits, .. }) => {
            i64::try_from(rescale(value, 0)?).ok().filter(|number| matches!(number >> (bits - 1), 0 | -1))
        }
        // A manifest need not annotate a partition value.
        (Scalar::Exact { unscaled, scale: 0 }, _) => unscaled.try_into().ok(),
        (Scalar::Date(days), Date) => Some(days),
        (Scalar::Date(days), Timestamp { digits, .. }) => units(days * SECONDS_PER_DAY, 0, *digits),
        (Scalar::Time { seconds, nanos }, Time { digits, .. })
        | (Scalar::Timestamp { seconds, nanos }, Timestamp { digits, .. }) => units(seconds, nanos, *digits),
        _ => None,
    }
}

/// A value that is not binary. An instant without a zone is in UTC.
pub(crate) fn parse<'a>(text: &'a str, logical: &LogicalType) -> Option<Scalar<'a>> {
    Some(match logical {
        Boolean => Scalar::Boolean(text.to_ascii_lowercase().parse().ok()?),
        Float => Scalar::Float(text.parse().ok()?),
        Double => Scalar::Double(text.parse().ok()?),
        Int { .. } | Decimal { .. } => {
            let (digits, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
            let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
            let unscaled: i128 = format!("{whole}{fraction}").parse().ok()?;
            let scale = fraction.len() as i64 - i64::from(exponent.parse::<i16>().ok()?);
            let zeros = 10_i128.checked_pow((-scale).max(0) as u32)?;
            Scalar::Exact { unscaled: unscaled.checked_mul(zeros)?, scale: scale.max(0) as u32 }
        }
        Date => Scalar::Date(dates::parse(text, false)?.seconds.div_euclid(SECONDS_PER_DAY)),
        Time { .. } => {
            let stamp = dates::parse(&format!("1970-01-01 {text}"), false)?;
            Scalar::Time { seconds: stamp.seconds, nanos: stamp.nanos }
        }
        Timestamp { .. } => {
            let stamp = dates::parse(text, false)?;
            Scalar::Timestamp { seconds: stamp.seconds, nanos: stamp.nanos }
        }
        Uuid => Scalar::Uuid(u128::from_str_radix(&text.replace('-', ""), 16).ok()?.to_be_bytes()),
        Text => Scalar::Text(text.as_bytes()),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_is_taken_only_if_it_fits_exactly() {
        let fits = |text, logical: &str| {
            let logical = logical.parse().unwrap();
            parse(text, &logical).and_then(|value| array_of(&[Some(value)], &logical)).is_some()
        };
        for (text, logical) in [("0E-8", "decimal(3,1)"), ("1E+1", "decimal(3,1)"), ("-128", "int8"), ("1.0", "int8")] {
            assert!(fits(text, logical), "{text}");
        }
        for (text, logical) in [("0.05", "decimal(3,1)"), ("1E+2", "decimal(3,1)"), ("128", "int8"), ("", "int8")] {
            assert!(!fits(text, logical), "{text}");
        }
    }
}
