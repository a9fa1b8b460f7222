//! The rows of a Parquet file, from the parquet crate's Arrow reader. Only the chosen columns are read.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use arrow_array::{ArrayRef, NullArray, RecordBatch};
use arrow_schema::FieldRef;
use parquet::arrow::arrow_reader::ParquetRecordBatchReader;
use parquet::basic::Encoding;
use parquet::file::metadata::RowGroupMetaData;
use schema_profile_core::fault::{Fault, Outcome, ensure};
use schema_profile_core::model::LogicalType;
use schema_profile_core::stats::ValueBounds;

use super::chunks::Chunks;
use super::file::{ParquetFile, byte_range};
use super::pages::Context;
use super::plain_schema;
use super::schema::Node;
use crate::batch::{Batch, MAX_BATCH_ROWS};
use crate::format::{Header, Sink};
use crate::measure::{Job, general};
use crate::runtime::memory::{Memory, Room};

/// About what the arrays and pages of one batch are to take.
const BATCH_BYTES: u64 = 4 << 20;
/// A view of a value, and its two levels.
const BYTES_PER_VALUE: u64 = 20;
/// For values that share prefixes, whose size a footer need not tell.
const UNSIZED_BATCH_ROWS: usize = 64;

pub(super) fn read(job: &Job, index: usize, sink: &mut dyn Sink) -> Outcome<()> {
    let (listed, memory) = (&job.listing.files[index], Memory::default());
    Room::new(job.host.memory_limit, 1).run(&memory, || {
        let file = ParquetFile::open(job.listing.open(listed)?, &listed.path, None, job, &memory)?;
        let (schema, codecs) = (&file.schema, file.codec_names());
        let positions = sink.choose(Header { layout: schema.layout.clone(), codecs, ..Header::default() })?;
        let has_values = |position: &usize| schema.layout.columns[*position].logical != LogicalType::Null;
        let nodes: Vec<_> = positions.iter().map(|at| Some(&schema.columns[at.filter(has_values)?])).collect();
        let rows_wanted = sink.rows_left();
        file.contents.bytes.expect_reads(&|| likely_reads(&file, &nodes, rows_wanted));
        let context = Context { file: &file, memory: &memory, control: job.control, log: None };
        let explain = |fault, node: &Node| job.explain(fault, index, Some(&node.name)).into();
        for group in file.row_groups() {
            read_group(&context, group, &nodes, sink.rows_left(), &explain, &mut |batch| sink.take(batch))?;
            job.control.advance(listed.size / file.metadata.num_row_groups() as u64);
        }
        Ok(())
    })
}

/// The chunks of `nodes` in the row groups that hold the first rows, unless they came with the footer.
fn likely_reads(file: &ParquetFile, nodes: &[Option<&Node>], mut rows_wanted: u64) -> Vec<Range<u64>> {
    let mut ranges = Vec::new();
    for group in file.row_groups() {
        let chunks = nodes.iter().flatten().flat_map(|node| &group.columns()[node.leaves.clone()]).map(byte_range);
        ranges.extend(chunks.filter(|range| rows_wanted > 0 && range.start < file.contents.tail_start));
        rows_wanted = rows_wanted.saturating_sub(group.num_rows() as u64);
    }
    ranges
}

/// Where the page walk has no way: raises `bounds` to a column's values in a row group, as they print in `target`,
/// and counts those that are not null.
pub(super) fn measure_column(
    context: &Context,
    group: &RowGroupMetaData,
    node: &Node,
    target: &LogicalType,
    bounds: &mut ValueBounds,
) -> Outcome<u64> {
    let (own, mut count) = (node.logical(&context.file.schema.leaves), 0);
    read_group(context, group, &[Some(node)], u64::MAX, &|fault, _| fault, &mut |batch| {
        let values = batch.values(0, &own, target)?;
        count += general::measure_values(&values, batch.records.num_rows(), target, bounds, context.control)?;
        Ok(())
    })?;
    Ok(count)
}

