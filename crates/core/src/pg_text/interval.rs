//! PostgreSQL rounds an interval's fractions without a word: `1.05 years` to months, and the rest to microseconds.

use std::ops::Range;

/// An interval has no more units than this, unless it repeats them.
const MAX_FRACTIONS: usize = 16;
/// Within this many digits, a fraction of any unit that comes to whole microseconds has ended.
const MAX_DIGITS: usize = 20;

/// Whether `text` has marks that PostgreSQL would skip. It reads `[1,)` as a second, and `1,5 hours` as a day and five hours.
pub fn has_stray_marks(text: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || c.is_whitespace() || "+-.:@,".contains(c);
    let follows_unit = |(comma, _): (usize, &str)| text[..comma].ends_with(char::is_alphabetic);
    !text.chars().all(is_plain) || !text.match_indices(',').all(follows_unit)
}

/// Whether the interval that `text` is read as has the length that it states. `microseconds` reads a text as
/// PostgreSQL does, with months of 30 days. Asking it what half of each fraction's unit is spares knowing its grammar.
pub fn is_whole_interval(text: &str, microseconds: impl Fn(&str) -> i128) -> bool {
    // ISO 8601 intervals take exponents and hexadecimal, which hide fractions.
    let is_exotic = |pair: &[u8]| matches!(pair, [b'0'..=b'9' | b'.', b'e' | b'E' | b'x' | b'X']);
    let digits_after = |(point, _): (usize, &str)| {
        point + 1..point + 1 + text[point + 1..].bytes().take_while(u8::is_ascii_digit).count()
    };
    let significant = |place: &Range<usize>| text[place.clone()].trim_end_matches('0');
    let fractions: Vec<_> =
        text.match_indices('.').map(digits_after).filter(|place| !significant(place).is_empty()).collect();
    if text.as_bytes().windows(2).any(is_exotic) || fractions.len() > MAX_FRACTIONS {
        return false;
    }
    if fractions.is_empty() {
        return true;
    }
    let with_half = |half: Option<usize>| {
        let mut changed = text.to_owned();
        for (index, place) in fractions.iter().enumerate().rev() {
            changed.replace_range(place.clone(), if half == Some(index) { "5" } else { "0" });
        }
        microseconds(&changed)
    };
    let whole_units = with_half(None);
    let length = |(index, place): (usize, &Range<usize>)| {
        let digits = Some(significant(place)).filter(|digits| digits.len() <= MAX_DIGITS)?;
        // Half a microsecond is itself rounded, to none or one.
        let half = Some(with_half(Some(index)) - whole_units).filter(|half| half.abs() > 1)?;
        let (scaled, scale) = (2 * half * digits.parse::<i128>().ok()?, 10_i128.pow(digits.len() as u32));
        (scaled % scale == 0).then_some(scaled / scale)
    };
    fractions.iter().enumerate().map(length).sum::<Option<i128>>() == Some(microseconds(text) - whole_units)
}
