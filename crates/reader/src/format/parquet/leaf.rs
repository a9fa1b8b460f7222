//! A column of stored values: its physical form, what its annotation makes of it, and its values.

use parquet::basic::{self, ConvertedType, TimeUnit};
use parquet::schema::types::{ColumnDescriptor, Type};
use schema_profile_core::fault::{Fault, Outcome};
use schema_profile_core::model::scalar::Scalar;
use schema_profile_core::model::{LogicalType, MAX_DECIMAL_PRECISION};

use crate::batch::{Meaning, array};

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
    pub meaning: Meaning,
    pub max_definition: u32,
    pub max_repetition: u32,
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
            meaning: Meaning { logical, is_julian: false, may_be_infinite: false },
            max_definition: column.max_def_level() as u32,
            max_repetition: column.max_rep_level() as u32,
        })
    }

    pub fn is_julian_timestamp(&self) -> bool {
        self.meaning.is_julian && self.meaning.logical != LogicalType::Date
    }

    #[inline]
    pub fn is_infinite(&self, bytes: &[u8]) -> bool {
        self.meaning.may_be_infinite
            && match self.physical {
                Physical::Int32 => i32::from_le_bytes(array(bytes, 0)).wrapping_abs() == i32::MAX,
                _ => i64::from_le_bytes(array(bytes, 0)).wrapping_abs() == i64::MAX,
            }
    }

    /// The value that `bytes` hold in the plain encoding.
    #[inline]
    pub fn scalar<'a>(&self, bytes: &'a [u8]) -> Outcome<Scalar<'a>> {
        Ok(match self.physical {
            Physical::Boolean => Scalar::Boolean(bytes != [0]),
            Physical::Int32 => self.meaning.of_integer(i32::from_le_bytes(array(bytes, 0)).into(), i32::MAX.into()),
            Physical::Int64 => self.meaning.of_integer(i64::from_le_bytes(array(bytes, 0)), i64::MAX),
            Physical::Float => Scalar::Float(f32::from_le_bytes(array(bytes, 0))),
            Physical::Double => Scalar::Double(f64::from_le_bytes(array(bytes, 0))),
            Physical::Int96 | Physical::Bytes | Physical::Fixed => self.meaning.of_bytes(bytes)?,
        })
    }
}