/// Each column has a reader of its own, so that `explain` can name the one that fails.
fn read_group(
    context: &Context,
    group: &RowGroupMetaData,
    nodes: &[Option<&Node>],
    rows_wanted: u64,
    explain: &dyn Fn(Fault, &Node) -> Fault,
    take: &mut dyn FnMut(Batch) -> Outcome<()>,
) -> Outcome<()> {
    let (all_rows, mut done) = (group.num_rows() as usize, 0);
    let mut batch_rows = (batch_rows(context.file, group, nodes) as u64).min(rows_wanted) as usize;
    'attempt: loop {
        let open =
            |node| Column::open(context, group, node, batch_rows.min(all_rows)).map_err(|fault| explain(fault, node));
        let mut columns = nodes.iter().map(|node| node.map(open).transpose()).collect::<Outcome<Vec<_>>>()?;
        for start in (0..all_rows).step_by(batch_rows) {
            context.control.check()?;
            let (rows, mut arrays) = (batch_rows.min(all_rows - start), Vec::new());
            for column in &mut columns {
                arrays.push(
                    match column.as_mut().map(|column| (column.next(rows, start + rows == all_rows), column.node)) {
                        None => Batch::column(Arc::new(NullArray::new(rows))),
                        Some((Ok(array), _)) => array,
                        // These rows are far larger than the average. A reader's batch size is fixed, so it starts over.
                        Some((Err(Fault::NoRoom(_)), _)) if rows > 1 => {
                            batch_rows = 1 << (batch_rows / 16).max(1).ilog2();
                            continue 'attempt;
                        }
                        Some((Err(fault), node)) => return Err(explain(fault, node)),
                    },
                );
            }
            if start == done {
                done += rows;
                take(Batch::new(arrays, rows))?;
            }
        }
        return Ok(());
    }
}

/// A power of two, so that the batches of a second attempt begin where those of the first did.
fn batch_rows(file: &ParquetFile, group: &RowGroupMetaData, nodes: &[Option<&Node>]) -> usize {
    let (mut bytes, mut most) = (0_u64, MAX_BATCH_ROWS);
    for leaf in nodes.iter().flatten().flat_map(|node| node.leaves.clone()) {
        let (chunk, width) = (group.column(leaf), file.schema.leaves[leaf].width);
        let mut stored = chunk.uncompressed_size();
        if width.is_none() && chunk.encodings_mask().is_set(Encoding::DELTA_BYTE_ARRAY) {
            match chunk.unencoded_byte_array_data_bytes() {
                Some(whole) => stored = stored.max(whole),
                None => most = UNSIZED_BATCH_ROWS,
            }
        }
        let arrays = (chunk.num_values() as u64).saturating_mul(BYTES_PER_VALUE + width.unwrap_or(0) as u64);
        bytes = bytes.saturating_add(arrays).saturating_add(stored as u64);
    }
    let row_bytes = bytes / group.num_rows() as u64 + 1;
    1 << ((BATCH_BYTES / row_bytes) as usize).clamp(1, most).ilog2()
}

struct Column<'a> {
    node: &'a Node,
    chunks: Chunks<'a>,
    reader: ParquetRecordBatchReader,
}

impl<'a> Column<'a> {
    fn open(context: &'a Context, group: &'a RowGroupMetaData, node: &'a Node, batch_rows: usize) -> Outcome<Self> {
        let chunks = Chunks::new(context, group, node.leaves.start);
        let reader = plain_schema::levels(node, &context.file.schema.leaves)
            .and_then(|levels| ParquetRecordBatchReader::try_new_with_row_groups(&levels, &chunks, batch_rows, None));
        Ok(Self { node, reader: reader.map_err(|error| chunks.fault(error))?, chunks })
    }

    fn next(&mut self, rows: usize, is_last: bool) -> Outcome<(FieldRef, ArrayRef)> {
        let batch = self.decode()?;
        let found = batch.as_ref().map_or(0, RecordBatch::num_rows);
        let Some(batch) = batch.filter(|_| found >= rows) else { return Err(Fault::Cut) };
        let is_spent = found == rows && (!is_last || self.decode()?.is_none());
        ensure(is_spent, "its pages hold more rows than its footer says")?;
        Ok((batch.schema_ref().fields()[0].clone(), batch.column(0).clone()))
    }

    fn decode(&mut self) -> Outcome<Option<RecordBatch>> {
        // The crate panics on some kinds of damage.
        let next = catch_unwind(AssertUnwindSafe(|| self.reader.next()));
        next.map_err(|_| Fault::Damaged("a page is malformed"))?.transpose().map_err(|error| self.chunks.fault(error))
    }
}
