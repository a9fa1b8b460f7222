//! A column of stored values: its physical form, what its annotation makes of it, and its values.

use parquet::basic::{self, ConvertedType, TimeUnit};
use parquet::schema::types::{ColumnDescriptor, Type};
use schema_profile_core::fault::{Fault, Outcome, ensure};
use schema_profile_core::model::calendar::{SECONDS_PER_DAY, rebase_julian};
use schema_profile_core::model::scalar::Scalar;
use schema_profile_core::model::{LogicalType, MAX_DECIMAL_PRECISION};

/// Holds `MAX_DECIMAL_PRECISION` digits.
const MAX_DECIMAL_BYTES: usize = 512;
const JULIAN_DAY_OF_EPOCH: i64 = 2_440_588;
const MICROS_PER_DAY: i64 = 86_400_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Physical {
    Boolean,
    Int32,
    Int64,
    Int96,
    Float,
    Double,
    Bytes,
    Fixed,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Annotation {
    Scalar(LogicalType),
    List,
    Map,
    Unknown,
}

pub struct Leaf {
    pub physical: Physical,
    /// Bytes a value; `None` where each has its own length.
    pub width: Option<usize>,
    pub logical: LogicalType,
    pub max_definition: u32,
    pub max_repetition: u32,
    /// Its early days are counted in the Julian calendar.
    pub is_julian: bool,
    pub may_be_infinite: bool,
}

impl Annotation {
    /// The field's logical type, or else its older converted type.
    pub fn of(field: &Type) -> Option<Self> {
        use LogicalType::*;
        use basic::LogicalType as Stored;
        let digits = |unit: &TimeUnit| match unit {
            TimeUnit::MILLIS => 3,
            TimeUnit::MICROS => 6,
            TimeUnit::NANOS => 9,
        };
        let Some(stored) = field.get_basic_info().logical_type_ref() else { return Self::converted(field) };
        Some(Self::Scalar(match stored {
            Stored::Map => return Some(Self::Map),
            Stored::List => return Some(Self::List),
            Stored::Decimal(decimal) => return Some(Self::decimal(decimal.precision, decimal.scale)),
            Stored::String => Text,
            Stored::Enum => Enum,
            Stored::Date => Date,
            // Writers set a time's UTC flag at random, and no reader heeds it.
            Stored::Time(time) => Time { digits: digits(&time.unit), zoned: false },
            Stored::Timestamp(stamp) => Timestamp { digits: digits(&stamp.unit), zoned: stamp.is_adjusted_to_u_t_c },
            Stored::Integer(integer) => Int { bits: integer.bit_width as u8, signed: integer.is_signed },
            Stored::Unknown => Null,
            Stored::Json => Json,
            Stored::Bson => Bson,
            Stored::Uuid => Uuid,
            Stored::Float16 => Float16,
            Stored::Variant(_) => Variant,
            Stored::Geometry(_) => Geometry,
            Stored::Geography(_) => Geography,
            _ => return Self::converted(field).or(Some(Self::Unknown)),
        }))
    }

    fn converted(field: &Type) -> Option<Self> {
        use ConvertedType::*;
        use LogicalType::*;
        let converted = field.get_basic_info().converted_type();
        Some(Self::Scalar(match converted {
            NONE => return None,
            MAP | MAP_KEY_VALUE => return Some(Self::Map),
            LIST => return Some(Self::List),
            DECIMAL if field.is_group() => return Some(Self::Unknown),
            DECIMAL => return Some(Self::decimal(field.get_precision(), field.get_scale())),
            UTF8 => Text,
            ENUM => Enum,
            DATE => Date,
            TIME_MILLIS => Time { digits: 3, zoned: false },
            TIME_MICROS => Time { digits: 6, zoned: false },
            TIMESTAMP_MILLIS => Timestamp { digits: 3, zoned: true },
            TIMESTAMP_MICROS => Timestamp { digits: 6, zoned: true },
            UINT_8 | UINT_16 | UINT_32 | UINT_64 => Int { bits: 8 << (converted as u8 - UINT_8 as u8), signed: false },
            INT_8 | INT_16 | INT_32 | INT_64 => Int { bits: 8 << (converted as u8 - INT_8 as u8), signed: true },
            JSON => Json,
            BSON => Bson,
            INTERVAL => Interval,
        }))
    }

    fn decimal(precision: i32, scale: i32) -> Self {
        if (1..=MAX_DECIMAL_PRECISION as i32).contains(&precision) && (0..=precision).contains(&scale) {
            return Self::Scalar(LogicalType::Decimal { precision: precision as u32, scale: scale as u32 });
        }
        Self::Unknown
    }
}

impl Leaf {
    /// The leaf as its physical type alone describes it.
    pub fn unannotated(column: &ColumnDescriptor) -> Outcome<Self> {
        use basic::Type::*;
        let (physical, width, logical) = match (column.physical_type(), u32::try_from(column.type_length())) {
            (BOOLEAN, _) => (Physical::Boolean, Some(1), LogicalType::Boolean),
            (INT32, _) => (Physical::Int32, Some(4), LogicalType::signed(32)),
            (INT64, _) => (Physical::Int64, Some(8), LogicalType::signed(64)),
            (INT96, _) => (Physical::Int96, Some(12), LogicalType::Int96),
            (FLOAT, _) => (Physical::Float, Some(4), LogicalType::Float),
            (DOUBLE, _) => (Physical::Double, Some(8), LogicalType::Double),
            (BYTE_ARRAY, _) => (Physical::Bytes, None, LogicalType::Binary),
            (FIXED_LEN_BYTE_ARRAY, Ok(width @ 1..)) => {
                (Physical::Fixed, Some(width as usize), LogicalType::Fixed(width))
            }
            _ => return Err(Fault::Damaged("a column has an invalid physical type")),
        };
        Ok(Self {
            physical,
            width,
            logical,
            max_definition: column.max_def_level() as u32,
            max_repetition: column.max_rep_level() as u32,
            is_julian: false,
            may_be_infinite: false,
        })
    }

    pub fn is_julian_timestamp(&self) -> bool {
        self.is_julian && self.logical != LogicalType::Date
    }

    #[inline]
    pub fn is_infinite(&self, bytes: &[u8]) -> bool {
        self.may_be_infinite
            && match self.physical {
                Physical::Int32 => i32::from_le_bytes(array(bytes, 0)).wrapping_abs() == i32::MAX,
                _ => i64::from_le_bytes(array(bytes, 0)).wrapping_abs() == i64::MAX,
            }
    }

    #[inline]
    fn timestamp(&self, mut seconds: i64, nanos: u32) -> Scalar<'static> {
        if self.is_julian {
            let day = seconds.div_euclid(SECONDS_PER_DAY);
            seconds += (rebase_julian(day) - day) * SECONDS_PER_DAY;
        }
        Scalar::Timestamp { seconds, nanos }
    }

    /// The value that `bytes` hold in the plain encoding.
    #[inline]
    pub fn scalar<'a>(&self, bytes: &'a [u8]) -> Outcome<Scalar<'a>> {
        use LogicalType::*;
        let signed = || match self.physical {
            Physical::Int32 => i32::from_le_bytes(array(bytes, 0)).into(),
            _ => i64::from_le_bytes(array(bytes, 0)),
        };
        let word = |at| u32::from_le_bytes(array(bytes, at));
        Ok(match self.logical {
            Text | Enum | Json => Scalar::Text(bytes),
            Boolean => Scalar::Boolean(bytes != [0]),
            Int { signed: true, .. } => Scalar::integer(signed()),
            Int { bits: 64, .. } => Scalar::integer(signed() as u64),
            Int { .. } => Scalar::integer(word(0)),
            Decimal { scale, .. } if matches!(self.physical, Physical::Int32 | Physical::Int64) => {
                Scalar::Exact { unscaled: signed().into(), scale }
            }
            Decimal { scale, .. } => big_endian_decimal(bytes, scale)?,
            Float16 => Scalar::Float(half::f16::from_le_bytes(array(bytes, 0)).to_f32()),
            Float => Scalar::Float(f32::from_bits(word(0))),
            Double => Scalar::Double(f64::from_le_bytes(array(bytes, 0))),
            Date | Timestamp { .. } if self.is_infinite(bytes) => Scalar::Infinity { is_negative: signed() < 0 },
            Date => Scalar::Date(if self.is_julian { rebase_julian(signed()) } else { signed() }),
            Duration { digits } => Scalar::Duration { count: signed(), digits },
            Months => Scalar::Months(signed() as i32),
            Time { digits, .. } => {
                let (seconds, nanos) = Scalar::split_seconds(signed(), digits);
                Scalar::Time { seconds, nanos }
            }
            Timestamp { digits, .. } => {
                let (seconds, nanos) = Scalar::split_seconds(signed(), digits);
                self.timestamp(seconds, nanos)
            }
            Int96 => {
                let (seconds, nanos) = Scalar::split_seconds(int96_micros(&array(bytes, 0)), 6);
                self.timestamp(seconds, nanos + (signed() % 1000).max(0) as u32)
            }
            Uuid => Scalar::Uuid(array(bytes, 0)),
            Interval => Scalar::Interval { months: word(0), days: word(4), millis: word(8) },
            _ => Scalar::Bytes(bytes),
        })
    }
}

