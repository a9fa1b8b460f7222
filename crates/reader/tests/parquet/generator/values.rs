//! Random values. Most stay within a length boundary and about one in a file passes it, so a reader
//! that misses a single value, or misjudges one at the boundary, gives another answer.

use num_bigint::{BigInt, Sign};
use parquet::basic::Type as Physical;
use parquet::schema::types::ColumnDescriptor;
use rand::{Rng, rngs::StdRng};
use schema_profile_core::model::LogicalType;

use super::pick;
use crate::reference::double_text;

/// One leaf's values, each as the bytes of its plain encoding. An int32 is the low half of an int64.
pub struct Sampler {
    logical: LogicalType,
    physical: Physical,
    width: usize,
    /// The printed length that ordinary values keep to.
    boundary: usize,
    /// Chooses among the type's kinds of ordinary value.
    style: u32,
    rare_rate: f64,
    /// Where not empty, ordinary values repeat these, which suits a dictionary.
    pool: Vec<Vec<u8>>,
}

impl Sampler {
    pub fn new(rng: &mut StdRng, logical: LogicalType, column: &ColumnDescriptor, rows: usize) -> Self {
        let mut sampler = Self {
            logical,
            physical: column.physical_type(),
            width: column.type_length().max(0) as usize,
            boundary: pick(rng, &[6, 16, 16, 16, 32, 32, 64]),
            style: rng.random_range(0..12),
            rare_rate: pick(rng, &[0.0, 1.0, 1.0, 2.0]) / (rows as f64 + 2.0),
            pool: Vec::new(),
        };
        let distinct = if rows > 10_000 { pick(rng, &[40, 3000]) } else { pick(rng, &[0, 0, 1, 3, 20]) };
        sampler.pool = (0..distinct).map(|_| sampler.sample(rng, false)).collect();
        sampler
    }

    pub fn next(&self, rng: &mut StdRng) -> Vec<u8> {
        let rare = rng.random_bool(self.rare_rate);
        if rare || self.pool.is_empty() { self.sample(rng, rare) } else { pick(rng, &self.pool) }
    }

    fn sample(&self, rng: &mut StdRng, rare: bool) -> Vec<u8> {
        match self.logical {
            LogicalType::Null => Vec::new(),
            LogicalType::Boolean => vec![u8::from(!rare && (self.style < 6 || rng.random()))],
            LogicalType::Int { bits, signed } => {
                let low = if signed { -(1_i128 << (bits - 1)) } else { 0 };
                self.exact(rng, rare, low.into(), (low + (1 << bits) - 1).into())
            }
            LogicalType::Decimal { precision, .. } => {
                let high: BigInt = BigInt::from(10).pow(precision) - 1;
                self.exact(rng, rare, -high.clone(), high)
            }
            LogicalType::Float16 if self.style < 6 && !rare => {
                half::f16::from_f32(f32::from(rng.random::<i8>()) / 4.0).to_le_bytes().into()
            }
            // Eighths stay short when a merge widens them to doubles.
            LogicalType::Float if self.style < 6 && !rare => {
                (f32::from(rng.random::<i16>()) / 8.0).to_le_bytes().into()
            }
            LogicalType::Float => (self.double(rng, rare) as f32).to_le_bytes().into(),
            LogicalType::Double => self.double(rng, rare).to_le_bytes().into(),
            LogicalType::Date => day(rng, rare, i32::MIN.into(), i32::MAX.into()).to_le_bytes().into(),
            LogicalType::Time { digits, .. } => self.time(rng, rare, digits).to_le_bytes().into(),
            LogicalType::Timestamp { .. } if rare && rng.random_bool(0.2) => {
                pick(rng, &[i64::MIN, i64::MAX, -1]).to_le_bytes().into()
            }
            LogicalType::Timestamp { digits, .. } => {
                let per_day = 86_400 * 10_i64.pow(digits.into());
                let day = day(rng, rare, i64::MIN / per_day, i64::MAX / per_day - 1);
                (day * per_day + self.time(rng, rare, digits)).to_le_bytes().into()
            }
            LogicalType::Int96 => {
                let julian_day = (day(rng, rare, -2_440_588, 100_000_000) + 2_440_588) as u32;
                [&(self.time(rng, rare, 6) * 1000).to_le_bytes()[..], &julian_day.to_le_bytes()].concat()
            }
            LogicalType::Interval => {
                let part = |_| rng.random_range(0..if rare { u32::MAX } else { 100 }).to_le_bytes();
                (0..3).flat_map(part).collect()
            }
            _ if self.width > 0 => (0..self.width).map(|_| rng.random()).collect(),
            _ => self.text(rng, rare),
        }
    }

