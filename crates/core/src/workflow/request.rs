//! A request to read a source: its arguments, checked. And `profile_source`, which only carries one out.

use serde::Serialize;

use super::{Session, Storer};
use crate::error::{Error, Result, Warned, excerpt};
use crate::model::{Column, parse_column_list};
use crate::options::Options;
use crate::source::{FileFormat, FileRequest, MeasureOptions};
use crate::stats::{CachedFiles, Measurement};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Files(FileFormat),
    Table,
    Query,
    Columns,
}

impl Format {
    /// With its name in lower case.
    pub fn find(name: &str) -> Result<(&'static str, Self)> {
        let files = FileFormat::ALL.into_iter().map(|format| (format.name(), Self::Files(format)));
        let all = files.chain([("table", Self::Table), ("query", Self::Query), ("columns", Self::Columns)]);
        all.clone().find(|(known, _)| known.eq_ignore_ascii_case(name)).ok_or_else(|| {
            Error::invalid(format!("unrecognized format \"{}\"", excerpt(name)))
                .with_hint(format!("Valid formats are: {}.", all.map(|(name, _)| name).collect::<Vec<_>>().join(", ")))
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
    /// A load renames its table's columns as a lake table has.
    pub follows_renames: bool,
}

impl Request {
    pub fn read(session: &impl Session, source: String, format: &str, options: &mut Options) -> Result<Self> {
        let (format_name, format) = Format::find(format)?;
        let strict = options.flag("strict", false)?;
        let options = match format {
            Format::Files(files) => MeasureOptions::read(options, files, |text| session.parse_time(text))?,
            _ => MeasureOptions::default(),
        };
        Ok(Self { source, format_name, format, options, strict, storer: None, follows_renames: true })
    }

    /// An error for a source that is not files.
    pub fn for_files(&self, session: &impl Session) -> Result<FileRequest> {
        let Format::Files(format) = self.format else {
            let names = FileFormat::ALL.map(FileFormat::name).join(", ");
            return Err(Error::invalid(format!("a source of format \"{}\" has no files", self.format_name))
                .with_hint(format!("Valid formats here are: {names}.")));
        };
        let mut host = session.host();
        host.rights.storer = self.storer.clone().map(Box::new);
        Ok(FileRequest { source: self.source.clone(), format, options: self.options.clone(), host, pinned: None })
    }

    /// Reads only the files that are not `cached`. With a cache, even an empty one, the result has each file's record.
    pub(super) fn measure(&self, session: &impl Session, cached: Option<CachedFiles>) -> Result<Warned<Measurement>> {
        let Warned { value: columns, warnings } = match self.format {
            Format::Files(_) => {
                let mut request = self.for_files(session)?;
                request.options.keep_files = cached.is_some();
                return session.measure_files(&request, cached.unwrap_or_default()).map(with_reading_shown);
            }
            Format::Table => session.measure_table(&self.source)?,
            Format::Query => session.measure_query(&self.source)?,
            Format::Columns => Warned { value: parse_column_list(&self.source)?, warnings: Vec::new() },
        };
        let value = Measurement { columns, ..Measurement::default() };
        Ok(Warned { value, warnings })
    }
}

pub(super) fn with_reading_shown(mut measured: Warned<Measurement>) -> Warned<Measurement> {
    measured.warnings.extend(measured.value.reading.notice());
    measured
}

/// A row of `profile_source`.
#[derive(Serialize)]
pub struct ProfileRow {
    pub column_order: i32,
    pub column_name: String,
    pub column_data_type: String,
    pub column_length: Option<i64>,
    pub column_decimal_digits: Option<i32>,
    pub column_precision: Option<i32>,
    pub logical_type: String,
    pub max_length: Option<i64>,
    pub max_chars: Option<i64>,
    pub declared_length: Option<i64>,
    /// This and the rest are unknown only for a column that was never measured.
    pub nullable: Option<bool>,
    pub null_count: Option<i64>,
    pub row_count: Option<i64>,
    pub is_partition: Option<bool>,
}

impl ProfileRow {
    pub fn all(columns: Vec<Column>) -> Vec<Self> {
        let bigint = |count: u64| i64::try_from(count).unwrap_or(i64::MAX);
        let row = |(column_order, column): (i32, Column)| {
            let (logical, detail) = (column.logical_type(), column.detail.as_ref());
            Self {
                column_order,
                column_length: column.length,
                column_decimal_digits: column.scale,
                column_precision: logical.precision().map(|digits| digits as i32),
                logical_type: logical.to_string(),
                max_length: detail.and_then(|detail| detail.max_length).map(bigint),
                max_chars: detail.and_then(|detail| detail.max_chars).map(bigint),
                declared_length: detail.and_then(|detail| detail.declared_length).map(bigint),
                nullable: detail.map(|detail| detail.nullable),
                null_count: detail.map(|detail| bigint(detail.null_count)),
                row_count: detail.map(|detail| bigint(detail.row_count)),
                is_partition: detail.map(|detail| detail.is_partition),
                column_name: column.name,
                column_data_type: column.data_type,
            }
        };
        (1..).zip(columns).map(row).collect()
    }
}

pub fn profile_source(
    session: &impl Session,
    source: String,
    format: &str,
    mut options: Options,
) -> Result<Vec<ProfileRow>> {
    let request = Request::read(session, source, format, &mut options)?;
    options.finish()?;
    Ok(ProfileRow::all(session.heed(request.measure(session, None)?, request.strict)?.columns))
}
