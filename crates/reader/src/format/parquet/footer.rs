//! The parts of a footer that measuring needs. Field numbers are those of `parquet.thrift`; a field of
//! another kind than expected is some vendor's own, and is skipped.

use std::ops::Range;
use std::sync::Arc;

use schema_profile_core::fault::{Fault, Outcome, ensure};

use super::header::{is_dictionary_encoding, page_kind};
use super::metadata::{Metadata, Writer};
use super::schema::Schema;
use super::thrift::{BINARY, FALSE, I32, I64, LIST, Reader, STRUCT};
use crate::runtime::memory::Memory;

#[derive(Default)]
pub struct Footer {
    pub schema: Option<Arc<Schema>>,
    pub row_groups: Vec<RowGroup>,
    pub is_encrypted: bool,
    pub has_external_chunks: bool,
    /// Bounds mean nothing without a declared order.
    pub has_column_orders: bool,
    pub writer: Writer,
}

#[derive(Default)]
pub struct RowGroup {
    pub rows: u64,
    pub chunks: Vec<Chunk>,
}

#[derive(Clone, Default)]
pub struct Chunk {
    pub codec: i64,
    /// Nulls included.
    pub values: u64,
    pub start: u64,
    pub length: u64,
    pub null_count: Option<u64>,
    /// Where in the footer the exact least and greatest values stand.
    pub bounds: Option<[Range<u32>; 2]>,
    /// The writer says that no data page fell back from the dictionary.
    pub only_dictionary_pages: bool,
}

/// Parses the footer that begins at `start`. A schema with the same bytes and metadata as `known` is not built again.
pub fn parse(
    bytes: &[u8],
    start: usize,
    known: Option<&Arc<Schema>>,
    binary_as_string: bool,
    memory: &Memory,
) -> Outcome<Footer> {
    let mut footer = Footer::default();
    let (mut fresh, mut repeated_at, mut leaves) = (None, None, 0);
    let (mut pairs, mut encoded_pairs, mut created_by) = (Vec::new(), &[][..], &[][..]);
    Reader::at(bytes, start).fields(|reader, id, kind| {
        match (id, kind) {
            (2, LIST) => match known.filter(|known| reader.rest().starts_with(&known.encoded)) {
                Some(known) => {
                    (repeated_at, leaves) = (Some(reader.position), known.leaves.len());
                    reader.take(known.encoded.len())?;
                }
                None => leaves = fresh.insert(Schema::parse(reader, binary_as_string, memory)?).leaves.len(),
            },
            (4, LIST) => reader.structs(|reader| row_group(reader, &mut footer, leaves, memory))?,
            (5, LIST) => {
                let start = reader.position;
                reader.structs(|reader| {
                    memory.charge(2 * size_of::<(&[u8], &[u8])>())?;
                    key_and_value(reader).map(|pair| pairs.push(pair))
                })?;
                encoded_pairs = &bytes[start..reader.position];
            }
            (6, BINARY) => created_by = reader.binary()?,
            _ => {
                footer.has_column_orders |= id == 7;
                footer.is_encrypted |= (id, kind) == (8, STRUCT);
                reader.skip(kind)?;
            }
        }
        Ok(())
    })?;

    footer.writer = Writer::named(created_by);
    if !footer.writer.has_sound_statistics {
        for chunk in footer.row_groups.iter_mut().flat_map(|group| &mut group.chunks) {
            (chunk.null_count, chunk.bounds, chunk.only_dictionary_pages) = (None, None, false);
        }
    }
    let said = [encoded_pairs, created_by];
    let mut schema = match (fresh, repeated_at) {
        (Some(schema), _) => schema,
        (None, Some(at)) if known.is_some_and(|known| known.said != said) => {
            Schema::parse(&mut Reader::at(bytes, at), binary_as_string, memory)?
        }
        (None, at) => return Ok(Footer { schema: at.and(known.cloned()), ..footer }),
    };
    // A copy of the pairs, and what they decode to.
    memory.charge(2 * encoded_pairs.len() + created_by.len())?;
    schema.said = said.map(<[u8]>::to_vec);
    schema.honour(Metadata::read(&pairs), footer.writer);
    Ok(Footer { schema: Some(Arc::new(schema)), ..footer })
}

