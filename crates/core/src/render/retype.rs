//! The type that an existing column is to have, and what kind of change that is.

use super::edits::Existing;
use super::plan::TargetColumn;
use super::requirement::{TypeRequirement, Width};
use super::types::Mapper;
use crate::dialect::{Dialect, Retype, Unit};
use crate::diff::{self, Kind};
use crate::error::{Code, Error, excerpt};
use crate::model::{Column, LogicalType, Reading, covers, widen};

/// Gives `target` the type that the column is to have: never narrower than any that it may have already.
pub(super) fn choose_type(
    before: &Existing,
    source: &Column,
    target: &mut TargetColumn,
    dialect: &Dialect,
    is_real: bool,
) -> (Option<Retype>, bool) {
    let old = &before.target;
    if target.is_overridden {
        return (None, false);
    }
    let render = |requirement: &TypeRequirement| Mapper::new(dialect).map(requirement);
    let (had, needs) = (render(&old.requirement), render(&target.requirement));
    let is_stored_alike = had.sql == needs.sql || (had.is_text && needs.is_text);
    let is_breaking = diff::relate(&before.source, source) == Some(Kind::TypeChanged) && !(is_real && is_stored_alike);

    let mut widest = target.widest.clone();
    widest.width = widest.width.union(old.widest.width);
    if !is_breaking {
        widest.logical = widen(&[&old.widest.logical, &widest.logical], false).unwrap_or(widest.logical);
        if old.widest.reading == Reading::EstimatedPrecision {
            widest.reading = Reading::EstimatedPrecision;
        }
    }
    let wide = render(&widest).sql;
    let holds_type = is_stored_alike || covers(&old.requirement.logical, &target.requirement.logical);
    let is_enough = if is_real {
        holds_type
            && (!(had.is_text || old.requirement.logical.is_binary())
                || holds_length(old.requirement.width, &target.requirement, source, dialect))
    } else {
        wide == had.sql || (holds_type && wide == render(&old.widest).sql && (had.sql == needs.sql || !is_stored_alike))
    };
    if is_enough || wide == had.sql {
        target.retype(dialect, if wide == had.sql || !is_real { widest } else { old.requirement.clone() });
        return (None, is_breaking);
    }
    if !render(&widest).is_text {
        widest.allow_for_estimate(old.widest.estimated_whole_digits);
    }
    target.retype(dialect, widest);
    (Some(classify(&old.requirement, &target.requirement, dialect)), is_breaking)
}

/// The warning for a column that holds bare counts, and is to take durations of another unit.
pub(super) fn unit_change(old: &LogicalType, source: &Column, dialect: &Dialect) -> Option<Error> {
    let new = source.logical_type();
    let is_gone = |own: &LogicalType| own.is_duration() && !new.any(&|other| other == own);
    let had_no_unit = !old.has_durations() && old.any(&|own| own.exact_digits().is_some());
    let changes = new.has_durations() && (had_no_unit || (dialect.types.intervals.is_none() && old.any(&is_gone)));
    changes.then(|| {
        let (name, old, new) = (excerpt(&source.name), excerpt(&old.to_string()), excerpt(&new.to_string()));
        Error::new(Code::DoesNotFit, format!("column \"{name}\": the table has it as {old}, and it is now {new}"))
            .with_detail("No statement converts the counts that the table holds to the new unit.")
            .with_hint("Convert them before the next load, or load the table anew.")
    })
}

/// A real table is wide enough if the longest value measured fits, even without the usual headroom.
fn holds_length(has: Width, requirement: &TypeRequirement, source: &Column, dialect: &Dialect) -> bool {
    let chars =
        source.detail.as_ref().and_then(|detail| detail.max_chars).filter(|_| dialect.types.text.unit == Unit::Chars);
    let needed = chars.or(requirement.longest).map_or(requirement.width, Width::Bytes);
    requirement.logical == LogicalType::Null || requirement.is_empty || has.union(needed) == has
}

fn classify(old: &TypeRequirement, new: &TypeRequirement, dialect: &Dialect) -> Retype {
    use LogicalType::*;
    let (had, gets) = (Mapper::new(dialect).map(old), Mapper::new(dialect).map(new));
    let stored = |logical: &LogicalType| match logical {
        Int96 => Timestamp { digits: 6, zoned: dialect.types.int96_is_zoned },
        _ if dialect.types.unsigned.is_none() => logical.without_unsigned(),
        _ => logical.clone(),
    };
    match (stored(&old.logical), stored(&new.logical)) {
        _ if had.is_text && gets.is_text => {
            if gets.sql == dialect.types.text.widest {
                Retype::TextToWidest
            } else {
                Retype::TextLength
            }
        }
        _ if gets.is_text => Retype::ToText,
        _ if had.is_text || !covers(&new.logical, &old.logical) => Retype::Convert,
        (_, Binary | Bson | Fixed(_) | Geometry | Geography) => match &dialect.types.binary {
            Some(binary) if gets.sql == binary.widest => Retype::BinaryToWidest,
            _ => Retype::BinaryLength,
        },
        (_, Int { .. }) => Retype::Integer,
        (Int { .. }, Decimal { scale: 0, .. }) => Retype::IntegerToDecimal,
        (before, Decimal { scale, .. }) => {
            if before.scale() == scale {
                Retype::Precision
            } else {
                Retype::Scale
            }
        }
        (Int { .. }, Double) => Retype::IntegerToDouble,
        (_, Double) => Retype::FloatToDouble,
        (Date, _) => Retype::DateToTimestamp,
        (Timestamp { zoned: before, .. }, Timestamp { zoned, .. }) if before != zoned => Retype::Zone,
        (_, Time { .. } | Timestamp { .. }) => Retype::Digits,
        _ => Retype::Nested,
    }
}
