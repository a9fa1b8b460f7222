//! A profile's changes as a picture of columns against versions, and in words.

use std::collections::HashMap;

use super::{Details, MAX_VERSIONS, VersionInfo};
use crate::diff::{Change, Kind};

pub(super) struct Timeline<'a> {
    /// Oldest first.
    pub versions: &'a [VersionInfo],
    /// Only the columns that changed.
    pub rows: Vec<TimelineRow>,
    pub unchanged: usize,
}

pub(super) struct TimelineRow {
    pub name: String,
    /// One for each version.
    pub cells: Vec<Cell>,
}

#[derive(Clone, Default)]
pub(super) struct Cell {
    pub is_present: bool,
    /// The worst change in this version.
    pub worst: Option<Kind>,
    pub words: String,
}

impl<'a> Timeline<'a> {
    pub fn new(details: &'a Details) -> Self {
        let versions = &details.versions[details.versions.len().saturating_sub(MAX_VERSIONS as usize)..];
        let (mut rows, mut positions) = (Vec::new(), HashMap::new());
        let mut comings_and_goings = Vec::new();
        for (version, change) in versions
            .iter()
            .enumerate()
            .flat_map(|(index, version)| version.changes.iter().map(move |change| (index, change)))
        {
            let row = *positions.entry(change.column_name.to_lowercase()).or_insert_with(|| {
                let cell = Cell { is_present: change.kind != Kind::Added, ..Cell::default() };
                rows.push(TimelineRow { name: change.column_name.clone(), cells: vec![cell; versions.len()] });
                rows.len() - 1
            });
            let cell = &mut rows[row].cells[version];
            cell.worst = [cell.worst, Some(change.kind)].into_iter().flatten().max_by_key(|kind| kind.severity());
            cell.words = [&*cell.words, &in_words(change)].join("; ").trim_start_matches("; ").to_owned();
            comings_and_goings.extend(matches!(change.kind, Kind::Added | Kind::Dropped).then_some((
                row,
                version,
                change.kind == Kind::Added,
            )));
        }
        for (row, version, is_present) in comings_and_goings {
            rows[row].cells[version..].iter_mut().for_each(|cell| cell.is_present = is_present);
        }
        let unchanged = details
            .profile
            .columns
            .iter()
            .filter(|column| !positions.contains_key(&column.name.to_lowercase()))
            .count();
        Self { versions, rows, unchanged }
    }
}

/// Follows the column's name.
pub(super) fn in_words(change: &Change) -> String {
    let (old, new) = (change.old_value.as_deref().unwrap_or_default(), change.new_value.as_deref().unwrap_or_default());
    match change.kind {
        Kind::Added => format!("was added as {new}"),
        Kind::Dropped => format!("is gone; it was {old}"),
        Kind::Moved => format!("moved from position {old} to {new}"),
        Kind::CaseChanged => format!("changed its spelling from {old} to {new}"),
        Kind::Renamed => format!("was renamed from {old}"),
        Kind::TypeWidened => format!("widened from {old} to {new}"),
        Kind::TypeNarrowed => format!("narrowed from {old} to {new}"),
        Kind::TypeRelabelled => format!("was relabelled from {old} to {new}"),
        Kind::TypeChanged => format!("changed from {old} to {new}, and no type holds both"),
        Kind::LengthGrew => format!("grew from {old} to {new} bytes"),
        Kind::LengthShrank => format!("shrank from {old} to {new} bytes"),
        Kind::NowNullable => "may now be null".to_owned(),
        Kind::NowRequired => "is now required".to_owned(),
    }
}
