//! Text that a cast either reads exactly or fails on. Not every target has a function that raises an error, so a value
//! that would be rounded or cut is replaced by words, which no cast reads and its error then shows.

use super::Stored;
use crate::dialect::{Class, Dialect};
use crate::render::template::fill;

const LOSS: &str = "'would lose digits'";
const NOT_ISO: &str = "'not in ISO form'";

pub(super) fn text(dialect: &Dialect, value: &str, to: &Stored) -> String {
    let like = |patterns: &[&str]| {
        patterns.iter().map(|pattern| format!("{value} LIKE '{pattern}'")).collect::<Vec<_>>().join(" OR ")
    };
    // One place more than the type has. Zeros at the end do not count.
    let fraction = format!("%.{}%", "_".repeat(to.scale as usize + 1));
    let is_long = format!("RTRIM(REPLACE({value}, '0', ' ')) LIKE '{fraction}'");
    let (is_odd, has_offset) = (format!("{value} NOT LIKE '____-__-__%'"), like(&["%:%+%", "%:%-%", "%Z"]));
    let cases = match to.class {
        Class::Integer | Class::Decimal => format!("WHEN {is_long} OR {} THEN {LOSS}", like(&["%e-%", "%E-%"])),
        Class::Date => format!("WHEN {value} NOT LIKE '____-__-__' THEN {NOT_ISO}"),
        Class::Time => format!("WHEN {is_long} OR {has_offset} THEN {LOSS}"),
        Class::Timestamp => format!("WHEN {is_odd} THEN {NOT_ISO} WHEN {is_long} OR {has_offset} THEN {LOSS}"),
        Class::Instant => format!(
            "WHEN {is_odd} THEN {NOT_ISO} WHEN {} THEN {LOSS} WHEN {has_offset} THEN {value} WHEN {is_long} THEN {LOSS} WHEN {value} IS NOT NULL THEN {}",
            like(&[&format!("{fraction}+%"), &format!("{fraction}-%"), &format!("{fraction}Z")]),
            with_offset(dialect, value)
        ),
        _ => return value.to_owned(),
    };
    format!("CASE {cases} ELSE {value} END")
}

/// The text of an exact number, if a float has room for its digits.
pub(super) fn float(value: &str, text: &str, from: &Stored, to: &Stored) -> String {
    let (bits, digits) = if to.class == Class::Float { (24, 6) } else { (53, 15) };
    let is_long = match from.class {
        Class::Integer => format!("{value} NOT BETWEEN -{0} AND {0}", 1_u64 << bits),
        _ => format!(
            "LTRIM(RTRIM(REPLACE(REPLACE(REPLACE({text}, '.', ''), '-', ''), '0', ' '))) LIKE '{}%'",
            "_".repeat(digits + 1)
        ),
    };
    format!("CASE WHEN {is_long} THEN {LOSS} ELSE {text} END")
}

pub(super) fn bit(value: &str) -> String {
    format!(
        "CASE WHEN LOWER({value}) IN ('true', 't', '1') THEN '1' WHEN LOWER({value}) IN ('false', 'f', '0') THEN '0' WHEN {value} IS NOT NULL THEN 'neither true nor false' END"
    )
}

pub(super) fn with_offset(dialect: &Dialect, text: &str) -> String {
    fill(dialect.measure.concat, &[("value", &[text, "'+00:00'"].join(dialect.measure.separator))])
}