    fn exact(&self, rng: &mut StdRng, rare: bool, low: BigInt, high: BigInt) -> Vec<u8> {
        let negative = low.sign() == Sign::Minus && (rare || self.style.is_multiple_of(2)) && rng.random();
        let room = self.boundary - usize::from(negative) - usize::from(self.logical.scale() > 0);
        let digits = if rare { room + 1 } else { pick(rng, &[0, 1, room / 2, room - 1, room]) };
        let magnitude = match rng.random_range(0..3) {
            _ if digits == 0 => "0".to_owned(),
            0 => "9".repeat(digits),
            1 => format!("1{}", "0".repeat(digits - 1)),
            _ => random_digits(rng, digits),
        };
        let magnitude: BigInt = magnitude.parse().unwrap();
        let value = if negative { -magnitude } else { magnitude }.clamp(low, high);
        if matches!(self.physical, Physical::INT32 | Physical::INT64) {
            return i128::try_from(value).unwrap().to_le_bytes().into();
        }
        let bytes = value.to_signed_bytes_be();
        let padding = if value.sign() == Sign::Minus { 0xFF } else { 0 };
        [vec![padding; self.width.saturating_sub(bytes.len())], bytes].concat()
    }

    /// Ordinary doubles print in at most 16 bytes; rare ones in more, most often in exactly 17.
    fn double(&self, rng: &mut StdRng, rare: bool) -> f64 {
        let price = f64::from(rng.random_range(-1000..10_000_000)) / 100.0;
        let lengths = match (rare, rng.random_range(0..20)) {
            (true, 0..3) => return price.next_up(),
            (true, 3..6) => 17_usize..=24,
            (true, _) => 17..=17,
            (false, 0) if self.style.is_multiple_of(2) => {
                return pick(rng, &[f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 0.0, -0.0, 1e7, 1e-3, 1e10, 5e-324]);
            }
            (false, _) if self.style < 6 => return price,
            (false, 0..10) => 15..=16,
            (false, _) => 3..=16,
        };
        loop {
            let exponents = [-310, -100, -99, -10, -9, -4, -3, -2, -1, 0, 1, 3, 5, 6, 7, 9, 10, 15, 22, 23, 99, 100];
            let (sign, exponent) = (pick(rng, &["", "-"]), pick(rng, &exponents));
            let count = rng.random_range(lengths.start().saturating_sub(8).max(1)..=*lengths.end().min(&17));
            let digits = match rng.random_range(0..8) {
                0 => "9".repeat(count),
                1 => format!("{:0<count$}1", 1),
                _ => random_digits(rng, count),
            };
            let value = format!("{sign}0.{digits}e{}", exponent + 1).parse().unwrap();
            if lengths.contains(&double_text(value).len()) {
                return value;
            }
        }
    }

    /// With seven fractional digits a time prints in 16 bytes, and with eight in 17.
    fn time(&self, rng: &mut StdRng, rare: bool, digits: u8) -> i64 {
        let shown = if rare { pick(rng, &[8, 9]) } else { [0, 3, 7][self.style as usize % 3] }.min(digits);
        rng.random_range(0..86_400 * 10_i64.pow(shown.into())) * 10_i64.pow((digits - shown).into())
    }

    /// Ordinary text fills the boundary with wide characters, so a rare value may have the most
    /// characters without having the most bytes.
    fn text(&self, rng: &mut StdRng, rare: bool) -> Vec<u8> {
        const ALPHABETS: [&[&[u8]]; 6] = [
            &[b"a", b"b", b" "],
            &["é".as_bytes(), "漢".as_bytes(), "😀".as_bytes()],
            &[b"a", "é".as_bytes(), "漢".as_bytes()],
            &["é".as_bytes()],
            &[b"a", b"\"", b"\\", b"\n", b"\x01", b"\x7F", b"/", "é".as_bytes()],
            &[b"a", b"\xFF", b"\x80", b"\xE2\x82", b"\0"],
        ];
        let ordinary = ALPHABETS[self.style as usize % 6];
        let (alphabet, bytes) = match (rare, rng.random_range(0..40)) {
            (true, 0) => (ordinary, pick(rng, &[300, 5000, 70_000])),
            (true, 1..20) => (ALPHABETS[0], self.boundary - rng.random_range(0..=self.boundary / 3)),
            (true, _) => (pick(rng, &ALPHABETS), self.boundary + 1),
            (false, 0..4) => (ordinary, self.boundary),
            (false, _) => (ordinary, rng.random_range(0..self.boundary)),
        };
        let mut text = Vec::new();
        while text.len() < bytes {
            let next = pick(rng, alphabet);
            text.extend_from_slice(if text.len() + next.len() <= bytes { next } else { b"z" });
        }
        text
    }
}

/// Digits without a leading zero.
fn random_digits(rng: &mut StdRng, count: usize) -> String {
    (0..count).map(|index| char::from(rng.random_range(if index == 0 { b'1' } else { b'0' }..=b'9'))).collect()
}

/// Rare days lie at the ends of the type's range, or where the year gains a sign.
fn day(rng: &mut StdRng, rare: bool, first: i64, last: i64) -> i64 {
    if rare {
        pick(rng, &[first, last, -719_529, -719_162, 2_932_896, 2_932_897]).clamp(first, last)
    } else {
        rng.random_range(-400..22_000)
    }
}