fn key_and_value<'a>(reader: &mut Reader<'a>) -> Outcome<(&'a [u8], &'a [u8])> {
    let mut pair = (&[][..], &[][..]);
    reader.fields(|reader, id, kind| match (id, kind) {
        (1, BINARY) => reader.binary().map(|key| pair.0 = key),
        (2, BINARY) => reader.binary().map(|value| pair.1 = value),
        _ => reader.skip(kind),
    })?;
    Ok(pair)
}

fn row_group(reader: &mut Reader, footer: &mut Footer, leaves: usize, memory: &Memory) -> Outcome<()> {
    memory.charge(2 * size_of::<RowGroup>() + leaves * size_of::<Chunk>())?;
    let mut group = RowGroup { rows: 0, chunks: Vec::with_capacity(leaves) };
    reader.fields(|reader, id, kind| match (id, kind) {
        (1, LIST) => reader.structs(|reader| {
            if group.chunks.len() >= leaves {
                memory.charge(2 * size_of::<Chunk>())?;
            }
            group.chunks.push(chunk(reader, &mut footer.has_external_chunks)?);
            Ok(())
        }),
        (3, I64) => reader.count().map(|rows| group.rows = rows),
        _ => reader.skip(kind),
    })?;
    footer.row_groups.push(group);
    Ok(())
}

fn chunk(reader: &mut Reader, is_external: &mut bool) -> Outcome<Chunk> {
    let mut chunk = Chunk::default();
    reader.fields(|reader, id, kind| match (id, kind) {
        (1, BINARY) => reader.binary().map(|path| *is_external |= !path.is_empty()),
        (3, STRUCT) => chunk_metadata(reader, &mut chunk),
        _ => reader.skip(kind),
    })?;
    Ok(chunk)
}

fn chunk_metadata(reader: &mut Reader, chunk: &mut Chunk) -> Outcome<()> {
    let (mut data, mut dictionary) = (0, 0);
    reader.fields(|reader, id, kind| {
        match (id, kind) {
            (4, I32) => chunk.codec = reader.integer()?,
            (5, I64) => chunk.values = reader.count()?,
            (7, I64) => chunk.length = reader.count()?,
            (9, I64) => data = reader.integer()?,
            (11, I64) => dictionary = reader.integer()?,
            (12, STRUCT) => statistics(reader, chunk)?,
            (13, LIST) => chunk.only_dictionary_pages = only_dictionary_pages(reader)?,
            _ => reader.skip(kind)?,
        }
        Ok(())
    })?;
    // Writers put 0 for "no dictionary", and for "no data page".
    chunk.start = [data, dictionary].into_iter().filter(|offset| *offset > 0).min().unwrap_or(0) as u64;
    Ok(())
}

/// The deprecated `min` and `max` are never used: writers disagree on their order.
fn statistics(reader: &mut Reader, chunk: &mut Chunk) -> Outcome<()> {
    let (mut least, mut greatest, mut is_exact) = (None, None, true);
    let place = |reader: &mut Reader| {
        let length = reader.binary()?.len();
        Ok::<_, Fault>(Some((reader.position - length) as u32..reader.position as u32))
    };
    reader.fields(|reader, id, kind| {
        match (id, kind) {
            (3, I64) => chunk.null_count = u64::try_from(reader.integer()?).ok(),
            (5, BINARY) => greatest = place(reader)?,
            (6, BINARY) => least = place(reader)?,
            (7 | 8, FALSE) => is_exact = false,
            _ => reader.skip(kind)?,
        }
        Ok(())
    })?;
    chunk.bounds = least.zip(greatest).filter(|_| is_exact).map(Into::into);
    Ok(())
}

fn only_dictionary_pages(reader: &mut Reader) -> Outcome<bool> {
    let (mut by_dictionary, mut otherwise) = (false, false);
    reader.structs(|reader| {
        let (mut page, mut encoding) = (None, None);
        reader.fields(|reader, id, kind| match (id, kind) {
            (1, I32) => reader.integer().map(|value| page = Some(value)),
            (2, I32) => reader.integer().map(|value| encoding = Some(value)),
            _ => reader.skip(kind),
        })?;
        ensure(page.is_some(), "its page statistics are malformed")?;
        if matches!(page, Some(page_kind::DATA | page_kind::DATA_V2)) {
            *if encoding.is_some_and(is_dictionary_encoding) { &mut by_dictionary } else { &mut otherwise } = true;
        }
        Ok(())
    })?;
    Ok(by_dictionary && !otherwise)
}
