//! The statements that load Parquet files into the rendered table.

mod batches;
mod call;
mod cautions;
mod columns;
mod durations;
mod exact;
mod lake;
mod location;
mod options;
mod shape;
mod statements;
mod text;
mod values;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use batches::Batch;
use location::LoadLocation;
pub use options::LoadOptions;
pub(crate) use options::ensure_usable;
use shape::Shape;
use statements::Statements;

use super::options::RenderOptions;
use super::plan::{TargetColumn, left_out_partitions, plan_columns};
use super::table_name::TableName;
use crate::control::cancel_point;
use crate::dialect::{Dialect, Form, Load, Loader};
use crate::error::{Code, Error, Result, Warned, excerpt};
use crate::model::{Column, Profile};
use crate::source::Reading;
use crate::stats::{Layout, LayoutColumn};

/// Where the files are for the target, and what the profile's last save found in them.
pub struct LoadSource<'a> {
    pub profile_id: i64,
    pub location: &'a str,
    /// The source of that save.
    pub saved_from: Option<&'a str>,
    /// The codecs of its files, with commas between.
    pub compression: Option<&'a str>,
    /// How a source of text is read.
    pub reading: &'a Reading,
    /// In path order.
    pub files: &'a [KnownFile],
    /// They have just been seen to be a lake table's live files.
    pub is_current: bool,
    /// Asks for a load of exactly `files`: these are the other paths that are known to be there.
    pub left_out: Option<&'a [&'a str]>,
}

/// A file that the profile's last save read.
#[derive(Clone, Debug)]
pub struct KnownFile {
    /// Below the source's folder.
    pub path: String,
    pub layout: Arc<Layout>,
}

/// What every part of one load shares.
struct Job<'a> {
    profile: &'a Profile,
    dialect: &'a Dialect,
    loader: &'a Loader,
    form: &'a Form,
    credential: String,
    credential_name: Option<&'a str>,
    table: TableName<'a>,
    targets: Vec<TargetColumn>,
}

pub fn render_load(
    profile: &Profile,
    dialect: &Dialect,
    source: &LoadSource,
    table_name: Option<&str>,
    options: &RenderOptions,
    load: &LoadOptions,
) -> Result<Warned<Vec<String>>> {
    let loader = match &dialect.load {
        Load::Call(template) => return call::render(template, profile, dialect, source, table_name, options, load),
        _ if matches!(profile.kind.as_str(), "CSV" | "NDJSON") => {
            return text::render(profile, dialect, source, table_name, options, load);
        }
        _ if matches!(profile.kind.as_str(), "JSON" | "AVRO" | "ORC" | "XLSX") => {
            let message = format!("cannot render a load of {} files for {}", profile.kind, dialect.name);
            return Err(Error::new(Code::Unsupported, message).with_hint(
                "These statements load Parquet, CSV and NDJSON. In PostgreSQL, load_profile loads any format.",
            ));
        }
        Load::Parquet(loader) => loader,
        Load::Unsupported(way) => {
            let message = format!("{} has no statement that loads Parquet files", dialect.name);
            return Err(Error::new(Code::Unsupported, message).with_hint(*way));
        }
    };
    let mut warnings = Vec::new();
    let job = Job {
        form: load.form(dialect, loader, source.location, &mut warnings)?,
        credential: load.credential(dialect, loader, &mut warnings),
        credential_name: load.credential.as_deref(),
        table: TableName::resolve(profile, dialect, table_name, options, &mut warnings)?,
        targets: plan_columns(profile, dialect, options)?,
        profile,
        dialect,
        loader,
    };
    warnings.extend(left_out_partitions(profile, dialect, options).into_iter().chain(job.cautions(source)));
    let plain_files;
    let (batches, assumed) = if matches!(profile.kind.as_str(), "DELTA" | "ICEBERG") {
        plain_files = job.plain_files(source)?;
        (job.lake_batches(source, &plain_files, load, &mut warnings)?, Arc::default())
    } else if let Some(others) = source.left_out {
        (job.exact_batches(source, source.files, others)?, Arc::default())
    } else {
        let location = LoadLocation::new(source, profile, loader)?;
        (job.batches(&location, load, &mut warnings), assumed_layout(profile, source, &location, &mut warnings))
    };

    let (mut statements, mut told) = (Statements::new(&options.terminator), HashSet::new());
    for (number, (layout, alike)) in (1..).zip(by_layout(batches, &assumed)) {
        let shape = Shape::new(&job, layout, !source.files.is_empty(), number);
        warnings.extend(shape.warnings(&job).into_iter().filter(|warning| told.insert(warning.message.clone())));
        job.write_statements(&shape, &alike, &mut statements)?;
    }
    Ok(Warned { value: statements.texts, warnings })
}

