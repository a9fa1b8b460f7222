//! Tells whether a type's input function keeps a text's value whole. Many round, wrap, guess or look at the clock.
//! The settings must be pinned, and the input function must have accepted the text.

use pgrx::pg_sys::{self, Oid};
use schema_profile_core::convert::{Wire, convert_text, oid};
use schema_profile_core::pg_text::{
    ArrayText, has_stray_marks, is_whole_interval, multirange_bounds, record_fields, words,
};

use super::receive::Receiver;
use super::types::{BaseType, OBJECT_NAMES, Parts};

const GEOMETRIC: [Oid; 7] = [
    pg_sys::BOXOID,
    pg_sys::CIRCLEOID,
    pg_sys::LINEOID,
    pg_sys::LSEGOID,
    pg_sys::PATHOID,
    pg_sys::POINTOID,
    pg_sys::POLYGONOID,
];

/// `Err` has the reason.
pub fn check(base: &BaseType, text: &str) -> Result<(), String> {
    if oid::STRICT.contains(&base.id.to_u32()) || OBJECT_NAMES.contains(&base.id) {
        return Ok(());
    }
    let printed = base.reprint(text, base.modifier);
    if printed == text {
        return Ok(());
    }
    let check_all = |part, texts: Vec<Option<String>>| texts.iter().flatten().try_for_each(|text| check(part, text));
    match &base.parts {
        Parts::None => check_plain(base, text, &printed),
        Parts::Range(bound) => check_all(bound, record_fields(text)),
        Parts::Multirange(bound) => check_all(bound, multirange_bounds(text)),
        Parts::Record(fields) => {
            fields.iter().zip(record_fields(text)).try_for_each(|(field, text)| check_all(field, vec![text]))
        }
        Parts::Array(element) => {
            let mut outcome = Ok(());
            let array = ArrayText::read(text, &mut |text| {
                outcome = text.map_or(Ok(()), |text| check(element, text));
                outcome.is_ok().then_some(())
            });
            outcome.and(ensure(array.is_some(), "it is not a list"))
        }
    }
}

fn ensure(holds: bool, reason: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(reason.to_owned()) }
}

fn check_plain(base: &BaseType, text: &str, printed: &str) -> Result<(), String> {
    const ROUNDED: &str = "it would be rounded";
    const CHANGED: &str = "its type would read it as another value";
    let fits_modifier = || ensure(base.modifier < 0 || base.reprint(text, -1) == printed, ROUNDED);
    match base.id {
        pg_sys::INTERVALOID => {
            ensure(!has_stray_marks(text), CHANGED)?;
            fits_modifier()?;
            ensure(is_whole_interval(text, |text| interval_microseconds(base, text)), ROUNDED)
        }
        pg_sys::TIMETZOID if convert_text(text, &Wire::Time(6)).is_ok() => fits_modifier(),
        pg_sys::TIMETZOID => {
            // The zone's abbreviation aside, it must be what a timestamp has after its date: not `now`, and no date.
            let as_stamp = |time: &str| convert_text(&format!("2000-01-01 {}", time.trim()), &Wire::Timestamp(6));
            ensure(text.contains(':'), CHANGED)?;
            as_stamp(text).or_else(|_| as_stamp(text.trim_end().trim_end_matches(char::is_alphabetic)))?;
            fits_modifier()
        }
        // The size of a network such as `10` would be guessed from its class.
        pg_sys::CIDROID => ensure(text.contains(['/', ':']) || text.matches('.').count() == 3, CHANGED),
        // From two points, the coefficients are computed.
        pg_sys::LINEOID if !text.trim_start().starts_with('{') => Err(ROUNDED.to_owned()),
        id if GEOMETRIC.contains(&id) => text
            .split(|c| "()[]{}<>,".contains(c))
            .filter(|number| !number.trim().is_empty())
            .try_for_each(|number| convert_text(number, &Wire::Double).map(drop)),
        _ => match Receiver::new(base.id, base.modifier).ok().filter(|receiver| receiver.wire != Wire::Input) {
            // Part of another value, which must be read as it would be in a column of its own.
            Some(mut receiver) => {
                let field = convert_text(text, &receiver.wire)?;
                // SAFETY: the receiver is for this type.
                let ours = receiver.receive(Some(&field)).map(|value| unsafe { base.output(value) });
                ensure(ours.as_deref() == Some(printed), CHANGED)
            }
            None => ensure(words(text) == words(printed), CHANGED),
        },
    }
}

/// With months of 30 days, as PostgreSQL compares intervals.
fn interval_microseconds(interval: &BaseType, text: &str) -> i128 {
    // SAFETY: the type is `interval`, which is passed by reference.
    let value = unsafe { *interval.input(text, -1).cast_mut_ptr::<pg_sys::Interval>() };
    (i128::from(value.month) * 30 + i128::from(value.day)) * 86_400_000_000 + i128::from(value.time)
}
