//! One profile's part of the page.

use askama::Template;

use super::history::{Timeline, in_words};
use super::{Details, Summary};
use crate::dialect::Dialect;
use crate::diff::describe_type;
use crate::error::{Result, Warned};
use crate::model::{Column, LENGTH_CAP};
use crate::render::{AlterOptions, Origin, RenderOptions, render_alter, render_ddl};

/// From this share of its length on, a column is marked as about to outgrow it.
const NEARLY_FULL_PERCENT: u64 = 85;

#[derive(Template)]
#[template(path = "profile.html")]
pub(super) struct ProfilePage<'a> {
    summary: &'a Summary,
    details: &'a Details,
    columns: Vec<LegacyColumn<'a>>,
    rows: Option<String>,
    timeline: Timeline,
    targets: Vec<Target>,
}

struct LegacyColumn<'a> {
    name: &'a str,
    data_type: String,
    is_partition: bool,
    nulls: Option<String>,
    room: Room,
}

/// How much of its `column_length` a column uses.
enum Room {
    /// Its type, not its length, sizes it.
    ByType,
    Unknown(String),
    Empty(u64),
    Used {
        longest: u64,
        length: u64,
        percent: u64,
    },
}

struct Target {
    dialect: &'static str,
    ddl: Script,
    alter: Option<Script>,
}

#[derive(Default)]
struct Script {
    sql: String,
    notes: Vec<String>,
    warnings: Vec<String>,
}

impl<'a> ProfilePage<'a> {
    pub fn new(summary: &'a Summary, details: &'a Details, dialects: &[&'static Dialect]) -> Self {
        let columns = &details.profile.columns;
        let rows = columns
            .iter()
            .find_map(|column| column.detail.as_ref())
            .filter(|_| !details.profile.is_declared())
            .map(|detail| grouped(detail.row_count));
        let targets =
            dialects.iter().filter(|_| !columns.is_empty()).map(|dialect| Target::new(details, dialect)).collect();
        let row = |column| LegacyColumn::new(column, details.profile.is_declared());
        Self {
            summary,
            details,
            columns: columns.iter().map(row).collect(),
            rows,
            timeline: Timeline::new(details),
            targets,
        }
    }

    fn nearly_full(&self) -> usize {
        self.columns.iter().filter(|column| column.room.is_nearly_full()).count()
    }

    fn first_version(&self) -> i32 {
        self.details.versions.first().map_or(1, |version| version.number)
    }

    /// A file's path without the folder that the heading shows already.
    fn beside_source<'f>(&self, file: &'f str) -> &'f str {
        let source = self.summary.source.as_str();
        let folders = [source, source.rsplit_once('/').map_or(source, |(folder, _)| folder)];
        folders.into_iter().find_map(|folder| file.strip_prefix(folder)?.strip_prefix('/')).unwrap_or(file)
    }

    fn has_unknowns(&self) -> bool {
        self.details.profile.columns.iter().any(|column| column.detail.is_none())
    }
}

impl<'a> LegacyColumn<'a> {
    fn new(column: &'a Column, is_declared: bool) -> Self {
        let (logical, length) = (column.logical_type(), column.length.unwrap_or(0).max(0) as u64);
        let detail = column.detail.as_ref().filter(|_| !is_declared);
        let room = match detail.map(|detail| (detail.max_length, detail.null_count == detail.row_count)) {
            _ if !logical.has_exact_length() => Room::ByType,
            Some((Some(longest), _)) => {
                Room::Used { longest, length, percent: (longest * 100).checked_div(length).unwrap_or(100).min(100) }
            }
            Some((None, true)) => Room::Empty(length),
            _ => Room::Unknown(
                column.detail.as_ref().and_then(|detail| detail.declared_length).unwrap_or(length).to_string(),
            ),
        };
        let nulls = detail.map(|detail| match (detail.null_count, detail.nullable) {
            (0, true) => "none".to_owned(),
            (0, false) => "required".to_owned(),
            (count, _) => grouped(count),
        });
        Self {
            name: &column.name,
            data_type: describe_type(column),
            is_partition: column.detail.as_ref().is_some_and(|detail| detail.is_partition),
            nulls,
            room,
        }
    }
}

impl Room {
    fn is_nearly_full(&self) -> bool {
        matches!(self, Self::Used { percent: NEARLY_FULL_PERCENT.., .. })
    }

    fn is_past_cap(&self) -> bool {
        matches!(self, Self::Used { longest, .. } if *longest > LENGTH_CAP)
    }
}

impl Target {
    fn new(details: &Details, dialect: &'static Dialect) -> Self {
        let options = RenderOptions { terminator: ";".to_owned(), ..RenderOptions::default() };
        let ddl =
            Script::new(render_ddl(&details.profile, dialect, None, &options), |statement| (statement, String::new()));
        let alter = details.previous.as_ref().map(|previous| {
            let steps = render_alter(
                Origin::Version(previous),
                &details.profile,
                dialect,
                None,
                &options,
                &AlterOptions::default(),
            );
            Script::new(steps, |step| (step.statement, format!("{} ({})", step.note, step.cost.label())))
        });
        Self { dialect: dialect.name, ddl, alter }
    }
}

impl Script {
    /// What cannot be rendered is shown as a warning; it must not cost the whole page.
    fn new<T>(rendered: Result<Warned<Vec<T>>>, parts: impl Fn(T) -> (String, String)) -> Self {
        match rendered {
            Ok(Warned { value, warnings }) => {
                let (statements, mut notes): (Vec<_>, Vec<_>) = value.into_iter().map(parts).unzip();
                notes.retain(|note| !note.is_empty());
                Self { sql: statements.join("\n"), notes, warnings: warnings.iter().map(ToString::to_string).collect() }
            }
            Err(error) => Self {
                warnings: vec![format!("{error}. {}", error.hint.as_deref().unwrap_or_default())],
                ..Self::default()
            },
        }
    }
}

fn grouped(number: u64) -> String {
    let digits = number.to_string();
    digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect::<Vec<_>>().join(",")
}