/// The files' distinct layouts, in order of first appearance.
fn by_layout<'a>(batches: Vec<Batch<'a>>, assumed: &'a Arc<Layout>) -> Vec<(&'a Layout, Vec<Batch<'a>>)> {
    let (mut groups, mut by_value, mut by_address) = (Vec::new(), HashMap::new(), HashMap::new());
    for batch in batches {
        let layout: &Layout = batch.layout.unwrap_or(assumed);
        // Most files share their layout, whose columns are then hashed once.
        let group = *by_address.entry(std::ptr::from_ref(layout)).or_insert_with(|| {
            *by_value.entry(layout).or_insert_with(|| {
                groups.push((layout, Vec::new()));
                groups.len() - 1
            })
        });
        groups[group].1.push(batch);
    }
    groups
}

/// Files that were not seen are taken to be like those that were, or else to hold the profile's columns in its order.
fn assumed_layout(
    profile: &Profile,
    source: &LoadSource,
    location: &LoadLocation,
    warnings: &mut Vec<Error>,
) -> Arc<Layout> {
    if let Some(layout) = sole_layout(source.files.iter()) {
        return Arc::clone(layout);
    }
    if location.files.is_empty() && !source.files.is_empty() {
        let message = format!("the last save read no file at \"{}\"", excerpt(source.location));
        warnings.push(
            Error::new(Code::NotReady, message)
                .with_detail("The files there are taken to hold all the profile's columns, in its order.")
                .with_hint("Call refresh_profile first."),
        );
    }
    let column = |column: &Column| LayoutColumn::optional(column.name.clone(), column.logical_type());
    let columns = profile.columns.iter().filter(|column| !column.is_only_in_folders()).map(column).collect();
    Arc::new(Layout { columns, ..Layout::default() })
}

impl Job<'_> {
    fn is_partition(&self, target: &TargetColumn) -> bool {
        self.profile.columns[target.index].detail.as_ref().is_some_and(|detail| detail.is_partition)
    }

    /// Whether one plain copy can take files that differ in their columns. It would not know the unit of a duration.
    fn copies_mixed_files(&self) -> bool {
        self.loader.copies_mixed_files && !self.targets.iter().any(|target| target.requirement.logical.has_durations())
    }

    /// Whether matching by name, ignoring case, finds every column.
    fn keeps_names(&self) -> bool {
        self.targets.iter().all(|target| is_same_name(&target.name, &target.source_name))
            && has_distinct_names(self.targets.iter().map(|target| &*target.name))
    }
}

fn sole_layout<'a>(mut files: impl Iterator<Item = &'a KnownFile>) -> Option<&'a Arc<Layout>> {
    let first = &files.next()?.layout;
    files.all(|file| file.layout == *first).then_some(first)
}

fn is_same_name(a: &str, b: &str) -> bool {
    cancel_point();
    a == b || a.to_lowercase() == b.to_lowercase()
}

fn has_distinct_names<'a>(mut names: impl Iterator<Item = &'a str>) -> bool {
    let mut seen = HashSet::new();
    names.all(|name| seen.insert(name.to_lowercase()))
}
