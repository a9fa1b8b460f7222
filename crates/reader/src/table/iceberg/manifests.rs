//! The live entries of a snapshot's manifests: its data files and its delete files.

use std::collections::HashMap;
use std::sync::Arc;

use arrow_array::ArrayRef;
use schema_profile_core::error::Result;
use schema_profile_core::fault::{Fault, Outcome};
use schema_profile_core::source::{FileFormat, SourceFile};

use super::metadata::{Metadata, Snapshot};
use crate::batch::{Shape, Values};
use crate::store::MAX_FILES;
use crate::table::log::{Log, damaged, told_by};
use crate::table::schema::TableField;
use crate::table::values::array_of;

const MAX_MANIFESTS: usize = 200_000;
const DELETED: i64 = 2;
/// The field id of a position delete's `file_path`.
const FILE_PATH_ID: i64 = 2_147_483_546;
const INCOMPLETE: Fault = Fault::Damaged("an entry lacks a field that it needs");

/// A spec's id, and the partition's values as JSON.
pub(super) type PartitionKey = (i64, Vec<u8>);
type Partition = (Arc<PartitionKey>, Arc<[(usize, ArrayRef)]>);

pub(super) struct Entry {
    pub content: Content,
    /// As written.
    pub path: String,
    pub size: Option<u64>,
    pub format: FileFormat,
    pub sequence: i64,
    pub partition_key: Arc<PartitionKey>,
    pub partition: Arc<[(usize, ArrayRef)]>,
    /// The path of the one that it stands in.
    pub manifest: Arc<str>,
}

pub(super) enum Content {
    Data,
    /// With the data file, where all are in one.
    Positions(Option<String>),
    /// With the field ids of the key.
    Keys(Vec<i32>),
    Vector {
        data_file: String,
        offset: u64,
        length: u64,
        cardinality: u64,
    },
}

struct Manifest {
    file: SourceFile,
    spec_id: i64,
    sequence: i64,
}

pub(super) fn read(log: Log, table: &Metadata, snapshot: &Snapshot, columns: &[TableField]) -> Result<Vec<Entry>> {
    let mut reader = Reader { log, columns, partitions: HashMap::new() };
    let mut entries = Vec::new();
    for Manifest { file, spec_id, sequence } in list(log, table, snapshot)? {
        let (identity, manifest) = (table.identity_columns(spec_id, columns), Arc::<str>::from(&*file.path));
        log.read_rows(file, FileFormat::Avro, &["status", "sequence_number", "data_file"], &mut |values, row| {
            if entries.len() > MAX_FILES {
                return Err(Fault::PastLimit("live files in its table", MAX_FILES));
            }
            if values[0].integer(row).ok_or(INCOMPLETE)? != DELETED {
                let partition = reader.partition(values[2].member("partition"), row, spec_id, &identity)?;
                let sequence = values[1].integer(row).unwrap_or(sequence);
                entries.push(entry(&values[2], row, sequence, partition, manifest.clone())?);
            }
            Ok(())
        })?;
    }
    Ok(entries)
}

fn list(log: Log, table: &Metadata, snapshot: &Snapshot) -> Result<Vec<Manifest>> {
    let Some(path) = &snapshot.manifest_list else {
        let paths = snapshot.manifests.clone().ok_or_else(|| damaged(&table.root, "its snapshot has no manifests"))?;
        let spec_id = table.default_spec_id;
        let manifest =
            |path: String| Ok(Manifest { file: log.file(&table.locate(&path), None)?, spec_id, sequence: 0 });
        return paths.into_iter().map(manifest).collect();
    };
    let (mut manifests, path) = (Vec::new(), table.locate(path));
    let named = ["manifest_path", "manifest_length", "partition_spec_id", "sequence_number"];
    log.read_rows(log.file(&path, None)?, FileFormat::Avro, &named, &mut |values, row| {
        if manifests.len() == MAX_MANIFESTS {
            return Err(Fault::PastLimit("manifests", MAX_MANIFESTS));
        }
        let file = log.file(&table.locate(&text(&values[0], row).ok_or(INCOMPLETE)?), count(&values[1], row));
        manifests.push(Manifest {
            file: file.map_err(told_by(&path))?,
            spec_id: values[2].integer(row).ok_or(INCOMPLETE)?,
            sequence: values[3].integer(row).unwrap_or(0),
        });
        Ok(())
    })?;
    Ok(manifests)
}

