//! Values as Spark casts them to a string, and nested ones as compact JSON.

use base64::{Engine, prelude::BASE64_STANDARD};
use num_bigint::{BigInt, Sign};
use schema_profile_core::model::LogicalType;

use super::{NANOS_PER_DAY, Value};

/// A value that is not null, as it prints in the type `shown_as`.
pub fn text(value: &Value, shown_as: &LogicalType) -> Vec<u8> {
    let text = match (value, shown_as) {
        (Value::Null | Value::List(_) | Value::Map(_) | Value::Struct(_), _) => return json(value, shown_as),
        (Value::Text(bytes) | Value::Binary(bytes), _) => return bytes.clone(),
        (Value::Boolean(value), _) => value.to_string(),
        (Value::Exact { unscaled, .. }, LogicalType::Double) => double_text(unscaled.to_string().parse().unwrap()),
        (Value::Exact { unscaled, scale }, _) => decimal(unscaled, *scale, shown_as.scale()),
        (Value::Float(value), LogicalType::Double) => double_text((*value).into()),
        (Value::Float(value), _) => java_notation(&format!("{value:e}")),
        (Value::Double(value), _) => double_text(*value),
        (Value::Uuid(value), _) => {
            let hex = format!("{value:032x}");
            [&hex[..8], &hex[8..12], &hex[12..16], &hex[16..20], &hex[20..]].join("-")
        }
        (Value::Date { days }, LogicalType::Date) => date(*days),
        (Value::Date { days }, _) => format!("{} 00:00:00", date(*days)),
        (Value::Time { nanos }, _) => clock(*nanos),
        (Value::Timestamp { nanos }, _) => {
            format!("{} {}", date(nanos.div_euclid(NANOS_PER_DAY) as i64), clock(nanos.rem_euclid(NANOS_PER_DAY)))
        }
        (Value::Interval { months, days, millis }, _) => {
            format!("P{months}M{days}DT{}S", f64::from(*millis) / 1000.0)
        }
    };
    text.into_bytes()
}

fn json(value: &Value, shown_as: &LogicalType) -> Vec<u8> {
    let enclose = |open: u8, items: Vec<Vec<u8>>, close: u8| [vec![open], items.join(&b','), vec![close]].concat();
    let member = |key: Vec<u8>, value: Vec<u8>| [key, value].join(&b':');
    match (value, shown_as) {
        (Value::Null, _) => b"null".to_vec(),
        (Value::List(items), LogicalType::List(element)) => {
            enclose(b'[', items.iter().map(|item| json(item, element)).collect(), b']')
        }
        (Value::Map(entries), LogicalType::Map(key_type, value_type)) => {
            let entries = entries.iter().map(|(key, value)| {
                let key = json(key, key_type);
                member(if key[0] == b'"' { key } else { quote(&key) }, json(value, value_type))
            });
            enclose(b'{', entries.collect(), b'}')
        }
        (Value::Struct(members), LogicalType::Struct(fields)) => {
            let fields = fields.iter().map(|field| {
                let found = members.iter().find(|member| member.0.eq_ignore_ascii_case(&field.name));
                member(quote(field.name.as_bytes()), json(found.map_or(&Value::Null, |m| &m.1), &field.logical))
            });
            enclose(b'{', fields.collect(), b'}')
        }
        (Value::List(_) | Value::Map(_) | Value::Struct(_), _) => panic!("{value:?} is no {shown_as}"),
        (Value::Text(bytes) | Value::Binary(bytes), _) if shown_as.is_binary() => {
            quote(BASE64_STANDARD.encode(bytes).as_bytes())
        }
        (Value::Boolean(_) | Value::Exact { .. }, _) => text(value, shown_as),
        (Value::Float(number), _) if number.is_finite() => text(value, shown_as),
        (Value::Double(number), _) if number.is_finite() => text(value, shown_as),
        (Value::Timestamp { .. }, LogicalType::Timestamp { zoned: true, .. }) => {
            quote(&[&text(value, shown_as)[..], b"+00:00"].concat())
        }
        _ => quote(&text(value, shown_as)),
    }
}

