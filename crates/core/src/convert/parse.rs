//! Text that is declared to hold a boolean, a number, a date or a time.

use super::Wire;
use super::converter::{Fit, misfit, wrong_kind};
use crate::error::Code;
use crate::model::LogicalType;
use crate::model::calendar::SECONDS_PER_DAY;
use crate::model::scalar::Scalar;
use crate::source::Form;
use crate::text::values::{self, Clue, Doubt, Style, Topic, Value};

pub fn with_value(
    text: &str,
    wire: &Wire,
    choose_form: &mut dyn FnMut(Clue) -> Option<Form>,
    consume: impl FnOnce(Option<Scalar>) -> Fit<()>,
) -> Fit<()> {
    let spelled_out;
    let text = match wire {
        Wire::Boolean => return consume(boolean(text).map(Scalar::Boolean)),
        Wire::Time(_) if text == "24:00:00" => {
            return consume(Some(Scalar::Time { seconds: SECONDS_PER_DAY, nanos: 0 }));
        }
        Wire::Time(_) => {
            let Some(Value::Stamp(stamp)) = values::parse_stamp(&format!("1970-01-01 {text}"), Style::BOTH[0]) else {
                return consume(None);
            };
            return consume((!stamp.is_zoned).then_some(Scalar::Time { seconds: stamp.seconds, nanos: stamp.nanos }));
        }
        Wire::Date | Wire::Timestamp(_) if let Some(stamp) = far_stamp(text) => return consume(Some(stamp)),
        Wire::Date | Wire::Timestamp(_) => text,
        // An exact zero has no sign.
        Wire::Real | Wire::Double
            if text.starts_with("-0")
                && text.trim_end_matches('0').len() <= 3
                && text.parse() == Ok(0.0)
                && !text.contains(['e', 'E']) =>
        {
            return consume(Some(Scalar::Double(-0.0)));
        }
        // Inference leaves `+1` and `007` as text, but a column that is declared a number accepts them.
        _ if text.starts_with(['+', '0']) || text.starts_with("-0") || text.contains(['e', 'E']) => {
            spelled_out = plain_number(text);
            &spelled_out
        }
        _ => text,
    };
    let value = read(text, matches!(wire, Wire::Date | Wire::Timestamp(_)), choose_form)?;
    match value {
        Some(Value::Number(number)) if number.exponent.is_some() => {
            let digits = expanded(&number.plain()).map_or_else(super::converter::out_of_range, Ok)?;
            let exact = Value::Number(values::Number::of_json(&digits));
            exact.with_scalar(&LogicalType::Text, |scalar| consume(Some(scalar)))
        }
        Some(value) => value.with_scalar(&LogicalType::Text, |scalar| consume(Some(scalar))),
        None => consume(None),
    }
}

/// Asks for the column's form only where the value's reading depends on it.
#[inline]
fn read<'a>(text: &'a str, is_date: bool, choose_form: &mut dyn FnMut(Clue) -> Option<Form>) -> Fit<Option<Value<'a>>> {
    let first = values::parse(text, Style::BOTH[0]);
    if first.is_some_and(|value| value.is_alike_in_both_styles(text)) {
        return Ok(first);
    }
    let second = values::parse(text, Style::BOTH[1]);
    // A value of the wrong kind is refused whatever its form.
    if first == second || matches!(first.or(second), Some(Value::Stamp(_))) != is_date {
        return Ok(first.or(second));
    }
    let clue = match (first, second) {
        (Some(_), Some(_)) if is_date => Clue::Either(Doubt::Date),
        (Some(_), Some(_)) => Clue::Either(if text.contains('.') { Doubt::Point } else { Doubt::Comma }),
        _ => Clue::Only(if is_date { Topic::Dates } else { Topic::Numbers }.forms()[usize::from(first.is_none())]),
    };
    match choose_form(clue) {
        Some(form) => Ok([first, second][form.index()]),
        None => misfit(
            Code::InvalidText,
            &format!("it can be read in two ways; see option \"{}\"", clue.topic().forms()[0].option().0),
        ),
    }
}

/// A date or timestamp as PostgreSQL prints those before the year 1 and after 9999. It is read in another cycle of
/// 400 years, after which the calendar repeats.
fn far_stamp(text: &str) -> Option<Scalar<'static>> {
    const CYCLE_SECONDS: i64 = 146_097 * SECONDS_PER_DAY;
    let (text, is_bc) = text.strip_suffix(" BC").map_or((text, false), |text| (text, true));
    let digits = text.bytes().take_while(u8::is_ascii_digit).count();
    let (year, rest) = (if is_bc { 4..=7 } else { 5..=7 }).contains(&digits).then(|| text.split_at(digits))?;
    let year = year.parse::<i64>().ok().filter(|year| *year > 0 && rest.starts_with('-'))?;
    let year = if is_bc { 1 - year } else { year };
    let near = format!("{}{rest}", 2000 + year.rem_euclid(400));
    let Value::Stamp(stamp) = values::parse_stamp(&near, Style::BOTH[0])? else { return None };
    let seconds = stamp.seconds + (year.div_euclid(400) - 5) * CYCLE_SECONDS;
    Some(Scalar::Timestamp { seconds, nanos: stamp.nanos })
}

/// The number without a plus and leading zeros, and with a sign in its exponent.
fn plain_number(text: &str) -> String {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let zeros = unsigned.as_bytes().windows(2).take_while(|pair| pair[0] == b'0' && pair[1].is_ascii_digit()).count();
    let number = format!("{}{}", if text.starts_with('-') { "-" } else { "" }, &unsigned[zeros..]);
    match number.split_once(['e', 'E']) {
        Some((mantissa, power)) if power.starts_with(|c: char| c.is_ascii_digit()) => format!("{mantissa}e+{power}"),
        _ => number,
    }
}

/// `1.5e3` as `1500`, so that no digit passes through a double.
fn expanded(number: &str) -> Option<String> {
    let (mantissa, power) = number.split_once('e')?;
    let power: isize = power.parse().ok().filter(|power: &isize| power.abs() <= 1000)?;
    let unsigned = mantissa.trim_start_matches('-');
    let point = unsigned.find('.').unwrap_or(unsigned.len()) as isize + power;
    let digits = "0".repeat((1 - point).max(0) as usize) + &unsigned.replace('.', "");
    let digits = format!("{digits:0<width$}", width = point.max(1) as usize);
    let (whole, fraction) = digits.split_at(point.max(1) as usize);
    Some(format!("{}{whole}.{fraction}", &mantissa[..mantissa.len() - unsigned.len()]))
}

fn boolean(text: &str) -> Option<bool> {
    let is_among = |words: [&str; 6]| words.iter().any(|word| word.eq_ignore_ascii_case(text));
    (is_among(["true", "t", "yes", "y", "on", "1"]))
        .then_some(true)
        .or(is_among(["false", "f", "no", "n", "off", "0"]).then_some(false))
}

/// True for "infinity", false for "-infinity", and `None` for any other text.
pub fn infinity(text: &str) -> Option<bool> {
    text.strip_prefix('-').unwrap_or(text).eq_ignore_ascii_case("infinity").then(|| !text.starts_with('-'))
}

pub fn hex(text: &str) -> Fit<Vec<u8>> {
    let (pairs, []) = text.as_bytes().as_chunks::<2>() else { return wrong_kind() };
    let nibble = |digit: u8| char::from(digit).to_digit(16);
    pairs
        .iter()
        .map(|[high, low]| Some((nibble(*high)? << 4 | nibble(*low)?) as u8))
        .collect::<Option<_>>()
        .map_or_else(wrong_kind, Ok)
}
