//! What a table's keys mean for its ALTERs.

use super::{Columns, Keys, Table};
use crate::dialect::{Dialect, Freezes, KeyKind};
use crate::error::{Code, Error, Result};
use crate::model::Profile;
use crate::render::edits::Edit;
use crate::render::options::RenderOptions;
use crate::render::plan::TargetColumn;

/// The keys of a rebuild, and whether they leave no other way to make the `edits`. The table is taken to have been
/// rendered with the same options.
pub(in crate::render) fn fit_keys(
    edits: &mut [Edit],
    profile: &Profile,
    dialect: &Dialect,
    options: &RenderOptions,
    drops_columns: bool,
    warnings: &mut Vec<Error>,
) -> Result<(Keys, bool)> {
    let wanted = options.keys.positions(profile)?;
    if wanted.iter().all(Vec::is_empty) {
        return Ok((Keys::default(), false));
    }
    let choose = |columns: Columns, warnings: &mut Vec<Error>| {
        Table { profile, dialect, columns, is_temporary: options.temporary }.keys(&wanted, warnings)
    };
    // As they were, under their new names.
    let old = |edit: &Edit| {
        let (before, column) = (&edit.before.as_ref()?.target, edit.wanted.as_ref()?);
        Some(TargetColumn { index: column.index, name: column.name.clone(), ..before.clone() })
    };
    let (old, mut known): (Vec<_>, _) = (edits.iter().filter_map(old).collect(), Vec::new());
    let before = choose(old.iter().map(|column| (column.index, column)).collect(), &mut known);

    let lacks_key = |edit: &&Edit| {
        edit.before.is_none() && edit.wanted.iter().any(|it| wanted[KeyKind::Primary as usize].contains(&it.index))
    };
    let new = edits.iter().filter(|edit| !lacks_key(edit)).flat_map(|edit| &edit.wanted);
    let mut told = Vec::new();
    let after = choose(new.map(|column| (column.index, column)).collect(), &mut told);

    let is_frozen = |edit: &Edit| {
        let Some(had) = edit.before.as_ref().map(|before| &before.target) else { return false };
        after.given(dialect).any(|(clause, names)| match &edit.wanted {
            None => drops_columns && clause.freezes == Freezes::ColumnsAndDrops,
            Some(column) => {
                let is_relaxed = had.not_null && !column.not_null && !clause.needs_not_null;
                let is_changed = edit.retype.is_some() || had.name != column.name || is_relaxed;
                is_changed && clause.freezes != Freezes::Nothing && names.contains(&column.name)
            }
        })
    };
    let needs_rebuild = before != after || edits.iter().any(is_frozen);
    // What was said when the table was created is said again only if it is created again.
    warnings.extend(told.into_iter().filter(|new| {
        needs_rebuild || new.code == Code::Unsupported || known.iter().all(|it| it.message != new.message)
    }));
    for edit in edits {
        if let (Some(had), Some(column)) = (&mut edit.before, &mut edit.wanted) {
            after.adapt(dialect, column);
            had.target.not_null |= column.not_null;
        }
    }
    Ok((Keys { is_rebuild: true, ..after }, needs_rebuild))
}
