//! A column of stored values: its physical form, what its annotation makes of it, and its values.

use schema_profile_core::fault::{Fault, Outcome, ensure};
use schema_profile_core::model::calendar::{SECONDS_PER_DAY, rebase_julian};
use schema_profile_core::model::scalar::Scalar;
use schema_profile_core::model::{LogicalType, MAX_DECIMAL_PRECISION};

use super::thrift::{BYTE, I32, Reader, STRUCT, TRUE};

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
    /// Reads the `LogicalType` union.
    pub fn parse(reader: &mut Reader) -> Outcome<Self> {
        use LogicalType::*;
        let mut annotation = Self::Unknown;
        reader.fields(|reader, member, kind| {
            if kind != STRUCT {
                return reader.skip(kind);
            }
            // Every member has at most two parameters, each a number, a flag or a unit.
            let mut parameters = [0_i64; 2];
            reader.fields(|reader, id, kind| {
                let Some(parameter) = parameters.get_mut((id as usize).wrapping_sub(1)) else {
                    return reader.skip(kind);
                };
                match kind {
                    I32 => reader.integer().map(|number| *parameter = number),
                    BYTE => reader.byte().map(|number| *parameter = number.into()),
                    STRUCT => reader.fields(|reader, unit, kind| reader.skip(kind).map(|()| *parameter = unit.into())),
                    _ => reader.skip(kind).map(|()| *parameter = (kind == TRUE).into()),
                }
            })?;
            annotation = match (member, parameters) {
                (1, _) => Self::Scalar(Text),
                (2, _) => Self::Map,
                (3, _) => Self::List,
                (4, _) => Self::Scalar(Enum),
                (5, [scale, precision]) => Self::decimal(precision, scale),
                (6, _) => Self::Scalar(Date),
                // Writers set a time's UTC flag at random, and no reader heeds it.
                (7, [_, unit @ 1..=3]) => Self::Scalar(Time { digits: 3 * unit as u8, zoned: false }),
                (8, [utc, unit @ 1..=3]) => Self::Scalar(Timestamp { digits: 3 * unit as u8, zoned: utc == 1 }),
                (10, [bits @ (8 | 16 | 32 | 64), signed]) => {
                    Self::Scalar(Int { bits: bits as u8, signed: signed == 1 })
                }
                (11, _) => Self::Scalar(Null),
                (12, _) => Self::Scalar(Json),
                (13, _) => Self::Scalar(Bson),
                (14, _) => Self::Scalar(Uuid),
                (15, _) => Self::Scalar(Float16),
                (16, _) => Self::Scalar(Variant),
                (17, _) => Self::Scalar(Geometry),
                (18, _) => Self::Scalar(Geography),
                _ => Self::Unknown,
            };
            Ok(())
        })?;
        Ok(annotation)
    }

    /// The older `ConvertedType`.
    pub fn converted(id: i64, precision: i64, scale: i64) -> Self {
        use LogicalType::*;
        Self::Scalar(match id {
            0 => Text,
            1 | 2 => return Self::Map,
            3 => return Self::List,
            4 => Enum,
            5 => return Self::decimal(precision, scale),
            6 => Date,
            7 | 8 => Time { digits: 3 * (id as u8 - 6), zoned: false },
            9 | 10 => Timestamp { digits: 3 * (id as u8 - 8), zoned: true },
            11..=18 => Int { bits: 8 << ((id - 11) % 4), signed: id >= 15 },
            19 => Json,
            20 => Bson,
            21 => Interval,
            24 => Null,
            _ => return Self::Unknown,
        })
    }

    fn decimal(precision: i64, scale: i64) -> Self {
        if (1..=MAX_DECIMAL_PRECISION.into()).contains(&precision) && (0..=precision).contains(&scale) {
            return Self::Scalar(LogicalType::Decimal { precision: precision as u32, scale: scale as u32 });
        }
        Self::Unknown
    }
}

impl Leaf {
    /// An unannotated, required leaf of the physical type `id`.
    pub fn physical(id: i64, fixed_width: i64) -> Outcome<Self> {
        let (physical, width, logical) = match (id, u32::try_from(fixed_width)) {
            (0, _) => (Physical::Boolean, Some(1), LogicalType::Boolean),
            (1, _) => (Physical::Int32, Some(4), LogicalType::signed(32)),
            (2, _) => (Physical::Int64, Some(8), LogicalType::signed(64)),
            (3, _) => (Physical::Int96, Some(12), LogicalType::Int96),
            (4, _) => (Physical::Float, Some(4), LogicalType::Float),
            (5, _) => (Physical::Double, Some(8), LogicalType::Double),
            (6, _) => (Physical::Bytes, None, LogicalType::Binary),
            (7, Ok(width @ 1..)) => (Physical::Fixed, Some(width as usize), LogicalType::Fixed(width)),
            _ => return Err(Fault::Damaged("a column has an invalid physical type")),
        };
        Ok(Self {
            physical,
            width,
            logical,
            max_definition: 0,
            max_repetition: 0,
            is_julian: false,
            may_be_infinite: false,
        })
    }

    /// Whether values of this physical form can be of the `logical` type.
    pub fn can_hold(&self, logical: &LogicalType) -> bool {
        use LogicalType::*;
        match (logical, self.physical) {
            (Null, _) => true,
            (Int { bits: ..=32, .. } | Date | Time { digits: 3, .. } | Decimal { .. }, Physical::Int32) => true,
            (Int { bits: 64, .. } | Time { digits: 6.., .. } | Timestamp { .. } | Decimal { .. }, Physical::Int64) => {
                true
            }
            (Text | Enum | Json | Bson | Decimal { .. }, Physical::Bytes | Physical::Fixed) => true,
            (Geometry | Geography, Physical::Bytes) => true,
            (Uuid, Physical::Fixed) => self.width == Some(16),
            (Interval, Physical::Fixed) => self.width == Some(12),
            (Float16, Physical::Fixed) => self.width == Some(2),
            _ => false,
        }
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

    /// The type in which its values print inside a nested value that is measured as `target`.
    pub fn shown_as<'a>(&'a self, target: &'a LogicalType) -> &'a LogicalType {
        if matches!(target, LogicalType::Text | LogicalType::Variant) && self.logical.has_days() {
            &self.logical
        } else {
            target
        }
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
