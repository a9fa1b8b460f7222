//! What a real table lacks to take a profile's data, as changes.

use super::edits::{Origin, edits};
use super::options::RenderOptions;
use crate::dialect::{Dialect, Retype};
use crate::diff::{Change, Kind, Renames};
use crate::error::Result;
use crate::model::Profile;

/// A column that only the table has does not matter, unless `must_be_given` says that it needs a value.
pub fn diff_table(
    table: &Profile,
    must_be_given: &[bool],
    profile: &Profile,
    dialect: &Dialect,
    options: &RenderOptions,
    renames: &Renames,
) -> Result<Vec<Change>> {
    let options = RenderOptions { not_null: true, ..options.clone() }.for_real_table();
    let mut changes = Vec::new();
    for edit in edits(Origin::Table(table), profile, dialect, &options, renames, &mut Vec::new())? {
        let (before, column) = match (edit.before, edit.wanted) {
            (Some(before), Some(column)) => (before.target, column),
            (None, Some(column)) => {
                changes.push(Change::new(&column.source_name, Kind::Added, None, Some(column.sql_type)));
                continue;
            }
            (gone, _) => {
                let blocking = gone.map(|gone| gone.target).filter(|gone| must_be_given[gone.index]);
                changes.extend(blocking.map(|gone| Change::new(&gone.name, Kind::Dropped, Some(gone.sql_type), None)));
                continue;
            }
        };
        let mut note = |kind, old: &str, new: &str| {
            changes.push(Change::new(&column.source_name, kind, Some(old.to_owned()), Some(new.to_owned())))
        };
        if before.name != column.name {
            note(Kind::Renamed, &before.name, &column.name);
        }
        match edit.retype {
            Some(_) if edit.is_breaking => note(Kind::TypeChanged, &before.sql_type, &column.sql_type),
            Some(retype) if retype.is_length() => {
                let needed = profile.columns[column.index].length.filter(|_| edit.retype == Some(Retype::TextLength));
                note(
                    Kind::LengthGrew,
                    &before.requirement.width.to_string(),
                    &needed.map_or(column.requirement.width.to_string(), |length| length.to_string()),
                );
            }
            Some(_) => note(Kind::TypeWidened, &before.sql_type, &column.sql_type),
            None => {}
        }
        if before.not_null && !column.not_null {
            note(Kind::NowNullable, "required", "nullable");
        }
    }
    Ok(changes)
}
