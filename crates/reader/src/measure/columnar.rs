//! Short cuts for plain arrays: they find the few rows that can raise a column's bounds, and print only those.

use schema_profile_core::fault::Outcome;
use schema_profile_core::model::scalar::{Scalar, count_chars};
use schema_profile_core::model::{LogicalType, MIN_LENGTH};
use schema_profile_core::stats::ValueBounds;

use crate::batch::{Leaf, Storage};

/// Raises `bounds` as observing each of the `rows` would. False, with nothing done, where there is no short cut.
pub(super) fn measure(
    leaf: &Leaf,
    mut rows: impl Iterator<Item = usize>,
    target: &LogicalType,
    bounds: &mut ValueBounds,
) -> Outcome<bool> {
    use LogicalType::*;
    let own = &leaf.meaning.logical;
    // The least and the greatest value print longest, or in the one length class that all have.
    let follows_order = !leaf.meaning.may_be_infinite
        && matches!(
            (own, target),
            (Int { signed: true, .. } | Decimal { .. }, Int { .. } | Decimal { .. } | Text)
                | (Date, Date | Timestamp { .. } | Text)
                | (Timestamp { .. }, Timestamp { .. })
        );
    let has_raw_bytes = (own.is_text() || own.is_binary()) && target.has_exact_length();
    let deciding = match (&leaf.storage, own, target) {
        (Storage::Int32(values), ..) if follows_order => extremes(rows.map(|row| (values[row], row))),
        (Storage::Int64(values), ..) if follows_order => extremes(rows.map(|row| (values[row], row))),
        (Storage::Decimal(values, _), ..) if follows_order => extremes(rows.map(|row| (values[row], row))),
        (Storage::Bytes(_) | Storage::Views(_) | Storage::Fixed(_), Decimal { .. }, _) if follows_order => {
            let mut narrow = Vec::new();
            for row in rows {
                match leaf.scalar(row)? {
                    Scalar::Exact { unscaled, .. } => narrow.push((unscaled, row)),
                    wide => bounds.observe(wide, target),
                }
            }
            extremes(narrow.into_iter())
        }
        (Storage::Bytes(array), ..) if has_raw_bytes => lengths(rows.map(|row| array.value(row)), target, bounds),
        (Storage::Views(array), ..) if has_raw_bytes => lengths(rows.map(|row| array.value(row)), target, bounds),
        (Storage::Fixed(array), ..) if has_raw_bytes => lengths(rows.map(|row| array.value(row)), target, bounds),
        (_, Boolean, Boolean) | (_, Float, Float) | (_, Uuid, _) => [rows.next(), None],
        // There are two length classes, and the first value shows the lower.
        (Storage::Double(values), Double, Double) => {
            for row in rows {
                if bounds.bytes > MIN_LENGTH {
                    break;
                } else if bounds.bytes == 0 || !is_surely_short(values[row]) {
                    bounds.observe(Scalar::Double(values[row]), target);
                }
            }
            [None; 2]
        }
        _ => return Ok(false),
    };
    for row in deciding.into_iter().flatten() {
        bounds.observe(leaf.scalar(row)?, target);
    }
    Ok(true)
}

/// The rows of the least and the greatest value.
fn extremes<T: Copy + Ord>(mut values: impl Iterator<Item = (T, usize)>) -> [Option<usize>; 2] {
    let Some(first) = values.next() else { return [None; 2] };
    let (least, greatest) = values.fold((first, first), |(least, greatest), next| {
        (if next.0 < least.0 { next } else { least }, if next.0 > greatest.0 { next } else { greatest })
    });
    [Some(least.1), Some(greatest.1)]
}

/// Looks into a value only if it could hold more characters than any before it. It leaves no row to print.
fn lengths<'a>(
    values: impl Iterator<Item = &'a [u8]>,
    target: &LogicalType,
    bounds: &mut ValueBounds,
) -> [Option<usize>; 2] {
    let (mut bytes, mut chars, counts_chars) = (bounds.bytes, bounds.chars, target.is_text());
    for value in values {
        bytes = bytes.max(value.len() as u64);
        if counts_chars && value.len() as u64 > chars {
            chars = chars.max(count_chars(value));
        }
    }
    (bounds.bytes, bounds.chars) = (bytes, chars);
    [None; 2]
}

