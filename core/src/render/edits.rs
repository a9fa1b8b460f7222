//! What a table lacks to take a profile's data, whatever statements will supply it.

use super::need::{Need, Width};
use super::options::RenderOptions;
use super::plan::{TargetColumn, plan_columns};
use super::types::Mapper;
use crate::dialect::{Dialect, Retype, Unit};
use crate::diff::{self, Kind, Renames};
use crate::error::{Error, Result};
use crate::model::{Column, LogicalType, Profile, Reading, covers, pair_columns, pair_names, widen};

/// What is known of the table.
#[derive(Clone, Copy)]
pub enum Origin<'a> {
    /// It was rendered from this version, or brought to it step by step.
    Version(&'a Profile),
    /// These are its columns, with their declared types.
    Table(&'a Profile),
}

/// A column that the table has.
pub(super) struct Existing {
    pub source: Column,
    /// Its name and narrowest possible type in the table.
    pub target: TargetColumn,
    /// It left the profile earlier. The table has it only if it is older than that, and never dropped it.
    pub is_uncertain: bool,
}

/// One column of the table as it should become.
pub(super) struct Edit {
    pub before: Option<Existing>,
    /// `None` for a column that the profile does not have.
    pub wanted: Option<TargetColumn>,
    pub retype: Option<Retype>,
    /// No type holds both the table's values and the profile's.
    pub is_breaking: bool,
    /// It takes the unbounded type, to leave room in the row for the others.
    pub makes_room: bool,
}

impl Edit {
    /// A column that never had a type, and so no value, becomes nested. Not every target has a cast for that.
    pub fn is_first_nested(&self) -> bool {
        self.retype == Some(Retype::Convert)
            && self.before.as_ref().is_some_and(|before| before.target.widest.logical == LogicalType::Null)
            && self.wanted.as_ref().is_some_and(|wanted| wanted.need.logical.is_nested())
    }
}

/// The table's columns in their order, and then the new ones.
pub(super) fn edits(
    origin: Origin,
    profile: &Profile,
    dialect: &Dialect,
    options: &RenderOptions,
    renames: &Renames,
    warnings: &mut Vec<Error>,
) -> Result<Vec<Edit>> {
    let wanted = plan_columns(profile, dialect, options)?;
    let existing = match origin {
        Origin::Version(from) => existing_from_version(from, dialect, options)?,
        Origin::Table(table) => existing_from_table(table, dialect),
    };
    let sources: Vec<_> = existing.iter().map(|column| column.source.clone()).collect();
    let wanted_sources: Vec<_> = wanted.iter().map(|target| profile.columns[target.index].clone()).collect();
    let renamed = diff::renamed(&sources, &wanted_sources, renames)?;
    let mut pairs = pair_columns(&renamed, &wanted_sources);
    if let Origin::Table(_) = origin {
        // A real table knows a column by the name that it was rendered under, which may be a replacement.
        let by_target =
            pair_names(renamed.iter().map(|column| &*column.name), wanted.iter().map(|target| &*target.name));
        let claimed: std::collections::HashSet<_> = by_target.iter().flatten().copied().collect();
        pairs = by_target
            .into_iter()
            .zip(pairs)
            .map(|(by_target, by_source)| by_target.or(by_source.filter(|index| !claimed.contains(index))))
            .collect();
    }

    let mut edits: Vec<_> = existing
        .into_iter()
        .map(|before| Edit { before: Some(before), wanted: None, retype: None, is_breaking: false, makes_room: false })
        .collect();
    for ((mut target, source), index) in wanted.into_iter().zip(&wanted_sources).zip(pairs) {
        let Some(index) = index else {
            // The rows that are there already have no value for it.
            target.not_null = false;
            target.retype(dialect, target.widest.clone());
            warnings.extend(target.as_warning());
            edits.push(Edit {
                before: None,
                wanted: Some(target),
                retype: None,
                is_breaking: false,
                makes_room: false,
            });
            continue;
        };
        let edit = &mut edits[index];
        let Some(before) = &edit.before else { continue };
        let is_real = matches!(origin, Origin::Table(_));
        if is_real && renamed[index].name == before.source.name {
            target.name = before.target.name.clone();
        }
        target.not_null &= before.target.not_null && !before.is_uncertain;
        (edit.retype, edit.is_breaking) = settle_type(before, source, &mut target, dialect, is_real);
        warnings.extend(
            target
                .as_warning()
                .filter(|_| edit.retype.is_some() || target.problems != before.target.problems && !is_real),
        );
        edit.wanted = Some(target);
    }
    Ok(edits)
}

/// Every column since the baseline, in order of first appearance, which is the order that ALTERs give a table.
fn existing_from_version(from: &Profile, dialect: &Dialect, options: &RenderOptions) -> Result<Vec<Existing>> {
    let known = [&from.columns[..], &from.departed].concat();
    let order = pair_columns(&from.bounds, &known);
    let everything = Profile { columns: known, ..from.clone() };
    let options = RenderOptions {
        column_types: options.overrides_for(&everything.columns),
        comments: Default::default(),
        ..options.clone()
    };
    let mut targets = plan_columns(&everything, dialect, &options)?;
    targets.sort_by_key(|target| order[target.index].unwrap_or(usize::MAX));
    let existing = |target: TargetColumn| Existing {
        source: everything.columns[target.index].clone(),
        is_uncertain: target.index >= from.columns.len(),
        target,
    };
    Ok(targets.into_iter().map(existing).collect())
}

fn existing_from_table(table: &Profile, dialect: &Dialect) -> Vec<Existing> {
    let existing = |(index, column): (usize, &Column)| {
        let mut need = Need::of(column, column, false);
        if let Some(detail) = column.detail.as_ref().filter(|_| table.is_declared() || table.kind == "TABLE") {
            need.width = detail.declared_length.map_or(Width::Unbounded, Width::Bytes);
        }
        let mut target = TargetColumn::new(index, column, column.name.clone(), need.clone(), need.clone());
        target.not_null = column.nullable() == Some(false);
        target.retype(dialect, need);
        Existing { source: column.clone(), target, is_uncertain: false }
    };
    table.columns.iter().enumerate().map(existing).collect()
}

/// Gives `target` the type that the column is to have: never narrower than any that it may have already.
fn settle_type(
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
    let render = |need: &Need| Mapper::new(dialect).map(need);
    let (had, needs) = (render(&old.need), render(&target.need));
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
    let holds_type = is_stored_alike || covers(&old.need.logical, &target.need.logical);
    let is_enough = if is_real {
        holds_type
            && (!(had.is_text || old.need.logical.is_binary())
                || holds_length(old.need.width, &target.need, source, dialect))
    } else {
        wide == had.sql || (holds_type && wide == render(&old.widest).sql && (had.sql == needs.sql || !is_stored_alike))
    };
    if is_enough || wide == had.sql {
        target.retype(dialect, if wide == had.sql || !is_real { widest } else { old.need.clone() });
        return (None, is_breaking);
    }
    if !render(&widest).is_text {
        widest.allow_for_estimate(old.widest.estimated_whole_digits);
    }
    target.retype(dialect, widest);
    (Some(classify(&old.need, &target.need, dialect)), is_breaking)
}

/// A real table is wide enough if the longest value measured fits, even without the usual headroom.
fn holds_length(has: Width, need: &Need, source: &Column, dialect: &Dialect) -> bool {
    let chars =
        source.detail.as_ref().and_then(|detail| detail.max_chars).filter(|_| dialect.types.text.unit == Unit::Chars);
    let needed = chars.or(need.longest).map_or(need.width, Width::Bytes);
    need.logical == LogicalType::Null || need.is_empty || has.union(needed) == has
}

fn classify(old: &Need, new: &Need, dialect: &Dialect) -> Retype {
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
