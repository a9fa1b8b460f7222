//! Profiles, their drift and their statements, as one HTML page that needs no server and no network.

mod history;
mod profile;

use std::io::Write;

use askama::Template;
use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::Value;

use crate::dialect::{self, Dialect};
use crate::diff::{Change, Severity};
use crate::error::{Code, Error, Result};
use crate::model::Profile;
use crate::options::Options;
use profile::ProfilePage;

/// The page stays under 10 MB, which most mail servers take.
const MAX_PAGE_BYTES: usize = 9_700_000;
/// Up to here, profiles are plain HTML. Later ones are compressed, and the browser unpacks one when it is opened.
const MAX_PLAIN_BYTES: usize = 500_000;
/// What the list spends on a profile, beside its texts.
const ROW_BYTES: usize = 400;
pub const MAX_VERSIONS: i32 = 30;

/// What is known of every profile without opening it.
pub struct Summary {
    pub id: i64,
    pub name: String,
    pub kind: String,
    pub source: String,
    /// The worst of the latest changes, and when they were made if that is known.
    pub severity: Option<Severity>,
    pub changed_at: Option<String>,
}

pub struct VersionInfo {
    pub number: i32,
    pub created_at: Option<String>,
    pub author: Option<String>,
    pub changes: Vec<Change>,
}

pub struct Details {
    pub profile: Profile,
    /// The version before the newest.
    pub previous: Option<Profile>,
    /// The last `MAX_VERSIONS`, oldest first.
    pub versions: Vec<VersionInfo>,
    pub is_unfinished: bool,
}

pub struct ReportOptions {
    name: Option<String>,
    dialects: Vec<&'static Dialect>,
}

impl ReportOptions {
    pub fn read(options: &mut Options) -> Result<Self> {
        let names = options.read("dialect", "names of dialects, and arrays of them", |value| {
            let names = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
            names
                .iter()
                .map(Value::as_str)
                .map(|name| name.map(str::to_owned))
                .collect::<Option<Vec<_>>>()
                .filter(|names| !names.is_empty())
        })?;
        let mut dialects =
            names.map_or(Ok(dialect::ALL.to_vec()), |names| names.iter().map(|name| dialect::find(name)).collect())?;
        let mut seen = std::collections::HashSet::new();
        dialects.retain(|dialect| seen.insert(dialect.name));
        Ok(Self { name: options.text("name")?, dialects })
    }

    /// The name holds each part of the pattern in turn, ignoring case; `*` and `%` stand between parts.
    fn selects(&self, name: &str) -> bool {
        let (name, pattern) = (name.to_lowercase(), self.name.as_deref().unwrap_or_default().to_lowercase());
        pattern.split(['*', '%']).try_fold(&*name, |rest, part| Some(rest.split_once(part)?.1)).is_some()
    }
}

/// Where and when the page was made.
pub struct Origin {
    pub database: String,
    pub made_at: String,
}

struct Entry {
    summary: Summary,
    columns: usize,
    /// The columns' names, for searching.
    words: String,
    html: String,
    is_packed: bool,
}

#[derive(Template)]
#[template(path = "page.html")]
struct Page<'a> {
    origin: &'a Origin,
    filter: Option<&'a str>,
    entries: &'a [Entry],
    left_out: &'a [Summary],
    is_single: bool,
    style: &'static str,
    script: &'static str,
}

impl Page<'_> {
    fn count(&self, label: &str) -> usize {
        let summaries = self.entries.iter().map(|entry| &entry.summary).chain(self.left_out);
        summaries.filter(|summary| summary.severity.map(Severity::label) == Some(label)).count()
    }
}

pub fn render_report(
    origin: &Origin,
    mut summaries: Vec<Summary>,
    is_single: bool,
    options: &ReportOptions,
    mut details: impl FnMut(i64) -> Result<Details>,
) -> Result<String> {
    summaries.retain(|summary| options.selects(&summary.name));
    // A change that no call has recorded has no time, and is the newest there is.
    let urgency = |summary: &Summary| {
        (
            summary.severity == Some(Severity::Breaking),
            summary.severity.is_some(),
            summary.changed_at.is_none(),
            summary.changed_at.clone(),
        )
    };
    summaries
        .sort_by_cached_key(|summary| (std::cmp::Reverse(urgency(summary)), summary.name.to_lowercase(), summary.id));

    let (mut entries, mut bytes) = (Vec::new(), 0);
    let mut summaries = summaries.into_iter().peekable();
    while let Some(next) = summaries.peek() {
        let details = details(next.id)?;
        let mut html = rendered(&ProfilePage::new(next, &details, &options.dialects))?;
        let is_packed = bytes + html.len() > MAX_PLAIN_BYTES;
        if is_packed {
            html = packed(&html);
        }
        let words = details.profile.columns.iter().map(|column| &*column.name).collect::<Vec<_>>().join(" ");
        bytes += html.len()
            + ROW_BYTES
            + [&words, &next.name, &next.source].map(|text| escaped_size(text)).iter().sum::<usize>();
        let Some(summary) = summaries.next_if(|_| bytes <= MAX_PAGE_BYTES) else { break };
        entries.push(Entry { summary, columns: details.profile.columns.len(), words, html, is_packed });
    }
    let (style, script) = (include_str!("../templates/page.css"), include_str!("../templates/page.js"));
    let left_out: Vec<_> = summaries.collect();
    rendered(&Page {
        origin,
        filter: options.name.as_deref(),
        entries: &entries,
        left_out: &left_out,
        is_single,
        style,
        script,
    })
}

fn escaped_size(text: &str) -> usize {
    text.chars().map(|c| if c.is_ascii() && !"<>&\"'\0".contains(c) { 1 } else { 10 }).sum()
}

/// In ASCII, so that no encoding between the server and the file can harm it.
fn rendered(template: &impl Template) -> Result<String> {
    let html = template
        .render()
        .map_err(|cause| Error::new(Code::Internal, format!("could not render the report: {cause}")))?;
    let mut ascii = String::with_capacity(html.len());
    for c in html.chars() {
        match c {
            '\0' => ascii.push_str("&#xFFFD;"),
            // A browser would turn a bare one into a line feed.
            '\r' => ascii.push_str("&#13;"),
            _ if c.is_ascii() => ascii.push(c),
            _ => ascii.push_str(&format!("&#{};", u32::from(c))),
        }
    }
    Ok(ascii)
}

fn packed(html: &str) -> String {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    BASE64_STANDARD.encode(encoder.write_all(html.as_bytes()).and_then(|()| encoder.finish()).unwrap_or_default())
}