/// True only for a value that is the double nearest to a decimal short enough to print in 16 bytes:
/// `-9999999.9999999` below 10^7, and `-9.99999999999E9` below 10^10. Free of branches, so that it vectorizes.
#[inline]
pub(crate) fn is_surely_short(value: f64) -> bool {
    const ROUNDER: f64 = (1_u64 << 52) as f64;
    let size = value.abs();
    let scale = if size < 1e7 { 1e7 } else { 1e2 };
    // Both operands are exact, so the quotient is the correctly rounded decimal.
    ((size * scale + ROUNDER - ROUNDER) / scale == size) & (size < 1e10)
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use arrow_array::{ArrayRef, BinaryArray, BooleanArray, Decimal128Array, Float32Array, Float64Array};
    use arrow_array::{Int32Array, Int64Array};
    use rand::rngs::StdRng;
    use rand::{Rng, SeedableRng};

    use super::*;
    use crate::batch::{Batch, Shape};

    fn array(own: &str, random: &mut StdRng) -> ArrayRef {
        let (rows, shift) = (random.random_range(0..6), random.random_range(0..64));
        let numbers = (0..rows).map(|_| Some(random.random::<i64>() >> shift));
        let bytes = |number: i64| number.to_be_bytes().repeat(3)[..number as usize % 20].to_vec();
        match own {
            "boolean" => Arc::new(BooleanArray::from_iter(numbers.map(|it| it.map(|number| number % 2 == 0)))),
            "int32" | "date" => Arc::new(Int32Array::from_iter(numbers.flatten().map(|number| number as i32))),
            "float" => Arc::new(Float32Array::from_iter(numbers.flatten().map(|bits| f32::from_bits(bits as u32)))),
            "double" => Arc::new(Float64Array::from_iter(numbers.flatten().map(|number| number as f64 / 1e5))),
            "decimal(38,10)" => Arc::new(Decimal128Array::from_iter(numbers.flatten().map(|it| i128::from(it).pow(2)))),
            "string" | "binary" | "decimal(50,2)" => Arc::new(BinaryArray::from_iter(numbers.map(|it| it.map(bytes)))),
            _ => Arc::new(Int64Array::from_iter(numbers)),
        }
    }

    #[test]
    fn a_short_cut_finds_what_observing_every_row_finds() {
        let cases = "boolean boolean|int32 int64|int32 string|int64 int64|int64 decimal(30,9)|date date|date string|\
            date timestamp(us)|float float|double double|decimal(38,10) string|decimal(50,2) decimal(60,9)|\
            decimal(50,2) string|string string|string binary|binary binary|binary string|timestamp(ms) timestamp(ns)|\
            timestamp(us) timestamp(us)|timestamp(ns) timestamp(ns)";
        let mut random = StdRng::seed_from_u64(1);
        for (name, target) in cases.split('|').filter_map(|case| case.split_once(' ')) {
            let [own, target] = [name, target].map(|name| name.parse::<LogicalType>().unwrap());
            for _ in 0..500 {
                let array = array(name, &mut random);
                let (rows, batch) = (0..array.len(), Batch::new(vec![Batch::column(array.clone())], array.len()));
                let Shape::Leaf(leaf) = batch.values(0, &own, &target).unwrap().shape else { panic!("{own}") };
                let [mut found, mut expected] = [ValueBounds::default(); 2];
                assert!(measure(&leaf, rows.clone(), &target, &mut found).unwrap(), "{own} as {target}");
                rows.for_each(|row| expected.observe(leaf.scalar(row).unwrap(), &target));
                assert_eq!(found, expected, "{array:?} of {own} as {target}");
            }
        }
    }
}