#[inline]
pub fn array<const N: usize>(bytes: &[u8], at: usize) -> [u8; N] {
    bytes.get(at..).and_then(<[u8]>::first_chunk).copied().unwrap_or([0; N])
}

/// Spark lets the microseconds wrap when it writes far years, and again when it reads them.
#[inline]
pub fn int96_micros(bytes: &[u8; 12]) -> i64 {
    let (nanos, day) = (i64::from_le_bytes(array(bytes, 0)), i32::from_le_bytes(array(bytes, 8)));
    (i64::from(day) - JULIAN_DAY_OF_EPOCH).wrapping_mul(MICROS_PER_DAY).wrapping_add(nanos / 1000)
}

fn big_endian_decimal(bytes: &[u8], scale: u32) -> Outcome<Scalar<'_>> {
    if bytes.len() > 16 {
        ensure(bytes.len() <= MAX_DECIMAL_BYTES, "a decimal is longer than its precision allows")?;
        return Ok(Scalar::WideExact { unscaled: bytes, scale });
    }
    let sign = if bytes.first().is_some_and(|byte| *byte >= 0x80) { -1 } else { 0 };
    Ok(Scalar::Exact { unscaled: bytes.iter().fold(sign, |number, byte| number << 8 | i128::from(*byte)), scale })
}
