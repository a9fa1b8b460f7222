//! A request to measure a source: its arguments, checked, and the way to carry it out.

use schema_profile_core::error::{Error, Result, excerpt};
use schema_profile_core::measure::{FileFormat, MeasureOptions, Measurement, measure_files};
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
        let host = settings::host();
        report::heed(
            worker::run(|control| measure_files(&self.source, self.format, &self.options, &host, control))?,
            self.strict,
        )
    }
}
