//! What a table lacks to take a profile's data, whatever statements will supply it.

use std::collections::HashSet;

use super::names::{Namer, in_case};
use super::options::RenderOptions;
use super::plan::{TargetColumn, plan_columns, target_names};
use super::requirement::{TypeRequirement, Width};
use super::retype::{choose_type, unit_change};
use crate::dialect::{Dialect, Retype};
use crate::diff::{self, Renames};
use crate::error::{Error, Result};
use crate::model::{Column, LogicalType, Profile, pair_columns, pair_names, set_aside, widest};

/// What is known of the table.
#[derive(Clone, Copy)]
pub enum Origin<'a> {
    /// It was rendered from this version, or brought to it step by step.
    Version(&'a Profile),
    /// These are its columns, with their declared types.
    Table(&'a Profile),
}

/// A column that the table has.
#[derive(Clone)]
pub(super) struct Existing {
    pub source: Column,
    /// Its name and narrowest possible type in the table.
    pub target: TargetColumn,
    /// It left the profile earlier. The table has it only if it is older than that, and never dropped it.
    pub is_uncertain: bool,
}

/// One column of the table as it should become.
#[derive(Clone)]
pub(super) struct Edit {
    pub before: Option<Existing>,
    /// `None` for a column that the profile does not have.
    pub wanted: Option<TargetColumn>,
    pub retype: Option<Retype>,
    /// No type holds both the table's values and the profile's.
    pub is_breaking: bool,
    /// It takes the unbounded type, to leave room in the row for the others.
    pub makes_room: bool,
    /// The new name of a column that the profile does not have, where a column of a lake table has taken its own.
    pub aside: Option<String>,
}

impl Edit {
    /// Every name that the table has or is to have, in lower case.
    pub fn names(edits: &[Self]) -> HashSet<String> {
        let columns = edits.iter().flat_map(|edit| edit.before.iter().map(|it| &it.target).chain(&edit.wanted));
        columns.map(|column| column.name.to_lowercase()).collect()
    }

    /// The column has never had a type, and so no value.
    pub fn was_untyped(&self) -> bool {
        self.before.as_ref().is_some_and(|before| before.target.widest.logical == LogicalType::Null)
    }

    /// An untyped column becomes nested. Not every target has a cast for that.
    pub fn is_first_nested(&self) -> bool {
        self.retype == Some(Retype::Convert)
            && self.was_untyped()
            && self.wanted.as_ref().is_some_and(|wanted| wanted.requirement.logical.is_nested())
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
    if matches!(origin, Origin::Table(_)) && sources.iter().all(|column| column.field_key().is_none()) {
        // A real table knows a column by the name that it was rendered under, which may be a replacement.
        let by_target =
            pair_names(renamed.iter().map(|column| &*column.name), wanted.iter().map(|target| &*target.name));
        let claimed: HashSet<_> = by_target.iter().flatten().copied().collect();
        pairs = by_target
            .into_iter()
            .zip(pairs)
            .map(|(by_target, by_source)| by_target.or(by_source.filter(|index| !claimed.contains(index))))
            .collect();
    }

    let mut edits: Vec<_> = existing
        .into_iter()
        .map(|before| Edit {
            before: Some(before),
            wanted: None,
            retype: None,
            is_breaking: false,
            makes_room: false,
            aside: None,
        })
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
                aside: None,
            });
            continue;
        };
        let edit = &mut edits[index];
        let Some(before) = &edit.before else { continue };
        let is_real = matches!(origin, Origin::Table(_));
        let is_same_field = source.field_key().is_some() && source.field_key() == before.source.field_key();
        let is_renamed = is_same_field && before.source.identity().is_renamed_to(source.identity());
        if is_real && renamed[index].name == before.source.name && !is_renamed {
            target.name = before.target.name.clone();
        }
        target.not_null &= before.target.not_null && !before.is_uncertain;
        (edit.retype, edit.is_breaking) = choose_type(before, source, &mut target, dialect, is_real);
        warnings.extend(
            target
                .as_warning()
                .filter(|_| edit.retype.is_some() || target.problems != before.target.problems && !is_real),
        );
        warnings
            .extend(unit_change(&before.target.requirement.logical, source, dialect).filter(|_| !target.is_overridden));
        edit.wanted = Some(target);
    }
    if profile.columns.iter().any(|column| column.field_key().is_some()) {
        set_leftovers_aside(&mut edits, &sources, profile, dialect, options);
    }
    Ok(edits)
}

/// `sources` are those of the first edits.
fn set_leftovers_aside(
    edits: &mut [Edit],
    sources: &[Column],
    profile: &Profile,
    dialect: &Dialect,
    options: &RenderOptions,
) {
    let bounds = widest(&profile.bounds, &profile.columns);
    let names = target_names(&bounds, dialect, options);
    let wanted: HashSet<_> = edits.iter().filter_map(|edit| Some(edit.wanted.as_ref()?.name.to_lowercase())).collect();
    let mut taken = Edit::names(edits);
    for (edit, bound) in edits.iter_mut().zip(pair_columns(&bounds, sources)) {
        let (Some(gone), None) = (&edit.before, &edit.wanted) else { continue };
        // The name in the bounds is the one that later steps will expect.
        let bound = bound.filter(|at| gone.source.identity().is_renamed_to(bounds[*at].identity()));
        let known = bound.map(|at| names[at].name.clone()).filter(|name| taken.insert(name.to_lowercase()));
        let is_in_the_way = wanted.contains(&gone.target.name.to_lowercase());
        edit.aside =
            known.or_else(|| is_in_the_way.then(|| spare_name(&gone.target.name, "dropped", &mut taken, dialect)));
    }
}

/// `set_aside`, in a form that the target accepts.
pub(super) fn spare_name(name: &str, reason: &str, taken: &mut HashSet<String>, dialect: &Dialect) -> String {
    let (names, name) = (&dialect.names, set_aside(name, &in_case(reason, dialect.names.fold), taken));
    Namer::new(names).assign(&name, name.clone(), &names.column).name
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
        let mut requirement = TypeRequirement::of(column, column, false);
        if let Some(detail) = column.detail.as_ref().filter(|_| table.is_declared() || table.kind == "TABLE") {
            requirement.width = detail.declared_length.map_or(Width::Unbounded, Width::Bytes);
        }
        let mut target =
            TargetColumn::new(index, column, column.name.clone(), requirement.clone(), requirement.clone());
        target.not_null = column.nullable() == Some(false);
        target.retype(dialect, requirement);
        Existing { source: column.clone(), target, is_uncertain: false }
    };
    table.columns.iter().enumerate().map(existing).collect()
}
