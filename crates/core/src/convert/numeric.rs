//! PostgreSQL's binary `numeric`: groups of four digits around the point.

use super::converter::{Fit, out_of_range, rounded, wrong_kind};
use crate::model::scalar::Scalar;

const NEGATIVE: u16 = 0x4000;
const NAN: u16 = 0xC000;
const INFINITY: u16 = 0xD000;
const NEGATIVE_INFINITY: u16 = 0xF000;

#[inline]
pub fn write_numeric(value: Scalar, limits: Option<(i32, i32)>, out: &mut Vec<u8>) -> Fit<()> {
    let special = |sign: u16, out: &mut Vec<u8>| [0, 0, sign, 0].iter().for_each(|word| out.extend(word.to_be_bytes()));
    match value {
        Scalar::Exact { unscaled, scale } => {
            let mut buffer = itoa::Buffer::new();
            let digits = match u64::try_from(unscaled.unsigned_abs()) {
                Ok(small) => buffer.format(small),
                Err(_) => buffer.format(unscaled.unsigned_abs()),
            };
            return write_digits(unscaled < 0, digits.as_bytes(), scale as i32, limits, out);
        }
        Scalar::WideExact { .. } | Scalar::Float(_) | Scalar::Double(_) => {}
        _ => return wrong_kind(),
    }
    let text = value.to_string();
    match text.as_str() {
        "NaN" => special(NAN, out),
        "Infinity" | "-Infinity" if limits.is_some() => return out_of_range(),
        "Infinity" => special(INFINITY, out),
        "-Infinity" => special(NEGATIVE_INFINITY, out),
        _ => {
            let (mantissa, power) =
                text.split_once('E').map_or((&*text, 0), |(mantissa, power)| (mantissa, power.parse().unwrap_or(0)));
            let digits: Vec<u8> = mantissa.bytes().filter(u8::is_ascii_digit).collect();
            let scale = mantissa.split_once('.').map_or(0, |(_, fraction)| fraction.len() as i32) - power;
            return write_digits(text.starts_with('-'), &digits, scale, limits, out);
        }
    }
    Ok(())
}

/// The number is `digits` times ten to the power of minus `scale`.
#[inline]
fn write_digits(
    is_negative: bool,
    digits: &[u8],
    scale: i32,
    limits: Option<(i32, i32)>,
    out: &mut Vec<u8>,
) -> Fit<()> {
    let start = digits.iter().position(|digit| *digit != b'0').unwrap_or(digits.len());
    let end = digits.iter().rposition(|digit| *digit != b'0').map_or(start, |last| last + 1);
    // The powers of ten of the first and the last digit that matter.
    let (highest, lowest) = ((digits.len() - start) as i32 - 1 - scale, (digits.len() - end) as i32 - scale);
    let digits = &digits[start..end];
    match limits {
        Some((_, kept)) if !digits.is_empty() && lowest < -kept => return rounded(),
        Some((precision, kept)) if !digits.is_empty() && highest >= precision - kept => return out_of_range(),
        _ => {}
    }
    let groups = if digits.is_empty() { 0 } else { (highest >> 2) - (lowest >> 2) + 1 };
    let shown_scale = limits.map_or(scale, |(_, kept)| kept).max(0);
    for word in
        [groups as u16, (highest >> 2) as u16, if is_negative && groups > 0 { NEGATIVE } else { 0 }, shown_scale as u16]
    {
        out.extend_from_slice(&word.to_be_bytes());
    }
    let (mut group, mut power) = (0_u16, highest);
    for digit in digits {
        group += u16::from(digit - b'0') * [1, 10, 100, 1000][(power & 3) as usize];
        if power & 3 == 0 || power == lowest {
            out.extend_from_slice(&std::mem::take(&mut group).to_be_bytes());
        }
        power -= 1;
    }
    Ok(())
}
