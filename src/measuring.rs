//! A request to measure a source: its arguments, checked, and the way to carry it out.

use schema_profile_core::diff::{Change, Step, Version};
use schema_profile_core::error::{Code, Error, Result, Warned, excerpt};
use schema_profile_core::measure::{
    FileFormat, MeasureOptions, Measurement, diff_files, measure_files, trace_to_files,
};
use schema_profile_core::model::{Column, grow};
use schema_profile_core::options::Options;

use crate::pg::{catalog, report, worker};
use crate::settings;

const FORMATS: [(&str, FileFormat); 1] = [("parquet", FileFormat::Parquet)];

pub struct Request {
    pub source: String,
    /// In lower case.
    pub format_name: &'static str,
    format: FileFormat,
    options: MeasureOptions,
    strict: bool,
}

impl Request {
    pub fn read(source: String, format: &str, options: &mut Options) -> Result<Self> {
        let (format_name, format) =
            FORMATS.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(format)).ok_or_else(|| {
                Error::invalid(format!("unrecognized format \"{}\"", excerpt(format)))
                    .with_hint(format!("Valid formats are: {}.", FORMATS.map(|(name, _)| name).join(", ")))
            })?;
        let strict = options.flag("strict", false)?;
        Ok(Self {
            source,
            format_name,
            format,
            options: MeasureOptions::read(options, catalog::parse_timestamp)?,
            strict,
        })
    }

    pub fn measure(&self) -> Result<Measurement> {
        report::heed(self.run(false)?, self.strict)
    }

    pub fn measure_keeping_files(&self) -> Result<Measurement> {
        report::heed(self.run(true)?, self.strict)
    }

    /// A conflict of types is one of the changes here, so it needs no warning.
    pub fn diff_files(&self) -> Result<Vec<Change>> {
        let mut measured = self.run(true)?;
        measured.warnings.retain(|warning| self.strict || warning.code != Code::TypeConflict);
        let files = report::heed(measured, self.strict)?.files;
        worker::run(|control| diff_files(&files, self.options.partitions, control))
    }

    fn run(&self, keep_files: bool) -> Result<Warned<Measurement>> {
        let (host, options) = (settings::host(), MeasureOptions { keep_files, ..self.options.clone() });
        worker::run(|control| measure_files(&self.source, self.format, &options, &host, control))
    }
}

/// What saving a measurement after `before` gives: the columns to store, and the step that they make.
pub fn fold_in(before: &Version, measurement: &Measurement, reset: bool) -> Result<(Vec<Column>, Step)> {
    let columns = grow(if reset { &[] } else { &before.bounds }, &measurement.columns);
    let mut step = before.step(&columns, reset);
    if !step.changes.is_empty() {
        worker::run(|control| trace_to_files(&mut step.changes, before, &measurement.files, control))?;
    }
    Ok((columns, step))
}
