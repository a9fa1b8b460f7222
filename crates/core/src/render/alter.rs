//! The statements that bring a table to a profile: in place where the target can, and else by a rebuild.

mod in_place;
mod rebuild;
mod replace;
mod values;

use std::collections::{HashMap, HashSet};

use super::ddl::ensure_column_count;
use super::edits::{Edit, Origin, edits};
use super::keys::fit_keys;
use super::options::RenderOptions;
use super::plan::{TargetColumn, plan_columns};
use super::row_growth::fit_edits;
use super::row_size::too_long_tuple;
use super::table_name::TableName;
use crate::dialect::{Cost, Dialect};
use crate::diff::describe_type;
use crate::error::{Code, Error, Result, Warned};
use crate::model::Profile;
use crate::options::Options;

#[derive(Clone, Debug, Default)]
pub struct AlterOptions {
    pub drop_columns: bool,
    pub allow_breaking: bool,
    pub renames: Vec<(String, String)>,
    /// Not an option of the user's: the ` COLLATE ...` of each column of the table that is known to have one.
    pub collations: HashMap<String, String>,
}

impl AlterOptions {
    pub fn read(options: &mut Options) -> Result<Self> {
        Ok(Self {
            drop_columns: options.flag("drop_columns", false)?,
            allow_breaking: options.flag("allow_breaking", false)?,
            renames: options.pairs("renames")?,
            collations: HashMap::new(),
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AlterStep {
    pub statement: String,
    pub cost: Cost,
    pub transactional: bool,
    pub note: String,
}

pub fn render_alter(
    origin: Origin,
    profile: &Profile,
    dialect: &Dialect,
    table_name: Option<&str>,
    options: &RenderOptions,
    alter: &AlterOptions,
) -> Result<Warned<Vec<AlterStep>>> {
    let mut warnings = Vec::new();
    let table = TableName::resolve(profile, dialect, table_name, options, &mut warnings)?;
    // Whether a column is required matters even to a caller who did not say that the table has NOT NULL.
    let knows_not_null = options.not_null || matches!(origin, Origin::Table(_));
    let planning = RenderOptions { not_null: true, ..options.clone() };
    let mut edits = edits(
        origin,
        profile,
        dialect,
        if knows_not_null { &planning } else { options },
        &alter.renames,
        &mut warnings,
    )?;
    refuse_breaking(&edits, profile, alter)?;
    // Under `drop_columns`, a column that left earlier was dropped then.
    edits.retain(|edit| {
        !(alter.drop_columns && edit.wanted.is_none() && edit.before.as_ref().is_some_and(|before| before.is_uncertain))
    });
    if !dialect.create.row_limits.is_empty() {
        warnings.extend(fit_edits(&mut edits, origin, &plan_columns(profile, dialect, options)?, dialect));
    }
    if edits.iter().any(|edit| edit.before.is_none() || edit.retype.is_some()) {
        let kept = edits.iter().filter_map(|edit| {
            edit.wanted.as_ref().or(edit.before.as_ref().filter(|_| !alter.drop_columns).map(|before| &before.target))
        });
        warnings.extend(too_long_tuple(kept, profile, dialect));
    }

    let (chosen_keys, is_frozen) = fit_keys(&mut edits, profile, dialect, options, alter.drop_columns, &mut warnings)?;
    let options = &RenderOptions { chosen_keys, ..options.clone() };
    let writer = Writer { dialect, table, profile, options, alter };
    ensure_column_count(
        dialect,
        edits.iter().filter(|edit| edit.wanted.is_some() || !(alter.drop_columns || writer.is_uncertain(edit))).count(),
    )?;
    // Names that option `renames` exchanges are exchanged by a rebuild, which needs no name for the meantime.
    let steps = match writer
        .all_in_place(&edits)
        .filter(|_| !is_frozen)
        .filter(|_| alter.renames.is_empty() || !swaps_names(&edits))
    {
        Some(steps) => steps,
        None => writer.rebuild(&edits)?,
    };
    let mut steps = writer.with_settings(&edits, steps);
    let is_rebuild = steps.iter().any(|step| step.cost == Cost::Rebuild);
    if is_rebuild && dialect.alter.remembers_files {
        warnings.push(
            Error::new(Code::DoesNotFit, "the rebuilt table has no record of the files that were loaded")
                .with_detail("A load of the same folder would add every row again.")
                .with_hint("Name only new files in the next loads, as render_sync does."),
        );
    }
    let assumed = edits.iter().filter(|edit| {
        let is_named = edit.aside.is_some() || (edit.wanted.is_some() && dialect.alter.add_if_missing.is_none());
        writer.is_uncertain(edit) && (is_rebuild || is_named)
    });
    warnings.extend(assumed.filter_map(|edit| edit.before.as_ref()).map(|before| {
        let (name, guess) = (&before.target.name, if alter.drop_columns { "no longer has" } else { "still has" });
        Error::new(
            Code::DoesNotFit,
            format!("these statements assume that the table {guess} column \"{name}\", which left the profile earlier"),
        )
        .with_hint(
            "If that is wrong, describe the table in a profile of its own, and pass it as option \"from_profile\".",
        )
    }));
    steps.iter_mut().for_each(|step| step.statement.push_str(&options.terminator));
    Ok(Warned { value: steps, warnings })
}

fn refuse_breaking(edits: &[Edit], profile: &Profile, alter: &AlterOptions) -> Result<()> {
    let mut changed = edits.iter().filter(|edit| edit.is_breaking).filter_map(|edit| {
        let (before, after) = (&edit.before.as_ref()?.source, &profile.columns[edit.wanted.as_ref()?.index]);
        Some(format!("column \"{}\" changed from {} to {}", after.name, describe_type(before), describe_type(after)))
    });
    let Some(first) = changed.next().filter(|_| !alter.allow_breaking) else { return Ok(()) };
    let others: String = changed.take(100).map(|other| format!(" Also, {other}.")).collect();
    Err(Error::new(Code::TypeConflict, first)
        .with_detail(format!("No type holds both without loss.{others}"))
        .with_hint("Option \"allow_breaking\" gives statements that convert the values that the table holds."))
}

/// Renames that take each other's names cannot run one by one.
fn swaps_names(edits: &[Edit]) -> bool {
    let renames =
        edits.iter().filter_map(|edit| Some((&edit.before.as_ref()?.target.name, &edit.wanted.as_ref()?.name)));
    let (old, new): (HashSet<_>, HashSet<_>) = renames.filter(|(old, new)| old != new).unzip();
    !old.is_disjoint(&new)
}

struct Writer<'a> {
    dialect: &'a Dialect,
    table: TableName<'a>,
    profile: &'a Profile,
    options: &'a RenderOptions,
    alter: &'a AlterOptions,
}

impl Writer<'_> {
    fn is_uncertain(&self, edit: &Edit) -> bool {
        edit.before.as_ref().is_some_and(|before| before.is_uncertain)
    }

    /// A column that the profile no longer has: at its widest, and open to the rows that will lack it.
    fn left_over(&self, column: &TargetColumn) -> TargetColumn {
        let mut kept = TargetColumn { not_null: false, ..column.clone() };
        kept.retype(self.dialect, column.widest.clone());
        kept
    }
}
