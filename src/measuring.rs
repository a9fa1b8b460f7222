//! A request to measure a source: its arguments, checked, and the way to carry it out.

use schema_profile_core::diff::{Change, Step, Version};
use schema_profile_core::error::{Code, Error, Result, Warned, excerpt};
use schema_profile_core::measure::{
    ColumnMeter, FileFormat, Host, MeasureOptions, Measurement, diff_files, measure_files, trace_to_files,
};
use schema_profile_core::model::{Column, grow, parse_column_list};
use schema_profile_core::options::Options;

use crate::pg::relation::Attribute;
use crate::pg::{catalog, query, relation, report, worker};
use crate::settings;
use crate::store::Storer;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Files(FileFormat),
    Table,
    Query,
    Columns,
}

const FORMATS: [(&str, Format); 6] = [
    ("parquet", Format::Files(FileFormat::Parquet)),
    ("csv", Format::Files(FileFormat::Csv)),
    ("ndjson", Format::Files(FileFormat::Ndjson)),
    ("table", Format::Table),
    ("query", Format::Query),
    ("columns", Format::Columns),
];

impl Format {
    /// With its name in lower case.
    pub fn find(name: &str) -> Result<(&'static str, Self)> {
        FORMATS.into_iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).ok_or_else(|| {
            Error::invalid(format!("unrecognized format \"{}\"", excerpt(name)))
                .with_hint(format!("Valid formats are: {}.", FORMATS.map(|(name, _)| name).join(", ")))
        })
    }
}

pub struct Request {
    pub source: String,
    pub format_name: &'static str,
    pub format: Format,
    pub options: MeasureOptions,
    pub strict: bool,
    /// Where the source is not the caller's own choice.
    pub storer: Option<Storer>,
}

impl Request {
    pub fn read(source: String, format: &str, options: &mut Options) -> Result<Self> {
        let (format_name, format) = Format::find(format)?;
        let strict = options.flag("strict", false)?;
        let options = match format {
            Format::Files(files) => MeasureOptions::read(options, files, catalog::parse_timestamp)?,
            _ => MeasureOptions::default(),
        };
        Ok(Self { source, format_name, format, options, strict, storer: None })
    }

    /// For functions that read nothing but files.
    pub fn file_format(&self) -> Result<FileFormat> {
        let Format::Files(format) = self.format else {
            return Err(Error::invalid(format!("a source of format \"{}\" has no files", self.format_name))
                .with_hint("Valid formats here are: parquet, csv, ndjson."));
        };
        Ok(format)
    }

    pub fn measure(&self) -> Result<Measurement> {
        report::heed(self.run(false)?, self.strict)
    }

    /// What the server grants this request.
    pub fn host(&self) -> Host {
        let mut host = settings::host();
        if let Some(Storer { role, access }) = self.storer.clone() {
            host.access = host.access.limited_to(role, access);
        }
        host
    }

    /// A conflict of types is one of the changes here, so it needs no warning.
    pub fn diff_files(&self) -> Result<Vec<Change>> {
        self.file_format()?;
        let mut measured = self.run(true)?;
        measured.warnings.retain(|warning| self.strict || warning.code != Code::TypeConflict);
        let files = report::heed(measured, self.strict)?.files;
        worker::run(|control| diff_files(&files, self.options.partitions, control))
    }

    pub fn run(&self, keep_files: bool) -> Result<Warned<Measurement>> {
        let mut warnings = Vec::new();
        let columns = match self.format {
            Format::Files(format) => {
                let (host, options) = (self.host(), MeasureOptions { keep_files, ..self.options.clone() });
                return worker::run(|control| measure_files(&self.source, format, &options, &host, control));
            }
            Format::Table => {
                let table = relation::find_existing(&self.source)?;
                let declared = relation::attributes(table)?;
                measure_rows(
                    &format!("SELECT * FROM {}", relation::qualified_name(table)),
                    Some(&declared),
                    &mut warnings,
                )?
            }
            Format::Query => measure_rows(&self.source, None, &mut warnings)?,
            Format::Columns => parse_column_list(&self.source)?,
        };
        Ok(Warned {
            value: Measurement { columns, compression: Vec::new(), files: Vec::new(), summary: None },
            warnings,
        })
    }
}

/// Only a table has declared widths, and columns that cannot be NULL.
fn measure_rows(sql: &str, table: Option<&[Attribute]>, warnings: &mut Vec<Error>) -> Result<Vec<Column>> {
    let (meters, rows) = query::measure(sql, |index, attribute, mut declared| {
        declared.length = declared.length.filter(|_| table.is_some());
        ColumnMeter::new(
            attribute.name,
            declared,
            !table.and_then(|table| table.get(index)).is_some_and(|column| column.not_null),
        )
    })?;
    Ok(meters.into_iter().map(|meter| meter.finish(rows, warnings)).collect())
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
