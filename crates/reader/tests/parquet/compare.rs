//! Holds the fast path against the general measurer, and both against the reference.

use std::path::Path;

use schema_profile_core::control::Control;
use schema_profile_core::error::{Result, Warned};
use schema_profile_core::model::Column;
use schema_profile_core::source::{FileFormat, FileRequest, Host};
use schema_profile_core::stats::CachedFiles;
use schema_profile_reader::{measure_batches, measure_files};

use crate::reference::{self, Figures, Table};

pub fn request(source: &Path, host: &Host) -> FileRequest {
    FileRequest::new(source.to_str().unwrap(), FileFormat::Parquet, host.clone())
}

pub fn measure(source: &Path, host: &Host) -> Result<Warned<Vec<Column>>> {
    let measured = measure_files(&request(source, host), &CachedFiles::new(), &Control::default(), &mut drop)?;
    Ok(Warned { value: measured.value.columns, warnings: measured.warnings })
}

/// `tables` are the files at `source`, in path order. Returns the figures that both agree on.
pub fn assert_matches_reference(source: &Path, tables: &[&Table], threads: usize, case: &str) -> Vec<Figures> {
    let expected = reference::profile(tables);
    let measured = measure(source, &Host::unrestricted(threads)).unwrap_or_else(|error| panic!("{case}: {error:?}"));
    let general = measure_batches(&request(source, &Host::unrestricted(threads)), &Control::default());
    let general = general.unwrap_or_else(|error| panic!("{case}: {error:?}")).value.columns;
    assert_eq!(measured.value.len(), general.len(), "{case}: columns");
    for (fast, general) in measured.value.iter().zip(&general) {
        assert_eq!(fast, general, "{case}: the fast path (left) differs from the general measurer (right)");
    }
    let actual: Vec<_> = measured.value.into_iter().map(figures).collect();
    assert_eq!(actual.len(), expected.columns.len(), "{case}: columns");
    for (actual, expected) in actual.iter().zip(&expected.columns) {
        assert_eq!(actual, expected, "{case}: the product (left) differs from the reference (right)");
    }
    assert_eq!(measured.warnings.len(), expected.conflicts, "{case}: {:?}", measured.warnings);
    actual
}

fn figures(column: Column) -> Figures {
    let detail = column.detail.unwrap();
    Figures {
        name: column.name,
        logical_type: detail.logical_type,
        length: column.length.unwrap() as u64,
        max_length: detail.max_length,
        max_chars: detail.max_chars,
        days: detail.days.map(|days| (days.0, days.1)),
        nullable: detail.nullable,
        null_count: detail.null_count,
        row_count: detail.row_count,
    }
}
