//! Arrays of single values: how they are stored, and what they mean.

use std::collections::HashMap;

use arrow_array::cast::AsArray;
use arrow_array::types::{Decimal128Type, Float32Type, Float64Type};
use arrow_array::{Array, BinaryArray, BinaryViewArray, BooleanArray, FixedSizeBinaryArray};
use arrow_buffer::{ArrowNativeType, ScalarBuffer};
use arrow_schema::{DataType, Field};
use schema_profile_core::fault::{Fault, Outcome, ensure};
use schema_profile_core::model::LogicalType;
use schema_profile_core::model::calendar::{SECONDS_PER_DAY, rebase_julian};
use schema_profile_core::model::scalar::Scalar;

/// Holds `MAX_DECIMAL_PRECISION` digits.
const MAX_DECIMAL_BYTES: usize = 512;
const JULIAN_DAY_OF_EPOCH: i64 = 2_440_588;
const MICROS_PER_DAY: i64 = 86_400_000_000;

/// The keys under which a field's metadata holds a `Meaning`.
const TYPE: &str = "schema_profile.type";
const JULIAN: &str = "schema_profile.julian";
const INFINITE: &str = "schema_profile.infinite";

pub(crate) struct Leaf<'a> {
    pub storage: Storage<'a>,
    pub meaning: Meaning,
    /// The type in which it prints inside a nested value.
    pub(super) shown_as: LogicalType,
}

