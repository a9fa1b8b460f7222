//! How a column's type changed.

use super::{Change, Kind};
use crate::model::{Column, LogicalType, Reading, pair_names, widen, widen_small};

/// The logical type where it is known, and else what the legacy row says.
pub fn describe_type(column: &Column) -> String {
    column.detail.as_ref().map_or_else(|| describe_label(column), |detail| detail.logical_type.to_string())
}

fn describe_label(column: &Column) -> String {
    match column.read_legacy_type() {
        (LogicalType::Decimal { precision, scale }, Reading::EstimatedPrecision) => {
            format!("{}({precision},{scale})", column.data_type)
        }
        (LogicalType::Time { digits, .. } | LogicalType::Timestamp { digits, .. }, _) => {
            format!("{}({digits})", column.data_type)
        }
        _ => column.data_type.clone(),
    }
}

/// The change of the column's type as a whole, if there is one.
pub fn relate(old: &Column, new: &Column) -> Option<Kind> {
    if let (Some(old), Some(new)) = (&old.detail, &new.detail) {
        return (old.logical_type != new.logical_type)
            .then(|| relate_types(&old.logical_type, &new.logical_type, old.fits_double));
    }
    // Known against unknown is no change, so both are judged by their legacy rows alone.
    let new = Column { scale: new.scale.or(old.scale), length: new.length.or(old.length), detail: None, ..new.clone() };
    let old = Column { scale: old.scale.or(new.scale), length: old.length.or(new.length), detail: None, ..old.clone() };
    let read = |column: &Column| {
        if column.jdbc_id() == Some(-6) { LogicalType::signed(8) } else { column.read_legacy_type().0 }
    };
    let (before, after) = (read(&old), read(&new));
    (before != after || (&old.data_type, old.scale) != (&new.data_type, new.scale))
        .then(|| relate_types(&before, &after, false))
}

/// `fits_double` is that of the old column.
fn relate_types(old: &LogicalType, new: &LogicalType, fits_double: bool) -> Kind {
    let plain = |logical: &LogicalType| match logical {
        LogicalType::Int96
            if [old, new].iter().any(|other| matches!(other, LogicalType::Timestamp { zoned: true, .. })) =>
        {
            LogicalType::Timestamp { digits: 6, zoned: true }
        }
        LogicalType::Int96 => LogicalType::Timestamp { digits: 6, zoned: false },
        LogicalType::Json | LogicalType::Enum => LogicalType::Text,
        LogicalType::Bson => LogicalType::Binary,
        other => other.clone(),
    };
    let (old, new) = (plain(old), plain(new));
    match widen(&[&old, &new], false) {
        _ if old == new => Kind::TypeRelabelled,
        // Binary holds text, but no target turns one into the other without being told how.
        Some(LogicalType::Binary) if old.is_text() || new.is_text() => Kind::TypeChanged,
        Some(both) if both == old => Kind::TypeNarrowed,
        Some(_) => Kind::TypeWidened,
        None if fits_double && widen_small(&[&old, &new], false).is_some_and(|both| both == new) => Kind::TypeWidened,
        None => Kind::TypeChanged,
    }
}

pub(super) fn compare(old: &Column, new: &Column, changes: &mut Vec<Change>) {
    match (&old.detail, &new.detail) {
        (Some(before), Some(after)) => {
            compare_fields(&new.name, &before.logical_type, &after.logical_type, before.fits_double, changes)
        }
        _ => changes.extend(
            relate(old, new)
                .map(|kind| Change::new(&new.name, kind, Some(describe_label(old)), Some(describe_label(new)))),
        ),
    }
}

fn compare_fields(path: &str, old: &LogicalType, new: &LogicalType, fits_double: bool, changes: &mut Vec<Change>) {
    use LogicalType::{List, Map, Struct};
    match (old, new) {
        _ if old == new => {}
        (List(old), List(new)) => compare_fields(&format!("{path}[]"), old, new, fits_double, changes),
        (Map(old_key, old), Map(new_key, new)) => {
            compare_fields(&format!("{path}{{key}}"), old_key, new_key, fits_double, changes);
            compare_fields(&format!("{path}{{}}"), old, new, fits_double, changes);
        }
        (Struct(old), Struct(new)) => {
            let pairs = pair_names(old.iter().map(|field| &*field.name), new.iter().map(|field| &*field.name));
            let mut unmatched: Vec<_> = old.iter().map(Some).collect();
            for (field, index) in new.iter().zip(pairs) {
                let path = format!("{path}.{}", field.name);
                let Some(before) = index.and_then(|index| unmatched[index].take()) else {
                    changes.push(Change::new(&path, Kind::Added, None, Some(field.logical.to_string())));
                    continue;
                };
                if before.name != field.name {
                    changes.push(Change::new(
                        &path,
                        Kind::CaseChanged,
                        Some(before.name.clone()),
                        Some(field.name.clone()),
                    ));
                }
                compare_fields(&path, &before.logical, &field.logical, fits_double, changes);
            }
            let dropped = unmatched.into_iter().flatten();
            changes.extend(dropped.map(|field| {
                Change::new(&format!("{path}.{}", field.name), Kind::Dropped, Some(field.logical.to_string()), None)
            }));
        }
        _ => changes.push(Change::new(
            path,
            relate_types(old, new, fits_double),
            Some(old.to_string()),
            Some(new.to_string()),
        )),
    }
}
