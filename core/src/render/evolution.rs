//! Where each of a profile's columns goes in a real table, and what the table needs first.

use super::edits::{Origin, edits};
use super::options::RenderOptions;
use crate::dialect::Dialect;
use crate::error::{Result, Warned};
use crate::model::Profile;

pub struct Placement {
    /// Its position in the profile, and its position in the table unless it has to be added.
    pub index: usize,
    pub existing: Option<usize>,
    pub name: String,
    /// The type to add it with, or to widen it to. A change that could lose values is never proposed.
    pub new_type: Option<String>,
}

pub fn evolution(
    table: &Profile,
    profile: &Profile,
    dialect: &Dialect,
    options: &RenderOptions,
) -> Result<Warned<Vec<Placement>>> {
    let mut warnings = Vec::new();
    let placements =
        edits(Origin::Table(table), profile, dialect, options, &[], &mut warnings)?.into_iter().filter_map(|edit| {
            let (column, existing) = (edit.wanted?, edit.before.map(|before| before.target.index));
            let changes = existing.is_none() || (edit.retype.is_some() && !edit.is_breaking);
            Some(Placement {
                index: column.index,
                existing,
                name: column.name,
                new_type: changes.then_some(column.sql_type),
            })
        });
    let mut placements: Vec<_> = placements.collect();
    placements.sort_by_key(|placement| placement.index);
    Ok(Warned { value: placements, warnings })
}