pub(crate) enum Storage<'a> {
    Boolean(&'a BooleanArray),
    Int32(ScalarBuffer<i32>),
    Int64(ScalarBuffer<i64>),
    Decimal(&'a [i128], u32),
    /// Timestamps too far from 1970 for 64 bits of nanoseconds.
    Nanos(&'a [i128]),
    Float(&'a [f32]),
    Double(&'a [f64]),
    Bytes(BinaryArray),
    Views(&'a BinaryViewArray),
    Fixed(&'a FixedSizeBinaryArray),
}

/// What stored integers or bytes stand for.
pub(crate) struct Meaning {
    pub logical: LogicalType,
    /// Early days are counted in the Julian calendar, as in Spark's legacy mode.
    pub is_julian: bool,
    /// The largest integer and its negative are infinities, as DuckDB writes them.
    pub may_be_infinite: bool,
}

impl<'a> Leaf<'a> {
    /// `None` for the null type.
    pub(super) fn new(array: &'a dyn Array, meaning: Meaning, target: &LogicalType) -> Outcome<Option<Self>> {
        use DataType::*;
        fn integers<T: ArrowNativeType>(array: &dyn Array) -> ScalarBuffer<T> {
            let data = array.to_data();
            ScalarBuffer::new(data.buffers()[0].clone(), data.offset(), data.len())
        }
        let storage = match array.data_type() {
            _ if meaning.logical == LogicalType::Null => return Ok(None),
            Boolean => Storage::Boolean(array.as_boolean()),
            Int8 => Storage::Int32(integers::<i8>(array).iter().map(|number| i32::from(*number)).collect()),
            Int16 => Storage::Int32(integers::<i16>(array).iter().map(|number| i32::from(*number)).collect()),
            Int32 | UInt32 | Date32 | Time32(_) => Storage::Int32(integers(array)),
            Int64 | UInt64 | Time64(_) | Timestamp(..) | Duration(_) => Storage::Int64(integers(array)),
            Decimal128(..) if meaning.logical.has_days() => {
                Storage::Nanos(array.as_primitive::<Decimal128Type>().values())
            }
            Decimal128(_, scale @ 0..) => {
                Storage::Decimal(array.as_primitive::<Decimal128Type>().values(), *scale as u32)
            }
            Float32 => Storage::Float(array.as_primitive::<Float32Type>().values()),
            Float64 => Storage::Double(array.as_primitive::<Float64Type>().values()),
            Utf8 => Storage::Bytes(array.as_string::<i32>().clone().into()),
            Binary => Storage::Bytes(array.as_binary().clone()),
            BinaryView => Storage::Views(array.as_binary_view()),
            FixedSizeBinary(_) => Storage::Fixed(array.as_fixed_size_binary()),
            _ => return Err(Fault::Unsupported("an Arrow type that is not supported")),
        };
        // An instant keeps its zone even where the whole value becomes text.
        let keeps_own = matches!(target, LogicalType::Text | LogicalType::Variant) && meaning.logical.has_days();
        let shown_as = if keeps_own { &meaning.logical } else { target }.clone();
        Ok(Some(Self { storage, meaning, shown_as }))
    }

    #[inline]
    pub fn bytes(&self, row: usize) -> Option<&[u8]> {
        match &self.storage {
            Storage::Bytes(array) => Some(array.value(row)),
            Storage::Views(array) => Some(array.value(row)),
            Storage::Fixed(array) => Some(array.value(row)),
            _ => None,
        }
    }

    #[inline]
    pub fn scalar(&self, row: usize) -> Outcome<Scalar<'_>> {
        Ok(match &self.storage {
            Storage::Boolean(array) => Scalar::Boolean(array.value(row)),
            Storage::Int32(values) => self.meaning.of_integer(values[row].into(), i32::MAX.into()),
            Storage::Int64(values) => self.meaning.of_integer(values[row], i64::MAX),
            Storage::Decimal(values, scale) => Scalar::Exact { unscaled: values[row], scale: *scale },
            Storage::Nanos(values) => {
                let [seconds, nanos] = [i128::div_euclid, i128::rem_euclid].map(|by| by(values[row], 1_000_000_000));
                self.meaning.timestamp(seconds as i64, nanos as u32)
            }
            Storage::Float(values) => Scalar::Float(values[row]),
            Storage::Double(values) => Scalar::Double(values[row]),
            _ => self.meaning.of_bytes(self.bytes(row).unwrap_or_default())?,
        })
    }
}

impl Meaning {
    /// For a field that means more than the layout says: one with a flag, or one inside a variant.
    pub fn metadata(&self) -> HashMap<String, String> {
        let flags = [(JULIAN, self.is_julian), (INFINITE, self.may_be_infinite)];
        let flags = flags.into_iter().filter(|(_, is_set)| *is_set).map(|(key, _)| (key.to_owned(), String::new()));
        flags.chain([(TYPE.to_owned(), self.logical.to_string())]).collect()
    }

    pub(super) fn of(field: &Field, own: &LogicalType) -> Self {
        let metadata = field.metadata();
        let in_variant = metadata.get(TYPE).filter(|_| *own == LogicalType::Variant).and_then(|text| text.parse().ok());
        Self {
            logical: in_variant.unwrap_or_else(|| own.clone()),
            is_julian: metadata.contains_key(JULIAN),
            may_be_infinite: metadata.contains_key(INFINITE),
        }
    }

    /// `largest` is the largest integer of the width that `number` is stored in.
    #[inline]
    pub fn of_integer(&self, number: i64, largest: i64) -> Scalar<'static> {
        use LogicalType::*;
        match self.logical {
            Int { signed: false, bits: 64 } => Scalar::integer(number as u64),
            Int { signed: false, .. } => Scalar::integer(number as u32),
            Decimal { scale, .. } => Scalar::Exact { unscaled: number.into(), scale },
            Date | Timestamp { .. } if self.may_be_infinite && number.wrapping_abs() == largest => {
                Scalar::Infinity { is_negative: number < 0 }
            }
            Date => Scalar::Date(if self.is_julian { rebase_julian(number) } else { number }),
            Duration { digits } => Scalar::Duration { count: number, digits },
            Months => Scalar::Months(number as i32),
            Time { digits, .. } => {
                let (seconds, nanos) = Scalar::split_seconds(number, digits);
                Scalar::Time { seconds, nanos }
            }
            Timestamp { digits, .. } => {
                let (seconds, nanos) = Scalar::split_seconds(number, digits);
                self.timestamp(seconds, nanos)
            }
            _ => Scalar::integer(number),
        }
    }

    /// Bytes as Parquet's plain encoding has them.
    #[inline]
    pub fn of_bytes<'a>(&self, bytes: &'a [u8]) -> Outcome<Scalar<'a>> {
        use LogicalType::*;
        let word = |at| u32::from_le_bytes(array(bytes, at));
        Ok(match self.logical {
            Text | Enum | Json => Scalar::Text(bytes),
            Decimal { scale, .. } if bytes.len() > 16 => {
                ensure(bytes.len() <= MAX_DECIMAL_BYTES, "a decimal is longer than its precision allows")?;
                Scalar::WideExact { unscaled: bytes, scale }
            }
            Decimal { scale, .. } => {
                let sign = if bytes.first().is_some_and(|byte| *byte >= 0x80) { -1 } else { 0 };
                Scalar::Exact { unscaled: bytes.iter().fold(sign, |sum, byte| sum << 8 | i128::from(*byte)), scale }
            }
            Float16 => Scalar::Float(half::f16::from_le_bytes(array(bytes, 0)).to_f32()),
            Int96 => {
                let nanos = i64::from_le_bytes(array(bytes, 0));
                let (seconds, fraction) = Scalar::split_seconds(int96_micros(&array(bytes, 0)), 6);
                self.timestamp(seconds, fraction + (nanos % 1000).max(0) as u32)
            }
            Uuid => Scalar::Uuid(array(bytes, 0)),
            Interval => Scalar::Interval { months: word(0), days: word(4), millis: word(8) },
            _ => Scalar::Bytes(bytes),
        })
    }

    #[inline]
    fn timestamp(&self, mut seconds: i64, nanos: u32) -> Scalar<'static> {
        if self.is_julian {
            let day = seconds.div_euclid(SECONDS_PER_DAY);
            seconds += (rebase_julian(day) - day) * SECONDS_PER_DAY;
        }
        Scalar::Timestamp { seconds, nanos }
    }
}

/// Spark lets the microseconds wrap when it writes far years, and again when it reads them.
#[inline]
pub(crate) fn int96_micros(bytes: &[u8; 12]) -> i64 {
    let (nanos, day) = (i64::from_le_bytes(array(bytes, 0)), i32::from_le_bytes(array(bytes, 8)));
    (i64::from(day) - JULIAN_DAY_OF_EPOCH).wrapping_mul(MICROS_PER_DAY).wrapping_add(nanos / 1000)
}

#[inline]
pub(crate) fn array<const N: usize>(bytes: &[u8], at: usize) -> [u8; N] {
    bytes.get(at..).and_then(<[u8]>::first_chunk).copied().unwrap_or([0; N])
}
