//! Writes seeded Parquet files with the parquet crate's low-level writer, which can write every type.

mod layout;
mod rows;
mod schema;
mod values;

use std::{fs::File, path::Path, sync::Arc};

use parquet::file::writer::SerializedFileWriter;
use parquet::schema::types::{SchemaDescriptor, Type};
use rand::{Rng, rngs::StdRng};
use schema_profile_core::model::{Field, LogicalType};

pub use schema::{LEAF_TYPES, random_type};

pub fn pick<T: Clone>(rng: &mut StdRng, choices: &[T]) -> T {
    choices[rng.random_range(0..choices.len())].clone()
}

/// Names the types `c0`, `c1` and so on.
pub fn numbered(types: impl IntoIterator<Item = LogicalType>) -> Vec<Field> {
    types.into_iter().enumerate().map(|(index, logical)| Field { name: format!("c{index}"), logical }).collect()
}

/// Row counts for a small file's row groups. There may be none, and some may be empty.
pub fn small_row_groups(rng: &mut StdRng) -> Vec<usize> {
    (0..pick(rng, &[0, 1, 1, 1, 1, 1, 2, 2, 3, 4])).map(|_| pick(rng, &[0, 1, 2, 7, 8, 9, 33, 64, 130, 300])).collect()
}

/// Writes `columns` with the given rows in each row group. All else is left to chance.
pub fn write_file(rng: &mut StdRng, path: &Path, columns: &[Field], row_groups: &[usize]) {
    let mut leaf_types = Vec::new();
    let fields = columns.iter().map(|column| schema::field(rng, &column.name, &column.logical, &mut leaf_types));
    let root = Arc::new(Type::group_type_builder("schema").with_fields(fields.collect()).build().unwrap());
    let descriptor = SchemaDescriptor::new(root.clone());
    let total_rows = row_groups.iter().sum();
    let properties = layout::properties(rng, &descriptor, total_rows);
    let mut leaves = rows::Leaves::new(rng, &descriptor, leaf_types, total_rows);

    let mut file = SerializedFileWriter::new(File::create(path).unwrap(), root, Arc::new(properties)).unwrap();
    for &rows in row_groups {
        let mut group = file.next_row_group().unwrap();
        leaves.write(rng, descriptor.root_schema(), rows, &mut group);
        group.close().unwrap();
    }
    file.close().unwrap();
}
