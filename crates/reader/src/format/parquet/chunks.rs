//! Our pages, as the `parquet` crate's Arrow reader takes them.
//!
//! The crate's own page reader allocates whatever a header claims, cannot be stopped inside a page, and fails on
//! chunks whose length is understated. These pages count against `memory_limit`, and their checksums are verified.

use std::sync::{Arc, Mutex};

use bytes::Bytes;
use parquet::arrow::arrow_reader::RowGroups;
use parquet::basic::Encoding;
use parquet::column::page::{Page, PageIterator, PageMetadata, PageReader};
use parquet::errors::{ParquetError, Result};
use parquet::file::metadata::{ParquetMetaData, RowGroupMetaData};
use schema_profile_core::control::lock;
use schema_profile_core::fault::{Fault, Outcome};

use super::delta;
use super::header::{Header, page_kind};
use super::pages::{Context, Pages};
use super::thrift::Reader;
use crate::runtime::memory::Memory;

/// The first fault of any page. The crate would pass on only its text.
type FirstFault = Arc<Mutex<Option<Fault>>>;

/// The chunks of one row group, for `ParquetRecordBatchReader::try_new_with_row_groups`.
pub struct Chunks<'a> {
    context: &'a Context<'a>,
    group: &'a RowGroupMetaData,
    /// The reader's schema begins at this leaf of the file's.
    first_leaf: usize,
    fault: FirstFault,
}

impl<'a> Chunks<'a> {
    pub fn new(context: &'a Context<'a>, group: &'a RowGroupMetaData, first_leaf: usize) -> Self {
        Self { context, group, first_leaf, fault: FirstFault::default() }
    }

    /// The fault behind an error that the crate gave while it read these chunks.
    pub fn fault(&self, error: impl ToString) -> Fault {
        lock(&self.fault).take().unwrap_or_else(|| Fault::Malformed(error.to_string()))
    }
}

impl RowGroups for Chunks<'_> {
    fn num_rows(&self) -> usize {
        self.group.num_rows() as usize
    }

    fn column_chunks(&self, leaf: usize) -> Result<Box<dyn PageIterator>> {
        let (pages, memory) =
            (Pages::new(self.context, self.group.column(self.first_leaf + leaf)), self.context.memory.clone());
        Ok(Box::new(OneChunk(Some(ChunkPages { pages, memory, peeked: None, fault: self.fault.clone() }))))
    }

    fn row_groups(&self) -> Box<dyn Iterator<Item = &RowGroupMetaData> + '_> {
        Box::new(std::iter::once(self.group))
    }

    fn metadata(&self) -> &ParquetMetaData {
        &self.context.file.metadata
    }
}

struct OneChunk(Option<ChunkPages>);

impl PageIterator for OneChunk {}

impl Iterator for OneChunk {
    type Item = Result<Box<dyn PageReader>>;

    fn next(&mut self) -> Option<Self::Item> {
        Some(Ok(Box::new(self.0.take()?)))
    }
}

struct ChunkPages {
    pages: Pages,
    memory: Memory,
    peeked: Option<Header>,
    fault: FirstFault,
}

impl ChunkPages {
    /// The next dictionary, or data page that is not empty.
    fn header(&mut self) -> Outcome<Option<&Header>> {
        while self.peeked.is_none() {
            let Some(header) = self.pages.next_header()? else { break };
            let is_needed = header.kind == page_kind::DICTIONARY || (header.is_data() && header.values > 0);
            self.peeked = is_needed.then_some(header);
        }
        Ok(self.peeked.as_ref())
    }

    fn page(&mut self) -> Outcome<Option<Page>> {
        self.header()?;
        let Some(header) = self.peeked.take() else { return Ok(None) };
        let known = |id: i64| {
            let found = Encoding::VARIANTS.iter().find(|encoding| **encoding as i64 == id);
            found.copied().ok_or(Fault::Unsupported("an unrecognized encoding"))
        };
        let mut buffer = self.memory.buffer();
        match header.is_data() {
            true => {
                let start = self.pages.load_data(&header, &mut buffer)?.values_start;
                delta::check_lengths(known(header.encoding)?, Reader::at(&buffer, start), self.memory.allowance())?;
            }
            false => self.pages.load(&header, &mut buffer)?,
        }
        let (buf, num_values, encoding) = (Bytes::from_owner(buffer), header.values as u32, known(header.encoding)?);
        Ok(Some(match header.kind {
            // The crate allocates for as many entries as the header claims.
            page_kind::DICTIONARY if header.values > 8 * buf.len() => return Err(Fault::Cut),
            page_kind::DICTIONARY => Page::DictionaryPage { buf, num_values, encoding, is_sorted: false },
            page_kind::DATA => Page::DataPage {
                buf,
                num_values,
                encoding,
                rep_level_encoding: known(header.level_encodings[0])?,
                def_level_encoding: known(header.level_encodings[1])?,
                statistics: None,
            },
            _ => Page::DataPageV2 {
                buf,
                num_values,
                encoding,
                num_nulls: header.nulls as u32,
                num_rows: 0,
                rep_levels_byte_len: header.level_bytes[0] as u32,
                def_levels_byte_len: header.level_bytes[1] as u32,
                is_compressed: false,
                statistics: None,
            },
        }))
    }

    fn keep(&self, fault: Fault) -> ParquetError {
        lock(&self.fault).get_or_insert(fault);
        ParquetError::General("could not read a page".to_owned())
    }
}

impl PageReader for ChunkPages {
    fn get_next_page(&mut self) -> Result<Option<Page>> {
        self.page().map_err(|fault| self.keep(fault))
    }

    fn peek_next_page(&mut self) -> Result<Option<PageMetadata>> {
        let describe = |header: &Header| PageMetadata {
            num_rows: None,
            num_levels: Some(header.values),
            is_dict: !header.is_data(),
        };
        self.header().map(|header| header.map(describe)).map_err(|fault| self.keep(fault))
    }

    fn skip_next_page(&mut self) -> Result<()> {
        self.get_next_page().map(drop)
    }
}

impl Iterator for ChunkPages {
    type Item = Result<Page>;

    fn next(&mut self) -> Option<Self::Item> {
        self.get_next_page().transpose()
    }
}
