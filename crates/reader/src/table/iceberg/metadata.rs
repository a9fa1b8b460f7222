//! An Iceberg table's metadata file.

use std::collections::HashMap;
use std::io::Read;

use flate2::bufread::MultiGzDecoder;
use schema_profile_core::error::{Error, Result};
use schema_profile_core::fault::{Fault, malformed};
use schema_profile_core::source::SourceFile;
use schema_profile_core::stats::digest;
use serde::Deserialize;
use serde_json::Value;

use super::current::root_of;
use super::schema;
use crate::table::log::{Log, damaged, unsupported, without_file_scheme};
use crate::table::schema::TableField;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub(super) struct Metadata {
    format_version: i64,
    pub table_uuid: Option<String>,
    pub location: String,
    pub last_updated_ms: i64,
    /// Version 1 may have only this and `partition_spec`.
    schema: Option<Value>,
    schemas: Vec<Value>,
    current_schema_id: Option<i64>,
    partition_spec: Option<Vec<PartitionField>>,
    partition_specs: Vec<Spec>,
    pub default_spec_id: i64,
    properties: HashMap<String, Value>,
    current_snapshot_id: Option<i64>,
    snapshots: Vec<Snapshot>,
    encryption_keys: Vec<Value>,
    /// Where the table lies now, which is what `location` stands for.
    #[serde(skip)]
    pub root: String,
    #[serde(skip)]
    name_mapping: Value,
    #[serde(skip)]
    pub name_mapping_digest: Option<i64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Spec {
    spec_id: i64,
    fields: Vec<PartitionField>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct PartitionField {
    source_id: Option<i32>,
    transform: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) struct Snapshot {
    snapshot_id: i64,
    schema_id: Option<i64>,
    pub manifest_list: Option<String>,
    /// Version 1 may have these in place of a list.
    pub manifests: Option<Vec<String>>,
}

impl Metadata {
    pub fn read(log: Log, file: &SourceFile) -> Result<Self> {
        let mut json = log.whole(file)?;
        if json.starts_with(&[0x1F, 0x8B]) {
            let (packed, most) = (std::mem::take(&mut json), log.max_bytes());
            let read = MultiGzDecoder::new(&*packed).take(most as u64 + 1).read_to_end(&mut json).map_err(malformed);
            let fits = read.and_then(|bytes| if bytes > most { Err(Fault::NoRoom(4 * bytes)) } else { Ok(()) });
            fits.map_err(|fault| log.explain(fault, &file.path))?;
        }
        let mut table: Self = log.parse(&json, &file.path)?;
        table.location = format!("{}/", comparable(&table.location).trim_end_matches('/'));
        let property = |key| table.properties.get(key).and_then(Value::as_str);
        // Metadata that is kept apart does not show where the table lies.
        let is_apart =
            property("write.metadata.path").is_some_and(|path| !comparable(path).starts_with(&table.location));
        let mapping = property("schema.name-mapping.default");
        table.root = root_of(&file.path).filter(|_| !is_apart).unwrap_or(&table.location).to_owned();
        table.name_mapping_digest = mapping.map(|text| digest(&text));
        table.name_mapping =
            mapping.map(|text| log.parse(text.as_bytes(), &file.path)).transpose()?.unwrap_or_default();
        match table.format_version {
            0 => Err(log.explain(Fault::Damaged("it is not Iceberg's metadata"), &file.path)),
            1..=3 if table.encryption_keys.is_empty() => Ok(table),
            1..=3 => Err(unsupported(&table.root, "encryption")),
            version => Err(unsupported(&table.root, &format!("version {version} of Iceberg's format"))),
        }
    }

    /// Where a file that the table names lies now.
    pub fn locate(&self, written: &str) -> String {
        match comparable(written).strip_prefix(&self.location) {
            Some(below) => format!("{}{}", self.root, below.trim_start_matches('/')),
            None => without_file_scheme(written).to_owned(),
        }
    }

    /// The one that is `wanted`, or else the current one. `None` for an empty table.
    pub fn snapshot(&self, wanted: Option<i64>) -> Result<Option<&Snapshot>> {
        let Some(id) = wanted.or(self.current_snapshot_id.filter(|id| *id != -1)) else { return Ok(None) };
        self.snapshots.iter().find(|snapshot| snapshot.snapshot_id == id).map(Some).ok_or_else(|| {
            if wanted.is_none() {
                return damaged(&self.root, "its current snapshot is not among its snapshots");
            }
            let newest: Vec<_> = self.snapshots.iter().rev().take(5).map(|it| it.snapshot_id.to_string()).collect();
            Error::invalid(format!("table \"{}\" has no snapshot {id}", self.root))
                .with_hint(format!("Its newest snapshots are: {}.", newest.join(", ")))
        })
    }

    /// First the current schema, or that of an `earlier` snapshot. Then the others that can be read, newest first.
    pub fn schemas(&self, earlier: Option<&Snapshot>) -> Result<Vec<Vec<TableField>>> {
        let id = earlier.and_then(|snapshot| snapshot.schema_id).or(self.current_schema_id);
        let current = self.schemas.iter().find(|schema| schema["schema-id"].as_i64() == id).or(self.schema.as_ref());
        let read = |schema| schema::read(schema, &self.name_mapping, &self.root);
        let current = read(current.ok_or_else(|| damaged(&self.root, "its current schema is not among its schemas"))?)?;
        Ok([current].into_iter().chain(self.schemas.iter().rev().filter_map(|schema| read(schema).ok())).collect())
    }

    fn spec(&self, id: i64) -> &[PartitionField] {
        let spec = self.partition_specs.iter().find(|spec| spec.spec_id == id).map(|spec| &spec.fields);
        spec.or(self.partition_spec.as_ref()).map_or(&[], Vec::as_slice)
    }

    pub fn is_partitioned(&self, spec_id: i64) -> bool {
        self.spec(spec_id).iter().any(|field| field.transform != "void")
    }

    /// For each field of a spec, the position of the column whose very values it has.
    pub fn identity_columns(&self, spec_id: i64, columns: &[TableField]) -> Vec<Option<usize>> {
        let column = |field: &PartitionField| {
            columns.iter().position(|column| field.transform == "identity" && column.id == field.source_id)
        };
        self.spec(spec_id).iter().map(column).collect()
    }
}

/// One table's paths may spell their scheme, or the writer's working folder, in several ways.
fn comparable(path: &str) -> String {
    match path.split_once("://") {
        Some(("s3a" | "s3n", rest)) => format!("s3://{rest}"),
        _ => without_file_scheme(path).trim_start_matches("./").to_owned(),
    }
}
