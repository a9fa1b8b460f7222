//! The rows of a Parquet file. Only the declared columns are read.

use parquet::file::metadata::RowGroupMetaData;
use schema_profile_core::convert::Cell;
use schema_profile_core::error::Result;
use schema_profile_core::fault::{Fault, Outcome, ensure};
use schema_profile_core::model::LogicalType;
use schema_profile_core::model::scalar::Output;

use super::cursor::Cursor;
use super::file::ParquetFile;
use super::nested::{Plan, Rows};
use super::pages::Context;
use super::schema::{Node, Shape};
use super::told::Told;
use crate::measure::Job;
use crate::rows::RowWriter;
use crate::runtime::memory::{Memory, Room};

enum Feed<'a> {
    Missing,
    Null,
    Flat(Box<Cursor<'a>>),
    Nested(&'a Node, Plan<'a>, Rows<'a>),
}

/// JSON that stops growing at a limit, since a few bytes of a file can stand for any amount of it.
struct Bounded {
    bytes: Vec<u8>,
    limit: usize,
}

impl Output for Bounded {
    fn put(&mut self, bytes: &[u8]) {
        let room = (self.limit + 1).saturating_sub(self.bytes.len());
        self.bytes.extend_from_slice(&bytes[..bytes.len().min(room)]);
    }
}

pub(crate) fn read(job: &Job, index: usize, writer: &mut RowWriter, told: &mut Told) -> Result<()> {
    let (listed, memory) = (&job.listing.files[index], Memory::default());
    let mut column = None;
    let outcome = Room::new(job.host.memory_limit, 1).run(&memory, || {
        let file = ParquetFile::open(job.listing.open(listed)?, &listed.path, None, job.options, &memory)?;
        let positions = writer.by_name(&file.schema.columns.iter().map(|node| &*node.name).collect::<Vec<_>>())?;
        let context = Context { file: &file, memory: &memory, control: job.control, log: None };
        told.heed_cautions(&context, &positions, &listed.path, writer)?;
        told.check_units(&file.schema.layout, &positions, &listed.path, writer)?;
        for group in file.row_groups() {
            read_group(&context, group, &positions, writer, &mut column)?;
            job.control.advance(listed.size / file.metadata.num_row_groups() as u64);
        }
        Ok(())
    });
    let column =
        column.map(|index: usize| format!("column \"{}\" of ", writer.wanted()[index].name)).unwrap_or_default();
    outcome.map_err(|fault| fault.about(&format!("{column}file \"{}\"", listed.path), job.host.memory_limit))
}

fn read_group(
    context: &Context,
    group: &RowGroupMetaData,
    positions: &[Option<usize>],
    writer: &mut RowWriter,
    failed: &mut Option<usize>,
) -> Outcome<()> {
    let schema = &context.file.schema;
    let open = |position: Option<usize>| {
        let Some((node, column)) =
            position.map(|position| (&schema.columns[position], &schema.layout.columns[position]))
        else {
            return Ok(Feed::Missing);
        };
        Ok::<_, Fault>(match node.shape {
            _ if column.logical == LogicalType::Null => Feed::Null,
            Shape::Leaf => Feed::Flat(Cursor::new(context, group, node.leaves.start)?.into()),
            _ => Feed::Nested(node, Plan::new(node, &column.logical), Rows::new(context, group, node)?),
        })
    };
    let feeds =
        positions.iter().enumerate().map(|(column, position)| open(*position).inspect_err(|_| *failed = Some(column)));
    let mut feeds = feeds.collect::<Outcome<Vec<_>>>()?;
    let mut json = Bounded { bytes: Vec::new(), limit: writer.max_row_bytes };
    for _ in 0..group.num_rows() {
        context.control.check()?;
        writer.begin_row(None)?;
        for (column, feed) in feeds.iter_mut().enumerate() {
            feed.put_next(column, writer, &mut json).inspect_err(|_| *failed = Some(column))?;
        }
    }
    let is_spent = |feed: &Feed| if let Feed::Nested(_, _, rows) = feed { rows.is_at_end() } else { true };
    ensure(feeds.iter().all(is_spent), "its pages hold more rows than its footer says")
}

impl Feed<'_> {
    #[inline]
    fn put_next(&mut self, column: usize, writer: &mut RowWriter, json: &mut Bounded) -> Outcome<()> {
        match self {
            Self::Missing => writer.put_missing(column)?,
            Self::Null => writer.put(column, None)?,
            Self::Flat(cursor) => {
                let leaf = cursor.leaf;
                cursor.take(|value| {
                    Ok(writer.put(column, value.map(|bytes| leaf.scalar(bytes)).transpose()?.map(Cell::Scalar))?)
                })?;
            }
            Self::Nested(node, plan, rows) => {
                let is_null = rows.is_null(node);
                json.bytes.clear();
                rows.write(plan, json)?;
                if json.bytes.len() > json.limit {
                    return Err(writer.too_large(column).into());
                }
                writer.put(column, (!is_null).then_some(Cell::Json(&json.bytes)))?;
            }
        }
        Ok(())
    }
}