fn quote(text: &[u8]) -> Vec<u8> {
    let mut quoted = vec![b'"'];
    for &byte in text {
        match byte {
            b'"' | b'\\' => quoted.extend([b'\\', byte]),
            0x08 => quoted.extend(b"\\b"),
            0x0C => quoted.extend(b"\\f"),
            b'\n' => quoted.extend(b"\\n"),
            b'\r' => quoted.extend(b"\\r"),
            b'\t' => quoted.extend(b"\\t"),
            ..0x20 => quoted.extend(format!("\\u{byte:04x}").bytes()),
            _ => quoted.push(byte),
        }
    }
    quoted.push(b'"');
    quoted
}

fn decimal(unscaled: &BigInt, scale: u32, shown_scale: u32) -> String {
    let rescaled = unscaled * BigInt::from(10).pow(shown_scale - scale);
    let mut digits = format!("{:0>width$}", rescaled.magnitude().to_string(), width = shown_scale as usize + 1);
    if shown_scale > 0 {
        digits.insert(digits.len() - shown_scale as usize, '.');
    }
    if unscaled.sign() == Sign::Minus { format!("-{digits}") } else { digits }
}

pub fn double_text(value: f64) -> String {
    java_notation(&format!("{value:e}"))
}

/// From Rust's `1.5e-9`, which has the shortest digits that round-trip.
fn java_notation(scientific: &str) -> String {
    let Some((mantissa, exponent)) = scientific.split_once('e') else {
        return scientific.replace("inf", "Infinity");
    };
    let with_point = |number: &str| if number.contains('.') { number.to_owned() } else { format!("{number}.0") };
    if (-3..7).contains(&exponent.parse::<i32>().unwrap()) {
        with_point(&scientific.parse::<f64>().unwrap().to_string())
    } else {
        format!("{}E{exponent}", with_point(mantissa))
    }
}

fn date(days: i64) -> String {
    let is_leap = |year: i64| year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    // The calendar repeats every 400 years.
    let (mut year, mut day) = (1970 + 400 * days.div_euclid(146_097), days.rem_euclid(146_097));
    while day >= 365 + i64::from(is_leap(year)) {
        day -= 365 + i64::from(is_leap(year));
        year += 1;
    }
    let lengths = [31, 28 + i64::from(is_leap(year)), 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
    let mut month = 0;
    while day >= lengths[month] {
        day -= lengths[month];
        month += 1;
    }
    let year = if (0..10_000).contains(&year) { format!("{year:04}") } else { format!("{year:+05}") };
    format!("{year}-{:02}-{:02}", month + 1, day + 1)
}

fn clock(nanos: i128) -> String {
    let (seconds, fraction) = (nanos / 1_000_000_000, format!(".{:09}", nanos % 1_000_000_000));
    let fraction = fraction.trim_end_matches('0').trim_end_matches('.');
    format!("{:02}:{:02}:{:02}{fraction}", seconds / 3600, seconds / 60 % 60, seconds % 60)
}

#[test]
fn the_reference_prints_what_spark_printed() {
    let doubles = [-0.0, 9_999_999.0, 1e7, 0.001, 1.2345e-4, 0.1 + 0.2, f64::NEG_INFINITY, -f64::NAN];
    let printed = ["-0.0", "9999999.0", "1.0E7", "0.001", "1.2345E-4", "0.30000000000000004", "-Infinity", "NaN"];
    assert_eq!(doubles.map(double_text), printed);
    assert_eq!([19_727, 2_932_897, -719_893].map(date), ["2024-01-05", "+10000-01-01", "-0001-01-01"]);
    assert_eq!([0, 11_045_120_000_000].map(clock), ["00:00:00", "03:04:05.12"]);
    assert_eq!([decimal(&(-50).into(), 2, 2), decimal(&15.into(), 1, 4)], ["-0.50", "1.5000"]);
}