struct Reader<'a> {
    log: Log<'a>,
    columns: &'a [TableField],
    partitions: HashMap<PartitionKey, Partition>,
}

impl Reader<'_> {
    fn partition(
        &mut self,
        values: &Values,
        row: usize,
        spec_id: i64,
        identity: &[Option<usize>],
    ) -> Outcome<Partition> {
        let (members, mut key) =
            (if let Shape::Struct(members) = &values.shape { &members[..] } else { &[] }, Vec::new());
        for member in members {
            member.values.print_json(row, self.log.control, &mut key)?;
            key.push(b',');
        }
        let key = (spec_id, key);
        if !self.partitions.contains_key(&key) {
            let mut constants = Vec::new();
            for (member, column) in members.iter().zip(identity).filter_map(|(member, at)| Some((member, (*at)?))) {
                let value = array_of(&[member.values.scalar(row)?], &self.columns[column].logical);
                constants.push((column, value.ok_or(Fault::Damaged("a partition value is not of its column's type"))?));
            }
            self.partitions.insert(key.clone(), (key.clone().into(), constants.into()));
        }
        Ok(self.partitions[&key].clone())
    }
}

fn entry(
    file: &Values,
    row: usize,
    sequence: i64,
    (partition_key, partition): Partition,
    manifest: Arc<str>,
) -> Outcome<Entry> {
    if file.member("key_metadata").bytes(row).is_some_and(|key| !key.is_empty()) {
        return Err(Fault::Unsupported("encryption"));
    }
    let needed = |name| count(file.member(name), row).ok_or(INCOMPLETE);
    let format_name = text(file.member("file_format"), row).ok_or(INCOMPLETE)?.to_lowercase();
    let data_file = || text(file.member("referenced_data_file"), row);
    let content = match file.member("content").integer(row).unwrap_or(0) {
        0 => Content::Data,
        1 if format_name == "puffin" => Content::Vector {
            data_file: data_file().ok_or(INCOMPLETE)?,
            offset: needed("content_offset")?,
            length: needed("content_size_in_bytes")?,
            cardinality: needed("record_count")?,
        },
        1 => {
            let [lower, upper] = ["lower_bounds", "upper_bounds"].map(|name| path_bound(file.member(name), row));
            Content::Positions(data_file().or(lower.filter(|lower| Some(lower) == upper.as_ref())))
        }
        2 => {
            let (items, ids) = file.member("equality_ids").items(row).ok_or(INCOMPLETE)?;
            let ids = items.map(|at| ids.integer(at)?.try_into().ok());
            Content::Keys(ids.collect::<Option<_>>().ok_or(INCOMPLETE)?)
        }
        _ => return Err(Fault::Unsupported("an unrecognized kind of delete")),
    };
    let format = match &*format_name {
        "parquet" | "puffin" => FileFormat::Parquet,
        "avro" => FileFormat::Avro,
        "orc" => FileFormat::Orc,
        _ => return Err(Fault::Unsupported("data files in a format other than Parquet, Avro and ORC")),
    };
    let (path, size) =
        (text(file.member("file_path"), row).ok_or(INCOMPLETE)?, count(file.member("file_size_in_bytes"), row));
    Ok(Entry { content, path, size, format, sequence, partition_key, partition, manifest })
}

fn path_bound(bounds: &Values, row: usize) -> Option<String> {
    let (mut pairs, [ids, values]) = bounds.pairs(row)?;
    text(values, pairs.find(|at| ids.integer(*at) == Some(FILE_PATH_ID))?)
}

fn text(values: &Values, row: usize) -> Option<String> {
    Some(String::from_utf8_lossy(values.bytes(row)?).into_owned())
}

fn count(values: &Values, row: usize) -> Option<u64> {
    values.integer(row)?.try_into().ok()
}
