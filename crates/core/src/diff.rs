//! What changed between two lists of columns, and how much it matters to a table that is loaded by name.

mod change;
mod history;
mod order;
mod refusal;
mod types;

pub use change::{Change, Kind, Severity};
pub use history::{Rewrite, Step, Version};
pub use refusal::Refusal;
pub use types::{describe_type, relate};

use std::collections::HashMap;

use crate::control::cancel_point;
use crate::error::{Error, Result, excerpt};
use crate::model::{Column, LogicalType, NameIndex, pair_columns};

/// Pairs of an old and a new name, which only a person can know to be one column.
pub type Renames = [(String, String)];

/// The changes from `old` to `new`. `departed` holds the last definitions of columns that left before `old`.
pub fn diff(old: &[Column], new: &[Column], departed: &[Column], renames: &Renames) -> Result<Vec<Change>> {
    let renamed = renamed(old, new, renames)?;
    let pairs = pair_columns(&renamed, new);
    let moved = order::moved(&pairs);
    let returning = returning(&renamed, new, departed);
    let mut is_kept = vec![false; old.len()];
    let mut changes = Vec::new();
    for (position, column) in new.iter().enumerate() {
        let mut note = |kind, old: &dyn ToString, new: &dyn ToString| {
            changes.push(Change::new(&column.name, kind, Some(old.to_string()), Some(new.to_string())))
        };
        let Some(index) = pairs[position] else {
            changes.push(Change::new(&column.name, Kind::Added, None, Some(describe_type(column))));
            if let Some(last) = returning[position] {
                compare(&departed[last], column, &mut changes);
            }
            continue;
        };
        is_kept[index] = true;
        if renamed[index].name != old[index].name || old[index].identity().is_renamed_to(column.identity()) {
            note(Kind::Renamed, &old[index].name, &column.name);
        } else if old[index].name != column.name {
            note(Kind::CaseChanged, &old[index].name, &column.name);
        }
        if moved[position] {
            note(Kind::Moved, &(index + 1), &(position + 1));
        }
        compare(&old[index], column, &mut changes);
    }
    let dropped = old.iter().zip(is_kept).filter(|(_, is_kept)| !is_kept);
    changes
        .extend(dropped.map(|(column, _)| Change::new(&column.name, Kind::Dropped, Some(describe_type(column)), None)));
    Ok(changes)
}

/// For each new column, its position among the `departed`.
fn returning(old: &[Column], new: &[Column], departed: &[Column]) -> Vec<Option<usize>> {
    if departed.iter().all(|column| column.field_key().is_none()) {
        return pair_columns(departed, new);
    }
    // Only the columns that stayed can show that a name which returns is another column's of the same table.
    let pairs = pair_columns(&[departed, old].concat(), new);
    pairs.into_iter().map(|index| index.filter(|index| *index < departed.len())).collect()
}

/// `old`, under the names that its columns have in `new`.
pub(crate) fn renamed(old: &[Column], new: &[Column], renames: &Renames) -> Result<Vec<Column>> {
    let mut columns = old.to_vec();
    if renames.is_empty() {
        return Ok(columns);
    }
    let find = |columns: &[Column], names: Vec<&str>, side: &str| -> Result<Vec<usize>> {
        let missing = |name: &str| {
            let message = format!("column \"{}\" in option \"renames\" is not among the {side} columns", excerpt(name));
            Error::invalid(message).with_hint("Write it as {\"old name\": \"new name\"}.")
        };
        let index = NameIndex::new(columns.iter().map(|column| &*column.name));
        names.into_iter().map(|name| index.find(name).ok_or_else(|| missing(name))).collect()
    };
    let (from, to) = renames.iter().map(|(from, to)| (&**from, &**to)).unzip();
    for (from, to) in find(old, from, "old")?.into_iter().zip(find(new, to, "new")?) {
        columns[from].name = new[to].name.clone();
        if let Some(detail) = &mut columns[from].detail {
            detail.field_key = new[to].field_key().map(str::to_owned);
        }
    }
    let mut surplus = HashMap::<String, i64>::new();
    for (list, step) in [(&columns[..], 1), (new, -1)] {
        list.iter().for_each(|column| *surplus.entry(column.name.to_ascii_lowercase()).or_default() += step);
    }
    match renames.iter().find(|(_, to)| surplus.get(&to.to_ascii_lowercase()).is_some_and(|count| *count > 0)) {
        Some((_, to)) => {
            Err(Error::invalid(format!("option \"renames\" gives two columns the name \"{}\"", excerpt(to)))
                .with_hint("Rename only to a name that is new."))
        }
        None => Ok(columns),
    }
}

fn compare(old: &Column, new: &Column, changes: &mut Vec<Change>) {
    cancel_point();
    types::compare(old, new, changes);
    let is_sized = |column: &Column| matches!(column.logical_type(), logical if logical.is_text() || logical.is_binary() || logical == LogicalType::Null);
    let size = |column: &Column, other: &Column| {
        let declared = |column: &Column| {
            let printed = || column.declaration()?.printed_length;
            column.detail.as_ref()?.declared_length.or_else(printed).map(|length| length as i64)
        };
        declared(other).and(declared(column)).filter(|_| column.length == other.length).or(column.length)
    };
    if let (Some(before), Some(after)) = (size(old, new), size(new, old))
        && before != after
        && is_sized(old)
        && is_sized(new)
    {
        let kind = if after > before { Kind::LengthGrew } else { Kind::LengthShrank };
        changes.push(Change::new(&new.name, kind, Some(before.to_string()), Some(after.to_string())));
    }
    if let (Some(before), Some(after)) = (old.nullable(), new.nullable())
        && before != after
    {
        let word = |nullable| Some(if nullable { "nullable" } else { "required" }.to_owned());
        changes.push(Change::new(
            &new.name,
            if after { Kind::NowNullable } else { Kind::NowRequired },
            word(before),
            word(after),
        ));
    }
}
