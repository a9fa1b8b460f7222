//! Delta Lake, by <https://github.com/delta-io/delta/blob/master/PROTOCOL.md>.
//!
//! The log is read here and not by `delta_kernel`, whose engine opens files itself: it would pass by the access check
//! on each path, the page walk, and the figures that are remembered of each file.

mod actions;
mod schema;
mod segment;

use std::collections::HashMap;
use std::sync::Arc;

use actions::{Metadata, Protocol, Replay, Values};
use arrow_array::ArrayRef;
use schema_profile_core::error::{Code, Error, Result, excerpt};
use schema_profile_core::model::LogicalType;
use schema_profile_core::model::scalar::Scalar;
use schema_profile_core::source::{FileFormat, SourceFile};
use schema_profile_core::stats::digest;
use schema_profile_core::text::dates;

use super::log::{Log, damaged, told_by, unsupported};
use super::schema::TableField;
use super::snapshot::{DataFile, State};
use super::values::{array_of, parse};

const READER_FEATURES: [&str; 8] = [
    "columnMapping",
    "deletionVectors",
    "timestampNtz",
    "typeWidening",
    "v2Checkpoint",
    "vacuumProtocolCheck",
    "variantType",
    "variantShredding",
];

/// `root` ends in a slash.
pub(super) fn read(log: Log, root: &str, version: Option<i64>) -> Result<State> {
    let segment = segment::find(log, root, version)?;
    let (name, first) =
        (segment.version.to_string(), segment.checkpoint.iter().chain(&segment.commits).next().cloned());
    let Replay { protocol, metadata, files, .. } = Replay::of(log, root, segment)?;
    let (Some((protocol, protocol_file)), Some((metadata, schema_file))) = (protocol, metadata) else {
        return Err(told_by(&first.unwrap_or_default().path)(damaged(root, "its log has no protocol or no schema")));
    };
    ensure_honoured(&protocol, root).map_err(told_by(&protocol_file))?;
    // The setting counts only where the protocol allows it.
    let mode = metadata.configuration.as_ref().and_then(|all| all.get("delta.columnMapping.mode")?.as_deref());
    let mode = mode.filter(|_| protocol.min_reader_version >= 2).unwrap_or("none").to_ascii_lowercase();
    let fields = schema::read(&log.parse(metadata.schema_string.as_bytes(), &schema_file)?, &mode, root);
    let mut fields = fields.map_err(told_by(&schema_file))?;
    let partitioned_by = partition_columns(&metadata, &fields, root).map_err(told_by(&schema_file))?;
    // The log's value counts even where a file has the column too.
    partitioned_by.iter().for_each(|at| fields[*at].goes_by_id = false);

    let (mut partitions, mut live, mut zoneless) = (HashMap::new(), Vec::new(), None);
    for ((path, _), ((add, vector), commit)) in files {
        let values = add.partition_values.unwrap_or_default();
        let found = log.file(&path, add.size).map_err(told_by(&commit))?;
        let listed = SourceFile { log_entry: Some(digest(&(&mode, &values, &vector))), ..found };
        if !partitions.contains_key(&values) {
            let value = |at: &usize| Ok((*at, partition_value(&fields[*at], &values, root, &mut zoneless)?));
            let partition: Arc<[_]> =
                partitioned_by.iter().map(value).collect::<Result<_>>().map_err(told_by(&commit))?;
            partitions.insert(values.clone(), partition);
        }
        let (partition, deletes) = (partitions[&values].clone(), Default::default());
        // A remote store has not been asked for the time.
        let modified = if listed.modified == 0 {
            i128::from(add.modification_time.unwrap_or(0)) * 1_000_000
        } else {
            listed.modified
        };
        live.push((
            SourceFile { modified, ..listed },
            DataFile { format: FileFormat::Parquet, partition, vector, deletes },
        ));
    }
    let notice = zoneless.map(|name: String| {
        Error::new(Code::Notice, format!("the values of partition column \"{name}\" have no zone, and are read as UTC"))
            .with_detail("They are in the zone of their writer, which the log does not record.")
    });
    // Not by field id: a table that is replaced keeps its own id and numbers its columns anew. And a physical name
    // is what the column was called before column mapping was turned on.
    let table_id = excerpt(metadata.id.as_deref().unwrap_or(root));
    let field_keys = fields.iter().map(|field| format!("{table_id}/{}", field.stored_names[0])).collect();
    Ok(State {
        name,
        field_keys,
        fields,
        partitioned_by,
        has_stored_names: true,
        files: live,
        warnings: Vec::from_iter(notice),
    })
}

fn ensure_honoured(protocol: &Protocol, root: &str) -> Result<()> {
    if protocol.min_reader_version > 3 {
        return Err(unsupported(root, &format!("version {} of Delta's reader protocol", protocol.min_reader_version)));
    }
    let mut features = protocol.reader_features.iter().flatten();
    match features.find(|name| !READER_FEATURES.contains(&name.trim_end_matches("-preview"))) {
        Some(feature) => Err(unsupported(root, &format!("the Delta feature \"{}\"", excerpt(feature)))),
        None => Ok(()),
    }
}

fn partition_columns(metadata: &Metadata, fields: &[TableField], root: &str) -> Result<Vec<usize>> {
    let position = |name: &String| {
        let exact = fields.iter().position(|field| field.name == *name);
        exact.or_else(|| fields.iter().position(|field| field.name.eq_ignore_ascii_case(name)))
    };
    let positions: Option<_> = metadata.partition_columns.iter().flatten().map(position).collect();
    positions.ok_or_else(|| damaged(root, "a partition column is not in its schema"))
}

fn partition_value(field: &TableField, values: &Values, root: &str, zoneless: &mut Option<String>) -> Result<ArrayRef> {
    let name = &field.stored_names[0];
    let text = values.get(name).or_else(|| Some(values.iter().find(|(key, _)| key.eq_ignore_ascii_case(name))?.1));
    let text = text.and_then(Option::as_deref).filter(|text| !text.is_empty());
    let bytes = text.filter(|_| field.logical == LogicalType::Binary).map(unescape);
    if let (Some(text), LogicalType::Timestamp { zoned: true, .. }) = (text, &field.logical)
        && dates::parse(text, false).is_some_and(|stamp| !stamp.is_zoned)
    {
        *zoneless = Some(field.name.clone());
    }
    let value = text.map(|text| bytes.as_deref().map(Scalar::Bytes).or_else(|| parse(text, &field.logical)));
    value.map_or(Some(None), |value| value.map(Some)).and_then(|value| array_of(&[value], &field.logical)).ok_or_else(
        || damaged(root, &format!("a value of partition column \"{}\" is not of type {}", field.name, field.logical)),
    )
}

/// Spark writes bytes as the text that they are, and delta-rs each as `\u00XX`.
fn unescape(text: &str) -> Vec<u8> {
    let byte = |escape: &[u8]| u8::from_str_radix(str::from_utf8(escape.strip_prefix(br"\u00")?).ok()?, 16).ok();
    text.as_bytes().chunks(6).map(byte).collect::<Option<_>>().unwrap_or_else(|| text.into())
}
