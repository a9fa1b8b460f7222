//! What needs a person, and each profile's columns, drift and statements, as one HTML page that needs no network.

mod articles;
mod columns;
mod facts;
mod history;
mod html;
mod line;
mod matters;
mod options;
mod profile;
mod runs;
mod statements;

use std::cmp::Reverse;

use askama::Template;

use crate::diff::Severity;
use crate::error::Result;
use articles::Articles;
pub use facts::{
    AlertInfo, Details, FailedTask, Moment, Origin, Rejects, RunInfo, Sight, Summary, TargetInfo, VersionInfo,
};
use line::Line;
use matters::Matter;
pub use options::ReportOptions;

/// The page stays under 10 MB, which most mail servers take.
const MAX_PAGE_BYTES: usize = 9_900_000;
/// The most that the lines at the top take, so that the first profiles still have room for their details.
const MAX_LINES_BYTES: usize = 8_000_000;
/// The versions and the runs that a profile's charts show.
pub const MAX_VERSIONS: i32 = 30;

#[derive(Template)]
#[template(path = "page.html")]
struct Page<'a> {
    origin: &'a Origin,
    filter: Option<&'a str>,
    /// Of all profiles, also those without a line.
    total: usize,
    breaking: usize,
    to_alter: usize,
    lines: &'a [Line],
    recent: Vec<(&'a Line, &'a Matter)>,
    older: Vec<(&'a Line, &'a Matter)>,
    articles: &'a Articles,
    is_single: bool,
    style: &'static str,
    script: &'static str,
}

/// `details` is called twice for a profile, so that memory holds only one at a time.
pub fn render_report(
    origin: &Origin,
    mut summaries: Vec<Summary>,
    is_single: bool,
    options: &ReportOptions,
    mut details: impl FnMut(i64) -> Result<Details>,
) -> Result<String> {
    summaries.retain(|summary| options.selects(&summary.name));
    let line = |summary: Summary| details(summary.id).map(|details| Line::new(origin, summary, &details));
    let mut lines = summaries.into_iter().map(line).collect::<Result<Vec<_>>>()?;
    lines.sort_by_cached_key(|line| (Reverse(line.urgency()), line.summary.name.to_lowercase(), line.summary.id));
    let count = |severity| lines.iter().filter(|line| line.worst() == Some(severity)).count();
    let (total, breaking, to_alter) = (lines.len(), count(Severity::Breaking), count(Severity::Alter));

    let mut bytes = 0;
    for index in 0..total {
        let size = lines[index].size(origin)?;
        if bytes + size > MAX_LINES_BYTES {
            lines.truncate(index);
            break;
        }
        bytes += size;
    }
    let articles = Articles::new(origin, &mut lines, options, MAX_PAGE_BYTES - bytes, details)?;
    let (mut recent, mut older): (Vec<_>, Vec<_>) = lines
        .iter()
        .flat_map(|line| line.matters.iter().map(move |matter| (line, matter)))
        .partition(|(_, matter)| matter.is_recent);
    recent.sort_by_key(|(_, matter)| Reverse(matter.topic));
    older.sort_by_key(|(_, matter)| Reverse(matter.at.as_ref().map(|at| at.micros)));
    html::rendered(&Page {
        origin,
        filter: options.name.as_deref(),
        total,
        breaking,
        to_alter,
        lines: &lines,
        recent,
        older,
        articles: &articles,
        is_single: is_single && !articles.all.is_empty(),
        style: include_str!("../templates/page.css"),
        script: include_str!("../templates/page.js"),
    })
}
