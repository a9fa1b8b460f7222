//! Footers are decoded by the `parquet` crate. They are skimmed first, because the crate recurses and allocates as
//! far as a schema says, and does not report that a file's columns are encrypted.

use std::sync::Arc;

use parquet::file::metadata::{
    ColumnChunkMetaData, ParquetMetaData, ParquetMetaDataOptions, ParquetMetaDataReader, ParquetStatisticsPolicy,
    RowGroupMetaData,
};
use schema_profile_core::fault::{Fault, Outcome, ensure, ensure_name_fits, malformed};
use schema_profile_core::model::{MAX_COLUMNS, MAX_NESTING};

use super::repair::repair;
use super::schema::{Schema, SchemaOptions};
use super::thrift::{BINARY, I32, LIST, Reader, STRUCT};
use crate::runtime::memory::Memory;

/// About what the crate's schema and ours take together for each field, beside its name.
const BYTES_PER_FIELD: usize = 800;
const COPIES_OF_NAME: usize = 10;

#[derive(Default)]
pub struct Footer<'a> {
    bytes: &'a [u8],
    schema: &'a [u8],
    row_groups: usize,
    pub is_encrypted: bool,
}

impl<'a> Footer<'a> {
    /// Field numbers are those of `FileMetaData` in `parquet.thrift`.
    pub fn skim(bytes: &'a [u8]) -> Outcome<Self> {
        let mut footer = Self { bytes, ..Self::default() };
        // Most footers end so, with their column orders. One with encrypted columns ends in a signature.
        let is_unsigned = bytes.ends_with(&[0; 3]);
        Reader::at(bytes, 0).fields(|reader, id, kind| {
            match (id, kind) {
                (2, LIST) if footer.schema.is_empty() => footer.schema = reader.encoded(kind)?,
                (2, _) => return Err(Fault::Damaged("its schema is malformed")),
                (4, LIST) if is_unsigned && !footer.schema.is_empty() => {
                    footer.row_groups = reader.list_header()?.0 as usize;
                    ensure(footer.row_groups <= reader.rest().len(), "it claims an impossible number of row groups")?;
                    reader.position = bytes.len() - 1;
                }
                (4, LIST) => footer.row_groups = Reader::at(reader.encoded(kind)?, 0).list_header()?.0 as usize,
                _ => reader.skip(kind).map(|()| footer.is_encrypted |= (id, kind) == (8, STRUCT))?,
            }
            Ok(())
        })?;
        Ok(footer)
    }

    /// `previous` is the schema of the file before, which is used again if this file has the same.
    pub fn decode(
        &self,
        previous: Option<&Arc<Schema>>,
        is_small_file: bool,
        options: SchemaOptions,
        memory: &Memory,
    ) -> Outcome<(ParquetMetaData, Arc<Schema>)> {
        let previous = previous.filter(|schema| schema.encoded == self.schema);
        let leaves = previous.map_or_else(|| check_limits(self.schema, memory), |schema| Ok(schema.leaves.len()))?;
        let group_bytes = size_of::<RowGroupMetaData>() + leaves * size_of::<ColumnChunkMetaData>();
        memory.charge(self.row_groups.saturating_mul(group_bytes).saturating_add(self.bytes.len()))?;

        let decode = |bytes: &[u8]| {
            let descriptor = match previous {
                Some(schema) => schema.descriptor.clone(),
                None => ParquetMetaDataReader::decode_schema(bytes)?,
            };
            let mut options = ParquetMetaDataOptions::new().with_schema(descriptor);
            if is_small_file {
                // They only serve to size batches, and cost much where the files are many.
                options.set_size_stats_policy(ParquetStatisticsPolicy::SkipAll);
            }
            ParquetMetaDataReader::decode_metadata_with_options(bytes, Some(&options))
        };
        let metadata = match decode(self.bytes) {
            Ok(metadata) => metadata,
            Err(_) => decode(&repair(self.bytes)?).map_err(malformed)?,
        };
        let schema = match previous.filter(|schema| schema.has_metadata_of(metadata.file_metadata())) {
            Some(schema) => schema.clone(),
            None => Schema::new(metadata.file_metadata(), self.schema, options)?.into(),
        };
        Ok((metadata, schema))
    }
}

/// Holds an encoded schema to the limits, and counts its leaves.
fn check_limits(schema: &[u8], memory: &Memory) -> Outcome<usize> {
    // For each group around the current field: the children still to come, and the size of its path.
    let mut groups: Vec<(u64, usize)> = Vec::new();
    let (mut fields, mut leaves) = (0, 0);
    Reader::at(schema, 0).structs(|reader| {
        let (mut name, mut children, mut has_type) = (0, 0, false);
        reader.fields(|reader, id, kind| match (id, kind) {
            (4, BINARY) => reader.binary().map(|bytes| name = bytes.len()),
            (5, I32) => reader.count().map(|count| children = count),
            _ => reader.skip(kind).map(|()| has_type |= id == 1),
        })?;
        ensure_name_fits(name)?;
        (fields, leaves) = (fields + 1, leaves + usize::from(has_type && children == 0));
        // A list takes three fields.
        if leaves > MAX_COLUMNS || fields > 3 * MAX_COLUMNS + 1 {
            return Err(Fault::PastLimit("columns", MAX_COLUMNS));
        }
        if groups.len() > MAX_NESTING {
            return Err(Fault::PastLimit("levels of nesting", MAX_NESTING));
        }
        // The crate copies the whole path into each leaf.
        let mut path = size_of::<String>() + name;
        if let Some((left, outer_path)) = groups.last_mut() {
            (*left, path) = (*left - 1, path + *outer_path);
        }
        groups.push((children, path));
        while groups.pop_if(|(left, _)| *left == 0).is_some() {}
        memory.charge(BYTES_PER_FIELD + COPIES_OF_NAME * name + path)
    })?;
    Ok(leaves)
}
