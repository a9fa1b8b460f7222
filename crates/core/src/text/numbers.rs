//! Numbers as people write them.

use crate::model::MAX_DECIMAL_PRECISION;
use crate::model::scalar::prints_as;

/// A number's digits, without the marks between them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Number<'a> {
    pub is_negative: bool,
    /// May hold grouping marks.
    whole: &'a str,
    pub whole_digits: u32,
    pub fraction: &'a str,
    pub exponent: Option<&'a str>,
}

/// Leading zeros and a leading plus make it text: they belong to codes and to telephone numbers.
#[inline]
pub fn parse(text: &str, decimal_comma: bool) -> Option<Number<'_>> {
    let unsigned = text.strip_prefix(['-', '\u{2212}']).unwrap_or(text);
    let count_digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
    let leading = count_digits(unsigned);
    let (mut rest, mut whole_digits) = (&unsigned[leading..], leading);
    let (point, group) = if decimal_comma { (',', '.') } else { ('.', ',') };
    let mark = rest.chars().next().filter(|mark| {
        (1..=3).contains(&leading)
            && (*mark == group || matches!(mark, '\'' | '\u{2019}' | '\u{A0}' | '\u{202F}' | ' '))
    });
    while let Some(after) = mark.and_then(|mark| rest.strip_prefix(mark)).filter(|after| count_digits(after) == 3) {
        (rest, whole_digits) = (&after[3..], whole_digits + 3);
    }
    let whole = &unsigned[..unsigned.len() - rest.len()];
    let mut fraction = "";
    if let Some(after) = rest.strip_prefix(point) {
        (fraction, rest) = after.split_at_checked(Some(count_digits(after)).filter(|digits| *digits > 0)?)?;
    }
    let exponent = match rest.strip_prefix(['e', 'E']) {
        // 12E3 is more often a code; programs write a point or a sign.
        Some(power) if !fraction.is_empty() || power.starts_with(['+', '-']) => {
            Some(power).filter(|power| power.parse::<i16>().is_ok())
        }
        _ => None,
    };
    let is_code = (whole_digits > 1 && whole.starts_with('0')) || (mark == Some(' ') && fraction.is_empty());
    let digits = whole_digits + fraction.len();
    ((rest.is_empty() || exponent.is_some()) && !is_code && (1..=MAX_DECIMAL_PRECISION as usize).contains(&digits))
        .then_some(Number {
            is_negative: unsigned.len() < text.len(),
            whole,
            whole_digits: whole_digits.max(1) as u32,
            fraction,
            exponent,
        })
}

/// How many digits a number has on each side of its point.
#[derive(Clone, Copy)]
pub struct Digits {
    pub is_negative: bool,
    pub whole: u32,
    pub scale: u32,
}

/// A short cut through `parse` for the likes of `-12` and `12.50`.
#[inline(always)]
pub fn plain_digits(text: &[u8]) -> Option<Digits> {
    let unsigned = text.strip_prefix(b"-").unwrap_or(text);
    let whole = unsigned.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let scale = match &unsigned[whole..] {
        [] => 0,
        [b'.', fraction @ ..] if !fraction.is_empty() && fraction.iter().all(u8::is_ascii_digit) => fraction.len(),
        _ => return None,
    };
    let is_number =
        (whole == 1 || (whole > 1 && unsigned[0] != b'0')) && whole + scale <= MAX_DECIMAL_PRECISION as usize;
    is_number.then_some(Digits { is_negative: unsigned.len() < text.len(), whole: whole as u32, scale: scale as u32 })
}

pub fn is_address(text: &str) -> bool {
    text.parse::<std::net::Ipv4Addr>().is_ok()
}

impl<'a> Number<'a> {
    pub fn is_grouped(&self) -> bool {
        self.whole.len() > self.whole_digits as usize
    }

    /// A number of JSON, whose syntax has been checked.
    pub fn of_json(text: &'a str) -> Self {
        let unsigned = text.trim_start_matches('-');
        let (mantissa, exponent) =
            unsigned.split_once(['e', 'E']).map_or((unsigned, None), |(mantissa, power)| (mantissa, Some(power)));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        Self { is_negative: unsigned.len() < text.len(), whole, whole_digits: whole.len() as u32, fraction, exponent }
    }

    fn digits(&self) -> impl DoubleEndedIterator<Item = u8> + Clone {
        self.whole.bytes().filter(u8::is_ascii_digit).chain(self.fraction.bytes())
    }

    /// All its digits as one integer, if they fit.
    #[inline]
    pub fn unscaled(&self) -> Option<i128> {
        let size = self
            .digits()
            .try_fold(0_i128, |number, digit| number.checked_mul(10)?.checked_add((digit - b'0').into()))?;
        Some(if self.is_negative { -size } else { size })
    }

    /// With a point, and without grouping.
    pub fn plain(&self) -> String {
        let whole: String = self.whole.chars().filter(char::is_ascii_digit).collect();
        let sign = if self.is_negative { "-" } else { "" };
        let (point, power) =
            (if self.fraction.is_empty() { "" } else { "." }, self.exponent.map(|power| format!("e{power}")));
        format!("{sign}{whole:0>1}{point}{}{}", self.fraction, power.unwrap_or_default())
    }

    pub fn to_double(self) -> f64 {
        self.plain().parse().unwrap_or(f64::NAN)
    }

    /// Whether a double holds it: as written, or as one of the 17-digit forms in which doubles are written.
    #[inline]
    pub fn fits_double(&self) -> bool {
        if self.exponent.is_none() && self.whole_digits as usize + self.fraction.len() <= 15 {
            return true;
        }
        let significant = String::from_utf8_lossy(&self.digits().collect::<Vec<_>>()).trim_matches('0').to_owned();
        let double = self.to_double().abs();
        significant.is_empty() || (double.is_finite() && prints_as(double, &significant))
    }
}
