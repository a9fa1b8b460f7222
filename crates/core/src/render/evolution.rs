//! Where each of a profile's columns goes in a real table, and what the table needs first.

use super::edits::{Edit, Origin, edits};
use super::options::RenderOptions;
use super::row_size::too_long_tuple;
use crate::dialect::{Dialect, Retype};
use crate::error::{Code, Error, Result, Warned, excerpt};
use crate::model::{LogicalType, MIN_LENGTH, Profile};

pub struct Placement {
    /// Its position in the profile, and its position in the table unless it has to be added.
    pub index: usize,
    pub existing: Option<usize>,
    pub name: String,
    /// The type to add it with, or to widen it to. A change that could lose values is never proposed.
    pub new_type: Option<String>,
    /// The table has the type that the null type is rendered as, and the profile one that is not text.
    pub may_be_untyped: bool,
}

pub fn evolution(
    table: &Profile,
    profile: &Profile,
    dialect: &Dialect,
    options: &RenderOptions,
) -> Result<Warned<Vec<Placement>>> {
    let mut warnings = Vec::new();
    let edits = edits(Origin::Table(table), profile, dialect, options, &[], &mut warnings)?;
    edits.iter().try_for_each(|edit| ensure_unit_is_kept(edit, profile))?;
    if edits.iter().any(changes) {
        let outcome =
            |edit: &Edit| if changes(edit) { edit.wanted.clone() } else { Some(edit.before.as_ref()?.target.clone()) };
        warnings.extend(too_long_tuple(&edits.iter().filter_map(outcome).collect::<Vec<_>>(), profile, dialect));
    }
    let placements = edits.into_iter().filter_map(|edit| {
        let (changes, before) = (changes(&edit), edit.before.as_ref());
        let has_least_text = before.and_then(|before| before.source.detail.as_ref()).is_some_and(|detail| {
            detail.logical_type == LogicalType::Text
                && detail.declared_length.map_or(options.is_unbounded, |length| length == MIN_LENGTH)
        });
        let mut column = edit.wanted?;
        column.lift_limits(options);
        // A double would round the table's greatest integers. A sync must go on, and plain numeric holds both.
        let meets_fractions = options.is_unbounded
            && !changes
            && !column.is_overridden
            && before.is_some_and(|before| matches!(before.source.logical_type(), LogicalType::Int { .. }))
            && profile.columns[column.index].logical_type() == LogicalType::Double;
        Some(Placement {
            index: column.index,
            existing: before.map(|before| before.target.index),
            name: column.name,
            new_type: changes.then_some(column.sql_type).or(meets_fractions.then(|| "NUMERIC".to_owned())),
            may_be_untyped: has_least_text && edit.is_breaking,
        })
    });
    let mut placements: Vec<_> = placements.collect();
    placements.sort_by_key(|placement| placement.index);
    Ok(Warned { value: placements, warnings })
}

/// A conversion could round or cut the table's values, so only a column that has none is given one.
fn changes(edit: &Edit) -> bool {
    edit.before.as_ref().is_none_or(|before| {
        let is_empty = before.target.requirement.logical == LogicalType::Null;
        edit.wanted.is_some()
            && !edit.is_breaking
            && edit.retype.is_some_and(|retype| retype != Retype::Convert || is_empty)
    })
}

/// A number in a table does not say what it counts, so the next load might count another unit.
fn ensure_unit_is_kept(edit: &Edit, profile: &Profile) -> Result<()> {
    let (Some(before), Some(wanted)) = (&edit.before, &edit.wanted) else { return Ok(()) };
    let logical = profile.columns[wanted.index].logical_type();
    if wanted.is_overridden || !logical.is_duration() || before.target.requirement.logical.exact_digits().is_none() {
        return Ok(());
    }
    let message =
        format!("column \"{}\" is a {logical} in the files, and a number in the table", excerpt(&wanted.name));
    Err(Error::new(Code::TypeConflict, message).with_detail("The table does not say which unit it counts.").with_hint(
        "Alter the column to type interval, multiplying by its unit. To go on loading counts, give its type in option \"column_types\".",
    ))
}
