//! Random rows, made directly as the levels and values that each leaf stores.

use std::fs::File;

use parquet::basic::Repetition;
use parquet::column::writer::{ColumnWriter, ColumnWriterImpl};
use parquet::data_type::{ByteArray, DataType, Int96};
use parquet::file::writer::SerializedRowGroupWriter;
use parquet::schema::types::{SchemaDescriptor, Type};
use rand::{Rng, rngs::StdRng};
use schema_profile_core::model::LogicalType;

use super::{pick, values::Sampler};
use crate::reference::leaf_count;

pub struct Leaves(Vec<Leaf>);

struct Leaf {
    sampler: Sampler,
    /// By definition level, for the fields of which this is the first leaf.
    null_rates: Vec<f64>,
    definitions: Vec<i16>,
    repetitions: Vec<i16>,
    values: Vec<Vec<u8>>,
}

#[derive(Clone, Copy, Default)]
struct Levels {
    definition: i16,
    /// The repetition level of the next slot.
    repetition: i16,
    /// How many repeated fields enclose it.
    lists: i16,
}

impl Leaves {
    pub fn new(rng: &mut StdRng, schema: &SchemaDescriptor, types: Vec<LogicalType>, rows: usize) -> Self {
        let leaves = schema.columns().iter().zip(types).map(|(column, logical)| {
            let mut null_rates: Vec<_> = (0..column.max_def_level())
                .map(|_| pick(rng, &[0.0, 0.0, 0.0, 0.01, 0.1, 0.1, 0.5, 0.95, 1.0]))
                .collect();
            if logical == LogicalType::Null {
                *null_rates.last_mut().unwrap() = 1.0;
            }
            let sampler = Sampler::new(rng, logical, column, rows);
            Leaf { sampler, null_rates, definitions: Vec::new(), repetitions: Vec::new(), values: Vec::new() }
        });
        Self(leaves.collect())
    }

    pub fn write(&mut self, rng: &mut StdRng, root: &Type, rows: usize, group: &mut SerializedRowGroupWriter<File>) {
        for _ in 0..rows {
            add_content(rng, root, &mut self.0, Levels::default());
        }
        for leaf in &mut self.0 {
            let mut column = group.next_column().unwrap().unwrap();
            leaf.flush(column.untyped());
            column.close().unwrap();
        }
    }
}

fn add_field(rng: &mut StdRng, field: &Type, leaves: &mut [Leaf], parent: Levels) {
    let kind = field.get_basic_info().repetition();
    if kind == Repetition::REQUIRED {
        return add_content(rng, field, leaves, parent);
    }
    let present = Levels { definition: parent.definition + 1, ..parent };
    if rng.random_bool(leaves[0].null_rates[parent.definition as usize]) {
        leaves.iter_mut().for_each(|leaf| leaf.add_levels(parent));
    } else if kind == Repetition::OPTIONAL {
        add_content(rng, field, leaves, present);
    } else {
        let lists = parent.lists + 1;
        let count = if rng.random_bool(0.01) { 12 } else { rng.random_range(1..=2) };
        for index in 0..count {
            let repetition = if index == 0 { parent.repetition } else { lists };
            add_content(rng, field, leaves, Levels { repetition, lists, ..present });
        }
    }
}

fn add_content(rng: &mut StdRng, field: &Type, mut leaves: &mut [Leaf], levels: Levels) {
    if field.is_primitive() {
        let leaf = &mut leaves[0];
        leaf.add_levels(levels);
        return leaf.values.push(leaf.sampler.next(rng));
    }
    for child in field.get_fields() {
        add_field(rng, child, leaves.split_off_mut(..leaf_count(child)).unwrap(), levels);
    }
}

impl Leaf {
    fn add_levels(&mut self, levels: Levels) {
        self.definitions.push(levels.definition);
        self.repetitions.push(levels.repetition);
    }

    fn flush(&mut self, writer: &mut ColumnWriter) {
        fn head<const N: usize>(bytes: &[u8]) -> [u8; N] {
            *bytes.first_chunk().unwrap()
        }
        match writer {
            ColumnWriter::BoolColumnWriter(w) => self.flush_as(w, |v| v[0] == 1),
            ColumnWriter::Int32ColumnWriter(w) => self.flush_as(w, |v| i32::from_le_bytes(head(&v))),
            ColumnWriter::Int64ColumnWriter(w) => self.flush_as(w, |v| i64::from_le_bytes(head(&v))),
            ColumnWriter::Int96ColumnWriter(w) => {
                self.flush_as(w, |v| Int96::from([0, 4, 8].map(|at| u32::from_le_bytes(head(&v[at..]))).to_vec()))
            }
            ColumnWriter::FloatColumnWriter(w) => self.flush_as(w, |v| f32::from_le_bytes(head(&v))),
            ColumnWriter::DoubleColumnWriter(w) => self.flush_as(w, |v| f64::from_le_bytes(head(&v))),
            ColumnWriter::ByteArrayColumnWriter(w) => self.flush_as(w, ByteArray::from),
            ColumnWriter::FixedLenByteArrayColumnWriter(w) => self.flush_as(w, |v| ByteArray::from(v).into()),
        }
    }

    fn flush_as<T: DataType>(&mut self, writer: &mut ColumnWriterImpl<T>, convert: impl Fn(Vec<u8>) -> T::T) {
        let values: Vec<_> = self.values.drain(..).map(convert).collect();
        writer.write_batch(&values, Some(&self.definitions), Some(&self.repetitions)).unwrap();
        self.definitions.clear();
        self.repetitions.clear();
    }
}
