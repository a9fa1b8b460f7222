//! Whether a reader that knows nothing of a table's log would get the table's rows from one of its files.

use std::collections::HashMap;

use schema_profile_core::model::{LogicalType, pair_names};
use schema_profile_core::source::{FileFormat, partition_values};
use schema_profile_core::stats::{Layout, LayoutColumn};

use super::snapshot;
use crate::measure::Job;
use crate::table::values::{array_of, parse};

/// `Layout::plain`, for a file whose own layout is `stored`.
pub(super) fn layout(job: &Job, file: usize, stored: &Layout, positions: &[Option<usize>]) -> Option<Box<Layout>> {
    let (table, listed) = (snapshot(job), &job.listing.files[file]);
    let data = &table.files[file];
    if data.format != FileFormat::Parquet || data.has_deletes() || listed.below == 0 {
        return None;
    }
    let by_name = pair_names(stored.columns.iter().map(|it| &*it.name), table.fields.iter().map(|it| &*it.name));
    let folders: HashMap<_, _> =
        partition_values(listed.relative_path()).into_iter().map(|it| (it.key.to_lowercase(), it.text)).collect();
    let is_plain = |(column, field): (usize, &LayoutColumn)| {
        let value = table.constant(file, column).filter(|value| value.logical_null_count() == 0);
        match (positions[column], folders.get(&field.name.to_lowercase())) {
            (Some(at), _) => {
                let own = &stored.columns[at];
                !field.logical.is_nested()
                    || (own.logical == field.logical && (own.ids.is_empty() || own.ids.parts == field.ids.parts))
            }
            (None, None | Some(None)) => value.is_none(),
            // Each target has its own idea of a time's zone and of bytes in a path.
            (None, Some(Some(text))) => {
                let is_simple = !(field.logical.is_binary() || matches!(field.logical, LogicalType::Timestamp { .. }));
                let shown = parse(text, &field.logical).and_then(|it| array_of(&[Some(it)], &field.logical));
                is_simple && table.partitioned_by.contains(&column) && value.is_some() && shown.as_ref() == value
            }
        }
    };
    (by_name == positions && table.layout.columns.iter().enumerate().all(is_plain)).then(|| Box::new(stored.clone()))
}

/// The same for a file that was plain under an earlier schema.
pub(super) fn still(job: &Job, file: usize, stored: &Layout) -> Option<Box<Layout>> {
    super::view(job, file, stored).ok()?.0.plain.clone()
}
