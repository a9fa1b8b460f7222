//! Apache Iceberg, versions 1 to 3, by <https://iceberg.apache.org/spec/>.
//!
//! Manifests are read with our Avro reader and not by the `iceberg` crate, which needs an older arrow, and opens files
//! without our access check.

mod current;
mod manifests;
mod metadata;
mod schema;

use std::collections::HashMap;
use std::sync::Arc;

use manifests::{Content, Entry};
use metadata::Metadata;
use schema_profile_core::error::{Result, excerpt};
use schema_profile_core::source::SourceFile;
use schema_profile_core::stats::digest;

use super::deletes::{DeleteFile, Deletes, Key, Place, Scope, Vector};
use super::log::{Log, damaged, told_by};
use super::snapshot::{DataFile, State};

pub(super) use current::{is_metadata_file, root_of};

/// Which data files a delete file may apply to.
#[derive(PartialEq, Eq, Hash)]
enum Reach {
    /// By its path as written.
    File(String),
    /// Its position deletes and its equality deletes are apart, since a vector replaces only the first.
    Partition(Arc<manifests::PartitionKey>, bool),
    Table,
}

/// `source` is a metadata file, or the table's folder with its slash.
pub(super) fn read(log: Log, source: &str, snapshot_id: Option<i64>) -> Result<State> {
    let file = if is_metadata_file(source) { log.file(source, None)? } else { current::find(log, source)? };
    state(log, &file, snapshot_id).map_err(told_by(&file.path))
}

fn state(log: Log, file: &SourceFile, snapshot_id: Option<i64>) -> Result<State> {
    let table = Metadata::read(log, file)?;
    let snapshot = table.snapshot(snapshot_id)?;
    let schemas = table.schemas(snapshot.filter(|_| snapshot_id.is_some()))?;
    let entries = snapshot.map(|snapshot| manifests::read(log, &table, snapshot, &schemas[0])).transpose()?;

    let (mut data, mut vectors, mut keys) = (Vec::new(), HashMap::new(), HashMap::new());
    let mut reaches = HashMap::<_, Vec<_>>::new();
    for entry in entries.into_iter().flatten() {
        let (path, partition) = (table.locate(&entry.path), entry.partition_key.clone());
        let (reach, key) = match &entry.content {
            Content::Data => {
                data.push(entry);
                continue;
            }
            Content::Vector { data_file, offset, length, cardinality } => {
                let place = Place::InFile { offset: *offset, length: *length };
                let vector = (entry.sequence, Vector { path, place, cardinality: *cardinality });
                if vectors.insert(data_file.clone(), vector).is_some() {
                    return Err(damaged(&table.root, &format!("file \"{data_file}\" has two deletion vectors")));
                }
                continue;
            }
            Content::Positions(data_file) => {
                (data_file.clone().map_or(Reach::Partition(partition, false), Reach::File), None)
            }
            Content::Keys(ids) => {
                let key = keys.entry(ids.clone()).or_insert_with(|| Key::new(ids, &schemas).map(Arc::new)).clone();
                let key =
                    key.ok_or_else(|| damaged(&table.root, "an equality delete names a column that it never had"))?;
                (
                    if table.is_partitioned(partition.0) { Reach::Partition(partition, true) } else { Reach::Table },
                    Some(key),
                )
            }
        };
        let Entry { size, format, sequence, manifest, .. } = entry;
        let delete =
            DeleteFile { digest: digest(&(&entry.path, sequence)), path, size, format, sequence, key, manifest };
        reaches.entry(reach).or_default().push(delete);
    }

    let held = Arc::default();
    let scopes: HashMap<_, _> = reaches.into_iter().map(|(reach, files)| (reach, Scope::new(files, &held))).collect();
    let mut files = Vec::with_capacity(data.len());
    for Entry { path, size, format, sequence, partition, partition_key, manifest, .. } in data {
        let vector = vectors.remove(&path).filter(|(own, _)| *own >= sequence).map(|(_, vector)| vector);
        let by_position = [Reach::File(path.clone()), Reach::Partition(partition_key.clone(), false)];
        let reaches = by_position.into_iter().filter(|_| vector.is_none());
        let reaches = reaches.chain([Reach::Partition(partition_key.clone(), true), Reach::Table]);
        let scopes = reaches.filter_map(|reach| scopes.get(&reach).cloned()).collect();
        let listed = log.file(&table.locate(&path), size).map_err(told_by(&manifest))?;
        let deletes = Deletes { scopes, sequence, written_path: path };
        let log_entry = Some(digest(&(&partition_key, &vector, deletes.digest(), table.name_mapping_digest)));
        files.push((SourceFile { log_entry, ..listed }, DataFile { format, partition, vector, deletes }));
    }
    let fields = schemas.into_iter().next().unwrap_or_default();
    let partitioned_by = table.identity_columns(table.default_spec_id, &fields).into_iter().flatten().collect();
    let table_id = excerpt(table.table_uuid.as_deref().unwrap_or(&table.location));
    Ok(State {
        name: file.path.clone(),
        field_keys: fields.iter().map(|field| format!("{table_id}/{}", field.id.unwrap_or_default())).collect(),
        fields,
        partitioned_by,
        has_stored_names: table.name_mapping_digest.is_some(),
        files,
        warnings: Vec::new(),
    })
}
