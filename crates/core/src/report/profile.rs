//! One profile's part of the page.

use std::collections::HashSet;

use askama::Template;

use super::columns::{ColumnRow, Room};
use super::history::{Timeline, in_words};
use super::html::{counted, grouped};
use super::line::Line;
use super::matters::how_far_behind;
use super::runs::{Chart, charts, percent};
use super::statements::{Start, Statements, Writer};
use super::{Details, Origin};
use crate::dialect::Dialect;
use crate::diff::Severity;

#[derive(Template)]
#[template(path = "profile.html")]
pub(super) struct ProfilePage<'a> {
    origin: &'a Origin,
    line: &'a Line,
    /// The start of each id in this part.
    id: String,
    details: &'a Details,
    columns: Vec<ColumnRow<'a>>,
    rows: Option<String>,
    timeline: Timeline<'a>,
    charts: [Chart; 2],
    statements: Vec<Statements>,
}

impl<'a> ProfilePage<'a> {
    pub fn new(origin: &'a Origin, line: &'a Line, details: &'a Details, dialects: &[&'static Dialect]) -> Self {
        let (profile, is_declared) = (&details.profile, details.profile.is_declared());
        let measured = profile.columns.iter().find_map(|column| column.detail.as_ref()).filter(|_| !is_declared);
        let writer = Writer { origin, id: line.summary.id, profile, starts: &Start::all(details) };
        let dialects = dialects.iter().filter(|_| !profile.columns.is_empty());
        Self {
            origin,
            line,
            id: format!("profile-{}", line.summary.id),
            details,
            columns: profile.columns.iter().map(|column| ColumnRow::new(column, is_declared)).collect(),
            rows: measured.map(|detail| counted(detail.row_count, "row")),
            timeline: Timeline::new(details),
            charts: charts(&details.runs),
            statements: dialects.map(|dialect| writer.statements(dialect)).collect(),
        }
    }

    /// Of its columns and their fields, also those that have gone, one to a line.
    pub fn names(&self) -> String {
        let present = self.columns.iter().flat_map(|column| [column.name].into_iter().chain(column.fields.lines()));
        let departed = self.details.profile.departed.iter().map(|column| &*column.name);
        let changed = self.details.versions.iter().flat_map(|it| &it.changes).map(|change| &*change.column_name);
        let mut seen = HashSet::new();
        present.chain(departed).chain(changed).filter(|name| seen.insert(*name)).collect::<Vec<_>>().join("\n")
    }

    /// A file's path without the folder that the heading shows already.
    fn beside_source<'f>(&self, file: &'f str) -> &'f str {
        let source = self.line.summary.source.as_str();
        let folders = [source, source.rsplit_once('/').map_or(source, |(folder, _)| folder)];
        folders.into_iter().find_map(|folder| file.strip_prefix(folder)?.strip_prefix('/')).unwrap_or(file)
    }

    fn has_unknowns(&self) -> bool {
        self.details.profile.columns.iter().any(|column| column.detail.is_none())
    }

    fn has_runs(&self) -> bool {
        let Details { runs, alerts, rejects, .. } = self.details;
        !(runs.is_empty() && alerts.is_empty() && rejects.is_empty() && self.line.summary.failed_tasks.is_empty())
    }

    /// Whether some versions up to the newest are not among those shown.
    fn has_gaps(&self) -> bool {
        self.details.versions.last().is_some_and(|newest| newest.number as usize > self.details.versions.len())
    }
}
